//! The `input` and `test` libraries of Lua.

use glam::Vec2;

use super::Controls;
use crate::core::data::{Data, DataError, Record, Rule, Value};
use crate::core::input::{Bindings, Change, Input, Player};
use crate::core::state::{Api, Request, State};
use crate::systems::input::{self, Actions, InputMap, Pointer};

pub(super) fn bind(api: &mut Api) {
    bind_actions(api);
    bind_rebinding(api);
    bind_mouse(api);
    bind_window(api);
    bind_players(api);
    bind_tests(api);
}

fn ask<R>(state: &State, question: impl FnOnce(&Actions) -> R) -> R {
    question(&Actions::new(&InputMap::in_play(state), state.own::<Controls>()))
}

fn bind_actions(api: &mut Api) {
    api.function("input.held", "Whether an action, or a key by its name, is down.", ["action"], {
        |state, (action,): (String,)| ask(state, |actions| actions.held(&action))
    });
    api.function("input.pressed", "Whether it went down in this tick, even if it is up again.", ["action"], {
        |state, (action,): (String,)| ask(state, |actions| actions.pressed(&action))
    })
    .reports_press();
    api.function("input.released", "Whether it came up in this tick.", ["action"], {
        |state, (action,): (String,)| ask(state, |actions| actions.released(&action))
    })
    .reports_press();
    api.function("input.value", "How far it is pushed, from 0 to 1.", ["action"], {
        |state, (action,): (String,)| ask(state, |actions| actions.value(&action))
    });
    api.function("input.axis", "One action's value less another's, from -1 to 1.", ["negative", "positive"], {
        |state, (negative, positive): (String, String)| axis(state, &negative, &positive)
    });
    api.function(
        "input.vector",
        "Two axes as the x and y of a vector that is no longer than 1.",
        ["left", "right", "down", "up"],
        |state, (left, right, down, up): (String, String, String, String)| {
            Ok(Vec2::new(axis(state, &left, &right)?, axis(state, &down, &up)?).clamp_length_max(1.0).extend(0.0))
        },
    );
}

fn axis(state: &State, negative: &str, positive: &str) -> Result<f32, DataError> {
    ask(state, |actions| Ok(actions.value(positive)? - actions.value(negative)?))
}

fn bind_rebinding(api: &mut Api) {
    api.function(
        "input.bind",
        "Gives an action these keys and buttons in place of those it had. It need not be in input.toml.",
        ["action", "keys"],
        |state, (action, keys): (String, Bindings)| rebind(state, action, keys),
    );
    api.function(
        "input.unbind",
        "Takes these keys and buttons from an action or, with none given, all of them.",
        ["action", "keys"],
        |state, (action, keys): (String, Option<Bindings>)| {
            let mut left = ask(state, |actions| actions.check(&action).cloned())?;
            left.0.retain(|control| keys.as_ref().is_some_and(|keys| !keys.0.contains(control)));
            rebind(state, action, left)
        },
    );
    api.function("input.reset_bindings", "Undoes every `bind` and `unbind`.", [], |state, ()| {
        state.own_mut::<Controls>().rebound.clear();
        Ok(())
    })
    .changes_settings();
    api.function("input.bindings", "The names of an action's keys and buttons.", ["action"], {
        |state, (action,): (String,)| ask(state, |actions| actions.check(&action).map(Bindings::names))
    });
    api.function("input.actions", "The name of every action, in order.", [], |state, ()| {
        Ok(ask(state, |actions| actions.names().into_iter().cloned().collect::<Vec<_>>()))
    });
    api.property("input.pressed_key", "The name of the first key or button that went down in this tick.", |state| {
        state.own::<Controls>().control_edges.pressed.first().cloned()
    })
    .reports_press();
    api.property("input.pressed_keys", "The names of all that went down in this tick, in order.", |state| {
        state.own::<Controls>().control_edges.pressed.clone()
    })
    .reports_press();
}

fn rebind(state: &mut State, action: String, keys: Bindings) -> Result<(), DataError> {
    ask(state, |actions| actions.check_room(&action))?;
    state.own_mut::<Controls>().rebound.insert(action, keys);
    Ok(())
}

fn bind_mouse(api: &mut Api) {
    api.property("input.look", "Degrees that the mouse turned the view in this tick: x left, y up.", |state| {
        input::look(state, state.own::<Controls>().movement).extend(0.0)
    });
    api.property("input.movement", "Pixels that the mouse moved in this tick: x right, y down.", |state| {
        state.own::<Controls>().movement.extend(0.0)
    });
    api.property("input.wheel", "Notches that the wheel turned up in this tick.", |state| {
        state.own::<Controls>().wheel.y
    });
    api.property("input.pointer", "Where the pointer is, in logical pixels from the top left corner.", |state| {
        state.own::<Controls>().pointer.extend(0.0)
    });
    api.function(
        "input.set_look",
        "Sets the degrees of look for each pixel, and whether up is down. What is left out is as in input.toml.",
        ["sensitivity", "invert_y"],
        |state, (sensitivity, invert_y): (Option<f32>, Option<bool>)| {
            state.own_mut::<Controls>().set_field("sensitivity", &sensitivity.to_value())?;
            state.own_mut::<Controls>().invert_y = invert_y;
            Ok(())
        },
    )
    .changes_settings();
}

