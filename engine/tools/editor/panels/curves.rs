//! A particle type's curves over its life.

use egui::{Align2, DragValue, FontId, Pos2, Rect, Sense, Shape, Stroke, Ui, lerp, pos2, vec2};

use super::widgets;
use crate::core::data::{Color, Value};
use crate::present::particle::{MAX_KEYS, ParticleSettings};
use crate::tools::editor::files::spelling;
use crate::tools::editor::scene::set;
use crate::tools::editor::theme::{self, ACCENT, DIM, RAISED, TEXT, WELL};

pub(crate) const KEYS: [&str; 3] = ["size_over_life", "speed_over_life", "color_over_life"];

pub(crate) fn show(ui: &mut Ui, settings: &ParticleSettings, file: &mut Value) {
    for (name, curve) in KEYS.into_iter().zip([&settings.size_over_life, &settings.speed_over_life]) {
        let mut keys = curve.keys().to_vec();
        ui.push_id(name, |ui| numbers(ui, name, &mut keys));
        if keys != curve.keys() {
            set(file, name, written(&keys, spelling::number));
        }
    }
    let mut keys = settings.color_over_life.keys().to_vec();
    colors(ui, &mut keys);
    if keys != settings.color_over_life.keys() {
        set(file, KEYS[2], written(&keys, spelling::hex));
    }
}

fn written<T: Copy>(keys: &[(f32, T)], spell: fn(T) -> Value) -> Value {
    Value::List(
        keys.iter().map(|(moment, value)| Value::List(vec![spelling::number(*moment), spell(*value)])).collect(),
    )
}

/// The moments that a key may have without passing its neighbours.
fn allowed_moments<T>(keys: &[(f32, T)], index: usize) -> (f32, f32) {
    (keys[..index].last().map_or(0.0, |key| key.0), keys.get(index + 1).map_or(1.0, |key| key.0))
}

/// The keys with the first and last value held to the ends of life.
fn with_end_keys<T: Copy>(keys: &[(f32, T)]) -> Vec<(f32, T)> {
    [&[(0.0, keys[0].1)], keys, &[(1.0, keys[keys.len() - 1].1)]].concat()
}

fn numbers(ui: &mut Ui, name: &str, keys: &mut Vec<(f32, f32)>) {
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 84.0), Sense::CLICK);
    let response = response.on_hover_text("Drag a point, click to add one, right-click one to remove it");
    let graph = response.rect.shrink(8.0).with_min_y(response.rect.top() + 20.0);
    // The scale holds still while a point is dragged.
    let fitted = (keys.iter().map(|key| key.1).fold(1.0, f32::max) * 2.4).ceil() / 2.0;
    let is_held = ui.input(|input| input.pointer.any_down());
    let top = ui.data_mut(|data| {
        let top = data.get_temp_mut_or(response.id, fitted);
        *top = if is_held { *top } else { fitted };
        *top
    });
    let place = |(moment, value): (f32, f32)| {
        pos2(lerp(graph.x_range(), moment), graph.bottom() - graph.height() * value / top)
    };
    let hundredths = |number: f32| (number * 100.0).round() / 100.0;
    let key_at = |at: Pos2| {
        let (moment, value) = ((at.x - graph.left()) / graph.width(), (graph.bottom() - at.y) / graph.height() * top);
        (hundredths(moment).clamp(0.0, 1.0), hundredths(value).clamp(0.0, 1000.0))
    };
    painter.rect_filled(response.rect, 4.0, WELL);
    painter.hline(graph.x_range(), place((0.0, 1.0)).y, Stroke::new(1.0, RAISED));
    painter.add(Shape::line(with_end_keys(keys).into_iter().map(place).collect(), Stroke::new(1.5, ACCENT)));
    let font = FontId::proportional(11.0);
    painter.text(
        response.rect.left_top() + vec2(6.0, 3.0),
        Align2::LEFT_TOP,
        name.replace('_', " "),
        font.clone(),
        TEXT,
    );
    let mut reading = format!("0 to {top}");
    for index in (0..keys.len()).rev() {
        let grip = Rect::from_center_size(place(keys[index]), vec2(14.0, 14.0));
        let point = ui.interact(grip, response.id.with(index), Sense::CLICK | Sense::DRAG);
        let is_lit = point.hovered() || point.dragged();
        painter.circle_filled(grip.center(), if is_lit { 5.0 } else { 3.5 }, TEXT);
        if is_lit {
            reading = format!("{} at {}", keys[index].1, keys[index].0);
        }
        if let Some((moment, value)) = point.interact_pointer_pos().filter(|_| point.dragged()).map(key_at) {
            let (earliest, latest) = allowed_moments(keys, index);
            keys[index] = (moment.clamp(earliest, latest), value);
        } else if point.secondary_clicked() && keys.len() > 1 {
            keys.remove(index);
        }
    }
    painter.text(response.rect.right_top() + vec2(-6.0, 3.0), Align2::RIGHT_TOP, reading, font, DIM);
    if let Some(key) =
        response.interact_pointer_pos().filter(|_| response.clicked() && keys.len() < MAX_KEYS).map(key_at)
    {
        keys.insert(keys.partition_point(|other| other.0 <= key.0), key);
    }
}

fn colors(ui: &mut Ui, keys: &mut Vec<(f32, Color)>) {
    ui.label("color over life");
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 24.0), Sense::CLICK);
    let bar = response.rect;
    let stops = with_end_keys(keys).into_iter().map(|(moment, color)| (lerp(bar.x_range(), moment), color));
    painter.rect_filled(bar, 0.0, WELL);
    painter.add(widgets::gradient(bar, stops));
    let response = response.on_hover_text("Click to add a colour");
    if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked() && keys.len() < MAX_KEYS) {
        let moment = ((at.x - bar.left()) / bar.width() * 100.0).round().clamp(0.0, 100.0) / 100.0;
        let place = keys.partition_point(|other| other.0 <= moment);
        keys.insert(place, (moment, keys[place.saturating_sub(1)].1));
    }
    let mut removed = None;
    for index in 0..keys.len() {
        let (earliest, latest) = allowed_moments(keys, index);
        ui.push_id(index, |ui| {
            ui.horizontal(|ui| {
                let removes = ui.add_enabled(keys.len() > 1, egui::Button::new(theme::dim("✖")).frame(false)).clicked();
                if removes {
                    removed = Some(index);
                }
                let (moment, color) = &mut keys[index];
                let drag = DragValue::new(moment).speed(0.01).range(earliest..=latest).update_while_editing(false);
                ui.add_sized([56.0, theme::ROW_HEIGHT], drag);
                *color = widgets::color(ui, *color).unwrap_or(*color);
            })
        });
    }
    removed.into_iter().for_each(|index| _ = keys.remove(index));
}
