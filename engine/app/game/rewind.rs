//! Pausing, seeking and looping.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::Game;
use crate::app::replay::{History, Inputs};
use crate::core::data::{DataError, Diagnostic};
use crate::core::input::{Change, Input};
use crate::core::state::{Request, State};
use crate::simulation::{Simulation, Step};
use crate::systems::input::{self, Controls};

/// The state of looping, and of playing recorded input again after a rewind.
#[derive(Default)]
pub struct Timeline {
    /// The tick that a loop goes back to, and the input of the ticks after it.
    loop_inputs: Option<(u64, VecDeque<Inputs>)>,
    /// Recorded input that is yet to be played again.
    queued_inputs: VecDeque<Inputs>,
    /// What the player really holds, whatever the simulation was fed.
    held: Controls,
    /// Whether the controls held in the simulation may differ from `held`.
    held_may_differ: bool,
    /// What came of the saves that were asked for in each tick, for play that goes on from exactly there.
    pub(super) failed_saves: BTreeMap<u64, BTreeMap<String, String>>,
}

impl Timeline {
    /// The first and last tick of the stretch that is looping.
    pub fn looping(&self) -> Option<(u64, u64)> {
        self.loop_inputs.as_ref().map(|(from, inputs)| (*from, from + inputs.len() as u64))
    }

    /// Whether ticks get recorded input in place of the player's.
    pub fn is_repeating(&self) -> bool {
        self.loop_inputs.is_some() || !self.queued_inputs.is_empty()
    }

    pub(super) fn held(&self) -> &Controls {
        &self.held
    }

    /// For a new game in a window that was open already.
    pub(super) fn hold(&mut self, held: Controls) {
        (self.held, self.held_may_differ) = (held, true);
    }

    pub(super) fn note_held(&mut self, input: &Input) {
        self.held.apply(input);
    }

    pub(super) fn stop_looping(&mut self) {
        self.loop_inputs = None;
    }

    pub(super) fn reset(&mut self) {
        (self.loop_inputs, self.queued_inputs, self.held_may_differ) = (None, VecDeque::new(), true);
    }
}

impl Game {
    #[doc(hidden)]
    pub fn history(&self) -> Option<&History> {
        self.history.as_ref()
    }

    #[doc(hidden)]
    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// Shows the end of an earlier tick, or the nearest that the history has, under the code of that tick. Nothing
    /// is lost until the next [`Game::tick`], which goes on from there.
    pub fn seek(&mut self, tick: u64) {
        self.timeline.stop_looping();
        self.go_to(tick);
    }

    fn go_to(&mut self, tick: u64) {
        let Some(history) = &mut self.history else { return };
        let tick = tick.clamp(*history.range().start(), *history.range().end());
        self.travel(|history, simulation| history.seek(simulation, tick));
        self.leave_future();
    }

    /// Moves the simulation within the history, and drops what that printed and asked for, which has been heard before.
    pub(super) fn travel(&mut self, go: impl FnOnce(&mut History, &mut Simulation) -> Result<(), DataError>) {
        if let Some(Err(error)) = self.history.as_mut().map(|history| go(history, &mut self.simulation)) {
            self.log.report(Diagnostic::error(format!("cannot rewind: {error}")));
        }
        self.simulation.take_output();
        self.simulation.scripts.take_overrun();
        self.simulation.with(State::clear_queues);
    }

    /// Drops what was under way at the newest moment, for play to go on from an earlier one.
    pub(super) fn leave_future(&mut self) {
        let tick = self.simulation.state().tick;
        (self.pending, self.playback) = Default::default();
        self.pending.failed_saves = self.timeline.failed_saves.get(&tick).cloned().unwrap_or_default();
        self.resend_settings();
        self.particles.reset();
        self.audio.reset();
    }

