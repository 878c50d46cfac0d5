//! Joints, and the graph that ties them to bodies.

use rapier3d::prelude::{JointAxesMask, JointEnabled, MotorModel};
use serde::Deserialize;

use super::containers::{Arena, Coarena, Graph, Handle, Never};
use super::numbers::{NonNegative, Pose, Real, Unbounded};
use super::{Layout, require};

#[derive(Deserialize)]
pub(super) struct Joints {
    nodes: Coarena<u32>,
    pub edges: Arena<u32>,
    graph: Graph<Joint>,
    _pending: [Vec<Never>; 2],
}

#[derive(Deserialize)]
struct Joint {
    bodies: [Handle; 2],
    _frames: [Pose; 2],
    locked: JointAxesMask,
    limited: JointAxesMask,
    driven: JointAxesMask,
    coupled: JointAxesMask,
    /// The least, the most and the impulse.
    limits: [(Real, Real, Unbounded); 6],
    _motors: [([Real; 2], [NonNegative; 3], Unbounded, MotorModel); 6],
    _softness: [NonNegative; 2],
    _has_contacts: bool,
    _enabled: JointEnabled,
    _user_data: u128,
    _impulses: [Unbounded; 6],
    handle: Handle,
    _color: u8,
}

#[derive(Deserialize)]
pub(super) struct Multibodies {
    pub arena: Arena<Never>,
    _lists: [Vec<Never>; 5],
    pub epoch: u32,
}

pub(super) fn check(Layout { joints, bodies, .. }: &Layout) -> Option<()> {
    joints.edges.check()?;
    joints.graph.check(&bodies.arena, joints.nodes.iter().map(|(body, node)| (body, *node)), |joint| joint.bodies)?;
    require(joints.edges.len == joints.graph.edges.len())?;
    joints.edges.iter().try_for_each(|(handle, edge)| {
        let joint = &joints.graph.edges.get(*edge as usize)?.value;
        require(joint.handle == handle && joint.limits.iter().all(|(least, most, _)| least.0 <= most.0))?;
        joint.check_axes()
    })
}

impl Joint {
    /// The axes decide how many rows the solver's threads write, so they must be those of one of the engine's kinds,
    /// less any that its bodies' locks make redundant.
    fn check_axes(&self) -> Option<()> {
        type Axes = JointAxesMask;
        // What each kind may lock, limit and drive, and what it couples.
        let kinds = [
            (Axes::LOCKED_REVOLUTE_AXES, Axes::ANG_X, Axes::ANG_X, Axes::empty()),
            (Axes::LOCKED_SPHERICAL_AXES, Axes::ANG_AXES, Axes::ANG_X, Axes::empty()),
            (Axes::LOCKED_FIXED_AXES, Axes::LIN_X, Axes::LIN_X, Axes::empty()),
            (Axes::empty(), Axes::LIN_X, Axes::LIN_X, Axes::LIN_AXES),
        ];
        require(kinds.into_iter().any(|(locked, limited, driven, coupled)| {
            let is_within = locked.contains(self.locked) && limited.contains(self.limited);
            is_within && driven.contains(self.driven) && self.coupled == coupled
        }))
    }
}
