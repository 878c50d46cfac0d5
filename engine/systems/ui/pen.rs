//! Draws rounded boxes, pictures and text, given in units, into an overlay.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::Vec2;

use super::Area;
use super::arrange::wrap_width;
use super::theme::{Look, Style};
use crate::core::asset::Ref;
use crate::core::data::{Color, Entity};
use crate::systems::image::Image;
use crate::systems::overlay::{Overlay, Shape, Words};
use crate::systems::text::{Anchor, Block, Fit, Label, Typesetter};

/// The straight pieces in a corner.
const PIECES: usize = 8;

pub(super) struct Pen<'a> {
    pub overlay: &'a mut Overlay,
    pub typesetter: &'a Typesetter,
    pub style: Style,
    /// Logical pixels to a unit.
    pub scale: f32,
    /// Pixels to a logical pixel.
    pub dpi: f32,
}

impl Pen<'_> {
    fn with_opacity(&self, color: Color) -> Color {
        color.with_alpha(color.a * self.style.opacity * if self.style.is_enabled { 1.0 } else { 0.4 })
    }

    /// In logical pixels, with its edges between pixels so that they are sharp.
    fn on_screen(&self, area: Area) -> Area {
        let [position, end] = [area.position, area.end()].map(|at| (at * self.scale * self.dpi).round() / self.dpi);
        Area { position, size: end - position }
    }

    pub(crate) fn fill(&mut self, area: Area, radius: f32, color: Color) {
        let half = 0.5 / self.dpi;
        self.bands(area, radius, color, &[(f32::NEG_INFINITY, 1.0), (-half, 1.0), (half, 0.0)]);
    }

    /// A line just inside the edge.
    pub(crate) fn outline(&mut self, area: Area, radius: f32, width: f32, color: Color) {
        let (half, width) = (0.5 / self.dpi, (width * self.scale * self.dpi).round().max(1.0) / self.dpi);
        self.bands(area, radius, color, &[(-width - half, 0.0), (half - width, 1.0), (-half, 1.0), (half, 0.0)]);
    }

    pub(crate) fn shadow(&mut self, area: Area, radius: f32, spread: f32) {
        let fade = (0..=6).map(|ring| ring as f32 / 6.0).map(|way| (way * spread * self.scale, (1.0 - way).powi(3)));
        self.bands(area, radius, Color::BLACK.with_alpha(0.45), &fade.collect::<Vec<_>>());
    }

    /// Joins outlines of a rounded box, each some logical pixels outside its edge and with an opacity of its own.
    fn bands(&mut self, area: Area, radius: f32, color: Color, outlines: &[(f32, f32)]) {
        let (area, color) = (self.on_screen(area), self.with_opacity(color));
        let deepest = area.size.min_element() / 2.0;
        if deepest <= 0.0 || color.a <= 0.0 {
            return;
        }
        let radius = (radius * self.scale).min(deepest);
        let point = |&(outside, opacity): &(f32, f32), index: usize| {
            let (corner, piece) = (index / (PIECES + 1) % 4, index % (PIECES + 1));
            let outside = outside.max(-deepest);
            let own_radius = (radius + outside).max(0.0);
            let centers = area.inset(Vec2::splat(own_radius - outside));
            let center = centers.at([Vec2::ONE, Vec2::Y, Vec2::ZERO, Vec2::X][corner]);
            let angle = (corner as f32 + piece as f32 / PIECES as f32) * FRAC_PI_2;
            (center + Vec2::from_angle(angle) * own_radius, color.with_alpha(color.a * opacity))
        };
        let quads = outlines.windows(2).flat_map(|pair| (0..4 * (PIECES + 1)).map(move |index| (pair, index)));
        let corners = quads.flat_map(|(pair, index)| {
            [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(|(outline, next)| point(&pair[outline], index + next))
        });
        self.overlay.triangles(corners.collect());
    }

    /// What is drawn from now on shows only inside an area.
    pub(crate) fn clip(&mut self, area: Option<Area>) {
        self.overlay.shapes.push(Shape::Clip(area.map(|area| self.on_screen(area)).map(|it| [it.position, it.end()])));
    }

    /// `usual` is the colour of a look that has neither a colour nor an image.
    pub(crate) fn background(&mut self, area: Area, look: &Look, usual: Option<Color>) {
        let radius = look.radius();
        look.shadow.filter(|spread| *spread > 0.0).inspect(|spread| self.shadow(area, radius, *spread));
        look.color.or(usual.filter(|_| look.image.is_none())).inspect(|color| self.fill(area, radius, *color));
        look.image.as_ref().inspect(|image| self.picture(area, image, look));
        look.border.inspect(|color| self.outline(area, radius, 1.0, *color));
    }

    /// With a slice, in nine parts. A pixel of its edges is a unit, unless the area has no room for them.
    fn picture(&mut self, area: Area, name: &Ref<Image>, look: &Look) {
        let image = self.typesetter.assets.get(name).unwrap_or_else(|| Image::placeholder().into());
        let (pixels, [left, top, right, bottom]) = (image.size().as_vec2(), look.slice.unwrap_or_default());
        let first = Vec2::new(left, top).min(pixels);
        let last = Vec2::new(right, bottom).min(pixels - first);
        let shrink = (area.size / (first + last).max(Vec2::splat(1e-3))).min_element().min(1.0);
        let from = [Vec2::ZERO, first, pixels - last, pixels].map(|at| at / pixels);
        let to = [area.position, area.position + first * shrink, area.end() - last * shrink, area.end()];
        for (across, down) in (0..9).map(|part| (part % 3, part / 3)) {
            let corners = |lines: [Vec2; 4]| [0, 1].map(|next| Vec2::new(lines[across + next].x, lines[down + next].y));
            let [position, end] = corners(to);
            let Area { position: at, size } = self.on_screen(Area { position, size: end - position });
            if size.min_element() > 0.0 {
                let (tint, pixelated) = (self.with_opacity(Color::WHITE), look.pixelated.unwrap_or(false));
                self.overlay.shapes.push(Shape::Image {
                    at,
                    size,
                    image: image.clone(),
                    part: corners(from),
                    tint,
                    pixelated,
                });
            }
        }
    }

    pub(crate) fn camera_picture(&mut self, area: Area, camera: Entity, pixelated: bool) {
        let (Area { position: at, size }, tint) = (self.on_screen(area), self.with_opacity(Color::WHITE));
        self.overlay.shapes.push(Shape::View { at, size, camera, tint, pixelated });
    }

    /// One that points down.
    pub(crate) fn arrow(&mut self, area: Area, color: Color) {
        let corners = [Vec2::ZERO, Vec2::X, Vec2::new(0.5, 1.0)];
        self.overlay.triangles(corners.map(|at| (self.on_screen(area).at(at), self.with_opacity(color))).to_vec());
    }

    /// As it is broken into lines that fit the area.
    fn wrapped(&self, area: Area, label: &Label) -> Arc<Block> {
        self.typesetter.set(label, &self.style.font, Fit::Wrap(wrap_width(area.size.x) / self.style.text_size))
    }

    /// In the style's colour, whole, and with no shadow.
    pub(crate) fn words(&self, block: Arc<Block>, area: Area, align: Anchor) -> Words {
        let (anchor, opacity) = (align.share(), self.with_opacity(Color::WHITE).a);
        let (at, size) = (area.at(anchor) * self.scale, self.style.text_size * self.scale);
        Words { block, anchor, at, size, color: self.style.text_color, opacity, shadow: false, reveal: 1.0 }
    }

    /// Lines that fit the area. With no `align`, they start in the top corner that they are read from.
    pub(crate) fn paragraph(
        &mut self,
        area: Area,
        label: &Label,
        align: Option<Anchor>,
        style: impl FnOnce(&mut Words),
    ) {
        if !label.is_empty() {
            let block = self.wrapped(area, label);
            let start = if block.is_right_to_left() { Anchor::TopRight } else { Anchor::TopLeft };
            let mut words = self.words(block, area, align.unwrap_or(start));
            style(&mut words);
            self.overlay.shapes.push(Shape::Words(words));
        }
    }

    /// Cut short where it is wider than the area. Returns its width.
    pub(crate) fn line(&mut self, area: Area, label: &Label, align: Anchor, color: Color) -> f32 {
        if label.is_empty() {
            return 0.0;
        }
        let size = self.style.text_size;
        let block = self.typesetter.set(label, &self.style.font, Fit::Cut(wrap_width(area.size.x) / size));
        let width = block.size.x * size;
        self.overlay.shapes.push(Shape::Words(Words { color, ..self.words(block, area, align) }));
        width
    }
}
