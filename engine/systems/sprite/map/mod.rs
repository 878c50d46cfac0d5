//! Tile maps: the asset, from TOML or from Tiled, and the `tilemap` component that puts one in the world.
//!
//! A map is laid out in its own pixels, with Y down. They are whole numbers, so neighbouring tiles meet exactly.

mod component;
mod draft;
mod grid;
mod ground;
mod objects;
mod runs;
mod tiled;
mod written;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{BVec2, IVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;

pub(crate) use component::Tiles;
pub(super) use component::{Maps, adopt, sync};

use super::{Quad, Sheet};
use crate::core::asset::{Asset, Assets, Loader};
use crate::core::data::{Color, Data, DataError, Diagnostic, Digest, Kind, Location, Table, Value};
use crate::systems::physics::Part;
use draft::{Draft, Flips, Picture};
use grid::Grid;

/// The most tiles in all of a map's layers.
const MAX_TILES: usize = 1_000_000;
const MAX_LAYERS: usize = 256;
const MAX_OBJECTS: usize = 100_000;
/// Metres between layers. The topmost is this far behind the map's entity.
const LAYER_GAP: f32 = 0.01;

/// Layers of tiles, what is solid among them, and objects to spawn.
#[derive(Default)]
pub struct TileMap {
    /// Bottom first.
    pub layers: Vec<MapLayer>,
    /// What it spawns.
    pub objects: Vec<MapObject>,
    /// One rectangle in the background colour.
    pub(crate) background: Option<MapLayer>,
    grid: Grid,
    /// Pixels across and down.
    pub(crate) size: Vec2,
    /// Its scale in the world.
    pub pixels_per_metre: f32,
    /// The camera's place, in pixels, from which layers with parallax line up with the rest.
    pub(crate) parallax_origin: Vec2,
    /// For other maps to borrow.
    legend: BTreeMap<String, written::Symbol>,
    parts: Vec<Part>,
    /// The parts that are solid only from above.
    ledges: Vec<Part>,
    /// Of `objects` and all the parts, the same in every run.
    fingerprint: u32,
    /// Of the keys of `objects`.
    keys_fingerprint: u32,
    location: Location,
}

crate::choice! {
    /// How a layer's colours join those behind it.
    pub enum BlendMode {
        Normal = "normal",
        Add = "add",
        Multiply = "multiply",
        Screen = "screen",
        Overlay = "overlay",
        Darken = "darken",
        Lighten = "lighten",
        ColorDodge = "color-dodge",
        ColorBurn = "color-burn",
        HardLight = "hard-light",
        SoftLight = "soft-light",
        Difference = "difference",
        Exclusion = "exclusion",
    }
}

impl BlendMode {
    /// The blending hardware cannot do it, so the shader needs a copy of what is behind.
    pub(crate) fn reads_backdrop(self) -> bool {
        !matches!(self, BlendMode::Normal | BlendMode::Multiply | BlendMode::Screen)
    }
}

pub struct MapLayer {
    pub name: String,
    /// Its name after those of the groups around it, each after a slash.
    path: String,
    /// What is in each cell: a symbol, or Tiled's number for the tile.
    pub cells: FxHashMap<IVec2, u32>,
    pub visible: bool,
    pub color: Color,
    pub mode: BlendMode,
    /// Some picture in it has an opacity of its own.
    pub(crate) has_opacity: bool,
    /// The axes along which its one picture repeats without end.
    pub(crate) repeat: BVec2,
    pub parallax: Vec2,
    /// Pixels.
    pub offset: Vec2,
    /// Metres in front of the map's entity.
    z: Option<f32>,
    /// `cells` holds characters.
    symbols: bool,
    /// In drawing order; each is one draw call.
    pub(crate) runs: Vec<(Arc<Sheet>, Vec<Quad>)>,
}

/// An entity that a map spawns.
#[derive(Debug)]
pub struct MapObject {
    /// Tells it from the others: Tiled's number, or its layer, symbol and count.
    id: String,
    layer: usize,
    /// Pixels.
    centre: Vec2,
    /// The keys of a scene's entity, but for its position and parent.
    pub keys: Table,
    /// What `tilemaps.object` gives.
    pub about: Value,
}

impl Asset for TileMap {
    const KIND: &'static str = "tile map";
    const FOLDER: &'static str = "maps";
    const EXTENSIONS: &'static [&'static str] = &["toml", "tmx", "tmj", "json"];
    const KEYS: Option<fn() -> Kind> = Some(written::MapFile::kind);

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let is_toml = loader.file().file.path.to_lowercase().ends_with(".toml");
        let mut draft = if is_toml { written::load(loader) } else { tiled::load(loader) }?;
        draft.end_layer();
        let Draft { mut map, ground, ledges, .. } = draft;
        let blame = |error| loader.error(0, error);
        map.parts = ground.joined_along(0).joined_along(1).into_parts(map.pixels_per_metre).map_err(blame)?;
        // Each row of ledges keeps a top of its own.
        map.ledges = ledges.joined_along(0).into_parts(map.pixels_per_metre).map_err(blame)?;
        let places: Vec<_> = map.objects.iter().map(|object| (&object.id, map.place_of(object))).collect();
        map.fingerprint =
            xxhash_rust::xxh3::xxh3_64(format!("{places:?}{:?}{:?}", map.parts, map.ledges).as_bytes()) as u32;
        let keys = map.objects.iter().flat_map(|object| object.keys.iter().map(move |entry| (&object.id, entry)));
        let digest =
            keys.fold(Digest(1), |it, (id, (key, value))| it.bytes(id.as_bytes()).bytes(key.as_bytes()).value(value));
        map.keys_fingerprint = digest.0 as u32;
        Ok(map)
    }
}

