//! The simulation: all that decides the next tick. It knows no window, GPU, clock or file. Everything from outside
//! enters as a [`Step`], so a first state and a list of steps give any later moment.

mod loaded;
mod random;
mod snapshot;
mod state;

use std::cell::{Ref, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub use loaded::Loaded;
pub use random::Random;
pub use snapshot::Snapshot;
pub(crate) use snapshot::{SavedState, Versions};
pub(crate) use state::Order;
pub use state::{Event, Pause, Question, Request, Signal, State};

use crate::data::{Data, Problem, Value};
use crate::input::{self, Input};
use crate::pack::Sources;
use crate::script::{Cost, Scripts};
use crate::settings::Settings;
use crate::{light, model, physics, sprite, ui};

/// How a game begins.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// In place of the game's `start`.
    pub scene: Option<String>,
    pub seed: u64,
}

/// What one tick hears from outside.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tick {
    pub input: Input,
    /// The saves asked for in the tick before that could not be written, and why. See also [`Tick::LOADED`].
    pub failed_saves: BTreeMap<String, String>,
    /// Likewise a load.
    pub failed_load: Option<(String, String)>,
    /// The player's [`Settings`], or changes to them, as tables.
    pub settings: Vec<Value>,
    /// The signals that answer [`Question`]s, each with its data.
    pub answers: Vec<(String, Value)>,
}

impl Tick {
    /// Among the `failed_saves` of the first tick after a load, since this game did not write the saves that scripts
    /// are waiting for. No slot has this name.
    pub(crate) const LOADED: &str = "";
}

#[derive(Clone)]
pub enum Step {
    Tick(Tick),
    Reload(Rc<Loaded>),
    /// A line of Lua.
    Console(String),
}

pub struct Simulation {
    state: Rc<RefCell<State>>,
    /// Holds Lua values, so it goes before `scripts` does.
    loaded: Rc<Loaded>,
    pub(crate) scripts: Scripts,
}

impl Simulation {
    /// Loads the packs, and makes nothing yet. `problems` are those of reading them.
    pub fn new(sources: Sources, problems: Vec<Problem>, with_tests: bool) -> Result<Simulation, Problem> {
        let state = Rc::new(RefCell::new(State::default()));
        state.borrow_mut().world.has_shelf = true;
        let scripts = Scripts::new(state.clone())?;
        let nothing = Rc::new(Loaded::nothing(with_tests));
        let mut simulation = Simulation { state, loaded: nothing.clone(), scripts };
        let loaded = simulation.load(sources, problems, &nothing);
        simulation.install(&loaded);
        Ok(simulation)
    }

    /// Makes the packs' own entities and the first scene, and starts their scripts. This is tick 0.
    pub fn start(&mut self, start: &Start) {
        self.with(|state| state.random = Random::new(start.seed));
        self.with(|state| state.follow_library(false));
        self.scripts.follow_code(&[], false);
        let first = self.loaded.stack().game().map(|game| (game, start.scene.as_ref().unwrap_or(&game.manifest.start)));
        if let Some((game, scene)) = first
            && let Err(fault) = self.with(|state| state.change_scene(scene))
        {
            let problem = if start.scene.is_some() { Problem::error(fault) } else { game.blame_start(fault) };
            self.loaded.assets.report(problem);
        }
        self.scripts.reloaded(None);
        self.finish();
    }

    /// Returns what a console line gave.
    pub fn apply(&mut self, step: &Step) -> Option<Result<String, String>> {
        self.with(|state| {
            state.heard.clear();
            state.effects.clear();
            state.sounds.clear();
            state.requests.clear();
        });
        let mut answer = None;
        match step {
            Step::Tick(tick) => self.tick(tick),
            Step::Reload(loaded) => self.reload(loaded),
            Step::Console(line) => answer = Some(self.scripts.evaluate(line)),
        }
        self.finish();
        answer
    }

