//! What a debugger sees of Lua: each line as it is reached, errors, calls and values. It decides nothing, and knows no
//! protocol. With no [`Observer`], Lua runs as it always does.

mod complete;
mod evaluate;
mod stack;
mod variables;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Lua, Table, Value as LuaValue};

pub(crate) use evaluate::Effects;
pub(super) use stack::function_names;
pub(crate) use stack::{Depth, StackFrame};
pub(crate) use variables::{Inspected, Variable};

use super::host::Host;
use super::rewrite::{self, Chunk};
use super::source::{self, Source};
use super::vm::{self, Machine, NextInstruction};
use super::{Scripts, errors};

/// Hears of Lua as it runs. Lua is stopped for as long as a call lasts, and what the observer runs is not observed.
pub(crate) trait Observer {
    /// A step of the simulation, or its start, begins.
    fn step_begins(&self) {}
    fn step_ends(&self) {}
    /// A line is about to run. `is_first` says that it is its function's first.
    fn line(&self, _lua: &Stopped, _source: &Arc<Source>, _line: u32, _is_first: bool) {}
    /// An error has been raised that no script will catch.
    fn error(&self, _lua: &Stopped, _message: &str) {}
    /// Whether it wants [`Observer::written`], which makes Lua far slower still.
    fn follows_writes(&self) -> bool {
        false
    }
    /// The state may just have been changed.
    fn written(&self, _lua: &Stopped, _by: Writer) {}
}

/// What ran last.
pub(crate) enum Writer<'a> {
    /// A line of the script with this chunk name.
    Line(&'a str, u32),
    /// The engine's own Lua, perhaps for a script that is further down the stack.
    Runtime,
    System(&'a str),
}

/// Lua, while it is not running: between two instructions, or between two steps.
pub(crate) struct Stopped<'a> {
    lua: &'a Lua,
    host: &'a Host,
    /// The task that the error has ended, with its calls still in place.
    failed: Option<&'a LuaValue>,
}

#[derive(Default)]
pub(super) struct Observation {
    observer: RefCell<Option<Rc<dyn Observer>>>,
    is_on: Cell<bool>,
    follows_writes: Cell<bool>,
    /// If the last instruction may have written: the label of its source, and its line.
    last_write: Cell<Option<(usize, u32)>>,
    /// The observer has heard of the error that is on its way.
    knows_error: Cell<bool>,
    /// The function that ran last, by its source and its place there.
    last: RefCell<Option<(Arc<Source>, usize)>>,
}

impl Observation {
    pub(super) fn is_on(&self) -> bool {
        self.is_on.get()
    }

    fn tell(&self, tell: impl FnOnce(&dyn Observer)) {
        let observer = self.observer.borrow().clone().filter(|_| self.is_on.replace(false));
        if let Some(observer) = observer {
            tell(&*observer);
            self.is_on.set(true);
        }
    }

    pub(super) fn note_caught(&self) {
        self.knows_error.set(false);
    }
}

pub(super) fn connect(lua: &Rc<Machine>, host: &Rc<Host>) {
    let host = Rc::downgrade(host);
    lua.set_stepper(move |next| {
        if let Some(host) = host.upgrade().filter(|host| host.observation.is_on()) {
            before_instruction(&host, &next);
        }
    });
}

fn before_instruction(host: &Host, next: &NextInstruction) {
    let observation = &host.observation;
    let tell = |tell: &dyn Fn(&dyn Observer, &Stopped)| {
        let Some(lua) = host.machine.upgrade() else { return };
        observation.tell(|observer| tell(observer, &Stopped { lua: &lua, host, failed: None }));
    };
    if observation.follows_writes.get() {
        let write = next.may_write().then(|| (next.prototype.label(), next.prototype.line(next.at)));
        if let Some((label, line)) = observation.last_write.replace(write) {
            let source = host.sources.borrow().known.get(&label).cloned();
            let by = || source.as_ref().map_or(Writer::Runtime, |source| Writer::Line(&source.text.chunk, line));
            tell(&|observer, lua| observer.written(lua, by()));
        }
    } else if next.prototype.label() != 0
        && let Some((source, line, is_first)) = line_at(host, next)
    {
        tell(&|observer, lua| observer.line(lua, &source, line, is_first));
    }
}

fn line_at(host: &Host, &NextInstruction { prototype, at }: &NextInstruction) -> Option<(Arc<Source>, u32, bool)> {
    let last = &mut *host.observation.last.borrow_mut();
    let is_it = |(source, place): &(Arc<Source>, usize)| {
        source.id == prototype.label() && source.code(*place).is_ok_and(|code| code.index() == prototype.index())
    };
    if !last.as_ref().is_some_and(is_it) {
        *last = source::locate_code(&host.sources.borrow().known, prototype).map(|(it, place)| (it.clone(), place));
    }
    let (source, place) = last.as_ref().filter(|(source, _)| source.text.kind == Chunk::File)?;
    let (before, [line, ..]) = source.code(*place).ok()?.stops(prototype).split_at_checked(at as usize)? else {
        return None;
    };
    (*line > 0).then(|| (source.clone(), *line, before.iter().all(|line| *line == 0)))
}

