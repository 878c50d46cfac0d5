//! Run-time descriptions of types: their forms, fields and rules.

use std::ops::{RangeFrom, RangeInclusive};

use super::{DataError, Value};

/// Called on each name of an entity or asset; see [`Kind::inspect`].
pub(crate) type Visit<'a> = dyn FnMut(&Kind, &mut Value) -> Result<(), DataError> + 'a;

/// What a type accepts.
#[derive(Clone, Debug)]
pub enum Kind {
    /// Any plain data.
    Any,
    /// No value: what a function without a result returns.
    Nothing,
    /// True or false.
    Bool,
    /// A finite number.
    Number,
    /// A whole number.
    Integer,
    /// A string.
    Text,
    /// Two or three numbers.
    Vector,
    /// A colour, in any of its forms.
    Color,
    /// In TOML, an entity's name.
    Entity,
    /// The name of an asset of this [`Asset::KIND`](crate::core::asset::Asset::KIND).
    Asset(&'static str),
    /// One of these words.
    Choice(&'static [Word]),
    /// This, or nil.
    Optional(Box<Kind>),
    /// With a length, of exactly so many.
    List(Box<Kind>, Option<usize>),
    /// Values of one kind under any keys.
    Map(Box<Kind>),
    /// Behind a function, so that a record may contain itself.
    Record(fn() -> &'static RecordKind),
    /// One of several forms that differ in shape, such as a name or a table.
    Either(Vec<Kind>),
}

/// One of the words of a [`Kind::Choice`].
#[derive(Debug)]
pub struct Word {
    /// As an author writes it.
    pub text: &'static str,
    /// Empty where the word says it all.
    pub doc: &'static str,
}

/// What a [`record!`](crate::record) declares.
#[derive(Debug)]
pub struct RecordKind {
    /// The name of its type in Lua.
    pub name: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// In the order written.
    pub fields: Vec<Field>,
    /// A table of every field's default.
    pub defaults: fn() -> Value,
}

/// One field of a [`RecordKind`].
#[derive(Debug)]
pub struct Field {
    /// Its key.
    pub name: &'static str,
    /// Its doc comment.
    pub doc: &'static str,
    /// The forms that its value takes.
    pub kind: Kind,
    /// What its value must keep to.
    pub rules: Vec<Rule>,
}

/// A condition on a field. One about numbers holds for each number in a vector or list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// Both ends are allowed.
    Between(f64, f64),
    /// Above zero.
    Positive,
    /// A list or text of at most this length.
    AtMost(usize),
    /// Kept up by the engine: saved and readable, but not for files or scripts to set.
    State,
}

impl<N: Into<f64> + Copy> From<RangeInclusive<N>> for Rule {
    fn from(range: RangeInclusive<N>) -> Rule {
        Rule::Between((*range.start()).into(), (*range.end()).into())
    }
}

impl<N: Into<f64>> From<RangeFrom<N>> for Rule {
    fn from(range: RangeFrom<N>) -> Rule {
        Rule::Between(range.start.into(), f64::INFINITY)
    }
}

impl Rule {
    /// Refuses a value that breaks the rule.
    pub fn check(self, value: &Value) -> Result<(), DataError> {
        let allowed = match self {
            Rule::Between(low, high) if !all_numbers(value, &|n| (low as f32..=high as f32).contains(&(n as f32))) => {
                match (low.is_finite(), high.is_finite()) {
                    (true, true) => format!("a number from {low} to {high}"),
                    (true, false) => format!("{low} or more"),
                    (false, _) => format!("{high} or less"),
                }
            }
            Rule::Positive if !all_numbers(value, &|n| n as f32 > 0.0) => "a number above 0".to_owned(),
            Rule::AtMost(most) => match value {
                Value::List(items) if items.len() > most => format!("at most {most} items"),
                Value::Text(text) if text.len() > most => format!("at most {most} bytes of text"),
                _ => return Ok(()),
            },
            _ => return Ok(()),
        };
        Err(DataError::expected(allowed, value))
    }
}

fn all_numbers(value: &Value, holds: &dyn Fn(f64) -> bool) -> bool {
    match value {
        Value::Number(number) => holds(*number),
        Value::Vector(vector) => vector.to_array().into_iter().all(|n| holds(n.into())),
        Value::List(items) => items.iter().all(|item| all_numbers(item, holds)),
        _ => true,
    }
}

impl Field {
    /// Whether only the engine sets it.
    pub fn is_state(&self) -> bool {
        self.rules.contains(&Rule::State)
    }
}

impl RecordKind {
    /// An unknown name gives an error that lists the known ones.
    pub fn field(&self, name: &str) -> Result<&Field, DataError> {
        self.fields.iter().find(|field| field.name == name).ok_or_else(|| self.unknown(name))
    }

    /// The error for a key that it does not have.
    pub fn unknown(&self, key: &str) -> DataError {
        let settable = self.fields.iter().filter(|field| !field.is_state());
        DataError::unknown("key", key, settable.map(|field| field.name)).at(key)
    }
}

impl Kind {
    /// The kind of the entry `key`, if this is a record or a map.
    pub fn entry(&self, key: &str) -> Option<&Kind> {
        match self {
            Kind::Optional(inner) => inner.entry(key),
            Kind::Map(inner) => Some(inner),
            Kind::Record(record) => record().fields.iter().find(|field| field.name == key).map(|field| &field.kind),
            Kind::Either(forms) => forms.iter().find_map(|form| form.entry(key)),
            _ => None,
        }
    }

    /// Goes through a value that an author wrote, before it is decoded: calls `visit` on each entity and asset
    /// that it names, and refuses fields that are the engine's to set.
    pub fn inspect(&self, value: &mut Value, visit: &mut Visit) -> Result<(), DataError> {
        match (self, value) {
            (_, Value::Nil) => Ok(()),
            (Kind::Entity | Kind::Asset(_), value) => visit(self, value),
            (Kind::Optional(inner), value) => inner.inspect(value, visit),
            (Kind::Either(forms), value) => {
                forms.iter().find(|form| form.has_shape_of(value)).map_or(Ok(()), |form| form.inspect(value, visit))
            }
            (Kind::List(inner, _), Value::List(items)) => (items.iter_mut().zip(1..))
                .try_for_each(|(item, place)| inner.inspect(item, visit).map_err(|error| error.at(place))),
            (Kind::Map(inner), Value::Table(table)) => {
                table.iter_mut().try_for_each(|(key, item)| inner.inspect(item, visit).map_err(|error| error.at(key)))
            }
            (Kind::Record(record), Value::Table(table)) => table.iter_mut().try_for_each(|(key, item)| {
                let field = record().field(key)?;
                if field.is_state() {
                    return Err(DataError::new("the engine keeps this up; it can be read but not set").at(key));
                }
                field.kind.inspect(item, visit).map_err(|error| error.at(key))
            }),
            _ => Ok(()),
        }
    }

    fn has_shape_of(&self, value: &Value) -> bool {
        match (self, value) {
            (Kind::Choice(words), Value::Text(text)) => words.iter().any(|word| word.text.eq_ignore_ascii_case(text)),
            (Kind::Color, Value::Text(text)) => text.starts_with('#'),
            (Kind::Text | Kind::Entity | Kind::Asset(_), Value::Text(_)) => true,
            (Kind::List(..), Value::List(_)) | (Kind::Map(_) | Kind::Record(_), Value::Table(_)) => true,
            (Kind::Optional(inner), _) => inner.has_shape_of(value),
            (Kind::Either(forms), _) => forms.iter().any(|form| form.has_shape_of(value)),
            _ => false,
        }
    }
}
