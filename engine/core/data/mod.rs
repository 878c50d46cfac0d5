//! Plain data and its description. A type declared with [`record!`](crate::record) or [`choice!`](crate::choice)
//! converts to and from a [`Value`], which is how TOML, Lua and saves all see it, and describes itself as a [`Kind`],
//! from which references are checked and type definitions generated. This folder depends on no other.

mod binary;
mod color;
mod convert;
mod diagnostic;
mod digest;
mod error;
mod example;
mod kind;
mod record;
mod shared;
mod value;

pub(crate) use binary::{Packed, Reader};
pub use color::Color;
pub use convert::Data;
pub(crate) use diagnostic::shorten;
pub use diagnostic::{Diagnostic, Location, Severity};
pub use digest::Digest;
pub use error::{DataError, one_of};
pub(crate) use kind::Visit;
pub use kind::{Field, Kind, RecordKind, Rule, Word};
pub use record::Record;
pub(crate) use shared::{PageMap, Shared};
pub use value::{Entity, Table, Value};
