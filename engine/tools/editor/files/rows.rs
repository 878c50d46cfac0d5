//! The `rows` of a tile map's layer, as cells. They go back into the form that they came in.

use glam::IVec2;

use crate::core::data::{Data, Value};

pub(crate) struct Rows {
    cells: Vec<Vec<char>>,
    /// The line ending, and whether the last row has one. `None` for a list of texts.
    lines: Option<(&'static str, bool)>,
    /// What an empty cell is written as.
    pub empty: char,
}

impl Rows {
    /// `is_symbol` tells what the legend lists, which may be a full stop or a space.
    pub(crate) fn read(rows: &Value, is_symbol: impl Fn(char) -> bool) -> Rows {
        let (texts, lines) = match rows {
            Value::List(_) => (Vec::<String>::from_value(rows).unwrap_or_default(), None),
            _ => {
                let text = rows.as_text().unwrap_or_default();
                let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
                (text.lines().map(str::to_owned).collect(), Some((ending, text.is_empty() || text.ends_with('\n'))))
            }
        };
        let has = |symbol: char| texts.iter().any(|row| row.contains(symbol));
        let empty = if is_symbol('.') || !is_symbol(' ') && has(' ') && !has('.') { ' ' } else { '.' };
        Rows { cells: texts.iter().map(|row| row.chars().collect()).collect(), lines, empty }
    }

    pub(crate) fn get(&self, cell: IVec2) -> char {
        self.written(cell).unwrap_or(self.empty)
    }

    fn written(&self, cell: IVec2) -> Option<char> {
        self.cells.get(usize::try_from(cell.y).ok()?)?.get(usize::try_from(cell.x).ok()?).copied()
    }

    /// Rows grow to the right and down as far as they must. A cell on the other sides is left out.
    pub(crate) fn set(&mut self, cell: IVec2, symbol: char) {
        if cell.min_element() < 0 || self.get(cell) == symbol {
            return;
        }
        let (x, y) = (cell.x as usize, cell.y as usize);
        if y >= self.cells.len() {
            self.cells.resize(y + 1, vec![self.empty; self.cells.last().map_or(1, Vec::len)]);
        }
        let row = &mut self.cells[y];
        row.resize(row.len().max(x + 1), self.empty);
        row[x] = symbol;
    }

    pub(crate) fn to_value(&self) -> Value {
        let texts = Vec::from_iter(self.cells.iter().map(String::from_iter));
        match self.lines {
            Some((ending, is_ended)) => Value::Text(texts.join(ending) + if is_ended { ending } else { "" }),
            None => texts.to_value(),
        }
    }

    fn places(&self) -> impl Iterator<Item = IVec2> {
        self.cells.iter().zip(0..).flat_map(|(row, y)| (0..row.len() as i32).map(move |x| IVec2::new(x, y)))
    }
}

/// `theirs`, with the cells that changed from `base` to `mine` as they are in `mine`.
pub(super) fn merge(base: &Value, mine: &Value, theirs: &Value) -> Value {
    if base == theirs || theirs.is_nil() {
        return mine.clone();
    }
    let [base, mine, mut merged] = [base, mine, theirs].map(|rows| Rows::read(rows, |_| false));
    for cell in mine.places().chain(base.places()) {
        if base.written(cell).unwrap_or(mine.empty) != mine.get(cell) {
            merged.set(cell, mine.get(cell));
        }
    }
    merged.to_value()
}
