//! Where a step forward ends. Within a task it follows that task, across its waits.

use std::collections::VecDeque;

use crate::core::pack::Sources;
use crate::script::Source;
use crate::script::debug::{Depth, Stopped};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Into,
    Over,
    Out,
}

pub(super) struct Stepping {
    direction: Direction,
    from: Depth,
    /// The step of the simulation that the threads of `from` are of.
    step: Option<u64>,
    /// The tasks that go on in turn when that of `from` is over.
    waiters: VecDeque<u64>,
    is_in_standard_pack: bool,
    is_in_top_level: bool,
    /// A line has come that the first did not call.
    has_returned: bool,
}

/// A step enters the standard pack's code only on purpose.
pub(super) fn is_standard(source: &Source) -> bool {
    source.text.chunk.split_once(':').is_some_and(|(pack, _)| pack == Sources::STANDARD)
}

pub(super) fn is_stopped_in_standard(lua: &Stopped) -> bool {
    lua.frames().first().is_some_and(|frame| is_standard(&frame.source))
}

/// Between two ticks, any line is at most as deep as this.
pub(super) fn depth_of_stop(lua: &Stopped) -> Depth {
    Some(lua.depth()).filter(|depth| depth.calls > 0).unwrap_or(Depth { calls: usize::MAX, ..Depth::default() })
}

impl Stepping {
    pub(super) fn new(direction: Direction, lua: &Stopped, step: Option<u64>) -> Stepping {
        let is_in_standard_pack = is_stopped_in_standard(lua);
        let is_in_top_level = step.is_none() && lua.depth().calls > 0;
        let mut stepping = Stepping {
            direction,
            from: depth_of_stop(lua),
            step,
            waiters: VecDeque::new(),
            is_in_standard_pack,
            is_in_top_level,
            has_returned: false,
        };
        stepping.note_waiters(lua);
        stepping
    }

    /// A task's caller begins to wait for it only after its first wait, and once it is over nothing says who did.
    pub(super) fn note_waiters(&mut self, lua: &Stopped) {
        if let Some((task, _)) = self.from.task.filter(|(task, _)| lua.is_under_way(*task)) {
            self.waiters = lua.waiters_of(task).into();
        }
    }

    /// Whether to stop at the line that Lua has reached. Outside a step, that is in a top level.
    pub(super) fn ends_at(&mut self, lua: &Stopped, source: &Source, is_first: bool, step: Option<u64>) -> bool {
        // A reload runs every top level, and none of them is the next line of a call.
        if step.is_none() && !self.is_in_top_level {
            return false;
        }
        let now = lua.depth();
        while let Some((task, depth)) = self.from.task {
            let threads = &self.from.threads;
            if let Some((_, inner)) = now.task.filter(|(running, _)| *running == task) {
                return self.is_shallow_enough(inner, depth);
            } else if step == self.step && now.threads.len() > threads.len() && now.threads.starts_with(threads) {
                return self.direction == Direction::Into;
            } else if lua.is_under_way(task) {
                return false;
            }
            // The task is over, so on to the one that waited for it, or else to its caller.
            self.has_returned = true;
            let task = self.waiters.pop_front().map(|waiter| (waiter, usize::MAX));
            let calls = self.from.calls.saturating_sub(depth).max(1);
            (self.from, self.step, self.direction) =
                (Depth { calls, task, threads: Vec::new() }, Some(u64::MAX), Direction::Over);
        }
        let is_next_callback = now.calls == 1 && self.from.calls == 1 && is_first;
        self.has_returned |= now.calls <= self.from.calls;
        let is_called = !self.has_returned;
        (self.is_shallow_enough(now.calls, self.from.calls) || is_next_callback)
            && (is_called || self.is_in_standard_pack || !is_standard(source))
    }

    fn is_shallow_enough(&self, now: usize, from: usize) -> bool {
        match self.direction {
            Direction::Into => true,
            Direction::Over => now <= from,
            Direction::Out => now < from,
        }
    }
}
