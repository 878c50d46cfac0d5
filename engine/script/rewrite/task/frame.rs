//! What a task's frame holds at each point of its body, and under which keys.

use super::super::tree::LocalId;
use super::numbered;

pub struct Slot {
    /// The key, without the number that tells it from those it shadows.
    name: String,
    pub key: String,
    /// None for the state of a loop, which lives in the frame alone.
    pub local: Option<LocalId>,
}

impl Slot {
    /// The slot as a Lua expression.
    pub fn place(&self) -> String {
        format!("__tallow_frame[\"{}\"]", self.key)
    }
}

/// The slots in scope, outermost first. A key depends only on the names in scope, so edits elsewhere leave it alone.
#[derive(Default)]
pub struct Frame {
    pub slots: Vec<Slot>,
}

impl Frame {
    /// Returns the new slot's place.
    pub fn add(&mut self, name: String, local: Option<LocalId>) -> String {
        let key = numbered(&name, self.slots.iter().filter(|slot| slot.name == name).count());
        let slot = Slot { name, key, local };
        let place = slot.place();
        self.slots.push(slot);
        place
    }
}
