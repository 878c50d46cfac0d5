//! Tiled's layers and groups, and the tiles in them.

use glam::{Affine2, BVec2, DVec2, IVec2, Vec2};

use super::format::{self, Layer};
use super::properties::Properties;
use super::{NUMBER, Reader, tile_in};
use crate::core::data::{Color, Data, DataError, Diagnostic};
use crate::systems::sprite::Sheet;
use crate::systems::sprite::map::ground::Outline;
use crate::systems::sprite::map::palette::{TileKind, TileLayer};
use crate::systems::sprite::map::{BlendMode, MAX_TILES, MapLayer, Picture};

/// The most cells, empty or not, that are looked at in one map.
const MAX_CELLS: f64 = 1e8;

/// The properties `solid`, `one_way` and `cast_shadows`, as they pass from groups to layers to objects.
#[derive(Clone, Copy, Default)]
pub(super) struct Collision {
    pub solid: Option<bool>,
    pub one_way: bool,
    casts_shadows: Option<bool>,
}

impl Collision {
    pub(crate) fn overridden_by(self, own: &Properties) -> Result<Collision, DataError> {
        Ok(Collision {
            solid: own.get("solid")?.or(self.solid),
            one_way: own.get("one_way")?.unwrap_or(self.one_way),
            casts_shadows: own.get("cast_shadows")?.or(self.casts_shadows),
        })
    }
}

