//! Places the widgets. Widths are settled before heights, since text is as high as its width makes it.

use std::sync::Arc;

use glam::Vec2;

use super::widget::Rows;
use super::{Area, Widget, WidgetKind};
use crate::core::asset::{Assets, Ref};
use crate::core::data::{Color, Entity};
use crate::core::state::State;
use crate::core::world::{Node, World};
use crate::systems::input::Controls;
use crate::systems::text::{Font, Text};

/// The units that every window has room for.
const CANVAS: Vec2 = Vec2::new(960.0, 720.0);
/// Of a slider, a list or a bar that nothing else gives a width.
const PLAIN_WIDTH: f32 = 320.0;
const BAR_HEIGHT: f32 = 14.0;
pub(super) const SWITCH: Vec2 = Vec2::new(44.0, 24.0);
/// Between a text and what is to its right.
pub(super) const SPACE: f32 = 16.0;

/// What a widget takes from its parent.
#[derive(Clone)]
pub(super) struct Style {
    pub text_size: f32,
    pub text_color: Color,
    pub font: Option<Ref<Font>>,
    pub accent: Color,
    pub opacity: f32,
    pub is_enabled: bool,
}

impl Style {
    const PLAIN: Style = Style {
        text_size: 22.0,
        text_color: Color::hex(0xf4f1ea),
        font: None,
        accent: Color::hex(0xffc46b),
        opacity: 1.0,
        is_enabled: true,
    };

    fn under(&self, widget: &Widget) -> Style {
        Style {
            text_size: widget.text_size.unwrap_or(self.text_size),
            text_color: widget.text_color.unwrap_or(self.text_color),
            font: widget.font.clone().or_else(|| self.font.clone()),
            accent: widget.accent.unwrap_or(self.accent),
            opacity: self.opacity * widget.opacity,
            is_enabled: self.is_enabled && widget.enabled,
        }
    }

    /// The size of a text, broken into lines of `width` if that is given.
    pub(crate) fn measure(&self, assets: &Assets, text: &str, width: Option<f32>) -> Vec2 {
        let font: Option<Arc<Font>> = self.font.as_ref().and_then(|name| assets.get(name));
        Text::measure(text, font.as_deref(), width.map(|width| width / self.text_size)) * self.text_size
    }
}

/// A widget that shows.
pub(super) struct Placed {
    pub entity: Entity,
    pub kind: WidgetKind,
    pub area: Area,
    pub style: Style,
    /// The nearest menu at or above it.
    menu: Option<Entity>,
    /// Indices into [`Layout::placed`].
    children: Vec<usize>,
}

pub(super) struct Layout {
    /// Back to front, so each parent is before its children.
    pub placed: Vec<Placed>,
    /// The front menu.
    pub menu: Option<Entity>,
    /// Logical pixels to a unit.
    pub scale: f32,
}

impl Layout {
    /// In the window as the simulation knows it, which a replay has too.
    pub(crate) fn in_window(state: &State) -> Layout {
        Layout::new(state, state.systems.get::<Controls>().window_size)
    }

    pub(crate) fn new(state: &State, window: Vec2) -> Layout {
        let (world, window) = (&state.world, window.max(Vec2::ONE));
        let mut layout = Layout { placed: Vec::new(), menu: None, scale: (window / CANVAS).min_element() };
        let is_root = |entity: &Entity| !world.parent(*entity).is_some_and(|parent| world.has::<Widget>(parent));
        let roots: Vec<Entity> =
            world.query::<hecs::With<&Entity, &Widget>>().iter().copied().filter(is_root).collect();
        let roots = layout.gather(world, roots, &Style::PLAIN, None);

        let placed = &mut layout.placed;
        let widgets: Vec<_> = placed.iter().filter_map(|it| world.get::<Widget>(it.entity)).collect();
        let widgets: Vec<&Widget> = widgets.iter().map(|widget| &**widget).collect();
        let screen = Area { position: Vec2::ZERO, size: window / layout.scale };
        for axis in 0..2 {
            for index in (0..placed.len()).rev() {
                placed[index].area.size[axis] = fit(&state.assets, placed, widgets[index], index, axis);
            }
            arrange(placed, &widgets, &roots, &Widget::default(), screen, axis);
            for (index, widget) in widgets.iter().enumerate() {
                let (children, inner) = (placed[index].children.clone(), placed[index].area.inset(widget.padding()));
                arrange(placed, &widgets, &children, widget, inner, axis);
            }
        }
        layout
    }

