//! What every kind of window does alike with keys, text, buttons and fingers, on their way to the host.

use std::collections::BTreeMap;

use glam::Vec2;

use super::{Event, Host, WindowRequests, keys};
use crate::core::input::{Change, Control};

/// How far a trackpad scrolls, in logical pixels, for one notch of a wheel.
pub(super) const PIXELS_A_NOTCH: f32 = 100.0;

#[derive(Clone, Copy, Default)]
#[cfg_attr(target_os = "emscripten", derive(serde::Deserialize))]
pub(super) struct Modifiers {
    pub shift: bool,
    pub ctrl: bool,
    pub alt: bool,
    pub logo: bool,
}

pub(super) struct Devices<H> {
    pub host: H,
    /// What the host asked for after the last frame.
    pub requests: WindowRequests,
    down: Vec<Control>,
    labels: BTreeMap<String, String>,
    /// Where the free pointer last was in this window, to tell how far it moves.
    pointer: Option<Vec2>,
    /// The finger that stands in for the mouse, and where it is.
    finger: Option<(u32, Vec2)>,
    size: Vec2,
    dpi: Option<f32>,
}

impl<H: Host> Devices<H> {
    pub(super) fn new(host: H) -> Devices<H> {
        let (requests, down, labels, pointer, finger, size) = Default::default();
        Devices { host, dpi: None, requests, down, labels, pointer, finger, size }
    }

    pub(super) fn send(&mut self, change: Change) {
        self.host.event(Event::Input(change));
    }

    /// A key went down or repeats, and types `text`. Returns whether the player means to paste.
    pub(super) fn key_down(&mut self, code: &str, text: &str, held: Modifiers, is_repeat: bool) -> bool {
        // Windows reports AltGr as Ctrl with Alt.
        let is_shortcut = held.logo || held.ctrl && !held.alt;
        let mut pastes = false;
        if let Some(key) = keys::key(code) {
            if held.alt && !held.ctrl && key.name() == "enter" {
                (!is_repeat).then(|| self.host.event(Event::Fullscreen(!self.requests.display.fullscreen)));
                return false;
            }
            let printed = self.labels.get(key.name()).filter(|label| label.bytes().all(|it| it.is_ascii_alphabetic()));
            let name = printed.and_then(|label| Control::named(&label.to_lowercase())).unwrap_or(key).name();
            let takes_paste = self.requests.takes_paste || self.requests.caret.is_some();
            pastes = takes_paste && (is_shortcut && name == "v" || held.shift && name == "insert");
            self.host.event(Event::Key { name, shift: held.shift, ctrl: held.ctrl });
            (!key.is_reserved()).then(|| self.switch(key, true));
        }
        (!is_shortcut).then(|| self.type_in(text));
        pastes
    }

    pub(super) fn key_up(&mut self, code: &str) {
        keys::key(code).into_iter().for_each(|key| self.switch(key, false));
    }

    pub(super) fn type_in(&mut self, text: &str) {
        text.chars().filter(|it| !it.is_control()).for_each(|it| self.host.event(Event::Text(it)));
    }

    /// Learns what some keys type by themselves.
    pub(super) fn label<'a>(&mut self, typed: impl IntoIterator<Item = (&'a str, char)>) {
        let before = self.labels.clone();
        for (code, character) in typed.into_iter().filter(|(_, it)| !it.is_control() && !it.is_whitespace()) {
            let Some((key, usual)) = keys::key(code).zip(keys::usual_label(code)) else { continue };
            // The capital of ß is two letters, and no keyboard shows it.
            let mut capital = character.to_uppercase();
            match capital.next().filter(|_| capital.len() == 0).unwrap_or(character) {
                label if label == usual => self.labels.remove(key.name()),
                label => self.labels.insert(key.name().to_owned(), label.to_string()),
            };
        }
        if self.labels != before {
            self.send(Change::Labels(self.labels.clone()));
        }
    }

    /// Buttons count from 0: left, middle, right.
    pub(super) fn button(&mut self, button: usize, is_down: bool) {
        let name = ["mouse_left", "mouse_middle", "mouse_right"].get(button);
        name.and_then(|name| Control::named(name)).into_iter().for_each(|button| self.switch(button, is_down));
    }

    fn switch(&mut self, control: Control, is_down: bool) {
        if self.down.contains(&control) != is_down {
            self.down.retain(|other| *other != control);
            self.down.extend(is_down.then_some(control));
            self.send(if is_down { Change::Press(control) } else { Change::Release(control) });
        }
    }

    /// Where the free pointer is, or `None` once it has left or is captured.
    pub(super) fn point(&mut self, at: Option<Vec2>) {
        let before = std::mem::replace(&mut self.pointer, at);
        at.into_iter().for_each(|at| self.send(Change::Pointer(at)));
        at.zip(before).into_iter().for_each(|(at, before)| self.send(Change::Movement(at - before)));
    }

    /// A finger is somewhere, or was lifted. The first one down also works the pointer and the left button or, while
    /// the mouse is captured, turns the view.
    pub(super) fn touch(&mut self, id: u32, at: Option<Vec2>, is_new: bool) {
        self.send(at.map_or(Change::Lift(id), |at| Change::Touch(id, at)));
        let is_first = self.finger.map_or(is_new, |(first, _)| first == id);
        if !is_first {
            return;
        }
        let before = std::mem::replace(&mut self.finger, at.map(|at| (id, at)));
        match at {
            None => self.button(0, false),
            Some(at) if !self.requests.capture_mouse => {
                self.send(Change::Pointer(at));
                is_new.then(|| self.button(0, true));
            }
            Some(_) => {}
        }
        at.zip(before).into_iter().for_each(|(at, (_, before))| self.send(Change::Movement(at - before)));
    }

    pub(super) fn lose_focus(&mut self) {
        self.down.clear();
        self.finger = None;
        self.send(Change::FocusLost);
    }

    /// In logical pixels.
    pub(super) fn resize(&mut self, pixels: Vec2, dpi: f32) {
        let size = pixels / dpi;
        if self.dpi.replace(dpi).unwrap_or(1.0) != dpi {
            self.send(Change::Dpi(dpi));
        }
        if std::mem::replace(&mut self.size, size) != size {
            self.send(Change::WindowSize(size));
        }
    }
}
