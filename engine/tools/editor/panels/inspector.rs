//! The selected entity's keys, or the scene's own. All rows come from what components and scripts declare.

use std::collections::BTreeSet;

use egui::{CollapsingHeader, Id, RichText, Ui};
use glam::Vec3;

use super::form::{Entry, Form};
use super::{light, widgets};
use crate::app::game::Game;
use crate::core::content::Library;
use crate::core::data::{Data, Entity, Kind, Rule, Table, Value};
use crate::core::world::Rotation;
use crate::systems::model::Mesh;
use crate::tools::editor::files::{EditError, Layered};
use crate::tools::editor::scene::{Scene, path_of, set};
use crate::tools::editor::theme::{self, ACCENT, ERROR};
use crate::tools::editor::workspace::{Mode, Workspace};
use crate::tools::editor::{group, names};

/// What a group is made of.
struct Contents {
    entities: usize,
    meshes: usize,
    files: BTreeSet<String>,
}

/// Keeps what it read of the files for as long as they and the selection stay as they are.
#[derive(Default)]
pub(crate) struct Inspector {
    read_for: Option<(u64, String, String)>,
    layered: Option<Result<Layered, EditError>>,
    contents: Option<Contents>,
}

pub(crate) fn name_field(key: &str) -> Id {
    Id::new(("name", key))
}

impl Inspector {
    pub(crate) fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace, game: &mut Game) {
        let key = workspace.selection.clone();
        let subject = Some((workspace.changes.generation, key.clone(), workspace.files.place.clone()));
        if self.read_for != subject {
            *self = Inspector { read_for: subject, layered: Some(read(workspace, &key)), contents: None };
        }
        let Layered { inherited, shown } = match self.layered.as_ref() {
            Some(Ok(layered)) => layered,
            other => {
                return other
                    .and_then(|it| it.as_ref().err())
                    .into_iter()
                    .for_each(|why| _ = ui.colored_label(ERROR, why));
            }
        };
        let (mut edited, library, assets) =
            (shown.clone(), workspace.edit_world.state.library.clone(), workspace.edit_world.state.assets.clone());
        let (members, on_scene) = (workspace.members.clone(), key.is_empty() && workspace.is_scene());
        let entities = || {
            let others = members.iter().filter(|(other, _)| !other.is_empty());
            others.map(|(other, _)| names::name_for(other, &key, &|key| members.has(key))).collect()
        };
        let form = Form { assets: &assets, entities: &entities };
        let renamed = heading(ui, workspace, game);
        ui.push_id((&workspace.source.clone(), &key), |ui| {
            if !on_scene {
                placement(ui, &form, inherited, &mut edited);
            }
            if !shown.get("scripted_light").is_nil() {
                light::preview(ui, workspace, game);
            }
            for name in library
                .component_names(on_scene)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .filter(|it| !shown.get(it).is_nil())
            {
                section(ui, name, &mut edited, |ui, value| {
                    component(ui, &form, &library, name, inherited.get(name), value);
                });
            }
            behaviours(ui, &form, &library, inherited.get("behaviours"), &mut edited);
            ui.add_space(4.0);
            ui.horizontal(|ui| additions(ui, &library, on_scene, &mut edited));
        });
        if edited != *shown {
            workspace.apply(game, |scene| {
                scene.edit(&key, |entity| {
                    set(&mut edited, "entities", entity.get("entities").clone());
                    *entity = edited;
                })
            });
        } else if let Some(name) = renamed {
            workspace.apply_and_select(game, |scene| scene.rename(&key, name.trim()));
        } else if !key.is_empty() {
            ui.add_space(4.0);
            CollapsingHeader::new("Group resources").show(ui, |ui| self.group(ui, workspace));
        }
    }

    fn group(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let contents = self.contents.get_or_insert_with(|| {
            let (file, state, key) = (workspace.file(), &workspace.edit_world.state, &workspace.selection);
            let scene = Scene { files: &mut workspace.files, file, state, members: &workspace.members };
            let below = workspace.members.entity(key).map(|top| state.world.subtree(top)).unwrap_or_default();
            let prefab = group::prefab_of(&scene, key).unwrap_or_default();
            let meshes = below.iter().filter(|entity| state.world.has::<Mesh>(**entity)).count();
            Contents { entities: below.len(), meshes, files: group::needs(&state.assets, &state.library, &prefab) }
        });
        widgets::row(ui, "entities", |ui| ui.label(contents.entities.to_string()));
        widgets::row(ui, "meshes", |ui| ui.label(contents.meshes.to_string()));
        widgets::row(ui, "files", |ui| ui.label(contents.files.len().to_string()));
        contents.files.iter().for_each(|path| _ = ui.add(egui::Label::new(RichText::new(path).monospace()).truncate()));
    }
}

