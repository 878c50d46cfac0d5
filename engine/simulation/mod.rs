//! The simulation: all that decides the next tick. It knows no window, GPU, clock or file. Everything from outside
//! enters as a [`Step`], so a first state and a list of steps give any later moment.
//!
//! It joins `core` and `script`, and reaches the systems only through the registry.

mod dump;
mod loaded;
mod rules;
mod saved;
mod snapshot;

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub(crate) use dump::Dump;
pub(crate) use loaded::LoadedPacks;
pub(crate) use saved::{SavedState, SavedStateV2};
pub use snapshot::Snapshot;

use crate::core::data::{Diagnostic, Value};
use crate::core::pack::Sources;
use crate::core::profiler::{Profiler, Scope};
use crate::core::random::Random;
use crate::core::state::{Phase, Registry, State, Tick};
use crate::script::debug::Observer;
use crate::script::{Cost, LoopReport, RuleRunner, Scripts};

/// How a game begins.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// In place of the game's `start`.
    pub scene: Option<String>,
    /// Of the random generator.
    pub seed: u64,
}

/// What takes the simulation from one moment to the next.
#[derive(Clone)]
pub enum Step {
    /// With all that it brings from outside.
    Tick(Tick),
    /// To this version of the packs.
    Reload(Rc<LoadedPacks>),
    /// A line of Lua.
    Console(String),
}

impl Step {
    fn name(&self) -> &'static str {
        match self {
            Step::Tick(_) => "tick",
            Step::Reload(_) => "reload",
            Step::Console(_) => "console",
        }
    }
}

pub struct Simulation {
    state: Rc<RefCell<State>>,
    /// Holds Lua values, so it goes before `scripts` does.
    loaded: Rc<LoadedPacks>,
    pub(crate) scripts: Scripts,
    rules: RuleRunner,
}

impl Simulation {
    /// Loads the packs, and makes nothing yet. `diagnostics` are those of reading them.
    pub fn new(
        registry: &Rc<Registry>,
        sources: Sources,
        diagnostics: Vec<Diagnostic>,
        with_tests: bool,
    ) -> Result<Simulation, Diagnostic> {
        Simulation::observed(registry, sources, diagnostics, with_tests, None)
    }

    /// As [`Simulation::new`], with one who hears of all Lua from the first top level on.
    pub(crate) fn observed(
        registry: &Rc<Registry>,
        sources: Sources,
        diagnostics: Vec<Diagnostic>,
        with_tests: bool,
        observer: Option<Rc<dyn Observer>>,
    ) -> Result<Simulation, Diagnostic> {
        Simulation::of(State::new(registry), sources, diagnostics, with_tests, observer)
    }

    /// As [`Simulation::new`], with the tests, and with every scene and prefab checked against all of its assets.
    pub(crate) fn for_checking(
        registry: &Rc<Registry>,
        sources: Sources,
        diagnostics: Vec<Diagnostic>,
    ) -> Result<Simulation, Diagnostic> {
        let empty = State::new(registry);
        empty.assets.check_everything();
        Simulation::of(empty, sources, diagnostics, true, None)
    }

    fn of(
        empty: State,
        sources: Sources,
        diagnostics: Vec<Diagnostic>,
        with_tests: bool,
        observer: Option<Rc<dyn Observer>>,
    ) -> Result<Simulation, Diagnostic> {
        let state = Rc::new(RefCell::new(empty));
        state.borrow_mut().world.has_shelf = true;
        let scripts = Scripts::new(state.clone())?;
        scripts.set_observer(observer);
        let nothing = Rc::new(LoadedPacks::nothing(&state.borrow(), with_tests));
        let mut simulation = Simulation { state, loaded: nothing.clone(), scripts, rules: RuleRunner::default() };
        let loaded = simulation.load(sources, diagnostics, &nothing);
        simulation.install(&loaded);
        Ok(simulation)
    }

    /// Makes the packs' own entities and the first scene, and starts their scripts. This is tick 0.
    pub fn start(&mut self, start: &Start) {
        self.scripts.begin_step();
        self.with(|state| state.random = Random::new(start.seed));
        self.with(|state| state.follow_library(false));
        self.scripts.follow_code(Some(&[]), false);
        let first = self.loaded.stack().game().map(|game| (game, start.scene.as_ref().unwrap_or(&game.manifest.start)));
        if let Some((game, scene)) = first
            && let Err(error) = self.with(|state| state.change_scene(scene))
        {
            let diagnostic = if start.scene.is_some() { Diagnostic::error(error) } else { game.blame_start(error) };
            self.loaded.assets.report(diagnostic);
        }
        self.scripts.note_system("the scene's file");
        self.scripts.reloaded(None);
        self.finish();
        self.scripts.end_step();
    }

    /// Returns what a console line gave.
    pub fn apply(&mut self, step: &Step) -> Option<Result<String, String>> {
        self.with(|state| {
            state.delivered.clear();
            state.clear_queues();
        });
        self.profiler().clone().span(Scope::Step, step.name(), || {
            let mut answer = None;
            self.scripts.begin_step();
            match step {
                Step::Tick(tick) => self.tick(tick),
                Step::Reload(loaded) => self.reload(loaded),
                Step::Console(line) => answer = Some(self.scripts.evaluate(line)),
            }
            self.finish();
            self.scripts.end_step();
            answer
        })
    }

