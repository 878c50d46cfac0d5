//! Tile maps: the asset, from TOML or from Tiled, and the `tilemap` component that puts one in the world.
//!
//! A map is laid out in its own pixels, with Y down. They are whole numbers, so neighbouring tiles meet exactly.

mod api;
mod bodies;
mod brush;
mod component;
mod draft;
mod edits;
mod floor;
mod grid;
mod ground;
mod live;
mod objects;
mod painting;
mod palette;
mod paths;
mod runs;
mod shadows;
mod tiled;
mod wang;
mod written;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{BVec2, IVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;

pub(super) use api::bind;
pub(crate) use component::Tiles;
pub(super) use component::{Maps, adopt, sync};
pub(crate) use edits::TileEdits;
pub(crate) use floor::Floor;
pub(crate) use live::LiveMap;
pub(crate) use painting::Swatch;

use super::{Quad, Sheet};
use crate::core::asset::{Asset, Loader};
use crate::core::data::{Color, Data, Diagnostic, Digest, Kind, Location, Table, Value};
use crate::systems::physics::Part;
use draft::{Draft, Flips, Picture};
use grid::Grid;
use ground::Ground;
use palette::{Palette, TileLayer};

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
    /// Columns and rows.
    cells: IVec2,
    palette: Palette,
    wang_sets: Vec<wang::WangSet>,
    /// How many pixels a tile's picture reaches from its cell's corner, at most.
    reach: f32,
    /// Its scale in the world.
    pub pixels_per_metre: f32,
    /// The camera's place, in pixels, from which layers with parallax line up with the rest.
    pub(crate) parallax_origin: Vec2,
    /// Only a TOML map has one.
    pub(crate) sheet: Option<Arc<Sheet>>,
    /// For other maps to borrow.
    legend: BTreeMap<String, written::Symbol>,
    parts: Vec<Part>,
    /// The parts that are solid only from above.
    ledges: Vec<Part>,
    /// What is solid and is no tile; then as parts, and the parts of that kind that are solid only from above.
    loose: Ground,
    loose_parts: [Vec<Part>; 2],
    /// Of all that the bodies of chunks are made from. Never 0.
    tiles_fingerprint: u32,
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
    /// Its path, with a number if an earlier layer has the same. Scripts' changes are kept under it.
    key: String,
    tiles: Option<TileLayer>,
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
    /// In drawing order; each is one draw call. A large layer of tiles has none, and is laid as it comes into view.
    pub(crate) runs: Vec<(Arc<Sheet>, Vec<Quad>)>,
}

impl MapLayer {
    fn size_in_bytes(&self) -> u64 {
        let quads: usize = self.runs.iter().map(|(_, quads)| size_of_val(&**quads)).sum();
        (quads + self.cells.capacity() * size_of::<(IVec2, u32)>()) as u64
    }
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
    const IS_DROPPABLE: bool = true;

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let is_toml = loader.file().file.path.to_lowercase().ends_with(".toml");
        let mut draft = if is_toml { written::load(loader) } else { tiled::load(loader) }?;
        draft.end_layer();
        let Draft { mut map, ground, ledges, loose_ledges, .. } = draft;
        loader.reserve(map.layers.iter().map(MapLayer::size_in_bytes).sum())?;
        let pixels_per_metre = map.pixels_per_metre;
        let parts = |ground: Ground, one_way| {
            ground.joined(one_way).into_parts(pixels_per_metre).map_err(|error| loader.error(0, error))
        };
        (map.parts, map.ledges) = (parts(ground, false)?, parts(ledges, true)?);
        map.loose_parts = [parts(map.loose.clone(), false)?, parts(loose_ledges, true)?];
        map.index_tiles();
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

    /// Works out what is needed to lay the tiles again, chunk by chunk.
    fn index_tiles(&mut self) {
        self.reach = self.palette.values().map(palette::TileKind::reach).fold(0.0, f32::max);
        let kinds = self.palette.iter().map(|(number, it)| (number, &it.outlines, &it.whole, it.is_solid, it.one_way));
        let mut digest = Digest::default().bytes(
            format!("{:?} {} {}", Vec::from_iter(kinds), self.grid.foot_of(IVec2::ONE), self.pixels_per_metre)
                .as_bytes(),
        );
        let mut counts = BTreeMap::new();
        for layer in &mut self.layers {
            let count = counts.entry(layer.path.clone()).and_modify(|count| *count += 1).or_insert(1);
            layer.key = if *count == 1 { layer.path.clone() } else { format!("{} {count}", layer.path) };
            let Some(tiles) = &mut layer.tiles else { continue };
            let cells = || layer.cells.iter().chain(&tiles.exact);
            // A sum does not depend on the order of the cells.
            let hashes = cells().map(|(cell, tile)| Digest(u64::from(*tile)).word(cell.x as u64).word(cell.y as u64).0);
            let about = format!("{} {:?} {} {}", layer.key, tiles.solid, tiles.one_way, layer.offset);
            digest = digest.bytes(about.as_bytes()).word(hashes.fold(0, u64::wrapping_add));
            tiles.chunks = cells().map(|(cell, _)| edits::chunk_of(*cell)).collect();
            if !tiles.is_small() {
                layer.runs = Vec::new();
            }
        }
        self.tiles_fingerprint = (digest.0 as u32).max(1);
    }
}

impl MapLayer {
    fn new(name: &str) -> MapLayer {
        MapLayer {
            name: name.to_owned(),
            path: format!("/{name}"),
            key: String::new(),
            tiles: None,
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
