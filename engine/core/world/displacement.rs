//! Drawing entities beside where they are, to hide a correction. The simulation never runs in a displaced world.

use glam::{Quat, Vec3};

use super::transform::{Position, RotationScale};
use super::{Entity, Rotation, World};

/// What displacing has written over.
#[derive(Default)]
pub(crate) struct Displacement {
    kept: Vec<(hecs::Entity, Position, RotationScale)>,
    /// Those that are displaced, and all below them.
    pub entities: Vec<Entity>,
}

impl World {
    /// Each entity's position and rotation within its parent. Their order stays until entities or components change.
    pub(crate) fn own_places(&self) -> Vec<(Entity, Vec3, Rotation)> {
        let mut all = self.ecs.query::<(&Entity, &Position, &RotationScale)>();
        all.iter().map(|(entity, position, turn)| (*entity, position.now, turn.now.0)).collect()
    }

    /// Moves and turns these entities, and tells nobody. [`World::undisplace`] must come before any other write.
    pub(crate) fn displace(&mut self, offsets: impl Iterator<Item = (Entity, Vec3, Quat)>) {
        for (entity, shift, turn) in offsets {
            let Some(&slot) = self.slots.get(&entity) else { continue };
            if let Ok((position, rest)) = self.ecs.query_one_mut::<(&mut Position, &mut RotationScale)>(slot) {
                self.displacement.kept.push((slot, *position, *rest));
                self.displacement.entities.push(entity);
                position.shift(shift);
                rest.turn(turn);
            }
        }
        let below = self.all_below(&self.displacement.entities);
        self.displacement.entities.extend(below);
    }

    pub(crate) fn undisplace(&mut self) {
        for (slot, was, rest_was) in std::mem::take(&mut self.displacement).kept {
            if let Ok((position, rest)) = self.ecs.query_one_mut::<(&mut Position, &mut RotationScale)>(slot) {
                (*position, *rest) = (was, rest_was);
            }
        }
    }
}
