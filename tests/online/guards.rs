//! What a stranger, or a peer with a forged program, cannot do.

use std::net::UdpSocket;

use tallow::data::Value;
use tallow::input::{Change, Input, Seat};
use tallow::internal::net::{Body, Datagram, ToHost};

use super::meddler::{Meddler, Side};
use super::party::{ARENA, BAD, GOOD, Machine, Party};
use crate::common::{Pack, assert_says};

type Offence<'a> = &'a dyn Fn(&mut Meddler);

fn bytes_of(message: &ToHost) -> Vec<u8> {
    postcard::to_stdvec(message).unwrap()
}

#[test]
fn a_wrong_code_is_refused_and_a_sloppy_one_is_not() {
    let mut party = Party::new(&ARENA);
    for code in ["open barley", " 0PEN-Sesame "] {
        let mut options = party.options("ann", BAD);
        options.network.code = code.parse().ok();
        party.admit(options);
    }
    party.guests[0].says(&["cannot join: that is not the game's code"]);
    assert!(party.guests[1].game.is_guest());
    assert_eq!(party.host.eval("game.players"), "{ 1, 2 }");
}

#[test]
fn nothing_on_the_wire_is_plain_and_a_stranger_gets_no_more_than_it_sent() {
    let mut party = Party::new(&ARENA);
    let tap = UdpSocket::bind("127.0.0.1:0").unwrap();
    tap.set_nonblocking(true).unwrap();
    let mut options = party.options("ann", GOOD);
    options.network = super::party::joining(tap.local_addr().unwrap(), GOOD);
    party.guests.push(Machine::open(options));
    let (host, mut guest, mut heard, mut buffer) = (party.address(), None, Vec::new(), [0; 2000]);
    for _ in 0..60 {
        party.guests[0].act(Change::Text("swordfish".to_owned()).into());
        party.frames(1);
        while let Ok((length, from)) = tap.recv_from(&mut buffer) {
            guest = guest.or(Some(from));
            tap.send_to(&buffer[..length], if from == host { guest.unwrap() } else { host }).unwrap();
            heard.push(buffer[..length].to_vec());
        }
    }
    assert_eq!(party.host.eval("game.players"), "{ 1, 2 }");
    let all = String::from_utf8_lossy(&heard.concat()).into_owned();
    assert!(["swordfish", "ball", "sesame", "scripts"].iter().all(|word| !all.contains(word)));

    // All of it again, from elsewhere, and hellos for other links.
    let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
    stranger.set_nonblocking(true).unwrap();
    let Some(Datagram::ToHost(room, _, hello @ Body::Hello { .. })) = Datagram::read(&heard[0]) else { panic!() };
    let hellos = (0..40).map(|link| Datagram::ToHost(room, [link; 6], hello).to_bytes());
    hellos.chain(heard.clone()).for_each(|bytes| _ = stranger.send_to(&bytes, host).unwrap());
    party.frames(2);
    let answers = Vec::from_iter(std::iter::from_fn(|| stranger.recv(&mut buffer).ok()));
    assert!((1..=16).contains(&answers.len()) && answers.iter().all(|it| *it <= heard[0].len()), "{answers:?}");
    assert_eq!(party.host.eval("game.players"), "{ 1, 2 }");
}

#[test]
fn a_guest_that_breaks_the_rules_is_dropped_with_the_reason_and_the_rest_play_on() {
    let input = |seat, change: Change| bytes_of(&ToHost::Input(0, vec![(seat, change.into())]));
    let cases: [(&str, Offence); 8] = [
        ("malformed", &|it| it.send_message(Side::Host, vec![200; 9])),
        ("malformed", &|it| it.send_message(Side::Host, input(0, Change::Join(Seat::default())))),
        ("malformed", &|it| it.send_message(Side::Host, input(200, Change::FocusLost))),
        ("malformed", &|it| it.send_message(Side::Host, bytes_of(&ToHost::Fetch(vec![255])))),
        // A slice whose index is past its count.
        ("malformed", &|it| {
            it.send_packets(Side::Host, &[&[1, 0xb6, 0x09, 2, 9, 0, 60, 5, 2, 0x44, 0xb0][..], &[7; 1200]].concat())
        }),
        ("too large", &|it| it.send_message(Side::Host, input(0, Change::Paste("x".repeat(200_000))))),
        ("sent too much", &|it| (0..200).for_each(|_| it.send_message(Side::Host, input(0, Change::FocusLost)))),
        ("sent too much", &|it| {
            (0..30).for_each(|_| it.send_message(Side::Host, input(0, Change::Paste("x".repeat(60_000)))))
        }),
    ];
    let mut party = Party::new(&ARENA);
    party.join("ann", GOOD);
    for (reason, offend) in cases {
        let mut meddler = Meddler::join(&mut party);
        party.host.said.clear();
        offend(&mut meddler);
        meddler.frames(&mut party, 90);
        party.host.says(&["player 3", reason, "is out of the game"]);
        party.guests.pop().unwrap().says(&["the host says that this machine", reason]);
        assert_eq!(party.host.eval("game.players"), "{ 1, 2 }");
    }
    assert_eq!(party.host.game.log.errors(), 0);
    party.agrees();
}

#[test]
fn a_guest_speaks_only_for_itself() {
    let pack = Pack::new(&ARENA);
    pack.write("options.toml", "options.cheats.default = false");
    pack.edit("scripts/main.lua", "if name == 'player_joined'", "assert(name ~= 'victory') if name == 'player_joined'");
    let mut party = Party::of(pack);
    let mut meddler = Meddler::join(&mut party);
    let cheats = Value::table([("options", Value::table([("cheats", Value::Bool(true))]))]);
    let forged = [
        Change::Settings(cheats),
        Change::Answer("victory".to_owned(), Value::Nil),
        Change::Action("none".to_owned(), 1.0),
    ];
    meddler.send_message(
        Side::Host,
        bytes_of(&ToHost::Input(0, vec![(0, Input::from_iter(forged).and(Input::press("space")))])),
    );
    meddler.frames(&mut party, 20);
    assert_eq!(
        party.host.eval("settings.option('cheats'), world.find('ball1').jumps, world.find('ball2').jumps"),
        "false, 0, 1"
    );
    assert_eq!(party.host.game.log.errors(), 0);
}

#[test]
fn no_script_goes_online_by_itself() {
    let pack = Pack::new(&[("scripts/main.lua", "return { start = function() online.host() end }")]);
    pack.write("mods/spy/pack.toml", "name = 'spy'");
    pack.write(
        "mods/spy/scripts/main.lua",
        "return { update = function() if input.pressed('jump') then online.host() end end }",
    );
    let mut play = pack.play();
    play.ticks(1).one_diagnostic(&["only in answer to a press"]);
    assert_says(&play.input(Input::press("jump")).diagnostics()[0], &["the mod spy may not host or join"]);
    assert!(!play.game.is_online());
}
