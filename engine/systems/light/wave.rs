//! Waves: functions of a light's period that drive its channels.

use super::Channel;
use crate::core::data::{DataError, Rule};
use crate::{choice, record};

choice! {
    pub enum WaveShape {
        /// offset + amplitude · sin(frequency · 2πt + phase)
        Sine = "sine",
        /// `off` while t < 0.5, then `on`.
        Square = "square",
        /// `on` until the first of the `switches`, then alternating at each.
        AdvancedSquare = "advanced_square",
        /// slope · t + offset
        Sawtooth = "sawtooth",
        /// Rolled once a period: `off` with `probability`, else `on`.
        Random = "random",
        Constant = "constant",
    }
}

record! {
    /// A value that changes as t runs from 0 to 1, once a period.
    pub struct Wave {
        /// How its value follows from t.
        shape: WaveShape = WaveShape::Sine,
        /// The channels that it drives. Where two waves drive one, they are summed.
        drives: Vec<Channel> = vec![Channel::Brightness] => Rule::AtMost(8),
        /// What the wave's 0 and 1 stand for: [2, 8] makes a range swing between 2 and 8 metres.
        scale: [f32; 2] = [0.0, 1.0] => -1e5..=1e5,
        /// Left out, it is 0.5 for a sine and 0 for a sawtooth.
        offset: Option<f32> = None => -1e5..=1e5,
        /// Of a sine.
        amplitude: f32 = 0.5 => -1e5..=1e5,
        /// A sine's cycles a period.
        frequency: f32 = 1.0 => -1e4..=1e4,
        /// A sine's, in degrees.
        phase: f32 = 0.0 => -1e5..=1e5,
        /// Of a sawtooth.
        slope: f32 = 1.0 => -1e5..=1e5,
        /// The high value of a square or random wave.
        on: f32 = 1.0 => -1e5..=1e5,
        /// The low value of a square or random wave.
        off: f32 = 0.0 => -1e5..=1e5,
        /// The rising values of t at which an advanced square changes.
        switches: Vec<f32> = Vec::new() => 0.0..=1.0 => Rule::AtMost(8),
        /// The chance that a random wave is `off`.
        probability: f32 = 0.5 => 0.0..=1.0,
        /// Of a constant wave.
        value: f32 = 1.0 => -1e5..=1e5,
        /// Hides the corona while a square or random wave is `off`.
        switch_corona: bool = false,
    }
    verify = |wave| match wave.switches.is_sorted() {
        true => Ok(()),
        false => Err(DataError::new(format!("the times must rise, got {:?}", wave.switches)).at("switches")),
    };
}

/// A wave cut down to what each tick needs: `low + swing · form`, where the form is from -1 or 0 to 1.
#[derive(Clone)]
pub(super) struct Oscillator {
    form: Form,
    low: f32,
    swing: f32,
    /// A bit for each channel.
    pub drives: u8,
    switch_corona: bool,
}

#[derive(Clone)]
enum Form {
    /// The phase is in turns.
    Sine {
        frequency: f32,
        phase: f32,
    },
    Square,
    Switched(Box<[f32]>),
    Ramp,
    Random {
        probability: f32,
    },
}

impl Oscillator {
    pub(crate) fn new(wave: &Wave) -> Oscillator {
        let two_level = |form| (form, wave.off, wave.on - wave.off);
        let (form, low, swing) = match wave.shape {
            WaveShape::Sine => {
                let form = Form::Sine { frequency: wave.frequency, phase: wave.phase / 360.0 };
                (form, wave.offset.unwrap_or(0.5), wave.amplitude)
            }
            WaveShape::Square => two_level(Form::Square),
            WaveShape::AdvancedSquare => two_level(Form::Switched(wave.switches.as_slice().into())),
            WaveShape::Random => two_level(Form::Random { probability: wave.probability }),
            WaveShape::Sawtooth => (Form::Ramp, wave.offset.unwrap_or(0.0), wave.slope),
            WaveShape::Constant => (Form::Ramp, wave.value, 0.0),
        };
        let [zero, one] = wave.scale;
        Oscillator {
            switch_corona: wave.switch_corona && !matches!(form, Form::Sine { .. } | Form::Ramp),
            form,
            low: zero + low * (one - zero),
            swing: swing * (one - zero),
            drives: wave.drives.iter().fold(0, |bits, &channel| bits | 1 << channel as u8),
        }
    }

    /// The value, and whether the corona may show. `roll` gives this period's random number.
    #[inline]
    pub(crate) fn at(&self, t: f32, roll: impl FnOnce() -> f32) -> (f32, bool) {
        let form = match &self.form {
            Form::Sine { frequency, phase } => sine(frequency * t + phase),
            Form::Square => f32::from(t >= 0.5),
            Form::Switched(times) => f32::from(times.iter().filter(|&&time| time <= t).count().is_multiple_of(2)),
            Form::Ramp => t,
            Form::Random { probability } => f32::from(roll() >= *probability),
        };
        (self.low + self.swing * form, !self.switch_corona || form > 0.0)
    }
}

/// The greatest whole number not above `x`. `f64::floor` is a library call on plain x86-64.
#[inline]
pub(super) fn floor(x: f64) -> i64 {
    let whole = x as i64;
    whole.saturating_sub(i64::from(whole as f64 > x))
}

/// sin(2π · turns), to within 4e-6. Plain arithmetic, so that scripts read the same value on every platform.
#[inline]
pub(super) fn sine(turns: f32) -> f32 {
    let turn = turns - floor(f64::from(turns) + 0.5) as f32;
    let x = (0.25 - (turn.abs() - 0.25).abs()).copysign(turn) * std::f32::consts::TAU;
    let x2 = x * x;
    x * (1.0 + x2 * (-1.0 / 6.0 + x2 * (1.0 / 120.0 + x2 * (-1.0 / 5040.0 + x2 * (1.0 / 362_880.0)))))
}
