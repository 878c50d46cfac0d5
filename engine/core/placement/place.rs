//! Spawns and despawns entities, changes the scene, and sets what every entity has.

use std::sync::Arc;

use super::follow::Edit;
use crate::core::content::{Blueprint, Prefab, Scene};
use crate::core::data::{Data, DataError, Entity, Table, Value};
use crate::core::state::{Phase, ScriptCommand, State};
use crate::core::world::{Node, Origin, Rotation, Transform, read_position, read_scale};

const PLACING: [&str; 3] = ["position", "rotation", "scale"];

impl State {
    /// Spawns a prefab by name, or a table with the keys of a scene's entity.
    pub fn spawn(&mut self, description: &Value) -> Result<Entity, DataError> {
        let prefab = description.as_text().or(description.get("prefab").as_text());
        let prefab = prefab.map(|name| self.library.blueprint::<Prefab>(&self.assets, name)).transpose()?;
        // Most tables only say where a prefab goes, and need no blueprint of their own.
        let only_places = |table: &Table| table.keys().all(|key| key == "prefab" || PLACING.contains(&key.as_str()));
        let placing = description.as_table().filter(|table| prefab.is_some() && only_places(table));
        let blueprint = match (&prefab, description) {
            (Some((_, blueprint)), _) if placing.is_some() || description.as_text().is_some() => blueprint.clone(),
            (_, Value::Table(_)) => {
                let name = prefab.as_ref().and_then(|(source, _)| source.rsplit('/').next()).unwrap_or_default();
                Arc::new(self.library.build_table(&self.assets, description, name)?)
            }
            _ => return Err(DataError::expected("a prefab's name, or a table of an entity's keys", description)),
        };
        let mut copy = Origin::default();
        let mut errors = self.follow(&Edit::whole([], &blueprint), &mut copy, None);
        if let (Some(table), Some(&root)) = (placing, copy.members.get("")) {
            for (key, value) in table.iter().filter(|(key, _)| *key != "prefab") {
                errors.extend(self.set_property(root, key, value).err().map(|error| error.at(key)));
            }
            self.world.skip_interpolation(root);
        }
        if let Some(error) = errors.into_iter().next() {
            copy.members.values().for_each(|member| self.despawn(*member));
            return Err(error);
        }
        let root = copy.members[""];
        // What the table set counts as changed by play: edits reach the values that are still the prefab's.
        if let Some((source, blueprint)) = prefab {
            self.remember(root, source, blueprint, copy);
        }
        Ok(root)
    }

    pub(super) fn note_arrival(&mut self, entity: Entity) {
        self.script_commands.extend(self.library.has_spawn_hook.then_some(ScriptCommand::Arrived(entity)));
    }

    /// An empty entity that outlives scenes.
    pub(crate) fn spawn_persistent(&mut self) -> Result<Entity, DataError> {
        let entity = self.world.spawn(Transform::default())?;
        self.set_property(entity, "persistent", &Value::Bool(true)).map(|()| entity)
    }

    /// Removes an entity and all below it.
    pub fn despawn(&mut self, entity: Entity) {
        for gone in self.world.subtree(entity) {
            let Node { name, tags, .. } = self.node(gone);
            let position = self.world.transform(gone).position.to_value();
            let remains = Value::table([("name", name.to_value()), ("tags", tags.to_value()), ("position", position)]);
            self.script_commands.push(ScriptCommand::Despawned { entity: gone, remains });
        }
        self.world.despawn(entity);
    }

    /// Takes all that is not persistent out of play, and places a scene or brings back one that was kept.
    pub(crate) fn change_scene(&mut self, name: &str) -> Result<(), DataError> {
        let (source, blueprint) = self.library.blueprint::<Scene>(&self.assets, name)?;
        self.leave_scene(&source)?;
        self.run(Phase::SceneChange);
        self.assets.begin_scene();
        self.read_ahead(&blueprint);
        if !self.resume_scene(&source) {
            self.place_scene(source, blueprint);
        }
        self.run(Phase::Spawn);
        Ok(())
    }

    fn place_scene(&mut self, source: String, blueprint: Arc<Blueprint>) {
        let mut copy = Origin { members: self.members_in_play(&source, &blueprint), ..Origin::default() };
        let kept = copy.members.clone();
        copy.members.extend(self.absent_members(&source, &blueprint));
        // The world keeps room for as many bare entities as it has ever had, so they get their components soon.
        for batch in blueprint.batches() {
            let errors = self.follow(&Edit::of_batch(batch, &blueprint, |key| kept.contains_key(key)), &mut copy, None);
            self.report_errors(&source, errors);
        }
        self.world.scene = copy.members.get("").copied();
        self.remember(self.world.scene.unwrap_or(Entity(0)), source, blueprint, copy);
    }

    /// Gives an entity another parent, and leaves it where it is in the world.
    pub(crate) fn reparent_in_place(&mut self, entity: Entity, parent: Option<Entity>) -> Result<(), DataError> {
        let pose = self.world.pose(entity);
        self.world.set_parent(entity, parent)?;
        let frame = self.world.frame_of(entity);
        let scale = (pose.scale / frame.scale).map(|n| if n.is_finite() { n } else { 1.0 });
        let rotation = Rotation::Quat((frame.rotation.inverse() * pose.rotation).normalize());
        self.world.set_transform(entity, Transform { position: frame.to_local(pose.position), rotation, scale });
        self.world.skip_interpolation(entity);
        Ok(())
    }

    pub(super) fn node(&self, entity: Entity) -> Node {
        self.world.get::<Node>(entity).map(|node| node.without_children()).unwrap_or_default()
    }

    pub(super) fn remember(&mut self, root: Entity, source: String, blueprint: Arc<Blueprint>, copy: Origin) {
        self.baselines.insert(source.clone(), blueprint);
        self.world.copies.insert(root, Arc::new(Origin { source, ..copy }));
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

    pub(crate) fn set_property(&mut self, entity: Entity, key: &str, value: &Value) -> Result<(), DataError> {
        let world = &mut self.world;
        let own = world.transform(entity);
        match key {
            "position" => world.set_transform(entity, Transform { position: read_position(value)?, ..own }),
            "rotation" => world.set_transform(entity, Transform { rotation: Rotation::from_value(value)?, ..own }),
            "scale" => world.set_transform(entity, Transform { scale: read_scale(value)?, ..own }),
            "parent" => world.set_parent(entity, Option::from_value(value)?)?,
            "name" => world.set_name(entity, String::from_value(value)?),
            "tags" => world.set_tags(entity, Vec::from_value(value)?),
            "persistent" => {
                let persistent = bool::from_value(value)?;
                world.get_mut::<Node>(entity).into_iter().for_each(|node| node.persistent = persistent);
            }
            _ => return Err(DataError::new("this can be read but not set")),
        }
        Ok(())
    }
}
