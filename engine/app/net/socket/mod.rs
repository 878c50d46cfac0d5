//! Sends and receives datagrams without waiting: by UDP or, in a browser, over a WebSocket to a relay.

#[cfg_attr(target_os = "emscripten", path = "web.rs")]
#[cfg_attr(not(target_os = "emscripten"), path = "udp.rs")]
mod transport;

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use super::datagram::{Datagram, MAX_BYTES};
use crate::core::random::Random;
use transport::Transport;

pub(crate) const DEFAULT_PORT: u16 = 24680;
/// The most datagrams that are read in one frame, so that a flood cannot stop the game.
const MAX_READS: usize = 2048;
/// What IPv4 and UDP add to each.
const HEADERS: u64 = 28;

/// Makes a connection worse than it is, to try a game on a bad one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Line {
    /// Seconds added to each round trip.
    pub delay: f64,
    /// The most seconds by which a round trip is longer or shorter than that.
    pub jitter: f64,
    /// The share of datagrams that is lost in each direction, from 0 to 1.
    pub loss: f64,
}

/// A port alone stands for that port of every IPv4 address.
pub(crate) fn listening_address(text: &str) -> Result<SocketAddr, String> {
    let of_port = |port| SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), port);
    let address = text.trim().parse().map(of_port).or_else(|_| text.trim().parse());
    address
        .map_err(|_| format!("expected a port such as {DEFAULT_PORT}, or an address such as 127.0.0.1:{DEFAULT_PORT}"))
}

pub(crate) struct Socket {
    transport: Transport,
    line: Line,
    random: Random,
    now: f64,
    /// What the line holds back on the way out and in, by the microsecond that it is due and its number.
    held: [BTreeMap<(u64, u64), Addressed>; 2],
    count: u64,
    /// The bytes sent and received, with their headers.
    pub traffic: [u64; 2],
}

type Addressed = (SocketAddr, Vec<u8>);

impl Socket {
    /// Returns the address of `peer` too. With no `own` address, it hears only that peer.
    pub(crate) fn open(
        own: Option<SocketAddr>,
        peer: Option<&str>,
        line: Line,
    ) -> Result<(Socket, Option<SocketAddr>), String> {
        let ((transport, peer), (held, traffic)) = (Transport::open(own, peer)?, Default::default());
        Ok((Socket { transport, line, random: Random::new(1), now: 0.0, held, count: 0, traffic }, peer))
    }

    pub(crate) fn address(&self) -> Option<SocketAddr> {
        self.transport.address()
    }

    fn hold(&mut self, way: usize, datagram: Addressed) {
        self.traffic[way] += datagram.1.len() as u64 + HEADERS;
        let Line { delay, jitter, loss } = self.line;
        let due = self.now + (delay + jitter * (2.0 * self.random.fraction() - 1.0)).max(0.0) / 2.0;
        self.count += 1;
        if self.random.fraction() >= loss {
            self.held[way].insert(((due * 1e6) as u64, self.count), datagram);
        }
    }

    fn release(&mut self, way: usize) -> Vec<Addressed> {
        let later = self.held[way].split_off(&((self.now * 1e6) as u64, u64::MAX));
        std::mem::replace(&mut self.held[way], later).into_values().collect()
    }

    fn send_due(&mut self) {
        self.release(0).into_iter().for_each(|(to, bytes)| self.transport.send(to, &bytes));
    }

    pub(crate) fn send(&mut self, to: SocketAddr, datagram: &Datagram) {
        self.hold(0, (to, datagram.to_bytes()));
        self.send_due();
    }

    /// What has come, now that so many more seconds have passed.
    pub(crate) fn receive(&mut self, seconds: f64) -> Vec<Addressed> {
        let mut buffer = [0; MAX_BYTES + 1];
        for _ in 0..MAX_READS {
            let Some((length, from)) = self.transport.receive(&mut buffer) else { break };
            self.hold(1, (from, buffer[..length].to_vec()));
        }
        self.now += seconds;
        self.send_due();
        self.release(1)
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.now += 1e3;
        self.send_due();
    }
}
