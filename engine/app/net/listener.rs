//! The host's end of the network: it lets in those who know the code, and keeps a link to each.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use super::datagram::{Body, Datagram, Verdict};
use super::handshake::Challenge;
use super::link::{End, Fault, Link};
use super::message::{ToGuest, ToHost};
use super::socket::Socket;
use super::{Allowance, Code, Line, LinkId};

/// The most handshakes under way, and the most links.
const MAX_STRANGERS: usize = 16;
const MAX_PEERS: usize = 16;
/// Each handshake is one guess at the code.
const HANDSHAKES_A_SECOND: f64 = 5.0;
const HANDSHAKE_SECONDS: f64 = 5.0;
/// How long a dismissed guest is still told why.
const LINGER_SECONDS: f64 = 2.0;
const RELAY_PATIENCE: f64 = 10.0;

pub(crate) enum News {
    Message(LinkId, ToHost),
    /// The guest is to be [dismissed](Listener::dismiss).
    Fault(LinkId, Fault),
    /// The relay has opened the room, or why it has none.
    Relay(Result<(), &'static str>),
}

struct Peer {
    link: Link,
    address: SocketAddr,
    /// Once it is dismissed.
    seconds_left: Option<f64>,
}

struct Relay {
    address: SocketAddr,
    /// Seconds until it is asked again, and since it last answered.
    wait: f64,
    silence: f64,
    told: Option<Result<(), &'static str>>,
}

pub(crate) struct Listener {
    socket: Socket,
    pub code: Code,
    /// Where guests reach it without a relay.
    pub address: Option<SocketAddr>,
    relay: Option<Relay>,
    /// Each with its age.
    strangers: BTreeMap<LinkId, (Challenge, f64)>,
    handshakes: Allowance,
    peers: BTreeMap<LinkId, Peer>,
}

impl Listener {
    pub(crate) fn open(
        own: Option<SocketAddr>,
        relay: Option<&str>,
        code: Code,
        line: Line,
    ) -> Result<Listener, String> {
        let (socket, relay) = Socket::open(own, relay, line)?;
        Ok(Listener {
            address: own.and(socket.address()),
            socket,
            code,
            relay: relay.map(|address| Relay { address, wait: 0.0, silence: 0.0, told: None }),
            strangers: BTreeMap::new(),
            handshakes: Allowance::new(HANDSHAKES_A_SECOND, MAX_STRANGERS as f64),
            peers: BTreeMap::new(),
        })
    }

    pub(crate) fn poll(&mut self, seconds: f64) -> Vec<News> {
        self.handshakes.pass_time(seconds);
        self.strangers.values_mut().for_each(|(_, age)| *age += seconds);
        self.strangers.retain(|_, (_, age)| *age < HANDSHAKE_SECONDS);
        for peer in self.peers.values_mut() {
            peer.link.pass_time(seconds);
            peer.seconds_left = peer.seconds_left.map(|left| left - seconds);
        }
        self.peers.retain(|_, peer| peer.seconds_left.is_none_or(|left| left > 0.0));

        let mut verdict = None;
        for (from, bytes) in self.socket.receive(seconds) {
            match Datagram::read(&bytes) {
                Some(Datagram::ToHost(_, id, body)) => self.take(from, id, body),
                Some(Datagram::Verdict(it)) if self.relay.as_ref().is_some_and(|it| it.address == from) => {
                    verdict = Some(it);
                }
                _ => {}
            }
        }
        let mut news = Vec::from_iter(self.keep_room(seconds, verdict));
        for (&id, peer) in &mut self.peers {
            let mut heard = Vec::from_iter(std::iter::from_fn(|| peer.link.receive()).map(|it| News::Message(id, it)));
            heard.extend(peer.link.fault().map(|fault| News::Fault(id, fault)));
            news.extend(heard.into_iter().filter(|_| peer.seconds_left.is_none()));
        }
        news
    }

    fn keep_room(&mut self, seconds: f64, verdict: Option<Verdict>) -> Option<News> {
        let relay = self.relay.as_mut()?;
        (relay.wait, relay.silence) =
            (relay.wait - seconds, if verdict.is_some() { 0.0 } else { relay.silence + seconds });
        if relay.wait <= 0.0 {
            relay.wait = if relay.told.is_some() { 1.0 } else { 0.2 };
            self.socket.send(relay.address, &Datagram::Open(self.code.room()));
        }
        let now = match verdict {
            Some(Verdict::Opened) => Ok(()),
            Some(Verdict::Taken) => Err("has another game with this code"),
            Some(_) => Err("is full"),
            None => Err((relay.silence > RELAY_PATIENCE).then_some("does not answer")?),
        };
        (relay.told.replace(now) != Some(now)).then_some(News::Relay(now))
    }

    fn take(&mut self, from: SocketAddr, id: LinkId, body: Body) {
        match (body, self.peers.get_mut(&id)) {
            // A router may give the guest another port.
            (Body::Sealed { nonce, bytes }, Some(peer)) => {
                _ = peer.link.open(nonce, bytes).then(|| peer.address = from)
            }
            (Body::Hello { pake, padding }, None) if Challenge::is_hello(padding) => {
                if !self.strangers.contains_key(&id) && self.strangers.len() < MAX_STRANGERS && self.handshakes.spend(1)
                {
                    self.strangers.extend(Challenge::new(&self.code, id, pake).map(|it| (id, (it, 0.0))));
                }
                if let Some((challenge, _)) = self.strangers.get(&id) {
                    self.socket.send(from, &Datagram::ToGuest(id, challenge.body()));
                }
            }
            (Body::Response { noise }, None) => {
                let keys = self.strangers.remove(&id).and_then(|(challenge, _)| challenge.finish(noise));
                if let Some(keys) = keys.filter(|_| self.peers.len() < MAX_PEERS) {
                    self.peers.insert(id, Peer { link: Link::new(keys, End::Host), address: from, seconds_left: None });
                }
            }
            _ => {}
        }
    }

    /// The guests who are not dismissed, each with the seconds since it was last heard.
    pub(crate) fn silences(&self) -> BTreeMap<LinkId, f64> {
        self.peers.iter().filter(|(_, it)| it.seconds_left.is_none()).map(|(id, it)| (*id, it.link.silence)).collect()
    }

    pub(crate) fn send(&mut self, id: LinkId, message: &ToGuest) {
        self.peers.get_mut(&id).into_iter().for_each(|peer| peer.link.send(message, message.is_urgent()));
    }

    /// Nothing more is heard of the guest.
    pub(crate) fn dismiss(&mut self, id: LinkId, farewell: &ToGuest) {
        self.send(id, farewell);
        self.peers.get_mut(&id).into_iter().for_each(|peer| peer.seconds_left = Some(LINGER_SECONDS));
    }

    pub(crate) fn flush(&mut self) {
        for (&id, Peer { link, address, .. }) in &mut self.peers {
            link.flush(|nonce, bytes| {
                self.socket.send(*address, &Datagram::ToGuest(id, Body::Sealed { nonce, bytes }))
            });
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        for (&id, Peer { link, address, .. }) in &mut self.peers {
            link.send(&ToGuest::Ended, true);
            link.flush_last(|nonce, bytes| {
                self.socket.send(*address, &Datagram::ToGuest(id, Body::Sealed { nonce, bytes }));
            });
        }
        if let Some(relay) = &self.relay {
            self.socket.send(relay.address, &Datagram::Close(self.code.room()));
        }
    }
}
