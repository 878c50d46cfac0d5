//! Two-bone inverse kinematics, and look-at. A tick notes where each target is relative to the model, so that a pose
//! depends on no other entity, and attachments can follow it in any order.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use glam::{Quat, Vec3};

use super::Animation;
use crate::core::data::{DataError, Entity};
use crate::core::world::World;
use crate::record;
use crate::systems::model::Model;
use crate::systems::model::pose::LocalPose;

/// Radians. Beyond this a target is behind, and a look fades, so that it does not snap from one side to the other.
const BEHIND: f32 = PI * 2.0 / 3.0;

record! {
    /// Bends the two bones above a hand or foot, to bring it to a point.
    pub struct Ik {
        /// The hand or foot. Without it, the bone with this entry's name.
        bone: Option<String> = None,
        /// What it reaches for.
        target: Option<Entity> = None,
        /// A bone of the same model to reach for, in place of `target`: a second hand on a weapon.
        target_bone: Option<String> = None,
        /// In the target's space, or with no target in the world.
        position: Vec3 = Vec3::ZERO,
        /// The way that the elbow or knee points, in the model's space. Without it, as the clip has it.
        pole: Option<Vec3> = None,
        /// The ground's normal in the world, to which a foot tilts.
        normal: Option<Vec3> = None,
        /// The share of the way that it goes.
        weight: f32 = 1.0 => 0..=1,
    }
}

record! {
    /// Turns a bone to face a point.
    pub struct LookAt {
        /// Without it, the bone with this entry's name.
        bone: Option<String> = None,
        /// What it looks at.
        target: Option<Entity> = None,
        /// In the target's space, or with no target in the world.
        position: Vec3 = Vec3::ZERO,
        /// The way that the model faces at rest. Many glTF files face `[0, 0, 1]`.
        forward: Vec3 = Vec3::NEG_Z,
        /// The most degrees that it turns from where the clip has it.
        limit: f32 = 70.0 => 0..=180,
        /// The share of the way that it turns.
        weight: f32 = 1.0 => 0..=1,
    }
}

record! {
    /// Where a target is, in the model's space.
    pub struct Goal as "AnimationGoal" {
        /// As of the last tick.
        point: Vec3 = Vec3::ZERO,
        /// As of the tick before.
        before: Vec3 = Vec3::ZERO,
        /// What the model's Y tilts to.
        up: Vec3 = Vec3::Y,
    }
}

/// Notes where the targets are. One that has been despawned has no goal.
pub(super) fn aim(world: &World, entity: Entity, animation: &mut Animation) {
    let Animation { ik, look_at, ik_goals, look_goals, .. } = animation;
    if ik.is_empty() && look_at.is_empty() && ik_goals.is_empty() && look_goals.is_empty() {
        return;
    }
    let inwards = world.drawn_matrix(entity, 1.0).inverse();
    let goal = |old: &BTreeMap<String, Goal>, name: &String, target: Option<Entity>, position, normal: Option<Vec3>| {
        let point = inwards.transform_point3(match target {
            Some(target) if !world.contains(target) || world.is_shelved(target) => return None,
            Some(target) => world.pose(target).to_world(position),
            None => position,
        });
        let up = normal.map_or(Vec3::Y, |normal| inwards.transform_vector3(normal).normalize_or(Vec3::Y));
        let before = old.get(name).map_or(point, |old| old.point);
        point.is_finite().then(|| (name.clone(), Goal { point, before, up }))
    };
    *ik_goals = ik.iter().filter_map(|(name, it)| goal(ik_goals, name, it.target, it.position, it.normal)).collect();
    *look_goals =
        look_at.iter().filter_map(|(name, it)| goal(look_goals, name, it.target, it.position, None)).collect();
}

/// The hand or foot, the bone above it, and the one above that.
pub(super) fn limb(model: &Model, bone: &str) -> Result<[usize; 3], DataError> {
    let nodes = Vec::from_iter(model.lineage(model.node(bone)?).take(3));
    nodes.try_into().map_err(|_| DataError::new(format!("\"{bone}\" does not have two bones above it to bend")))
}

/// What is wrong with the bones that `ik` and `look_at` name.
pub(super) fn errors(model: &Model, animation: &Animation) -> Vec<DataError> {
    let mut errors = Vec::new();
    for (name, ik) in &animation.ik {
        let target = ik.target_bone.as_ref().and_then(|bone| model.node(bone).err());
        errors.extend(limb(model, ik.bone.as_ref().unwrap_or(name)).err().or(target).map(|it| it.at(name).at("ik")));
    }
    for (name, look) in &animation.look_at {
        errors.extend(model.node(look.bone.as_ref().unwrap_or(name)).err().map(|error| error.at(name).at("look_at")));
    }
    errors
}

