use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Random;
use crate::asset::Assets;
use crate::content::{Blueprint, FileChange, Library};
use crate::data::{Digest, Entity, Invalid, Value};
use crate::settings::Settings;
use crate::world::World;
use crate::{audio, input, light, particle, physics, sprite};

const MAX_REQUESTS: usize = 1000;

/// The part of the simulation that lives outside Lua: what systems and script bindings work on.
#[derive(Default)]
pub struct State {
    /// The number of the running or last finished tick; 0 while the first scene starts.
    pub tick: u64,
    pub pause: Pause,
    /// Seconds a tick.
    pub dt: f64,
    pub random: Random,
    pub world: World,
    pub controls: input::Controls,
    pub physics: physics::Physics,
    /// The blueprint that the copies of each scene and prefab in play last followed.
    pub(crate) baselines: BTreeMap<String, Arc<Blueprint>>,
    /// By scene and key, the persistent entities that each scene has made.
    pub(crate) travellers: BTreeMap<String, BTreeMap<String, Entity>>,
    pub(crate) next_scene: Option<String>,
    /// The version of each pack as of the last load or rewind; kept for those that are away.
    pub(crate) versions: super::Versions,

    /// Present while the world follows other files.
    pub(crate) file_change: Option<FileChange>,

    /// Replaced by a reload.
    pub assets: Rc<Assets>,
    /// Replaced by a reload.
    pub library: Rc<Library>,

    // Derived from the above and never saved: these start again from their defaults after a load or rewind.
    pub lights: light::Lights,
    pub sprites: sprite::Sprites,

    /// The signals delivered in this tick, for the systems that run after delivery.
    pub heard: Vec<Signal>,
    /// What systems have to tell scripts.
    pub events: Vec<Event>,
    /// This tick's orders to the particles. Nothing comes back.
    pub effects: Vec<particle::Command>,
    /// This tick's orders to the mixer. Nothing comes back.
    pub sounds: Vec<audio::Command>,
    /// What scripts asked of the program around the simulation in this tick.
    pub requests: Vec<Request>,
    pub(crate) orders: Vec<Order>,
}

/// In a pause, ticks go on and the world's clock stands still.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    pub is_on: bool,
    /// How many ticks all pauses have taken.
    pub ticks: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Save(String),
    Load(String),
    Quit,
    /// From a test, for the next tick.
    Input(input::Input),
    /// A change to the player's settings.
    Settings(Box<Settings>),
    Ask(Question),
}

/// What a script wants to know of the player's files. A signal brings the answer in the next tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    Saves,
    Mods,
    Settings,
}

/// A change to the world that Lua's side has yet to follow.
pub(crate) enum Order {
    /// An entity has gone out of play, or has come back.
    Shelve(Entity, bool),
    /// What a file says of an entity's behaviours went from `old` to `new`. For a new entity `old` is `Nil`.
    Behaviours {
        entity: Entity,
        old: Value,
        new: Value,
    },
    Despawned {
        entity: Entity,
        remains: Value,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signal {
    pub name: String,
    /// `None` for everyone.
    pub to: Option<Entity>,
    pub from: Option<Entity>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// Joins the queue of signals. One from before delivery (physics) arrives in this tick, one from after it in
    /// the next.
    Signal(Signal, Value),
    /// Calls `callback` ("on_contact") on each behaviour of the entity that has it, right after this system's step.
    Call { entity: Entity, callback: &'static str, arguments: Vec<Value> },
}

impl State {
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

    /// Sends a signal of the engine's own to everyone.
    pub(crate) fn announce(&mut self, name: &str, data: Value) {
        self.events.push(Event::Signal(Signal { name: name.to_owned(), to: None, from: None }, data));
    }

    pub(crate) fn request(&mut self, request: Request) -> Result<(), Invalid> {
        let room = self.requests.len() < MAX_REQUESTS;
        room.then(|| self.requests.push(request)).ok_or_else(|| Invalid::new("called too often in one tick"))
    }

    /// Of all that is outside Lua and decides what happens next.
    pub(crate) fn digest(&self) -> Digest {
        let digest = Digest(self.tick).word(self.random.clone().bits()).word(self.world.hash());
        let Pause { is_on, ticks } = self.pause;
        let digest = if is_on || ticks > 0 { digest.word(is_on.into()).word(ticks) } else { digest };
        self.controls.hash(digest).value(&physics::describe(self))
    }
}

impl Request {
    /// A slot's name is a file's name, so it is kept to what every system allows.
    pub fn slot(given: &Value) -> Result<String, Invalid> {
        let name = match given {
            Value::Number(number) if number.fract() == 0.0 => number.to_string(),
            other => other.as_text().unwrap_or_default().to_lowercase(),
        };
        let allowed = |c: char| c.is_alphanumeric() || "_- ".contains(c);
        let fits = (1..=64).contains(&name.len()) && name.chars().all(allowed);
        fits.then_some(name)
            .ok_or_else(|| Invalid::expected("a slot of up to 64 letters, digits, spaces, _ and -", given))
    }
}
