//! Transforms. An entity stores only its own; the place in the world is worked out on demand, so an entity that
//! nobody moves or looks at costs nothing.

use std::any::TypeId;

use glam::{Affine3A, EulerRot, Mat3, Quat, Vec3};

use super::{Component, Entity, Node, Tracking, World};
use crate::core::data::{Data, DataError, Kind, Value};

/// How far from its parent an entity may be, in metres.
pub(crate) const MAX_DISTANCE: f32 = 1e9;

/// Keeps the form that it was given in, so that angles read back as written and physics pays for no conversion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rotation {
    /// Degrees about X (pitch), Y (yaw) and Z (roll). Roll applies first, then pitch, then yaw.
    Angles(Vec3),
    /// As physics and animation give it.
    Quat(Quat),
}

impl Rotation {
    /// Not turned at all.
    pub const NONE: Rotation = Rotation::Angles(Vec3::ZERO);

    /// Points -Z along `direction`, with no roll. `None` for a direction of no length.
    pub fn facing(direction: Vec3) -> Option<Rotation> {
        let Vec3 { x, y, z } = direction.try_normalize()?;
        let yaw = if x == 0.0 && z == 0.0 { 0.0 } else { (-x).atan2(-z) };
        Some(Rotation::Angles(Vec3::new(y.clamp(-1.0, 1.0).asin().to_degrees(), yaw.to_degrees(), 0.0)))
    }

    /// As a quaternion, whichever form it has.
    #[inline]
    pub fn quat(self) -> Quat {
        match self {
            Rotation::Angles(Vec3::ZERO) => Quat::IDENTITY,
            Rotation::Angles(a) => {
                Quat::from_euler(EulerRot::YXZ, a.y.to_radians(), a.x.to_radians(), a.z.to_radians())
            }
            Rotation::Quat(quat) => quat,
        }
    }

    /// As degrees of pitch, yaw and roll, whichever form it has.
    pub fn angles(self) -> Vec3 {
        match self {
            Rotation::Angles(angles) => angles,
            Rotation::Quat(quat) => {
                let (yaw, pitch, roll) = quat.to_euler(EulerRot::YXZ);
                Vec3::new(pitch, yaw, roll).map(f32::to_degrees)
            }
        }
    }
}

impl Data for Rotation {
    fn kind() -> Kind {
        Kind::Either(vec![Kind::Vector, <[f32; 4]>::kind()])
    }

    fn to_value(&self) -> Value {
        match self {
            Rotation::Angles(angles) => angles.to_value(),
            Rotation::Quat(quat) => quat.to_array().to_value(),
        }
    }

    fn from_value(value: &Value) -> Result<Self, DataError> {
        let rotation = match <[f32; 4]>::from_value(value).map(Quat::from_array) {
            Ok(quat) if quat.is_normalized() => Some(Rotation::Quat(quat)),
            Ok(quat) => glam::Vec4::from(quat).try_normalize().map(|unit| Rotation::Quat(Quat::from_vec4(unit))),
            Err(_) => Vec3::from_value(value).ok().map(Rotation::Angles),
        };
        rotation
            .ok_or_else(|| DataError::expected("finite degrees about [x, y, z], or a quaternion [x, y, z, w]", value))
    }
}

/// Relative to the parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Metres from the parent.
    pub position: Vec3,
    /// Within the parent.
    pub rotation: Rotation,
    /// Along its own axes.
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Transform { position: Vec3::ZERO, rotation: Rotation::NONE, scale: Vec3::ONE }
    }
}

/// A transform ready for arithmetic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Metres from the world's origin.
    pub position: Vec3,
    /// In the world.
    pub rotation: Quat,
    /// Along its own axes, with its ancestors' counted.
    pub scale: Vec3,
}

