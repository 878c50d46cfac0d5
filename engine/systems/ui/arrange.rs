//! Sizes and places the widgets. Widths are settled before heights, since text is as high as its width makes it.

use glam::Vec2;

use super::layout::Placed;
use super::rows::Rows;
use super::widget::Flow;
use super::{Area, Widget, WidgetKind};
use crate::systems::text::{LINE, Label, Typesetter};

/// Of a control that nothing else gives a width.
const PLAIN_WIDTH: f32 = 320.0;
const BAR_HEIGHT: f32 = 14.0;
pub(super) const SWITCH: Vec2 = Vec2::new(44.0, 24.0);
/// Between a text and what is to its right.
pub(super) const SPACE: f32 = 16.0;

pub(super) fn place(
    typesetter: &Typesetter,
    placed: &mut [Placed],
    widgets: &[&Widget],
    roots: &[usize],
    screen: Area,
) {
    for axis in 0..2 {
        for index in (0..placed.len()).rev() {
            placed[index].area.size[axis] = fit(typesetter, placed, widgets[index], index, axis);
        }
        arrange(placed, widgets, roots, &Widget::default(), screen, axis);
        for (index, widget) in widgets.iter().enumerate() {
            let (children, inner) = (placed[index].children.clone(), inner(&placed[index], widget));
            match widget.flow {
                Flow::Grid => arrange_grid(placed, widgets, &children, widget, inner, axis),
                _ => arrange(placed, widgets, &children, widget, inner, axis),
            }
            if widget.kind == WidgetKind::Scroll {
                let past = children.iter().map(|child| placed[*child].area.end()[axis] - inner.end()[axis]);
                let overflow = past.filter(|past| *past > 0.5).fold(0.0, f32::max);
                let scrolled = widget.scrolled[axis].min(overflow);
                (placed[index].overflow[axis], placed[index].scrolled[axis]) = (overflow, scrolled);
                children.iter().for_each(|child| placed[*child].area.position[axis] -= scrolled);
            }
        }
    }
}

/// What its tabs take above its page.
fn heading(placed: &Placed, widget: &Widget) -> Vec2 {
    Vec2::Y * if widget.kind == WidgetKind::Tabs { Rows::height(placed.style.text_size) + widget.gap } else { 0.0 }
}

/// The room for its children.
fn inner(placed: &Placed, widget: &Widget) -> Area {
    let heading = heading(placed, widget);
    Area { position: placed.area.position + heading, size: placed.area.size - heading }.inset(widget.padding())
}

/// The length that a widget asks for along an axis. Its children's are known, and for a height, its own width.
fn fit(typesetter: &Typesetter, placed: &[Placed], widget: &Widget, index: usize, axis: usize) -> f32 {
    if widget.size[axis] > 0.0 || (widget.kind == WidgetKind::Scroll && widget.fills(axis)) {
        return widget.size[axis];
    }
    let own @ Placed { style, children, labels, .. } = &placed[index];
    let (lengths, inner) = (children.iter().map(|child| placed[*child].area.size[axis]), inner(own, widget).size.x);
    let in_line = |count: usize, total: f32| total + widget.gap * count.saturating_sub(1) as f32;
    let held = match widget.flow {
        Flow::Grid => {
            let count = match axis {
                0 => widget.columns.max(1),
                _ => children.len().div_ceil(columns(placed, children, widget, inner)),
            };
            in_line(count, count as f32 * lengths.fold(0.0, f32::max))
        }
        _ if widget.flows_along(axis) => in_line(children.len(), lengths.sum()),
        _ => lengths.fold(0.0, f32::max),
    };
    let width = |label: &Label| style.measure(typesetter, label, None).x;
    let wraps_at = (axis == 1 && widget.kind == WidgetKind::Panel).then_some(wrap_width(inner));
    let (text, line) = (style.measure(typesetter, &labels.text, wraps_at), LINE * style.text_size);
    let content = match widget.kind {
        WidgetKind::Panel => text,
        WidgetKind::Button if labels.detail.is_empty() => text,
        WidgetKind::Button => Vec2::new(text.x + SPACE + width(&labels.detail), line),
        WidgetKind::Toggle => Vec2::new(text.x + SPACE + SWITCH.x, line.max(SWITCH.y)),
        WidgetKind::Slider | WidgetKind::Field | WidgetKind::Dropdown => Vec2::new(PLAIN_WIDTH, line),
        WidgetKind::List => Vec2::new(PLAIN_WIDTH, widget.rows as f32 * Rows::height(style.text_size)),
        WidgetKind::Bar => Vec2::new(PLAIN_WIDTH, text.y.max(BAR_HEIGHT)),
        WidgetKind::Scroll => Vec2::ZERO,
        WidgetKind::Tabs => {
            let widest = (0..widget.items.len())
                .map(|tab| width(&widget.item_labels(typesetter, tab)[0]) + 2.0 * SPACE)
                .fold(0.0, f32::max);
            Vec2::X * widest * widget.items.len() as f32
        }
    };
    let image = widget.image.as_ref().filter(|_| widget.slice.is_none()).and_then(|name| typesetter.assets.get(name));
    let picture = image.map_or(0.0, |image| {
        // With one side given, the other keeps the picture's shape.
        let (pixels, other) = (image.size().as_vec2(), widget.size[1 - axis]);
        if other > 0.0 { pixels[axis] * other / pixels[1 - axis] } else { pixels[axis] }
    });
    (held.max(content[axis]) + 2.0 * widget.padding()[axis] + heading(own, widget)[axis]).max(picture)
}

