//! The kinds of TOML file, and the keys of an entity in them.

use glam::Vec3;

use crate::core::asset::{Asset, AssetType, Ref};
use crate::core::content::{ENTITY_KEYS, Prefab, Scene};
use crate::core::data::{Data, Entity, Field, Kind, Record, RecordKind, Table, Value};
use crate::core::pack::Manifest;
use crate::core::state::Registry;
use crate::core::world::Rotation;

pub(crate) struct FileKind {
    /// Its folder or, for one of a kind, its file without `.toml`.
    pub name: &'static str,
    pub is_folder: bool,
    pub keys: Keys,
}

pub(crate) enum Keys {
    Record(&'static RecordKind),
    Scene,
    Entity,
}

impl FileKind {
    pub(crate) fn all(registry: &Registry) -> Vec<FileKind> {
        let manifest = FileKind { name: "pack", is_folder: false, keys: Keys::Record(Manifest::describe()) };
        let mut all = Vec::from_iter([manifest].into_iter().chain(registry.assets.iter().filter_map(FileKind::of)));
        all.sort_by_key(|kind| kind.is_folder);
        all
    }

    fn of(of: &AssetType) -> Option<FileKind> {
        let keys = match (of.folder, of.keys.map(|keys| keys())) {
            _ if !of.has_own_place() => return None,
            (Scene::FOLDER, _) => Keys::Scene,
            (Prefab::FOLDER, _) => Keys::Entity,
            (_, Some(Kind::Record(record))) => Keys::Record(record()),
            _ => return None,
        };
        let file = of.file.strip_suffix(".toml");
        Some(FileKind { name: file.unwrap_or(of.folder), is_folder: file.is_none(), keys })
    }

    /// As the manual writes it.
    pub(crate) fn path(&self) -> String {
        format!("{}{}.toml", self.name, if self.is_folder { "/NAME" } else { "" })
    }

    pub(crate) fn glob(&self) -> String {
        self.path().replace("NAME", "**/*")
    }

    pub(crate) fn schema_path(&self) -> String {
        format!("schemas/{}.json", self.name)
    }
}

crate::record! {
    /// An entity has these keys, and one for each of its components.
    pub(crate) struct EntityKeys {
        /// In place of its key. Names need not be unique.
        name: Option<String> = None,
        /// Metres from its parent.
        position: Vec3 = Vec3::ZERO,
        /// Degrees of pitch, yaw and roll, about X, Y and Z; or a quaternion.
        rotation: Rotation = Rotation::NONE,
        /// In place of `rotation`: a point in the parent's space to face.
        look_at: Option<Vec3> = None,
        /// Its size within its parent, and that of its body.
        scale: Value as scale_kind = Value::Number(1.0),
        /// Unless given, the entity that it is written inside.
        parent: Option<Entity> = None,
        /// Words that queries, triggers and cameras pick it by.
        tags: Vec<String> = Vec::new(),
        /// It stays, with all below it, when the scene changes. A scene does not make it twice.
        persistent: bool = false,
        /// The prefab that it starts from.
        prefab: Option<Ref<Prefab>> = None,
        /// Scripts, each with the fields to set; or just a list of their names.
        behaviours: Value as behaviours_kind = Value::Nil,
        /// Its children by name, with these same keys.
        entities: Table as tables_kind = Table::new(),
    }
}

fn scale_kind() -> Kind {
    Kind::Either(vec![Kind::Number, Kind::Vector])
}

fn tables_kind() -> Kind {
    Kind::Map(Box::new(Table::kind()))
}

fn behaviours_kind() -> Kind {
    Kind::Either(vec![tables_kind(), Vec::<String>::kind()])
}

/// The keys that scenes are read by, as described above.
pub(crate) fn entity_keys() -> impl Iterator<Item = &'static Field> {
    ENTITY_KEYS.iter().map(|key| EntityKeys::describe().field(key).expect("each key of an entity is described"))
}
