//! A glTF file's materials and their pictures, each read once.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{Affine2, Vec3};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::accessor::{Document, valid};
use super::fetch;
use super::ignored::Ignored;
use super::node::name_or;
use crate::core::asset::Loader;
use crate::core::data::Color;
use crate::systems::image::Texels;
use crate::systems::image::{Filter, Image, Sampling, Wrap};
use crate::systems::model::{Alpha, Map, Material, ModelMaterial, Slot};

/// The most pixels in all of one model's pictures: four of the largest.
const MAX_PIXELS: u64 = 4 * (Image::MAX_SIDE as u64).pow(2);

pub(crate) struct Materials<'a> {
    document: &'a Document<'a>,
    loader: &'a Loader<'a>,
    read: FxHashMap<Option<usize>, Arc<ModelMaterial>>,
    images: FxHashMap<usize, Option<Arc<Image>>>,
    pixels: u64,
}

/// From glTF's linear light.
pub(crate) fn color(linear: [f32; 3], a: f32) -> Color {
    let encode = |c: f32| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    let [r, g, b] = linear.map(|channel| encode(channel).clamp(0.0, 1.0));
    Color { r, g, b, a: a.clamp(0.0, 1.0) }
}

impl<'a> Materials<'a> {
    pub(crate) fn new(document: &'a Document<'a>, loader: &'a Loader<'a>) -> Self {
        Self { document, loader, read: FxHashMap::default(), images: FxHashMap::default(), pixels: 0 }
    }

    pub(crate) fn get(&mut self, index: Option<Index<json::Material>>) -> Result<Arc<ModelMaterial>, String> {
        let (key, document) = (index.map(|index| index.value()), self.document);
        if !self.read.contains_key(&key) {
            let material = match index {
                Some(index) => self.convert(document.get(index)?, &document.json["materials"][index.value()])?,
                None => ModelMaterial {
                    // Bare geometry is as often wound one way as the other.
                    material: Arc::new(Material { two_sided: true, ..Material::default() }),
                    maps: Vec::new(),
                    uv_sets: vec![0],
                    occlusion_strength: 1.0,
                    reflectance: None,
                },
            };
            self.read.insert(key, Arc::new(material));
        }
        Ok(self.read[&key].clone())
    }

    fn convert(&mut self, source: &json::Material, json: &Value) -> Result<ModelMaterial, String> {
        let (pbr, extensions) = (&source.pbr_metallic_roughness, source.extensions.as_ref());
        let alpha = match valid(&source.alpha_mode, "an alpha mode")? {
            AlphaMode::Opaque => Alpha::Opaque,
            AlphaMode::Mask => Alpha::Cutout,
            AlphaMode::Blend => Alpha::Blend,
        };
        let [r, g, b, a] = pbr.base_color_factor.0;
        let strength = extensions.and_then(|it| it.emissive_strength.as_ref());
        let unlit = extensions.is_some_and(|it| it.unlit.is_some());
        // An unlit material's emission is only for viewers that light it, unless it is a layer that Ogre adds.
        let emits = !unlit || self.document.root.asset.generator.as_deref() == Some("tallow import");
        let material = Material {
            color: color([r, g, b], if alpha == Alpha::Opaque { 1.0 } else { a }),
            bump: source.normal_texture.as_ref().map_or(1.0, |map| map.scale.clamp(-16.0, 16.0)),
            emission: if emits { color(source.emissive_factor.0, 1.0) } else { Color::BLACK },
            emission_strength: strength.map_or(1.0, |it| it.emissive_strength.0.clamp(0.0, 1000.0)),
            metal: pbr.metallic_factor.0.clamp(0.0, 1.0),
            roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
            alpha,
            cutoff: source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0),
            unlit,
            two_sided: source.double_sided,
            ..Material::default()
        };

