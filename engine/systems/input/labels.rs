//! What is printed on the player's keys, and which of them to show for an action.

use std::collections::BTreeMap;

use super::{Actions, Controls, InputMap};
use crate::core::asset::Assets;
use crate::core::data::DataError;
use crate::core::input::{Bindings, Control};
use crate::core::state::Api;

const MAX_LABEL: usize = 16;

/// The part of the controls that labels depend on, as it was at one time.
pub(crate) struct KeyLabels(Controls);

impl KeyLabels {
    pub(crate) fn of(controls: &Controls) -> KeyLabels {
        let (rebound, labels) = (controls.rebound.clone(), controls.labels.clone());
        let &Controls { on_gamepad, on_right_half, .. } = controls;
        KeyLabels(Controls { rebound, labels, on_gamepad, on_right_half, ..Controls::default() })
    }

    pub(crate) fn are_of(&self, controls: &Controls) -> bool {
        let Controls { rebound, labels, on_gamepad, on_right_half, .. } = &self.0;
        (*on_gamepad, *on_right_half) == (controls.on_gamepad, controls.on_right_half)
            && *rebound == controls.rebound
            && *labels == controls.labels
    }

    /// An action's first control on the device that the player last used, or else its first. `name` may be a key's.
    pub(crate) fn control_of(&self, assets: &Assets, name: &str) -> Result<Option<Control>, DataError> {
        let map = InputMap::of(assets);
        let bound = Actions::new(&map, &self.0).check(name).cloned();
        let Bindings(controls) = bound.or_else(|error| Bindings::typed(name).ok_or(error))?;
        let is_in_reach = |it: &&Control| match self.0.on_right_half {
            true => it.is_of_right_half(),
            false => it.is_of_gamepad() == self.0.on_gamepad,
        };
        Ok(controls.iter().find(is_in_reach).or(controls.first()).copied())
    }

    pub(crate) fn label(&self, control: Control) -> String {
        label(&self.0, control.name())
    }
}

pub(super) fn known(labels: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    let fits = |(name, label): &(&String, &String)| Control::named(name).is_some() && label.len() <= MAX_LABEL;
    labels.iter().filter(fits).map(|(name, label)| (name.clone(), label.clone())).collect()
}

/// "left_shift" is "Left shift", and "pad_a" is "Pad A".
fn label(controls: &Controls, name: &str) -> String {
    let word = |(index, word): (usize, &str)| match index == 0 || word.len() == 1 {
        true => word[..1].to_uppercase() + &word[1..],
        false => word.to_owned(),
    };
    let usual = || Vec::from_iter(name.split('_').enumerate().map(word)).join(" ");
    controls.labels.get(name).cloned().unwrap_or_else(usual)
}

pub(super) fn bind(api: &mut Api) {
    let doc = "What the player's keyboard has printed on a key: \"Z\" for \"w\" in France.";
    api.function("input.label", doc, ["key"], |state, (key,): (String,)| {
        let unknown = || DataError::unknown("key or button", &key, Control::all().map(Control::name));
        let control = Bindings::typed(&key).map(|it| it.0[0]).ok_or_else(unknown)?;
        Ok(label(state.own(), control.name()))
    });
}
