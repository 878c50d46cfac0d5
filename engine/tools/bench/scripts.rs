//! Ten thousand agents that seek a goal, written in each of the ways that the engine offers, and in plain Rust.

use std::error::Error;
use std::hint::black_box;

use glam::Vec3;

use super::{BenchResult, Benchmark, Workload, median, median_of, print, time};
use crate::app::game::Options;
use crate::app::replay::TICKS_A_KEYFRAME;
use crate::core::input::Input;

pub(crate) const BENCHMARKS: &[Benchmark] = &[
    ("swarm_rust", swarm_rust),
    ("swarm_luau", swarm_luau),
    ("swarm_idle", swarm_idle),
    ("swarm_widgets", swarm_widgets),
    ("swarm_tasks", swarm_tasks),
    ("rewind", rewind),
    ("reload", reload),
    ("constants", constants),
];

const AGENTS: u32 = 10_000;
pub(super) const IDLE: u32 = 100_000;
const TICKS: usize = 600;

pub(super) const BEHAVIOUR: &str = include_str!("swarm/agent.lua");
const TASK: &str = include_str!("swarm/task.lua");
const SYSTEM: &str = include_str!("swarm/system.lua");

/// An agent's first position and goal.
fn agents(times: u32) -> impl Iterator<Item = (Vec3, Vec3)> {
    let flat = |x: u32, z: u32| Vec3::new(x as f32, 0.0, z as f32);
    (0..AGENTS * times).map(move |i| (flat(i % 100, i / 100), flat(i * 7 % 50 + 2, i * 13 % 50 + 2)))
}

/// `key` is where an agent's fields go: a behaviour's or a component's.
pub(super) fn scene(key: &str, times: u32, idle: u32) -> String {
    let agents = agents(times)
        .zip(0..)
        .map(|((at, goal), i)| format!("[entities.a{i}]\nposition = {at}\n{key}.goal = {goal}\n"));
    agents
        .chain((0..idle).map(|i| format!("[entities.i{i}]\nposition = [{i}, 0, 0]\nbehaviours.idle = {{}}\n")))
        .collect()
}

pub(super) fn behaviours(script: &str, times: u32, idle: u32, options: Options) -> Result<Workload, Box<dyn Error>> {
    let idle_script = "return { fields = { uses = 0 }, on_enter = function(self) self.uses += 1 end }";
    let scene = scene("behaviours.agent", times, idle);
    Workload::with(
        &[("scenes/main.toml", &scene), ("scripts/agent.lua", script), ("scripts/idle.lua", idle_script)],
        options,
    )
}

pub(crate) fn swarm(times: u32) -> BenchResult {
    behaviours(BEHAVIOUR, times, 0, Options::default())?.median_tick(TICKS).map(|tick| print("swarm", tick))
}

/// The same with an `update` that counts its calls, and so cannot be compiled.
fn swarm_luau() -> BenchResult {
    let header = "function Agent:update(dt: number)";
    let script = BEHAVIOUR.replace(header, &format!("local calls = 0\n{header} calls += 1"));
    behaviours(&script, 1, 0, Options::default())?.median_tick(TICKS).map(|tick| print("swarm_luau", tick))
}

/// The same, among 100,000 entities that have a behaviour with no `update`.
fn swarm_idle() -> BenchResult {
    behaviours(BEHAVIOUR, 1, IDLE, Options::default())?.median_tick(TICKS).map(|tick| print("swarm_idle", tick))
}

/// The same in turns with and without a menu of 2,000 buttons, on one of which the pointer rests.
fn swarm_widgets() -> BenchResult {
    let (mut with, mut without) =
        (behaviours(BEHAVIOUR, 1, 0, Options::default())?, behaviours(BEHAVIOUR, 1, 0, Options::default())?);
    with.game.evaluate(
        "local grid = world.spawn({ widget = { menu = true, kind = 'scroll', flow = 'grid', fill = 'both' } })
        for number = 1, 2000 do world.spawn({ parent = grid, widget = { kind = 'button', text = `{number}` } }) end
        test.point({ 100, 20 })",
    )?;
    let mut tick = |_| [&mut with, &mut without].map(|it| super::time(|| it.game.tick(Input::default())));
    let times = Vec::from_iter((0..TICKS).map(&mut tick));
    for (index, name) in ["swarm_widgets", "swarm_no_widgets"].into_iter().enumerate() {
        print(name, super::median_of(times.iter().map(|pair| pair[index]).collect()));
    }
    with.check()
}

fn swarm_tasks() -> BenchResult {
    behaviours(TASK, 1, 0, Options::default())?.median_tick(TICKS).map(|tick| print("swarm_tasks", tick))
}

pub(crate) fn swarm_system(times: u32) -> BenchResult {
    let component = "[fields]\nvelocity = [0, 0, 0]\ngoal = [0, 0, 0]";
    let files = [
        ("scenes/main.toml", &*scene("agent", times, 0)),
        ("scripts/main.lua", SYSTEM),
        ("components/agent.toml", component),
    ];
    Workload::new(&files)?.median_tick(TICKS).map(|tick| print("swarm_system", tick))
}

