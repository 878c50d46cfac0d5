//! A material made ready to draw with: its pictures found and on the GPU.

use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine2, Mat3, Vec2, Vec3};

use super::cache::Cache;
use super::context::Gpu;
use super::gl::{Format, Program, Texture};
use super::uniforms::UniformValues;
use super::{Frame, pattern};
use crate::core::state::State;
use crate::systems::image::{Filter, Sampling};
use crate::systems::model::{Alpha, Material, MaterialShader, ModelMaterial, ShaderUse, Slot, Uniforms};

/// From this roughness on, what is not metal shows too little of its surroundings to be worth looking them up.
const MATTE_ROUGHNESS: f32 = 0.6;

pub(super) struct GpuMaterial {
    pub material: Arc<Material>,
    pub shader: Option<Arc<MaterialShader>>,
    pub uniforms: UniformValues,
    maps: Vec<(Slot, Rc<Texture>)>,
    /// For all its pictures, unless `slot_uvs` says otherwise.
    uv_transform: Affine2,
    /// Each slot's set of texture coordinates and its transform, where they are not all alike.
    slot_uvs: Option<[(usize, Affine2); 5]>,
    /// What only a model's material has.
    of_model: Option<ModelFactors>,
    /// Its colour is a camera's picture.
    is_view: bool,
}

#[derive(Clone, Copy)]
struct ModelFactors {
    occlusion_strength: f32,
    reflectance: Option<Vec3>,
}

/// Procedural textures, by material: the colours, then the normal map.
pub(super) type Patterns = Cache<Material, (), [Option<Rc<Texture>>; 2]>;

/// The define, the uniform and the format of a slot.
fn describe(slot: Slot) -> (&'static str, &'static str, Format) {
    match slot {
        Slot::Color => ("TEXTURE", "u_texture", Format::Color),
        Slot::Emission => ("EMISSION_MAP", "u_emission_map", Format::Color),
        Slot::Normal => ("NORMAL_MAP", "u_normal_map", Format::Bytes),
        Slot::MetalRoughness => ("METAL_ROUGHNESS_MAP", "u_metal_roughness_map", Format::Bytes),
        Slot::Occlusion => ("OCCLUSION_MAP", "u_occlusion_map", Format::Bytes),
    }
}

impl GpuMaterial {
    pub(crate) fn new(material: Arc<Material>, frame: &Frame, gpu: &mut Gpu, patterns: &mut Patterns) -> GpuMaterial {
        let assets = &frame.state.assets;
        let sampling =
            Sampling { filter: if material.pixelated { Filter::Nearest } else { Filter::Mipmap }, ..Sampling::TILED };
        let named = [
            (Slot::Color, &material.texture),
            (Slot::Normal, &material.normal_map),
            (Slot::Emission, &material.emission_map),
            (Slot::MetalRoughness, &material.metal_roughness_map),
            (Slot::Occlusion, &material.occlusion_map),
        ];
        let texture = |(slot, name): (Slot, &Option<_>)| {
            Some((slot, gpu.texture(assets.get(name.as_ref()?).as_ref(), describe(slot).2, sampling)))
        };
        let mut maps: Vec<_> = named.into_iter().filter_map(texture).collect();
        if let Some(pattern) = &material.pattern {
            let flat = material.bump == 0.0 || material.unlit || material.normal_map.is_some();
            let textures = patterns.get(&material, (), || pattern::textures(pattern, !flat, sampling));
            let slots = [Slot::Color, Slot::Normal].into_iter().zip(&*textures);
            maps.extend(slots.filter_map(|(slot, texture)| Some((slot, texture.clone()?))));
        }
        let shader = material.shader.as_ref().and_then(|name| assets.get(name));
        if shader.as_ref().is_some_and(|it| it.reads_texture) && maps.iter().all(|it| it.0 != Slot::Color) {
            // A sampler that is given nothing reads whichever texture was made last.
            maps.push((Slot::Color, gpu.flat([255; 4])));
        }
        let scale = material.repeat / material.tile.unwrap_or(1.0);
        let shift = (material.scroll.as_dvec2() * frame.time()).fract().as_vec2();
        let uv_transform = Affine2::from_scale_angle_translation(scale, 0.0, -shift);
        let uniforms = UniformValues::default();
        GpuMaterial { shader, uniforms, uv_transform, material, maps, slot_uvs: None, of_model: None, is_view: false }
    }

    /// Gives its shader the values that it has on an entity whose `component` has these of its `own`.
    pub(crate) fn set_uniforms(&mut self, own: &Uniforms, component: &str, state: &State) {
        if let Some(shader) = &self.shader {
            let of = ShaderUse { shader, own, of_material: &self.material.uniforms };
            self.uniforms = UniformValues::new(&of, component, state);
        }
    }

    pub(crate) fn of_model(source: &ModelMaterial, gpu: &mut Gpu) -> GpuMaterial {
        let maps = source
            .maps
            .iter()
            .map(|map| (map.slot, gpu.texture(map.image.as_ref(), describe(map.slot).2, map.sampling)));
        let uv_transform = source.maps.first().map_or(Affine2::IDENTITY, |map| map.uv_transform);
        let mut slot_uvs = [(0, uv_transform); 5];
        source.maps.iter().for_each(|map| slot_uvs[map.slot as usize] = (map.uv_set, map.uv_transform));
        let ModelMaterial { occlusion_strength, reflectance, .. } = *source;
        GpuMaterial {
            is_view: false,
            material: source.material.clone(),
            shader: None,
            uniforms: UniformValues::default(),
            maps: maps.collect(),
            uv_transform,
            slot_uvs: Some(slot_uvs).filter(|all| *all != [(0, uv_transform); 5]),
            of_model: Some(ModelFactors { occlusion_strength, reflectance }),
        }
    }

