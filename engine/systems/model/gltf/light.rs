//! A glTF file's lights. A file gives their intensity but no exposure, so that is taken to be Blender's.

use std::f32::consts::PI;

use gltf::json::extensions::scene::khr_lights_punctual::{self as punctual, Type};
use gltf::json::validation::Checked;
use gltf::json::{Index, Root};

use super::accessor::{Document, valid};
use super::checked;
use super::material::color;
use crate::systems::light::{Light, LightKind};

/// `PBR_WATTS_TO_LUMENS` in Blender's exporter.
const LUMENS_A_WATT: f32 = 683.0;
/// A sun or a lamp over this intensity would turn all that is near it white, unless it is in lux or candela.
const MAX_UNITLESS_SUN: f32 = 50.0;
const MAX_UNITLESS_LAMP: f32 = 5000.0;

/// What a file's intensities are in. Files do not say.
#[derive(Clone, Copy)]
pub(crate) enum Units {
    /// Lux and candela: Blender's default since 3.4.
    Photometric,
    /// The same without the 683: Blender's "Unitless" mode, and most other programs.
    Unitless,
    /// A lamp's whole power, as Blender wrote it before 3.4.
    Watts,
}

impl Units {
    /// People type round numbers of watts, which tells Blender's modes apart even once another tool has resaved a file.
    pub(crate) fn of(root: &Root) -> Units {
        let lights: Vec<_> = all(root).iter().filter(|light| light.intensity > 0.0).collect();
        let mostly_round = |per_watt: f32| {
            let watts = |light: &punctual::Light| light.intensity / per_watt * solid_angle(light);
            2 * lights.iter().filter(|light| is_round(watts(light))).count() >= lights.len()
        };
        let any_over = |sun: bool, most: f32| lights.iter().any(|it| is_sun(it) == sun && it.intensity > most);
        match root.asset.generator.as_deref().and_then(blender_version) {
            _ if mostly_round(LUMENS_A_WATT) || any_over(true, MAX_UNITLESS_SUN) => Units::Photometric,
            Some(version) if version < (3, 4) => Units::Watts,
            Some(_) if mostly_round(1.0) || any_over(true, 0.0) => Units::Unitless,
            None if !any_over(false, MAX_UNITLESS_LAMP) => Units::Unitless,
            _ => Units::Photometric,
        }
    }

    /// In Blender, a white surface under π watts a square metre shows as white, which is a brightness of 1.
    fn brightness(self, light: &punctual::Light) -> f32 {
        let per_watt = match self {
            Units::Photometric => LUMENS_A_WATT,
            Units::Unitless => 1.0,
            Units::Watts => solid_angle(light),
        };
        light.intensity / per_watt / PI
    }
}

fn all(root: &Root) -> &[punctual::Light] {
    root.extensions.as_ref().and_then(|it| it.khr_lights_punctual.as_ref()).map_or(&[], |it| &it.lights)
}

fn is_sun(light: &punctual::Light) -> bool {
    light.type_ == Checked::Valid(Type::Directional)
}

/// What Blender spreads a light's power over. A spot light counts as a point light with a shade.
fn solid_angle(light: &punctual::Light) -> f32 {
    if is_sun(light) { 1.0 } else { 4.0 * PI }
}

/// Whether it has at most three significant digits.
fn is_round(number: f32) -> bool {
    let digits = f64::from(number) / 10f64.powf(f64::from(number).log10().floor() - 2.0);
    (digits - digits.round()).abs() < digits * 1e-6
}

fn blender_version(generator: &str) -> Option<(u32, u32)> {
    let mut numbers = generator.split_once("Blender I/O v")?.1.split('.').map(|number| number.parse().ok());
    numbers.next()?.zip(numbers.next()?)
}

pub(crate) fn read(document: &Document, index: Index<punctual::Light>, units: Units) -> Result<Light, String> {
    let source = all(document.root).get(index.value());
    let source = source.ok_or_else(|| format!("it refers to light {index}, which it does not have"))?;
    let kind = match valid(&source.type_, "a kind of light")? {
        Type::Directional => LightKind::Directional,
        Type::Point => LightKind::Point,
        Type::Spot => LightKind::Spot,
    };
    // Blender writes channels above 1 for a colour that is given as a temperature.
    let peak = source.color.into_iter().fold(1.0, f32::max);
    let brightness = (units.brightness(source) * peak).clamp(0.0, 1e5);
    let mut light = Light {
        kind,
        color: color(source.color.map(|channel| channel / peak), 1.0),
        brightness,
        // Without a range, it starts to fade where it has fallen to 1/400.
        range: source.range.filter(|range| *range > 0.0).unwrap_or(brightness.sqrt() * 40.0).clamp(0.01, 1e4),
        attenuation: Some([0.0, 0.0, 1.0]),
        ..Light::default()
    };
    if kind == LightKind::Spot {
        let (inner, outer) =
            source.spot.as_ref().map_or((0.0, PI / 4.0), |it| (it.inner_cone_angle, it.outer_cone_angle));
        light.outer_angle = (2.0 * outer.to_degrees()).clamp(0.1, 180.0);
        light.inner_angle = Some((2.0 * inner.to_degrees()).clamp(0.0, light.outer_angle));
    }
    checked(light, "light")
}