fn bind_window(api: &mut Api) {
    api.property("input.captured", "Whether the mouse is captured.", |state| state.own::<Controls>().captured);
    api.function("input.capture", "Hides the pointer and keeps it in the window, or lets it go.", ["captured"], {
        |state, (captured,): (bool,)| {
            state.own_mut::<Controls>().captured = captured;
            Ok(())
        }
    });
    api.function("input.set_pointer", "Draws the pointer with an image or, with nil, as the system does.", ["look"], {
        |state, (look,): (Option<Pointer>,)| {
            state.own_mut::<Controls>().pointer_look = look;
            Ok(())
        }
    });
    api.property("input.frame_cap", "The most frames drawn in a second; 0 for no cap.", |state| {
        state.own::<Controls>().frame_cap
    });
    api.function("input.set_frame_cap", "Draws at most this many frames a second; 0 for no cap.", ["frames"], {
        |state, (frames,): (f32,)| {
            if frames != 0.0 && !(1.0..=1000.0).contains(&frames) {
                return Err(DataError::expected("0, or a number from 1 to 1000", &Value::Number(frames.into())));
            }
            state.own_mut::<Controls>().frame_cap = frames;
            Ok(())
        }
    });
}

fn bind_players(api: &mut Api) {
    api.player_view("input.player", "All of `input`, for one player. Plain `input` is player 1's.");
    let doc = "Shakes the player's gamepad, with a strength from 0 to 1, in place of any earlier shaking.";
    api.function("input.rumble", doc, ["strength", "seconds"], |state, (strength, seconds): (f32, f64)| {
        Rule::from(0.0..=1.0).check(&strength.to_value()).map_err(|error| error.at("strength"))?;
        Rule::from(0.0..=60.0).check(&seconds.to_value()).map_err(|error| error.at("seconds"))?;
        let (ticks, controls) = ((seconds / state.dt).ceil() as u32, state.own_mut::<Controls>());
        (controls.rumble, controls.rumble_ticks) = (strength, ticks);
        Ok(())
    });
    let doc = "Takes the player out of the game. Player 1 cannot leave, and calls `game.quit`.";
    api.function("input.leave", doc, [], |state, ()| match state.acting_player() {
        Player::FIRST => Err(DataError::new("player 1 cannot leave; `game.quit` ends the game")),
        _ => state.request(Request::Leave),
    })
    .changes_settings();
}

fn bind_tests(api: &mut Api) {
    api.player_view("test.player", "All of `test`, for one player, who joins with their first input.");
    let doc = "In a test, lets the player join in the next tick.";
    api.function("test.join", doc, [], |state, ()| state.request(Request::Input(Input::default())));
    let doc = "In a test, sets a key or action to a level from 0 to 1 for the next tick and on.";
    api.function("test.set", doc, ["name", "level"], |state, (name, level): (String, f32)| drive(state, &name, level));
    api.function("test.press", "In a test, holds a key or action down.", ["name"], |state, (name,): (String,)| {
        drive(state, &name, 1.0)
    });
    api.function("test.release", "In a test, lets a key or action go.", ["name"], |state, (name,): (String,)| {
        drive(state, &name, 0.0)
    });
    api.function(
        "test.tap",
        "In a test, presses a key or action and lets it go.",
        ["name"],
        |state, (name,): (String,)| drive(state, &name, 1.0).and_then(|()| drive(state, &name, 0.0)),
    );
    api.function(
        "test.mouse",
        "In a test, moves the mouse by this many pixels, and a free pointer with it.",
        ["movement"],
        |state, (by,)| {
            // Earlier calls of this tick have not moved it yet.
            let (controls, mut input) = (state.own::<Controls>(), Input::mouse(by));
            let asked = state
                .queue::<Request>()
                .iter()
                .map(Request::with_player)
                .filter(|(player, _)| *player == state.acting_player())
                .filter_map(|(_, it)| if let Request::Input(it) = it { Some(it) } else { None });
            let places = asked
                .flat_map(Input::changes)
                .filter_map(|it| if let Change::Pointer(at) = it { Some(*at) } else { None });
            if !controls.captured {
                input.push(Change::Pointer({ places }.next_back().unwrap_or(controls.pointer) + by));
            }
            state.request(Request::Input(input))
        },
    );
}

fn drive(state: &mut State, name: &str, level: f32) -> Result<(), DataError> {
    state.request(Request::Input(Input::set(name, level)?))
}
