//! The panels. Each reads the [`Workspace`], and either changes it directly or leaves a [`Command`] for the end of the
//! pass. None does work for every entity on every frame.

mod arrange;
mod asset;
mod browser;
mod command;
mod curves;
mod dialog;
mod drawer;
mod entity_rows;
mod form;
mod inspector;
mod light;
mod live_rows;
mod spawned;
mod sprites;
mod terrain_tools;
mod tile_tools;
mod toolbar;
mod tree;
mod tree_row;
mod widgets;

use egui::{CentralPanel, Context, Frame, ScrollArea, SidePanel, TopBottomPanel, Ui};

use super::theme;
use super::thumbnails::{Thumbnails, entity_showing};
use super::view::View;
use super::workspace::{Opened, Workspace};
use crate::app::game::Game;
use crate::core::world::Pose;
use crate::systems::camera::Camera;
use command::Command;
use dialog::Dialog;

#[derive(Default)]
pub(crate) struct Panels {
    view: View,
    tree: tree::Tree,
    inspector: inspector::Inspector,
    drawer: drawer::Drawer,
    wizard: Option<sprites::Wizard>,
    dialog: Option<Dialog>,
    pub thumbnails: Thumbnails,
    /// The entities that were last copied here. A menu cannot read the system's clipboard.
    copied: String,
    /// A menu was open or a field had the keyboard, so that Escape is theirs.
    was_busy: bool,
}

impl Panels {
    pub(crate) fn viewpoint(&self, workspace: &Workspace) -> (Camera, Pose) {
        self.view.viewpoint(workspace)
    }

    pub(crate) fn ask_before_quitting(&mut self) {
        self.dialog = Some(Dialog::Quit);
    }

    pub(crate) fn show(&mut self, context: &Context, workspace: &mut Workspace, game: &mut Game) {
        let mut commands = Vec::new();
        if !dialog::conflict(context, workspace, game) {
            match &mut self.dialog {
                Some(dialog) => _ = (!dialog.show(context, workspace, game, &mut commands)).then(|| self.dialog = None),
                None => toolbar::shortcuts(context, &mut commands),
            }
        }
        if !self.was_busy && context.input(|input| input.key_pressed(egui::Key::Escape)) {
            commands.push(Command::CloseAsset);
        }
        self.view.brushes.follow_selection(workspace);
        // What is being typed is part of what is saved.
        if commands.contains(&Command::Save) {
            context.memory_mut(|memory| memory.stop_text_input());
        }
        let frame = Frame::side_top_panel(&context.style()).inner_margin(7);
        TopBottomPanel::top("toolbar")
            .frame(frame)
            .show(context, |ui| toolbar::show(ui, workspace, &mut self.view, &mut commands));
        let inspector = SidePanel::right("inspector").frame(frame).default_width(310.0).width_range(260.0..=560.0);
        inspector.show(context, |ui| {
            ScrollArea::vertical().auto_shrink(false).drag_to_scroll(false).show(ui, |ui| {
                match workspace.opened.clone() {
                    Some(opened) => {
                        asset_actions(ui, &opened, &mut commands);
                        asset::show(ui, &opened, workspace, game, &mut commands);
                    }
                    None => self.inspector.show(ui, &mut self.view.brushes, workspace, game, &mut commands),
                }
            });
        });
        let drawer =
            TopBottomPanel::bottom("drawer").frame(frame).resizable(true).default_height(160.0).min_height(110.0);
        drawer.show(context, |ui| self.drawer.show(ui, &mut self.thumbnails, workspace, game, &mut commands));
        let tree = SidePanel::left("tree").frame(frame).default_width(200.0).width_range(120.0..=480.0);
        tree.show(context, |ui| self.tree.show(ui, workspace, game, &mut commands));
        CentralPanel::default().frame(Frame::NONE).show(context, |ui| {
            let response = self.view.show(ui, workspace, game);
            browser::follow_drag(&response, &mut self.view, &mut self.thumbnails, workspace, &mut commands);
            hint(ui, self.view.hint(workspace));
            error_banner(ui, workspace, game);
        });
        self.wizard.take_if(|wizard| !wizard.show(context, workspace, game));
        commands.into_iter().for_each(|command| self.execute(command, context, workspace, game));
        let layers = context.memory(|memory| memory.areas().visible_layer_ids());
        self.was_busy = context.wants_keyboard_input() || layers.iter().any(|it| it.order == egui::Order::Foreground);
    }
}

/// Along the bottom of the view.
fn hint(ui: &Ui, text: &str) {
    let (painter, area) = (ui.painter(), ui.max_rect().shrink(10.0));
    let galley = painter.layout(text.to_owned(), egui::FontId::proportional(11.0), theme::TEXT, area.width());
    let place = egui::Align2::LEFT_BOTTOM.anchor_size(area.left_bottom(), galley.size());
    painter.rect_filled(place.expand2(egui::vec2(5.0, 3.0)), 4.0, theme::WELL.gamma_multiply(0.7));
    painter.galley(place.min, galley, theme::TEXT);
}

fn asset_actions(ui: &mut Ui, opened: &Opened, commands: &mut Vec<Command>) {
    ui.horizontal_wrapped(|ui| {
        let mut offer = |name, command: Option<Command>| commands.extend(command.filter(|_| ui.button(name).clicked()));
        offer("⏴ Back", Some(Command::CloseAsset));
        let Opened::Asset(of, name) = opened else { return };
        offer("Put in the scene", entity_showing(of.kind, name).map(|_| Command::Place((of.kind, name.clone()), None)));
        offer("Edit prefab", (of.kind == "prefab").then(|| Command::Open(format!("prefabs/{name}"))));
        offer(
            "Make a clip…",
            ["image", "sprite sheet"].contains(&of.kind).then(|| Command::Wizard(Some(name.clone()))),
        );
    });
}

/// Over the top of the view: why an edit was not made, or else the first unfixed error.
fn error_banner(ui: &Ui, workspace: &Workspace, game: &Game) {
    let error = || game.log.standing().iter().find(|diagnostic| diagnostic.is_error()).map(ToString::to_string);
    let Some(text) = workspace.edit_error.clone().or_else(error) else { return };
    let (painter, area) = (ui.painter(), ui.max_rect().shrink(8.0));
    let galley = painter.layout(text, egui::FontId::monospace(12.0), theme::TEXT, area.width() - 24.0);
    let panel = area.with_max_y(area.top() + galley.size().y + 14.0);
    painter.rect(panel, 4.0, theme::WELL, (1.0, theme::ERROR), egui::StrokeKind::Inside);
    painter.galley(panel.min + egui::vec2(12.0, 7.0), galley, theme::TEXT);
}
