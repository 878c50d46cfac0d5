//! What crosses the wire: one UDP datagram, or one WebSocket message. A guest sends the same to a host as to a relay.

use serde::{Deserialize, Serialize};

/// The first byte of each. A relay serves every build that has the same.
const VERSION: u8 = 0xa1;
/// A larger one is dropped unread.
pub(crate) const MAX_BYTES: usize = 1400;

/// Names a game to a relay. It comes from the join code.
pub type Room = [u8; 3];
/// Names one guest's connection, at random.
pub type LinkId = [u8; 6];

#[derive(Debug, Serialize, Deserialize)]
pub enum Datagram<'a> {
    ToHost(Room, LinkId, #[serde(borrow)] Body<'a>),
    ToGuest(LinkId, #[serde(borrow)] Body<'a>),
    /// A host asks a relay for a room, and asks again every second to keep it.
    Open(Room),
    Close(Room),
    /// A relay's answer, which is never longer than the question.
    Verdict(Verdict),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    Opened,
    Taken,
    Full,
    NoSuchRoom,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Body<'a> {
    /// The padding makes it longer than the reply, so that a forged sender gains nothing.
    Hello {
        pake: &'a [u8],
        padding: &'a [u8],
    },
    Challenge {
        pake: &'a [u8],
        noise: &'a [u8],
    },
    Response {
        noise: &'a [u8],
    },
    Sealed {
        nonce: u64,
        bytes: &'a [u8],
    },
}

impl<'a> Datagram<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Datagram<'a>> {
        postcard::from_bytes(bytes.strip_prefix(&[VERSION]).filter(|_| bytes.len() <= MAX_BYTES)?).ok()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_extend(self, vec![VERSION]).unwrap_or_default()
    }
}
