//! Markdown pages, and the tables of keys in them.

use std::collections::VecDeque;
use std::fmt::Write;

use super::words;
use crate::core::data::{Field, Kind, RecordKind, Value};
use crate::core::pack::File;

/// Where each record is described, so that one which is used in several places stands once.
#[derive(Default)]
pub(crate) struct RecordIndex {
    places: Vec<Place>,
}

struct Place {
    record: &'static RecordKind,
    page: &'static str,
    title: String,
}

pub(crate) struct Page<'a> {
    records: &'a mut RecordIndex,
    file: &'static str,
    text: String,
    /// The records that are linked to and not yet described.
    pending: VecDeque<(String, &'static RecordKind, Usage)>,
}

/// Whether authors write a record or only read it, in which case its defaults mean nothing to them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Usage {
    Written,
    Read,
}

impl RecordIndex {
    /// `opening` has the page's title and first paragraphs.
    pub(crate) fn page(&mut self, file: &'static str, opening: &str) -> Page<'_> {
        let text =
            format!("<!-- Written by `tallow reference docs/reference`. Edit the declarations. -->\n\n{opening}");
        Page { records: self, file, text, pending: VecDeque::new() }
    }
}

impl Page<'_> {
    pub(crate) fn paragraph(&mut self, text: &str) {
        if !text.is_empty() {
            _ = writeln!(self.text, "\n{text}");
        }
    }

    pub(crate) fn heading(&mut self, level: usize, title: &str) {
        self.paragraph(&format!("{} {title}", "#".repeat(level)));
    }

    /// A line of links to headings of this page.
    pub(crate) fn contents(&mut self, titles: impl IntoIterator<Item = String>) {
        let links = titles.into_iter().map(|title| format!("[{title}](#{})", anchor(&title)));
        self.paragraph(&links.collect::<Vec<_>>().join(" · "));
    }

    /// A column that is empty throughout is left out, and so is a table with no rows.
    pub(crate) fn table<const N: usize>(&mut self, head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
        let rows = Vec::from_iter(rows);
        let used = Vec::from_iter((0..N).filter(|column| rows.iter().any(|row| !row[*column].is_empty())));
        let line = |cells: [&str; N]| {
            let cells = used.iter().map(|column| cells[*column].replace('|', "\\|"));
            format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
        };
        let top = [line(head), "|---".repeat(used.len()) + "|"];
        let lines = top.into_iter().chain(rows.iter().map(|row| line(row.each_ref().map(String::as_str))));
        if !rows.is_empty() {
            self.paragraph(&lines.collect::<Vec<_>>().join("\n"));
        }
    }

    /// What a kind is called. A record that stands nowhere yet is queued for a section, which `title` names.
    pub(crate) fn noun(&mut self, kind: &Kind, usage: Usage, title: &dyn Fn(&RecordKind) -> String) -> String {
        words::noun(kind, &mut |record| {
            let known = self.records.places.iter().position(|place| std::ptr::eq(place.record, record));
            let index = known.unwrap_or_else(|| {
                self.pending.push_back((title(record), record, usage));
                self.records.places.push(Place { record, page: self.file, title: title(record) });
                self.records.places.len() - 1
            });
            let Place { page, title, .. } = &self.records.places[index];
            format!("[{title}]({}#{})", if *page == self.file { "" } else { page }, anchor(title))
        })
    }

    /// A section on a record, and one below it for each record within that stands nowhere yet.
    pub(crate) fn record(&mut self, level: usize, title: &str, path: &str, record: &'static RecordKind) {
        self.records.places.push(Place { record, page: self.file, title: title.to_owned() });
        self.section(level, title, path, record, Usage::Written);
        self.describe_pending(level + 1);
    }

    pub(crate) fn describe_pending(&mut self, level: usize) {
        while let Some((title, record, usage)) = self.pending.pop_front() {
            self.section(level, &title, title.trim_matches('`'), record, usage);
        }
    }

    fn section(&mut self, level: usize, title: &str, path: &str, record: &'static RecordKind, usage: Usage) {
        self.heading(level, title);
        self.paragraph(record.doc);
        let defaults = if usage == Usage::Written { (record.defaults)() } else { Value::Nil };
        self.keys(path, &defaults, record.fields.iter());
    }

    pub(crate) fn keys<'a>(&mut self, path: &str, defaults: &Value, fields: impl Iterator<Item = &'a Field>) {
        let rows = fields.map(|field| {
            let Field { name, doc, kind, rules } = field;
            let meaning = words::meaning(doc, kind).join("<br>");
            let [noun, default, range] = match field.is_state() {
                // The tables within are the engine's own notes, and no promise.
                true => [words::noun(kind, &mut |_| "table".to_owned()), String::new(), "read-only".to_owned()],
                false => [
                    self.noun(kind, Usage::Written, &|_| format!("`{path}.{name}`")),
                    words::default(defaults.get(name), kind),
                    words::range(kind, rules),
                ],
            };
            [format!("`{name}`"), noun, default, range, meaning]
        });
        let rows = Vec::from_iter(rows);
        self.table(["key", "type", "default", "range", "meaning"], rows);
    }

    pub(crate) fn finish(self) -> File {
        File::new(self.file, self.text.as_bytes())
    }
}

/// What a link to a heading ends in, by GitHub's rule.
fn anchor(title: &str) -> String {
    title.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}
