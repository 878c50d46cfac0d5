//! Input by named actions. An [`Input`] is what the devices did in one tick, [`Controls`] is what that adds up to,
//! and `input.toml` says which controls make which action. Nothing here sees a device: that is the window's job.

mod actions;
mod change;
mod control;
mod controls;

use glam::Vec2;

pub(crate) use actions::Actions;
pub use actions::InputMap;
pub use change::{Change, Input};
pub use control::{Bindings, Control};
pub(crate) use controls::HELD;
pub use controls::{Controls, Edges, Pointer};

use crate::core::data::Diagnostic;
use crate::core::state::State;

/// The first thing in a tick.
pub(crate) fn step(state: &mut State, input: &Input) {
    let map = InputMap::of(&state.assets);
    let controls = &mut state.controls;
    controls.begin_tick();
    // A rebinding or a reload since the last tick may have changed what is held.
    controls.follow_actions(&map);
    for change in input.changes() {
        if let Change::Action(name, _) = change
            && let Err(error) = Actions::new(&map, controls).check(name)
        {
            state.assets.report(Diagnostic::error(error));
            continue;
        }
        controls.take(change, |controls| controls.follow_actions(&map));
    }
}

/// The input that takes `controls`, just loaded or rewound to, to what the player holds now, which is `live`.
pub(crate) fn reconcile(controls: &Controls, live: &Controls) -> Input {
    let mut input = Input::default();
    for control in Control::all().filter(|control| controls.level(*control) != live.level(*control)) {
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
    input
}

/// The degrees that a mouse movement turns a view by: x to the left, y up.
pub(crate) fn look(state: &State, movement: Vec2) -> Vec2 {
    let map = InputMap::of(&state.assets);
    let sensitivity = state.controls.sensitivity.unwrap_or(map.sensitivity);
    let upward = if state.controls.invert_y.unwrap_or(map.invert_y) { movement.y } else { 0.0 - movement.y };
    Vec2::new(0.0 - movement.x, upward) * sensitivity
}
