//! The fixed time step.

use std::time::Duration;

/// After a stall the game catches up by at most this many ticks, and lets the rest of the time go.
const MAX_BACKLOG: f64 = 15.0;

/// Turns real time into ticks of a fixed length.
#[derive(Default)]
pub(crate) struct Clock {
    /// Seconds that have passed and are not yet ticked.
    owed: f64,
}

impl Clock {
    pub(crate) fn advance(&mut self, seconds: f64, dt: f64) {
        self.owed = (self.owed + seconds).min(MAX_BACKLOG * dt);
    }

    /// Whether a tick is due, which then counts as run.
    pub(crate) fn take_tick(&mut self, dt: f64) -> bool {
        let due = self.owed >= dt;
        self.owed -= if due { dt } else { 0.0 };
        due
    }

    pub(crate) fn until_tick(&self, dt: f64) -> Duration {
        Duration::from_secs_f64((dt - self.owed).max(0.0))
    }

    /// How far now is from the tick before the last to the last, as drawn.
    pub(crate) fn alpha(&self, dt: f64) -> f32 {
        (self.owed / dt).min(1.0) as f32
    }
}
