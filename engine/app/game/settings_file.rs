//! Reads and writes `settings.toml`. Players edit it by hand, so an error in it costs the key at fault and no other.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::app::save;
use crate::app::settings::{MAX_ENTRIES, Settings};
use crate::core::data::{Data, DataError, Diagnostic, Record, Table, Value};
use crate::core::pack::{Document, File, Found, merge_value};

/// In a file that is not TOML as a whole, a key's value is looked for over this many lines.
const LINES_A_KEY: usize = 40;
/// Such a file is given up after this many lines, which is more than the most settings take.
const MAX_LINES: usize = 5000;

/// A file of nonsense has an error on every line.
const MAX_WARNINGS: usize = 20;

pub(super) struct SettingsFile {
    pub path: PathBuf,
    pub settings: Settings,
    /// Some of it could not be read, so it is set aside before a new one is written.
    is_damaged: bool,
    needs_write: bool,
}

impl SettingsFile {
    pub(super) fn open(path: PathBuf, diagnostics: &mut Vec<Diagnostic>) -> SettingsFile {
        let (settings, errors) = read(&path);
        let warn = |error| Diagnostic::warning(format!("{}: {error}; this is ignored", path.display()));
        diagnostics.extend(errors.iter().take(MAX_WARNINGS).map(warn));
        SettingsFile {
            path,
            settings: Settings::default().and(&settings),
            is_damaged: !errors.is_empty(),
            needs_write: false,
        }
    }

    pub(super) fn change(&mut self, change: &Settings) -> Result<(), DataError> {
        let settings = self.settings.clone().and(change);
        settings.verify()?;
        self.needs_write |= std::mem::replace(&mut self.settings, settings) != self.settings;
        Ok(())
    }

    pub(super) fn write_if_changed(&mut self) -> io::Result<()> {
        if !std::mem::take(&mut self.needs_write) {
            return Ok(());
        }
        // A copy leaves the good keys in place, should the new file fail. One that cannot be read can only be moved.
        if self.is_damaged && self.path.exists() {
            let aside = self.path.with_added_extension("damaged");
            fs::copy(&self.path, &aside).map(drop).or_else(|_| fs::rename(&self.path, &aside))?;
        }
        self.is_damaged = false;
        save::write_atomically(&self.path, text_of(&self.settings).as_bytes())
    }
}

/// The settings that can be read, and what is wrong with the rest.
fn read(path: &Path) -> (Settings, Vec<String>) {
    let bytes = match path.is_file().then(|| fs::read(path)) {
        Some(Ok(bytes)) => bytes,
        Some(Err(error)) => return (Settings::default(), vec![error.to_string()]),
        None => return Default::default(),
    };
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let mut reader = Reader { kept: Value::table([]), errors: Vec::new() };
    match parse(&text) {
        Ok(document) => reader.take(&document, |line| line),
        Err(_) => reader.take_line_by_line(&text),
    }
    match Settings::from_value(&reader.kept) {
        Ok(settings) => (settings, reader.errors),
        Err(error) => (Settings::default(), vec![error.to_string()]),
    }
}

fn text_of(settings: &Settings) -> String {
    to_toml(&settings.to_value()).and_then(|value| Some(value.as_table()?.to_string())).unwrap_or_default()
}

fn parse(text: &str) -> Result<Document, String> {
    let file = File::new("settings.toml", text.as_bytes());
    Document::parse(Found { pack: "settings", file: &file }).map_err(|diagnostic| diagnostic.message)
}

struct Reader {
    kept: Value,
    errors: Vec<String>,
}

impl Reader {
    /// Keeps each key that is good by itself. `line_of` gives the line in the file for one in the document.
    fn take(&mut self, document: &Document, line_of: impl Fn(usize) -> usize) {
        for (key, value) in document.value.as_table().into_iter().flatten() {
            let alone = |(name, value): (&String, &Value)| Value::Table(Table::from([(name.clone(), value.clone())]));
            let parts: Vec<Value> = value.as_table().map_or(vec![value.clone()], |it| it.iter().map(alone).collect());
            for setting in parts.into_iter().map(|part| Value::table([(key.as_str(), part)])) {
                match Settings::from_value(&setting) {
                    Ok(_) if self.kept.get(key).as_table().is_some_and(|names| names.len() >= MAX_ENTRIES) => {
                        self.errors.push(format!("{key}: there may be {MAX_ENTRIES} names, and more follow"));
                    }
                    Ok(_) => merge_value(&mut self.kept, setting),
                    Err(error) => {
                        let path = if error.path.is_empty() { std::slice::from_ref(key) } else { &error.path };
                        self.errors.push(format!("line {}: {error}", line_of(document.locate(path).line as usize)));
                    }
                }
            }
        }
    }

    /// Parses each key apart from the others, under the header that it follows.
    fn take_line_by_line(&mut self, text: &str) {
        let lines: Vec<&str> = text.lines().take(MAX_LINES).collect();
        let (mut header, mut next) = (String::new(), 0);
        while let Some(line) = lines.get(next).map(|line| line.trim()) {
            let first = next;
            next += 1;
            let error = if line.starts_with('[') {
                // The keys below a header that lacks a bracket are still meant for its table.
                let name = line.trim_start_matches('[').split([']', '#']).next().unwrap_or_default();
                header = format!("[{name}]");
                parse(line).err()
            } else {
                let key_of = |end: usize| parse(&format!("{header}\n{}\n", lines[first..end].join("\n")));
                let most = if line.contains(['[', '{']) { LINES_A_KEY } else { 1 };
                match (next..=lines.len()).take(most).find_map(|end| Some((end, key_of(end).ok()?))) {
                    Some((end, document)) => {
                        self.take(&document, |line| (first + line).saturating_sub(1));
                        next = end;
                        None
                    }
                    None => key_of(next).err(),
                }
            };
            self.errors.extend(error.map(|error| format!("line {}: {error}", first + 1)));
        }
    }
}

/// `None` for what was never set.
fn to_toml(value: &Value) -> Option<toml::Value> {
    Some(match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) if number.fract() == 0.0 => (*number as i64).into(),
        Value::Number(number) => (*number).into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => toml::Value::Array(items.iter().filter_map(to_toml).collect()),
        Value::Table(table) if !table.is_empty() => {
            toml::Value::Table(table.iter().filter_map(|(key, value)| Some((key.clone(), to_toml(value)?))).collect())
        }
        _ => return None,
    })
}
