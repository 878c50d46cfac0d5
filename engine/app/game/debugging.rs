//! What a debugger needs of a game: to look at Lua, and to move through the history a step at a time.

use std::rc::{Rc, Weak};

use super::Game;
use super::log::Listener;
use crate::core::input::Input;
use crate::core::pack::Watch;
use crate::script::debug::{Observer, Stopped};
use crate::simulation::{LoadedPacks, Step};

/// Those who hear of a game from its first line on.
#[derive(Clone, Default)]
pub(crate) struct Hooks {
    pub observer: Option<Rc<dyn Observer>>,
    pub listener: Option<Listener>,
}

impl Game {
    /// Gives `work` Lua as it stands between two steps.
    pub(crate) fn inspect<R>(&self, work: impl FnOnce(&Stopped) -> R) -> R {
        self.simulation.scripts.inspect(work)
    }

    /// The length of the name that a line of the console ends in, and in order the names that start with that.
    pub fn complete(&self, line: &str) -> (usize, Vec<String>) {
        self.inspect(|lua| lua.complete(line, None))
    }

    /// Runs a step of the history again for an observer, with nothing to be seen or heard of it.
    pub(crate) fn search_step(&mut self, position: u64, observer: Option<Rc<dyn Observer>>) {
        self.travel(|history, simulation| history.replay(simulation, position, observer));
    }

    /// Shows the moment before a step of the history. Unlike a seek, it keeps what the newest moment has under way.
    pub(crate) fn go_before(&mut self, position: u64) {
        self.travel(|history, simulation| history.go(simulation, position));
        self.particles.reset();
        self.audio.reset();
    }

    /// Runs a step of the history again as it was first played, but serves none of its requests.
    pub(crate) fn replay_step(&mut self, position: u64) {
        let (clock, observer) = (self.state().world_tick(), self.hooks.observer.clone());
        let Some(history) = &mut self.history else { return };
        let replayed = history.replay(&mut self.simulation, position, observer);
        self.flush_log();
        let time_passed = self.state().world_tick() != clock;
        self.present(time_passed);
        self.travel(|_, _| replayed);
    }

    /// Notes what the player holds, in a tick that has recorded input.
    pub(crate) fn pass_over(&mut self, input: &Input) {
        self.timeline.note_held(input);
    }

    /// Goes on with play from the newest moment, to which the history has been replayed.
    pub(crate) fn rejoin_present(&mut self) {
        self.travel(|history, simulation| history.go(simulation, history.positions().end));
        self.branch_history();
    }

    /// Goes on with play from here, under today's files.
    pub(crate) fn branch_here(&mut self) {
        if self.history.as_ref().is_some_and(|history| history.is_rewound()) {
            self.leave_future();
            self.branch_history();
        }
    }

    /// Makes a state that a debugger has changed part of the history. A replay that was playing no longer applies.
    pub(crate) fn keep_change(&mut self) {
        self.branch_here();
        self.playback = None;
        self.inspect(|lua| lua.mark_unrepeatable());
        // An empty line lets the systems follow what was done.
        self.apply(Step::Console(String::new()));
    }

    /// Takes in the files that have changed, with no wait for word of it.
    pub(crate) fn reload_now(&mut self) {
        self.watch.iter_mut().for_each(Watch::look_again);
        self.reload_changes();
    }

    /// It points elsewhere after each reload.
    pub(crate) fn version_of_files(&self) -> Weak<LoadedPacks> {
        Rc::downgrade(&self.latest)
    }

    pub(crate) fn is_playing_replay(&self) -> bool {
        self.playback.is_some()
    }

    /// Leaves the replay that the game was opened on, and follows the files on disk from now on.
    pub(crate) fn leave_replay(&mut self) {
        self.branch_here();
        (self.playback, self.options.replay) = (None, None);
        match Watch::new(self.disk()) {
            Ok(watch) => self.watch = Some(watch),
            Err(diagnostic) => self.log.report(diagnostic),
        }
        self.reload_changes();
    }

    /// Returns whether it was over.
    pub(crate) fn set_over(&mut self, is_over: bool) -> bool {
        std::mem::replace(&mut self.is_over, is_over)
    }
}
