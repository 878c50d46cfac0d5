//! Materials.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use super::MaterialShader;
use crate::core::asset::{Asset, Loader, Ref};
use crate::core::data::{Color, Data, DataError, Diagnostic, Kind, Rule, Severity, Value};
use crate::systems::image::Image;
use crate::{choice, record};

choice! {
    pub enum Alpha {
        Opaque = "opaque",
        /// Solid where alpha reaches `cutoff`, and absent elsewhere.
        Cutout = "cutout",
        Blend = "blend",
        /// Adds its light to what is behind it.
        Add = "add",
    }
}

record! {
    /// How a surface looks.
    pub struct Material {
        /// Multiplies the texture.
        color: Color = Color::WHITE,
        /// A PNG or JPEG picture.
        texture: Option<Ref<Image>> = None,
        /// A procedural texture, in place of `texture`.
        pattern: Option<Pattern> = None,
        /// With green pointing up the picture.
        normal_map: Option<Ref<Image>> = None,
        /// Scales the relief of the normal map or the pattern.
        bump: f32 = 1.0 => -16.0..=16.0,
        /// Light that the surface gives off. It lights nothing else.
        emission: Color = Color::BLACK,
        /// Multiplies `emission`. Above 1, it blooms.
        emission_strength: f32 = 1.0 => 0.0..=1000.0,
        /// Multiplies `emission`.
        emission_map: Option<Ref<Image>> = None,
        /// 1 for a metal, and 0 for anything else.
        metal: f32 = 0.0 => 0.0..=1.0,
        /// From a mirror's 0 to chalk's 1.
        roughness: f32 = 0.7 => 0.0..=1.0,
        /// Its blue multiplies `metal`, and its green `roughness`.
        metal_roughness_map: Option<Ref<Image>> = None,
        /// Its red multiplies the ambient light.
        occlusion_map: Option<Ref<Image>> = None,
        /// What the alpha of the colour and the texture does. With "blend" or "add" it casts no shadow.
        alpha: Alpha = Alpha::Opaque,
        /// The alpha from which a cutout is solid.
        cutoff: f32 = 0.5 => 0.0..=1.0,
        /// Shows its colour whatever the light.
        unlit: bool = false,
        /// Its back is drawn too.
        two_sided: bool = false,
        /// Shows the pixels of its pictures as sharp squares.
        pixelated: bool = false,
        /// How many times the pictures repeat across and down the mesh.
        repeat: Vec2 = Vec2::ONE,
        /// Lays the pictures over the world instead, once in this many metres, so that walls of any size line up.
        tile: Option<f32> = None => Rule::Positive,
        /// Pictures a second by which they slide across and down.
        scroll: Vec2 = Vec2::ZERO,
        /// A GLSL file that defines `surface`, `displace` or both.
        shader: Option<Ref<MaterialShader>> = None,
        /// Values for the shader's uniforms: numbers, lists of 2 to 4 numbers, and colours.
        uniforms: BTreeMap<String, Value> = BTreeMap::new(),
    }
    verify = |material| {
        if material.texture.is_some() && material.pattern.is_some() {
            return Err(DataError::new("a material has a `texture` or a `pattern`, not both").at("pattern"));
        }
        let mut uniforms = material.uniforms.iter();
        uniforms.try_for_each(|(name, value)| parameter(value).map(drop).map_err(|error| error.at(name).at("uniforms")))
    };
}

impl Asset for Material {
    const KIND: &'static str = "material";
    const FOLDER: &'static str = "materials";
    const EXTENSIONS: &'static [&'static str] = &["toml"];
    const KEYS: Option<fn() -> Kind> = Some(Material::kind);
    const IS_DROPPABLE: bool = true;
    const FOR_RULES: Option<fn(&crate::core::pack::Document) -> Result<Value, DataError>> =
        Some(|document| Material::from_value(&document.value).map(|material| material.to_value()));

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let document = loader.document()?;
        let mut material: Material = loader.decode(&document)?;
        // A shader that does not load is reported by its own loader.
        if let Some(shader) = material.shader.as_ref().and_then(|name| loader.asset::<MaterialShader>(name.name()).ok())
        {
            if let Some(error) = shader.refusal_as_surface() {
                return Err(document.blame(&error));
            }
            material.uniforms.retain(|name, value| {
                let Some((severity, error)) = parameter_error(&shader, name, value) else { return true };
                loader.report(Diagnostic { severity, ..document.blame(&error.at(name).at("uniforms")) });
                false
            });
        }
        Ok(material)
    }
}

/// Why a value cannot go to a shader's uniform. A driver would pass over it without a word.
fn parameter_error(shader: &MaterialShader, name: &str, value: &Value) -> Option<(Severity, DataError)> {
    let Some(declared) = shader.uniforms.get(name) else {
        return Some((Severity::Warning, DataError::unknown("uniform", name, shader.uniforms.keys())));
    };
    let given = ["float", "vec2", "vec3", "vec4"][parameter(value).ok()?.len() - 1];
    let message = || format!("this is a `{given}`, and {} declares it `{}`", shader.location.file, declared.kind);
    (given != declared.kind).then(|| (Severity::Error, DataError::new(message())))
}

/// The one to four floats of a shader's uniform. A colour is three, in linear light.
pub(crate) fn parameter(value: &Value) -> Result<Vec<f32>, DataError> {
    match value {
        Value::Number(_) => f32::from_value(value).map(|number| vec![number]),
        Value::Text(_) => Color::from_value(value).map(|color| color.linear().truncate().to_array().into()),
        Value::Vector(_) => Vec3::from_value(value).map(|vector| vector.to_array().into()),
        Value::List(items) if (2..=4).contains(&items.len()) => Vec::from_value(value),
        _ => Err(DataError::expected("a number, a list of 2 to 4 numbers, or a colour", value)),
    }
}

choice! {
    pub enum PatternKind {
        Checker = "checker",
        Noise = "noise",
        /// From the top down.
        Gradient = "gradient",
        Bricks = "bricks",
        /// Bricks whose rows are not staggered.
        Tiles = "tiles",
    }
}

record! {
    /// A texture that the engine draws, with a relief to match. It repeats without a seam.
    pub struct Pattern {
        /// What it shows.
        kind: PatternKind = PatternKind::Checker,
        /// For bricks and tiles, the block and then the mortar.
        colors: [Color; 2] = [Color::hex(0xd8d8d8), Color::hex(0x505050)],
        /// Squares, blobs or blocks, across and down.
        count: [u32; 2] = [4, 4] => 1..=128,
        /// The width of the mortar, as a share of a row's height.
        gap: f32 = 0.06 => 0.0..=0.5,
        /// How mottled and rough it is.
        grain: f32 = 0.0 => 0.0..=1.0,
        /// Another number gives other noise.
        seed: u16 = 0,
        /// Pixels along each side.
        resolution: u32 = 512 => 8..=2048,
    }
}
