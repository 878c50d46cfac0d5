//! A scene's ambient light, background, fog and skies.

use glam::{EulerRot, Vec2, Vec3};

use super::{Dialect, Element, ImportError, Keys, Scene, color, write_bright};
use crate::tools::import::ogre::keys::{list, number, quoted};

impl Scene<'_> {
    pub(super) fn environment(&mut self, environment: &Element) -> Result<Keys, ImportError> {
        let mut settings = Keys::default();
        if let Some(ambient) = color(environment, "colourAmbient")? {
            let mut keys = Keys::default();
            write_bright(ambient, &mut keys);
            settings.set("ambient", keys.inline());
        }
        if let Some(background) = color(environment, "colourBackground")? {
            settings.set("background", Keys::default().vector("color", background.min(Vec3::ONE)).inline());
        }
        let far = environment.child("clipping").map(|clipping| {
            clipping.ignore(&["near"]);
            clipping.number("far")
        });
        let far = far.transpose()?.flatten();
        if let Some(element) = environment.child("fog")
            && let Some(keys) = self.fog(element, far)?
        {
            settings.set("fog", keys.inline());
        }
        let mut skies = Vec::new();
        for (name, kind) in [("skyBox", "box"), ("skyDome", "dome"), ("skyPlane", "plane")] {
            skies.extend(environment.child(name).map(|element| self.sky(element, kind)).transpose()?.flatten());
        }
        if let Some((first, more)) = skies.split_first_mut() {
            if !more.is_empty() {
                first.set("more", list(more.iter().map(Keys::inline)));
            }
            settings.set("sky", first.inline());
        }
        Ok(settings)
    }

    /// OgreMax gives the ends of linear fog as shares of `far`.
    fn fog(&self, fog: &Element, far: Option<f32>) -> Result<Option<Keys>, ImportError> {
        let modes = [("none", ""), ("linear", "linear"), ("exp", "exponential"), ("exp2", "squared")];
        let mut keys = Keys::default();
        let kind = fog.choice("mode", &modes)?.unwrap_or("");
        let tint = color(fog, "colour")?.or(color(fog, "colourDiffuse")?).unwrap_or(Vec3::ONE);
        keys.text("kind", kind).vector("color", tint.min(Vec3::ONE));
        let unit = if self.dialect == Dialect::OgreMax { far.unwrap_or(1000.0) } else { 1.0 };
        let distance = |own, shared, default: f32| {
            let given = fog.number(own)?.unwrap_or(fog.number(shared)?.unwrap_or(default) * unit);
            Ok::<_, ImportError>(given.clamp(0.0, 1e8))
        };
        let (start, end) = (distance("start", "linearStart", 0.0)?, distance("end", "linearEnd", 1.0)?);
        let density = fog.number("density|expDensity")?.unwrap_or(0.001);
        match kind {
            "" => return Ok(None),
            "linear" => keys.set("start", number(start)).set("end", number(end.max(start.next_up()))),
            _ => keys.set("density", number(density.clamp(0.0, 100.0))),
        };
        Ok(Some(keys))
    }

    fn sky(&mut self, sky: &Element, kind: &str) -> Result<Option<Keys>, ImportError> {
        let is_on = sky.flag("active|enable")?.unwrap_or(kind != "dome" || self.dialect == Dialect::OgreMax);
        let material = sky.text("material").unwrap_or_default();
        let surface = is_on.then(|| self.import.surface(material.trim(), self.path, sky.line)).flatten();
        let look = surface.as_ref().map(|surface| &surface.look);
        let mut keys = Keys::default();
        keys.text("kind", kind);
        match (kind, look.and_then(|it| it.sky_box.as_ref()), look.and_then(|it| it.texture.as_ref())) {
            ("box", Some(faces), _) => keys.set("images", list(faces.iter().map(|face| quoted(face)))),
            ("dome" | "plane", _, Some(image)) => {
                keys.text("image", image).set("tiling", number(sky.number("tiling")?.unwrap_or(8.0).max(0.01) / 4.0))
            }
            _ => {
                self.leave_out(
                    sky,
                    format!("<{}>, which {}", sky.name, if is_on { "has no pictures" } else { "is off" }),
                );
                sky.ignore_all();
                return Ok(None);
            }
        };
        if let Some(look) = look.filter(|look| kind != "box" && look.scroll != Vec2::ZERO) {
            keys.vector("scroll", look.scroll);
        }
        let (yaw, pitch, roll) = self.rotation(sky)?.to_euler(EulerRot::YXZ);
        keys.set_unless("turn", (yaw.to_degrees() * 100.0).round() / 100.0, 0.0);
        if pitch.abs().max(roll.abs()) > 1e-3 {
            self.leave_out(sky, "the tilt of a sky");
        }
        // The engine's skies are infinitely far, and behind everything.
        sky.ignore(&["distance", "drawFirst", "xSegments", "ySegments"]);
        Ok(Some(keys))
    }
}
