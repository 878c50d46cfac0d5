//! Root motion: a bone's travel over the ground is taken out of the pose, and moves the entity.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Quat, Vec3, Vec4};

use super::Animation;
use super::carrier::carrier;
use super::rig::RigClip;
use super::stride::Stride;
use crate::core::data::Entity;
use crate::core::state::State;
use crate::core::world::Transform;
use crate::systems::model::Model;
use crate::systems::model::clip::rotation;
use crate::systems::model::pose::{LocalPose, Placement};
use crate::systems::physics::{self, Character};

/// A clip's root bone.
#[derive(Clone)]
pub(super) struct Root {
    node: usize,
    turns: bool,
    /// From the space of its placement to the model's, and the turn in that.
    frame: (Affine3A, Quat),
    rest: Placement,
    /// Where the clip begins.
    first: Placement,
}

/// A move in the model's space.
#[derive(Clone, Copy, Default)]
pub(super) struct Travel {
    pub way: Vec3,
    /// Radians about Y.
    pub turn: f32,
}

impl Root {
    pub(super) fn new(model: &Model, clip: &RigClip, node: usize, turns: bool) -> Root {
        let (matrix, rest) = (model.parent_matrix(&model.local_rest, node), model.local_rest.placements[node]);
        let turns_above = model.lineage(node).skip(1).map(|above| model.local_rest.placements[above].rotation);
        let turn = rotation(Vec4::from(turns_above.fold(Quat::IDENTITY, |below, above| above * below)));
        Root { node, turns, frame: (matrix, turn), rest, first: clip.curves().placement(node, clip.time_at(0.0), rest) }
    }

    /// How far the bone is from where the clip begins.
    fn offset(&self, placement: Placement) -> Travel {
        let (matrix, frame) = self.frame;
        let turned = frame * placement.rotation * self.first.rotation.inverse() * frame.inverse();
        Travel {
            way: matrix.transform_vector3(placement.position - self.first.position).with_y(0.0),
            turn: if self.turns { 2.0 * turned.y.atan2(turned.w) } else { 0.0 },
        }
    }

    /// Takes the travel out of a pose of its clip.
    pub(super) fn hold(&self, pose: &mut LocalPose) {
        let ((matrix, frame), placement) = (self.frame, &mut pose.placements[self.node]);
        let Travel { way, turn } = self.offset(*placement);
        let back = matrix.inverse().transform_vector3(way);
        placement.position -= if back.is_finite() { back } else { Vec3::ZERO };
        placement.rotation = frame.inverse() * Quat::from_rotation_y(-turn) * frame * placement.rotation;
    }

    pub(super) fn travel(&self, clip: &RigClip, stride: Stride) -> Travel {
        let at =
            |time: f32| self.offset(clip.curves().placement(self.node, clip.time_at(time / stride.length), self.rest));
        // The model turns about the bone, and the entity about its own origin.
        let pivot = self.frame.0.transform_point3(self.first.position).with_y(0.0);
        stride.spans().fold(Travel::default(), |sum, span| {
            let (from, to) = (at(span.from), at(span.to));
            let turn = (to.turn - from.turn + PI).rem_euclid(TAU) - PI;
            let turn = if self.turns { turn } else { 0.0 };
            let way = Quat::from_rotation_y(-from.turn) * (to.way - from.way);
            let way = way + (pivot - Quat::from_rotation_y(turn) * pivot);
            Travel { way: sum.way + Quat::from_rotation_y(sum.turn) * way, turn: sum.turn + turn }
        })
    }
}

/// Moves entities by the root motion of the tick before. Scripts have had their turn to read it.
pub(super) fn apply(state: &mut State) {
    let mut moves = Vec::new();
    for (&entity, it) in state.world.query_mut::<(&Entity, &Animation)>() {
        if it.apply_root_motion && (it.root_velocity != Vec3::ZERO || it.root_spin != 0.0) {
            moves.push((entity, it.root_velocity * state.dt as f32, it.root_spin.to_radians() * state.dt as f32));
        }
    }
    moves.sort_unstable_by_key(|(entity, ..)| *entity);
    for (entity, way, turn) in moves {
        let entity = carrier(&state.world, entity);
        if state.world.has::<Character>(entity) {
            physics::slide(state, entity, way);
        } else {
            let (own, frame) = (state.world.transform(entity), state.world.frame_of(entity));
            let position = frame.to_local(frame.to_world(own.position) + way);
            state.world.set_transform(entity, Transform { position, ..own });
        }
        if turn != 0.0 {
            physics::turn(state, entity, turn);
        }
    }
}
