//! Scenes and prefabs, from their files to checked [`Blueprint`]s. Behaviours appear here only as names and plain
//! values, and systems only as the checks that they registered.

mod behaviour;
mod blueprint;
mod builder;
mod check;
mod data_file;
mod draft;
mod inputs;
mod library;
mod parents;
mod rules;
mod scene;
mod scene_builder;
mod spreadsheet;

pub(crate) use behaviour::Behaviour;
pub(crate) use blueprint::{Blueprint, Link, Part};
pub(crate) use builder::{KEYS as ENTITY_KEYS, outer};
pub use check::{BlueprintCheck, Parts};
pub(crate) use data_file::DataFile;
pub(crate) use library::Library;
pub(crate) use rules::{Catalog, Edit as RuleEdit, View};
pub(crate) use scene::Scene;

use std::sync::Arc;

use crate::core::asset::{Asset, Loader};
use crate::core::data::{Data, DataError, Diagnostic, Kind};
use crate::core::pack::{Document, path_key};
use crate::core::world::{Declaration, DeclarationFile};

/// `prefabs/NAME.toml`, as written.
pub(crate) struct Prefab(pub(crate) Arc<Document>);

impl Prefab {
    /// Its file without what some mods say in it.
    fn without(&self, mods: &[String]) -> Arc<Document> {
        if mods.is_empty() { self.0.clone() } else { Arc::new(self.0.without(mods)) }
    }
}

impl Asset for Prefab {
    const KIND: &'static str = "prefab";
    const FOLDER: &'static str = "prefabs";
    const EXTENSIONS: &'static [&'static str] = &["toml"];

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        loader.merged().map(Arc::new).map(Prefab)
    }
}

impl Asset for Declaration {
    const KIND: &'static str = "component";
    const FOLDER: &'static str = "components";
    const EXTENSIONS: &'static [&'static str] = &["toml"];
    const KEYS: Option<fn() -> Kind> = Some(DeclarationFile::kind);

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let path = path_key(&loader.file().file.path);
        let name = &path["components/".len()..path.len() - ".toml".len()];
        let document = loader.document()?;
        let declaration = match name {
            _ if builder::KEYS.contains(&name) || behaviour::RESERVED.contains(&name) => {
                Err(DataError::new(format!("every entity has \"{name}\"; give the file another name")))
            }
            _ if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') => {
                Err(DataError::expected("a file name of letters, digits and _", &name.into()))
            }
            _ => Declaration::read(name, &document.value),
        };
        declaration.map_err(|error| document.blame(&error))
    }
}
