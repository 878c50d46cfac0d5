//! Particles: outside the simulation, which gives commands and never reads back. They only read [`State`], and have a
//! random generator of their own, so nothing here can change a game's hash or reach a save.

mod api;
mod collision;
mod columns;
mod commands;
mod definition;
mod emitter;
mod frames;
mod instances;
mod launch;
mod life;
mod motion;
mod pool;
mod smoke;
mod sources;
mod threads;
mod values;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

pub use columns::Particle;
pub(crate) use commands::Cast;
pub use commands::{Command, Create};
pub(crate) use definition::Behaviour;
pub use definition::{Collision, ParticleSettings, ParticleType, Turn};
pub(crate) use emitter::{Air, Emitter};
pub(crate) use frames::Frames;
pub(crate) use instances::Instances;
pub(crate) use launch::Shape;
pub(crate) use life::Life;
pub(crate) use pool::ParticlePool;
pub(crate) use values::Curve;
pub use values::Range;
pub(crate) use values::{MAX_KEYS, channels};

use crate::core::asset::Ref;
use crate::core::data::Entity;
use crate::core::random::Random;
use crate::core::state::{QueueLimit, Registry, State};
use crate::systems::physics::Physics;
use motion::StepContext;
use sources::Sources;

/// Every live particle.
pub struct Particles {
    pools: IndexMap<Ref<ParticleType>, ParticlePool>,
    /// The emitters that were on in the last tick.
    emitter_states: FxHashMap<Entity, emitter::EmitterState>,
    random: Random,
    /// The player's effects setting.
    level: u32,
    scene: Option<Entity>,
    /// The tick that they have been moved through.
    tick: Option<u64>,
    /// Play has just jumped here, so the emitters that are on had their bursts long ago.
    resumed: bool,
}

impl Default for Particles {
    fn default() -> Self {
        let (pools, emitter_states, random) = Default::default();
        Particles { pools, emitter_states, random, level: 200, scene: None, tick: None, resumed: false }
    }
}

impl Particles {
    /// The highest effects setting.
    pub const MAX_LEVEL: u32 = 300;

    /// Runs after each tick that is shown, and once after the first scene starts. Commands are in `state`. Called
    /// again for the same tick, as in a pause or after a line in the console, it carries them out and lets no time
    /// pass.
    pub fn step(&mut self, state: &State) {
        let time_passed = self.tick.replace(state.world_tick()) != Some(state.world_tick());
        if std::mem::replace(&mut self.scene, state.world.scene()) != self.scene {
            self.pools.values_mut().for_each(|pool| pool.retain(|owner| owner.is_some()));
            // An empty pool would keep its type's image in memory.
            self.pools.retain(|_, pool| pool.count() > 0 || !pool.events.is_empty());
        }
        let context = StepContext {
            dt: state.dt as f32,
            time: (state.time() % 3600.0) as f32,
            gravity: state.systems.get::<Physics>().gravity(),
            air: state.world.setting(),
            solids: Some(state.systems.get::<Physics>().solids()).filter(|solids| !solids.is_empty()),
        };
        self.pools.retain(|name, pool| {
            let Some(kind) = state.assets.get(name) else { return false };
            if !Arc::ptr_eq(&kind, &pool.kind) {
                pool.follow_edit(kind);
            }
            if time_passed {
                pool.advance(&state.world, &context);
            }
            true
        });
        let mut sources = Sources { particles: self, state, context: &context };
        for command in state.queue::<Command>() {
            match command {
                Command::Create(name, create) => sources.create(name, create),
                Command::Cast(name, cast) => sources.cast(name, cast),
                Command::Push(name, push) => {
                    sources.particles.named(state, name).for_each(|pool| pool.change_each(|it| it.velocity += *push));
                }
                Command::Clear(name, whose) => sources.particles.named(state, name).for_each(|pool| {
                    pool.retain(|owner| owner.map(|owner| owner.entity) != *whose);
                    if whose.is_none() {
                        pool.events.clear();
                    }
                }),
                Command::Level(level) => sources.particles.level = Self::MAX_LEVEL.min(*level),
            }
        }
        if time_passed {
            sources.run_emitters();
        }
        sources.spawn_pending_effects();
        self.resumed &= !time_passed;
    }

    /// Drops all that is in flight: play jumped to another moment.
    pub fn reset(&mut self) {
        *self = Particles { level: self.level, resumed: true, ..Particles::default() };
    }

    /// The particles of a type, by the name under which it was first asked for.
    pub fn pool(&self, name: &str) -> Option<&ParticlePool> {
        self.pools.get(&Ref::new(name))
    }

    /// Each type that has live particles.
    pub fn pools(&self) -> impl Iterator<Item = &ParticlePool> {
        self.pools.values().filter(|pool| pool.count() > 0)
    }

    /// The pool of one type, or with `None` all of them.
    fn named(&mut self, state: &State, name: &Option<Ref<ParticleType>>) -> impl Iterator<Item = &mut ParticlePool> {
        let wanted = name.as_ref().map(|name| state.assets.get(name).as_ref().map(Arc::as_ptr));
        self.pools.values_mut().filter(move |pool| wanted.is_none_or(|kind| kind == Some(Arc::as_ptr(&pool.kind))))
    }
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_asset::<ParticleType>();
    registry.add_component::<Emitter>();
    registry.add_component::<Air>();
    registry.add_queue::<Command>(QueueLimit { name: "particle calls", mod_share: 50_000, is_silent: false });
    api::bind(registry.api());
}
