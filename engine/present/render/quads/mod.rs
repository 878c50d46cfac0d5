//! Sprites, tile maps and particles, as instanced quads, and trails. The renderer calls these in the order they are written.

mod maps;
mod mipmaps;
mod particles;
mod points;
mod polar;
mod shadows;
mod sheets;
mod sprites;
mod trails;

use std::ops::Range;

use super::context::DrawContext;
use super::lighting::{FrameLight, Lighting};
use super::target::{ColorSpace, Target};
use super::{Frame, Pass};
use crate::core::data::Color;
use crate::systems::camera::{Rect, View};
use crate::systems::sprite::{Alpha, DrawStyle, Sprites};
use maps::{Maps, Strip};
use particles::PoolBuffers;
use shadows::Shadows2d;
use sheets::{Run, Sheets};
pub(super) use sheets::{SHADER as SPRITES, own_shader_defines};
use sprites::{GpuBatch, Sorted};

/// The most sprites or particles of one draw call whose bounds are worked out. More are taken to fill the view.
const MAX_MEASURED: usize = 4096;

#[derive(Default)]
pub(super) struct Quads {
    sheets: Sheets,
    maps: Maps,
    /// One for each batch of sprites.
    gpu_batches: Vec<GpuBatch>,
    blended: Sorted,
    on_screen: Sorted,
    /// One for each type that has particles.
    pool_buffers: Vec<PoolBuffers>,
    trails: trails::TrailBuffers,
    particle_mipmaps: particles::Mipmaps,
    /// Those of the current view.
    shadows: Shadows2d,
    /// What the current view has yet to draw.
    waiting: Vec<Transparent>,
    /// Something in the current view may have written its depth.
    has_depth: bool,
}

enum Transparent {
    Tiles(Strip),
    /// Some of [`Quads::blended`], and the batch that they come from.
    Sprites(usize, Range<usize>),
    Particles(usize),
    Trails(usize),
}

impl Quads {
    /// Once a frame, before any view.
    pub(crate) fn prepare(&mut self, frame: &Frame) {
        self.waiting.clear();
        self.sheets.sweep();
        self.maps.sweep();
        self.particle_mipmaps.sweep();
        self.shadows.sweep();
        self.pool_buffers.resize_with(frame.particles.pools().count(), PoolBuffers::default);
        let batches = &frame.state.systems.get::<Sprites>().batches;
        // A reload or a load makes the batches anew, maybe in another order.
        if !self
            .gpu_batches
            .iter()
            .map(|gpu_batch| gpu_batch.draw_style)
            .eq(batches.iter().map(|batch| batch.draw_style))
        {
            self.gpu_batches = batches.iter().map(|batch| GpuBatch::new(batch.draw_style)).collect();
            (self.blended.sorted_for, self.on_screen.sorted_for) = (None, None);
        }
        for (index, gpu_batch) in self.gpu_batches.iter_mut().enumerate() {
            match (gpu_batch.follow(frame, index), gpu_batch.draw_style) {
                (true, DrawStyle::Blended) => self.blended.sorted_for = None,
                (true, DrawStyle::Screen) => self.on_screen.sorted_for = None,
                _ => {}
            }
        }
    }

    /// The first opaque background colour among the visible maps.
    pub(crate) fn background(frame: &Frame) -> Option<Color> {
        let mut colors = maps::visible(frame).into_iter().filter_map(|(_, style, map)| style.background(&map));
        colors.find(|color| color.w == 1.0).map(|color| Color { r: color.x, g: color.y, b: color.z, a: 1.0 })
    }

    /// For each view: works out the shadows that sprites and tiles cast.
    pub(crate) fn cast_shadows(&mut self, context: &DrawContext, lights: &[FrameLight], lighting: &Lighting) {
        self.shadows.cast(context, &self.gpu_batches, lights, &lighting.rows);
    }

    /// Then draws what is solid or cut out. A depth pass gets only what is lit, since the rest is cheap.
    pub(crate) fn draw_solid(&mut self, context: &mut DrawContext) {
        let strips = self.maps.strips(context.frame, context.view);
        let batches = context.frame.state.systems.get::<Sprites>().batches.iter().zip(&self.gpu_batches);
        let sprites = batches.map(|(batch, gpu_batch)| Run::of_sprites(batch, &gpu_batch.buffer, 0..batch.quads.len()));
        for run in strips.iter().map(Strip::run).chain(sprites) {
            if run.draw_style == DrawStyle::Solid && !run.quads.is_empty() && (run.lit || context.pass != Pass::Depth) {
                self.sheets.draw(context, run, &self.shadows);
            }
        }
    }

