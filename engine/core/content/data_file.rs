//! A file that scripts read as plain values: JSON, TOML, a spreadsheet or a text.

use std::sync::Arc;

use super::spreadsheet::Spreadsheet;
use crate::core::asset::{Asset, AssetType, Assets, Loader};
use crate::core::data::{DataError, Diagnostic, Digest, Value};
use crate::core::pack::{Document, Found, merge_plain};

/// About how much more a value takes than its text.
const VALUE_BYTES_A_BYTE: u64 = 8;

/// A file's contents, merged over all the packs that have it.
pub(crate) struct DataFile {
    pub value: Value,
    /// Of the value.
    pub hash: u64,
}

impl Asset for DataFile {
    const KIND: &'static str = "data file";
    const EXTENSIONS: &'static [&'static str] = &["json", "toml", "csv", "tsv", "txt"];
    const IS_GENERIC: bool = true;
    const IS_DROPPABLE: bool = true;

    fn load(loader: &Loader) -> Result<Self, Diagnostic> {
        let files = Vec::from_iter(loader.versions().filter(|found| found.file.patch().is_none()));
        // A rule's patch has the whole value. The files are read all the same, for their errors.
        let written = files.last().map(|top| {
            loader.reserve(top.file.size() * VALUE_BYTES_A_BYTE)?;
            match top.file.path.to_lowercase().rsplit('.').next() {
                Some("json") => merged(&files, json),
                Some("toml") => merged(&files, |found| Document::parse(found).map(|document| document.value)),
                Some("txt") => Ok(Value::Text(top.text()?.replace("\r\n", "\n"))),
                _ => {
                    let mut sheet = Spreadsheet::default();
                    files.iter().try_for_each(|found| sheet.add(*found, &|warning| loader.report(warning)))?;
                    Ok(sheet.into_value())
                }
            }
        });
        let written = written.transpose()?.unwrap_or_default();
        let value = loader.file().file.patch().map_or(written, |patch| patch.value.clone());
        Ok(DataFile { hash: Digest::default().value(&value).0, value })
    }
}

impl DataFile {
    /// One that no longer loads gives what it last held.
    pub(crate) fn read(assets: &Assets, name: &str) -> Result<Arc<DataFile>, DataError> {
        assets.find(&AssetType::of::<DataFile>(), name)?;
        assets.named(name).ok_or_else(|| DataError::new(format!("the data file \"{name}\" did not load")))
    }
}

fn merged(files: &[Found], parse: fn(Found) -> Result<Value, Diagnostic>) -> Result<Value, Diagnostic> {
    let mut value = Value::Nil;
    for &found in files {
        merge_plain(&mut value, parse(found)?);
    }
    value.drop_removed();
    Ok(value)
}

fn json(found: Found) -> Result<Value, Diagnostic> {
    fn convert(json: serde_json::Value) -> Value {
        match json {
            serde_json::Value::Null => Value::Nil,
            serde_json::Value::Bool(flag) => Value::Bool(flag),
            serde_json::Value::Number(number) => number.as_f64().map_or(Value::Nil, Value::Number),
            serde_json::Value::String(text) => Value::Text(text),
            serde_json::Value::Array(items) => Value::List(items.into_iter().map(convert).collect()),
            serde_json::Value::Object(table) => Value::Table(table.into_iter().map(|(k, v)| (k, convert(v))).collect()),
        }
    }
    let parsed = serde_json::from_str(&found.text()?);
    let value = convert(parsed.map_err(|error| Diagnostic::error(&error).at(found.location(error.line() as u32)))?);
    value.check_depth(0).map(|()| value).map_err(|error| Diagnostic::error(error).at(found.location(0)))
}
