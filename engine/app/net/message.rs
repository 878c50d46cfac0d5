//! What a host and a guest say to each other. Both run the same build, so this may change with any.
//!
//! A guest says `Hello`, is offered `Packs`, asks to `Fetch` what it lacks, and gets the `Files` and a `State`. From
//! then on it sends only its `Input`, and hears every step that the host takes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::packs::{FileChange, Offer};
use crate::core::input::{Input, Player};
use crate::core::state::{Preferences, Tick};
use crate::simulation::{Dump, SavedState};

/// Two programs can play together only if this is the same.
pub const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("TALLOW_SOURCE"), ".", env!("TALLOW_BUILD"));

/// What the players at a guest's machine did, each after the index of their seat.
pub(crate) type Seated = Vec<(u8, Input)>;

#[derive(Serialize, Deserialize)]
pub enum ToHost {
    /// This and [`ToGuest::Dismissed`] stay first and as they are, so that other builds can be told why not.
    Hello {
        build: String,
        game: String,
        token: [u8; 16],
    },
    /// A bit for each file of the offers.
    Fetch(Vec<u8>),
    /// For that tick or, if it has passed, for the next.
    Input(u64, Seated),
    /// The guest's hash of that tick is not the host's.
    Diverged(u64),
    Bye,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum ToGuest {
    /// Why, to follow "you" or "the guest".
    Dismissed(String),
    Ended,
    Packs(Vec<Offer>),
    Files(Vec<FileChange>),
    State(Box<Arrival>),
    Tick(Confirmed),
    /// As [`Arrival::versions`].
    Reload(Vec<Vec<FileChange>>),
    Console(String),
    /// The host's state after the tick that diverged, if it still has that.
    Evidence(Option<Dump>),
}

/// A state that no step leads to: for a newcomer, after a load or a rewind, or to heal a divergence.
#[derive(Serialize, Deserialize)]
pub(crate) struct Arrival {
    /// The versions of the files that lead to its own, in order, since a broken file plays as it last loaded.
    pub versions: Vec<Vec<FileChange>>,
    pub state: SavedState,
    pub preferences: Preferences,
    /// The guest's number in [`Seat::machine`](crate::core::input::Seat::machine).
    pub machine: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Confirmed {
    /// Left out where it brings nothing.
    rest: Option<Box<Tick>>,
    others: BTreeMap<Player, Input>,
    /// Part of the hash after it. A tick that no machine could repeat has none.
    pub hash: Option<[u8; 4]>,
    /// How many more of this guest's inputs it has used.
    pub taken: usize,
}

impl Confirmed {
    pub(crate) fn new(tick: &Tick, hash: Option<u64>) -> Confirmed {
        let rest = Tick { others: BTreeMap::new(), ..tick.clone() };
        let rest = (rest != Tick::default()).then(|| Box::new(rest));
        Confirmed { rest, others: tick.others.clone(), hash: hash.map(Confirmed::short), taken: 0 }
    }

    pub(crate) fn short(hash: u64) -> [u8; 4] {
        (hash as u32).to_le_bytes()
    }

    pub(crate) fn tick(&self) -> Tick {
        Tick { others: self.others.clone(), ..self.rest.as_deref().cloned().unwrap_or_default() }
    }
}

impl ToHost {
    pub(crate) fn is_urgent(&self) -> bool {
        if let ToHost::Input(_, seated) = self { seated.iter().any(|(_, input)| input.has_presses()) } else { true }
    }
}

impl ToGuest {
    pub(crate) fn is_urgent(&self) -> bool {
        let ToGuest::Tick(Confirmed { rest, others, .. }) = self else { return true };
        rest.iter().map(|rest| &rest.input).chain(others.values()).any(Input::has_presses)
    }
}
