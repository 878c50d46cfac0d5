//! Typed text, the clipboard, and what is printed on the keys.

use std::collections::BTreeMap;

use glam::Vec2;

use super::Controls;
use crate::core::data::DataError;
use crate::core::input::{Bindings, Change, Control};
use crate::core::state::{Api, Request};

/// The most bytes that are typed or pasted in a tick, or copied.
const MAX_TEXT: usize = 64 << 10;
const MAX_LABEL: usize = 16;

/// Adds as much of `more` as there is room for. Of control characters only line feeds and tabs are kept.
pub(super) fn append(text: &mut String, more: &str) {
    let more = &more[..more.floor_char_boundary(MAX_TEXT.saturating_sub(text.len()))];
    text.extend(more.chars().filter(|c| !c.is_control() || ['\n', '\t'].contains(c)));
}

pub(super) fn known_labels(labels: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    let fits = |(name, label): &(&String, &String)| Control::named(name).is_some() && label.len() <= MAX_LABEL;
    labels.iter().filter(fits).map(|(name, label)| (name.clone(), label.clone())).collect()
}

/// "left_shift" is "Left shift", and "pad_a" is "Pad A".
fn label(controls: &Controls, name: &str) -> String {
    let word = |(index, word): (usize, &str)| match index == 0 || word.len() == 1 {
        true => word[..1].to_uppercase() + &word[1..],
        false => word.to_owned(),
    };
    controls
        .labels
        .get(name)
        .cloned()
        .unwrap_or_else(|| Vec::from_iter(name.split('_').enumerate().map(word)).join(" "))
}

pub(super) fn bind(api: &mut Api) {
    api.function(
        "input.label",
        "What the player's keyboard has printed on a key: \"Z\" for \"w\" in France.",
        ["key"],
        {
            |state, (key,): (String,)| {
                let control = Bindings::typed(&key).map(|it| it.0[0]);
                let control = control
                    .ok_or_else(|| DataError::unknown("key or button", &key, Control::all().map(Control::name)))?;
                Ok(label(state.systems.get(), control.name()))
            }
        },
    );
    api.property("input.text", "What was typed in this tick.", |state| state.systems.get::<Controls>().text.clone());
    api.property("input.composition", "What an input method has so far, while typing is on.", |state| {
        state.systems.get::<Controls>().composition.clone()
    });
    api.property("input.pasted", "What the player pasted in this tick, while typing is on.", |state| {
        state.systems.get::<Controls>().pasted.clone()
    });
    api.property("input.typing", "Whether typing is on.", |state| state.systems.get::<Controls>().caret.is_some());
    api.function(
        "input.set_typing",
        "Turns input methods and pasting on or off. An input method's list opens at `caret`, in logical pixels.",
        ["on", "caret"],
        |state, (on, caret): (bool, Option<Vec2>)| {
            let controls = state.systems.get_mut::<Controls>();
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
