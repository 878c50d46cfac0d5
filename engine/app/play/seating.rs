//! Which player each device belongs to. In a game for one, all are player 1's.
//!
//! In a game for several, the first device to be pressed is player 1's, and so is the mouse. Another gamepad joins by any
//! button, the keyboard's right half by its Shift, and its left half by Space.

use std::collections::BTreeMap;

use crate::app::game::Game;
use crate::core::input::{Change, Control};
use crate::systems::input::Controls;
use crate::systems::ui;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Device {
    /// The whole of it, until its right half joins.
    Keyboard,
    RightHalf,
    Pad(u32),
}

/// The seat of each device that has one.
#[derive(Default)]
pub(super) struct Seating(BTreeMap<Device, u8>);

impl Seating {
    /// Gives a change to its player. Returns it if that is the first at this machine.
    pub(super) fn route(&mut self, game: &mut Game, pad: Option<u32>, change: Change) -> Option<Change> {
        self.0.retain(|_, seat| *seat == 0 || game.is_seated(*seat));
        let control = match change {
            Change::Press(control) | Change::Release(control) | Change::Level(control, _) => control,
            Change::FocusLost => {
                self.0.values().for_each(|seat| game.give(*seat, Change::FocusLost.into()));
                return Some(change);
            }
            _ => return Some(change),
        };
        let is_right = self.0.contains_key(&Device::RightHalf) || control.name() == "right_shift";
        let device = match pad {
            Some(pad) => Device::Pad(pad),
            None if !control.is_of_keyboard() || (change == Change::Press(control) && self.is_lent(game)) => {
                return Some(change);
            }
            None if is_right && control.is_of_right_half() => Device::RightHalf,
            None => Device::Keyboard,
        };
        if change == Change::Press(control) && !self.0.contains_key(&device) && self.seat(game, device, control) {
            return None;
        }
        let Some(&seat) = self.0.get(&device).filter(|seat| **seat != 0) else { return Some(change) };
        game.give(seat, for_right_half(change.clone(), device).into());
        // It may have gone down while it was the first player's.
        Some(change).filter(|change| pad.is_none() && *change == Change::Release(control))
    }

    /// Whether the first player needs the whole keyboard: to type, or for the arrows in a menu of their own.
    fn is_lent(&self, game: &Game) -> bool {
        let (state, other) = (game.state(), self.0.get(&Device::RightHalf).and_then(|seat| game.player_at(*seat)));
        state.of_player::<Controls>(state.viewer).caret.is_some()
            || other.is_some_and(|other| ui::shows_menu(&state, state.viewer) && !ui::shows_menu(&state, other))
    }

    /// For a press on a device that has no seat. Returns whether that made a player join, and so is no press in the game.
    fn seat(&mut self, game: &mut Game, device: Device, control: Control) -> bool {
        if device != Device::RightHalf && self.0.values().all(|seat| *seat != 0) {
            self.0.insert(device, 0);
            return false;
        }
        let asks = match device {
            Device::Keyboard => control.name() == "space",
            Device::RightHalf => true,
            Device::Pad(_) => control.stick().is_none(),
        };
        let Some(seat) = game.free_seat().filter(|_| asks) else { return false };
        self.0.insert(device, seat);
        game.give(seat, Change::RightHalf(device == Device::RightHalf).into());
        true
    }

    pub(super) fn unplug(&mut self, game: &mut Game, pad: u32) {
        self.0.remove(&Device::Pad(pad)).into_iter().for_each(|seat| game.unseat(seat));
    }

    /// How hard each gamepad is to shake. The key `None` is for all that have no seat of their own.
    pub(super) fn rumble(&self, game: &Game) -> Vec<(Option<u32>, f32)> {
        let strength = |seat| game.player_at(seat).map_or(0.0, |it| game.state().of_player::<Controls>(it).shaking());
        let pads = self.0.iter().filter_map(|(device, seat)| match device {
            Device::Pad(pad) => Some((Some(*pad), strength(*seat))),
            _ => None,
        });
        // In a game for several, a gamepad that has not joined is nobody's.
        pads.chain([(None, if game.manifest().players > Some(1) { 0.0 } else { strength(0) })]).collect()
    }
}

/// The right half has no Escape, so its Backspace stands for one.
fn for_right_half(change: Change, device: Device) -> Change {
    match (&change, Control::named("escape").filter(|_| device == Device::RightHalf)) {
        (Change::Press(key), Some(escape)) if key.name() == "backspace" => Change::Press(escape),
        (Change::Release(key), Some(escape)) if key.name() == "backspace" => Change::Release(escape),
        _ => change,
    }
}
