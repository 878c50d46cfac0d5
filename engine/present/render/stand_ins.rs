//! Which variant of a shader may draw in the place of another that is still being compiled.

use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use super::gl::Program;

/// Defines that a stand-in may lack, each with how much that shows. It may not add them, since it would read what some
/// other material left behind.
const OPTIONAL: &[(&str, usize)] = &[
    ("LIT", 100),
    ("TEXTURE", 30),
    ("EMISSION_MAP", 10),
    ("NORMAL_MAP", 8),
    ("METAL_ROUGHNESS_MAP", 8),
    ("OCCLUSION_MAP", 4),
    ("SLOT_UVS", 4),
    ("OWN_REFLECTANCE", 2),
    ("VERTEX_TANGENTS", 2),
    ("MORE_JOINTS", 2),
    ("GLOSSY", 8),
    ("FADED", 8),
    ("PEELED", 8),
    ("MIPMAPS", 2),
    ("RELIEF", 2),
    ("SOFT", 2),
    ("SHADOWED", 2),
];

/// Defines that describe the scene, in which a stand-in may differ either way. It then shows the scene as it was.
const OF_THE_SCENE: &[&str] = &[
    "SUNS",
    "SHADOWED_SUNS",
    "LOCAL_LIGHTS",
    "SHADOWED_LOCAL_LIGHTS",
    "SHADOW_TAPS",
    "STENCIL_SHADOWS",
    "SHADOWS_2D",
    "NO_SHADOWS",
    "NO_SELF_SHADOW",
    "SHIMMER",
    "ENVIRONMENT",
    "SKY_MAP",
    "SKY_AMBIENT",
    "PROBES",
    "SCREEN_OCCLUSION",
    "STARS",
    "NO_FOG",
    "BLOOM",
    "GRADED",
    "LUT",
    "NEUTRAL",
    "FILMIC",
    "NONE",
    "AS_IT_IS",
    "LINEAR_IMAGE",
];

/// How much it shows when a pack's code is left out.
const WITHOUT_CODE: usize = 50;

/// A pack's code in a variant: its file, and the names of the uniforms that are set.
pub(super) type Code = (String, Vec<String>);

struct Variant {
    defines: Vec<String>,
    code: Option<Code>,
    program: Weak<Program>,
}

/// The variants of each shader, by its name.
#[derive(Default)]
pub(super) struct StandIns(FxHashMap<&'static str, Vec<Variant>>);

impl StandIns {
    /// Introduces a new program to the other variants of its shader.
    pub(super) fn add(&mut self, shader: &'static str, defines: &[String], code: Option<Code>, program: &Rc<Program>) {
        let new = Variant { defines: defines.to_vec(), code, program: Rc::downgrade(program) };
        let variants = self.0.entry(shader).or_default();
        variants.retain(|variant| {
            let Some(other) = variant.program.upgrade() else { return false };
            distance(&new, variant).inspect(|distance| program.add_stand_in(&other, *distance));
            distance(variant, &new).inspect(|distance| other.add_stand_in(program, *distance));
            true
        });
        variants.push(new);
    }
}

/// How unlike `wanted` a stand-in draws. `None` if it cannot take its place.
fn distance(wanted: &Variant, stand_in: &Variant) -> Option<usize> {
    let of_scene = |define: &str| OF_THE_SCENE.contains(&define.split(' ').next()?).then_some(1);
    let optional = |define: &str| OPTIONAL.iter().find(|(name, _)| *name == define).map(|(_, shows)| *shows);
    let lacking = wanted.defines.iter().filter(|it| !stand_in.defines.contains(it));
    let added = stand_in.defines.iter().filter(|it| !wanted.defines.contains(it));
    let of_code = match &stand_in.code {
        code if *code == wanted.code => Some(0),
        None => Some(WITHOUT_CODE),
        Some(_) => None,
    };
    lacking.map(|it| of_scene(it).or(optional(it))).chain(added.map(|it| of_scene(it))).chain([of_code]).sum()
}