impl Reader<'_> {
    /// `group` and `collision` hold what the groups around it pass down.
    pub(super) fn add_layer(
        &mut self,
        layer: &Layer,
        group: &MapLayer,
        collision: Collision,
    ) -> Result<(), Diagnostic> {
        let source = self.source.clone();
        let blame = |error: DataError| source.blame("the layer", &layer.name, error);
        let look = inherit(layer, group).map_err(blame)?;
        let collision = collision.overridden_by(&layer.properties).map_err(blame)?;
        if layer.r#type == "group" {
            return layer.layers.iter().try_for_each(|inner| self.add_layer(inner, &look, collision));
        }
        self.draft.begin_layer(look).map_err(blame)?;
        match layer.r#type.as_str() {
            "tilelayer" => self.add_tiles(layer, collision).map_err(blame),
            "objectgroup" => self.add_objects(layer, collision),
            "imagelayer" if layer.image.is_empty() => Ok(()),
            "imagelayer" => {
                if layer.properties.get("solid").map_err(blame)? == Some(true) {
                    source.warn("the layer", &layer.name, "`solid` is ignored on an image layer");
                }
                let image = source.image(&layer.image, layer.transparentcolor.as_ref())?;
                let picture = Picture::whole(Sheet::whole(source.loader, image));
                self.draft.layer().repeat = BVec2::new(layer.repeatx, layer.repeaty);
                let place = Affine2::from_scale_angle_translation(picture.size(), 0.0, self.draft.layer().offset);
                self.draft.draw(&picture, place, 1.0).map_err(blame)
            }
            other => Err(blame(DataError::unknown("type", other, ["tilelayer", "objectgroup", "imagelayer", "group"]))),
        }
    }

    fn add_tiles(&mut self, layer: &Layer, collision: Collision) -> Result<(), DataError> {
        let chunks = match &layer.chunks {
            Some(chunks) => chunks.iter().map(|it| (DVec2::new(it.x, it.y), it.width, it.height, &it.data)).collect(),
            None => vec![(Vec2::new(layer.x, layer.y).as_dvec2(), layer.width, layer.height, &layer.data)],
        };
        let (grid, mut filled) = (self.draft.map.grid, Vec::new());
        for (corner, width, height, data) in chunks {
            self.cells += (width * height).abs();
            if self.cells > MAX_CELLS || corner.abs().max_element() > MAX_CELLS {
                return Err(DataError::new(format!("a map has at most {MAX_CELLS} cells, counting the empty ones")));
            }
            let cells = layer.decode(data, width, height)?.into_iter().zip(0..).filter(|(gid, _)| gid & NUMBER != 0);
            let cell = |index: i32| corner.as_ivec2() + IVec2::new(index % width as i32, index / width as i32);
            // One more than the limit is enough for the draft to refuse.
            filled.extend(cells.map(|(gid, index)| (cell(index), gid)).take(MAX_TILES + 1 - filled.len()));
        }
        let order = |word: &str| if self.map.renderorder.contains(word) { -1 } else { 1 };
        let direction = IVec2::new(order("left"), order("up"));
        filled.sort_by_cached_key(|(cell, _)| grid.draw_order(*cell, direction));

        // A layer that slides past the others is scenery, whatever shapes its tiles have.
        let solid = collision.solid.or((self.draft.layer().parallax != Vec2::ONE).then_some(false));
        let size = if layer.chunks.is_some() { IVec2::ZERO } else { DVec2::new(layer.width, layer.height).as_ivec2() };
        self.draft.layer().tiles = Some(TileLayer {
            size,
            casts_shadows: collision.casts_shadows,
            ..TileLayer::new(solid, collision.one_way, direction)
        });
        for (cell, gid) in filled {
            if !self.draft.map.palette.contains_key(&gid) {
                self.add_to_palette(gid)?;
            }
            let layer = self.draft.layer();
            layer.cells.insert(cell, gid & NUMBER);
            layer.tiles.iter_mut().filter(|_| gid & !NUMBER != 0).for_each(|tiles| _ = tiles.exact.insert(cell, gid));
            self.draft.lay(cell, gid, 0)?;
        }
        Ok(())
    }

    pub(super) fn add_to_palette(&mut self, gid: u32) -> Result<(), DataError> {
        let (grid, (set, tile)) = (self.draft.map.grid, tile_in(&self.tilesets, gid)?);
        let place =
            set.place(tile, gid, Vec2::ZERO, if set.fitted { grid.cell } else { tile.size }, grid.is_hexagonal());
        let kind = TileKind {
            picture: Some(tile.picture.clone()),
            place,
            joins: None,
            outlines: tile.outlines.iter().map(|outline| outline.moved(place)).collect(),
            // The box of a picture on a diamond or a hexagon would reach into the cells around it.
            whole: grid.outline().or_else(|| Some(Outline::WHOLE.moved(place))),
            is_solid: tile.is_solid,
            one_way: tile.properties.get("one_way")?,
            casts_shadows: tile.properties.get("cast_shadows")?,
            is_marker: false,
        };
        self.draft.map.palette.insert(gid, kind);
        Ok(())
    }
}

fn inherit(layer: &Layer, group: &MapLayer) -> Result<MapLayer, DataError> {
    let tint = layer.tintcolor.as_deref().map_or(Ok(Color::WHITE), format::color)?;
    let (outer, opacity) = (group.color, layer.opacity.unwrap_or(1.0).clamp(0.0, 1.0));
    let mode = layer.mode.as_ref().map_or(Ok(BlendMode::Normal), |mode| BlendMode::from_value(&mode.to_value()));
    let position = if layer.r#type == "imagelayer" { Vec2::new(layer.x, layer.y) } else { Vec2::ZERO };
    Ok(MapLayer {
        path: format!("{}/{}", group.path, layer.name),
        visible: group.visible && layer.visible != Some(false),
        color: Color { r: tint.r * outer.r, g: tint.g * outer.g, b: tint.b * outer.b, a: tint.a * outer.a * opacity },
        mode: mode.map_err(|error| error.at("mode"))?,
        parallax: group.parallax * Vec2::new(layer.parallaxx.unwrap_or(1.0), layer.parallaxy.unwrap_or(1.0)),
        offset: group.offset + Vec2::new(layer.offsetx.unwrap_or(position.x), layer.offsety.unwrap_or(position.y)),
        z: layer.properties.get("z")?.or(group.z),
        ..MapLayer::new(&layer.name)
    })
}
