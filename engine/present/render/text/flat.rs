//! Draws unlit, flat things: text, and the overlay's panels, pictures and lines. Colours are sRGB throughout.

use std::collections::BTreeMap;
use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, UVec2, Vec2, Vec3, Vec4};

use super::atlas::Atlas;
use super::{WorldText, texts};
use crate::core::data::{Color, Entity};
use crate::present::render::Pass;
use crate::present::render::context::DrawContext;
use crate::present::render::gl::{Blend, Buffer, DrawState, Format, Framebuffer, Primitive, Texture, VertexArray};
use crate::present::render::programs::shader;
use crate::systems::camera::Rect;
use crate::systems::image::{Filter, Sampling};
use crate::systems::overlay::{Overlay, Shape};
use crate::systems::text::{Anchor, Text};
use crate::systems::text::{Layout, MONOSPACE, PlacedGlyph};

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
struct TextStyle {
    /// From the block's own right and down, in logical pixels or metres.
    place: Affine3A,
    size: f32,
    color: Color,
}

#[derive(Default)]
pub(crate) struct TextRenderer {
    batch: Batch,
    /// For the world, which needs mipmaps, and for the screen. Made when first needed.
    atlases: [Option<Atlas>; 2],
    /// While the widgets are drawn.
    pictures: Pictures,
}

type Pictures = BTreeMap<Entity, Rc<Texture>>;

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
    fn flush(&mut self, context: &mut DrawContext, primitive: Primitive, paint: Option<(&str, &Texture)>) {
        if self.vertices.is_empty() {
            return;
        }
        let on_screen = context.pass == Pass::Screen;
        let program = context.program(&shader!("flat.glsl"), paint.map(|(define, _)| define).as_slice());
        paint.inspect(|(_, texture)| program.texture("u_texture", texture));
        if on_screen { DrawState::flat(Blend::Over) } else { DrawState::blended(Blend::OverExact) }.apply();
        self.buffer.fill(&self.vertices);
        self.layout.per_vertex(&self.buffer, 0, &[3, 2, 4]);
        self.layout.draw(primitive, self.vertices.len(), 1);
        context.count(primitive.triangles(self.vertices.len()));
        self.vertices.clear();
    }
}

impl TextRenderer {
    pub(crate) fn draw_world_text(&mut self, context: &mut DrawContext, world_text: &WorldText) {
        self.add_text(context, &world_text.text, world_text.axes(context.view), Anchor::Center, WorldText::SIZE);
        self.flush_letters(context);
    }

    /// Draws the `text` components that are on the screen, then the widgets, then the overlay.
    /// `pictures` are those of the cameras with textures, and `place` gives where an entity shows.
    pub(crate) fn draw_screen(
        &mut self,
        context: &mut DrawContext,
        pictures: Pictures,
        place: impl Fn(Entity) -> Option<Vec2>,
    ) {
        let frame = context.frame;
        self.pictures = pictures;
        for (_, mut text) in texts(frame, true) {
            text.width.get_or_insert(2.0 * context.view.half.x - text.offset.x.abs());
            let corner = text.anchor.map_or(Vec2::ZERO, Anchor::share) * context.view.half * 2.0;
            self.add_text(context, &text, Affine3A::from_translation(corner.extend(0.0)), Anchor::TopLeft, 24.0);
        }
        self.flush_letters(context);

        self.draw_shapes(context, &crate::systems::ui::paint(frame.state, context.view.half * 2.0, frame.dpi, place));
        self.pictures.clear();
        self.draw_shapes(context, frame.overlay);
    }

    pub(crate) fn draw_shapes(&mut self, context: &mut DrawContext, overlay: &Overlay) {
        for run in overlay.shapes.chunk_by(|a, b| std::mem::discriminant(a) == std::mem::discriminant(b)) {
            run.iter().for_each(|shape| self.add_shape(context, shape));
            match run[0] {
                Shape::Text { .. } | Shape::Words(_) => self.flush_letters(context),
                _ => self.batch.flush(context, Primitive::Triangles, None),
            }
        }
    }

    /// Draws the overlay's lines, as the pass's view sees them.
    pub(crate) fn draw_lines(&mut self, context: &mut DrawContext) {
        for &(a, b, color) in &context.frame.overlay.lines {
            self.batch.vertices.extend([a, b].map(|position| Vertex {
                position,
                uv: Vec2::ZERO,
                color: color.srgb().into(),
            }));
        }
        self.batch.flush(context, Primitive::Lines, None);
    }

