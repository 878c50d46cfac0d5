//! Rolls back on every tick, to prove that a game would stay the same online.

use super::Game;
use crate::core::data::{DataError, Diagnostic};
use crate::core::state::{State, Tick};
use crate::simulation::Step;

/// How many wrong ticks are run and undone each time.
const WRONG_TICKS: usize = 2;

impl Game {
    /// Runs a step as a guest might: once as it is, then with wrong guesses, and each time goes back.
    pub(super) fn apply_with_rollback(&mut self, step: &Step) -> Option<Result<String, String>> {
        let (assets, before) = (self.state().assets.clone(), self.simulation.snapshot());
        let known = assets.count_diagnostics();
        self.simulation.apply(step);
        let (hash, after) = (self.simulation.hash(), self.simulation.snapshot());
        let go_back = |game: &mut Game| game.simulation.restore(&before);
        let went_back = go_back(self).and_then(|()| {
            (0..WRONG_TICKS).for_each(|_| _ = self.simulation.apply(&Step::Tick(Tick::default())));
            go_back(self)
        });
        assets.withdraw_script_errors(known);
        self.simulation.take_output();
        self.simulation.scripts.take_overrun();
        let answer = self.simulation.apply(step);
        let difference = went_back.and_then(|()| self.difference_from(hash, &after));
        if let Some(why) = difference.unwrap_or_else(|error| Some(error.to_string())) {
            let tick = self.state().tick;
            self.log.report(Diagnostic::error(format!("tick {tick} comes out differently after a rollback: {why}")));
        }
        answer
    }

    fn difference_from(&mut self, hash: u64, first: &crate::simulation::Snapshot) -> Result<Option<String>, DataError> {
        if self.simulation.hash() == hash {
            return Ok(None);
        }
        let second = self.simulation.dump();
        self.simulation.restore(first)?;
        self.simulation.with(State::clear_queues);
        Ok(Some(super::online::first_difference(&second, &self.simulation.dump())))
    }
}