    /// Adds to the [`failed_saves`](crate::core::state::Tick::failed_saves) of the next tick, each time it is played.
    pub(super) fn answer_save(&mut self, slot: String, why: String) {
        self.pending.failed_saves.insert(slot, why);
        let now = self.simulation.state().tick;
        let oldest = self.history.as_ref().map_or(now, |history| *history.range().start());
        self.timeline.failed_saves.retain(|tick, _| *tick >= oldest);
        self.timeline.failed_saves.insert(now, self.pending.failed_saves.clone());
    }

    /// Plays the ticks after `from`, up to `to`, over and over with their recorded input and the newest files.
    pub fn loop_between(&mut self, from: u64, to: u64) {
        let Some(history) = &self.history else { return };
        let from = from.max(*history.range().start());
        self.timeline.loop_inputs = Some((from, history.inputs(from, to))).filter(|(_, inputs)| !inputs.is_empty());
        self.go_to(from);
    }

    /// Hands the game back to the player where it stands.
    pub fn stop_repeating(&mut self) {
        self.branch_history();
        self.timeline.reset();
    }

    /// Runs a console line in a rewound game, if all that it does is look.
    pub(super) fn evaluate_read_only(&mut self, line: &str) -> Option<Result<String, String>> {
        let history = self.history.as_mut().filter(|history| history.is_rewound())?;
        // Preferences such as bindings are state, but not in the hash.
        let summary = |simulation: &Simulation| (simulation.hash(), simulation.state().saved_values());
        let (now, before) = (self.simulation.state().tick, summary(&self.simulation));
        let answer = self.simulation.apply(&Step::Console(line.to_owned()));
        if summary(&self.simulation) == before && self.simulation.state().queue::<Request>().is_empty() {
            self.flush_log();
            return answer;
        }
        history.invalidate_cursor();
        self.go_to(now);
        None
    }

    /// If the game is rewound, makes this moment the newest: today's files apply as one reload, and of the future
    /// only its input is kept.
    pub(super) fn branch_history(&mut self) {
        let Some(history) = self.history.as_mut().filter(|history| history.is_rewound()) else { return };
        let now = self.simulation.state().tick;
        let mut future = history.inputs(now, u64::MAX);
        future.append(&mut self.timeline.queued_inputs);
        self.timeline.queued_inputs = self.timeline.loop_inputs.as_ref().map_or(future, |(_, inputs)| inputs.clone());
        self.timeline.held_may_differ = true;
        self.timeline.failed_saves.retain(|tick, _| *tick <= now);
        history.branch(now);
        self.tell_of_jump();
        if !Rc::ptr_eq(self.simulation.loaded(), &self.latest) {
            self.apply(Step::Reload(self.latest.clone()));
        }
    }

    /// Recorded input goes on until it runs out or, outside a loop, until the player presses something.
    pub(super) fn input_for_tick(&mut self, player: Input) -> Inputs {
        if let Some((from, _)) = self.timeline.looping().filter(|(_, to)| self.simulation.state().tick >= *to) {
            self.go_to(from);
        }
        self.branch_history();
        self.take_guests_input();
        let (room, timeline) = (self.room(), &mut self.timeline);
        let before = timeline.held_may_differ.then(|| timeline.held.clone());
        timeline.held.apply(&player);
        let is_pressed = player.changes().iter().any(|change| matches!(change, Change::Press(_) | Change::Action(..)));
        // Guests would lose their say.
        if timeline.loop_inputs.is_none() && (is_pressed || self.hosting.is_some()) {
            timeline.queued_inputs.clear();
        }
        if let Some(recorded) = timeline.queued_inputs.pop_front() {
            return recorded;
        }
        let state = self.simulation.state();
        timeline.held_may_differ = false;
        before.is_some().then(|| self.seats.forget_what_is_known());
        let news = before.map(|held| input::reconcile(state.systems.get::<Controls>(), &held)).unwrap_or_default();
        (if news.is_empty() { player } else { news.and(player) }, self.seats.take(&state, room))
    }
}
