//! CSV as spreadsheets save it: a row of names, and then rows of values.

use std::collections::BTreeMap;

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::core::data::{DataError, Diagnostic, Table, Value};
use crate::core::pack::{Found, REMOVE};

const MAX_CELLS: usize = 2_000_000;

/// What all the cells of a column are.
#[derive(Clone, Copy, PartialEq)]
enum Column {
    Number,
    Flag,
    Text,
}

/// The rows of one file, and of the mods' files over it.
#[derive(Default)]
pub(super) struct Spreadsheet {
    /// `None` for one that a mod has removed.
    rows: Vec<Option<Table>>,
    /// Set by the first pack that fills one of its cells.
    columns: BTreeMap<String, Column>,
    /// The first pack's first column, which names the rows.
    key: Option<String>,
    /// By that name, the rows of the packs so far; `None` where several have it.
    named: BTreeMap<String, Option<usize>>,
}

/// One pack's file.
struct Cells {
    names: StringRecord,
    /// Each with its line.
    rows: Vec<(u32, StringRecord)>,
    has_decimal_comma: bool,
}

impl Spreadsheet {
    /// A row with the name of an earlier pack's changes the cells that it fills. Any other is added.
    pub(super) fn add(&mut self, found: Found, warn: &dyn Fn(Diagnostic)) -> Result<(), Diagnostic> {
        let cells = Cells::read(found)?;
        for (index, name) in cells.names.iter().enumerate() {
            if !self.columns.contains_key(name) {
                let doubt = |line, cell: &str| {
                    let message = format!("{name}: \"{cell}\" is no number, so the whole column is read as text");
                    warn(Diagnostic::warning(message).at(found.location(line)));
                };
                self.columns.extend(cells.column(index, doubt).map(|column| (name.to_owned(), column)));
            }
        }
        self.key = self.key.take().or_else(|| cells.names.iter().find(|name| !name.is_empty()).map(str::to_owned));
        let mut added = Vec::new();
        for (line, record) in &cells.rows {
            let blame = |error: DataError| Diagnostic::error(error).at(found.location(*line));
            let row = self.row(&cells, record).map_err(blame)?;
            let name = self.key.as_ref().and_then(|key| row.get(key)).map(|name| format!("{name:?}"));
            let is_removal = record.iter().any(|cell| cell == REMOVE);
            match name.as_ref().and_then(|name| *self.named.get(name)?) {
                Some(index) if is_removal => self.rows[index] = None,
                Some(index) => self.rows[index].get_or_insert_default().extend(row),
                None if is_removal => {
                    warn(
                        Diagnostic::warning("no one row has the name of this one to remove").at(found.location(*line)),
                    );
                }
                None => {
                    added.extend(name.map(|name| (name, self.rows.len())));
                    self.rows.push(Some(row));
                }
            }
        }
        for (name, index) in added {
            self.named.entry(name).and_modify(|earlier| *earlier = None).or_insert(Some(index));
        }
        Ok(())
    }

    fn row(&self, cells: &Cells, record: &StringRecord) -> Result<Table, DataError> {
        let mut row = Table::new();
        for (index, cell) in record.iter().enumerate().filter(|(_, cell)| !cell.is_empty() && *cell != REMOVE) {
            let Some(name) = cells.names.get(index).filter(|name| !name.is_empty()) else {
                let advice = "name it in the first row, or put a cell that has a comma in quotes";
                return Err(DataError::new(format!(
                    "\"{cell}\" is in column {}, which has no name; {advice}",
                    index + 1
                )));
            };
            let refused = |what| DataError::expected(what, &cell.into()).at(name);
            let value = match self.columns.get(name) {
                Some(Column::Number) => Value::Number(cells.number(cell).ok_or_else(|| refused("a number"))?),
                Some(Column::Flag) => Value::Bool(flag(cell).ok_or_else(|| refused("true or false"))?),
                _ => Value::Text(cell.to_owned()),
            };
            row.insert(name.to_owned(), value);
        }
        Ok(row)
    }

    pub(super) fn into_value(self) -> Value {
        Value::List(self.rows.into_iter().flatten().map(Value::Table).collect())
    }
}

impl Cells {
    fn read(found: Found) -> Result<Cells, Diagnostic> {
        let text = found.text()?.replace("\r\n", "\n").replace('\r', "\n");
        let error = |line: u32, message: String| Diagnostic::error(message).at(found.location(line));
        // Excel takes a first line such as this for the separator.
        let stated = text.strip_prefix("sep=").map(str::as_bytes).filter(|rest| rest.get(1) == Some(&b'\n'));
        let records = |separator: u8| {
            let mut builder = ReaderBuilder::new();
            builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(separator);
            let all = builder.from_reader(text.as_bytes()).into_records().flatten().skip(usize::from(stated.is_some()));
            all.filter(|record| record.iter().any(|cell| !cell.is_empty()))
        };
        // Spreadsheets take the separator from the system's language. The names show which it was.
        let names_with = |separator: &u8| records(*separator).next().map_or(0, |names| names.len());
        let separator = stated.map(|rest| rest[0]).or(b"\t;,".iter().copied().max_by_key(names_with)).unwrap_or(b',');
        let mut cells = 0;
        let mut rows = Vec::new();
        for record in records(separator) {
            // A record's position is that of the blank lines before it.
            let line = record.position().map_or(0, |at| {
                at.line() as usize + text.bytes().skip(at.byte() as usize).take_while(|byte| *byte == b'\n').count()
            }) as u32;
            cells += record.len();
            if cells > MAX_CELLS {
                return Err(error(line, format!("a spreadsheet may have {MAX_CELLS} cells")));
            }
            rows.push((line, record));
        }
        let (line, names) = if rows.is_empty() { Default::default() } else { rows.remove(0) };
        let mut seen = std::collections::BTreeSet::new();
        match names.iter().find(|name| !name.is_empty() && !seen.insert(*name)) {
            Some(name) => Err(error(line, format!("two columns are named \"{name}\"; rename one"))),
            None => Ok(Cells { names, rows, has_decimal_comma: separator == b';' }),
        }
    }

    /// `None` if it has no cells. `doubt` hears of the one cell that keeps a column from being numbers.
    fn column(&self, index: usize, doubt: impl Fn(u32, &str)) -> Option<Column> {
        let cells = self.rows.iter().filter_map(|(line, record)| Some((*line, record.get(index)?)));
        let cells = Vec::from_iter(cells.filter(|(_, cell)| !cell.is_empty() && *cell != REMOVE));
        let odd = Vec::from_iter(cells.iter().filter(|(_, cell)| self.number(cell).is_none()));
        Some(match odd[..] {
            _ if cells.is_empty() => return None,
            [] => Column::Number,
            _ if cells.iter().all(|(_, cell)| flag(cell).is_some()) => Column::Flag,
            [(line, cell)] if cells.len() > 2 => {
                doubt(*line, cell);
                Column::Text
            }
            _ => Column::Text,
        })
    }

    /// A code such as 007 is not one.
    fn number(&self, cell: &str) -> Option<f64> {
        let is_code = matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let number = if self.has_decimal_comma { cell.replace(',', ".").parse() } else { cell.parse() };
        number.ok().filter(|number: &f64| number.is_finite() && !is_code)
    }
}

fn flag(cell: &str) -> Option<bool> {
    cell.to_ascii_lowercase().parse().ok()
}
