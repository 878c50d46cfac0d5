//! A Tiled tileset, as sprite sheets and what else it says of each tile.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine2, UVec2, Vec2, Vec2Swizzles};
use serde_json::Value as Json;

use super::format;
use super::objects::{outlines_of, place_of};
use super::properties::Properties;
use super::source::Source;
use super::terrains::{self, TerrainSet};
use crate::core::data::{Data, DataError, Diagnostic, Value};
use crate::systems::sprite::map::grid::{self, Orientation};
use crate::systems::sprite::map::ground::Outline;
use crate::systems::sprite::map::{Flips, Picture};
use crate::systems::sprite::sheet::{Direction, Grid, Step};
use crate::systems::sprite::{Cell, Clip, Sheet};

pub(super) struct Tile {
    pub picture: Picture,
    /// Its own size in pixels, to which the frames of its animation are stretched.
    pub size: Vec2,
    /// In a square of side 1.
    pub outlines: Vec<Outline>,
    /// It collides as a whole if it has no outlines.
    pub is_solid: bool,
    pub class: String,
    pub properties: Properties,
}

pub(super) struct Tileset {
    pub name: String,
    pub tiles: BTreeMap<u32, Tile>,
    pub terrains: Vec<TerrainSet>,
    /// Pixels by which its tiles are drawn off their cells.
    offset: Vec2,
    /// The point of a tile object that its position names, in a square of side 1. `None` leaves it to the map.
    pub alignment: Option<Vec2>,
    /// Its tiles are drawn at the size of the map's cells.
    pub fitted: bool,
    /// A tile that is drawn at another size keeps its shape, in the middle of that room.
    keeps_aspect: bool,
}

/// Each tile's sheet and frame, by its number.
type Frames = BTreeMap<u32, (usize, usize)>;

impl Tileset {
    /// `tree` is the whole of `source`, or a part of a map.
    pub(crate) fn read(source: &Source, tree: &Json) -> Result<Tileset, Diagnostic> {
        let set: format::Tileset = source.decode(tree)?;
        let blame = |error: DataError| source.blame("the tileset", &set.name, error);
        let (mut sheets, frames) = cut(source, &set)?;
        let mut clips = BTreeMap::new();
        for tile in set.tiles.iter().filter(|tile| !tile.animation.is_empty()) {
            let clip = animate(tile, &frames, &mut sheets, source);
            clips.insert(tile.id as u32, clip.map_err(|error| blame(error.at(format_args!("tile {}", tile.id))))?);
        }
        let sheets: Vec<_> = sheets.into_iter().map(Arc::new).collect();
        let plain = |(&id, &(sheet, frame)): (&u32, &(usize, usize))| {
            let size = sheets[sheet].frames[frame].size.as_vec2();
            let (sheet, frame, clip) = clips.get(&id).copied().unwrap_or((sheet, frame, None));
            let picture = Picture { sheet: sheets[sheet].clone(), frame, clip };
            let (outlines, class, properties) = Default::default();
            (id, Tile { picture, size, outlines, is_solid: false, class, properties })
        };
        let mut tiles: BTreeMap<_, _> = frames.iter().map(plain).collect();
        for entry in &set.tiles {
            if let Some(tile) = tiles.get_mut(&(entry.id as u32)) {
                tile.describe(entry, &set.grid).map_err(|error| blame(error.at(format_args!("tile {}", entry.id))))?;
            }
        }
        let alignment = match set.objectalignment.as_str() {
            "" | "unspecified" => None,
            named => {
                let side = |low, high| {
                    if named.contains(low) {
                        0.0
                    } else if named.contains(high) {
                        1.0
                    } else {
                        0.5
                    }
                };
                Some(Vec2::new(side("left", "right"), side("top", "bottom")))
            }
        };
        let (fitted, keeps_aspect) = (set.tilerendersize == "grid", set.fillmode == "preserve-aspect-fit");
        // A fault in these is no reason not to show the map.
        let terrains = terrains::read(&set).inspect_err(|error| source.warn("the tileset", &set.name, error));
        Ok(Tileset {
            name: set.name,
            tiles,
            terrains: terrains.unwrap_or_default(),
            offset: set.tileoffset.into(),
            alignment,
            fitted,
            keeps_aspect,
        })
    }