/// The loop alone, on hecs.
fn swarm_rust() -> BenchResult {
    struct Position(Vec3);
    struct Velocity(Vec3);
    struct Goal(Vec3);
    let mut world = hecs::World::new();
    world.extend(agents(1).map(|(at, goal)| (Position(at), Velocity(Vec3::ZERO), Goal(goal))));
    let tick = median(TICKS, || {
        let dt = black_box(1.0 / 60.0);
        for (Position(position), Velocity(velocity), Goal(goal)) in
            world.query_mut::<(&mut Position, &mut Velocity, &mut Goal)>()
        {
            let to_goal = *goal - *position;
            let distance = to_goal.length();
            if distance < 1.0 {
                *goal = -*goal;
            } else {
                *velocity += (to_goal * (5.0 / distance) - *velocity) * (2.0 * dt);
            }
            *position += *velocity * dt;
        }
        black_box(&mut world);
    });
    print("swarm_rust", tick);
    Ok(())
}

fn print_median_and_worst([median, worst]: [&str; 2], times: Vec<f64>) {
    let most = times.iter().copied().fold(0.0, f64::max);
    print(median, median_of(times));
    print(worst, most);
}

/// Over a minute of `swarm`: the mean tick without and with the history, the worst of seeks all over it, and its size.
fn rewind() -> BenchResult {
    const MINUTE: u64 = 3600;
    let mut plain = behaviours(BEHAVIOUR, 1, 0, Options::default())?;
    let mut kept = behaviours(BEHAVIOUR, 1, 0, Options { history: true, ..Options::default() })?;
    let mut totals = [0.0; 2];
    // In turns, so that other load on the machine affects both alike.
    for _ in 0..MINUTE / 180 {
        for (total, workload) in totals.iter_mut().zip([&mut plain, &mut kept]) {
            *total += time(|| (0..180).for_each(|_| workload.game.tick(Input::default())));
        }
    }
    print("rewind_mean_tick_without", totals[0] / MINUTE as f64);
    print("rewind_mean_tick_with", totals[1] / MINUTE as f64);
    // Backwards, so that none goes on from the one before, and each just short of a snapshot, which is the worst.
    let keyframes = (1..=MINUTE / TICKS_A_KEYFRAME).rev();
    let seeks = Vec::from_iter(keyframes.map(|keyframe| time(|| kept.game.seek(keyframe * TICKS_A_KEYFRAME - 1))));
    print_median_and_worst(["rewind_seek_median", "rewind_seek_worst"], seeks);
    print(
        "rewind_megabytes",
        kept.game.history().map_or(0, |history| history.size_in_bytes()) as f64 / f64::from(1 << 20),
    );
    kept.check()
}

/// From saving a script of `swarm` to a tick that runs it, at 60 frames a second: the most frames, and the time
/// that the reload itself takes in its frame.
fn reload() -> BenchResult {
    let edited = |edit: i32| BEHAVIOUR.replace("return Agent", &format!("Agent.edit = {edit}\nreturn Agent"));
    let mut workload = behaviours(&edited(-1), 1, 0, Options { watch: true, ..Options::default() })?;
    let (mut most_frames, mut costs) = (0.0f64, Vec::new());
    for edit in 0..21 {
        let before = costs.len();
        std::fs::write(workload.folder.path().join("scripts/agent.lua"), edited(edit))?;
        while workload.game.evaluate("require('agent').edit")? != edit.to_string() {
            std::thread::sleep(std::time::Duration::from_secs_f64(1.0 / 60.0));
            costs.push(time(|| _ = workload.game.reload_changes()));
            workload.game.tick(Input::default());
        }
        most_frames = most_frames.max((costs.len() - before) as f64);
    }
    print_median_and_worst(["reload", "reload_worst"], costs);
    print("reload_frames_worst", most_frames);
    workload.check()
}

/// What a module with a constant table of 100,000 entries adds to a save, in bytes and in time.
fn constants() -> BenchResult {
    let save = |entries: usize| -> Result<(f64, f64), Box<dyn Error>> {
        let saves = tempfile::tempdir()?;
        let data = format!("return {{ {} }}", (0..entries).map(|entry| format!("{entry},")).collect::<String>());
        let main = "local data = require('data') return { start = function(self) self.data = data end }";
        let options = Options { saves: Some(saves.path().to_owned()), ..Options::default() };
        let mut workload = Workload::with(&[("scripts/data.lua", &data), ("scripts/main.lua", main)], options)?;
        workload.median_tick(1)?;
        workload.game.save("slot")?;
        let milliseconds = median(21, || _ = workload.game.save("slot"));
        Ok((std::fs::metadata(saves.path().join("slot.save"))?.len() as f64, milliseconds))
    };
    let (small, large) = (save(1)?, save(100_000)?);
    print("constants_save_bytes", large.0 - small.0);
    print("constants_save", large.1 - small.1);
    Ok(())
}
