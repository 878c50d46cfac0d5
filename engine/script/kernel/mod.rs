//! Runs a script's arithmetic over a whole crowd at once, with the very results that Luau gives row by row.
//!
//! `trace` follows a function's bytecode once, with the values that are the same for all rows as they are now, and a
//! symbol for each that differs. That gives a `graph` with no branches: both sides of an `if` are computed, and each
//! row selects its own. `program` runs the graph on [`program::LANES`] rows at a time, an operation after another, so
//! the processor's vector instructions do the work and no machine code has to be made.
//!
//! Tracing takes some microseconds and is done at every call, so nothing is kept that a reload or a rewind could
//! outdate. It has no effects. What it cannot follow becomes a *guard*: if a row gets there, Luau runs instead.
//!
//! `columns` does this for the body of `world.columns`, and `crowd` for an `update` or a task that many entities run.

mod attempts;
pub(super) mod columns;
pub(super) mod crowd;
mod graph;
mod operation;
mod program;
mod questions;
mod trace;

pub(super) use attempts::Kernels;
pub(crate) use attempts::LoopReport;
