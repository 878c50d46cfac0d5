//! A glTF file's materials and their pictures, each read once.

use std::borrow::Cow;
use std::sync::Arc;

use glam::Affine2;
use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use rustc_hash::FxHashMap;

use super::accessor::{Document, valid};
use super::fetch;
use crate::core::asset::Loader;
use crate::core::data::Color;
use crate::systems::image::{Filter, Image, Sampling, Wrap};
use crate::systems::model::{Alpha, Map, Material, ModelMaterial, Slot};

/// The most pixels in all of one model's pictures: four of the largest.
const MAX_PIXELS: u64 = 4 * (Image::MAX_SIDE as u64).pow(2);

pub struct Materials<'a> {
    document: &'a Document<'a>,
    loader: &'a Loader<'a>,
    read: FxHashMap<Option<usize>, (Arc<ModelMaterial>, u32)>,
    images: FxHashMap<usize, Option<Arc<Image>>>,
    pixels: u64,
}

/// From glTF's linear light.
pub fn color(linear: [f32; 3], a: f32) -> Color {
    let encode = |c: f32| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    let [r, g, b] = linear.map(|channel| encode(channel).clamp(0.0, 1.0));
    Color { r, g, b, a: a.clamp(0.0, 1.0) }
}

impl<'a> Materials<'a> {
    pub fn new(document: &'a Document<'a>, loader: &'a Loader<'a>) -> Self {
        Self { document, loader, read: FxHashMap::default(), images: FxHashMap::default(), pixels: 0 }
    }

    /// The material, and the set of texture coordinates that it reads.
    pub fn get(&mut self, index: Option<Index<json::Material>>) -> Result<(Arc<ModelMaterial>, u32), String> {
        let key = index.map(|index| index.value());
        if !self.read.contains_key(&key) {
            let (material, uv_set) = match index {
                Some(index) => self.convert(self.document.get(index)?)?,
                None => {
                    // Bare geometry is as often wound one way as the other.
                    let material = Arc::new(Material { two_sided: true, ..Material::default() });
                    (ModelMaterial { material, maps: Vec::new(), uv_transform: Affine2::IDENTITY }, 0)
                }
            };
            self.read.insert(key, (Arc::new(material), uv_set));
        }
        Ok(self.read[&key].clone())
    }

    fn convert(&mut self, source: &json::Material) -> Result<(ModelMaterial, u32), String> {
        let (pbr, extensions) = (&source.pbr_metallic_roughness, source.extensions.as_ref());
        let alpha = match valid(&source.alpha_mode, "an alpha mode")? {
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask => Alpha::Cutout,
            AlphaMode::Blend => Alpha::Blend,
        };
        let [r, g, b, a] = pbr.base_color_factor.0;
        let strength = extensions.and_then(|it| it.emissive_strength.as_ref());
        let material = Material {
            color: color([r, g, b], if alpha == Alpha::Opaque { 1.0 } else { a }),
            bump: source.normal_texture.as_ref().map_or(1.0, |map| map.scale.clamp(-16.0, 16.0)),
            emission: color(source.emissive_factor.0, 1.0),
            emission_strength: strength.map_or(1.0, |it| it.emissive_strength.0.clamp(0.0, 1000.0)),
            metal: pbr.metallic_factor.0.clamp(0.0, 1.0),
            roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
            alpha,
            cutoff: source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0),
            unlit: extensions.is_some_and(|it| it.unlit.is_some()),
            two_sided: source.double_sided,
            ..Material::default()
        };

        let plain = |info: &json::texture::Info| (info.index, info.tex_coord);
        let used = [
            (Slot::Color, pbr.base_color_texture.as_ref().map(plain)),
            (Slot::Emission, source.emissive_texture.as_ref().map(plain)),
            (Slot::Normal, source.normal_texture.as_ref().map(|map| (map.index, map.tex_coord))),
            (Slot::MetalRoughness, pbr.metallic_roughness_texture.as_ref().map(plain)),
            (Slot::Occlusion, source.occlusion_texture.as_ref().map(|map| (map.index, map.tex_coord))),
        ];
        // A mesh carries one set of coordinates here: that of the picture that matters most.
        let uv_set = used.iter().find_map(|(_, texture)| *texture).map_or(0, |(_, set)| set);
        let used = used.into_iter().filter_map(|(slot, texture)| Some((slot, texture.filter(|it| it.1 == uv_set)?.0)));
        let maps = used.map(|(slot, texture)| self.map(slot, texture)).collect::<Result<_, _>>()?;
        let first = pbr.base_color_texture.as_ref().or(source.emissive_texture.as_ref());
        let uv_transform = match first.and_then(|info| info.extensions.as_ref()?.texture_transform.as_ref()) {
            Some(it) => Affine2::from_scale_angle_translation(it.scale.0.into(), -it.rotation.0, it.offset.0.into()),
            None => Affine2::IDENTITY,
        };
        Ok((ModelMaterial { material: Arc::new(material), maps, uv_transform }, uv_set))
    }

    fn map(&mut self, slot: Slot, texture: Index<json::Texture>) -> Result<Map, String> {
        let texture = self.document.get(texture)?;
        let mut sampling = Sampling::TILED;
        if let Some(sampler) = texture.sampler.map(|index| self.document.get(index)).transpose()? {
            sampling.wrap = [sampler.wrap_s, sampler.wrap_t].map(|wrap| match wrap {
                Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
                Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
                _ => Wrap::Repeat,
            });
            if sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest)) {
                sampling.filter = Filter::Nearest;
            }
        }
        let key = texture.source.value();
        if !self.images.contains_key(&key) {
            let image = self.decode(self.document.get(texture.source)?).map_err(|cause| {
                self.loader.report(self.loader.error(0, format!("image {key} of the model does not load: {cause}")));
            });
            self.images.insert(key, image.ok().map(Arc::new));
        }
        Ok(Map { slot, image: self.images[&key].clone(), sampling })
    }

    fn decode(&mut self, image: &json::Image) -> Result<Image, String> {
        if self.pixels >= MAX_PIXELS {
            return Err(format!("a model's images may have {MAX_PIXELS} pixels in all"));
        }
        let bytes = match (image.buffer_view, &image.uri) {
            (Some(view), _) => Cow::Borrowed(self.document.view(view)?),
            (_, Some(uri)) => fetch(self.loader, uri)?,
            _ => return Err("it has no data".to_owned()),
        };
        let file = image.uri.as_ref().filter(|uri| !uri.starts_with("data:"));
        let image =
            Image::decode(&bytes).map_err(|cause| file.map_or(cause.clone(), |file| format!("{file}: {cause}")))?;
        self.pixels += image.size().as_u64vec2().element_product();
        Ok(image)
    }
}
