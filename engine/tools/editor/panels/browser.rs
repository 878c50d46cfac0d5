//! The packs' assets as tiles with thumbnails, to open or to drag into the view.

use egui::{
    Align2, Color32, DragAndDrop, FontId, LayerId, Order, Painter, Rect, Response, ScrollArea, Sense, StrokeKind,
    TextEdit, Ui, pos2, vec2,
};

use super::{Command, widgets};
use crate::app::game::Game;
use crate::core::asset::{AssetType, Assets};
use crate::core::pack::{Sources, Stack};
use crate::tools::editor::names;
use crate::tools::editor::theme::{self, ACCENT, DIM, RAISED, TEXT, WELL};
use crate::tools::editor::thumbnails::{AssetName, Thumbnails, entity_showing};
use crate::tools::editor::view::View;
use crate::tools::editor::workspace::{Opened, Workspace};

/// The kinds that have a tab and thumbnails. The rest are in a menu.
const TABS: [&str; 7] = ["prefab", "model", "material", "particle type", "sprite sheet", "tile map", "image"];
const PICTURE: f32 = 68.0;
const TILE: egui::Vec2 = vec2(88.0, PICTURE + 20.0);

#[derive(Default)]
pub(crate) struct Browser {
    /// `None` for the first that there is any of.
    kind: Option<&'static str>,
    filter: String,
    /// Each kind of asset that there is any of, with their names.
    kinds: Vec<(&'static str, Vec<String>)>,
    /// The files that `kinds` are of.
    stack: Stack,
    generation: u64,
}

/// The game's own and its mods' come before the standard pack's.
fn names_of(assets: &Assets, of: &AssetType) -> Vec<String> {
    let is_standard = |pack: &str| assets.stack().pack(pack).is_some_and(|pack| pack.place == Sources::STANDARD);
    let mut names = widgets::asset_names(assets, of);
    names.sort_by_cached_key(|name| {
        assets.find(of, name).is_ok_and(|path| assets.stack().versions(&path).all(|found| is_standard(found.pack)))
    });
    names
}

impl Browser {
    fn list(&mut self, workspace: &Workspace) {
        let assets = &workspace.edit_world.state.assets;
        if std::mem::replace(&mut self.generation, workspace.changes.generation) == self.generation {
            return;
        }
        let is_as_before = assets.stack().differs_only_in(&self.stack, &["scenes"]);
        self.kinds.retain(|(kind, _)| is_as_before && *kind != "scene");
        let types = assets.types().iter().filter(|of| of.file.is_empty() && (!is_as_before || of.kind == "scene"));
        self.kinds.extend(types.map(|of| (of.kind, names_of(assets, of))).filter(|(_, names)| !names.is_empty()));
        self.kinds.sort_by_key(|(kind, _)| (TABS.iter().position(|tab| tab == kind).unwrap_or(TABS.len()), *kind));
        self.stack.clone_from(assets.stack());
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        thumbnails: &mut Thumbnails,
        workspace: &mut Workspace,
        game: &Game,
        commands: &mut Vec<Command>,
    ) {
        self.list(workspace);
        let listed = self.kinds.iter().find(|(kind, _)| Some(*kind) == self.kind).or(self.kinds.first());
        let Some((kind, names)) = listed.map(|(kind, names)| (*kind, names)) else { return };
        ui.horizontal(|ui| {
            let (tabs, others): (Vec<_>, Vec<_>) = self.kinds.iter().map(|it| it.0).partition(|it| TABS.contains(it));
            for tab in tabs {
                if ui.selectable_label(tab == kind, format!("{tab}s")).clicked() {
                    self.kind = Some(tab);
                }
            }
            ui.menu_button(if TABS.contains(&kind) { "more ⏷".to_owned() } else { format!("{kind}s ⏷") }, |ui| {
                if let Some(other) = others.into_iter().filter(|it| ui.button(format!("{it}s")).clicked()).last() {
                    self.kind = Some(other);
                    ui.close_menu();
                }
                ui.separator();
                if ui.button("Resource folders").on_hover_text("The `resources` of pack.toml").clicked() {
                    workspace.open(game, Opened::Manifest, None);
                    ui.close_menu();
                }
            });
            let width = (ui.available_width() - 8.0).clamp(20.0, 160.0);
            ui.add(TextEdit::singleline(&mut self.filter).hint_text("Find a file").desired_width(width));
        });
        let filter = self.filter.to_lowercase();
        let shown =
            Vec::from_iter(names.iter().filter(|name| filter.is_empty() || name.to_lowercase().contains(&filter)));
        let columns = ((ui.available_width() / (TILE.x + ui.spacing().item_spacing.x)) as usize).max(1);
        let rows = Vec::from_iter(shown.chunks(columns));
        let area = ScrollArea::vertical().id_salt(kind).auto_shrink(false).drag_to_scroll(false);
        area.show_rows(ui, TILE.y, rows.len(), |ui, in_view| {
            for row in &rows[in_view] {
                ui.horizontal(|ui| {
                    row.iter().for_each(|name| tile(ui, (kind, (*name).clone()), thumbnails, workspace, commands));
                });
            }
        });
    }
}

fn paint_picture(painter: &Painter, area: Rect, asset: &AssetName, thumbnails: &mut Thumbnails) {
    painter.rect_filled(area, 4.0, WELL);
    match TABS.contains(&asset.0).then(|| thumbnails.get(asset)).flatten() {
        Some((texture, size)) => {
            let place = Rect::from_center_size(area.center(), size * area.width() / size.max_elem());
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            painter.add(egui::epaint::RectShape::filled(place, 4.0, Color32::WHITE).with_texture(texture, whole));
        }
        None => {
            let icon = match asset.0 {
                "sound" => "🔊",
                "scene" => "🌐",
                "prefab" => "○",
                "particle type" => "🔥",
                _ => "🗋",
            };
            painter.text(area.center(), Align2::CENTER_CENTER, icon, FontId::proportional(24.0), DIM);
        }
    }
}

fn tile(
    ui: &mut Ui,
    asset: AssetName,
    thumbnails: &mut Thumbnails,
    workspace: &Workspace,
    commands: &mut Vec<Command>,
) {
    let (_, rect) = ui.allocate_space(TILE);
    let response = ui.interact(rect, ui.id().with(&asset), Sense::CLICK | Sense::DRAG);
    let is_open = matches!(&workspace.opened, Some(Opened::Asset(of, open)) if of.kind == asset.0 && *open == asset.1);
    if is_open || response.hovered() {
        ui.painter().rect_filled(rect, 4.0, if is_open { ui.visuals().selection.bg_fill } else { RAISED });
    }
    let picture = Rect::from_center_size(rect.center_top() + vec2(0.0, PICTURE / 2.0 + 2.0), [PICTURE; 2].into());
    paint_picture(ui.painter(), picture, &asset, thumbnails);
    let mut caption = egui::text::LayoutJob::simple_singleline(stem(&asset.1), FontId::proportional(12.0), TEXT);
    caption.wrap = egui::text::TextWrapping::truncate_at_width(TILE.x - 4.0);
    let caption = ui.fonts(|fonts| fonts.layout_job(caption));
    ui.painter().galley(pos2(rect.center().x - caption.size().x / 2.0, picture.bottom() + 2.0), caption, TEXT);

    let can_be_placed = entity_showing(asset.0, &asset.1).is_some();
    let hint = if can_be_placed { "Drag it into the view, or click to open it" } else { "Click to open it" };
    let response = response.on_hover_ui(|ui| _ = (ui.label(&asset.1), ui.label(theme::dim(hint))));
    if response.clicked() {
        commands.push(match asset {
            ("scene", name) => Command::Open(format!("scenes/{name}")),
            asset => Command::Inspect(asset),
        });
    } else if can_be_placed && response.drag_started() {
        commands.push(Command::CloseAsset);
        DragAndDrop::set_payload(ui.ctx(), asset);
    }
}

/// An asset's name without its folders and its extension.
pub(crate) fn stem(name: &str) -> String {
    names::last(name).split('.').find(|part| !part.is_empty()).unwrap_or(name).to_owned()
}

/// Shows the asset that is being dragged, and places it when it is let go over the view.
pub(crate) fn follow_drag(
    response: &Response,
    view: &mut View,
    thumbnails: &mut Thumbnails,
    workspace: &Workspace,
    commands: &mut Vec<Command>,
) {
    let context = &response.ctx;
    let Some((asset, at)) = DragAndDrop::payload::<AssetName>(context).zip(context.pointer_latest_pos()) else {
        return;
    };
    let painter = context.layer_painter(LayerId::new(Order::Tooltip, response.id));
    let picture = Rect::from_min_size(at + vec2(14.0, 14.0), [48.0; 2].into());
    paint_picture(&painter, picture, &asset, thumbnails);
    painter.rect_stroke(picture, 4.0, (1.0, ACCENT), StrokeKind::Outside);
    if response.contains_pointer() {
        view.draw_spot(&painter.with_clip_rect(response.rect), workspace, at);
        commands.extend(response.dnd_release_payload::<AssetName>().map(|it| Command::Place((*it).clone(), Some(at))));
    }
}
