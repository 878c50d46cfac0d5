//! Spawns a map's objects, and follows edits of them. Those that leave the map are shelved until it has them again.

use std::collections::{BTreeMap, VecDeque};

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::TileMap;
use super::component::Spawned;
use crate::core::asset::AssetType;
use crate::core::data::{Data, DataError, Entity, Value};
use crate::core::placement::PersistentRoots;
use crate::core::state::State;

crate::record! {
    /// What has left one map, as its entity's shelf holds it.
    pub(super) struct ShelvedMap {
        map: String = String::new(),
        /// Whether the map as a whole has left the entity's file, with `ground` and `ledges`.
        is_whole: bool = false,
        ground: Option<Entity> = None,
        ledges: Option<Entity> = None,
        objects: Vec<Object> = Vec::new(),
        /// Where the map first had each object that edits have moved, by its entity's number.
        homes: BTreeMap<String, Vec3> = BTreeMap::new(),
    }
}

crate::record! {
    pub(super) struct Object {
        id: String = String::new(),
        spawned: Spawned = Spawned::default(),
    }
}

impl ShelvedMap {
    /// Marks these objects as absent. Returns their entities. Each notes its map, since a persistent one outlives
    /// this record.
    pub(crate) fn add(&mut self, state: &mut State, objects: impl IntoIterator<Item = Object>) -> Vec<Entity> {
        let objects = Vec::from_iter(objects.into_iter().filter(|object| object.spawned.entity.is_some()));
        let entities = Vec::from_iter(objects.iter().filter_map(|object| object.spawned.entity));
        let written = if self.is_whole { Value::Nil } else { Value::table([("map", self.map.to_value())]) };
        entities.iter().for_each(|entity| state.mark_absent(*entity, written.clone()));
        self.objects.extend(objects.into_iter().filter(|_| state.world.has_shelf));
        entities
    }

    pub(crate) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.objects.iter().filter_map(|object| object.spawned.entity).chain(self.ground).chain(self.ledges)
    }
}

/// New objects are spawned and deleted ones shelved. One that was moved or edited in the file follows, where play has
/// not changed it.
pub(super) fn place_objects(
    state: &mut State,
    holder: Entity,
    map: &TileMap,
    spawned: &mut BTreeMap<String, Spawned>,
    shelf: &mut ShelvedMap,
) -> Vec<DataError> {
    let living = Vec::from_iter(std::mem::take(spawned).into_iter().map(|(id, spawned)| Object { id, spawned }));
    let (earlier, deleted) = pair_up(map, living, shelf);
    let known = earlier.iter().flatten().chain(deleted.iter().map(|object| &object.spawned));
    let taken = known.filter_map(|spawned| spawned.entity).chain(shelf.entities()).collect();
    let (mut errors, mut roots) = (Vec::new(), None);
    for (object, earlier) in map.objects.iter().zip(earlier) {
        let (position, mut keys) = (map.place_of(object), Value::Table(object.keys.clone()));
        let mut blame = |error| errors.push(DataError::new(format!("object {}: {error}", object.id)));
        let placed = |keys: &Value| {
            let mut keys = keys.as_table().cloned().unwrap_or_default();
            keys.extend([("position".to_owned(), position.to_value()), ("parent".to_owned(), holder.to_value())]);
            Value::Table(keys)
        };
        let entity = match earlier {
            Some(Spawned { entity: Some(entity), position: was, keys: old }) => {
                unshelve_object(state, entity);
                if was != position {
                    if *shelf.homes.entry(entity.0.to_string()).or_insert(was) == position {
                        shelf.homes.remove(&entity.0.to_string());
                    }
                    let moved = state.edit_property(entity, "position", &was.to_value(), &position.to_value());
                    moved.unwrap_or_else(&mut blame);
                }
                let is_edited = !old.is_nil() && old != keys && state.world.contains(entity);
                if is_edited && let Err(error) = state.follow_table_edit(entity, &placed(&old), &placed(&keys)) {
                    blame(error);
                    keys = old;
                }
                Some(entity)
            }
            _ => {
                let name = state.persistent_name(&object.keys);
                let in_play =
                    name.and_then(|name| roots.get_or_insert_with(|| PersistentRoots::new(state, &taken)).take(&name));
                in_play.into_iter().for_each(|entity| unshelve_object(state, entity));
                in_play.or_else(|| state.spawn(&placed(&keys)).map_err(blame).ok())
            }
        };
        spawned.insert(object.id.clone(), Spawned { entity, position, keys });
    }
    let gone = shelf.add(state, deleted);
    state.update_shelved(&gone);
    let forgotten = state.forget_old(holder, shelf.entities());
    shelf.objects.retain(|object| object.spawned.entity.is_some_and(|entity| !forgotten.contains(&entity)));
    forgotten.iter().for_each(|entity| _ = shelf.homes.remove(&entity.0.to_string()));
    errors
}