impl Pose {
    /// At the origin, not turned, and of unit scale.
    pub const IDENTITY: Pose = Pose { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// `child` placed inside this pose. The skew of a turned child under an uneven scale is left out.
    #[must_use]
    pub fn join(&self, child: &Pose) -> Pose {
        let turned = Mat3::from_quat(child.rotation);
        let along = |axis: Vec3| (axis * axis).dot(self.scale);
        let even = self.scale == Vec3::splat(self.scale.x);
        let scale =
            if even { self.scale } else { Vec3::new(along(turned.x_axis), along(turned.y_axis), along(turned.z_axis)) };
        Pose {
            position: self.to_world(child.position),
            rotation: self.rotation * child.rotation,
            scale: scale * child.scale,
        }
    }

    /// A point of this pose's own space, in the world's.
    pub fn to_world(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation * (self.scale * point)
    }

    /// An axis scaled to nothing gives 0.
    pub fn to_local(&self, point: Vec3) -> Vec3 {
        ((self.rotation.inverse() * (point - self.position)) / self.scale).map(|n| if n.is_finite() { n } else { 0.0 })
    }

    /// From this pose's own space to the world's.
    #[inline]
    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }
}

/// Apart from [`RotationScale`] and half a cache line long, since crowds write it every tick.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub now: Vec3,
    /// Where it was when the tick `moved_at` began.
    before: Vec3,
    pub moved_at: u32,
    /// The most that a component of this entity, or of one below it, has asked for. It never falls.
    pub watched: Tracking,
    /// How many times that was asked for. It never falls either.
    watchers: u8,
    /// A script holds the position as a plain field.
    pub is_cached: bool,
}

#[derive(Clone, Copy)]
pub(super) struct RotationScale {
    pub now: (Rotation, Vec3),
    before: (Rotation, Vec3),
    pub moved_at: u32,
}

impl Position {
    pub(super) fn new(Transform { position, .. }: Transform) -> Position {
        Position {
            now: position,
            before: position,
            moved_at: 0,
            watched: Tracking::None,
            watchers: 0,
            is_cached: false,
        }
    }

    /// Returns whether some system wants to hear of it.
    #[inline]
    pub(super) fn set(&mut self, position: Vec3, stamp: u32) -> bool {
        if self.moved_at != stamp {
            (self.before, self.moved_at) = (self.now, stamp);
        }
        let tell = self.watched >= Tracking::Moves && self.now != position;
        self.now = position;
        tell
    }

    pub(super) fn shift(&mut self, by: Vec3) {
        (self.now, self.before) = (self.now + by, self.before + by);
    }

    /// Where it was when the tick `stamp`, which is the last one, began.
    #[inline]
    pub(super) fn at_start_of(&self, stamp: u32) -> Vec3 {
        if self.moved_at == stamp { self.before } else { self.now }
    }

    /// A system that is the only one to watch an entity need not be told of its own move.
    pub(super) fn has_several_watchers(&self) -> bool {
        self.watchers > 1
    }
}

impl RotationScale {
    pub(super) fn new(Transform { rotation, scale, .. }: Transform) -> RotationScale {
        RotationScale { now: (rotation, scale), before: (rotation, scale), moved_at: 0 }
    }

    pub(super) fn turn(&mut self, by: Quat) {
        for (rotation, _) in [&mut self.now, &mut self.before].into_iter().filter(|_| by != Quat::IDENTITY) {
            *rotation = Rotation::Quat(by * rotation.quat());
        }
    }

    /// Returns whether that is a change.
    #[inline]
    pub(super) fn set(&mut self, rotation_scale: (Rotation, Vec3), stamp: u32) -> bool {
        let changes = self.now != rotation_scale;
        if changes {
            if self.moved_at != stamp {
                (self.before, self.moved_at) = (self.now, stamp);
            }
            self.now = rotation_scale;
        }
        changes
    }
}

/// An entity's own pose, `alpha` of the way through the tick `stamp`.
#[inline]
pub(super) fn pose_between(position: &Position, rotation_scale: &RotationScale, stamp: u32, alpha: f32) -> Pose {
    let mut pose = Pose { position: position.now, rotation: rotation_scale.now.0.quat(), scale: rotation_scale.now.1 };
    if alpha < 1.0 && position.moved_at == stamp {
        pose.position = position.before.lerp(pose.position, alpha);
    }
    if alpha < 1.0 && rotation_scale.moved_at == stamp {
        pose.rotation = rotation_scale.before.0.quat().slerp(pose.rotation, alpha);
        pose.scale = rotation_scale.before.1.lerp(pose.scale, alpha);
    }
    pose
}

