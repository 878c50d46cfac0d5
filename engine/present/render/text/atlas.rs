//! The texture that holds the glyphs drawn so far.

use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::present::render::gl::{Format, Texture};
use crate::systems::image::Sampling;
use crate::systems::text::{Face, Outline};

/// A drawn letter, in pixels.
#[derive(Clone, Copy, Default)]
pub(super) struct Glyph {
    /// Right and down from the pen, which is on the baseline.
    pub offset: Vec2,
    pub size: Vec2,
    pub in_atlas: Vec2,
}

pub(super) struct Atlas {
    pub texture: Texture,
    /// By the face, the glyph, and the size in quarters of a pixel.
    glyphs: FxHashMap<(u64, u32, u32), Glyph>,
    /// Where the next glyph goes, and the bottom of the row that it is in.
    pen: UVec2,
    bottom: u32,
    /// Whether glyphs were added since the mipmaps were made.
    pub changed: bool,
}

impl Atlas {
    pub(crate) const SIDE: u32 = 1024;
    const MAX_GLYPHS: usize = 1 << 15;
    /// Empty pixels round each glyph, so that smaller mipmaps do not mix neighbours.
    pub(crate) const PADDING: u32 = 4;

    pub(crate) fn new(sampling: Sampling) -> Atlas {
        let empty = vec![0; (Self::SIDE * Self::SIDE) as usize];
        let texture = Texture::new(UVec2::splat(Self::SIDE), Format::Byte, sampling, &empty);
        Atlas { texture, glyphs: FxHashMap::default(), pen: UVec2::ZERO, bottom: 0, changed: false }
    }

    /// `None` if there is no room left for it.
    pub(crate) fn glyph(&mut self, face: &Face, id: u32, pixels: f32) -> Option<Glyph> {
        let key = (face.id, id, (pixels * 4.0).round() as u32);
        if let Some(&glyph) = self.glyphs.get(&key) {
            return Some(glyph);
        }
        // Blank glyphs take no room, and so would never fill it.
        if self.glyphs.len() >= Self::MAX_GLYPHS {
            return None;
        }
        let outline = Outline::of(face, id, pixels, 0.0);
        let size = outline.size;
        if size.min_element() == 0 || size.max_element() > Self::SIDE / 2 {
            return Some(*self.glyphs.entry(key).or_default());
        }
        let room = size + 2 * Self::PADDING;
        if self.pen.x + room.x > Self::SIDE {
            self.pen = UVec2::new(0, self.bottom);
        }
        if self.pen.y + room.y > Self::SIDE {
            return None;
        }
        self.texture.write(self.pen + Self::PADDING, size, &outline.coverage());
        let offset = outline.corner - Self::PADDING as f32;
        let glyph = Glyph { offset, size: room.as_vec2(), in_atlas: self.pen.as_vec2() };
        self.bottom = self.bottom.max(self.pen.y + room.y);
        self.pen.x += room.x;
        self.changed = true;
        Some(*self.glyphs.entry(key).or_insert(glyph))
    }
}
