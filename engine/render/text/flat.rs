//! Draws unlit, flat things: text, and the overlay's panels, pictures and lines. Colours are sRGB throughout.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec2, Vec3, Vec4};

use super::font::{Atlas, MONOSPACE};
use super::layout::{Layout, Letter};
use super::{Anchor, Sign, Text, texts};
use crate::data::Color;
use crate::render::gl::{Blend, Buffer, DrawState, Filter, Format, Primitive, Sampling, Texture, VertexArray};
use crate::render::overlay::Shape;
use crate::render::programs::shader;
use crate::render::stage::Stage;
use crate::render::{Overlay, Pass};

/// The height in pixels at which letters are drawn for the world.
const WORLD_PIXELS: f32 = 72.0;
/// Larger type on the screen is stretched from this.
const MAX_PIXELS: f32 = 256.0;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    position: Vec3,
    uv: Vec2,
    color: [f32; 4],
}

/// Where and how a block of letters is drawn.
#[derive(Clone, Copy)]
struct Ink {
    /// From the block's own right and down, in logical pixels or metres.
    place: Affine3A,
    size: f32,
    color: Color,
}

#[derive(Default)]
pub struct Flat {
    batch: Batch,
    /// For the world, which needs mipmaps, and for the screen. Made when first needed.
    atlases: [Option<Atlas>; 2],
}

#[derive(Default)]
struct Batch {
    vertices: Vec<Vertex>,
    buffer: Buffer,
    layout: VertexArray,
}

impl Batch {
    fn quad(&mut self, place: Affine3A, [min, size]: [Vec2; 2], [uv, uv_size]: [Vec2; 2], color: Vec4) {
        self.vertices.extend([Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| Vertex {
            position: place.transform_point3((min + corner * size).extend(0.0)),
            uv: uv + corner * uv_size,
            color: color.into(),
        }));
    }

    /// `paint` is a define of `flat.glsl` and its texture.
    fn flush(&mut self, stage: &mut Stage, primitive: Primitive, paint: Option<(&str, &Texture)>) {
        if self.vertices.is_empty() {
            return;
        }
        let on_screen = stage.pass == Pass::Screen;
        let program = stage.program(&shader!("flat.glsl"), paint.map(|(define, _)| define).as_slice());
        paint.inspect(|(_, texture)| program.texture("u_texture", texture));
        if on_screen { DrawState::flat(Blend::Over) } else { DrawState::blended(Blend::OverExact) }.apply();
        self.buffer.fill(&self.vertices);
        self.layout.per_vertex(&self.buffer, 0, &[3, 2, 4]);
        self.layout.draw(primitive, self.vertices.len(), 1);
        stage.count(primitive.triangles(self.vertices.len()));
        self.vertices.clear();
    }
}

impl Flat {
    pub fn draw_sign(&mut self, stage: &mut Stage, sign: &Sign) {
        self.add_text(stage, &sign.text, sign.axes(stage.view), Anchor::Center, Sign::SIZE);
        self.flush_letters(stage);
    }

    /// Draws the `text` components that are on the screen, then the widgets, then the overlay.
    pub fn draw_screen(&mut self, stage: &mut Stage) {
        let frame = stage.frame;
        for (_, mut text) in texts(frame, true) {
            text.width.get_or_insert(2.0 * stage.view.half.x - text.offset.x.abs());
            let corner = text.anchor.map_or(Vec2::ZERO, Anchor::share) * stage.view.half * 2.0;
            self.add_text(stage, &text, Affine3A::from_translation(corner.extend(0.0)), Anchor::TopLeft, 24.0);
        }
        self.flush_letters(stage);

        self.draw_shapes(stage, &crate::ui::paint(frame.state, stage.view.half * 2.0, frame.dpi));
        self.draw_shapes(stage, frame.overlay);
    }

    pub fn draw_shapes(&mut self, stage: &mut Stage, overlay: &Overlay) {
        for run in overlay.shapes.chunk_by(|a, b| std::mem::discriminant(a) == std::mem::discriminant(b)) {
            run.iter().for_each(|shape| self.add_shape(stage, shape));
            match run[0] {
                Shape::Text { .. } | Shape::Words(_) => self.flush_letters(stage),
                _ => self.batch.flush(stage, Primitive::Triangles, None),
            }
        }
    }

    /// Draws the overlay's lines, as the stage's view sees them.
    pub fn draw_lines(&mut self, stage: &mut Stage) {
        for &(a, b, color) in &stage.frame.overlay.lines {
            self.batch.vertices.extend([a, b].map(|position| Vertex {
                position,
                uv: Vec2::ZERO,
                color: color.srgb().into(),
            }));
        }
        self.batch.flush(stage, Primitive::Lines, None);
    }