/// Looks come first, parents before children, since a chest that turns takes the arms with it.
pub(super) fn solve(model: &Model, animation: &Animation, alpha: f32, pose: &mut LocalPose) {
    let mut looks = Vec::from_iter(animation.look_at.iter().filter_map(|(name, look)| {
        Some((model.node(look.bone.as_ref().unwrap_or(name)).ok()?, look, animation.look_goals.get(name)?))
    }));
    looks.sort_by_key(|(node, ..)| *node);
    for (node, look, goal) in looks {
        turn_to(model, pose, node, look, goal.before.lerp(goal.point, alpha));
    }
    // A hand that follows the other goes where that one has ended up.
    let (follow, lead): (Vec<_>, Vec<_>) = animation.ik.iter().partition(|(_, ik)| ik.target_bone.is_some());
    for (name, ik) in lead.into_iter().chain(follow) {
        let (Some(goal), Ok(limb)) = (animation.ik_goals.get(name), limb(model, ik.bone.as_ref().unwrap_or(name)))
        else {
            continue;
        };
        let point = match ik.target_bone.as_ref().map(|bone| model.node(bone)) {
            Some(Ok(node)) => model.node_matrix(pose, node).transform_point3(ik.position),
            Some(Err(_)) => continue,
            None => goal.before.lerp(goal.point, alpha),
        };
        reach(model, pose, limb, ik, point, goal.up);
    }
}

/// The radians about `axis` from one direction to another, as seen along it.
fn angle_about(axis: Vec3, from: Vec3, to: Vec3) -> f32 {
    let (from, to) = (from.reject_from_normalized(axis), to.reject_from_normalized(axis));
    if from.length_squared().min(to.length_squared()) < 1e-8 {
        0.0
    } else {
        axis.dot(from.cross(to)).atan2(from.dot(to))
    }
}

/// `None` where the target or the bone has no direction.
fn turn_to(model: &Model, pose: &mut LocalPose, node: usize, look: &LookAt, point: Vec3) -> Option<()> {
    // All that follows is in the space of the bone's parent.
    let inwards = model.parent_matrix(pose, node).inverse();
    let own = &mut pose.placements[node];
    let facing = model.rest.nodes[node].inverse().transform_vector3(look.forward);
    let from = own.matrix().transform_vector3(facing).try_normalize()?;
    let to = Some(inwards.transform_point3(point) - own.position).filter(|way| way.length() > 1e-4)?.try_normalize()?;
    let up = inwards.transform_vector3(Vec3::Y).try_normalize()?;
    // Round, then up or down: the shortest way would roll the head.
    let yaw = Quat::from_axis_angle(up, angle_about(up, from, to));
    let turn = Quat::from_rotation_arc((yaw * from).normalize(), to) * yaw;
    let (axis, angle) = (if turn.w < 0.0 { -turn } else { turn }).to_axis_angle();
    let limit = look.limit.to_radians();
    let fade = if angle > limit.max(BEHIND) { ((PI - angle) / (PI - limit.max(BEHIND))).max(0.0) } else { 1.0 };
    own.rotation = Quat::from_axis_angle(axis, angle.min(limit) * fade * look.weight) * own.rotation;
    Some(())
}

/// `None` where the limb has no length, or the target no direction.
fn reach(model: &Model, pose: &mut LocalPose, nodes: [usize; 3], ik: &Ik, point: Vec3, up: Vec3) -> Option<()> {
    // All that follows is in the space of the upper bone's parent, from that bone.
    let inwards = model.parent_matrix(pose, nodes[2]).inverse();
    let [tip, middle, upper] = nodes.map(|node| pose.placements[node]);
    let first = upper.matrix().transform_vector3(middle.position);
    let second = (upper.matrix() * middle.matrix()).transform_vector3(tip.position);
    let goal = (first + second).lerp(inwards.transform_point3(point) - upper.position, ik.weight);
    let (along, onwards, direction) = (first.try_normalize()?, second.try_normalize()?, goal.try_normalize()?);
    let pole = ik.pole.and_then(|pole| inwards.transform_vector3(pole).try_normalize());

    // The joint bends about its own hinge until the limb is as long as the way to the goal.
    let straight = || pole.unwrap_or(inwards.transform_vector3(Vec3::NEG_Z)).cross(along);
    let hinge = Some(along.cross(onwards)).filter(|hinge| hinge.length() > 1e-3).unwrap_or_else(straight);
    let hinge = hinge.normalize_or(along.any_orthonormal_vector());
    let excess = goal.length_squared() - first.length_squared() - second.length_squared();
    let bend = (excess / (2.0 * first.length() * second.length())).clamp(-1.0, 1.0).acos();
    let bend = Quat::from_axis_angle(hinge, bend - angle_about(hinge, along, onwards));

    // The whole limb swings onto the goal, and twists about that line towards the pole.
    let mut swing = Quat::from_rotation_arc((first + bend * second).try_normalize()?, direction);
    if let Some(pole) = pole {
        let twist = angle_about(direction, direction.cross(swing * hinge), pole);
        swing = Quat::from_axis_angle(direction, twist * ik.weight) * swing;
    }
    let new_upper = swing * upper.rotation;
    let new_middle = upper.rotation.inverse() * bend * upper.rotation * middle.rotation;

    // The hand or foot faces as it did, so that a sole stays level.
    let [level, tilted] = [Vec3::Y, up].map(|axis| inwards.transform_vector3(axis).try_normalize());
    let tilt = Quat::IDENTITY.slerp(Quat::from_rotation_arc(level?, tilted?), ik.weight);
    let new_tip = (new_upper * new_middle).inverse() * tilt * upper.rotation * middle.rotation * tip.rotation;
    if new_tip.is_finite() {
        for (node, rotation) in nodes.into_iter().zip([new_tip, new_middle, new_upper]) {
            pose.placements[node].rotation = rotation.normalize();
        }
    }
    Some(())
}
