//! How each kind of widget looks.

use glam::Vec2;

use super::arrange::{SPACE, SWITCH};
use super::field::{CARET_WIDTH, Line};
use super::labels::Labels;
use super::layout::{Layout, Placed};
use super::operate::Interaction;
use super::pen::Pen;
use super::pointer::scroll_bar;
use super::rows::Rows;
use super::theme::Style;
use super::widget::{KNOB, RADIUS};
use super::{Area, Widget, WidgetKind, cache, paint_front};
use crate::core::data::{Color, Entity};
use crate::core::state::State;
use crate::systems::camera::Split;
use crate::systems::input::Controls;
use crate::systems::overlay::{Overlay, Shape};
use crate::systems::text::{Anchor, Label, Typesetter};

pub(super) const CONTROL: Color = Color::hex(0x272c39).with_alpha(0.94);
const WELL: Color = Color::hex(0x0c0e14).with_alpha(0.7);
const GROOVE: Color = Color::WHITE.with_alpha(0.18);
const THUMB: Color = Color::WHITE.with_alpha(0.3);
/// Seconds from one blink of the caret to the next.
const BLINK: f64 = 1.0;

/// The widgets as they look to the acting player in a view of this many logical pixels, with those of the others who
/// share that view. `place` gives where an entity shows in it.
pub(crate) fn paint(state: &State, window: Vec2, dpi: f32, place: impl Fn(Entity) -> Option<Vec2>) -> Overlay {
    let mut overlay = Overlay::default();
    let sharing = if Split::of(state).is_some() { vec![state.acting_player()] } else { state.players_at_machine() };
    for (index, player) in sharing.into_iter().enumerate() {
        state.as_player(player, || {
            paint_layout(&mut overlay, state, &cache::layout_in(state, window, &place), dpi, index == 0);
        });
    }
    overlay
}

fn paint_layout(overlay: &mut Overlay, state: &State, layout: &Layout, dpi: f32, with_shared: bool) {
    let Some(style) = layout.placed.first().map(|placed| placed.style.clone()) else { return };
    let typesetter = &Typesetter::of(state);
    let mut pen = Pen { overlay, typesetter, style, scale: layout.scale, dpi };
    let dragged = state.own::<Interaction>().dragged.and_then(|entity| layout.find(entity));
    let mut clipped_by = None;
    for placed in layout.placed.iter().filter(|placed| with_shared || placed.is_private) {
        let clip = layout.clip(placed);
        let margin =
            state.world.get::<Widget>(placed.entity).map_or(0.0, |widget| widget.shadow) + placed.style.text_size;
        if placed.area.inset(Vec2::splat(-margin)).within(clip.unwrap_or(layout.screen)).size.min_element() <= 0.0 {
            continue;
        }
        if std::mem::replace(&mut clipped_by, placed.scroller) != placed.scroller {
            pen.clip(clip);
        }
        let is_carried = dragged.is_some_and(|it| layout.lineage(placed).any(|above| above.entity == it.entity));
        widget(&mut pen, state, layout, placed, if is_carried { 0.35 } else { 1.0 });
    }
    clipped_by.inspect(|_| pen.clip(None));
    paint_front::paint(&mut pen, state, layout);
}

pub(super) fn widget(pen: &mut Pen, state: &State, layout: &Layout, placed: &Placed, opacity: f32) {
    let Some(widget) = state.world.get::<Widget>(placed.entity) else { return };
    let (focused, now) = (layout.focused(&state.world), state.own::<Interaction>());
    let has_focus = focused.is_some_and(|focused| focused.entity == placed.entity);
    let follows_pointer = layout.menu.is_none() || (now.dragged.is_some() && now.by_pointer);
    let is_lit = if follows_pointer { widget.hovered || (has_focus && layout.menu.is_none()) } else { has_focus };
    let (in_state, rest) = (placed.style.state_look(&widget, has_focus, is_lit), placed.style.look(&widget));
    let look = in_state.map_or(rest.clone(), |look| look.clone().over(&rest));
    pen.style = Style { opacity: placed.style.opacity * opacity, ..placed.style.with(&look) };
    // The theme's look for a state takes the place of the usual one.
    pen.style.is_enabled |= in_state.is_some();
    let usual = match widget.kind {
        WidgetKind::List | WidgetKind::Bar | WidgetKind::Field | WidgetKind::Tabs => Some(WELL),
        WidgetKind::Panel | WidgetKind::Scroll => None,
        _ => Some(CONTROL),
    };
    pen.background(placed.control(), &look, usual);
    widget.view.inspect(|camera| pen.camera_picture(placed.area, *camera, widget.pixelated));
    // A list lights a row instead. One with nothing to show yet would flash while its items are on their way.
    let lights_part = match widget.kind {
        WidgetKind::List => !widget.items.is_empty() || placed.labels.text.is_empty(),
        kind => kind == WidgetKind::Tabs,
    };
    match widget.kind {
        _ if !is_lit || lights_part || in_state.is_some() => {}
        WidgetKind::Field | WidgetKind::Scroll => pen.outline(placed.area, look.radius(), 2.0, pen.style.accent),
        _ => highlight(pen, placed.area, look.radius(), widget.pressed),
    }
    match widget.kind {
        WidgetKind::Field => field(pen, state, &widget, placed, has_focus, layout.clip(placed)),
        _ => content(pen, &widget, placed, is_lit),
    }
}

