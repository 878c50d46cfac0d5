//! Draws unlit, flat things: text, and the overlay's panels, pictures and lines. Colours are sRGB throughout.

use std::collections::BTreeMap;
use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, UVec2, Vec2, Vec3, Vec4};

use super::atlas::Atlas;
use super::{WorldText, texts, words_of};
use crate::core::data::Entity;
use crate::present::render::Pass;
use crate::present::render::context::DrawContext;
use crate::present::render::gl::{Blend, Buffer, DrawState, Format, Framebuffer, Primitive, Texture, VertexArray};
use crate::present::render::programs::shader;
use crate::systems::camera::Rect;
use crate::systems::image::Sampling;
use crate::systems::overlay::{Overlay, Shape, Words};
use crate::systems::text::{Anchor, Fit, Label, Typeface, Typesetter};

pub(super) const WHOLE: [Vec2; 2] = [Vec2::ZERO, Vec2::ONE];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    position: Vec3,
    uv: Vec2,
    color: [f32; 4],
}

#[derive(Default)]
pub(crate) struct TextRenderer {
    pub(super) batch: Batch,
    /// For the world, which needs mipmaps, and for the screen. Made when first needed.
    pub(super) atlases: [Option<Atlas>; 2],
    /// While the widgets are drawn.
    pictures: Pictures,
}

type Pictures = BTreeMap<Entity, Rc<Texture>>;

#[derive(Default)]
pub(super) struct Batch {
    vertices: Vec<Vertex>,
    buffer: Buffer,
    layout: VertexArray,
}

impl Batch {
    pub(super) fn quad(&mut self, place: Affine3A, [min, size]: [Vec2; 2], [uv, uv_size]: [Vec2; 2], color: Vec4) {
        self.vertices.extend([Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| Vertex {
            position: place.transform_point3((min + corner * size).extend(0.0)),
            uv: uv + corner * uv_size,
            color: color.into(),
        }));
    }

    /// `paint` is a define of `flat.glsl` and its texture.
    pub(super) fn flush(&mut self, context: &mut DrawContext, primitive: Primitive, paint: Option<(&str, &Texture)>) {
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
        self.add_words(context, &world_text.words, world_text.axes(context.view));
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
            let words = words_of(frame, &text, Anchor::TopLeft, 24.0);
            self.add_words(context, &Words { at: words.at + corner, ..words }, Affine3A::IDENTITY);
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
        match shape {
            &Shape::Rect { min, size, color } => self.batch.quad(Affine3A::IDENTITY, [min, size], WHOLE, color.srgb()),
            &Shape::Text { at, ref text, size, color } => {
                let cells = Fit::Cells(Overlay::cell(1.0).x);
                let block = Typesetter::of(context.frame.state).set(&Label::plain(text), &Typeface::Monospace, cells);
                let words =
                    Words { block, anchor: Vec2::ZERO, at, size, color, opacity: 1.0, shadow: false, reveal: 1.0 };
                self.add_words(context, &words, Affine3A::IDENTITY);
            }
            Shape::Words(words) => self.add_words(context, words, Affine3A::IDENTITY),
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
}
