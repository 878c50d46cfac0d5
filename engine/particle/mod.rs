//! Particles: outside the simulation, which gives orders and never reads back.

use crate::registry::Registry;
use crate::simulation::State;

/// An order from a script.
pub enum Command {}

#[derive(Default)]
pub struct Particles {}

impl Particles {
    /// Runs after each tick that is shown, and once after the first scene starts. Orders are in `state`.
    pub fn step(&mut self, _state: &State) {}

    /// Drops all that is in flight: play jumped to another moment.
    pub fn reset(&mut self) {}
}

pub(crate) fn declare(_registry: &mut Registry) {}
