//! A guest's tick: it sends its input, takes the steps that the host has confirmed, and guesses the rest.

use std::collections::VecDeque;

use super::divergence::Divergence;
use super::effects::Effects;
use super::hosting;
use super::joining::{Ending, GuestStatistics, Joining};
use super::pace::Pace;
use super::prediction::{Outcome, Prediction};
use super::smoothing::{Places, Smoothing};
use crate::app::game::Game;
use crate::app::net::link::{MALFORMED, MAX_FROM_GUEST};
use crate::app::net::message::{Seated, ToGuest, ToHost};
use crate::app::net::packs::FileChange;
use crate::core::data::{Data, Diagnostic};
use crate::core::input::{Change, Input, Seat};
use crate::core::state::{Request, State, Tick};
use crate::simulation::{Simulation, Step};
use crate::systems::input::{self, Controls};

const ROLLBACK_SHARE: f64 = 0.6;
/// A guest that is no more ticks than this behind where it could be goes on at its pace, which evens out jitter.
const SLACK: u64 = 3;
/// The most ticks by which one call catches up, and the most steps that may wait for that.
const MAX_STRIDE: u64 = 60;
const MAX_BEHIND: usize = 20_000;

#[derive(Default)]
pub(crate) struct Following {
    pub(super) machine: u64,
    pub(super) statistics: GuestStatistics,
    /// The host's steps and states that have yet to be taken.
    steps: VecDeque<ToGuest>,
    /// The tick that those lead to.
    newest: u64,
    /// The input that is yet to be sent, and that which the host has not used, with its tick.
    unsent: Seated,
    sent: VecDeque<(u64, Seated)>,
    prediction: Prediction,
    pace: Pace,
    effects: Effects,
    smoothing: Smoothing,
    /// The last tick that was seen and heard, and whether the last call got no further.
    shown: u64,
    is_held_up: bool,
    pub(super) divergence: Divergence,
}

impl Following {
    pub(super) fn new(machine: u64, tick: u64, first: Input) -> Following {
        let statistics = GuestStatistics { confirmed: tick, ..GuestStatistics::default() };
        Following { machine, statistics, newest: tick, shown: tick, unsent: vec![(0, first)], ..Following::default() }
    }

    pub(super) fn queue(&mut self, step: ToGuest) -> Result<(), Ending> {
        match &step {
            ToGuest::Tick(_) => self.newest += 1,
            ToGuest::State(arrival) => self.newest = arrival.state.tick().min(u64::MAX / 2),
            ToGuest::Reload(_) | ToGuest::Console(_) => {}
            _ => return Err(Ending::Failed(format!("the host {MALFORMED}"))),
        }
        self.steps.push_back(step);
        let keeps_up = self.steps.len() <= MAX_BEHIND;
        keeps_up.then_some(()).ok_or_else(|| Ending::Failed("this machine cannot keep up with the host".to_owned()))
    }

    pub(super) fn after_exchange(&mut self, seconds: f64, round_trip: f64, dt: f64) {
        self.pace.measure(self.newest, round_trip, seconds, dt);
        self.smoothing.pass_time(seconds);
    }

    /// While the host uses none, input adds up here.
    fn send(&mut self, seated: Seated) -> Option<ToHost> {
        let tick = self.pace.next_input(self.newest);
        for (seat, input) in seated {
            match self.unsent.iter_mut().find(|(other, _)| *other == seat) {
                Some((_, earlier)) => earlier.append(input),
                None => self.unsent.push((seat, input)),
            }
        }
        if postcard::to_stdvec(&self.unsent).is_ok_and(|bytes| bytes.len() > MAX_FROM_GUEST - 16) {
            self.unsent.iter_mut().for_each(|(_, input)| *input = Change::FocusLost.into());
        }
        (!self.unsent.is_empty() && self.sent.len() < hosting::MAX_WAITING).then(|| {
            self.sent.push_back((tick, self.unsent.clone()));
            ToHost::Input(tick, std::mem::take(&mut self.unsent))
        })
    }

    /// The next tick, if the host takes this guest's input in time and nobody else does anything new.
    fn guess(&self, state: &State) -> Tick {
        let (mut guess, next) = (Tick::default(), state.tick + 1);
        // The host takes them in order, so none before one that came earlier.
        let mut due = self.statistics.confirmed + 1;
        for (tick, seated) in &self.sent {
            due = due.max(*tick);
            for (index, input) in seated.iter().filter(|_| due == next) {
                let player = state.roster().player_at(Seat { machine: self.machine, index: *index });
                player.into_iter().for_each(|player| guess.others.entry(player).or_default().append(input.clone()));
            }
        }
        guess
    }

    fn note_confirmed(&mut self, taken: usize) {
        self.statistics.confirmed += 1;
        self.sent.drain(..taken.min(self.sent.len()));
    }
}

impl Game {
    /// What the host has to know of this player at first.
    pub(super) fn first_input_as_guest(&self) -> Input {
        let mut input = input::reconcile(&Controls::default(), self.timeline.held());
        input.push(Change::Settings(self.settings_of(0).to_value()));
        input
    }

