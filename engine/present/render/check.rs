//! Compiles the packs' GLSL without drawing anything.

use super::effects::EFFECT;
use super::gl::{Dialect, Headless};
use super::meshes::MESH;
use super::programs::Programs;
use super::uniforms::UniformValues;
use crate::core::asset::{AssetType, Assets};
use crate::core::data::Diagnostic;
use crate::systems::model::MaterialShader;

/// The variant with the most of the engine's code, and so of its names, and the one for shadow maps with the least.
const LIT: &[&str] = &[
    "LIT",
    "SUNS 1",
    "SHADOWED_SUNS 1",
    "LOCAL_LIGHTS",
    "SHADOWED_LOCAL_LIGHTS",
    "SHIMMER",
    "GLOSSY",
    "ENVIRONMENT",
    "SKY_MAP",
    "SKY_AMBIENT",
    "PROBES",
    "SCREEN_OCCLUSION",
];
const SHADOW: &[&str] = &["DEPTH_ONLY"];

/// Reports each shader that does not compile. It leaves no GL context current on this thread.
pub(crate) fn check_shaders(assets: &Assets, dialect: Dialect) {
    let names = assets.names(&AssetType::of::<MaterialShader>());
    let shaders: Vec<_> = names.iter().filter_map(|name| assets.named::<MaterialShader>(name)).collect();
    if shaders.is_empty() {
        return;
    }
    let _context = match Headless::new() {
        Ok(context) => context,
        Err(why) => return assets.report(Diagnostic::warning(format!("shaders were not compiled: {why}"))),
    };
    let mut programs = Programs::default();
    programs.dialect = dialect;
    for code in &shaders {
        let values = UniformValues::declared(code);
        if code.is_effect {
            programs.custom(&EFFECT, Vec::new(), &values, code, assets);
            continue;
        }
        if let Some(defines) = super::quads::own_shader_defines(code) {
            programs.custom(&super::quads::SPRITES, defines, &values, code, assets);
            continue;
        }
        for variant in [LIT].into_iter().chain((code.displaces || code.discards).then_some(SHADOW)) {
            let defines = variant.iter().map(|define| (*define).to_owned()).collect();
            programs.custom(&MESH, defines, &values, code, assets);
        }
    }
}
