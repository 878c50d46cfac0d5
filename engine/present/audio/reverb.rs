//! The echo of a room: eight delay lines that feed one another.

use glam::Vec2;

/// Each line's milliseconds. They share no factor, so that their echoes do not pile up into a tone.
const DELAYS: [f32; 8] = [23.3, 29.9, 37.3, 43.1, 53.9, 61.3, 71.9, 83.9];
/// Hertz above which the echo dies sooner, as it does in air.
const DAMPING: f32 = 6000.0;
/// Seconds after which an echo that is fed nothing is over, in units of its decay time.
const TAIL: f32 = 1.5;

#[derive(Default)]
pub(super) struct Reverb {
    lines: [Line; 8],
    rate: f32,
    decay: f32,
    /// The share of the way to its input that a line's filter goes in a sample.
    brightness: f32,
    /// Samples until the last input can no longer be heard.
    left: f32,
}

#[derive(Default)]
struct Line {
    samples: Vec<f32>,
    at: usize,
    damped: f32,
    /// What is left after one trip round.
    gain: f32,
}

impl Reverb {
    /// `decay` is the seconds in which the echo falls by 60 dB.
    pub(super) fn tune(&mut self, rate: f32, decay: f32) {
        (self.rate, self.decay) = (rate, decay);
        self.brightness = 1.0 - (-std::f32::consts::TAU * DAMPING / rate).exp();
        for (line, milliseconds) in self.lines.iter_mut().zip(DELAYS) {
            line.samples.resize(((milliseconds / 1000.0 * rate) as usize).max(1), 0.0);
            line.at %= line.samples.len();
            line.gain = 0.001_f32.powf(milliseconds / 1000.0 / decay);
        }
    }

    pub(super) fn is_silent(&self) -> bool {
        self.left <= 0.0
    }

    /// Takes a sample, and gives one of the echo alone.
    pub(super) fn next(&mut self, input: Vec2) -> Vec2 {
        self.left = if input == Vec2::ZERO { (self.left - 1.0).max(0.0) } else { TAIL * self.decay * self.rate };
        if self.is_silent() {
            return Vec2::ZERO;
        }
        let mut ends = self.lines.each_mut().map(|line| {
            line.damped += (line.samples[line.at] - line.damped) * self.brightness;
            line.damped * line.gain
        });
        let output = Vec2::new(ends[0] - ends[2] + ends[4] - ends[6], ends[1] - ends[3] + ends[5] - ends[7]);
        hadamard(&mut ends);
        for (index, (line, end)) in self.lines.iter_mut().zip(ends).enumerate() {
            line.samples[line.at] = super::flushed(Vec2::splat(end + input[index % 2] / 4.0)).x;
            line.at = (line.at + 1) % line.samples.len();
        }
        output
    }
}

/// Spreads each value over all of them, and keeps their energy.
fn hadamard(values: &mut [f32; 8]) {
    for stride in [1, 2, 4] {
        for first in (0..8).filter(|index| index & stride == 0) {
            let (a, b) = (values[first], values[first + stride]);
            (values[first], values[first + stride]) = (a + b, a - b);
        }
    }
    *values = values.map(|value| value / 8_f32.sqrt());
}
