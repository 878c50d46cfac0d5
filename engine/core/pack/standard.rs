//! The files that come with the engine.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::{File, Files, path_key};

static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/scripts");

/// A game inside the program. The program's own crate embeds it, so that editing it rebuilds no library.
#[derive(Clone, Copy, Debug)]
pub struct BuiltInGame {
    /// Where the checkout has it. A program that runs from there reads that, and follows its edits.
    pub folder: &'static str,
    /// Its files, as they were when the program was built.
    pub embedded: &'static Dir<'static>,
}

impl BuiltInGame {
    pub(super) fn files(self) -> Vec<File> {
        files_under(self.embedded)
    }
}

/// A folder of the checkout that this program was built in, if it is run from there.
pub(super) fn in_checkout(folder: &str) -> Option<PathBuf> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
    let inside = std::env::current_exe().is_ok_and(|program| program.starts_with(checkout));
    Some(checkout.join(folder)).filter(|folder| inside && folder.is_dir())
}

pub(super) fn embedded_scripts() -> Vec<File> {
    files_under(&SCRIPTS)
}

pub(crate) fn files_under(top: &Dir) -> Vec<File> {
    let (mut files, mut folders) = (Vec::new(), vec![top]);
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        files.extend(folder.files().map(|file| {
            let path = file.path().strip_prefix(top.path()).unwrap_or(file.path());
            File::new(path.to_string_lossy().replace('\\', "/"), file.contents())
        }));
    }
    files
}

/// The standard pack keeps its Lua at its root, where a game has it in `scripts/`.
pub(super) fn as_standard(files: impl IntoIterator<Item = File>) -> Files {
    let moved = files.into_iter().map(|file| match file.path.ends_with(".lua") && !file.path.contains('/') {
        true => File { path: format!("scripts/{}", file.path), ..file },
        false => file,
    });
    moved.map(|file| (path_key(&file.path), file)).collect()
}
