//! Runs the scripted lights.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::program::Program;
use super::scripted::elapsed;
use super::{Light, LightState, ScriptedLight};
use crate::core::data::{Entity, Value};
use crate::core::random::Random;
use crate::core::state::{Event, Signal, State};

/// Every scripted light in a form that is quick to run, and what it last gave.
#[derive(Default)]
pub(crate) struct Lights {
    running: IndexMap<Entity, (Program, LightState), FxBuildHasher>,
    /// Who listens to each signal.
    listeners: BTreeMap<String, BTreeSet<Entity>>,
    flickering: BTreeSet<Entity>,
    /// The tick that `running` was last worked out for.
    tick: Option<u64>,
}

impl Lights {
    /// What a light was doing when the last tick ended.
    pub(crate) fn light_state(&self, entity: Entity, light: &Light) -> LightState {
        self.running.get(&entity).map_or_else(|| LightState::steady(light), |(_, light_state)| *light_state)
    }
}

/// What an entity's light is doing now, with any change made in this tick.
pub fn light_state(state: &State, entity: Entity) -> Option<LightState> {
    let light = state.world.get::<Light>(entity)?;
    let Some(script) = state.world.get::<ScriptedLight>(entity) else { return Some(LightState::steady(&light)) };
    let mut script = ScriptedLight::clone(&script);
    script.settle(state.world_tick(), seed(state, entity));
    Some(Program::new(&light, &script, state.dt).at(state.world_tick()))
}

/// Follows the game's seed without drawing from its generator, so that adding a lamp changes nothing else.
fn seed(state: &State, entity: Entity) -> u32 {
    Random::new(state.random.clone().bits() ^ entity.0).bits() as u32
}

/// Answers this tick's signals, and ends flickers.
pub(crate) fn step(state: &mut State) {
    follow_changes(state);
    let (tick, dt) = (state.world_tick(), state.dt);
    for index in 0..state.delivered.len() {
        let Signal { name, to, .. } = &state.delivered[index];
        let names = [Some(name.as_str()), name.strip_suffix(":release")];
        let listening = names.into_iter().filter_map(|name| state.systems.get::<Lights>().listeners.get(name?));
        let receivers: BTreeSet<Entity> = match to {
            Some(entity) => listening.filter_map(|all| all.get(entity)).copied().collect(),
            None => listening.flatten().copied().collect(),
        };
        for entity in receivers {
            if let Some(script) = state.world.get_mut::<ScriptedLight>(entity) {
                script.handle_signal(&state.delivered[index].name, tick, dt, &mut state.random);
                rebuild(state, entity);
            }
        }
    }
    for entity in state.systems.get::<Lights>().flickering.clone() {
        let Some(script) = state.world.get_mut::<ScriptedLight>(entity) else { continue };
        let over = |since: &mut u64| elapsed(tick.saturating_sub(*since), dt, script.flicker_time);
        if script.memory.as_mut().and_then(|memory| memory.flickering.take_if(over)).is_some() {
            let to = script.flicker_to_self.then_some(entity);
            let signal = script.flicker_signal.clone().map(|name| Signal { name, to, from: Some(entity) });
            state.events.extend(signal.map(|signal| Event::Signal(signal, Value::Nil)));
            rebuild(state, entity);
        }
    }
}

/// Works out every scripted light for the present tick.
pub(crate) fn sync(state: &mut State) {
    follow_changes(state);
    let tick = state.world_tick();
    if state.systems.get_mut::<Lights>().tick.replace(tick) != Some(tick) {
        for (program, light_state) in state.systems.get_mut::<Lights>().running.values_mut() {
            *light_state = program.at(tick);
        }
    }
}

fn follow_changes(state: &mut State) {
    let (scripts, lights) = (state.world.take_changed::<ScriptedLight>(), state.world.take_changed::<Light>());
    if !scripts.is_empty() {
        // Listing is undone here, in bulk, since a despawned light no longer says what it listened to.
        state.systems.get_mut::<Lights>().listeners.retain(|_, listeners| {
            listeners.retain(|entity| scripts.binary_search(entity).is_err());
            !listeners.is_empty()
        });
    }
    for &entity in &scripts {
        for name in state.world.get::<ScriptedLight>(entity).iter().flat_map(|script| script.signals.keys()) {
            state.systems.get_mut::<Lights>().listeners.entry(name.clone()).or_default().insert(entity);
        }
    }
    scripts.into_iter().chain(lights).for_each(|entity| rebuild(state, entity));
}

fn rebuild(state: &mut State, entity: Entity) {
    let (tick, seed) = (state.world_tick(), seed(state, entity));
    let flickers = state.world.get_mut::<ScriptedLight>(entity).is_some_and(|script| {
        script.settle(tick, seed);
        script.memory.as_ref().is_some_and(|memory| memory.flickering.is_some())
    });
    let lights = state.systems.get_mut::<Lights>();
    _ = if flickers { lights.flickering.insert(entity) } else { lights.flickering.remove(&entity) };
    _ = match state.world.get::<Light>(entity).zip(state.world.get::<ScriptedLight>(entity)) {
        Some((light, script)) => {
            let program = Program::new(&light, &script, state.dt);
            let light_state = program.at(tick);
            lights.running.insert(entity, (program, light_state))
        }
        None => lights.running.swap_remove(&entity),
    };
}