    fn add_shape(&mut self, stage: &mut Stage, shape: &Shape) {
        const WHOLE: [Vec2; 2] = [Vec2::ZERO, Vec2::ONE];
        match shape {
            &Shape::Rect { min, size, color } => self.batch.quad(Affine3A::IDENTITY, [min, size], WHOLE, color.srgb()),
            &Shape::Text { at, ref text, size, color } => {
                let layout =
                    Layout { font: &MONOSPACE, cell: Some(Overlay::cell(1.0).x), width: None, anchor: Vec2::ZERO };
                self.add_letters(
                    stage,
                    &layout.set(text),
                    Ink { place: Affine3A::from_translation(at.extend(0.0)), size, color },
                );
            }
            Shape::Words(text) => self.add_text(stage, text, Affine3A::IDENTITY, Anchor::TopLeft, 24.0),
            Shape::Triangles(corners) => self.batch.vertices.extend(corners.iter().map(|(at, color)| Vertex {
                position: at.extend(0.0),
                uv: Vec2::ZERO,
                color: color.srgb().into(),
            })),
            Shape::Image { at, size, image, tint, pixelated } => {
                let define = if *pixelated { "PIXELS" } else { "PICTURE" };
                let texture = stage.gpu.texture(Some(image), Format::Bytes, Sampling::NEAREST);
                self.batch.quad(Affine3A::IDENTITY, [*at, *size], WHOLE, tint.srgb());
                self.batch.flush(stage, Primitive::Triangles, Some((define, &texture)));
            }
        }
    }

    /// `anchor` and `size` stand in for those that the text leaves out.
    fn add_text(&mut self, stage: &mut Stage, text: &Text, place: Affine3A, anchor: Anchor, size: f32) {
        let size = text.size.unwrap_or(size);
        let font = &text.font(stage.frame);
        let layout = Layout {
            font,
            cell: None,
            width: text.width.map(|width| width / size),
            anchor: text.anchor.unwrap_or(anchor).share(),
        };
        let letters = layout.set(&text.text);
        let ink = |shift: f32, color| Ink {
            place: place * Affine3A::from_translation((text.offset + shift).extend(0.0)),
            size,
            color,
        };
        if text.shadow {
            let drop = if stage.pass == Pass::Screen { (size / 24.0).round().max(1.0) } else { size / 30.0 };
            self.add_letters(stage, &letters, ink(drop, Color::BLACK.with_alpha(0.7 * text.color.a)));
        }
        self.add_letters(stage, &letters, ink(0.0, text.color));
    }

    fn add_letters(&mut self, stage: &mut Stage, letters: &[Letter], Ink { place, size, color }: Ink) {
        let (on_screen, dpi, color) = (stage.pass == Pass::Screen, stage.frame.dpi, color.srgb());
        let pixels = if on_screen { (size * dpi).clamp(1.0, MAX_PIXELS) } else { WORLD_PIXELS };
        let sampling = Sampling { filter: if on_screen { Filter::Linear } else { Filter::Mipmap }, ..Sampling::LINEAR };
        for letter in letters {
            let find = |atlas: &mut Option<Atlas>| {
                atlas.get_or_insert_with(|| Atlas::new(sampling)).glyph(letter.font, letter.character, pixels)
            };
            let glyph = find(&mut self.atlases[usize::from(on_screen)]).or_else(|| {
                // The atlas is full: draw what needs it, and start another.
                self.flush_letters(stage);
                self.atlases[usize::from(on_screen)] = None;
                find(&mut self.atlases[usize::from(on_screen)])
            });
            let Some(glyph) = glyph else { continue };
            let mut pen = letter.pen * size;
            if on_screen {
                // On a whole pixel, it is as sharp as it was drawn.
                pen = ((pen + place.translation.truncate()) * dpi).round() / dpi - place.translation.truncate();
            }
            let uv = [glyph.in_atlas, glyph.size].map(|texels| texels / Atlas::SIDE as f32);
            self.batch.quad(place, [pen + glyph.offset * size / pixels, glyph.size * size / pixels], uv, color);
        }
    }

    fn flush_letters(&mut self, stage: &mut Stage) {
        let Some(atlas) = &mut self.atlases[usize::from(stage.pass == Pass::Screen)] else { return };
        if std::mem::take(&mut atlas.changed) {
            atlas.texture.update_mipmaps();
        }
        self.batch.flush(stage, Primitive::Triangles, Some(("GLYPHS", &atlas.texture)));
    }
}
