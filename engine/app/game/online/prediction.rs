//! Runs a simulation ahead of what is known, and takes it back when that was wrong.

use std::collections::VecDeque;
use std::time::Instant;

use crate::app::net::message::Confirmed;
use crate::core::data::{DataError, Diagnostic};
use crate::core::state::{Request, Tick};
use crate::simulation::{Simulation, Snapshot, Step};

/// What a step did that cannot be undone, and so waits until the step is confirmed.
#[derive(Default)]
pub(crate) struct Outcome {
    pub printed: Vec<String>,
    pub errors: Vec<Diagnostic>,
    pub requests: Vec<Request>,
    /// How long the step took.
    pub seconds: f64,
}

impl Outcome {
    /// Takes a step, and gives what came of it. Its sounds and particles stay in their queues.
    pub(crate) fn of(simulation: &mut Simulation, step: &Step) -> Outcome {
        let assets = simulation.state().assets.clone();
        let (known, start) = (assets.count_diagnostics(), Instant::now());
        simulation.apply(step);
        let seconds = start.elapsed().as_secs_f64();
        simulation.scripts.take_overrun();
        let requests = simulation.with(|state| std::mem::take(state.queue_mut()));
        Outcome { printed: simulation.take_output(), errors: assets.withdraw_script_errors(known), requests, seconds }
    }
}

struct Guess {
    tick: Tick,
    outcome: Outcome,
    /// The state after it, and its hash. A tick that is run again in a rollback has none, as that would triple its cost.
    checkpoint: Option<(Snapshot, u64)>,
}

#[derive(Default)]
pub(crate) struct Prediction {
    /// The last state whose hash was the host's. There is none while the simulation stands at that state.
    base: Option<Snapshot>,
    /// The ticks after it that were guessed rightly, with the host's hashes, which have yet to be compared.
    unchecked: Vec<(Tick, Option<[u8; 4]>)>,
    guesses: VecDeque<Guess>,
    /// How many hashes have been compared.
    pub compared: u64,
}

impl Prediction {
    pub(crate) fn depth(&self) -> usize {
        self.guesses.len()
    }

    /// Runs one more tick, and returns the seconds that the tick itself took.
    pub(crate) fn guess(&mut self, simulation: &mut Simulation, tick: Tick, with_checkpoint: bool) -> f64 {
        self.base.get_or_insert_with(|| simulation.snapshot());
        let outcome = Outcome::of(simulation, &Step::Tick(tick.clone()));
        let checkpoint = with_checkpoint.then(|| (simulation.snapshot(), simulation.hash()));
        self.guesses.push_back_mut(Guess { tick, outcome, checkpoint }).outcome.seconds
    }

    /// Gives the outcome of the oldest guess, if that was the host's tick and led to the host's hash.
    pub(crate) fn confirm(&mut self, tick: &Tick, hash: Option<[u8; 4]>) -> Option<Outcome> {
        let agrees = |(_, own): &(Snapshot, u64)| Some(Confirmed::short(*own)) == hash;
        let guess =
            self.guesses.pop_front_if(|guess| guess.tick == *tick && guess.checkpoint.as_ref().is_none_or(agrees))?;
        match guess.checkpoint {
            Some((snapshot, _)) => {
                (self.base, self.compared) = (Some(snapshot), self.compared + 1);
                self.unchecked.clear();
            }
            None => self.unchecked.push((guess.tick, hash)),
        }
        Some(guess.outcome)
    }

    /// Takes the simulation to the last confirmed tick. On the way, it calls `diverged` at each tick whose hash is wrong.
    pub(crate) fn roll_back(
        &mut self,
        simulation: &mut Simulation,
        mut diverged: impl FnMut(&Simulation),
    ) -> Result<(), DataError> {
        self.guesses.clear();
        self.base.take().map_or(Ok(()), |base| simulation.restore(&base))?;
        for (tick, hash) in std::mem::take(&mut self.unchecked) {
            Outcome::of(simulation, &Step::Tick(tick));
            (!self.agrees(simulation, hash)).then(|| diverged(simulation));
        }
        Ok(())
    }

    /// Whether the simulation has the host's hash, if there is one.
    pub(crate) fn agrees(&mut self, simulation: &Simulation, hash: Option<[u8; 4]>) -> bool {
        self.compared += u64::from(hash.is_some());
        hash.is_none_or(|hash| hash == Confirmed::short(simulation.hash()))
    }
}