    fn add_shape(&mut self, context: &mut DrawContext, shape: &Shape) {
        const WHOLE: [Vec2; 2] = [Vec2::ZERO, Vec2::ONE];
        match shape {
            &Shape::Rect { min, size, color } => self.batch.quad(Affine3A::IDENTITY, [min, size], WHOLE, color.srgb()),
            &Shape::Text { at, ref text, size, color } => {
                let layout = Layout {
                    font: &MONOSPACE,
                    cell: Some(Overlay::cell(1.0).x),
                    width: None,
                    breaks_words: false,
                    anchor: Vec2::ZERO,
                };
                self.add_letters(
                    context,
                    &layout.set(text),
                    TextStyle { place: Affine3A::from_translation(at.extend(0.0)), size, color },
                );
            }
            Shape::Words(text) => self.add_text(context, text, Affine3A::IDENTITY, Anchor::TopLeft, 24.0),
            Shape::Triangles(corners) => self.batch.vertices.extend(corners.iter().map(|(at, color)| Vertex {
                position: at.extend(0.0),
                uv: Vec2::ZERO,
                color: color.srgb().into(),
            })),
            Shape::Image { at, size, image, part: [from, to], tint, pixelated } => {
                let define = if *pixelated { "PIXELS" } else { "PICTURE" };
                let texture = context.gpu.texture(Some(image), Format::Bytes, Sampling::NEAREST);
                self.batch.quad(Affine3A::IDENTITY, [*at, *size], [*from, *to - *from], tint.srgb());
                self.batch.flush(context, Primitive::Triangles, Some((define, &texture)));
            }
            Shape::View { at, size, camera, tint, pixelated } => {
                let Some(texture) = self.pictures.get(camera) else { return };
                // Its bottom row is first.
                self.batch.quad(Affine3A::IDENTITY, [*at, *size], [Vec2::Y, Vec2::new(1.0, -1.0)], tint.srgb());
                texture.set_pixelated(*pixelated);
                self.batch.flush(context, Primitive::Triangles, Some(("VIEW", texture)));
            }
            Shape::Clip(corners) => {
                let whole = context.view.area.size;
                let pixel = |at: Vec2| (at / (context.view.half * 2.0) * whole.as_vec2()).round().as_uvec2().min(whole);
                let [min, max] = corners.map_or([UVec2::ZERO, whole], |corners| corners.map(pixel));
                Framebuffer::clip(Rect { min: UVec2::new(min.x, whole.y - max.y), size: max.saturating_sub(min) });
            }
        }
    }

    /// `anchor` and `size` stand in for those that the text leaves out.
    fn add_text(&mut self, context: &mut DrawContext, text: &Text, place: Affine3A, anchor: Anchor, size: f32) {
        let size = text.size.unwrap_or(size);
        let font = &text.font(&context.frame.state.assets);
        let layout = Layout {
            font,
            cell: None,
            width: text.width.map(|width| width / size),
            breaks_words: false,
            anchor: text.anchor.unwrap_or(anchor).share(),
        };
        let letters = layout.set(&text.text);
        let style = |shift: f32, color| TextStyle {
            place: place * Affine3A::from_translation((text.offset + shift).extend(0.0)),
            size,
            color,
        };
        if text.shadow {
            let drop = if context.pass == Pass::Screen { (size / 24.0).round().max(1.0) } else { size / 30.0 };
            self.add_letters(context, &letters, style(drop, Color::BLACK.with_alpha(0.7 * text.color.a)));
        }
        self.add_letters(context, &letters, style(0.0, text.color));
    }

    fn add_letters(
        &mut self,
        context: &mut DrawContext,
        letters: &[PlacedGlyph],
        TextStyle { place, size, color }: TextStyle,
    ) {
        let (on_screen, dpi, color) = (context.pass == Pass::Screen, context.frame.dpi, color.srgb());
        let pixels = if on_screen { (size * dpi).clamp(1.0, MAX_PIXELS) } else { WORLD_PIXELS };
        let sampling = Sampling { filter: if on_screen { Filter::Linear } else { Filter::Mipmap }, ..Sampling::LINEAR };
        for letter in letters {
            let find = |atlas: &mut Option<Atlas>| {
                atlas.get_or_insert_with(|| Atlas::new(sampling)).glyph(letter.font, letter.character, pixels)
            };
            let glyph = find(&mut self.atlases[usize::from(on_screen)]).or_else(|| {
                // The atlas is full: draw what needs it, and start another.
                self.flush_letters(context);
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

    fn flush_letters(&mut self, context: &mut DrawContext) {
        let Some(atlas) = &mut self.atlases[usize::from(context.pass == Pass::Screen)] else { return };
        if std::mem::take(&mut atlas.changed) {
            atlas.texture.update_mipmaps();
        }
        self.batch.flush(context, Primitive::Triangles, Some(("GLYPHS", &atlas.texture)));
    }
}
