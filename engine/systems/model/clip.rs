//! Animation clips: curves of keys that move a model's nodes and weigh its morph targets.

use std::sync::Arc;

use glam::{Quat, Vec4};

use super::pose::{LocalPose, Placement};

/// What a curve changes in a pose: a part of a node's placement, or up to four morph weights.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Position(usize),
    Rotation(usize),
    Scale(usize),
    Weights { first: usize, count: usize },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Interpolation {
    Step,
    Linear,
    /// Each key has three values: the tangent in, the value and the tangent out.
    Cubic,
}

pub(super) struct Curve {
    pub target: Target,
    pub interpolation: Interpolation,
    /// Seconds, rising. Never empty.
    pub times: Arc<[f32]>,
    pub values: Vec<Vec4>,
}

impl Curve {
    fn node(&self) -> Option<usize> {
        match self.target {
            Target::Position(node) | Target::Rotation(node) | Target::Scale(node) => Some(node),
            Target::Weights { .. } => None,
        }
    }

    fn at(&self, time: f32) -> Vec4 {
        let next = self.times.partition_point(|&key| key <= time);
        let (from, to) = (next.saturating_sub(1), next.min(self.times.len() - 1));
        let span = self.times[to] - self.times[from];
        let t = if span > 0.0 { (time - self.times[from]) / span } else { 0.0 };
        match self.interpolation {
            Interpolation::Step => self.values[from],
            Interpolation::Linear if matches!(self.target, Target::Rotation(_)) => {
                rotation(self.values[from]).slerp(rotation(self.values[to]), t).into()
            }
            Interpolation::Linear => self.values[from].lerp(self.values[to], t),
            Interpolation::Cubic => {
                let (start, leaving) = (self.values[from * 3 + 1], self.values[from * 3 + 2]);
                let (arriving, end) = (self.values[to * 3], self.values[to * 3 + 1]);
                let tangents = leaving * (1.0 - t) - arriving * t;
                start.lerp(end, t * t * (3.0 - 2.0 * t)) + tangents * span * t * (1.0 - t)
            }
        }
    }
}

pub(crate) fn rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

pub(crate) struct Clip {
    pub name: String,
    /// Seconds.
    pub length: f32,
    pub(super) curves: Vec<Curve>,
}

impl Clip {
    /// Sets what the clip animates to what it is after `time` seconds. Nodes that are not `wanted` are left alone.
    pub(crate) fn apply(&self, time: f32, pose: &mut LocalPose, wanted: &[bool]) {
        for curve in self.curves.iter().filter(|curve| curve.node().is_none_or(|node| wanted[node])) {
            let value = curve.at(time);
            match curve.target {
                Target::Position(node) => pose.placements[node].position = value.truncate(),
                Target::Rotation(node) => pose.placements[node].rotation = rotation(value),
                Target::Scale(node) => pose.placements[node].scale = value.truncate(),
                Target::Weights { first, count } => {
                    pose.weights[first..first + count].copy_from_slice(&value.to_array()[..count]);
                }
            }
        }
    }

    /// Where the clip has moved and turned one node, which is otherwise at `rest`.
    pub(crate) fn placement(&self, node: usize, time: f32, rest: Placement) -> Placement {
        self.curves.iter().fold(rest, |placement, curve| match curve.target {
            Target::Position(own) if own == node => Placement { position: curve.at(time).truncate(), ..placement },
            Target::Rotation(own) if own == node => Placement { rotation: rotation(curve.at(time)), ..placement },
            _ => placement,
        })
    }
}
