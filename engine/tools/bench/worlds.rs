//! Large terrains, and scenes that are added in play.

use std::io::Cursor;

use image::{ImageBuffer, ImageFormat, Luma};

use super::render::frames;
use super::{BenchResult, Benchmark, Workload, median, print, time};
use crate::core::input::Input;

pub(crate) const BENCHMARKS: &[Benchmark] = &[("terrain", terrain), ("streaming", streaming)];

/// Hills of every size from 400 m down to 6 m, which are the same round the middle whatever the side.
fn hills(side: u32) -> Result<Vec<u8>, image::ImageError> {
    let waves = |along: u32, phase: f32| -> [f32; 7] {
        let metres = along as f32 - side as f32 / 2.0;
        std::array::from_fn(|octave| (metres * 2.03f32.powi(octave as i32) / 64.0 + phase * octave as f32).sin())
    };
    let (columns, rows): (Vec<_>, Vec<_>) = (0..side).map(|along| (waves(along, 1.3), waves(along, 2.1))).unzip();
    let height = |x: u32, z: u32| {
        let octaves = columns[x as usize].iter().zip(&rows[z as usize]).rev();
        Luma([((octaves.fold(0.0, |finer, (across, along)| across * along + finer * 0.45) + 2.0) * 16000.0) as u16])
    };
    let mut png = Cursor::new(Vec::new());
    ImageBuffer::from_fn(side, side, height).write_to(&mut png, ImageFormat::Png).map(|()| png.into_inner())
}

const FLIGHT: &str = "return { update = function(self) self.position += vector.create(0.5, 0, -0.5) end }";

/// A frame of terrain with a sample to each metre, seen out to its edge in a flight over it; then a snapshot.
fn terrain() -> BenchResult {
    for side in [512, 4096] {
        let scene = format!(
            "[entities]
            eye = {{ position = [0, 75, 0], rotation = [-14, -45, 0], camera.far = 6000, behaviours = ['flight'] }}
            sun = {{ rotation = [-35, 60, 0], light = {{ kind = 'directional', shadows = true }} }}
            [entities.land]
            body = {{ kind = 'fixed', shape = 'terrain' }}
            terrain_mesh.height_map = 'hills.png'
            terrain_mesh.size = [{side}, 100, {side}]
            terrain_mesh.layers = [{{ material = 'rough' }}, {{ material = 'rough', slopes = [25, 90] }}]"
        );
        let files = [
            ("scenes/main.toml", scene.into_bytes()),
            ("scripts/flight.lua", FLIGHT.into()),
            ("materials/rough.toml", "pattern.kind = 'noise'".into()),
            ("hills.png", hills(side)?),
        ];
        let workload = Workload::of_bytes(&files, Default::default())?;
        print(&format!("terrain_snapshot_{side}"), median(9, || _ = workload.game.simulation().snapshot()));
        print(&format!("terrain_{side}"), frames(workload)?.0);
    }
    Ok(())
}

/// The longest tick in which a scene of 10,000 solid boxes, a tenth of them scripted, comes or goes; and the tick that
/// loads it at once.
fn streaming() -> BenchResult {
    let entity = |index: usize| {
        let script = if index.is_multiple_of(10) { ", behaviours = ['idle']" } else { "" };
        let (x, z) = (index % 100 * 2, index / 100 * 2);
        format!("e{index} = {{ position = [{x}, 0, {z}], mesh = {{}}, body.kind = 'fixed'{script} }}\n")
    };
    let town = format!("[entities]\n{}", String::from_iter((0..10_000).map(entity)));
    let files = [("scenes/town.toml", town.as_str()), ("scripts/idle.lua", "return { start = function() end }")];
    let mut workload = Workload::with(&files, crate::app::game::Options { history: false, ..Default::default() })?;
    for (name, call, count) in [("streaming_add", "add_scene", 10_000), ("streaming_remove", "remove_scene", 0)] {
        let game = &mut workload.game;
        let mut ticks = vec![time(|| _ = game.evaluate(&format!("world.{call}('town')")))];
        ticks.extend((0..100).map(|_| time(|| game.tick(Input::default()))));
        if game.simulation().state().world.count() / 1000 * 1000 != count {
            return Err(format!("world.{call} did not finish").into());
        }
        print(name, ticks.into_iter().fold(0.0, f64::max));
    }
    print("streaming_at_once", time(|| _ = workload.game.evaluate("world.load_scene('town')")));
    workload.check()
}
