//! Rows of widgets for any value, made from its [`Kind`]. They change a copy of what the file says, in which a key
//! that is not written is `Nil`.

use std::cell::{Cell, RefCell};

use egui::{Align, DragValue, Layout, RichText, Ui};
use glam::Vec3;

use super::live_rows::LiveRows;
use super::widgets;
use crate::core::asset::Assets;
use crate::core::data::{Color, Data, Kind, RecordKind, Rule, Table, Value};
use crate::tools::editor::files::{Path, spelling};
use crate::tools::editor::scene::set;
use crate::tools::editor::theme::{self, ACCENT, AXES, ERROR, ROW_HEIGHT};
use crate::tools::editor::thumbnails::AssetName;

/// A longer list is shown as text.
const MAX_ITEMS: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub name: &'a str,
    pub doc: &'a str,
    pub kind: &'a Kind,
    pub rules: &'a [Rule],
    /// What it is if the edited pack does not write it.
    pub inherited: &'a Value,
    /// What it is if nothing writes it.
    pub default: &'a Value,
}

impl<'a> Entry<'a> {
    pub(crate) fn new(name: &'a str, kind: &'a Kind) -> Entry<'a> {
        Entry { name, doc: "", kind, rules: &[], inherited: &Value::Nil, default: &Value::Nil }
    }

    fn bounds(&self) -> (f64, f64) {
        self.rules.iter().fold((f64::NEG_INFINITY, f64::INFINITY), |(low, high), rule| match *rule {
            Rule::Between(least, most) => (low.max(least), high.min(most)),
            Rule::Positive => (low.max(0.001), high),
            _ => (low, high),
        })
    }
}

pub(crate) struct Form<'a> {
    assets: &'a Assets,
    /// The names by which the edited entity knows the others.
    entities: &'a dyn Fn() -> Vec<String>,
    choices: &'a ListAt<'a>,
    /// While the game is in play.
    pub live: Option<&'a LiveRows>,
    /// The keys that lead to the row that is being made.
    path: RefCell<Path>,
    /// The asset whose pencil was clicked.
    pub opened: Cell<Option<AssetName>>,
}

/// What the text at a path may be or, for a map, its keys.
pub(crate) type ListAt<'a> = dyn Fn(&[String]) -> Option<Vec<String>> + 'a;

/// The kind that a value is of, among those that `kind` allows.
fn form_of<'a>(kind: &'a Kind, value: &Value) -> &'a Kind {
    let fits = |kind: &&Kind| match (form_of(kind, value), value) {
        (Kind::Number | Kind::Integer, Value::Number(_)) | (Kind::Bool, Value::Bool(_)) => true,
        (Kind::Vector, _) => Vec3::from_value(value).is_ok(),
        (Kind::Color, _) => Color::from_value(value).is_ok(),
        (Kind::Choice(words), Value::Text(text)) => words.iter().any(|word| word.text.eq_ignore_ascii_case(text)),
        (Kind::Text | Kind::Entity | Kind::Asset(_), Value::Text(_)) => true,
        (Kind::List(..), Value::List(_)) | (Kind::Map(_) | Kind::Record(_), Value::Table(_)) => true,
        _ => false,
    };
    match kind {
        Kind::Optional(inner) => form_of(inner, value),
        Kind::Either(forms) => forms.iter().find(fits).or(forms.first()).map_or(kind, |form| form_of(form, value)),
        _ => kind,
    }
}

/// What a value starts as when it is first written.
fn blank(entry: Entry) -> Value {
    let (low, high) = entry.bounds();
    match form_of(entry.kind, &Value::Nil) {
        Kind::Bool => Value::Bool(true),
        Kind::Number | Kind::Integer | Kind::Any => Value::Number(1.0f64.clamp(low, high.max(low))),
        Kind::Vector => spelling::vector(Vec3::splat(0.0f64.clamp(low, high.max(low)) as f32)),
        Kind::Color => spelling::hex(Color::WHITE),
        Kind::Choice(words) => words[0].text.into(),
        Kind::List(..) => Value::List(Vec::new()),
        Kind::Map(_) | Kind::Record(_) => Value::Table(Table::new()),
        _ => "".into(),
    }
}

