//! What the keyboard and gamepad mean in a menu. These are controls and not actions, so that no rebinding can lock
//! a player out of the menu that would undo it.

use std::collections::BTreeSet;

use glam::Vec2;

use super::layout::{Layout, Placed};
use crate::core::input::{Change, Input};
use crate::systems::input::{Controls, HELD};

const DIRECTIONS: [(Vec2, [&str; 3]); 4] = [
    (Vec2::NEG_Y, ["up", "pad_up", "left_stick_up"]),
    (Vec2::Y, ["down", "pad_down", "left_stick_down"]),
    (Vec2::NEG_X, ["left", "pad_left", "left_stick_left"]),
    (Vec2::X, ["right", "pad_right", "left_stick_right"]),
];
const SHIFT: [&str; 2] = ["left_shift", "right_shift"];

/// Seconds until a held direction repeats, and from one repeat to the next.
const DELAY: f64 = 0.4;
const INTERVAL: f64 = 0.08;

pub(crate) fn pressed(controls: &Controls, names: &[&str]) -> bool {
    controls.control_edges.pressed.iter().any(|name| names.contains(&name.as_str()))
}

pub(crate) fn held(controls: &Controls, names: &[&str]) -> bool {
    names.iter().any(|name| controls.levels.get(*name).is_some_and(|level| *level >= HELD))
}

#[derive(Clone, Copy)]
pub(crate) enum Intent {
    /// Right and down.
    Move(Vec2),
    Next {
        backwards: bool,
    },
    Accept,
    Cancel,
}

/// What this tick's presses mean, in their order: a slow frame puts several in one tick.
pub(crate) fn intents(controls: &Controls, input: &Input) -> Vec<Intent> {
    let (mut intents, mut down) = (Vec::new(), BTreeSet::new());
    for change in input.changes() {
        let (name, is_down) = match *change {
            Change::Press(control) => (control.name(), true),
            Change::Release(control) => (control.name(), false),
            Change::Level(control, level) => (control.name(), level >= HELD),
            _ => continue,
        };
        if !is_down {
            down.remove(name);
        } else if down.insert(name) && pressed(controls, &[name]) {
            intents.extend(match name {
                "enter" | "keypad_enter" | "space" | "pad_a" => Some(Intent::Accept),
                "escape" | "pad_b" => Some(Intent::Cancel),
                "tab" => Some(Intent::Next { backwards: held(controls, &SHIFT) || pressed(controls, &SHIFT) }),
                _ => DIRECTIONS.iter().find(|(_, names)| names.contains(&name)).map(|(way, _)| Intent::Move(*way)),
            });
        }
    }
    intents
}

/// A held direction, when it is due again. One that was already held when the menu opened does not repeat.
pub(crate) fn repeat(controls: &Controls, held_ticks: &mut u32, dt: f64) -> Option<Intent> {
    let still_held = DIRECTIONS.iter().find(|(_, names)| *held_ticks > 0 && held(controls, names));
    *held_ticks = match DIRECTIONS.iter().any(|(_, names)| pressed(controls, names)) {
        true => 1,
        false => still_held.map_or(0, |_| held_ticks.saturating_add(1)),
    };
    let past_delay = held_ticks.checked_sub((DELAY / dt).ceil() as u32)?;
    still_held.filter(|_| past_delay.is_multiple_of((INTERVAL / dt).ceil() as u32)).map(|(way, _)| Intent::Move(*way))
}

/// The nearest widget that lies in a direction. Up and down go round at the ends.
pub(crate) fn neighbour<'a>(layout: &'a Layout, from: &Placed, direction: Vec2) -> Option<&'a Placed> {
    let (along, across) = if direction.x == 0.0 { (1, 0) } else { (0, 1) };
    // The empty room between the two, on each axis; below 0 where they overlap.
    let apart = |to: &Placed| (to.area.position - from.area.end()).max(from.area.position - to.area.end());
    let ahead = |to: &Placed| (to.area.center() - from.area.center()).dot(direction);
    let others = layout.live().filter(|to| apart(to)[along] > -0.5);
    let cost = |to: &Placed| apart(to)[along].copysign(ahead(to)) + 2.0 * apart(to)[across].max(0.0);
    let cheapest = |a: &&Placed, b: &&Placed| cost(a).total_cmp(&cost(b));
    let next = others.clone().filter(|to| ahead(to) > 0.0).min_by(cheapest);
    next.or_else(|| others.filter(|_| along == 1).min_by(cheapest))
}

/// The widget after this one in the order of the layout, or the one before it.
pub(crate) fn next_in_order<'a>(layout: &'a Layout, from: &Placed, backwards: bool) -> Option<&'a Placed> {
    let live: Vec<&Placed> = layout.live().collect();
    let index = live.iter().position(|it| it.entity == from.entity)?;
    Some(live[(index + if backwards { live.len() - 1 } else { 1 }) % live.len()])
}
