//! Scripted lights, and frames with many lights or many meshes.

use std::error::Error;

use glam::{UVec2, Vec2};

use super::{BenchResult, Benchmark, Workload, median, print};
use crate::app::game::Game;
use crate::core::input::Input;
use crate::present::render::{Frame, Pass, Renderer, Statistics};
use crate::systems::overlay::Overlay;

pub(crate) const BENCHMARKS: &[Benchmark] =
    &[("lights", lights), ("lit_frame", lit_frame), ("instances", instances), ("glossy_frame", glossy_frame)];

/// One of each kind of scripted light.
const SCRIPTS: [&str; 10] = [
    "waves = [{ shape = 'sine' }]",
    "waves = [{ shape = 'sine', drives = ['brightness', 'hue'] }, { shape = 'sine', frequency = 3 }]",
    "waves = [{ shape = 'square', switch_corona = true }]",
    "waves = [{ shape = 'advanced_square', switches = [0.1, 0.3, 0.4, 0.8] }]",
    "waves = [{ shape = 'sawtooth', drives = ['hue'] }]",
    "waves = [{ shape = 'random' }]",
    "waves = [{ shape = 'constant' }], type = 'pulse'",
    "keys = [{ hue = 0.1 }, { hue = 0.5 }], key = 1, type = 'flicker'",
    "keys = [{ time = 0, hue = 0.1 }, { time = 0.3, hue = 0.5 }, { time = 0.6, brightness = 3 }]",
    "effect = 'torch_waver'",
];

fn scene(settings: &str, entities: impl Iterator<Item = String>) -> Result<Workload, Box<dyn Error>> {
    let entities: String = entities.enumerate().map(|(index, keys)| format!("e{index} = {{ {keys} }}\n")).collect();
    Workload::new(&[("scenes/main.toml", &format!("{settings}\n[entities]\n{entities}"))])
}

/// A whole tick with 10,000 scripted lights, each with its own period.
fn lights() -> BenchResult {
    let light = |index: usize| {
        format!(
            "light = {{}}, scripted_light = {{ period = {}, {} }}",
            0.5 + index as f32 / 4000.0,
            SCRIPTS[index % SCRIPTS.len()]
        )
    };
    print("lights", scene("", (0..10_000).map(light))?.median_tick(600)?);
    Ok(())
}

/// The place of one of `count` things spread evenly over the floor.
fn spread(index: usize, count: usize, height: f32) -> String {
    let side = (count as f32).sqrt().ceil() as usize;
    let along = |step: usize| ((step as f32 + 0.5) / side as f32 - 0.5) * 32.0;
    format!("position = [{}, {height}, {}]", along(index % side), along(index / side))
}

const CAMERA: &str = "position = [0, 22, 22], look_at = [0, 0, 2], camera = {}";

/// Makes Mesa's drivers take every call and draw nothing. Other drivers ignore it, and leave the work to their GPU.
pub(super) const NO_DRAWING: &str = "GALLIUM_NOOP";

/// Calls `draw` with a game's present moment, at 1280 by 720.
pub(super) fn with_frame<T>(game: &Game, alpha: f32, draw: impl FnOnce(&Frame) -> T) -> T {
    let (state, particles, overlay) = (&*game.simulation().state(), &game.particles, &Overlay::default());
    draw(&Frame { state, particles, alpha, look: Vec2::ZERO, overlay, size: UVec2::new(1280, 720), dpi: 1.0 })
}

/// The median time to run a tick, draw it and read it back, and what the last one cost.
pub(super) fn frames(mut workload: Workload) -> Result<(f64, Statistics), Box<dyn Error>> {
    let mut renderer = Renderer::headless()?;
    let milliseconds = median(15, || {
        workload.game.tick(Input::default());
        with_frame(&workload.game, 1.0, |frame| renderer.capture(frame));
    });
    workload.check().map(|()| (milliseconds, renderer.statistics()))
}

/// A floor with pillars under 8 small lights, and then under 256, all in view. Their ranges overlap.
fn lit_frame() -> BenchResult {
    for count in [8, 256] {
        let base = [CAMERA.to_owned(), "position = [0, -0.5, 0], mesh.size = [90, 1, 90]".to_owned()];
        let pillars = (0..49).map(|index| format!("{}, mesh.size = [0.6, 3, 0.6]", spread(index, 49, 1.5)));
        let lights = (0..count).map(|index| format!("{}, light.range = 2.5", spread(index, count, 0.8)));
        let (milliseconds, statistics) = frames(scene("", base.into_iter().chain(pillars).chain(lights))?)?;
        if statistics.lights != count {
            return Err(format!("{} of {count} lights were in view", statistics.lights).into());
        }
        print(&format!("lit_frame_{count}"), milliseconds);
    }
    Ok(())
}

/// 10,000 boxes under a sun that sweeps round, so that its shadows are drawn in every frame.
fn instances() -> BenchResult {
    let sun = "rotation = [-50, 0, 0], light = { kind = 'directional', shadows = true }, scripted_light.effect = 'searchlight'";
    let boxes = (0..10_000).map(|index| format!("{}, mesh.size = [0.15, 0.15, 0.15]", spread(index, 10_000, 0.0)));
    let (milliseconds, statistics) =
        frames(scene("shadows.cascades = 1", [CAMERA, sun].map(str::to_owned).into_iter().chain(boxes))?)?;
    let calls = [Pass::Opaque, Pass::Shadow].map(|pass| statistics.draw_calls(pass));
    if (statistics.meshes, calls) != (10_000, [1, 1]) {
        return Err(format!("{} meshes took {calls:?} draw calls, to the eye and to the sun", statistics.meshes).into());
    }
    print("instances", milliseconds);
    Ok(())
}

/// Spheres on a floor, all of polished metal, under a sky: alone, and then with each thing that adds to a frame's cost.
fn glossy_frame() -> BenchResult {
    let turning = "rotation = [-50, 0, 0], light.kind = 'directional', scripted_light.effect = 'searchlight'";
    let probe = "position = [0, 3, 0], reflection_probe = { size = [40, 8, 40], interval = 0 }";
    let decal = |index| format!("{}, rotation = [-90, 0, 0], decal_projector = {{}}", spread(index, 400, 0.0));
    for (name, settings, more) in [
        ("glossy_frame", "", Vec::new()),
        ("glossy_frame_occlusion", "ambient_occlusion = {}", Vec::new()),
        ("glossy_frame_400_decals", "", Vec::from_iter((0..400).map(decal))),
        ("glossy_frame_probe_captured", "", vec![probe.to_owned()]),
    ] {
        let base = [CAMERA, turning, "position = [0, -0.5, 0], mesh = { size = [90, 1, 90], material = 'brass' }"];
        let ball = |index| format!("{}, mesh = {{ shape = 'sphere', material = 'brass' }}", spread(index, 49, 0.5));
        let entities = base.map(str::to_owned).into_iter().chain((0..49).map(ball)).chain(more);
        let (milliseconds, statistics) = frames(scene(&format!("sky = {{}}\n{settings}"), entities)?)?;
        if statistics.probes_captured != usize::from(name.ends_with("captured")) {
            return Err(format!("{} probes were captured in a frame of {name}", statistics.probes_captured).into());
        }
        print(name, milliseconds);
    }
    Ok(())
}