impl<'a> Form<'a> {
    pub(crate) fn new(assets: &'a Assets, entities: &'a dyn Fn() -> Vec<String>, choices: &'a ListAt<'a>) -> Form<'a> {
        Form { assets, entities, choices, live: None, path: RefCell::default(), opened: Cell::default() }
    }

    /// Makes the rows of what is under a key.
    pub(crate) fn within(&self, ui: &mut Ui, key: &str, rows: impl FnOnce(&mut Ui)) {
        self.path.borrow_mut().push(key.to_owned());
        ui.push_id(key, rows);
        self.path.borrow_mut().pop();
    }

    /// The names of all the entities or assets that a value of this kind may stand for.
    fn names(&self, kind: &Kind) -> Vec<String> {
        match kind {
            Kind::Asset(kind) => {
                self.assets.asset_type(kind).map(|of| widgets::asset_names(self.assets, &of)).unwrap_or_default()
            }
            _ => (self.entities)(),
        }
    }

    /// A row for each field of a record, but for those in `skip`.
    pub(crate) fn record(&self, ui: &mut Ui, record: &RecordKind, of: Entry, table: &mut Value, skip: &[&str]) {
        for field in record.fields.iter().filter(|field| !field.is_state() && !skip.contains(&field.name)) {
            let (inherited, default) = (of.inherited.get(field.name), of.default.get(field.name));
            let entry = Entry {
                doc: field.doc,
                rules: &field.rules,
                inherited,
                default,
                ..Entry::new(field.name, &field.kind)
            };
            self.key(ui, entry, table);
        }
    }

    /// The row of one of a table's keys.
    pub(crate) fn key(&self, ui: &mut Ui, entry: Entry, table: &mut Value) {
        let mut value = table.get(entry.name).clone();
        self.within(ui, entry.name, |ui| self.row(ui, entry, &mut value));
        if value != *table.get(entry.name) {
            set(table, entry.name, value);
        }
    }

    fn row(&self, ui: &mut Ui, entry: Entry, value: &mut Value) {
        let before = if value.is_nil() { spelling::plain(entry.default) } else { value.clone() };
        let (mut shown, is_own, mut resets) = (before.clone(), value != entry.inherited, false);
        let kind = form_of(entry.kind, &before);
        ui.horizontal(|ui| {
            let name = entry.name.replace('_', " ");
            let label = widgets::label(ui, if is_own { RichText::new(name) } else { theme::dim(name) });
            let label = if entry.doc.is_empty() { label } else { label.on_hover_text(entry.doc) };
            label.context_menu(|ui| {
                self.live.iter().for_each(|live| live.menu(ui, &self.path.borrow()));
                ui.label(theme::dim("As TOML"));
                ui.set_min_width(240.0);
                as_text(ui, &mut shown, "");
            });
            let room = egui::vec2((ui.available_width() - 20.0).max(40.0), ROW_HEIGHT);
            ui.allocate_ui_with_layout(room, Layout::left_to_right(Align::Center), |ui| {
                ui.set_min_width(room.x);
                self.control(ui, Entry { kind, ..entry }, &mut shown);
            });
            let reset = egui::Button::new(RichText::new("↺").color(ACCENT)).frame(false);
            resets = is_own && ui.add(reset).on_hover_text("Take this out of the file").clicked();
        });
        self.live.iter().for_each(|live| live.below(ui, &self.path.borrow()));
        self.contents(ui, Entry { kind, ..entry }, &mut shown);
        if resets {
            value.clone_from(entry.inherited);
        } else if shown != before {
            *value = shown;
        }
    }

    /// What stands beside the label.
    fn control(&self, ui: &mut Ui, entry: Entry, value: &mut Value) {
        let text = value.as_text().filter(|text| !text.is_empty()).unwrap_or("none").to_owned();
        let choices = (self.choices)(&self.path.borrow());
        let new = match (entry.kind, &mut *value) {
            (Kind::Choice(words), _) => {
                widgets::picker(ui, &text, || words.iter().map(|word| word.text.to_owned()).collect()).map(Value::Text)
            }
            (Kind::Asset(kind @ ("prefab" | "material" | "particle type")), Value::Text(name)) => {
                let pencil = ui.add(egui::Button::new(theme::dim("✏")).frame(false));
                if pencil.on_hover_text(format!("Open this {kind}")).clicked() {
                    self.opened.set(Some((*kind, name.clone())));
                }
                widgets::picker(ui, &text, || self.names(entry.kind)).map(Value::Text)
            }
            (Kind::Entity | Kind::Asset(_), _) => {
                widgets::picker(ui, &text, || self.names(entry.kind)).map(Value::Text)
            }
            (Kind::Text | Kind::Integer, Value::Text(_) | Value::Nil) if choices.is_some() => {
                widgets::picker(ui, &text, || choices.unwrap_or_default()).map(Value::Text)
            }
            (Kind::List(inner, _), Value::List(items))
                if matches!(**inner, Kind::Entity | Kind::Asset(_)) && is_listed(inner, items) =>
            {
                let name = ui.menu_button("Add", |ui| widgets::choose(ui, &self.names(inner))).inner.flatten();
                items.extend(name.map(Value::Text));
                None
            }
            (Kind::Text, Value::Text(_) | Value::Nil) => {
                widgets::text_field(ui, ui.id().with("text"), value.as_text().unwrap_or_default(), "none")
                    .map(Value::Text)
            }
            (Kind::List(inner, _), Value::List(items)) if is_listed(inner, items) => {
                if ui.button("Add").clicked() {
                    items.push(blank(Entry { kind: inner, ..entry }));
                }
                None
            }
            (Kind::List(inner, _), Value::Nil) if !is_listed(inner, &[]) => return as_text(ui, value, "[1, 2, …]"),
            (Kind::Any, Value::Nil) => return as_text(ui, value, "none"),
            (_, Value::Nil) => ui.button(theme::dim("Set")).clicked().then(|| blank(entry)),
            (Kind::Bool, Value::Bool(flag)) => {
                ui.checkbox(flag, "");
                None
            }
            (Kind::Number | Kind::Integer, Value::Number(_)) => return numbers(ui, entry, std::slice::from_mut(value)),
            (Kind::Vector | Kind::List(..), Value::List(items))
                if (1..=4).contains(&items.len()) && items.iter().all(|item| matches!(item, Value::Number(_))) =>
            {
                return numbers(ui, entry, items);
            }
            (Kind::Color, written) if Color::from_value(written).is_ok() => {
                let picked = Color::from_value(written).ok().and_then(|color| widgets::color(ui, color));
                picked.map(spelling::hex)
            }
            (Kind::Map(inner), Value::Table(table)) => {
                let name = match choices {
                    Some(names) => ui.menu_button("Add", |ui| widgets::choose(ui, &names)).inner.flatten(),
                    None => ui.menu_button("Add", widgets::ask_name).inner.flatten(),
                };
                name.into_iter()
                    .for_each(|name| _ = table.entry(name).or_insert(blank(Entry { kind: inner, ..entry })));
                None
            }
            (Kind::Record(_), Value::Table(_)) => None,
            _ => return as_text(ui, value, ""),
        };
        new.into_iter().for_each(|new| *value = new);
    }

    /// The rows below a list, a map or a record.
    fn contents(&self, ui: &mut Ui, entry: Entry, value: &mut Value) {
        match (entry.kind, &mut *value) {
            (Kind::Record(record), Value::Table(_)) => {
                ui.indent("fields", |ui| self.record(ui, record(), entry, value, &[]));
            }
            (Kind::Map(kind), Value::Table(table)) if !table.is_empty() => {
                let names: Vec<String> = table.keys().cloned().collect();
                ui.indent("entries", |ui| {
                    for name in &names {
                        let (inherited, default) = (entry.inherited.get(name), entry.default.get(name));
                        self.key(ui, Entry { inherited, default, ..Entry::new(name, kind) }, value);
                    }
                });
            }
            (Kind::List(kind, _), Value::List(items)) if !items.is_empty() && is_listed(kind, items) => {
                ui.indent("items", |ui| {
                    for (index, item) in items.iter_mut().enumerate() {
                        let complete = if let Value::List(all) = entry.default { all.get(index) } else { None };
                        let (name, default) = ((index + 1).to_string(), complete.unwrap_or(&Value::Nil));
                        self.within(ui, &name, |ui| self.row(ui, Entry { default, ..Entry::new(&name, kind) }, item));
                    }
                });
                items.retain(|item| !item.is_nil());
            }
            _ => {}
        }
    }
}

