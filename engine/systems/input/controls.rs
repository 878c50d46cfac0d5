//! The input state that is part of the simulation: what is held, the pointer, and the player's preferences.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec2;

use super::touch::{self, Touch};
use super::{Actions, InputMap, labels, typing};
use crate::core::asset::Ref;
use crate::core::data::{Data, DataError, Digest, Value};
use crate::core::input::{Bindings, Change, Control, Input};
use crate::core::state::{PerPlayer, SavedSystem, State, SystemState};
use crate::systems::image::Image;

/// From this level up, a control or an action counts as held.
pub(crate) const HELD: f32 = 0.5;
/// Bounds the pixels and notches in a damaged replay, so that sums stay finite.
const FARTHEST: Vec2 = Vec2::splat(1e6);

crate::record! {
    /// What is held, what was rebound, and what scripts asked of the window and the mixer. All of it is saved.
    pub struct Controls {
        /// The level of each key, button and stick direction that is not at rest.
        levels: BTreeMap<String, f32> = BTreeMap::new(),
        /// Likewise of those that the interface keeps from the game, until they are let go.
        claimed: BTreeMap<String, f32> = BTreeMap::new(),
        /// The level of each action that a test drives by name.
        driven: BTreeMap<String, f32> = BTreeMap::new(),
        /// The actions that are held, in order.
        held_actions: Vec<String> = Vec::new(),
        /// The keys and buttons that went down and came up in this tick.
        control_edges: Edges = Edges::default(),
        /// The actions that did.
        action_edges: Edges = Edges::default(),
        /// How far the mouse moved in this tick, right and down.
        movement: Vec2 = Vec2::ZERO,
        /// The notches that the wheel turned in this tick, right and up.
        wheel: Vec2 = Vec2::ZERO,
        /// The part of a notch that a trackpad has turned since the last whole one.
        wheel_part: f32 = 0.0 => -1.0..=1.0,
        /// What was typed in this tick.
        text: String = String::new(),
        /// What was pasted in this tick.
        pasted: String = String::new(),
        /// What an input method has so far.
        composition: String = String::new(),
        /// Where an input method's list opens, while typing is on.
        caret: Option<Vec2> = None,
        /// What is printed on each key, where that is not as on a US keyboard.
        labels: BTreeMap<String, String> = BTreeMap::new(),
        /// Whether the last press was on a gamepad.
        on_gamepad: bool = false,
        /// The fingers on the screen.
        touches: Vec<Touch> = Vec::new(),
        /// Logical pixels from the window's top left corner.
        pointer: Vec2 = Vec2::ZERO,
        /// In logical pixels.
        window_size: Vec2 = Vec2::new(1280.0, 720.0),
        /// Pixels to a logical pixel.
        dpi: f32 = 1.0 => 0.1..=16.0,
        /// What scripts bound, in place of what `input.toml` says.
        rebound: BTreeMap<String, Bindings> = BTreeMap::new(),
        /// In place of `input.toml`'s.
        sensitivity: Option<f32> = None => 0.0..=100.0,
        /// In place of `input.toml`'s.
        invert_y: Option<bool> = None,
        /// Whether the pointer is hidden and kept in the window.
        captured: bool = false,
        /// In place of the system's pointer.
        pointer_look: Option<Pointer> = None,
        /// The most frames a second, or 0 for no cap.
        frame_cap: f32 = 60.0 => 0.0..=1000.0,
        /// The volume of each group of sounds that a script has set.
        volumes: BTreeMap<String, f32> = BTreeMap::new(),
        /// Whether the player has only the right half of the keyboard.
        on_right_half: bool = false,
        /// The language of a player after the first, or "" for player 1's.
        language: String = String::new(),
        /// How hard the gamepad shakes.
        rumble: f32 = 0.0 => 0.0..=1.0,
        /// For how many more ticks it does.
        rumble_ticks: u32 = 0,
    }
}

crate::record! {
    /// The names that went down, and those that came up, in one tick, in the order that they first did.
    pub struct Edges {
        pressed: Vec<String> = Vec::new(),
        released: Vec<String> = Vec::new(),
    }
}

