//! What enters the simulation with a tick, and what scripts ask of the program around it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::core::data::{DataError, Value};
use crate::core::input::{Input, Player};

/// What one tick brings from outside.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tick {
    /// What player 1 did.
    pub input: Input,
    /// What the other players did. A replay has this beside the rest, and only where there is any.
    #[serde(skip)]
    pub others: BTreeMap<Player, Input>,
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

    /// What one player did.
    pub fn input_of(&self, player: Player) -> &Input {
        const NOTHING: &Input = &Input::NONE;
        if player == Player::FIRST { &self.input } else { self.others.get(&player).unwrap_or(NOTHING) }
    }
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
    /// The player gives up their seat.
    Leave,
    Online(Lobby),
    /// One that was made on behalf of a player after the first.
    For(Player, Box<Request>),
}

/// What a lobby menu can ask for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Lobby {
    Host,
    Join { code: String, address: Option<String> },
    Close,
}

/// What a script wants to know of the player's files. A signal brings the answer in the next tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Question {
    Saves,
    Mods,
    Settings,
    Display,
    Online,
}

impl Request {
    pub(crate) fn with_player(&self) -> (Player, &Request) {
        if let Request::For(player, request) = self { (*player, request) } else { (Player::FIRST, self) }
    }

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
