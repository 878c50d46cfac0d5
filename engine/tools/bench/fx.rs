//! Particles and sprites.

use std::error::Error;

use glam::Vec3;

use super::render::{NO_DRAWING, with_frame};
use super::{BenchResult, Benchmark, Workload, median, median_of, print, time};
use crate::core::input::Input;
use crate::present::particle::Instances;
use crate::present::render::{Pass, Renderer};

pub(crate) const BENCHMARKS: &[Benchmark] = &[("particles_million", particles_million), ("grass", grass)];

/// Two seconds of life on average, under gravity and drag, with curves for colour and size.
const SPRAY: &str = "
lifetime = [1.5, 2.5]
max_count = 2000000
speed = [2, 8]
planar = true
gravity = 1
drag = 0.2
color_over_life = ['#ffffff', '#ff800000']
size_over_life = [1, 0.5]
sorted = false";

const PARTICLES: usize = 200_000;

/// A fountain that keeps so many particles alive.
struct Fountain {
    workload: Workload,
    instances: Instances,
    alive: usize,
}

impl Fountain {
    fn new(alive: usize) -> Result<Fountain, Box<dyn Error>> {
        let scene = format!("entities.source.emitter = {{ type = 'spray', rate = {} }}", alive / 2);
        let mut workload = Workload::new(&[("particles/spray.toml", SPRAY), ("scenes/main.toml", &scene)])?;
        workload.game.evaluate("particles.set_level(300)")?;
        let mut fountain = Fountain { workload, instances: Instances::default(), alive };
        fountain.frames(240);
        Ok(fountain)
    }

    /// The time of each: a whole tick, and the filling of the instance buffer.
    fn frames(&mut self, count: usize) -> Vec<f64> {
        let Fountain { workload: Workload { game, .. }, instances, .. } = self;
        let mut frame = || {
            game.tick(Input::default());
            for pool in game.particles.pools() {
                instances.fill(pool, &game.simulation().state(), 0.5, Vec3::NEG_Z);
            }
        };
        (0..count).map(|_| time(&mut frame)).collect()
    }

    fn report(&self, name: &str, frames: Vec<f64>) -> BenchResult {
        self.workload.check()?;
        let alive = self.alive;
        let pool = self.workload.game.particles.pool("spray").filter(|it| it.count().abs_diff(alive) < alive / 100);
        let pool = pool.ok_or_else(|| format!("{name} did not keep {alive} particles alive"))?;
        print(name, median_of(frames));
        let bytes = (pool.bytes() + self.instances.bytes()) as f64 / pool.count() as f64;
        eprintln!("{name}: {} alive, in {bytes:.1} bytes each with the instance buffer", pool.count());
        Ok(())
    }
}

pub(crate) fn particles(times: u32) -> BenchResult {
    let mut fountain = Fountain::new(PARTICLES * times as usize)?;
    let frames = fountain.frames(300);
    fountain.report("particles", frames)
}

/// A million, and a fifth of that. They take turns, to share any noise, and each turn starts by warming the cache.
fn particles_million() -> BenchResult {
    let mut fountains = [(Fountain::new(5 * PARTICLES)?, Vec::new()), (Fountain::new(PARTICLES)?, Vec::new())];
    for _ in 0..10 {
        for (fountain, frames) in &mut fountains {
            frames.extend(&fountain.frames(40)[10..]);
        }
    }
    let mut named = fountains.into_iter().zip(["particles_million", "particles_million_fifth"]);
    named.try_for_each(|((fountain, frames), name)| fountain.report(name, frames))
}

const FIELD: &str = "
local Field = {}

function Field:start()
    for blade = 0, 99999 do
        world.spawn({
            position = vector.create(blade % 400 / 2 - 100, 0, -(blade // 400) / 2),
            sprite = { sheet = 'hints', placement = 'upright', offset = 'random', speed = 1 + blade % 7 / 10 },
        })
    end
end

return Field";

const MEADOW: &str = "
background = {}
entities.eye = { position = [0, 6, 10], camera = {} }";

/// A whole tick and a whole frame of 100,000 animated sprites, without the driver's own work.
fn grass() -> BenchResult {
    // A software driver does the GPU's work inside the draw call.
    if std::env::var_os(NO_DRAWING).is_none() {
        return super::run_apart("grass", &[NO_DRAWING], "1");
    }
    let mut workload = Workload::new(&[("scripts/main.lua", FIELD), ("scenes/main.toml", MEADOW)])?;
    let mut renderer = Renderer::headless()?;
    let milliseconds = median(300, || {
        workload.game.tick(Input::default());
        with_frame(&workload.game, 0.5, |frame| renderer.draw(frame));
    });
    workload.check()?;
    let statistics = renderer.statistics();
    if statistics.draw_calls(Pass::Opaque) != 1 || statistics.triangles < 200_000 {
        return Err(format!("the grass was not drawn whole in one call: {statistics:?}").into());
    }
    print("grass", milliseconds);
    Ok(())
}