    /// The order of a tick.
    fn tick(&mut self, tick: &Tick) {
        let is_paused = self.state().pause.is_on;
        self.with(|state| {
            state.tick += 1;
            state.pause.ticks += u64::from(is_paused);
            state.world.begin_tick();
            tick.settings.iter().flat_map(Settings::from_value).for_each(|settings| settings.apply(state));
            input::step(state, &tick.input);
            ui::step(state, &tick.input);
            tick.answers.iter().for_each(|(signal, data)| state.announce(signal, data.clone()));
            if let Some((slot, reason)) = &tick.failed_load {
                let data = Value::table([("slot", slot.as_str().into()), ("reason", reason.as_str().into())]);
                state.announce("load_failed", data);
            }
        });
        self.scripts.set_clock();
        self.scripts.take_events();
        self.scripts.update(&tick.failed_saves, is_paused);
        self.scripts.audit();
        if !is_paused {
            self.with(physics::step);
        }
        self.scripts.take_events();
        self.scripts.after_physics(is_paused);
        self.scripts.sync_positions();
        self.with(|state| {
            light::step(state);
            if !is_paused {
                model::step(state);
                sprite::step(state);
            }
        });
    }

    fn reload(&mut self, loaded: &Rc<Loaded>) {
        let changed = loaded.code.changed_since(&self.loaded.code);
        let mod_is_away = self.loaded.versions().iter().any(|(pack, _)| loaded.stack().pack(pack).is_none());
        let previous = self.loaded.clone();
        let state = (!Rc::ptr_eq(&previous.code, &loaded.code)).then(|| self.scripts.hand_over());
        self.install(loaded);
        if let Some(state) = &state
            && let Err(fault) = self.scripts.restore(state, Some(&previous.code))
        {
            loaded.assets.report(Problem::error(format!("the game goes on without this edit: {fault}")));
            self.install(&previous);
            _ = self.scripts.restore(state, None);
            return;
        }
        self.scripts.follow_code(&changed, false);
        self.with(|state| state.follow_library(mod_is_away));
        self.scripts.reloaded(Some(&[]));
    }

    /// Leaves nothing half done, so that a snapshot has no queues of the engine's to keep.
    fn finish(&mut self) {
        // A script that a system's sync starts may give the systems more to do; a chain of those gets a few rounds.
        for _ in 0..8 {
            if let Some(source) = self.with(|state| state.next_scene.take()) {
                self.with(|state| match state.change_scene(&source) {
                    Ok(()) => state.announce("scene_loaded", state.scene_name().into()),
                    Err(fault) => state.assets.report(Problem::error(fault)),
                });
            }
            self.scripts.take_events();
            self.scripts.sync_positions();
            self.scripts.audit();
            self.with(sprite::lay_out_maps);
            self.with(sync_systems);
            if self.with(|state| state.events.is_empty() && state.orders.is_empty() && state.next_scene.is_none()) {
                break;
            }
        }
        self.scripts.end_tick();
    }

    /// Makes this the running content, and leaves the state as it is.
    fn install(&mut self, loaded: &Rc<Loaded>) {
        self.loaded = loaded.clone();
        let rate = loaded.stack().game().map_or(60, |game| game.manifest.tick_rate);
        self.with(|state| {
            (state.assets, state.library, state.dt) =
                (loaded.assets.clone(), loaded.library.clone(), 1.0 / f64::from(rate))
        });
        self.scripts.install(&loaded.code);
        self.scripts.set_clock();
    }

    pub(crate) fn with<R>(&self, work: impl FnOnce(&mut State) -> R) -> R {
        work(&mut self.state.borrow_mut())
    }

    pub fn state(&self) -> Ref<'_, State> {
        self.state.borrow()
    }

    /// The content that is running.
    pub fn loaded(&self) -> &Rc<Loaded> {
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
}

/// This spawns and despawns nothing, so it can run while Lua's state is yet to be restored.
fn sync_systems(state: &mut State) {
    sprite::sync(state);
    crate::audio::sync(state);
    model::sync(state);
    light::sync(state);
    physics::sync(state);
}