    /// What real time is multiplied by, so that a guest stays as far ahead of its host as it should.
    pub fn speed(&self) -> f64 {
        self.following().map_or(1.0, |following| following.pace.speed())
    }

    /// Whether the last call of [`Game::tick`] had to wait for the host.
    pub(crate) fn is_held_up(&self) -> bool {
        self.following().is_some_and(|following| following.is_held_up)
    }

    /// Gives `draw` the state as it should look, in which corrected entities are still on their way.
    pub fn smoothed<R>(&self, draw: impl FnOnce(&State) -> R) -> R {
        let Some(following) = self.following() else { return draw(&self.state()) };
        self.simulation.with(|state| state.world.displace(following.smoothing.offsets()));
        let result = draw(&self.state());
        self.simulation.with(|state| state.world.undisplace());
        result
    }

    pub(in crate::app::game) fn tick_as_guest(&mut self, input: Input) {
        self.timeline.note_held(&input);
        self.answer_questions(|_| true);
        self.loading.advance(&self.simulation.state(), self.options.loads_in_background);
        let (Tick { settings, answers, .. }, mut seated) =
            (std::mem::take(&mut self.pending), self.take_local_inputs(&input));
        let answers = answers.into_iter().map(|(signal, data)| Change::Answer(signal, data));
        let own = Input::from_iter(settings.into_iter().map(Change::Settings).chain(answers)).and(input);
        seated.extend((!own.is_empty()).then_some((0, own)));

        let mut requests = Vec::new();
        let outcome = self.as_follower(|game, joining, following| {
            following.send(seated).inspect(|input| joining.caller.send(input));
            joining.caller.flush();
            game.follow(joining, following, &mut requests)
        });
        self.flush_log();
        self.serve(requests);
        outcome.unwrap_or_else(|ending| self.end_joining(ending));
    }

    fn as_follower(
        &mut self,
        work: impl FnOnce(&mut Game, &mut Joining, &mut Following) -> Result<(), Ending>,
    ) -> Result<(), Ending> {
        let Some(mut joining) = self.joining.take() else { return Ok(()) };
        let mut following = joining.following.take();
        let outcome = following.as_mut().map_or(Ok(()), |following| work(self, &mut joining, following));
        joining.following = following;
        self.joining = Some(joining);
        outcome
    }

    /// Takes every step that has come, and stands at the last.
    pub(in crate::app::game) fn settle(&mut self) -> Result<(), Diagnostic> {
        let settled = self.as_follower(|game, joining, following| {
            game.roll_back(joining, following)?;
            while let Some(step) = following.steps.pop_front() {
                game.take_step(joining, following, step, &mut Vec::new())?;
            }
            Ok(())
        });
        self.flush_log();
        settled.map_err(|_| Diagnostic::error("the state cannot be saved"))
    }

    /// A guest's console can look at the game, and what the line changes is undone.
    pub(in crate::app::game) fn evaluate_as_guest(&mut self, line: &str) -> Result<String, String> {
        let (before, hash) = (self.simulation.snapshot(), self.simulation.hash());
        let answer = self.simulation.apply(&Step::Console(line.to_owned()));
        let has_changed = self.simulation.hash() != hash || !self.take_requests().is_empty();
        self.simulation.restore(&before).map_err(|error| error.to_string())?;
        self.flush_log();
        answer.filter(|_| !has_changed).unwrap_or(Err("only the host can change the game".to_owned()))
    }

    fn follow(
        &mut self,
        joining: &mut Joining,
        following: &mut Following,
        requests: &mut Vec<Request>,
    ) -> Result<(), Ending> {
        let (dt, shown) = (self.state().dt, following.shown);
        let budget = self.options.network.rollback_share.unwrap_or(ROLLBACK_SHARE) * dt;
        let goal_from = |following: &Following, shown: u64| match following.pace.goal(following.newest, budget) {
            goal if goal > shown + SLACK || goal == following.pace.input_tick => goal.clamp(shown, shown + MAX_STRIDE),
            goal => goal.clamp(shown, shown + 1),
        };
        while let Some(ToGuest::Tick(confirmed)) = following.steps.front()
            && let Some(outcome) = following
                .prediction
                .confirm(&confirmed.tick(), confirmed.hash.filter(|_| !following.divergence.is_unhealed))
        {
            following.note_confirmed(confirmed.taken);
            following.steps.pop_front();
            self.commit(outcome, requests);
        }

        let (mut goal, mut guessed) = (goal_from(following, shown), None::<Places>);
        let is_due = |following: &Following, goal: u64| {
            let jumps = || following.steps.iter().any(|step| matches!(step, ToGuest::State(_)));
            let is_next = |step: &ToGuest| !matches!(step, ToGuest::Tick(_)) || following.statistics.confirmed < goal;
            following.steps.front().is_some_and(|step| is_next(step) || jumps())
        };
        let is_wrong = is_due(following, goal) && following.prediction.depth() > 0;
        if is_wrong {
            guessed = Some(self.state().world.own_places());
            following.statistics.rollbacks += 1;
        }
        if is_due(following, goal) {
            self.roll_back(joining, following)?;
        }
        loop {
            if self.state().tick == shown && following.shown == shown && !is_due(following, shown) {
                guessed.take().inspect(|before| following.smoothing.note_correction(before, &self.state().world));
            }
            if let Some(step) = is_due(following, goal).then(|| following.steps.pop_front()).flatten() {
                let is_jump = matches!(step, ToGuest::State(_));
                self.take_step(joining, following, step, requests)?;
                goal = if is_jump { goal_from(following, following.shown) } else { goal };
            } else if self.state().tick < goal {
                let (guess, clock) = (following.guess(&self.state()), self.state().world_tick());
                let with_checkpoint = !is_wrong && !following.divergence.is_unhealed;
                let seconds = following.prediction.guess(&mut self.simulation, guess, with_checkpoint);
                following.pace.note_cost(seconds);
                self.after_run(following, clock);
            } else {
                break;
            }
        }
        following.is_held_up = following.shown == shown;
        following.effects.forget_before(following.statistics.confirmed, dt);
        following.statistics.hashes = following.prediction.compared;
        following.statistics.divergences = following.divergence.count;
        following.statistics.input_delay = following.pace.input_tick.saturating_sub(following.shown);
        Ok(())
    }