        let plain = |info: &json::texture::Info| (info.index, info.tex_coord);
        let of_pbr = &json["pbrMetallicRoughness"];
        let (normal, occlusion) = (source.normal_texture.as_ref(), source.occlusion_texture.as_ref());
        let used = [
            (Slot::Color, pbr.base_color_texture.as_ref().map(plain), &of_pbr["baseColorTexture"]),
            (Slot::Emission, source.emissive_texture.as_ref().map(plain), &json["emissiveTexture"]),
            (Slot::Normal, normal.map(|map| (map.index, map.tex_coord)), &json["normalTexture"]),
            (
                Slot::MetalRoughness,
                pbr.metallic_roughness_texture.as_ref().map(plain),
                &of_pbr["metallicRoughnessTexture"],
            ),
            (Slot::Occlusion, occlusion.map(|map| (map.index, map.tex_coord)), &json["occlusionTexture"]),
        ];
        let (mut maps, mut uv_sets) = (Vec::new(), IndexSet::new());
        for (slot, info, json) in used {
            let Some((index, set)) = info else { continue };
            let texture = self.document.get(index)?;
            if self.document.json["textures"][index.value()]["source"].is_null() {
                let name = name_or(&texture.name, "texture", index.value());
                self.document.ignored.add(Ignored::Texture, format!("{name}, which has no PNG or JPEG image"));
                continue;
            }
            let (uv_transform, own_set) = uv_transform(&json["extensions"]["KHR_texture_transform"])?;
            maps.push(Map {
                slot,
                image: self.image(texture)?,
                sampling: texture
                    .sampler
                    .map(|it| self.document.get(it))
                    .transpose()?
                    .map_or(Sampling::TILED, sampling),
                uv_set: uv_sets.insert_full(own_set.unwrap_or(set)).0,
                uv_transform,
            });
        }
        Ok(ModelMaterial {
            material: Arc::new(material),
            maps,
            uv_sets: if uv_sets.is_empty() { vec![0] } else { uv_sets.into_iter().collect() },
            occlusion_strength: occlusion.map_or(1.0, |map| map.strength.0.clamp(0.0, 1.0)),
            reflectance: self.reflectance(&json["extensions"]),
        })
    }

    /// By `KHR_materials_ior` and `KHR_materials_specular`.
    fn reflectance(&self, extensions: &Value) -> Option<Vec3> {
        let (ior, specular) = (&extensions["KHR_materials_ior"], &extensions["KHR_materials_specular"]);
        for map in ["specularTexture", "specularColorTexture"].into_iter().filter(|map| !specular[map].is_null()) {
            self.document.ignored.add(Ignored::Texture, format!("{map} of KHR_materials_specular"));
        }
        let number = |value: &Value, absent: f32| value.as_f64().map_or(absent, |number| number.clamp(0.0, 1e3) as f32);
        let tint = Vec3::from([0, 1, 2].map(|channel| number(&specular["specularColorFactor"][channel], 1.0)));
        let index = number(&ior["ior"], 1.5);
        let head_on = (tint * ((index - 1.0) / (index + 1.0)).powi(2)).min(Vec3::ONE);
        (ior.is_object() || specular.is_object()).then(|| head_on * number(&specular["specularFactor"], 1.0).min(1.0))
    }

    /// `None` if it is missing or broken, which is reported.
    fn image(&mut self, texture: &json::Texture) -> Result<Option<Arc<Image>>, String> {
        let key = texture.source.value();
        if !self.images.contains_key(&key) {
            let image = self.decode(self.document.get(texture.source)?).map_err(|cause| {
                self.loader.report(self.loader.error(0, format!("image {key} of the model does not load: {cause}")));
            });
            self.images.insert(key, image.ok().map(Arc::new));
        }
        Ok(self.images[&key].clone())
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
        let image = Image::decode_for(self.loader, &bytes)
            .map_err(|cause| file.map_or(cause.clone(), |file| format!("{file}: {cause}")))?;
        self.pixels += image.size().as_u64vec2().element_product();
        Ok(image)
    }
}

/// With the set of coordinates that the transform asks for, if any.
fn uv_transform(json: &Value) -> Result<(Affine2, Option<u32>), String> {
    let read: Option<TextureTransform> =
        serde_json::from_value(json.clone()).map_err(|error| format!("a texture's transform is broken: {error}"))?;
    let it = read.unwrap_or_default();
    Ok((Affine2::from_scale_angle_translation(it.scale.0.into(), -it.rotation.0, it.offset.0.into()), it.tex_coord))
}

fn sampling(sampler: &Sampler) -> Sampling {
    use Texels::{Linear, Nearest};
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|wrap| match wrap {
        Checked::Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Checked::Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let magnify = if sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest)) { Nearest } else { Linear };
    let (minify, mipmaps) = match sampler.min_filter {
        Some(Checked::Valid(MinFilter::Nearest)) => (Nearest, None),
        Some(Checked::Valid(MinFilter::Linear)) => (Linear, None),
        Some(Checked::Valid(MinFilter::NearestMipmapNearest)) => (Nearest, Some(Nearest)),
        Some(Checked::Valid(MinFilter::LinearMipmapNearest)) => (Linear, Some(Nearest)),
        Some(Checked::Valid(MinFilter::NearestMipmapLinear)) => (Nearest, Some(Linear)),
        Some(Checked::Valid(MinFilter::LinearMipmapLinear)) => (Linear, Some(Linear)),
        _ => (magnify, (magnify == Linear).then_some(Linear)),
    };
    Sampling { filter: Filter::Custom { magnify, minify, mipmaps }, wrap }
}
