//! What menus, keys and rows ask for.

use std::path::PathBuf;

use glam::Vec3;

use super::dialog::Dialog;
use super::sprites::Wizard;
use super::{Panels, inspector};
use crate::app::game::Game;
use crate::core::asset::AssetType;
use crate::core::data::Value;
use crate::core::pack::File;
use crate::tools::editor::files::{put, spelling};
use crate::tools::editor::scene::{Scene, path_of, set};
use crate::tools::editor::view::Tool;
use crate::tools::editor::workspace::{Mode, Opened, Workspace};
use crate::tools::editor::{group, names};

#[derive(Clone, PartialEq)]
pub(crate) enum Command {
    Select(String),
    /// `lift` is in metres above what it is put on.
    Create {
        name: String,
        lift: f32,
        entity: Value,
    },
    Rename,
    Duplicate,
    Delete,
    Reparent {
        key: String,
        parent: String,
    },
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
    Inspect {
        kind: &'static str,
        name: String,
    },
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

/// An entity that shows an asset.
fn entity_showing(kind: &str, name: &str) -> Option<Value> {
    let keys = match kind {
        "prefab" => "{ prefab = NAME }",
        "model" => "{ mesh = { model = NAME } }",
        "material" => "{ mesh = { shape = 'sphere', material = NAME } }",
        "particle type" => "{ emitter = { type = NAME } }",
        "sprite sheet" => "{ sprite = { sheet = NAME } }",
        "tile map" => "{ tilemap = { map = NAME } }",
        _ => return None,
    };
    spelling::parse(&keys.replace("NAME", &spelling::inline(&name.into()))).ok()
}

impl Command {
    /// Puts an asset into the scene, if it is of a kind that can stand there.
    pub(crate) fn place(kind: &str, name: &str) -> Option<Command> {
        let stem = names::last(name).split('.').next().unwrap_or(name).to_owned();
        Some(Command::Create {
            name: stem,
            lift: if kind == "material" { 0.5 } else { 0.0 },
            entity: entity_showing(kind, name)?,
        })
    }
}

impl Panels {
    pub(super) fn execute(
        &mut self,
        command: Command,
        context: &egui::Context,
        workspace: &mut Workspace,
        game: &mut Game,
    ) {
        let key = workspace.selection.clone();
        let beside_game =
            || game.layout().game.as_ref().and_then(|game| std::path::absolute(game).ok()?.parent().map(PathBuf::from));
        match command {
            Command::Select(key) => workspace.select(&key),
            Command::Create { name, lift, mut entity } => {
                set(&mut entity, "position", spelling::vector(self.view.spot(workspace) + Vec3::Y * lift));
                workspace.apply_and_select(game, |scene| scene.create(&name, entity));
            }
            Command::Rename => {
                workspace.select(&key);
                (!key.is_empty())
                    .then(|| super::widgets::select_all(context, inspector::name_field(&key), names::last(&key)));
            }
            Command::Duplicate => workspace.apply_and_select(game, |scene| scene.duplicate(&key)),
            Command::Delete if workspace.opened.is_some() => {}
            Command::Delete => _ = workspace.apply(game, |scene| scene.delete(&key)),
            Command::Reparent { key, parent } => {
                workspace.apply_and_select(game, |scene| scene.reparent(&key, &parent))
            }
            Command::Frame => self.view.frame_selection(workspace, game),
            Command::Use(tool) => self.view.settings.tool = tool,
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
            Command::Inspect { kind, name } => {
                let of = workspace.edit_world.state.assets.asset_type(kind).ok();
                of.into_iter().for_each(|of| self.inspect(of, &name, workspace, game));
            }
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
                let placing = imported.prefab.and_then(|prefab| Command::place("prefab", &prefab));
                placing.into_iter().for_each(|command| self.execute(command, context, workspace, game));
            }
        }
        workspace.load(game);
    }

    fn inspect(&mut self, of: AssetType, name: &str, workspace: &mut Workspace, game: &Game) {
        let mut entity = entity_showing(of.kind, name);
        if let Some(entity) = &mut entity {
            let sun = "{ rotation = [-45, 50, 0], light = { kind = 'directional' } }";
            put(entity, &path_of("editor's sun"), spelling::parse(sun).unwrap_or_default());
        }
        workspace.open(game, Opened::Asset(of, name.to_owned()), entity);
        if workspace.preview.is_some() {
            self.view.frame_selection(workspace, game);
        }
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
