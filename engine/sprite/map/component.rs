//! The `tilemap` component. It remembers what it spawned, so a load spawns nothing again and an edit only what is new.

use std::collections::{BTreeMap, VecDeque};
use std::rc::{Rc, Weak};

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::TileMap;
use crate::asset::{Assets, Ref};
use crate::content::PersistentRoots;
use crate::data::{Color, Data, Entity, Invalid, Problem, Rule, Value};
use crate::physics::{Body, BodyKind, Part};
use crate::simulation::State;
use crate::world::{Component, Tracking, Transform};

crate::record! {
    /// What a map object became.
    pub struct Spawned {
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
    pub struct Built {
        /// The map's name.
        map: String = String::new(),
        /// Changes with its objects and with what is solid in it.
        fingerprint: u32 = 0,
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
    pub struct Tiles {
        /// A file in `maps/`. Setting another, or removing the component, despawns the objects of this one.
        map: Option<Ref<TileMap>> = None,
        /// Tints every layer.
        color: Color = Color::WHITE,
        /// The scene's lights shine on it.
        lit: bool = false,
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

/// What the maps in play have spawned.
#[derive(Default)]
pub(in crate::sprite) struct Maps {
    /// A script that replaces or removes a whole component loses its record, of which this is a copy.
    built: FxHashMap<Entity, Built>,
    /// The files that the maps last followed.
    assets: Weak<Assets>,
}

/// Copies the records of a world that was just restored. Its maps follow their files once Lua is restored too.
pub(in crate::sprite) fn adopt(state: &mut State) {
    for (holder, tiles) in state.world.query::<(&Entity, &Tiles)>().iter() {
        state.sprites.maps.built.entry(*holder).or_insert_with(|| tiles.built.clone());
    }
}

pub(in crate::sprite) fn sync(state: &mut State) {
    let followed = std::mem::replace(&mut state.sprites.maps.assets, Rc::downgrade(&state.assets));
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
}

fn build(state: &mut State, holder: Entity) {
    let known = state.sprites.maps.built.remove(&holder);
    let tiles = state.world.get_mut::<Tiles>(holder).map(|tiles| (tiles.map.clone(), std::mem::take(&mut tiles.built)));
    let (name, recorded) = tiles.unwrap_or_default();
    let mut built = known.unwrap_or(recorded);
    let wanted = name.as_ref().map_or("", Ref::name);
    if built.map != wanted {
        let children =
            built.objects.values().filter_map(|spawned| spawned.entity).chain(built.ground).chain(built.ledges);
        children.for_each(|child| state.despawn(child));
        built = Built::default();
    }
    let map = name.as_ref().and_then(|name| state.assets.get(name));
    let is_laid = map.as_ref().is_some_and(|map| built.map == wanted && built.fingerprint == map.fingerprint);
    if let Some(map) = map.filter(|map| !is_laid || built.keys_fingerprint != map.keys_fingerprint) {
        (built.map, built.fingerprint, built.keys_fingerprint) =
            (wanted.to_owned(), map.fingerprint, map.keys_fingerprint);
        let mut faults = Vec::new();
        if !is_laid {
            faults.extend(lay_ground(state, holder, &map.parts, false, &mut built.ground).err());
            faults.extend(lay_ground(state, holder, &map.ledges, true, &mut built.ledges).err());
        }
        let around = state.world.lineage(holder).skip(1).filter_map(|it| state.world.get::<Tiles>(it));
        let around: Vec<_> = around.map(|tiles| tiles.map.clone()).collect();
        if around.len() >= MAX_NESTING || around.contains(&name) {
            faults.push(Invalid::new(format!("a map may not hold itself, and maps nest at most {MAX_NESTING} deep")));
        } else {
            faults.extend(place_objects(state, holder, &map, &mut built.objects));
        }
        faults.into_iter().for_each(|fault| state.assets.report(Problem::error(fault).at(map.location.clone())));
    }
    if let Some(tiles) = state.world.get_mut::<Tiles>(holder) {
        tiles.built = built.clone();
        state.sprites.maps.built.insert(holder, built);
    }
}

fn lay_ground(
    state: &mut State,
    holder: Entity,
    parts: &[Part],
    one_way: bool,
    ground: &mut Option<Entity>,
) -> Result<(), Invalid> {
    if parts.is_empty() {
        ground.take().into_iter().for_each(|ground| state.despawn(ground));
        return Ok(());
    }
    let child = match *ground {
        Some(child) => child,
        None => {
            let child = *ground.insert(state.world.spawn(Transform::default())?);
            state.world.set_name(child, if one_way { "ledges" } else { "ground" }.to_owned());
            state.world.set_parent(child, Some(holder))?;
            child
        }
    };
    let body = state.world.get::<Body>(child).map(|body| Body::clone(&body));
    let body = body.unwrap_or_else(|| Body { kind: BodyKind::Fixed, one_way, ..Body::default() });
    state.world.insert(child, Body { parts: parts.to_vec(), ..body });
    Ok(())
}

/// New objects are spawned and deleted ones despawned. One that was moved or edited in the file follows, where play has
/// not changed it.
fn place_objects(
    state: &mut State,
    holder: Entity,
    map: &TileMap,
    spawned: &mut BTreeMap<String, Spawned>,
) -> Vec<Invalid> {
    let (earlier, deleted) = pair_up(map, std::mem::take(spawned));
    let taken = earlier.iter().flatten().chain(&deleted).filter_map(|spawned| spawned.entity).collect();
    let (mut faults, mut roots) = (Vec::new(), None);
    for (object, earlier) in map.objects.iter().zip(earlier) {
        let (position, mut keys) = (map.place_of(object), Value::Table(object.keys.clone()));
        let mut blame = |fault| faults.push(Invalid::new(format!("object {}: {fault}", object.id)));
        let placed = |keys: &Value| {
            let mut keys = keys.as_table().cloned().unwrap_or_default();
            keys.extend([("position".to_owned(), position.to_value()), ("parent".to_owned(), holder.to_value())]);
            Value::Table(keys)
        };
        let entity = match earlier {
            Some(Spawned { entity: Some(entity), position: was, keys: old }) => {
                let transform = state.world.transform(entity);
                if transform.position == was && was != position {
                    state.world.set_transform(entity, Transform { position, ..transform });
                    state.world.skip_interpolation(entity);
                }
                let is_edited = !old.is_nil() && old != keys && state.world.contains(entity);
                if is_edited && let Err(fault) = state.follow_table_edit(entity, &placed(&old), &placed(&keys)) {
                    blame(fault);
                    keys = old;
                }
                Some(entity)
            }
            _ => {
                let name = state.persistent_name(&object.keys);
                let in_play =
                    name.and_then(|name| roots.get_or_insert_with(|| PersistentRoots::new(state, &taken)).take(&name));
                in_play.or_else(|| state.spawn(&placed(&keys)).map_err(blame).ok())
            }
        };
        spawned.insert(object.id.clone(), Spawned { entity, position, keys });
    }
    deleted.into_iter().filter_map(|gone| gone.entity).for_each(|gone| state.despawn(gone));
    faults
}

/// What each of a map's objects was before an edit, and those that are no more. Of one kind, those that lie where
/// they did are the same; the rest pair up in order, as moved.
fn pair_up(map: &TileMap, earlier: BTreeMap<String, Spawned>) -> (Vec<Option<Spawned>>, Vec<Spawned>) {
    let spot = |position: Vec3| [position.x, position.y].map(f32::to_bits);
    let places = map.objects.iter().map(|object| (kind_and_count(&object.id).0, spot(map.place_of(object))));
    let mut vacant: FxHashMap<_, usize> = places.zip(0..).collect();
    let mut earlier = Vec::from_iter(earlier.iter().map(|(id, spawned)| (kind_and_count(id), spawned.clone())));
    earlier.sort_by_key(|(id, _)| *id);

    let (mut paired, mut moved) = (vec![None; map.objects.len()], BTreeMap::<_, VecDeque<_>>::new());
    for ((kind, _), spawned) in earlier {
        match vacant.remove(&(kind, spot(spawned.position))) {
            Some(index) => paired[index] = Some(spawned),
            None => moved.entry(kind).or_default().push_back(spawned),
        }
    }
    for (object, earlier) in map.objects.iter().zip(&mut paired).filter(|(_, earlier)| earlier.is_none()) {
        *earlier = moved.get_mut(kind_and_count(&object.id).0).and_then(VecDeque::pop_front);
    }
    (paired, moved.into_values().flatten().collect())
}

/// A TOML map's objects are "LAYER/SYMBOL/COUNT". Each of Tiled's has a lasting number, so it is a kind of its own.
fn kind_and_count(id: &str) -> (&str, usize) {
    id.rsplit_once('/').map_or((id, 0), |(kind, count)| (kind, count.parse().unwrap_or(0)))
}
