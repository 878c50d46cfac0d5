//! What a terrain is like at one place: its height, its slope and its layers. Places are metres in its entity's space.
//! `terrain.glsl` works the layers out in the same way for each pixel.

use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::{HeightMap, MAX_LAYERS, Terrain};
use crate::core::asset::Assets;
use crate::systems::image::Image;

/// A terrain with its assets.
pub(crate) struct Ground<'a> {
    pub terrain: &'a Terrain,
    pub map: Arc<HeightMap>,
    pub splat_map: Option<Arc<Image>>,
}

impl<'a> Ground<'a> {
    /// `None` if the height map does not load.
    pub(crate) fn new(terrain: &'a Terrain, assets: &Assets) -> Option<Ground<'a>> {
        let splat_map = terrain.splat_map.as_ref().and_then(|name| assets.get(name));
        Some(Ground { terrain, map: terrain.heights(assets)?, splat_map })
    }

    /// From 0 to 1 over the terrain.
    fn share(&self, place: Vec2) -> Vec2 {
        place / self.terrain.size.xz() + 0.5
    }

    /// `None` beyond its edge.
    pub(crate) fn height(&self, place: Vec2) -> Option<f32> {
        let share = self.share(place);
        let is_inside = share.cmpge(Vec2::ZERO).all() && share.cmple(Vec2::ONE).all();
        is_inside.then(|| self.map.surface(share * self.map.cells().as_vec2(), 1) * self.terrain.size.y)
    }

    /// How many times `way` it is from `origin` to where a ray first goes into the ground from above.
    pub(crate) fn hit(&self, origin: Vec3, way: Vec3) -> Option<f32> {
        let size = self.terrain.size;
        let (low, high) = ((-size / 2.0).with_y(-0.01), (size / 2.0).with_y(size.y + 0.01));
        let (a, b) = ((low - origin) / way, (high - origin) / way);
        let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
        if enters > leaves || !leaves.is_finite() {
            return None;
        }
        let is_below = |far: f32| {
            let point = (origin + way * far).clamp(low, high);
            self.height(point.xz()).is_some_and(|height| point.y <= height)
        };
        // Steps of half a cell pass over no ridge.
        let cells = (way.xz() * (leaves - enters) / size.xz() * self.map.cells().as_vec2()).length();
        let steps = (cells * 2.0) as u32 + 1;
        let far = |step: u32| enters + (leaves - enters) * step as f32 / steps as f32;
        let step = (0..steps).find(|step| is_below(far(step + 1)) && !is_below(far(*step)))?;
        let (mut above, mut below) = (far(step), far(step + 1));
        for _ in 0..24 {
            let middle = above.midpoint(below);
            *if is_below(middle) { &mut below } else { &mut above } = middle;
        }
        Some(below)
    }

    /// The slope, in metres a metre, at which the map goes from black to white between two samples.
    pub(crate) fn steepness(&self) -> Vec2 {
        self.terrain.size.y * self.map.cells().as_vec2() / self.terrain.size.xz()
    }

    pub(super) fn normal(&self, place: Vec2) -> Vec3 {
        let sample = (self.share(place) * self.map.cells().as_vec2()).round().as_uvec2().min(self.map.cells());
        let slope = self.map.gradient(sample.x, sample.y, 1) * self.steepness();
        Vec3::new(-slope.x, 1.0, -slope.y).normalize()
    }

    /// How much of each layer shows at a point of the surface with this slope in degrees. They sum to 1.
    pub(super) fn layer_shares(&self, point: Vec3, slope: f32) -> [f32; MAX_LAYERS] {
        let splat = self.splat_map.as_ref().map_or([0; 4], |image| {
            let pixel = (self.share(point.xz()) * image.size().as_vec2()).as_uvec2().min(image.size() - 1);
            image.pixels.get_pixel(pixel.x, pixel.y).0
        });
        let ragged = raggedness(point.xz());
        let (mut shares, mut left) = ([0.0; MAX_LAYERS], 1.0);
        for (index, layer) in self.terrain.layers.iter().enumerate().rev() {
            let ([low, high, least, most], width) = (layer.bands(), layer.blend.max(1e-3));
            let inside = |value: f32, low: f32, high: f32| {
                smooth((((value - low).min(high - value)) / width + ragged + 0.5).clamp(0.0, 1.0))
            };
            let painted = layer.channel.map_or(1.0, |channel| f32::from(splat[channel as usize]) / 255.0);
            let cover =
                if index == 0 { 1.0 } else { inside(point.y, low, high) * inside(slope, least, most) * painted };
            shares[index] = cover * left;
            left -= shares[index];
        }
        shares
    }
}

fn smooth(share: f32) -> f32 {
    share * share * (3.0 - 2.0 * share)
}

/// From -1 to 1: how many of its own widths a border is moved by.
fn raggedness(place: Vec2) -> f32 {
    noise(place / 47.0) + 0.6 * noise(place / 11.0) + 0.4 * noise(place / 2.3) - 1.0
}

/// From 0 to 1, with bumps about one unit across.
pub(super) fn noise(place: Vec2) -> f32 {
    let (cell, within) = (place.floor().as_ivec2(), (place - place.floor()).map(smooth));
    let corner = |x: i32, y: i32| {
        let at = cell.wrapping_add(IVec2::new(x, y)).as_uvec2();
        let mixed = at.x.wrapping_mul(0x8da6_b343) ^ at.y.wrapping_mul(0xd816_3841);
        ((mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d) >> 16) as f32 / 65535.0
    };
    let row = |y: i32| corner(0, y) * (1.0 - within.x) + corner(1, y) * within.x;
    row(0) * (1.0 - within.y) + row(1) * within.y
}