crate::record! {
    /// A game's own pointer.
    pub struct Pointer {
        /// With none, no pointer shows.
        image: Option<Ref<Image>> = None,
        /// The pixel of the image that does the pointing, from its top left corner.
        hotspot: Vec2 = Vec2::ZERO,
        /// Logical pixels for each of the image's.
        scale: f32 = 1.0 => 0.01..=100.0,
    }
}

impl Edges {
    fn note(&mut self, name: &str, down: bool) {
        let names = if down { &mut self.pressed } else { &mut self.released };
        if !names.iter().any(|noted| noted == name) {
            names.push(name.to_owned());
        }
    }
}

impl SystemState for Controls {
    const NAME: &'static str = "input";

    fn copy(&self) -> Option<Controls> {
        Some(self.clone())
    }

    fn save(&self) -> Value {
        self.to_value()
    }

    fn restore(state: &mut State, saved: &SavedSystem) -> Result<(), DataError> {
        Controls::from_value(saved.data).map(|controls| *state.systems.get_mut() = controls)
    }

    fn hash(&self, digest: Digest) -> Digest {
        self.hash_of_one(digest)
    }
}

impl PerPlayer for Controls {
    const OTHERS: &'static str = "input of others";

    /// Leaves out the player's preferences, and the keys and text behind each action, which depend on the keyboard. Two players
    /// who do the same thing then have the same hash.
    fn hash_of_one(&self, digest: Digest) -> Digest {
        let digest = self.action_edges.digest(self.held_actions.digest(digest));
        let digest = [self.movement, self.wheel, self.pointer, self.window_size].digest(digest);
        let digest = self.touches.iter().fold(digest, |digest, touch| touch.digest(digest));
        let digest = self.caret.iter().fold(digest, |digest, caret| caret.digest(digest));
        self.pointer_look.digest(self.captured.digest(digest))
    }
}

impl Controls {
    /// Follows the devices with no regard to actions: for a copy outside the simulation that knows what is really held.
    pub fn apply(&mut self, input: &Input) {
        self.begin_tick();
        input.changes().iter().for_each(|change| self.take(change, |_| {}));
    }

    pub(super) fn level(&self, control: Control) -> f32 {
        self.levels.get(control.name()).copied().unwrap_or(0.0)
    }

    /// Whether or not the interface has claimed it.
    pub(super) fn real_level(&self, control: Control) -> f32 {
        self.claimed.get(control.name()).copied().unwrap_or_else(|| self.level(control))
    }

