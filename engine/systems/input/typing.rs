//! Typed text and the clipboard.

use glam::Vec2;

use super::Controls;
use crate::core::data::DataError;
use crate::core::input::Change;
use crate::core::state::{Api, Request};

/// The most bytes that are typed or pasted in a tick, or copied.
const MAX_TEXT: usize = 64 << 10;

/// Adds as much of `more` as there is room for. Of control characters only line feeds and tabs are kept.
pub(super) fn append(text: &mut String, more: &str) {
    let more = &more[..more.floor_char_boundary(MAX_TEXT.saturating_sub(text.len()))];
    text.extend(more.chars().filter(|c| !c.is_control() || ['\n', '\t'].contains(c)));
}

pub(super) fn bind(api: &mut Api) {
    api.property("input.text", "What was typed in this tick.", |state| state.own::<Controls>().text.clone());
    api.property("input.composition", "What an input method has so far, while typing is on.", |state| {
        state.own::<Controls>().composition.clone()
    });
    api.property("input.pasted", "What the player pasted in this tick, while typing is on.", |state| {
        state.own::<Controls>().pasted.clone()
    });
    api.property("input.typing", "Whether typing is on.", |state| state.own::<Controls>().caret.is_some());
    api.function(
        "input.set_typing",
        "Turns input methods and pasting on or off. An input method's list opens at `caret`, in logical pixels.",
        ["on", "caret"],
        |state, (on, caret): (bool, Option<Vec2>)| {
            let controls = state.own_mut::<Controls>();
            controls.caret = on.then(|| caret.unwrap_or(controls.window_size / 2.0));
            controls.composition.retain(|_| on);
            Ok(())
        },
    );
    api.function("input.copy", "Puts a text on the clipboard.", ["text"], |state, (text,): (String,)| {
        match text.len() {
            ..=MAX_TEXT => state.request(Request::Copy(text)),
            bytes => Err(DataError::new(format!("{MAX_TEXT} bytes may be copied; these are {bytes}"))),
        }
    })
    .changes_settings();
    api.function("test.type", "In a test, types a text in the next tick.", ["text"], |state, (text,): (String,)| {
        state.request(Request::Input(Change::Text(text).into()))
    });
}
