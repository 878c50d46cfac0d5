//! The console: the log, a line of Lua, and what each mod and behaviour costs.

use std::collections::BTreeMap;

use glam::Vec2;

use super::style::{self, ACCENT, CODE, DIM, ERROR, Line, PADDING, PANEL, PLAIN};
use crate::app::game::{Entry, Game};
use crate::script::{Cost, LoopReport};
use crate::systems::overlay::Overlay;

/// The width of the table of costs, in characters.
const COSTS_COLUMNS: usize = 40;
const PAGE: usize = 8;
/// Of the names that could complete a line.
const MAX_LISTED: usize = 100;

#[derive(Default)]
pub(crate) struct Console {
    pub is_open: bool,
    line: Vec<char>,
    cursor: usize,
    entered: Vec<String>,
    /// How far back among the entered lines the arrow keys have gone.
    recalled: usize,
    /// How many rows of the log lie below the panel.
    scrolled: usize,
}

impl Console {
    pub(crate) fn type_in(&mut self, character: char) {
        self.line.insert(self.cursor, character);
        self.cursor += 1;
    }

    pub(crate) fn press(&mut self, key: &str, game: &mut Game) {
        match key {
            "escape" => self.is_open = false,
            "enter" => self.enter(game),
            "tab" => self.complete(game),
            "backspace" if self.cursor > 0 => {
                self.cursor -= 1;
                self.line.remove(self.cursor);
            }
            "delete" if self.cursor < self.line.len() => _ = self.line.remove(self.cursor),
            "left" => self.cursor = self.cursor.saturating_sub(1),
            "right" => self.cursor = self.line.len().min(self.cursor + 1),
            "home" => self.cursor = 0,
            "end" => self.cursor = self.line.len(),
            "up" => self.recall(self.entered.len().min(self.recalled + 1)),
            "down" => self.recall(self.recalled.saturating_sub(1)),
            "page_up" => self.scrolled += PAGE,
            "page_down" => self.scrolled = self.scrolled.saturating_sub(PAGE),
            _ => {}
        }
    }

    /// Types as much as all the names that fit have in common. If that is nothing, it lists them.
    fn complete(&mut self, game: &mut Game) {
        let (typed, names) = game.complete(&String::from_iter(&self.line[..self.cursor]));
        let (Some(first), Some(last)) = (names.first(), names.last()) else { return };
        let shared = first.chars().zip(last.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a);
        let rest = String::from_iter(shared.skip(typed));
        rest.chars().for_each(|character| self.type_in(character));
        if rest.is_empty() && names.len() > 1 {
            game.log.note(names[..names.len().min(MAX_LISTED)].join("  "));
            self.scrolled = 0;
        }
    }

    fn recall(&mut self, back: usize) {
        self.line = self.entered.get(self.entered.len() - back).map(|line| line.chars().collect()).unwrap_or_default();
        (self.recalled, self.cursor) = (back, self.line.len());
    }

    fn enter(&mut self, game: &mut Game) {
        let line: String = self.line.iter().collect();
        if !line.trim().is_empty() {
            game.log.note(format!("> {line}"));
            match game.evaluate(&line) {
                Ok(values) if values.is_empty() => {}
                Ok(values) => game.log.note(values),
                Err(error) => game.log.note(format!("! {error}")),
            }
            self.entered.push(line);
        }
        self.scrolled = 0;
        self.recall(0);
    }

    /// The rows in view, from the top down. Scrolling stops with the oldest at the top.
    fn page<T>(&mut self, newest_first: impl Iterator<Item = T>, rows: usize) -> Vec<T> {
        let reached: Vec<T> = newest_first.take(self.scrolled + rows).collect();
        self.scrolled = reached.len().saturating_sub(rows);
        reached.into_iter().skip(self.scrolled).rev().collect()
    }

