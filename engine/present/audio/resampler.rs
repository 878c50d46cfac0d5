//! Reads a stream at any speed through a windowed sinc, whose cutoff follows the speed. Rubato fixes its cutoff when a
//! resampler is made, so a voice whose pitch rose as it played would alias.

use std::f64::consts::PI;
use std::sync::OnceLock;

use glam::Vec2;

use crate::systems::sound::Stream;

/// A filter's length in frames, when it is not widened.
const TAPS: f64 = 64.0;
/// The places between two frames for which it is tabulated.
const PHASES: f64 = 128.0;
/// The Kaiser window's shape, for a stop band 80 dB down.
const BETA: f64 = 8.0;
/// As a share of half the lower sample rate. With these taps, the stop band begins at the whole of it.
const CUTOFF: f64 = 0.92;
const FILTERS_AN_OCTAVE: usize = 8;
const OCTAVES: usize = 10;
/// The most frames of a clip that pass in one of the output.
const MAX_STRIDE: f64 = (1 << OCTAVES) as f64;
/// Frames that are kept behind the filter, for when a rise in pitch widens it.
const HISTORY: usize = 1024;

struct Filter {
    /// A multiple of 8.
    taps: usize,
    phases: usize,
    /// The taps of each phase, and of one more, which is a whole frame on.
    weights: Vec<[f32; 8]>,
}

impl Filter {
    fn for_stride(stride: f64) -> &'static Filter {
        const COUNT: usize = OCTAVES * FILTERS_AN_OCTAVE + 1;
        static FILTERS: [OnceLock<Filter>; COUNT] = [const { OnceLock::new() }; COUNT];
        let index = ((stride.log2() * FILTERS_AN_OCTAVE as f64).ceil() as usize).min(COUNT - 1);
        FILTERS[index].get_or_init(|| Filter::widened((index as f64 / FILTERS_AN_OCTAVE as f64).exp2()))
    }

    fn widened(factor: f64) -> Filter {
        let (taps, phases) = (((TAPS * factor).ceil() as usize).next_multiple_of(8), (PHASES / factor).ceil() as usize);
        let half = (taps / 2) as f64;
        let weight = |distance: f64| {
            let angle = PI * distance * CUTOFF / factor;
            let window = bessel(BETA * (1.0 - (distance / half).powi(2)).max(0.0).sqrt());
            if angle == 0.0 { window } else { window * angle.sin() / angle }
        };
        let mut weights = Vec::new();
        for phase in 0..=phases {
            let row =
                Vec::from_iter((0..taps).map(|tap| weight(tap as f64 + 1.0 - half - phase as f64 / phases as f64)));
            let sum: f64 = row.iter().sum();
            weights.extend(row.as_chunks().0.iter().map(|eight| eight.map(|it| (it / sum) as f32)));
        }
        Filter { taps, phases, weights }
    }

    /// The sound at `fraction` of a frame past the last of the first half of these samples.
    fn apply(&self, left: &[f32], right: &[f32], fraction: f64) -> Vec2 {
        let (place, width) = (fraction * self.phases as f64, self.taps / 8);
        let phase = (place as usize).min(self.phases - 1);
        let share = (place - phase as f64) as f32;
        let (weights, left, right) =
            (&self.weights[phase * width..], left.as_chunks::<8>().0, right.as_chunks::<8>().0);
        let (mut left_sums, mut right_sums) = ([0.0; 8], [0.0; 8]);
        for at in 0..width {
            let (before, after, left, right) = (&weights[at], &weights[at + width], &left[at], &right[at]);
            // The optimiser makes vector code of this. With SIMD types or iterators, a debug build could not keep up.
            macro_rules! add {
                ($($lane:literal)*) => {$(
                    let weight = before[$lane] + (after[$lane] - before[$lane]) * share;
                    left_sums[$lane] += weight * left[$lane];
                    right_sums[$lane] += weight * right[$lane];
                )*};
            }
            add!(0 1 2 3 4 5 6 7);
        }
        let total = |[a, b, c, d, e, f, g, h]: [f32; 8]| a + b + c + d + e + f + g + h;
        Vec2::new(total(left_sums), total(right_sums))
    }
}

/// The modified Bessel function I₀, by its series.
fn bessel(x: f64) -> f64 {
    (1..24).rev().fold(1.0, |sum, k| 1.0 + sum * (x / f64::from(2 * k)).powi(2))
}

pub(super) struct Resampler {
    stream: Stream,
    incoming: Vec<Vec2>,
    left: Vec<f32>,
    right: Vec<f32>,
    /// In `left` and `right`.
    cursor: f64,
    /// Where in them the stream ended.
    end: Option<usize>,
}

impl Resampler {
    pub(crate) fn new(stream: Stream) -> Resampler {
        Resampler { stream, incoming: Vec::new(), left: Vec::new(), right: Vec::new(), cursor: 0.0, end: None }
    }

    /// Gives `take` each of up to `count` frames that lie `stride` apart. Returns whether there are more. Frames that
    /// are not `audible` are given as silence, which is quicker.
    pub(crate) fn read(&mut self, count: usize, stride: f64, audible: bool, mut take: impl FnMut(usize, Vec2)) -> bool {
        let stride = stride.min(MAX_STRIDE);
        let filter = Filter::for_stride(stride);
        let half = filter.taps / 2;
        let is_copy = stride == 1.0 && self.cursor.fract() == 0.0;
        self.fill(half);
        for index in 0..count {
            if self.cursor as usize + half >= self.left.len() {
                self.fill(half);
            }
            let at = self.cursor as usize;
            if self.end.is_some_and(|end| at >= end) {
                return false;
            }
            let around = at + 1 - half..at + 1 + half;
            let frame = match (audible, is_copy) {
                (false, _) => Vec2::ZERO,
                (true, true) => Vec2::new(self.left[at], self.right[at]),
                (true, false) => filter.apply(&self.left[around.clone()], &self.right[around], self.cursor - at as f64),
            };
            take(index, frame);
            self.cursor += stride;
        }
        self.end.is_none_or(|end| self.cursor < end as f64)
    }

    /// Sees that there are `half` frames on each side of the cursor. The first and the last of the stream are
    /// repeated outwards, so that a sound that does not begin or end at 0 does not ring.
    fn fill(&mut self, half: usize) {
        let at = self.cursor as usize;
        while self.left.len() <= at + half {
            self.incoming.clear();
            if self.end.is_some() || !self.stream.read(&mut self.incoming) {
                self.end.get_or_insert(self.left.len());
                let last = |samples: &[f32]| samples.last().copied().unwrap_or(0.0);
                self.incoming.resize(half, Vec2::new(last(&self.left), last(&self.right)));
            }
            self.left.extend(self.incoming.iter().map(|frame| frame.x));
            self.right.extend(self.incoming.iter().map(|frame| frame.y));
        }
        let (missing, spare) = (half.saturating_sub(at), at.saturating_sub(half + HISTORY));
        for samples in [&mut self.left, &mut self.right] {
            samples.splice(..spare, std::iter::repeat_n(samples[0], missing));
        }
        self.cursor += missing as f64 - spare as f64;
        self.end = self.end.map(|end| (end + missing).saturating_sub(spare));
    }
}