    /// What shows in place of a model or material that is missing or broken.
    pub(crate) fn placeholder(gpu: &mut Gpu) -> GpuMaterial {
        let material = Arc::new(Material { unlit: true, ..Material::default() });
        let maps = vec![(Slot::Color, gpu.texture(None, Format::Color, Sampling::TILED))];
        GpuMaterial {
            material,
            shader: None,
            uniforms: UniformValues::default(),
            maps,
            uv_transform: Affine2::IDENTITY,
            slot_uvs: None,
            of_model: None,
            is_view: false,
        }
    }

    /// Shows a camera's picture, which has its bottom row first, in place of the texture. Without `is_drawn` it is a
    /// stand-in that others share, and keeps its filter.
    pub(crate) fn show(&mut self, picture: Rc<Texture>, is_drawn: bool) {
        self.maps.retain(|(slot, _)| *slot != Slot::Color);
        self.maps.push((Slot::Color, picture));
        self.is_view = is_drawn;
        let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
        let mut slot_uvs = self.slot_uvs.unwrap_or([(0, self.uv_transform); 5]);
        self.uv_transform = flip * self.uv_transform;
        slot_uvs[Slot::Color as usize].1 = self.uv_transform;
        self.slot_uvs = (self.maps.len() > 1).then_some(slot_uvs);
    }

    pub(crate) fn map(&self, slot: Slot) -> Option<Rc<Texture>> {
        self.maps.iter().find(|map| map.0 == slot).map(|map| map.1.clone())
    }

    pub(crate) fn is_of_model(&self) -> bool {
        self.of_model.is_some()
    }

    pub(crate) fn is_blended(&self) -> bool {
        matches!(self.material.alpha, Alpha::Blend | Alpha::Add)
    }

    /// Whether any part of it may reflect the sky or a probe.
    pub(crate) fn is_glossy(&self) -> bool {
        let Material { unlit, metal, roughness, .. } = *self.material;
        let varies = self.maps.iter().any(|(slot, _)| *slot == Slot::MetalRoughness)
            || self.shader.as_ref().is_some_and(|shader| shader.sets_gloss);
        !unlit && (metal > 0.0 || roughness < MATTE_ROUGHNESS || varies)
    }

    /// Whether the shadow of a mesh depends on this material, and not only on its triangles.
    pub(crate) fn shapes_shadows(&self) -> bool {
        self.material.alpha == Alpha::Cutout
            || self.shader.as_ref().is_some_and(|shader| shader.displaces || shader.discards)
    }

    /// Changes whenever the shadows that it shapes may have.
    pub(crate) fn fingerprint(&self, frame: &Frame) -> u64 {
        let moving = self.shader.as_ref().is_some_and(|it| it.reads_time) || self.material.scroll != Vec2::ZERO;
        let own = Arc::as_ptr(&self.material) as u64 ^ if moving { frame.time().to_bits() } else { 0 };
        self.maps.iter().fold(own ^ self.uniforms.fingerprint(), |print, (_, texture)| {
            print.rotate_left(13) ^ Rc::as_ptr(texture) as u64
        })
    }

    pub(crate) fn defines(&self) -> Vec<&'static str> {
        let alpha = match self.material.alpha {
            Alpha::Opaque => None,
            Alpha::Cutout => Some("CUTOUT"),
            Alpha::Blend => Some("BLENDED"),
            Alpha::Add => Some("ADDITIVE"),
        };
        let maps = self.maps.iter().map(|(slot, _)| describe(*slot).0);
        let others = [
            alpha,
            self.slot_uvs.map(|_| "SLOT_UVS"),
            self.of_model.and_then(|it| it.reflectance).map(|_| "OWN_REFLECTANCE"),
        ];
        maps.chain(others.into_iter().flatten()).collect()
    }

    pub(crate) fn bind(&self, program: &Program) {
        let material = &self.material;
        program.set("u_color", material.color.linear());
        program.set("u_emission", material.emission.linear().truncate() * material.emission_strength);
        program.set("u_metal_roughness", Vec2::new(material.metal, material.roughness));
        program.set("u_world_uv", material.tile.is_some());
        program.set("u_cutoff", material.cutoff);
        program.set("u_normal_strength", material.bump);
        program.set("u_uv_transform", Mat3::from(self.uv_transform));
        program.set("u_occlusion_strength", self.of_model.map_or(1.0, |it| it.occlusion_strength));
        // From behind, glTF inverts the normal map. A pack's own materials look the same from both sides.
        program.set("u_back_relief", if self.is_of_model() { -1.0 } else { 1.0 });
        if let Some(reflectance) = self.of_model.and_then(|it| it.reflectance) {
            program.set("u_own_reflectance", reflectance);
        }
        if let Some(slot_uvs) = self.slot_uvs {
            let rows = |(set, transform): (usize, Affine2)| {
                [0, 1].map(|row| Mat3::from(transform).row(row).extend(set as f32))
            };
            program.set("u_slot_uvs", slot_uvs.map(rows).as_flattened());
        }
        for (slot, texture) in &self.maps {
            if self.is_view && *slot == Slot::Color {
                texture.set_pixelated(material.pixelated);
            }
            program.texture(describe(*slot).1, texture);
        }
        self.uniforms.bind(program);
    }
}
