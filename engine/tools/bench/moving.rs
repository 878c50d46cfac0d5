//! Frames in which everything moves, which `tools/peers` also draws in LÖVE and Godot.

use std::io::Cursor;

use glam::Vec2;
use image::{ImageFormat, Rgba, RgbaImage};

use super::render::{self, NO_DRAWING};
use super::{BenchResult, Benchmark, Workload, median, print};
use crate::app::game::Options;
use crate::core::input::Input;
use crate::present::render::{Renderer, Statistics};

pub(crate) const BENCHMARKS: &[Benchmark] = &[("sprites", sprites), ("meshes", meshes)];

const MOVER: (&str, &[u8]) = ("components/mover.toml", b"[fields]\nvelocity = [0, 0, 0]");

/// Neither peer has bloom or antialiasing on.
const FLAT: &str = "
background.color = '#203040'
hdr.enabled = false
quality = { antialias = false, adapt = false }
entities.eye = { position = [0, 0, 10], camera = { orthographic = true, height = 720 } }";

const LIT: &str = "
background.color = '#203040'
ambient = { color = '#ffffff', brightness = 0.1 }
hdr.enabled = false
quality = { antialias = false, adapt = false }
shadows = { cascades = 4, resolution = 1024, distance = 70 }
entities.eye = { position = [0, 22, 28], look_at = [0, 0, 4], camera.far = 100 }
entities.sun = { rotation = [-50, 30, 0], light = { kind = 'directional', brightness = 0.4, shadows = true } }";

/// 20,000 blended sprites of 16 by 16 pixels.
fn sprites() -> BenchResult {
    let ball = RgbaImage::from_fn(16, 16, |x, y| {
        let reach = Vec2::new(x as f32 - 7.5, y as f32 - 7.5).length();
        Rgba([255, x as u8 * 16, y as u8 * 16, ((8.0 - reach) * 127.5).clamp(0.0, 255.0) as u8])
    });
    let mut png = Vec::new();
    ball.write_to(&mut Cursor::new(&mut png), ImageFormat::Png)?;
    let files = [
        MOVER,
        ("scenes/main.toml", FLAT.as_bytes()),
        ("scripts/main.lua", include_bytes!("moving/sprites.lua")),
        ("sprites/ball.toml", b"image = 'ball.png'\npixels_per_metre = 1"),
        ("sprites/ball.png", &png),
    ];
    race("sprites", &files, |drawn| drawn.triangles >= 40_000)
}

/// 2,000 boxes under 16 point lights and a sun with four shadow maps.
fn meshes() -> BenchResult {
    let files =
        [MOVER, ("scenes/main.toml", LIT.as_bytes()), ("scripts/main.lua", include_bytes!("moving/meshes.lua"))];
    race("meshes", &files, |drawn| drawn.meshes > 1900 && drawn.lights == 17 && drawn.shadow_maps_drawn >= 2)
}

/// Prints the time of a tick and a frame that is read back, and then as `NAME_own` the same under a driver that
/// draws nothing.
fn race(name: &str, files: &[(&str, &[u8])], is_whole: fn(&Statistics) -> bool) -> BenchResult {
    let is_own = std::env::var_os(NO_DRAWING).is_some();
    let (mut workload, mut renderer) = (Workload::of_bytes(files, Options::default())?, Renderer::headless()?);
    let milliseconds = median(if is_own { 300 } else { 30 }, || {
        workload.game.tick(Input::default());
        render::with_frame(&workload.game, 0.5, |frame| {
            if is_own { renderer.draw(frame) } else { _ = renderer.capture(frame) }
        });
    });
    workload.check()?;
    if !is_whole(&renderer.statistics()) {
        return Err(format!("not all of {name} was drawn: {:?}", renderer.statistics()).into());
    }
    print(&format!("{name}{}", if is_own { "_own" } else { "" }), milliseconds);
    if is_own { Ok(()) } else { super::run_apart(name, &[NO_DRAWING], "1") }
}
