//! The selection's keys, or the scene's own, and in play what the game has made of them.

use std::collections::BTreeSet;

use egui::{CollapsingHeader, Id, RichText, Ui};

use super::form::Form;
use super::live_rows::LiveRows;
use super::tile_tools::TileTools;
use super::{Command, arrange, entity_rows, light, spawned, terrain_tools, widgets};
use crate::app::game::{Cause, Game, LastWrite};
use crate::core::data::{Entity, Table, Value};
use crate::core::world::{Rotation, Transform};
use crate::systems::model::Mesh;
use crate::tools::editor::choices::Choices;
use crate::tools::editor::edit_world::Members;
use crate::tools::editor::files::{EditError, Layered};
use crate::tools::editor::live::{self, Played};
use crate::tools::editor::scene::{Scene, path_of, set, write_transform};
use crate::tools::editor::theme::{self, ACCENT, ERROR, LIVE};
use crate::tools::editor::view::brush::Brushes;
use crate::tools::editor::workspace::{Mode, Workspace};
use crate::tools::editor::{group, names};

/// What a group is made of.
struct Contents {
    entities: usize,
    meshes: usize,
    files: BTreeSet<String>,
}

/// The table that the inspector shows, and the entity that it has made in the game.
struct Subject {
    /// The open file or, for a spawned entity, its prefab's. `None` if no file has it.
    file: Option<String>,
    key: String,
    /// What that file made in the game, and this entity there.
    played: Option<(Members, Entity)>,
}

/// Keeps what it read of the files for as long as they and the selection stay as they are.
#[derive(Default)]
pub(crate) struct Inspector {
    /// The world's generation, the selection's revision, and the edited pack.
    read_for: Option<(u64, u64, String)>,
    layered: Option<Result<Layered, EditError>>,
    /// The components to show: with several entities, those that they all have.
    components: Vec<String>,
    contents: Option<Contents>,
    tile_tools: TileTools,
    /// The answer to "Who changed this?", and the entity that it is about.
    answer: Option<(Entity, String)>,
}

pub(crate) fn name_field(key: &str) -> Id {
    Id::new(("name", key))
}

impl Subject {
    fn of(workspace: &Workspace, game: &Game) -> Subject {
        let world = &game.state().world;
        let Some(entity) = workspace.selection.spawned else {
            let key = workspace.selection.active().to_owned();
            let entity =
                workspace.played.entity(&key).filter(|it| workspace.mode != Mode::Stopped && world.contains(*it));
            return Subject {
                file: Some(workspace.file()),
                key,
                played: entity.map(|it| (workspace.played.clone(), it)),
            };
        };
        match Members::of_copy_with(world, entity) {
            Some((members, file, key)) => Subject { file: Some(file), key, played: Some((members, entity)) },
            None => {
                let played = world.contains(entity).then(|| (Members::default(), entity));
                Subject { file: None, key: String::new(), played }
            }
        }
    }

    /// An entity's own keys. Those of the entities inside it are left out, since there may be thousands.
    fn read(&self, workspace: &mut Workspace) -> Result<Layered, EditError> {
        let Some(file) = &self.file else { return Ok(Layered::default()) };
        let (state, members) = (&workspace.edit_world.state, &workspace.members);
        Scene { files: &mut workspace.files, file: file.clone(), state, members }.check(&self.key)?;
        let mut layered = workspace.files.layered(file, &path_of(&self.key))?;
        [&mut layered.inherited, &mut layered.shown].into_iter().for_each(|value| set(value, "entities", Value::Nil));
        Ok(layered)
    }
}

