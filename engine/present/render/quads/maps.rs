//! Finds the tile layers to draw. A small layer goes to the GPU once. Of one that is large or that scripts have
//! changed, the chunks in view do, whenever those are others.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::sheets::{LayerStyle, Run};
use crate::core::asset::Ref;
use crate::core::data::Entity;
use crate::present::render::Frame;
use crate::present::render::cache::Cache;
use crate::present::render::gl::Buffer;
use crate::systems::camera::View;
use crate::systems::sprite::{Alpha, BlendMode, DrawStyle, LiveMap, MapLayer, Quad, Sheet, TileEdits, TileMap, Tiles};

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
        Run {
            sheet,
            buffer,
            quads: self.quads.clone(),
            draw_style,
            lit,
            tinted,
            layer: Some(layer),
            backdrop: None,
            shader: None,
            squares: None,
        }
    }
}

/// How a `tilemap` component shows its map.
pub(super) struct MapStyle {
    tint: Vec4,
    lit: bool,
    pub casts: bool,
    holder: Entity,
    name: Ref<TileMap>,
}

impl MapStyle {
    pub(super) fn live<'a>(&self, frame: &Frame<'a>, map: &'a TileMap) -> LiveMap<'a> {
        LiveMap { map, edits: frame.state.systems.get::<TileEdits>().of(self.holder, self.name.name()) }
    }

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
        let (map, name) = (frame.state.assets.get(tiles.map.as_ref()?)?, tiles.map.clone()?);
        let scale = Affine3A::from_scale(Vec3::new(1.0, -1.0, 0.0) / map.pixels_per_metre + Vec3::Z);
        let style =
            MapStyle { tint: tiles.color.srgb(), lit: tiles.lit, casts: tiles.cast_shadows, holder: entity, name };
        Some((frame.state.world.drawn_matrix(entity, frame.alpha) * scale, style, map))
    };
    holders.into_iter().filter_map(shown).collect()
}

#[derive(Default)]
pub(super) struct Maps {
    /// By the layer's index, or with none the background.
    layers: Cache<TileMap, Option<usize>, Uploaded>,
    /// Those of the last frame, each with whether this frame has used it.
    windows: FxHashMap<WindowKey, (Arc<TileMap>, Rc<Uploaded>, bool)>,
}

/// A map, a layer's index, the chunks in view, and a digest of what scripts have set there.
type WindowKey = (*const TileMap, usize, (Vec<[i32; 2]>, u64));

/// Quads on the GPU, and which of them are of each sheet.
struct Uploaded {
    buffer: Rc<Buffer>,
    runs: Vec<(Arc<Sheet>, Range<usize>)>,
}

impl Uploaded {
    fn new(runs: &[(Arc<Sheet>, Vec<Quad>)]) -> Uploaded {
        let mut all = Vec::new();
        let runs = Vec::from_iter(runs.iter().map(|(sheet, quads)| {
            all.extend_from_slice(quads);
            (sheet.clone(), all.len() - quads.len()..all.len())
        }));
        Uploaded { buffer: Rc::new(Buffer::constant(&all)), runs }
    }
}

impl Maps {
    pub(crate) fn sweep(&mut self) {
        self.layers.sweep();
        self.windows.retain(|_, (.., is_used)| std::mem::take(is_used));
    }

    /// `None` if none of it is in view.
    fn upload(
        &mut self,
        map: &Arc<TileMap>,
        live: LiveMap,
        index: usize,
        model: Affine3A,
        view: &View,
    ) -> Option<Rc<Uploaded>> {
        let Some(layer) = live.layer(index).filter(|layer| !layer.is_small_and_unchanged()) else {
            return Some(self.layers.get(map, Some(index), || Uploaded::new(&map.layers[index].runs)));
        };
        let key = (Arc::as_ptr(map), index, layer.window(seen(model, view)?));
        let make = |(.., (chunks, _)): &WindowKey| (map.clone(), Rc::new(Uploaded::new(&layer.runs(chunks))), true);
        let (_, uploaded, is_used) = self.windows.entry(key).or_insert_with_key(make);
        *is_used = true;
        Some(uploaded.clone())
    }

    /// Bottom first.
    pub(crate) fn strips(&mut self, frame: &Frame, view: &View) -> Vec<Strip> {
        let mut strips = Vec::new();
        for (from_pixels, style, map) in visible(frame) {
            self.add((&map, style.live(frame, &map)), &style, from_pixels, view, &mut strips);
        }
        strips
    }

