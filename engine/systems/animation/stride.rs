//! The stretch of a clip that one tick plays.

use super::rig::RigClip;

/// The most times that one tick goes round a clip, as far as events and root motion are concerned.
const MAX_LAPS: f32 = 16.0;

pub(super) fn wrap(time: f32, length: f32, looping: bool) -> f32 {
    if looping && length > 0.0 { time.rem_euclid(length) } else { time.clamp(0.0, length) }
}

/// In any unit: seconds for the component's own clip, and cycles for a state.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    pub from: f32,
    /// Below 0 backwards.
    pub step: f32,
    pub length: f32,
    pub looping: bool,
}

/// A clip that has played for a tick.
pub(super) struct Played<'a> {
    pub clip: &'a RigClip,
    pub stride: Stride,
    /// Its share of its layer.
    pub weight: f32,
    /// Whether it is the one clip of its layer that sends events.
    pub leads: bool,
}

/// A part of a stride that does not wrap.
pub(super) struct Span {
    pub from: f32,
    pub to: f32,
    /// Whether `to` is an end of the clip. If not, that moment belongs to the next tick.
    is_closed: bool,
}

impl Stride {
    pub(super) fn to(self) -> f32 {
        wrap(self.from + self.step, self.length, self.looping)
    }

    pub(super) fn spans(self) -> impl Iterator<Item = Span> {
        let (to, [start, end]) = (self.to(), if self.step < 0.0 { [self.length, 0.0] } else { [0.0, self.length] });
        let laps = ((self.from + self.step - to) / self.length).round().abs().min(MAX_LAPS);
        let laps = if self.looping { laps as u32 } else { 0 };
        let moves = self.length > 0.0 && self.step != 0.0 && (self.looping || self.from != to);
        (0..=laps).filter(move |_| moves).map(move |lap| Span {
            from: if lap == 0 { self.from.min(self.length) } else { start },
            to: if lap == laps { to } else { end },
            is_closed: lap < laps || (!self.looping && to == end),
        })
    }
}

impl Span {
    pub(super) fn passes(&self, time: f32) -> bool {
        let is_within = self.from.min(self.to) <= time && time <= self.from.max(self.to);
        is_within && (self.is_closed || time != self.to)
    }
}
