//! Values as a person would type them in TOML.

use crate::core::data::{Color, Value};
use crate::core::pack::{Document, File, Found};

/// The keys that are written first, in this order.
const LEADING: [&str; 11] =
    ["prefab", "name", "parent", "position", "rotation", "look_at", "scale", "kind", "shape", "image", "first"];

/// The shortest decimal that reads as this `f32`.
pub(crate) fn number(number: f32) -> Value {
    Value::Number(number.to_string().parse::<f64>().unwrap_or_default() + 0.0)
}

/// A vector to a thousandth, which hides what arithmetic leaves in the last places.
pub(crate) fn vector(vector: glam::Vec3) -> Value {
    Value::List(vector.to_array().map(|n| Value::Number((f64::from(n) * 1e3).round() / 1e3 + 0.0)).into())
}

pub(crate) fn hex(color: Color) -> Value {
    let [r, g, b, a] = [color.r, color.g, color.b, color.a].map(|channel| (channel * 255.0).round() as u8);
    Value::Text(if a == 255 { format!("#{r:02x}{g:02x}{b:02x}") } else { format!("#{r:02x}{g:02x}{b:02x}{a:02x}") })
}

/// The engine's value as it would read back from a file.
pub(crate) fn plain(value: &Value) -> Value {
    match value {
        Value::Number(exact) if f64::from(*exact as f32) == *exact && exact.fract() != 0.0 => number(*exact as f32),
        Value::Vector(vector) => Value::List(vector.to_array().map(number).into()),
        Value::Entity(_) => Value::Nil,
        Value::List(items) => Value::List(items.iter().map(plain).filter(|item| !item.is_nil()).collect()),
        Value::Table(table) => {
            let entries = table.iter().map(|(key, item)| (key.clone(), plain(item)));
            Value::Table(entries.filter(|(_, item)| !item.is_nil()).collect())
        }
        other => other.clone(),
    }
}

pub(crate) fn keys(path: &[String]) -> String {
    path.iter().map(|key| toml_edit::Key::new(key).display_repr().into_owned()).collect::<Vec<_>>().join(".")
}

/// A table's entries in the order in which they are written.
pub(crate) fn entries(table: &Value) -> Vec<(&String, &Value)> {
    let mut entries: Vec<_> = table.as_table().into_iter().flatten().filter(|(_, value)| !value.is_nil()).collect();
    entries.sort_by_key(|(key, _)| LEADING.iter().position(|first| first == key).unwrap_or(LEADING.len()));
    entries
}

/// On one line.
pub(crate) fn inline(value: &Value) -> String {
    match value {
        Value::Nil | Value::Entity(_) => String::new(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => (*number as i64).to_string(),
        Value::Number(number) => format!("{number:?}").to_lowercase(),
        Value::Text(text) => serde_json::Value::from(text.as_str()).to_string(),
        Value::Vector(_) => inline(&plain(value)),
        Value::List(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Table(_) => {
            let pair =
                |(key, item): (&String, &Value)| format!("{} = {}", keys(std::slice::from_ref(key)), inline(item));
            let pairs: Vec<String> = entries(value).into_iter().map(pair).collect();
            if pairs.is_empty() { "{}".to_owned() } else { format!("{{ {} }}", pairs.join(", ")) }
        }
    }
}

/// As the value of a key that has its line to itself.
pub(crate) fn on_own_line(value: &Value) -> String {
    value.as_text().filter(|text| text.contains('\n')).map_or_else(|| inline(value), |text| in_lines(text, false, true))
}

/// Between three quotes. `opens_line` puts the line break after them that TOML drops.
fn in_lines(text: &str, is_basic: bool, opens_line: bool) -> String {
    let opening = if opens_line { "\n" } else { "" };
    if text.replace("\r\n", "").contains(|c: char| c.is_control() && !"\n\t".contains(c)) {
        inline(&text.into())
    } else if is_basic || text.contains("'''") {
        format!("\"\"\"{opening}{}\"\"\"", text.replace('\\', "\\\\").replace("\"\"\"", "\"\"\\\""))
    } else {
        format!("'''{opening}{text}'''")
    }
}

/// In the manner of the text that it replaces: `2.0` becomes `3.0`, and `'a'` becomes `'b'`.
pub(crate) fn like(old: &str, value: &Value) -> String {
    match value {
        Value::Number(number) if old.ends_with(".0") && number.is_finite() => format!("{number:?}"),
        Value::Text(text) if old.starts_with("'''") || old.starts_with("\"\"\"") => {
            let opens_line = old[3..].starts_with(['\r', '\n']) || text.starts_with(['\r', '\n']);
            let lines = in_lines(text, old.starts_with('"'), opens_line).replace("\r\n", "\n");
            if old.contains("\r\n") { lines.replace('\n', "\r\n") } else { lines }
        }
        Value::Text(text) if old.starts_with('\'') && !text.contains(|c: char| c == '\'' || c.is_control()) => {
            format!("'{text}'")
        }
        _ => inline(value),
    }
}

/// Reads what [`inline`] writes.
pub(crate) fn parse(typed: &str) -> Result<Value, String> {
    let file = File::new("", format!("value = {typed}").into_bytes());
    let document = Document::parse(Found { pack: "", file: &file }).map_err(|diagnostic| diagnostic.message)?;
    Ok(document.value.get("value").clone())
}
