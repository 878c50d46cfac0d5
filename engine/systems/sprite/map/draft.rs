//! A map while it is being read, from either kind of file.

use std::sync::Arc;

use glam::{Affine2, IVec2, Vec2};
use image::{Rgba, RgbaImage};

use super::grid::Grid;
use super::ground::{Ground, Outline};
use super::runs::Runs;
use super::{MAX_LAYERS, MAX_OBJECTS, MAX_TILES, MapLayer, MapObject, TileMap};
use crate::core::asset::Loader;
use crate::core::data::{Color, DataError, Table, Value};
use crate::systems::image::Image;
use crate::systems::sprite::{Quad, Sheet};

/// What a tile shows.
#[derive(Clone)]
pub(super) struct Picture {
    pub sheet: Arc<Sheet>,
    pub frame: usize,
    /// Plays in place of the frame.
    pub clip: Option<usize>,
}

impl Picture {
    /// The first frame of a sheet of its own.
    pub(crate) fn whole(sheet: Sheet) -> Picture {
        Picture { sheet: Arc::new(sheet), frame: 0, clip: None }
    }

    pub(crate) fn size(&self) -> Vec2 {
        self.sheet.frames[self.frame].size.as_vec2()
    }
}

/// The diagonal flip, which swaps X and Y, comes first.
#[derive(Clone, Copy, Default)]
pub(super) struct Flips {
    pub x: bool,
    pub y: bool,
    pub diagonal: bool,
}

impl Flips {
    /// Takes a square of side 1 to a picture of `size` that stands with its bottom left corner at `foot`.
    pub(crate) fn place(self, foot: Vec2, size: Vec2) -> Affine2 {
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
pub(super) struct Draft {
    pub map: TileMap,
    pub ground: Ground,
    pub ledges: Ground,
    /// Those of the ledges that are no tiles.
    pub loose_ledges: Ground,
    /// Of the current layer.
    pub runs: Runs,
    tiles: usize,
}

impl Draft {
    pub(crate) fn new(loader: &Loader, grid: Grid, pixels_per_metre: f32) -> Draft {
        let map = TileMap { grid, pixels_per_metre, location: loader.file().location(0), ..TileMap::default() };
        Draft {
            map,
            ground: Ground::default(),
            ledges: Ground::default(),
            loose_ledges: Ground::default(),
            runs: Runs::default(),
            tiles: 0,
        }
    }

    fn ground(&mut self, one_way: bool) -> &mut Ground {
        if one_way { &mut self.ledges } else { &mut self.ground }
    }

    /// Adds something solid that is no tile.
    pub(crate) fn add_loose(&mut self, one_way: bool, outlines: &[Outline], place: Affine2) -> Result<(), DataError> {
        self.ground(one_way).add(outlines, place)?;
        if one_way { &mut self.loose_ledges } else { &mut self.map.loose }.add(outlines, place)
    }

    /// Adds a tile of the palette to the current layer, whose own keys say whether it is solid.
    pub(crate) fn lay(&mut self, cell: IVec2, number: u32, frames_on: usize) -> Result<(), DataError> {
        let (foot, layer) =
            (Affine2::from_translation(self.foot_of(cell)), &self.map.layers[self.map.layers.len() - 1]);
        let Some((kind, tiles)) = self.map.palette.get(&number).zip(layer.tiles.as_ref()) else { return Ok(()) };
        let ((outlines, one_way), picture, place) = (kind.solids(tiles), kind.picture.clone(), foot * kind.place);
        if one_way { &mut self.ledges } else { &mut self.ground }.add(outlines, foot)?;
        picture
            .map_or(Ok(()), |picture| self.draw(&Picture { frame: picture.frame + frames_on, ..picture }, place, 1.0))
    }

    pub(crate) fn begin_layer(&mut self, layer: MapLayer) -> Result<(), DataError> {
        if self.map.layers.len() >= MAX_LAYERS {
            return Err(DataError::new(format!("a map has at most {MAX_LAYERS} layers")));
        }
        self.end_layer();
        self.runs = Runs::new(layer.offset, self.map.grid.cell);
        self.map.layers.push(layer);
        Ok(())
    }

    pub(crate) fn end_layer(&mut self) {
        if let Some(layer) = self.map.layers.last_mut() {
            layer.runs = std::mem::take(&mut self.runs).finish();
        }
    }

    pub(crate) fn layer(&mut self) -> &mut MapLayer {
        self.map.layers.last_mut().expect("a layer was begun")
    }

    /// The bottom left corner of a cell of the current layer.
    pub(crate) fn foot_of(&mut self, cell: IVec2) -> Vec2 {
        self.map.grid.foot_of(cell) + self.layer().offset
    }

    /// Adds a picture to the current layer, over those before it.
    pub(crate) fn draw(&mut self, picture: &Picture, place: Affine2, opacity: f32) -> Result<(), DataError> {
        self.tiles += 1;
        if self.tiles > MAX_TILES {
            return Err(DataError::new(format!("a map has at most {MAX_TILES} tiles")));
        }
        self.layer().has_opacity |= opacity < 1.0;
        self.runs.push(&picture.sheet, Quad::of_tile(place, picture.frame, picture.clip, opacity));
        Ok(())
    }

    /// Fills the rectangle between two corners, behind all layers.
    pub(crate) fn set_background(&mut self, loader: &Loader, color: Color, [min, max]: [Vec2; 2]) {
        let white = Sheet::whole(loader, Arc::new(Image::from(RgbaImage::from_pixel(1, 1, Rgba([255; 4])))));
        let quad = Quad::of_tile(Affine2::from_scale_angle_translation(max - min, 0.0, min), 0, None, 1.0);
        self.map.background = Some(MapLayer { color, runs: vec![(Arc::new(white), vec![quad])], ..MapLayer::new("") });
    }

    pub(crate) fn add_object(&mut self, id: String, centre: Vec2, keys: Table, about: Value) -> Result<(), DataError> {
        if self.map.objects.len() >= MAX_OBJECTS {
            return Err(DataError::new(format!("a map spawns at most {MAX_OBJECTS} objects")));
        }
        self.map.objects.push(MapObject { id, layer: self.map.layers.len() - 1, centre, keys, about });
        Ok(())
    }
}
