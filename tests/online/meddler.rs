//! Stands between a guest and a host, knows the code, and can put words in the mouth of either.

use std::net::{SocketAddr, UdpSocket};

use tallow::game::Code;
use tallow::internal::net::{Body, Challenge, Datagram, End, Greeting, Link, LinkId};

use super::party::{CODE, DT, GOOD, Machine, Party};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Host,
    Guest,
}

pub struct Meddler {
    socket: UdpSocket,
    code: Code,
    id: LinkId,
    /// These are by [`Side`].
    addresses: [SocketAddr; 2],
    links: [Option<Link>; 2],
    /// Every message that it has passed on to each.
    pub passed: [Vec<Vec<u8>>; 2],
    greeting: Option<Greeting>,
    challenge: Option<Challenge>,
}

impl Meddler {
    /// Adds a guest to the party, who plays through a new meddler.
    pub fn join(party: &mut Party) -> Meddler {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_nonblocking(true).unwrap();
        let mut options = party.options("meddled", GOOD);
        options.network = super::party::joining(socket.local_addr().unwrap(), GOOD);
        party.guests.push(Machine::open(options));
        let (addresses, code) = ([party.address(); 2], CODE.parse().unwrap());
        let (id, links, passed, greeting, challenge) = Default::default();
        let mut meddler = Meddler { socket, code, id, addresses, links, passed, greeting, challenge };
        meddler.frames(party, 20);
        assert!(party.guests.last().unwrap().game.is_guest(), "{:?}", party.host.said);
        meddler
    }

    fn post(&self, to: Side, body: Body) {
        let datagram = match to {
            Side::Host => Datagram::ToHost(self.code.room(), self.id, body),
            Side::Guest => Datagram::ToGuest(self.id, body),
        };
        self.send_datagram(to, &datagram.to_bytes());
    }

    pub fn send_datagram(&self, to: Side, bytes: &[u8]) {
        _ = self.socket.send_to(bytes, self.addresses[to as usize]);
    }

    /// Seals any bytes in place of a link's packets.
    pub fn send_packets(&mut self, to: Side, plain: &[u8]) {
        let mut sealed = None;
        self.links[to as usize].as_mut().unwrap().seal(plain, |nonce, bytes| sealed = Some((nonce, bytes.to_vec())));
        sealed.inspect(|(nonce, bytes)| self.post(to, Body::Sealed { nonce: *nonce, bytes }));
    }

    pub fn send_message(&mut self, to: Side, bytes: Vec<u8>) {
        self.links[to as usize].as_mut().unwrap().send_bytes(bytes, true);
    }

    pub fn frames(&mut self, party: &mut Party, count: usize) {
        for _ in 0..count {
            self.pass_on();
            party.frames(1);
        }
    }

    fn pass_on(&mut self) {
        let mut buffer = [0; 2000];
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            match Datagram::read(&buffer[..length]).unwrap() {
                Datagram::ToHost(_, id, body) => {
                    (self.id, self.addresses[Side::Guest as usize]) = (id, from);
                    self.take(Side::Guest, body);
                }
                Datagram::ToGuest(_, body) => self.take(Side::Host, body),
                _ => {}
            }
        }
        let [Some(host), Some(guest)] = &mut self.links else { return };
        let mut sealed = Vec::new();
        for to in [Side::Host, Side::Guest] {
            let (from, link) = if to == Side::Host { (&mut *guest, &mut *host) } else { (&mut *host, &mut *guest) };
            while let Some(message) = from.receive_bytes() {
                self.passed[to as usize].push(message.clone());
                link.send_bytes(message, true);
            }
            link.pass_time(DT);
            link.flush(|nonce, bytes| sealed.push((to, nonce, bytes.to_vec())));
        }
        sealed.iter().for_each(|(to, nonce, bytes)| self.post(*to, Body::Sealed { nonce: *nonce, bytes }));
    }

    fn take(&mut self, from: Side, body: Body) {
        match (body, &mut self.links[from as usize]) {
            (Body::Sealed { nonce, bytes }, Some(link)) => _ = link.open(nonce, bytes),
            (Body::Hello { pake, .. }, None) if self.challenge.is_none() => {
                let (challenge, greeting) =
                    (Challenge::new(&self.code, self.id, pake).unwrap(), Greeting::new(&self.code, self.id));
                self.post(Side::Guest, challenge.body());
                self.post(Side::Host, greeting.hello());
                (self.challenge, self.greeting) = (Some(challenge), Some(greeting));
            }
            (Body::Response { noise }, link @ None) => {
                *link = Some(Link::new(self.challenge.take().unwrap().finish(noise).unwrap(), End::Host));
            }
            (Body::Challenge { pake, noise }, link @ None) => {
                let (response, keys) = self.greeting.take().unwrap().respond(pake, noise).unwrap();
                *link = Some(Link::new(keys, End::Guest));
                self.post(Side::Host, Body::Response { noise: &response });
            }
            _ => {}
        }
    }
}
