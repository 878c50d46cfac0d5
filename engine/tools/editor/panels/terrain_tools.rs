//! The terrain's brushes, at the top of its inspector.

use egui::{CollapsingHeader, RichText, Slider, Ui};

use super::widgets;
use crate::app::game::Game;
use crate::core::data::Entity;
use crate::systems::terrain::Terrain;
use crate::tools::editor::theme::{self, ACCENT};
use crate::tools::editor::view::brush::{TerrainBrush, TerrainTool, add_layer};
use crate::tools::editor::workspace::Workspace;

const TOOLS: [(TerrainTool, &str, &str); 5] = [
    (TerrainTool::Raise, "Raise", "Builds the ground up"),
    (TerrainTool::Lower, "Lower", "Digs it away"),
    (TerrainTool::Smooth, "Smooth", "Evens out its bumps"),
    (TerrainTool::Flatten, "Flatten", "Levels it at the height where the stroke begins"),
    (TerrainTool::Paint, "Paint", "Lays the chosen layer on"),
];

pub(crate) fn show(ui: &mut Ui, brush: &mut TerrainBrush, entity: Entity, workspace: &mut Workspace, game: &mut Game) {
    let Some(terrain) = workspace.edit_world.state.world.get::<Terrain>(entity).map(|it| Terrain::clone(&it)) else {
        return;
    };
    CollapsingHeader::new(RichText::new("Brush").color(ACCENT)).default_open(true).show_unindented(ui, |ui| {
        widgets::tools(ui, &mut brush.tool, &TOOLS);
        let widest = (terrain.size.x.max(terrain.size.z) / 2.0).max(8.0);
        widgets::row(ui, "radius", |ui| {
            ui.add(Slider::new(&mut brush.radius, 0.25..=widest).logarithmic(true).max_decimals(1).suffix(" m"))
        });
        widgets::row(ui, "strength", |ui| ui.add(Slider::new(&mut brush.strength, 0.01..=1.0).max_decimals(2)));
        if brush.tool != Some(TerrainTool::Paint) {
            return;
        }
        let can_be_painted =
            |index: usize| terrain.layers.get(index).is_some_and(|it| index == 0 || it.channel.is_some());
        if !can_be_painted(brush.layer) {
            brush.layer = (0..terrain.layers.len()).rfind(|index| can_be_painted(*index)).unwrap_or(0);
        }
        for (index, layer) in terrain.layers.iter().enumerate() {
            let name = layer.material.as_ref().map_or(format!("layer {}", index + 1), |it| it.name().to_owned());
            let row = ui.add_enabled_ui(can_be_painted(index), |ui| {
                ui.horizontal(|ui| {
                    let (_, swatch) = ui.allocate_space([28.0, theme::ROW_HEIGHT].into());
                    ui.painter().rect_filled(swatch, 4.0, theme::color(layer.color.with_alpha(1.0)));
                    ui.selectable_value(&mut brush.layer, index, name)
                })
            });
            row.inner
                .inner
                .on_disabled_hover_text("It goes by height and slope alone. Give it a `channel` to paint it");
        }
        if ui.button("New layer").clicked() {
            let key = workspace.selection.active().to_owned();
            brush.layer = workspace.apply(game, |scene| add_layer(scene, &key, &terrain)).unwrap_or(brush.layer);
        }
    });
}
