//! The debugger: a server of the Debug Adapter Protocol. It hears of each line that Lua reaches, and stops the game by
//! not returning. It goes backwards by replaying the history, and changes the simulation only through the game.

mod breakpoints;
mod client;
mod driver;
mod files;
mod launch;
mod requests;
mod reverse;
mod stepping;
mod stop;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub(crate) use driver::DebugDriver;
pub(crate) use launch::Launch;

use crate::app::game::{Entry, Hooks, Options};
use crate::app::window::PointerRelease;
use crate::script::Source;
use crate::script::debug::{Effects, Inspected, Observer, StackFrame, Stopped};
use breakpoints::Breakpoints;
use client::Client;
use files::Files;
use reverse::{Goal, Moment};
use stepping::Stepping;

/// Why the game stops.
#[derive(Clone, Copy)]
enum Reason {
    Entry,
    Pause,
    Step,
    Breakpoint(u32),
    Error,
}

enum Mode {
    Running,
    Stopped,
    /// It stops at the next line, or after a step that has none.
    Pausing(Reason),
    Stepping(Stepping),
    /// The step is finished unseen, and then the game goes back from this event of the step after so many.
    Reversing {
        goal: Goal,
        steps: u64,
        event: u64,
    },
    /// The history is replayed unseen up to this moment.
    Returning(Moment, Reason),
    Ending,
}

pub(crate) struct Debugger {
    client: Client,
    mode: RefCell<Mode>,
    files: RefCell<Files>,
    breakpoints: RefCell<Breakpoints>,
    stops_on_errors: Cell<bool>,
    /// The sources and lines of the errors that have stopped the game. One that comes on every tick stops it once.
    known_errors: RefCell<BTreeSet<(usize, u32)>>,
    /// How many steps have begun.
    steps: Cell<u64>,
    /// How many lines and errors the running step has had.
    events: Cell<Option<u64>>,
    /// How many printed lines the client has had, or has been spared, that the log has yet to get.
    early_output: Cell<usize>,
    /// An expression has changed the game, and the history does not know yet.
    has_changed_state: Cell<bool>,
    has_stalled: Cell<bool>,
    may_be_edited: Cell<bool>,
    /// The client only wants the game run.
    is_plain: Cell<bool>,
    is_gone: Cell<bool>,
    interrupted: Arc<AtomicBool>,
    pointer_release: RefCell<Option<PointerRelease>>,
}

impl Debugger {
    /// Takes over stdin and stdout. It sets `interrupted` to end the game.
    pub(crate) fn new(interrupted: Arc<AtomicBool>) -> Debugger {
        Debugger {
            client: Client::on_standard_streams(),
            mode: Mode::Running.into(),
            files: RefCell::default(),
            breakpoints: RefCell::default(),
            stops_on_errors: true.into(),
            known_errors: RefCell::default(),
            steps: Cell::default(),
            events: Cell::default(),
            early_output: Cell::default(),
            has_changed_state: Cell::default(),
            has_stalled: Cell::default(),
            may_be_edited: Cell::default(),
            is_plain: Cell::default(),
            is_gone: Cell::default(),
            interrupted,
            pointer_release: RefCell::default(),
        }
    }

    /// Makes it the debugger of a game that is opened with these options and the result.
    pub(crate) fn attach(self: &Rc<Self>, options: &mut Options) -> Hooks {
        (options.echo, options.interrupted) = (false, self.interrupted.clone());
        self.files.borrow_mut().disk = Some(options.registry.disk(options.layout.clone()).read_once());
        let (debugger, observer): (_, Rc<dyn Observer>) = (self.clone(), self.clone());
        let listener = Rc::new(move |entry: &Entry| debugger.forward(entry));
        Hooks { observer: Some(observer).filter(|_| !self.is_plain.get()), listener: Some(listener) }
    }

    fn running_step(&self) -> Option<u64> {
        self.events.get().map(|_| self.steps.get())
    }

    /// Whether what Lua does now is none of the client's business.
    fn is_unseen(&self) -> bool {
        matches!(*self.mode.borrow(), Mode::Reversing { .. } | Mode::Returning(..) | Mode::Ending)
    }

    fn forward(&self, entry: &Entry) {
        match entry {
            Entry::Printed(_) if self.early_output.get() > 0 => self.early_output.update(|count| count - 1),
            Entry::Printed(_) if self.is_unseen() => {}
            Entry::Printed(line) => self.client.print("stdout", line),
            Entry::Note(text) => self.client.print("console", text),
            Entry::Diagnostic(diagnostic) => self.client.print("stderr", &diagnostic.to_string()),
        }
    }

    /// The log gets what is printed only after the step, and a stop comes before that.
    fn show_output(&self, lua: &Stopped) {
        let (lines, is_unseen) = (lua.output(), self.is_unseen());
        let new = lines.iter().skip(self.early_output.replace(lines.len()));
        new.filter(|_| !is_unseen).for_each(|line| self.client.print("stdout", line));
    }

