//! How long particles live. It is worked out from each one's seed and opacity, not stored, so an edit to the type
//! reaches those in flight.

use wide::{f32x4, u32x4};

use super::columns::{Block, SEED_MASK};
use super::{Behaviour, Curve, ParticleType, Turn};

/// Stands for no end, and stays finite in a shader.
const FOR_EVER: f32 = 1e30;

/// In ticks: the lesser of `least + span * seed` and `unfaded + per_opacity * opacity`.
#[derive(Clone, Copy)]
pub(crate) struct Life {
    pub least: f32,
    /// For each step of the seed.
    pub span: f32,
    pub unfaded: f32,
    /// For each 255th of opacity.
    pub per_opacity: f32,
}

impl Life {
    pub(crate) fn of(kind: &ParticleType, dt: f32) -> Life {
        let (least, span) = kind.lifetime().map_or((FOR_EVER, 0.0), |it| (it.low / dt, (it.high - it.low) / dt));
        let fade = if kind.settings.behaviour == Behaviour::Smoke { 0.0 } else { kind.settings.fade };
        let (unfaded, per_opacity) = if fade > 1e-9 { (0.0, 1.0 / (255.0 * fade * dt)) } else { (FOR_EVER, 0.0) };
        Life { least, span: span / (SEED_MASK + 1) as f32, unfaded, per_opacity }
    }

    #[inline(always)]
    pub(super) fn ticks(&self, block: &Block) -> f32x4 {
        let float = |bits: u32x4| f32x4::from_i32x4(bytemuck::cast(bits));
        let (seed, opacity) = (float(block.traits & u32x4::splat(SEED_MASK)), float(block.color >> 24));
        (seed * self.span + self.least).fast_min(opacity * self.per_opacity + self.unfaded)
    }
}

/// For how many seconds a tick a particle travels at its velocity.
pub(super) struct TravelTime<'a> {
    seconds: f32,
    curve: Option<&'a Curve<f32>>,
    life: Life,
}

impl TravelTime<'_> {
    pub(crate) fn of(kind: &ParticleType, dt: f32) -> TravelTime<'_> {
        let settings = &kind.settings;
        let standard = settings.behaviour == Behaviour::Standard;
        let curve = Some(&settings.speed_over_life).filter(|curve| standard && curve.keys() != [(0.0, 1.0)]);
        let seconds = if standard && settings.rotation == Turn::Pointing { 0.0 } else { dt };
        TravelTime { seconds, curve, life: Life::of(kind, dt) }
    }

    #[inline(always)]
    pub(crate) fn seconds(&self, block: &Block) -> f32x4 {
        match self.curve {
            None => f32x4::splat(self.seconds),
            Some(curve) => along(curve, block.age / self.life.ticks(block).fast_max(f32x4::ONE)) * self.seconds,
        }
    }

    /// As [`TravelTime::seconds`], for one that is just born.
    pub(crate) fn at_birth(&self) -> f32 {
        self.seconds * self.curve.map_or(1.0, |curve| curve.at(0.0))
    }
}

fn along(curve: &Curve<f32>, moments: f32x4) -> f32x4 {
    f32x4::from(moments.to_array().map(|moment| curve.at(moment)))
}
