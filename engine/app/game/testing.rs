//! A pack's own tests: each function of a file in `tests/`, and each replay there.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Entry, Game, Hooks, Options};
use crate::core::data::Diagnostic;
use crate::core::input::Input;
use crate::core::pack::{File, Layout, Sources};
use crate::core::state::Registry;
use crate::core::state::State;
use crate::simulation::{Simulation, Start};

/// How long a test may wait, in ticks.
const MAX_TICKS: u64 = 36_000;

pub struct Outcome {
    pub name: String,
    pub passed: bool,
    /// All that it printed and logged.
    pub log: Vec<Entry>,
}

/// Which tests to run, and how.
#[derive(Clone, Debug, Default)]
pub struct TestOptions {
    /// Only those whose names contain this.
    pub only: String,
    /// Writes the input of the one Lua test that is chosen here, as a replay.
    pub record: Option<PathBuf>,
    /// As [`Options::rolls_back`].
    pub rolls_back: bool,
}

/// Runs each test in a new game, and hands over each outcome as it is known.
pub fn run_tests(
    registry: &Rc<Registry>,
    layout: &Layout,
    how: &TestOptions,
    mut report: impl FnMut(Outcome),
) -> Result<(), Diagnostic> {
    let mut diagnostics = Vec::new();
    let sources = registry.disk(layout.clone()).read_once().read(&mut diagnostics);
    let simulation = Simulation::new(registry, sources.clone(), diagnostics, true)?;
    let loaded = simulation.loaded();
    let diagnostics = loaded.assets.diagnostics(0);
    if diagnostics.iter().any(Diagnostic::is_error) {
        report(Outcome {
            name: "loading the packs".to_owned(),
            passed: false,
            log: diagnostics.into_iter().map(Entry::Diagnostic).collect(),
        });
        return Ok(());
    }
    let scratch = tempfile::tempdir().map_err(Diagnostic::error)?;
    let mut count = 0;
    let mut options = |scene| {
        count += 1;
        Options {
            registry: registry.clone(),
            start: Start { scene, seed: 0 },
            rolls_back: how.rolls_back,
            saves: Some(scratch.path().join(count.to_string())),
            ..Options::default()
        }
    };
    let mut chosen = Vec::new();
    for script in loaded.code.modules().map(|module| &module.script).filter(|script| script.name.starts_with("test@")) {
        let (functions, scene) = loaded.code.functions(&script.name);
        for function in functions {
            let name = format!("[{}] {}: {function}", script.pack, script.file);
            if name.contains(&how.only) {
                chosen.push((name, &script.name, function, scene.clone()));
            }
        }
    }
    if how.record.is_some() && chosen.len() != 1 {
        let count = chosen.len();
        return Err(Diagnostic::error(format!(
            "one Lua test can be recorded, and {count} are chosen; pick with --only"
        )));
    }
    for (name, script, function, scene) in chosen {
        let options = Options { record: how.record.clone(), ..options(scene) };
        report(outcome(name, run_function(&sources, options, script, &function)));
    }
    for pack in loaded.stack().packs() {
        for (_, file) in pack.files.iter().filter(|(path, _)| path.starts_with("tests/") && path.ends_with(".replay")) {
            let name = format!("[{}] {}", pack.manifest.name, file.path);
            if name.contains(&how.only) {
                report(outcome(name, run_replay(&sources, options(None), &scratch.path().join("replay"), file)));
            }
        }
    }
    Ok(())
}

fn outcome(name: String, played: Result<Game, Diagnostic>) -> Outcome {
    match played {
        Ok(mut game) => Outcome { name, passed: game.log.errors() == 0, log: game.log.take() },
        Err(diagnostic) => Outcome { name, passed: false, log: vec![Entry::Diagnostic(diagnostic)] },
    }
}

fn run_function(sources: &Sources, options: Options, script: &str, function: &str) -> Result<Game, Diagnostic> {
    let mut game = Game::with_sources(sources.clone(), Vec::new(), options, true, Hooks::default())?;
    let entity = game.simulation.with(State::spawn_persistent).map_err(Diagnostic::error)?;
    let task = game.simulation.scripts.begin(script, function, entity);
    game.after_jump();
    let mut ticks = 0..MAX_TICKS;
    while game.log.errors() == 0 && task.is_some_and(|task| game.simulation.scripts.is_waiting(task)) {
        if game.is_over() || ticks.next().is_none() {
            game.log.report(Diagnostic::error(format!(
                "the test was still waiting at tick {}",
                game.simulation.state().tick
            )));
        }
        game.tick(Input::default());
    }
    if game.log.errors() > 0 {
        game.discard_failed_recording();
    }
    game.close();
    Ok(game)
}

fn run_replay(sources: &Sources, options: Options, path: &Path, file: &File) -> Result<Game, Diagnostic> {
    file.read().and_then(|bytes| std::fs::write(path, bytes)).map_err(Diagnostic::error)?;
    let mut game = Game::with_sources(
        sources.clone(),
        Vec::new(),
        Options { replay: Some(path.to_owned()), ..options },
        false,
        Hooks::default(),
    )?;
    while !game.is_over() {
        game.tick(Input::default());
    }
    Ok(game)
}
