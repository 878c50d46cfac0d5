//! Places the blueprint of an added scene one part at a time.

use std::sync::Arc;

use super::scenes::{AddedScene, Progress};
use super::streaming::ENTITY_COST;
use crate::core::content::{Link, Part, outer};
use crate::core::data::{Data, Entity, Table, Value};
use crate::core::state::{ScriptCommand, State};
use crate::core::world::Transform;

/// The work of decoding an asset, which the first part to name it is charged whether or not it was loaded before.
const ASSET_COST: usize = 100 * ENTITY_COST;

impl State {
    /// Spawns or places the next part. Returns the cost.
    pub(super) fn place_next(&mut self, scene: &mut AddedScene) -> usize {
        let blueprint = self.baselines.get(self.source_of(scene.root)).cloned().unwrap_or_default();
        let Some(part) = blueprint.part_at(scene.cursor) else {
            scene.progress = if scene.progress == Progress::Spawning { Progress::Placing } else { Progress::Entering };
            (scene.cursor, scene.assets) = (0, Vec::new());
            scene.actors.reverse();
            return 0;
        };
        scene.cursor += 1;
        if scene.progress == Progress::Spawning {
            self.spawn_member(scene.root, part);
            return 1;
        }
        let values = part.values();
        self.place_member(scene, part, &values);
        ENTITY_COST + ASSET_COST * self.load_assets(&values, &mut scene.assets)
    }

    fn member(&self, root: Entity, key: &str) -> Option<Entity> {
        self.world.copies.get(&root)?.members.get(key).copied()
    }

    /// A persistent entity that is already in play stands for the part of its name. It is older than the root.
    fn spawn_member(&mut self, root: Entity, part: Part) {
        let key = part.key();
        let Some(above) = outer(key).and_then(|outer| self.member(root, outer)) else { return };
        let in_play = match above < root {
            true => Some(self.world.find_below(above, &part.name()).filter(|it| *it < root).unwrap_or(Entity(0))),
            false if part.is_persistent() => {
                self.world.find(&part.name()).filter(|it| *it < root && self.node(*it).persistent)
            }
            false => None,
        };
        let entity = match in_play.map_or_else(|| self.world.spawn(Transform::default()), Ok) {
            Ok(entity) => entity,
            Err(error) => return self.report_errors(self.source_of(root), vec![error]),
        };
        if in_play.is_none() {
            _ = self.world.set_parent(entity, Some(root));
            self.world.owner(root).inspect(|pack| self.world.set_owner(entity, pack));
        }
        self.world.copies.get_mut(&root).into_iter().for_each(|copy| {
            Arc::make_mut(copy).members.insert(key.to_owned(), entity);
        });
    }

    fn place_member(&mut self, scene: &mut AddedScene, part: Part, values: &Table) {
        let (root, key) = (scene.root, part.key());
        let Some(entity) = self.member(root, key).filter(|it| *it >= root && self.world.contains(*it)) else { return };
        let mut bound = Value::Table(values.clone());
        part.bind(&mut bound, &mut |link| match link {
            Link::Inside(key) => self.member(root, key).to_value(),
            Link::Outside(name) => self.world.find(name).or_else(|| self.member(root, name)).to_value(),
        });
        self.parent_to_root(&mut bound, key, root);
        if let Value::Table(keys) = &mut bound
            && entity == root
        {
            // The script that added the scene may have moved or named its root.
            keys.retain(|key, _| key == "behaviours" || !crate::core::content::ENTITY_KEYS.contains(&key.as_str()));
        }
        if matches!(bound.get("parent"), Value::Entity(parent) if !self.world.contains(*parent)) {
            return self.despawn(entity);
        }
        let mut errors = Vec::new();
        self.edit(entity, &Value::Nil, &bound, &mut errors);
        self.report_errors(self.source_of(root), errors);
        if entity != root {
            self.note_arrival(entity);
        }

        let has_scripts = bound.get("behaviours").as_table().is_some_and(|all| !all.is_empty());
        let is_below_actor = self.world.parent(entity).is_some_and(|parent| self.kept_by(parent) == Some(root));
        if entity == root {
            self.script_commands.extend(has_scripts.then_some(ScriptCommand::Shelve(root, true)));
        } else if has_scripts || is_below_actor || self.is_actor(entity) {
            self.world.with_shelf(entity, |shelf| shelf.is_actor = true);
            self.world.subtree(entity).into_iter().for_each(|below| self.hold(below, root));
            scene.actors.extend((!is_below_actor).then_some(entity));
        }
    }

    /// In an added scene, what its file gives no parent has the root.
    pub(super) fn parent_to_root(&self, values: &mut Value, key: &str, root: Entity) {
        if let Value::Table(keys) = values
            && !key.is_empty()
            && keys.get("parent").is_none_or(Value::is_nil)
            && self.is_added_root(root)
        {
            keys.insert("parent".to_owned(), Value::Entity(root));
        }
    }

    /// Loads the assets that a part names and `seen` does not, and returns how many they are.
    fn load_assets(&self, values: &Table, seen: &mut Vec<String>) -> usize {
        let before = seen.len();
        for (kind, name) in self.assets_of_part(values) {
            if !seen.iter().any(|known| known == name) {
                seen.push(name.to_owned());
                _ = self.assets.asset_type(kind).map(|of| self.assets.load(&of, name));
            }
        }
        seen.len() - before
    }
}
