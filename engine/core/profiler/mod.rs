//! Where the time of each frame goes. Systems and behaviours are timed exactly, and Lua's functions by samples. It is no
//! part of the simulation, and while it is off it reads no clock.

mod trace;

use std::borrow::Cow;
use std::cell::{Ref, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// So many of the last frames are kept whole.
const KEPT_FRAMES: usize = 1200;
/// A frame keeps so many spans and so many samples. The rest count only in its totals.
const MAX_IN_A_FRAME: usize = 500;
/// The system that runs Lua.
pub(crate) const SCRIPTS: &str = "scripts";
/// The function of the samples in which no script's function is running.
const RUNTIME: &str = "(the engine's scheduler)";

type Name = Cow<'static, str>;

/// What a span is the time of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    /// A step of the simulation, around its systems.
    Step,
    /// These never overlap.
    System,
    /// Within [`SCRIPTS`].
    Behaviour,
}

struct Span {
    scope: Scope,
    name: Name,
    start: Instant,
    end: Instant,
}

struct Sample {
    /// It stands for the time from here, or from before the scripts' span, to its end.
    start: Instant,
    end: Instant,
    /// Innermost first.
    functions: Vec<String>,
}

/// The time of some frames, by name.
#[derive(Clone, Default)]
pub(crate) struct Totals {
    pub frames: u32,
    pub time: Duration,
    pub systems: BTreeMap<Name, Duration>,
    /// The time in each function itself and the engine's calls that it makes, and with all that it calls.
    pub functions: BTreeMap<String, [Duration; 2]>,
}

pub(crate) struct Frame {
    start: Instant,
    pub totals: Totals,
    spans: Vec<Span>,
    samples: Vec<Sample>,
}

pub(crate) struct Recording {
    /// Oldest first.
    pub frames: VecDeque<Frame>,
    /// Since it began.
    pub totals: Totals,
    current: Frame,
    /// Since when Lua has run with no sample, and how long it had before that.
    unsampled: (Option<Instant>, Duration),
}

#[derive(Default)]
pub(crate) struct Profiler {
    is_on: Arc<AtomicBool>,
    recording: RefCell<Option<Recording>>,
}

impl Frame {
    fn new() -> Frame {
        Frame { start: Instant::now(), totals: Totals::default(), spans: Vec::new(), samples: Vec::new() }
    }
}

impl Totals {
    pub(crate) fn add(&mut self, other: &Totals) {
        (self.frames, self.time) = (self.frames + other.frames, self.time + other.time);
        other.systems.iter().for_each(|(name, time)| *self.systems.entry(name.clone()).or_default() += *time);
        for (name, [own, whole]) in &other.functions {
            let sum = self.functions.entry(name.clone()).or_default();
            *sum = [sum[0] + *own, sum[1] + *whole];
        }
    }

    pub(crate) fn costliest_systems(&self) -> Vec<(&str, &Duration)> {
        let mut systems = Vec::from_iter(self.systems.iter().map(|(name, time)| (&**name, time)));
        systems.sort_by_key(|(_, time)| std::cmp::Reverse(**time));
        systems
    }

    /// A table that is `width` characters wide, of the `most` costliest systems and functions. A heading comes with true.
    pub(crate) fn table(&self, width: usize, most: usize) -> Vec<(String, bool)> {
        let (room, frames) = (width - 16, f64::from(self.frames.max(1)));
        let milliseconds = |time: &Duration| format!("{:.3}", time.as_secs_f64() * 1e3 / frames);
        let row = |name: &str, [own, whole]: [&str; 2]| format!("{name:<room$.room$}{own:>8}{whole:>8}");
        let systems = self.costliest_systems();
        let mut functions = Vec::from_iter(&self.functions);
        functions.sort_by_key(|(_, times)| std::cmp::Reverse(**times));
        let mut rows = vec![(row("systems, ms a frame", ["", "total"]), true)];
        rows.extend(systems.iter().take(most).map(|(name, time)| (row(name, ["", &milliseconds(time)]), false)));
        rows.push((row("functions, ms a frame", ["own", "total"]), true));
        for (name, [own, whole]) in functions.into_iter().take(most) {
            rows.push((row(name, [&milliseconds(own), &milliseconds(whole)]), false));
        }
        rows
    }
}

