//! `input.toml`, and the state of an action given its bindings.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec2;

use super::controls::HELD;
use super::{Controls, Edges};
use crate::core::asset::{Asset, Assets, Loader};
use crate::core::data::{Data, DataError, Diagnostic, Kind};
use crate::core::input::{Bindings, Control, Player};
use crate::core::state::State;

/// The most actions in `input.toml`, and the most that scripts may bind.
const MAX_ACTIONS: usize = 1000;

crate::record! {
    /// The keys of each action, and how the mouse and sticks feel: `input.toml`, merged over all packs.
    pub(crate) struct InputMap {
        /// The keys and buttons of each action.
        actions: BTreeMap<String, Bindings> = BTreeMap::new(),
        /// Those that differ for a player who has only the right half of the keyboard.
        right_half: BTreeMap<String, Bindings> = BTreeMap::new(),
        /// Degrees of look for each pixel that the mouse moves.
        sensitivity: f32 = 0.12 => 0.0..=100.0,
        /// Whether pushing the mouse away looks down.
        invert_y: bool = false,
        /// The part of a stick's travel that counts as rest.
        dead_zone: f32 = 0.2 => 0.0..=0.9,
    }
    verify = |map| match map.actions.len().max(map.right_half.len()) {
        ..=MAX_ACTIONS => Ok(()),
        count => Err(DataError::new(format!("there may be {MAX_ACTIONS} actions; these are {count}")).at("actions")),
    };
}

impl Asset for InputMap {
    const KIND: &'static str = "input map";
    const FILE: &'static str = "input.toml";
    const EXTENSIONS: &'static [&'static str] = &["toml"];
    const KEYS: Option<fn() -> Kind> = Some(InputMap::kind);

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        loader.record()
    }
}

impl InputMap {
    /// The defaults stand in where no pack has the file.
    pub(crate) fn of(assets: &Assets) -> Arc<InputMap> {
        assets.stack().versions(InputMap::FILE).next().and_then(|_| assets.named(InputMap::FILE)).unwrap_or_default()
    }

    /// The acting player's. An action that a script has made up for player 1 is everyone's.
    pub(crate) fn in_play(state: &State) -> Arc<InputMap> {
        let mut map = InputMap::of(&state.assets);
        if state.acting_player() != Player::FIRST {
            for (name, keys) in &state.of_player::<Controls>(Player::FIRST).rebound {
                if !map.actions.contains_key(name) {
                    Arc::make_mut(&mut map).actions.insert(name.clone(), keys.clone());
                }
            }
        }
        map
    }
}

/// Answers scripts' questions. A name is an action's or, where no action has it, a key's or button's.
pub(crate) struct Actions<'a> {
    map: &'a InputMap,
    controls: &'a Controls,
}

impl<'a> Actions<'a> {
    pub(crate) fn new(map: &'a InputMap, controls: &'a Controls) -> Actions<'a> {
        Actions { map, controls }
    }

    fn action(&self, name: &str) -> Option<&'a Bindings> {
        let of_half = || self.map.right_half.get(name).filter(|_| self.controls.on_right_half);
        self.controls.rebound.get(name).or_else(|| self.map.actions.get(name).map(|usual| of_half().unwrap_or(usual)))
    }

    pub(crate) fn names(&self) -> BTreeSet<&'a String> {
        self.map.actions.keys().chain(self.controls.rebound.keys()).collect()
    }

    /// The controls of an action.
    pub(crate) fn check(&self, name: &str) -> Result<&'a Bindings, DataError> {
        self.action(name).ok_or_else(|| DataError::unknown("action", name, self.names()))
    }

    /// Whether a script may bind this name, which need not be an action yet.
    pub(crate) fn check_room(&self, name: &str) -> Result<(), DataError> {
        if self.controls.rebound.len() >= MAX_ACTIONS && !self.controls.rebound.contains_key(name) {
            return Err(DataError::new(format!("scripts may bind at most {MAX_ACTIONS} actions")));
        }
        Ok(())
    }

    fn controls_named(&self, name: &str) -> Result<Bindings, DataError> {
        Bindings::typed(name).ok_or_else(|| DataError::unknown("action", name, self.names()))
    }

    /// From 0 to 1: the level of whichever of its controls is pushed furthest.
    pub(crate) fn value(&self, name: &str) -> Result<f32, DataError> {
        match self.action(name) {
            Some(bindings) => Ok(self.strongest(bindings).max(self.controls.driven.get(name).copied().unwrap_or(0.0))),
            None => Ok(self.strongest(&self.controls_named(name)?)),
        }
    }

    pub(crate) fn held(&self, name: &str) -> Result<bool, DataError> {
        Ok(self.value(name)? >= HELD)
    }

    pub(crate) fn pressed(&self, name: &str) -> Result<bool, DataError> {
        self.is_among(name, |edges| &edges.pressed)
    }

    pub(crate) fn released(&self, name: &str) -> Result<bool, DataError> {
        self.is_among(name, |edges| &edges.released)
    }

    fn is_among(&self, name: &str, side: fn(&Edges) -> &Vec<String>) -> Result<bool, DataError> {
        if self.action(name).is_some() {
            return Ok(side(&self.controls.action_edges).iter().any(|action| action == name));
        }
        Ok(self.controls_named(name)?.names().iter().any(|name| side(&self.controls.control_edges).contains(name)))
    }

    pub(super) fn all_held(&self) -> Vec<String> {
        if self.controls.levels.is_empty() && self.controls.driven.is_empty() {
            return Vec::new();
        }
        self.names().into_iter().filter(|name| self.held(name) == Ok(true)).cloned().collect()
    }

    fn strongest(&self, bindings: &Bindings) -> f32 {
        bindings.0.iter().map(|control| self.past_dead_zone(*control)).fold(0.0, f32::max)
    }

    /// The dead zone is round, so that a stick does not snap to its axes, and the level rises from 0 at its edge.
    fn past_dead_zone(&self, control: Control) -> f32 {
        let level = self.controls.level(control);
        let Some(stick) = control.stick().filter(|_| level > 0.0) else { return level };
        let [left, right, down, up] = stick.map(|direction| self.controls.level(direction));
        let travel = Vec2::new(left.max(right), down.max(up)).length();
        let beyond = (travel.min(1.0) - self.map.dead_zone) / (1.0 - self.map.dead_zone);
        if beyond > 0.0 { level / travel * beyond } else { 0.0 }
    }
}
