//! Maps from the Tiled editor, in XML or JSON.

mod cells;
mod format;
mod ignored;
mod layers;
mod objects;
mod properties;
mod source;
mod terrains;
mod text;
mod tileset;
mod xml;

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{IVec2, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::grid::{Grid, Orientation};
use super::palette::NUMBER;
use super::{Draft, MapLayer, MapObject};
use crate::core::asset::Loader;
use crate::core::data::{Data, DataError, Diagnostic, Rule, Value};
use crate::systems::sprite::sheet::PIXELS_PER_METRE;
use format::Map;
use layers::Collision;
use source::Source;
use tileset::{Tile, Tileset};

struct Reader<'a> {
    source: Rc<Source<'a>>,
    map: &'a Map,
    draft: Draft,
    /// Each with its first tile number, in order.
    tilesets: Rc<[(u32, Rc<Tileset>)]>,
    /// What has been read of other files, by path.
    files: BTreeMap<String, Rc<Source<'a>>>,
    external: BTreeMap<String, Rc<Tileset>>,
    cells: f64,
    /// How many objects have had each number.
    object_ids: FxHashMap<String, usize>,
    /// How many more may be drawn for texts.
    text_texels: usize,
}

pub(super) fn load(loader: &Loader) -> Result<Draft, Diagnostic> {
    let source = Source::parse(loader, loader.file())?;
    // Tiled's other files may end in .json too, and lie beside the maps.
    if matches!(source.tree["type"].as_str(), Some("tileset" | "template")) {
        return Ok(Draft::new(loader, Grid::orthogonal(Vec2::ONE), PIXELS_PER_METRE));
    }
    let map: Map = source.decode(&source.tree)?;
    source.report_ignored("map", &source.tree);
    let grid = grid_of(&map).map_err(|error| source.blame("the map", &map.orientation, error))?;
    let scale = map.properties.get("pixels_per_metre").map(|scale| scale.unwrap_or(PIXELS_PER_METRE));
    let scale = scale.and_then(|scale| Rule::Between(1e-3, 1e6).check(&scale.to_value()).map(|()| scale));
    let mut draft =
        Draft::new(loader, grid, scale.map_err(|error| source.blame("the property", "pixels_per_metre", error))?);
    draft.map.size = grid.extent(Vec2::new(map.width, map.height));
    draft.map.parallax_origin = Vec2::new(map.parallaxoriginx, map.parallaxoriginy);

    let (files, external, object_ids) = Default::default();
    let mut reader = Reader {
        source: source.clone(),
        map: &map,
        draft,
        tilesets: Rc::new([]),
        files,
        external,
        cells: 0.0,
        object_ids,
        text_texels: text::MAX_TEXELS,
    };
    let mut tilesets = map.tilesets.iter().map(|tree| reader.tileset(&source, tree)).collect::<Result<Vec<_>, _>>()?;
    tilesets.sort_by_key(|(first, _)| *first);
    reader.tilesets = tilesets.into();
    let root = MapLayer { path: String::new(), ..MapLayer::new("") };
    map.layers.iter().try_for_each(|layer| reader.add_layer(layer, &root, Collision::default()))?;
    // Scripts may set the tiles that the file does not use. One that is at fault is then refused.
    for (first, set) in reader.tilesets.clone().iter() {
        set.tiles.keys().for_each(|number| _ = reader.add_to_palette(first.saturating_add(*number) & NUMBER));
    }
    reader.add_terrains();
    reader.draft.map.cells = Vec2::new(map.width, map.height).as_ivec2();
    if let Some(text) = &map.backgroundcolor {
        let color = format::color(text).map_err(|error| source.blame("the background colour", text, error))?;
        let bounds = reader.bounds();
        reader.draft.set_background(loader, color, bounds);
    }
    reader.report_hidden();
    Ok(reader.draft)
}

