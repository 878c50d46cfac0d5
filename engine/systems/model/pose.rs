//! All that clips can change in a model.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

/// Where a node is relative to its parent.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Placement {
    pub(crate) fn blend(self, other: Self, share: f32) -> Self {
        Self {
            position: self.position.lerp(other.position, share),
            rotation: self.rotation.slerp(other.rotation, share),
            scale: self.scale.lerp(other.scale, share),
        }
    }

    pub(crate) fn matrix(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }
}

/// A pose in the form that clips write and that blends.
#[derive(Clone, Default)]
pub(crate) struct LocalPose {
    /// One for each node.
    pub placements: Vec<Placement>,
    /// The weights of all nodes' morph targets. Each node knows its range.
    pub weights: Vec<f32>,
}

impl LocalPose {
    /// Moves `share` of the way to `other`. Nodes that are not `wanted` are left alone.
    pub(crate) fn blend(&mut self, other: &Self, share: f32, wanted: &[bool]) {
        for ((own, other), _) in self.placements.iter_mut().zip(&other.placements).zip(wanted).filter(|(_, is)| **is) {
            *own = own.blend(*other, share);
        }
        for (own, other) in self.weights.iter_mut().zip(&other.weights) {
            *own += (other - *own) * share;
        }
    }
}

/// A pose in the form that is drawn.
#[derive(Clone, Default)]
pub(crate) struct ModelPose {
    /// Where each node is, relative to the model.
    pub nodes: Arc<[Affine3A]>,
    pub weights: Arc<[f32]>,
}
