//! What things look like, without the GPU: shapes, materials, and glTF models with their clips.
//! It reads assets, and has no step of its own.

mod api;
mod asset;
mod built;
pub(crate) mod clip;
mod decal;
pub(crate) mod geometry;
mod gltf;
mod material;
mod mesh;
pub(crate) mod morph;
pub(crate) mod names;
mod parts;
pub(crate) mod pose;
mod retarget;
mod shader;
mod shape;
mod simplify;
mod uniforms;

pub use asset::Model;
pub(crate) use asset::{Map, ModelMaterial, Slot};
pub(crate) use decal::DecalProjector;
pub use material::Material;
pub(crate) use material::parameter;
pub(crate) use material::{Alpha, Pattern, PatternKind};
pub use mesh::Mesh;
pub(crate) use mesh::{Triangles, model_of};
pub(crate) use parts::{PartLooks, part_names};
pub(crate) use retarget::Retarget;
pub(crate) use shader::MaterialShader;
pub(crate) use shader::without_comments;
pub use shape::Shape;
pub(crate) use uniforms::{ShaderUse, Uniforms, check_uniforms};

use crate::core::state::Registry;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_component::<Mesh>();
    registry.add_quota(built::quota());
    registry.add_asset::<Model>();
    registry.add_asset::<Material>();
    registry.add_asset::<MaterialShader>();
    decal::register(registry);
    uniforms::register(registry);
    registry.add_blueprint_check(parts::check_names);
    registry.add_inherited("mesh.morphs.", api::resting_morph);
    api::bind(registry.api());
}