/// Whether a list has a row for each item. Numbers share one, and what has no kind is text.
fn is_listed(kind: &Kind, items: &[Value]) -> bool {
    let is_plain = matches!(kind, Kind::Number | Kind::Integer | Kind::Any | Kind::List(..));
    let is_curve = matches!(kind, Kind::Either(forms) if matches!(forms[..], [_, Kind::List(..)]));
    items.len() <= MAX_ITEMS && !is_plain && !is_curve
}

fn numbers(ui: &mut Ui, entry: Entry, items: &mut [Value]) {
    let (low, high) = entry.bounds();
    let is_whole = match entry.kind {
        Kind::List(inner, _) => matches!(**inner, Kind::Integer),
        kind => matches!(kind, Kind::Integer),
    };
    ui.spacing_mut().item_spacing.x = 3.0;
    ui.spacing_mut().button_padding.x = 2.0;
    let width = (ui.available_width() + 3.0) / items.len() as f32 - 3.0;
    for (index, item) in items.iter_mut().enumerate() {
        let Value::Number(number) = item else { continue };
        let speed = match entry.name {
            "rotation" => 0.5,
            _ if is_whole => 0.1,
            _ => ((high - low) / 200.0).min((number.abs() / 100.0).max(0.02)),
        };
        let mut dragged = *number;
        let drag = DragValue::new(&mut dragged).speed(speed).range(low..=high).clamp_existing_to_range(false);
        let drag =
            drag.update_while_editing(false).custom_formatter(|number, _| format!("{}", (number * 1e4).round() / 1e4));
        let response = ui.add_sized([width, ROW_HEIGHT], drag);
        // Clicking in and out again must not round what the file has to what is shown.
        if response.changed() && dragged.is_finite() && dragged != (*number * 1e4).round() / 1e4 {
            *number = if is_whole { dragged.round() } else { dragged };
        }
        if matches!(entry.kind, Kind::Vector) {
            let edge = response.rect.left() + 1.0;
            ui.painter().vline(edge, response.rect.y_range().shrink(4.0), (2.0, AXES[index % 3]));
        }
    }
}

/// Any value, typed as it is in a file.
fn as_text(ui: &mut Ui, value: &mut Value, hint: &str) {
    let id = ui.id().with("toml");
    let error: Option<String> = ui.data(|data| data.get_temp(id.with("error")));
    error.into_iter().for_each(|error| _ = ui.colored_label(ERROR, "⚠").on_hover_text(error));
    let Some(typed) = widgets::text_field(ui, id, &spelling::inline(value), hint) else { return };
    ui.data_mut(|data| data.remove::<String>(id.with("error")));
    match spelling::parse(&typed) {
        _ if typed.trim().is_empty() => *value = Value::Nil,
        Ok(new) => *value = new,
        Err(error) => ui.data_mut(|data| data.insert_temp(id.with("error"), format!("{typed}: {error}"))),
    }
}
