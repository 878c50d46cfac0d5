//! Input by named actions.

use serde::{Deserialize, Serialize};

use crate::registry::Registry;
use crate::simulation::State;

/// All that the player did since the last tick. This is what a replay records, with postcard.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {}

crate::record! {
    /// What is held, what was rebound, and what scripts asked of the window. Saved and hashed through its value.
    pub struct Controls {}
}

pub(crate) fn declare(_registry: &mut Registry) {}

/// The first thing in a tick.
pub(crate) fn step(_state: &mut State, _input: &Input) {}

/// The input that takes `controls`, just loaded or rewound to, to what the player holds now, which is `live`.
pub(crate) fn reconcile(_controls: &Controls, _live: &Controls) -> Input {
    Input::default()
}
