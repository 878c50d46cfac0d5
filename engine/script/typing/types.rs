//! What is known of a value, and which values suit a declaration.

use std::ops::Range;
use std::sync::Arc;

use crate::core::data::{Color, Data, Kind, RecordKind, Value, Word};

/// Bytes of a script's text.
pub(super) type Span = Range<usize>;

/// An index into the project's scripts.
pub(super) type ScriptId = usize;

/// An index into the project's tables.
pub(super) type TableId = usize;

/// A script, and a byte of its text.
pub(super) type Place = (ScriptId, usize);

/// Whether a value may be nil is not tracked, so `Entity?` is `Entity`.
#[derive(Clone, Default)]
pub(super) enum Type {
    #[default]
    Unknown,
    Nil,
    Bool(Option<bool>),
    Number,
    Text(Option<Arc<str>>),
    Word(&'static [Word]),
    Vector,
    /// With a script, it is that behaviour's `self`.
    Entity(Option<ScriptId>),
    List(Arc<Type>),
    Record(Arc<Record>, Access),
    /// One of the engine's tables or types, by its name in the definitions.
    Library(Arc<str>),
    Table(TableId, Role),
    Function(Option<Arc<Signature>>),
    /// A table as it is written, until a variable holds it.
    Constructor(Arc<[Entry]>),
}

/// A component, or another table that the engine declares.
pub(super) struct Record {
    pub name: String,
    pub doc: &'static str,
    pub fields: Vec<RecordField>,
}

pub(super) struct RecordField {
    pub name: String,
    pub doc: &'static str,
    pub kind: Kind,
    pub is_read_only: bool,
}

/// How a script holds a [`Record`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// A view on what is surely an entity, so a mistake is sure to throw.
    Certain,
    View,
    /// A view, unless another behaviour's field of that name hides the component.
    Hidden,
    /// An ordinary table, to which a script may add.
    Copy,
}

/// How a script came by a table that a top level built.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The script returns it.
    Own,
    Required,
    /// The first result of `extend`, of this script.
    Extension(ScriptId),
    /// The second result of `extend`.
    Base,
    /// It is inside another, and more likely data.
    Nested,
}

#[derive(Default)]
pub(super) struct Signature {
    /// With a method's `self`.
    pub parameters: Vec<Parameter>,
    /// Whether more arguments than parameters make sense.
    pub takes_more: bool,
    pub result: Type,
    pub place: Option<Place>,
}

pub(super) struct Parameter {
    pub name: String,
    pub kind: Kind,
}

/// A value at the place where it is written.
#[derive(Clone)]
pub(super) struct Given {
    pub of: Type,
    pub at: usize,
    pub is_literal: bool,
}

pub(super) struct Entry {
    pub key: Option<(String, Span)>,
    pub value: Given,
}

impl Record {
    pub(super) fn of(name: &str, record: &RecordKind) -> Arc<Record> {
        let fields = record.fields.iter().map(|field| RecordField {
            name: field.name.to_owned(),
            doc: field.doc,
            kind: field.kind.clone(),
            is_read_only: field.is_state(),
        });
        Arc::new(Record { name: name.to_owned(), doc: record.doc, fields: fields.collect() })
    }

    pub(super) fn field(&self, name: &str) -> Option<&RecordField> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|field| field.name.as_str())
    }
}

impl Signature {
    pub(super) fn is_method(&self) -> bool {
        self.parameters.first().is_some_and(|first| first.name == "self")
    }
}

impl Type {
    /// What the engine gives for a kind.
    pub(super) fn of_kind(kind: &Kind, access: Access) -> Type {
        match kind {
            Kind::Bool => Type::Bool(None),
            Kind::Number | Kind::Integer => Type::Number,
            Kind::Text | Kind::Asset(_) => Type::Text(None),
            Kind::Choice(words) => Type::Word(words),
            Kind::Vector => Type::Vector,
            Kind::Either(forms) if matches!(forms[..], [Kind::Vector, Kind::Color | Kind::List(_, Some(2))]) => {
                Type::Vector
            }
            Kind::Entity => Type::Entity(None),
            Kind::Optional(inner) => Type::of_kind(inner, access),
            Kind::List(inner, _) => Type::List(Type::of_kind(inner, Access::Copy).into()),
            Kind::Record(record) => Type::Record(Record::of(record().name, record()), access),
            Kind::Any | Kind::Nothing | Kind::Color | Kind::Either(_) | Kind::Map(_) => Type::Unknown,
        }
    }

