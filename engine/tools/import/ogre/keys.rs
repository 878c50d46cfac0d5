//! TOML as a person would write it: keys in the order given, and numbers as short as they can be.

use std::fmt::Display;

#[derive(Clone, Default)]
pub(crate) struct Keys(Vec<(&'static str, String)>);

impl Keys {
    /// For a number, a flag, or a value that is already TOML.
    pub(crate) fn set(&mut self, key: &'static str, value: impl Display) -> &mut Keys {
        self.0.push((key, value.to_string()));
        self
    }

    /// Writes nothing for a value that is the engine's default.
    pub(crate) fn set_unless<T: Display + PartialEq>(&mut self, key: &'static str, value: T, default: T) -> &mut Keys {
        if value == default { self } else { self.set(key, value) }
    }

    pub(crate) fn text(&mut self, key: &'static str, text: &str) -> &mut Keys {
        self.set(key, quoted(text))
    }

    pub(crate) fn numbers(&mut self, key: &'static str, numbers: impl AsRef<[f32]>) -> &mut Keys {
        self.set(key, list(numbers.as_ref().iter().map(|&each| number(each))))
    }

    pub(crate) fn vector<const N: usize>(&mut self, key: &'static str, vector: impl Into<[f32; N]>) -> &mut Keys {
        self.numbers(key, vector.into())
    }

    pub(crate) fn lines(&self) -> String {
        self.0.iter().map(|(key, value)| format!("{key} = {value}\n")).collect()
    }

    pub(crate) fn inline(&self) -> String {
        format!("{{ {} }}", Vec::from_iter(self.0.iter().map(|(key, value)| format!("{key} = {value}"))).join(", "))
    }
}

/// Without an exponent a large number would be an integer, and too large for one.
pub(crate) fn number(value: f32) -> String {
    if value != 0.0 && !(1e-5..1e9).contains(&value.abs()) { format!("{value:e}") } else { (value + 0.0).to_string() }
}

pub(crate) fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(", "))
}

/// On one line, so that it serves as a key too.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " "))
}
