//! Questions that must be answered before anything else is done.

use egui::{Context, Id, Key, Modal, TextEdit, Ui};

use super::Command;
use crate::app::game::Game;
use crate::tools::editor::files::ConflictChoice;
use crate::tools::editor::theme::{self, ERROR};
use crate::tools::editor::workspace::Workspace;

pub(crate) enum Dialog {
    Quit,
    /// Each with the path typed so far.
    Export(String),
    Import(String),
    /// With the name typed so far.
    Prefab(String),
}

/// Of the one field that a dialog may have.
pub(crate) fn field() -> Id {
    Id::new("dialog's field")
}

/// Returns the place of the button that was pressed.
fn ask(
    context: &Context,
    title: &str,
    workspace: &Workspace,
    buttons: &[&str],
    body: impl FnOnce(&mut Ui),
) -> Option<usize> {
    let modal = Modal::new(Id::new(title)).show(context, |ui| {
        ui.set_width(430.0);
        ui.spacing_mut().item_spacing.y = 10.0;
        ui.heading(title);
        body(ui);
        workspace.edit_error.iter().for_each(|edit_error| _ = ui.colored_label(ERROR, edit_error));
        let row = ui.horizontal(|ui| Vec::from_iter(buttons.iter().map(|name| ui.button(*name).clicked())));
        row.inner.into_iter().position(|is_pressed| is_pressed)
    });
    modal.inner
}

/// A file has changed both here and on disk. Returns whether that is so.
pub(crate) fn conflict(context: &Context, workspace: &mut Workspace, game: &mut Game) -> bool {
    let Some(path) = workspace.files.conflict() else { return false };
    let buttons = ["Keep both", "Keep only mine", "Keep only theirs"];
    let answer = ask(context, "Changed on disk", workspace, &buttons, |ui| {
        ui.label(format!("Another program has changed {path}, which has unsaved edits here."));
        ui.label(theme::dim(
            "With both, a key, tile or pixel that each has changed gets the value from here. Nothing is written until you save.",
        ));
    });
    if let Some(index) = answer {
        let outcome = workspace
            .files
            .settle([ConflictChoice::Merge, ConflictChoice::KeepMine, ConflictChoice::TakeTheirs][index]);
        workspace.report(game, outcome);
        workspace.load(game);
    }
    true
}

impl Dialog {
    /// Returns whether it stays open.
    pub(crate) fn show(
        &mut self,
        context: &Context,
        workspace: &mut Workspace,
        game: &mut Game,
        commands: &mut Vec<Command>,
    ) -> bool {
        let is_pressed = |key| context.input(|input| input.key_pressed(key));
        let (title, help, verb, path, command): (_, _, _, _, fn(&str) -> Command) = match self {
            Dialog::Quit => {
                let buttons = ["Save and quit", "Quit without saving", "Cancel"];
                let answer =
                    ask(context, "Unsaved edits", workspace, &buttons, |ui| _ = ui.label("Save them before quitting?"));
                workspace.is_quitting |= answer == Some(1) || answer == Some(0) && workspace.save(game);
                return answer != Some(2) && !is_pressed(Key::Escape);
            }
            Dialog::Export(path) => {
                let help = "A new folder, for a pack of this entity, all below it, and the files that they use.";
                ("Export a group", help, "Export", path, |path| Command::ExportTo(path.into()))
            }
            Dialog::Import(path) => {
                let help = "A pack's folder or zip. A file whose name is taken here gets another; the log lists them.";
                ("Import a group", help, "Import", path, |path| Command::ImportFrom(path.into()))
            }
            Dialog::Prefab(name) => {
                let help = "The selection moves to prefabs/NAME.toml, and a copy of that takes its place.";
                ("Make a prefab", help, "Make", name, |name| Command::MakePrefab(name.to_owned()))
            }
        };
        let answer = ask(context, title, workspace, &[verb, "Cancel"], |ui| {
            ui.label(theme::dim(help));
            ui.add(TextEdit::singleline(path).id(field()).desired_width(f32::INFINITY)).request_focus();
        });
        let typed = path.trim().trim_matches(['"', '\'']);
        commands.extend((answer == Some(0) || is_pressed(Key::Enter)).then(|| command(typed)));
        answer != Some(1) && !is_pressed(Key::Escape)
    }
}
