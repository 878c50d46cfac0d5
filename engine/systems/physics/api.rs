//! The `physics` library of Lua, and the methods of bodies, characters and joints.

use glam::Vec3;

use super::Physics;
use crate::core::data::{Data, Rule};
use crate::core::state::Api;
use crate::core::world::Rotation;
use crate::systems::physics::{self, Filter, Part, PartShape, Push};

pub(super) fn bind(api: &mut Api) {
    bind_motion(api);
    bind_queries(api);
}

fn bind_motion(api: &mut Api) {
    api.method(
        "apply_force",
        "Pushes the body throughout this tick, in newtons, at a point in the world or at its centre.",
        ["force", "point"],
        |state, entity, (force, point): (Vec3, Option<Vec3>)| physics::push(state, entity, Push::Force(force, point)),
    );
    api.method(
        "apply_impulse",
        "Strikes the body, in newton seconds, at a point in the world or at its centre.",
        ["impulse", "point"],
        |state, entity, (blow, point): (Vec3, Option<Vec3>)| physics::push(state, entity, Push::Impulse(blow, point)),
    );
    api.method(
        "apply_torque",
        "Turns the body throughout this tick, in newton metres about the world's axes.",
        ["torque"],
        |state, entity, (torque,): (Vec3,)| physics::push(state, entity, Push::Torque(torque)),
    );
    api.method(
        "apply_angular_impulse",
        "Sets the body spinning, in newton metre seconds about the world's axes.",
        ["impulse"],
        |state, entity, (impulse,): (Vec3,)| physics::push(state, entity, Push::AngularImpulse(impulse)),
    );
    api.method(
        "teleport",
        "Puts the entity at a place in the world at once: nothing is drawn, struck or carried on the way.",
        ["position", "rotation"],
        |state, entity, (position, rotation): (Vec3, Option<Rotation>)| {
            physics::teleport(state, entity, position, rotation)
        },
    );
    api.method(
        "move_and_slide",
        "Moves the character for one tick at this velocity, as far as the world allows. Returns the velocity it had.",
        ["velocity"],
        |state, entity, (velocity,): (Vec3,)| physics::move_and_slide(state, entity, velocity),
    );
    api.method(
        "has_headroom",
        "Whether the character could grow to this height where it is, as to stand up from a crouch.",
        ["height"],
        |state, entity, (height,): (f32,)| super::character::has_headroom(state, entity, height),
    );
    api.method(
        "joint_position",
        "The degrees or metres that the joint has turned or slid, or a spring's length. Nil while it holds nothing.",
        [],
        |state, entity, (): ()| physics::joint_position(state, entity),
    );
}

fn bind_queries(api: &mut Api) {
    api.function(
        "physics.raycast",
        "The first surface between two points. The ray passes out of whatever it starts in.",
        ["from", "to", "filter"],
        |state, (from, to, filter): (Vec3, Vec3, Option<Filter>)| {
            physics::raycast(state, from, to, &filter.unwrap_or_default())
        },
    );
    api.function(
        "physics.sphere_cast",
        "The first thing that a sphere meets between two points.",
        ["from", "to", "radius", "filter"],
        |state, (from, to, radius, filter): (Vec3, Vec3, f32, Option<Filter>)| {
            Rule::from(0.001..=50_000.0).check(&radius.to_value()).map_err(|error| error.at("radius"))?;
            let sphere = Part { shape: PartShape::Sphere, size: Vec3::splat(2.0 * radius), ..Part::default() };
            physics::shape_cast(state, &sphere, from, to, &filter.unwrap_or_default())
        },
    );
    api.function(
        "physics.shape_cast",
        "The first thing that a shape meets between two points.",
        ["shape", "from", "to", "filter"],
        |state, (shape, from, to, filter): (Part, Vec3, Vec3, Option<Filter>)| {
            physics::shape_cast(state, &shape, from, to, &filter.unwrap_or_default())
        },
    );
    api.function(
        "physics.overlap",
        "Every body and character that a shape overlaps, oldest first.",
        ["shape", "position", "filter"],
        |state, (shape, position, filter): (Part, Vec3, Option<Filter>)| {
            physics::overlap(state, &shape, position, &filter.unwrap_or_default())
        },
    );
    api.property("physics.gravity", "The scene's gravity. Set it through `world.scene.physics`.", |state| {
        state.systems.get::<Physics>().gravity()
    });
}