    /// The order of a tick.
    fn tick(&mut self, tick: &Tick) {
        let is_paused = self.state().pause.is_on;
        self.system("input", |state| {
            state.tick += 1;
            state.pause.ticks += u64::from(is_paused);
            state.world.begin_tick();
            state.run_input_steps(tick);
            tick.answers.iter().for_each(|(signal, data)| state.broadcast(signal, data.clone()));
            if let Some((slot, reason)) = &tick.failed_load {
                let data = Value::table([("slot", slot.as_str().into()), ("reason", reason.as_str().into())]);
                state.broadcast("load_failed", data);
            }
        });
        self.scripts.set_clock();
        self.scripts.take_events();
        self.scripts.update(&tick.failed_saves, is_paused);
        self.scripts.audit();
        if !is_paused {
            self.run(Phase::Physics);
        }
        self.scripts.take_events();
        self.scripts.after_physics(is_paused);
        self.scripts.sync_positions();
        self.run(Phase::Signals);
        if !is_paused {
            self.run(Phase::Animation);
        }
        self.system("streaming", State::stream_scenes);
    }

    fn reload(&mut self, loaded: &Rc<LoadedPacks>) {
        let changed = loaded.code.changed_since(&self.loaded.code);
        let mod_is_away = self.loaded.versions().iter().any(|(pack, _)| loaded.stack().pack(pack).is_none());
        let previous = self.loaded.clone();
        let state = (!Rc::ptr_eq(&previous.code, &loaded.code)).then(|| self.scripts.snapshot_for_reload());
        self.install(loaded);
        if let Some(state) = &state
            && let Err(error) = self.scripts.restore(state, Some(&previous.code))
        {
            loaded.assets.report(Diagnostic::error(format!("the game goes on without this edit: {error}")));
            self.install(&previous);
            _ = self.scripts.restore(state, None);
            return;
        }
        self.scripts.follow_code(state.is_some().then_some(&changed), false);
        self.with(|state| state.versions.extend(previous.versions()));
        self.with(|state| state.follow_library(mod_is_away));
        if mod_is_away || loaded.stack().packs().len() != previous.stack().packs().len() {
            self.announce_packs();
        }
        self.scripts.note_system("an edit");
        self.scripts.reloaded(Some(&[]));
    }

    /// Tells scripts that a mod has come or gone.
    fn announce_packs(&self) {
        self.with(|state| state.broadcast("packs_changed", Value::Nil));
    }

    /// Leaves nothing half done, so that a snapshot has no queues of the engine's to keep.
    fn finish(&mut self) {
        // A script that a system's sync starts may give the systems more to do; a chain of those gets a few rounds.
        for _ in 0..8 {
            if let Some(source) = self.with(|state| state.next_scene.take()) {
                self.with(|state| match state.change_scene(&source) {
                    Ok(()) => state.broadcast("scene_loaded", state.scene_name().into()),
                    Err(error) => state.assets.report(Diagnostic::error(error)),
                });
                self.scripts.note_system("the scene's file");
            }
            self.scripts.take_events();
            self.scripts.sync_positions();
            self.scripts.audit();
            self.run(Phase::Spawn);
            self.run(Phase::Sync);
            if self
                .with(|state| state.events.is_empty() && state.script_commands.is_empty() && state.next_scene.is_none())
            {
                break;
            }
        }
        self.scripts.end_tick();
    }

    /// Makes this the running content, and leaves the state as it is.
    pub(crate) fn install(&mut self, loaded: &Rc<LoadedPacks>) {
        self.loaded = loaded.clone();
        let rate = loaded.stack().game().map_or(60, |game| game.manifest.tick_rate);
        self.with(|state| {
            (state.assets, state.library, state.dt) =
                (loaded.assets.clone(), loaded.library.clone(), 1.0 / f64::from(rate))
        });
        self.scripts.install(&loaded.code);
        self.scripts.set_clock();
    }

    fn run(&self, phase: Phase) {
        let registry = self.state().registry.clone();
        registry.steps(phase).for_each(|(name, step)| self.system(name, step));
    }

    fn system(&self, name: &'static str, step: impl FnOnce(&mut State)) {
        self.profiler().system(name, || self.with(step));
        self.scripts.note_system(name);
    }

    /// Runs `work` with this observer, or with none, in place of the one that it has.
    pub(crate) fn with_observer<R>(
        &mut self,
        observer: Option<Rc<dyn Observer>>,
        work: impl FnOnce(&mut Simulation) -> R,
    ) -> R {
        let usual = self.scripts.set_observer(observer);
        let result = work(self);
        self.scripts.set_observer(usual);
        result
    }

    pub(crate) fn profiler(&self) -> &Rc<Profiler> {
        self.scripts.profiler()
    }

    pub(crate) fn with<R>(&self, work: impl FnOnce(&mut State) -> R) -> R {
        work(&mut self.state.borrow_mut())
    }

    pub fn state(&self) -> Ref<'_, State> {
        self.state.borrow()
    }

    /// The content that is running.
    pub fn loaded(&self) -> &Rc<LoadedPacks> {
        &self.loaded
    }

    /// The same for the same build, packs, seed and input.
    pub fn hash(&self) -> u64 {
        self.scripts.hash()
    }

    /// The lines that scripts printed since the last call.
    pub fn take_output(&mut self) -> Vec<String> {
        self.scripts.take_output()
    }

    /// The size of Lua's heap, with the garbage in it.
    pub fn script_bytes(&self) -> usize {
        self.scripts.bytes()
    }

    /// The time and memory that each behaviour has taken of late.
    pub fn costs(&self) -> Vec<Cost> {
        self.scripts.costs()
    }

    /// Which loops over crowds ran compiled, and what kept the others from it.
    pub fn loops(&self) -> Vec<LoopReport> {
        self.scripts.loops()
    }
}
