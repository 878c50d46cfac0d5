//! A tile map's brushes and its palette, at the top of its inspector.

use std::sync::Arc;

use egui::{Align2, CollapsingHeader, Color32, FontId, Rect, RichText, ScrollArea, Sense, StrokeKind, Ui, pos2, vec2};

use super::widgets::{self, ImageTexture};
use crate::app::game::Game;
use crate::core::data::Entity;
use crate::systems::sprite::{Sheet, Swatch};
use crate::tools::editor::theme::{self, ACCENT, DIM, TEXT, WELL};
use crate::tools::editor::view::brush::{Ink, TileBrush, TileTool, add_map_layer, map_file, set_solid};
use crate::tools::editor::view::map_of;
use crate::tools::editor::workspace::Workspace;

const TOOLS: [(TileTool, &str, &str); 4] = [
    (TileTool::Paint, "Paint", "Each cell that the pointer passes"),
    (TileTool::Rectangle, "Rectangle", "From corner to corner"),
    (TileTool::Fill, "Fill", "All the like cells that touch"),
    (TileTool::Erase, "Erase", "Empties cells"),
];
/// The side of a tile in the palette.
const SIDE: f32 = 36.0;

#[derive(Default)]
pub(crate) struct TileTools {
    texture: ImageTexture,
    /// The frames of a sheet that are not blank.
    drawn: Option<(Arc<Sheet>, Vec<usize>)>,
}

impl TileTools {
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        brush: &mut TileBrush,
        entity: Entity,
        workspace: &mut Workspace,
        game: &mut Game,
    ) {
        let state = &workspace.edit_world.state;
        let Some((map, file)) = map_of(state, entity).zip(map_file(state, entity)) else { return };
        let Some(sheet) = &map.sheet else {
            ui.label(theme::dim(format!("Paint {file} in Tiled. It shows here each time it is saved.")));
            return;
        };
        let swatches = map.swatches();
        CollapsingHeader::new(RichText::new("Brush").color(ACCENT)).default_open(true).show_unindented(ui, |ui| {
            widgets::tools(ui, &mut brush.tool, &TOOLS);
            let layers = || map.layers.iter().rev().map(|layer| layer.name.clone()).collect();
            let chosen = brush.layer_in(&map).map_or("none", |layer| &map.layers[layer].name);
            let (new, picked) = widgets::row(ui, "layer", |ui| {
                (ui.menu_button("New", widgets::ask_name).inner.flatten(), widgets::picker(ui, chosen, layers))
            });
            if let Some(name) = new.as_ref().filter(|name| map.layers.iter().all(|layer| layer.name != **name)) {
                workspace.apply(game, |scene| add_map_layer(scene, &file, &map, name));
            }
            new.or(picked).into_iter().for_each(|layer| brush.layer = layer);
            let ink = brush.ink_in(&swatches, sheet);
            let mut is_solid = swatches.iter().any(|swatch| ink.is(swatch) && swatch.is_solid);
            if widgets::row(ui, "this tile", |ui| ui.checkbox(&mut is_solid, "solid")).changed() {
                workspace.apply(game, |scene| set_solid(scene, &file, &map, ink, is_solid));
            }
            if let Some(picked) = self.palette(ui, sheet, &swatches, ink) {
                brush.ink = Some(picked);
                brush.tool = brush.tool.filter(|tool| *tool != TileTool::Erase).or(Some(TileTool::Paint));
            }
        });
    }

    /// The legend's symbols, and then the frames that have none. Returns the one that was clicked.
    fn palette(&mut self, ui: &mut Ui, sheet: &Arc<Sheet>, swatches: &[Swatch], chosen: Ink) -> Option<Ink> {
        self.drawn.take_if(|(known, _)| !Arc::ptr_eq(known, sheet));
        let (_, drawn) = self.drawn.get_or_insert_with(|| (sheet.clone(), drawn_frames(sheet)));
        let is_free = |frame: &usize| swatches.iter().all(|swatch| !swatch.frames.contains(frame));
        let of_legend = swatches.iter().map(|swatch| (Ink::Symbol(swatch.symbol), Some(swatch)));
        let inks =
            Vec::from_iter(of_legend.chain(drawn.iter().copied().filter(is_free).map(|it| (Ink::Frame(it), None))));
        let (texture, mut picked) = (self.texture.of(ui, &sheet.image), None);
        let rows = Vec::from_iter(inks.chunks(((ui.available_width() / (SIDE + 4.0)) as usize).max(1)));
        let area = ScrollArea::vertical().id_salt("palette").max_height(4.5 * (SIDE + 4.0)).auto_shrink([false, true]);
        area.show_rows(ui, SIDE, rows.len(), |ui, in_view| {
            ui.spacing_mut().item_spacing.x = 4.0;
            for row in &rows[in_view] {
                ui.horizontal(|ui| {
                    for &(ink, swatch) in *row {
                        let is_chosen = ink == chosen || swatch.is_some_and(|swatch| chosen.is(swatch));
                        picked = tile(ui, texture, sheet, (ink, swatch), is_chosen).then_some(ink).or(picked);
                    }
                });
            }
        });
        picked
    }
}

