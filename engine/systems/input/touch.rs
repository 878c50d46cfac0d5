//! Fingers on the screen.

use glam::Vec2;

use super::Controls;
use crate::core::input::Change;
use crate::core::state::{Api, Request};

const MAX_TOUCHES: usize = 32;

crate::record! {
    /// A finger on the screen.
    pub struct Touch {
        /// The same for as long as the finger is down.
        id: u32 = 0,
        /// Logical pixels from the window's top left corner.
        position: glam::Vec3 = glam::Vec3::ZERO,
        /// Whether it came down in this tick.
        pressed: bool = false,
        /// Whether it was lifted in this tick. It is gone in the next.
        released: bool = false,
    }
}

pub(super) fn begin_tick(touches: &mut Vec<Touch>) {
    touches.retain(|touch| !touch.released);
    touches.iter_mut().for_each(|touch| touch.pressed = false);
}

pub(super) fn put(touches: &mut Vec<Touch>, id: u32, at: Vec2) {
    let (position, has_room) = (at.extend(0.0), touches.len() < MAX_TOUCHES);
    match touches.iter_mut().find(|touch| touch.id == id && !touch.released) {
        Some(touch) => touch.position = position,
        None => touches.extend(has_room.then_some(Touch { id, position, pressed: true, released: false })),
    }
}

/// The changes that take the fingers that are down in `from` to those of `to`.
pub(super) fn changes(from: &[Touch], to: &[Touch]) -> Vec<Change> {
    let down =
        |touches: &[Touch]| Vec::from_iter(touches.iter().filter(|it| !it.released).map(|it| (it.id, it.position)));
    let (from, to) = (down(from), down(to));
    let lifted = from.iter().filter(|(id, _)| to.iter().all(|(other, _)| other != id)).map(|(id, _)| Change::Lift(*id));
    lifted.chain(to.iter().filter(|it| !from.contains(it)).map(|(id, at)| Change::Touch(*id, at.truncate()))).collect()
}

pub(super) fn bind(api: &mut Api) {
    api.property("input.touches", "The fingers on the screen, in the order that they came down.", |state| {
        state.own::<Controls>().touches.clone()
    });
    let doc = "In a test, puts a finger on the screen or moves it or, with no position, lifts it.";
    api.function("test.touch", doc, ["id", "position"], |state, (id, position): (u32, Option<Vec2>)| {
        state.request(Request::Input(position.map_or(Change::Lift(id), |at| Change::Touch(id, at)).into()))
    });
}
