//! What things look like, without the GPU: shapes, materials, glTF models and their animation.
//! It reads assets, and writes only the `animation` component and the transforms of attached entities.

mod animation;
mod api;
mod asset;
mod built;
mod check;
mod clip;
pub(crate) mod geometry;
mod gltf;
mod material;
mod mesh;
pub(crate) mod morph;
mod names;
mod pose;
mod shader;
mod shape;
mod simplify;
mod uniforms;

pub use animation::Animation;
pub(crate) use animation::Attach;
pub(crate) use animation::{model_of, node_matrices, pose_of};
pub use asset::Model;
pub(crate) use asset::{Map, ModelMaterial, Slot};
pub use material::Material;
pub(crate) use material::parameter;
pub(crate) use material::{Alpha, Pattern};
pub use mesh::Mesh;
pub(crate) use mesh::Triangles;
pub(crate) use shader::MaterialShader;
pub(crate) use shader::without_comments;
pub use shape::Shape;
pub(crate) use uniforms::{ShaderUse, Uniforms, check_uniforms};

use crate::core::state::{Phase, Registry};

pub(crate) fn register(registry: &mut Registry) {
    registry.add_component::<Mesh>();
    registry.add_component::<Animation>();
    registry.add_component::<Attach>();
    registry.add_quota(built::quota());
    registry.add_asset::<Model>();
    registry.add_asset::<Material>();
    registry.add_asset::<MaterialShader>();
    registry.add_step(Phase::Animation, animation::step);
    registry.add_step(Phase::Sync, animation::sync);
    registry.add_blueprint_check(check::check_names);
    registry.add_world_check(check::check_missing_models);
    registry.add_asset_check(check::check_models);
    uniforms::register(registry);
    api::bind(registry.api());
}
