//! Kinds, rules and values, as an author would say or write them.

use crate::core::data::{Color, Data, Kind, RecordKind, Rule, Value, Word};

/// The forms in which a file can give a value of this kind.
pub(crate) fn forms(kind: &Kind) -> Vec<&Kind> {
    match kind {
        Kind::Optional(inner) => forms(inner),
        // Only a script can give a vector for a pair.
        Kind::Either(all) if matches!(all[..], [Kind::Vector, Kind::List(_, Some(2))]) => vec![&all[1]],
        Kind::Either(all) => all.iter().flat_map(forms).collect(),
        _ => vec![kind],
    }
}

/// What a kind is called. `record` names the tables in it.
pub(crate) fn noun(kind: &Kind, record: &mut dyn FnMut(&'static RecordKind) -> String) -> String {
    nouns(kind, false, record)
}

fn nouns(kind: &Kind, many: bool, record: &mut dyn FnMut(&'static RecordKind) -> String) -> String {
    let s = if many { "s" } else { "" };
    let each = forms(kind).into_iter().map(|form| match form {
        Kind::Nothing => String::new(),
        Kind::Bool => format!("boolean{s}"),
        Kind::Number => format!("number{s}"),
        Kind::Integer => format!("whole number{s}"),
        Kind::Text => format!("string{s}"),
        Kind::Vector => format!("vector{s}"),
        Kind::Color => format!("colour{s}"),
        Kind::Entity => (if many { "entities" } else { "entity" }).to_owned(),
        Kind::Asset(asset) => format!("{asset} name{s}"),
        Kind::Choice(_) => format!("word{s}"),
        Kind::List(inner, Some(length)) if many => format!("lists of {length} {}", nouns(inner, true, record)),
        Kind::List(inner, Some(length)) => format!("{length} {}", nouns(inner, true, record)),
        Kind::List(inner, None) => format!("list{s} of {}", nouns(inner, true, record)),
        Kind::Map(inner) if matches!(**inner, Kind::Any) => format!("table{s}"),
        Kind::Map(inner) => format!("table{s} of {}", nouns(inner, true, record)),
        Kind::Record(describe) => record(describe()),
        Kind::Any | Kind::Optional(_) | Kind::Either(_) => format!("value{s}"),
    });
    each.collect::<Vec<_>>().join(" or ")
}

/// The words to choose from, wherever in this kind they are.
pub(crate) fn choices(kind: &Kind) -> &'static [Word] {
    let within = |form: &Kind| match form {
        Kind::Choice(words) => *words,
        Kind::List(inner, _) | Kind::Map(inner) => choices(inner),
        _ => &[],
    };
    forms(kind).into_iter().map(within).find(|words| !words.is_empty()).unwrap_or_default()
}

/// A field's meaning, and then a line for each of its words that has one.
pub(crate) fn meaning(doc: &str, kind: &Kind) -> Vec<String> {
    let words = choices(kind).iter().filter(|word| !word.doc.is_empty());
    [doc.to_owned()].into_iter().chain(words.map(|word| format!("`\"{}\"`: {}", word.text, word.doc))).collect()
}

pub(crate) fn range(kind: &Kind, rules: &[Rule]) -> String {
    let is_positive = rules.contains(&Rule::Positive);
    let is_text = matches!(forms(kind)[..], [Kind::Text]);
    let limits = rules.iter().filter_map(|rule| match *rule {
        Rule::Between(_, high) if is_positive => Some(format!("up to {}", number(high))),
        Rule::Between(low, f64::INFINITY) => Some(format!("{} or more", number(low))),
        Rule::Between(low, high) => Some(format!("{} to {}", number(low), number(high))),
        Rule::Positive => Some("above 0".to_owned()),
        Rule::AtMost(most) => Some(format!("at most {most} {}", if is_text { "bytes" } else { "items" })),
        Rule::State => None,
    });
    let words = choices(kind).iter().map(|word| format!("`\"{}\"`", word.text));
    words.chain(limits).collect::<Vec<_>>().join(", ")
}

/// The engine keeps most numbers in 32 bits, whose 0.1 is 0.10000000149 in 64.
pub(crate) fn short(number: f64) -> f64 {
    (number as f32).to_string().parse().unwrap_or(number)
}

fn number(number: f64) -> String {
    match short(number) {
        round if round.abs() >= 1e5 && format!("{:e}", round.abs()).len() <= 4 => format!("{round:e}"),
        other => other.to_string(),
    }
}

/// A default as a file would give it, with colours in hexadecimal and vectors as lists. `Nil` for one that is empty.
pub(crate) fn as_written(value: &Value, kind: &Kind) -> Value {
    match (forms(kind)[0], value) {
        (Kind::Color, _) if let Ok(Color { r, g, b, a }) = Color::from_value(value) => {
            let channels = [r, g, b, a].map(|channel| format!("{:02x}", (channel * 255.0).round() as u8));
            Value::Text(format!("#{}", channels[..if a < 1.0 { 4 } else { 3 }].concat()))
        }
        (form, Value::Vector(vector)) => {
            let length = if let Kind::List(_, Some(2)) = form { 2 } else { 3 };
            Value::List(vector.to_array()[..length].iter().map(f32::to_value).collect())
        }
        (_, Value::List(items)) if items.is_empty() => Value::Nil,
        (Kind::List(inner, _), Value::List(items)) => {
            Value::List(items.iter().map(|item| as_written(item, inner)).collect())
        }
        (_, Value::List(items)) => Value::List(items.iter().map(|item| as_written(item, &Kind::Any)).collect()),
        (_, Value::Table(_) | Value::Entity(_)) => Value::Nil,
        _ => value.clone(),
    }
}

/// The default's cell of a table.
pub(crate) fn default(value: &Value, kind: &Kind) -> String {
    match as_written(value, kind) {
        Value::Nil => String::new(),
        written => format!("`{written}`"),
    }
}
