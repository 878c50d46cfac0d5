//! Chooses the lights of a view and hands them to `lighting.glsl`.

mod clusters;
mod image_light;
mod light;
mod shadow;
mod slots;

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec2, Vec3, Vec4};

pub(super) use image_light::{ImageLight, ProbeRow};
pub(super) use light::{FrameLight, LightId};
pub(super) use shadow::{Shadow, ShadowTextures, map_count, shadow_cost};

use super::gl::{Format, Program, Texture};
use crate::core::asset::Assets;
use crate::core::data::Diagnostic;
use crate::systems::camera::View;
use crate::systems::environment::{Environment, ShadowMethod, Shadows};
use crate::systems::light::LightKind;
use clusters::Clusters;
use slots::{Claim, LightSlots};

const MAX_SUNS: usize = 4;

/// A light that is in a view.
pub(super) struct VisibleLight<'a> {
    pub light: &'a FrameLight,
    /// Below 1 while it fades in or out of the budget.
    pub weight: f32,
    /// The same for its shadows.
    pub shadow_weight: f32,
    pub shadow: Shadow,
}

/// One point or spot light in the table that `local_light_texel` reads.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Row {
    position_range: Vec4,
    diffuse_shimmer: Vec4,
    specular_shadow: Vec4,
    attenuation: Vec4,
    cone: Vec4,
    origin_mask: Vec4,
    axes: Vec4,
    lens: Vec4,
    layers: [f32; 8],
}

/// What one camera remembers of its lights.
pub(super) struct ViewLights {
    lights: LightSlots,
    shadows: LightSlots,
    table: Rc<Texture>,
    clusters: Rc<Texture>,
}

impl Default for ViewLights {
    fn default() -> Self {
        let (table, clusters) = (Rc::new(Texture::table(Format::Floats)), Rc::new(Texture::table(Format::Integer)));
        ViewLights { lights: LightSlots::default(), shadows: LightSlots::default(), table, clusters }
    }
}

pub(super) fn report_extra_suns(lights: &[FrameLight], assets: &Assets) {
    if lights.iter().filter(|it| it.kind == LightKind::Directional && it.brightness > 0.0).count() > MAX_SUNS {
        assets.report(Diagnostic::warning(format!("only the {MAX_SUNS} brightest directional lights are drawn")));
    }
}

impl ViewLights {
    /// The lights that count in a view, those with shadows first. Their shadows are yet to be drawn.
    pub(crate) fn choose<'a>(
        &mut self,
        lights: &'a [FrameLight],
        view: &View,
        settings: &Environment,
    ) -> Vec<VisibleLight<'a>> {
        let claim = |light: &FrameLight, cost| {
            let near = light.range.powi(2) / (light.position.distance_squared(view.eye) + light.range.powi(2) / 4.0);
            let prominence = if light.kind == LightKind::Directional { 1e6 } else { near };
            Claim { id: light.id, brightness: light.brightness * light.color.max_element(), prominence, cost }
        };
        let (mut suns, mut local): (Vec<&FrameLight>, Vec<&FrameLight>) =
            lights.iter().partition(|it| it.kind == LightKind::Directional);
        suns.sort_by(|a, b| b.brightness.total_cmp(&a.brightness));
        suns.truncate(MAX_SUNS);
        suns.sort_by_key(|sun| sun.id);
        local.retain(|light| light.range > 0.0 && view.sees_sphere(light.sphere().0, light.sphere().1));
        let budget = settings.quality.max_lights;
        let weights =
            self.lights.share(&local.iter().map(|light| claim(light, 1)).collect::<Vec<_>>(), budget, budget * 2);
        let in_slots = local.into_iter().zip(weights).filter(|(_, weight)| *weight > 0.0);
        let mut lit: Vec<VisibleLight> = (suns.into_iter().map(|sun| (sun, 1.0)).chain(in_slots))
            .map(|(light, weight)| VisibleLight { light, weight, shadow_weight: 0.0, shadow: Shadow::default() })
            .collect();

        let shadows = &settings.shadows;
        let mut casting: Vec<&mut VisibleLight> =
            lit.iter_mut().filter(|it| wants_shadows(it.light, view, shadows)).collect();
        let claims: Vec<Claim> = casting.iter().map(|it| claim(it.light, shadow_cost(it.light, shadows))).collect();
        for (lit, weight) in casting.iter_mut().zip(self.shadows.share(&claims, shadows.textures, shadows.textures)) {
            lit.shadow_weight = weight;
        }
        lit.sort_by_key(|it| it.shadow_weight == 0.0);
        lit
    }

    /// `shadows` holds the shadows of `lit`, if any has them.
    pub(crate) fn light(
        &self,
        lit: &[VisibleLight],
        view: &View,
        settings: &Environment,
        shadows: ShadowTextures,
        image_light: ImageLight,
    ) -> Lighting {
        // A dark light stays on the list, since dropping it would swap shaders in the middle of a blink.
        let (suns, local): (Vec<&VisibleLight>, Vec<&VisibleLight>) =
            lit.iter().partition(|it| it.light.kind == LightKind::Directional);
        let shadowed = |lights: &[&VisibleLight]| lights.iter().filter(|it| it.shadow_weight > 0.0).count();
        let stencil = shadows.masks.is_some();
        let named = |wanted: bool, name: &str| wanted.then(|| name.to_owned());
        let shimmer = named(lit.iter().any(|it| it.light.shimmer() > 0.0), "SHIMMER");
        let plain: Vec<String> =
            [Some(format!("SUNS {}", suns.len())), named(!local.is_empty(), "LOCAL_LIGHTS"), shimmer]
                .into_iter()
                .flatten()
                .collect();
        let of_shadows = [
            named(shadowed(&suns) > 0, &format!("SHADOWED_SUNS {}", shadowed(&suns))),
            named(shadowed(&local) > 0, "SHADOWED_LOCAL_LIGHTS"),
            named(stencil, "STENCIL_SHADOWS"),
            named(shadows.maps.is_some(), &format!("SHADOW_TAPS {}", taps(settings.shadows.softness))),
        ];

        let switched_on: Vec<&VisibleLight> = local.into_iter().filter(|it| it.light.brightness > 0.0).collect();
        let clusters = Clusters::new(
            view,
            &switched_on.iter().map(|it| it.light.sphere()).collect::<Vec<_>>(),
            shadowed(&switched_on),
        );
        self.clusters.fill_table(&clusters.entries);
        self.table.fill_table(&switched_on.iter().map(|lit| row(lit)).collect::<Vec<Row>>());

        let column = |read: &dyn Fn(&VisibleLight) -> Vec4| suns.iter().map(|sun| read(sun)).collect::<Vec<Vec4>>();
        Lighting {
            shadowed_defines: plain.iter().cloned().chain(of_shadows.into_iter().flatten()).collect(),
            plain_defines: plain,
            stencil,
            rows: switched_on.iter().map(|it| it.light.id).collect(),
            suns: [
                ("u_sun_direction", column(&|sun| (-sun.light.direction).extend(sun.light.shimmer()))),
                ("u_sun_diffuse", column(&|sun| row(sun).diffuse_shimmer)),
                ("u_sun_specular", column(&|sun| row(sun).specular_shadow)),
                ("u_sun_rotation", column(&|sun| sun.shadow.axes.into())),
                ("u_sun_layers", column(&|sun| Vec4::from_slice(&sun.shadow.layers))),
                ("u_sun_masks", column(&|sun| Vec4::splat(sun.shadow.mask))),
                ("u_sun_cascades", suns.iter().flat_map(|sun| sun.shadow.cascades).collect()),
            ],
            table: self.table.clone(),
            clusters: self.clusters.clone(),
            grid: clusters.grid,
            slicing: clusters.slicing,
            shadows,
            image_light,
        }
    }
}

