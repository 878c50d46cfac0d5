//! The buttons that line the selection up.

use egui::{Button, RichText, Ui};

use super::Command;
use crate::tools::editor::theme::{AXES, ROW_HEIGHT};
use crate::tools::editor::view::Alignment;

const ALIGNMENTS: [Alignment; 4] = [Alignment::Low, Alignment::Middle, Alignment::High, Alignment::Spacing];
/// For each of the world's axes, as seen from the front.
const NAMES: [(&str, [&str; 4]); 3] = [
    ("X", ["Left", "Centre", "Right", "Spread"]),
    ("Y", ["Bottom", "Middle", "Top", "Spread"]),
    ("Z", ["Back", "Centre", "Front", "Spread"]),
];

pub(crate) fn alignments(ui: &mut Ui, commands: &mut Vec<Command>) {
    for (axis, (letter, names)) in NAMES.into_iter().enumerate() {
        ui.horizontal(|ui| {
            ui.label(RichText::new(format!("{letter}:")).monospace().color(AXES[axis]));
            for (alignment, name) in ALIGNMENTS.into_iter().zip(names) {
                let hint = match alignment {
                    Alignment::Spacing => format!("Space them evenly along {letter}"),
                    _ => format!("Line them up along {letter}"),
                };
                if ui.add_sized([58.0, ROW_HEIGHT], Button::new(name)).on_hover_text(hint).clicked() {
                    commands.push(Command::Align(axis, alignment));
                    ui.close_menu();
                }
            }
        });
    }
}

/// The top of the inspector, while several entities are selected.
pub(crate) fn show(ui: &mut Ui, commands: &mut Vec<Command>) {
    alignments(ui, commands);
    ui.horizontal(|ui| {
        commands.extend(ui.button("Drop to the ground").clicked().then_some(Command::DropToGround));
        commands.extend(ui.button("Make prefab…").clicked().then_some(Command::AskForPrefab));
    });
}
