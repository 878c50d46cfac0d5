//! What the editor needs to know of a map to paint it. Points are in the space of the map's entity.

use glam::{IVec2, Vec2, Vec3};

use super::{LiveMap, TileMap};

/// One symbol of a TOML map's legend.
pub(crate) struct Swatch {
    pub symbol: char,
    /// The frames that it may show, which are 16 for an autotile and none for a bare marker.
    pub frames: std::ops::Range<usize>,
    pub is_solid: bool,
    /// The prefab that it spawns.
    pub spawns: Option<String>,
}

impl TileMap {
    pub(crate) fn swatches(&self) -> Vec<Swatch> {
        let swatch = |(key, entry): (&String, &super::written::Symbol)| {
            let symbol: char = key.parse().ok()?;
            let picture = self.palette.get(&symbol.into())?.picture.as_ref();
            let frames = picture.map_or(0..0, |it| it.frame..it.frame + if entry.edges { 16 } else { 1 });
            let spawns = entry.spawn.as_text().or(entry.spawn.get("prefab").as_text()).map(str::to_owned);
            Some(Swatch { symbol, frames, is_solid: entry.solid, spawns })
        };
        self.legend.iter().filter_map(swatch).collect()
    }

    /// Columns and rows.
    pub(crate) fn cell_count(&self) -> IVec2 {
        self.cells
    }

    pub(crate) fn cell_at(&self, layer: usize, point: Vec3) -> IVec2 {
        self.grid.cell_at(Vec2::new(point.x, -point.y) * self.pixels_per_metre - self.layers[layer].offset)
    }

    /// The top left corner of a cell, in an orthogonal map.
    pub(crate) fn corner_of(&self, layer: usize, cell: IVec2) -> Vec3 {
        let pixel = cell.as_vec2() * self.grid.cell + self.layers[layer].offset;
        (Vec2::new(pixel.x, -pixel.y) / self.pixels_per_metre).extend(0.0)
    }

    /// Whether any layer has a tile at a point.
    pub(crate) fn has_tile_at(&self, point: Vec3) -> bool {
        let layers = LiveMap { map: self, edits: None }.layers();
        layers.filter(|it| it.layer.parallax == Vec2::ONE).any(|it| it.layer.cells.contains_key(&it.cell_at(point)))
    }

    /// The Y of the top of the first solid cell below a point.
    pub(crate) fn ground_below(&self, point: Vec3) -> Option<f32> {
        let tops = LiveMap { map: self, edits: None }.layers().filter_map(|layer| {
            let start = layer.cell_at(point);
            let mut cells = (start.y.saturating_add(1).max(0)..self.cells.y).map(|row| start.with_y(row));
            let is_solid = |cell: &IVec2| {
                self.palette.get(&layer.tile(*cell)).is_some_and(|kind| !kind.solids(layer.tiles).0.is_empty())
            };
            Some((self.grid.cell.y - layer.foot_of(cells.find(is_solid)?).y) / self.pixels_per_metre)
        });
        tops.reduce(f32::max)
    }
}
