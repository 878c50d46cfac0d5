//! The simulation's state outside Lua, and the registry through which systems add to it and work on it.

mod api;
mod players;
mod preferences;
mod queue;
mod quota;
mod registry;
mod systems;
mod tick;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use api::Operation;
pub use api::{Api, Arguments, Binding, Form};
pub(crate) use players::{Others, PerPlayer, register as register_players};
pub(crate) use preferences::{Preferences, Store};
pub use queue::QueueLimit;
pub use quota::{Audit, Quota};
pub use registry::{AssetCheck, Phase, Registry, WorldCheck};
pub(crate) use systems::{KeptSystems, SystemSnapshot, SystemSnapshots};
pub use systems::{SavedSystem, SystemState, Systems};
pub use tick::Tick;
pub(crate) use tick::{Lobby, Question, Request};

use crate::core::asset::Assets;
use crate::core::content::{Blueprint, Library};
use crate::core::data::{DataError, Digest, Entity, Packed, Value};
use crate::core::input::Player;
use crate::core::pack::Stack;
use crate::core::random::Random;
use crate::core::world::{Members, World};

const MAX_REQUESTS: usize = 1000;

/// Each pack's version, by lower-case name.
pub(crate) type Versions = BTreeMap<String, String>;

/// The part of the simulation that lives outside Lua: what systems and script bindings work on.
pub struct State {
    /// The number of the running or last finished tick; 0 while the first scene starts.
    pub tick: u64,
    pub(crate) pause: Pause,
    /// Seconds a tick.
    pub dt: f64,
    /// The only source of chance that a tick may use.
    pub random: Random,
    /// The entities and their components.
    pub world: World,
    /// Each system's own state.
    pub systems: Systems,
    /// The blueprint that the copies of each scene and prefab in play last followed.
    pub(crate) baselines: BTreeMap<String, Arc<Blueprint>>,
    /// By scene and key, the persistent entities that each scene has made.
    pub(crate) persistent_members: BTreeMap<String, Members>,
    pub(crate) next_scene: Option<String>,
    /// The version of each pack as of the last load, reload or rewind; kept for those that are away.
    pub(crate) versions: Versions,
    /// Present while the world follows other files.
    pub(crate) file_change: Option<FileChange>,
    pub(crate) preferences: Rc<Preferences>,
    /// For a binding that needs to know: the mod that is calling it, or `None` for the game.
    pub(crate) calling_mod: Option<Arc<str>>,
    pub(crate) acting: Cell<Player>,
    /// The first player at this machine, whose view is drawn and heard. It differs between machines, so it must decide
    /// nothing in a tick.
    pub(crate) viewer: Player,

    pub(crate) registry: Rc<Registry>,
    /// The assets of the packs in play. A reload replaces them.
    pub assets: Rc<Assets>,
    /// A reload replaces it.
    #[doc(hidden)]
    pub library: Rc<Library>,

    /// The signals delivered in this tick, for the systems that run after delivery.
    pub delivered: Vec<Signal>,
    /// What systems have to tell scripts.
    pub events: Vec<Event>,
    pub(crate) script_commands: Vec<ScriptCommand>,
}

/// Why the files differ from those that the state last followed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FileChange {
    /// What it shelves may be forgotten after many more edits.
    LiveEdit,
    /// What a load or a mod's going shelves stays for as long as the entity would have.
    Lasting,
}

/// In a pause, ticks go on and the world's clock stands still.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pause {
    pub is_on: bool,
    /// How many ticks all pauses have taken.
    pub ticks: u64,
}

/// A change to the world that Lua's side has yet to follow.
pub(crate) enum ScriptCommand {
    /// An entity has gone out of play, or has come back.
    Shelve(Entity, bool),
    /// An entity has been made from a file or a table. It is sent only if some behaviour has a hook for that.
    Arrived(Entity),
    /// What a file says of an entity's behaviours went from `old` to `new`. For a new entity `old` is `Nil`.
    Behaviours {
        entity: Entity,
        old: Packed,
        new: Packed,
    },
    Despawned {
        entity: Entity,
        remains: Value,
    },
}