impl Profiler {
    /// Turning it off drops what it has.
    pub(crate) fn set_on(&self, is_on: bool) {
        if self.is_on.swap(is_on, Relaxed) != is_on {
            let (frames, totals, unsampled) = Default::default();
            self.recording.replace(is_on.then(|| Recording { frames, totals, current: Frame::new(), unsampled }));
        }
    }

    pub(crate) fn is_on(&self) -> bool {
        self.is_on.load(Relaxed)
    }

    /// Tells another thread whether it is on.
    pub(crate) fn switch(&self) -> Arc<AtomicBool> {
        self.is_on.clone()
    }

    pub(crate) fn recording(&self) -> Option<Ref<'_, Recording>> {
        Ref::filter_map(self.recording.borrow(), Option::as_ref).ok()
    }

    fn record(&self, record: impl FnOnce(&mut Recording)) {
        if self.is_on() {
            self.recording.borrow_mut().as_mut().map(record);
        }
    }

    /// Ends one frame, and begins the next.
    pub(crate) fn end_frame(&self) {
        self.record(|recording| {
            let mut frame = std::mem::replace(&mut recording.current, Frame::new());
            (frame.totals.frames, frame.totals.time) = (1, recording.current.start - frame.start);
            recording.totals.add(&frame.totals);
            recording.frames.push_back(frame);
            recording.frames.drain(..recording.frames.len().saturating_sub(KEPT_FRAMES));
        });
    }

    pub(crate) fn span<R>(&self, scope: Scope, name: &'static str, work: impl FnOnce() -> R) -> R {
        let start = self.is_on().then(Instant::now);
        let result = work();
        start.inspect(|start| self.add_span(scope, *start, || name));
        result
    }

    pub(crate) fn system<R>(&self, name: &'static str, work: impl FnOnce() -> R) -> R {
        self.span(Scope::System, name, work)
    }

    /// Times Lua, whose functions are sampled meanwhile.
    pub(crate) fn scripts<R>(&self, work: impl FnOnce() -> R) -> R {
        self.record(|recording| recording.unsampled.0 = Some(Instant::now()));
        let result = self.system(SCRIPTS, work);
        self.record(|Recording { unsampled: (since, before), .. }| {
            *before += since.take().map_or(Duration::ZERO, |since| since.elapsed());
        });
        result
    }

    /// Adds one that ends now.
    pub(crate) fn add_span<N: Into<Name>>(&self, scope: Scope, start: Instant, name: impl FnOnce() -> N) {
        self.record(|Recording { current: Frame { spans, totals, .. }, .. }| {
            let (name, end) = (name().into(), Instant::now());
            if scope == Scope::System {
                *totals.systems.entry(name.clone()).or_default() += end - start;
            }
            let has_room = spans.len() < MAX_IN_A_FRAME;
            match spans
                .last_mut()
                .filter(|last| scope == Scope::Behaviour && (last.scope, &last.name) == (scope, &name))
            {
                Some(last) => last.end = end,
                None if has_room && !name.is_empty() => spans.push(Span { scope, name, start, end }),
                None => {}
            }
        });
    }

    /// Gives Lua's time since the last sample to the `running` functions, innermost first.
    pub(crate) fn add_sample(&self, running: impl FnOnce() -> Vec<String>) {
        self.record(|Recording { current: Frame { samples, totals, .. }, unsampled: (since, before), .. }| {
            let Some(start) = *since else { return };
            let (end, mut functions) = (Instant::now(), running());
            let time = std::mem::take(before) + (end - start);
            functions.extend(functions.is_empty().then(|| RUNTIME.to_owned()));
            totals.functions.entry(functions[0].clone()).or_default()[0] += time;
            for name in BTreeSet::from_iter(&functions) {
                totals.functions.entry(name.clone()).or_default()[1] += time;
            }
            samples.extend((samples.len() < MAX_IN_A_FRAME).then_some(Sample { start, end, functions }));
            *since = Some(end);
        });
    }
}
