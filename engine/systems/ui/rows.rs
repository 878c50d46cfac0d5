//! Where the rows of a list or an open drop-down lie.

use std::ops::Range;

use glam::Vec2;

use super::widget::GUTTER;
use super::{Area, Widget, WidgetKind};

/// A list's rows. It scrolls by whole ones, so none is ever cut.
pub(super) struct Rows {
    inner: Area,
    height: f32,
    /// How many have room.
    pub room: usize,
    /// The indices of those that show.
    pub shown: Range<usize>,
}

impl Rows {
    /// Round the rows of an open drop-down.
    pub(crate) const MARGIN: f32 = 6.0;

    pub(crate) fn height(text_size: f32) -> f32 {
        text_size * 2.0
    }

    pub(crate) fn of(list: &Widget, area: Area, text_size: f32) -> Rows {
        let (inner, height) = (
            area.inset(if list.kind == WidgetKind::List { list.padding() } else { Vec2::splat(Rows::MARGIN) }),
            Rows::height(text_size),
        );
        let room = ((inner.size.y / height + 0.01) as usize).max(1);
        let first = list.scroll.min(list.items.len().saturating_sub(room));
        Rows { inner, height, room, shown: first..list.items.len().min(first + room) }
    }

    /// Where the scroll bar's thumb may be, if not all of `count` rows show.
    pub(crate) fn gutter(&self, count: usize) -> Option<Area> {
        (count > self.room).then(|| self.inner.align(Vec2::new(GUTTER, self.inner.size.y), Vec2::X))
    }

    pub(crate) fn area(&self, index: usize, count: usize) -> Area {
        let width = self.inner.size.x - self.gutter(count).map_or(0.0, |gutter| gutter.size.x);
        let down = (index - self.shown.start) as f32 * self.height;
        Area { position: self.inner.position + Vec2::Y * down, size: Vec2::new(width, self.height) }
    }

    pub(crate) fn row_at(&self, point: Vec2, count: usize) -> Option<usize> {
        self.shown.clone().find(|row| self.area(*row, count).contains(point))
    }

    /// The `scroll` that shows a row.
    pub(crate) fn showing(&self, row: usize) -> usize {
        self.shown.start.clamp((row + 1).saturating_sub(self.room), row)
    }

    /// The `scroll` after notches of the wheel, or with the scroll bar held at `grip`.
    pub(crate) fn scrolled(&self, count: usize, notches: f32, grip: Option<Vec2>) -> usize {
        let first = match grip.zip(self.gutter(count)).filter(|(at, gutter)| at.x >= gutter.position.x) {
            Some((at, gutter)) => (at.y - gutter.position.y) / gutter.size.y * count as f32 - self.room as f32 / 2.0,
            None => self.shown.start as f32 - notches.abs().ceil().copysign(notches),
        };
        (first.round() as usize).min(count.saturating_sub(self.room))
    }
}
