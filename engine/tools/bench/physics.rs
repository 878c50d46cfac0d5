//! `boxes`: 4,000 boxes that settle in ten layers and never sleep. `sleepers`: 10,000 that do. Each prints the whole
//! tick, and as `NAME_rapier` the bare solver's step on the same scene. The two take turns, so they share any noise.

use std::fmt::Write;

use glam::{Vec3, vec3};

use super::{BenchResult, Benchmark, Workload, median_of, print, time};
use crate::core::input::Input;
use crate::systems::physics::{BareSolver, Physics};

pub(crate) const BENCHMARKS: &[Benchmark] = &[("sleepers", sleepers), ("few_boxes", few_boxes)];

const TICKS: usize = 300;
const FLOOR: Vec3 = vec3(200.0, 2.0, 200.0);

pub(crate) fn boxes(times: u32) -> BenchResult {
    let in_layer = 400 * times;
    let in_row = in_layer.isqrt();
    let place = |index: u32| {
        let (layer, spot) = (index / in_layer, index % in_layer);
        let across = (spot % in_row) as f32 * 1.2 + (layer % 2) as f32 * 0.3;
        vec3(across, 0.6 + layer as f32 * 1.2, (spot / in_row) as f32 * 1.2)
    };
    compare("boxes", &(0..10 * in_layer).map(place).collect::<Vec<_>>(), false)
}

/// What a tick costs before there is much to do.
fn few_boxes() -> BenchResult {
    compare("few_boxes", &(0..10).map(|index| vec3(index as f32 * 1.5, 0.5, 0.0)).collect::<Vec<_>>(), false)
}

fn sleepers() -> BenchResult {
    let place = |index: u32| vec3((index % 100) as f32 * 1.5 - 75.0, 0.5, (index / 100) as f32 * 1.5 - 75.0);
    compare("sleepers", &(0..10_000).map(place).collect::<Vec<_>>(), true)
}

fn compare(name: &str, places: &[Vec3], can_sleep: bool) -> BenchResult {
    let mut scene =
        format!("[entities]\nfloor = {{ position = [0, -1, 0], body = {{ kind = 'fixed', size = {FLOOR} }} }}\n");
    for (index, place) in places.iter().enumerate() {
        writeln!(scene, "box{index} = {{ position = {place}, body.can_sleep = {can_sleep} }}")?;
    }
    let mut workload = Workload::new(&[("scenes/main.toml", &scene)])?;
    let mut bare = BareSolver::new(FLOOR, places, can_sleep);
    let (whole, alone): (Vec<f64>, Vec<f64>) =
        (0..TICKS).map(|_| (time(|| workload.game.tick(Input::default())), time(|| bare.step()))).unzip();
    workload.check()?;
    let awake = workload.game.simulation().state().systems.get::<Physics>().awake_count();
    if awake != if can_sleep { 0 } else { places.len() } {
        return Err(format!("{name} ended with {awake} bodies awake").into());
    }
    print(name, median_of(whole));
    print(&format!("{name}_rapier"), median_of(alone));
    Ok(())
}
