//! Lights and cameras.

use glam::Vec3;

use super::{Element, ImportError, Keys, Scene, color, write_bright};
use crate::core::world::Pose;
use crate::tools::import::ogre::keys::number;

/// The engine's limit.
const MAX_RANGE: f32 = 1e4;
/// The cosine of the angle within which a thing is ahead of a camera: 20 degrees.
const AHEAD: f32 = 0.94;
const MAX_CAMERAS_TRIED: usize = 64;

/// Exporters round radians, which leaves digits that mean nothing.
fn degrees(radians: f32) -> f32 {
    (radians.to_degrees() * 1000.0).round() / 1000.0
}

impl Scene<'_> {
    pub(super) fn light(&mut self, light: &Element) -> Result<Keys, ImportError> {
        self.counts.lights += 1;
        let kinds = [("point", "point"), ("directional", "directional"), ("spot", "spot"), ("spotLight", "spot")];
        let kind = light.choice("type", &kinds)?.unwrap_or("point");
        let mut keys = Keys::default();
        keys.text("kind", kind);
        let diffuse = color(light, "colourDiffuse")?.unwrap_or(Vec3::ONE);
        let brightness = if light.flag("visible")?.unwrap_or(true) {
            write_bright(diffuse, &mut keys)
        } else {
            keys.vector("color", diffuse / diffuse.max_element().max(1.0)).set("brightness", 0);
            1.0
        };
        keys.vector("specular", (color(light, "colourSpecular")?.unwrap_or(Vec3::ZERO) / brightness).min(Vec3::ONE));
        keys.set_unless("power", light.number("powerScale|power")?.unwrap_or(1.0).clamp(0.0, 1e5), 1.0);
        if kind == "directional" {
            light.ignore(&["lightAttenuation"]);
        } else {
            attenuation(light.child("lightAttenuation"), &mut keys)?;
        }
        if kind == "spot" {
            self.cone(light.child("lightRange"), &mut keys)?;
        } else {
            light.ignore(&["lightRange"]);
        }
        keys.set_unless("shadows", light.flag("castShadows")?.unwrap_or(false), false);
        Ok(keys)
    }

    fn cone(&mut self, cone: Option<&Element>, keys: &mut Keys) -> Result<(), ImportError> {
        let read = |name| cone.map_or(Ok(None), |cone| cone.number(name));
        let outer = read("outer")?.map_or(40.0, degrees).clamp(0.001, 180.0);
        keys.set("inner_angle", read("inner")?.map_or(30.0, degrees).clamp(0.0, outer)).set("outer_angle", outer);
        if let Some((cone, falloff)) = cone.zip(read("falloff")?).filter(|(_, falloff)| *falloff != 1.0) {
            self.leave_out(cone, format!("a spot light's falloff of {falloff}"));
        }
        Ok(())
    }

    pub(super) fn camera(&mut self, camera: &Element) -> Result<Keys, ImportError> {
        self.counts.cameras += 1;
        let mut keys = Keys::default();
        // Half a turn or more cannot be radians, and some exporters do write degrees.
        let fov = camera.number("fov")?.map_or(45.0, |fov| if fov < std::f32::consts::PI { degrees(fov) } else { fov });
        keys.set("fov", fov.clamp(0.01, 179.0));
        if let Some(clipping) = camera.child("clipping") {
            let near = clipping.number("near|nearPlaneDist")?.unwrap_or(0.1).clamp(1e-4, 1e6);
            // To Ogre, 0 is infinitely far.
            let far = clipping.number("far|farPlaneDist")?.filter(|far| *far > near).unwrap_or(near * 1e6);
            keys.set("near", near).set("far", far.clamp(1e-3, 1e7));
        }
        if camera.choice("projectionType", &[("perspective", false), ("orthographic", true)])? == Some(true) {
            keys.set("orthographic", true);
            if let Some(height) = camera.number("orthoHeight")? {
                keys.set("height", height.clamp(1e-3, 1e7));
            }
        }
        Ok(keys)
    }

    /// A scene does not say which camera shows. The first of those with the most meshes ahead of them does.
    pub(super) fn choose_camera(&mut self) {
        let with = |component| {
            let entities = &self.entities;
            (0..entities.len()).filter(move |&index| entities[index].components.contains_key(component))
        };
        let meshes: Vec<Vec3> = with("mesh").map(|index| self.in_world(Some(index)).position).collect();
        let unseen = |&camera: &usize| {
            let Pose { position, rotation, .. } = self.in_world(Some(camera));
            let is_ahead = |mesh: Vec3| (mesh - position).normalize_or_zero().dot(rotation * Vec3::NEG_Z) > AHEAD;
            meshes.iter().filter(|&&mesh| !is_ahead(mesh)).count()
        };
        let chosen = with("camera").take(MAX_CAMERAS_TRIED).min_by_key(unseen);
        for (index, entity) in self.entities.iter_mut().enumerate() {
            if let Some(camera) = entity.components.get_mut("camera") {
                camera.set_unless("active", Some(index) == chosen, true);
            }
        }
    }
}

/// The engine's formula holds out to half of its range, so Ogre's range is doubled.
fn attenuation(element: Option<&Element>, keys: &mut Keys) -> Result<(), ImportError> {
    let read = |names, default: f32| {
        let given = element.map_or(Ok(None), |element| element.number(names));
        given.map(|given| given.unwrap_or(default).max(0.0))
    };
    let terms = Vec3::new(read("constant", 1.0)?, read("linear", 0.0)?, read("quadratic|quadric", 0.0)?);
    keys.set("range", number((read("range", MAX_RANGE)? * 2.0).min(MAX_RANGE)));
    keys.vector("attenuation", if terms == Vec3::ZERO { Vec3::X } else { terms });
    Ok(())
}
