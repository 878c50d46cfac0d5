//! What a task's frame holds at each point of its body, and under which keys.

use super::super::tree::LocalId;
use super::numbered;

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    /// Stored and loaded at every wait.
    Local(LocalId),
    /// A parameter that is never assigned: stored once, and loaded where it is still read.
    Argument(LocalId),
    /// Stored at every wait, and loaded at the head of its loop.
    LoopState,
}

pub struct Slot {
    /// The key, without the number that tells it from those it shadows.
    name: String,
    pub key: String,
    /// The variable of the new text that has the value while the task runs.
    variable: String,
    pub holds: Holds,
}

impl Slot {
    pub fn load(&self) -> String {
        format!("{} = __tallow_frame[\"{}\"]; ", self.variable, self.key)
    }

    pub fn store(&self) -> String {
        format!("__tallow_frame[\"{}\"] = {}; ", self.key, self.variable)
    }
}

/// The slots in scope, outermost first. A key depends only on the names in scope, so edits elsewhere leave it alone.
#[derive(Default)]
pub struct Frame {
    pub slots: Vec<Slot>,
}

impl Frame {
    pub fn add(&mut self, name: &str, variable: &str, holds: Holds) -> &Slot {
        let key = numbered(name, self.slots.iter().filter(|slot| slot.name == name).count());
        self.slots.push_mut(Slot { name: name.to_owned(), key, variable: variable.to_owned(), holds })
    }
}
