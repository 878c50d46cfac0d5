//! What the keyboard and gamepad do in a menu. These are controls and not actions, so that no rebinding can lock a
//! player out of the menu that would undo it. A menu may add actions of its own.

use glam::Vec2;

use super::layout::{Layout, Placed};
use super::operate::{Operator, reveal, scroll_to, select, slide};
use super::pointer::SCROLL_STEP;
use super::rows::Rows;
use super::widget::MenuActions;
use super::{Widget, WidgetKind};
use crate::core::data::{Diagnostic, Value};
use crate::core::input::Control;
use crate::systems::input::{Actions, Controls, InputMap};

const DIRECTIONS: [(Vec2, [&str; 3]); 4] = [
    (Vec2::NEG_Y, ["up", "pad_up", "left_stick_up"]),
    (Vec2::Y, ["down", "pad_down", "left_stick_down"]),
    (Vec2::NEG_X, ["left", "pad_left", "left_stick_left"]),
    (Vec2::X, ["right", "pad_right", "left_stick_right"]),
];
pub(super) const SHIFT: [&str; 2] = ["left_shift", "right_shift"];

/// Seconds until a held key repeats, and from one repeat to the next.
const DELAY: f64 = 0.4;
const INTERVAL: f64 = 0.08;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Intent {
    /// Right and down.
    Move(Vec2),
    Next,
    /// To the next tab, or with -1 to the one before.
    Turn(isize),
    Accept,
    Cancel,
}

impl Intent {
    pub(super) fn of(key: &str) -> Option<Intent> {
        match key {
            "enter" | "keypad_enter" | "space" | "pad_a" => Some(Intent::Accept),
            "escape" | "pad_b" => Some(Intent::Cancel),
            "tab" => Some(Intent::Next),
            "left_bumper" | "page_up" => Some(Intent::Turn(-1)),
            "right_bumper" | "page_down" => Some(Intent::Turn(1)),
            _ => DIRECTIONS.iter().find(|(_, names)| names.contains(&key)).map(|(way, _)| Intent::Move(*way)),
        }
    }
}

impl MenuActions {
    pub(super) fn all(&self) -> impl Iterator<Item = (&str, Intent)> {
        let moves =
            [&self.up, &self.down, &self.left, &self.right].into_iter().zip(DIRECTIONS.map(|it| Intent::Move(it.0)));
        let all = [(&self.accept, Intent::Accept), (&self.cancel, Intent::Cancel)].into_iter().chain(moves);
        all.filter(|(name, _)| !name.is_empty()).map(|(name, intent)| (&**name, intent))
    }
}

