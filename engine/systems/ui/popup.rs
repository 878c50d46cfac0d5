//! What opens in front of all widgets: a drop-down's rows, and a field's keyboard for gamepads.

use glam::Vec2;
use unicode_segmentation::UnicodeSegmentation;

use super::keys::Intent;
use super::layout::{Layout, Placed};
use super::operate::{Operator, select};
use super::rows::Rows;
use super::{Area, Widget, WidgetKind};
use crate::core::data::Data;
use crate::core::input::Control;

const LATIN: [&str; 4] = ["1234567890", "qwertyuiop", "asdfghjkl'", "zxcvbnm,.-"];
const MAX_ROW: usize = 16;
/// The side of a key, with the gap round it.
const KEY: f32 = 54.0;
const MARGIN: f32 = 12.0;

#[derive(Clone, PartialEq)]
pub(super) enum Key {
    Text(String),
    Capitals,
    Space,
    Erase,
    Done,
}

/// Below a widget or, with no room there, above it; and inside the screen.
pub(super) fn beside(screen: Area, widget: Area, size: Vec2) -> Area {
    let below = widget.end().y + 4.0;
    let top = if below + size.y <= screen.end().y { below } else { widget.position.y - 4.0 - size.y };
    Area { position: Vec2::new(widget.position.x, top).min(screen.end() - size).max(screen.position), size }
}

/// Of an open drop-down.
pub(super) fn list_area(layout: &Layout, placed: &Placed, dropdown: &Widget) -> Area {
    let height = dropdown.rows.min(dropdown.items.len()) as f32 * Rows::height(placed.style.text_size);
    let left = dropdown.room_beside(placed).position.x - dropdown.padding().x;
    let size = Vec2::new(placed.area.end().x - left, (height + 2.0 * Rows::MARGIN).min(layout.screen.size.y));
    beside(layout.screen, Area { position: placed.area.position.with_x(left), ..placed.area }, size)
}

/// A field's keyboard, and each of its keys. It lies at the foot of the screen, unless the field does.
pub(super) fn keyboard(layout: &Layout, placed: &Placed, field: &Widget, capitals: bool) -> (Area, Vec<(Area, Key)>) {
    let rows =
        if field.keyboard.is_empty() { LATIN.to_vec() } else { field.keyboard.iter().map(String::as_str).collect() };
    let key = |letter: &str| Key::Text(if capitals { letter.to_uppercase() } else { letter.to_owned() });
    let mut rows = Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.graphemes(true).take(MAX_ROW).map(key))));
    let width = rows.iter().map(Vec::len).fold(8, usize::max) as f32 * KEY;
    rows.push(vec![Key::Capitals, Key::Space, Key::Erase, Key::Done]);
    let (size, screen) =
        (Vec2::new(width, rows.len() as f32 * KEY) + 2.0 * MARGIN, layout.screen.inset(Vec2::splat(MARGIN)));
    let is_low = placed.area.end().y > screen.end().y - size.y;
    let area = screen.align(size, Vec2::new(0.5, if is_low { 0.0 } else { 1.0 }));
    let mut keys = Vec::new();
    for (down, row) in rows.into_iter().enumerate() {
        let size = Vec2::new(if row.contains(&Key::Done) { width / 4.0 } else { KEY }, KEY);
        let start = area.position + MARGIN + Vec2::new((width - size.x * row.len() as f32) / 2.0, down as f32 * KEY);
        let place = |across: usize| Area { position: start + Vec2::X * size.x * across as f32, size };
        keys.extend(row.into_iter().enumerate().map(|(across, key)| (place(across).inset(Vec2::splat(3.0)), key)));
    }
    (area, keys)
}

