//! The window's events as egui's.

use std::collections::{BTreeSet, VecDeque};

use egui::{Key, Modifiers, MouseWheelUnit, PointerButton, Pos2};

use crate::app::window::Event;
use crate::core::input::Change;

/// Stands for a paste of what an earlier event of the same frame copies, which the system's clipboard cannot have yet.
pub(crate) const PASTE_OWN: egui::Event = egui::Event::Paste(String::new());

/// Events wait here, and each gets a pass over the panels to itself. However slow the frames are, a click then
/// lands on what the events before it put there.
#[derive(Default)]
pub(crate) struct Events {
    waiting: VecDeque<(egui::Event, Modifiers)>,
    held: BTreeSet<&'static str>,
    pointer: Pos2,
}

impl Events {
    pub(crate) fn take(&mut self, event: Event) {
        match event {
            Event::Text(character) => self.push(egui::Event::Text(character.to_string())),
            Event::Key { name, shift, ctrl } => {
                let held = self.modifiers();
                let modifiers = Modifiers { shift, ctrl, command: ctrl || held.command, ..held };
                match key(name) {
                    Some(Key::C) if modifiers.command => self.push(egui::Event::Copy),
                    Some(Key::X) if modifiers.command => self.push(egui::Event::Cut),
                    Some(Key::V) if modifiers.command && self.has_waiting_copy() => self.push(PASTE_OWN),
                    Some(key) => self.push(key_event(key, true, modifiers)),
                    None => {}
                }
            }
            Event::Input(Change::Pointer(at)) => {
                self.pointer = Pos2::new(at.x, at.y);
                self.waiting.pop_back_if(|(last, _)| matches!(last, egui::Event::PointerMoved(_)));
                self.push(egui::Event::PointerMoved(self.pointer));
            }
            Event::Input(Change::Wheel(notches)) => {
                let (delta, modifiers) = (egui::vec2(notches.x, notches.y), self.modifiers());
                self.push(egui::Event::MouseWheel { unit: MouseWheelUnit::Line, delta, modifiers });
            }
            Event::Input(Change::Press(control)) => self.switch(control.name(), true),
            Event::Input(Change::Release(control)) => self.switch(control.name(), false),
            Event::Input(Change::FocusLost) => self.held.clone().into_iter().for_each(|name| self.switch(name, false)),
            Event::Input(Change::Paste(_)) if self.waiting.back().is_some_and(|(last, _)| *last == PASTE_OWN) => {}
            Event::Input(Change::Paste(text)) => self.push(egui::Event::Paste(text)),
            Event::Input(_) | Event::Pad(..) | Event::Unplugged(_) | Event::Fullscreen(_) | Event::Dropped(_) => {}
        }
    }

    fn has_waiting_copy(&self) -> bool {
        self.waiting.iter().any(|(event, _)| matches!(event, egui::Event::Copy | egui::Event::Cut))
    }

    fn switch(&mut self, name: &'static str, pressed: bool) {
        _ = if pressed { self.held.insert(name) } else { self.held.remove(name) };
        let button = match name {
            "mouse_left" => PointerButton::Primary,
            "mouse_right" => PointerButton::Secondary,
            "mouse_middle" => PointerButton::Middle,
            _ => return key(name).filter(|_| !pressed).into_iter().for_each(|key| self.release(key)),
        };
        self.push(egui::Event::PointerButton { pos: self.pointer, button, pressed, modifiers: self.modifiers() });
    }

    fn release(&mut self, key: Key) {
        self.push(key_event(key, false, self.modifiers()));
    }

    fn push(&mut self, event: egui::Event) {
        self.waiting.push_back((event, self.modifiers()));
    }

    /// The next event, with the modifiers that were held when it came.
    pub(crate) fn pop(&mut self) -> Option<(egui::Event, Modifiers)> {
        self.waiting.pop_front()
    }

    pub(crate) fn modifiers(&self) -> Modifiers {
        let held = |key: &str| self.held.iter().any(|name| name.split_once('_').is_some_and(|(_, end)| end == key));
        let (ctrl, mac_cmd) = (held("ctrl"), cfg!(target_os = "macos") && held("super"));
        Modifiers { alt: held("alt"), ctrl, shift: held("shift"), mac_cmd, command: ctrl || mac_cmd }
    }
}

fn key_event(key: Key, pressed: bool, modifiers: Modifiers) -> egui::Event {
    egui::Event::Key { key, physical_key: None, pressed, repeat: false, modifiers }
}

fn key(name: &str) -> Option<Key> {
    let name = name.trim_start_matches("keypad_").replace('_', "");
    Key::ALL.iter().copied().find(|key| key.name().eq_ignore_ascii_case(&name))
}
