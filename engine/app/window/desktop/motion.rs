//! How far a captured mouse moves.
//!
//! A tablet, a virtual machine or a remote desktop reports where its pointer is, in the same events in which a mouse
//! reports how far it moved, and winit does not say which. Taken for a move, each would spin the view.

use glam::Vec2;

/// No mouse moves so far in one report. Tablets count to 32,767 or more.
const FARTHEST_MOVE: f32 = 4096.0;

#[derive(Default)]
pub(super) struct Motion {
    reports: Vec<Vec2>,
    /// Where the system's pointer has been in the window since the last frame, and where it was then.
    places: Vec<Vec2>,
    /// The last report, if it was of a place.
    last_place: Option<Vec2>,
    /// The last report, if its echo is yet to come.
    unanswered: Option<Vec2>,
}

impl Motion {
    /// X11 `echoes`: it sends each report to the window that has the pointer, and again to all that listen.
    pub(super) fn report(&mut self, raw: Vec2, echoes: bool) {
        if self.unanswered.take() != Some(raw) {
            self.unanswered = echoes.then_some(raw);
            self.reports.push(raw);
        }
    }

    pub(super) fn point(&mut self, at: Vec2) {
        self.places.push(at);
    }

    /// The movement since the last call. `corner` gives the window's place on the screen.
    pub(super) fn take(&mut self, corner: impl FnOnce() -> Option<Vec2>) -> Option<Vec2> {
        let corner = (!self.reports.is_empty()).then(corner).flatten().unwrap_or_default();
        let mut has_places = false;
        for &raw in &self.reports {
            let is_pointer = |at: &Vec2| (corner + *at).abs_diff_eq(raw, 0.5) && raw.min_element() > 0.0;
            let follows_on = self.last_place.is_some_and(|last| last.distance(raw) < raw.length() / 2.0);
            let is_place = raw.min_element() >= 0.0
                && (raw.max_element() > FARTHEST_MOVE || follows_on || self.places.iter().skip(1).any(is_pointer));
            self.last_place = is_place.then_some(raw);
            has_places |= is_place;
        }
        let moved = match (self.places.first(), self.places.last()) {
            (Some(first), Some(last)) if has_places => *last - *first,
            _ if has_places => Vec2::ZERO,
            _ => self.reports.iter().sum(),
        };
        self.reports.clear();
        self.places.drain(..self.places.len().saturating_sub(1));
        Some(moved).filter(|moved| *moved != Vec2::ZERO)
    }
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    #[test]
    fn a_tablet_turns_the_view_by_how_far_its_pointer_moves() {
        let mut motion = super::Motion::default();
        let mut frame = |raw, pointer| {
            motion.report(raw, false);
            motion.point(pointer);
            motion.take(|| None)
        };
        assert_eq!(frame(vec2(300.0, -2.0), vec2(100.0, 100.0)), Some(vec2(300.0, -2.0)));
        assert_eq!(frame(vec2(4200.0, 3000.0), vec2(105.0, 100.0)), Some(vec2(5.0, 0.0)));
        assert_eq!(frame(vec2(4000.0, 3000.0), vec2(101.0, 100.0)), Some(vec2(-4.0, 0.0)));
        assert_eq!(frame(vec2(7.0, 3.0), vec2(108.0, 103.0)), Some(vec2(7.0, 3.0)));
    }
}
