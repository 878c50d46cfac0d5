//! The hash of the simulation's state.

use glam::Vec3;
use xxhash_rust::xxh3::xxh3_64;

use super::Value;

/// A running 64-bit hash of plain data. It tells two states apart; it is no defence against forgery.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Digest(pub u64);

impl Digest {
    /// Mixes in 64 bits.
    #[inline]
    #[must_use]
    pub fn word(self, word: u64) -> Digest {
        let product = u128::from(self.0.rotate_left(23) ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        Digest(product as u64 ^ (product >> 64) as u64)
    }

    /// Mixes in some bytes.
    #[must_use]
    pub fn bytes(self, bytes: &[u8]) -> Digest {
        self.word(xxh3_64(bytes))
    }

    /// Both zeros count as one, and so do all NaNs: their bits depend on how the arithmetic was compiled.
    #[inline]
    #[must_use]
    pub fn number(self, number: f64) -> Digest {
        self.word(if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits() })
    }

    /// Mixes in three numbers.
    #[inline]
    #[must_use]
    pub fn vector(self, vector: Vec3) -> Digest {
        self.number(vector.x.into()).number(vector.y.into()).number(vector.z.into())
    }

    /// As [`Digest::vector`] but for its result, and quicker.
    #[inline]
    #[must_use]
    pub(crate) fn floats(self, floats: [f32; 3]) -> Digest {
        let [x, y, z] = floats.map(|it| u64::from(if it.is_nan() { u32::MAX } else { (it + 0.0).to_bits() }));
        self.word(x | y << 32).word(z)
    }

    /// Mixes in a value, with all that it holds.
    #[must_use]
    pub fn value(self, value: &Value) -> Digest {
        match value {
            Value::Nil => self.word(0),
            Value::Bool(flag) => self.word(1).word(u64::from(*flag)),
            Value::Number(number) => self.word(2).number(*number),
            Value::Text(text) => self.word(3).bytes(text.as_bytes()),
            Value::Vector(vector) => self.word(4).vector(*vector),
            Value::Entity(entity) => self.word(5).word(entity.0),
            Value::List(items) => items.iter().fold(self.word(6).word(items.len() as u64), Digest::value),
            Value::Table(table) => (table.iter())
                .fold(self.word(7).word(table.len() as u64), |sum, (key, item)| sum.bytes(key.as_bytes()).value(item)),
        }
    }
}
