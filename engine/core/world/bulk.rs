//! Positions by the thousand: for scripts that keep their own copy of them between ticks, and for systems.

use std::any::TypeId;

use glam::{Quat, Vec3, Vec3A};

use super::transform::{MAX_DISTANCE, Position, Rotation, RotationScale};
use super::{Component, Entity, Node, Tracking, World};

/// An entity with its place in the ECS already looked up.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub entity: Entity,
    pub(super) place: hecs::Entity,
}

/// After this many ticks without a move, a cached position is worth taking back.
const IDLE_TICKS: u32 = 8;

impl World {
    pub(crate) fn slot(&self, entity: Entity) -> Option<Slot> {
        Some(Slot { entity, place: *self.slots.get(&entity)? })
    }

    /// Marks a position as held by a script, unless some system must hear of its moves at once.
    pub(crate) fn cache_position(&mut self, entity: Entity) -> Option<Slot> {
        let position = self.get_mut::<Position>(entity)?;
        if position.is_cached || position.watched == Tracking::MovesAtOnce {
            return None;
        }
        position.is_cached = true;
        self.slot(entity)
    }

    pub(crate) fn uncache_position(&mut self, entity: Entity) {
        if let Some(position) = self.get_mut::<Position>(entity) {
            position.is_cached = false;
        }
    }

    /// The entities whose cached position must be taken back, because the one here is newer.
    pub(crate) fn take_overwritten(&mut self) -> Vec<Entity> {
        std::mem::take(&mut self.overwritten)
    }

    /// Returns the entities whose new position was refused, then those whose cached one has gone idle. `from_cache`
    /// says that these values are the scripts' own copies.
    pub(crate) fn write_positions(
        &mut self,
        slots: &[Slot],
        values: impl IntoIterator<Item = Vec3A>,
        from_cache: bool,
    ) -> [Vec<Entity>; 2] {
        let (stamp, mut view) = (self.stamp, self.ecs.view_mut::<&mut Position>());
        let (written, is_journaled) = (self.changes.positions(), self.journal.is_running());
        let (mut refused, mut idle) = (Vec::new(), Vec::new());
        for (slot, value) in slots.iter().zip(values) {
            let Some(position) = view.get_mut(slot.place) else { continue };
            let (is_near, value) = (value.length_squared() < MAX_DISTANCE * MAX_DISTANCE, Vec3::from(value));
            if position.now == value {
                if from_cache && stamp.wrapping_sub(position.moved_at) > IDLE_TICKS {
                    idle.push(slot.entity);
                }
            } else if is_near {
                if position.set(value, stamp) {
                    self.moves.push((slot.entity, None));
                }
                written.note(slot.entity);
                if is_journaled {
                    self.journal.note_position(slot.entity);
                }
                if position.is_cached && !from_cache {
                    self.overwritten.push(slot.entity);
                }
            } else {
                refused.push(slot.entity);
            }
        }
        [refused, idle]
    }

    /// As [`World::drive`] for many, each with something for `follow` to bring its `T` in line with. Those that have
    /// a parent are only followed, and are returned, since where they go depends on the order.
    pub(crate) fn drive_roots<T: Component, Cause>(
        &mut self,
        places: impl Iterator<Item = (Entity, Vec3, Quat, Cause)>,
        mut follow: impl FnMut(Entity, &mut T, Cause),
    ) -> Vec<Entity> {
        let mut children = Vec::new();
        let mut view = self.ecs.view_mut::<(&mut T, &Node, &mut Position, &mut RotationScale)>();
        for (entity, place, rotation, cause) in places {
            let found = self.slots.get(&entity).and_then(|slot| view.get_mut(*slot));
            let Some((component, node, position, rotation_scale)) = found else { continue };
            self.changes.note::<T>(entity);
            follow(entity, component, cause);
            if node.parent.is_some() {
                children.push(entity);
                continue;
            }
            if position.is_cached && position.now != place {
                self.overwritten.push(entity);
            }
            self.changes.note::<Position>(entity);
            self.changes.note::<RotationScale>(entity);
            let turned = rotation_scale.set((Rotation::Quat(rotation), rotation_scale.now.1), self.stamp);
            if (position.set(place, self.stamp) || turned) && position.has_several_watchers() {
                self.moves.push((entity, Some(TypeId::of::<T>())));
            }
        }
        children
    }
}
