//! Works the widgets from one tick's input, in the order that it came, and tells scripts what came of it. It runs
//! before the controls take that input in, and claims what is not for the game.

use std::collections::BTreeSet;
use std::rc::Rc;

use glam::Vec2;

use super::layout::{Layout, Placed};
use super::{Widget, WidgetKind, cache};
use crate::core::asset::Ref;
use crate::core::data::{Data, Entity, Value};
use crate::core::input::{Change, Control, Input, Player};
use crate::core::state::{Event, PerPlayer, Signal, State};
use crate::core::world::{Node, Scripted, World};
use crate::systems::input::{Claims, Controls, HELD};
use crate::systems::sound::{self, Clip, Group, PlayOptions};

/// Seconds of rest until a tooltip shows.
const TOOLTIP_DELAY: f64 = 0.5;

crate::record! {
    /// What the player is in the middle of.
    pub(super) struct Interaction {
        /// The widget that a click began on, while it is held.
        gripped: Option<Entity> = None,
        /// The widget that the pointer is on, while there are several players.
        hovered: Option<Entity> = None,
        /// Where the click began, in units.
        grip: Vec2 = Vec2::ZERO,
        /// The widget that is being carried.
        dragged: Option<Entity> = None,
        /// The drop-down that is open, or the field whose keyboard is.
        open: Option<Entity> = None,
        /// The row or the key that is marked there, from 0.
        marked: usize = 0,
        /// Whether that keyboard types capitals.
        capitals: bool = false,
        /// Whether the pointer was used later than the keys.
        by_pointer: bool = false,
        /// The widget whose tooltip is due, and for how many more ticks it waits.
        resting: Option<Entity> = None,
        tooltip_wait: u32 = 0,
        /// Whether a field has turned typing on.
        is_typing: bool = false,
    }
}

impl PerPlayer for Interaction {
    const OTHERS: &'static str = "interface of others";
}

/// A signal's name, and the `value` of its data.
pub(super) type WidgetSignal = (&'static str, Value);

pub(super) struct Operator<'a> {
    pub state: &'a mut State,
    pub now: Interaction,
    /// The keys and buttons that are down, whether or not the game knows.
    pub held: BTreeSet<&'static str>,
    /// In logical pixels.
    pub pointer: Vec2,
    /// A direction, or a key that deletes, went down in this tick.
    pub began_repeat: bool,
    /// Presses that follow an accept or a cancel are dropped: they were meant for whatever that brings up.
    pub is_finished: bool,
}

pub(super) fn step(state: &mut State, input: &Input) {
    let is_click = |change: &Change| match change {
        Change::Press(control) => control.is_of_mouse(),
        other => matches!(other, Change::Wheel(_)),
    };
    let now = std::mem::take(state.own_mut::<Interaction>());
    if state.roster().seat_of(state.acting_player()).is_none() {
        return;
    }
    if cache::is_passive(state) && !now.is_typing && !input.changes().iter().any(is_click) {
        return;
    }
    let controls = state.own_mut::<Controls>();
    controls.take_window_size(input);
    let (held, pointer) = (controls.really_held(), controls.pointer);
    let mut operator = Operator { state, now, held, pointer, began_repeat: false, is_finished: false };
    operator.drop_stale();
    let is_modal = operator.layout().is_modal;
    let changes = input.changes().iter().map(|change| operator.take(change) || is_modal).collect();
    operator.repeat();
    operator.mark_pointer();
    operator.rest();
    operator.follow_caret();
    let Operator { state, now, .. } = operator;
    *state.own_mut() = if cache::is_passive(state) { Interaction::default() } else { now };
    Claims { changes, all: is_modal }.make(state);
}

/// To the nearest entity at or above the widget that has a behaviour or, if there is none, to everyone.
pub(super) fn send(state: &mut State, entity: Entity, (signal, value): WidgetSignal) {
    let to = state.world.lineage(entity).find(|it| state.world.has::<Scripted>(*it));
    let name = state.world.get::<Node>(entity).map(|node| node.name.clone()).unwrap_or_default();
    let data =
        Value::table([("name", name.to_value()), ("value", value), ("player", state.acting_player().to_value())]);
    state.events.push(Event::Signal(Signal { name: signal.to_owned(), to, from: Some(entity) }, data));
}

