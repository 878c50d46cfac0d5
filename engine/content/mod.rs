//! Scenes and prefabs: from their files to checked [`Blueprint`]s, from those to entities, and from an edited
//! blueprint to the entities already in play. Behaviours appear here only as names and plain values.

mod behaviour;
mod blueprint;
mod draft;
mod entity_edit;
mod follow;
mod library;
mod persistent;
mod place;
mod shelving;
mod table_edit;
mod travellers;
mod trial;

pub use behaviour::Behaviour;
pub(crate) use blueprint::{Blueprint, KEYS as ENTITY_KEYS};
pub use library::Library;
pub(crate) use persistent::PersistentRoots;
pub(crate) use place::read_position;
pub(crate) use shelving::FileChange;
pub(crate) use trial::try_placing;

use std::sync::Arc;

use crate::asset::{Asset, Loader};
use crate::data::{Data, Invalid, Kind, Problem};
use crate::pack::{Document, path_key};
use crate::registry::Registry;
use crate::world::{Declaration, DeclarationFile};

/// `scenes/NAME.toml`, as written.
pub struct Scene(Arc<Document>);

/// `prefabs/NAME.toml`, as written.
pub struct Prefab(Arc<Document>);

impl Asset for Scene {
    const KIND: &'static str = "scene";
    const FOLDER: &'static str = "scenes";
    const EXTENSIONS: &'static [&'static str] = &["toml"];

    fn load(loader: &Loader) -> Result<Self, Problem> {
        loader.merged().map(Arc::new).map(Scene)
    }
}

impl Asset for Prefab {
    const KIND: &'static str = "prefab";
    const FOLDER: &'static str = "prefabs";
    const EXTENSIONS: &'static [&'static str] = &["toml"];

    fn load(loader: &Loader) -> Result<Self, Problem> {
        loader.merged().map(Arc::new).map(Prefab)
    }
}

impl Asset for Declaration {
    const KIND: &'static str = "component";
    const FOLDER: &'static str = "components";
    const EXTENSIONS: &'static [&'static str] = &["toml"];
    const KEYS: Option<fn() -> Kind> = Some(DeclarationFile::kind);

    fn load(loader: &Loader) -> Result<Self, Problem> {
        let path = path_key(&loader.file().file.path);
        let name = &path["components/".len()..path.len() - ".toml".len()];
        let document = loader.document()?;
        let declaration = match name {
            _ if blueprint::KEYS.contains(&name) || behaviour::RESERVED.contains(&name) => {
                Err(Invalid::new(format!("every entity has \"{name}\"; give the file another name")))
            }
            _ if !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') => {
                Err(Invalid::expected("a file name of letters, digits and _", &name.into()))
            }
            _ => Declaration::read(name, &document.value),
        };
        declaration.map_err(|fault| document.blame(&fault))
    }
}

pub(crate) fn declare(registry: &mut Registry) {
    registry.add_asset::<Scene>();
    registry.add_asset::<Prefab>();
    registry.add_asset::<Declaration>();
}
