//! A loaded model.

use std::ops::Range;
use std::sync::Arc;

use glam::{Affine2, Affine3A, Vec3};
use rustc_hash::FxHashMap;

use super::clip::Clip;
use super::geometry::{Deformation, Geometry};
use super::names::find;
use super::pose::{LocalPose, ModelPose};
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
    /// One for each of a pose's weights. Meshes may have targets of the same name.
    pub(crate) morph_names: Vec<String>,
    /// Each with its node.
    pub(crate) lights: Vec<(usize, Light)>,
    pub(crate) cameras: Vec<(usize, Camera)>,
    /// The pose when no clip plays, in both forms.
    pub(crate) local_rest: LocalPose,
    pub(crate) rest: ModelPose,
    /// What its file holds to no effect, for `tallow check` to tell.
    pub(crate) warnings: Vec<String>,
}

pub(crate) struct ModelNode {
    /// No other node has it.
    pub name: String,
    pub parent: Option<usize>,
    /// Takes the place of its placement, which cannot shear.
    pub matrix: Option<Affine3A>,
    /// Which of a pose's weights are those of its mesh's morph targets.
    pub weights: Range<usize>,
}

/// Geometry in one material, on one node.
pub(crate) struct Part {
    pub node: usize,
    pub geometry: Arc<Geometry>,
    pub material: Arc<ModelMaterial>,
    /// What tells it from the other parts on its node, if there are any: its material's name.
    pub label: Option<String>,
    pub skin: Option<usize>,
    /// Where its copies are, relative to the node, if it has any.
    pub instances: Option<Arc<[Affine3A]>>,
}

impl Part {
    /// Where each copy is in the model. Joints alone place a skinned part.
    pub(crate) fn transforms(&self, pose: &ModelPose) -> impl Iterator<Item = Affine3A> {
        let node = if self.skin.is_some() { Affine3A::IDENTITY } else { pose.nodes[self.node] };
        let copies = self.instances.as_deref().into_iter().flatten().map(move |instance| node * *instance);
        copies.chain(self.instances.is_none().then_some(node))
    }
}

/// Each joint's node, and the inverse of where that node was when the mesh was bound to it.
pub(crate) struct Skin(pub Vec<(usize, Affine3A)>);

/// A material whose pictures came with the model.
pub(crate) struct ModelMaterial {
    pub material: Arc<Material>,
    pub maps: Vec<Map>,
    /// The file's number for each set of texture coordinates that its meshes carry. Never empty.
    pub uv_sets: Vec<u32>,
    /// How much of the occlusion map applies, from 0 to 1.
    pub occlusion_strength: f32,
    /// The share of light that a non-metal reflects head on, if not the usual 4%.
    pub reflectance: Option<Vec3>,
}

pub(crate) struct Map {
    pub slot: Slot,
    /// `None` if it is missing or broken.
    pub image: Option<Arc<Image>>,
    pub sampling: Sampling,
    /// An index into the material's `uv_sets`.
    pub uv_set: usize,
    pub uv_transform: Affine2,
}

/// What a material uses a picture for. `mesh.glsl` counts on the order.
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
    const IS_DROPPABLE: bool = true;

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let model = super::gltf::read(loader);
        let model = model.map_err(|cause| loader.error(0, format!("the model does not load: {cause}")))?;
        let geometries = model.parts.iter().map(|part| (Arc::as_ptr(&part.geometry), &part.geometry));
        let size = |it: &Arc<Geometry>| (size_of_val(&*it.vertices) + size_of_val(&*it.indices)) as u64;
        let meshes: u64 = FxHashMap::from_iter(geometries).into_values().map(size).sum();
        let curves = model.clips.iter().flat_map(|clip| &clip.curves);
        loader.reserve(meshes + curves.map(|curve| size_of_val(&*curve.values) as u64).sum::<u64>()).map(|()| model)
    }
}

impl Model {
    /// The whole model at rest.
    pub fn triangles(&self) -> Triangles {
        let mut triangles = Triangles::default();
        for part in &self.parts {
            let deformation = self.deformation(part, &self.rest);
            part.transforms(&self.rest).for_each(|transform| triangles.add(&part.geometry, &deformation, transform));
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

    /// An index into `clips`.
    pub(crate) fn clip(&self, name: &str) -> Result<usize, DataError> {
        find("clip", name, self.clip_lengths().map(|(name, _)| name))
    }

    /// A node, and those above it.
    pub(crate) fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// Where one node is relative to the model.
    pub(crate) fn node_matrix(&self, pose: &LocalPose, node: usize) -> Affine3A {
        let local = |node: usize| self.nodes[node].matrix.unwrap_or_else(|| pose.placements[node].matrix());
        self.lineage(node).fold(Affine3A::IDENTITY, |below, node| local(node) * below)
    }

    /// The space in which a node's placement is given.
    pub(crate) fn parent_matrix(&self, pose: &LocalPose, node: usize) -> Affine3A {
        self.nodes[node].parent.map_or(Affine3A::IDENTITY, |parent| self.node_matrix(pose, parent))
    }

    /// Turns placements relative to parents into matrices relative to the model.
    pub(crate) fn resolve(&self, pose: &LocalPose) -> ModelPose {
        let mut matrices: Vec<Affine3A> = Vec::with_capacity(self.nodes.len());
        for (node, placement) in self.nodes.iter().zip(&pose.placements) {
            let local = node.matrix.unwrap_or_else(|| placement.matrix());
            matrices.push(node.parent.map_or(local, |parent| matrices[parent] * local));
        }
        ModelPose { nodes: matrices.into(), weights: pose.weights.as_slice().into() }
    }

    /// What a pose does to a part's vertices.
    pub(crate) fn deformation(&self, part: &Part, pose: &ModelPose) -> Deformation {
        let joints = part.skin.map_or(&[][..], |skin| &self.skins[skin].0);
        let weights = pose.weights[self.nodes[part.node].weights.clone()].iter().take(part.geometry.morphs.count());
        Deformation {
            joints: joints.iter().map(|&(node, bind)| pose.nodes[node] * bind).collect(),
            weights: weights.copied().enumerate().filter(|(_, weight)| *weight != 0.0 && weight.is_finite()).collect(),
        }
    }
}
