//! Plain data and its description. A type declared with [`record!`](crate::record) or [`choice!`](crate::choice)
//! converts to and from a [`Value`], which is how TOML, Lua and saves all see it, and describes itself as a [`Kind`],
//! from which references are checked and type definitions generated. This folder depends on no other.

mod binary;
mod color;
mod convert;
mod digest;
mod example;
mod invalid;
mod kind;
mod problem;
mod record;
mod value;

pub(crate) use binary::Reader;
pub use color::Color;
pub use convert::Data;
pub use digest::Digest;
pub use invalid::{Invalid, one_of};
pub use kind::{Field, Kind, RecordKind, Rule, Visit, Word};
pub(crate) use problem::shorten;
pub use problem::{Location, Problem, Severity};
pub use record::Record;
pub use value::{Entity, Table, Value};