impl World {
    fn placement<R>(&self, entity: Entity, read: impl FnOnce(&Position, &RotationScale) -> R) -> Option<R> {
        let slot = self.ecs.entity(*self.slots.get(&entity)?).ok()?;
        Some(read(&*slot.get::<&Position>()?, &*slot.get::<&RotationScale>()?))
    }

    /// The entity's own transform; for one that is gone, the identity.
    pub fn transform(&self, entity: Entity) -> Transform {
        let read = |position: &Position, &RotationScale { now: (rotation, scale), .. }: &RotationScale| Transform {
            position: position.now,
            rotation,
            scale,
        };
        self.placement(entity, read).unwrap_or_default()
    }

    /// Places an entity within its parent. Scripts and systems are told of the move.
    pub fn set_transform(&mut self, entity: Entity, transform: Transform) {
        self.write_transform(entity, transform, None);
    }

    fn write_transform(&mut self, entity: Entity, transform: Transform, by: Option<TypeId>) {
        let Some(&slot) = self.slots.get(&entity) else { return };
        let Ok((position, rotation_scale)) = self.ecs.query_one_mut::<(&mut Position, &mut RotationScale)>(slot) else {
            return;
        };
        if position.is_cached && position.now != transform.position {
            self.overwritten.push(entity);
        }
        if position.now != transform.position {
            self.journal.note_position(entity);
        }
        self.changes.note::<Position>(entity);
        let turned = rotation_scale.set((transform.rotation, transform.scale), self.stamp);
        if turned {
            self.changes.note::<RotationScale>(entity);
        }
        let tell = position.set(transform.position, self.stamp) || (turned && position.watched >= Tracking::Moves);
        if tell && (by.is_none() || position.has_several_watchers()) {
            self.moves.push((entity, by));
        }
    }

    /// Where the entity is in the world.
    pub fn pose(&self, entity: Entity) -> Pose {
        self.drawn_pose(entity, 1.0)
    }

    /// Where the entity is in the world, `alpha` of the way from the tick before to the last one.
    pub fn drawn_pose(&self, entity: Entity, alpha: f32) -> Pose {
        let own = self.own_pose(entity, alpha);
        self.parent(entity).map_or(own, |parent| self.drawn_pose(parent, alpha).join(&own))
    }

    /// As [`World::drawn_pose`], but with any skew and mirroring that the tree gives.
    pub fn drawn_matrix(&self, entity: Entity, alpha: f32) -> Affine3A {
        let own = self.own_pose(entity, alpha).matrix();
        self.parent(entity).map_or(own, |parent| self.drawn_matrix(parent, alpha) * own)
    }

    pub(super) fn own_pose(&self, entity: Entity, alpha: f32) -> Pose {
        let read = |position: &Position, rest: &RotationScale| pose_between(position, rest, self.stamp, alpha);
        self.placement(entity, read).unwrap_or(Pose::IDENTITY)
    }

    /// The pose of the entity's parent, in which its own transform is given.
    pub fn frame_of(&self, entity: Entity) -> Pose {
        self.parent(entity).map_or(Pose::IDENTITY, |parent| self.pose(parent))
    }

    /// Puts an entity at a place in the world on behalf of the system that owns `T`, which [`World::take_moved`]
    /// then does not tell of its own move. With no rotation, the entity keeps the one it has.
    pub fn drive<T: Component>(&mut self, entity: Entity, position: Vec3, rotation: Option<Quat>) {
        self.drive_in::<T>(self.parent(entity).map(|parent| self.pose(parent)), entity, position, rotation);
    }

    /// As [`World::drive`], for a caller that knows the pose of the entity's parent, if it has one.
    pub(crate) fn drive_in<T: Component>(
        &mut self,
        frame: Option<Pose>,
        entity: Entity,
        position: Vec3,
        rotation: Option<Quat>,
    ) {
        let (position, rotation) = match frame {
            Some(frame) => (frame.to_local(position), rotation.map(|it| (frame.rotation.inverse() * it).normalize())),
            None => (position, rotation),
        };
        let Some((own_rotation, scale)) = self.get_mut::<RotationScale>(entity).map(|it| it.now) else { return };
        let transform = Transform { position, rotation: rotation.map_or(own_rotation, Rotation::Quat), scale };
        self.write_transform(entity, transform, (T::TRACKING >= Tracking::Moves).then(TypeId::of::<T>));
    }