/// Brings back the persistent objects that have outlived their map's entity on the shelf, if the map has them again.
pub(super) fn unshelve_persistent(state: &mut State) {
    let is_back = |(entity, name): &(Entity, &str)| {
        let map = state.world.shelf(*entity).and_then(|shelf| shelf.written.get("map").as_text());
        let exists = |map: &&str| state.assets.find(&AssetType::of::<TileMap>(), map).is_ok();
        let map = map.filter(|_| state.world.parent(*entity).is_none()).filter(exists);
        map.and_then(|map| state.assets.named::<TileMap>(map)).is_some_and(|map| {
            map.objects.iter().any(|object| state.persistent_name(&object.keys).as_deref() == Some(*name))
        })
    };
    let back = Vec::from_iter(state.world.shelved_entities().filter(is_back).map(|(entity, _)| entity));
    back.into_iter().for_each(|entity| unshelve_object(state, entity));
}

pub(super) fn unshelve_object(state: &mut State, entity: Entity) {
    if state.mark_present(entity).is_some() {
        state.update_shelved(&[entity]);
    }
}

/// What each of a map's objects was before an edit, and the living ones that are no more. Of one kind, those that lie
/// where they first did, or else where they last did, are the same. The rest of the living pair up in order, as moved.
fn pair_up(map: &TileMap, mut living: Vec<Object>, shelf: &mut ShelvedMap) -> (Vec<Option<Spawned>>, Vec<Object>) {
    let spot = |id: &str, position: Vec3| {
        // Each of Tiled's objects is the same wherever it lies.
        (kind_and_count(id).0.to_owned(), id.contains('/').then(|| [position.x, position.y].map(f32::to_bits)))
    };
    let places = map.objects.iter().map(|object| spot(&object.id, map.place_of(object)));
    let mut vacant: FxHashMap<_, usize> = places.zip(0..).collect();
    living.sort_by(|a, b| kind_and_count(&a.id).cmp(&kind_and_count(&b.id)));

    let mut paired = vec![None; map.objects.len()];
    let home = |it: &Spawned| it.entity.and_then(|entity| shelf.homes.get(&entity.0.to_string()).copied());
    for at_home in [true, false] {
        for objects in [&mut living, &mut shelf.objects] {
            objects.retain(|Object { id, spawned }| {
                let position = home(spawned).filter(|_| at_home).unwrap_or(spawned.position);
                let index = vacant.remove(&spot(id, position));
                index.map(|index| paired[index] = Some(spawned.clone())).is_none()
            });
        }
    }
    let mut moved = BTreeMap::<String, VecDeque<Object>>::new();
    for object in living {
        moved.entry(kind_and_count(&object.id).0.to_owned()).or_default().push_back(object);
    }
    for (object, earlier) in map.objects.iter().zip(&mut paired).filter(|(_, earlier)| earlier.is_none()) {
        *earlier = moved.get_mut(kind_and_count(&object.id).0).and_then(VecDeque::pop_front).map(|it| it.spawned);
    }
    (paired, moved.into_values().flatten().collect())
}

/// A TOML map's objects are "LAYER/SYMBOL/COUNT". Each of Tiled's has a lasting number, so it is a kind of its own.
fn kind_and_count(id: &str) -> (&str, usize) {
    id.rsplit_once('/').map_or((id, 0), |(kind, count)| (kind, count.parse().unwrap_or(0)))
}
