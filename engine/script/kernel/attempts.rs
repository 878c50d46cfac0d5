//! When a function is worth tracing, and what came of the last time. None of this can change a result.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use mlua::Lua;

use super::program::Program;
use super::trace::{Library, Refusal};
use crate::script::host::Host;
use crate::script::vm::Prototype;

/// With fewer rows, Luau is done before the tracing is.
pub(super) const MIN_ROWS: usize = 512;
/// After each failure in a row, Luau runs twice as many rows before the next attempt, up to so many.
const MAX_PENALTY: usize = 1 << 18;
/// No interrupt reaches a kernel, so one that would take more operations than this is left to Luau and its time limit.
const MAX_WORK: usize = 1 << 28;
/// How many functions are remembered.
const MAX_FUNCTIONS: usize = 256;

/// How a loop over a crowd last ran.
#[derive(Clone, Debug)]
pub struct LoopReport {
    /// Where its function starts, as `pack:file:line`.
    pub place: String,
    /// How many entities it was for.
    pub rows: usize,
    /// If it ran in Luau and not compiled: the place that caused that, and what is done there.
    pub fallback: Option<(String, &'static str)>,
}

/// A function, by the label of its prototype, its first line and its place in the chunk.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FunctionId(usize, u32, usize);

impl FunctionId {
    pub(super) fn of(prototype: Prototype) -> FunctionId {
        FunctionId(prototype.label(), prototype.first_line(), prototype.index())
    }

    pub(super) fn refusal(self, reason: &'static str) -> Refusal {
        Refusal { source: self.0, line: self.1, reason }
    }

    pub(super) fn check_work(self, program: &Program, rows: usize) -> Result<(), Refusal> {
        let is_bearable = program.cost().saturating_mul(rows) <= MAX_WORK;
        is_bearable.then_some(()).ok_or(self.refusal("starts a function that takes too long for so many rows"))
    }
}

#[derive(Default)]
struct Record {
    rows: usize,
    refusal: Option<Refusal>,
    /// How many rows Luau is to run before the next attempt.
    owed: usize,
    penalty: usize,
}

#[derive(Default)]
pub(in crate::script) struct Kernels {
    library: OnceCell<Library>,
    records: RefCell<BTreeMap<FunctionId, Record>>,
}

impl Kernels {
    pub(super) fn library(&self, lua: &Lua) -> mlua::Result<&Library> {
        match self.library.get() {
            Some(library) => Ok(library),
            None => Library::new(lua).map(|library| self.library.get_or_init(|| library)),
        }
    }

    /// For when there is new code.
    pub(in crate::script) fn forget(&self) {
        self.records.borrow_mut().clear();
    }

    /// How many of these rows Luau is to run first.
    pub(super) fn take_owed(&self, function: FunctionId, rows: usize) -> usize {
        self.records.borrow_mut().get_mut(&function).map_or(0, |record| {
            let taken = record.owed.min(rows);
            record.owed -= taken;
            taken
        })
    }

    pub(super) fn note(&self, function: FunctionId, rows: usize, refusal: Option<Refusal>) {
        let mut records = self.records.borrow_mut();
        if records.len() >= MAX_FUNCTIONS {
            records.clear();
        }
        let record = records.entry(function).or_default();
        let penalty = refusal.map_or(0, |_| (2 * record.penalty).clamp(MIN_ROWS, MAX_PENALTY));
        // A small crowd is traced now and then all the same, so that its author hears what would stop a large one.
        *record = Record { rows, refusal, owed: if rows < MIN_ROWS { 60 * rows } else { penalty }, penalty };
    }

    pub(in crate::script) fn reports(&self, host: &Host) -> Vec<LoopReport> {
        let sources = host.sources.borrow();
        let place = |source: usize, line: u32| Some(format!("{}:{line}", sources.known.get(&source)?.text.chunk));
        let report = |(function, record): (&FunctionId, &Record)| {
            let fallback = record.refusal.map(|it| (place(it.source, it.line).unwrap_or_default(), it.reason));
            Some(LoopReport { place: place(function.0, function.1)?, rows: record.rows, fallback })
        };
        self.records.borrow().iter().filter_map(report).collect()
    }
}
