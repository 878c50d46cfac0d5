//! Reads and shakes gamepads, through gilrs.

use std::collections::HashMap;

use gilrs::ev::filter::{Filter, axis_dpad_to_button};
use gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder};
use gilrs::{Axis, Button, EventType, GamepadId, Gilrs, GilrsBuilder};

use crate::app::window::Event;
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

/// Every gamepad that is plugged in.
pub(super) struct Gamepads {
    gilrs: Option<Gilrs>,
    /// Each one that shakes, and how hard. An effect stops when it is dropped.
    shaking: HashMap<GamepadId, (f32, Option<Effect>)>,
}

fn number_of(pad: GamepadId) -> u32 {
    usize::from(pad) as u32
}

impl Gamepads {
    pub(crate) fn open() -> Gamepads {
        // Its filters have a dead zone, and the game has its own.
        Gamepads { gilrs: GilrsBuilder::new().with_default_filters(false).build().ok(), shaking: HashMap::new() }
    }

    /// What happened since the last call.
    pub(crate) fn poll(&mut self) -> Vec<Event> {
        let (mut events, Some(gilrs)) = (Vec::new(), &mut self.gilrs) else { return Vec::new() };
        while let Some(gilrs::Event { id, event, .. }) = gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs) {
            let changes =
                levels(event).into_iter().filter_map(|(name, it)| Some(Change::level(Control::named(name)?, it)));
            events.extend(changes.map(|change| Event::Pad(number_of(id), change)));
            events.extend((event == EventType::Disconnected).then_some(Event::Unplugged(number_of(id))));
        }
        events
    }

    pub(crate) fn shake(&mut self, wanted: &[(Option<u32>, f32)]) {
        let Some(gilrs) = &mut self.gilrs else { return };
        for pad in Vec::from_iter(gilrs.gamepads().filter(|(_, it)| it.is_ff_supported()).map(|(pad, _)| pad)) {
            let strength =
                wanted.iter().find(|(of, _)| of.is_none_or(|it| it == number_of(pad))).map_or(0.0, |it| it.1);
            if self.shaking.get(&pad).map_or(0.0, |it| it.0) != strength {
                let kind = BaseEffectType::Strong { magnitude: (strength * f32::from(u16::MAX)) as u16 };
                let effect = EffectBuilder::new()
                    .add_effect(BaseEffect { kind, ..BaseEffect::default() })
                    .gamepads(&[pad])
                    .finish(gilrs);
                self.shaking.insert(pad, (strength, effect.ok().filter(|it| strength > 0.0 && it.play().is_ok())));
            }
        }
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
