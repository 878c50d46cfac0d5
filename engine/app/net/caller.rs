//! The guest's end of the network.

use std::net::SocketAddr;

use super::datagram::{Body, Datagram, Room, Verdict};
use super::handshake::Greeting;
use super::link::{End, Link};
use super::message::{ToGuest, ToHost};
use super::socket::Socket;
use super::{Code, Line, LinkId};

/// Seconds from one attempt at a step of the handshake to the next.
const RETRY: f64 = 0.1;
/// How long a host may be silent.
const PATIENCE: f64 = 10.0;
/// A host that started with its guests may not have its room yet.
const ROOM_PATIENCE: f64 = 3.0;

pub(crate) struct Caller {
    socket: Socket,
    host: SocketAddr,
    /// As it was given.
    address: String,
    room: Room,
    id: LinkId,
    /// Until the challenge comes.
    greeting: Option<Greeting>,
    /// Until the host has shown that it has it.
    response: Option<Vec<u8>>,
    link: Option<Link>,
    /// What to send once there is a link.
    first: Option<ToHost>,
    age: f64,
    next_attempt: f64,
}

impl Caller {
    pub(crate) fn open(address: &str, code: &Code, line: Line, first: ToHost) -> Result<Caller, String> {
        let ((socket, host), id) = (Socket::open(None, Some(address), line)?, super::secret()?);
        Ok(Caller {
            socket,
            host: host.ok_or("there is no address to join")?,
            address: address.to_owned(),
            room: code.room(),
            id,
            greeting: Some(Greeting::new(code, id)),
            response: None,
            link: None,
            first: Some(first),
            age: 0.0,
            next_attempt: 0.0,
        })
    }

    pub(crate) fn round_trip(&self) -> f64 {
        self.link.as_ref().map_or(0.0, Link::round_trip)
    }

    /// The bytes sent and received, with their headers.
    pub(crate) fn traffic(&self) -> [u64; 2] {
        self.socket.traffic
    }

    /// The messages that have come. After an error there are no more.
    pub(crate) fn poll(&mut self, seconds: f64) -> Result<Vec<ToGuest>, String> {
        self.age += seconds;
        self.link.iter_mut().for_each(|link| link.pass_time(seconds));
        for (_, bytes) in self.socket.receive(seconds) {
            match Datagram::read(&bytes) {
                Some(Datagram::ToGuest(id, body)) if id == self.id => self.take(body)?,
                Some(Datagram::Verdict(Verdict::NoSuchRoom)) if self.link.is_none() && self.age > ROOM_PATIENCE => {
                    return Err(format!("the relay at {} has no game with that code", self.address));
                }
                Some(Datagram::Verdict(Verdict::Full)) if self.link.is_none() => {
                    return Err("the game is full".to_owned());
                }
                _ => {}
            }
        }
        let Some(link) = &mut self.link else {
            let is_patient = self.age < PATIENCE;
            return is_patient.then(Vec::new).ok_or_else(|| format!("nothing answers at {}", self.address));
        };
        let messages = Vec::from_iter(std::iter::from_fn(|| link.receive()));
        match link.fault().or((link.silence > PATIENCE).then_some("stopped answering")) {
            Some(fault) if messages.is_empty() => Err(format!("the host {fault}")),
            _ => Ok(messages),
        }
    }

    fn take(&mut self, body: Body) -> Result<(), String> {
        match (body, &mut self.link) {
            (Body::Challenge { pake, noise }, None) => {
                let agreed = self.greeting.take().and_then(|greeting| greeting.respond(pake, noise));
                let (response, keys) = agreed.ok_or("that is not the game's code")?;
                let link = self.link.insert(Link::new(keys, End::Guest));
                self.first.take().inspect(|first| link.send(first, true));
                (self.response, self.next_attempt) = (Some(response), self.age);
            }
            (Body::Sealed { nonce, bytes }, Some(link)) => _ = link.open(nonce, bytes).then(|| self.response = None),
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn send(&mut self, message: &ToHost) {
        self.link.iter_mut().for_each(|link| link.send(message, message.is_urgent()));
    }

    pub(crate) fn flush(&mut self) {
        let mut send = |body: Body| self.socket.send(self.host, &Datagram::ToHost(self.room, self.id, body));
        if self.age >= self.next_attempt {
            self.next_attempt = self.age + RETRY;
            self.greeting.iter().for_each(|greeting| send(greeting.hello()));
            self.response.iter().for_each(|noise| send(Body::Response { noise }));
        }
        self.link.iter_mut().for_each(|link| link.flush(|nonce, bytes| send(Body::Sealed { nonce, bytes })));
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        let Some(link) = &mut self.link else { return };
        link.send(&ToHost::Bye, true);
        link.flush_last(|nonce, bytes| {
            self.socket.send(self.host, &Datagram::ToHost(self.room, self.id, Body::Sealed { nonce, bytes }));
        });
    }
}
