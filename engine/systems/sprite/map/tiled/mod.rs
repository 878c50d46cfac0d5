//! Orthogonal maps from the Tiled editor, in XML or JSON.

mod format;
mod objects;
mod source;
mod tileset;
mod xml;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::{DVec2, IVec2, Vec2};
use serde_json::Value as Json;

use super::ground::Outline;
use super::{Draft, Flips, MapLayer, Picture};
use crate::core::asset::Loader;
use crate::core::data::{Color, Data, DataError, Diagnostic, Rule};
use crate::systems::sprite::Sheet;
use crate::systems::sprite::sheet::PIXELS_PER_METRE;
use format::{Layer, Map};
use source::Source;
use tileset::{Tile, Tileset};

/// A tile's number, without the bits that flip it.
const NUMBER: u32 = 0x0fff_ffff;
/// The most cells, empty or not, that are looked at in one map.
const MAX_CELLS: f64 = 1e8;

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
}

pub(super) fn load(loader: &Loader) -> Result<Draft, Diagnostic> {
    let source = Source::parse(loader, loader.file())?;
    // Tiled's other files may end in .json too, and lie beside the maps.
    if matches!(source.tree["type"].as_str(), Some("tileset" | "template")) {
        return Ok(Draft::new(loader, Vec2::ONE, PIXELS_PER_METRE));
    }
    let map: Map = source.decode(&source.tree)?;
    if map.orientation != "orthogonal" {
        return Err(source.blame("the orientation", &map.orientation, "only \"orthogonal\" maps are read"));
    }
    let cell = Vec2::new(map.tilewidth, map.tileheight);
    if !(1.0 <= cell.min_element() && cell.max_element() <= 65_536.0) {
        let line = format!("a tile's sides must be 1 to 65536 pixels, got {} by {}", cell.x, cell.y);
        return Err(source.blame("the map", "orthogonal", line));
    }
    let scale = map.properties.get("pixels_per_metre").map(|scale| scale.unwrap_or(PIXELS_PER_METRE));
    let scale = scale.and_then(|scale| Rule::Between(1e-3, 1e6).check(&scale.to_value()).map(|()| scale));
    let mut draft =
        Draft::new(loader, cell, scale.map_err(|error| source.blame("the property", "pixels_per_metre", error))?);
    draft.map.size = Vec2::new(map.width, map.height) * cell;
    draft.map.parallax_origin = Vec2::new(map.parallaxoriginx, map.parallaxoriginy);

    let (files, external) = Default::default();
    let mut reader =
        Reader { source: source.clone(), map: &map, draft, tilesets: Rc::new([]), files, external, cells: 0.0 };
    let mut tilesets = map.tilesets.iter().map(|tree| reader.tileset(&source, tree)).collect::<Result<Vec<_>, _>>()?;
    tilesets.sort_by_key(|(first, _)| *first);
    reader.tilesets = tilesets.into();
    map.layers.iter().try_for_each(|layer| reader.add_layer(layer, &MapLayer::new(""), None))?;
    Ok(reader.draft)
}

