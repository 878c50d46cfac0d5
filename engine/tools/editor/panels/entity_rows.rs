//! The rows of an entity's keys. All of them come from what components and scripts declare.

use std::collections::BTreeSet;

use egui::{CollapsingHeader, RichText, Ui};
use glam::Vec3;

use super::form::{Entry, Form};
use super::widgets;
use crate::core::content::Library;
use crate::core::data::{Data, Entity, Kind, Rule, Table, Value};
use crate::core::world::Rotation;
use crate::tools::editor::scene::set;
use crate::tools::editor::theme::{self, ACCENT, ERROR};

pub(crate) fn placement(ui: &mut Ui, form: &Form, inherited: &Value, entity: &mut Value) {
    let mut row = |ui: &mut Ui, name, doc, kind: Kind, default: Value| {
        form.key(
            ui,
            Entry { doc, inherited: inherited.get(name), default: &default, ..Entry::new(name, &kind) },
            entity,
        );
    };
    row(ui, "position", "Metres from the parent.", Kind::Vector, Vec3::ZERO.to_value());
    row(ui, "rotation", "Degrees of pitch, yaw and roll.", Rotation::kind(), Vec3::ZERO.to_value());
    row(ui, "scale", "", Kind::Either(vec![Kind::Vector, Kind::Number]), Vec3::ONE.to_value());
    CollapsingHeader::new("More").show(ui, |ui| {
        row(ui, "look_at", "A point to face, in place of `rotation`.", Kind::Vector, Value::Nil);
        row(ui, "prefab", "What it has unless it says otherwise.", Kind::Asset("prefab"), Value::Nil);
        row(ui, "tags", "", Vec::<String>::kind(), Value::List(Vec::new()));
        row(ui, "persistent", "It stays when the scene changes.", Kind::Bool, Value::Bool(false));
    });
}

/// One of a table's keys under a heading that folds, with a button that removes it.
pub(crate) fn section(ui: &mut Ui, form: &Form, name: &str, table: &mut Value, body: impl FnOnce(&mut Ui, &mut Value)) {
    let mut value = table.get(name).clone();
    let title = RichText::new(name.replace('_', " ")).color(ACCENT);
    let header = CollapsingHeader::new(title)
        .default_open(true)
        .show_unindented(ui, |ui| form.within(ui, name, |ui| body(ui, &mut value)));
    let bar = header.header_response.rect;
    let mut corner =
        ui.new_child(egui::UiBuilder::new().id_salt((name, "remove")).max_rect(bar.with_min_x(bar.right() - 18.0)));
    let removes = corner.add(egui::Button::new(theme::dim("✖")).frame(false)).on_hover_text("Remove").clicked();
    set(table, name, if removes { Value::Nil } else { value });
}

pub(crate) fn component(ui: &mut Ui, form: &Form, library: &Library, name: &str, inherited: &Value, value: &mut Value) {
    if let Some(declared) = library.components.get(name) {
        for field in &declared.fields {
            let (kind, rules): (_, Vec<Rule>) = (Kind::like(&field.example), field.range.into_iter().collect());
            let (inherited, default) = (inherited.get(&field.name), &field.default);
            form.key(ui, Entry { rules: &rules, inherited, default, ..Entry::new(&field.name, &kind) }, value);
        }
    } else if let Some(component) = library.native.named(name) {
        // Decoding fills in the defaults of what is in lists too. It wants entities, where a file has their names.
        let mut decodable = value.clone();
        _ = component.inspect(&mut decodable, &mut |kind, name| {
            if matches!(kind, Kind::Entity) {
                *name = Value::Entity(Entity(1));
            }
            Ok(())
        });
        let default = component.complete(&decodable).or_else(|_| component.complete(&Value::Table(Table::new())));
        let of = Entry { inherited, default: &default.unwrap_or_default(), ..Entry::new(name, &component.kind) };
        form.record(ui, component.record, of, value, &[]);
    }
}

/// Behaviours by name with their fields, whether they are written so or as a list of names.
fn attached(entity: &Value) -> Value {
    match Vec::<String>::from_value(entity.get("behaviours")) {
        Ok(names) => Value::Table(names.into_iter().map(|name| (name, Value::Table(Table::new()))).collect()),
        Err(_) => entity.get("behaviours").clone(),
    }
}

pub(crate) fn behaviours(ui: &mut Ui, form: &Form, library: &Library, inherited: &Value, entity: &mut Value) {
    let before = attached(entity);
    let mut table = before.clone();
    for name in before.as_table().into_iter().flat_map(Table::keys) {
        form.within(ui, "behaviours", |ui| {
            section(ui, form, name, &mut table, |ui, fields| match library.behaviour(name) {
                Ok((_, behaviour)) => {
                    ui.label(theme::dim(&behaviour.file).small());
                    for (field, default) in &behaviour.fields {
                        let (kind, inherited) = (Kind::like(default), inherited.get(name).get(field));
                        form.key(ui, Entry { inherited, default, ..Entry::new(field, &kind) }, fields);
                    }
                }
                Err(_) => _ = ui.colored_label(ERROR, "This script is missing, or does not load."),
            });
        });
    }
    if table != before {
        set(entity, "behaviours", if table.as_table().is_some_and(Table::is_empty) { Value::Nil } else { table });
    }
}

pub(crate) fn additions(ui: &mut Ui, library: &Library, on_scene: bool, entity: &mut Value) {
    let component = ui.menu_button(if on_scene { "Add setting" } else { "Add component" }, |ui| {
        let absent = library.component_names(on_scene).filter(|name| entity.get(name).is_nil());
        widgets::choose(ui, &Vec::from_iter(absent.map(str::to_owned).collect::<BTreeSet<_>>()))
    });
    component.inner.flatten().into_iter().for_each(|name| set(entity, &name, Value::Table(Table::new())));
    let mut table = attached(entity);
    let behaviour = ui.menu_button("Add behaviour", |ui| {
        let is_offered = |name: &&String| !name.contains('@') && *name != "main" && table.get(name).is_nil();
        widgets::choose(ui, &Vec::from_iter(library.behaviours.keys().filter(is_offered).cloned()))
    });
    if let Some(name) = behaviour.inner.flatten() {
        set(&mut table, &name, Value::Table(Table::new()));
        set(entity, "behaviours", table);
    }
}
