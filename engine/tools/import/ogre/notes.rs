//! What went wrong and what was left out, each said once a file.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::core::data::{Diagnostic, Severity};
use crate::tools::import::place;

/// Why a file cannot be used.
pub(crate) struct ImportError {
    /// From 1; 0 stands for the whole file.
    pub line: u32,
    pub message: String,
}

impl ImportError {
    pub(crate) fn at(line: u32, message: impl ToString) -> ImportError {
        ImportError { line, message: message.to_string() }
    }
}

impl From<String> for ImportError {
    fn from(message: String) -> ImportError {
        ImportError { line: 0, message }
    }
}

/// The lines that each message was given for.
#[derive(Default)]
pub(crate) struct Notes(IndexMap<(PathBuf, Severity, String), Vec<u32>>);

impl Notes {
    pub(crate) fn error(&mut self, path: &Path, error: impl Into<ImportError>) {
        let ImportError { line, message } = error.into();
        self.add(path, Severity::Error, line, &message);
    }

    pub(crate) fn warn(&mut self, path: &Path, line: u32, message: impl AsRef<str>) {
        self.add(path, Severity::Warning, line, message.as_ref());
    }

    pub(crate) fn left_out(&mut self, path: &Path, line: u32, what: impl AsRef<str>) {
        self.warn(path, line, format!("left out: {}", what.as_ref()));
    }

    /// Messages quote the file, which may hold anything: a terminal must get neither its escapes nor all of it.
    fn add(&mut self, path: &Path, severity: Severity, line: u32, message: &str) {
        let message = message.chars().take(400).map(|c| if c.is_control() { '?' } else { c }).collect();
        self.0.entry((path.to_owned(), severity, message)).or_default().push(line);
    }

    /// By file, then by line.
    pub(crate) fn into_diagnostics(mut self) -> impl Iterator<Item = Diagnostic> {
        for lines in self.0.values_mut() {
            lines.sort();
            lines.dedup();
        }
        self.0.sort_by(|a, lines_of_a, b, lines_of_b| (&a.0, lines_of_a[0]).cmp(&(&b.0, lines_of_b[0])));
        self.0.into_iter().map(|((path, severity, mut message), lines)| {
            if lines.len() > 1 {
                message += &format!(" (in {} places)", lines.len());
            }
            Diagnostic { severity, ..Diagnostic::error(message) }.at(place(&path, lines[0], ""))
        })
    }
}