impl<'a> Reader<'a> {
    fn open(&mut self, from: &Source<'a>, named: &str) -> Result<Rc<Source<'a>>, Diagnostic> {
        let found = from.find(named)?;
        if !self.files.contains_key(&found.file.path) {
            self.files.insert(found.file.path.clone(), Source::parse(from.loader, found)?);
        }
        Ok(self.files[&found.file.path].clone())
    }

    /// A tileset that is written in `holder`, or that it names, and its first tile number.
    fn tileset(&mut self, holder: &Source<'a>, tree: &Json) -> Result<(u32, Rc<Tileset>), Diagnostic> {
        let first = tree["firstgid"].as_f64().unwrap_or(1.0) as u32;
        let Some(named) = tree["source"].as_str() else { return Ok((first, Rc::new(Tileset::read(holder, tree)?))) };
        let source = self.open(holder, named)?;
        if !self.external.contains_key(source.path()) {
            self.external.insert(source.path().to_owned(), Rc::new(Tileset::read(&source, &source.tree)?));
        }
        Ok((first, self.external[source.path()].clone()))
    }

    /// `group` and `solid` hold what the groups around it pass down.
    fn add_layer(&mut self, layer: &Layer, group: &MapLayer, solid: Option<bool>) -> Result<(), Diagnostic> {
        let source = self.source.clone();
        let blame = |error: DataError| source.blame("the layer", &layer.name, error);
        let look = inherit(layer, group).map_err(blame)?;
        let solid = layer.properties.get("solid").map_err(blame)?.or(solid);
        if layer.r#type == "group" {
            return layer.layers.iter().try_for_each(|inner| self.add_layer(inner, &look, solid));
        }
        self.draft.begin_layer(look).map_err(blame)?;
        match layer.r#type.as_str() {
            "tilelayer" => self.add_tiles(layer, solid).map_err(blame),
            "objectgroup" => self.add_objects(layer, solid),
            "imagelayer" if layer.image.is_empty() => Ok(()),
            "imagelayer" => {
                let sheet = Sheet::whole(source.loader, source.image(&layer.image, layer.transparentcolor.as_ref())?);
                self.add_image(layer, Picture { sheet: Arc::new(sheet), frame: 0, clip: None }).map_err(blame)
            }
            other => Err(blame(DataError::unknown("type", other, ["tilelayer", "objectgroup", "imagelayer", "group"]))),
        }
    }

    fn add_tiles(&mut self, layer: &Layer, solid: Option<bool>) -> Result<(), DataError> {
        let chunks = match &layer.chunks {
            Some(chunks) => chunks.iter().map(|it| (DVec2::new(it.x, it.y), it.width, it.height, &it.data)).collect(),
            None => vec![(DVec2::ZERO, layer.width, layer.height, &layer.data)],
        };
        let mut filled = Vec::new();
        for (corner, width, height, data) in chunks {
            self.cells += (width * height).abs();
            if self.cells > MAX_CELLS || corner.abs().max_element() > MAX_CELLS {
                return Err(DataError::new(format!("a map has at most {MAX_CELLS} cells, counting the empty ones")));
            }
            let cells = layer.decode(data, width, height)?.into_iter().zip(0..).filter(|(gid, _)| gid & NUMBER != 0);
            let cell = |index: i32| corner.as_ivec2() + IVec2::new(index % width as i32, index / width as i32);
            // One more than the limit is enough for the draft to refuse.
            filled.extend(cells.map(|(gid, index)| (cell(index), gid)).take(super::MAX_TILES + 1 - filled.len()));
        }
        let order = |word: &str| if self.map.renderorder.contains(word) { -1 } else { 1 };
        let (across, down) = (order("left"), order("up"));
        filled.sort_by_key(|(cell, _)| (cell.y * down, cell.x * across));

        // A layer that slides past the others is scenery, whatever shapes its tiles have.
        let solid = solid.or((self.draft.layer().parallax != Vec2::ONE).then_some(false));
        let one_way = layer.properties.get("one_way")?.unwrap_or(false);
        for (cell, gid) in filled {
            let (set, tile) = tile_in(&self.tilesets, gid)?;
            let size = if set.fitted { self.draft.map.cell } else { tile.picture.size() };
            let place = flips_of(gid).place(self.draft.foot_of(cell) + set.offset, size);
            self.draft.layer().cells.insert(cell, gid & NUMBER);
            self.draft.draw(&tile.picture, place, size != self.draft.map.cell || set.offset != Vec2::ZERO)?;
            let one_way = tile.properties.get("one_way")?.unwrap_or(one_way);
            let ground = self.draft.ground(one_way);
            match solid.or(one_way.then_some(true)) {
                Some(false) => {}
                Some(true) if tile.outlines.is_empty() => ground.add(&[Outline::WHOLE], place)?,
                _ => ground.add(&tile.outlines, place)?,
            }
        }
        Ok(())
    }

    /// One that repeats covers the map and some way beyond it.
    fn add_image(&mut self, layer: &Layer, picture: Picture) -> Result<(), DataError> {
        const BEYOND: f32 = 4096.0;
        let (size, offset) = (picture.size(), self.draft.layer().offset);
        let extent = self.draft.map.size;
        let (first, last) =
            (((-BEYOND - offset) / size).floor().as_ivec2(), ((extent + BEYOND - offset) / size).as_ivec2());
        for y in if layer.repeaty { first.y..=last.y } else { 0..=0 } {
            for x in if layer.repeatx { first.x..=last.x } else { 0..=0 } {
                let foot = offset + Vec2::new(x as f32, y as f32 + 1.0) * size;
                self.draft.draw(&picture, Flips::default().place(foot, size), false)?;
            }
        }
        Ok(())
    }
}

fn inherit(layer: &Layer, group: &MapLayer) -> Result<MapLayer, DataError> {
    let tint = layer.tintcolor.as_deref().map_or(Ok(Color::WHITE), format::color)?;
    let (outer, opacity) = (group.color, layer.opacity.unwrap_or(1.0).clamp(0.0, 1.0));
    Ok(MapLayer {
        visible: group.visible && layer.visible != Some(false),
        color: Color { r: tint.r * outer.r, g: tint.g * outer.g, b: tint.b * outer.b, a: tint.a * outer.a * opacity },
        parallax: group.parallax * Vec2::new(layer.parallaxx.unwrap_or(1.0), layer.parallaxy.unwrap_or(1.0)),
        offset: group.offset + Vec2::new(layer.offsetx, layer.offsety),
        z: layer.properties.get("z")?.or(group.z),
        ..MapLayer::new(&layer.name)
    })
}

fn flips_of(gid: u32) -> Flips {
    Flips { x: gid >> 31 & 1 == 1, y: gid >> 30 & 1 == 1, diagonal: gid >> 29 & 1 == 1 }
}

fn tile_in(tilesets: &[(u32, Rc<Tileset>)], gid: u32) -> Result<(&Tileset, &Tile), DataError> {
    let number = gid & NUMBER;
    let set = tilesets.iter().rfind(|(first, _)| *first <= number);
    let tile = set.and_then(|(first, set)| Some((&**set, set.tiles.get(&(number - first))?)));
    tile.ok_or_else(|| {
        DataError::new(format!("it has tile {number}, which is in no tileset or outside its tileset's image"))
    })
}
