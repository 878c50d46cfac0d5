//! The functions with which scripts read and set tiles.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3};

use super::brush::Brush;
use super::edits::{FARTHEST, MAX_CHUNKS, MOD_CHUNKS, TileEdits, chunk_of};
use super::live::LiveMap;
use super::palette::EMPTY;
use super::{TileMap, Tiles};
use crate::core::data::{Data, DataError, Entity, Value};
use crate::core::state::{Api, State};

/// The most cells that one call sets.
const MAX_CELLS: i64 = 1 << 22;

/// An entity's map, and the name that it has it by.
pub(super) fn map_of(state: &State, entity: Entity) -> Result<(Arc<TileMap>, String), DataError> {
    let name = state.world.get::<Tiles>(entity).and_then(|tiles| tiles.map.clone());
    let found = name.and_then(|name| Some((state.assets.get(&name)?, name.name().to_owned())));
    found.ok_or_else(|| DataError::new(format!("{} has no `tilemap` that loads", state.world.describe(entity))))
}

pub(super) fn with_map<R>(
    state: &State,
    entity: Entity,
    work: impl FnOnce(LiveMap) -> Result<R, DataError>,
) -> Result<R, DataError> {
    let (map, name) = map_of(state, entity)?;
    work(LiveMap { map: &map, edits: state.systems.get::<TileEdits>().of(entity, &name) })
}

pub(in crate::systems::sprite) fn bind(api: &mut Api) {
    let doc =
        "The symbol or Tiled number of the tile at a point in the world, on one layer or the topmost that has one.";
    api.function("tilemaps.tile_at", doc, ["entity", "position", "layer"], {
        |state, (entity, position, layer): (Entity, Vec3, Option<String>)| {
            let point = state.world.pose(entity).to_local(position);
            with_map(state, entity, |map| map.tile_at(point, layer.as_deref(), &state.assets))
        }
    });
    let doc =
        "Sets the tile or terrain at a point, or with nil takes it away: on one layer, or that which `tile_at` reads.";
    api.function("tilemaps.set_tile", doc, ["entity", "position", "tile", "layer"], {
        |state, (entity, position, tile, layer): (Entity, Vec3, Option<Value>, Option<String>)| {
            fill(state, entity, [position; 2], &tile.unwrap_or_default(), layer.as_deref())
        }
    })
    .needs_caller = true;
    let doc = "Likewise sets all the cells of the columns and rows from one point to another.";
    api.function("tilemaps.fill", doc, ["entity", "from", "to", "tile", "layer"], {
        |state, (entity, from, to, tile, layer): (Entity, Vec3, Vec3, Option<Value>, Option<String>)| {
            fill(state, entity, [from, to], &tile.unwrap_or_default(), layer.as_deref())
        }
    })
    .needs_caller = true;
    let doc = "Sets rows of tiles from a point on. A row is a text of symbols, or a list of numbers and terrains.";
    api.function("tilemaps.set_rows", doc, ["entity", "position", "rows", "layer"], {
        |state, (entity, position, rows, layer): (Entity, Vec3, Vec<Value>, Option<String>)| {
            set_rows(state, entity, position, &rows, layer.as_deref())
        }
    })
    .needs_caller = true;
    let doc = "The middle of a cell, in the world. Columns and rows count from 0.";
    api.function("tilemaps.position_of", doc, ["entity", "column", "row"], {
        |state, (entity, column, row): (Entity, i32, i32)| {
            let (map, _) = map_of(state, entity)?;
            Ok(state.world.pose(entity).to_world(map.middle_of(IVec2::new(column, row))))
        }
    });
    let doc = "How many metres an entity's map reaches to the right of it and down from it.";
    api.function("tilemaps.size", doc, ["entity"], |state, (entity,): (Entity,)| {
        let size = with_map(state, entity, |map| Ok(map.size() / map.map.pixels_per_metre))?;
        Ok(size.extend(0.0) * state.world.pose(entity).scale)
    });
    let doc = "The `class`, `size` and `properties` of the map object that an entity was spawned for, or nil.";
    api.function("tilemaps.object", doc, ["entity"], |state, (entity,): (Entity,)| {
        let describe = |holder| state.world.get::<Tiles>(holder)?.object_of(entity, &map_of(state, holder).ok()?.0);
        Ok(state.world.parent(entity).and_then(describe).unwrap_or(Value::Nil))
    });
}

impl TileMap {
    /// In the space of the map's entity.
    pub(super) fn middle_of(&self, cell: IVec2) -> Vec3 {
        let pixel = self.grid.foot_of(cell.clamp(IVec2::splat(-1 << 28), IVec2::splat(1 << 28))) + self.grid.middle();
        (pixel * Vec2::new(1.0, -1.0) / self.pixels_per_metre).extend(0.0)
    }
}

