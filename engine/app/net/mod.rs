//! Carries messages between a host and its guests, and knows nothing of how a game is run.
//!
//! From the bottom up: a [`Socket`](socket::Socket) moves [datagrams](datagram::Datagram), which a relay can route and
//! cannot read. A [handshake] turns the join [`Code`] into keys. A [`Link`](link::Link) then delivers [messages](message)
//! in order. Nothing here blocks or reads a clock: the caller says how much time has passed.

mod api;
mod caller;
mod code;
#[doc(hidden)]
pub(crate) mod datagram;
#[doc(hidden)]
pub(crate) mod handshake;
#[doc(hidden)]
pub(crate) mod link;
mod listener;
#[doc(hidden)]
pub(crate) mod message;
pub(crate) mod packs;
#[cfg(not(target_os = "emscripten"))]
#[doc(hidden)]
pub(crate) mod relay;
mod socket;

pub(crate) use api::{OnlineStatus, Standing, register};
pub(crate) use caller::Caller;
pub use code::Code;
pub(crate) use datagram::LinkId;
pub(crate) use listener::{Listener, News};
pub use socket::Line;
pub(crate) use socket::{DEFAULT_PORT, listening_address};

/// Bytes that nobody can guess.
pub(crate) fn secret<const N: usize>() -> Result<[u8; N], String> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map(|()| bytes).map_err(|error| format!("the system gives no random numbers: {error}"))
}

/// Lets something through at a steady rate, and in bursts of a limited size.
pub(crate) struct Allowance {
    rate: f64,
    burst: f64,
    left: f64,
}

impl Allowance {
    pub(crate) fn new(a_second: f64, burst: f64) -> Allowance {
        Allowance { rate: a_second, burst, left: burst }
    }

    pub(crate) fn pass_time(&mut self, seconds: f64) {
        self.left = (self.left + self.rate * seconds).min(self.burst);
    }

    /// Returns whether there was that much left.
    pub(crate) fn spend(&mut self, amount: usize) -> bool {
        let is_allowed = self.left >= amount as f64;
        self.left -= if is_allowed { amount as f64 } else { 0.0 };
        is_allowed
    }
}
