//! Files that stay on disk until they are asked for.
//!
//! Such a file is whatever its first reading finds, and every later reading gives the same bytes or fails. So a
//! rewind or a last good version never sees a newer file under an older one's name.

use std::fs;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::SystemTime;

use xxhash_rust::xxh3::xxh3_64;

use super::Bytes;
use super::archive::Archive;
use super::spool::{Backup, Spool};
use crate::core::lock;

const MAX_FILE_BYTES: u64 = 256 << 20;

pub(super) enum Origin {
    /// The path has no links in it.
    Loose {
        path: PathBuf,
        modified: Option<SystemTime>,
    },
    Zipped {
        archive: Archive,
        index: usize,
        crc: u32,
    },
}

pub(super) struct Stored {
    origin: Origin,
    /// As it was listed.
    size: u64,
    /// Where a copy goes, if this version must outlast an edit of the file.
    spool: Option<Arc<Spool>>,
    first: OnceLock<Result<Reading, String>>,
    /// The bytes, for as long as someone holds them.
    open: Mutex<Weak<Vec<u8>>>,
    crc: OnceLock<u32>,
}

#[derive(Clone)]
struct Reading {
    hash: u64,
    size: u64,
    copy: Option<Backup>,
}

impl Stored {
    pub(super) fn new(origin: Origin, size: u64, spool: Option<Arc<Spool>>) -> Stored {
        Stored { origin, size, spool, first: OnceLock::new(), open: Mutex::default(), crc: OnceLock::new() }
    }

    fn reading(&self) -> Option<&Reading> {
        self.first.get()?.as_ref().ok()
    }

    pub(super) fn size(&self) -> u64 {
        self.reading().map_or(self.size, |reading| reading.size)
    }

    pub(super) fn read(&self) -> io::Result<Bytes> {
        self.read_like(None)
    }

    /// If it turns out to be the same as `twin`, the two share one copy.
    fn read_like(&self, twin: Option<&Reading>) -> io::Result<Bytes> {
        let mut open = lock(&self.open);
        if let Some(bytes) = open.upgrade() {
            return Ok(Bytes(bytes));
        }
        let bytes = match self.first.get() {
            Some(Ok(Reading { copy: Some(copy), .. })) => copy.read()?,
            Some(Ok(reading)) => (Some(self.origin.read(self.size)?).filter(|bytes| xxh3_64(bytes) == reading.hash))
                .ok_or_else(|| io::Error::other("it has changed on disk since the game first read it"))?,
            Some(Err(why)) => return Err(io::Error::other(why.clone())),
            None => {
                let bytes = self.origin.read(self.size);
                let reading = bytes.as_ref().map_err(ToString::to_string).map(|bytes| {
                    let hash = xxh3_64(bytes);
                    let shared = twin.filter(|twin| twin.hash == hash).and_then(|twin| twin.copy.clone());
                    let copy = shared.or_else(|| Some(self.spool.as_ref()?.keep(bytes)));
                    Reading { hash, size: bytes.len() as u64, copy }
                });
                _ = self.first.set(reading);
                bytes?
            }
        };
        let bytes = Arc::new(bytes);
        *open = Arc::downgrade(&bytes);
        Ok(Bytes(bytes))
    }

    /// `None` if it cannot be read.
    pub(super) fn hash(&self) -> Option<u64> {
        self.hash_like(None)
    }

    fn hash_like(&self, twin: Option<&Reading>) -> Option<u64> {
        if self.first.get().is_none() {
            _ = self.read_like(twin);
        }
        self.reading().map(|reading| reading.hash)
    }

    /// The CRC-32 that a zip lists for it.
    pub(super) fn crc(&self) -> u32 {
        *self.crc.get_or_init(|| match self.origin {
            Origin::Zipped { crc, .. } => crc,
            _ if self.first.get().is_some() => self.read().map_or(0, |bytes| crc_of(&bytes)),
            _ => self.origin.read(self.size).map_or(0, |bytes| crc_of(&bytes)),
        })
    }

    /// Two files that nothing has read are told apart by their listings alone.
    pub(super) fn is_same(&self, other: &Stored) -> bool {
        if std::ptr::eq(self, other) {
            return true;
        }
        if self.size() != other.size() {
            return false;
        }
        match (self.first.get().or(other.first.get()), &self.origin, &other.origin) {
            (Some(Err(_)), ..) => false,
            (Some(Ok(reading)), ..) => [self, other].iter().all(|it| it.hash_like(Some(reading)) == Some(reading.hash)),
            (None, Origin::Zipped { crc, .. }, Origin::Zipped { crc: theirs, .. }) => crc == theirs,
            (None, Origin::Loose { modified, .. }, Origin::Loose { modified: theirs, .. }) => modified == theirs,
            (None, ..) => false,
        }
    }
}

impl Origin {
    /// `listed` is the size that the folder or the zip gave.
    pub(super) fn read(&self, listed: u64) -> io::Result<Vec<u8>> {
        match self {
            Origin::Zipped { archive, index, .. } => read_limited(archive.clone().by_index(*index)?, listed),
            // Something else may have taken its place since the listing.
            Origin::Loose { path, .. } if path.canonicalize()? != *path || !path.is_file() => {
                Err(io::Error::other("it is no longer a file inside the pack"))
            }
            Origin::Loose { path, .. } => {
                let file = fs::File::open(path)?;
                read_limited(&file, file.metadata()?.len())
            }
        }
    }
}

pub(super) fn crc_of(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

pub(super) fn check_file_size(size: u64) -> io::Result<()> {
    match size > MAX_FILE_BYTES {
        true => Err(io::Error::other(format!("a file may have {} MB; this has {}", MAX_FILE_BYTES >> 20, size >> 20))),
        false => Ok(()),
    }
}

/// Keeps no more than `stated` bytes, whatever the source turns out to hold.
fn read_limited(source: impl Read, stated: u64) -> io::Result<Vec<u8>> {
    check_file_size(stated)?;
    let mut bytes = Vec::with_capacity(stated as usize + 1);
    // A zip's entry checks its CRC only when it is read to its end.
    source.take(stated + 1).read_to_end(&mut bytes)?;
    bytes.truncate(stated as usize);
    Ok(bytes)
}
