use std::rc::Rc;

use super::Random;
use crate::asset::Assets;
use crate::data::{Entity, Invalid, Value};
use crate::world::World;
use crate::{audio, input, light, model, particle, physics, sprite};

/// The part of the simulation that lives outside Lua: what systems and script bindings work on.
#[derive(Default)]
pub struct State {
    /// The number of the running or last finished tick; 0 while the first scene starts.
    pub tick: u64,
    /// Seconds a tick.
    pub dt: f64,
    pub random: Random,
    pub world: World,
    pub controls: input::Controls,
    pub physics: physics::Physics,
    /// Replaced by a reload.
    pub assets: Rc<Assets>,

    // Derived from the above and never saved: these start again from their defaults after a load or rewind.
    pub lights: light::Lights,
    pub models: model::Models,
    pub sprites: sprite::Sprites,

    /// The signals delivered in this tick, for the systems that run after delivery.
    pub heard: Vec<Signal>,
    /// What systems have to tell scripts.
    pub events: Vec<Event>,
    /// This tick's orders to the particles. Nothing comes back.
    pub effects: Vec<particle::Command>,
    /// This tick's orders to the mixer. Nothing comes back.
    pub sounds: Vec<audio::Command>,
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
    /// Seconds of game time.
    pub fn time(&self) -> f64 {
        self.tick as f64 * self.dt
    }

    /// Spawns a prefab by name, or a table with a scene entity's keys, as `world.spawn` does.
    pub fn spawn(&mut self, _description: &Value) -> Result<Entity, Invalid> {
        Err(Invalid::new("no prefabs are loaded"))
    }

    /// Removes an entity and all below it.
    pub fn despawn(&mut self, entity: Entity) {
        self.world.despawn(entity);
    }
}
