//! Input by named actions. An [`Input`] is what the devices did in one tick, [`Controls`] is what that adds up to,
//! and `input.toml` says which controls make which action. Nothing here sees a device: that is the window's job.

mod actions;
mod api;
mod controls;
mod labels;
mod touch;
mod typing;

use std::collections::BTreeMap;

use glam::Vec2;

pub(crate) use actions::Actions;
pub(crate) use actions::InputMap;
pub use controls::Controls;
pub(crate) use controls::HELD;
pub(crate) use controls::{Edges, Pointer};
pub(crate) use labels::KeyLabels;

use crate::core::data::Diagnostic;
use crate::core::input::{Change, Control, Input, Player};
use crate::core::state::{Others, Phase, Registry, State};

/// What the interface keeps from the game in this tick.
#[derive(Default)]
pub(crate) struct Claims {
    /// For each of the tick's changes.
    pub changes: Vec<bool>,
    /// Also all that is held already.
    pub all: bool,
}

pub(crate) fn register(registry: &mut Registry) {
    registry.add_asset::<InputMap>();
    registry.add_custom_state::<Controls>();
    registry.add_custom_state::<Others<Controls>>();
    registry.add_cache::<BTreeMap<Player, Claims>>();
    registry.add_input_step(|state, tick| {
        state.for_each_player::<Controls>(|state| step(state, tick.input_of(state.acting_player())));
    });
    // The press that ended the last scene is not news to the next.
    registry.add_step(Phase::SceneChange, |state| {
        state.for_each_player::<Controls>(|state| state.own_mut::<Controls>().begin_tick());
    });
    api::bind(registry.api());
    labels::bind(registry.api());
    typing::bind(registry.api());
    touch::bind(registry.api());
}

impl Claims {
    /// For the acting player.
    pub(crate) fn make(self, state: &mut State) {
        let player = state.acting_player();
        state.systems.get_mut::<BTreeMap<Player, Claims>>().insert(player, self);
    }
}

fn step(state: &mut State, input: &Input) {
    let (map, player, assets) = (InputMap::in_play(state), state.acting_player(), state.assets.clone());
    let claims = state.systems.get_mut::<BTreeMap<Player, Claims>>().remove(&player).unwrap_or_default();
    // A guest must not be able to fill the host's log.
    let is_local = state.roster().seat_of(player).is_some_and(|seat| seat.machine == 0);
    let controls = state.own_mut::<Controls>();
    controls.begin_tick();
    controls.rumble_ticks = controls.rumble_ticks.saturating_sub(1);
    if claims.all {
        controls.claim_all();
    }
    // A rebinding or a reload since the last tick may have changed what is held.
    controls.follow_actions(&map);
    for (index, change) in input.changes().iter().enumerate() {
        if let Change::Action(name, _) = change
            && let Err(error) = Actions::new(&map, controls).check(name)
        {
            is_local.then(|| assets.report(Diagnostic::error(error)));
            continue;
        }
        match claims.changes.get(index) == Some(&true) && controls.claim(change) {
            true => controls.follow_actions(&map),
            false => controls.take(change, |controls| controls.follow_actions(&map)),
        }
    }
}

/// The input that takes `controls`, just loaded or rewound to, to what the player holds now, which is `live`.
pub(crate) fn reconcile(controls: &Controls, live: &Controls) -> Input {
    let mut input = Input::default();
    for control in Control::all().filter(|control| controls.real_level(*control) != live.level(*control)) {
        input.push(Change::level(control, live.level(control)));
    }
    let driven = controls.driven.keys().chain(live.driven.keys().filter(|name| !controls.driven.contains_key(*name)));
    for name in driven.filter(|name| controls.driven.get(*name) != live.driven.get(*name)) {
        input.push(Change::Action(name.clone(), live.driven.get(name).copied().unwrap_or(0.0)));
    }
    if controls.pointer != live.pointer {
        input.push(Change::Pointer(live.pointer));
    }
    if controls.window_size != live.window_size {
        input.push(Change::WindowSize(live.window_size));
    }
    if controls.dpi != live.dpi {
        input.push(Change::Dpi(live.dpi));
    }
    if controls.labels != live.labels {
        input.push(Change::Labels(live.labels.clone()));
    }
    if controls.on_right_half != live.on_right_half {
        input.push(Change::RightHalf(live.on_right_half));
    }
    if !controls.composition.is_empty() {
        input.push(Change::Composition(String::new()));
    }
    touch::changes(&controls.touches, &live.touches).into_iter().for_each(|change| input.push(change));
    input
}

/// The degrees that a mouse movement turns a view by: x to the left, y up.
pub(crate) fn look(state: &State, movement: Vec2) -> Vec2 {
    let map = InputMap::of(&state.assets);
    let sensitivity = state.own::<Controls>().sensitivity.unwrap_or(map.sensitivity);
    let upward = if state.own::<Controls>().invert_y.unwrap_or(map.invert_y) { movement.y } else { 0.0 - movement.y };
    Vec2::new(0.0 - movement.x, upward) * sensitivity
}