    /// Lists the visible ones of these siblings, each followed by all below it, and returns the siblings' indices.
    fn gather(&mut self, world: &World, siblings: Vec<Entity>, above: &Style, menu: Option<Entity>) -> Vec<usize> {
        let shown = siblings.into_iter().filter_map(|entity| Some((entity, world.get::<Widget>(entity)?)));
        let mut shown: Vec<_> = shown.filter(|(_, widget)| widget.visible).collect();
        shown.sort_by_key(|(entity, widget)| (widget.order, *entity));
        let add = |(entity, widget): (Entity, hecs::Ref<Widget>)| {
            let (index, style, own) = (self.placed.len(), above.under(&widget), widget.menu.then_some(entity));
            let (kind, menu) = (widget.kind, own.or(menu));
            self.menu = own.or(self.menu);
            self.placed.push(Placed {
                entity,
                kind,
                area: Area::default(),
                style: style.clone(),
                menu,
                children: vec![],
            });
            let children = world.get::<Node>(entity).map(|node| node.children.iter().copied().collect());
            self.placed[index].children = self.gather(world, children.unwrap_or_default(), &style, menu);
            index
        };
        shown.into_iter().map(add).collect()
    }

    /// The widgets that take input now: those of the front menu or, with no menu, all.
    pub(crate) fn live(&self) -> impl DoubleEndedIterator<Item = &Placed> + Clone {
        self.placed.iter().filter(|it| it.kind.takes_input() && it.style.is_enabled && it.menu == self.menu)
    }

    /// A menu always has a focus, if there is anything to have it.
    pub(crate) fn focused(&self, world: &World) -> Option<&Placed> {
        let marked = self.live().find(|it| world.get::<Widget>(it.entity).is_some_and(|widget| widget.focused));
        self.menu.and(marked.or_else(|| self.live().next()))
    }

    /// In units. A captured mouse points at nothing.
    pub(crate) fn pointer(&self, controls: &Controls) -> Option<Vec2> {
        (!controls.captured).then(|| controls.pointer / self.scale)
    }

    pub(crate) fn under(&self, point: Vec2) -> Option<&Placed> {
        self.live().rev().find(|it| it.area.contains(point))
    }
}

/// The length that a widget asks for along an axis. Its children's are known, and for a height, its own width.
fn fit(assets: &Assets, placed: &[Placed], widget: &Widget, index: usize, axis: usize) -> f32 {
    if widget.size[axis] > 0.0 {
        return widget.size[axis];
    }
    let Placed { area, style, children, .. } = &placed[index];
    let lengths = children.iter().map(|child| placed[*child].area.size[axis]);
    let held = match widget.flows_along(axis) {
        true => lengths.sum::<f32>() + widget.gap * children.len().saturating_sub(1) as f32,
        false => lengths.fold(0.0, f32::max),
    };
    let inner = area.inset(widget.padding()).size.x;
    let wraps_at = (axis == 1 && widget.kind == WidgetKind::Panel).then_some(wrap_width(inner));
    let text = style.measure(assets, &widget.text, wraps_at);
    let line = style.measure(assets, " ", None).y;
    let own = match widget.kind {
        WidgetKind::Panel => text,
        WidgetKind::Button if widget.detail.is_empty() => text,
        WidgetKind::Button => Vec2::new(text.x + SPACE + style.measure(assets, &widget.detail, None).x, line),
        WidgetKind::Toggle => Vec2::new(text.x + SPACE + SWITCH.x, line.max(SWITCH.y)),
        WidgetKind::Slider => Vec2::new(PLAIN_WIDTH, line),
        WidgetKind::List => Vec2::new(PLAIN_WIDTH, widget.rows as f32 * Rows::height(style.text_size)),
        WidgetKind::Bar => Vec2::new(PLAIN_WIDTH, text.y.max(BAR_HEIGHT)),
    };
    let picture = widget.image.as_ref().and_then(|name| assets.get(name)).map_or(0.0, |image| {
        // With one side given, the other keeps the picture's shape.
        let (pixels, other) = (image.size().as_vec2(), widget.size[1 - axis]);
        if other > 0.0 { pixels[axis] * other / pixels[1 - axis] } else { pixels[axis] }
    });
    (held.max(own[axis]) + 2.0 * widget.padding()[axis]).max(picture)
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
    let mut pen = start;
    for &child in children {
        let (widget, area) = (widgets[child], &mut placed[child].area);
        let spans_column = axis == 0 && parent.flows_along(1) && widget.size.x == 0.0 && widget.image.is_none();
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
