//! Morph targets: offsets that are added to a mesh's vertices, each times a weight.

use glam::Vec4;

use crate::core::bounds::Bounds;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MorphAttribute {
    Position,
    Normal,
    Tangent,
    Color,
    Uv,
}

#[derive(Clone, Default)]
pub(crate) struct MorphTargets {
    /// What the targets change. The position is always there, and first.
    pub attributes: Vec<MorphAttribute>,
    /// By target, then by attribute, then by vertex.
    pub offsets: Vec<Vec4>,
    /// Of each target's offsets of position.
    bounds: Vec<Bounds>,
    vertices: usize,
}

impl MorphTargets {
    pub(crate) fn new(attributes: Vec<MorphAttribute>, offsets: Vec<Vec4>, vertices: usize) -> Self {
        let targets = offsets.chunks((attributes.len() * vertices).max(1));
        let around = |target: &[Vec4]| Bounds::around(target[..vertices].iter().map(|it| it.truncate().into()));
        Self { bounds: targets.map(around).collect(), attributes, offsets, vertices }
    }

    pub(crate) fn count(&self) -> usize {
        self.bounds.len()
    }

    /// How far a target moves each vertex.
    pub(crate) fn positions(&self, target: usize) -> &[Vec4] {
        &self.offsets[target * self.attributes.len() * self.vertices..][..self.vertices]
    }

    /// A box round the vertices in `rest` once these targets have moved them.
    pub(crate) fn bounds(&self, rest: Bounds, weights: &[(usize, f32)]) -> Bounds {
        weights.iter().fold(rest, |sum, &(target, weight)| Bounds {
            centre: sum.centre + self.bounds[target].centre * weight,
            half: sum.half + self.bounds[target].half * weight.abs(),
        })
    }
}
