//! The error for a value that is not what its type accepts.

use std::fmt;

use super::Value;

/// Why a value was refused, and under which keys it stood. Whoever knows the file or script turns it into a
/// [`Diagnostic`](super::Diagnostic).
#[derive(Clone, Debug, PartialEq)]
pub struct DataError {
    /// Outermost key first. List items are named by their position, from 1.
    pub path: Vec<String>,
    /// What is wrong, without the keys.
    pub message: String,
}

impl DataError {
    /// An error under no key yet.
    pub fn new(message: impl Into<String>) -> DataError {
        DataError { path: Vec::new(), message: message.into() }
    }

    /// "expected `allowed`, got `given`".
    pub fn expected(allowed: impl fmt::Display, given: &Value) -> DataError {
        DataError::new(format!("expected {allowed}, got {given}"))
    }

    /// `given` is no `what` ("key", "prefab") among the `known` ones.
    pub fn unknown<S: AsRef<str>>(what: &str, given: &str, known: impl IntoIterator<Item = S>) -> DataError {
        DataError::new(format!("unknown {what} {}; {}", Value::from(given), one_of(given, known)))
    }

    /// The same error, seen from one key further out.
    #[must_use]
    pub fn at(mut self, key: impl ToString) -> DataError {
        self.path.insert(0, key.to_string());
        self
    }

    /// The same error, seen from several keys further out.
    #[must_use]
    pub fn under(mut self, path: &[String]) -> DataError {
        self.path.splice(0..0, path.iter().cloned());
        self
    }
}

impl fmt::Display for DataError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // Keys may be anything, and must not crowd out the cause.
        match self.path.join(".") {
            path if path.is_empty() => {}
            path if path.chars().count() > 200 => write!(out, "{path:.197}...: ")?,
            path => write!(out, "{path}: ")?,
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for DataError {}

/// Lists what is allowed in place of `given`, after the likeliest meaning if there is one.
pub fn one_of<S: AsRef<str>>(given: &str, known: impl IntoIterator<Item = S>) -> String {
    const SHOWN: usize = 24;
    let known: Vec<S> = known.into_iter().collect();
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    if known.is_empty() {
        return "there are none".to_owned();
    }
    let given: String = given.to_lowercase().chars().take(100).collect();
    let guess = (known.iter().map(|name| (strsim::normalized_damerau_levenshtein(&given, &name.to_lowercase()), name)))
        .filter(|(likeness, _)| *likeness >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(String::new(), |(_, name)| format!("did you mean \"{name}\"? "));
    let rest = if known.len() > SHOWN { ", ..." } else { "" };
    format!("{guess}allowed: {}{rest}", known[..known.len().min(SHOWN)].join(", "))
}
