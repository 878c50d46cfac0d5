//! Copies of the files that a game has read, kept in a temporary file. An edit writes over the original, and a
//! rewind, a replay or a last good version may still need it after it has been dropped from memory.

use std::fs;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use crate::core::lock;

/// Its file is made on first use, has no name, and goes with the last [`Backup`].
#[derive(Default)]
pub(super) struct Spool(Mutex<Option<fs::File>>);

#[derive(Clone)]
pub(super) enum Backup {
    Spooled {
        spool: Arc<Spool>,
        start: u64,
        size: usize,
    },
    /// The disk had no room for it.
    InMemory(Arc<[u8]>),
}

impl Spool {
    pub(super) fn keep(self: &Arc<Spool>, bytes: &[u8]) -> Backup {
        match self.append(bytes) {
            Ok(start) => Backup::Spooled { spool: self.clone(), start, size: bytes.len() },
            Err(_) => Backup::InMemory(bytes.into()),
        }
    }

    fn append(&self, bytes: &[u8]) -> io::Result<u64> {
        let mut slot = lock(&self.0);
        let file = match &mut *slot {
            Some(file) => file,
            // On many systems the temporary folder is itself in memory.
            None => slot.insert(match dirs::cache_dir().map(tempfile::tempfile_in) {
                Some(Ok(file)) => file,
                _ => tempfile::tempfile()?,
            }),
        };
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes).map(|()| start).inspect_err(|_| _ = file.set_len(start))
    }
}

impl Backup {
    pub(super) fn read(&self) -> io::Result<Vec<u8>> {
        match self {
            Backup::InMemory(bytes) => Ok(bytes.to_vec()),
            Backup::Spooled { spool, start, size } => {
                let (mut slot, mut bytes) = (lock(&spool.0), vec![0; *size]);
                let file = slot.as_mut().ok_or(io::ErrorKind::NotFound)?;
                file.seek(SeekFrom::Start(*start))?;
                file.read_exact(&mut bytes).map(|()| bytes)
            }
        }
    }
}
