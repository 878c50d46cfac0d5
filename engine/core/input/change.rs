//! Input events, and the list of them for one tick.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Bindings, Control, Seat};
use crate::core::data::{DataError, Rule, Value};

/// One thing that the player did. Replays number the variants, so new ones go at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    /// A key or button went down.
    Press(Control),
    /// A key or button came up.
    Release(Control),
    /// How far a stick or trigger is pushed, from 0 to 1.
    Level(Control, f32),
    /// How far the mouse moved, right and down: in logical pixels or, while it is captured, its own counts.
    Movement(Vec2),
    /// Notches, right and up.
    Wheel(Vec2),
    /// Logical pixels from the window's top left corner.
    Pointer(Vec2),
    /// In logical pixels.
    WindowSize(Vec2),
    /// Lets go of everything.
    FocusLost,
    /// Drives an action by name, whatever it is bound to. No device does this; tests do.
    Action(String, f32),
    /// What was typed.
    Text(String),
    /// What an input method has so far, which is not yet typed.
    Composition(String),
    /// The clipboard's text, which the player pasted.
    Paste(String),
    /// A finger came down or moved: its number, and its place in logical pixels.
    Touch(u32, Vec2),
    /// That finger was lifted.
    Lift(u32),
    /// What is printed on each key, by its name, where that is not as on a US keyboard.
    Labels(BTreeMap<String, String>),
    /// The window's pixels to a logical pixel.
    Dpi(f32),
    /// The player has come, and sits there.
    Join(Seat),
    /// The player has gone.
    Leave,
    /// Whether the player has only the right half of the keyboard.
    RightHalf(bool),
    /// The settings of a player after the first, or a change to them.
    Settings(Value),
    /// What that player's machine says to a script's question: the signal's name, and its data.
    Answer(String, Value),
}

impl Change {
    /// The shortest way to say that a control is at `level`.
    pub fn level(control: Control, level: f32) -> Change {
        match level {
            ..=0.0 => Change::Release(control),
            1.0.. => Change::Press(control),
            _ => Change::Level(control, level),
        }
    }
}

/// All that the player did since the last tick, in order. This is what a replay records, with postcard.
///
/// ```
/// use tallow::input::Input;
///
/// let tap_while_walking = Input::press("w").and(Input::press("jump")).and(Input::release("jump"));
/// assert_eq!(tap_while_walking.changes().len(), 3);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input(Vec<Change>);

impl Input {
    pub(crate) const NONE: Input = Input(Vec::new());

    /// Presses the key or button of that name or, if there is none, the action. It stays held until released.
    pub fn press(name: &str) -> Input {
        Input::named(name, 1.0)
    }

    /// Lets go of what [`Input::press`] pressed.
    pub fn release(name: &str) -> Input {
        Input::named(name, 0.0)
    }

    /// As [`Input::press`], to a level from 0 to 1. The tick that takes it reports a name that stands for nothing.
    pub fn set(name: &str, level: f32) -> Result<Input, DataError> {
        Rule::from(0.0..=1.0).check(&Value::Number(level.into())).map(|()| Input::named(name, level))
    }

    fn named(name: &str, level: f32) -> Input {
        match Bindings::typed(name) {
            Some(bindings) => Change::level(bindings.0[0], level).into(),
            None => Change::Action(name.to_owned(), level).into(),
        }
    }

    /// Moves the mouse, right and down.
    pub fn mouse(movement: Vec2) -> Input {
        Change::Movement(movement).into()
    }

    /// This, and then `later`.
    #[must_use]
    pub fn and(mut self, later: Input) -> Input {
        self.append(later);
        self
    }

    /// Adds a change. A mouse reports up to thousands of times a second, and takes the room of one report.
    pub fn push(&mut self, change: Change) {
        let kind = std::mem::discriminant(&change);
        // A click is at the place that the pointer had then.
        let is_click =
            |it: &Change| matches!(it, Change::Press(button) | Change::Release(button) if button.is_of_mouse());
        let since = self.0.iter().rposition(is_click).filter(|_| matches!(change, Change::Pointer(_))).unwrap_or(0);
        match (self.0[since..].iter_mut().find(|earlier| std::mem::discriminant(*earlier) == kind), change) {
            (Some(Change::Movement(sum)), Change::Movement(more)) => *sum += more,
            (Some(earlier), change @ (Change::Pointer(_) | Change::WindowSize(_))) => *earlier = change,
            (_, change) => self.0.push(change),
        }
    }

    /// Whether the player did nothing.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// In the order that they happened.
    pub fn changes(&self) -> &[Change] {
        &self.0
    }

    /// Whether a key or button went down or came up.
    pub(crate) fn has_presses(&self) -> bool {
        self.0.iter().any(|change| matches!(change, Change::Press(_) | Change::Release(_) | Change::Action(..)))
    }

    /// Adds the changes of `later`.
    pub(crate) fn append(&mut self, later: Input) {
        later.0.into_iter().for_each(|change| self.push(change));
    }

    pub(crate) fn movement(&self) -> Vec2 {
        self.0.iter().filter_map(|change| if let Change::Movement(by) = change { Some(*by) } else { None }).sum()
    }

    pub(crate) fn pointer(&self) -> Option<Vec2> {
        self.0.iter().rev().find_map(|change| if let Change::Pointer(at) = change { Some(*at) } else { None })
    }
}

impl From<Change> for Input {
    fn from(change: Change) -> Input {
        Input(vec![change])
    }
}

impl FromIterator<Change> for Input {
    fn from_iter<I: IntoIterator<Item = Change>>(changes: I) -> Input {
        Input::default().and(Input(Vec::from_iter(changes)))
    }
}
