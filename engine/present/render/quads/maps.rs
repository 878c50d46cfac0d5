//! Finds the tile layers to draw. A map's tiles go to the GPU once.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::sheets::{LayerStyle, Run};
use crate::core::data::Entity;
use crate::present::render::Frame;
use crate::present::render::cache::Cache;
use crate::present::render::gl::Buffer;
use crate::systems::camera::View;
use crate::systems::sprite::{Alpha, BlendMode, DrawStyle, MapLayer, Quad, Sheet, TileMap, Tiles};

/// The tiles of one layer that come from one sheet.
pub(super) struct Strip {
    sheet: Arc<Sheet>,
    buffer: Rc<Buffer>,
    quads: Range<usize>,
    pub draw_style: DrawStyle,
    lit: bool,
    pub layer: LayerStyle,
    pub depth: f32,
}

impl Strip {
    pub(crate) fn run(&self) -> Run<'_> {
        let &Strip { ref sheet, ref buffer, draw_style, lit, ref layer, .. } = self;
        let tinted = layer.tint.truncate() != Vec3::ONE;
        Run { sheet, buffer, quads: self.quads.clone(), draw_style, lit, tinted, layer: Some(layer), backdrop: None }
    }
}

/// How a `tilemap` component shows its map.
pub(super) struct MapStyle {
    tint: Vec4,
    lit: bool,
}

impl MapStyle {
    /// A map's background colour, tinted and in sRGB.
    pub(crate) fn background(&self, map: &TileMap) -> Option<Vec4> {
        Some(map.background.as_ref()?.color.srgb() * self.tint).filter(|color| color.w > 0.0)
    }
}

/// The maps that are shown, in spawn order, each with the transform from its pixels to the world.
pub(super) fn visible(frame: &Frame) -> Vec<(Affine3A, MapStyle, Arc<TileMap>)> {
    let mut query = frame.state.world.query::<(&Entity, &Tiles)>();
    let mut holders: Vec<_> = query.iter().filter(|(_, tiles)| tiles.visible).collect();
    holders.sort_unstable_by_key(|(entity, _)| **entity);
    let shown = |(&entity, tiles): (&Entity, &Tiles)| {
        let map = frame.state.assets.get(tiles.map.as_ref()?)?;
        let scale = Affine3A::from_scale(Vec3::new(1.0, -1.0, 0.0) / map.pixels_per_metre + Vec3::Z);
        let style = MapStyle { tint: tiles.color.srgb(), lit: tiles.lit };
        Some((frame.state.world.drawn_matrix(entity, frame.alpha) * scale, style, map))
    };
    holders.into_iter().filter_map(shown).collect()
}

#[derive(Default)]
pub(super) struct Maps {
    buffers: Cache<TileMap, (), Buffer>,
}

impl Maps {
    pub(crate) fn sweep(&mut self) {
        self.buffers.sweep();
    }

    /// The quads of its background, and then those of its layers.
    fn buffer(&mut self, map: &Arc<TileMap>) -> Rc<Buffer> {
        self.buffers.get(map, (), || {
            let runs = map.background.iter().chain(&map.layers).flat_map(|layer| &layer.runs);
            Buffer::constant(&runs.flat_map(|(_, quads)| quads).copied().collect::<Vec<Quad>>())
        })
    }

    /// Bottom first.
    pub(crate) fn strips(&mut self, frame: &Frame, view: &View) -> Vec<Strip> {
        let mut strips = Vec::new();
        for (from_pixels, style, map) in visible(frame) {
            self.add(&map, &style, from_pixels, view, &mut strips);
        }
        strips
    }

    fn add(
        &mut self,
        map: &Arc<TileMap>,
        style: &MapStyle,
        from_pixels: Affine3A,
        view: &View,
        strips: &mut Vec<Strip>,
    ) {
        let buffer = self.buffer(map);
        let travel = (view.eye - from_pixels.transform_point3(map.parallax_origin.extend(0.0))).truncate();
        if let Some((tint, background)) = style.background(map).zip(map.background.as_ref()) {
            let layer = LayerStyle { model: from_pixels.into(), tint, is_background: true, ..LayerStyle::PLAIN };
            let (sheet, buffer) = (background.runs[0].0.clone(), buffer.clone());
            strips.push(Strip {
                sheet,
                buffer,
                quads: 0..1,
                draw_style: DrawStyle::Blended,
                lit: false,
                layer,
                depth: f32::INFINITY,
            });
        }
        let mut first = usize::from(map.background.is_some());
        for (index, layer) in map.layers.iter().enumerate() {
            let slide = Affine3A::from_translation((travel * (1.0 - layer.parallax)).extend(0.0));
            let model = slide * from_pixels * Affine3A::from_translation(Vec3::Z * map.z_of(index));
            let (tint, mode, repeats) = (layer.color.srgb() * style.tint, layer.mode, repeats(layer, model, view));
            let drawn = LayerStyle { model: model.into(), tint, mode, repeats, is_background: false };
            // A layer is solid as a whole or not at all, which keeps its tiles in their order.
            let is_cut_out = !layer.has_opacity && layer.runs.iter().all(|(sheet, _)| sheet.alpha == Alpha::Cutout);
            let solid = tint.w == 1.0 && mode == BlendMode::Normal && is_cut_out;
            let (draw_style, depth) =
                (if solid { DrawStyle::Solid } else { DrawStyle::Blended }, depth_of(model, view));
            for (sheet, quads) in &layer.runs {
                let (sheet, buffer, quads) = (sheet.clone(), buffer.clone(), first..first + quads.len());
                first = quads.end;
                if layer.visible {
                    strips.push(Strip { sheet, buffer, quads, draw_style, lit: style.lit, layer: drawn, depth });
                }
            }
        }
    }
}

/// The copies of a repeating picture that cover the view: the first across and down, then how many.
fn repeats(layer: &MapLayer, model: Affine3A, view: &View) -> Option<Vec4> {
    let size = layer.runs.first().filter(|_| layer.repeat.any())?.0.image.size().as_vec2();
    let to_pixels = model.inverse();
    let corners = view.corners().map(|corner| to_pixels.transform_point3(corner));
    // What is seen of the layer's plane has its corners where the edges of the view pass through it.
    let edges = (0..8).flat_map(|from| [1, 2, 4].map(|axis| (corners[from], corners[from | axis])));
    let crossings = edges.filter(|(a, b)| (a.z < 0.0) != (b.z < 0.0)).map(|(a, b)| a + (b - a) * (a.z / (a.z - b.z)));
    let copies = crossings.map(|point| (point.truncate() - layer.offset) / size);
    let (low, high) = copies.fold((Vec2::MAX, Vec2::MIN), |(low, high), copy| (low.min(copy), high.max(copy)));
    let (first, count) = (low.floor() - 1.0, (high.ceil() - low.floor() + 2.0).max(Vec2::ZERO));
    Some((Vec2::select(layer.repeat, first, Vec2::ZERO), Vec2::select(layer.repeat, count, Vec2::ONE)).into())
}

/// Where the camera's axis meets a layer's plane, since a map's corner may be far from all that is in view.
fn depth_of(model: Affine3A, view: &View) -> f32 {
    let (corner, normal) = (Vec3::from(model.translation), Vec3::from(model.x_axis.cross(model.y_axis)));
    let along = (corner - view.eye).dot(normal) / view.forward.dot(normal);
    if along > 0.0 { along.min(f32::MAX) } else { f32::MAX }
}