/// The only player who sees a widget, if it is not for all.
pub(super) fn player_of(world: &World, entity: Entity) -> Option<Player> {
    world.lineage(entity).find_map(|it| world.get::<Widget>(it)?.player)
}

/// Takes the mark from the others of its menu alone, so that a menu behind finds its focus again.
pub(super) fn set_focus(state: &mut State, entity: Entity) -> bool {
    let world = &mut state.world;
    if world.get::<Widget>(entity).is_some_and(|widget| widget.focused) {
        return false;
    }
    let menu_of = |entity| world.lineage(entity).find(|it| world.get::<Widget>(*it).is_some_and(|it| it.is_menu()));
    let group_of = |entity| (menu_of(entity), player_of(world, entity));
    let mut changed = vec![entity];
    for (other, widget) in world.query::<(&Entity, &Widget)>().iter() {
        changed.extend((widget.focused && group_of(*other) == group_of(entity)).then_some(*other));
    }
    for other in changed {
        if let Some(widget) = world.get_mut::<Widget>(other) {
            (widget.focused, widget.caret, widget.selection) = (other == entity, None, None);
        }
    }
    cache::forget_focus(state);
    true
}

pub(super) fn clear_focus(state: &mut State, entity: Entity) {
    state.world.get_mut::<Widget>(entity).into_iter().for_each(|widget| widget.focused = false);
    cache::forget_focus(state);
}

/// Scrolls its containers until it shows.
pub(super) fn reveal(state: &mut State, layout: &Layout, placed: &Placed) {
    let mut area = placed.control();
    for scroller in layout.scrollers(placed) {
        let by = (area.end() - scroller.area.end()).max(Vec2::ZERO).min(area.position - scroller.area.position);
        area.position -= scroll_to(state, scroller, scroller.scrolled + by) - scroller.scrolled;
    }
}

/// Returns how far it has then scrolled.
pub(super) fn scroll_to(state: &mut State, scroller: &Placed, to: Vec2) -> Vec2 {
    let to = if to.is_finite() { to.clamp(Vec2::ZERO, scroller.overflow) } else { scroller.scrolled };
    if let Some(widget) = state.world.get_mut::<Widget>(scroller.entity).filter(|_| to != scroller.scrolled) {
        widget.scrolled = to.min(Vec2::splat(1e9));
        cache::forget(state);
    }
    to
}

