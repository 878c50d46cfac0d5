//! Players' numbers, and where players sit.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::core::data::{Data, DataError, Kind, Value};

/// A player's number, from 1 to [`Player::MAX`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Player(u8);

impl Player {
    /// The one who is always there: at the machine that the game runs on or, online, at the host.
    pub const FIRST: Player = Player(1);
    /// The most players in a game.
    pub const MAX: u8 = 8;

    /// Every number, in order.
    pub fn all() -> impl Iterator<Item = Player> + Clone {
        (1..=Player::MAX).map(Player)
    }

    /// From 1.
    pub fn number(self) -> u8 {
        self.0
    }
}

impl Default for Player {
    fn default() -> Player {
        Player::FIRST
    }
}

impl fmt::Display for Player {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "player {}", self.0)
    }
}

impl TryFrom<u8> for Player {
    type Error = DataError;

    fn try_from(number: u8) -> Result<Player, DataError> {
        Player::from_value(&Value::Number(number.into()))
    }
}

impl Data for Player {
    fn kind() -> Kind {
        Kind::Integer
    }

    fn to_value(&self) -> Value {
        Value::Number(self.0.into())
    }

    fn from_value(value: &Value) -> Result<Player, DataError> {
        let found = Player::all().find(|player| player.to_value() == *value);
        found.ok_or_else(|| DataError::expected(format_args!("a player's number, from 1 to {}", Player::MAX), value))
    }
}

/// A place at a machine. Whoever comes back to one gets the number that they had.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Seat {
    /// 0 for the one that runs the game, or hosts it.
    pub machine: u64,
    /// From 0, in the order that its players came.
    pub index: u8,
}

impl Seat {
    /// At the machine that runs the game.
    pub fn local(index: u8) -> Seat {
        Seat { machine: 0, index }
    }
}
