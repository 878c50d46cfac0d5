//! What each of a map's tiles looks like and what of it is solid, for laying tiles after the file has been read.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Affine2, IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::draft::Picture;
use super::ground::Outline;
use super::{MapLayer, TileMap};
use crate::core::data::{DataError, Value};

/// The number of a cell with no tile.
pub(super) const EMPTY: u32 = 0;
/// A tile's number, without the bits that flip it.
pub(super) const NUMBER: u32 = 0x0fff_ffff;

/// By symbol, or by Tiled's number. One that the file has flipped is also there with those bits.
pub(super) type Palette = BTreeMap<u32, TileKind>;

/// Its lengths are in pixels from the bottom left corner of its cell.
pub(super) struct TileKind {
    pub picture: Option<Picture>,
    /// Of the picture's square of side 1.
    pub place: Affine2,
    /// If it is an autotile, the tiles that close a side.
    pub joins: Option<Vec<u32>>,
    /// Its own solid shapes.
    pub outlines: Vec<Outline>,
    /// Its shape if it has none of those, and is solid all the same.
    pub whole: Option<Outline>,
    pub is_solid: bool,
    pub one_way: Option<bool>,
    /// Unless given, it does if it is solid.
    pub casts_shadows: Option<bool>,
    /// It only marks where something spawns.
    pub is_marker: bool,
}

/// What only a layer of tiles has.
pub(super) struct TileLayer {
    /// With true all of its tiles are solid, and with false none.
    pub solid: Option<bool>,
    pub one_way: bool,
    /// For the tiles that do not say.
    pub casts_shadows: Option<bool>,
    /// The columns and rows that the file has, whose end closes an autotile's side. An infinite map has none.
    pub size: IVec2,
    /// The cells that are in the palette under another number than `tile_at` gives: flipped tiles, and markers.
    pub exact: FxHashMap<IVec2, u32>,
    /// The chunks in which the file has tiles.
    pub chunks: BTreeSet<[i32; 2]>,
    /// The way in which rows, and the tiles of a row, are drawn.
    pub direction: IVec2,
}

impl TileLayer {
    pub(super) fn new(solid: Option<bool>, one_way: bool, direction: IVec2) -> TileLayer {
        let (exact, chunks) = Default::default();
        TileLayer { solid, one_way, casts_shadows: None, size: IVec2::ZERO, exact, chunks, direction }
    }

    pub(super) fn holds(&self, cell: IVec2) -> bool {
        cell.min_element() >= 0 && cell.cmplt(self.size).all()
    }

    /// A larger layer is drawn only as far as it is in view.
    pub(super) fn is_small(&self) -> bool {
        self.chunks.len() <= 16
    }
}

impl TileKind {
    /// What of it is solid on a layer, and whether only from above.
    pub(super) fn solids(&self, layer: &TileLayer) -> (&[Outline], bool) {
        let one_way = self.one_way.unwrap_or(layer.one_way);
        let outlines = match layer.solid {
            Some(false) => &[],
            solid if self.outlines.is_empty() && solid.unwrap_or(one_way || self.is_solid) => self.whole.as_slice(),
            _ => &self.outlines[..],
        };
        (outlines, one_way)
    }

    /// What of it casts a shadow on a layer.
    pub(super) fn shadow(&self, layer: &TileLayer) -> &[Outline] {
        match self.casts_shadows.or(layer.casts_shadows) {
            None => self.solids(layer).0,
            Some(false) => &[],
            Some(true) if self.outlines.is_empty() => self.whole.as_slice(),
            Some(true) => &self.outlines,
        }
    }

    /// How far its picture reaches from the corner.
    pub(super) fn reach(&self) -> f32 {
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|corner| self.place.transform_point2(corner));
        corners.into_iter().map(|corner| corner.abs().max_element()).fold(0.0, f32::max)
    }
}

impl MapLayer {
    /// What the file has in a cell, as the palette numbers it.
    pub(super) fn written(&self, cell: IVec2) -> u32 {
        let exact =
            self.tiles.as_ref().filter(|tiles| !tiles.exact.is_empty()).and_then(|tiles| tiles.exact.get(&cell));
        exact.or_else(|| self.cells.get(&cell)).copied().unwrap_or(EMPTY)
    }
}

impl TileMap {
    /// The number of a tile that a script gives.
    pub(super) fn number_of(&self, tile: &Value, layer: &MapLayer) -> Result<u32, DataError> {
        let is_known = |number: &u32| self.palette.contains_key(number);
        match (tile, layer.symbols) {
            (Value::Nil, _) => Ok(EMPTY),
            (Value::Text(text), true) => match text.parse::<char>().ok().map(u32::from).filter(is_known) {
                Some(number) => Ok(number),
                None if ["", " ", "."].contains(&text.as_str()) => Ok(EMPTY),
                None => Err(DataError::unknown("symbol", text, self.legend.keys())),
            },
            (_, true) => Err(DataError::expected("a symbol of the map's legend, or nil", tile)),
            (Value::Number(number), false) if *number == 0.0 => Ok(EMPTY),
            (Value::Number(number), false) if number.fract() == 0.0 && *number < 1e8 && is_known(&(*number as u32)) => {
                Ok(*number as u32)
            }
            (_, false) => Err(DataError::expected("the number of a tile in one of the map's tilesets, or nil", tile)),
        }
    }
}
