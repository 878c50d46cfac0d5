//! The file of what scripts remember apart from any save. It is framed and packed as a save is.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::app::save;
use crate::app::settings::store;
use crate::core::data::{DataError, Diagnostic, Value};
use crate::core::state::Store;

const FORMAT: u32 = 1;
const MAGIC: &[u8; 8] = b"TALLOWST";
/// The fewest steps from one write to the next. Each waits for the disk, and a script may remember on every tick.
const STEPS_A_WRITE: u32 = 30;

pub(super) struct StoreFile {
    pub path: PathBuf,
    pub store: Store,
    /// It could not be read, so it is set aside before a new one is written.
    is_damaged: bool,
    needs_write: bool,
    /// Steps until it may be written again.
    rest: u32,
}

impl StoreFile {
    pub(super) fn open(folder: &Path, diagnostics: &mut Vec<Diagnostic>) -> StoreFile {
        let path = folder.join("store.bin");
        let read = if path.exists() { read(&path) } else { Ok(Store::new()) };
        let warn = |error| Diagnostic::warning(format!("{}: {error}; this is ignored", path.display()));
        diagnostics.extend(read.as_ref().err().map(warn));
        StoreFile { path, is_damaged: read.is_err(), store: read.unwrap_or_default(), needs_write: false, rest: 0 }
    }

    pub(super) fn set(&mut self, pack: String, key: String, value: Value) {
        self.needs_write |= store::put(&mut self.store, pack, key, value);
    }

    /// Runs after each step. What failed to be written is tried again with the next change.
    pub(super) fn write_if_due(&mut self, is_last: bool) -> io::Result<()> {
        self.rest = self.rest.saturating_sub(1);
        if !self.needs_write || (self.rest > 0 && !is_last) {
            return Ok(());
        }
        (self.needs_write, self.rest) = (false, STEPS_A_WRITE);
        if self.is_damaged && self.path.exists() {
            fs::rename(&self.path, self.path.with_added_extension("damaged"))?;
        }
        self.is_damaged = false;
        save::write_checked(&self.path, MAGIC, FORMAT, &self.store)
    }
}

fn read(path: &Path) -> Result<Store, DataError> {
    let (_, body) = save::read_checked(path, MAGIC, "store", FORMAT)?;
    save::unpack(&body, &mut { save::MAX_BYTES }).ok_or_else(|| DataError::new("it is damaged"))
}
