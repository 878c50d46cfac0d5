//! What menus, keys and rows ask for.

use std::path::PathBuf;

use egui::Pos2;
use glam::Vec3;

use super::browser::stem;
use super::dialog::{self, Dialog};
use super::sprites::Wizard;
use super::{Panels, inspector, widgets};
use crate::app::game::Game;
use crate::core::asset::AssetType;
use crate::core::data::{Entity, Value};
use crate::core::pack::File;
use crate::systems::model::Mesh;
use crate::tools::editor::files::{put, spelling};
use crate::tools::editor::scene::{Scene, set};
use crate::tools::editor::thumbnails::{AssetName, camera_for, entity_showing};
use crate::tools::editor::view::{Alignment, Tool, brush, lift_of};
use crate::tools::editor::workspace::{Mode, Opened, Workspace};
use crate::tools::editor::{clipboard, group, names};

#[derive(Clone, PartialEq)]
pub(crate) enum Command {
    /// With no keys, the scene.
    Select(Vec<String>),
    SelectAll,
    SelectSpawned(Entity),
    /// `lift` is in metres above what it is put on.
    Create {
        name: String,
        lift: f32,
        entity: Value,
    },
    /// At a place in the view, or else in its middle.
    Place(AssetName, Option<Pos2>),
    AddTerrain,
    /// With the name of a sheet.
    AddMap(String),
    Rename,
    Duplicate,
    Delete,
    Cut,
    Copy,
    /// With no text, what was last copied here.
    Paste(Option<String>),
    Reparent {
        keys: Vec<String>,
        parent: String,
    },
    /// Along this axis.
    Align(usize, Alignment),
    DropToGround,
    AskForPrefab,
    MakePrefab(String),
    Frame,
    Use(Tool),
    Undo,
    Redo,
    Save,
    Quit,
    Play,
    RunOrPause,
    Stop,
    /// A scene or prefab, as "scenes/NAME".
    Open(String),
    Inspect(AssetName),
    CloseAsset,
    NewFile {
        folder: &'static str,
        name: String,
    },
    /// With the name of a sheet or an image to begin from.
    Wizard(Option<String>),
    Export,
    ExportTo(PathBuf),
    Import,
    ImportFrom(PathBuf),
}

impl Panels {
    pub(super) fn execute(
        &mut self,
        command: Command,
        context: &egui::Context,
        workspace: &mut Workspace,
        game: &mut Game,
    ) {
        let (key, keys) = (workspace.selection.active().to_owned(), workspace.selected_tops());
        let beside_game =
            || game.layout().game.as_ref().and_then(|game| std::path::absolute(game).ok()?.parent().map(PathBuf::from));
        match command {
            Command::Select(keys) => workspace.select_all(keys),
            Command::SelectAll => {
                let tops = workspace.members.iter().map(|(key, _)| key).filter(|key| !key.contains('/'));
                workspace.select_all(Vec::from_iter(tops.map(str::to_owned)));
            }
            Command::SelectSpawned(entity) => workspace.select_spawned(entity),
            Command::Create { name, lift, entity } => self.create((&name, entity), lift, None, workspace, game),
            Command::Place(asset, at) => self.place(asset, at, workspace, game),
            Command::AddTerrain => {
                workspace.apply_and_select(game, |scene| brush::add_terrain(scene).map(|key| vec![key]));
                self.view.shows_grid = false;
                self.view.orbit_camera.distance = self.view.orbit_camera.distance.max(30.0);
            }
            Command::AddMap(sheet) => {
                let middle = self.view.orbit_camera.focus;
                workspace.apply_and_select(game, |scene| brush::add_map(scene, &sheet, middle).map(|key| vec![key]));
                self.view.orbit_camera.face_the_front();
                self.view.frame_selection(workspace, game);
            }
            Command::Rename => {
                workspace.select(&key);
                (!key.is_empty()).then(|| widgets::select_all(context, inspector::name_field(&key), names::last(&key)));
            }
            // The selection is out of sight.
            Command::Delete | Command::Cut | Command::DropToGround if workspace.opened.is_some() => {}
            Command::Duplicate => workspace.apply_and_select(game, |scene| scene.duplicate(&keys)),
            Command::Delete => _ = workspace.apply(game, |scene| scene.delete(&keys)),
            Command::Cut | Command::Copy => {
                let text = workspace.apply(game, |scene| {
                    let text = clipboard::copy(scene, &keys)?;
                    if command == Command::Cut { scene.delete(&keys).map(|()| text) } else { Ok(text) }
                });
                if let Some(text) = text {
                    context.copy_text(text.clone());
                    self.copied = text;
                }
            }
            Command::Paste(text) => {
                workspace
                    .apply_and_select(game, |scene| clipboard::paste(scene, text.as_ref().unwrap_or(&self.copied)));
            }
            Command::Reparent { keys, parent } => {
                let moved = workspace.apply_in_parts(game, |workspace, game| {
                    keys.iter().map(|key| workspace.apply(game, |scene| scene.reparent(key, &parent))).collect()
                });
                moved.into_iter().for_each(|keys: Vec<String>| workspace.select_all(keys));
            }
            Command::Align(axis, alignment) => self.view.align(axis, alignment, workspace, game),
            Command::DropToGround => self.view.drop_to_ground(workspace, game),
            Command::AskForPrefab => {
                let name = if keys.len() == 1 { names::last(&keys[0]) } else { "group" };
                widgets::select_all(context, dialog::field(), name);
                (self.dialog, workspace.edit_error) = (Some(Dialog::Prefab(name.to_owned())), None);
            }
            Command::MakePrefab(name) => {
                let foot = self.view.foot_of_selection(workspace);
                let Some(copy) = group::make_prefab(workspace, game, &name, foot) else { return };
                workspace.select(&copy);
                self.dialog = None;
            }
            Command::Frame => self.view.frame_selection(workspace, game),
            Command::Use(tool) => {
                self.view.settings.tool = tool;
                self.view.brushes.put_down();
            }
            Command::Undo => workspace.files.undo(),
            Command::Redo => workspace.files.redo(),
            Command::Save => _ = workspace.save(game),
            Command::Quit if workspace.files.is_saved() => workspace.is_quitting = true,
            Command::Quit => self.ask_before_quitting(),
            Command::Play => workspace.play(game, Mode::Playing),
            Command::RunOrPause => {
                workspace.play(game, if workspace.mode == Mode::Running { Mode::Paused } else { Mode::Running })
            }
            Command::Stop => workspace.stop(game),
            Command::Open(source) => workspace.open_source(game, source),
            Command::Inspect((kind, name)) => {
                let of = workspace.edit_world.state.assets.asset_type(kind).ok();
                of.into_iter().for_each(|of| self.inspect(of, &name, workspace, game));
            }
            Command::CloseAsset => workspace.close_asset(),
            Command::NewFile { folder, name } => self.new_file(folder, &name, workspace, game),
            Command::Wizard(start) => self.wizard = Some(Wizard::new(start, &workspace.edit_world.state.assets)),
            Command::Export => {
                let folder = beside_game().unwrap_or_default().join(names::last(&key));
                self.dialog = Some(Dialog::Export(folder.display().to_string()));
            }
            Command::Import => {
                self.dialog = Some(Dialog::Import(beside_game().unwrap_or_default().join("").display().to_string()))
            }
            Command::ExportTo(folder) => {
                let Some(count) = workspace.apply(game, |scene| group::export(scene, &key, &folder)) else { return };
                game.log.note(format!("exported {count} files to {}", folder.display()));
                self.dialog = None;
            }
            Command::ImportFrom(pack) => {
                let Some(imported) = workspace.apply(game, |scene| group::import(scene, &pack)) else { return };
                imported.notes.into_iter().for_each(|note| game.log.note(note));
                game.log.note(format!("imported {}", pack.display()));
                self.dialog = None;
                imported.prefab.into_iter().for_each(|prefab| self.place(("prefab", prefab), None, workspace, game));
            }
        }
        workspace.load(game);
    }