pub(super) fn highlight(pen: &mut Pen, area: Area, radius: f32, is_pressed: bool) {
    pen.fill(area, radius, pen.style.accent.with_alpha(if is_pressed { 0.3 } else { 0.14 }));
    pen.outline(area, radius, 2.0, pen.style.accent);
}

fn content(pen: &mut Pen, widget: &Widget, placed: &Placed, is_lit: bool) {
    let (area, Labels { text, detail, .. }) = (placed.area, &placed.labels);
    let (inner, color) = (area.inset(widget.padding()), pen.style.text_color);
    match widget.kind {
        WidgetKind::Panel => {
            pen.paragraph(inner, text, widget.align, |words| (words.shadow, words.reveal) = (true, widget.reveal));
        }
        WidgetKind::Button if detail.is_empty() => {
            pen.line(inner, text, widget.align.unwrap_or(Anchor::Center), color);
        }
        WidgetKind::Button => row(pen, inner, text, detail, None),
        WidgetKind::Toggle => row(pen, inner, text, detail, Some(widget.on)),
        WidgetKind::Slider => slider(pen, widget, placed),
        WidgetKind::List if widget.items.is_empty() => {
            let color = faint(pen);
            pen.paragraph(area.inset(Vec2::splat(SPACE)), text, Some(Anchor::Center), |words| words.color = color);
        }
        WidgetKind::List => list(pen, widget, area, widget.marked_row(), is_lit),
        WidgetKind::Dropdown => dropdown(pen, widget, placed),
        WidgetKind::Tabs => tabs(pen, widget, placed, is_lit),
        WidgetKind::Scroll => {
            let thumbs = (0..2).filter_map(|axis| scroll_bar(placed, axis));
            thumbs.for_each(|(_, thumb)| pen.fill(thumb.inset(Vec2::splat(4.0)), KNOB, THUMB));
        }
        WidgetKind::Field => {}
        WidgetKind::Bar => {
            pen.fill(
                Area { size: inner.size * Vec2::new(widget.share(), 1.0), ..inner },
                widget.radius,
                pen.style.accent,
            );
            pen.paragraph(inner, text, Some(Anchor::Center), |words| words.shadow = true);
        }
    }
}

fn faint(pen: &Pen) -> Color {
    pen.style.text_color.with_alpha(pen.style.text_color.a * 0.62)
}

/// A text at the left, and at the right a detail and a switch. The detail gives way to the text, down to half the row.
fn row(pen: &mut Pen, mut area: Area, text: &Label, detail: &Label, on: Option<bool>) {
    if let Some(on) = on {
        let switch = area.align(SWITCH, Anchor::Right.share());
        pen.fill(switch, SWITCH.y, if on { pen.style.accent } else { GROOVE });
        let knob = switch.align(Vec2::splat(SWITCH.y), Vec2::new(f32::from(on), 0.0)).inset(Vec2::splat(3.0));
        pen.fill(knob, SWITCH.y, if on { WELL.with_alpha(0.9) } else { faint(pen) });
        area.size.x -= SWITCH.x + SPACE;
    }
    let wanted = pen.style.measure(pen.typesetter, text, None).x;
    let room = Vec2::new((area.size.x - wanted - SPACE).max(area.size.x / 2.0), area.size.y);
    if !detail.is_empty() {
        area.size.x -= pen.line(area.align(room, Vec2::X), detail, Anchor::Right, faint(pen)) + SPACE;
    }
    pen.line(area, text, Anchor::Left, pen.style.text_color);
}

fn slider(pen: &mut Pen, widget: &Widget, placed: &Placed) {
    let (inner, track, labels) = (placed.area.inset(widget.padding()), widget.track(placed), &placed.labels);
    let beside = |width: f32, side: Vec2| inner.align(Vec2::new(width - KNOB / 2.0, inner.size.y), side);
    pen.line(beside(track.position.x - inner.position.x, Vec2::ZERO), &labels.text, Anchor::Left, pen.style.text_color);
    pen.line(beside(inner.end().x - track.end().x, Vec2::X), &labels.detail, Anchor::Right, faint(pen));
    let filled = Area { size: track.size * Vec2::new(widget.share(), 1.0), ..track };
    pen.fill(track, KNOB, GROOVE);
    pen.fill(filled, KNOB, pen.style.accent);
    let knob = Area { position: filled.at(Anchor::Right.share()) - KNOB / 2.0, size: Vec2::splat(KNOB) };
    pen.shadow(knob, KNOB, 5.0);
    pen.fill(knob, KNOB, pen.style.text_color);
}

