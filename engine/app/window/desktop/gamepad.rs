//! Reads gamepads, through gilrs.

use gilrs::ev::filter::{Filter, axis_dpad_to_button};
use gilrs::{Axis, Button, EventType, Gilrs, GilrsBuilder};

use crate::core::input::{Change, Control};

#[rustfmt::skip]
const BUTTONS: [(Button, &str); 16] = [
    (Button::South, "pad_a"), (Button::East, "pad_b"), (Button::West, "pad_x"), (Button::North, "pad_y"),
    (Button::DPadUp, "pad_up"), (Button::DPadDown, "pad_down"),
    (Button::DPadLeft, "pad_left"), (Button::DPadRight, "pad_right"),
    (Button::Select, "pad_select"), (Button::Start, "pad_start"),
    (Button::LeftTrigger, "left_bumper"), (Button::RightTrigger, "right_bumper"),
    (Button::LeftTrigger2, "left_trigger"), (Button::RightTrigger2, "right_trigger"),
    (Button::LeftThumb, "left_stick_click"), (Button::RightThumb, "right_stick_click"),
];

/// Each axis with its negative and its positive direction.
const AXES: [(Axis, &str, &str); 4] = [
    (Axis::LeftStickX, "left_stick_left", "left_stick_right"),
    (Axis::LeftStickY, "left_stick_down", "left_stick_up"),
    (Axis::RightStickX, "right_stick_left", "right_stick_right"),
    (Axis::RightStickY, "right_stick_down", "right_stick_up"),
];

/// Every gamepad that is plugged in, acting as one.
pub(super) struct Gamepads(Option<Gilrs>);

impl Gamepads {
    pub(crate) fn open() -> Gamepads {
        // Its filters have a dead zone, and the game has its own.
        Gamepads(GilrsBuilder::new().with_default_filters(false).build().ok())
    }

    /// What happened since the last call.
    pub(crate) fn poll(&mut self) -> Vec<Change> {
        let Some(gilrs) = &mut self.0 else { return Vec::new() };
        let events = std::iter::from_fn(|| gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs));
        let levels = events.flat_map(|event| levels(event.event));
        levels.filter_map(|(name, level)| Some(Change::level(Control::named(name)?, level))).collect()
    }
}

fn levels(event: EventType) -> Vec<(&'static str, f32)> {
    match event {
        EventType::ButtonChanged(button, level, _) => {
            BUTTONS.iter().filter(|(known, _)| *known == button).map(|(_, name)| (*name, level)).collect()
        }
        EventType::AxisChanged(axis, level, _) => (AXES.iter().filter(|(known, ..)| *known == axis))
            .flat_map(|(_, negative, positive)| [(*negative, -level), (*positive, level)])
            .collect(),
        EventType::Disconnected => {
            let directions = AXES.iter().flat_map(|(_, negative, positive)| [*negative, *positive]);
            BUTTONS.iter().map(|(_, name)| *name).chain(directions).map(|name| (name, 0.0)).collect()
        }
        _ => Vec::new(),
    }
}