impl TileMap {
    /// How far a layer is in front of the map's entity, in metres.
    pub(crate) fn z_of(&self, layer: usize) -> f32 {
        self.layers[layer].z.unwrap_or((layer as f32 - self.layers.len() as f32) * LAYER_GAP)
    }

    fn place_of(&self, object: &MapObject) -> Vec3 {
        (Vec2::new(object.centre.x, -object.centre.y) / self.pixels_per_metre).extend(self.z_of(object.layer))
    }

    /// What is at a point in the space of the map's entity: on one layer, or on the topmost that has something.
    pub(crate) fn tile_at(&self, point: Vec3, layer: Option<&str>, assets: &Assets) -> Result<Value, DataError> {
        let is_meant =
            |it: &&MapLayer| layer.is_none_or(|name| name == it.name || name == it.path || name == &it.path[1..]);
        if let Some(name) = layer.filter(|_| !self.layers.iter().any(|it| is_meant(&it))) {
            return Err(DataError::unknown("layer", name, self.layers.iter().map(|layer| &layer.path[1..])));
        }
        let pixel = Vec2::new(point.x, -point.y) * self.pixels_per_metre;
        let layers = self.layers.iter().rev().filter(is_meant);
        let mut found = layers.filter_map(|it| Some((it, *it.cells.get(&self.grid.cell_at(pixel - it.offset))?)));
        let Some((top, tile)) = found.next() else { return Ok(Value::Nil) };
        if let Some((hidden, _)) = layer.and_then(|_| found.find(|(it, _)| it.path != top.path)) {
            let (name, top, hidden) = (&top.name, &top.path, &hidden.path);
            let message = format!("tile_at: the layer \"{name}\" may be \"{top}\" or \"{hidden}\"; give one of these");
            assets.report(Diagnostic::warning(message).at(self.location.clone()));
        }
        let symbol = char::from_u32(tile).filter(|_| top.symbols);
        Ok(symbol.map_or(Value::Number(tile.into()), |symbol| Value::Text(symbol.into())))
    }
}

impl MapLayer {
    fn new(name: &str) -> MapLayer {
        MapLayer {
            name: name.to_owned(),
            path: format!("/{name}"),
            cells: FxHashMap::default(),
            visible: true,
            color: Color::WHITE,
            mode: BlendMode::Normal,
            has_opacity: false,
            repeat: BVec2::FALSE,
            parallax: Vec2::ONE,
            offset: Vec2::ZERO,
            z: None,
            symbols: false,
            runs: Vec::new(),
        }
    }
}

fn is_prefab(loader: &Loader, name: &str) -> bool {
    loader.read(&format!("prefabs/{name}.toml")).is_ok()
}
