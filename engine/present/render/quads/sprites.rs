//! Keeps the world's sprites on the GPU. A frame in which none changed or moved uploads and sorts nothing.

use std::ops::Range;

use glam::{Vec2, Vec3};

use super::points::Squares;
use crate::core::bounds::Bounds;
use crate::core::data::Entity;
use crate::present::render::Frame;
use crate::present::render::gl::{self, Buffer};
use crate::systems::camera::View;
use crate::systems::sprite::{Batch, Cell, DrawStyle, PAGE, Quad, Sheet, Sprite, Sprites};

/// A batch as it is drawn, with its moving sprites interpolated.
pub(super) struct GpuBatch {
    pub draw_style: DrawStyle,
    pub quads: Vec<Quad>,
    /// Of each page that is as the batch has it; 0 for the others.
    revisions: Vec<u64>,
    /// The pages that changed in this frame.
    changed: Vec<usize>,
    /// Holds a solid batch, and has room for `room` quads.
    pub buffer: Buffer,
    room: usize,
    /// Present if its sprites may be drawn as points.
    pub squares: Option<Squares>,
}

impl GpuBatch {
    pub(crate) fn new(draw_style: DrawStyle) -> GpuBatch {
        let (quads, revisions, changed, buffer) = Default::default();
        GpuBatch { draw_style, quads, revisions, changed, buffer, room: 0, squares: None }
    }

    /// Returns whether anything changed.
    pub(crate) fn follow(&mut self, frame: &Frame, index: usize) -> bool {
        let (world, sprites) = (&frame.state.world, frame.state.systems.get::<Sprites>());
        let batch = &sprites.batches[index];
        let resized = self.quads.len() != batch.quads.len();
        self.quads.resize(batch.quads.len(), Quad::default());
        self.revisions.resize(batch.revisions.len(), 0);
        self.changed.clear();
        for (page, revision) in batch.revisions.iter().enumerate() {
            if std::mem::replace(&mut self.revisions[page], *revision) != *revision {
                self.quads[slots(page, batch)].copy_from_slice(&batch.quads[slots(page, batch)]);
                self.changed.push(page);
            }
        }
        let (placements, alpha, mut next) = (world.placements::<Sprite>(), frame.alpha, 0);
        let moving = if alpha < 1.0 { &batch.moving[..] } else { &[] };
        let displaced = world.displacement.entities.iter().map(|entity| (*entity, None));
        for (entity, slid_from) in moving.iter().copied().chain(displaced) {
            let Some(slot) = batch.slot_of(entity, next) else { continue };
            next = slot + 1;
            if let Some(from) = slid_from {
                self.quads[slot].origin = from.lerp(batch.quads[slot].origin, alpha);
            } else if let Some(placed) = placements.get(entity) {
                self.quads[slot].place(
                    placed.component,
                    &batch.sheet,
                    &placed.drawn_matrix(alpha),
                    (world, entity, alpha),
                );
            }
            if std::mem::take(&mut self.revisions[slot / PAGE]) != 0 {
                self.changed.push(slot / PAGE);
            }
        }
        self.changed.sort_unstable();
        self.changed.dedup();
        if self.draw_style == DrawStyle::Solid {
            self.upload(batch);
        }
        let has_changed = resized || !self.changed.is_empty();
        if has_changed && self.draw_style == DrawStyle::Blended && !crate::core::IS_WEB && gl::is_software() {
            self.squares = Squares::of(&self.quads, &batch.sheet);
        }
        has_changed
    }

    fn upload(&mut self, batch: &Batch) {
        if self.quads.len() > self.room || self.changed.len() * 2 > self.revisions.len() {
            self.buffer.fill(&self.quads);
            self.room = self.quads.len();
        } else {
            self.changed.iter().for_each(|&page| self.buffer.write(page * PAGE, &self.quads[slots(page, batch)]));
        }
    }
}

fn slots(page: usize, batch: &Batch) -> Range<usize> {
    page * PAGE..batch.quads.len().min((page + 1) * PAGE)
}

