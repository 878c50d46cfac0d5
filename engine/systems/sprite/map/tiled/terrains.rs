//! The terrain sets of a tileset, as Tiled has written them since 1.5.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::{NUMBER, Reader, format};
use crate::core::data::DataError;
use crate::systems::sprite::map::wang::{DIAGONAL, FLIP_X, FLIP_Y, WangId, WangSet, WangTile, flipped};

/// In all of a map's tilesets.
const MAX_SETS: usize = 256;
const MAX_TERRAINS: usize = 254;

pub(super) struct TerrainSet {
    name: String,
    terrains: Vec<String>,
    /// Numbered within the tileset.
    tiles: Vec<WangTile>,
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn probability(given: Option<f64>) -> f64 {
    given.unwrap_or(1.0).clamp(0.0, 1e6)
}

fn name_of(json: &Json) -> String {
    json["name"].as_str().unwrap_or_default().to_owned()
}

/// A set of an older Tiled has no `colors`, and is passed over.
pub(super) fn read(set: &format::Tileset) -> Result<Vec<TerrainSet>, DataError> {
    let of_tiles = FxHashMap::from_iter(set.tiles.iter().map(|tile| (tile.id as u32, probability(tile.probability))));
    let read = |json: &Json| {
        let colors = items(&json["colors"]);
        if colors.len() > MAX_TERRAINS {
            return Err(DataError::new(format!("it has {} terrains, and may have {MAX_TERRAINS}", colors.len())));
        }
        let tile = |json: &Json| {
            let number = json["tileid"].as_f64().unwrap_or_default() as u32 & NUMBER;
            let id = wang_id(&json["wangid"], colors.len()).map_err(|it| it.at(format_args!("tile {number}")))?;
            let of_terrain = |it: &u8| probability(colors[usize::from(*it) - 1]["probability"].as_f64());
            let own = of_tiles.get(&number).copied().unwrap_or(1.0);
            let probability = id.iter().filter(|it| **it != 0).map(of_terrain).product::<f64>() * own;
            Ok(WangTile { number, id, probability })
        };
        let mut tiles = items(&json["wangtiles"]).iter().map(tile).collect::<Result<Vec<_>, DataError>>()?;
        tiles.retain(|tile| tile.id != [0; 8]);
        add_flipped(&mut tiles, &set.transformations);
        Ok(TerrainSet { name: name_of(json), terrains: colors.iter().map(name_of).collect(), tiles })
    };
    let sets = items(&set.wangsets).iter().filter(|json| json["colors"].is_array());
    sets.map(|json| read(json).map_err(|it| it.at(format_args!("terrain set \"{}\"", name_of(json))))).collect()
}

/// JSON has a list, and XML a text with commas.
fn wang_id(json: &Json, terrains: usize) -> Result<WangId, DataError> {
    let numbers: Vec<Option<f64>> = match json.as_str() {
        Some(text) => text.split(',').map(|number| number.trim().parse().ok()).collect(),
        None => items(json).iter().map(Json::as_f64).collect(),
    };
    let terrain = |number: Option<f64>| number.filter(|it| (0.0..=terrains as f64).contains(it)).map(|it| it as u8);
    let id = numbers.into_iter().map(terrain).collect::<Option<Vec<_>>>().and_then(|id| id.try_into().ok());
    id.ok_or_else(|| DataError::new(format!("expected a `wangid` of eight numbers from 0 to {terrains}, got {json}")))
}

/// Adds each tile as the tileset allows it to be flipped and turned.
fn add_flipped(tiles: &mut Vec<WangTile>, allowed: &Json) {
    let is_on = |key: &str| allowed[key] == true || allowed[key].as_f64() == Some(1.0);
    let flips: &[u32] = match ["hflip", "vflip", "rotate"].map(is_on) {
        [false, false, false] => &[],
        [true, false, false] => &[FLIP_X],
        [false, true, false] => &[FLIP_Y],
        [true, true, false] => &[FLIP_X, FLIP_Y, FLIP_X | FLIP_Y],
        [false, false, true] => &[DIAGONAL | FLIP_X, FLIP_X | FLIP_Y, DIAGONAL | FLIP_Y],
        _ => &[1, 2, 3, 4, 5, 6, 7].map(|bits| bits * DIAGONAL),
    };
    let preferred = BTreeSet::from_iter(tiles.iter().map(|tile| tile.id).filter(|_| is_on("preferuntransformed")));
    let flip = |tile: &WangTile, bits| WangTile { number: tile.number | bits, id: flipped(tile.id, bits), ..*tile };
    let more = tiles.iter().flat_map(|tile| flips.iter().map(|bits| flip(tile, *bits)));
    let more = Vec::from_iter(more.filter(|tile| !preferred.contains(&tile.id)));
    tiles.extend(more);
}

impl Reader<'_> {
    /// A tile that the tileset lacks is left out.
    pub(super) fn add_terrains(&mut self) {
        let tilesets = self.tilesets.clone();
        let sets = tilesets.iter().flat_map(|(first, tileset)| tileset.terrains.iter().map(|set| (*first, set)));
        for (first, set) in sets.take(MAX_SETS) {
            let number = |own: u32| first.saturating_add(own & NUMBER) & NUMBER | own & !NUMBER;
            let tiles = set.tiles.iter().map(|tile| WangTile { number: number(tile.number), ..*tile });
            let tiles = tiles.filter(|tile| self.add_to_palette(tile.number).is_ok()).collect();
            self.draft.map.wang_sets.push(WangSet::new(set.name.clone(), set.terrains.clone(), tiles));
        }
    }
}
