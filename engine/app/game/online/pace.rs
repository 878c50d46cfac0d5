//! How far ahead of the host a guest runs: its input by a round trip, and its picture by as much of that as it can afford.

/// Seconds by which input is to arrive early, for jitter and one resending.
const MARGIN: f64 = 0.06;
/// An error of more seconds than this is put right at once, and a smaller one by running a little fast or slow.
const TOLERANCE: f64 = 0.25;
const MOST_HASTE: f64 = 0.1;
/// The most seconds that input runs ahead, however bad the line.
const MAX_LEAD: f64 = 1.5;
/// What a restore, a snapshot and a hash cost, in ticks.
const OVERHEAD: f64 = 4.0;

#[derive(Default)]
pub(super) struct Pace {
    /// The tick that the last input was for.
    pub input_tick: u64,
    /// In ticks, from the newest that the host has confirmed.
    wanted_lead: u64,
    tolerance: u64,
    /// By how many seconds the lead has been too long of late.
    error: f64,
    /// The seconds that a tick has taken of late.
    tick_cost: f64,
}

impl Pace {
    pub(super) fn measure(&mut self, newest: u64, round_trip: f64, seconds: f64, dt: f64) {
        self.wanted_lead = ((round_trip + MARGIN).min(MAX_LEAD) / dt).ceil() as u64;
        self.tolerance = (TOLERANCE / dt).ceil() as u64;
        let wanted = newest + self.wanted_lead;
        if self.input_tick + self.tolerance < wanted || self.input_tick <= newest {
            (self.input_tick, self.error) = (wanted, 0.0);
        }
        let error = (self.input_tick as f64 - wanted as f64) * dt;
        self.error += (error - self.error) * (seconds * 2.0).min(1.0);
    }

    /// What the guest's clock is multiplied by.
    pub(super) fn speed(&self) -> f64 {
        1.0 - self.error.clamp(-MOST_HASTE, MOST_HASTE)
    }

    /// The tick for the next input. It waits for a host that stands still.
    pub(super) fn next_input(&mut self, newest: u64) -> u64 {
        self.input_tick = (self.input_tick + 1).min(newest + self.wanted_lead + self.tolerance);
        self.input_tick
    }

    /// One slow tick, such as one that loads a scene, counts for little.
    pub(super) fn note_cost(&mut self, seconds: f64) {
        self.tick_cost += (seconds.min(2.0 * self.tick_cost + 1e-4) - self.tick_cost) / 32.0;
    }

    /// The tick to show, given the seconds that a rollback may take.
    pub(super) fn goal(&self, newest: u64, budget: f64) -> u64 {
        let depth = (budget / self.tick_cost.max(1e-9) - OVERHEAD) as u64;
        self.input_tick.min(newest.saturating_add(depth))
    }
}
