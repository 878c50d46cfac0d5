//! The bar along the bottom while the game is paused or repeating, and the keys and mouse that move along it.

use glam::Vec2;

use super::style::{self, ACCENT, CODE, DIM, PADDING, PANEL, PLAIN};
use crate::app::game::Game;
use crate::core::input::Input;
use crate::systems::overlay::Overlay;

const HEIGHT: f32 = 76.0;
const BAR_HEIGHT: f32 = 10.0;

#[derive(Default)]
pub(crate) struct Scrubber {
    pub is_paused: bool,
    /// Where a loop is to begin.
    mark: Option<u64>,
    /// The tick to show. Seeking waits for the frame, so that a quick drag seeks once a frame.
    wanted: Option<u64>,
    is_dragging: bool,
    pointer: Vec2,
    screen: Vec2,
}

impl Scrubber {
    fn position(&self, game: &Game) -> u64 {
        self.wanted.unwrap_or(game.simulation().state().tick)
    }

    pub(crate) fn toggle_pause(&mut self, game: &mut Game) {
        self.catch_up(game);
        (self.is_paused, self.is_dragging) = (!self.is_paused, false);
    }

    /// Pauses, and goes a number of ticks back or on. Past the newest tick, it runs one.
    pub(crate) fn step(&mut self, game: &mut Game, ticks: i64) {
        let Some(range) = game.history().map(|history| history.range()) else { return };
        let (from, was_paused) = (self.position(game), std::mem::replace(&mut self.is_paused, true));
        if ticks > 0 && from >= *range.end() {
            self.catch_up(game);
            was_paused.then(|| game.tick(Input::default()));
        } else {
            self.wanted = Some(from.saturating_add_signed(ticks).clamp(*range.start(), *range.end()));
        }
    }

    /// The first press marks one end of a stretch, the second the other, and a third ends the loop.
    pub(crate) fn mark(&mut self, game: &mut Game) {
        self.catch_up(game);
        let now = self.position(game);
        match self.mark.take() {
            _ if game.timeline().looping().is_some() => game.stop_repeating(),
            Some(mark) if mark != now => {
                game.loop_between(mark.min(now), mark.max(now));
                self.is_paused = false;
            }
            Some(_) => {}
            None => self.mark = Some(now),
        }
    }

    pub(crate) fn point(&mut self, game: &Game, at: Vec2) {
        self.pointer = at;
        if let Some(range) = game.history().map(|history| history.range()).filter(|_| self.is_dragging) {
            let along = ((at.x - PADDING) / (self.screen.x - 2.0 * PADDING)).clamp(0.0, 1.0);
            self.wanted = Some(range.start() + ((range.end() - range.start()) as f32 * along).round() as u64);
        }
    }

    pub(crate) fn click(&mut self, game: &Game, is_down: bool) {
        self.is_dragging = is_down && self.is_paused && self.pointer.y >= self.screen.y - HEIGHT;
        self.point(game, self.pointer);
    }

    pub(crate) fn catch_up(&mut self, game: &mut Game) {
        if let Some(tick) = self.wanted.take().filter(|tick| *tick != game.simulation().state().tick) {
            game.seek(tick);
        }
    }

    pub(crate) fn draw(&mut self, game: &Game, overlay: &mut Overlay, screen: Vec2) {
        self.screen = screen;
        let is_shown = self.is_paused || self.mark.is_some() || game.timeline().is_repeating();
        let Some(history) = game.history().filter(|_| is_shown) else { return };
        let (now, looping) = (self.position(game), game.timeline().looping());
        let (first, last) = (*history.range().start(), looping.map_or(0, |(_, to)| to).max(*history.range().end()));
        let top = screen.y - HEIGHT;
        overlay.rect(Vec2::new(0.0, top), Vec2::new(screen.x, HEIGHT), PANEL);

        let x = |tick: u64| {
            PADDING + (screen.x - 2.0 * PADDING) * tick.saturating_sub(first) as f32 / (last - first).max(1) as f32
        };
        let mut span = |from: f32, to: f32, reach: f32, color| {
            let corner = Vec2::new(from, top + (HEIGHT - BAR_HEIGHT) / 2.0 - reach);
            overlay.rect(corner, Vec2::new(to - from, BAR_HEIGHT + 2.0 * reach), color);
        };
        span(x(first), screen.x - PADDING, 0.0, DIM.with_alpha(0.25));
        span(x(first), x(now), 0.0, DIM.with_alpha(0.6));
        if let Some((from, to)) = looping.or(self.mark.map(|mark| (mark.min(now), mark.max(now)))) {
            span(x(from) - 1.0, x(to) + 1.0, 0.0, ACCENT.with_alpha(0.7));
        }
        history.reloads().into_iter().for_each(|tick| span(x(tick) - 1.0, x(tick) + 1.0, 2.0, CODE));
        span(x(now) - 1.5, x(now) + 1.5, 4.0, PLAIN);

        let (status, keys) = match looping {
            _ if self.is_paused => ("paused", "F6 play   F7/F8 step (Shift: a second), or drag   F9 mark a loop"),
            Some(_) => ("looping", "edit and save to tune this stretch   F9 play on from here   F6 pause"),
            None if self.mark.is_some() => ("marked", "F9 loop from the mark to here   F6 pause"),
            None => ("playing recorded input", "press any key to take over   F6 pause"),
        };
        let behind = (last - now.min(last)) as f64 * game.simulation().state().dt;
        overlay.text(
            Vec2::new(PADDING, top + 7.0),
            &format!("{status}   tick {now}   {behind:.2} s back"),
            style::TEXT_SIZE,
            ACCENT,
        );
        overlay.text(Vec2::new(PADDING, screen.y - 6.0 - style::cell().y), keys, style::TEXT_SIZE, DIM);
    }
}
