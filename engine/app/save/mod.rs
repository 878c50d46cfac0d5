//! Save files. One is a header, then the compressed state:
//!
//! | bytes | |
//! |---|---|
//! | 8 | `TALLOWSV` |
//! | 4 | the save format, little-endian |
//! | 8 | XXH3 of all that follows, exclusive-or that of the format's four bytes |
//! | rest | an LZ4 block, after its 4-byte length, of the game's name and a [`SavedState`] in postcard |
//!
//! Postcard writes no field names, so any change to a type inside `SavedState` needs a new format, with the old
//! types kept to migrate from. Components are not such types: they are written as tables of named fields.
//!
//! Formats 1 and 2 hold a [`SavedStateV2`]. They differ only in the bytes of Lua's state, which tell their own format:
//! see `script/graph`.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::core::data::DataError;
use crate::simulation::{SavedState, SavedStateV2};

/// The format that this build writes, and the newest that it reads.
const SAVE_FORMAT: u32 = 3;
const MAGIC: &[u8; 8] = b"TALLOWSV";
/// The largest save or replay, packed or unpacked.
pub(crate) const MAX_BYTES: usize = 1 << 30;

/// Where a game keeps its saves unless told otherwise.
pub(crate) fn default_folder(game: &str) -> PathBuf {
    dirs::data_dir().unwrap_or_default().join("tallow").join(file_stem(&game.to_lowercase()))
}

/// The file of a save.
pub fn slot_path(folder: &Path, slot: &str) -> PathBuf {
    folder.join(format!("{}.save", file_stem(slot)))
}

/// Whether Windows takes a file of this name, with any extension, for a device.
pub(crate) fn is_device_name(name: &str) -> bool {
    let name = name.trim_end().to_lowercase();
    let port = name.strip_prefix("com").or(name.strip_prefix("lpt"));
    ["con", "prn", "aux", "nul"].contains(&name.as_str())
        || port.is_some_and(|it| it.chars().count() == 1 && it.chars().all(char::is_numeric))
}

/// No slot or pack has a `+` in its name.
fn file_stem(name: &str) -> String {
    if cfg!(windows) && is_device_name(name) { format!("{name}+") } else { name.to_owned() }
}

pub(crate) fn slot_of(file_stem: &str) -> &str {
    file_stem.strip_suffix('+').filter(|slot| cfg!(windows) && is_device_name(slot)).unwrap_or(file_stem)
}

pub(crate) fn pack(value: &impl Serialize) -> io::Result<Vec<u8>> {
    let plain = postcard::to_stdvec(value).map_err(io::Error::other)?;
    let fits = plain.len() <= MAX_BYTES;
    fits.then(|| lz4_flex::compress_prepend_size(&plain)).ok_or_else(|| io::Error::other("the state is over 1 GB"))
}

/// `room` is how many more bytes the file may unpack to.
pub(crate) fn unpack<T: DeserializeOwned>(packed: &[u8], room: &mut usize) -> Option<T> {
    postcard::from_bytes(&decompress(packed, room)?).ok()
}

pub(crate) fn decompress(packed: &[u8], room: &mut usize) -> Option<Vec<u8>> {
    let (size, block) = lz4_flex::block::uncompressed_size(packed).ok()?;
    // LZ4 packs at most 255 to 1, so a larger claim is refused before any memory is taken.
    *room = room.checked_sub(size).filter(|_| size <= block.len() * 256)?;
    lz4_flex::decompress(block, size).ok()
}

pub(crate) fn checksum(format: u32, body: &[u8]) -> u64 {
    xxh3_64(body) ^ xxh3_64(&format.to_le_bytes())
}

/// Reads a whole save or replay, checks its first bytes, and returns its format and the rest.
pub(crate) fn read_file(path: &Path, magic: &[u8; 8], what: &str, newest: u32) -> Result<(u32, Vec<u8>), DataError> {
    let mut bytes = Vec::new();
    let read = fs::File::open(path).and_then(|file| match file.metadata()?.len() > MAX_BYTES as u64 {
        true => Err(io::Error::other("it is over 1 GB")),
        false => file.take(MAX_BYTES as u64).read_to_end(&mut bytes),
    });
    read.map_err(|error| DataError::new(error.to_string()))?;
    let header = bytes.strip_prefix(magic).and_then(|rest| rest.split_first_chunk());
    let (format, rest) =
        header.ok_or_else(|| DataError::new(format!("it is not a {what}, or its start is damaged")))?;
    match u32::from_le_bytes(*format) {
        format if format > newest => Err(DataError::new(format!(
            "it has {what} format {format}, which needs a newer Tallow; this one reads {newest}"
        ))),
        format => Ok((format, rest.to_vec())),
    }
}

/// Writes beside the file and renames, so that whatever happens meanwhile, an earlier file stays whole. The new
/// one has its permissions.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // One fixed name, so that what a killed process leaves is written over by the next save.
    let draft = path.with_added_extension("part");
    let written = fs::File::create(&draft).and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()));
    let inherit = |()| fs::metadata(path).map_or(Ok(()), |earlier| fs::set_permissions(&draft, earlier.permissions()));
    written.and_then(inherit).and_then(|()| fs::rename(&draft, path)).inspect_err(|_| _ = fs::remove_file(&draft))?;
    // The new name outlasts a power cut only once its folder is on disk. Not every system can open a folder.
    _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// A file of its first bytes, its format in 4, a checksum in 8, and a packed value.
pub(crate) fn write_checked(path: &Path, magic: &[u8; 8], format: u32, value: &impl Serialize) -> io::Result<()> {
    let body = pack(value)?;
    write_atomically(path, &[&magic[..], &format.to_le_bytes(), &checksum(format, &body).to_le_bytes(), &body].concat())
}

/// The format of such a file, and its value, still packed.
pub(crate) fn read_checked(path: &Path, magic: &[u8; 8], what: &str, newest: u32) -> Result<(u32, Vec<u8>), DataError> {
    let (format, mut rest) = read_file(path, magic, what, newest)?;
    match rest.split_first_chunk().is_some_and(|(sum, body)| u64::from_le_bytes(*sum) == checksum(format, body)) {
        true => Ok((format, rest.split_off(size_of::<u64>()))),
        false => Err(DataError::new("it is damaged: cut short or changed, so its checksum is wrong")),
    }
}

pub(crate) fn write(path: &Path, game: &str, state: &SavedState) -> io::Result<()> {
    write_checked(path, MAGIC, SAVE_FORMAT, &(game, state))
}

pub(crate) fn read(path: &Path, game: &str) -> Result<SavedState, DataError> {
    let (format, ref body) = read_checked(path, MAGIC, "save", SAVE_FORMAT)?;
    let unpacked = match format {
        ..=2 => unpack::<(String, SavedStateV2)>(body, &mut { MAX_BYTES }).map(|(game, old)| (game, old.into())),
        _ => unpack(body, &mut { MAX_BYTES }),
    };
    let (saved_by, state): (String, SavedState) =
        unpacked.ok_or_else(|| DataError::new("it is damaged: its contents cannot be read"))?;
    match saved_by.to_lowercase() == game.to_lowercase() {
        true => Ok(state),
        false => Err(DataError::new(format!("it is a save of \"{saved_by}\", not of \"{game}\""))),
    }
}