    /// Takes a square of side 1 to a tile's picture, in a `room` whose bottom left corner is at `foot`. The top four
    /// bits of `gid` flip and turn it.
    pub(crate) fn place(&self, tile: &Tile, gid: u32, foot: Vec2, room: Vec2, is_hexagonal: bool) -> Affine2 {
        let bit = |bit: u32| gid >> bit & 1 == 1;
        let size = if self.keeps_aspect { tile.size * (room / tile.size).min_element() } else { room };
        let flips = Flips { x: bit(31), y: bit(30), diagonal: bit(29) && !is_hexagonal };
        let slack = if flips.diagonal { (room - size).yx() } else { room - size };
        let place = flips.place(foot + self.offset * size / tile.size + slack * Vec2::new(0.5, -0.5), size);
        // On hexagons, these bits turn it clockwise about its middle: by 60 degrees, and by 120.
        let turn = match (bit(29), bit(28)) {
            (true, false) if is_hexagonal => Vec2::new(0.5, 0.75f32.sqrt()),
            (false, true) if is_hexagonal => Vec2::new(-0.5, 0.75f32.sqrt()),
            (true, true) if is_hexagonal => Vec2::NEG_X,
            _ => return place,
        };
        let middle = place.transform_point2(Vec2::splat(0.5));
        Affine2::from_cols(turn, turn.perp(), middle - turn.rotate(middle)) * place
    }
}

