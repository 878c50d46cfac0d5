//! What the pointer, its buttons and the wheel do to widgets.

use glam::Vec2;

use super::layout::{Layout, Placed};
use super::operate::{self, Interaction, Operator, scroll_to, select, slide};
use super::rows::Rows;
use super::widget::GUTTER;
use super::{Area, Widget, WidgetKind, cache};
use crate::core::data::Entity;
use crate::core::input::Player;
use crate::systems::input::Controls;

/// Units that the pointer moves before a click becomes a drag.
const DRAG_START: f32 = 6.0;
/// Units that a container scrolls for a notch of the wheel, or a press of a key.
pub(super) const SCROLL_STEP: f32 = 60.0;

/// A container's scroll bar for an axis, if it has one: its track, and its thumb.
pub(super) fn scroll_bar(placed: &Placed, axis: usize) -> Option<(Area, Area)> {
    let (area, overflow) = (placed.area, Some(placed.overflow[axis]).filter(|overflow| *overflow > 0.0)?);
    let along = |length: f32| Vec2::select(Vec2::AXES[axis].cmpeq(Vec2::ONE), Vec2::splat(length), Vec2::splat(GUTTER));
    let (track, length) = (area.align(along(area.size[axis]), Vec2::ONE), area.size[axis]);
    let thumb = (length * length / (length + overflow)).max(2.0 * GUTTER).min(length);
    Some((track, track.align(along(thumb), Vec2::splat(placed.scrolled[axis] / overflow))))
}

