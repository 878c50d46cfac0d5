//! Saving. [`describe`] is small, hashed and lasting; [`exact`] is the whole solver, for this build alone.

use std::rc::Rc;

use super::contact::Pair;
use super::force::Load;
use super::joint::Rest;
use super::surface::Surfaces;
use super::{Body, BodyShape, Character, Joint, Settings, link, sync, trigger};
use crate::data::{Data, Entity, Invalid, Value};
use crate::record;
use crate::simulation::State;

record! {
    struct Described {
        /// The pairs whose `on_contact` has been called.
        touching: Vec<Pair> = Vec::new(),
        /// The entities for which "left_world" has been sent.
        outside: Vec<Entity> = Vec::new(),
        forces: Vec<PendingLoad> = Vec::new(),
        joints: Vec<Rest> = Vec::new(),
    }
}

record! {
    struct PendingLoad {
        entity: Entity = Entity(0),
        load: Load = Load::default(),
    }
}

/// What the components do not hold, in the engine's own terms. Saved and hashed.
pub(crate) fn describe(state: &State) -> Value {
    let solver = &state.physics.solver;
    let described = Described {
        touching: solver.contacts.touching.iter().copied().collect(),
        outside: solver.outside.iter().copied().filter(|entity| !solver.just_left.contains(entity)).collect(),
        forces: solver.forces.iter().map(|(&entity, &load)| PendingLoad { entity, load }).collect(),
        joints: solver.joints.rests.values().copied().collect(),
    };
    described.to_value()
}

/// The solver's exact state, which only this build can read. Saved, but not hashed.
pub(crate) fn exact(state: &State) -> Vec<u8> {
    postcard::to_stdvec(&state.physics.solver).expect("the solver holds only plain data and built-in shapes")
}

/// Fills a default `state.physics` for a world that was just restored, in which every component is listed as
/// changed. With `exact`, the simulation goes on bit for bit.
pub(crate) fn restore(state: &mut State, described: &Value, exact: Option<&[u8]>) -> Result<(), Invalid> {
    match exact {
        Some(bytes) => resume(state, bytes),
        None => rebuild(state, Option::<Described>::from_value(described)?.unwrap_or_default()),
    }
}

fn resume(state: &mut State, bytes: &[u8]) -> Result<(), Invalid> {
    let State { physics, world, assets, .. } = state;
    physics.solver =
        postcard::from_bytes(bytes).map_err(|cause| Invalid::new(format!("the saved physics is damaged: {cause}")))?;
    physics.settings = world.setting();
    physics.surfaces = Surfaces::new(&physics.settings);
    physics.assets = Rc::downgrade(assets);

    // The solver already agrees with these, and even a write that changes nothing would reorder its work.
    world.take_changed::<Settings>();
    world.take_changed::<Character>();
    world.take_changed::<Joint>();
    link::take_moved(world);
    for entity in world.take_changed::<Body>() {
        let modelled =
            |body: hecs::Ref<Body>| matches!(body.shape, BodyShape::Hull | BodyShape::Mesh) && body.model.is_some();
        if state.world.get::<Body>(entity).is_some_and(modelled) && link::model_changed(state, entity) {
            link::refresh(state, entity, true);
        }
    }
    trigger::sync(state, true);
    Ok(())
}

fn rebuild(state: &mut State, described: Described) -> Result<(), Invalid> {
    let solver = &mut state.physics.solver;
    solver.contacts.touching = described.touching.into_iter().collect();
    solver.contacts.unconfirmed = true;
    solver.outside = described.outside.into_iter().collect();
    solver.forces = described.forces.into_iter().map(|pending| (pending.entity, pending.load)).collect();
    solver.joints.rests = described.joints.into_iter().map(|rest| (rest.joint, rest)).collect();
    sync(state);
    Ok(())
}
