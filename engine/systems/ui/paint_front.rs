//! Draws what is in front of all widgets: an open drop-down or keyboard, what is being carried, and a tooltip.

use glam::Vec2;

use super::arrange::wrap_width;
use super::layout::{Layout, Placed};
use super::operate::Interaction;
use super::paint::{self, CONTROL};
use super::pen::Pen;
use super::popup::{self, Key};
use super::theme::{Look, Style};
use super::widget::RADIUS;
use super::{Area, Widget, WidgetKind};
use crate::core::data::{Color, Entity};
use crate::core::state::State;
use crate::systems::input::Controls;
use crate::systems::text::{Anchor, Label};

/// The widest that a tooltip's text is.
const TOOLTIP_WIDTH: f32 = 340.0;
const TOOLTIP_PADDING: Vec2 = Vec2::new(12.0, 8.0);
/// How far what a gamepad carries is from the widget that it is over.
const LIFT: Vec2 = Vec2::new(12.0, -12.0);

pub(super) fn paint(pen: &mut Pen, state: &State, layout: &Layout) {
    let now = state.own::<Interaction>();
    let find = |entity: Option<Entity>| Some((layout.find(entity?)?, state.world.get::<Widget>(entity?)?));
    match find(now.open) {
        Some((placed, field)) if field.kind == WidgetKind::Field => keyboard(pen, layout, placed, &field, now),
        Some((placed, dropdown)) => {
            let area = popup::list_area(layout, placed, &dropdown);
            card(pen, placed, "popup", area);
            paint::list(pen, &dropdown, area, Some(now.marked), true);
        }
        None => {}
    }
    if let Some((placed, _)) = find(now.dragged) {
        let position = match layout.focused(&state.world).filter(|_| !now.by_pointer) {
            Some(over) => over.area.position + LIFT,
            None => state.own::<Controls>().pointer / layout.scale - placed.area.size / 2.0,
        };
        let first = layout.placed.iter().position(|it| it.entity == placed.entity).unwrap_or(placed.end);
        for part in &layout.placed[first..placed.end] {
            let area = Area { position: part.area.position - placed.area.position + position, ..part.area };
            paint::widget(pen, state, layout, &Placed { area, scroller: None, ..part.clone() }, 0.9);
        }
    }
    if let Some((placed, _)) = find(now.resting.filter(|_| now.tooltip_wait == 0)) {
        let style = Style { text_size: placed.style.text_size.min(18.0), ..placed.style.clone() };
        let text = style.measure(pen.typesetter, &placed.labels.tooltip, Some(TOOLTIP_WIDTH));
        let area = popup::beside(layout.screen, placed.control(), text + 2.0 * TOOLTIP_PADDING);
        card(pen, &Placed { style, ..placed.clone() }, "tooltip", area);
        let room = Area { position: area.position + TOOLTIP_PADDING, size: text.with_x(wrap_width(text.x)) };
        pen.paragraph(room, &placed.labels.tooltip, None, |_| {});
    }
}

/// Draws a background in one of the theme's styles, and leaves the pen in that.
fn card(pen: &mut Pen, owner: &Placed, style: &str, area: Area) {
    let themed = owner.style.theme.styles.get(style).map(|skin| skin.normal.clone()).unwrap_or_default();
    let usual = Look { border: Some(Color::WHITE.with_alpha(0.16)), shadow: Some(14.0), ..Look::default() };
    let look = if themed.image.is_some() { themed } else { themed.over(&usual) };
    pen.style = Style { opacity: 1.0, is_enabled: true, ..owner.style.with(&look) };
    pen.background(area, &look, Some(Color::hex(0x151821)));
}

fn keyboard(pen: &mut Pen, layout: &Layout, placed: &Placed, field: &Widget, now: &Interaction) {
    let (area, keys) = popup::keyboard(layout, placed, field, now.capitals);
    card(pen, placed, "popup", area);
    pen.style.text_size = 22.0;
    for (index, (area, key)) in keys.iter().enumerate() {
        pen.fill(*area, RADIUS, CONTROL);
        if index == now.marked {
            paint::highlight(pen, *area, RADIUS, false);
        }
        let text = match key {
            Key::Text(text) => text,
            Key::Capitals => "aA",
            Key::Space => "___",
            Key::Erase => "⬅",
            Key::Done => "✔",
        };
        pen.line(*area, &Label::plain(text), Anchor::Center, pen.style.text_color);
    }
}
