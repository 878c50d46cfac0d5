//! Drives the widgets of a game with keys and the mouse, as a player would.

use glam::Vec2;
use tallow::input::{Change, Input};

use crate::common::{Pack, Play};

/// A game of these entities, which prints each widget's signal: its name, the widget's, and its value.
pub fn stage(entities: &str) -> Pack {
    let ear = "return { on_signal = function(_, name, data, from)
        if from then print(name, data.name, type(data.value) == 'table' and data.value.name or data.value) end
    end }";
    Pack::new(&[("scenes/main.toml", &format!("[entities]\n{entities}")), ("scripts/main.lua", ear)])
}

pub trait UiDriver {
    /// Presses and releases each key in turn, a tick for each.
    fn tap(&mut self, keys: &[&str]) -> &mut Self;
    /// A widget's top left corner and size, in logical pixels.
    fn area(&mut self, name: &str) -> (Vec2, Vec2);
    /// Moves the pointer to a place on a widget, from 0 to 1 across and down it.
    fn point(&mut self, name: &str, share: [f32; 2]) -> &mut Self;
    fn click(&mut self, name: &str) -> &mut Self;
}

impl UiDriver for Play {
    fn tap(&mut self, keys: &[&str]) -> &mut Play {
        keys.iter().fold(self, |play, key| play.input(Input::press(key)).input(Input::release(key)))
    }

    fn area(&mut self, name: &str) -> (Vec2, Vec2) {
        ["position", "size"].map(|key| self.vector(&format!("ui.area(world.find('{name}')).{key}")).truncate()).into()
    }

    fn point(&mut self, name: &str, share: [f32; 2]) -> &mut Play {
        let (position, size) = self.area(name);
        self.input(Change::Pointer(position + size * Vec2::from(share)).into())
    }

    fn click(&mut self, name: &str) -> &mut Play {
        self.point(name, [0.5, 0.5]).tap(&["mouse_left"]).ticks(1)
    }
}
