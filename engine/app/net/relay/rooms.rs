//! Who is in which room of a relay, and so where each datagram goes.

use std::borrow::Cow;
use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};

use crate::app::net::datagram::{Datagram, Room, Verdict};
use crate::app::net::{Allowance, LinkId};

/// Seconds after which a silent host or guest is forgotten.
const PATIENCE: f64 = 15.0;
const GUESTS_A_ROOM: usize = 32;
/// A proxy on this machine may have more.
const ROOMS_AN_ADDRESS: usize = 16;
/// Bytes a second.
const FROM_HOST: f64 = 4e6;
const FROM_GUEST: f64 = 128e3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Endpoint {
    Udp(SocketAddr),
    /// With the number of its connection.
    Browser(IpAddr, usize),
}

impl Endpoint {
    fn ip(self) -> IpAddr {
        match self {
            Endpoint::Udp(address) => address.ip(),
            Endpoint::Browser(ip, _) => ip,
        }
    }
}

struct Member {
    endpoint: Endpoint,
    silence: f64,
    allowance: Allowance,
}

impl Member {
    fn new(endpoint: Endpoint, rate: f64) -> Member {
        Member { endpoint, silence: 0.0, allowance: Allowance::new(rate, 2.0 * rate) }
    }

    /// Returns whether it may send so much.
    fn sends(&mut self, bytes: &[u8]) -> bool {
        self.silence = 0.0;
        self.allowance.spend(bytes.len() + 64)
    }

    /// Returns whether it is still there.
    fn pass_time(&mut self, seconds: f64) -> bool {
        self.allowance.pass_time(seconds);
        self.silence += seconds;
        self.silence < PATIENCE
    }
}

struct Members {
    host: Member,
    guests: HashMap<LinkId, Member>,
}

pub struct Rooms {
    all: HashMap<Room, Members>,
    by_host: HashMap<Endpoint, Room>,
    limit: usize,
}

impl Rooms {
    pub fn new(limit: usize) -> Rooms {
        Rooms { all: HashMap::new(), by_host: HashMap::new(), limit }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn pass_time(&mut self, seconds: f64) {
        self.all.retain(|_, members| {
            members.guests.retain(|_, guest| guest.pass_time(seconds));
            members.host.pass_time(seconds) || self.by_host.remove(&members.host.endpoint).is_none()
        });
    }

    /// What to send where. It is never longer than what came.
    pub fn route<'a>(&mut self, from: Endpoint, bytes: &'a [u8]) -> Option<(Endpoint, Cow<'a, [u8]>)> {
        let answer = |verdict| Some((from, Datagram::Verdict(verdict).to_bytes().into()));
        match Datagram::read(bytes)? {
            Datagram::ToHost(room, id, _) => {
                let Some(Members { host, guests }) = self.all.get_mut(&room) else {
                    return answer(Verdict::NoSuchRoom);
                };
                if guests.len() >= GUESTS_A_ROOM && !guests.contains_key(&id) {
                    return answer(Verdict::Full);
                }
                let guest = guests.entry(id).or_insert_with(|| Member::new(from, FROM_GUEST));
                guest.endpoint = from;
                guest.sends(bytes).then_some((host.endpoint, bytes.into()))
            }
            Datagram::ToGuest(id, _) => {
                let Members { host, guests } = self.all.get_mut(self.by_host.get(&from)?)?;
                host.sends(bytes).then_some((guests.get(&id)?.endpoint, bytes.into()))
            }
            Datagram::Open(room) => answer(self.open(from, room)),
            Datagram::Close(room) => {
                (self.by_host.get(&from) == Some(&room)).then(|| (self.by_host.remove(&from), self.all.remove(&room)));
                None
            }
            Datagram::Verdict(_) => None,
        }
    }

    fn open(&mut self, from: Endpoint, room: Room) -> Verdict {
        match self.all.get_mut(&room) {
            Some(members) if members.host.endpoint == from => members.host.silence = 0.0,
            Some(_) => return Verdict::Taken,
            None => {
                let neighbours = self.by_host.keys().filter(|it| it.ip() == from.ip() && !from.ip().is_loopback());
                if self.all.len() >= self.limit
                    || self.by_host.contains_key(&from)
                    || neighbours.count() >= ROOMS_AN_ADDRESS
                {
                    return Verdict::Full;
                }
                self.by_host.insert(from, room);
                self.all.insert(room, Members { host: Member::new(from, FROM_HOST), guests: HashMap::new() });
            }
        }
        Verdict::Opened
    }
}
