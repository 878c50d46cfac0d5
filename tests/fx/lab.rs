//! Small pictures to put in packs, and a camera that shows them pixel for pixel.

use std::io::Cursor;

use glam::{UVec2, Vec2};
use image::{ImageFormat, Rgba, RgbaImage};
use tallow::State;
use tallow::internal::overlay::Overlay;
use tallow::internal::particle::{Particle, Particles};
use tallow::internal::render::{Frame, Pass};
use tallow::render::Renderer;

use crate::common::{Pack, Play};

pub type Pixel = [u8; 4];

pub const CLEAR: Pixel = [0, 0, 0, 0];
pub const BLACK: Pixel = [0, 0, 0, 255];
pub const WHITE: Pixel = [255; 4];
pub const RED: Pixel = [255, 0, 0, 255];
pub const GREEN: Pixel = [0, 255, 0, 255];
pub const BLUE: Pixel = [0, 0, 255, 255];

/// The start of a scene that is black, and seen at 32 pixels a metre with the origin in the middle.
pub const FLAT: &str = "
background = {}
entities.eye = { position = [0, 0, 10], camera = { orthographic = true, pixels_per_metre = 32 } }
";

pub fn png(width: u32, height: u32, pixel: impl Fn(u32, u32) -> Pixel) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbaImage::from_fn(width, height, |x, y| Rgba(pixel(x, y))).write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Cells of 8 by 8 pixels, each in a shade that [`number_of`] reads.
pub fn numbered(columns: u32, rows: u32) -> Vec<u8> {
    png(columns * 8, rows * 8, |x, y| [(10 + 10 * (x / 8 + y / 8 * columns)) as u8, 0, 200, 255])
}

/// `None` for the background.
pub fn number_of(pixel: Pixel) -> Option<u32> {
    (u32::from(pixel[0] + 5) / 10).checked_sub(1)
}

/// Red at the top left, green at the top right, blue at the bottom left and white at the bottom right.
pub fn quarters(side: u32) -> Vec<u8> {
    png(side, side, |x, y| [RED, GREEN, BLUE, WHITE][(x * 2 / side + y * 2 / side * 2) as usize])
}

/// A flat scene with more entities, other files, and the images `quarters.png` and `numbered.png` (4 by 3 cells).
pub fn flat(entities: &str, files: &[(&str, &str)]) -> Pack {
    let pack = Pack::new(files);
    pack.write("scenes/main.toml", format!("{FLAT}{entities}"));
    pack.write("quarters.png", quarters(16));
    pack.write("numbered.png", numbered(4, 3));
    pack
}

/// A game with one particle type, `p`.
pub fn with_type(keys: &str, scene: &str) -> Play {
    let mut play = flat(scene, &[("particles/p.toml", keys)]).play();
    play.clean();
    play
}

pub fn live(play: &Play, name: &str) -> Vec<Particle> {
    play.game.particles.pool(name).map_or(Vec::new(), |pool| pool.particles().collect())
}

pub struct RenderFixture {
    renderer: Renderer,
    size: UVec2,
}

impl RenderFixture {
    pub fn new(width: u32, height: u32) -> RenderFixture {
        RenderFixture { renderer: Renderer::headless().unwrap(), size: UVec2::new(width, height) }
    }

    pub fn shoot(&mut self, play: &Play) -> Shot {
        self.between_ticks(play, 1.0)
    }

    pub fn between_ticks(&mut self, play: &Play, alpha: f32) -> Shot {
        self.draw(&play.game.simulation().state(), &play.game.particles, alpha)
    }

    pub fn draw(&mut self, state: &State, particles: &Particles, alpha: f32) -> Shot {
        let (overlay, size) = (&Overlay::default(), self.size);
        Shot(self.renderer.capture(&Frame { state, particles, alpha, look: Vec2::ZERO, overlay, size, dpi: 1.0 }))
    }

    pub fn draw_calls(&self, pass: Pass) -> usize {
        self.renderer.statistics().draw_calls(pass)
    }
}

#[derive(PartialEq)]
pub struct Shot(pub RgbaImage);

impl Shot {
    /// So many pixels to the right of and above the middle.
    pub fn at(&self, x: i32, y: i32) -> Pixel {
        self.0.get_pixel((self.0.width() as i32 / 2 + x) as u32, (self.0.height() as i32 / 2 - 1 - y) as u32).0
    }

    /// The four quarters of a picture around a point, in reading order.
    pub fn quarters_at(&self, x: i32, y: i32) -> [Pixel; 4] {
        [(-4, 3), (3, 3), (-4, -4), (3, -4)].map(|(right, up)| self.at(x + right, y + up))
    }

    /// Left, top, width and height of all that is not black; zeros if nothing is.
    pub fn bounds(&self) -> [u32; 4] {
        let lit = || self.0.enumerate_pixels().filter(|(.., pixel)| pixel.0 != BLACK).map(|(x, y, _)| UVec2::new(x, y));
        let corners = lit().reduce(UVec2::min).zip(lit().reduce(UVec2::max));
        corners.map_or([0; 4], |(min, max)| [min.x, min.y, max.x - min.x + 1, max.y - min.y + 1])
    }
}

#[track_caller]
pub fn assert_near(got: f32, wanted: f32, tolerance: f32) {
    assert!((got - wanted).abs() <= tolerance, "got {got}, wanted {wanted} within {tolerance}");
}

#[track_caller]
pub fn assert_color(got: Pixel, wanted: Pixel) {
    assert!(got.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= 3), "got {got:?}, wanted {wanted:?}");
}
