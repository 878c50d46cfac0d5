//! Types by example. A behaviour's fields and a game's components have no Rust type: their default says what
//! they hold.

use std::mem::discriminant;

use glam::Vec3;

use super::{Color, Data, DataError, Kind, Value, Visit};

impl Kind {
    /// The kind of a field that is given by an example.
    pub fn like(example: &Value) -> Kind {
        match example {
            Value::Bool(_) => Kind::Bool,
            Value::Number(_) => Kind::Number,
            Value::Text(_) => Kind::Text,
            Value::Vector(_) => Kind::Either(vec![Kind::Vector, Kind::Color]),
            Value::Entity(_) => Kind::Entity,
            Value::List(items) if !items.is_empty() => Kind::List(Box::new(Kind::like(common_example(items))), None),
            _ => Kind::Any,
        }
    }
}

/// What a list's items are examples of: `Nil`, for anything, unless they are all of one type.
fn common_example(items: &[Value]) -> &Value {
    let first = items.first().unwrap_or(&Value::Nil);
    if items.iter().all(|item| discriminant(item) == discriminant(first)) { first } else { &Value::Nil }
}

impl Value {
    /// Makes what an author wrote into the type of `example`: `[1, 2, 3]` or `"#ff8000"` into a vector where the
    /// example is one. `visit` is called where the example is an entity. A `Nil` example accepts anything.
    pub fn conform(&mut self, example: &Value, visit: &mut Visit) -> Result<(), DataError> {
        match (example, &mut *self) {
            (Value::Nil, _) | (Value::Entity(_), Value::Nil) => Ok(()),
            (Value::Bool(_), _) => bool::from_value(self).map(drop),
            (Value::Number(_), Value::Number(number)) if !number.is_nan() => Ok(()),
            (Value::Number(_), _) => Err(DataError::expected("a number", self)),
            (Value::Text(_), _) => String::from_value(self).map(drop),
            (Value::Vector(_), Value::Text(_)) => {
                Color::from_value(self).map(|Color { r, g, b, .. }| *self = Value::Vector(Vec3::new(r, g, b)))
            }
            (Value::Vector(_), _) => Vec3::from_value(self).map(|vector| *self = Value::Vector(vector)),
            (Value::Entity(_), Value::Text(_) | Value::Entity(_)) => visit(&Kind::Entity, self),
            (Value::Entity(_), _) => Err(DataError::expected("an entity", self)),
            (Value::List(examples), Value::List(items)) => {
                let example = common_example(examples);
                (items.iter_mut().zip(1..)).try_for_each(|(item, n)| item.conform(example, visit).map_err(|e| e.at(n)))
            }
            (Value::Table(_), Value::Table(table)) => table
                .iter_mut()
                .try_for_each(|(key, item)| item.conform(example.get(key), visit).map_err(|e| e.at(key))),
            // Lua writes an empty list and an empty table alike.
            (Value::Table(empty), Value::List(_)) if empty.is_empty() => Ok(()),
            (Value::List(_), Value::Table(empty)) if empty.is_empty() => Ok(()),
            (Value::List(_), _) => Err(DataError::expected("a list", self)),
            (Value::Table(_), _) => Err(DataError::expected("a table", self)),
        }
    }
}
