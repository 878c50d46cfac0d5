//! What things look like, without the GPU: shapes, materials, glTF models and their animation.
//! It reads assets, and writes only the `animation` component and the transforms of attached entities.

mod animation;
mod asset;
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

pub use animation::{Animation, Attach, Track};
pub(crate) use animation::{model_of, node_matrices, pose_of, step, sync};
pub use asset::Model;
pub(crate) use asset::{Map, ModelMaterial, Slot};
pub(crate) use check::{check_models, check_names};
pub(crate) use material::parameter;
pub use material::{Alpha, Material, Pattern, PatternKind};
pub use mesh::{Mesh, Triangles};
pub(crate) use names::make_unique;
pub use shader::MaterialShader;
pub use shape::Shape;

use crate::registry::Registry;

pub(crate) fn declare(registry: &mut Registry) {
    registry.add_component::<Mesh>();
    registry.add_component::<Animation>();
    registry.add_component::<Attach>();
    registry.add_asset::<Model>();
    registry.add_asset::<Material>();
    registry.add_asset::<MaterialShader>();
}
