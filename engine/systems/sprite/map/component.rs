//! The `tilemap` component. It remembers what it spawned, so a load spawns nothing again and an edit only what is new.

use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::objects::{Object, ShelvedMap, place_objects, unshelve_object, unshelve_persistent};
use super::{TileEdits, TileMap, bodies};
use crate::core::asset::{Assets, Ref};
use crate::core::data::{Color, Data, DataError, Diagnostic, Entity, Rule, Value};
use crate::core::state::State;
use crate::core::world::{Component, Tracking};
use crate::systems::physics::{Body, BodyKind, Part};
use crate::systems::sprite::Sprites;

crate::record! {
    /// What a map object became.
    pub(crate) struct Spawned {
        /// It may have been despawned since.
        entity: Option<Entity> = None,
        /// Where the map had it.
        position: Vec3 = Vec3::ZERO,
        /// The keys that the map gave it. An older save has none.
        keys: Value = Value::Nil,
    }
}

crate::record! {
    /// What a map has put in the world.
    pub(crate) struct Built {
        /// The map's name.
        map: String = String::new(),
        /// Changes with its objects and with what is solid in it.
        fingerprint: u32 = 0,
        /// Its tiles have a body for each chunk, since scripts have set some.
        in_chunks: bool = false,
        /// Changes with its objects' keys.
        keys_fingerprint: u32 = 0,
        /// The child that has the body.
        ground: Option<Entity> = None,
        /// The child that has the one-way body.
        ledges: Option<Entity> = None,
        /// By their names in the map's file.
        objects: BTreeMap<String, Spawned> = BTreeMap::new(),
    }
}

crate::record! {
    /// A tile map in the entity's XY plane, with its top left corner at the entity's position.
    pub(crate) struct Tiles {
        /// A file in `maps/`. Setting another, or removing the component, despawns the objects of this one.
        map: Option<Ref<TileMap>> = None,
        /// Tints every layer.
        color: Color = Color::WHITE,
        /// The scene's lights shine on it.
        lit: bool = false,
        /// What is solid in it hides what lies behind from the point and spot lights that have `shadows`.
        cast_shadows: bool = false,
        /// A hidden map is as solid as ever.
        visible: bool = true,
        /// The children that it made.
        built: Built = Built::default() => Rule::State,
    }
}

impl Component for Tiles {
    const NAME: &'static str = "tilemap";
    const TRACKING: Tracking = Tracking::Changes;
}

impl Tiles {
    pub(crate) fn object_of(&self, entity: Entity, map: &TileMap) -> Option<Value> {
        let (id, _) = self.built.objects.iter().find(|(_, spawned)| spawned.entity == Some(entity))?;
        map.objects.iter().find(|object| object.id == *id).map(|object| object.about.clone())
    }
}

/// How deep maps may nest through the prefabs of their objects.
const MAX_NESTING: usize = 4;
/// How many maps' objects one entity keeps on its shelf.
const MAX_SHELVED_MAPS: usize = 16;

/// What the maps in play have spawned.
#[derive(Default)]
pub(in crate::systems::sprite) struct Maps {
    /// A script that replaces or removes a whole component loses its record, of which this is a copy.
    built: FxHashMap<Entity, Built>,
    /// The files that the maps last followed.
    assets: Weak<Assets>,
}

/// Copies the records of a world that was just restored. Its maps follow their files once Lua is restored too.
pub(in crate::systems::sprite) fn adopt(state: &mut State) {
    for (holder, tiles) in state.world.query::<(&Entity, &Tiles)>().iter() {
        state.systems.get_mut::<Sprites>().maps.built.entry(*holder).or_insert_with(|| tiles.built.clone());
    }
}