    pub(crate) fn draw(&mut self, game: &Game, overlay: &mut Overlay, screen: Vec2) {
        let cell = style::cell();
        let rows = ((screen.y * 0.55 / cell.y) as usize).max(3);
        let height = rows as f32 * cell.y + 2.0 * PADDING;
        overlay.rect(Vec2::ZERO, Vec2::new(screen.x, height), PANEL);
        overlay.rect(Vec2::new(0.0, height), Vec2::new(screen.x, 1.0), ACCENT);

        let mut columns = style::columns(screen.x);
        if columns >= 2 * COSTS_COLUMNS {
            columns -= COSTS_COLUMNS + 2;
            let mut costs = cost_lines(game.simulation().costs());
            let loops = loop_lines(game.simulation().loops());
            costs.truncate(rows - loops.len().min(rows / 2));
            costs.extend(loops);
            let left = screen.x - PADDING - COSTS_COLUMNS as f32 * cell.x;
            overlay.rect(
                Vec2::new(left - cell.x, PADDING),
                Vec2::new(1.0, height - 2.0 * PADDING),
                DIM.with_alpha(0.4),
            );
            style::write_lines(overlay, Vec2::new(left, PADDING), &costs[..costs.len().min(rows)]);
        }

        let newest_first = game.log.entries().iter().rev().flat_map(|entry| {
            let lines = match entry {
                Entry::Printed(line) => style::wrap(line, PLAIN, columns),
                Entry::Note(text) => style::wrap(text, if text.starts_with("! ") { ERROR } else { DIM }, columns),
                Entry::Diagnostic(it) => {
                    style::wrap(&it.to_string(), if it.is_error() { ERROR } else { ACCENT }, columns)
                }
            };
            lines.into_iter().rev()
        });
        let mut lines = self.page(newest_first, rows - 1);
        let first = self.cursor.saturating_sub(columns - 3);
        lines.push((format!("> {}", self.line[first..].iter().take(columns - 2).collect::<String>()), CODE));
        style::write_lines(overlay, Vec2::new(PADDING, height - PADDING - lines.len() as f32 * cell.y), &lines);
        let caret = Vec2::new(PADDING + (self.cursor - first + 2) as f32 * cell.x, height - PADDING - cell.y);
        overlay.rect(caret, Vec2::new(1.5, cell.y), ACCENT);
    }
}

/// Each pack's total, then its behaviours, the most expensive first.
fn cost_lines(mut costs: Vec<Cost>) -> Vec<Line> {
    costs.sort_by(|a, b| b.milliseconds.total_cmp(&a.milliseconds));
    let mut packs: BTreeMap<&str, Vec<&Cost>> = BTreeMap::new();
    costs.iter().for_each(|cost| packs.entry(&cost.pack).or_default().push(cost));
    let row =
        |name: &str, milliseconds: f64, bytes: usize| format!("{name:<23.23}{milliseconds:>8.3}{:>9}", bytes >> 10);
    let mut lines = vec![(format!("{:<23}{:>8}{:>9}", "scripts", "ms/tick", "kB"), DIM)];
    for (pack, costs) in packs {
        lines.push((
            row(pack, costs.iter().map(|it| it.milliseconds).sum(), costs.iter().map(|it| it.bytes).sum()),
            ACCENT,
        ));
        lines.extend(costs.iter().map(|it| (row(&format!("  {}", it.behaviour), it.milliseconds, it.bytes), PLAIN)));
    }
    lines
}

/// Each loop over a crowd, the largest first, with the line that keeps it in Luau.
fn loop_lines(mut loops: Vec<LoopReport>) -> Vec<Line> {
    loops.sort_by_key(|it| std::cmp::Reverse(it.rows));
    let file = |place: &str| place.rsplit('/').next().unwrap_or(place).to_owned();
    let mut lines = Vec::from_iter(loops.first().map(|_| (format!("{:<23}{:>8}{:>9}", "crowds", "rows", "runs"), DIM)));
    for LoopReport { place, rows, fallback } in loops {
        let way = if fallback.is_some() { "in Luau" } else { "compiled" };
        lines.push((format!("{:<23.23}{rows:>8}{way:>9}", file(&place)), PLAIN));
        if let Some((place, reason)) = fallback {
            lines.extend(style::wrap(&format!("{} {reason}", file(&place)), ACCENT, COSTS_COLUMNS));
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::Console;

    #[test]
    fn scrolling_reaches_the_oldest_row_and_goes_no_further() {
        let page = |scrolled, lines| Console { scrolled, ..Console::default() }.page((0..lines).rev(), 3);
        assert_eq!([page(0, 20), page(8, 20), page(99, 20)], [[17, 18, 19], [9, 10, 11], [0, 1, 2]]);
        assert_eq!(page(8, 2), [0, 1]);
    }
}