/// An entity's own keys. Those of the entities inside it are left out, since there may be thousands.
fn read(workspace: &mut Workspace, key: &str) -> Result<Layered, EditError> {
    let (file, state) = (workspace.file(), &workspace.edit_world.state);
    Scene { files: &mut workspace.files, file: file.clone(), state, members: &workspace.members }.check(key)?;
    let mut layered = workspace.files.layered(&file, &path_of(key))?;
    [&mut layered.inherited, &mut layered.shown].into_iter().for_each(|value| set(value, "entities", Value::Nil));
    Ok(layered)
}

/// Returns a new name for the entity.
fn heading(ui: &mut Ui, workspace: &Workspace, game: &Game) -> Option<String> {
    let (key, world) = (&workspace.selection, &workspace.edit_world.state.world);
    let row = ui.horizontal(|ui| match workspace.members.entity(key).filter(|_| !key.is_empty()) {
        Some(entity) => {
            ui.heading(RichText::new(theme::icon(world, entity)).color(ACCENT));
            widgets::text_field(ui, name_field(key), names::last(key), "")
        }
        None => (None, ui.heading(workspace.file())).0,
    });
    let later = workspace.files.overridden_by(&workspace.file());
    if !later.is_empty() {
        ui.label(theme::dim(format!("What {} sets in this file has the last word.", later.join(" and "))).small());
    }
    if workspace.mode != Mode::Stopped {
        let is_past = game.history().is_some_and(crate::app::replay::History::is_rewound);
        let effect = if is_past { "once it goes on" } else { "where play has not changed them" };
        ui.label(theme::dim(format!("These are the file's values. Edits reach the game {effect}.")).small());
    }
    ui.add_space(2.0);
    row.inner
}

fn placement(ui: &mut Ui, form: &Form, inherited: &Value, entity: &mut Value) {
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
fn section(ui: &mut Ui, name: &str, table: &mut Value, body: impl FnOnce(&mut Ui, &mut Value)) {
    let mut value = table.get(name).clone();
    let title = RichText::new(name.replace('_', " ")).color(ACCENT);
    let header = CollapsingHeader::new(title).default_open(true).show_unindented(ui, |ui| body(ui, &mut value));
    let bar = header.header_response.rect;
    let mut corner =
        ui.new_child(egui::UiBuilder::new().id_salt((name, "remove")).max_rect(bar.with_min_x(bar.right() - 18.0)));
    let removes = corner.add(egui::Button::new(theme::dim("✖")).frame(false)).on_hover_text("Remove").clicked();
    set(table, name, if removes { Value::Nil } else { value });
}

fn component(ui: &mut Ui, form: &Form, library: &Library, name: &str, inherited: &Value, value: &mut Value) {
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

fn behaviours(ui: &mut Ui, form: &Form, library: &Library, inherited: &Value, entity: &mut Value) {
    let before = attached(entity);
    let mut table = before.clone();
    for name in before.as_table().into_iter().flat_map(Table::keys) {
        ui.push_id("behaviours", |ui| {
            section(ui, name, &mut table, |ui, fields| match library.behaviour(name) {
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

fn additions(ui: &mut Ui, library: &Library, on_scene: bool, entity: &mut Value) {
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