    /// The type of a behaviour's field. `false` often stands for "none yet", so it says nothing.
    pub(super) fn of_default(example: &Value) -> Type {
        match example {
            Value::Bool(false) => Type::Unknown,
            Value::List(items) if !matches!(items[..], [Value::Entity(_)]) => Type::Unknown,
            _ => Type::of_kind(&Kind::like(example), Access::Copy),
        }
    }

    /// The type of a variable that starts with this value.
    pub(super) fn held(self) -> Type {
        match self {
            Type::Nil | Type::Bool(Some(false)) | Type::Constructor(_) => Type::Unknown,
            other => other,
        }
    }

    /// The type of a value that is this or the other.
    pub(super) fn or(self, other: Type) -> Type {
        match (self, other) {
            (Type::Nil, one) | (one, Type::Nil) => one.held(),
            (Type::Bool(_), Type::Bool(_)) => Type::Bool(None),
            (Type::Number, Type::Number) => Type::Number,
            (Type::Text(_) | Type::Word(_), Type::Text(_) | Type::Word(_)) => Type::Text(None),
            (Type::Vector, Type::Vector) => Type::Vector,
            (Type::Entity(a), Type::Entity(b)) => Type::Entity(a.filter(|_| a == b)),
            (Type::Record(a, one), Type::Record(b, two)) if a.name == b.name && one == two => Type::Record(a, one),
            (Type::Library(a), Type::Library(b)) if a == b => Type::Library(a),
            _ => Type::Unknown,
        }
    }

    /// Whether it is surely no table of a script's, which could have metamethods.
    pub(super) fn is_plain(&self) -> bool {
        !matches!(self, Type::Unknown | Type::Nil | Type::Table(..) | Type::Constructor(_) | Type::List(_))
            && !matches!(self, Type::Record(_, Access::Hidden | Access::Copy))
    }

    pub(super) fn is_scalar(&self) -> bool {
        matches!(self, Type::Bool(_) | Type::Number | Type::Text(_) | Type::Word(_) | Type::Vector)
    }

    /// Whether arithmetic with it throws. Lua reads a string as a number if it can.
    pub(super) fn is_no_operand(&self) -> bool {
        match self {
            Type::Text(Some(text)) => !text.contains(|letter: char| letter.is_ascii_digit()),
            Type::Number | Type::Vector | Type::Text(None) => false,
            other => other.is_plain(),
        }
    }

    /// Whether a value of this type may suit a kind. What is inside a table is not looked at.
    pub(super) fn suits(&self, kind: &Kind) -> bool {
        let is_table = matches!(self, Type::Constructor(_) | Type::List(_) | Type::Record(..) | Type::Table(..));
        match (kind, self) {
            (Kind::Any | Kind::Nothing, _) | (_, Type::Unknown | Type::Nil | Type::Record(_, Access::Hidden)) => true,
            (Kind::Optional(inner), _) => self.suits(inner),
            (Kind::Either(forms), _) => forms.iter().any(|form| self.suits(form)),
            (Kind::Choice(words), Type::Text(Some(text))) => words.iter().any(|it| it.text.eq_ignore_ascii_case(text)),
            (Kind::Color, Type::Text(Some(text))) => Color::from_value(&Value::from(&**text)).is_ok(),
            (Kind::Text | Kind::Asset(_) | Kind::Choice(_) | Kind::Color, Type::Text(_) | Type::Word(_))
            | (Kind::Bool, Type::Bool(_))
            | (Kind::Number | Kind::Integer, Type::Number)
            | (Kind::Vector | Kind::Color, Type::Vector)
            | (Kind::Entity, Type::Entity(_)) => true,
            (Kind::Vector | Kind::Color | Kind::List(..) | Kind::Map(_) | Kind::Record(_), _) => is_table,
            _ => false,
        }
    }

