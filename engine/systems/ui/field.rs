//! Editing the text of a field: its caret, its selection and the clipboard.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;
use unicode_segmentation::UnicodeSegmentation;

use super::keys::SHIFT;
use super::layout::{Layout, Placed};
use super::operate::{self, Operator, WidgetSignal};
use super::{Area, Widget, WidgetKind};
use crate::core::data::Data;
use crate::core::state::Request;
use crate::systems::input::Controls;
use crate::systems::text::{Block, Fit, Label, Typesetter};

const COMMAND: [&str; 4] = ["left_ctrl", "right_ctrl", "left_super", "right_super"];
pub(super) const CARET_WIDTH: f32 = 2.0;

/// A script may have set the text since the caret was last moved.
impl Widget {
    pub(super) fn caret(&self) -> usize {
        self.text.floor_char_boundary(self.caret.unwrap_or(usize::MAX))
    }

    pub(super) fn selected_bytes(&self) -> Range<usize> {
        let (caret, other) = (self.caret(), self.selection.map(|at| self.text.floor_char_boundary(at)));
        other.map_or(caret..caret, |other| caret.min(other)..caret.max(other))
    }

    fn move_caret(&mut self, to: usize, selects: bool) {
        self.selection = selects.then(|| self.selection.unwrap_or(self.caret()));
        self.caret = Some(to).filter(|to| *to < self.text.len());
    }

    /// The caret's next place in a direction: past one letter with its accents, or one word.
    fn next_stop(&self, forwards: bool, by_word: bool) -> usize {
        let mut stops: Vec<usize> = match by_word {
            true => self.text.unicode_word_indices().map(|(at, _)| at).collect(),
            false => self.text.grapheme_indices(true).map(|(at, _)| at).collect(),
        };
        stops.retain(|at| if forwards { *at > self.caret() } else { *at < self.caret() });
        if forwards { stops.first().copied().unwrap_or(self.text.len()) } else { stops.last().copied().unwrap_or(0) }
    }

    /// Puts as much of a text as fits in place of the selection. The lines of one that is pasted are joined.
    pub(super) fn insert(&mut self, typed: &str) -> Vec<WidgetSignal> {
        let (range, before) = (self.selected_bytes(), self.text.clone());
        let mut room = self.max_length.saturating_sub(before.chars().count() - before[range.clone()].chars().count());
        let letters = typed.trim_matches(['\r', '\n']).graphemes(true);
        let letters = letters
            .map(|it| if it.starts_with(['\r', '\n', '\t']) { " " } else { it })
            .filter(|it| !it.contains(char::is_control));
        let fitting = String::from_iter(
            letters.take_while(|it| room.checked_sub(it.chars().count()).inspect(|left| room = *left).is_some()),
        );
        self.text.replace_range(range.clone(), &fitting);
        self.move_caret(range.start + fitting.len(), false);
        Vec::from_iter((self.text != before).then(|| ("changed", self.text.to_value())))
    }

    pub(super) fn delete(&mut self, forwards: bool, by_word: bool) -> Vec<WidgetSignal> {
        if self.selected_bytes().is_empty() {
            self.selection = Some(self.next_stop(forwards, by_word));
        }
        self.insert("")
    }
}

/// Where a field's text lies.
pub(super) struct Line {
    /// What shows of it.
    pub room: Area,
    pub block: Arc<Block>,
    /// How far it has moved left, to keep the caret in that.
    shift: f32,
    /// Where the block's origin then is, and the height of its type.
    origin: f32,
    size: f32,
}

impl Line {
    /// `text` and `caret` are the field's own, or those with what an input method has so far.
    pub(super) fn of(typesetter: &Typesetter, placed: &Placed, field: &Widget, text: &str, caret: usize) -> Line {
        // A script may have set what cannot be typed. Spaces take its place, so that every byte keeps its own.
        let mut shown = String::new();
        for letter in text.chars() {
            match letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{fffc}') {
                true => shown.extend(std::iter::repeat_n(' ', letter.len_utf8())),
                false => shown.push(letter),
            }
        }
        let block = typesetter.set(&Label::plain(&shown), &placed.style.font, Fit::Overflow);
        let (room, size, extent) = (field.room_beside(placed), placed.style.text_size, block.extent());
        let [to_caret, to_end] = [block.caret(caret), extent.end].map(|x| (x - extent.start) * size);
        let beyond = |width: f32| width + CARET_WIDTH - room.size.x;
        let shift = match field.focused {
            true if beyond(to_end) > 0.0 => field.scrolled.x.min(beyond(to_end)).min(to_caret).max(beyond(to_caret)),
            _ if block.is_right_to_left() => beyond(to_end),
            _ => 0.0,
        };
        Line { room, block, shift, origin: room.position.x - shift - extent.start * size, size }
    }

    /// Where a place along the block is on the screen.
    pub(super) fn x(&self, in_block: f32) -> f32 {
        self.origin + in_block * self.size
    }
}

