//! Finds the tile layers to draw. A map's tiles go to the GPU once.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::sheets::Run;
use crate::core::data::Entity;
use crate::present::render::Frame;
use crate::present::render::cache::Cache;
use crate::present::render::gl::Buffer;
use crate::systems::camera::View;
use crate::systems::sprite::{Alpha, DrawStyle, Quad, Sheet, TileMap, Tiles};

/// The tiles of one layer that come from one sheet.
pub(super) struct Strip {
    sheet: Arc<Sheet>,
    buffer: Rc<Buffer>,
    quads: Range<usize>,
    pub draw_style: DrawStyle,
    lit: bool,
    model: Mat4,
    tint: Vec4,
    pub depth: f32,
}

impl Strip {
    pub fn run(&self) -> Run<'_> {
        let Strip { sheet, buffer, draw_style, lit, .. } = self;
        Run {
            sheet,
            buffer,
            quads: self.quads.clone(),
            draw_style: *draw_style,
            lit: *lit,
            layer: Some((self.model, self.tint)),
        }
    }
}

#[derive(Default)]
pub(super) struct Maps {
    buffers: Cache<TileMap, (), Buffer>,
}

impl Maps {
    pub fn sweep(&mut self) {
        self.buffers.sweep();
    }

    /// Bottom first.
    pub fn strips(&mut self, frame: &Frame, view: &View) -> Vec<Strip> {
        let mut query = frame.state.world.query::<(&Entity, &Tiles)>();
        let mut holders: Vec<_> = query.iter().filter(|(_, tiles)| tiles.visible).collect();
        holders.sort_unstable_by_key(|(entity, _)| **entity);
        let mut strips = Vec::new();
        for (&entity, tiles) in holders {
            if let Some(map) = tiles.map.as_ref().and_then(|name| frame.state.assets.get(name)) {
                self.add(&map, tiles, frame.state.world.drawn_matrix(entity, frame.alpha), view, &mut strips);
            }
        }
        strips
    }

    fn add(&mut self, map: &Arc<TileMap>, tiles: &Tiles, place: Affine3A, view: &View, strips: &mut Vec<Strip>) {
        let buffer = self.buffers.get(map, (), || {
            let runs = map.layers.iter().flat_map(|layer| &layer.runs);
            Buffer::constant(&runs.flat_map(|(_, quads)| quads).copied().collect::<Vec<Quad>>())
        });
        let pixel = 1.0 / map.pixels_per_metre;
        let from_pixels = place * Affine3A::from_scale(Vec3::new(pixel, -pixel, 1.0));
        let travel = (view.eye - from_pixels.transform_point3(map.parallax_origin.extend(0.0))).truncate();
        let mut first = 0;
        for (index, layer) in map.layers.iter().enumerate() {
            let slide = Affine3A::from_translation((travel * (1.0 - layer.parallax)).extend(0.0));
            let model = slide * from_pixels * Affine3A::from_translation(Vec3::Z * map.z_of(index));
            let tint = layer.color.linear() * tiles.color.linear();
            // A layer is solid as a whole or not at all, which keeps its tiles in their order.
            let solid = tint.w == 1.0 && layer.runs.iter().all(|(sheet, _)| sheet.alpha == Alpha::Cutout);
            let (draw_style, depth) =
                (if solid { DrawStyle::Solid } else { DrawStyle::Blended }, depth_of(model, view));
            for (sheet, quads) in &layer.runs {
                let (sheet, buffer, quads) = (sheet.clone(), buffer.clone(), first..first + quads.len());
                first = quads.end;
                if layer.visible {
                    strips.push(Strip {
                        sheet,
                        buffer,
                        quads,
                        draw_style,
                        lit: tiles.lit,
                        model: model.into(),
                        tint,
                        depth,
                    });
                }
            }
        }
    }
}

/// Where the camera's axis meets a layer's plane, since a map's corner may be far from all that is in view.
fn depth_of(model: Affine3A, view: &View) -> f32 {
    let (corner, normal) = (Vec3::from(model.translation), Vec3::from(model.x_axis.cross(model.y_axis)));
    let along = (corner - view.eye).dot(normal) / view.forward.dot(normal);
    if along > 0.0 { along.min(f32::MAX) } else { f32::MAX }
}
