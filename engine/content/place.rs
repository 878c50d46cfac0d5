//! Makes entities from blueprints, and carries a blueprint's edits to the entities made from it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::blueprint::{KEYS, Link};
use super::{Blueprint, Prefab, Scene};
use crate::data::{Data, Entity, Invalid, Problem, Table, Value};
use crate::simulation::{Order, State};
use crate::world::{MAX_DISTANCE, Node, Origin, Rotation, Transform};

type Members = BTreeMap<String, Entity>;

pub(crate) fn read_position(value: &Value) -> Result<Vec3, Invalid> {
    let position = Vec3::from_value(value)?;
    let near = position.length_squared() < MAX_DISTANCE * MAX_DISTANCE;
    near.then_some(position).ok_or_else(|| Invalid::expected(format_args!("a point within {MAX_DISTANCE:e} m"), value))
}

impl State {
    /// Spawns a prefab by name, or a table with the keys of a scene's entity.
    pub fn spawn(&mut self, description: &Value) -> Result<Entity, Invalid> {
        let prefab = description.as_text().or(description.get("prefab").as_text());
        let prefab = prefab.map(|name| self.library.blueprint::<Prefab>(&self.assets, name)).transpose()?;
        let blueprint = match (&prefab, description) {
            (Some((_, blueprint)), Value::Text(_)) => blueprint.clone(),
            (_, Value::Table(_)) => {
                let name = prefab.as_ref().and_then(|(source, _)| source.rsplit('/').next()).unwrap_or_default();
                Arc::new(self.library.build_table(&self.assets, description, name)?)
            }
            _ => return Err(Invalid::expected("a prefab's name, or a table of an entity's keys", description)),
        };
        let mut members = Members::new();
        if let Some(fault) = self.follow(&Blueprint::default(), &blueprint, &mut members).into_iter().next() {
            members.values().for_each(|member| self.despawn(*member));
            return Err(fault);
        }
        let root = members[""];
        // What the table set counts as changed by play: edits reach the values that are still the prefab's.
        if let Some((source, blueprint)) = prefab {
            self.remember(root, source, blueprint, members);
        }
        Ok(root)
    }

    /// An empty entity that outlives scenes.
    pub(crate) fn spawn_persistent(&mut self) -> Result<Entity, Invalid> {
        let entity = self.world.spawn(Transform::default())?;
        self.set_property(entity, "persistent", &Value::Bool(true)).map(|()| entity)
    }

    /// Removes an entity and all below it.
    pub fn despawn(&mut self, entity: Entity) {
        for gone in self.world.subtree(entity) {
            let Node { name, tags, .. } = self.node(gone);
            let position = self.world.transform(gone).position.to_value();
            let remains = Value::table([("name", name.to_value()), ("tags", tags.to_value()), ("position", position)]);
            self.orders.push(Order::Despawned { entity: gone, remains });
        }
        self.world.despawn(entity);
    }

    /// Removes all that is not persistent, and places a scene.
    pub(crate) fn change_scene(&mut self, name: &str) -> Result<(), Invalid> {
        let (source, blueprint) = self.library.blueprint::<Scene>(&self.assets, name)?;
        let stays = |entity: &Entity| self.world.lineage(*entity).any(|it| self.node(it).persistent);
        let (staying, going): (Vec<_>, Vec<_>) = self.world.entities().into_iter().partition(stays);
        for &entity in &staying {
            if self.world.parent(entity).is_some_and(|parent| going.binary_search(&parent).is_ok()) {
                self.reparent_in_place(entity, None)?;
            }
        }
        going.into_iter().for_each(|entity| self.despawn(entity));
        // A persistent entity that came from this scene is not made a second time.
        let mut members = Members::new();
        let earlier = self.travellers.remove(&source).unwrap_or_default();
        members.extend(earlier.into_iter().filter(|(_, entity)| self.world.contains(*entity)));
        let mut kept = (*blueprint).clone();
        kept.parts.retain(|(key, _)| members.contains_key(key));
        let faults = self.follow(&kept, &blueprint, &mut members);
        self.report_faults(&source, faults);
        self.world.scene = members.get("").copied();
        let persistent =
            members.iter().filter(|(_, entity)| self.world.lineage(**entity).any(|it| self.node(it).persistent));
        self.travellers.insert(source.clone(), persistent.map(|(key, entity)| (key.clone(), *entity)).collect());
        self.remember(self.world.scene.unwrap_or(Entity(0)), source, blueprint, members);
        Ok(())
    }

