//! Packs: folders and zips that are listed, put in order, and seen as one set of files. Scripts, small texts and small
//! packs are read at once, and the rest when asked for. Only this folder touches a pack's files; everything else in
//! the engine reads a [`Stack`], so nothing can reach outside a pack.

mod archive;
mod disk;
mod document;
mod file;
mod manifest;
mod merge;
mod order;
mod patch;
mod runs;
mod scene_text;
mod spliced;
mod spool;
mod stack;
mod standard;
mod stored;
mod watch;

pub use disk::{Disk, Layout};
pub(crate) use document::Document;
pub(crate) use document::{Change, REMOVE};
pub(crate) use file::{Bytes, Files, clean_path, path_key};
pub use file::{File, Sources};
pub(crate) use manifest::Manifest;
pub(crate) use manifest::{PACK_FORMAT, parse_language};
pub(crate) use merge::{behaviours_as_table, merge_plain, merge_value};
pub(crate) use order::LeftOut;
pub(crate) use patch::{CHOSEN_OPTIONS, RULE_FILES};
pub(crate) use runs::{Header, Owner};
pub(crate) use scene_text::{Index, SceneText};
pub(crate) use spliced::{common_end, common_start};
pub use stack::Stack;
pub(crate) use stack::{Found, Pack};
pub use standard::BuiltInGame;
pub(crate) use standard::files_under;
pub(crate) use watch::Watch;
