//! Packs: folders and zips read into memory, put in order, and seen as one set of files. Only `disk` and `watch`
//! touch the file system; everything else in the engine reads a [`Stack`], so nothing can reach outside a pack.

mod disk;
mod document;
mod file;
mod manifest;
mod merge;
mod stack;
mod standard;
mod watch;

pub use disk::{Disk, Layout};
pub(crate) use document::Document;
pub(crate) use document::REMOVE;
pub use file::{File, Sources};
pub(crate) use file::{Files, clean_path, path_key};
pub(crate) use manifest::Manifest;
pub(crate) use manifest::{PACK_FORMAT, parse_language};
pub(crate) use merge::{behaviours_as_table, merge_plain, merge_value};
pub use stack::Stack;
pub(crate) use stack::{Found, Pack};
pub use standard::BuiltInGame;
pub(crate) use standard::files_under;
pub(crate) use watch::Watch;
