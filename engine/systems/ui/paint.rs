//! How each kind of widget looks.

use glam::Vec2;

use super::layout::{Layout, SPACE, SWITCH};
use super::operate::marked_row;
use super::pen::Pen;
use super::widget::{KNOB, Rows};
use super::{Area, Widget, WidgetKind};
use crate::core::data::Color;
use crate::core::state::State;
use crate::systems::overlay::Overlay;
use crate::systems::text::Anchor;

const CONTROL: Color = Color::hex(0x272c39).with_alpha(0.94);
const WELL: Color = Color::hex(0x0c0e14).with_alpha(0.7);
const GROOVE: Color = Color::WHITE.with_alpha(0.18);

/// The widgets as they look in a window of this many logical pixels.
pub(crate) fn paint(state: &State, window: Vec2, dpi: f32) -> Overlay {
    let (mut overlay, layout) = (Overlay::default(), Layout::new(state, window));
    let focused = layout.focused(&state.world).map(|placed| placed.entity);
    for placed in &layout.placed {
        let Some(widget) = state.world.get::<Widget>(placed.entity) else { continue };
        let mut pen =
            Pen { overlay: &mut overlay, assets: &state.assets, style: &placed.style, scale: layout.scale, dpi };
        let is_lit = focused.map_or(widget.hovered, |focused| focused == placed.entity);
        background(&mut pen, &widget, placed.area, is_lit);
        content(&mut pen, &widget, placed.area, is_lit);
    }
    overlay
}

fn background(pen: &mut Pen, widget: &Widget, area: Area, is_lit: bool) {
    let usual = match widget.kind {
        WidgetKind::List | WidgetKind::Bar => Some(WELL),
        _ if widget.image.is_some() => None,
        WidgetKind::Panel => None,
        _ => Some(CONTROL),
    };
    if widget.shadow > 0.0 {
        pen.shadow(area, widget.radius, widget.shadow);
    }
    widget.color.or(usual).inspect(|color| pen.fill(area, widget.radius, *color));
    widget.image.as_ref().inspect(|image| pen.picture(area, image, widget.pixelated));
    widget.border.inspect(|color| pen.outline(area, widget.radius, 1.0, *color));
    // A list lights a row instead. One with nothing to show yet would flash while its items are on their way.
    if is_lit && (widget.kind != WidgetKind::List || (widget.items.is_empty() && !widget.text.is_empty())) {
        highlight(pen, area, widget.radius, widget.pressed);
    }
}

fn highlight(pen: &mut Pen, area: Area, radius: f32, is_pressed: bool) {
    pen.fill(area, radius, pen.style.accent.with_alpha(if is_pressed { 0.3 } else { 0.14 }));
    pen.outline(area, radius, 2.0, pen.style.accent);
}

fn content(pen: &mut Pen, widget: &Widget, area: Area, is_lit: bool) {
    let (inner, color) = (area.inset(widget.padding()), pen.style.text_color);
    match widget.kind {
        WidgetKind::Panel => pen.paragraph(inner, &widget.text, widget.align.unwrap_or(Anchor::TopLeft), color, true),
        WidgetKind::Button if widget.detail.is_empty() => {
            pen.line(inner, &widget.text, widget.align.unwrap_or(Anchor::Center), color);
        }
        WidgetKind::Button => row(pen, inner, &widget.text, &widget.detail, None),
        WidgetKind::Toggle => row(pen, inner, &widget.text, &widget.detail, Some(widget.on)),
        WidgetKind::Slider => slider(pen, widget, area),
        WidgetKind::List => list(pen, widget, area, is_lit),
        WidgetKind::Bar => {
            pen.fill(
                Area { size: inner.size * Vec2::new(widget.share(), 1.0), ..inner },
                widget.radius,
                pen.style.accent,
            );
            pen.paragraph(inner, &widget.text, Anchor::Center, color, true);
        }
    }
}

fn faint(pen: &Pen) -> Color {
    pen.style.text_color.with_alpha(pen.style.text_color.a * 0.62)
}

/// A text at the left, and at the right a detail and a switch. The detail gives way to the text, down to half the row.
fn row(pen: &mut Pen, mut area: Area, text: &str, detail: &str, on: Option<bool>) {
    if let Some(on) = on {
        let switch = area.align(SWITCH, Anchor::Right.share());
        pen.fill(switch, SWITCH.y, if on { pen.style.accent } else { GROOVE });
        let knob = switch.align(Vec2::splat(SWITCH.y), Vec2::new(f32::from(on), 0.0)).inset(Vec2::splat(3.0));
        pen.fill(knob, SWITCH.y, if on { WELL.with_alpha(0.9) } else { faint(pen) });
        area.size.x -= SWITCH.x + SPACE;
    }
    let wanted = pen.style.measure(pen.assets, text, None).x;
    let room = Vec2::new((area.size.x - wanted - SPACE).max(area.size.x / 2.0), area.size.y);
    if !detail.is_empty() {
        area.size.x -= pen.line(area.align(room, Vec2::X), detail, Anchor::Right, faint(pen)) + SPACE;
    }
    pen.line(area, text, Anchor::Left, pen.style.text_color);
}

fn slider(pen: &mut Pen, widget: &Widget, area: Area) {
    let (inner, track) = (area.inset(widget.padding()), widget.track(area));
    let beside = |width: f32, side: Vec2| inner.align(Vec2::new(width - KNOB / 2.0, inner.size.y), side);
    pen.line(beside(track.position.x - inner.position.x, Vec2::ZERO), &widget.text, Anchor::Left, pen.style.text_color);
    pen.line(beside(inner.end().x - track.end().x, Vec2::X), &widget.detail, Anchor::Right, faint(pen));
    let filled = Area { size: track.size * Vec2::new(widget.share(), 1.0), ..track };
    pen.fill(track, KNOB, GROOVE);
    pen.fill(filled, KNOB, pen.style.accent);
    let knob = Area { position: filled.at(Anchor::Right.share()) - KNOB / 2.0, size: Vec2::splat(KNOB) };
    pen.shadow(knob, KNOB, 5.0);
    pen.fill(knob, KNOB, pen.style.text_color);
}

/// An empty list shows its `text`.
fn list(pen: &mut Pen, widget: &Widget, area: Area, is_lit: bool) {
    let (rows, count) = (Rows::of(widget, area, pen.style.text_size), widget.items.len());
    if count == 0 {
        pen.paragraph(area.inset(Vec2::splat(SPACE)), &widget.text, Anchor::Center, faint(pen), false);
    }
    for index in rows.shown.clone() {
        let (item, area, radius) = (&widget.items[index], rows.area(index, count), widget.radius * 0.75);
        match marked_row(widget) == Some(index) {
            true if is_lit => highlight(pen, area, radius, widget.pressed),
            true => pen.fill(area, radius, Color::WHITE.with_alpha(0.06)),
            false => {}
        }
        row(pen, area.inset(Vec2::X * 12.0), &item.text, &item.detail, item.on);
    }
    if let Some(gutter) = rows.gutter(count) {
        let height = (gutter.size.y * rows.room as f32 / count as f32).max(KNOB);
        let way = rows.shown.start as f32 / (count - rows.room) as f32;
        pen.fill(gutter.align(Vec2::new(5.0, height), Vec2::new(0.75, way)), KNOB, Color::WHITE.with_alpha(0.3));
    }
}