impl Tile {
    fn describe(&mut self, entry: &format::Tile, drawn_on: &format::ShapeGrid) -> Result<(), DataError> {
        // In an isometric tileset, shapes are drawn on a map of one cell, which lies at the tile's bottom left corner.
        let (cell, mut projection) = (Vec2::new(drawn_on.width, drawn_on.height), Affine2::IDENTITY);
        if drawn_on.orientation == "isometric" && cell.min_element() >= 1.0 {
            projection = grid::Grid { cell, orientation: Orientation::Isometric { rows: 1.0 } }.projection();
            projection.translation.y += self.size.y - cell.y;
        }
        self.outlines.clear();
        for shape in &entry.objectgroup.objects {
            let place = place_of(shape, projection) * Affine2::from_mat2(projection.matrix2);
            let to_square = Affine2::from_scale(self.size.recip()) * place;
            self.outlines.extend(outlines_of(shape)?.iter().map(|outline| outline.moved(to_square)));
        }
        let solid = entry.properties.get("solid")?;
        if solid == Some(false) {
            self.outlines.clear();
        }
        self.is_solid = solid == Some(true);
        self.class = if entry.class.is_empty() { &entry.r#type } else { &entry.class }.clone();
        self.properties = entry.properties.clone();
        Ok(())
    }
}

/// One sheet for a grid, or one for each image of a collection.
fn cut(source: &Source, set: &format::Tileset) -> Result<(Vec<Sheet>, Frames), Diagnostic> {
    let blame = |error: DataError| source.blame("the tileset", &set.name, error);
    if let Some(image) = &set.image {
        let mut sheet = Sheet::new(source.loader, source.image(image, set.transparentcolor.as_ref())?);
        let size = [set.tilewidth, set.tileheight].to_value();
        let grid =
            Value::table([("size", size), ("margin", set.margin.to_value()), ("spacing", set.spacing.to_value())]);
        let grid = Grid::from_value(&grid).map_err(blame)?;
        sheet.frames.extend(grid.cells(grid.fit(sheet.image.size()).map_err(blame)?));
        add_normal_map(source, set, &set.properties, &mut sheet)?;
        let frames = (0..sheet.frames.len()).map(|frame| (frame as u32, (0, frame))).collect();
        return Ok((vec![sheet], frames));
    }
    let (mut sheets, mut frames, mut by_name) = (Vec::new(), Frames::new(), BTreeMap::new());
    for tile in &set.tiles {
        let Some(name) = &tile.image else { continue };
        let index = *by_name.entry(name).or_insert(sheets.len());
        if index == sheets.len() {
            sheets.push(Sheet::new(source.loader, source.image(name, tile.transparentcolor.as_ref())?));
        }
        add_normal_map(source, set, &tile.properties, &mut sheets[index])?;
        let whole = sheets[index].image.size();
        let size = UVec2::new(tile.width.map_or(whole.x, |it| it as u32), tile.height.map_or(whole.y, |it| it as u32));
        let frame = sheets[index].add_frame(None, Cell::at(Vec2::new(tile.x, tile.y).as_uvec2(), size));
        frames
            .insert(tile.id as u32, (index, frame.map_err(|error| blame(error.at(format_args!("tile {}", tile.id))))?));
    }
    Ok((sheets, frames))
}

fn add_normal_map(
    source: &Source,
    set: &format::Tileset,
    properties: &Properties,
    sheet: &mut Sheet,
) -> Result<(), Diagnostic> {
    let blame = |error: DataError| source.blame("the tileset", &set.name, error);
    match properties.get::<String>("normal_map").map_err(blame)?.filter(|name| !name.is_empty()) {
        Some(name) => sheet.set_normal_map(source.image(&name, None)?).map_err(blame),
        None => Ok(()),
    }
}

/// Returns the sheet, first frame and clip of an animated tile.
fn animate(
    tile: &format::Tile,
    frames: &Frames,
    sheets: &mut Vec<Sheet>,
    source: &Source,
) -> Result<(usize, usize, Option<usize>), DataError> {
    let find = |frame: &format::AnimationFrame| {
        let found = frames.get(&(frame.tileid as u32)).copied();
        found.ok_or_else(|| {
            DataError::new(format!("its animation shows tile {}, which the tileset lacks", frame.tileid))
        })
    };
    let mut shown = tile.animation.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    if shown.iter().any(|(sheet, _)| *sheet != shown[0].0) {
        sheets.push(side_by_side(&shown, sheets, source)?);
        shown = (0..shown.len()).map(|frame| (sheets.len() - 1, frame)).collect();
    }
    let step = |(&(_, frame), listed): (&(usize, usize), &format::AnimationFrame)| Step {
        frame,
        seconds: listed.duration.min(1e9) / 1e3,
        signal: None,
    };
    let steps = shown.iter().zip(&tile.animation).map(step).collect();
    let (sheet, frame) = shown[0];
    let clip = sheets[sheet].add_clip(Clip::new(&tile.id.to_string(), steps, Direction::Forward, None, None)?)?;
    Ok((sheet, frame, Some(clip)))
}

/// Copies frames from several images into one, since a clip plays within a sheet.
fn side_by_side(shown: &[(usize, usize)], sheets: &[Sheet], source: &Source) -> Result<Sheet, DataError> {
    use crate::systems::image::Image;
    use image::imageops::{crop_imm, replace};

    let pitch = shown.iter().map(|&(sheet, frame)| sheets[sheet].frames[frame].size).fold(UVec2::ONE, UVec2::max);
    let columns = (Image::MAX_SIDE / pitch.x).min(shown.len() as u32);
    let size = UVec2::new(columns, (shown.len() as u32).div_ceil(columns)).saturating_mul(pitch);
    if size.y > Image::MAX_SIDE {
        return Err(DataError::new(format!("its animation's frames must fit in {0} by {0} pixels", Image::MAX_SIDE)));
    }
    let (mut pixels, mut cells) = (image::RgbaImage::new(size.x, size.y), Vec::new());
    for (&(sheet, frame), index) in shown.iter().zip(0..) {
        let Cell { corner, size, .. } = sheets[sheet].frames[frame];
        let at = UVec2::new(index % columns, index / columns) * pitch;
        let picture = crop_imm(&sheets[sheet].image.pixels, corner.x, corner.y, size.x, size.y);
        replace(&mut pixels, &*picture, at.x.into(), at.y.into());
        cells.push(Cell::at(at, size));
    }
    let mut sheet = Sheet::new(source.loader, Arc::new(Image::from(pixels)));
    sheet.frames = cells;
    Ok(sheet)
}
