//! The names and codes of keys, buttons and axes.

use serde::{Deserialize, Serialize};

use crate::core::data::{Data, DataError, Kind, Value};

/// A key, a button, or one direction of a stick or the wheel. Its level is from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Control(u16);

/// Runs of names, each with the code of its first. Replays hold these codes, so none may ever change. Those of the
/// keys are their USB usage numbers.
#[rustfmt::skip]
const CODES: &[(u16, &[&str])] = &[
    (4, &[
        "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o", "p", "q", "r", "s", "t", "u", "v",
        "w", "x", "y", "z", "1", "2", "3", "4", "5", "6", "7", "8", "9", "0",
        "enter", "escape", "backspace", "tab", "space", "minus", "equal", "left_bracket", "right_bracket", "backslash",
    ]),
    (51, &[
        "semicolon", "apostrophe", "backquote", "comma", "period", "slash", "caps_lock",
        "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12", "print_screen", "scroll_lock",
        "pause", "insert", "home", "page_up", "delete", "end", "page_down", "right", "left", "down", "up",
        "num_lock", "keypad_divide", "keypad_multiply", "keypad_minus", "keypad_plus", "keypad_enter",
        "keypad_1", "keypad_2", "keypad_3", "keypad_4", "keypad_5", "keypad_6", "keypad_7", "keypad_8", "keypad_9",
        "keypad_0", "keypad_period",
    ]),
    (224, &[
        "left_ctrl", "left_shift", "left_alt", "left_super", "right_ctrl", "right_shift", "right_alt", "right_super",
    ]),
    (MOUSE, &["mouse_left", "mouse_right", "mouse_middle"]),
    (WHEEL, &["wheel_up", "wheel_down"]),
    (288, &[
        "pad_a", "pad_b", "pad_x", "pad_y", "pad_up", "pad_down", "pad_left", "pad_right", "pad_select", "pad_start",
        "left_bumper", "right_bumper", "left_trigger", "right_trigger", "left_stick_click", "right_stick_click",
    ]),
    (STICKS, &[
        "left_stick_left", "left_stick_right", "left_stick_down", "left_stick_up",
        "right_stick_left", "right_stick_right", "right_stick_down", "right_stick_up",
    ]),
];
const MOUSE: u16 = 256;
const WHEEL: u16 = 272;
/// A multiple of 4, so that a direction's code tells its stick.
const STICKS: u16 = 320;

/// Other names that people write.
const ALIASES: &[(&str, &[&str])] = &[
    ("shift", &["left_shift", "right_shift"]),
    ("ctrl", &["left_ctrl", "right_ctrl"]),
    ("alt", &["left_alt", "right_alt"]),
    ("esc", &["escape"]),
    ("return", &["enter"]),
];

const RESERVED: &[&str] = &["f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12", "backquote"];

/// The most controls that one action may have.
const MAX_BINDINGS: usize = 32;

impl Control {
    pub(crate) const WHEEL_UP: Control = Control(WHEEL);
    pub(crate) const WHEEL_DOWN: Control = Control(WHEEL + 1);

    pub(crate) fn is_of_gamepad(self) -> bool {
        self.0 > Control::WHEEL_DOWN.0
    }

    pub(crate) fn is_of_keyboard(self) -> bool {
        self.0 < MOUSE
    }

    /// Whether it is a key to the right of 6, Y, H and N.
    pub(crate) fn is_of_right_half(self) -> bool {
        const LEFT: [&str; 4] = ["escape", "tab", "space", "caps_lock"];
        match self.name() {
            _ if !self.is_of_keyboard() => false,
            name if name.len() == 1 => "7890uiopjklm".contains(name),
            name if name.starts_with('f') => false,
            "left_bracket" => true,
            name => !name.starts_with("left_") && !LEFT.contains(&name),
        }
    }

    /// Whether it is one of the mouse's buttons.
    pub(crate) fn is_of_mouse(self) -> bool {
        (MOUSE..WHEEL).contains(&self.0)
    }

    /// Every key, button and direction.
    pub fn all() -> impl Iterator<Item = Control> {
        CODES.iter().flat_map(|(first, names)| (*first..).take(names.len()).map(Control))
    }

    /// By its exact name.
    pub fn named(name: &str) -> Option<Control> {
        CODES.iter().find_map(|(first, names)| Some(Control(first + names.iter().position(|it| *it == name)? as u16)))
    }

    /// Empty for a code from a later version's replay.
    pub fn name(self) -> &'static str {
        CODES.iter().find_map(|(first, names)| names.get(usize::from(self.0.checked_sub(*first)?))).unwrap_or(&"")
    }

    /// Whether the engine keeps this key for itself.
    pub fn is_reserved(self) -> bool {
        RESERVED.contains(&self.name())
    }

    /// Left, right, down and up of the stick that this is a direction of.
    pub(crate) fn stick(self) -> Option<[Control; 4]> {
        (STICKS..STICKS + 8).contains(&self.0).then(|| [0, 1, 2, 3].map(|direction| Control(self.0 & !3 | direction)))
    }
}

/// The controls of one action, written as a name or a list of names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bindings(pub Vec<Control>);

impl Bindings {
    /// What a name stands for, as someone typed it: "Left Shift" is one control, and "shift" two.
    pub(crate) fn typed(typed: &str) -> Option<Bindings> {
        let name = typed.trim().to_lowercase().replace([' ', '-'], "_");
        let alias = ALIASES.iter().find(|(alias, _)| *alias == name);
        let own = [name.as_str()];
        let names = alias.map_or(own.as_slice(), |(_, names)| names);
        names.iter().map(|name| Control::named(name)).collect::<Option<_>>().map(Bindings)
    }

    fn one(value: &Value) -> Result<Bindings, DataError> {
        let name = match value {
            Value::Text(name) => name.clone(),
            Value::Number(digit) => digit.to_string(),
            _ => return Err(DataError::expected("the name of a key or button, or a list of them", value)),
        };
        let known = Control::all().filter(|control| !control.is_reserved()).map(Control::name);
        let bindings = Bindings::typed(&name).ok_or_else(|| DataError::unknown("key or button", &name, known))?;
        if bindings.0.iter().any(|control| control.is_reserved()) {
            return Err(DataError::new(format!("the engine keeps {value} for itself, as it does F5 to F12 and `")));
        }
        Ok(bindings)
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|control| control.name().to_owned()).collect()
    }
}

impl Data for Bindings {
    fn kind() -> Kind {
        Kind::Either(vec![Kind::Text, Vec::<String>::kind()])
    }

    fn to_value(&self) -> Value {
        self.names().to_value()
    }

    fn from_value(value: &Value) -> Result<Self, DataError> {
        let Ok(items) = Vec::<Value>::from_value(value) else { return Bindings::one(value) };
        let mut controls = Vec::new();
        for (item, place) in items.iter().zip(1..) {
            controls.extend(Bindings::one(item).map_err(|error| error.at(place))?.0);
            if controls.len() > MAX_BINDINGS {
                return Err(DataError::expected(format_args!("at most {MAX_BINDINGS} keys and buttons"), value));
            }
        }
        Ok(Bindings(controls))
    }
}
