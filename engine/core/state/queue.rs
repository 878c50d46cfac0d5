//! Queues of commands that go one way, out of the simulation: to the particles, the mixer or the program.

use super::{State, Systems};

/// How much of a queue one mod may fill. A full queue refuses whoever comes next, so this is well under its size.
#[derive(Clone, Copy)]
pub struct QueueLimit {
    /// What messages call its commands: "particle calls".
    pub name: &'static str,
    /// The most commands of one mod in a tick.
    pub mod_share: usize,
    /// Whether further commands are only dropped. Otherwise the mod is stopped too.
    pub is_silent: bool,
}

/// A queue, for code that does not know its commands.
pub(crate) struct QueueType {
    pub limit: QueueLimit,
    pub length: fn(&Systems) -> usize,
    pub truncate: fn(&mut Systems, usize),
}

impl QueueType {
    pub(crate) fn of<T: 'static>(limit: QueueLimit) -> QueueType {
        QueueType {
            limit,
            length: |systems| systems.get::<Vec<T>>().len(),
            truncate: |systems, length| systems.get_mut::<Vec<T>>().truncate(length),
        }
    }
}

impl State {
    /// The commands of this step. Panics if the queue was never registered.
    pub fn queue<T: 'static>(&self) -> &[T] {
        self.systems.get::<Vec<T>>()
    }

    /// As [`State::queue`], to add to.
    pub fn queue_mut<T: 'static>(&mut self) -> &mut Vec<T> {
        self.systems.get_mut()
    }

    pub(crate) fn clear_queues(&mut self) {
        self.registry.queues.iter().for_each(|queue| (queue.truncate)(&mut self.systems, 0));
    }
}
