//! The unit in which meshes are culled, sorted and drawn.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3, Vec4};

use super::gpu_mesh::GpuMesh;
use super::scene::ViewSpaceLayer;
use crate::core::bounds::Bounds;
use crate::core::data::Entity;
use crate::systems::model::geometry::Deformation;

/// As the `i_` attributes of `mesh.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Instance {
    pub rows: [Vec4; 3],
    pub tint: Vec4,
    pub glow: Vec3,
    pub first_pose_row: f32,
}

/// One shape, or one part of a model.
#[derive(Clone)]
pub(super) struct Item {
    pub entity: Entity,
    pub mesh: Rc<GpuMesh>,
    /// An index into the scene's `gpu_materials`.
    pub gpu_material: usize,
    pub instance: Instance,
    pub transform: Affine3A,
    pub deformed: Option<Rc<Deformed>>,
    pub bounds: Bounds,
    /// What it is sorted by when transparent. The parts of a fading model share it, and so stay together.
    pub centre: Vec3,
    pub mirrored: bool,
    /// Solid, but for its opacity.
    pub faded: bool,
    pub casts: bool,
    pub receives: bool,
    pub view_layer: Option<ViewSpaceLayer>,
}

/// A part that has joints or morph targets, in this frame's pose. All its copies share it.
pub(super) struct Deformed {
    pub deformation: Deformation,
    /// Before the item's transform.
    pub bounds: Bounds,
    /// In the scene's `poses`.
    pub first_row: usize,
}

impl Item {
    pub(crate) fn is_skinned(&self) -> bool {
        self.deformed.as_ref().is_some_and(|it| !it.deformation.joints.is_empty())
    }

    /// It is so whatever the weights, lest a shader be compiled as the first one leaves 0.
    pub(crate) fn is_morphed(&self) -> bool {
        self.mesh.geometry.morphs.count() > 0
    }

    pub(crate) fn triangles(&self) -> usize {
        self.mesh.geometry.triangles().len()
    }

    /// Items with the same key can be drawn in one call.
    pub(crate) fn batch(&self) -> impl Ord + use<> {
        (self.gpu_material, Rc::as_ptr(&self.mesh), self.mirrored, self.faded, self.receives, self.is_skinned())
    }
}