impl Operator<'_> {
    /// The intent of the first of the front menu's own actions that passes a test of its name and its keys.
    fn own_intent(&self, fits: impl Fn(&str, &[String]) -> bool) -> Option<Intent> {
        let own = self.state.world.get::<Widget>(self.layout().menu?)?.actions.clone()?;
        let map = InputMap::in_play(self.state);
        let actions = Actions::new(&map, self.state.own::<Controls>());
        let report = |error| self.state.assets.report(Diagnostic::warning(format!("widget.actions: {error}")));
        let found =
            own.all().find(|(name, _)| actions.check(name).map_err(report).is_ok_and(|it| fits(name, &it.names())));
        found.map(|(_, intent)| intent)
    }

    fn own_intent_of(&self, key: &str) -> Option<Intent> {
        self.own_intent(|_, keys| keys.iter().any(|it| it == key))
    }

    /// Only the keys that no player needs give way to the menu's own actions.
    fn intent_of(&self, key: &str) -> Option<Intent> {
        match Intent::of(key) {
            fixed @ (None | Some(Intent::Next | Intent::Turn(_))) => self.own_intent_of(key).or(fixed),
            fixed => fixed,
        }
    }

    fn repeats(&self, key: &str) -> bool {
        matches!(self.intent_of(key), Some(Intent::Move(_))) || ["backspace", "delete"].contains(&key)
    }

    /// For an action that a test presses by its name. Returns whether the game is not to hear of it.
    pub(super) fn press_action(&mut self, action: &str) -> bool {
        let (layout, intent) = (self.layout(), self.own_intent(|name, _| name == action));
        if let Some(intent) = intent.filter(|_| !self.is_finished && self.now.open.is_none()) {
            self.now.by_pointer = false;
            self.steer(&layout, layout.focused(&self.state.world), intent);
        }
        intent.is_some()
    }

    /// Returns whether the game is not to hear of it.
    pub(super) fn press_key(&mut self, key: Control) -> bool {
        let (layout, name) = (self.layout(), key.name());
        let focused = layout.focused(&self.state.world);
        let field = focused.filter(|placed| placed.kind == WidgetKind::Field);
        let is_typed = field.is_some() && key.is_of_keyboard();
        let intent = if is_typed { Intent::of(name) } else { self.intent_of(name) };
        let puts_back = self.now.dragged.is_some() && intent == Some(Intent::Cancel);
        let is_claimed = self.now.open.is_some() || puts_back || is_typed || self.own_intent_of(name).is_some();
        self.began_repeat |= self.repeats(name);
        if self.is_finished {
            return is_claimed;
        }
        if puts_back {
            (self.now.dragged, self.now.gripped) = (None, None);
        } else if self.now.open.is_some() && self.press_in_popup(&layout, key) {
            self.now.by_pointer = false;
        } else if field.is_some_and(|field| self.press_in_field(&layout, field, name)) {
            return true;
        } else if let Some(intent) =
            intent.filter(|it| layout.menu.is_some() || (field.is_some() && *it == Intent::Next))
        {
            self.now.by_pointer = false;
            self.steer(&layout, focused, intent);
        }
        is_claimed
    }

    /// Presses a held key again when that is due. One that was already held when the menu opened does not repeat.
    pub(super) fn repeat(&mut self) {
        let layout = self.layout();
        let owner = layout.menu.or(layout.focused(&self.state.world).map(|field| field.entity)).or(self.now.open);
        let (key, dt) = (self.held.iter().copied().find(|key| self.repeats(key)), self.state.dt);
        // The count is the menu's, and another player may be holding a key in it.
        let others_hold =
            |player| self.state.of_player::<Controls>(player).really_held().into_iter().any(|key| self.repeats(key));
        let mut others = self.state.players().into_iter().filter(|player| *player != self.state.acting_player());
        if key.is_none() && others.any(others_hold) {
            return;
        }
        let Some(Widget { held_ticks, .. }) = owner.and_then(|owner| self.state.world.get_mut::<Widget>(owner)) else {
            return;
        };
        let still_held = key.filter(|_| *held_ticks > 0);
        *held_ticks = if self.began_repeat { 1 } else { still_held.map_or(0, |_| held_ticks.saturating_add(1)) };
        let past_delay = held_ticks.checked_sub((DELAY / dt).ceil() as u32);
        if past_delay.is_some_and(|ticks| ticks.is_multiple_of((INTERVAL / dt).ceil() as u32)) {
            still_held.and_then(Control::named).into_iter().for_each(|key| _ = self.press_key(key));
        }
    }

    fn steer(&mut self, layout: &Layout, focused: Option<&Placed>, intent: Intent) {
        self.is_finished = matches!(intent, Intent::Accept | Intent::Cancel);
        let next = match (intent, focused) {
            (Intent::Cancel, _) => {
                let menu = layout.menu.and_then(|menu| layout.find(menu));
                return menu.into_iter().for_each(|menu| self.change(menu, |_| vec![("cancelled", Value::Nil)]));
            }
            (_, None) => None,
            (Intent::Accept, Some(focused)) => return self.accept(focused),
            (Intent::Next, Some(focused)) => next_in_order(layout, focused, self.holds(&SHIFT)),
            (Intent::Turn(way), Some(focused)) => {
                let is_tabs = |placed: &&Placed| placed.kind == WidgetKind::Tabs;
                let around = layout.lineage(focused).find(is_tabs);
                around.or_else(|| layout.live().find(is_tabs)).inspect(|tabs| self.turn(tabs, way));
                around
            }
            (Intent::Move(direction), Some(focused)) if self.adjust(focused, direction) => None,
            (Intent::Move(direction), Some(focused)) => neighbour(layout, focused, direction),
        };
        if let Some(next) = next {
            self.focus(next);
            reveal(self.state, layout, next);
        }
    }

    /// What can be carried is picked up, and is clicked by being put down in its own place.
    fn accept(&mut self, focused: &Placed) {
        match self.now.dragged.take() {
            Some(dragged) if dragged != focused.entity => self.put_down(dragged, Some(focused)),
            None if self.widget(focused.entity).draggable => self.now.dragged = Some(focused.entity),
            _ => self.activate(focused),
        }
    }

    fn turn(&mut self, tabs: &Placed, way: isize) {
        self.change(tabs, |tabs| match tabs.marked_row() {
            Some(tab) => select(tabs, (tab as isize + way).rem_euclid(tabs.items.len() as isize) as usize),
            None => Vec::new(),
        });
    }

    /// Returns whether the widget had a use for this direction. If not, it moves the focus.
    fn adjust(&mut self, placed: &Placed, direction: Vec2) -> bool {
        let mut is_used = true;
        match placed.kind {
            WidgetKind::Slider if direction.x != 0.0 => self.change(placed, |slider| {
                let stride = if slider.step > 0.0 { slider.step } else { (slider.max - slider.min) / 20.0 };
                slide(slider, slider.value.clamp(slider.min, slider.max) + f64::from(direction.x) * stride)
            }),
            WidgetKind::List if direction.y != 0.0 => self.change(placed, |list| {
                let row = list.marked_row().and_then(|row| row.checked_add_signed(direction.y as isize));
                let Some(row) = row.filter(|row| *row < list.items.len()) else {
                    is_used = false;
                    return Vec::new();
                };
                list.scroll = Rows::of(list, placed.area, placed.style.text_size).showing(row);
                select(list, row)
            }),
            WidgetKind::Tabs if direction.x != 0.0 => self.turn(placed, direction.x as isize),
            WidgetKind::Scroll => {
                is_used = scroll_to(self.state, placed, placed.scrolled + direction * SCROLL_STEP) != placed.scrolled;
            }
            _ => is_used = false,
        }
        is_used
    }
}

