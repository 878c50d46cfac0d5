//! The deterministic random number generator.

use serde::{Deserialize, Serialize};

/// A SplitMix64 generator. Its one word of state is saved, and its sequence is part of the save format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Random(u64);

impl Random {
    /// The same seed gives the same sequence on every machine.
    pub fn new(seed: u64) -> Random {
        Random(seed)
    }

    /// The next 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// From 0 up to, but not including, 1.
    pub fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }
}
