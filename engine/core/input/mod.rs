//! What the devices did in one tick, as plain data. This is what a replay records; `systems/input` gives it meaning.

mod change;
mod control;
mod player;

pub use change::{Change, Input};
pub(crate) use control::Bindings;
pub use control::Control;
pub use player::{Player, Seat};
