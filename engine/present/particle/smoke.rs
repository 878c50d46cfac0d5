//! The smoke behaviour. Its rules run on a beat of their own, so that a puff looks the same at any tick rate.

use glam::Vec3;

use super::columns::{Particle, SEED_MASK};
use super::motion::{Motion, ParentMotion};

/// Seconds.
pub(super) const BEAT: f32 = 0.028;
/// The distance that a puff rises in a beat, in metres.
const STEP: f32 = 1.0 / 26.0;
/// The colour of a puff that is given none.
pub(super) const SOOT: [u8; 4] = [0x4b, 0x4b, 0x4b, 0];

/// Returns whether the puff lives on.
pub(super) fn advance(puff: &mut Particle, motion: &Motion, parent: ParentMotion) -> bool {
    let dt = motion.context.dt;
    let beats = |seconds: f32| (seconds / BEAT + 1e-3) as u32;
    let seconds = motion.kind.lifetime().map_or(0.0, |range| range.at(puff.seed() as f32 / (SEED_MASK + 1) as f32));
    let (life, done) = (beats(seconds), beats(puff.age * dt));
    puff.age += 1.0;
    for beat in done + 1..=beats(puff.age * dt) {
        if beat >= life {
            return false;
        }
        fade_color(puff, beat, life);
        steer(puff, beat, life, motion, parent);
    }
    puff.position += puff.velocity * dt;
    true
}

/// A puff's opacity rises for the first 17th of its life. After that it fades and whitens by one step each beat.
fn fade_color(puff: &mut Particle, beat: u32, life: u32) {
    let [red, green, blue, opacity] = puff.color;
    let opacity = match beat.cmp(&(life / 17)) {
        std::cmp::Ordering::Less => opacity.saturating_add(16),
        std::cmp::Ordering::Equal => (life - beat).min(255) as u8,
        std::cmp::Ordering::Greater => opacity,
    };
    puff.color = [red.saturating_add(1), green.saturating_add(1), blue.saturating_add(1), opacity.saturating_sub(1)];
}

fn steer(puff: &mut Particle, beat: u32, life: u32, motion: &Motion, parent: ParentMotion) {
    const SPEED: f32 = STEP / BEAT;
    // Its colour doubles as a counter, which turns it every dozen beats or so.
    let [red, green, blue, opacity] = puff.color;
    if beat <= life / 17 || i32::from_be_bytes([255 - opacity, red, green, blue]) % 12 == 0 {
        let blown =
            (motion.context.air.wind * (15.0 / 40.0)).clamp(Vec3::splat(-2.0 * SPEED), Vec3::splat(2.0 * SPEED));
        let wander = |question: u32| ((puff.pick(beat * 2 + question + 8) * 41.0).floor() / 10.0 - 2.0) * SPEED;
        let depth = if motion.kind.settings.planar == Some(true) { 0.0 } else { blown.z + wander(1) };
        puff.velocity = Vec3::new(blown.x + wander(0), 0.0, depth);
    }

    let (centre, mut size) = (puff.position + parent.position, puff.size());
    let top = centre + Vec3::Y * (size / 2.0);
    puff.velocity.y = match &motion.context.solids {
        Some(solids) if solids.contains(top) || solids.cast(centre, top).is_some() => {
            let buried = solids.contains(centre);
            size -= if buried { 4.0 * STEP } else { 0.0 };
            if buried { 0.0 } else { -0.4 * SPEED }
        }
        _ => SPEED,
    };
    puff.set_size(size * 1.01);
}
