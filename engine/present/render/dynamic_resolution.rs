//! Where the CPU draws, trades the window's resolution for its frame rate.

use std::time::Duration;

/// What drawing a frame should take.
const BUDGET: Duration = Duration::from_millis(28);
/// Below this many rows of pixels, a slow picture is better than a coarser one.
const FEWEST_ROWS: f32 = 360.0;
/// The quickest of so many frames counts, so a stall to compile a shader changes nothing.
const FRAMES: u32 = 6;

#[derive(Default)]
pub(super) struct DynamicResolution {
    /// The rows that the budget allows. It starts at the fewest, where finding out takes the least time.
    rows: f32,
    frames: u32,
    quickest: Option<Duration>,
}

impl DynamicResolution {
    /// The share of each side to draw, of a picture with so many rows.
    pub(crate) fn share(&self, rows: f32) -> f32 {
        (self.rows.max(FEWEST_ROWS) / rows).min(1.0)
    }

    /// Learns from a frame of `rows` that was drawn at [`DynamicResolution::share`].
    pub(crate) fn note(&mut self, rows: f32, took: Duration) {
        let quickest = *self.quickest.insert(self.quickest.map_or(took, |before| before.min(took)));
        self.frames += 1;
        if self.frames == FRAMES {
            let growth = BUDGET.div_duration_f32(quickest).sqrt();
            // Each change shows, and makes the targets anew.
            if !(0.92..1.15).contains(&growth) {
                self.rows = (self.share(rows) * rows * growth).min(rows);
            }
            (self.frames, self.quickest) = (0, None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The shares of a run in which the whole picture would take `whole` milliseconds, and every fourth frame stalls.
    fn shares(dynamic_resolution: &mut DynamicResolution, whole: f32) -> Vec<f32> {
        let frame = |index: u32| {
            let share = dynamic_resolution.share(1080.0);
            let stall = if index.is_multiple_of(4) { 500.0 } else { 0.0 };
            dynamic_resolution.note(1080.0, Duration::from_secs_f32((2.0 + whole * share * share + stall) / 1e3));
            share
        };
        (0..60).map(frame).collect()
    }

    #[test]
    fn it_settles_on_what_the_budget_allows_between_the_fewest_rows_and_all() {
        let dynamic_resolution = &mut DynamicResolution::default();
        for (whole, expected) in [(10.0, 1.0), (104.0, 0.5), (3000.0, 1.0 / 3.0), (10.0, 1.0)] {
            let shares = shares(dynamic_resolution, whole);
            assert!(shares[24..].iter().all(|share| *share == shares[59]), "{shares:?}");
            assert!((shares[59] - expected).abs() < 0.05, "{shares:?}");
        }
    }
}
