//! The join code.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

use super::datagram::Room;

/// Crockford's base 32, which has no letters that look alike.
const LETTERS: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const MAX_LENGTH: usize = 64;

/// What a guest must know to join a game. Case, spaces and hyphens do not count in it, nor O for 0, nor I and L for 1.
#[derive(Clone, Debug)]
pub struct Code(String);

impl Code {
    /// One of 60 bits, of which a relay learns 24.
    pub(crate) fn random() -> Result<Code, String> {
        let letters = super::secret::<12>()?.map(|byte| char::from(LETTERS[usize::from(byte % 32)]));
        Ok(Code(Vec::from_iter(letters.chunks(4).map(String::from_iter)).join("-")))
    }

    pub(crate) fn password(&self) -> String {
        let letters = self.0.chars().filter(|it| !it.is_whitespace() && *it != '-').flat_map(char::to_uppercase);
        String::from_iter(letters).replace('O', "0").replace(['I', 'L'], "1")
    }

    /// What a relay knows the game by.
    pub fn room(&self) -> Room {
        let hash = Sha256::new().chain_update("Tallow room ").chain_update(self.password()).finalize();
        [hash[0], hash[1], hash[2]]
    }
}

impl FromStr for Code {
    type Err = String;

    fn from_str(text: &str) -> Result<Code, String> {
        let code = Code(text.trim().to_owned());
        match text.len() <= MAX_LENGTH && !code.password().is_empty() {
            true => Ok(code),
            false => Err(format!("a code has from 1 to {MAX_LENGTH} letters and digits")),
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}
