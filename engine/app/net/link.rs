//! An encrypted connection that delivers messages whole and in order. Renet acknowledges and resends, on two channels:
//! a quick one that repeats itself before a loss is known, and a patient one for what is large.

use std::collections::VecDeque;
use std::time::Duration;

use octets::Octets;
use renet::{ChannelConfig, ConnectionConfig, RenetClient, SendType};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Allowance;
use super::handshake::Keys;
use crate::app::save;

const QUICK: u8 = 0;
const BULK: u8 = 1;
/// Messages are cut into pieces that renet does not cut again. Each starts with one of the four marks below.
const PIECE: usize = 1000;
const LAST: u8 = 0;
const MORE: u8 = 1;
/// The next message is on the other channel, and packed.
const IN_BULK: u8 = 2;
const HEARTBEAT: u8 = 3;

/// The most bytes of a guest's message.
pub(crate) const MAX_FROM_GUEST: usize = 128 << 10;
/// The most bytes of each channel that are on their way, or wait for an earlier piece.
const WINDOW: usize = 128 << 10;
const MAX_OUT_OF_ORDER: usize = 4 << 20;
/// The most pieces that wait for the quick channel.
const MAX_BACKLOG: usize = 20_000;
const MAX_PLAIN: usize = 1250;
const TAG: usize = 16;

/// Seconds from one datagram to the next, unless there is a press to tell of.
const INTERVAL: f64 = 0.03;
const HEARTBEAT_SECONDS: f64 = 0.5;

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Host,
    Guest,
}

/// Why the other side is dropped, to follow its name.
pub(crate) type Fault = &'static str;
pub(crate) const MALFORMED: Fault = "sent something malformed";
pub(crate) const OVERSIZED: Fault = "sent a message that is too large";
pub(crate) const FLOODING: Fault = "sent too much";

pub struct Link {
    keys: Keys,
    channels: RenetClient,
    end: End,
    next_nonce: u64,
    newest_nonce: Option<u64>,
    allowance: Allowance,
    /// Pieces that renet has no room for yet.
    outbox: [VecDeque<Vec<u8>>; 2],
    /// The first pieces of the next message of each channel.
    partial: [Vec<u8>; 2],
    /// Whole messages. `None` stands for the next of `bulk`.
    inbox: VecDeque<Option<Vec<u8>>>,
    bulk: VecDeque<Vec<u8>>,
    is_urgent: bool,
    /// Seconds since a piece was read, a piece was written, and a datagram was sent.
    pub silence: f64,
    idleness: f64,
    since_flush: f64,
    fault: Option<Fault>,
}

fn channels(end: End) -> RenetClient {
    let channel = |channel_id, milliseconds, max_memory_usage_bytes| ChannelConfig {
        channel_id,
        max_memory_usage_bytes,
        send_type: SendType::ReliableOrdered { resend_time: Duration::from_millis(milliseconds) },
    };
    // A late input changes what happens, where a late tick only makes a rollback longer.
    let (sent, received) = match end {
        End::Host => {
            (vec![channel(QUICK, 90, WINDOW), channel(BULK, 500, WINDOW)], vec![channel(QUICK, 0, 2 * WINDOW)])
        }
        End::Guest => {
            (vec![channel(QUICK, 45, WINDOW)], [QUICK, BULK].map(|id| channel(id, 0, MAX_OUT_OF_ORDER)).into())
        }
    };
    let (client_channels_config, server_channels_config) = (sent, received);
    RenetClient::new(ConnectionConfig {
        available_bytes_per_tick: 48_000,
        client_channels_config,
        server_channels_config,
    })
}