/// A little more than there is, so that rounding never breaks a text that was given just its own width.
pub(super) fn wrap_width(room: f32) -> f32 {
    room + 0.5
}

/// Gives a parent's children their places and final lengths along an axis, within `inner`.
fn arrange(placed: &mut [Placed], widgets: &[&Widget], children: &[usize], parent: &Widget, inner: Area, axis: usize) {
    let (start, room, in_flow) = (inner.position[axis], inner.size[axis], parent.flows_along(axis));
    let (filling, fixed): (Vec<usize>, Vec<usize>) = children.iter().partition(|child| widgets[**child].fills(axis));
    let gaps = parent.gap * children.len().saturating_sub(1) as f32;
    let taken = fixed.iter().map(|child| placed[*child].area.size[axis]).sum::<f32>() + gaps;
    let is_column = parent.flows_along(1)
        || (parent.flow == Flow::None && matches!(parent.kind, WidgetKind::Scroll | WidgetKind::Tabs));
    let mut pen = start;
    for &child in children {
        let (widget, area) = (widgets[child], &mut placed[child].area);
        let is_picture = widget.image.is_some() && widget.slice.is_none();
        let spans_column = axis == 0 && is_column && widget.size.x == 0.0 && !is_picture;
        let length = match widget.fills(axis) {
            true if in_flow => (room - taken).max(0.0) / filling.len() as f32,
            false if !spans_column => area.size[axis],
            _ => room,
        };
        let at = if in_flow { pen } else { start + (room - length) * widget.anchor.share()[axis] };
        (area.position[axis], area.size[axis]) = (at + widget.offset[axis], length);
        pen += length + parent.gap;
    }
}

fn columns(placed: &[Placed], children: &[usize], grid: &Widget, room: f32) -> usize {
    let cell = children.iter().map(|child| placed[*child].area.size.x).fold(1.0, f32::max);
    if grid.columns > 0 { grid.columns } else { (((wrap_width(room) + grid.gap) / (cell + grid.gap)) as usize).max(1) }
}

/// A child that has no length of its own takes its cell's.
fn arrange_grid(
    placed: &mut [Placed],
    widgets: &[&Widget],
    children: &[usize],
    grid: &Widget,
    inner: Area,
    axis: usize,
) {
    let columns = columns(placed, children, grid, inner.size.x);
    let mut cell = children.iter().map(|child| placed[*child].area.size[axis]).fold(0.0, f32::max);
    if axis == 0 && grid.columns > 0 && children.iter().any(|child| widgets[*child].fills(0)) {
        cell = ((inner.size.x + grid.gap) / columns as f32 - grid.gap).max(0.0);
    }
    for (place, &child) in children.iter().enumerate() {
        let (widget, area) = (widgets[child], &mut placed[child].area);
        let length = if widget.size[axis] == 0.0 || widget.fills(axis) { cell } else { area.size[axis] };
        let start = inner.position[axis] + [place % columns, place / columns][axis] as f32 * (cell + grid.gap);
        let at = start + (cell - length) * widget.anchor.share()[axis];
        (area.position[axis], area.size[axis]) = (at + widget.offset[axis], length);
    }
}
