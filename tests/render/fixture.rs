//! A running scene and a renderer, and pictures that can be asked what they show.

use std::cell::Ref;

use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;
use tallow::State;
use tallow::data::Color;
use tallow::game::Options;
use tallow::internal::camera::{Camera, Projection, main_camera};
use tallow::internal::light::{LightState, ScriptedLight, light_state};
use tallow::internal::overlay::Overlay;
use tallow::internal::render::{Frame, Statistics};
use tallow::render::Renderer;

use crate::common::{Pack, Play};

/// Settings under which a pixel holds exactly the light that the scene's lights put there.
pub const DARK: &str = "ambient = { brightness = 0 }
background = {}
hdr = { tone_map = 'none', bloom = 0 }
quality = { antialias = false }";

/// White and matte, with its top at y = 0.
pub const FLOOR: &str = "floor = { position = [0, -0.5, 0], mesh = { size = [40, 1, 40], material = 'matte' } }";

// At ten pixels a metre, with the origin in the middle of a pixel.
pub const OVERHEAD: &str =
    "eye = { position = [0, 10, 0], rotation = [-90, 0, 0], camera = { orthographic = true, height = 12.9 } }";
pub const FRONT: &str = "eye = { position = [0, 0, 10], camera = { orthographic = true, height = 12.9 } }";

pub struct RenderFixture {
    pub play: Play,
    pub size: UVec2,
    pub dpi: f32,
    pub alpha: f32,
    pub look: Vec2,
    pub overlay: Overlay,
    pack: Pack,
    renderer: Option<Renderer>,
}

impl RenderFixture {
    /// `settings` are the scene's top-level keys, and `entities` those of its `[entities]` table.
    pub fn new(settings: &str, entities: &str) -> RenderFixture {
        RenderFixture::with(settings, entities, Vec::<(&str, Vec<u8>)>::new())
    }

    pub fn with(
        settings: &str,
        entities: &str,
        files: impl IntoIterator<Item = (impl AsRef<str>, Vec<u8>)>,
    ) -> RenderFixture {
        let scene = format!("{settings}\n[entities]\n{entities}");
        let pack = Pack::new(&[("scenes/main.toml", &scene), ("materials/matte.toml", "roughness = 1")]);
        files.into_iter().for_each(|(path, bytes)| pack.write(path.as_ref(), bytes));
        let play = Play::open(Options { history: false, ..pack.options() });
        let (size, overlay) = (UVec2::splat(129), Overlay::default());
        RenderFixture { play, size, dpi: 1.0, alpha: 1.0, look: Vec2::ZERO, overlay, pack, renderer: None }
    }

    /// A green `lamp` with a value in every channel, and these keys in its `scripted_light`.
    pub fn lamp(script: &str) -> RenderFixture {
        let light =
            "{ color = '#0f0', brightness = 2, range = 8, volume_fog = 0.1, volume_radius = 3, corona_size = 1.5 }";
        RenderFixture::new("", &format!("lamp.light = {light}\n[entities.lamp.scripted_light]\n{script}"))
    }

    /// Draws from now on as a window does, starting with the frame that is returned.
    pub fn compile_in_background(&mut self) -> Picture {
        self.renderer.insert(Renderer::headless().unwrap()).compile_in_background();
        self.shoot()
    }

    /// Draws with a new renderer, which waits for its shaders.
    pub fn shoot_afresh(&mut self) -> Picture {
        self.renderer = None;
        self.shoot_anyway()
    }

    pub fn state(&self) -> Ref<'_, State> {
        self.play.game.simulation().state()
    }

    pub fn light_state(&self) -> LightState {
        let state = self.state();
        light_state(&state, state.world.find("lamp").unwrap()).unwrap()
    }

    pub fn is_on(&self) -> bool {
        let state = self.state();
        state.world.get::<ScriptedLight>(state.world.find("lamp").unwrap()).unwrap().on
    }

    pub fn run(&mut self, ticks: u64) {
        self.play.ticks(ticks);
    }

    pub fn run_to(&mut self, tick: u64) {
        self.run(tick - self.play.tick());
    }

    #[track_caller]
    pub fn lua(&mut self, code: &str) {
        self.play.eval(code);
    }

    /// Sends a signal, and runs the tick in which it arrives.
    pub fn send(&mut self, signal: &str) {
        self.lua(&format!("signal.send('{signal}')"));
        self.run(1);
    }

    /// Saves a file under the running game.
    pub fn write(&mut self, path: &str, bytes: impl AsRef<[u8]>) {
        self.pack.write(path, bytes);
        self.play.reload();
    }

    /// Draws a frame of a game in which nothing is wrong.
    #[track_caller]
    pub fn shoot(&mut self) -> Picture {
        let picture = self.shoot_anyway();
        self.play.game.flush_log();
        assert_eq!(self.play.game.log.standing(), []);
        picture
    }

    pub fn shoot_anyway(&mut self) -> Picture {
        let renderer = self.renderer.get_or_insert_with(|| Renderer::headless().unwrap());
        let RenderFixture { size, dpi, alpha, look, ref overlay, .. } = *self;
        let (state, particles) = (&*self.play.game.simulation().state(), &self.play.game.particles);
        let image = renderer.capture(&Frame { state, particles, alpha, look, overlay, size, dpi });
        let project = |eye| Projection::new(&*state.world.get::<Camera>(eye)?, state.world.pose(eye), size);
        Picture { image, statistics: renderer.statistics(), projection: main_camera(state).and_then(project) }
    }

    /// Asserts that one of the problems that stand says all of this.
    #[track_caller]
    pub fn assert_diagnostic(&mut self, parts: &[&str]) {
        self.play.game.flush_log();
        let diagnostics: Vec<String> = self.play.game.log.standing().iter().map(ToString::to_string).collect();
        assert!(
            diagnostics.iter().any(|it| parts.iter().all(|part| it.contains(part))),
            "no {parts:?} in {diagnostics:#?}"
        );
    }
}

pub struct Picture {
    pub image: RgbaImage,
    pub statistics: Statistics,
    projection: Option<Projection>,
}

impl Picture {
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        let [red, green, blue, _] = self.image.get_pixel(x, y).0;
        [red, green, blue]
    }

    /// The linear light in the pixel where the main camera shows a point of the world.
    pub fn light_at(&self, point: Vec3) -> Vec3 {
        let place = self.projection.as_ref().unwrap().to_screen(point).unwrap().floor();
        assert!(place.min_element() >= 0.0, "{point} is out of view");
        let [red, green, blue] = self.pixel(place.x as u32, place.y as u32);
        Color::hex(u32::from_be_bytes([0, red, green, blue])).linear().truncate()
    }

    #[track_caller]
    pub fn assert_light(&self, point: Vec3, expected: Vec3) {
        let light = self.light_at(point);
        assert!(light.abs_diff_eq(expected, 0.02), "the light at {point} is {light}, not {expected}");
    }

    pub fn count(&self, counts: impl Fn([u8; 3]) -> bool) -> usize {
        self.image.as_chunks().0.iter().filter(|&&[red, green, blue, _]| counts([red, green, blue])).count()
    }

    /// How many pixels plainly differ.
    pub fn differences(&self, other: &Picture) -> usize {
        let pairs = self.image.pixels().zip(other.image.pixels());
        pairs.filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 8)).count()
    }
}

pub fn png(width: u32, height: u32, color: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    RgbaImage::from_fn(width, height, |x, y| color(x, y).into()).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[track_caller]
pub fn assert_near(got: f32, expected: f32, tolerance: f32) {
    assert!((got - expected).abs() <= tolerance, "got {got}, expected {expected} ± {tolerance}");
}