pub(super) fn list(pen: &mut Pen, widget: &Widget, area: Area, marked: Option<usize>, is_lit: bool) {
    let (rows, count) = (Rows::of(widget, area, pen.style.text_size), widget.items.len());
    for index in rows.shown.clone() {
        let (item, area, radius) = (&widget.items[index], rows.area(index, count), widget.radius * 0.75);
        match marked == Some(index) {
            true if is_lit => highlight(pen, area, radius, widget.pressed),
            true => pen.fill(area, radius, Color::WHITE.with_alpha(0.06)),
            false => {}
        }
        let [text, detail] = &widget.item_labels(pen.typesetter, index);
        row(pen, area.inset(Vec2::X * 12.0), text, detail, item.on);
    }
    if let Some(gutter) = rows.gutter(count) {
        let height = (gutter.size.y * rows.room as f32 / count as f32).max(KNOB);
        let way = rows.shown.start as f32 / (count - rows.room) as f32;
        pen.fill(gutter.align(Vec2::new(5.0, height), Vec2::new(0.75, way)), KNOB, THUMB);
    }
}

/// Draws the label before a field or a drop-down, and returns the room beside it.
fn label(pen: &mut Pen, widget: &Widget, placed: &Placed) -> Area {
    let (inner, room) = (placed.area.inset(widget.padding()), widget.room_beside(placed));
    pen.line(
        Area { size: inner.size - Vec2::X * (room.size.x + SPACE), ..inner },
        &placed.labels.text,
        Anchor::Left,
        pen.style.text_color,
    );
    room
}

fn dropdown(pen: &mut Pen, widget: &Widget, placed: &Placed) {
    let (room, arrow) = (label(pen, widget, placed), Vec2::new(12.0, 7.0));
    let [chosen, _] = &widget.marked_row().map(|row| widget.item_labels(pen.typesetter, row)).unwrap_or_default();
    pen.line(
        Area { size: room.size - Vec2::X * (arrow.x + SPACE), ..room },
        chosen,
        Anchor::Left,
        pen.style.text_color,
    );
    pen.arrow(room.align(arrow, Anchor::Right.share()), pen.style.accent);
}

fn tabs(pen: &mut Pen, widget: &Widget, placed: &Placed, is_lit: bool) {
    for index in 0..widget.items.len() {
        let (tab, is_chosen) = (placed.tab(index, widget.items.len()), widget.marked_row() == Some(index));
        if is_chosen && is_lit {
            highlight(pen, tab, RADIUS, false);
        } else if is_chosen {
            pen.fill(tab, RADIUS, CONTROL);
            pen.fill(
                tab.align(Vec2::new(tab.size.x - 2.0 * RADIUS, 3.0), Anchor::Bottom.share()),
                2.0,
                pen.style.accent,
            );
        }
        let color = if is_chosen { pen.style.text_color } else { faint(pen) };
        let [text, _] = &widget.item_labels(pen.typesetter, index);
        pen.line(tab.inset(Vec2::X * SPACE / 2.0), text, Anchor::Center, color);
    }
}

/// What an input method has so far stands underlined in place of the selection.
fn field(pen: &mut Pen, state: &State, widget: &Widget, placed: &Placed, has_focus: bool, outer: Option<Area>) {
    let composition = Some(&state.own::<Controls>().composition).filter(|it| has_focus && !it.is_empty());
    let (mut text, mut marked, mut caret) = (widget.text.clone(), widget.selected_bytes(), widget.caret());
    if let Some(composition) = composition {
        text.replace_range(marked.clone(), composition);
        caret = marked.start + composition.len();
        marked.end = caret;
    }
    let (room, line) = (label(pen, widget, placed), Line::of(pen.typesetter, placed, widget, &text, caret));
    let between = |from: f32, to: f32| Area { position: room.position.with_x(from), size: room.size.with_x(to - from) };
    let shown = room.inset(Vec2::new(-CARET_WIDTH, -widget.padding().y));
    pen.clip(Some(outer.map_or(shown, |outer| shown.within(outer))));
    for piece in line.block.pieces(marked).into_iter().map(|it| between(line.x(it.start), line.x(it.end))) {
        match composition {
            Some(_) => pen.fill(piece.align(piece.size.with_y(2.0), Vec2::Y), 0.0, pen.style.accent),
            None if has_focus => pen.fill(piece, 2.0, pen.style.accent.with_alpha(0.35)),
            None => {}
        }
    }
    if text.is_empty() {
        pen.line(room, &placed.labels.placeholder, Anchor::Left, faint(pen));
    }
    let words = pen.words(line.block.clone(), between(line.x(0.0), room.end().x), Anchor::Left);
    pen.overlay.shapes.push(Shape::Words(words));
    let caret = line.x(line.block.caret(caret));
    if has_focus && (state.tick as f64 * state.dt / BLINK).fract() < 0.65 {
        pen.fill(between(caret, caret + CARET_WIDTH), 0.0, pen.style.accent);
    }
    pen.clip(outer);
}
