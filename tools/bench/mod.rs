//! `tallow bench`. Each benchmark prints one or more lines of `<name> <median ms per tick>`.

mod editor;
mod fx;
mod physics;
mod render;
mod scripts;

use std::error::Error;
use std::fs;
use std::time::Instant;

use clap::builder::PossibleValuesParser;
use tallow::game::{Game, Options};
use tallow::input::Input;
use tallow::pack::Layout;

type Ran = Result<(), Box<dyn Error>>;
type Benchmark = (&'static str, fn() -> Ran);

fn all() -> impl Iterator<Item = &'static Benchmark> {
    [scripts::BENCHMARKS, physics::BENCHMARKS, render::BENCHMARKS, fx::BENCHMARKS, editor::BENCHMARKS]
        .into_iter()
        .flatten()
}

pub fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(all().map(|(name, _)| *name))
}

pub fn run(only: Option<&str>) -> crate::Done {
    all().filter(|(name, _)| only.is_none_or(|only| only == *name)).try_for_each(|(_, run)| run()).map(|()| true)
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
    let mut times: Vec<f64> = (0..rounds).map(|_| time(&mut work)).collect();
    times.sort_by(f64::total_cmp);
    times[rounds / 2]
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
        let folder = tempfile::tempdir()?;
        for (path, text) in
            [("pack.toml", "name = 'bench'\nscript_seconds = 60"), ("scenes/main.toml", "")].iter().chain(files)
        {
            let path = folder.path().join(path);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(path, text)?;
        }
        let layout = Layout { game: Some(folder.path().to_owned()), mods: Vec::new() };
        let workload = Workload { game: Game::open(Options { layout, ..options })?, folder };
        workload.check().map(|()| workload)
    }

    /// A workload that has failed is quick, and means nothing.
    fn check(&self) -> Ran {
        self.game
            .log
            .standing()
            .iter()
            .find(|problem| problem.is_error())
            .map_or(Ok(()), |problem| Err(problem.clone().into()))
    }

    /// The median time of a whole tick.
    fn median_tick(&mut self, ticks: usize) -> Result<f64, Box<dyn Error>> {
        let milliseconds = median(ticks, || self.game.tick(Input::default()));
        self.check().map(|()| milliseconds)
    }
}