    /// The names of the controls that are held, whether or not the interface has claimed them.
    pub(crate) fn really_held(&self) -> BTreeSet<&'static str> {
        let held = self.levels.iter().chain(&self.claimed).filter(|(_, level)| **level >= HELD);
        held.filter_map(|(name, _)| Some(Control::named(name)?.name())).collect()
    }

    /// For the interface, which needs it before the rest of a tick's input is taken in.
    pub(crate) fn take_window_size(&mut self, input: &Input) {
        let sizes = input.changes().iter().filter(|change| matches!(change, Change::WindowSize(_)));
        sizes.for_each(|change| self.take(change, |_| {}));
    }

    /// Keeps a change from the game, and returns whether it is of a kind that can be kept. A release never is.
    pub(super) fn claim(&mut self, change: &Change) -> bool {
        let (control, level) = match *change {
            Change::Press(control) => (control, 1.0),
            Change::Level(control, level) => (control, level),
            Change::Action(_, level) => return level > 0.0,
            Change::Movement(_) | Change::Wheel(_) | Change::Text(_) | Change::Paste(_) | Change::Touch(..) => {
                return true;
            }
            _ => return false,
        };
        self.set_level(control, 0.0);
        self.note_device(control, level);
        store(&mut self.claimed, control.name(), level);
        true
    }

    /// To the game, all that is held is let go.
    pub(super) fn claim_all(&mut self) {
        for control in Vec::from_iter(self.levels.keys().filter_map(|name| Control::named(name))) {
            self.claim(&Change::Level(control, self.level(control)));
        }
        self.driven.clear();
        self.touches.iter_mut().for_each(|touch| touch.released = true);
    }

    /// Forgets what went down, came up and moved, and keeps what is held.
    pub(crate) fn begin_tick(&mut self) {
        (self.control_edges, self.action_edges) = Default::default();
        (self.movement, self.wheel) = (Vec2::ZERO, Vec2::ZERO);
        self.text.clear();
        self.pasted.clear();
        touch::begin_tick(&mut self.touches);
    }

    /// Calls `after` whenever a level has changed, so that a press is seen though its release follows at once.
    pub(super) fn take(&mut self, change: &Change, after: impl Fn(&mut Controls)) {
        let bounded = |pixels: Vec2| if pixels.is_finite() { pixels.clamp(-FARTHEST, FARTHEST) } else { Vec2::ZERO };
        match *change {
            Change::Press(control) => self.set_level(control, 1.0),
            Change::Release(control) => self.set_level(control, 0.0),
            Change::Level(control, level) => self.set_level(control, level),
            Change::Action(ref name, level) => store(&mut self.driven, name, level),
            Change::Movement(by) => return self.movement += bounded(by),
            Change::Pointer(at) => return self.pointer = bounded(at),
            Change::WindowSize(size) => return self.window_size = bounded(size).max(Vec2::ONE),
            Change::Dpi(dpi) => return self.dpi = if dpi.is_finite() { dpi.clamp(0.1, 16.0) } else { 1.0 },
            Change::Text(ref text) => return typing::append(&mut self.text, text),
            Change::Paste(ref text) if self.caret.is_some() => return typing::append(&mut self.pasted, text),
            Change::Paste(_) => return,
            Change::Composition(ref text) => {
                self.composition.clear();
                return typing::append(&mut self.composition, text);
            }
            Change::Labels(ref labels) => return self.labels = labels::known(labels),
            Change::Touch(id, at) => return touch::put(&mut self.touches, id, bounded(at)),
            Change::Lift(id) => return self.touches.iter_mut().for_each(|touch| touch.released |= touch.id == id),
            Change::Wheel(by) => {
                let by = bounded(by);
                // A turn the other way starts afresh.
                let turned = if self.wheel_part * by.y < 0.0 { by.y } else { self.wheel_part + by.y };
                (self.wheel, self.wheel_part) = (self.wheel + by, turned.fract());
                if turned.abs() >= 1.0 {
                    let notch = if turned > 0.0 { Control::WHEEL_UP } else { Control::WHEEL_DOWN };
                    self.set_level(notch, 1.0);
                    after(self);
                    self.set_level(notch, 0.0);
                }
            }
            Change::RightHalf(is_on) => self.on_right_half = is_on,
            Change::Join(_) | Change::Settings(_) | Change::Answer(..) => return,
            Change::FocusLost | Change::Leave => {
                Control::all().for_each(|control| self.set_level(control, 0.0));
                self.driven.clear();
                self.composition.clear();
                self.touches.iter_mut().for_each(|touch| touch.released = true);
            }
        }
        after(self);
    }

    fn set_level(&mut self, control: Control, level: f32) {
        if control.name().is_empty() {
            return;
        }
        if (level >= HELD) != (self.level(control) >= HELD) {
            self.control_edges.note(control.name(), level >= HELD);
        }
        self.note_device(control, level);
        store(&mut self.levels, control.name(), level);
        self.claimed.remove(control.name());
    }

    fn note_device(&mut self, control: Control, level: f32) {
        if level >= HELD {
            self.on_gamepad = control.is_of_gamepad();
        }
    }

    /// How hard the gamepad shakes now.
    pub(crate) fn shaking(&self) -> f32 {
        if self.rumble_ticks > 0 { self.rumble } else { 0.0 }
    }

    /// Works out which actions are held, and notes those for which that is news.
    pub(super) fn follow_actions(&mut self, map: &InputMap) {
        let held = Actions::new(map, self).all_held();
        let before = std::mem::take(&mut self.held_actions);
        held.iter().filter(|name| !before.contains(name)).for_each(|name| self.action_edges.note(name, true));
        before.iter().filter(|name| !held.contains(name)).for_each(|name| self.action_edges.note(name, false));
        self.held_actions = held;
    }
}

fn store(levels: &mut BTreeMap<String, f32>, name: &str, level: f32) {
    if level > 0.0 {
        levels.insert(name.to_owned(), level.min(1.0));
    } else {
        levels.remove(name);
    }
}
