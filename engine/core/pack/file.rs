//! The packs' files in memory, and the normal form of their paths.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::core::data::{DataError, Value};

/// One file of a pack, held in memory. Cloning shares the bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct File {
    /// From the pack's root, with `/`, as the author spelled it.
    pub path: String,
    /// Its contents.
    pub bytes: Arc<[u8]>,
    /// Of its contents.
    pub hash: u64,
}

impl File {
    /// Works out the hash.
    pub fn new(path: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> File {
        let bytes = bytes.into();
        File { path: path.into(), hash: xxhash_rust::xxh3::xxh3_64(&bytes), bytes }
    }
}

impl PartialEq for File {
    fn eq(&self, other: &File) -> bool {
        self.hash == other.hash && self.path == other.path
    }
}

/// A pack's files by their [`path_key`].
pub(crate) type Files = BTreeMap<String, File>;

/// The files of every pack in play, not yet put in order, by where each pack was found: [`Sources::STANDARD`],
/// [`Sources::GAME`], or `mods/` and a mod's folder or zip name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sources(pub BTreeMap<String, Arc<Files>>);

impl Sources {
    /// The place of the pack that comes with the engine.
    pub const STANDARD: &str = "standard";
    /// The place of the game's own pack.
    pub const GAME: &str = "game";

    /// Adds or replaces a file.
    pub fn put(&mut self, place: &str, file: File) {
        Arc::make_mut(self.0.entry(place.to_owned()).or_default()).insert(path_key(&file.path), file);
    }

    /// Removes a file, and with its last file the pack.
    pub fn remove(&mut self, place: &str, path: &str) {
        if let Some(files) = self.0.get_mut(place) {
            Arc::make_mut(files).remove(&path_key(path));
            if files.is_empty() {
                self.0.remove(place);
            }
        }
    }
}

/// What a path is looked up by: in lower case, and with its accents composed. A pack made on Windows, which ignores
/// case, or on macOS, which may store `ü` as two characters, must mean the same on Linux.
pub(crate) fn path_key(path: &str) -> String {
    composed(path.to_lowercase())
}

fn composed(text: String) -> String {
    if text.is_ascii() { text } else { text.nfc().collect() }
}

/// Turns a path as someone typed it, relative to the folder `base`, into a path from the pack's root.
pub(crate) fn clean_path(base: &str, typed: &str) -> Result<String, DataError> {
    let outside = || DataError::expected("a path inside the pack", &Value::from(typed));
    if typed.starts_with(['/', '\\']) || typed.contains(':') {
        return Err(outside());
    }
    let mut parts = Vec::new();
    for part in base.split('/').chain(typed.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop().ok_or_else(outside)?,
            _ => parts.push(part),
        }
    }
    Ok(composed(parts.join("/")))
}
