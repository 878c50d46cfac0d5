//! The world as a save has it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::column::Column;
use super::owners::Owner;
use super::transform::{Position, RotationScale};
use super::{
    ComponentTypes, Declaration, Entity, MAX_ENTITIES, Node, Origin, Rotation, Rows, Scripted, Shelf, Transform,
    WorldSnapshot,
};
use crate::core::data::{Data, DataError, Table, Value};

/// A save holds the shelves as a component of this name, which no real one can have.
const SHELVES: &str = "(shelf)";
/// A save has the entities' owners among its components, under a name that no component can have.
const OWNERS: &str = "(owner)";

/// A [`WorldSnapshot`] with every component by name, which a later engine can read.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedWorld {
    spawned: u64,
    scene: Option<Entity>,
    entities: Vec<SavedEntity>,
    components: BTreeMap<String, Vec<(Entity, Value)>>,
    /// Each with its declaration.
    declared: BTreeMap<String, (Value, Vec<(Entity, Value)>)>,
    copies: BTreeMap<Entity, Arc<Origin>>,
}

#[derive(Serialize, Deserialize)]
struct SavedEntity {
    entity: Entity,
    name: String,
    tags: Vec<String>,
    parent: Option<Entity>,
    persistent: bool,
    scripted: bool,
    position: Value,
    rotation: Value,
    scale: Value,
}

impl WorldSnapshot {
    pub(crate) fn to_saved(&self) -> SavedWorld {
        let mut scripted = self.scripted.rows().peekable();
        let entities = self.entities().map(|(entity, Transform { position, rotation, scale }, node)| {
            let Node { name, tags, parent, persistent, .. } = node.clone();
            let (position, rotation, scale) = (position.to_value(), rotation.to_value(), scale.to_value());
            let scripted = scripted.next_if(|row| row.0 == entity).is_some();
            SavedEntity { entity, name, tags, parent, persistent, scripted, position, rotation, scale }
        });
        let components = self.types.iter().zip(&self.columns);
        let components = components.map(|(component, column)| (component.name.to_owned(), column.values()));
        let shelves = self.shelves.iter().map(|(entity, shelf)| (*entity, without_defaults(shelf)));
        let components = components.chain([(SHELVES.to_owned(), shelves.collect())]);
        let owners = self.owners.rows().map(|(entity, owner)| (*entity, Value::from(&*owner.0)));
        let components = components.chain([(OWNERS.to_owned(), owners.collect())]);
        let declared = self.declared.iter().map(|(name, rows)| {
            let values = rows.entities.iter().filter_map(|entity| Some((*entity, rows.read(*entity)?)));
            (name.clone(), (rows.declaration.written.clone(), values.collect()))
        });
        SavedWorld {
            spawned: self.spawned,
            scene: self.scene,
            entities: entities.collect(),
            components: components.filter(|(_, values)| !values.is_empty()).collect(),
            declared: declared.collect(),
            copies: BTreeMap::clone(&self.copies),
        }
    }

    pub(crate) fn from_saved(mut saved: SavedWorld, types: &ComponentTypes) -> Result<WorldSnapshot, DataError> {
        if saved.entities.len() > MAX_ENTITIES || saved.spawned >= 1 << 52 {
            return Err(DataError::new(format!("it has over {MAX_ENTITIES} entities")));
        }
        let shelves = saved.take_shelves()?;
        let (mut positions, mut turns, mut nodes, mut scripted) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for it in saved.entities {
            let (position, scale) = (Vec3::from_value(&it.position)?, Vec3::from_value(&it.scale)?);
            let transform = Transform { position, rotation: Rotation::from_value(&it.rotation)?, scale };
            let node =
                Node { name: it.name, tags: it.tags, parent: it.parent, persistent: it.persistent, ..Node::default() };
            positions.push((it.entity, Position::new(transform)));
            turns.push((it.entity, RotationScale::new(transform)));
            nodes.push((it.entity, node));
            scripted.extend(it.scripted.then_some((it.entity, Scripted)));
        }
        let columns = types.iter().map(|component| {
            let values = saved.components.remove(component.name).unwrap_or_default();
            component.access.decode_column(&values).map_err(|error| error.at(component.name))
        });
        let columns = columns.collect::<Result<_, _>>()?;
        let owners = saved.components.remove(OWNERS).unwrap_or_default();
        let owners = owners.iter().filter_map(|(entity, pack)| Some((*entity, Owner(pack.as_text()?.into()))));
        if let Some(name) = saved.components.keys().next() {
            return Err(DataError::new(format!(
                "it uses the component \"{name}\", which this program lacks; it may need a newer Tallow"
            )));
        }
        let declared = saved.declared.into_iter().map(|(name, (written, values))| {
            let mut rows = Rows::new(Arc::new(Declaration::read(&name, &written)?));
            for (entity, value) in values {
                rows.write(entity, &super::Access::complete(&*rows.declaration, &value)?);
            }
            Ok((name, rows.into()))
        });
        Ok(WorldSnapshot {
            spawned: saved.spawned,
            scene: saved.scene,
            positions: Column::of(positions),
            turns: Column::of(turns),
            nodes: Column::of(nodes),
            scripted: Column::of(scripted),
            owners: Column::of(owners.collect()),
            columns,
            declared: declared.collect::<Result<_, DataError>>()?,
            copies: saved.copies.into(),
            shelves: shelves.into(),
            ..WorldSnapshot::empty(types)
        })
    }
}

impl SavedWorld {
    /// All that each entity has, by key.
    pub(crate) fn into_values(self) -> BTreeMap<Entity, Table> {
        let own = self.entities.into_iter().map(
            |SavedEntity { entity, name, tags, parent, position, rotation, scale, .. }| {
                let node = [("name", name.to_value()), ("tags", tags.to_value()), ("parent", parent.to_value())];
                let all = node.into_iter().chain([("position", position), ("rotation", rotation), ("scale", scale)]);
                (entity, Table::from_iter(all.map(|(key, value)| (key.to_owned(), value))))
            },
        );
        let mut all = BTreeMap::from_iter(own);
        let declared = self.declared.into_iter().map(|(name, (_, values))| (name, values));
        for (name, values) in self.components.into_iter().chain(declared) {
            values
                .into_iter()
                .for_each(|(entity, value)| _ = all.entry(entity).or_default().insert(name.clone(), value));
        }
        all
    }

    fn take_shelves(&mut self) -> Result<BTreeMap<Entity, Arc<Shelf>>, DataError> {
        let mut shelves = BTreeMap::new();
        for copy in self.copies.values_mut().filter(|copy| !copy.shelved.is_empty()).map(Arc::make_mut) {
            let living = BTreeSet::from_iter(self.entities.iter().map(|it| it.entity));
            for (key, (written, taken)) in std::mem::take(&mut copy.shelved) {
                let shelf = Shelf::of_format_1(written, &taken, |name| self.declared.contains_key(name));
                shelves
                    .extend(copy.members.get(&key).filter(|it| living.contains(it)).map(|it| (*it, Arc::new(shelf))));
            }
        }
        for (entity, value) in self.components.remove(SHELVES).unwrap_or_default() {
            shelves.insert(entity, Arc::new(Shelf::from_value(&value).map_err(|error| error.at(entity).at(SHELVES))?));
        }
        Ok(shelves)
    }
}

/// Most shelves hold one thing, and a save may have one for every entity.
fn without_defaults(shelf: &Shelf) -> Value {
    let (mut value, defaults) = (shelf.to_value(), Shelf::default().to_value());
    if let Value::Table(table) = &mut value {
        table.retain(|key, value| value != defaults.get(key));
    }
    value
}
