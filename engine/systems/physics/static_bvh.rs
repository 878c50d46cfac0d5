//! A tree of the solid fixed and kinematic bodies, which can be searched while rapier's own is busy in a step.
//! It is made again after a load, so no result may depend on its order or on how tight its bounds are.

use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::partitioning::Bvh;
use rapier3d::prelude::{Aabb, Collider, ColliderHandle, ColliderSet, PhysicsWorld, Pose};

use super::link::{Owner, Role};

#[derive(Clone, Default)]
pub(super) struct StaticBvh {
    tree: Bvh,
    /// Rises when a leaf may have come, gone or changed.
    pub revision: u64,
}

impl StaticBvh {
    pub(crate) fn of(rapier: &PhysicsWorld) -> StaticBvh {
        let mut static_bvh = StaticBvh::default();
        rapier.colliders.iter().for_each(|(handle, _)| static_bvh.update(rapier, handle));
        static_bvh
    }

    /// Follows a change of a collider's place, shape or role.
    pub(crate) fn update(&mut self, rapier: &PhysicsWorld, handle: ColliderHandle) {
        let (collider, leaf) = (&rapier.colliders[handle], handle.into_raw_parts().0);
        self.revision += u64::from(Owner::of(collider).role != Role::Character || self.tree.leaf_node(leaf).is_some());
        // A leaf that is moved in place leaves its ancestors as large as they ever were.
        self.tree.remove(leaf);
        let Some(rigid) = collider.parent().map(|body| &rapier.bodies[body]) else { return };
        if !rigid.is_dynamic() && Owner::of(collider).role == Role::Solid {
            // A kinematic body travels to its collider during the next step.
            let start = rigid.position() * collider.position_wrt_parent().unwrap_or(&Pose::IDENTITY);
            self.tree.insert(collider.shape().compute_swept_aabb(&start, collider.position()), leaf);
        }
    }

    /// The numbers of the colliders that may reach into a box, in no order.
    pub(crate) fn leaves<'a>(&'a self, bounds: &'a Aabb) -> impl Iterator<Item = u32> + 'a {
        self.tree.intersect_aabb(bounds)
    }

    /// Those that reach into a box and can touch `visitor`, oldest first.
    pub(crate) fn near<'a>(&self, all: &'a ColliderSet, bounds: &Aabb, visitor: &Collider) -> Vec<&'a Collider> {
        let found = self.tree.intersect_aabb(bounds).filter_map(|leaf| Some(all.get_unknown_gen(leaf)?.0));
        let touches = |collider: &&Collider| {
            collider.collision_groups().test(visitor.collision_groups()) && collider.compute_aabb().intersects(bounds)
        };
        let mut found: Vec<_> = found.filter(touches).collect();
        found.sort_unstable_by_key(|collider| Owner::of(collider).entity);
        found
    }
}
