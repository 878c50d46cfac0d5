//! `tallow relay`.

use std::net::TcpStream;
use std::time::Duration;

use tallow::game::{Network, Options, Role};
use tallow::internal::net::{Body, Datagram, Endpoint, Relay, Rooms, Verdict};
use tungstenite::Message;

use super::party::{ARENA, BAD, Machine, Party, hosting, joining};
use crate::common::{Pack, Running, tallow};

#[test]
fn a_host_that_listens_nowhere_plays_through_a_relay() {
    let mut relay = Relay::open(([127, 0, 0, 1], 0).into(), 10).unwrap();
    let (address, pack) = (relay.address().unwrap(), Pack::new(&ARENA));
    let through = || Network { role: Some(Role::Host(None)), relay: Some(address.to_string()), ..hosting() };
    let open = |network, name| Machine::open(Options { network, saves: Some(pack.beside(name)), ..pack.options() });
    let lost = Network { code: "another".parse().ok(), ..joining(address, BAD) };
    let guests = vec![open(joining(address, BAD), "ann"), open(lost, "bob"), open(through(), "cat")];
    let mut party = Party { host: open(through(), "host"), guests, pack };
    for _ in 0..300 {
        party.frames(1);
        relay.serve(Duration::ZERO).unwrap();
    }
    assert_eq!(party.host.game.invitation().unwrap().0, None);
    party.guests.pop().unwrap().says(&["the relay has another game with this code"]);
    party.guests.pop().unwrap().says(&["has no game with that code"]);
    party.agrees();
    party.host.game.close();
    relay.serve(Duration::ZERO).unwrap();
    assert_eq!(relay.rooms.count(), 0);
}

#[test]
fn a_relay_keeps_rooms_apart_and_within_its_limits() {
    let at = |host: u8, port| Endpoint::Udp(([192, 0, 2, host], port).into());
    let mut rooms = Rooms::new(20);
    let mut open =
        |from, room| rooms.route(from, &Datagram::Open([room; 3]).to_bytes()).map(|(_, answer)| answer.into_owned());
    let [opened, full] = [Verdict::Opened, Verdict::Full].map(|it| Some(Datagram::Verdict(it).to_bytes()));
    assert_eq!((0..30).filter(|room| open(at(1, u16::from(*room)), *room) == opened).count(), 16);
    assert_eq!((30..40).filter(|room| open(at(*room, 1), *room) == full).count(), 6);

    let (body, link) = (Body::Sealed { nonce: 1, bytes: &[0; 1000] }, [5; 6]);
    let [up, down] = [Datagram::ToHost([3; 3], link, body), Datagram::ToGuest(link, body)].map(|it| it.to_bytes());
    assert_eq!(rooms.route(at(9, 9), &up).unwrap().0, at(1, 3));
    assert_eq!(rooms.route(at(1, 3), &down).unwrap().0, at(9, 9));
    assert_eq!(rooms.route(at(1, 4), &down), None);
    rooms.route(at(1, 4), &Datagram::Close([3; 3]).to_bytes());
    assert!((100..300).contains(&(0..1000).filter(|_| rooms.route(at(9, 9), &up).is_some()).count()));
    rooms.pass_time(20.0);
    assert_eq!(rooms.count(), 0);
}

#[test]
fn the_program_joins_a_browser_to_a_native_host_and_drops_an_oversized_one() {
    let mut command = tallow();
    command.args(["relay", "127.0.0.1:0"]);
    let mut relay = Running::start(command);
    let address = relay.wait_for("relaying on").rsplit(' ').next().unwrap().to_owned();
    let (host, mut buffer) = (std::net::UdpSocket::bind("127.0.0.1:0").unwrap(), [0; 100]);
    host.connect(&address).unwrap();
    host.send(&Datagram::Open([1; 3]).to_bytes()).unwrap();
    host.recv(&mut buffer).unwrap();

    let (mut browser, _) =
        tungstenite::client(format!("ws://{address}"), TcpStream::connect(&address).unwrap()).unwrap();
    let body = Body::Response { noise: b"sealed" };
    let [up, down] = [Datagram::ToHost([1; 3], [2; 6], body), Datagram::ToGuest([2; 6], body)].map(|it| it.to_bytes());
    browser.send(Message::binary(up.clone())).unwrap();
    let length = host.recv(&mut buffer).unwrap();
    assert_eq!(buffer[..length], up);
    host.send(&down).unwrap();
    assert_eq!(browser.read().unwrap(), Message::binary(down));
    _ = browser.send(Message::binary(vec![0; 5000]));
    assert!(browser.read().is_err());
}
