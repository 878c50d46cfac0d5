//! Sprites, tile maps and particles, as instanced quads. The renderer calls these in the order they are written.

mod maps;
mod particles;
mod sheets;
mod sprites;

use std::ops::Range;

use super::gl::Rect;
use super::stage::Stage;
use super::target::{ColorSpace, Target};
use super::view::View;
use super::{Frame, Pass};
use crate::data::Color;
use crate::sprite::{Alpha, Coat};
use maps::{Maps, Strip};
use particles::Cloud;
use sheets::{Run, Sheets};
use sprites::{Mirror, Sorted};

/// The most sprites or particles of one draw call whose bounds are worked out. More are taken to fill the view.
const MAX_MEASURED: usize = 4096;

#[derive(Default)]
pub(super) struct Quads {
    sheets: Sheets,
    maps: Maps,
    /// One for each batch of sprites.
    mirrors: Vec<Mirror>,
    blended: Sorted,
    on_screen: Sorted,
    /// One for each type that has particles.
    clouds: Vec<Cloud>,
    /// What the current view has yet to draw.
    waiting: Vec<SeeThrough>,
}

enum SeeThrough {
    Tiles(Strip),
    /// Some of [`Quads::blended`], and the batch that they come from.
    Sprites(usize, Range<usize>),
    Particles(usize),
}

impl Quads {
    /// Once a frame, before any view.
    pub fn prepare(&mut self, frame: &Frame) {
        self.waiting.clear();
        self.sheets.sweep();
        self.maps.sweep();
        self.clouds.resize_with(frame.particles.swarms().count(), Cloud::default);
        let batches = &frame.state.sprites.batches;
        // A reload or a load makes the batches anew, maybe in another order.
        if !self.mirrors.iter().map(|mirror| mirror.coat).eq(batches.iter().map(|batch| batch.coat)) {
            self.mirrors = batches.iter().map(|batch| Mirror::new(batch.coat)).collect();
            (self.blended.sorted_for, self.on_screen.sorted_for) = (None, None);
        }
        for (index, mirror) in self.mirrors.iter_mut().enumerate() {
            match (mirror.follow(frame, index), mirror.coat) {
                (true, Coat::Blended) => self.blended.sorted_for = None,
                (true, Coat::Screen) => self.on_screen.sorted_for = None,
                _ => {}
            }
        }
    }

    /// The first opaque background colour among the visible maps.
    pub fn background(frame: &Frame) -> Option<Color> {
        let mut colors = maps::visible(frame).into_iter().filter_map(|(_, style, map)| style.background(&map));
        colors.find(|color| color.w == 1.0).map(|color| Color { r: color.x, g: color.y, b: color.z, a: 1.0 })
    }

    /// For each view: draws what is solid or cut out. A depth pass gets only what is lit, since the rest is cheap.
    pub fn draw_solid(&mut self, stage: &mut Stage) {
        let strips = self.maps.strips(stage.frame, stage.view);
        let batches = stage.frame.state.sprites.batches.iter().zip(&self.mirrors);
        let sprites = batches.map(|(batch, mirror)| Run::of_sprites(batch, &mirror.buffer, 0..batch.quads.len()));
        for run in strips.iter().map(Strip::run).chain(sprites) {
            if run.coat == Coat::Solid && !run.quads.is_empty() && (run.lit || stage.pass != Pass::Depth) {
                self.sheets.draw(stage, run);
            }
        }
    }

