//! Brushes, which paint the selected terrain or tile map. A stroke changes files as it goes, and is one step to undo.

mod terrain;
mod tiles;

use egui::{Key, Pos2, Response, Ui};

pub(crate) use terrain::{TerrainBrush, TerrainTool, add_layer, add_terrain};
pub(crate) use tiles::{Ink, TileBrush, TileTool, add_map, add_map_layer, map_file, set_solid};

use super::ViewProjection;
use crate::app::game::Game;
use crate::core::asset::Assets;
use crate::tools::editor::names;
use crate::tools::editor::workspace::Workspace;

/// At most one of them has a tool, and that one has the left button in the view.
#[derive(Default)]
pub(crate) struct Brushes {
    pub terrain: TerrainBrush,
    pub tiles: TileBrush,
    /// The scene and the key of the entity that they were taken up for.
    subject: (String, String),
}

/// The mouse and the keys in one pass.
#[derive(Clone, Copy)]
struct Pointer {
    /// `None` if it is elsewhere, and not in a stroke.
    at: Option<Pos2>,
    is_pressed: bool,
    is_down: bool,
    shift: bool,
    ctrl: bool,
    seconds: f64,
}

impl Brushes {
    pub(crate) fn is_in_hand(&self) -> bool {
        self.terrain.tool.is_some() || self.tiles.tool.is_some()
    }

    pub(crate) fn put_down(&mut self) {
        (self.terrain.tool, self.terrain.stroke, self.tiles.tool, self.tiles.stroke) = Default::default();
    }

    /// Another selection puts the brush down.
    pub(crate) fn follow_selection(&mut self, workspace: &Workspace) {
        let key = if workspace.selection.count() == 1 { workspace.selection.active() } else { "" };
        if (&*self.subject.0, &*self.subject.1) != (&workspace.source, key) || workspace.selection.spawned.is_some() {
            self.subject = (workspace.source.clone(), key.to_owned());
            self.put_down();
        }
    }

    pub(crate) fn hint(&self) -> &'static str {
        match self.terrain.tool {
            Some(_) => "Drag: brush  ·  Shift: the opposite  ·  Alt+drag: orbit  ·  Middle drag: pan  ·  Esc: done",
            None => "Drag: paint  ·  Shift: erase  ·  Ctrl+click: pick a tile  ·  Middle drag: pan  ·  Esc: done",
        }
    }

    pub(crate) fn work(
        &mut self,
        ui: &Ui,
        response: &Response,
        view: &ViewProjection,
        workspace: &mut Workspace,
        game: &mut Game,
    ) {
        let is_in_stroke = self.terrain.stroke.is_some() || self.tiles.stroke.is_some();
        // A question about another program's change ends a stroke where it is.
        if workspace.files.conflict().is_some() {
            return (self.terrain.stroke, self.tiles.stroke) = (None, None);
        } else if ui.input(|input| input.key_pressed(Key::Escape)) {
            if !is_in_stroke {
                return self.put_down();
            }
            (self.terrain.stroke, self.tiles.stroke) = (None, None);
            workspace.files.cancel_step();
            return workspace.load(game);
        }
        let (is_over, is_on) = (response.hovered(), response.is_pointer_button_down_on());
        let pointer = ui.input(|input| Pointer {
            at: input.pointer.latest_pos().filter(|_| is_in_stroke || is_over),
            is_pressed: input.pointer.primary_pressed() && is_on && !input.modifiers.alt,
            is_down: input.pointer.primary_down(),
            shift: input.modifiers.shift,
            ctrl: input.modifiers.command,
            seconds: input.time,
        });
        let worked = match self.terrain.tool {
            Some(_) => self.terrain.work(ui.painter(), pointer, view, workspace, game),
            None => self.tiles.work(ui.painter(), pointer, view, workspace, game),
        };
        if worked.is_none() {
            self.put_down();
        }
    }
}

/// A path that no pack has, for a new file of the open scene: "terrain/main_heights.png".
fn new_path(assets: &Assets, scene_file: &str, folder: &str, ending: &str, extension: &str) -> String {
    let stem = format!("{folder}/{}{ending}", names::last(scene_file).trim_end_matches(".toml"));
    let is_taken =
        |stem: &str| assets.stack().paths().iter().any(|path| path.rsplit_once('.').is_some_and(|it| it.0 == stem));
    format!("{}.{extension}", names::unique(&stem, is_taken))
}