    fn create(
        &mut self,
        (name, mut entity): (&str, Value),
        lift: f32,
        at: Option<Pos2>,
        workspace: &mut Workspace,
        game: &mut Game,
    ) {
        set(&mut entity, "position", spelling::vector(self.view.spot(workspace, at) + Vec3::Y * lift));
        workspace.apply_and_select(game, |scene| scene.create(name, entity).map(|key| vec![key]));
    }

    /// A material that is let go over a mesh is given to it. Anything else becomes an entity that stands there.
    fn place(&mut self, (kind, name): AssetName, at: Option<Pos2>, workspace: &mut Workspace, game: &mut Game) {
        let world = &workspace.edit_world.state.world;
        let is_mesh = |key: &String| workspace.members.entity(key).is_some_and(|entity| world.has::<Mesh>(entity));
        let under = at.filter(|_| kind == "material").and_then(|at| self.view.key_at(workspace, at)).filter(is_mesh);
        if let Some(key) = under {
            let change = |entity: &mut Value| put(entity, &["mesh", "material"].map(str::to_owned), Value::Text(name));
            return workspace.apply_and_select(game, |scene| {
                scene.check(&key)?;
                scene.edit(&key, change).map(|()| vec![key.clone()])
            });
        }
        let Some(mut entity) = entity_showing(kind, &name) else { return };
        if kind == "prefab" && workspace.source.strip_prefix("prefabs/") == Some(&name) {
            workspace.report::<()>(game, Err("a prefab cannot have a copy of itself".to_owned()));
            return;
        }
        set(&mut entity, "position", spelling::vector(Vec3::ZERO));
        let lift = if self.view.is_flat() { 0.0 } else { lift_of(game, &entity) };
        self.create((&stem(&name), entity), lift, at, workspace, game);
    }

    fn inspect(&mut self, of: AssetType, name: &str, workspace: &mut Workspace, game: &Game) {
        workspace.open(game, Opened::Asset(of, name.to_owned()), entity_showing(of.kind, name));
        self.view.preview_camera = workspace.preview.as_mut().and_then(camera_for).unwrap_or_default();
        self.view.preview_camera.distance *= 1.4;
    }

    fn new_file(&mut self, folder: &'static str, name: &str, workspace: &mut Workspace, game: &mut Game) {
        let name = name.to_lowercase();
        let text = match folder {
            "particles" => "lifetime = 1.5\nrate = 30\nspeed = 1\nspread = 20\nsize = 0.2\n",
            "materials" => "color = \"#ffffff\"\n",
            _ => "\n",
        };
        let made = workspace.apply(game, |scene: &mut Scene| {
            let path = format!("{folder}/{name}.toml");
            names::check_file_name(&name)?;
            if scene.state.assets.stack().versions(&path).next().is_some() {
                return Err(format!("there is already a {path}"));
            }
            scene.files.put(&path, Some(File::new(&path, text.as_bytes())));
            Ok(())
        });
        let registry = workspace.edit_world.state.registry.clone();
        match registry.assets.iter().find(|of| of.folder == folder).filter(|_| made.is_some()) {
            Some(_) if ["scenes", "prefabs"].contains(&folder) => {
                workspace.open_source(game, format!("{folder}/{name}"))
            }
            Some(of) => self.inspect(*of, &name, workspace, game),
            None => {}
        }
    }
}