impl Operator<'_> {
    pub(super) fn layout(&self) -> Rc<Layout> {
        cache::layout(self.state)
    }

    pub(super) fn widget(&self, entity: Entity) -> Widget {
        self.state.world.get::<Widget>(entity).map(|widget| Widget::clone(&widget)).unwrap_or_default()
    }

    pub(super) fn holds(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.held.contains(name))
    }

    /// Lets go of the widgets that scripts have hidden, disabled or despawned.
    fn drop_stale(&mut self) {
        let layout = self.layout();
        let Interaction { gripped, dragged, open, .. } = &mut self.now;
        for entity in [gripped, open] {
            *entity = entity.filter(|entity| layout.find(*entity).is_some_and(|it| layout.is_in_front(it)));
        }
        // What is carried may go out of sight, as when the player turns to another tab.
        *dragged = dragged.filter(|entity| self.state.world.get::<Widget>(*entity).is_some_and(|it| it.draggable));
        if let Some(focused) = layout.focused(&self.state.world) {
            set_focus(self.state, focused.entity);
        }
    }

    /// Returns whether the game is not to hear of it.
    fn take(&mut self, change: &Change) -> bool {
        let (control, is_down): (Control, bool) = match *change {
            Change::Press(control) => (control, true),
            Change::Release(control) => (control, false),
            Change::Level(control, level) => (control, level >= HELD),
            Change::Pointer(at) if at.is_finite() => {
                self.pointer = at;
                self.point();
                return false;
            }
            Change::Action(ref name, level) => return level >= HELD && self.press_action(name),
            Change::Wheel(notches) => return notches.is_finite() && self.turn_wheel(notches),
            Change::Text(ref text) | Change::Paste(ref text) => return self.type_in(text),
            Change::FocusLost => {
                // The button is let go too, which is no click.
                (self.held, self.now.gripped, self.now.dragged) = Default::default();
                return false;
            }
            _ => return false,
        };
        let name = control.name();
        match (is_down, if is_down { self.held.insert(name) } else { self.held.remove(name) }) {
            (true, true) if control.is_of_mouse() => self.press_button(name == "mouse_left"),
            (true, true) => self.press_key(control),
            (false, true) if name == "mouse_left" => {
                self.release_button();
                false
            }
            _ => self.now.open.is_some(),
        }
    }

    /// Changes a widget, and sends the signals that this gives.
    pub(super) fn change(&mut self, placed: &Placed, change: impl FnOnce(&mut Widget) -> Vec<WidgetSignal>) {
        let sounds = &placed.style.theme.sounds;
        for (signal, value) in self.state.world.get_mut::<Widget>(placed.entity).map(change).unwrap_or_default() {
            send(self.state, placed.entity, (signal, value));
            self.play(match signal {
                "changed" => &sounds.change,
                "cancelled" => &sounds.cancel,
                _ => &sounds.accept,
            });
            if placed.kind == WidgetKind::Tabs {
                cache::forget(self.state);
            }
        }
    }

    fn play(&mut self, clip: &Option<Ref<Clip>>) {
        let options = PlayOptions { group: Group::Interface, ..PlayOptions::default() };
        self.state.queue_mut().extend(clip.clone().map(|clip| sound::Command::Play { clip, options, source: None }));
    }

    /// For the player's own move.
    pub(super) fn focus(&mut self, placed: &Placed) {
        if set_focus(self.state, placed.entity) {
            self.play_focus(placed);
        }
    }

    pub(super) fn play_focus(&mut self, placed: &Placed) {
        self.play(&placed.style.theme.sounds.focus);
    }

    /// A click, or the key or button that accepts.
    pub(super) fn activate(&mut self, placed: &Placed) {
        if placed.kind == WidgetKind::Dropdown {
            return self.open(placed);
        }
        self.change(placed, |widget| match (widget.kind, widget.marked_row()) {
            (WidgetKind::Button | WidgetKind::Panel, _) => vec![("clicked", Value::Nil)],
            (WidgetKind::Toggle, _) => {
                widget.on = !widget.on;
                vec![("changed", widget.on.to_value())]
            }
            (WidgetKind::List, Some(row)) => {
                widget.items[row].on = widget.items[row].on.map(|on| !on);
                vec![("chosen", (row + 1).to_value())]
            }
            _ => Vec::new(),
        });
    }

    /// Puts what is carried on a widget, or back.
    pub(super) fn put_down(&mut self, dragged: Entity, on: Option<&Placed>) {
        if let Some(target) = on.filter(|target| target.entity != dragged) {
            self.change(target, |it| Vec::from_iter(it.drop_target.then_some(("dropped", Value::Entity(dragged)))));
        }
    }

    /// Counts down to the tooltip of what the pointer or the focus is on.
    fn rest(&mut self) {
        let (layout, world) = (self.layout(), &self.state.world);
        let on = if self.now.by_pointer {
            self.pointed(&layout).and_then(|at| layout.hit(at))
        } else {
            layout.focused(world)
        };
        let is_busy = self.now.gripped.or(self.now.dragged).or(self.now.open).is_some();
        let has_tooltip = |it: &&Placed| !it.labels.tooltip.is_empty();
        let resting =
            on.filter(|it| !is_busy && it.menu == layout.menu).and_then(|on| layout.lineage(on).find(has_tooltip));
        self.now.tooltip_wait = match resting.map(|placed| placed.entity) {
            resting if resting == self.now.resting => self.now.tooltip_wait.saturating_sub(1),
            _ => resting.map_or(0, |_| (TOOLTIP_DELAY / self.state.dt) as u32),
        };
        self.now.resting = resting.map(|placed| placed.entity);
    }
}

pub(super) fn slide(slider: &mut Widget, to: f64) -> Vec<WidgetSignal> {
    let value = slider.snap(to);
    Vec::from_iter((std::mem::replace(&mut slider.value, value) != value).then(|| ("changed", value.to_value())))
}

/// `index` is from 0.
pub(super) fn select(widget: &mut Widget, index: usize) -> Vec<WidgetSignal> {
    let number = index + 1;
    Vec::from_iter((std::mem::replace(&mut widget.selected, number) != number).then(|| ("changed", number.to_value())))
}
