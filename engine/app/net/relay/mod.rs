//! A server that passes datagrams between hosts and guests who cannot reach each other: by UDP, and for browsers by
//! WebSocket on the same port. It has no key to what it carries, and keeps nothing.

mod rooms;

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use mio::net::{TcpListener, TcpStream, UdpSocket};
use mio::{Events, Interest, Poll, Token};
pub use rooms::{Endpoint, Rooms};
use tungstenite::handshake::MidHandshake;
use tungstenite::handshake::server::{NoCallback, ServerHandshake};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{HandshakeError, Message, WebSocket};

use super::datagram::MAX_BYTES;

const UDP: Token = Token(0);
const LISTENER: Token = Token(1);
/// The most that is read of one socket before the others have their turn.
const READS_A_TURN: usize = 256;
/// The most browsers at once, in all and from one address that is not a proxy on this machine.
const MAX_BROWSERS: usize = 4096;
const BROWSERS_AN_ADDRESS: usize = 32;
/// How long a browser may send nothing that can be passed on.
const PATIENCE: Duration = Duration::from_secs(15);

enum Stage {
    Greeting(MidHandshake<ServerHandshake<TcpStream, NoCallback>>),
    Open(WebSocket<TcpStream>),
}

struct Browser {
    stage: Stage,
    address: SocketAddr,
    heard: Instant,
}

pub struct Relay {
    poll: Poll,
    udp: UdpSocket,
    listener: TcpListener,
    browsers: HashMap<Token, Browser>,
    newest: usize,
    /// The sockets that had more to read than their turn allowed.
    unfinished: Vec<Token>,
    pub rooms: Rooms,
    swept: Instant,
}

impl Relay {
    pub fn open(address: SocketAddr, max_rooms: usize) -> io::Result<Relay> {
        let (poll, mut listener) = (Poll::new()?, TcpListener::bind(address)?);
        let mut udp = UdpSocket::bind(listener.local_addr()?)?;
        poll.registry().register(&mut udp, UDP, Interest::READABLE)?;
        poll.registry().register(&mut listener, LISTENER, Interest::READABLE)?;
        let (browsers, unfinished, rooms) = (HashMap::new(), Vec::new(), Rooms::new(max_rooms));
        Ok(Relay { poll, udp, listener, browsers, newest: LISTENER.0, unfinished, rooms, swept: Instant::now() })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.udp.local_addr()
    }

    /// Passes on what has come, or waits at most so long for something to.
    pub fn serve(&mut self, patience: Duration) -> io::Result<()> {
        let (mut events, mut ready) = (Events::with_capacity(256), std::mem::take(&mut self.unfinished));
        match self.poll.poll(&mut events, Some(if ready.is_empty() { patience } else { Duration::ZERO })) {
            Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
            _ => ready.extend(events.iter().map(|event| event.token())),
        }
        ready.sort_unstable();
        ready.dedup();
        for token in ready {
            let read = |_| match token {
                UDP => self.read_udp(),
                LISTENER => self.accept(),
                browser => self.read_browser(browser),
            };
            if (0..READS_A_TURN).all(read) {
                self.unfinished.push(token);
            }
        }
        if self.swept.elapsed() >= Duration::from_millis(100) {
            self.rooms.pass_time(std::mem::replace(&mut self.swept, Instant::now()).elapsed().as_secs_f64());
            self.browsers.retain(|_, browser| self.swept.duration_since(browser.heard) < PATIENCE);
        }
        Ok(())
    }

    /// This and the next two return whether there may be more.
    fn read_udp(&mut self) -> bool {
        let mut buffer = [0; MAX_BYTES + 1];
        match self.udp.recv_from(&mut buffer) {
            Ok((length, from)) => _ = self.pass_on(Endpoint::Udp(from), &buffer[..length]),
            Err(error) if error.kind() == ErrorKind::WouldBlock => return false,
            Err(_) => {}
        }
        true
    }

    fn accept(&mut self) -> bool {
        let Ok((mut stream, address)) = self.listener.accept() else { return false };
        let neighbours =
            self.browsers.values().filter(|it| it.address.ip() == address.ip() && !address.ip().is_loopback());
        self.newest += 1;
        let token = Token(self.newest);
        if self.browsers.len() < MAX_BROWSERS
            && neighbours.count() < BROWSERS_AN_ADDRESS
            && stream.set_nodelay(true).is_ok()
            && self.poll.registry().register(&mut stream, token, Interest::READABLE | Interest::WRITABLE).is_ok()
        {
            let config = WebSocketConfig::default()
                .read_buffer_size(4 << 10)
                .write_buffer_size(0)
                .max_write_buffer_size(128 << 10)
                .max_message_size(Some(MAX_BYTES))
                .max_frame_size(Some(MAX_BYTES));
            let stage = Stage::after(tungstenite::accept_with_config(stream, Some(config)));
            self.browsers.extend(stage.map(|stage| (token, Browser { stage, address, heard: Instant::now() })));
            self.unfinished.push(token);
        }
        true
    }

    fn read_browser(&mut self, token: Token) -> bool {
        let Some(Browser { stage, address, heard }) = self.browsers.remove(&token) else { return false };
        let mut socket = match stage {
            Stage::Open(socket) => socket,
            Stage::Greeting(greeting) => {
                let stage = Stage::after(greeting.handshake());
                let is_open = matches!(stage, Some(Stage::Open(_)));
                self.browsers.extend(stage.map(|stage| (token, Browser { stage, address, heard })));
                return is_open;
            }
        };
        _ = socket.flush();
        let message = match socket.read() {
            Ok(message) => Some(message),
            Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => None,
            Err(_) => return false,
        };
        self.browsers.insert(token, Browser { stage: Stage::Open(socket), address, heard });
        if let Some(Message::Binary(bytes)) = &message
            && self.pass_on(Endpoint::Browser(address.ip(), token.0), bytes)
        {
            self.browsers.entry(token).and_modify(|browser| browser.heard = Instant::now());
        }
        message.is_some()
    }

    /// Returns whether it meant anything. What a socket has no room for is lost, as any datagram may be.
    fn pass_on(&mut self, from: Endpoint, bytes: &[u8]) -> bool {
        let Some((to, bytes)) = self.rooms.route(from, bytes) else { return false };
        match to {
            Endpoint::Udp(address) => _ = self.udp.send_to(&bytes, address),
            Endpoint::Browser(_, token) => {
                if let Some(Browser { stage: Stage::Open(socket), .. }) = self.browsers.get_mut(&Token(token)) {
                    _ = socket.send(Message::binary(bytes.into_owned()));
                }
            }
        }
        true
    }
}

impl Stage {
    fn after(
        step: Result<WebSocket<TcpStream>, HandshakeError<ServerHandshake<TcpStream, NoCallback>>>,
    ) -> Option<Stage> {
        match step {
            Ok(socket) => Some(Stage::Open(socket)),
            Err(HandshakeError::Interrupted(greeting)) => Some(Stage::Greeting(greeting)),
            Err(HandshakeError::Failure(_)) => None,
        }
    }
}
