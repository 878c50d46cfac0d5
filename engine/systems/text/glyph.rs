//! Draws one glyph's outline into texels of coverage.

use ab_glyph_rasterizer::{Rasterizer, point};
use glam::{UVec2, Vec2};
use skrifa::instance::{NormalizedCoord, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::block::Face;

/// Closed loops in pixels, right and down from the pen. Each point says whether it is on the curve or steers it.
#[derive(Default)]
pub(crate) struct Outline {
    contours: Vec<Vec<(Vec2, bool)>>,
    /// Of the whole pixels that it touches.
    pub corner: Vec2,
    pub size: UVec2,
}

impl Outline {
    /// `pixels` is the height of the type, and `thickening` widens its upright strokes further.
    pub(crate) fn of(face: &Face, id: u32, pixels: f32, thickening: f32) -> Outline {
        let mut outline = Outline::default();
        let coordinates = Vec::from_iter(face.coordinates.iter().copied().map(NormalizedCoord::from_bits));
        let font = FontRef::from_index(face.font.data.data(), face.font.index).ok();
        let glyph = font.and_then(|font| font.outline_glyphs().get(GlyphId::new(id)));
        let settings = DrawSettings::unhinted(Size::new(pixels), &coordinates[..]);
        if glyph.is_none_or(|glyph| glyph.draw(settings, &mut outline).is_err()) {
            return Outline::default();
        }
        // Less up and down, so that letters keep their height.
        outline.thicken(Vec2::new(face.thickening + thickening, face.thickening * 0.6) * pixels / 2.0);
        let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
        for (at, _) in outline.contours.iter_mut().flatten() {
            at.x -= at.y * face.slant;
            (low, high) = (low.min(*at), high.max(*at));
        }
        if low.cmplt(high).all() {
            (outline.corner, outline.size) = (low.floor(), (high.ceil() - low.floor()).as_uvec2());
        }
        outline
    }

    /// Moves every edge outwards. Fonts differ in which way round their outer loops go.
    fn thicken(&mut self, by: Vec2) {
        if by == Vec2::ZERO {
            return;
        }
        let edges = self.contours.iter().flat_map(|it| it.iter().zip(it.iter().cycle().skip(1)));
        let by = by * -edges.map(|(from, to)| from.0.perp_dot(to.0)).sum::<f32>().signum();
        for contour in &mut self.contours {
            let (before, count) = (contour.clone(), contour.len());
            for (index, (at, _)) in contour.iter_mut().enumerate() {
                let towards = |step: usize| {
                    let mut others = (1..count.min(4)).map(|far| before[(index + far * step) % count].0 - *at);
                    others.find_map(Vec2::try_normalize).unwrap_or_default()
                };
                let (arriving, leaving) = (-towards(count - 1), towards(1));
                let mitre = (arriving + leaving).perp() / (1.0 + arriving.dot(leaving)).max(0.4);
                *at += mitre * by;
            }
        }
    }

    /// Row by row, `size` of them.
    pub(crate) fn coverage(&self) -> Vec<u8> {
        let mut rasterizer = Rasterizer::new(self.size.x as usize, self.size.y as usize);
        for contour in self.contours.iter().filter(|_| self.size.min_element() > 0) {
            let mut points = Vec::new();
            for &(at, is_on_curve) in contour.iter().chain(contour.first()) {
                let at = (at - self.corner).clamp(Vec2::ZERO, self.size.as_vec2());
                points.push(point(at.x, at.y));
                match points[..] {
                    _ if !is_on_curve => continue,
                    [a, b] => rasterizer.draw_line(a, b),
                    [a, b, c] => rasterizer.draw_quad(a, b, c),
                    [a, b, c, d] => rasterizer.draw_cubic(a, b, c, d),
                    _ => {}
                }
                points.drain(..points.len() - 1);
            }
        }
        let mut texels = vec![0; self.size.element_product() as usize];
        rasterizer.for_each_pixel(|index, covered| texels[index] = (covered.min(1.0) * 255.0).round() as u8);
        texels
    }

    fn add(&mut self, points: &[(f32, f32)]) {
        let points = points.iter().enumerate().map(|(index, (x, y))| (Vec2::new(*x, -y), index + 1 == points.len()));
        if let Some(contour) = self.contours.last_mut() {
            contour.extend(points);
        }
    }
}

impl OutlinePen for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.contours.push(Vec::new());
        self.add(&[(x, y)]);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.add(&[(x, y)]);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.add(&[(x1, y1), (x, y)]);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.add(&[(x1, y1), (x2, y2), (x, y)]);
    }

    fn close(&mut self) {}
}