impl Inspector {
    fn read(&mut self, subject: &Subject, workspace: &mut Workspace) {
        let now = Some((workspace.changes.generation, workspace.selection.revision, workspace.files.place.clone()));
        // A spawned entity may come and go as the timeline moves, and its file with it.
        if self.read_for == now && workspace.selection.spawned.is_none() {
            return;
        }
        let layered = subject.read(workspace);
        let (state, on_scene) = (&workspace.edit_world.state, is_on_scene(workspace));
        let all_have = |name: &str| {
            let mut entities = workspace.selection.keys().filter_map(|key| workspace.members.entity(key));
            state.library.component(name).is_some_and(|it| entities.all(|entity| it.has(&state.world, entity)))
        };
        let is_shown = |name: &&str| {
            layered.as_ref().is_ok_and(|it| !it.shown.get(name).is_nil())
                && (workspace.selection.count() < 2 || all_have(name))
        };
        let names = BTreeSet::from_iter(state.library.component_names(on_scene).filter(is_shown));
        self.components = names.into_iter().map(str::to_owned).collect();
        (self.read_for, self.layered, self.contents) = (now, Some(layered), None);
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        brushes: &mut Brushes,
        workspace: &mut Workspace,
        game: &mut Game,
        commands: &mut Vec<Command>,
    ) {
        let (subject, is_several) = (Subject::of(workspace, game), workspace.selection.count() > 1);
        self.read(&subject, workspace);
        let layered = match self.layered.clone().unwrap_or(Ok(Layered::default())) {
            Ok(layered) => layered,
            Err(why) => {
                ui.colored_label(ERROR, why);
                return;
            }
        };
        let renamed = heading(ui, &subject, workspace, game, commands);
        let live = subject.played.as_ref().filter(|_| !is_several).map(|(members, entity)| {
            LiveRows::new(live::read(
                game,
                &Played { entity: *entity, key: &subject.key, members, written: &layered.shown },
            ))
        });
        live.iter().filter(|_| subject.file.is_some()).for_each(|live| live.summary(ui));
        self.answer.take_if(|(entity, _)| subject.played.as_ref().is_none_or(|(_, played)| played != entity));
        self.answer.iter().for_each(|(_, answer)| _ = ui.colored_label(ACCENT, answer));

        let mut edited = layered.shown.clone();
        ui.push_id((&subject.file, &subject.key), |ui| {
            if workspace.selection.spawned.is_some() && subject.key.is_empty() {
                for key in ["position", "rotation", "scale"] {
                    live.iter().for_each(|live| live.alone(ui, &[key.to_owned()]));
                }
            } else if let Some(entity) =
                workspace.members.entity(&subject.key).filter(|_| workspace.selection.count() == 1)
            {
                terrain_tools::show(ui, &mut brushes.terrain, entity, workspace, game);
                self.tile_tools.show(ui, &mut brushes.tiles, entity, workspace, game);
            }
            if subject.file.is_some() {
                commands.extend(self.rows(ui, &subject, (&layered, &mut edited), live.as_ref(), workspace, game));
            }
            live.iter().for_each(|live| live.others(ui));
        });
        let traced = live.and_then(|live| live.finish(&mut edited));

        if edited != layered.shown {
            write(&subject, &layered.shown, &edited, workspace, game);
        } else if let Some(name) = renamed {
            workspace.apply_and_select(game, |scene| scene.rename(&subject.key, name.trim()).map(|key| vec![key]));
        } else if let Some((path, (_, entity))) = traced.zip(subject.played) {
            self.answer = Some((entity, trace(entity, &path, workspace, game)));
        } else if workspace.selection.count() == 1 {
            ui.add_space(4.0);
            CollapsingHeader::new("Group resources").show(ui, |ui| self.group(ui, workspace));
        }
    }

    fn rows(
        &self,
        ui: &mut Ui,
        subject: &Subject,
        (Layered { inherited, shown }, edited): (&Layered, &mut Value),
        live: Option<&LiveRows>,
        workspace: &mut Workspace,
        game: &mut Game,
    ) -> Option<Command> {
        let (is_spawned, is_several) = (workspace.selection.spawned.is_some(), workspace.selection.count() > 1);
        if !is_spawned && !is_several && !shown.get("scripted_light").is_nil() {
            light::preview(ui, workspace, game);
        }
        let (game_state, key, on_scene) = (game.state(), &subject.key, is_on_scene(workspace));
        let (state, members) = match subject.played.as_ref().filter(|_| is_spawned) {
            Some((members, _)) => (&*game_state, members),
            None => (&workspace.edit_world.state, &workspace.members),
        };
        let entities = || {
            let others = members.iter().filter(|(other, _)| !other.is_empty());
            others.map(|(other, _)| names::name_for(other, key, &|key| members.has(key))).collect()
        };
        let choices = |path: &[String]| Choices { state, entity: members.entity(key), written: shown }.at(path);
        let mut form = Form::new(&state.assets, &entities, &choices);
        form.live = live;
        if !(on_scene || is_several || is_spawned && key.is_empty()) {
            entity_rows::placement(ui, &form, inherited, edited);
        }
        for name in &self.components {
            entity_rows::section(ui, &form, name, edited, |ui, value| {
                match name.as_str() {
                    "fog" => _ = ui.checkbox(&mut workspace.shows_fog, "Show fog in the editor"),
                    "widget" => _ = ui.checkbox(&mut workspace.shows_widgets, "Show widgets in the editor"),
                    _ => {}
                }
                entity_rows::component(ui, &form, &state.library, name, inherited.get(name), value);
            });
        }
        entity_rows::behaviours(ui, &form, &state.library, inherited.get("behaviours"), edited);
        ui.add_space(4.0);
        ui.horizontal(|ui| entity_rows::additions(ui, &state.library, on_scene, edited));
        form.opened.take().map(Command::Inspect)
    }

