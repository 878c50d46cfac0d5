//! The errors that only show once components meet the rest of the world, found without playing.

use super::link::{both_solid, pose_of};
use super::shape::{Hulls, ShapeDescription};
use super::trigger::Volume;
use super::{Body, Character, Joint, Trigger};
use crate::core::data::{DataError, Entity, Severity};
use crate::core::state::State;

/// Joints count only in a whole scene: a prefab's may be meant for the bodies that it will be put among.
pub(super) fn check_world(state: &State) -> Vec<(Entity, Severity, DataError)> {
    let (world, mut hulls, mut errors) = (&state.world, Hulls::default(), Vec::new());
    for entity in world.entities() {
        let body = world.get::<Body>(entity).and_then(|body| match world.has::<Character>(entity) {
            true => Some(both_solid()),
            false => {
                let description = ShapeDescription::new(state, entity, &body, pose_of(world, entity).1);
                description.and_then(|description| description.build(&mut hulls)).err().map(|error| error.at("body"))
            }
        });
        let trigger = world.get::<Trigger>(entity).and_then(|it| Volume::new(&it, world.pose(entity), None).err());
        let joint = world.get::<Joint>(entity).filter(|_| world.scene().is_some());
        let joint = joint.and_then(|joint| joint.bodies(world, entity).err());
        let certain = [body, trigger.map(|error| error.at("trigger"))];
        errors.extend(certain.into_iter().flatten().map(|error| (entity, Severity::Error, error)));
        // A script may yet give a joint its bodies.
        errors.extend(joint.map(|error| (entity, Severity::Warning, error.at("joint"))));
    }
    errors
}
