//! A pack in a temporary folder.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use tallow::Registry;
use tallow::game::{Layout, Options};
use tallow::internal::pack::Disk;

/// For a game that does much in one tick, which an unoptimised engine on a slow machine would stop as an endless loop.
pub const UNHURRIED: (&str, &str) = ("pack.toml", "name = 'game'\nscript_seconds = 60");

/// A game's folder. It starts with a `pack.toml` and an empty `scenes/main.toml`.
pub struct Pack {
    pub(super) scratch: Arc<tempfile::TempDir>,
}

impl Pack {
    pub fn new(files: &[(&str, &str)]) -> Pack {
        let pack = Pack { scratch: Arc::new(tempfile::tempdir().unwrap()) };
        pack.write("pack.toml", "name = \"game\"\nversion = \"1.0.0\"\nformat = 1\n");
        pack.write("scenes/main.toml", "# nothing\n");
        files.iter().for_each(|(path, text)| pack.write(path, text));
        pack
    }

    pub fn root(&self) -> PathBuf {
        self.scratch.path().join("game")
    }

    /// A path outside the pack, which goes when the pack does.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    /// Replaces text in a file, where it must be.
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.root().join(path)).unwrap();
        assert!(text.contains(old), "{path} has no {old:?}");
        self.write(path, text.replace(old, new));
    }

    pub fn layout(&self) -> Layout {
        Layout::of(self.root())
    }

    pub fn options(&self) -> Options {
        Options { layout: self.layout(), saves: Some(self.beside("saves")), history: true, ..Options::default() }
    }
}

/// A reader of packs for the standard systems.
pub fn disk(layout: Layout) -> Disk {
    Registry::standard().disk(layout)
}