    /// Whether a field or a constant that starts as this is surely not meant to hold `given`. Any may be cleared with
    /// nil or false, and a colour has three forms.
    pub(super) fn conflicts_with(&self, given: &Type) -> bool {
        match (self, given) {
            (_, Type::Unknown | Type::Nil | Type::Bool(None | Some(false)) | Type::Record(_, Access::Hidden)) => false,
            (Type::Vector, Type::Text(text)) => text.as_ref().is_some_and(|text| !text.starts_with('#')),
            (Type::Number, Type::Number) | (Type::Bool(_), Type::Bool(_)) | (Type::Entity(_), Type::Entity(_)) => false,
            (Type::Text(_), Type::Text(_) | Type::Word(_) | Type::Vector) | (Type::Vector, Type::Vector) => false,
            (Type::Number, Type::Constructor(_)) => true,
            (Type::Number | Type::Bool(_) | Type::Text(_) | Type::Vector | Type::Entity(_), _) => given.is_plain(),
            _ => false,
        }
    }

    /// As in "got a number".
    pub(super) fn noun(&self) -> String {
        let noun = match self {
            Type::Text(Some(text)) => return Value::from(&**text).to_string(),
            Type::Bool(Some(flag)) => return flag.to_string(),
            Type::Unknown => "a value",
            Type::Nil => "nil",
            Type::Bool(None) => "a boolean",
            Type::Number => "a number",
            Type::Text(None) | Type::Word(_) => "a string",
            Type::Vector => "a vector",
            Type::Entity(_) => "an entity",
            Type::List(_) => "a list",
            Type::Function(_) => "a function",
            Type::Record(..) | Type::Library(_) | Type::Table(..) | Type::Constructor(_) => "a table",
        };
        noun.to_owned()
    }

    /// The same type, without its value.
    pub(super) fn general(&self) -> Type {
        match self {
            Type::Bool(_) => Type::Bool(None),
            Type::Text(_) => Type::Text(None),
            other => other.clone(),
        }
    }
}

/// As in "expected a number".
pub(super) fn noun_of_kind(kind: &Kind) -> String {
    let noun = match kind {
        Kind::Optional(inner) => return noun_of_kind(inner),
        Kind::Either(forms) => return Vec::from_iter(forms.iter().map(noun_of_kind)).join(" or "),
        Kind::Asset(of) => return format!("the {of}'s name"),
        Kind::Choice(words) => return Vec::from_iter(words.iter().map(|it| format!("\"{}\"", it.text))).join(", "),
        Kind::Any | Kind::Nothing => "a value",
        Kind::Bool => "true or false",
        Kind::Number | Kind::Integer => "a number",
        Kind::Text => "a string",
        Kind::Vector => "a vector",
        Kind::Color => "a colour",
        Kind::Entity => "an entity",
        Kind::List(..) => "a list",
        Kind::Map(_) | Kind::Record(_) => "a table",
    };
    noun.to_owned()
}

/// The kind that a simple Luau type stands for, such as `number?` or `{Entity}`. Any other is [`Kind::Any`].
pub(super) fn kind_of_annotation(text: &str) -> Kind {
    let text = text.trim();
    let inner = |text: &str| Some(kind_of_annotation(text)).filter(|kind| !matches!(kind, Kind::Any)).map(Box::new);
    match text {
        "boolean" => Kind::Bool,
        "number" => Kind::Number,
        "string" => Kind::Text,
        "vector" => Kind::Vector,
        "Entity" => Kind::Entity,
        _ if let Some(base) = text.strip_suffix('?') => inner(base).map_or(Kind::Any, Kind::Optional),
        _ => match text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).and_then(inner) {
            Some(item) => Kind::List(item, None),
            None => Kind::Any,
        },
    }
}
