//! The file that a recording goes to. It replaces nothing but an earlier recording, and that only once it is whole.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

pub(super) struct Output {
    file: File,
    /// Where `file` is and where it is to go, while an earlier recording has that place.
    draft: Option<(PathBuf, PathBuf)>,
    /// Play has begun, so the draft is worth keeping if the program crashes.
    pub has_ticks: bool,
}

impl Output {
    /// A file that is in the way must begin with `magic`, as far as it goes.
    pub(crate) fn create(path: &Path, magic: &[u8]) -> io::Result<Output> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        if !fs::metadata(path).is_ok_and(|earlier| earlier.is_file() && earlier.len() > 0) {
            return Ok(Output { file: File::create(path)?, draft: None, has_ticks: false });
        }
        // Opening it for writing keeps a read-only recording from being replaced.
        let (earlier, mut start) = (File::options().read(true).write(true).open(path)?, Vec::new());
        (&earlier).take(magic.len() as u64).read_to_end(&mut start)?;
        if !magic.starts_with(&start) {
            return Err(io::Error::other("a file that is not a replay is there; give another name"));
        }
        let path = path.canonicalize()?;
        let mut prefix = path.file_name().unwrap_or_default().to_owned();
        prefix.push(".");
        let mut drafts = tempfile::Builder::new();
        let (file, draft) =
            drafts.prefix(&prefix).suffix(".part").tempfile_in(path.parent().unwrap_or(&path))?.keep()?;
        let output = Output { file, draft: Some((draft, path)), has_ticks: false };
        output.file.set_permissions(earlier.metadata()?.permissions()).map(|()| output)
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)
    }

    pub(crate) fn replaces_another(&self) -> bool {
        self.draft.is_some()
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        if let Some((draft, path)) = &self.draft {
            self.file.sync_all()?;
            fs::rename(draft, path)?;
            self.draft = None;
        }
        Ok(())
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        if let Some((draft, _)) = self.draft.as_ref().filter(|_| !(self.has_ticks && std::thread::panicking())) {
            _ = fs::remove_file(draft);
        }
    }
}
