//! Paths and agents, through scenes that the engine loads and ticks.

mod agents;
mod crowd;
mod maps;
mod paths;

use glam::Vec3;
use tallow::internal::navigation::Navigation;

use crate::common::{Pack, Play};

/// A fixed box between two corners.
fn block(name: &str, min: [f32; 3], max: [f32; 3]) -> String {
    let (min, max) = (Vec3::from(min), Vec3::from(max));
    format!("{name} = {{ position = {}, body = {{ kind = 'fixed', size = {} }} }}\n", min.midpoint(max), max - min)
}

/// These entities on a floor of 40 by 30 m, whose top is at 0.
fn level(entities: &[&str]) -> Pack {
    let floor = block("floor", [-20.0, -1.0, -15.0], [20.0, 0.0, 15.0]);
    Pack::new(&[("scenes/main.toml", &format!("[entities]\n{floor}{}", entities.join("\n")))])
}

/// A wall across the floor at X = 0, with a doorway of 1.4 m at Z = 0. It ends at `end` in Z.
fn wall(end: f32) -> String {
    block("south", [-0.1, 0.0, -15.0], [0.1, 3.0, -0.7]) + &block("north", [-0.1, 0.0, 0.7], [0.1, 3.0, end])
}

const DOOR: &str =
    "door = { prefab = 'door', rotation = [0, 90, 0], behaviours.door = { duration = 0.5, close_after = 0 } }";

/// A floor at 3 m from X = 10 on, with a stair of 12 steps up to it about Z = -10.
fn storey() -> String {
    let step = |index: u8| {
        let (x, y) = (5.2 + 0.4 * f32::from(index), 0.25 * f32::from(index + 1));
        block(&format!("step{index}"), [x, 0.0, -12.0], [x + 0.4, y, -8.0])
    };
    block("storey", [10.0, 2.8, -15.0], [20.0, 3.0, 15.0]) + &(0..12).map(step).collect::<String>()
}

fn path_with(play: &mut Play, from: [f32; 3], to: [f32; 3], options: &str) -> Option<Vec<Vec3>> {
    let [from, to] = [from, to].map(|[x, y, z]| format!("vector.create({x}, {y}, {z})"));
    play.eval(&format!(
        "for _, point in navigation.path({from}, {to}, {options}) or {{}} do print(point.x, point.y, point.z) end"
    ));
    let point =
        |line: &String| Vec3::from_slice(&Vec::from_iter(line.split_whitespace().map(|it| it.parse().unwrap())));
    Some(Vec::from_iter(play.printed().iter().map(point))).filter(|points| !points.is_empty())
}

fn path(play: &mut Play, from: [f32; 3], to: [f32; 3]) -> Option<Vec<Vec3>> {
    path_with(play, from, to, "nil")
}

fn length(path: &[Vec3]) -> f32 {
    path.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

fn tiles_built(play: &Play) -> usize {
    play.game.simulation().state().systems.get::<Navigation>().tiles_built()
}

fn position(play: &Play, name: &str) -> Vec3 {
    let state = play.game.simulation().state();
    state.world.pose(state.world.find(name).unwrap()).position
}

/// Starts a walk whose results are printed, and then `finish` waits for them.
fn walk(play: &mut Play, name: &str, goal: &str) {
    play.eval(&format!(
        "world.find('{name}'):after(0, function(self) print(wait(world.find('{name}'):walk_to({goal}))) end)"
    ));
}

/// Ticks until something is printed, and returns its words. `watch` sees each tick.
#[track_caller]
fn finish(play: &mut Play, mut watch: impl FnMut(&mut Play)) -> String {
    for _ in 0..2400 {
        watch(play.ticks(1));
        if let Some(line) = play.printed().first() {
            play.clean();
            return line.split_whitespace().collect::<Vec<_>>().join(" ");
        }
    }
    panic!("the walk never ended: {:?}", play.diagnostics());
}
