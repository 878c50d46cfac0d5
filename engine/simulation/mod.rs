//! The simulation: all that decides the next tick. It knows no window, GPU, clock or file.

mod random;
mod state;

pub use random::Random;
pub use state::{Event, Signal, State};