    /// Gives an entity another parent, and leaves it where it is in the world.
    pub(crate) fn reparent_in_place(&mut self, entity: Entity, parent: Option<Entity>) -> Result<(), Invalid> {
        let pose = self.world.pose(entity);
        self.world.set_parent(entity, parent)?;
        let frame = self.world.frame_of(entity);
        let scale = (pose.scale / frame.scale).map(|n| if n.is_finite() { n } else { 1.0 });
        let rotation = Rotation::Quat((frame.rotation.inverse() * pose.rotation).normalize());
        self.world.set_transform(entity, Transform { position: frame.to_local(pose.position), rotation, scale });
        self.world.skip_interpolation(entity);
        Ok(())
    }

    fn node(&self, entity: Entity) -> Node {
        let node = self.world.get::<Node>(entity);
        node.map(|node| Node {
            name: node.name.clone(),
            tags: node.tags.clone(),
            children: Default::default(),
            ..*node
        })
        .unwrap_or_default()
    }

    fn remember(&mut self, root: Entity, source: String, blueprint: Arc<Blueprint>, members: Members) {
        self.baselines.insert(source.clone(), blueprint);
        self.world.copies.insert(root, Arc::new(Origin { source, members }));
    }

    fn report_faults(&self, source: &str, faults: Vec<Invalid>) {
        let file = self.assets.stack().versions(&format!("{source}.toml")).next_back();
        for fault in faults {
            self.assets.report(Problem { location: file.map(|file| file.location(0).into()), ..Problem::error(fault) });
        }
    }

    /// Brings every scene and prefab copy in play from the blueprint it was made by to the library's.
    pub(crate) fn follow_library(&mut self) {
        let library = self.library.clone();
        library.components.values().for_each(|declaration| self.world.declare(declaration));
        for (source, old) in self.baselines.clone() {
            let Some(new) = library.blueprints.get(&source).filter(|new| **new != old) else { continue };
            let copies = self.world.copies.iter().filter(|(_, origin)| origin.source == source);
            for (root, mut members) in copies.map(|(root, origin)| (*root, origin.members.clone())).collect::<Vec<_>>()
            {
                let faults = self.follow(&old, new, &mut members);
                self.report_faults(&source, faults);
                if self.world.contains(root) {
                    self.remember(root, source.clone(), new.clone(), members);
                }
            }
            self.baselines.insert(source, new.clone());
        }
    }

    /// Takes one copy from `old` to `new`, and returns what could not be done. From an empty `old`, this makes it.
    fn follow(&mut self, old: &Blueprint, new: &Blueprint, members: &mut Members) -> Vec<Invalid> {
        let mut faults = Vec::new();
        let mut before: BTreeMap<&str, Value> = BTreeMap::new();
        for (key, values) in &old.parts {
            before.insert(key, self.bound(old, values, members));
        }
        for (key, _) in new.parts.iter().filter(|(key, _)| !before.contains_key(key.as_str())) {
            match self.world.spawn(Transform::default()) {
                Ok(entity) => _ = members.insert(key.clone(), entity),
                Err(fault) => return vec![fault],
            }
        }
        let mut orphans = Vec::new();
        for (key, values) in &new.parts {
            let (earlier, after) = (before.remove(key.as_str()).unwrap_or_default(), self.bound(new, values, members));
            let Some(&entity) = members.get(key).filter(|entity| self.world.contains(**entity)) else { continue };
            if earlier.is_nil()
                && !key.is_empty()
                && matches!(after.get("parent"), Value::Entity(it) if !self.world.contains(*it))
            {
                // Added under an entity that play destroyed, so it shares that fate.
                orphans.push(entity);
            } else if earlier != after {
                self.edit(entity, &earlier, &after, &mut faults);
            }
        }
        let removed: Vec<Entity> = before.into_keys().filter_map(|key| members.remove(key)).collect();
        removed.into_iter().chain(orphans).for_each(|entity| self.despawn(entity));
        faults
    }

