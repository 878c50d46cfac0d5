//! Rigid bodies.

use crate::data::{Invalid, Value};
use crate::registry::Registry;
use crate::render::Overlay;
use crate::simulation::State;

#[derive(Default)]
pub struct Physics {}

pub(crate) fn declare(_registry: &mut Registry) {}

/// Takes in what changed in the world, and in the assets. Runs at the end of every tick and after a reload, so
/// that nothing is pending when the simulation is saved.
pub(crate) fn sync(_state: &mut State) {}

/// Runs after the scripts' updates and before signals are delivered.
pub(crate) fn step(_state: &mut State) {}

/// What the components do not hold, in the engine's own terms. Saved and hashed.
pub(crate) fn describe(_state: &State) -> Value {
    Value::Nil
}

/// The solver's exact state, which only this build can read. Saved, but not hashed.
pub(crate) fn exact(_state: &State) -> Vec<u8> {
    Vec::new()
}

/// Fills a default `state.physics` for a world that was just restored, in which every component is listed as
/// changed. With `exact`, the simulation must go on bit for bit.
pub(crate) fn restore(_state: &mut State, _described: &Value, _exact: Option<&[u8]>) -> Result<(), Invalid> {
    Ok(())
}

/// Draws colliders and contacts.
pub(crate) fn draw_debug(_state: &State, _overlay: &mut Overlay) {}
