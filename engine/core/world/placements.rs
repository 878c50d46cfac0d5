//! Reading where many entities are, with the ECS's columns looked up only once.

use glam::{Affine3A, Vec3};
use hecs::ViewBorrow;

use super::transform::{Position, RotationScale, pose_between};
use super::{Entity, Node, World};

/// The entities that have a `T`.
pub(crate) struct Placements<'a, T: hecs::Component> {
    world: &'a World,
    view: ViewBorrow<'a, (&'static T, &'static Node, &'static Position, &'static RotationScale)>,
}

/// One of them.
pub(crate) struct Placed<'a, T> {
    pub component: &'a T,
    world: &'a World,
    node: &'a Node,
    position: &'a Position,
    rotation_scale: &'a RotationScale,
}

impl World {
    pub(crate) fn placements<T: hecs::Component>(&self) -> Placements<'_, T> {
        Placements { world: self, view: self.ecs.view() }
    }
}

impl<T: hecs::Component> Placements<'_, T> {
    #[inline]
    pub(crate) fn get(&self, entity: Entity) -> Option<Placed<'_, T>> {
        let (component, node, position, rotation_scale) = self.view.get(*self.world.slots.get(&entity)?)?;
        Some(Placed { component, world: self.world, node, position, rotation_scale })
    }
}

impl<T> Placed<'_, T> {
    /// As [`World::drawn_matrix`].
    #[inline]
    pub(crate) fn drawn_matrix(&self, alpha: f32) -> Affine3A {
        let own = pose_between(self.position, self.rotation_scale, self.world.stamp, alpha).matrix();
        self.node.parent.map_or(own, |parent| self.world.drawn_matrix(parent, alpha) * own)
    }

    /// Where it began the last tick, if all that it did in it was to slide in a straight line.
    #[inline]
    pub(crate) fn slid_from(&self) -> Option<Vec3> {
        let stamp = self.world.stamp;
        (self.node.parent.is_none() && self.rotation_scale.moved_at != stamp).then(|| self.position.at_start_of(stamp))
    }
}
