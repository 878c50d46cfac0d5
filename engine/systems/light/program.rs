//! A scripted light boiled down to a function of the tick.

use super::channels::CEILINGS;
use super::key::{Look, Span, look_at, spans};
use super::wave::{Oscillator, floor, sine};
use super::{Channel, Effect, Light, LightState, LightType, ScriptedLight};

const BRIGHTNESS: usize = Channel::Brightness as usize;
const HUE: usize = Channel::Hue as usize;
const CORONA_SIZE: usize = Channel::CoronaSize as usize;

/// Periods added to every moment, so that one that falls on a switch by arithmetic is past it in spite of rounding.
const NUDGE: f64 = 1e-6;

/// Each use of chance has its own stream. Waves have those from 0 up.
const TYPE_STREAM: u32 = 100;
const FLICKER_STREAM: u32 = 101;
const WAVER_STREAM: u32 = 102;

pub(super) struct Program {
    started: u64,
    /// Periods a tick, and periods at the start.
    rate: f64,
    start: f64,
    type_rate: f64,
    /// Seconds a tick.
    dt: f32,
    seed: u32,
    /// The light's own values or its triggered key.
    look: Look,
    value: f32,
    spans: Box<[Span]>,
    waves: Box<[Oscillator]>,
    /// A bit for each channel that a wave drives.
    driven: u8,
    hue_start: f32,
    power: Power,
    off_value: f32,
    switch_corona: bool,
}

enum Power {
    Off,
    On,
    /// `rate` is in rolls a tick.
    Flickering {
        since: u64,
        rate: f32,
        probability: f32,
    },
}

impl Program {
    /// `script` must have been settled.
    pub(crate) fn new(light: &Light, script: &ScriptedLight, dt: f64) -> Program {
        let memory = script.memory.clone().unwrap_or_default();
        let steady = LightState::steady(light);
        let own = Look { channels: steady.channels, kind: script.r#type, effect: script.effect, corona: true };
        let key = script.key.and_then(|key| script.keys.get(key - 1));
        let timed = if script.is_timed() { script.keys.as_slice() } else { &[] };
        let waves: Box<[Oscillator]> = script.waves.iter().map(Oscillator::new).collect();
        let power = match memory.flickering {
            _ if !script.on => Power::Off,
            Some(since) => Power::Flickering {
                since,
                rate: dt as f32 / script.flicker_period,
                probability: script.flicker_probability,
            },
            None => Power::On,
        };
        Program {
            started: memory.started,
            rate: dt / as_written(script.period),
            start: f64::from(script.start) + NUDGE,
            type_rate: dt / as_written(script.type_period.unwrap_or(script.period)),
            dt: dt as f32,
            seed: memory.seed,
            look: key.map_or(own, |key| own.with(key, script.hue_start)),
            value: steady.value,
            spans: spans(timed, own, script.hue_start, script.long_hue),
            driven: waves.iter().fold(0, |bits, wave| bits | wave.drives),
            waves,
            hue_start: script.hue_start,
            power,
            off_value: script.off_value,
            switch_corona: script.switch_corona,
        }
    }

    #[inline]
    pub(crate) fn at(&self, tick: u64) -> LightState {
        let age = tick.saturating_sub(self.started) as i64 as f64;
        let (period, t) = split(age * self.rate + self.start);
        let Look { mut channels, kind, effect, mut corona } = look_at(&self.spans, t).unwrap_or(self.look);

        for channel in bits(self.driven) {
            channels[channel] = if channel == HUE { self.hue_start } else { 0.0 };
        }
        for (wave, stream) in self.waves.iter().zip(0..) {
            let (value, shows_corona) = wave.at(t, || self.roll(stream, period));
            corona &= shows_corona;
            bits(wave.drives).for_each(|channel| channels[channel] += value);
        }

        let lit = match self.power {
            Power::Off => false,
            Power::On => true,
            Power::Flickering { since, rate, probability } => {
                let slot = since as i64 + floor(tick.saturating_sub(since) as f64 * f64::from(rate) + 1e-3);
                self.roll(FLICKER_STREAM, slot) >= probability
            }
        };
        channels[BRIGHTNESS] = if lit {
            channels[BRIGHTNESS] * self.type_factor(kind, age) * self.effect_brightness(effect, age)
        } else {
            self.off_value
        };
        if !corona || (!lit && self.switch_corona) {
            channels[CORONA_SIZE] = 0.0;
        }
        channels[HUE] = split(channels[HUE].into()).1;
        let channels = std::array::from_fn(|channel| channels[channel].clamp(0.0, CEILINGS[channel]));
        LightState { channels, value: self.value, t, effect, lit }
    }

    #[inline]
    fn type_factor(&self, kind: LightType, age: f64) -> f32 {
        let beats = |count: f64| split((age * self.type_rate + self.start) * count);
        match kind {
            LightType::Steady => 1.0,
            LightType::Pulse => 0.6 + 0.39 * sine(beats(1.0).1),
            LightType::SubtlePulse => 0.9 + 0.09 * sine(beats(1.0).1),
            LightType::Blink => f32::from(beats(1.0).1 < 0.75),
            LightType::Flicker => {
                Some(self.roll(TYPE_STREAM, beats(16.0).0)).filter(|&roll| roll >= 0.5).unwrap_or(0.0)
            }
            LightType::Strobe => f32::from(beats(8.0).1 < 0.25),
        }
    }

    #[inline]
    fn effect_brightness(&self, effect: Effect, age: f64) -> f32 {
        let (depth, changes_a_second) = match effect {
            Effect::TorchWaver => (0.2, 7.0),
            Effect::FireWaver => (0.4, 11.0),
            _ => return 1.0,
        };
        let (slot, share) = split(age * f64::from(self.dt) * changes_a_second);
        let (from, to) = (self.roll(WAVER_STREAM, slot), self.roll(WAVER_STREAM, slot + 1));
        1.0 - depth * (from + (to - from) * share * share * (3.0 - 2.0 * share))
    }

    /// From 0 up to 1. A hash, not a sequence, so that any tick can be worked out alone.
    #[inline]
    fn roll(&self, stream: u32, slot: i64) -> f32 {
        let place =
            (u64::from(self.seed) << 32 | u64::from(stream)) ^ (slot as u64).wrapping_mul(0x2545_f491_4f6c_dd1d);
        (crate::core::random::Random::new(place).bits() >> 40) as f32 / (1 << 24) as f32
    }
}

/// The decimal that an `f32` was read from, so that a period of 0.1 s does not drift against the ticks.
fn as_written(seconds: f32) -> f64 {
    (f64::from(seconds) * 1e6).round() / 1e6
}

/// The whole part and the fraction.
#[inline]
fn split(number: f64) -> (i64, f32) {
    let whole = floor(number);
    (whole, (number - whole as f64) as f32)
}

/// The places of the bits that are set.
#[inline]
fn bits(mut set: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}
