//! All that lives in Lua as bytes, and as a hash. It is one graph, so sharing and cycles survive.
//!
//! The bytes are: the number, size and entries of each entity that has fields, up to a number 0; the two root
//! tables; then the entries of every table, in the order in which the tables were first met. Entries are keys and
//! values in turn, up to an `END`. Saves hold this form, so it never changes.
//!
//! This goes through Luau's C interface, being several times quicker so: the history takes a snapshot every second
//! or two. Nothing recurses, so a list of any length is safe.

// SAFETY, for every `unsafe` in this folder: the code runs inside `exec_raw`, which catches Luau's errors; it makes
// room on the stack first; each index is of a value that it pushed; and while reading, no script runs.

mod decode;
mod encode;
mod hash;
mod walk;

pub(super) use decode::decode;
pub(super) use encode::encode;
pub(super) use hash::hash;

const END: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const NUMBER: u8 = 3;
const WHOLE: u8 = 4;
const VECTOR: u8 = 5;
const ENTITY: u8 = 6;
/// Texts, buffers and tables are numbered as they first appear, and are `SEEN` with that number after that.
const TEXT: u8 = 7;
const BUFFER: u8 = 8;
/// Followed by whether it is frozen, its length as a list, and its tag.
const TABLE: u8 = 9;
const SEEN: u8 = 10;
