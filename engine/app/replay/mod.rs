//! Rewinding and replays: [`History`] keeps the last minute in memory, and a replay file keeps a whole session.
//! Both are a first state and the [`Step`](crate::simulation::Step)s that followed.

mod file;
mod history;
mod output;

pub(crate) use file::{Playback, Record, Recorder};
pub(crate) use history::{History, Inputs, TICKS_A_KEYFRAME};
