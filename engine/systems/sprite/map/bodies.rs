//! What is solid in a map that scripts have changed: a body for each chunk, so that a change rebuilds only its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::edits::{ChunkKey, MapEdits, TileEdits};
use super::live::LiveMap;
use super::{TileMap, Tiles};
use crate::core::data::{DataError, Diagnostic, Entity};
use crate::core::state::State;
use crate::core::world::Transform;
use crate::systems::physics::{Body, BodyKind, Part, derive_parts, derived_parts};

/// In all the chunks of one map.
const MAX_PARTS: usize = 400_000;
/// The most of those in the chunks that one mod began.
const MOD_PARTS: usize = 100_000;

/// Runs after the maps have followed their files.
pub(super) fn sync(state: &mut State) {
    if state.systems.get::<TileEdits>().0.is_empty() {
        return;
    }
    let mut all = std::mem::take(state.systems.get_mut::<TileEdits>());
    all.0.retain(|holder, _| state.world.contains(*holder));
    for (holder, maps) in all.0.iter_mut() {
        if state.world.is_shelved(*holder) {
            continue;
        }
        let shown = state.world.get::<Tiles>(*holder).and_then(|tiles| tiles.map.clone());
        for (name, edits) in maps {
            match shown.as_ref().filter(|shown| shown.name() == name).map(|shown| state.assets.get(shown)) {
                Some(Some(map)) => {
                    let report =
                        |state: &State, error| state.assets.report(Diagnostic::error(error).at(map.location.clone()));
                    rebuild(state, *holder, &map, edits).unwrap_or_else(|error| report(state, error));
                }
                Some(None) => {}
                None => remove(state, edits),
            }
        }
    }
    *state.systems.get_mut() = all;
}

pub(super) fn remove(state: &mut State, edits: &mut MapEdits) {
    std::mem::take(&mut edits.bodies).into_values().for_each(|body| state.despawn(body));
    (edits.parts, edits.fingerprint) = (0, 0);
    edits.stale.clear();
}

fn rebuild(state: &mut State, holder: Entity, map: &TileMap, edits: &mut MapEdits) -> Result<(), DataError> {
    let mut stale = std::mem::take(&mut edits.stale);
    if std::mem::replace(&mut edits.fingerprint, map.tiles_fingerprint) != map.tiles_fingerprint {
        let layers = LiveMap { map, edits: Some(edits) }.layers();
        stale = BTreeSet::from_iter(layers.flat_map(|layer| layer.chunks_between(i32::MIN, i32::MAX)));
        stale.extend(edits.bodies.keys().map(|(chunk, _)| *chunk));
    }
    let is_of_mods = stale.iter().any(|chunk| edits.owner_of(*chunk).is_some());
    let mut of_mods = if is_of_mods { parts_of_mods(state, edits) } else { BTreeMap::new() };
    for chunk in stale {
        let owner = edits.owner_of(chunk);
        for (parts, one_way) in (LiveMap { map, edits: Some(edits) }).parts(chunk)?.into_iter().zip([false, true]) {
            let known = edits.bodies.remove(&(chunk, one_way)).filter(|body| state.world.contains(*body));
            let old = known.map_or(0, |body| derived_parts(state, body).len());
            let mut of_mod = owner.clone().map(|pack| of_mods.entry(pack).or_default());
            let fits = |total: usize, most: usize| total.saturating_sub(old).saturating_add(parts.len()) <= most;
            let limit = match &owner {
                Some(pack) if of_mod.as_ref().is_some_and(|total| !fits(**total, MOD_PARTS)) => {
                    Some(format!("tiles that the mod \"{pack}\" sets may make {MOD_PARTS}"))
                }
                _ => (!fits(edits.parts, MAX_PARTS)).then(|| format!("tiles that scripts set may make {MAX_PARTS}")),
            };
            let parts = if limit.is_some() { Vec::new() } else { parts };
            if let Some(limit) = limit {
                let message = format!("{limit} solid shapes, once neighbours are joined; the rest are not solid");
                state.assets.report(Diagnostic::error(message).at(map.location.clone()));
            }
            for total in [of_mod.take(), Some(&mut edits.parts)].into_iter().flatten() {
                *total = total.saturating_sub(old) + parts.len();
            }
            let mut siblings = edits.bodies.iter().take_while(|_| known.is_none());
            let sibling = siblings.find(|((_, it), _)| *it == one_way).map(|(_, body)| *body);
            let body = set_parts(state, holder, [known, sibling], parts, one_way)?;
            edits.bodies.extend(body.map(|body| ((chunk, one_way), body)));
        }
    }
    Ok(())
}