impl<'a> Reader<'a> {
    /// `kind` is what the file holds: "tileset" or "template".
    fn open(&mut self, from: &Source<'a>, named: &str, kind: &str) -> Result<Rc<Source<'a>>, Diagnostic> {
        let found = from.find(named)?;
        if !self.files.contains_key(&found.file.path) {
            let source = Source::parse(from.loader, found)?;
            source.report_ignored(kind, &source.tree);
            self.files.insert(found.file.path.clone(), source);
        }
        Ok(self.files[&found.file.path].clone())
    }

    /// A tileset that is written in `holder`, or that it names, and its first tile number.
    fn tileset(&mut self, holder: &Source<'a>, tree: &Json) -> Result<(u32, Rc<Tileset>), Diagnostic> {
        let first = tree["firstgid"].as_f64().unwrap_or(1.0) as u32;
        let Some(named) = tree["source"].as_str() else { return Ok((first, Rc::new(Tileset::read(holder, tree)?))) };
        let source = self.open(holder, named, "tileset")?;
        if !self.external.contains_key(source.path()) {
            self.external.insert(source.path().to_owned(), Rc::new(Tileset::read(&source, &source.tree)?));
        }
        Ok((first, self.external[source.path()].clone()))
    }

    /// The corners of the map's own rectangle, widened to the cells of an infinite map.
    fn bounds(&self) -> [Vec2; 2] {
        let map = &self.draft.map;
        let feet = map.layers.iter().flat_map(|layer| layer.cells.keys()).map(|cell| map.grid.foot_of(*cell));
        feet.fold([Vec2::ZERO, map.size], |[min, max], foot| {
            [min.min(foot - Vec2::Y * map.grid.cell.y), max.max(foot + Vec2::X * map.grid.cell.x)]
        })
    }

    /// Warns where one thing of a name or number makes another unreachable.
    fn report_hidden(&self) {
        let sets = Vec::from_iter(self.tilesets.iter().filter(|(_, set)| !set.tiles.is_empty()));
        for pair in sets.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
            let message = format!("it has the firstgid of \"{}\", whose tiles are used in its place", pair[1].1.name);
            self.source.warn("the tileset", &pair[0].1.name, message);
        }
        let mut filled = FxHashMap::<&str, FxHashSet<IVec2>>::default();
        let layers = &self.draft.map.layers;
        for layer in layers.iter().filter(|layer| layers.iter().filter(|it| it.path == layer.path).count() > 1) {
            let cells = filled.entry(&layer.path).or_default();
            if !layer.name.is_empty() && !layer.cells.keys().all(|cell| cells.insert(*cell)) {
                let message = "two layers have this name, and tile_at gives only the upper one's tile; rename one";
                self.source.warn("the layer", &layer.name, message);
            }
        }
        for (name, shapes) in [("ground", &self.draft.ground), ("ledges", &self.draft.ledges)] {
            let has_name = |object: &MapObject| object.keys.get("name").and_then(Value::as_text) == Some(name);
            if !shapes.is_empty() && self.draft.map.objects.iter().any(has_name) {
                self.source.warn("the object", name, "world.find gives the map's own body of this name; rename it");
            }
        }
    }
}

fn grid_of(map: &Map) -> Result<Grid, DataError> {
    let cell = Vec2::new(map.tilewidth, map.tileheight);
    if !(1.0 <= cell.min_element() && cell.max_element() <= 65_536.0) {
        return Err(DataError::new(format!("a tile's sides must be 1 to 65536 pixels, got {} by {}", cell.x, cell.y)));
    }
    let (columns, even, skew) = (map.staggeraxis == "x", map.staggerindex == "even", Vec2::new(map.skewx, map.skewy));
    let orientation = match map.orientation.as_str() {
        "orthogonal" => Orientation::Orthogonal,
        "oblique" if skew.element_product() == cell.element_product() => {
            return Err(DataError::new(format!("a skew of {} by {} flattens its cells to lines", skew.x, skew.y)));
        }
        "oblique" => Orientation::Oblique { skew },
        "isometric" => Orientation::Isometric { rows: map.height },
        "staggered" => Orientation::Staggered { columns, even, side: None },
        "hexagonal" => {
            Rule::Between(0.0, 65_536.0).check(&map.hexsidelength.to_value()).map_err(|it| it.at("hexsidelength"))?;
            Orientation::Staggered { columns, even, side: Some(map.hexsidelength) }
        }
        other => {
            let known = ["orthogonal", "isometric", "staggered", "hexagonal", "oblique"];
            return Err(DataError::unknown("orientation", other, known));
        }
    };
    Ok(Grid { cell, orientation })
}

fn tile_in(tilesets: &[(u32, Rc<Tileset>)], gid: u32) -> Result<(&Tileset, &Tile), DataError> {
    let number = gid & NUMBER;
    let set = tilesets.iter().rfind(|(first, _)| *first <= number);
    let tile = set.and_then(|(first, set)| Some((&**set, set.tiles.get(&(number - first))?)));
    tile.ok_or_else(|| {
        DataError::new(format!("it has tile {number}, which is in no tileset or outside its tileset's image"))
    })
}
