//! Running backwards: the history is replayed to find the last line that fits, and then again to stop there.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use super::stepping::{depth_of_stop, is_standard, is_stopped_in_standard};
use super::{Debugger, Reason};
use crate::app::game::Game;
use crate::script::Source;
use crate::script::debug::{Observer, Stopped};

/// A line that was reached, or an error. Every replay of a step has the same, in the same order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Moment {
    /// The history's position before its step.
    pub position: u64,
    /// How many came before it in that step.
    pub event: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Goal {
    /// A line of this task, at most so many calls inside it.
    InTask(u64, usize),
    /// Any line that is at most so many calls deep.
    Line { calls: usize, in_standard_pack: bool },
    /// A breakpoint or an error.
    Breakpoint,
}

impl Goal {
    /// The reverse of a step over.
    pub(super) fn line_before(lua: &Stopped) -> Goal {
        let depth = depth_of_stop(lua);
        // Until a task has waited, it is a call like any other.
        match depth.task.filter(|(task, _)| lua.is_under_way(*task)) {
            Some((task, calls)) => Goal::InTask(task, calls),
            None => Goal::Line { calls: depth.calls, in_standard_pack: is_stopped_in_standard(lua) },
        }
    }
}

struct Search {
    debugger: Rc<Debugger>,
    goal: Goal,
    end: Moment,
    now: Cell<Moment>,
    found: Cell<Option<(Moment, Reason)>>,
}

impl Search {
    fn consider(&self, lua: &Stopped, fits: impl FnOnce() -> Option<Reason>) {
        let now = self.now.get();
        self.now.set(Moment { event: now.event + 1, ..now });
        if now >= self.end {
            lua.hurry();
        } else if let Some(reason) = fits() {
            self.found.set(Some((now, reason)));
        }
    }
}

impl Observer for Search {
    fn line(&self, lua: &Stopped, source: &Arc<Source>, line: u32, _: bool) {
        self.consider(lua, || match self.goal {
            Goal::InTask(task, calls) => {
                lua.depth().task.filter(|it| it.0 == task && it.1 <= calls).map(|_| Reason::Step)
            }
            Goal::Line { calls, in_standard_pack } => {
                ((in_standard_pack || !is_standard(source)) && lua.depth().calls <= calls).then_some(Reason::Step)
            }
            Goal::Breakpoint => self.debugger.breakpoint_hit(lua, source, line, false).map(Reason::Breakpoint),
        });
    }

    fn error(&self, lua: &Stopped, _: &str) {
        let is_wanted = matches!(self.goal, Goal::Breakpoint) && self.debugger.stops_on_errors.get();
        self.consider(lua, || is_wanted.then_some(Reason::Error));
    }
}

/// The last moment before `end` that fits. It leaves the game anywhere in its history.
pub(super) fn search(debugger: &Rc<Debugger>, game: &mut Game, goal: Goal, end: Moment) -> Option<(Moment, Reason)> {
    let history = game.history()?;
    // Most steps back stay within their tick, so that comes first and alone.
    let own =
        Some(end.position..end.position + 1).filter(|own| end.event > 0 && history.positions().contains(&own.start));
    let stretches = Vec::from_iter(own.into_iter().chain(history.stretches_before(end.position)));
    let search = Rc::new(Search { debugger: debugger.clone(), goal, end, now: end.into(), found: None.into() });
    for stretch in stretches {
        for position in stretch {
            search.now.set(Moment { position, event: 0 });
            game.search_step(position, Some(search.clone()));
        }
        if search.found.get().is_some() || debugger.client.take_urgent() {
            break;
        }
    }
    search.found.get()
}