/// The blended sprites of every sheet, or those on the screen, in one order from back to front.
#[derive(Default)]
pub(super) struct Sorted {
    pub buffer: Buffer,
    quads: Vec<Quad>,
    pub owners: Vec<Entity>,
    /// How far along the camera's axis each lies, from the world's origin. Moving the camera keeps their order.
    reaches: Vec<f32>,
    /// Each stretch that comes from one batch.
    runs: Vec<(usize, Range<usize>)>,
    /// The camera's direction that they were sorted for. `None` once a sprite has changed.
    pub sorted_for: Option<Vec3>,
}

impl Sorted {
    pub(crate) fn sort(&mut self, batches: &[Batch], gpu_batches: &[GpuBatch], draw_style: DrawStyle, view: &View) {
        if self.sorted_for.replace(view.forward) == Some(view.forward) {
            return;
        }
        let mut order = Vec::with_capacity(self.owners.len());
        for (index, batch) in batches.iter().enumerate().filter(|(_, batch)| batch.draw_style == draw_style) {
            let shown = gpu_batches[index].quads.iter().zip(&batch.owners).filter(|(quad, _)| !quad.is_blank());
            let along = |quad: &Quad| {
                if draw_style == DrawStyle::Screen { 0.0 } else { quad.seen_from(view.eye).dot(view.forward) }
            };
            order.extend(shown.map(|(quad, owner)| (along(quad) - quad.lift + 0.0, *owner, index, quad)));
        }
        // Those that are not sorted by Y are behind those that are. On the screen, Y is down.
        let up = if draw_style == DrawStyle::Screen { -1.0 } else { 1.0 };
        let height =
            |it: &(f32, _, usize, &Quad)| if batches[it.2].sorts_by_y { it.3.origin.y * up + 0.0 } else { f32::MAX };
        order.sort_unstable_by(|a, b| {
            b.0.total_cmp(&a.0).then_with(|| height(b).total_cmp(&height(a))).then(a.1.cmp(&b.1))
        });
        self.quads.clear();
        self.quads.extend(order.iter().map(|(.., quad)| **quad));
        self.buffer.fill(&self.quads);
        self.reaches = order.iter().map(|(reach, ..)| *reach).collect();
        self.owners = order.iter().map(|(_, owner, ..)| *owner).collect();
        self.runs.clear();
        for run in order.chunk_by(|a, b| a.2 == b.2) {
            let start = self.runs.last().map_or(0, |(_, before)| before.end);
            self.runs.push((run[0].2, start..start + run.len()));
        }
    }

    /// Holds some of the sprites, which come from `sheet`. `None` if they are too many to be worth going through.
    pub(crate) fn bounds(&self, quads: Range<usize>, sheet: &Sheet, view: &View) -> Option<Bounds> {
        if quads.len().max(sheet.frames.len()) > super::MAX_MEASURED {
            return None;
        }
        let reach = sheet.frames.iter().map(Cell::reach).fold(Vec2::ZERO, Vec2::max);
        let around =
            |quad: &Quad| Bounds { centre: quad.seen_from(view.eye).into(), half: quad.half_extent(reach).into() };
        Some(Bounds::union(self.quads[quads].iter().map(around)))
    }

    /// The draw calls, each with its depth and batch. A sheet's sprites are parted only where something else that is
    /// transparent, at one of the depths `others`, lies between them.
    pub(crate) fn runs(&self, view: &View, others: &[f32]) -> Vec<(f32, usize, Range<usize>)> {
        let depth = |reach: f32| reach - view.eye.dot(view.forward);
        let cut_at = |other: &f32| self.reaches.partition_point(|reach| depth(*reach) >= *other);
        let mut cuts: Vec<usize> = others.iter().map(cut_at).chain(self.runs.iter().map(|(_, run)| run.end)).collect();
        cuts.push(0);
        cuts.sort_unstable();
        cuts.dedup();
        let batch_at = |slot: usize| self.runs[self.runs.partition_point(|(_, run)| run.end <= slot)].0;
        cuts.windows(2).map(|cut| (depth(self.reaches[cut[0]]), batch_at(cut[0]), cut[0]..cut[1])).collect()
    }
}
