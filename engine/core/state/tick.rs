//! What enters the simulation with a tick, and what scripts ask of the program around it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::core::data::{DataError, Value};
use crate::core::input::Input;

/// What one tick brings from outside.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tick {
    /// What the player did.
    pub input: Input,
    /// The saves asked for in the tick before that could not be written, and why.
    pub failed_saves: BTreeMap<String, String>,
    /// Likewise a load.
    pub failed_load: Option<(String, String)>,
    /// The player's settings, or changes to them, as tables.
    pub settings: Vec<Value>,
    /// The signals that answer what scripts asked of the player's files, each with its data.
    pub answers: Vec<(String, Value)>,
}

impl Tick {
    /// Among the `failed_saves` of the first tick after a load, since this game did not write the saves that scripts
    /// are waiting for. No slot has this name.
    pub(crate) const LOADED: &str = "";
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Request {
    Save(String),
    Load(String),
    Quit,
    /// From a test, for the next tick.
    Input(Input),
    /// A change to the player's settings.
    Settings(Value),
    Ask(Question),
    /// For the store: a pack, a key and its value.
    Remember(String, String, Value),
    /// To the clipboard.
    Copy(String),
}

/// What a script wants to know of the player's files. A signal brings the answer in the next tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Question {
    Saves,
    Mods,
    Settings,
    Display,
}

impl Request {
    /// A slot's name is a file's name, so it is kept to what every system allows.
    pub(crate) fn slot(given: &Value) -> Result<String, DataError> {
        let name = match given {
            Value::Number(number) if number.fract() == 0.0 => number.to_string(),
            other => other.as_text().unwrap_or_default().to_lowercase(),
        };
        let allowed = |c: char| c.is_alphanumeric() || "_- ".contains(c);
        let fits = (1..=64).contains(&name.len()) && name.chars().all(allowed);
        fits.then_some(name)
            .ok_or_else(|| DataError::expected("a slot of up to 64 letters, digits, spaces, _ and -", given))
    }
}
