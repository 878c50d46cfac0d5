//! The number formats of a binary mesh's vertices.

use glam::Vec4;

#[derive(Clone, Copy)]
enum Scalar {
    Unsigned,
    Signed,
    /// From 0 to 1.
    UnsignedNormalized,
    /// From -1 to 1.
    SignedNormalized,
    Float,
    Argb,
    Abgr,
    /// Three signed shares of ten bits.
    Packed10,
}

#[derive(Clone, Copy)]
pub(crate) struct Components {
    scalar: Scalar,
    /// The bytes in each.
    width: usize,
    count: usize,
}

impl Components {
    pub(crate) fn of(code: u16) -> Option<Components> {
        let code = usize::from(code);
        let (scalar, width, count) = match code {
            0..=3 => (Scalar::Float, 4, code + 1),
            4 | 11 => (Scalar::Abgr, 4, 1),
            5..=8 => (Scalar::Signed, 2, code - 4),
            9 => (Scalar::Unsigned, 1, 4),
            10 => (Scalar::Argb, 4, 1),
            12..=15 => (Scalar::Float, 8, code - 11),
            16..=19 => (Scalar::Unsigned, 2, code - 15),
            20..=23 => (Scalar::Signed, 4, code - 19),
            24..=27 => (Scalar::Unsigned, 4, code - 23),
            28 => (Scalar::Signed, 1, 4),
            29 => (Scalar::SignedNormalized, 1, 4),
            30 => (Scalar::UnsignedNormalized, 1, 4),
            31 | 32 => (Scalar::SignedNormalized, 2, 2 * (code - 30)),
            33 | 34 => (Scalar::UnsignedNormalized, 2, 2 * (code - 32)),
            35 => (Scalar::Packed10, 4, 1),
            36..=39 => (Scalar::Float, 2, code - 35),
            _ => return None,
        };
        Some(Components { scalar, width, count })
    }

    pub(crate) fn size(self) -> usize {
        self.width * self.count
    }

    /// Reads the start of `bytes`. Components that the format lacks are those of (0, 0, 0, 1).
    pub(crate) fn read(self, bytes: &[u8], big_endian: bool) -> Vec4 {
        let mut value = Vec4::W;
        let width = self.width as u32 * 8;
        for (index, bytes) in bytes.chunks_exact(self.width).take(self.count).enumerate() {
            let bits = unsigned(bytes, big_endian);
            let channels = |shifts: [u32; 4]| Vec4::from(shifts.map(|shift| f32::from((bits >> shift) as u8) / 255.0));
            let ten = |shift: u32| signed_share(bits >> shift, 10);
            value[index] = match self.scalar {
                Scalar::Argb => return channels([16, 8, 0, 24]),
                Scalar::Abgr => return channels([0, 8, 16, 24]),
                Scalar::Packed10 => return Vec4::new(ten(0), ten(10), ten(20), 1.0),
                Scalar::Unsigned => bits as f32,
                Scalar::Signed => signed(bits, width),
                Scalar::UnsignedNormalized => bits as f32 / ((1u64 << width) - 1) as f32,
                Scalar::SignedNormalized => signed_share(bits, width),
                Scalar::Float if width == 16 => half(bits),
                Scalar::Float if width == 32 => f32::from_bits(bits as u32),
                Scalar::Float => f64::from_bits(bits) as f32,
            };
        }
        value
    }
}

/// Up to eight bytes as one number.
pub(crate) fn unsigned(bytes: &[u8], big_endian: bool) -> u64 {
    let append = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
    if big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) }
}

/// The low `width` bits, in two's complement.
fn signed(bits: u64, width: u32) -> f32 {
    ((bits << (64 - width)) as i64 >> (64 - width)) as f32
}

fn signed_share(bits: u64, width: u32) -> f32 {
    (signed(bits, width) / ((1u64 << (width - 1)) - 1) as f32).max(-1.0)
}

fn half(bits: u64) -> f32 {
    let fraction = (bits & 0x3ff) as f32 / 1024.0;
    let size = match (bits >> 10 & 0x1f) as i32 {
        0 => fraction * 2f32.powi(-14),
        31 => f32::INFINITY,
        exponent => (1.0 + fraction) * 2f32.powi(exponent - 15),
    };
    if bits & 0x8000 == 0 { size } else { -size }
}
