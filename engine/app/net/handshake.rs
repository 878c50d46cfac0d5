//! Turns a join code into a connection's keys. SPAKE2 makes a strong key of the code, so that whoever listens in, a relay
//! too, can test only one guess for each attempt to join. Noise then proves that both sides have it.

use snow::{Builder, HandshakeState, StatelessTransportState};
use spake2::{Ed25519Group, Identity, Password, Spake2};

use super::datagram::Body;
use super::{Code, LinkId};

const PATTERN: &str = "Noise_NNpsk0_25519_ChaChaPoly_SHA256";
const PADDING: [u8; 64] = [0; 64];

pub(crate) type Keys = StatelessTransportState;

fn start(code: &Code, link: LinkId) -> (Spake2<Ed25519Group>, Vec<u8>) {
    Spake2::start_symmetric(&Password::new(code.password()), &Identity::new(&link))
}

fn noise(key: &[u8], build: impl FnOnce(Builder) -> Result<HandshakeState, snow::Error>) -> Option<HandshakeState> {
    build(Builder::new(PATTERN.parse().ok()?).psk(0, key.try_into().ok()?).ok()?).ok()
}

fn write(noise: &mut HandshakeState) -> Option<Vec<u8>> {
    let mut message = [0; 64];
    noise.write_message(&[], &mut message).ok().map(|length| message[..length].to_vec())
}

/// The guest's side, until the challenge comes.
pub struct Greeting {
    spake: Spake2<Ed25519Group>,
    pake: Vec<u8>,
}

impl Greeting {
    pub fn new(code: &Code, link: LinkId) -> Greeting {
        let (spake, pake) = start(code, link);
        Greeting { spake, pake }
    }

    pub fn hello(&self) -> Body<'_> {
        Body::Hello { pake: &self.pake, padding: &PADDING }
    }

    /// Gives the response and the keys, if the host has the same code.
    pub fn respond(self, pake: &[u8], challenge: &[u8]) -> Option<(Vec<u8>, Keys)> {
        let mut noise = noise(&self.spake.finish(pake).ok()?, |builder| builder.build_responder())?;
        noise.read_message(challenge, &mut []).ok()?;
        Some((write(&mut noise)?, noise.into_stateless_transport_mode().ok()?))
    }
}

/// The host's side, until the response comes.
pub struct Challenge {
    noise: HandshakeState,
    pake: Vec<u8>,
    message: Vec<u8>,
}

impl Challenge {
    pub(crate) fn is_hello(padding: &[u8]) -> bool {
        padding.len() >= PADDING.len()
    }

    pub fn new(code: &Code, link: LinkId, theirs: &[u8]) -> Option<Challenge> {
        let (spake, pake) = start(code, link);
        let mut noise = noise(&spake.finish(theirs).ok()?, |builder| builder.build_initiator())?;
        Some(Challenge { message: write(&mut noise)?, noise, pake })
    }

    pub fn body(&self) -> Body<'_> {
        Body::Challenge { pake: &self.pake, noise: &self.message }
    }

    /// Gives the keys, if the guest has the same code.
    pub fn finish(mut self, response: &[u8]) -> Option<Keys> {
        self.noise.read_message(response, &mut []).ok()?;
        self.noise.into_stateless_transport_mode().ok()
    }
}
