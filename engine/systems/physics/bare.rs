//! Rapier with nothing of the engine round it, for benchmarks to compare against.

use glam::Vec3;
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};

use super::surface::Surfaces;

pub(crate) struct BareSolver(PhysicsWorld);

impl BareSolver {
    /// Boxes of one metre and the default material, over a floor whose top is at 0.
    pub(crate) fn new(floor_size: Vec3, boxes: &[Vec3], can_sleep: bool) -> BareSolver {
        let friction = Surfaces::default().get(0).properties.static_friction;
        let cuboid = |size: Vec3| ColliderBuilder::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0).friction(friction);
        let mut world = PhysicsWorld::new();
        world.insert(RigidBodyBuilder::fixed().translation(Vec3::NEG_Y * floor_size.y / 2.0), cuboid(floor_size));
        for place in boxes {
            world.insert(RigidBodyBuilder::dynamic().translation(*place).can_sleep(can_sleep), cuboid(Vec3::ONE));
        }
        BareSolver(world)
    }

    pub(crate) fn step(&mut self) {
        self.0.step();
    }
}