/// Half of the lookups that blur the edge of a shadow. Fewer than three lie to one side of the point.
fn taps(softness: f32) -> u32 {
    if softness < 0.5 { 1 } else { (softness.powi(2) * 1.25).ceil().clamp(3.0, 24.0) as u32 }
}

fn wants_shadows(light: &FrameLight, view: &View, shadows: &Shadows) -> bool {
    let near = light.kind == LightKind::Directional || light.origin.distance(view.eye) - light.range < shadows.distance;
    light.shadows && shadows.method != ShadowMethod::None && near
}

fn row(&VisibleLight { light, weight, shadow_weight, ref shadow }: &VisibleLight) -> Row {
    Row {
        position_range: light.position.extend(light.range),
        diffuse_shimmer: (light.color * light.brightness * weight).extend(light.shimmer()),
        specular_shadow: (light.specular * light.brightness * weight).extend(shadow_weight),
        attenuation: light.attenuation.extend(0.0),
        cone: light.cone(),
        origin_mask: light.origin.extend(shadow.mask),
        axes: shadow.axes.into(),
        lens: shadow.lens,
        layers: shadow.layers,
    }
}

/// The lights of one view, as shaders take them.
pub(super) struct Lighting {
    plain_defines: Vec<String>,
    shadowed_defines: Vec<String>,
    /// Stencil shadows hold only for the surfaces that they were worked out against.
    pub stencil: bool,
    /// The light in each row of the table.
    pub rows: Vec<LightId>,
    pub image_light: ImageLight,
    suns: [(&'static str, Vec<Vec4>); 7],
    table: Rc<Texture>,
    clusters: Rc<Texture>,
    grid: UVec3,
    slicing: Vec2,
    shadows: ShadowTextures,
}

impl Lighting {
    pub(crate) fn drop_shadows(&mut self) {
        (self.shadowed_defines, self.shadows) = (self.plain_defines.clone(), ShadowTextures::default());
    }

    /// Whether shading a pixel costs several times what finding its depth does.
    pub(crate) fn is_expensive(&self) -> bool {
        self.shadows.masks.is_some() || self.shadows.maps.is_some() || !self.rows.is_empty()
    }

    pub(crate) fn defines(&self, shadowed: bool) -> &[String] {
        if shadowed { &self.shadowed_defines } else { &self.plain_defines }
    }

    pub(crate) fn bind(&self, program: &Program, Environment { ambient, shadows, .. }: &Environment) {
        let light = |color: crate::core::data::Color| -> Vec3 { color.linear().truncate() * ambient.brightness };
        program.set("u_ambient_sky", light(ambient.color));
        program.set("u_ambient_ground", light(ambient.ground.unwrap_or(ambient.color)));
        self.image_light.bind(program, ambient);
        for (name, values) in &self.suns {
            program.set(name, values.as_slice());
        }
        program.texture("u_local_lights", &self.table);
        program.texture("u_clusters", &self.clusters);
        program.set("u_cluster_grid", self.grid.as_vec3());
        program.set("u_cluster_slicing", self.slicing);
        self.shadows.masks.iter().for_each(|masks| program.texture("u_shadow_masks", masks));
        self.shadows.maps.iter().for_each(|maps| program.texture("u_shadow_maps", maps));
        program.set("u_shadow_color", shadows.color.linear().truncate());
        program.set("u_shadow_fade", Vec2::new(shadows.fade_start, shadows.fade_end + 1e-4) * shadows.distance);
        program.set("u_shadow_texel", 1.0 / shadows.resolution as f32);
        program.set("u_shadow_blur", shadows.softness);
        program.set("u_shadow_offset", shadows.offset);
    }
}
