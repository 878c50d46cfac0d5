//! The `settings` library of Lua.

use super::{Display, Settings};
use crate::core::data::{Data, DataError};
use crate::core::pack::parse_language;
use crate::core::state::{Api, Question, Request};
use crate::systems::input::{Controls, InputMap};
use crate::systems::text::Typesetter;

pub(super) fn bind(api: &mut Api) {
    let doc = "All of `settings`, for one player. The answers to their questions have their number as `player`. Only \
        player 1 chooses options and mods.";
    api.player_view("settings.player", doc);
    let doc = "Asks for what the player has chosen, which the signal \"settings_read\" brings.";
    api.function("settings.read", doc, [], |state, ()| state.request(Request::Ask(Question::Settings)));
    let doc = "Asks how the game is shown, which the signal \"display_read\" brings.";
    api.function("settings.read_display", doc, [], |state, ()| state.request(Request::Ask(Question::Display)));
    api.table::<Display>();
    let doc = "Changes some of the player's settings, from the next tick on and in later sessions.";
    api.function("settings.change", doc, ["change"], |state, (change,): (Settings,)| {
        super::options::check_change(state, &change.options).map_err(|error| error.at("options").at("change"))?;
        if let Some(code) = &change.language {
            let offered = &Typesetter::of(state).translations.offered;
            if !offered.contains(&parse_language(code)?) {
                let codes = offered.iter().map(ToString::to_string);
                return Err(DataError::unknown("language", code, codes).at("language").at("change"));
            }
        }
        state.request(Request::Settings(change.to_value()))
    })
    .changes_settings();
    api.property("settings.look", "The degrees of look for each pixel, and whether up is down, as they stand.", {
        |state| {
            let map = InputMap::of(&state.assets);
            Look {
                sensitivity: state.own::<Controls>().sensitivity.unwrap_or(map.sensitivity),
                invert_y: state.own::<Controls>().invert_y.unwrap_or(map.invert_y),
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
