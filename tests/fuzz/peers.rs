//! Puts any bytes where a peer's would be. Whatever they are, the sender is dropped or the game plays on.

use tallow::input::Input;
use tallow::internal::net::{Endpoint, Rooms};

use crate::meddler::{Meddler, Side};
use crate::party::{ARENA, Party};

/// The first byte of an input chooses one of these.
const WAYS: u8 = 7;

pub struct Peers {
    party: Party,
    meddler: Meddler,
    rooms: Rooms,
    tried: usize,
}

impl Peers {
    pub fn new() -> Peers {
        let mut party = Party::new(&ARENA);
        Peers { meddler: Meddler::join(&mut party), party, rooms: Rooms::new(4), tried: 0 }
    }

    /// Real messages of every kind, as inputs.
    pub fn seeds() -> Vec<Vec<u8>> {
        let Peers { mut party, mut meddler, .. } = Peers::new();
        party.all().for_each(|machine| machine.act(Input::press("space").and(Input::mouse(glam::Vec2::ONE))));
        party.host.eval("settings.player(2).read()");
        party.pack.edit("scripts/ball.lua", "speed = 3", "speed = 4");
        party.reload();
        meddler.frames(&mut party, 6);
        let messages =
            (0..).zip(&meddler.passed).flat_map(|(way, all)| all.iter().map(move |it| [&[way], &it[..]].concat()));
        let packets = [2, 3].map(|way| vec![way, 2, 9, 0, 63, 0, 0, 1, 63, 2, 0, 4, 5, 4, 63, 9, 3, 0]);
        let datagrams = [4, 5, 6]
            .map(|way| [&[way, 0xa1, 0, 1, 2, 3, 1, 2, 3, 4, 5, 6, 0, 33, b'S'][..], &[0; 32], &[64; 65]].concat());
        messages.chain(packets).chain(datagrams).chain([vec![6, 0xa1, 2, 1, 2, 3]]).collect()
    }

    /// Returns whether the guest is still in the game.
    pub fn try_input(&mut self, input: &[u8]) -> bool {
        let Some((way, bytes)) = input.split_first() else { return true };
        let to = if (way % WAYS).is_multiple_of(2) { Side::Host } else { Side::Guest };
        match way % WAYS {
            0 | 1 => self.meddler.send_message(to, bytes.to_vec()),
            2 | 3 => self.meddler.send_packets(to, bytes),
            4 | 5 => self.meddler.send_datagram(to, bytes),
            _ => {
                self.rooms.pass_time(1.0);
                let routed = self.rooms.route(Endpoint::Udp(([127, 0, 0, 1], u16::from(way / WAYS)).into()), bytes);
                assert!(routed.is_none_or(|(_, sent)| sent.len() <= bytes.len()));
                return true;
            }
        }
        self.meddler.frames(&mut self.party, 2);
        for machine in self.party.all() {
            assert!(!machine.has_said("<engine>"), "{:?}", machine.said);
            (machine.printed, machine.said) = Default::default();
        }
        assert_eq!(self.party.host.game.log.errors(), 0);
        self.tried += 1;
        let stays = self.party.guests[0].game.is_guest() && self.party.host.game.state().players().len() > 1;
        if !stays || self.tried.is_multiple_of(500) {
            *self = Peers::new();
        }
        stays
    }
}
