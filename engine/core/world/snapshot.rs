//! The whole world as one value: to keep for rewinding, to write into a save, and to hash.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::component::Column;
use super::transform::{Position, RotationScale};
use super::{
    ComponentTypes, Declaration, Entity, MAX_ENTITIES, Node, Origin, Rotation, Rows, Scripted, Shelf, Transform, World,
};
use crate::core::data::{Data, DataError, Digest, Value};

/// A save holds the shelves as a component of this name, which no real one can have.
const SHELVES: &str = "(shelf)";
/// A save has the entities' owners among its components, under a name that no component can have.
const OWNERS: &str = "(owner)";

pub(crate) struct WorldSnapshot {
    types: ComponentTypes,
    spawned: u64,
    scene: Option<Entity>,
    /// In no order.
    entities: Vec<Row>,
    /// One for each of the registry's components.
    columns: Vec<Box<dyn Column>>,
    declared: BTreeMap<String, Rows>,
    copies: BTreeMap<Entity, Arc<Origin>>,
    shelves: BTreeMap<Entity, Arc<Shelf>>,
    owners: Vec<(Entity, Arc<str>)>,
}

#[derive(Clone)]
struct Row {
    entity: Entity,
    transform: Transform,
    scripted: bool,
    /// `None` for the default node. Its children are left out.
    node: Option<Box<Node>>,
}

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

impl World {
    pub(crate) fn snapshot(&self) -> WorldSnapshot {
        let mut query = self.query::<(&Entity, &Position, &RotationScale, &Node, hecs::Satisfies<&Scripted>)>();
        let entities =
            query.iter().map(|(entity, position, &RotationScale { now: (rotation, scale), .. }, node, scripted)| {
                let plain = node.name.is_empty() && node.tags.is_empty() && node.parent.is_none() && !node.persistent;
                let node = (!plain).then(|| Box::new(node.without_children()));
                Row {
                    entity: *entity,
                    transform: Transform { position: position.now, rotation, scale },
                    scripted,
                    node,
                }
            });
        WorldSnapshot {
            types: self.types.clone(),
            spawned: self.spawned,
            scene: self.scene,
            entities: entities.collect(),
            columns: self.types.iter().map(|component| component.access.copy_column(self)).collect(),
            declared: self.declared.clone(),
            shelves: self.shelves.clone(),
            copies: self.copies.clone(),
            owners: self.owners(),
        }
    }

    /// The same for the same contents, whatever order the ECS holds them in.
    pub(crate) fn hash(&self) -> u64 {
        let mut query = self.query::<(&Entity, &Position, &RotationScale, &Node)>();
        let entities = query.iter().map(|(entity, position, rotation_scale, node)| {
            let placed = Digest(entity.0).vector(position.now).vector(rotation_scale.now.1);
            let turned = match rotation_scale.now.0 {
                Rotation::Angles(angles) => placed.vector(angles),
                Rotation::Quat(quat) => placed.vector(quat.xyz()).number(quat.w.into()),
            };
            let labelled = node.tags.iter().chain([&node.name]).fold(turned, |it, label| it.bytes(label.as_bytes()));
            labelled.word(node.parent.map_or(0, |parent| parent.0)).word(node.persistent.into()).0
        });
        let components = self.types.iter().map(|component| component.access.hash_column(self));
        let declared = self.declared.values().map(Rows::hash);
        entities.chain(components).chain(declared).chain([self.hash_owners()]).fold(self.spawned, u64::wrapping_add)
    }
}

