//! The panels. Each reads the [`Workspace`], and either changes it directly or leaves a [`Command`] for the end of the
//! pass. None does work for every entity on every frame.

mod asset;
mod command;
mod curves;
mod dialog;
mod drawer;
mod form;
mod inspector;
mod light;
mod sprites;
mod toolbar;
mod tree;
mod widgets;

use egui::{CentralPanel, Context, Frame, ScrollArea, SidePanel, TopBottomPanel, Ui};

use super::theme;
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
                        asset::show(ui, &opened, workspace, game);
                    }
                    None => self.inspector.show(ui, workspace, game),
                }
            });
        });
        let drawer =
            TopBottomPanel::bottom("drawer").frame(frame).resizable(true).default_height(160.0).min_height(110.0);
        drawer.show(context, |ui| self.drawer.show(ui, workspace, game, &mut commands));
        let tree = SidePanel::left("tree").frame(frame).default_width(200.0).width_range(120.0..=480.0);
        tree.show(context, |ui| self.tree.show(ui, workspace, &mut commands));
        CentralPanel::default().frame(Frame::NONE).show(context, |ui| {
            self.view.show(ui, workspace, game);
            error_banner(ui, workspace, game);
        });
        self.wizard.take_if(|wizard| !wizard.show(context, workspace, game));
        commands.into_iter().for_each(|command| self.execute(command, context, workspace, game));
    }
}

fn asset_actions(ui: &mut Ui, opened: &Opened, commands: &mut Vec<Command>) {
    ui.horizontal_wrapped(|ui| {
        let mut offer = |name, command: Option<Command>| commands.extend(command.filter(|_| ui.button(name).clicked()));
        offer("⏴ Back", Some(Command::Select(String::new())));
        let Opened::Asset(of, name) = opened else { return };
        offer("Put in the scene", Command::place(of.kind, name));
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
