//! Mixes a file's channels down to two.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec2;

/// For Ambisonics, whose first channel has all of the sound and the others its direction.
pub(super) const FIRST_ONLY: u64 = 1 << 63;

/// The speakers that FLAC gives to 3 to 8 channels, which also serve a WAV file that names none.
const USUAL: [u64; 6] = [0x7, 0x33, 0x37, 0x3f, 0x70f, 0x63f];
const FRONT_LEFT: u64 = 0x1;
const FRONT_RIGHT: u64 = 0x2;
const BASS: u64 = 0x8;
const OTHER_LEFT: u64 = 0x10 | 0x40 | 0x200 | 0x1000 | 0x8000;
const OTHER_RIGHT: u64 = 0x20 | 0x80 | 0x400 | 0x4000 | 0x20000;

/// How much of each channel goes to the left and to the right, as in ITU-R BS.775 but with the bass channel kept.
/// `mask` has a bit for each channel's speaker, in WAV's order.
pub(super) fn weights(channels: usize, mask: u64) -> Vec<Vec2> {
    let mut mask = match (channels, mask) {
        (1, _) | (_, FIRST_ONLY) => return vec![Vec2::ONE],
        (2, _) => return vec![Vec2::X, Vec2::Y],
        (_, 0) => USUAL[channels.clamp(3, 8) - 3],
        _ => mask,
    };
    let next = |_| {
        let speaker = mask & mask.wrapping_neg();
        mask ^= speaker;
        match speaker {
            FRONT_LEFT => Vec2::X,
            FRONT_RIGHT => Vec2::Y,
            BASS => Vec2::splat(0.5),
            _ if speaker & OTHER_LEFT != 0 => Vec2::X * FRAC_1_SQRT_2,
            _ if speaker & OTHER_RIGHT != 0 => Vec2::Y * FRAC_1_SQRT_2,
            _ => Vec2::splat(FRAC_1_SQRT_2),
        }
    };
    (0..channels).map(next).collect()
}
