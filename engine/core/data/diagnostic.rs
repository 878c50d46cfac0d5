//! Errors and warnings for a game's author, with their file and line.

use std::fmt;

/// A place in a pack's file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    /// The pack's name.
    pub pack: String,
    /// The path from the pack's root.
    pub file: String,
    /// From 1; 0 stands for the whole file.
    pub line: u32,
    /// The text of that line.
    pub source: String,
}

/// How bad a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// Is logged, and fails nothing.
    Warning,
    /// Makes the command's exit status 1, and shows on screen.
    Error,
}

/// Something wrong with content or a script, as its author is told of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    /// Whether it is an error.
    pub severity: Severity,
    /// The file and line, where they are known.
    pub location: Option<Box<Location>>,
    /// What is wrong.
    pub message: String,
    /// The calls that led here, innermost first.
    pub stack: Vec<String>,
}

impl Diagnostic {
    /// An error with no location yet.
    pub fn error(message: impl ToString) -> Diagnostic {
        Diagnostic { severity: Severity::Error, location: None, message: message.to_string(), stack: Vec::new() }
    }

    /// A warning with no location yet.
    pub fn warning(message: impl ToString) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(message) }
    }

    /// The same, at a place in a file.
    #[must_use]
    pub fn at(self, location: Location) -> Diagnostic {
        Diagnostic { location: Some(Box::new(location)), ..self }
    }

    /// Whether it is worse than a warning.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Cuts a text that a script made down to about `bytes`, and frees the rest.
pub(crate) fn shorten(text: &mut String, bytes: usize) {
    if text.len() > bytes {
        *text = format!("{}…", &text[..text.floor_char_boundary(bytes)]);
    }
}

impl fmt::Display for Location {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "[{}] {}", self.pack, self.file)?;
        if self.line > 0 { write!(out, ":{}", self.line) } else { Ok(()) }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(if self.is_error() { "error: " } else { "warning: " })?;
        if let Some(location) = &self.location {
            write!(out, "{location}: ")?;
        }
        out.write_str(&self.message)?;
        if let Some(location) = self.location.as_ref().filter(|location| !location.source.is_empty()) {
            write!(out, "\n{:>5} | {:.200}", location.line, location.source)?;
        }
        self.stack.iter().try_for_each(|call| write!(out, "\n      at {call}"))
    }
}

impl std::error::Error for Diagnostic {}
