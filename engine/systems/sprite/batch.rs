//! The sprites of one sheet, kept ready for the GPU.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::Vec3;

use super::{Alpha, Placement, Quad, Sheet, Sprite};
use crate::core::asset::Ref;
use crate::core::data::Entity;
use crate::systems::model::MaterialShader;

/// How many quads share a revision, and so go to the GPU together.
pub(crate) const PAGE: usize = 128;

/// When and how a sprite is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DrawStyle {
    /// With depth, in any order.
    Solid,
    /// From far to near.
    Blended,
    Screen,
}

impl DrawStyle {
    pub(super) fn of(sprite: &Sprite, sheet: &Sheet) -> DrawStyle {
        match sprite.placement {
            Placement::Screen => DrawStyle::Screen,
            // A shader may set any opacity.
            _ if sprite.shader.is_some() => DrawStyle::Blended,
            _ if sheet.alpha == Alpha::Cutout && sprite.color.a == 1.0 && !sprite.sort_y => DrawStyle::Solid,
            _ => DrawStyle::Blended,
        }
    }
}

pub(crate) struct Batch {
    pub sheet: Arc<Sheet>,
    pub draw_style: DrawStyle,
    pub sorts_by_y: bool,
    pub shader: Option<Ref<MaterialShader>>,
    /// In spawn order, so that which of two is on top never depends on their history. One that left is blank.
    pub quads: Vec<Quad>,
    pub owners: Vec<Entity>,
    /// For each page, a number that no other contents of any batch ever had. It decides nothing in the game.
    pub revisions: Vec<u64>,
    /// Those that moved in the last tick, which are drawn interpolated. One that only slid has where it started.
    pub moving: Vec<(Entity, Option<Vec3>)>,
    /// Some sprite in it is, or lately was, lit.
    pub lit: bool,
    /// Some sprite in it has, or lately had, a colour other than white.
    pub tinted: bool,
    blanks: usize,
    /// New sprites that have yet to be sorted in among the others.
    unsorted: Vec<(Entity, Quad)>,
}

fn next_revision() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(1);
    LAST.fetch_add(1, Ordering::Relaxed)
}

impl Batch {
    pub(super) fn new(sheet: Arc<Sheet>, draw_style: DrawStyle, sprite: &Sprite) -> Batch {
        let (quads, owners, revisions, unsorted) = Default::default();
        Batch {
            sheet,
            draw_style,
            sorts_by_y: sprite.sort_y,
            shader: sprite.shader.clone(),
            quads,
            owners,
            revisions,
            moving: Vec::new(),
            lit: false,
            tinted: false,
            blanks: 0,
            unsorted,
        }
    }

    /// [`Batch::settle`] must follow.
    pub(super) fn put(&mut self, entity: Entity, quad: Quad) {
        self.lit |= quad.is_lit();
        self.tinted |= quad.is_tinted();
        match self.owners.binary_search(&entity) {
            Ok(slot) => {
                self.quads[slot] = quad;
                self.blanks = self.blanks.saturating_sub(1);
                self.touch(slot);
            }
            Err(slot) if slot == self.owners.len() => {
                self.owners.push(entity);
                self.quads.push(quad);
                self.touch(slot);
            }
            Err(_) => self.unsorted.push((entity, quad)),
        }
    }

    /// Where a sprite is among the quads. It is found at once if that is `guess`.
    #[inline]
    pub(crate) fn slot_of(&self, entity: Entity, guess: usize) -> Option<usize> {
        if self.owners.get(guess) == Some(&entity) { Some(guess) } else { self.owners.binary_search(&entity).ok() }
    }

    pub(super) fn remove(&mut self, entity: Entity) {
        if let Ok(slot) = self.owners.binary_search(&entity) {
            self.quads[slot] = Quad::default();
            self.touch(slot);
        }
        self.blanks += 1;
    }

    /// Sorts the new sprites in, and closes the gaps once they are many.
    pub(super) fn settle(&mut self) {
        if self.unsorted.is_empty() && self.blanks * 4 <= self.quads.len() {
            return;
        }
        let present = self.owners.drain(..).zip(self.quads.drain(..)).filter(|(_, quad)| !quad.is_blank());
        let mut all: Vec<_> = present.chain(self.unsorted.drain(..)).collect();
        all.sort_by_key(|(entity, _)| *entity);
        (self.owners, self.quads) = all.into_iter().unzip();
        self.revisions = self.quads.chunks(PAGE).map(|_| next_revision()).collect();
        self.lit = self.quads.iter().any(Quad::is_lit);
        self.tinted = self.quads.iter().any(Quad::is_tinted);
        self.blanks = 0;
    }

    pub(super) fn touch(&mut self, slot: usize) {
        self.revisions.resize(self.quads.len().div_ceil(PAGE), 0);
        self.revisions[slot / PAGE] = next_revision();
    }
}
