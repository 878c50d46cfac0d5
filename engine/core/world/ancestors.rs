//! Depths and poses of many entities at once, at a cost that does not grow with how deep they lie.

use rustc_hash::FxHashMap;

use super::{Entity, Pose, World};

/// Remembers what it has worked out of each parent. So no entity may move or change its parent once something below
/// it has been asked about, which holds if they are dealt with [parents first](Ancestors::parents_first).
#[derive(Default)]
pub(crate) struct Ancestors {
    /// The poses are those at which the last tick began.
    are_earlier: bool,
    poses: FxHashMap<Entity, Pose>,
    depths: FxHashMap<Entity, usize>,
}

impl Ancestors {
    /// For the poses at which the last tick began.
    pub(crate) fn earlier() -> Ancestors {
        Ancestors { are_earlier: true, ..Ancestors::default() }
    }

    /// Lets an entity move out of turn.
    pub(crate) fn note_move(&mut self, entity: Entity) {
        if self.poses.contains_key(&entity) {
            self.poses = FxHashMap::default();
        }
    }

    /// The pose of the entity's parent.
    pub(crate) fn frame_of(&mut self, world: &World, entity: Entity) -> Option<Pose> {
        let parent = world.parent(entity)?;
        self.poses.get(&parent).copied().or_else(|| {
            let pose = self.pose(world, parent);
            Some(*self.poses.entry(parent).or_insert(pose))
        })
    }

    /// As [`World::pose`].
    pub(crate) fn pose(&mut self, world: &World, entity: Entity) -> Pose {
        let own = world.own_pose(entity, if self.are_earlier { 0.0 } else { 1.0 });
        self.frame_of(world, entity).map_or(own, |frame| frame.join(&own))
    }

    fn depth(&mut self, world: &World, entity: Entity) -> usize {
        let Some(parent) = world.parent(entity) else { return 0 };
        1 + self.depths.get(&parent).copied().unwrap_or_else(|| {
            let depth = self.depth(world, parent);
            *self.depths.entry(parent).or_insert(depth)
        })
    }

    /// Those that are equally deep stay in their order.
    pub(crate) fn parents_first(&mut self, world: &World, entities: &mut [Entity]) {
        entities.sort_by_cached_key(|entity| self.depth(world, *entity));
    }
}