    /// Then finds the blended batches, and returns how far in front of the camera each is. `others` holds the depths
    /// of the blended meshes, in no order.
    pub fn sort_blended(&mut self, stage: &Stage, others: &[f32]) -> Vec<f32> {
        let (frame, view) = (stage.frame, stage.view);
        let batches = &frame.state.sprites.batches;
        let mut tiles = self.maps.strips(frame, view);
        tiles.retain(|strip| strip.coat != Coat::Solid);
        let clouds = self.clouds.iter_mut().zip(frame.particles.swarms());
        let clouds: Vec<f32> = clouds.map(|(cloud, swarm)| cloud.fill(stage, swarm)).collect();
        let dividers: Vec<f32> =
            tiles.iter().map(|strip| strip.depth).chain(others.iter().chain(&clouds).copied()).collect();
        self.blended.sort(batches, &self.mirrors, Coat::Blended, view);
        let sprites = self.blended.runs(view, &dividers).into_iter();

        // At equal depths, this is their order from back to front.
        let depths;
        (depths, self.waiting) = (tiles.into_iter().map(|strip| (strip.depth, SeeThrough::Tiles(strip))))
            .chain(sprites.map(|(depth, batch, quads)| (depth, SeeThrough::Sprites(batch, quads))))
            .chain(clouds.into_iter().enumerate().map(|(index, depth)| (depth, SeeThrough::Particles(index))))
            .unzip();
        depths
    }

    /// The space in which one of those batches blends. An additive sheet is light, and not paint.
    pub fn space_of(&self, frame: &Frame, view: &View, batch: usize) -> ColorSpace {
        let sheet = match &self.waiting[batch] {
            SeeThrough::Tiles(strip) => strip.run().sheet,
            SeeThrough::Sprites(batch, _) => &frame.state.sprites.batches[*batch].sheet,
            SeeThrough::Particles(index) => {
                let swarm = frame.particles.swarms().nth(*index);
                return swarm.map_or(ColorSpace::Linear, |swarm| Cloud::space_of(&swarm.kind, view));
            }
        };
        if sheet.alpha == Alpha::Add { ColorSpace::Linear } else { ColorSpace::Srgb }
    }

    /// The pixels that one of those batches may touch. `None` if it is out of view.
    pub fn area_of(&self, frame: &Frame, view: &View, batch: usize) -> Option<Rect> {
        let bounds = match &self.waiting[batch] {
            SeeThrough::Tiles(_) => None,
            SeeThrough::Sprites(batch, quads) => {
                self.blended.bounds(quads.clone(), &frame.state.sprites.batches[*batch].sheet, view)
            }
            SeeThrough::Particles(index) => {
                frame.particles.swarms().nth(*index).and_then(|swarm| self.clouds[*index].bounds(&swarm.kind, view))
            }
        };
        bounds.map_or(Some(view.area), |bounds| view.pixels_of(bounds))
    }

    /// Draws one of those batches. They come from far to near, among the blended meshes.
    pub fn draw_blended(&mut self, stage: &mut Stage, batch: usize, target: &Target) {
        let frame = stage.frame;
        match &self.waiting[batch] {
            SeeThrough::Tiles(strip) => {
                let backdrop = strip.layer.mode.reads_backdrop().then(|| target.copy_color(stage.view.area));
                self.sheets.draw(stage, Run { backdrop, ..strip.run() });
            }
            SeeThrough::Sprites(batch, quads) => {
                let batch = &frame.state.sprites.batches[*batch];
                self.sheets.draw(stage, Run::of_sprites(batch, &self.blended.buffer, quads.clone()));
            }
            SeeThrough::Particles(index) => {
                if let Some(swarm) = frame.particles.swarms().nth(*index) {
                    self.clouds[*index].draw(stage, &swarm.kind);
                }
            }
        }
    }

    /// Once a frame, on the finished picture and under its text.
    pub fn draw_screen(&mut self, stage: &mut Stage) {
        let batches = &stage.frame.state.sprites.batches;
        self.on_screen.sort(batches, &self.mirrors, Coat::Screen, stage.view);
        for (_, batch, quads) in self.on_screen.runs(stage.view, &[]) {
            self.sheets.draw(stage, Run::of_sprites(&batches[batch], &self.on_screen.buffer, quads));
        }
    }
}

/// The names of a shader's switches that are on.
fn switched_on<'a>(switches: &[(&'a str, bool)]) -> Vec<&'a str> {
    switches.iter().filter(|(_, on)| *on).map(|(name, _)| *name).collect()
}
