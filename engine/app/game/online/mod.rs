//! A game that is played over a network.
//!
//! The host runs the game as it would alone, and never rolls back. It puts each guest's input into the tick that the
//! guest meant it for, and tells every guest each step that it takes. So saving, rewinding, the console and the editor
//! all work there as ever. A guest runs ahead of the host by a round trip, so that its input arrives in time. It guesses
//! that the others do nothing new, and rolls back when the host says otherwise.

mod divergence;
mod effects;
mod following;
mod hosting;
mod joining;
mod pace;
mod prediction;
mod smoothing;

use std::net::SocketAddr;

pub(super) use divergence::first_difference;
pub(super) use hosting::Hosting;
pub use joining::GuestStatistics;
pub(super) use joining::Joining;

use super::Game;
use crate::app::net::{self, Code, Line, OnlineStatus, Standing};
use crate::core::IS_WEB;
use crate::core::data::{Data, Diagnostic, Value};
use crate::core::state::{Lobby, Question};

/// Whether a game opens online. Nothing listens or connects unless this or a lobby menu says so.
#[derive(Clone, Debug, Default)]
pub struct Network {
    /// To host or to join, from the start.
    pub role: Option<Role>,
    /// What guests must know. A host makes one up if there is none.
    pub code: Option<Code>,
    /// In place of the one in `pack.toml`.
    pub relay: Option<String>,
    /// Fetch the host's packs without asking.
    pub fetches: bool,
    /// When a guest's game with its host is over, its own ends too. Otherwise it starts afresh.
    pub ends_with_host: bool,
    /// The share of a tick's time that a guest may spend on a rollback; by default 0.6. What does not fit into that is
    /// not predicted, and shows as input delay.
    pub rollback_share: Option<f64>,
    /// A worse connection than the real one.
    pub line: Line,
}

/// Which end of a game this is.
#[derive(Clone, Debug)]
pub enum Role {
    /// Listens there. With no address, it hosts through the game's relay or, without one, on the usual port.
    Host(Option<SocketAddr>),
    /// Joins the host or relay at that address, or else the game's relay.
    Guest(Option<String>),
}

impl Game {
    /// Sends and receives. A game that is online needs this in every frame, with the seconds since the last.
    pub fn exchange(&mut self, seconds: f64) {
        // After a stall here, the others are not to blame for the silence.
        let seconds = seconds.clamp(0.0, 1.0);
        self.hear_guests(seconds);
        self.hear_host(seconds);
    }

    /// Whether it hosts, or has joined a host or is trying to.
    pub fn is_online(&self) -> bool {
        self.hosting.is_some() || self.joining.is_some()
    }

    fn relay(&self) -> Option<String> {
        let manifest = self.manifest();
        let own = manifest.web_relay.clone().filter(|_| IS_WEB).or_else(|| manifest.relay.clone());
        self.options.network.relay.clone().or(own)
    }

    pub(super) fn go_online(&mut self, role: Role, code: Option<Code>) -> Result<(), String> {
        match role {
            Role::Host(Some(address)) => self.host(Some(address), self.options.network.relay.clone(), code),
            Role::Host(None) => {
                let usual = || net::listening_address(&net::DEFAULT_PORT.to_string()).ok();
                self.host(self.relay().is_none().then(usual).flatten(), self.relay(), code)
            }
            Role::Guest(address) => {
                let address =
                    address.or_else(|| self.relay()).ok_or("give the host's address; this game has no relay")?;
                self.join(&address, &code.ok_or("give the code that the host shows")?)
            }
        }
    }

    pub(super) fn serve_lobby(&mut self, wish: Lobby) {
        let outcome = match wish {
            Lobby::Close => {
                self.close_network();
                Ok(())
            }
            _ if self.is_online() => Ok(()),
            _ if self.latest.with_tests => Err("a test cannot go online".to_owned()),
            _ if !self.was_pressed => Err("a game goes online only in answer to a press of player 1's".to_owned()),
            Lobby::Host => self.go_online(Role::Host(None), self.options.network.code.clone()),
            Lobby::Join { code, address } => self.go_online(Role::Guest(address), code.parse().ok()),
        };
        self.tell_lobby(outcome.err());
    }

    pub(super) fn close_network(&mut self) {
        self.hosting.take().inspect(|hosting| hosting.machines().for_each(|machine| self.seats.vacate(machine)));
        self.joining = None;
    }

    /// Sends "online_changed" in the next tick.
    fn tell_lobby(&mut self, problem: Option<String>) {
        problem.iter().for_each(|why| self.log.report(Diagnostic::warning(why)));
        self.online_problem = problem;
        self.ask(0, Question::Online);
    }

    pub(super) fn online_status(&mut self) -> Value {
        let status = OnlineStatus {
            status: if self.joining.is_some() { Standing::Joining } else { Standing::Offline },
            has_relay: self.relay().is_some(),
            problem: self.online_problem.take(),
            ..OnlineStatus::default()
        };
        let Some(hosting) = &self.hosting else { return status.to_value() };
        let (code, port) = (hosting.listener.code.to_string(), hosting.listener.address.map(|it| it.port().into()));
        OnlineStatus { status: Standing::Hosting, code, port, ..status }.to_value()
    }

    /// Where a host listens, and its code.
    pub fn invitation(&self) -> Option<(Option<SocketAddr>, Code)> {
        self.hosting.as_ref().map(|hosting| (hosting.listener.address, hosting.listener.code.clone()))
    }
}