impl Operator<'_> {
    /// In units. A captured mouse points at nothing, and a player who never moved one has none.
    pub(super) fn pointed(&self, layout: &Layout) -> Option<Vec2> {
        let has_mouse = self.pointer != Vec2::ZERO || self.state.acting_player() == Player::FIRST;
        (has_mouse && !self.state.own::<Controls>().captured).then(|| self.pointer / layout.scale)
    }

    /// The pointer has moved.
    pub(super) fn point(&mut self) {
        let layout = self.layout();
        let Some(at) = self.pointed(&layout) else { return };
        self.now.by_pointer = true;
        if self.now.open.is_some() {
            return self.point_in_popup(&layout, at);
        }
        if let Some(gripped) = self.now.gripped.and_then(|entity| layout.find(entity)) {
            return self.drag(gripped, at);
        }
        let Some(under) = layout.under(at) else { return };
        // A mouse that is nudged must not end the typing.
        let is_typing = layout.focused(&self.state.world).is_some_and(|it| it.kind == WidgetKind::Field);
        if layout.menu.is_some() && !is_typing && under.kind != WidgetKind::Field {
            self.focus(under);
        } else if layout.menu.is_none() && self.state.world.get::<Widget>(under.entity).is_some_and(|it| !it.hovered) {
            self.mark_pointer();
            self.play_focus(under);
        }
        if under.kind == WidgetKind::List {
            self.point_in_list(under, at, 0.0, false);
        }
    }

    /// Returns whether the pointer is on a row.
    fn point_in_list(&mut self, placed: &Placed, at: Vec2, notches: f32, is_gripped: bool) -> bool {
        let mut row = None;
        self.change(placed, |list| {
            let (rows, count) = (|list: &Widget| Rows::of(list, placed.area, placed.style.text_size), list.items.len());
            list.scroll = rows(list).scrolled(count, notches, is_gripped.then_some(at));
            row = rows(list).row_at(at, count);
            row.map_or(Vec::new(), |row| select(list, row))
        });
        row.is_some()
    }

    /// The pointer is at a place with a click held on a widget.
    fn drag(&mut self, placed: &Placed, at: Vec2) {
        let is_draggable = self.state.world.get::<Widget>(placed.entity).is_some_and(|widget| widget.draggable);
        match placed.kind {
            WidgetKind::Slider => self.change(placed, |slider| {
                let track = slider.track(placed);
                let share = f64::from((at.x - track.position.x) / track.size.x.max(1.0));
                slide(slider, slider.min + share * (slider.max - slider.min))
            }),
            WidgetKind::List => _ = self.point_in_list(placed, at, 0.0, true),
            WidgetKind::Field => self.point_in_field(placed, at, true),
            WidgetKind::Scroll => {
                let bars = [1, 0].into_iter().filter_map(|axis| Some((axis, scroll_bar(placed, axis)?)));
                if let Some((axis, (track, thumb))) = { bars }.find(|(_, (track, _))| track.contains(self.now.grip)) {
                    let share = (at - track.position - thumb.size / 2.0) / (track.size - thumb.size).max(Vec2::ONE);
                    let mut to = placed.scrolled;
                    to[axis] = share[axis] * placed.overflow[axis];
                    scroll_to(self.state, placed, to);
                }
            }
            _ if is_draggable && at.distance(self.now.grip) > DRAG_START => self.now.dragged = Some(placed.entity),
            _ => {}
        }
    }

    /// Returns whether a widget took it.
    pub(super) fn press_button(&mut self, is_left: bool) -> bool {
        let layout = self.layout();
        let Some(at) = self.pointed(&layout) else { return false };
        let (hit, under) = (layout.hit(at), layout.under(at));
        if !is_left {
            return hit.is_some() || self.now.open.is_some();
        }
        (self.now.by_pointer, self.now.grip, self.now.dragged) = (true, at, None);
        if self.now.open.is_some() {
            self.click_in_popup(&layout, at);
            return true;
        }
        let field = layout.focused(&self.state.world).filter(|_| layout.menu.is_none());
        if let Some(field) = field.filter(|field| under.is_none_or(|under| under.entity != field.entity)) {
            operate::clear_focus(self.state, field.entity);
        }
        if let Some(under) = under.filter(|under| layout.menu.is_some() || under.kind == WidgetKind::Field) {
            self.focus(under);
        }
        let scroller = hit.filter(|hit| hit.kind == WidgetKind::Scroll && layout.is_in_front(hit));
        let can_grip = |it: &&Placed| {
            self.state.world.get::<Widget>(it.entity).is_some_and(|widget| widget.can_be_gripped(it, at))
        };
        let gripped = scroller.or(under.filter(can_grip));
        self.now.gripped = gripped.map(|placed| placed.entity);
        match gripped {
            Some(field) if field.kind == WidgetKind::Field => {
                self.point_in_field(field, at, self.holds(&super::keys::SHIFT))
            }
            Some(placed) => self.drag(placed, at),
            None => {}
        }
        hit.is_some()
    }

    pub(super) fn release_button(&mut self) {
        let (layout, gripped) = (self.layout(), self.now.gripped.take());
        let (at, dragged) = (self.pointed(&layout), self.now.dragged.take());
        let Some((at, under)) = at.and_then(|at| Some((at, layout.under(at)?))) else { return };
        match (dragged, under.kind) {
            (Some(dragged), _) => {
                let is_target =
                    |it: &&Placed| self.state.world.get::<Widget>(it.entity).is_some_and(|it| it.drop_target);
                self.put_down(dragged, layout.lineage(under).find(is_target));
            }
            _ if gripped != Some(under.entity) => {}
            (_, WidgetKind::Tabs) => self.change(under, |tabs| {
                let count = tabs.items.len();
                (0..count).find(|tab| under.tab(*tab, count).contains(at)).map_or(Vec::new(), |tab| select(tabs, tab))
            }),
            (_, WidgetKind::List) if !self.point_in_list(under, at, 0.0, true) => {}
            _ => self.activate(under),
        }
    }

    /// Returns whether a widget took it.
    pub(super) fn turn_wheel(&mut self, notches: Vec2) -> bool {
        let layout = self.layout();
        let Some(at) = self.pointed(&layout) else { return false };
        if self.now.open.is_some() {
            self.scroll_popup(&layout, at, notches.y);
            return true;
        }
        let Some(hit) = layout.hit(at) else { return false };
        let scrolls =
            |it: &&Placed| layout.is_in_front(it) && (it.kind == WidgetKind::List || it.overflow != Vec2::ZERO);
        match layout.lineage(hit).find(scrolls) {
            Some(list) if list.kind == WidgetKind::List => _ = self.point_in_list(list, at, notches.y, false),
            Some(scroller) => {
                // Most wheels have one axis, which then serves a container that has only the other.
                let by = if scroller.overflow.y > 0.0 {
                    notches * Vec2::new(1.0, -1.0)
                } else {
                    Vec2::X * (notches.x - notches.y)
                };
                scroll_to(self.state, scroller, scroller.scrolled + by * SCROLL_STEP);
            }
            None => {}
        }
        true
    }

    /// Brings each widget's `hovered` and `pressed` up to date.
    pub(super) fn mark_pointer(&mut self) {
        let layout = self.layout();
        let under = self.pointed(&layout).filter(|_| self.now.open.is_none()).and_then(|at| layout.under(at));
        let (hovered, players) = (under.map(|placed| placed.entity), self.state.players());
        self.now.hovered = hovered.filter(|_| players.len() > 1);
        let others = players.iter().filter(|it| **it != self.state.acting_player());
        let others =
            others.map(|player| self.state.of_player::<Interaction>(*player)).map(|it| [it.hovered, it.gripped]);
        let mut marks = Vec::from_iter(others.chain([[hovered, self.now.gripped]]));
        marks.sort_unstable();
        if cache::note_marks(self.state, &marks) {
            for (entity, widget) in self.state.world.query_mut::<(&Entity, &mut Widget)>() {
                [widget.hovered, widget.pressed] =
                    [0, 1].map(|which| marks.iter().any(|it| it[which] == Some(*entity)));
            }
        }
    }
}
