//! How far a captured mouse moves.
//!
//! A tablet, a virtual machine or a remote desktop reports where its pointer is, in the same events in which a mouse
//! reports how far it moved, and winit does not say which. Taken for a move, each would spin the view.

use glam::Vec2;

/// No mouse moves so far in one report. Tablets count to 32,767 or more.
const FARTHEST_MOVE: f32 = 4096.0;

/// How reports of places come to pixels.
#[derive(Clone, Copy)]
pub(super) enum Places {
    /// So many pixels to each of their units.
    Scaled(Vec2),
    /// Their units are unknown, so the system's pointer is followed, in a window at this place on the screen.
    OfPointer(Vec2),
}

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

    /// The movement since the last call.
    pub(super) fn take(&mut self, places: impl FnOnce() -> Places) -> Option<Vec2> {
        let moved = (!self.reports.is_empty()).then(|| self.sum(places()));
        self.reports.clear();
        self.places.drain(..self.places.len().saturating_sub(1));
        moved.filter(|moved| *moved != Vec2::ZERO)
    }

    fn sum(&mut self, places: Places) -> Vec2 {
        let (mut moves, mut between_places, mut has_places) = (Vec2::ZERO, Vec2::ZERO, false);
        for &raw in &self.reports {
            let is_pointer = |at: &Vec2| {
                matches!(places, Places::OfPointer(corner) if (corner + *at).abs_diff_eq(raw, 0.5))
                    && raw.min_element() > 0.0
            };
            let last = self.last_place.take();
            let follows_on = last.is_some_and(|last| last.distance(raw) < raw.length() / 2.0);
            if raw.min_element() >= 0.0
                && (raw.max_element() > FARTHEST_MOVE || follows_on || self.places.iter().skip(1).any(is_pointer))
            {
                between_places += raw - last.unwrap_or(raw);
                (self.last_place, has_places) = (Some(raw), true);
            } else {
                moves += raw;
            }
        }
        match places {
            Places::Scaled(pixels) => moves + between_places * pixels,
            Places::OfPointer(_) if !has_places => moves,
            Places::OfPointer(_) => self.places.last().map_or(Vec2::ZERO, |last| *last - self.places[0]),
        }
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
            motion.take(|| super::Places::OfPointer(vec2(0.0, 0.0)))
        };
        assert_eq!(frame(vec2(300.0, -2.0), vec2(100.0, 100.0)), Some(vec2(300.0, -2.0)));
        assert_eq!(frame(vec2(4200.0, 3000.0), vec2(105.0, 100.0)), Some(vec2(5.0, 0.0)));
        assert_eq!(frame(vec2(4000.0, 3000.0), vec2(101.0, 100.0)), Some(vec2(-4.0, 0.0)));
        assert_eq!(frame(vec2(7.0, 3.0), vec2(108.0, 103.0)), Some(vec2(7.0, 3.0)));
        [vec2(9000.0, 500.0), vec2(9100.0, 460.0)].into_iter().for_each(|raw| motion.report(raw, false));
        assert_eq!(motion.take(|| super::Places::Scaled(vec2(0.25, 0.5))), Some(vec2(25.0, -20.0)));
    }
}
