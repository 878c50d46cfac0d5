//! Animation clips: curves of keys that move a model's nodes.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3, Vec4};

/// Where a node is relative to its parent.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Placement {
    pub fn blend(self, other: Self, share: f32) -> Self {
        Self {
            position: self.position.lerp(other.position, share),
            rotation: self.rotation.slerp(other.rotation, share),
            scale: self.scale.lerp(other.scale, share),
        }
    }

    pub fn matrix(self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Property {
    Position,
    Rotation,
    Scale,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Interpolation {
    Step,
    Linear,
    /// Each key has three values: the tangent in, the value and the tangent out.
    Cubic,
}

pub(super) struct Curve {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// Seconds, rising. Never empty.
    pub times: Arc<[f32]>,
    pub values: Vec<Vec4>,
}

impl Curve {
    fn at(&self, time: f32) -> Vec4 {
        let next = self.times.partition_point(|&key| key <= time);
        let (from, to) = (next.saturating_sub(1), next.min(self.times.len() - 1));
        let span = self.times[to] - self.times[from];
        let t = if span > 0.0 { (time - self.times[from]) / span } else { 0.0 };
        match self.interpolation {
            Interpolation::Step => self.values[from],
            Interpolation::Linear if self.property == Property::Rotation => {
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

pub(super) fn rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

pub(crate) struct Clip {
    pub name: String,
    /// Seconds.
    pub length: f32,
    pub(super) curves: Vec<Curve>,
}

impl Clip {
    /// Moves the nodes that the clip animates to where they are after `time` seconds.
    pub fn apply(&self, time: f32, nodes: &mut [Placement]) {
        for curve in &self.curves {
            let (node, value) = (&mut nodes[curve.node], curve.at(time));
            match curve.property {
                Property::Position => node.position = value.truncate(),
                Property::Rotation => node.rotation = rotation(value),
                Property::Scale => node.scale = value.truncate(),
            }
        }
    }
}