fn fill(
    state: &mut State,
    entity: Entity,
    corners: [Vec3; 2],
    tile: &Value,
    layer: Option<&str>,
) -> Result<(), DataError> {
    let [from, to] = corners.map(|corner| state.world.pose(entity).to_local(corner));
    let (key, tiles) = with_map(state, entity, |map| {
        let layer = map.layer_at(from, layer).map_err(|error| error.at("layer"))?;
        let tile = map.map.brush(tile, layer.layer).map_err(|error| error.at("tile"))?;
        let [from, to] = [from, to].map(|point| layer.cell_at(point));
        let (first, last) = (from.min(to), from.max(to));
        check_area(first, last)?;
        let row = |y| (first.x..=last.x).map(move |x| (IVec2::new(x, y), tile));
        Ok((layer.layer.key.clone(), map.map.paint(layer, &Vec::from_iter((first.y..=last.y).flat_map(row)))))
    })?;
    set(state, entity, &key, &tiles)
}

fn set_rows(
    state: &mut State,
    entity: Entity,
    position: Vec3,
    rows: &[Value],
    layer: Option<&str>,
) -> Result<(), DataError> {
    let point = state.world.pose(entity).to_local(position);
    let (key, tiles) = with_map(state, entity, |map| {
        let layer = map.layer_at(point, layer).map_err(|error| error.at("layer"))?;
        let (first, mut tiles) = (layer.cell_at(point), Vec::<(IVec2, Brush)>::new());
        for (row, down) in rows.iter().zip(0..) {
            let mut add = |tile: &Value, across: i32| {
                let cell = first.saturating_add(IVec2::new(across, down));
                check_area(first, cell)?;
                let at = |error| DataError::new(format!("row {}, column {}: {error}", down + 1, across + 1)).at("rows");
                map.map.brush(tile, layer.layer).map(|tile| tiles.push((cell, tile))).map_err(at)
            };
            match row {
                Value::Text(text) => {
                    text.chars().zip(0..).try_for_each(|(symbol, across)| add(&Value::Text(symbol.into()), across))?
                }
                list => Vec::<Value>::from_value(list)
                    .map_err(|it| it.at("rows"))?
                    .iter()
                    .zip(0..)
                    .try_for_each(|(tile, across)| add(tile, across))?,
            }
        }
        Ok((layer.layer.key.clone(), map.map.paint(layer, &tiles)))
    })?;
    set(state, entity, &key, &tiles)
}

fn check_area(first: IVec2, last: IVec2) -> Result<(), DataError> {
    if first.min_element() < -FARTHEST || last.max_element() > FARTHEST {
        return Err(DataError::new(format!("tiles can be set up to {FARTHEST} cells from the map's corner")));
    }
    match (last - first + 1).as_i64vec2().element_product() {
        ..=MAX_CELLS => Ok(()),
        cells => Err(DataError::new(format!("one call sets at most {MAX_CELLS} cells; these are {cells}"))),
    }
}

/// All of them, or none.
fn set(state: &mut State, entity: Entity, key: &str, tiles: &[(IVec2, u32)]) -> Result<(), DataError> {
    let (map, name) = map_of(state, entity)?;
    let Some(layer) = map.layers.iter().find(|layer| layer.key == key) else { return Ok(()) };
    let (by, all) = (state.calling_mod.clone(), state.systems.get_mut::<TileEdits>());
    let existing = all.of(entity, &name).and_then(|edits| edits.layers.get(key));
    let mut added = BTreeSet::new();
    for run in tiles.chunk_by(|a, b| chunk_of(a.0) == chunk_of(b.0)) {
        added.extend(
            Some(chunk_of(run[0].0)).filter(|chunk| !existing.is_some_and(|chunks| chunks.contains_key(chunk))),
        );
    }
    if all.chunk_count() + added.len() > MAX_CHUNKS {
        return Err(DataError::new(format!(
            "scripts may set tiles in {MAX_CHUNKS} chunks of 32 by 32, in all maps together"
        )));
    }
    if by.as_ref().is_some_and(|pack| !added.is_empty() && all.chunks_begun_by(pack) + added.len() > MOD_CHUNKS) {
        return Err(DataError::new(format!("a mod may set tiles in {MOD_CHUNKS} new chunks of 32 by 32, in all maps")));
    }
    let is_first = all.of(entity, &name).is_none();
    let edits = all.0.entry(entity).or_default().entry(name).or_default();
    for &(cell, tile) in tiles {
        // A tile that is the file's goes on following the file. An empty cell is kept, as a part of the map.
        edits.set(key, cell, Some(tile).filter(|tile| *tile == EMPTY || *tile != layer.written(cell)), &by);
    }
    // The body that has all the file's tiles gives way to those of the chunks.
    if let Some(tiles) = state.world.get::<Tiles>(entity).filter(|_| is_first).map(|tiles| Tiles::clone(&tiles)) {
        state.world.insert(entity, tiles);
    }
    Ok(())
}