/// How many parts each mod has in the chunks that it began.
fn parts_of_mods(state: &State, edits: &MapEdits) -> BTreeMap<Arc<str>, usize> {
    let mut totals = BTreeMap::new();
    for ((chunk, _), body) in &edits.bodies {
        if let Some(pack) = edits.owner_of(*chunk) {
            *totals.entry(pack).or_default() += derived_parts(state, *body).len();
        }
    }
    totals
}

impl LiveMap<'_> {
    /// Of a chunk's body, and of its one-way body.
    fn parts(self, chunk: ChunkKey) -> Result<[Vec<Part>; 2], DataError> {
        let ([solid, ledges], scale) = (self.ground(chunk)?, self.map.pixels_per_metre);
        Ok([solid.joined(false).into_parts(scale)?, ledges.joined(true).into_parts(scale)?])
    }
}

/// Works out the parts of the chunks' bodies in a world that was just restored, since no save holds them.
pub(super) fn restore(state: &mut State, map: &str, edits: &mut MapEdits) {
    let (map, mut total) = (state.assets.named::<TileMap>(map), 0);
    for (&(chunk, one_way), &body) in &edits.bodies {
        let map = map.as_ref().filter(|_| total < MAX_PARTS && state.world.contains(body));
        let parts = map.and_then(|map| LiveMap { map, edits: Some(edits) }.parts(chunk).ok());
        let parts = parts.map_or(Vec::new(), |mut parts| std::mem::take(&mut parts[usize::from(one_way)]));
        total += parts.len();
        derive_parts(state, body, parts);
    }
    edits.parts = total;
    // Any other version of the file, and one that comes back, has to be followed.
    if map.is_none_or(|map| map.tiles_fingerprint != edits.fingerprint) {
        edits.fingerprint = 0;
    }
}

/// The child of a map's entity that is to have a body.
pub(super) fn spawn_child(state: &mut State, holder: Entity, one_way: bool) -> Result<Entity, DataError> {
    let child = state.world.spawn(Transform::default())?;
    state.world.set_name(child, if one_way { "ledges" } else { "ground" }.to_owned());
    state.world.set_parent(child, Some(holder)).map(|()| child)
}

/// A new body has the material and the layer of the one that the file's tiles had, or else of another chunk's.
fn set_parts(
    state: &mut State,
    holder: Entity,
    [known, sibling]: [Option<Entity>; 2],
    parts: Vec<Part>,
    one_way: bool,
) -> Result<Option<Entity>, DataError> {
    if parts.is_empty() {
        known.into_iter().for_each(|body| state.despawn(body));
        return Ok(None);
    }
    let child = known.map_or_else(|| spawn_child(state, holder, one_way), Ok)?;
    let whole = state.world.get::<Tiles>(holder).and_then(|it| if one_way { it.built.ledges } else { it.built.ground });
    let like = known
        .into_iter()
        .chain(whole)
        .chain(sibling)
        .find_map(|it| state.world.get::<Body>(it).map(|body| Body::clone(&body)));
    let like = like.unwrap_or_else(|| Body { kind: BodyKind::Fixed, one_way, ..Body::default() });
    if derived_parts(state, child) != parts {
        derive_parts(state, child, parts);
        state.world.insert(child, Body { parts: Vec::new(), ..like });
    }
    Ok(Some(child))
}