    /// Makes this tick's move a jump: nothing is drawn, or emitted, along the way.
    pub fn skip_interpolation(&mut self, entity: Entity) {
        if let Some(position) = self.get_mut::<Position>(entity) {
            position.before = position.now;
        }
        if let Some(rotation_scale) = self.get_mut::<RotationScale>(entity) {
            rotation_scale.before = rotation_scale.now;
        }
    }

    pub(super) fn watch(&mut self, entity: Entity, tracking: Tracking) {
        let mut next = Some(entity).filter(|_| tracking >= Tracking::Moves);
        while let Some(entity) = next {
            if let Some(position) = self.get_mut::<Position>(entity) {
                position.watched = position.watched.max(tracking);
                position.watchers = position.watchers.saturating_add(1);
                if position.is_cached && tracking == Tracking::MovesAtOnce {
                    self.overwritten.push(entity);
                }
            }
            next = self.parent(entity);
        }
    }

    pub(super) fn reparented(&mut self, entity: Entity) {
        let watched = self.get::<Position>(entity).map_or(Tracking::None, |position| position.watched);
        if watched >= Tracking::Moves {
            self.watch(entity, watched);
            self.moves.push((entity, None));
        }
    }

    /// Enters each move in the log of every component that it carries along.
    pub(super) fn spread_moves(&mut self) {
        if self.moves.is_empty() {
            return;
        }
        let (nodes, mut tops) = (self.ecs.view::<&Node>(), Vec::new());
        let locate = |(entity, by)| Some(Move { entity, slot: *self.slots.get(&entity)?, by });
        let mut moves = Vec::with_capacity(self.moves.len());
        for moved in self.moves.drain(..).filter_map(locate) {
            if !self.shelved_children.is_empty() || nodes.get(moved.slot).is_some_and(|it| !it.children.is_empty()) {
                tops.push(moved.entity);
            }
            moves.push(moved);
        }
        let below = self.all_below(&tops).into_iter();
        moves.extend(below.filter_map(|entity| locate((entity, None))));
        for component in self.types.iter().filter(|it| it.tracking >= Tracking::Moves) {
            if self.ecs.archetypes().any(|it| !it.is_empty() && it.has_dynamic(component.type_id)) {
                (component.log_moves)(&self.ecs, &moves, &mut self.logs.entry(component.type_id).or_default().moved);
            }
        }
    }
}

/// An entity that moved, and the component whose system moved it.
pub(super) struct Move {
    entity: Entity,
    slot: hecs::Entity,
    by: Option<TypeId>,
}

/// Adds to `log` those that the system of `T` has to hear of.
pub(super) fn log_moves<T: Component>(ecs: &hecs::World, moves: &[Move], log: &mut Vec<Entity>) {
    let holders = ecs.view::<hecs::With<(), &T>>();
    log.reserve(moves.len());
    log.extend(
        moves.iter().filter(|it| it.by != Some(TypeId::of::<T>()) && holders.contains(it.slot)).map(|it| it.entity),
    );
}

/// Refuses a point that is too far away.
pub(crate) fn read_position(value: &Value) -> Result<Vec3, DataError> {
    let position = Vec3::from_value(value)?;
    let near = position.length_squared() < MAX_DISTANCE * MAX_DISTANCE;
    near.then_some(position)
        .ok_or_else(|| DataError::expected(format_args!("a point within {MAX_DISTANCE:e} m"), value))
}

/// One number stands for all three.
pub(crate) fn read_scale(value: &Value) -> Result<Vec3, DataError> {
    f32::from_value(value).map(Vec3::splat).or_else(|_| Vec3::from_value(value))
}

impl World {
    /// Gives an entity this rotation in the world, whatever its parent's is.
    pub fn set_world_rotation(&mut self, entity: Entity, rotation: Rotation) {
        let rotation = match self.parent(entity) {
            Some(parent) => Rotation::Quat((self.pose(parent).rotation.inverse() * rotation.quat()).normalize()),
            None => rotation,
        };
        self.set_transform(entity, Transform { rotation, ..self.transform(entity) });
    }
}