/// Whether a packet is an acknowledgement, or has only pieces. Renet trusts the index of a slice, and sets no limit on
/// empty messages.
fn is_plain(packet: &[u8]) -> bool {
    let read = || -> octets::Result<bool> {
        let mut packet = Octets::with_slice(packet);
        let (kind, _sequence) = (packet.get_u8()?, packet.get_varint()?);
        if kind != 0 {
            return Ok(kind == 4);
        }
        let (_channel, count) = (packet.get_u8()?, packet.get_u16()?);
        (0..count).try_fold(true, |so_far, _| {
            packet.get_varint()?;
            Ok(!packet.get_bytes_with_varint_length()?.is_empty() && so_far)
        })
    };
    read().unwrap_or(false)
}

impl Link {
    pub fn new(keys: Keys, end: End) -> Link {
        let (outbox, partial, inbox, bulk) = Default::default();
        Link {
            keys,
            channels: channels(end),
            end,
            next_nonce: 0,
            newest_nonce: None,
            allowance: if end == End::Host { Allowance::new(64e3, 1e6) } else { Allowance::new(16e6, 32e6) },
            outbox,
            partial,
            inbox,
            bulk,
            is_urgent: false,
            silence: 0.0,
            idleness: 0.0,
            since_flush: 0.0,
            fault: None,
        }
    }

    /// The seconds from here to there and back, of late.
    pub(crate) fn round_trip(&self) -> f64 {
        self.channels.rtt()
    }

    pub fn pass_time(&mut self, seconds: f64) {
        self.channels.update(Duration::from_secs_f64(seconds));
        self.allowance.pass_time(seconds);
        [&mut self.silence, &mut self.idleness, &mut self.since_flush].into_iter().for_each(|it| *it += seconds);
    }

    pub fn send(&mut self, message: &impl Serialize, is_urgent: bool) {
        self.send_bytes(postcard::to_stdvec(message).unwrap_or_default(), is_urgent);
    }

    pub fn send_bytes(&mut self, mut bytes: Vec<u8>, is_urgent: bool) {
        let mut channel = QUICK;
        if self.end == End::Host && bytes.len() > 4 * PIECE {
            (bytes, channel) = (lz4_flex::compress_prepend_size(&bytes), BULK);
            self.outbox[usize::from(QUICK)].push_back(vec![IN_BULK]);
        }
        let count = bytes.len().div_ceil(PIECE);
        let pieces =
            bytes.chunks(PIECE).zip(1..).map(|(it, place)| [&[if place == count { LAST } else { MORE }], it].concat());
        self.outbox[usize::from(channel)].extend(pieces);
        (self.is_urgent, self.idleness) = (self.is_urgent || is_urgent, 0.0);
        if self.outbox[usize::from(QUICK)].len() > MAX_BACKLOG {
            self.fault.get_or_insert("cannot keep up");
        }
    }

    /// Passes each datagram that is due to `send`, as its nonce and its sealed bytes.
    pub fn flush(&mut self, mut send: impl FnMut(u64, &[u8])) {
        if !std::mem::take(&mut self.is_urgent) && self.since_flush < INTERVAL {
            return;
        }
        if self.idleness >= HEARTBEAT_SECONDS {
            self.outbox[usize::from(QUICK)].push_back(vec![HEARTBEAT]);
            self.idleness = 0.0;
        }
        self.since_flush = 0.0;
        for (channel, outbox) in [QUICK, BULK].into_iter().zip(&mut self.outbox) {
            while let Some(piece) = outbox.pop_front_if(|piece| self.channels.can_send_message(channel, piece.len())) {
                self.channels.send_message(channel, piece);
            }
        }
        let mut packets = VecDeque::from(self.channels.get_packets_to_send());
        while let Some(first) = packets.pop_front() {
            let (mut room, mut together) = (MAX_PLAIN.saturating_sub(first.len()), vec![first]);
            while let Some(packet) = packets.pop_front_if(|packet| packet.len() + 2 <= room) {
                room -= packet.len() + 2;
                together.push(packet);
            }
            self.seal(&postcard::to_stdvec(&together).unwrap_or_default(), &mut send);
        }
    }

