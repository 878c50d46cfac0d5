//! Assets: pack files decoded on first use and shared as `Arc`s. A reload makes a new [`Assets`], which hands out
//! the same `Arc` for whatever did not change and the last good one for whatever no longer loads, so a cache
//! elsewhere (GPU objects, say) only has to compare pointers.
//!
//! Asking for an asset always gives it, and waits if it must. Loading on other threads and dropping what is unused
//! only change how long that takes.

mod batch;
mod decoder;
mod early;
mod finder;
mod loader;
mod memory;
mod reference;
mod store;

use std::any::Any;
use std::sync::Arc;

pub(crate) use batch::Batch;
pub use loader::Loader;
pub(crate) use memory::Version;
pub use reference::Ref;
pub use store::Assets;

use crate::core::data::{DataError, Diagnostic, Kind, Value};
use crate::core::pack::Document;

/// Something made from a pack's files.
pub trait Asset: Any + Send + Sync + Sized {
    /// What messages call it: "image", "particle type".
    const KIND: &'static str;
    /// With a folder, `"fire"` names `folder/fire.toml`, and the folder is checked at the start. Without one,
    /// the name is a path from the pack's root or from one of its resource folders.
    const FOLDER: &'static str = "";
    /// For a type that has only one file, such as `input.toml`: its path. It loads at the start.
    const FILE: &'static str = "";
    /// In lower case.
    const EXTENSIONS: &'static [&'static str];
    /// Its extensions are those of other types too. So a name must have one, and a file is of this type only when
    /// something asks for it as such.
    const IS_GENERIC: bool = false;
    /// The record that its TOML file is, for the reference and the schemas.
    const KEYS: Option<fn() -> Kind> = None;
    /// It is dropped from memory when nothing uses it, and [`Asset::load`] makes it again when it is next asked for.
    const IS_DROPPABLE: bool = false;
    /// For a type with a folder that rules may change: the keys that its file amounts to, with every default.
    #[doc(hidden)]
    const FOR_RULES: Option<Completion> = None;

    /// Decodes it, on any thread. This runs again whenever a file that it read through the `loader` changes.
    fn load(loader: &Loader) -> Result<Self, Diagnostic>;
}

type Completion = fn(&Document) -> Result<Value, DataError>;

pub(crate) type Shared = Arc<dyn Any + Send + Sync>;

/// An asset's kind, and its name as written.
pub(crate) type Named = (&'static str, String);

/// An [`Asset`] type, for code that knows it only by its kind.
#[derive(Clone, Copy)]
pub struct AssetType {
    pub kind: &'static str,
    pub folder: &'static str,
    pub file: &'static str,
    pub extensions: &'static [&'static str],
    pub is_generic: bool,
    pub keys: Option<fn() -> Kind>,
    pub is_droppable: bool,
    pub(crate) for_rules: Option<Completion>,
    load: fn(&Loader) -> Result<Shared, Diagnostic>,
}

impl AssetType {
    pub fn of<T: Asset>() -> AssetType {
        let load = |loader: &Loader| T::load(loader).map(|asset| Arc::new(asset) as Shared);
        AssetType {
            kind: T::KIND,
            folder: T::FOLDER,
            file: T::FILE,
            extensions: T::EXTENSIONS,
            is_generic: T::IS_GENERIC,
            keys: T::KEYS,
            is_droppable: T::IS_DROPPABLE,
            for_rules: T::FOR_RULES,
            load,
        }
    }

    /// Whether its assets have a folder or a file of their own.
    pub fn has_own_place(&self) -> bool {
        !self.folder.is_empty() || !self.file.is_empty()
    }

    /// The name of the asset in the file at `path`, if that is one of this type.
    pub fn name_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        if !self.file.is_empty() {
            return Some(path).filter(|path| *path == self.file);
        }
        let (stem, _) = path.rsplit_once('.').filter(|(_, extension)| self.extensions.contains(extension))?;
        if self.folder.is_empty() { Some(path) } else { stem.strip_prefix(self.folder)?.strip_prefix('/') }
    }
}