    fn roll_back(&mut self, joining: &mut Joining, following: &mut Following) -> Result<(), Ending> {
        let Following { prediction, divergence, statistics, effects, .. } = following;
        effects.undo_after(statistics.confirmed);
        let diverged = |simulation: &Simulation| divergence.note(simulation, &mut joining.caller);
        prediction
            .roll_back(&mut self.simulation, diverged)
            .map_err(|error| Ending::Failed(format!("cannot roll back: {error}")))
    }

    /// The simulation stands at the last confirmed moment.
    fn take_step(
        &mut self,
        joining: &mut Joining,
        following: &mut Following,
        step: ToGuest,
        requests: &mut Vec<Request>,
    ) -> Result<(), Ending> {
        let clock = self.state().world_tick();
        let (step, hash) = match step {
            ToGuest::Tick(confirmed) => {
                following.note_confirmed(confirmed.taken);
                self.loading.before_tick(&self.simulation.state(), &confirmed.tick());
                (Step::Tick(confirmed.tick()), confirmed.hash)
            }
            ToGuest::Console(line) => (Step::Console(line), None),
            ToGuest::Reload(mut versions) => {
                // The host may have reloaded only files that are not sent.
                versions.resize_with(versions.len().max(1), Vec::new);
                let loaded = versions.into_iter().fold(self.latest.clone(), |previous, changes| {
                    FileChange::apply(changes, &mut joining.sources);
                    self.simulation.load(joining.sources.clone(), Vec::new(), &previous)
                });
                self.log.log_reload(&self.latest, &loaded);
                self.latest = loaded.clone();
                (Step::Reload(loaded), None)
            }
            ToGuest::State(arrival) => {
                self.arrive(&mut joining.sources, *arrival, false)?;
                let (tick, dt) = (self.state().tick, self.state().dt);
                if tick != following.statistics.confirmed {
                    (following.shown, following.pace.input_tick) = (tick, 0);
                    (following.effects, following.smoothing) = Default::default();
                    following.sent.iter_mut().for_each(|(due, _)| *due = 0);
                    following.after_exchange(0.0, joining.caller.round_trip(), dt);
                }
                (following.statistics.confirmed, following.divergence.is_unhealed) = (tick, false);
                return Ok(());
            }
            _ => return Ok(()),
        };
        let outcome = Outcome::of(&mut self.simulation, &step);
        following.pace.note_cost(outcome.seconds);
        if !following.prediction.agrees(&self.simulation, hash.filter(|_| !following.divergence.is_unhealed)) {
            following.divergence.note(&self.simulation, &mut joining.caller);
        }
        self.commit(outcome, requests);
        self.after_run(following, clock);
        Ok(())
    }

    fn commit(&mut self, Outcome { printed, errors, requests: more, .. }: Outcome, requests: &mut Vec<Request>) {
        printed.into_iter().for_each(|line| self.log.print(line));
        errors.into_iter().for_each(|error| self.latest.assets.report(error));
        requests.extend(more);
    }

    /// Shows a tick the first time that it is reached.
    fn after_run(&mut self, following: &mut Following, clock: u64) {
        let is_shown = self.state().tick > following.shown;
        self.simulation.with(|state| {
            following.effects.sift(state, is_shown);
            let own = state.roster().player_at(Seat { machine: following.machine, index: 0 });
            state.viewer = own.unwrap_or(state.viewer);
        });
        if is_shown {
            following.shown = self.state().tick;
            let time_passed = self.state().world_tick() != clock;
            self.present(time_passed);
            self.loading.after_step(&self.simulation.state());
        }
    }
}