pub(in crate::systems::sprite) fn sync(state: &mut State) {
    let followed = std::mem::replace(&mut state.systems.get_mut::<Sprites>().maps.assets, Rc::downgrade(&state.assets));
    let reloaded = followed.as_ptr() != Rc::as_ptr(&state.assets);
    let mut holders = state.world.take_changed::<Tiles>();
    if reloaded {
        holders.extend(state.world.query::<hecs::With<&Entity, &Tiles>>().iter());
        holders.sort_unstable();
        holders.dedup();
    }
    while !holders.is_empty() {
        holders.into_iter().for_each(|holder| build(state, holder));
        holders = state.world.take_changed::<Tiles>();
    }
    if state.file_change.is_some() {
        unshelve_persistent(state);
    }
    bodies::sync(state);
}

fn build(state: &mut State, holder: Entity) {
    let known = state.systems.get_mut::<Sprites>().maps.built.remove(&holder);
    if state.world.is_shelved(holder) {
        // Its record is on the shelf with its component.
        return;
    }
    let tiles = state.world.get_mut::<Tiles>(holder).map(|tiles| (tiles.map.clone(), std::mem::take(&mut tiles.built)));
    let (name, recorded) = tiles.unwrap_or_default();
    let mut built = known.unwrap_or(recorded);
    let wanted = name.as_ref().map_or("", Ref::name);
    if built.map != wanted {
        remove_built(state, holder, std::mem::take(&mut built));
    }
    let mut shelf = take_shelf(state, holder, wanted);
    if shelf.is_whole && state.file_change.is_some() {
        let (ground, ledges) = (shelf.ground.take(), shelf.ledges.take());
        (built, shelf.is_whole) = (Built { map: wanted.to_owned(), ground, ledges, ..Built::default() }, false);
    } else if shelf.is_whole {
        shelf.entities().for_each(|entity| state.forget(entity));
        (built, shelf) = (Built::default(), ShelvedMap { map: shelf.map, ..ShelvedMap::default() });
    }
    let map = name.as_ref().and_then(|name| state.assets.get(name));
    let is_current =
        |map: &TileMap| (built.fingerprint, built.keys_fingerprint) == (map.fingerprint, map.keys_fingerprint);
    if built.map == wanted && map.as_ref().is_some_and(|map| !is_current(map)) {
        state.note_addition(holder);
    }
    let in_chunks = state.systems.get::<TileEdits>().of(holder, wanted).is_some();
    let is_laid = map.as_ref().is_some_and(|map| built.map == wanted && built.fingerprint == map.fingerprint);
    if let Some(map) = map.as_ref().filter(|_| !is_laid || built.in_chunks != in_chunks) {
        built.in_chunks = in_chunks;
        let [parts, ledges] = if in_chunks { map.loose_parts.each_ref() } else { [&map.parts, &map.ledges] };
        // The chunks' bodies take after this one, so they are made while it is there.
        if let Some(tiles) = state.world.get_mut::<Tiles>(holder).filter(|_| in_chunks) {
            tiles.built = built.clone();
            bodies::sync(state);
        }
        let grounds = [(parts, false, &mut built.ground), (ledges, true, &mut built.ledges)];
        for (parts, one_way, ground) in grounds {
            if let Err(error) = build_ground(state, holder, parts, one_way, ground) {
                state.assets.report(Diagnostic::error(error).at(map.location.clone()));
            }
        }
    }
    if let Some(map) = map.filter(|map| !is_laid || built.keys_fingerprint != map.keys_fingerprint) {
        (built.map, built.fingerprint, built.keys_fingerprint) =
            (wanted.to_owned(), map.fingerprint, map.keys_fingerprint);
        let mut errors = Vec::new();
        let around = state.world.lineage(holder).skip(1).filter_map(|it| state.world.get::<Tiles>(it));
        let around: Vec<_> = around.map(|tiles| tiles.map.clone()).collect();
        if around.len() >= MAX_NESTING || around.contains(&name) {
            errors.push(DataError::new(format!("a map may not hold itself, and maps nest at most {MAX_NESTING} deep")));
        } else {
            errors.extend(place_objects(state, holder, &map, &mut built.objects, &mut shelf));
        }
        errors.into_iter().for_each(|error| state.assets.report(Diagnostic::error(error).at(map.location.clone())));
    }
    keep_shelf(state, holder, shelf);
    if let Some(tiles) = state.world.get_mut::<Tiles>(holder) {
        tiles.built = built.clone();
        state.systems.get_mut::<Sprites>().maps.built.insert(holder, built);
    }
}

