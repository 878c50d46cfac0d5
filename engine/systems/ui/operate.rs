//! Works the widgets from one tick's controls, and tells scripts what came of it.

use glam::Vec2;

use super::layout::{Layout, Placed};
use super::navigate::{self, Intent, held, pressed};
use super::widget::Rows;
use super::{Widget, WidgetKind};
use crate::core::data::{Data, Entity, Value};
use crate::core::input::{Change, Input};
use crate::core::state::{Event, Signal, State};
use crate::core::world::{Node, Scripted, World};
use crate::systems::input::Controls;

const CLICK: [&str; 1] = ["mouse_left"];

/// A signal's name, and the `value` of its data.
type WidgetSignal = (&'static str, Value);

/// Runs once the controls have taken in `input`, and before any script.
pub(crate) fn step(state: &mut State, input: &Input) {
    if !state.world.query::<&Widget>().iter().any(|widget| widget.menu || widget.kind.takes_input()) {
        return;
    }
    let layout = Layout::in_window(state);
    if let Some(focused) = layout.focused(&state.world) {
        set_focus(&mut state.world, focused.entity);
    }
    point(state, &layout, input);
    if let Some(menu) = layout.menu {
        steer(state, &layout, menu, input);
    }
}

/// Takes the mark from the others of its menu alone, so that a menu behind finds its focus again.
pub(super) fn set_focus(world: &mut World, entity: Entity) {
    if world.get::<Widget>(entity).is_some_and(|widget| widget.focused) {
        return;
    }
    let menu_of = |entity| world.lineage(entity).find(|it| world.get::<Widget>(*it).is_some_and(|widget| widget.menu));
    let mut changed = vec![entity];
    for (other, widget) in world.query::<(&Entity, &Widget)>().iter() {
        changed.extend((widget.focused && menu_of(*other) == menu_of(entity)).then_some(*other));
    }
    for other in changed {
        world.get_mut::<Widget>(other).into_iter().for_each(|widget| widget.focused = other == entity);
    }
}

/// Changes a widget, and sends what that gives to the nearest entity at or above it that has a behaviour or, if there
/// is none, to everyone.
fn change_widget(state: &mut State, entity: Entity, change: impl FnOnce(&mut Widget, &Controls) -> Vec<WidgetSignal>) {
    let signals = state.world.get_mut::<Widget>(entity).map(|widget| change(widget, state.systems.get::<Controls>()));
    for (signal, value) in signals.unwrap_or_default() {
        let to = state.world.lineage(entity).find(|it| state.world.has::<Scripted>(*it));
        let name = state.world.get::<Node>(entity).map(|node| node.name.clone()).unwrap_or_default();
        let data = Value::table([("name", name.to_value()), ("value", value)]);
        state.events.push(Event::Signal(Signal { name: signal.to_owned(), to, from: Some(entity) }, data));
    }
}

fn point(state: &mut State, layout: &Layout, input: &Input) {
    let moved = input.pointer().is_some();
    let pointer = layout.pointer(state.systems.get::<Controls>());
    let under = pointer.and_then(|at| layout.under(at)).map(|placed| placed.entity);
    let (went_down, is_down) =
        (pressed(state.systems.get::<Controls>(), &CLICK), held(state.systems.get::<Controls>(), &CLICK));
    let can_grip = pointer.and_then(|at| Some((at, layout.under(at)?))).is_some_and(|(at, placed)| {
        state.world.get::<Widget>(placed.entity).is_some_and(|widget| widget.can_be_gripped(placed.area, at))
    });
    let mut gripped = None;
    for (entity, widget) in state.world.query_mut::<(&Entity, &mut Widget)>() {
        widget.hovered = under == Some(*entity);
        let has_click = if went_down { widget.hovered && can_grip } else { widget.pressed };
        widget.pressed = has_click && is_down;
        gripped = gripped.max(has_click.then_some(*entity));
    }
    let Some((at, placed)) = pointer.zip(layout.live().find(|it| Some(it.entity) == gripped.or(under))) else { return };
    if layout.menu.is_some() && (moved || went_down) {
        set_focus(&mut state.world, placed.entity);
    }
    // The button is also let go when the window loses the focus, which is no click.
    let is_click = gripped.is_some() && gripped == under && !is_down && !input.changes().contains(&Change::FocusLost);
    change_widget(state, placed.entity, |widget, controls| match widget.kind {
        WidgetKind::Slider if gripped.is_some() => {
            let track = widget.track(placed.area);
            let share = f64::from((at.x - track.position.x) / track.size.x.max(1.0));
            slide(widget, widget.min + share * (widget.max - widget.min))
        }
        WidgetKind::List => {
            scroll(widget, placed, controls.wheel.y, gripped.map(|_| at));
            let rows = Rows::of(widget, placed.area, placed.style.text_size);
            let row = rows.shown.clone().find(|row| rows.area(*row, widget.items.len()).contains(at));
            let is_active = moved || controls.wheel.y != 0.0 || gripped.is_some();
            let Some(row) = row.filter(|_| is_active) else { return Vec::new() };
            let mut signals = select(widget, placed, row);
            signals.extend(if is_click { activate(widget) } else { Vec::new() });
            signals
        }
        _ if is_click => activate(widget),
        _ => Vec::new(),
    });
}

/// By notches of the wheel, or to where a click `grip`s the scroll bar.
fn scroll(list: &mut Widget, placed: &Placed, notches: f32, grip: Option<Vec2>) {
    let (rows, count) = (Rows::of(list, placed.area, placed.style.text_size), list.items.len());
    let first = match grip.zip(rows.gutter(count)).filter(|(at, gutter)| at.x >= gutter.position.x) {
        Some((at, gutter)) => (at.y - gutter.position.y) / gutter.size.y * count as f32 - rows.room as f32 / 2.0,
        None => rows.shown.start as f32 - notches.abs().ceil().copysign(notches),
    };
    list.scroll = (first.round() as usize).min(count.saturating_sub(rows.room));
}

/// Presses that follow an accept or a cancel are dropped: they were meant for whatever that brings up.
fn steer(state: &mut State, layout: &Layout, menu: Entity, input: &Input) {
    let held_ticks = state.world.get_mut::<Widget>(menu).map(|widget| &mut widget.held_ticks);
    let repeat =
        held_ticks.and_then(|held_ticks| navigate::repeat(state.systems.get::<Controls>(), held_ticks, state.dt));
    for intent in navigate::intents(state.systems.get::<Controls>(), input).into_iter().chain(repeat) {
        let mut next = None;
        match (intent, layout.focused(&state.world)) {
            (Intent::Cancel, _) => return change_widget(state, menu, |_, _| vec![("cancelled", Value::Nil)]),
            (_, None) => {}
            (Intent::Accept, Some(focused)) => {
                return change_widget(state, focused.entity, |widget, _| activate(widget));
            }
            (Intent::Next { backwards }, Some(focused)) => next = navigate::next_in_order(layout, focused, backwards),
            (Intent::Move(direction), Some(focused)) => change_widget(state, focused.entity, |widget, _| {
                adjust(widget, focused, direction).unwrap_or_else(|| {
                    next = navigate::neighbour(layout, focused, direction);
                    Vec::new()
                })
            }),
        }
        next.inspect(|next| set_focus(&mut state.world, next.entity));
    }
}

/// `None` if the widget has no use for this direction, which then moves the focus.
fn adjust(widget: &mut Widget, placed: &Placed, direction: Vec2) -> Option<Vec<WidgetSignal>> {
    match widget.kind {
        WidgetKind::Slider if direction.x != 0.0 => {
            let stride = if widget.step > 0.0 { widget.step } else { (widget.max - widget.min) / 20.0 };
            Some(slide(widget, widget.value.clamp(widget.min, widget.max) + f64::from(direction.x) * stride))
        }
        WidgetKind::List if direction.y != 0.0 => {
            let row = marked_row(widget)?.checked_add_signed(direction.y as isize)?;
            (row < widget.items.len()).then(|| select(widget, placed, row))
        }
        _ => None,
    }
}

/// From 0. A list may have been given fewer items than it had.
pub(super) fn marked_row(list: &Widget) -> Option<usize> {
    list.selected.min(list.items.len()).checked_sub(1)
}

fn slide(slider: &mut Widget, to: f64) -> Vec<WidgetSignal> {
    let value = slider.snap(to);
    Vec::from_iter((std::mem::replace(&mut slider.value, value) != value).then(|| ("changed", value.to_value())))
}

fn select(list: &mut Widget, placed: &Placed, row: usize) -> Vec<WidgetSignal> {
    let rows = Rows::of(list, placed.area, placed.style.text_size);
    list.scroll = rows.shown.start.clamp((row + 1).saturating_sub(rows.room), row);
    let number = row + 1;
    Vec::from_iter((std::mem::replace(&mut list.selected, number) != number).then(|| ("changed", number.to_value())))
}

/// A click, or the key or button that accepts.
fn activate(widget: &mut Widget) -> Vec<WidgetSignal> {
    match (widget.kind, marked_row(widget)) {
        (WidgetKind::Button, _) => vec![("clicked", Value::Nil)],
        (WidgetKind::Toggle, _) => {
            widget.on = !widget.on;
            vec![("changed", widget.on.to_value())]
        }
        (WidgetKind::List, Some(row)) => {
            widget.items[row].on = widget.items[row].on.map(|on| !on);
            vec![("chosen", (row + 1).to_value())]
        }
        _ => Vec::new(),
    }
}