    fn group(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let contents = self.contents.get_or_insert_with(|| {
            let (file, state, key) = (workspace.file(), &workspace.edit_world.state, workspace.selection.active());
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

fn is_on_scene(workspace: &Workspace) -> bool {
    workspace.selection.has("") && workspace.is_scene()
}

/// Returns a new name for the entity.
fn heading(
    ui: &mut Ui,
    subject: &Subject,
    workspace: &mut Workspace,
    game: &mut Game,
    commands: &mut Vec<Command>,
) -> Option<String> {
    let note = |ui: &mut Ui, text: String| _ = ui.label(theme::dim(text).small());
    let (key, count) = (&subject.key, workspace.selection.count());
    let mut renamed = None;
    if let Some(entity) = workspace.selection.spawned {
        ui.heading(RichText::new(spawned::name_of(&game.state().world, entity)).color(LIVE));
        match (&subject.file, &subject.played) {
            (_, None) => note(ui, "It is not in the game at this tick.".to_owned()),
            (None, _) => note(ui, "It was spawned in play, from no prefab.".to_owned()),
            (Some(file), _) => {
                note(ui, format!("It was spawned in play. Edits, and what you keep, go to {file}."));
                if key.is_empty() && ui.button("Put a copy in the scene").clicked() {
                    keep_spawned(entity, file, workspace, game);
                }
            }
        }
    } else if count > 1 {
        ui.heading(format!("{count} entities"));
        arrange::show(ui, commands);
        note(ui, format!("These are the values of {}. An edit goes to all of them.", names::last(key)));
    } else {
        ui.horizontal(|ui| match workspace.members.entity(key).filter(|_| !key.is_empty()) {
            Some(entity) => {
                ui.heading(RichText::new(theme::icon(&workspace.edit_world.state.world, entity)).color(ACCENT));
                renamed = widgets::text_field(ui, name_field(key), names::last(key), "");
            }
            None => _ = ui.heading(workspace.file()),
        });
        if workspace.mode != Mode::Stopped && subject.played.is_none() {
            note(ui, "It is not in the game at this tick.".to_owned());
        }
    }
    let later = subject.file.as_ref().map(|file| workspace.files.overridden_by(file)).unwrap_or_default();
    if !later.is_empty() {
        note(ui, format!("What {} sets in this file has the last word.", later.join(" and ")));
    }
    if workspace.mode != Mode::Stopped && subject.file.is_some() {
        let is_past = game.history().is_some_and(crate::app::replay::History::is_rewound);
        let effect = if is_past { "once it goes on" } else { "where play has not changed a value" };
        note(ui, format!("Edits reach the game {effect}."));
    }
    ui.add_space(2.0);
    renamed
}

/// Adds a copy of a spawned prefab to the open file, where it is in the game.
fn keep_spawned(entity: Entity, file: &str, workspace: &mut Workspace, game: &mut Game) {
    let prefab = file.trim_start_matches("prefabs/").trim_end_matches(".toml");
    let mut copy = Value::table([("prefab", prefab.into())]);
    let pose = game.state().world.pose(entity);
    let placed = Transform { position: pose.position, rotation: Rotation::Quat(pose.rotation), scale: pose.scale };
    write_transform(&mut copy, Transform::default(), placed);
    workspace.apply_and_select(game, |scene| scene.create(names::last(prefab), copy).map(|key| vec![key]));
}

/// Makes the change from `old` to `new` in each selected entity.
fn write(subject: &Subject, old: &Value, new: &Value, workspace: &mut Workspace, game: &mut Game) {
    let Some(file) = &subject.file else { return };
    let (keys, is_several) = (Vec::from_iter(workspace.selection.keys().cloned()), workspace.selection.count() > 1);
    workspace.apply(game, |scene| {
        if is_several {
            scene.check_all(&keys)?;
            let change = |entity: &mut Value| repeat_change(old, new, entity);
            return scene.files.edit_each(file, keys.iter().map(|key| (path_of(key), change)));
        }
        scene.files.edit(file, &path_of(&subject.key), |entity| {
            let inside = entity.get("entities").clone();
            entity.clone_from(new);
            set(entity, "entities", inside);
        })
    });
}

/// Changes in `other` only the keys that differ between `old` and `new`. What it lacks a whole table for is left out.
fn repeat_change(old: &Value, new: &Value, other: &mut Value) {
    match (old, new) {
        _ if old == new => {}
        (Value::Table(_), Value::Table(_)) if other.is_nil() => {}
        (Value::Nil | Value::Table(_), Value::Table(after)) if other.as_table().is_some() => {
            for key in BTreeSet::from_iter(after.keys().chain(old.as_table().into_iter().flat_map(Table::keys))) {
                let mut value = other.get(key).clone();
                repeat_change(old.get(key), new.get(key), &mut value);
                set(other, key, value);
            }
        }
        _ => other.clone_from(new),
    }
}

/// Goes back to the tick that last changed a value, and says what did.
fn trace(entity: Entity, path: &[String], workspace: &mut Workspace, game: &mut Game) -> String {
    let name = live::name_of(path);
    workspace.mode = Mode::Paused;
    let answer = match game.last_write(entity, &name) {
        Some(ref write @ LastWrite { cause: Cause::Line(ref line), .. }) => {
            format!("{name} was last changed by {write}:\n{}", line.source)
        }
        Some(write) => format!("{name} was last changed by {write}."),
        None => format!("{name} has not changed as far back as the timeline goes."),
    };
    workspace.follow_play(game);
    game.log.note(answer.clone());
    answer
}
