//! Widgets, and what menus need: the pause, the player's settings, and the lists of saves and mods.

use crate::app::settings::Settings;
use crate::core::data::Entity;
use crate::core::state::{Api, Question, Request};
use crate::systems::input::InputMap;
use crate::systems::ui;

pub(super) fn bind(api: &mut Api) {
    bind_widgets(api);
    bind_pause(api);
    bind_player(api);
}

fn bind_widgets(api: &mut Api) {
    api.function("ui.focus", "Gives a widget the keyboard and gamepad.", ["widget"], {
        |state, (widget,): (Entity,)| ui::focus(state, widget)
    });
    api.property("ui.focused", "The widget of the front menu that has the keyboard and gamepad.", ui::focused);
    api.property("ui.has_pointer", "Whether the pointer is on a widget that takes clicks, or a menu shows.", {
        ui::has_pointer
    });
    api.function("ui.area", "Where a widget is in the window, in logical pixels; nil if it is hidden.", ["widget"], {
        |state, (widget,): (Entity,)| Ok(ui::area(state, widget))
    });
}

fn bind_pause(api: &mut Api) {
    let doc = "Stops the world from the next tick on. Behaviours with `runs_in_pause = true` go on.";
    api.function("game.pause", doc, [], |state, ()| {
        state.pause.is_on = true;
        Ok(())
    });
    api.function("game.resume", "Lets the world go on from the next tick.", [], |state, ()| {
        state.pause.is_on = false;
        Ok(())
    });
    api.property("game.paused", "Whether the world is paused.", |state| state.pause.is_on);
}

fn bind_player(api: &mut Api) {
    let doc = "Asks for the saves. The signal \"saves_listed\" brings each one's `slot` and `age`, the newest first.";
    api.function("game.list_saves", doc, [], |state, ()| state.request(Request::Ask(Question::Saves)));
    let doc = "Asks for the installed mods, which the signal \"mods_listed\" brings.";
    api.function("game.list_mods", doc, [], |state, ()| state.request(Request::Ask(Question::Mods)));
    let doc = "Asks for what the player has chosen, which the signal \"settings_read\" brings.";
    api.function("settings.read", doc, [], |state, ()| state.request(Request::Ask(Question::Settings)));
    let doc = "Changes some of the player's settings, from the next tick on and in later sessions.";
    api.function("settings.change", doc, ["change"], |state, (change,): (Settings,)| {
        state.request(Request::Settings(Box::new(change)))
    });
    api.property("settings.look", "The degrees of look for each pixel, and whether up is down, as they stand.", {
        |state| {
            let map = InputMap::of(&state.assets);
            Look {
                sensitivity: state.controls.sensitivity.unwrap_or(map.sensitivity),
                invert_y: state.controls.invert_y.unwrap_or(map.invert_y),
            }
        }
    });
}

crate::record! {
    /// How the mouse turns the view.
    struct Look {
        /// Degrees for each pixel.
        sensitivity: f32 = 0.0,
        /// Whether pushing the mouse away looks down.
        invert_y: bool = false,
    }
}