    fn evaluate(
        &self,
        lua: &Stopped,
        text: &str,
        frame: Option<&StackFrame>,
        effects: Effects,
    ) -> Result<Vec<Inspected>, String> {
        let (result, has_changed) = lua.evaluate(text, frame, effects);
        self.has_changed_state.set(self.has_changed_state.get() || has_changed);
        self.show_output(lua);
        result
    }

    /// The breakpoint that stops the game at this line. Unless `is_live`, this is a search, which leaves no trace.
    fn breakpoint_hit(&self, lua: &Stopped, source: &Arc<Source>, line: u32, is_live: bool) -> Option<u32> {
        let here = self.breakpoints.borrow_mut().at(source, line, &mut self.files.borrow_mut(), &self.client);
        let evaluate = |text: &str| {
            let frames = lua.frames();
            match is_live {
                true => self.evaluate(lua, text, frames.first(), Effects::Unexpected),
                false => lua.evaluate(text, frames.first(), Effects::Unexpected).0,
            }
        };
        let holds = |condition: &String| match evaluate(condition) {
            Ok(values) => values.first().is_some_and(Inspected::is_true),
            // To pass over it in silence would look like a line that is never reached.
            Err(error) => {
                is_live.then(|| self.client.print("stderr", &format!("the condition `{condition}` fails: {error}")));
                true
            }
        };
        let mut hit = None;
        for breakpoint in here.iter().filter(|it| it.condition.as_ref().is_none_or(holds)) {
            let Some(message) = &breakpoint.message else {
                hit = hit.or(Some(breakpoint.id));
                continue;
            };
            let shown = |text: &str| match evaluate(text) {
                Ok(values) => Vec::from_iter(values.iter().map(|value| lua.text_of(value))).join(", "),
                Err(error) => format!("({error})"),
            };
            if is_live {
                self.show_output(lua);
                self.client.print("console", &fill_in(message, shown));
            }
        }
        hit
    }

    /// Counts a line or an error, and returns the reason to stop there if it is the moment to return to.
    fn count_event(&self, lua: &Stopped) -> Option<Reason> {
        let event = self.events.get();
        self.events.set(event.map(|count| count + 1));
        self.client.take_urgent().then(|| self.serve_pending(lua));
        match *self.mode.borrow() {
            Mode::Returning(_, Reason::Entry) => {}
            Mode::Returning(to, reason) if event == Some(to.event) => return Some(reason),
            Mode::Reversing { .. } | Mode::Ending => lua.hurry(),
            _ => {}
        }
        None
    }
}

/// Replaces each `{expression}` of a message.
fn fill_in(message: &str, shown: impl Fn(&str) -> String) -> String {
    let (mut text, mut rest) = (String::new(), message);
    while let Some((before, (inside, after))) =
        rest.split_once('{').and_then(|(it, on)| Some((it, on.split_once('}')?)))
    {
        (text, rest) = (text + before + &shown(inside), after);
    }
    text + rest
}

impl Observer for Debugger {
    fn step_begins(&self) {
        self.steps.update(|steps| steps + 1);
        self.events.set(Some(0));
    }

    fn step_ends(&self) {
        self.events.set(None);
    }

    fn line(&self, lua: &Stopped, source: &Arc<Source>, line: u32, is_first: bool) {
        let reason = self.count_event(lua).or_else(|| {
            let stepped = match &mut *self.mode.borrow_mut() {
                Mode::Running => None,
                // A game's entry is its own first line, and a pause is no use inside a reload's top levels.
                Mode::Pausing(reason) => {
                    Some(*reason).filter(|_| self.events.get().is_some() && !stepping::is_standard(source))
                }
                Mode::Stepping(stepping) => {
                    stepping.ends_at(lua, source, is_first, self.running_step()).then_some(Reason::Step)
                }
                Mode::Returning(_, Reason::Entry) if !stepping::is_standard(source) => return Some(Reason::Entry),
                _ => return None,
            };
            let hit = self.breakpoint_hit(lua, source, line, true).map(Reason::Breakpoint);
            stepped.filter(|reason| matches!(reason, Reason::Step)).or(hit).or(stepped)
        });
        reason.inspect(|reason| self.stop(lua, *reason, None));
    }

    fn error(&self, lua: &Stopped, message: &str) {
        let is_target = self.count_event(lua).is_some();
        if !is_target && (!self.stops_on_errors.get() || self.is_unseen()) {
            return;
        }
        let place = lua.frames().first().map_or((0, 0), |frame| (frame.source.id, frame.line));
        let is_new = self.known_errors.borrow_mut().insert(place);
        if is_new || is_target {
            self.stop(lua, Reason::Error, Some(message));
        }
    }
}