impl Operator<'_> {
    pub(super) fn open(&mut self, placed: &Placed) {
        let (layout, widget) = (self.layout(), self.widget(placed.entity));
        let marked = if widget.kind == WidgetKind::Field { Some(0) } else { widget.marked_row() };
        let Some(marked) = marked else { return };
        (self.now.open, self.now.capitals) = (Some(placed.entity), widget.text.is_empty());
        self.mark(&layout, placed, marked);
    }

    fn opened<'a>(&self, layout: &'a Layout) -> Option<(&'a Placed, Widget)> {
        self.now.open.and_then(|entity| layout.find(entity)).map(|placed| (placed, self.widget(placed.entity)))
    }

    fn mark(&mut self, layout: &Layout, placed: &Placed, index: usize) {
        self.now.marked = index;
        if let Some(dropdown) = self.state.world.get_mut::<Widget>(placed.entity).filter(|it| index < it.items.len()) {
            dropdown.scroll =
                Rows::of(dropdown, list_area(layout, placed, dropdown), placed.style.text_size).showing(index);
        }
    }

    /// The whole of it, and the row or the key at a point.
    fn popup_at(&self, layout: &Layout, at: Vec2) -> Option<(Area, Option<usize>)> {
        let (placed, widget) = self.opened(layout)?;
        if widget.kind == WidgetKind::Field {
            let (area, keys) = keyboard(layout, placed, &widget, false);
            return Some((area, keys.iter().position(|(key, _)| key.contains(at))));
        }
        let area = list_area(layout, placed, &widget);
        Some((area, Rows::of(&widget, area, placed.style.text_size).row_at(at, widget.items.len())))
    }

    pub(super) fn point_in_popup(&mut self, layout: &Layout, at: Vec2) {
        match self.popup_at(layout, at) {
            Some((_, Some(index))) => self.now.marked = index,
            Some((area, None)) if area.contains(self.now.grip) && self.holds(&["mouse_left"]) => {
                self.move_rows(layout, 0.0, Some(at))
            }
            _ => {}
        }
    }

    pub(super) fn click_in_popup(&mut self, layout: &Layout, at: Vec2) {
        match self.popup_at(layout, at) {
            Some((_, Some(index))) => self.choose(layout, index),
            Some((area, None)) if area.contains(at) => self.move_rows(layout, 0.0, Some(at)),
            _ => self.now.open = None,
        }
    }

    pub(super) fn scroll_popup(&mut self, layout: &Layout, at: Vec2, notches: f32) {
        self.move_rows(layout, notches, None);
        self.point_in_popup(layout, at);
    }

    fn move_rows(&mut self, layout: &Layout, notches: f32, grip: Option<Vec2>) {
        let Some((placed, dropdown)) = self.opened(layout) else { return };
        let rows = Rows::of(&dropdown, list_area(layout, placed, &dropdown), placed.style.text_size);
        let scroll = rows.scrolled(dropdown.items.len(), notches, grip);
        self.state.world.get_mut::<Widget>(placed.entity).into_iter().for_each(|widget| widget.scroll = scroll);
    }

    /// Returns whether it took the key. A real keyboard types on, and puts the one on the screen away.
    pub(super) fn press_in_popup(&mut self, layout: &Layout, control: Control) -> bool {
        let Some((placed, widget)) = self.opened(layout) else { return false };
        let (is_field, marked) = (widget.kind == WidgetKind::Field, self.now.marked);
        match (Intent::of(control.name()), control.name()) {
            _ if is_field && control.is_of_keyboard() => {
                self.now.open = None;
                return false;
            }
            (Some(Intent::Cancel), _) => self.now.open = None,
            (Some(Intent::Accept), _) => self.choose(layout, marked),
            (Some(Intent::Move(direction)), _) if is_field => {
                let (_, keys) = keyboard(layout, placed, &widget, false);
                self.now.marked = next_key(&keys, marked, direction).unwrap_or(0);
            }
            (Some(Intent::Move(direction)), _) => {
                let last = widget.items.len().saturating_sub(1);
                self.mark(layout, placed, marked.saturating_add_signed(direction.y as isize).min(last));
            }
            (_, "pad_x") if is_field => self.press_on_screen(placed, Key::Erase),
            (_, "pad_y") if is_field => self.press_on_screen(placed, Key::Capitals),
            (_, "pad_start") if is_field => self.press_on_screen(placed, Key::Done),
            _ => {}
        }
        self.is_finished = self.now.open.is_none();
        true
    }

    fn choose(&mut self, layout: &Layout, index: usize) {
        let Some((placed, widget)) = self.opened(layout) else { return };
        if widget.kind == WidgetKind::Field {
            let key = keyboard(layout, placed, &widget, self.now.capitals).1.into_iter().nth(index);
            return key.into_iter().for_each(|(_, key)| self.press_on_screen(placed, key));
        }
        self.now.open = None;
        self.change(placed, |it| if index < it.items.len() { select(it, index) } else { Vec::new() });
    }

    fn press_on_screen(&mut self, placed: &Placed, key: Key) {
        self.now.capitals = key == Key::Capitals && !self.now.capitals;
        self.now.open.take_if(|_| key == Key::Done);
        self.change(placed, |field| match key {
            Key::Text(text) => field.insert(&text),
            Key::Space => field.insert(" "),
            Key::Erase => field.delete(false, false),
            Key::Done => vec![("submitted", field.text.to_value())],
            Key::Capitals => Vec::new(),
        });
    }
}

/// The nearest key in a direction. At an edge, it goes round.
fn next_key(keys: &[(Area, Key)], from: usize, direction: Vec2) -> Option<usize> {
    let start = keys.get(from)?.0.center();
    let cost = |(area, _): &(Area, Key)| {
        let (ahead, aside) =
            ((area.center() - start).dot(direction), (area.center() - start).perp_dot(direction).abs());
        let in_line = direction.y != 0.0 || aside < 1.0;
        (ahead.abs() > 1.0 && in_line).then_some((ahead < 0.0, ahead.round() as i32, aside as i32))
    };
    keys.iter().enumerate().filter_map(|(index, key)| Some((cost(key)?, index))).min().map(|(_, index)| index)
}