    fn add(
        &mut self,
        (map, live): (&Arc<TileMap>, LiveMap),
        style: &MapStyle,
        from_pixels: Affine3A,
        view: &View,
        strips: &mut Vec<Strip>,
    ) {
        let travel = (view.eye - from_pixels.transform_point3(map.parallax_origin.extend(0.0))).truncate();
        if let Some((tint, background)) = style.background(map).zip(map.background.as_ref()) {
            let layer = LayerStyle { model: from_pixels.into(), tint, is_background: true, ..LayerStyle::PLAIN };
            let (sheet, buffer) = (
                background.runs[0].0.clone(),
                self.layers.get(map, None, || Uploaded::new(&background.runs)).buffer.clone(),
            );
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
        for (index, layer) in map.layers.iter().enumerate().filter(|(_, layer)| layer.visible) {
            let slide = Affine3A::from_translation((travel * (1.0 - layer.parallax)).extend(0.0));
            let model = slide * from_pixels * Affine3A::from_translation(Vec3::Z * map.z_of(index));
            let Some(uploaded) = self.upload(map, live, index, model, view) else { continue };
            let (tint, mode, repeats) = (layer.color.srgb() * style.tint, layer.mode, repeats(layer, model, view));
            let slides = layer.parallax != Vec2::ONE;
            let drawn = LayerStyle { model: model.into(), tint, mode, repeats, is_background: false, slides };
            // A layer is solid as a whole or not at all, which keeps its tiles in their order.
            let is_cut_out = !layer.has_opacity && uploaded.runs.iter().all(|(sheet, _)| sheet.alpha == Alpha::Cutout);
            let solid = tint.w == 1.0 && mode == BlendMode::Normal && is_cut_out;
            let (draw_style, depth) =
                (if solid { DrawStyle::Solid } else { DrawStyle::Blended }, depth_of(model, view));
            for (sheet, quads) in uploaded.runs.iter().cloned() {
                let buffer = uploaded.buffer.clone();
                strips.push(Strip { sheet, buffer, quads, draw_style, lit: style.lit, layer: drawn, depth });
            }
        }
    }
}

/// Two corners round what a view sees of a layer's plane, in the map's pixels.
fn seen(model: Affine3A, view: &View) -> Option<[Vec2; 2]> {
    let to_pixels = model.inverse();
    let corners = view.corners().map(|corner| to_pixels.transform_point3(corner));
    // What is seen has its corners where the edges of the view pass through the plane.
    let edges = (0..8).flat_map(|from| [1, 2, 4].map(|axis| (corners[from], corners[from | axis])));
    let crossings = edges.filter(|(a, b)| (a.z < 0.0) != (b.z < 0.0)).map(|(a, b)| a + (b - a) * (a.z / (a.z - b.z)));
    let points = crossings.map(Vec3::truncate).filter(|point| point.is_finite());
    points.map(|point| [point; 2]).reduce(|[low, high], [point, _]| [low.min(point), high.max(point)])
}

/// The copies of a repeating picture that cover the view: the first across and down, then how many.
fn repeats(layer: &MapLayer, model: Affine3A, view: &View) -> Option<Vec4> {
    let size = layer.runs.first().filter(|_| layer.repeat.any())?.0.image.size().as_vec2();
    let [low, high] =
        seen(model, view).map_or([Vec2::MAX, Vec2::MIN], |seen| seen.map(|it| (it - layer.offset) / size));
    let (first, count) = (low.floor() - 1.0, (high.ceil() - low.floor() + 2.0).max(Vec2::ZERO));
    Some((Vec2::select(layer.repeat, first, Vec2::ZERO), Vec2::select(layer.repeat, count, Vec2::ONE)).into())
}

/// Where the camera's axis meets a layer's plane, since a map's corner may be far from all that is in view.
fn depth_of(model: Affine3A, view: &View) -> f32 {
    let (corner, normal) = (Vec3::from(model.translation), Vec3::from(model.x_axis.cross(model.y_axis)));
    let along = (corner - view.eye).dot(normal) / view.forward.dot(normal);
    if along > 0.0 { along.min(f32::MAX) } else { f32::MAX }
}
