//! What is solid in a map that scripts have changed: a body for each chunk, so that a change rebuilds only its own.

use std::collections::BTreeSet;

use super::edits::{MapEdits, TileEdits};
use super::live::LiveMap;
use super::{TileMap, Tiles};
use crate::core::data::{DataError, Diagnostic, Entity};
use crate::core::state::State;
use crate::core::world::Transform;
use crate::systems::physics::{Body, BodyKind, Part};

/// In all the chunks of one map.
const MAX_PARTS: usize = 400_000;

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
    for chunk in stale {
        let [solid, ledges] = LiveMap { map, edits: Some(edits) }.ground(chunk)?;
        for (ground, one_way) in [(solid.joined_along(0).joined_along(1), false), (ledges.joined_along(0), true)] {
            let known = edits.bodies.remove(&(chunk, one_way)).filter(|body| state.world.contains(*body));
            let old = known.and_then(|body| state.world.get::<Body>(body)).map_or(0, |body| body.parts.len());
            let (others, mut parts) = (edits.parts.saturating_sub(old), ground.into_parts(map.pixels_per_metre)?);
            if others.saturating_add(parts.len()) > MAX_PARTS {
                let limit =
                    format!("tiles that scripts set may make {MAX_PARTS} solid shapes, once neighbours are joined");
                state
                    .assets
                    .report(Diagnostic::error(format!("{limit}; the rest are not solid")).at(map.location.clone()));
                parts.clear();
            }
            edits.parts = others + parts.len();
            let mut siblings = edits.bodies.iter().take_while(|_| known.is_none());
            let sibling = siblings.find(|((_, it), _)| *it == one_way).map(|(_, body)| *body);
            let body = set_parts(state, holder, [known, sibling], parts, one_way)?;
            edits.bodies.extend(body.map(|body| ((chunk, one_way), body)));
        }
    }
    Ok(())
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
    let child = match known {
        Some(child) => child,
        None => {
            let child = state.world.spawn(Transform::default())?;
            state.world.set_name(child, if one_way { "ledges" } else { "ground" }.to_owned());
            state.world.set_parent(child, Some(holder))?;
            child
        }
    };
    let whole = state.world.get::<Tiles>(holder).and_then(|it| if one_way { it.built.ledges } else { it.built.ground });
    let like = known
        .into_iter()
        .chain(whole)
        .chain(sibling)
        .find_map(|it| state.world.get::<Body>(it).map(|body| Body::clone(&body)));
    let like = like.unwrap_or_else(|| Body { kind: BodyKind::Fixed, one_way, ..Body::default() });
    if known.is_none() || like.parts != parts {
        state.world.insert(child, Body { parts, ..like });
    }
    Ok(Some(child))
}