impl WorldSnapshot {
    pub(crate) fn restore(&self) -> Result<World, DataError> {
        let (declared, copies) = (self.declared.clone(), self.copies.clone());
        let mut world =
            World { spawned: self.spawned, scene: self.scene, declared, copies, ..World::new(self.types.clone()) };
        world.has_shelf = true;
        for row in &self.entities {
            if row.entity.0 > self.spawned || world.contains(row.entity) {
                return Err(DataError::new(format!("{} is listed twice, or was never spawned", row.entity)));
            }
            world.create(row.entity, row.transform);
            if row.scripted {
                world.set_scripted(row.entity, true);
            }
        }
        for (&entity, shelf) in &self.shelves {
            if !world.contains(entity) {
                return Err(DataError::new(format!("{entity} has a shelf, but is not in the world")));
            }
            world.shelved.extend(shelf.taken.as_ref().map(|_| entity));
            world.shelves.insert(entity, shelf.clone());
        }
        for (entity, node) in self.entities.iter().filter_map(|row| Some((row.entity, row.node.as_deref()?))) {
            world.relabel(entity, |new| {
                (new.name, new.tags, new.persistent) = (node.name.clone(), node.tags.clone(), node.persistent);
            });
            world.set_parent(entity, node.parent)?;
        }
        self.owners.iter().for_each(|(entity, pack)| world.set_owner(*entity, pack));
        self.columns.iter().for_each(|column| column.restore(&mut world));
        Ok(world)
    }

    /// Roughly the memory that it holds, in bytes.
    pub(crate) fn size_in_bytes(&self) -> usize {
        let nodes = self.entities.iter().filter(|row| row.node.is_some()).count() * (size_of::<Node>() + 48);
        let cells: usize =
            self.declared.values().map(|rows| rows.entities.len() * (32 + 16 * rows.columns.len())).sum();
        let columns: usize = self.columns.iter().map(|column| column.size_in_bytes()).sum();
        let notes = self.copies.len() + self.shelves.len() + self.owners.len();
        size_of_val(&*self.entities) + nodes + cells + columns + notes * 24
    }

    pub(crate) fn to_saved(&self) -> SavedWorld {
        let entities = self.entities.iter().map(|row| {
            let Node { name, tags, parent, persistent, .. } = row.node.as_deref().cloned().unwrap_or_default();
            let Transform { position, rotation, scale } = row.transform;
            let (position, rotation, scale) = (position.to_value(), rotation.to_value(), scale.to_value());
            SavedEntity {
                entity: row.entity,
                name,
                tags,
                parent,
                persistent,
                scripted: row.scripted,
                position,
                rotation,
                scale,
            }
        });
        let components = self.types.iter().zip(&self.columns);
        let components = components.map(|(component, column)| (component.name.to_owned(), column.values()));
        let shelves = self.shelves.iter().map(|(entity, shelf)| (*entity, without_defaults(shelf)));
        let components = components.chain([(SHELVES.to_owned(), shelves.collect())]);
        let owners = self.owners.iter().map(|(entity, pack)| (*entity, Value::from(&**pack)));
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
            copies: self.copies.clone(),
        }
    }

    pub(crate) fn from_saved(mut saved: SavedWorld, types: &ComponentTypes) -> Result<WorldSnapshot, DataError> {
        if saved.entities.len() > MAX_ENTITIES || saved.spawned >= 1 << 52 {
            return Err(DataError::new(format!("it has over {MAX_ENTITIES} entities")));
        }
        let shelves = saved.take_shelves()?;
        let entities = saved.entities.into_iter().map(|it| {
            let (position, scale) = (Vec3::from_value(&it.position)?, Vec3::from_value(&it.scale)?);
            let transform = Transform { position, rotation: Rotation::from_value(&it.rotation)?, scale };
            let node =
                Node { name: it.name, tags: it.tags, parent: it.parent, persistent: it.persistent, ..Node::default() };
            Ok(Row { entity: it.entity, transform, scripted: it.scripted, node: Some(Box::new(node)) })
        });
        let columns = types.iter().map(|component| {
            let values = saved.components.remove(component.name).unwrap_or_default();
            component.access.decode_column(&values).map_err(|error| error.at(component.name))
        });
        let columns = columns.collect::<Result<_, _>>()?;
        let owners = saved.components.remove(OWNERS).unwrap_or_default();
        let owners = owners.iter().filter_map(|(entity, pack)| Some((*entity, pack.as_text()?.into()))).collect();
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
            Ok((name, rows))
        });
        Ok(WorldSnapshot {
            types: types.clone(),
            spawned: saved.spawned,
            scene: saved.scene,
            entities: entities.collect::<Result<_, DataError>>()?,
            columns,
            declared: declared.collect::<Result<_, DataError>>()?,
            copies: saved.copies,
            shelves,
            owners,
        })
    }
}

impl SavedWorld {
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
