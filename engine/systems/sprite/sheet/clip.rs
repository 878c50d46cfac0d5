//! A clip, however it was given: a list of steps, each a frame and the time at which it ends.

use super::MAX_FRAMES;
use crate::core::data::DataError;

/// Seconds by which a frame comes early, so that one that is due on a tick shows on it, however its time was rounded.
/// `sprites.glsl` has the same.
const MARGIN: f64 = 2e-4;

crate::choice! {
    pub(crate) enum Direction {
        Forward = "forward",
        Reverse = "reverse",
        /// There and back, with neither end held twice.
        PingPong = "ping_pong",
        PingPongReverse = "ping_pong_reverse",
    }
}

/// A frame as a clip lists it.
#[derive(Clone)]
pub(in crate::systems::sprite) struct Step {
    pub frame: usize,
    pub seconds: f64,
    pub signal: Option<String>,
}

/// An animation.
pub struct Clip {
    pub name: String,
    /// Each frame's number, and the second at which it ends. Never empty.
    pub steps: Vec<(usize, f64)>,
    /// If not, it stays on its last frame.
    pub looping: bool,
    /// Each with its time and its frame, in order of time.
    signals: Vec<(f64, usize, String)>,
    end_signal: Option<String>,
}

impl Clip {
    /// With a number of `passes`, of which each direction is one, it does not loop.
    pub(in crate::systems::sprite) fn new(
        name: &str,
        mut listed: Vec<Step>,
        direction: Direction,
        passes: Option<u32>,
        end_signal: Option<String>,
    ) -> Result<Clip, DataError> {
        let count = listed.len();
        if count == 0 || count.saturating_mul(passes.unwrap_or(1) as usize) > MAX_FRAMES {
            return Err(DataError::new(format!("a clip has 1 to {MAX_FRAMES} frames, counting its repeats")));
        }
        if matches!(direction, Direction::Reverse | Direction::PingPongReverse) {
            listed.reverse();
        }
        let turns = matches!(direction, Direction::PingPong | Direction::PingPongReverse) && count > 1;
        let cycle = if turns { 2 * count - 2 } else { count };
        let total = match passes.map(|passes| passes.max(1) as usize) {
            None => cycle,
            Some(passes) if turns => (count - 1) * passes + 1,
            Some(passes) => count * passes,
        };
        let (mut steps, mut signals, mut time) = (Vec::new(), Vec::new(), 0.0);
        for place in (0..total).map(|index| index % cycle) {
            let Step { frame, seconds, signal } = &listed[if place < count { place } else { cycle - place }];
            signals.extend(signal.clone().map(|name| (time, *frame, name)));
            time += seconds.max(0.001);
            steps.push((*frame, time));
        }
        Ok(Clip { name: name.to_owned(), steps, looping: passes.is_none(), signals, end_signal })
    }

    /// Seconds, once through.
    pub fn length(&self) -> f64 {
        self.steps[self.steps.len() - 1].1
    }

    /// The frame that shows so many seconds in.
    pub fn frame_at(&self, time: f64) -> usize {
        let time = self.within(time + MARGIN);
        self.steps[self.steps.partition_point(|(_, end)| *end <= time).min(self.steps.len() - 1)].0
    }

    pub fn is_over(&self, time: f64) -> bool {
        !self.looping && time + MARGIN >= self.length()
    }

    /// The same moment of the clip, in its first round.
    pub(crate) fn within(&self, time: f64) -> f64 {
        if self.looping { time % self.length() } else { time.min(self.length()) }
    }

    pub(crate) fn sends_signals(&self) -> bool {
        !self.signals.is_empty() || self.end_signal.is_some()
    }

    /// Calls `send` with each signal, and its frame, that is due after `from` and by `to`; if the clip `starts`
    /// there, also at `from`. Of more than a whole round, only the last is heard.
    pub(crate) fn signals_between(&self, from: f64, to: f64, starts: bool, mut send: impl FnMut(&str, usize)) {
        let (length, to) = (self.length(), to + MARGIN);
        let from = if starts { from - MARGIN } else { from + MARGIN };
        let from = if self.looping && !starts { from.max(to - length) } else { from };
        let round_of = |time: f64| if self.looping { (time / length) as u64 } else { 0 };
        let last_frame = self.steps[self.steps.len() - 1].0;
        // From the round before, whose end may round to either side of `from`.
        for round in round_of(from).saturating_sub(1).max(round_of(to).saturating_sub(2))..=round_of(to) {
            let marks = self.signals.iter().map(|(time, frame, name)| (round as f64 * length + time, *frame, name));
            let end = self.end_signal.iter().map(|name| ((round + 1) as f64 * length, last_frame, name));
            for (_, frame, name) in marks.chain(end).filter(|(time, ..)| from < *time && *time <= to) {
                send(name, frame);
            }
        }
    }
}
