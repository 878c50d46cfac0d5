//! A pack's zip. It is held open, so that its entries can be read later and on any thread, even after another file has
//! taken its name.

use std::fs;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::clean_path;
use crate::core::lock;

pub(super) type Archive = zip::ZipArchive<Reader>;

/// Each clone has a position of its own.
#[derive(Clone)]
pub(super) struct Reader {
    file: Arc<Mutex<(BufReader<fs::File>, Option<u64>)>>,
    position: u64,
    length: u64,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (file, position) = &mut *lock(&self.file);
        if position.take() != Some(self.position) {
            file.seek(SeekFrom::Start(self.position))?;
        }
        let count = file.read(buffer)?;
        self.position += count as u64;
        *position = Some(self.position);
        Ok(count)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// A file in a zip, as its directory lists it.
pub(super) struct Listed {
    /// From the pack's root.
    pub path: String,
    pub index: usize,
    pub size: u64,
    pub crc: u32,
}

pub(super) fn open(path: &Path) -> io::Result<Archive> {
    let file = fs::File::open(path)?;
    let length = file.metadata()?.len();
    let reader = Reader { file: Arc::new(Mutex::new((BufReader::new(file), None))), position: 0, length };
    let unreadable = |error| format!("this is neither a pack's folder nor a zip that can be read: {error}");
    Archive::new(reader).map_err(|error| io::Error::other(unreadable(error)))
}

/// People zip the folder as often as its contents, so the pack's root is wherever the topmost `pack.toml` is.
pub(super) fn list(archive: &Archive, is_wanted: impl Fn(&str) -> bool) -> io::Result<Vec<Listed>> {
    let mut wanted = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index)?;
        // The zips of macOS have UTF-8 names without the flag that says so.
        let name = str::from_utf8(entry.name_raw()).map_or_else(|_| entry.name(), |name| Ok(name.into()))?;
        let path = clean_path("", &name).map_err(io::Error::other)?;
        if entry.is_file() && is_wanted(&path) {
            wanted.push(Listed { path, index, size: entry.size(), crc: entry.crc32() });
        }
    }
    let manifests = wanted.iter().filter(|it| format!("/{}", it.path).to_lowercase().ends_with("/pack.toml"));
    let root = manifests.map(|it| it.path[..it.path.len() - "pack.toml".len()].to_owned()).min_by_key(String::len);
    let root = root.ok_or_else(|| io::Error::other("this zip has no pack.toml"))?;
    Ok(wanted
        .into_iter()
        .filter_map(|it| Some(Listed { path: it.path.strip_prefix(&root)?.to_owned(), ..it }))
        .collect())
}
