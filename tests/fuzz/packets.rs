//! Puts any bytes through the layers below the game: datagrams, the relay's rooms, the handshake and a link. With no game
//! to open, it tries far more inputs a second than `peers.rs`.

use tallow::game::Code;
use tallow::internal::net::{Body, Challenge, Datagram, End, Endpoint, Greeting, Link, Rooms, ToHost};

const ID: [u8; 6] = [1; 6];
/// An input is a byte that chooses one of three ways, and then parts with this between them.
const BETWEEN: u8 = 0xfe;

fn code() -> Code {
    "packets".parse().unwrap()
}

/// A link at that end, and the one that speaks to it.
fn connect(end: End) -> (Link, Link) {
    let greeting = Greeting::new(&code(), ID);
    let Body::Hello { pake, .. } = greeting.hello() else { unreachable!() };
    let challenge = Challenge::new(&code(), ID, pake).unwrap();
    let Body::Challenge { pake, noise } = challenge.body() else { unreachable!() };
    let (response, keys) = greeting.respond(pake, noise).unwrap();
    let (host, guest) = (Link::new(challenge.finish(&response).unwrap(), End::Host), Link::new(keys, End::Guest));
    if end == End::Host { (host, guest) } else { (guest, host) }
}

pub fn seeds() -> Vec<Vec<u8>> {
    // A list of packets: each has pieces of a message on one channel, or an acknowledgement.
    let quick: &[u8] = &[2, 9, 0, 0, 0, 0, 1, 0, 2, 0, 4, 5, 4, 1, 9, 3, 0];
    let bulk: &[u8] = &[2, 8, 0, 2, 0, 0, 1, 1, 1, 2, 14, 0, 3, 1, 0, 1, 0, 7, 0, 1, 0, 0, 0, 0x10, 1];
    let greeting = Greeting::new(&code(), ID);
    let datagrams = [
        Datagram::Open([1; 3]),
        Datagram::ToHost([1; 3], ID, greeting.hello()),
        Datagram::ToGuest(ID, Body::Challenge { pake: &[b'S'; 33], noise: &[2; 48] }),
        Datagram::Close([1; 3]),
    ];
    let datagrams = datagrams.map(|datagram| datagram.to_bytes()).join(&BETWEEN);
    vec![[&[0], quick].concat(), [&[1], quick, &[BETWEEN], bulk].concat(), [&[2], &datagrams[..]].concat()]
}

/// Returns whether anything got through.
pub fn try_input(input: &[u8]) -> bool {
    let Some((way, rest)) = input.split_first() else { return false };
    let parts = rest.split(|byte| *byte == BETWEEN);
    match way % 3 {
        0 => try_packets(End::Host, parts),
        1 => try_packets(End::Guest, parts),
        _ => try_datagrams(parts),
    }
}

fn try_packets<'a>(end: End, parts: impl Iterator<Item = &'a [u8]>) -> bool {
    let ((mut link, mut sender), mut messages) = (connect(end), 0);
    link.send_bytes(vec![7; 6000], true);
    for plain in parts {
        link.flush(|_, _| {});
        sender.seal(plain, |nonce, sealed| assert!(link.open(nonce, sealed)));
        link.pass_time(0.05);
        while let Some(message) = link.receive_bytes() {
            _ = postcard::from_bytes::<ToHost>(&message);
            messages += 1;
        }
    }
    link.flush(|_, _| {});
    messages > 0
}

fn try_datagrams<'a>(parts: impl Iterator<Item = &'a [u8]>) -> bool {
    let (mut rooms, mut answers) = (Rooms::new(2), 0);
    for (bytes, port) in parts.zip([1, 2, 1, 1, 3].into_iter().cycle()) {
        rooms.pass_time(0.5);
        if let Some((_, sent)) = rooms.route(Endpoint::Udp(([127, 0, 0, 1], port).into()), bytes) {
            assert!(sent.len() <= bytes.len());
            answers += 1;
        }
        match Datagram::read(bytes) {
            Some(Datagram::ToHost(_, id, Body::Hello { pake, padding })) => {
                assert!(Challenge::new(&code(), id, pake).and_then(|it| it.finish(padding)).is_none());
            }
            Some(Datagram::ToGuest(id, Body::Challenge { pake, noise })) => {
                assert!(Greeting::new(&code(), id).respond(pake, noise).is_none());
            }
            _ => {}
        }
    }
    answers > 0
}
