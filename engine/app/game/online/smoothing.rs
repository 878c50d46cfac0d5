//! Hides the jumps of a rollback: an entity is drawn where it seemed to be, and slides to where it is.

use std::cell::LazyCell;

use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;

use crate::core::data::Entity;
use crate::core::world::{Rotation, World};

/// Seconds in which an error halves.
const HALF_LIFE: f64 = 0.05;
/// A longer jump, in metres, is meant to be one.
const MAX_SHIFT: f32 = 4.0;
const MAX_ENTITIES: usize = 4096;

pub(super) type Places = Vec<(Entity, Vec3, Rotation)>;

/// From where each entity is to where it is drawn.
#[derive(Default)]
pub(super) struct Smoothing(FxHashMap<Entity, (Vec3, Quat)>);

impl Smoothing {
    /// `before` is of the same tick as the world, as that was guessed.
    pub(super) fn note_correction(&mut self, before: &Places, world: &World) {
        let by_entity = LazyCell::new(|| FxHashMap::from_iter(before.iter().map(|it| (it.0, it))));
        for (index, (entity, position, rotation)) in world.own_places().into_iter().enumerate() {
            let was = before.get(index).filter(|it| it.0 == entity).or_else(|| by_entity.get(&entity).copied());
            let Some((_, from, turned)) = was.filter(|it| (it.1, it.2) != (position, rotation)) else { continue };
            let (shift, turn) = self.0.remove(&entity).unwrap_or_default();
            let (shift, turn) =
                (shift + *from - position, (turn * turned.quat() * rotation.quat().inverse()).normalize());
            if shift.length() <= MAX_SHIFT && turn.is_finite() && self.0.len() < MAX_ENTITIES {
                self.0.insert(entity, (shift, turn));
            }
        }
    }

    pub(super) fn pass_time(&mut self, seconds: f64) {
        let share = 0.5f64.powf(seconds / HALF_LIFE) as f32;
        self.0.retain(|_, (shift, turn)| {
            (*shift, *turn) = (*shift * share, Quat::IDENTITY.slerp(*turn, share));
            shift.length() > 1e-3 || turn.xyz().length() > 1e-3
        });
    }

    pub(super) fn offsets(&self) -> impl Iterator<Item = (Entity, Vec3, Quat)> {
        self.0.iter().map(|(entity, (shift, turn))| (*entity, *shift, *turn))
    }
}
