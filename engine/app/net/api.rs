//! The `online` library of Lua, for a lobby menu. It asks the program to host or to join, and gives scripts no socket.

use super::Code;
use crate::core::data::DataError;
use crate::core::input::Player;
use crate::core::state::{Lobby, Question, Registry, Request, State};

const MAX_ADDRESS: usize = 255;

crate::choice! {
    pub(crate) enum Standing { Offline = "offline", Hosting = "hosting", Joining = "joining" }
}

crate::record! {
    /// What the signal "online_changed" brings.
    pub(crate) struct OnlineStatus {
        /// Once a guest has joined, its scripts are the host's, so there is no value for that.
        status: Standing = Standing::Offline,
        /// What guests need to join.
        code: String = String::new(),
        /// The port that a host without a relay listens on.
        port: Option<u32> = None,
        /// Whether the game has a `relay`, so that a guest needs no address.
        has_relay: bool = false,
        /// Why the last attempt failed, in English.
        problem: Option<String> = None,
    }
}

fn ask(state: &mut State, what: Lobby) -> Result<(), DataError> {
    match &state.calling_mod {
        Some(name) => {
            Err(DataError::new(format!("the mod {name} may not host or join; it can show the standard lobby")))
        }
        None => state.as_player_mut(Player::FIRST, |state| state.request(Request::Online(what))),
    }
}

pub(crate) fn register(registry: &mut Registry) {
    let api = registry.api();
    api.table::<OnlineStatus>();
    let doc = "Opens the game to guests. It works only in a tick in which player 1 pressed something.";
    api.function("online.host", doc, [], |state, ()| ask(state, Lobby::Host)).needs_caller = true;
    let doc = "Leaves this game for the one with that code, at an address or the game's relay. It needs a press too.";
    api.function("online.join", doc, ["code", "address"], |state, (code, address): (String, Option<String>)| {
        code.parse::<Code>().map_err(|why| DataError::new(why).at("code"))?;
        if address.as_ref().is_some_and(|it| it.len() > MAX_ADDRESS) {
            return Err(DataError::new(format!("may have {MAX_ADDRESS} bytes")).at("address"));
        }
        ask(state, Lobby::Join { code, address: address.filter(|it| !it.trim().is_empty()) })
    })
    .needs_caller = true;
    api.function("online.close", "Stops hosting, or trying to join.", [], |state, ()| ask(state, Lobby::Close))
        .needs_caller = true;
    let doc = "Asks for the signal \"online_changed\", which also comes by itself.";
    api.function("online.read", doc, [], |state, ()| state.request(Request::Ask(Question::Online)));
}
