//! Sprites.

use crate::registry::Registry;
use crate::simulation::State;

/// Whatever this system derives from the world to be quick.
#[derive(Default)]
pub struct Sprites {}

pub(crate) fn declare(_registry: &mut Registry) {}

/// Runs each tick, after signals are delivered.
pub(crate) fn step(_state: &mut State) {}

/// Brings what is derived up to date without passing time: at the end of a tick, and after the first scene
/// starts, a reload, a load or a rewind.
pub(crate) fn sync(_state: &mut State) {}
