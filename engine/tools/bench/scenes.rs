//! Loading a large scene, and editing one. `tools/peers/godot/load.gd` loads the same scene in Godot.

use std::fs;

use super::{BenchResult, Benchmark, Workload, median_of, print, time};
use crate::app::game::{Game, Options};
use crate::core::input::Input;
use crate::core::pack::{File, Layout, Sources};

pub(crate) const BENCHMARKS: &[Benchmark] = &[("load", load), ("scene_edit", edit)];

const SCRIPT: &str = "return { fields = { goal = vector.zero } }";

/// An entity with a place and a behaviour, of which it sets one field.
fn entity(index: usize, height: usize) -> String {
    let (x, z, goal) = (index % 100, index / 100, [index * 7 % 50 + 2, 0, index * 13 % 50 + 2]);
    format!("[entities.a{index}]\nposition = [{x}, {height}, {z}]\nbehaviours.agent.goal = {goal:?}\n\n")
}

/// The most memory that the process has had, in bytes, where the system tells.
fn peak_memory() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim_end_matches("kB");
    kilobytes.trim().parse::<f64>().ok().map(|kilobytes| kilobytes * 1024.0)
}

/// From the files on disk to a game that has started. `load_bytes` is what each entity adds to the process's peak, and
/// means that only when this benchmark runs alone.
fn load() -> BenchResult {
    const ENTITIES: usize = 100_000;
    let empty = Workload::new(&[("scripts/agent.lua", SCRIPT)])?;
    let before = peak_memory();
    let folder = empty.folder;
    fs::write(folder.path().join("scenes/main.toml"), String::from_iter((0..ENTITIES).map(|index| entity(index, 0))))?;
    let mut opened = None;
    let milliseconds =
        time(|| opened = Some(Game::open(Options { layout: Layout::of(folder.path()), ..Options::default() })));
    let mut workload = Workload { game: opened.ok_or("the game did not open")??, folder };
    workload.median_tick(60)?;
    if workload.game.state().world.count() < ENTITIES {
        return Err("the scene was not placed".into());
    }
    print("load", milliseconds);
    before.zip(peak_memory()).inspect(|(before, after)| print("load_bytes", (after - before) / ENTITIES as f64));
    Ok(())
}

/// From a scene's file on disk to the game that has taken it in: with one entity moved, and with one added.
fn edit() -> BenchResult {
    let open = |entities: usize| {
        let texts = Vec::from_iter((0..entities).map(|index| entity(index, 0)));
        let files = [("scenes/main.toml", &*texts.concat()), ("scripts/agent.lua", SCRIPT)];
        Workload::with(&files, Options { history: true, ..Options::default() })
            .map(|workload| (entities, workload, texts, [Vec::new(), Vec::new()]))
    };
    let mut runs = [open(100)?, open(10_000)?];
    // By turns, so that whatever else the machine does falls on both alike.
    for round in 0..122 {
        for (entities, workload, texts, times) in &mut runs {
            let (index, adds) = (round * 7919 % *entities, round % 4 == 3);
            match adds {
                true => texts.insert(index, entity(*entities + round, 0)),
                false => texts[index] = texts[index].replacen(", 0, ", &format!(", {round}.5, "), 1) + "\n",
            }
            let path = workload.folder.path().join("scenes/main.toml");
            fs::write(&path, texts.concat())?;
            let mut read = Ok(());
            times[usize::from(adds)].push(time(|| {
                read = fs::read(&path).map(|bytes| {
                    let mut sources = workload.game.installed().clone();
                    sources.put(Sources::GAME, File::new("scenes/main.toml", bytes));
                    workload.game.reload(sources, Vec::new());
                });
            }));
            read?;
            workload.game.tick(Input::default());
        }
    }
    for (entities, workload, _, [moves, additions]) in runs {
        print(&format!("scene_edit_{entities}"), median_of(moves));
        print(&format!("scene_add_{entities}"), median_of(additions));
        workload.check()?;
    }
    Ok(())
}