/// A message to behaviours, without its data.
#[derive(Clone, Debug, PartialEq)]
pub struct Signal {
    /// What `on_signal` gets as the name.
    pub name: String,
    /// `None` for everyone.
    pub to: Option<Entity>,
    /// The sender, if an entity sent it.
    pub from: Option<Entity>,
}

/// What a system has to tell scripts.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Joins the queue of signals. One from before delivery (physics) arrives in this tick, one from after it in
    /// the next.
    Signal(Signal, Value),
    /// Calls `callback` ("on_contact") on each behaviour of the entity that has it, right after this system's step.
    Call {
        /// Whose behaviours are called.
        entity: Entity,
        /// The name of their method.
        callback: &'static str,
        /// What it gets after `self`.
        arguments: Vec<Value>,
    },
}

impl State {
    /// An empty world with no packs, at 60 ticks a second.
    #[doc(hidden)]
    pub fn new(registry: &Rc<Registry>) -> State {
        State {
            tick: 0,
            pause: Pause::default(),
            dt: 1.0 / 60.0,
            random: Random::default(),
            world: World::new(registry.components.clone()),
            systems: Systems::new(&registry.states),
            baselines: BTreeMap::new(),
            persistent_members: BTreeMap::new(),
            next_scene: None,
            versions: Versions::new(),
            file_change: None,
            preferences: Rc::default(),
            calling_mod: None,
            acting: Cell::default(),
            viewer: Player::FIRST,
            registry: registry.clone(),
            assets: Rc::new(Assets::new(Stack::default(), &registry.assets, None)),
            library: registry.empty_library(),
            delivered: Vec::new(),
            events: Vec::new(),
            script_commands: Vec::new(),
        }
    }

    /// Runs every system's step of one phase.
    pub(crate) fn run(&mut self, phase: Phase) {
        self.registry.clone().steps(phase).for_each(|(_, step)| step(self));
    }

    pub(crate) fn run_input_steps(&mut self, tick: &Tick) {
        self.registry.clone().input_steps.iter().for_each(|step| step(self, tick));
    }

    /// The clock of all that stops in a pause: the ticks in which the world ran.
    pub fn world_tick(&self) -> u64 {
        self.tick.saturating_sub(self.pause.ticks)
    }

    /// Seconds of game time.
    pub fn time(&self) -> f64 {
        self.world_tick() as f64 * self.dt
    }

    /// The name of the scene in play.
    pub fn scene_name(&self) -> &str {
        let origin = self.world.scene().and_then(|scene| self.world.copies.get(&scene));
        origin.and_then(|origin| origin.source.strip_prefix("scenes/")).unwrap_or_default()
    }

    /// Sends a signal to every behaviour.
    pub fn broadcast(&mut self, name: &str, data: Value) {
        self.events.push(Event::Signal(Signal { name: name.to_owned(), to: None, from: None }, data));
    }

    pub(crate) fn request(&mut self, request: Request) -> Result<(), DataError> {
        let request = match self.acting_player() {
            Player::FIRST => request,
            player => Request::For(player, Box::new(request)),
        };
        let requests = self.queue_mut();
        let room = requests.len() < MAX_REQUESTS;
        room.then(|| requests.push(request)).ok_or_else(|| DataError::new("called too often in one tick"))
    }

    /// Of all that is outside Lua and decides what happens next.
    pub(crate) fn digest(&self) -> Digest {
        let digest = Digest(self.tick).word(self.random.clone().bits()).word(self.world.hash());
        let Pause { is_on, ticks } = self.pause;
        let digest = if is_on || ticks > 0 { digest.word(is_on.into()).word(ticks) } else { digest };
        self.hash_systems(digest)
    }
}