impl Operator<'_> {
    /// Returns whether a field took it.
    pub(super) fn type_in(&mut self, text: &str) -> bool {
        let layout = self.layout();
        let field = layout.focused(&self.state.world).filter(|placed| placed.kind == WidgetKind::Field);
        field.filter(|_| !self.is_finished).inspect(|field| self.change(field, |widget| widget.insert(text)));
        field.is_some()
    }

    pub(super) fn point_in_field(&mut self, placed: &Placed, at: Vec2, selects: bool) {
        let typesetter = Typesetter::of(self.state);
        self.change(placed, |field| {
            let line = Line::of(&typesetter, placed, field, &field.text, field.caret());
            let to = line.block.byte_at((at.x - line.origin) / line.size);
            field.move_caret(to, selects);
            Vec::new()
        });
    }

    /// Returns whether the key means something there.
    pub(super) fn press_in_field(&mut self, layout: &Layout, placed: &Placed, key: &str) -> bool {
        let controls = self.state.own::<Controls>();
        // The keys are an input method's while it has text.
        if !controls.composition.is_empty() {
            return true;
        }
        // Shortcuts go by the letter on a key, if it has a Latin one.
        let letter = controls.labels.get(key).filter(|it| it.is_ascii()).map_or(key.to_owned(), |it| it.to_lowercase());
        // Windows reports AltGr, which types, as Ctrl and Alt.
        let (selects, commands) = (self.holds(&SHIFT), self.holds(&COMMAND) && !self.holds(&["right_alt"]));
        let mut field = self.widget(placed.entity);
        let (range, mut signals) = (field.selected_bytes(), Vec::new());
        let line = Line::of(&Typesetter::of(self.state), placed, &field, &field.text, field.caret());
        let forwards = (key == "right") != line.block.is_right_to_left();
        match (key, letter.as_str()) {
            ("left" | "right", _) if !selects && !range.is_empty() => {
                field.move_caret(if forwards { range.end } else { range.start }, false);
            }
            ("left" | "right", _) => field.move_caret(field.next_stop(forwards, commands), selects),
            ("home" | "end", _) => field.move_caret(if key == "home" { 0 } else { usize::MAX }, selects),
            ("backspace" | "delete", _) => signals = field.delete(key == "delete", commands),
            (_, "a") if commands => (field.selection, field.caret) = (Some(0), None),
            (_, "c" | "x") if commands && !range.is_empty() => {
                _ = self.state.request(Request::Copy(field.text[range].to_owned()));
                signals = if letter == "x" { field.insert("") } else { Vec::new() };
            }
            ("enter" | "keypad_enter", _) => {
                (signals, self.is_finished) = (vec![("submitted", field.text.to_value())], true);
            }
            ("pad_a", _) => self.open(placed),
            ("space", _) => {}
            ("escape", _) if layout.menu.is_none() => {}
            _ => return false,
        }
        self.change(placed, |widget| {
            *widget = field;
            signals
        });
        if layout.menu.is_none() && ["enter", "keypad_enter", "escape"].contains(&key) {
            operate::clear_focus(self.state, placed.entity);
        }
        true
    }

    /// Turns typing on for as long as a field has the focus, and keeps the caret in sight.
    pub(super) fn follow_caret(&mut self) {
        let (layout, state) = (self.layout(), &mut *self.state);
        let placed = layout.focused(&state.world).filter(|placed| placed.kind == WidgetKind::Field);
        let caret = placed.and_then(|placed| {
            let typesetter = Typesetter::of(state);
            let field = state.world.get_mut::<Widget>(placed.entity)?;
            let line = Line::of(&typesetter, placed, field, &field.text, field.caret());
            field.scrolled.x = line.shift.clamp(0.0, 1e9);
            Some(Vec2::new(line.x(line.block.caret(field.caret())), line.room.end().y) * layout.scale)
        });
        if std::mem::replace(&mut self.now.is_typing, caret.is_some()) || caret.is_some() {
            let controls = state.own_mut::<Controls>();
            controls.caret = caret;
            controls.composition.retain(|_| caret.is_some());
        }
    }
}