/// Takes all that a map made out of the world: for good if play has changed the map, and to the shelf if a file has.
fn remove_built(state: &mut State, holder: Entity, built: Built) {
    let mut shelf = take_shelf(state, holder, &built.map);
    let grounds = Vec::from_iter(built.ground.into_iter().chain(built.ledges));
    if state.file_change.is_none() || !state.world.has_shelf {
        let objects = built.objects.values().filter_map(|spawned| spawned.entity);
        objects.chain(grounds).chain(shelf.entities()).for_each(|child| state.despawn(child));
        let edits = state.systems.get_mut::<TileEdits>().0.get_mut(&holder).and_then(|maps| maps.remove(&built.map));
        edits.into_iter().for_each(|mut edits| bodies::remove(state, &mut edits));
    } else if !built.map.is_empty() {
        (shelf.is_whole, shelf.ground, shelf.ledges) = (true, built.ground, built.ledges);
        let objects = shelf.add(state, built.objects.into_iter().map(|(id, spawned)| Object { id, spawned }));
        grounds.iter().for_each(|ground| state.mark_absent(*ground, Value::Nil));
        state.update_shelved(&[objects, grounds].concat());
        keep_shelf(state, holder, shelf);
    }
}

fn with_shelved_maps<R>(state: &mut State, holder: Entity, work: impl FnOnce(&mut Vec<ShelvedMap>) -> R) -> R {
    state.world.with_shelf(holder, |shelf| {
        let mut maps = Vec::<ShelvedMap>::from_value(&shelf.maps).unwrap_or_default();
        let result = work(&mut maps);
        shelf.maps = if maps.is_empty() { Value::Nil } else { maps.to_value() };
        result
    })
}

fn take_shelf(state: &mut State, holder: Entity, map: &str) -> ShelvedMap {
    with_shelved_maps(state, holder, |maps| maps.iter().position(|it| it.map == map).map(|index| maps.remove(index)))
        .unwrap_or_else(|| ShelvedMap { map: map.to_owned(), ..ShelvedMap::default() })
}

fn keep_shelf(state: &mut State, holder: Entity, shelf: ShelvedMap) {
    if shelf.is_whole || !shelf.objects.is_empty() || !shelf.homes.is_empty() {
        let forgotten = with_shelved_maps(state, holder, |maps| {
            maps.push(shelf);
            // The first is the one that was played before the edits began.
            (maps.len() > MAX_SHELVED_MAPS).then(|| maps.remove(1))
        });
        forgotten.iter().flat_map(ShelvedMap::entities).for_each(|entity| state.forget(entity));
    }
}

fn build_ground(
    state: &mut State,
    holder: Entity,
    parts: &[Part],
    one_way: bool,
    ground: &mut Option<Entity>,
) -> Result<(), DataError> {
    if parts.is_empty() {
        if let Some(child) = if state.world.has_shelf { *ground } else { ground.take() } {
            state.mark_absent(child, Value::Nil);
            state.update_shelved(&[child]);
        }
        return Ok(());
    }
    let child = match *ground {
        Some(child) => child,
        None => *ground.insert(bodies::spawn_child(state, holder, one_way)?),
    };
    unshelve_object(state, child);
    let body = state.world.get::<Body>(child).map(|body| Body::clone(&body));
    let body = body.unwrap_or_else(|| Body { kind: BodyKind::Fixed, one_way, ..Body::default() });
    state.world.insert(child, Body { parts: parts.to_vec(), ..body });
    Ok(())
}