/// Called as an error ends a thread, and with no thread as it reaches the engine.
pub(super) fn note_error(lua: &Lua, host: &Host, error: &LuaValue, thread: Option<&LuaValue>) {
    let observation = &host.observation;
    let is_known = observation.knows_error.get();
    observation.knows_error.set(is_known && thread.is_some());
    if !observation.is_on() || is_known || !host.is_playing() {
        return;
    }
    let (stopped, verdict) = (Stopped { lua, host, failed: thread }, host.meter.verdict());
    let is_in_a_file = || stopped.frames().iter().any(|frame| frame.source.text.kind == Chunk::File);
    if (thread.is_none() || verdict.is_some() || stopped.ends_task_uncaught()) && is_in_a_file() {
        let text = verdict.unwrap_or_else(|| errors::text_of(error));
        let message = errors::split_place(&text).filter(|(chunk, ..)| chunk.contains([':', '<'])).map(|it| it.2);
        observation.tell(|observer| observer.error(&stopped, message.unwrap_or(&text)));
        observation.knows_error.set(thread.is_some());
    }
}

/// The lines of a script at which a debugger can stop, in order. One that does not compile has none.
pub(crate) fn stop_lines(text: &str) -> Vec<u32> {
    let lines = |(text, _): (String, _)| vm::stop_lines(|| source::plain_compiler().compile(text)).ok();
    rewrite::rewrite(text, Chunk::File, "").ok().and_then(lines).unwrap_or_default()
}

impl Stopped<'_> {
    /// The tick that is running, or else the last.
    pub(crate) fn tick(&self) -> u64 {
        self.host.state.borrow().tick
    }

    /// The whole lines that scripts have printed in this step.
    pub(crate) fn output(&self) -> Vec<String> {
        let output = self.host.output.borrow();
        output.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')).map(str::to_owned).collect()
    }

    /// Takes back, for the rest of this step, the time that scripts are allowed for being observed.
    pub(crate) fn hurry(&self) {
        self.host.meter.set_observed(false);
    }

    /// Says that no replay of this step would come to the same state, so the history must keep the state itself.
    pub(crate) fn mark_unrepeatable(&self) {
        self.host.meter.mark_overrun();
    }

    /// Runs `work` at no cost to the script that is stopped.
    pub(crate) fn apart<R>(&self, work: impl FnOnce() -> R) -> R {
        let trace = self.host.trace.take();
        let result = self.host.meter.apart(work);
        self.host.trace.replace(trace);
        result
    }

    /// Calls a function of `runtime/debugging`.
    fn ask<R: mlua::FromLuaMulti>(&self, name: &str, arguments: impl mlua::IntoLuaMulti) -> mlua::Result<R> {
        self.host.runtime().debugging.get::<mlua::Function>(name)?.call(arguments)
    }

    fn task(&self) -> Option<Table> {
        self.host.runtime().now.raw_get("task").ok()
    }

    /// What kind of task is running, if it is one of the engine's own, such as "tween".
    pub(crate) fn built_in_task(&self) -> Option<String> {
        self.task()?.raw_get::<String>("code").ok().filter(|code| !code.contains(':'))
    }

    /// The numbers of a task that waits for this one, of one that waits for that, and so on.
    pub(crate) fn waiters_of(&self, task: u64) -> Vec<u64> {
        self.ask("waiters_of", task).unwrap_or_default()
    }

    /// Whether a task has waited at least once, and is not over.
    pub(crate) fn is_under_way(&self, task: u64) -> bool {
        self.ask("is_under_way", task).unwrap_or_default()
    }
}

impl Scripts {
    /// Returns the one before.
    pub(crate) fn set_observer(&self, observer: Option<Rc<dyn Observer>>) -> Option<Rc<dyn Observer>> {
        let observation = &self.host.observation;
        observation.is_on.set(observer.is_some());
        observation.follows_writes.set(observer.as_ref().is_some_and(|it| it.follows_writes()));
        observation.last.take();
        observation.last_write.take();
        self.host.meter.set_observed(observer.is_some());
        observation.observer.replace(observer)
    }

    pub(crate) fn begin_step(&self) {
        self.host.meter.set_observed(self.host.observation.is_on());
        self.host.observation.tell(|observer| observer.step_begins());
    }

    pub(crate) fn end_step(&self) {
        self.host.observation.tell(|observer| observer.step_ends());
    }

    pub(crate) fn note_system(&self, name: &str) {
        if self.host.observation.follows_writes.get() {
            self.host.observation.tell(|observer| observer.written(&self.stopped(), Writer::System(name)));
        }
    }

    /// Gives `work` Lua as it stands between two steps.
    pub(crate) fn inspect<R>(&self, work: impl FnOnce(&Stopped) -> R) -> R {
        let was_on = self.host.observation.is_on.replace(false);
        let result = work(&self.stopped());
        self.host.observation.is_on.set(was_on);
        result
    }

    fn stopped(&self) -> Stopped<'_> {
        Stopped { lua: &self.lua, host: &self.host, failed: None }
    }
}
