//! `tallow bench`. Each benchmark prints one or more lines of `<name> <median ms per tick>`.

mod animation;
#[cfg(not(target_os = "emscripten"))]
mod editor;
mod fx;
mod growth;
mod loading;
mod moving;
mod navigation;
#[cfg(not(target_os = "emscripten"))]
mod online;
mod physics;
mod render;
mod scenes;
mod scripts;
#[cfg(not(target_os = "emscripten"))]
mod shaders;
mod snapshots;
mod tiles;
mod worlds;

use std::error::Error;
use std::fs;
use std::time::Instant;

use clap::Args;
use clap::builder::PossibleValuesParser;

use crate::app::game::{Game, Options};
use crate::core::input::Input;
use crate::core::pack::Layout;

type BenchResult = Result<(), Box<dyn Error>>;
type Benchmark = (&'static str, fn() -> BenchResult);
/// A benchmark whose argument multiplies its size.
type Scalable = (&'static str, fn(u32) -> BenchResult);

/// The benchmarks that are compared with other engines.
const SCALABLE: [Scalable; 4] = [
    ("swarm", scripts::swarm),
    ("swarm_system", scripts::swarm_system),
    ("particles", fx::particles),
    ("boxes", physics::boxes),
];

fn others() -> impl Iterator<Item = &'static Benchmark> {
    #[cfg(not(target_os = "emscripten"))]
    let (of_editor, of_shaders, of_online) = (editor::BENCHMARKS, shaders::BENCHMARKS, online::BENCHMARKS);
    #[cfg(target_os = "emscripten")]
    let (of_editor, of_shaders, of_online) = (&[], &[], &[]);
    [
        scripts::BENCHMARKS,
        snapshots::BENCHMARKS,
        physics::BENCHMARKS,
        render::BENCHMARKS,
        moving::BENCHMARKS,
        fx::BENCHMARKS,
        tiles::BENCHMARKS,
        navigation::BENCHMARKS,
        worlds::BENCHMARKS,
        loading::BENCHMARKS,
        scenes::BENCHMARKS,
        growth::BENCHMARKS,
        animation::BENCHMARKS,
        of_editor,
        of_shaders,
        of_online,
    ]
    .into_iter()
    .flatten()
}

#[derive(Args)]
pub(crate) struct Arguments {
    #[arg(value_parser = PossibleValuesParser::new(SCALABLE.map(|it| it.0).into_iter().chain(others().map(|it| it.0))))]
    name: Option<String>,
    /// Make swarm, swarm_system, particles and boxes so many times as large
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = 1..=10)]
    times: i64,
}

pub(crate) fn run(Arguments { name, times }: Arguments) -> Result<bool, Box<dyn Error>> {
    let is_chosen = |it: &str| name.as_ref().is_none_or(|name| name == it);
    SCALABLE.iter().filter(|(name, _)| is_chosen(name)).try_for_each(|(_, run)| run(times as u32))?;
    others().filter(|(name, _)| is_chosen(name)).try_for_each(|(_, run)| run())?;
    Ok(true)
}

/// Runs a benchmark in a process of its own with more variables, since a driver reads its settings only once.
/// The driver gets no thread of its own there, which would hide some of the work.
fn run_apart(name: &str, variables: &[&str], value: impl AsRef<std::ffi::OsStr>) -> BenchResult {
    let mut command = std::process::Command::new(std::env::current_exe()?);
    command.envs(variables.iter().map(|variable| (variable, &value)));
    let status = command.args(["bench", name]).env("GALLIUM_THREAD", "0").status()?;
    if status.success() { Ok(()) } else { Err(format!("the {name} benchmark failed").into()) }
}

fn print(name: &str, milliseconds: f64) {
    println!("{name} {milliseconds:.3}");
}

/// The time of one call, in milliseconds.
fn time(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// The median time of `rounds` calls, in milliseconds.
fn median(rounds: usize, mut work: impl FnMut()) -> f64 {
    median_of((0..rounds).map(|_| time(&mut work)).collect())
}

fn median_of(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// A game made of these files, in a folder that lasts as long as this does.
struct Workload {
    game: Game,
    folder: tempfile::TempDir,
}

impl Workload {
    fn new(files: &[(&str, &str)]) -> Result<Workload, Box<dyn Error>> {
        Workload::with(files, Options::default())
    }

    fn with(files: &[(&str, &str)], options: Options) -> Result<Workload, Box<dyn Error>> {
        Workload::of_bytes(files, options)
    }

    fn of_bytes(files: &[(&str, impl AsRef<[u8]>)], options: Options) -> Result<Workload, Box<dyn Error>> {
        let folder = tempfile::tempdir()?;
        let base = [("pack.toml", "name = 'bench'\nscript_seconds = 60".as_bytes()), ("scenes/main.toml", b"")];
        for (path, text) in base.into_iter().chain(files.iter().map(|(path, bytes)| (*path, bytes.as_ref()))) {
            let path = folder.path().join(path);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(path, text)?;
        }
        let layout = Layout::of(folder.path());
        let workload = Workload { game: Game::open(Options { layout, ..options })?, folder };
        workload.check().map(|()| workload)
    }

    /// A workload that has failed is quick, and means nothing.
    fn check(&self) -> BenchResult {
        self.game
            .log
            .standing()
            .iter()
            .find(|diagnostic| diagnostic.is_error())
            .map_or(Ok(()), |diagnostic| Err(diagnostic.clone().into()))
    }

    /// The median time of a whole tick.
    fn median_tick(&mut self, ticks: usize) -> Result<f64, Box<dyn Error>> {
        let milliseconds = median(ticks, || self.game.tick(Input::default()));
        self.check().map(|()| milliseconds)
    }
}
