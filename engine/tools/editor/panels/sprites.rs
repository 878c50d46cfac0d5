//! The sprite wizard: a clip from a first cell, a count and a speed.

use std::sync::Arc;

use egui::{Color32, Context, DragValue, Rect, Sense, Stroke, StrokeKind, Ui, pos2, vec2};
use glam::UVec2;

use super::browser::stem;
use super::widgets::{self, ImageTexture};
use crate::app::game::Game;
use crate::core::asset::{AssetType, Assets};
use crate::core::data::{Data, Value};
use crate::systems::image::Image;
use crate::systems::sprite::Sheet;
use crate::tools::editor::files::{EditError, put, spelling};
use crate::tools::editor::names;
use crate::tools::editor::scene::{Scene, set};
use crate::tools::editor::theme::{self, ACCENT, WELL};
use crate::tools::editor::workspace::Workspace;

/// More cells than this are not outlined one by one.
const MAX_OUTLINES: u32 = 2048;

pub(crate) struct Wizard {
    sheet: String,
    /// For a sheet that is not there yet, as is `cell`.
    image: String,
    cell: [u32; 2],
    clip: String,
    first: u32,
    count: u32,
    fps: f32,
    looping: bool,
    texture: ImageTexture,
}

/// An image and how it is cut up: by a sheet, or else by a cell's size.
struct CellLayout {
    image: Arc<Image>,
    sheet: Option<Arc<Sheet>>,
    cell: UVec2,
}

impl CellLayout {
    fn count(&self) -> u32 {
        self.sheet.as_ref().map_or((self.image.size() / self.cell).element_product(), |sheet| sheet.frames.len() as u32)
    }

    /// In shares of the image's sides.
    fn rect(&self, frame: u32) -> Rect {
        let columns = (self.image.size().x / self.cell.x).max(1);
        let (corner, size) = match self.sheet.as_ref().and_then(|sheet| sheet.frames.get(frame as usize)) {
            Some(cell) => (cell.corner, cell.stored),
            None => (UVec2::new(frame % columns, frame / columns) * self.cell, self.cell),
        };
        let [corner, size] = [corner, size].map(|pixels| pixels.as_vec2() / self.image.size().as_vec2());
        Rect::from_min_size(pos2(corner.x, corner.y), vec2(size.x, size.y))
    }
}

impl Wizard {
    /// `start` names a sheet or an image.
    pub(crate) fn new(start: Option<String>, assets: &Assets) -> Wizard {
        let images = assets.names(&AssetType::of::<Image>());
        let image = start.clone().filter(|name| images.contains(name)).unwrap_or_default();
        let sheet = if image.is_empty() { start.unwrap_or_default() } else { stem(&image) };
        Wizard {
            sheet,
            image,
            cell: [32, 32],
            clip: "idle".to_owned(),
            first: 0,
            count: 4,
            fps: 12.0,
            looping: true,
            texture: ImageTexture::default(),
        }
    }

    fn path(&self) -> String {
        format!("sprites/{}.toml", self.sheet.trim().to_lowercase())
    }

    fn cell_layout(&self, assets: &Assets) -> Option<CellLayout> {
        let sheet = assets.stack().versions(&self.path()).next().and_then(|_| assets.named::<Sheet>(&self.path()));
        let chosen = || Some(&self.image).filter(|name| !name.is_empty()).and_then(|name| assets.named(name));
        Some(CellLayout {
            image: sheet.as_ref().map(|sheet| sheet.image.clone()).or_else(chosen)?,
            sheet,
            cell: self.cell.into(),
        })
    }

    /// Returns whether it stays open.
    pub(crate) fn show(&mut self, context: &Context, workspace: &mut Workspace, game: &mut Game) -> bool {
        let (mut is_open, assets) = (true, workspace.edit_world.state.assets.clone());
        let window = egui::Window::new("Sprite wizard").open(&mut is_open).collapsible(false).resizable(false);
        window.default_pos(context.screen_rect().center() - vec2(360.0, 230.0)).show(context, |ui| {
            let cell_layout = self.cell_layout(&assets);
            ui.horizontal_top(|ui| {
                ui.vertical(|ui| {
                    ui.set_width(270.0);
                    self.fields(ui, &assets, cell_layout.as_ref());
                    let is_whole = cell_layout.as_ref().is_some_and(|cell_layout| cell_layout.count() > 0);
                    if ui
                        .add_enabled(is_whole, egui::Button::new(egui::RichText::new("Make clip").color(ACCENT)))
                        .clicked()
                    {
                        let made = workspace.apply(game, |scene| self.write(scene));
                        made.into_iter().for_each(|()| {
                            game.log.note(format!("made the clip \"{}\" in {}", self.clip, self.path()))
                        });
                    }
                    cell_layout.iter().for_each(|cell_layout| self.playback(ui, cell_layout));
                });
                ui.vertical(|ui| match &cell_layout {
                    Some(cell_layout) => self.cells(ui, cell_layout),
                    None => _ = ui.label(theme::dim("Choose an image, or name a sheet.")),
                });
            });
        });
        is_open
    }