    /// Then finds the blended batches, and returns how far in front of the camera each is. `others` holds the depths
    /// of the blended meshes, in no order.
    pub(crate) fn sort_blended(&mut self, context: &DrawContext, others: &[f32], has_meshes: bool) -> Vec<f32> {
        let (frame, view) = (context.frame, context.view);
        let batches = &frame.state.systems.get::<Sprites>().batches;
        let mut tiles = self.maps.strips(frame, view);
        self.has_depth = has_meshes
            || tiles.iter().any(|strip| strip.draw_style == DrawStyle::Solid)
            || batches.iter().any(|batch| batch.draw_style == DrawStyle::Solid && !batch.quads.is_empty());
        tiles.retain(|strip| strip.draw_style != DrawStyle::Solid);
        let pool_buffers = self.pool_buffers.iter_mut().zip(frame.particles.pools());
        let pool_buffers: Vec<f32> = pool_buffers.map(|(buffers, pool)| buffers.fill(context, pool)).collect();
        let trails = self.trails.fill(frame, view);
        let dividers: Vec<f32> = tiles
            .iter()
            .map(|strip| strip.depth)
            .chain(others.iter().chain(&pool_buffers).chain(&trails).copied())
            .collect();
        self.blended.sort(batches, &self.gpu_batches, DrawStyle::Blended, view);
        let sprites = self.blended.runs(view, &dividers).into_iter();

        // At equal depths, this is their order from back to front.
        let depths;
        (depths, self.waiting) = (tiles.into_iter().map(|strip| (strip.depth, Transparent::Tiles(strip))))
            .chain(trails.into_iter().enumerate().map(|(group, depth)| (depth, Transparent::Trails(group))))
            .chain(sprites.map(|(depth, batch, quads)| (depth, Transparent::Sprites(batch, quads))))
            .chain(pool_buffers.into_iter().enumerate().map(|(index, depth)| (depth, Transparent::Particles(index))))
            .unzip();
        depths
    }

    /// The space in which one of those batches blends. An additive sheet is light, and not paint.
    pub(crate) fn space_of(&self, frame: &Frame, view: &View, batch: usize) -> ColorSpace {
        let sheet = match &self.waiting[batch] {
            Transparent::Trails(group) => return self.trails.space_of(*group, view),
            Transparent::Tiles(strip) => strip.run().sheet,
            Transparent::Sprites(batch, _) => &frame.state.systems.get::<Sprites>().batches[*batch].sheet,
            Transparent::Particles(index) => {
                let pool = frame.particles.pools().nth(*index);
                return pool.map_or(ColorSpace::Linear, |pool| PoolBuffers::space_of(&pool.kind, view));
            }
        };
        if sheet.alpha == Alpha::Add { ColorSpace::Linear } else { ColorSpace::Srgb }
    }

    /// The pixels that one of those batches may touch. `None` if it is out of view.
    pub(crate) fn area_of(&self, frame: &Frame, view: &View, batch: usize) -> Option<Rect> {
        let bounds = match &self.waiting[batch] {
            Transparent::Tiles(_) | Transparent::Trails(_) => None,
            Transparent::Sprites(batch, quads) => {
                let batch = &frame.state.systems.get::<Sprites>().batches[*batch];
                // A shader may move them anywhere.
                self.blended.bounds(quads.clone(), &batch.sheet, view).filter(|_| batch.shader.is_none())
            }
            Transparent::Particles(index) => {
                frame.particles.pools().nth(*index).and_then(|pool| self.pool_buffers[*index].bounds(&pool.kind, view))
            }
        };
        bounds.map_or(Some(view.area), |bounds| view.pixels_of(bounds))
    }

    /// Draws one of those batches. They come from far to near, among the blended meshes.
    pub(crate) fn draw_blended(&mut self, context: &mut DrawContext, batch: usize, target: &Target) {
        let frame = context.frame;
        match &self.waiting[batch] {
            Transparent::Trails(group) => self.trails.draw(context, *group),
            Transparent::Tiles(strip) => {
                let backdrop = strip.layer.mode.reads_backdrop().then(|| target.copy_color(context.view.area));
                self.sheets.draw(context, Run { backdrop, ..strip.run() }, &self.shadows);
            }
            Transparent::Sprites(batch, quads) => {
                // A point's edges are never antialiased.
                let squares = self.gpu_batches[*batch].squares.filter(|_| !context.settings.quality.antialias);
                let (batch, squares) =
                    (&frame.state.systems.get::<Sprites>().batches[*batch], squares.zip(Some(self.has_depth)));
                self.sheets.draw_sorted(context, batch, (&self.blended, quads.clone()), squares, &self.shadows);
            }
            Transparent::Particles(index) => {
                if let Some(pool) = frame.particles.pools().nth(*index) {
                    self.pool_buffers[*index].draw(context, &pool.kind, &mut self.particle_mipmaps, &self.shadows);
                }
            }
        }
    }

    /// Once a frame, on the finished picture and under its text.
    pub(crate) fn draw_screen(&mut self, context: &mut DrawContext) {
        let batches = &context.frame.state.systems.get::<Sprites>().batches;
        self.on_screen.sort(batches, &self.gpu_batches, DrawStyle::Screen, context.view);
        for (_, batch, quads) in self.on_screen.runs(context.view, &[]) {
            self.sheets.draw_sorted(context, &batches[batch], (&self.on_screen, quads), None, &self.shadows);
        }
    }
}

/// The names of a shader's switches that are on.
fn switched_on<'a>(switches: &[(&'a str, bool)]) -> Vec<&'a str> {
    switches.iter().filter(|(_, on)| *on).map(|(name, _)| *name).collect()
}
