//! Finds what last changed a field, by replaying the history.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;

use super::Game;
use crate::core::data::{Entity, Location};
use crate::script::debug::{Observer, Stopped, Writer};
use crate::simulation::Step;

/// The last change of a field.
#[derive(Clone, Debug, PartialEq)]
pub struct LastWrite {
    /// The tick in which it came, or after which.
    pub tick: u64,
    /// What made it.
    pub cause: Cause,
}

/// What changed a field.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// A line of a script.
    Line(Location),
    /// Anything else, such as "physics", "a tween" or "an edit".
    Other(String),
}

impl fmt::Display for LastWrite {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.cause {
            Cause::Line(location) => write!(out, "{location}, in tick {}", self.tick),
            Cause::Other(name) => write!(out, "{name}, in tick {}", self.tick),
        }
    }
}

/// Compares a field after everything that could write it, through one step.
struct FieldWatch {
    entity: Entity,
    path: String,
    fingerprint: Cell<Option<u64>>,
    /// What the engine's own Lua is acting for in this step.
    occasion: &'static str,
    is_new: Cell<bool>,
    cause: RefCell<Option<Cause>>,
}

impl Observer for FieldWatch {
    fn follows_writes(&self) -> bool {
        true
    }

    fn written(&self, lua: &Stopped, by: Writer) {
        let now = lua.fingerprint(self.entity, &self.path);
        let before = self.fingerprint.replace(now);
        if before == now {
            return;
        }
        self.is_new.set(self.is_new.get() || before.is_none());
        let frames = lua.frames();
        let line = |chunk: &str, line: u32| match chunk.split_once(':').filter(|(_, file)| file.contains('.')) {
            Some((pack, file)) => {
                let source = frames.iter().find(|frame| frame.source.text.chunk == chunk);
                let text = source.and_then(|it| it.source.text.text.lines().nth(line.checked_sub(1)? as usize));
                let source = text.unwrap_or_default().trim().to_owned();
                Cause::Line(Location { pack: pack.to_owned(), file: file.to_owned(), line, source })
            }
            None => Cause::Other(self.occasion.to_owned()),
        };
        let cause = match (by, frames.first(), lua.built_in_task()) {
            (Writer::Line(chunk, at), ..) => line(chunk, at),
            (Writer::System(name), ..) => Cause::Other(name.to_owned()),
            (Writer::Runtime, Some(frame), _) => line(&frame.source.text.chunk, frame.line),
            (Writer::Runtime, None, Some(task)) => Cause::Other(format!("a {task}")),
            // A new entity's fields are filled in for whoever made it.
            (Writer::Runtime, None, None) if self.is_new.get() && before.is_some() => return,
            (Writer::Runtime, None, None) => Cause::Other(self.occasion.to_owned()),
        };
        self.cause.replace(Some(cause));
    }
}

impl Game {
    /// Rewinds to just after the last change, before this moment, of what an entity has at a path: `position`,
    /// `light.brightness`, or a behaviour's field as `seconds` or `behaviours.blink.seconds`. If the history has no
    /// change of it, the game stays where it is.
    pub fn last_write(&mut self, entity: Entity, path: &str) -> Option<LastWrite> {
        let path = path.strip_prefix("behaviours.").and_then(|rest| rest.split_once('.')).map_or(path, |it| it.1);
        let history = self.history.as_ref().filter(|_| !self.is_guest())?;
        let (now, was_rewound) = (history.position(), history.is_rewound());
        let stretches = history.stretches_before(now);
        let changed = stretches.into_iter().find_map(|stretch| {
            let mut last = None;
            for position in stretch {
                let before = self.fingerprint_before(position, entity, path);
                self.search_step(position, None);
                let is_changed = self.inspect(|lua| lua.fingerprint(entity, path)) != before;
                last = is_changed.then_some(position).or(last);
            }
            last
        });
        let Some(position) = changed else {
            self.travel(|history, simulation| history.go(simulation, now));
            let tick = self.state().tick;
            self.history.iter_mut().filter(|_| !was_rewound).for_each(|history| history.branch(tick));
            return None;
        };
        let occasion = match self.history.as_ref()?.step_after(position) {
            Some(Step::Reload(_)) => "an edit",
            Some(Step::Console(_)) => "the console",
            _ => "the engine",
        };
        let fingerprint = self.fingerprint_before(position, entity, path).into();
        let (path, (is_new, cause)) = (path.to_owned(), Default::default());
        let watch = Rc::new(FieldWatch { entity, path, fingerprint, occasion, is_new, cause });
        self.search_step(position, Some(watch.clone()));
        self.timeline.stop_looping();
        self.leave_future();
        let cause = watch.cause.take().unwrap_or_else(|| Cause::Other(occasion.to_owned()));
        Some(LastWrite { tick: self.state().tick, cause })
    }

    fn fingerprint_before(&mut self, position: u64, entity: Entity, path: &str) -> Option<u64> {
        // Before the start there is no entity.
        self.history.as_ref()?.step_after(position)?;
        self.travel(|history, simulation| history.go(simulation, position));
        self.inspect(|lua| lua.fingerprint(entity, path))
    }
}
