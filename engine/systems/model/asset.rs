//! A loaded model.

use std::sync::Arc;

use glam::{Affine2, Affine3A};

use super::clip::{Clip, Placement};
use super::geometry::Geometry;
use super::{Material, Triangles};
use crate::core::asset::{Asset, Loader};
use crate::core::data::{DataError, Diagnostic};
use crate::systems::camera::Camera;
use crate::systems::image::{Image, Sampling};
use crate::systems::light::Light;

/// The default scene of a glTF or GLB file.
#[derive(Default)]
pub struct Model {
    /// Parents before their children.
    pub(crate) nodes: Vec<ModelNode>,
    pub(crate) parts: Vec<Part>,
    pub(crate) skins: Vec<Skin>,
    pub(crate) clips: Vec<Clip>,
    /// Each with its node.
    pub(crate) lights: Vec<(usize, Light)>,
    pub(crate) cameras: Vec<(usize, Camera)>,
    /// Where each node is in the model when no clip plays.
    pub(crate) rest: Arc<[Affine3A]>,
}

pub(crate) struct ModelNode {
    pub name: String,
    pub parent: Option<usize>,
    pub placement: Placement,
}

/// Geometry in one material, on one node.
pub(crate) struct Part {
    pub node: usize,
    pub geometry: Arc<Geometry>,
    pub material: Arc<ModelMaterial>,
    pub skin: Option<usize>,
}

/// Each joint's node, and the inverse of where that node was when the mesh was bound to it.
pub(crate) struct Skin(pub Vec<(usize, Affine3A)>);

/// A material whose pictures came with the model.
pub(crate) struct ModelMaterial {
    pub material: Arc<Material>,
    pub maps: Vec<Map>,
    pub uv_transform: Affine2,
}

pub(crate) struct Map {
    pub slot: Slot,
    /// `None` if it is missing or broken.
    pub image: Option<Arc<Image>>,
    pub sampling: Sampling,
}

/// What a material uses a picture for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Slot {
    Color,
    Normal,
    Emission,
    MetalRoughness,
    Occlusion,
}

impl Asset for Model {
    const KIND: &'static str = "model";
    const EXTENSIONS: &'static [&'static str] = &["glb", "gltf"];

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        super::gltf::read(loader).map_err(|cause| loader.error(0, format!("the model does not load: {cause}")))
    }
}

impl Model {
    /// The whole model at rest.
    pub fn triangles(&self) -> Triangles {
        let mut triangles = Triangles::default();
        for part in &self.parts {
            let (joints, transform) = self.pose_part(part, &self.rest);
            triangles.add(&part.geometry, &joints, transform);
        }
        triangles
    }

    /// The names of its nodes, bones among them, parents first.
    pub fn node_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.nodes.iter().map(|node| node.name.as_str())
    }

    /// The name of each clip, and its length in seconds.
    pub fn clip_lengths(&self) -> impl Iterator<Item = (&str, f32)> + Clone {
        self.clips.iter().map(|clip| (clip.name.as_str(), clip.length))
    }

    pub(crate) fn node(&self, name: &str) -> Result<usize, DataError> {
        find("bone", name, self.node_names())
    }

    pub(crate) fn clip(&self, name: &str) -> Result<&Clip, DataError> {
        find("clip", name, self.clip_lengths().map(|(name, _)| name)).map(|index| &self.clips[index])
    }

    /// Turns placements relative to parents into matrices relative to the model.
    pub(crate) fn matrices(&self, placements: &[Placement]) -> Arc<[Affine3A]> {
        let mut matrices: Vec<Affine3A> = Vec::with_capacity(self.nodes.len());
        for (node, placement) in self.nodes.iter().zip(placements) {
            matrices.push(node.parent.map_or(placement.matrix(), |parent| matrices[parent] * placement.matrix()));
        }
        matrices.into()
    }

    /// The joints that bend a part and the transform that then places it. Joints alone place a skinned part.
    pub(crate) fn pose_part(&self, part: &Part, nodes: &[Affine3A]) -> (Vec<Affine3A>, Affine3A) {
        match part.skin {
            Some(skin) => {
                (self.skins[skin].0.iter().map(|&(node, bind)| nodes[node] * bind).collect(), Affine3A::IDENTITY)
            }
            None => (Vec::new(), nodes[part.node]),
        }
    }
}

/// The name as written, or failing that in another letter case.
fn find<'a>(what: &str, name: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<usize, DataError> {
    let exact = names.clone().position(|known| known == name);
    let found = exact.or_else(|| names.clone().position(|known| known.eq_ignore_ascii_case(name)));
    found.ok_or_else(|| DataError::unknown(what, name, names))
}
