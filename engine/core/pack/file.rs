//! The packs' files, and the normal form of their paths.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::{fmt, io};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use unicode_normalization::UnicodeNormalization;

use super::patch::Patch;
use super::spliced::Spliced;
use super::stored::{Stored, crc_of};
use crate::core::data::{DataError, Digest, Value};

/// Text files up to so many bytes are read with the pack.
const SMALL_TEXT: u64 = 32 << 10;
const TEXT_EXTENSIONS: [&str; 16] = [
    "toml", "lua", "luau", "json", "csv", "tsv", "txt", "ftl", "glsl", "frag", "vert", "tmx", "tmj", "tsx", "tsj", "tx",
];

/// The contents of a file. Cloning shares them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bytes(pub(super) Arc<Vec<u8>>);

impl Bytes {
    /// Copies them only if they are shared.
    pub fn into_vec(self) -> Vec<u8> {
        Arc::unwrap_or_clone(self.0)
    }
}

impl std::ops::Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

/// One version of one file of a pack. Cloning shares its contents.
#[derive(Clone)]
pub struct File {
    /// From the pack's root, with `/`, as the author spelled it.
    pub path: String,
    pub(super) contents: Contents,
}

#[derive(Clone)]
pub(super) enum Contents {
    /// With their hash.
    InMemory(Bytes, u64),
    Spliced(Arc<Spliced>),
    Stored(Arc<Stored>),
    Patch(Arc<Patch>),
}

impl File {
    /// A file that is held in memory.
    pub fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> File {
        File::of(path.into(), Bytes(Arc::new(bytes.into())))
    }

    pub(crate) fn of(path: String, bytes: Bytes) -> File {
        let hash = xxhash_rust::xxh3::xxh3_64(&bytes);
        File { path, contents: Contents::InMemory(bytes, hash) }
    }

    /// The same contents under another path.
    pub(crate) fn at(&self, path: &str) -> File {
        File { path: path.to_owned(), contents: self.contents.clone() }
    }

    /// Its contents, which may have to come from the disk.
    pub fn read(&self) -> io::Result<Bytes> {
        match &self.contents {
            Contents::InMemory(bytes, _) => Ok(bytes.clone()),
            Contents::Spliced(spliced) => Ok(spliced.read()),
            Contents::Stored(stored) => stored.read(),
            Contents::Patch(_) => Ok(Bytes::default()),
        }
    }

    /// In bytes.
    pub fn size(&self) -> u64 {
        match &self.contents {
            Contents::InMemory(bytes, _) => bytes.len() as u64,
            Contents::Spliced(spliced) => spliced.size,
            Contents::Stored(stored) => stored.size(),
            Contents::Patch(_) => 0,
        }
    }

    /// Of its contents, which are read if they never were; 0 if they cannot be.
    pub fn hash(&self) -> u64 {
        match &self.contents {
            Contents::InMemory(_, hash) => *hash,
            Contents::Spliced(spliced) => spliced.hash,
            Contents::Stored(stored) => stored.hash().unwrap_or(0),
            Contents::Patch(patch) => patch.hash,
        }
    }

    /// Whether it is of those that are always read with their pack.
    pub(crate) fn is_read_at_once(&self) -> bool {
        is_read_at_once(&self.path, self.size())
    }

    /// Of its contents, and the same in a folder, a zip or the program. A large file in a zip is not read for it.
    pub(crate) fn checksum(&self) -> u64 {
        let sum = match &self.contents {
            _ if self.is_read_at_once() => return self.hash(),
            Contents::InMemory(bytes, _) => crc_of(bytes),
            Contents::Spliced(spliced) => crc_of(&spliced.read()),
            Contents::Stored(stored) => stored.crc(),
            Contents::Patch(patch) => return patch.hash,
        };
        Digest(self.size()).word(sum.into()).0
    }

    /// As [`File::checksum`], but of a file that is not text only the size counts, so that saving reads no picture or
    /// sound.
    pub(crate) fn fingerprint(&self) -> u64 {
        let counts = self.is_read_at_once() || is_text(&self.path.to_lowercase());
        if counts { self.checksum() } else { Digest(self.size()).word(0).0 }
    }
}

fn is_text(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| TEXT_EXTENSIONS.contains(&extension))
}

/// Scripts, scenes and the like are needed to open a game. Small texts cost little, and so have a last good version
/// even before they are used.
pub(super) fn is_read_at_once(path: &str, size: u64) -> bool {
    let path = path.to_lowercase();
    let is_within = |folders: &[&str]| path.split('/').any(|part| folders.contains(&part));
    let is_needed = path.ends_with(".lua")
        || path.ends_with(".luau")
        || path.ends_with(".toml") && is_within(&["scenes", "prefabs"]);
    is_needed || is_text(&path) && size <= SMALL_TEXT
}

impl PartialEq for File {
    fn eq(&self, other: &File) -> bool {
        self.path == other.path
            && match (&self.contents, &other.contents) {
                (Contents::Stored(own), Contents::Stored(theirs)) => own.is_same(theirs),
                _ => self.size() == other.size() && self.hash() == other.hash(),
            }
    }
}

impl fmt::Debug for File {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?} of {} bytes", self.path, self.size())
    }
}

/// A replay holds a file's path, bytes and hash. One that went before it was ever read is empty there.
impl Serialize for File {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.path, &*self.read().unwrap_or_default(), self.hash()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for File {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<File, D::Error> {
        <(String, Vec<u8>, u64)>::deserialize(deserializer).map(|(path, bytes, _)| File::new(path, bytes))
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
