//! What the debugger does between two steps: it plays, replays, or goes back.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::reverse::{self, Goal, Moment};
use super::{Debugger, Mode, Reason};
use crate::app::game::Game;
use crate::app::play::Driver;
use crate::app::window::PointerRelease;
use crate::core::input::Input;
use crate::core::pack::Sources;
use crate::simulation::LoadedPacks;

/// Runs a game under a [`Debugger`].
pub(crate) struct DebugDriver {
    debugger: Rc<Debugger>,
    progress: RefCell<Progress>,
}

#[derive(Default)]
struct Progress {
    /// The game has gone back, and plays its history again.
    past: Option<Past>,
    /// While an error report plays with its own scripts: the files that were on disk at the launch.
    files_at_launch: Option<Sources>,
}

struct Past {
    /// The files of the newest moment. If others come, the future is played anew with them.
    files: Weak<LoadedPacks>,
    /// The game had quit by the newest moment.
    was_over: bool,
}

fn files_on_disk(game: &Game) -> Sources {
    game.disk().read(&mut Vec::new())
}

impl DebugDriver {
    pub(crate) fn new(debugger: Rc<Debugger>, game: &Game) -> DebugDriver {
        let files_at_launch = game.is_playing_replay().then(|| files_on_disk(game));
        DebugDriver { debugger, progress: Progress { past: None, files_at_launch }.into() }
    }

    /// Does what the last step or stop has left to do. Returns whether that took the game back.
    fn settle(&self, game: &mut Game) -> bool {
        let (debugger, progress) = (&self.debugger, &mut *self.progress.borrow_mut());
        // Play goes on from the end of a report.
        if progress.files_at_launch.is_some() && !game.is_playing_replay() {
            game.set_over(false);
        }
        while debugger.has_changed_state.take() {
            progress.past = None;
            game.keep_change();
        }
        let Mode::Reversing { goal, steps, event } = *debugger.mode.borrow() else { return false };
        let was_over = game.set_over(false);
        progress.past.get_or_insert_with(|| Past { files: game.version_of_files(), was_over });
        let now = game.history().map_or(0, |history| history.position());
        self.go_back(game, goal, Moment { position: now.saturating_sub(debugger.steps.get() - steps), event });
        true
    }

    fn go_back(&self, game: &mut Game, goal: Goal, from: Moment) {
        let debugger = &self.debugger;
        let oldest = game.history().filter(|_| !game.is_guest()).map(|history| history.positions());
        let Some(oldest) = oldest.filter(|positions| !positions.is_empty()).map(|positions| positions.start) else {
            debugger.client.print("console", "there is no earlier moment to go back to");
            debugger.mode.replace(Mode::Pausing(Reason::Step));
            return;
        };
        let found = reverse::search(debugger, game, goal, from);
        found.is_none().then(|| debugger.client.print("console", "the history begins here"));
        let (to, reason) = found.unwrap_or((Moment { position: oldest, event: 0 }, Reason::Entry));
        debugger.known_errors.borrow_mut().clear();
        debugger.mode.replace(Mode::Returning(to, reason));
        debugger.has_stalled.set(true);
        game.go_before(to.position);
    }

    /// Takes in what was edited while the game stood still.
    fn follow_edits(&self, game: &mut Game) {
        let progress = &mut *self.progress.borrow_mut();
        if self.debugger.may_be_edited.take() {
            match progress.files_at_launch.take_if(|files| *files != files_on_disk(game)) {
                Some(_) => game.leave_replay(),
                None => game.reload_now(),
            }
        }
        let Some(past) = &progress.past else { return };
        if !past.files.ptr_eq(&game.version_of_files()) {
            game.branch_here();
        } else if game.history().is_some_and(|history| history.position() == history.positions().end) {
            game.rejoin_present();
            game.set_over(past.was_over);
        }
        progress.past.take_if(|_| !game.history().is_some_and(|history| history.is_rewound()));
    }

    fn play_on(&self, game: &mut Game, input: Input) {
        let position = game.history().filter(|_| self.progress.borrow().past.is_some()).map(|it| it.position());
        if let Some(position) = position {
            game.pass_over(&input);
            return game.replay_step(position);
        }
        if self.progress.borrow_mut().files_at_launch.take_if(|_| !game.is_playing_replay()).is_some() {
            game.leave_replay();
        }
        (!game.is_over()).then(|| game.tick(input));
    }
}

impl Driver for DebugDriver {
    fn tick(&self, game: &mut Game, input: Input) {
        let debugger = &self.debugger;
        game.inspect(|lua| debugger.serve_pending(lua));
        if let Mode::Stepping(stepping) = &mut *debugger.mode.borrow_mut() {
            game.inspect(|lua| stepping.note_waiters(lua));
        }
        // A window shows where the game has gone back to before it stops there.
        if self.settle(game) {
            return game.pass_over(&input);
        }
        let target = if let Mode::Returning(to, _) = *debugger.mode.borrow() { Some(to.position) } else { None };
        let was_pausing = matches!(*debugger.mode.borrow(), Mode::Pausing(_));
        if let Some(position) = target {
            game.pass_over(&input);
            game.replay_step(position);
        } else {
            self.follow_edits(game);
            if self.settle(game) {
                return game.pass_over(&input);
            }
            self.play_on(game, input);
        }
        // That step had no line to stop at.
        let overdue = match *debugger.mode.borrow() {
            Mode::Pausing(reason) if was_pausing => Some(reason),
            Mode::Returning(_, reason) => Some(reason),
            _ => None,
        };
        overdue.inspect(|reason| game.inspect(|lua| debugger.stop(lua, *reason, None)));
        self.settle(game);
    }

    fn take_stalled(&self) -> bool {
        self.debugger.has_stalled.take()
    }

    fn is_in_a_hurry(&self) -> bool {
        let is_replaying = self.progress.borrow().past.is_some() || self.progress.borrow().files_at_launch.is_some();
        is_replaying || !matches!(*self.debugger.mode.borrow(), Mode::Running)
    }

    fn set_pointer_release(&self, release: PointerRelease) {
        self.debugger.pointer_release.replace(Some(release));
    }
}