    fn fields(&mut self, ui: &mut Ui, assets: &Assets, cell_layout: Option<&CellLayout>) {
        widgets::row(ui, "sheet", |ui| ui.text_edit_singleline(&mut self.sheet));
        match cell_layout.and_then(|cell_layout| cell_layout.sheet.as_ref()) {
            Some(sheet) => {
                let clips: Vec<&str> = sheet.clips.iter().map(|clip| clip.name.as_str()).collect();
                widgets::row(ui, "its clips", |ui| ui.add(egui::Label::new(clips.join(", ")).truncate()));
            }
            None => {
                let images = || assets.names(&AssetType::of::<Image>());
                let shown = if self.image.is_empty() { "choose" } else { &self.image };
                if let Some(image) = widgets::row(ui, "image", |ui| widgets::picker(ui, shown, images)) {
                    (self.sheet, self.image) = (stem(&image), image);
                }
                widgets::row(ui, "cell size", |ui| {
                    self.cell
                        .iter_mut()
                        .for_each(|side| _ = ui.add(DragValue::new(side).range(1..=Image::MAX_SIDE).suffix(" px")));
                });
            }
        }
        let cells = cell_layout.map_or(u32::MAX, CellLayout::count).max(1);
        widgets::row(ui, "clip", |ui| ui.text_edit_singleline(&mut self.clip));
        widgets::row(ui, "first cell", |ui| ui.add(DragValue::new(&mut self.first).range(0..=cells - 1).speed(0.1)));
        widgets::row(ui, "count", |ui| {
            ui.add(DragValue::new(&mut self.count).range(1..=cells - self.first).speed(0.1))
        });
        widgets::row(ui, "speed", |ui| {
            ui.add(DragValue::new(&mut self.fps).range(0.1..=1000.0).speed(0.1).suffix(" fps"))
        });
        widgets::row(ui, "loop", |ui| ui.checkbox(&mut self.looping, ""));
    }

    fn playback(&mut self, ui: &mut Ui, cell_layout: &CellLayout) {
        let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 130.0), Sense::hover());
        let step = (ui.input(|input| input.time) * f64::from(self.fps)) as u32 % self.count;
        let cell = cell_layout.rect(self.first + step);
        let size = cell.size() * vec2(cell_layout.image.size().x as f32, cell_layout.image.size().y as f32);
        painter.rect_filled(response.rect, 4.0, WELL);
        let place = Rect::from_center_size(response.rect.center(), size * 120.0 / size.max_elem());
        painter.image(self.texture.of(ui, &cell_layout.image), place, cell, Color32::WHITE);
    }

    fn cells(&mut self, ui: &mut Ui, cell_layout: &CellLayout) {
        ui.label(theme::dim("Click the first cell, and Shift-click the last."));
        let pixels = vec2(cell_layout.image.size().x as f32, cell_layout.image.size().y as f32);
        let (response, painter) = ui.allocate_painter(pixels * 340.0 / pixels.max_elem(), Sense::CLICK);
        let (area, whole) = (response.rect, Rect::from_min_size(pos2(0.0, 0.0), vec2(1.0, 1.0)));
        let place = |frame| egui::emath::RectTransform::from_to(whole, area).transform_rect(cell_layout.rect(frame));
        painter.rect_filled(area, 0.0, WELL);
        painter.image(self.texture.of(ui, &cell_layout.image), area, whole, Color32::WHITE);
        let all = (0..cell_layout.count())
            .filter(|_| cell_layout.count() <= MAX_OUTLINES)
            .map(|it| (it, Stroke::new(1.0, Color32::from_white_alpha(24))));
        let chosen =
            (self.first..self.first + self.count.min(MAX_OUTLINES)).map(|frame| (frame, Stroke::new(1.5, ACCENT)));
        all.take(MAX_OUTLINES as usize)
            .chain(chosen)
            .for_each(|(frame, stroke)| _ = painter.rect_stroke(place(frame), 0.0, stroke, StrokeKind::Inside));
        let clicked = response.interact_pointer_pos().filter(|_| response.clicked());
        match clicked.and_then(|at| (0..cell_layout.count()).find(|frame| place(*frame).contains(at))) {
            Some(frame) if ui.input(|input| input.modifiers.shift) => self.count = frame.saturating_sub(self.first) + 1,
            Some(frame) => self.first = frame,
            None => {}
        }
    }

    fn write(&self, scene: &mut Scene) -> Result<(), EditError> {
        let (clip, is_new) = (self.clip.trim(), scene.state.assets.stack().versions(&self.path()).next().is_none());
        if clip.is_empty() {
            return Err("give the clip a name".to_owned());
        }
        names::check_file_name(self.sheet.trim())?;
        scene.files.edit(&self.path(), &[], |sheet| {
            if is_new {
                set(sheet, "image", self.image.to_value());
                set(sheet, "grid", Value::table([("size", self.cell.to_value())]));
            }
            let mut keys = Value::table([
                ("first", self.first.to_value()),
                ("count", self.count.to_value()),
                ("fps", spelling::number(self.fps)),
            ]);
            set(&mut keys, "loop", if self.looping { Value::Nil } else { Value::Bool(false) });
            put(sheet, &["clips".to_owned(), clip.to_owned()], keys);
        })
    }
}
