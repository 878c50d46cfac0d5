//! Tile maps: the asset, from TOML or from Tiled, and the `tilemap` component that puts one in the world.
//!
//! A map is laid out in its own pixels, with Y down. They are whole numbers, so neighbouring tiles meet exactly.

mod component;
mod ground;
mod objects;
mod tiled;
mod written;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine2, IVec2, Vec2, Vec3};
use rustc_hash::FxHashMap;

pub use component::Tiles;
pub(super) use component::{Maps, adopt, sync};

use super::{Quad, Sheet};
use crate::core::asset::{Asset, Loader};
use crate::core::data::{Color, Data, DataError, Diagnostic, Digest, Kind, Location, Table, Value};
use crate::systems::physics::Part;
use ground::Ground;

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
    /// A cell's sides in pixels.
    pub cell: Vec2,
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

pub struct MapLayer {
    pub name: String,
    /// What is in each cell: a symbol, or Tiled's number for the tile.
    pub cells: FxHashMap<IVec2, u32>,
    pub visible: bool,
    pub color: Color,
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
        let Draft { mut map, ground, ledges, .. } = if is_toml { written::load(loader) } else { tiled::load(loader) }?;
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
    pub(crate) fn tile_at(&self, point: Vec3, layer: Option<&str>) -> Result<Value, DataError> {
        if let Some(name) = layer.filter(|name| self.layers.iter().all(|layer| layer.name != *name)) {
            return Err(DataError::unknown("layer", name, self.layers.iter().map(|layer| &layer.name)));
        }
        let pixel = Vec2::new(point.x, -point.y) * self.pixels_per_metre;
        let mut layers = self.layers.iter().rev().filter(|it| layer.is_none_or(|name| it.name == name));
        let found = layers.find_map(|layer| {
            let tile = *layer.cells.get(&((pixel - layer.offset) / self.cell).floor().as_ivec2())?;
            let symbol = char::from_u32(tile).filter(|_| layer.symbols);
            Some(symbol.map_or(Value::Number(tile.into()), |symbol| Value::Text(symbol.into())))
        });
        Ok(found.unwrap_or_default())
    }
}

impl MapLayer {
    fn new(name: &str) -> MapLayer {
        MapLayer {
            name: name.to_owned(),
            cells: FxHashMap::default(),
            visible: true,
            color: Color::WHITE,
            parallax: Vec2::ONE,
            offset: Vec2::ZERO,
            z: None,
            symbols: false,
            runs: Vec::new(),
        }
    }
}

/// What a tile shows.
#[derive(Clone)]
struct Picture {
    sheet: Arc<Sheet>,
    frame: usize,
    /// Plays in place of the frame.
    clip: Option<usize>,
}

impl Picture {
    fn size(&self) -> Vec2 {
        self.sheet.frames[self.frame].size.as_vec2()
    }
}

/// The diagonal flip, which swaps X and Y, comes first.
#[derive(Clone, Copy, Default)]
struct Flips {
    x: bool,
    y: bool,
    diagonal: bool,
}

impl Flips {
    /// Takes a square of side 1 to a picture of `size` that stands with its bottom left corner at `foot`.
    fn place(self, foot: Vec2, size: Vec2) -> Affine2 {
        let (swap, size) = match self.diagonal {
            true => (Affine2::from_cols(Vec2::Y, Vec2::X, Vec2::ZERO), Vec2::new(size.y, size.x)),
            false => (Affine2::IDENTITY, size),
        };
        let mirrored = Vec2::new(u8::from(self.x).into(), u8::from(self.y).into());
        let corner = foot - Vec2::Y * size.y + mirrored * size;
        Affine2::from_scale_angle_translation(size * (1.0 - 2.0 * mirrored), 0.0, corner) * swap
    }
}

/// A map that is being read, layer by layer.
struct Draft {
    map: TileMap,
    ground: Ground,
    ledges: Ground,
    tiles: usize,
}

impl Draft {
    fn new(loader: &Loader, cell: Vec2, pixels_per_metre: f32) -> Draft {
        let map = TileMap { cell, pixels_per_metre, location: loader.file().location(0), ..TileMap::default() };
        Draft { map, ground: Ground::default(), ledges: Ground::default(), tiles: 0 }
    }

    fn ground(&mut self, one_way: bool) -> &mut Ground {
        if one_way { &mut self.ledges } else { &mut self.ground }
    }

    fn begin_layer(&mut self, layer: MapLayer) -> Result<(), DataError> {
        if self.map.layers.len() >= MAX_LAYERS {
            return Err(DataError::new(format!("a map has at most {MAX_LAYERS} layers")));
        }
        self.map.layers.push(layer);
        Ok(())
    }

    fn layer(&mut self) -> &mut MapLayer {
        self.map.layers.last_mut().expect("a layer was begun")
    }

    /// The bottom left corner of a cell of the current layer.
    fn foot_of(&mut self, cell: IVec2) -> Vec2 {
        (cell.as_vec2() + Vec2::Y) * self.map.cell + self.layer().offset
    }

    /// Where pictures may `overlap` they keep their order; elsewhere those of one sheet are drawn together.
    fn draw(&mut self, picture: &Picture, place: Affine2, overlap: bool) -> Result<(), DataError> {
        self.tiles += 1;
        if self.tiles > MAX_TILES {
            return Err(DataError::new(format!("a map has at most {MAX_TILES} tiles")));
        }
        let runs = &mut self.layer().runs;
        let quad = Quad::of_tile(place, picture.frame, picture.clip);
        let mut open = runs.iter_mut().rev().take(if overlap { 1 } else { 64 });
        match open.find(|(sheet, _)| Arc::ptr_eq(sheet, &picture.sheet)) {
            Some((_, quads)) => quads.push(quad),
            None => runs.push((picture.sheet.clone(), vec![quad])),
        }
        Ok(())
    }

    fn add_object(&mut self, id: String, centre: Vec2, keys: Table, about: Value) -> Result<(), DataError> {
        if self.map.objects.len() >= MAX_OBJECTS {
            return Err(DataError::new(format!("a map spawns at most {MAX_OBJECTS} objects")));
        }
        self.map.objects.push(MapObject { id, layer: self.map.layers.len() - 1, centre, keys, about });
        Ok(())
    }
}

fn is_prefab(loader: &Loader, name: &str) -> bool {
    loader.read(&format!("prefabs/{name}.toml")).is_ok()
}