    fn bound(&self, blueprint: &Blueprint, values: &Table, members: &Members) -> Value {
        let mut values = Value::Table(values.clone());
        blueprint.bind(&mut values, &|link| match link {
            Link::Inside(key) => members.get(key).copied(),
            Link::Outside(name) => self.world.find(name),
        });
        values
    }

    /// Sets each value that differs between `old` and `new`, unless play changed it. A `Nil` old is a new entity.
    fn edit(&mut self, entity: Entity, old: &Value, new: &Value, faults: &mut Vec<Invalid>) {
        let keys = [old, new].into_iter().filter_map(Value::as_table).flat_map(Table::keys);
        for key in std::collections::BTreeSet::from_iter(keys).into_iter().filter(|key| old.get(key) != new.get(key)) {
            let done = match key.as_str() {
                "behaviours" => {
                    self.orders.push(Order::Behaviours {
                        entity,
                        old: old.get(key).clone(),
                        new: new.get(key).clone(),
                    });
                    Ok(())
                }
                _ if !KEYS.contains(&key.as_str()) => self.edit_component(entity, key, old.get(key), new.get(key)),
                _ if old.is_nil() || self.property(entity, key).as_ref() == Some(old.get(key)) => {
                    self.set_property(entity, key, new.get(key)).map(|()| self.world.skip_interpolation(entity))
                }
                _ => Ok(()),
            };
            faults.extend(done.err().map(|fault| fault.at(key).at(self.world.describe(entity))));
        }
    }

    fn edit_component(&mut self, entity: Entity, name: &str, old: &Value, new: &Value) -> Result<(), Invalid> {
        let library = self.library.clone();
        // A component whose mod is away stays as it is.
        let Some(component) = library.component(name) else { return Ok(()) };
        match component.read(&self.world, entity) {
            _ if new.is_nil() => component.remove(&mut self.world, entity),
            None if old.is_nil() => component.write(&mut self.world, entity, new)?,
            None => {}
            Some(mut value) => {
                let known: Vec<String> = value.as_table().into_iter().flat_map(Table::keys).cloned().collect();
                let defaults =
                    old.is_nil().then(|| component.complete(&Value::Table(Table::new())).unwrap_or_default());
                value.follow_edit(defaults.as_ref().unwrap_or(old), new);
                if let Value::Table(table) = &mut value {
                    table.retain(|key, _| known.contains(key));
                }
                component.write(&mut self.world, entity, &value)?;
            }
        }
        Ok(())
    }

    /// One of the values that every entity has and a file can set.
    pub(crate) fn property(&self, entity: Entity, key: &str) -> Option<Value> {
        Some(match key {
            "position" => self.world.transform(entity).position.to_value(),
            "rotation" => self.world.transform(entity).rotation.to_value(),
            "scale" => self.world.transform(entity).scale.to_value(),
            "parent" => self.world.parent(entity).to_value(),
            "name" => self.node(entity).name.to_value(),
            "tags" => self.node(entity).tags.to_value(),
            "persistent" => self.node(entity).persistent.to_value(),
            _ => return None,
        })
    }

    pub(crate) fn set_property(&mut self, entity: Entity, key: &str, value: &Value) -> Result<(), Invalid> {
        let world = &mut self.world;
        let own = world.transform(entity);
        match key {
            "position" => world.set_transform(entity, Transform { position: read_position(value)?, ..own }),
            "rotation" => world.set_transform(entity, Transform { rotation: Rotation::from_value(value)?, ..own }),
            "scale" => {
                let scale = f32::from_value(value).map(Vec3::splat).or_else(|_| Vec3::from_value(value))?;
                world.set_transform(entity, Transform { scale, ..own });
            }
            "parent" => world.set_parent(entity, Option::from_value(value)?)?,
            "name" => world.set_name(entity, String::from_value(value)?),
            "tags" => world.set_tags(entity, Vec::from_value(value)?),
            "persistent" => {
                let persistent = bool::from_value(value)?;
                world.get_mut::<Node>(entity).into_iter().for_each(|node| node.persistent = persistent);
            }
            _ => return Err(Invalid::new("this can be read but not set")),
        }
        Ok(())
    }
}