    pub fn seal(&mut self, plain: &[u8], send: impl FnOnce(u64, &[u8])) {
        let mut sealed = vec![0; plain.len() + TAG];
        self.next_nonce += 1;
        if self.keys.write_message(self.next_nonce, plain, &mut sealed).is_ok() {
            send(self.next_nonce, &sealed);
        }
    }

    /// Takes in a datagram. Returns whether it is really the other side's, and the newest so far. Anything else may be
    /// from anyone, so it is not held against them.
    pub fn open(&mut self, nonce: u64, sealed: &[u8]) -> bool {
        let mut plain = vec![0; sealed.len()];
        let Ok(length) = self.keys.read_message(nonce, sealed, &mut plain) else { return false };
        if self.fault.is_none() {
            self.fault = self.take_packets(&plain[..length]).err();
        }
        let is_newest = Some(nonce) > self.newest_nonce;
        self.newest_nonce = self.newest_nonce.max(Some(nonce));
        is_newest
    }

    fn take_packets(&mut self, plain: &[u8]) -> Result<(), Fault> {
        self.allowance.spend(plain.len() + 64).then_some(()).ok_or(FLOODING)?;
        for packet in postcard::from_bytes::<Vec<&[u8]>>(plain).map_err(|_| MALFORMED)? {
            is_plain(packet).then(|| self.channels.process_packet(packet)).ok_or(MALFORMED)?;
        }
        let (read, limit): (&[u8], _) =
            if self.end == End::Host { (&[QUICK], MAX_FROM_GUEST) } else { (&[QUICK, BULK], save::MAX_BYTES) };
        for &channel in read {
            while let Some(piece) = self.channels.receive_message(channel) {
                let partial = &mut self.partial[usize::from(channel)];
                partial.extend(&piece[1..]);
                (partial.len() <= limit).then_some(()).ok_or(OVERSIZED)?;
                match (piece[0], channel) {
                    (MORE | HEARTBEAT, _) => {}
                    (LAST, QUICK) => self.inbox.push_back(Some(std::mem::take(partial))),
                    (LAST, _) => self.bulk.push_back(std::mem::take(partial)),
                    (IN_BULK, QUICK) if self.end == End::Guest => self.inbox.push_back(None),
                    _ => return Err(MALFORMED),
                }
                self.silence = 0.0;
            }
        }
        // One channel may run ahead of the other, but not without end.
        let unread: usize = self.bulk.iter().map(Vec::len).sum();
        (unread <= limit && self.bulk.len().max(self.inbox.len()) <= 10 * MAX_BACKLOG).then_some(()).ok_or(FLOODING)?;
        if self.channels.is_disconnected() { Err(MALFORMED) } else { Ok(()) }
    }

    /// The next message, if it has come.
    pub(crate) fn receive<T: DeserializeOwned>(&mut self) -> Option<T> {
        let message = postcard::from_bytes(&self.receive_bytes()?).ok();
        if message.is_none() {
            self.fault.get_or_insert(MALFORMED);
            self.inbox.clear();
        }
        message
    }

    /// One that does not unpack is empty, as no message is.
    pub fn receive_bytes(&mut self) -> Option<Vec<u8>> {
        let next = self.inbox.pop_front_if(|it| it.is_some() || !self.bulk.is_empty())?;
        next.or_else(|| Some(save::decompress(&self.bulk.pop_front()?, &mut { save::MAX_BYTES }).unwrap_or_default()))
    }

    /// Once there is one, nothing more is taken in.
    pub(crate) fn fault(&self) -> Option<Fault> {
        self.fault
    }

    /// Sends what is left a few times over, for a side that will not wait to hear whether it arrived.
    pub(crate) fn flush_last(&mut self, mut send: impl FnMut(u64, &[u8])) {
        for _ in 0..3 {
            self.pass_time(0.1);
            self.flush(&mut send);
        }
    }
}
