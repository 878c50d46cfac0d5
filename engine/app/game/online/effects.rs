//! Plays each sound and each burst of particles once, however often its tick is run.
//!
//! A rollback undoes ticks whose effects have been played. When a tick then asks for one of the same kind at about the
//! same time, that is taken to be it. One that no guess had is played late. One that was only guessed cannot be unplayed.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

use crate::core::state::State;
use crate::present::particle;
use crate::systems::sound;

/// The most seconds by which a correction moves an effect.
const WINDOW: f64 = 0.3;

trait Effect: 'static {
    /// Places and entities' numbers may differ between two runs of a tick, so they are no part of this.
    fn name(&self) -> Option<&str>;
}

impl Effect for sound::Command {
    fn name(&self) -> Option<&str> {
        match self {
            sound::Command::Play { clip, .. } | sound::Command::Stop(Some(clip)) => Some(clip.name()),
            sound::Command::Stop(None) => None,
        }
    }
}

impl Effect for particle::Command {
    fn name(&self) -> Option<&str> {
        use particle::Command::{Cast, Clear, Create, Level, Push};
        match self {
            Create(name, _) | Cast(name, _) | Push(Some(name), _) | Clear(Some(name), _) => Some(name.name()),
            Push(None, _) | Clear(None, _) | Level(_) => None,
        }
    }
}

/// The ticks in which effects of one kind were played, in order.
#[derive(Default)]
struct Played {
    standing: VecDeque<u64>,
    undone: VecDeque<u64>,
}

struct Queue<T> {
    played: FxHashMap<u64, Played>,
    late: Vec<T>,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Queue { played: FxHashMap::default(), late: Vec::new() }
    }
}

impl<T: Effect> Queue<T> {
    fn undo_after(&mut self, tick: u64) {
        for Played { standing, undone } in self.played.values_mut() {
            undone.extend(standing.drain(standing.partition_point(|at| *at <= tick)..));
            undone.make_contiguous().sort_unstable();
        }
    }

    fn sift(&mut self, state: &mut State, is_shown: bool) {
        let (tick, window) = (state.tick, (WINDOW / state.dt) as u64);
        let is_new = |effect: &T| {
            let mut kind = DefaultHasher::new();
            (std::mem::discriminant(effect), effect.name()).hash(&mut kind);
            let Played { standing, undone } = self.played.entry(kind.finish()).or_default();
            standing.push_back(tick);
            let nearest = undone.partition_point(|at| at + window < tick);
            undone.get(nearest).is_none_or(|at| *at > tick + window) || undone.remove(nearest).is_none()
        };
        self.late.extend(std::mem::take(state.queue_mut()).into_iter().filter(is_new));
        if is_shown {
            *state.queue_mut() = std::mem::take(&mut self.late);
        }
    }

    fn forget_before(&mut self, tick: u64) {
        self.played.retain(|_, Played { standing, undone }| {
            [&mut *standing, &mut *undone]
                .into_iter()
                .for_each(|all| _ = all.drain(..all.partition_point(|at| *at < tick)));
            !standing.is_empty() || !undone.is_empty()
        });
    }
}

#[derive(Default)]
pub(super) struct Effects(Queue<sound::Command>, Queue<particle::Command>);

impl Effects {
    pub(super) fn undo_after(&mut self, tick: u64) {
        self.0.undo_after(tick);
        self.1.undo_after(tick);
    }

    /// Runs after each step. For one that is shown, it leaves in the queues all that has yet to be played.
    pub(super) fn sift(&mut self, state: &mut State, is_shown: bool) {
        self.0.sift(state, is_shown);
        self.1.sift(state, is_shown);
    }

    pub(super) fn forget_before(&mut self, confirmed: u64, dt: f64) {
        let tick = confirmed.saturating_sub((WINDOW / dt) as u64);
        self.0.forget_before(tick);
        self.1.forget_before(tick);
    }
}
