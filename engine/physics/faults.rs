//! The faults that only show once components meet the rest of the world, found without playing.

use super::link::{both_solid, pose_of};
use super::shape::{Figure, Hulls};
use super::trigger::Volume;
use super::{Body, Character, Joint, Trigger};
use crate::data::{Entity, Invalid};
use crate::simulation::State;

/// Joints count only in a whole scene: a prefab's may be meant for the bodies that it will be put among.
pub(crate) fn faults(state: &State) -> Vec<(Entity, Invalid)> {
    let (world, mut hulls, mut faults) = (&state.world, Hulls::default(), Vec::new());
    for entity in world.entities() {
        let body = world.get::<Body>(entity).and_then(|body| match world.has::<Character>(entity) {
            true => Some(both_solid()),
            false => {
                let figure = Figure::new(state, entity, &body, pose_of(world, entity).1);
                figure.and_then(|figure| figure.build(&mut hulls)).err().map(|fault| fault.at("body"))
            }
        });
        let trigger = world.get::<Trigger>(entity).and_then(|it| Volume::new(&it, world.pose(entity), None).err());
        let joint = world.get::<Joint>(entity).filter(|_| world.scene().is_some());
        let joint = joint.and_then(|joint| joint.bodies(world, entity).err());
        let own = [body, trigger.map(|fault| fault.at("trigger")), joint.map(|fault| fault.at("joint"))];
        faults.extend(own.into_iter().flatten().map(|fault| (entity, fault)));
    }
    faults
}