fn drawn_frames(sheet: &Sheet) -> Vec<usize> {
    let is_drawn = |frame: &usize| {
        let (low, high) = (sheet.frames[*frame].corner, sheet.frames[*frame].corner + sheet.frames[*frame].covered());
        (low.y..high.y)
            .any(|y| (low.x..high.x).any(|x| sheet.image.pixels.get_pixel_checked(x, y).is_some_and(|it| it[3] > 0)))
    };
    (0..sheet.frames.len()).filter(is_drawn).collect()
}

/// Returns whether it was clicked.
fn tile(ui: &mut Ui, texture: egui::TextureId, sheet: &Sheet, ink: (Ink, Option<&Swatch>), is_chosen: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(SIDE, SIDE), Sense::CLICK);
    let (frame, name, hint) = match ink {
        (Ink::Frame(frame), _) => (Some(frame), frame.to_string(), format!("Frame {frame}")),
        (Ink::Symbol(symbol), swatch) => {
            let spawns = swatch.and_then(|it| it.spawns.as_ref()).map(|prefab| format!(", which spawns {prefab}"));
            let hint = format!("\"{symbol}\" of the legend{}", spawns.unwrap_or_default());
            (swatch.and_then(|it| it.frames.clone().next_back()), symbol.to_string(), hint)
        }
    };
    let painter = ui.painter();
    painter.rect_filled(rect, 3.0, WELL);
    match frame.and_then(|frame| sheet.frames.get(frame)) {
        Some(cell) => {
            let [corner, size] = [cell.corner, cell.covered()].map(|it| it.as_vec2() / sheet.image.size().as_vec2());
            let side = cell.covered().as_vec2() * (SIDE - 4.0) / cell.covered().max_element().max(1) as f32;
            let part = Rect::from_min_size(pos2(corner.x, corner.y), vec2(size.x, size.y));
            painter.image(texture, Rect::from_center_size(rect.center(), vec2(side.x, side.y)), part, Color32::WHITE);
            let label =
                painter.layout_no_wrap(name, FontId::monospace(9.0), if ink.1.is_some() { ACCENT } else { DIM });
            let corner = Align2::RIGHT_BOTTOM.anchor_size(rect.right_bottom() - vec2(2.0, 1.0), label.size());
            painter.rect_filled(corner.expand2(vec2(1.0, 0.0)), 2.0, WELL);
            painter.galley(corner.min, label, TEXT);
        }
        None => _ = painter.text(rect.center(), Align2::CENTER_CENTER, name, FontId::monospace(18.0), ACCENT),
    }
    if is_chosen || response.hovered() {
        painter.rect_stroke(rect, 3.0, (2.0, if is_chosen { ACCENT } else { DIM }), StrokeKind::Inside);
    }
    response.on_hover_text(hint).clicked()
}