/// The nearest widget that lies in a direction, and first among those that scroll with it. Up and down go round at
/// the ends.
fn neighbour<'a>(layout: &'a Layout, from: &Placed, direction: Vec2) -> Option<&'a Placed> {
    let ((along, across), start) = (if direction.x == 0.0 { (1, 0) } else { (0, 1) }, from.control());
    // The empty room between the two, on each axis; below 0 where they overlap.
    let apart = |to: &Placed| (to.control().position - start.end()).max(start.position - to.control().end());
    let ahead = |to: &Placed| (to.control().center() - start.center()).dot(direction);
    let scrolls_along = |to: &Placed| from.scroller.is_some() && to.scroller == from.scroller;
    let shows = |to: &Placed| layout.clip(to).is_none_or(|clip| clip.contains(to.control().center()));
    let others = layout.live().filter(|to| apart(to)[along] > -0.5 && (scrolls_along(to) || shows(to)));
    // One that only touches a corner is further than one that is in line.
    let cost = |to: &Placed| apart(to)[along].copysign(ahead(to)) + 2.0 * (apart(to)[across] + 0.5).max(0.0);
    let cheapest = |a: &&Placed, b: &&Placed| cost(a).total_cmp(&cost(b));
    let onward = others.clone().filter(|to| ahead(to) > 0.0);
    let next = onward.clone().filter(|to| scrolls_along(to)).min_by(cheapest).or_else(|| onward.min_by(cheapest));
    next.or_else(|| others.filter(|_| along == 1).min_by(cheapest))
}

/// The widget after this one in the order of the layout, or the one before it. Outside a menu, that is a field.
fn next_in_order<'a>(layout: &'a Layout, from: &Placed, backwards: bool) -> Option<&'a Placed> {
    let live = Vec::from_iter(layout.live().filter(|it| layout.menu.is_some() || it.kind == WidgetKind::Field));
    let index = live.iter().position(|it| it.entity == from.entity)?;
    Some(live[(index + if backwards { live.len() - 1 } else { 1 }) % live.len()])
}
