//! Small things that several panels use.

use std::sync::Arc;

use egui::{
    Align, ColorImage, Label, Layout, Response, RichText, ScrollArea, Sense, TextEdit, TextureHandle, TextureOptions,
    Ui, vec2,
};

use crate::core::asset::{AssetType, Assets};
use crate::core::data::{Color, Data, Value};
use crate::systems::image::Image;
use crate::tools::editor::files::spelling;
use crate::tools::editor::theme::{self, ROW_HEIGHT};

pub(crate) const LABEL_WIDTH: f32 = 108.0;

/// A label in the left column. Returns its response.
pub(crate) fn label(ui: &mut Ui, text: RichText) -> Response {
    let layout = Layout::left_to_right(Align::Center);
    let cell = ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, ROW_HEIGHT), layout, |ui| {
        ui.set_min_width(LABEL_WIDTH);
        ui.add(Label::new(text).truncate().sense(Sense::CLICK))
    });
    cell.inner
}

pub(crate) fn row<R>(ui: &mut Ui, name: &str, content: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.horizontal(|ui| {
        label(ui, theme::dim(name));
        content(ui)
    });
    row.inner
}

/// A button for each tool, with its name and what it does. A click on the one in hand puts it down.
pub(crate) fn tools<T: Copy + PartialEq>(ui: &mut Ui, in_hand: &mut Option<T>, tools: &[(T, &str, &str)]) {
    ui.horizontal_wrapped(|ui| {
        for &(tool, name, hint) in tools {
            if ui.add(egui::Button::new(name).selected(*in_hand == Some(tool))).on_hover_text(hint).clicked() {
                *in_hand = Some(tool).filter(|tool| *in_hand != Some(*tool));
            }
        }
    });
}

/// The image that was last asked for, as a texture with sharp pixels.
#[derive(Default)]
pub(crate) struct ImageTexture(Option<(Arc<Image>, TextureHandle)>);

impl ImageTexture {
    pub(crate) fn of(&mut self, ui: &Ui, image: &Arc<Image>) -> egui::TextureId {
        self.0.take_if(|(loaded, _)| !Arc::ptr_eq(loaded, image));
        let (_, texture) = self.0.get_or_insert_with(|| {
            let pixels =
                ColorImage::from_rgba_unmultiplied(image.size().to_array().map(|side| side as usize), &image.pixels);
            (image.clone(), ui.ctx().load_texture("sheet", pixels, TextureOptions::NEAREST))
        });
        texture.id()
    }
}

/// A line of text that gives what was typed once it is left, unless by Escape.
pub(crate) fn text_field(ui: &mut Ui, id: egui::Id, text: &str, hint: &str) -> Option<String> {
    let draft = id.with("draft");
    let mut typed = ui.data_mut(|data| data.remove_temp(draft)).unwrap_or_else(|| text.to_owned());
    let response =
        ui.add(TextEdit::singleline(&mut typed).id(id).hint_text(hint).desired_width(ui.available_width() - 8.0));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(draft, typed.clone()));
    }
    let is_done = response.lost_focus() && !ui.input(|input| input.key_pressed(egui::Key::Escape));
    (is_done && typed != text).then_some(typed)
}

/// A swatch that opens a picker, and the colour as text.
pub(crate) fn color(ui: &mut Ui, color: Color) -> Option<Color> {
    let mut bytes = [color.r, color.g, color.b, color.a].map(|channel| (channel * 255.0).round() as u8);
    let picked = ui.color_edit_button_srgba_unmultiplied(&mut bytes).changed();
    let typed = text_field(ui, ui.id().with("hex"), spelling::hex(color).as_text().unwrap_or_default(), "#rrggbb");
    let typed = typed
        .and_then(|text| Color::from_value(&Value::Text(format!("#{}", text.trim().trim_start_matches('#')))).ok());
    let [r, g, b, a] = bytes.map(|byte| f32::from(byte) / 255.0);
    typed.or(picked.then_some(Color { r, g, b, a }))
}

/// Each name once, though a sheet and its image may share one.
pub(crate) fn asset_names(assets: &Assets, of: &AssetType) -> Vec<String> {
    Vec::from_iter(std::collections::BTreeSet::from_iter(assets.names(of)))
}

/// The inside of a menu: names to choose from, with a filter if there are many. Only those in view are laid out.
pub(crate) fn choose(ui: &mut Ui, names: &[String]) -> Option<String> {
    ui.set_min_width(190.0);
    let id = ui.id().with("filter");
    let mut filter: String = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    if names.len() > 12 {
        ui.add(TextEdit::singleline(&mut filter).hint_text("Filter").desired_width(190.0)).request_focus();
    }
    let wanted = filter.to_lowercase();
    let shown: Vec<&String> = names.iter().filter(|name| name.to_lowercase().contains(&wanted)).collect();
    if shown.is_empty() {
        ui.label(theme::dim("There are none"));
    }
    let list = ScrollArea::vertical().max_height(300.0).show_rows(ui, ROW_HEIGHT, shown.len(), |ui, rows| {
        shown[rows].iter().filter(|name| ui.button(name.as_str()).clicked()).last().map(|name| (*name).clone())
    });
    match list.inner {
        Some(_) => ui.close_menu(),
        None => ui.data_mut(|data| data.insert_temp(id, filter)),
    }
    list.inner
}

/// A button as wide as the room left, which opens [`choose`]. `names` is called only while it is open.
pub(crate) fn picker(ui: &mut Ui, chosen: &str, names: impl FnOnce() -> Vec<String>) -> Option<String> {
    let button = egui::Button::new(chosen).shortcut_text("⏷").truncate().min_size(vec2(ui.available_width(), 0.0));
    egui::menu::menu_custom_button(ui, button, |ui| choose(ui, &names())).inner.flatten()
}

/// The inside of a menu: asks for a name, and gives it on Enter.
pub(crate) fn ask_name(ui: &mut Ui) -> Option<String> {
    let id = ui.id().with("name");
    let mut name: String = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
    ui.add(TextEdit::singleline(&mut name).hint_text("A name, then Enter").desired_width(170.0)).request_focus();
    if ui.input(|input| input.key_pressed(egui::Key::Enter)) && !name.trim().is_empty() {
        ui.close_menu();
        return Some(name.trim().to_owned());
    }
    ui.data_mut(|data| data.insert_temp(id, name));
    None
}

/// Gives a text field the keyboard, so that typing replaces its text.
pub(crate) fn select_all(context: &egui::Context, id: egui::Id, text: &str) {
    let mut state = egui::text_edit::TextEditState::default();
    let [start, end] = [0, text.chars().count()].map(egui::text::CCursor::new);
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
    state.store(context, id);
    context.memory_mut(|memory| memory.request_focus(id));
}

/// A bar that blends from each colour to the next. Each comes with its x.
pub(crate) fn gradient(bar: egui::Rect, stops: impl Iterator<Item = (f32, Color)>) -> egui::Mesh {
    let mut mesh = egui::Mesh::default();
    for (index, (x, color)) in (0..).zip(stops) {
        for y in [bar.top(), bar.bottom()] {
            mesh.colored_vertex(egui::pos2(x, y), theme::color(color));
        }
        if index > 0 {
            mesh.indices.extend([0, 1, 2, 1, 2, 3].map(|corner| 2 * index - 2 + corner));
        }
    }
    mesh
}
