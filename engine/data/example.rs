//! Types by example. A behaviour's fields and a game's components have no Rust type: their default says what
//! they hold.

use glam::Vec3;

use super::{Color, Data, Invalid, Kind, Value, Visit};

impl Value {
    /// Makes what an author wrote into the type of `example`: `[1, 2, 3]` or `"#ff8000"` into a vector where the
    /// example is one. `visit` is called where the example is an entity. A `Nil` example accepts anything.
    pub fn conform(&mut self, example: &Value, visit: &mut Visit) -> Result<(), Invalid> {
        match (example, &mut *self) {
            (Value::Nil, _) | (Value::Entity(_), Value::Nil) => Ok(()),
            (Value::Bool(_), _) => bool::from_value(self).map(drop),
            (Value::Number(_), Value::Number(number)) if !number.is_nan() => Ok(()),
            (Value::Number(_), _) => Err(Invalid::expected("a number", self)),
            (Value::Text(_), _) => String::from_value(self).map(drop),
            (Value::Vector(_), Value::Text(_)) => {
                Color::from_value(self).map(|Color { r, g, b, .. }| *self = Value::Vector(Vec3::new(r, g, b)))
            }
            (Value::Vector(_), _) => Vec3::from_value(self).map(|vector| *self = Value::Vector(vector)),
            (Value::Entity(_), Value::Text(_) | Value::Entity(_)) => visit(&Kind::Entity, self),
            (Value::Entity(_), _) => Err(Invalid::expected("an entity", self)),
            (Value::List(examples), Value::List(items)) => {
                let alike =
                    examples.iter().all(|it| std::mem::discriminant(it) == std::mem::discriminant(&examples[0]));
                let example = examples.first().filter(|_| alike).unwrap_or(&Value::Nil);
                (items.iter_mut().zip(1..)).try_for_each(|(item, n)| item.conform(example, visit).map_err(|e| e.at(n)))
            }
            (Value::Table(_), Value::Table(table)) => table
                .iter_mut()
                .try_for_each(|(key, item)| item.conform(example.get(key), visit).map_err(|e| e.at(key))),
            // Lua writes an empty list and an empty table alike.
            (Value::Table(empty), Value::List(_)) if empty.is_empty() => Ok(()),
            (Value::List(_), Value::Table(empty)) if empty.is_empty() => Ok(()),
            (Value::List(_), _) => Err(Invalid::expected("a list", self)),
            (Value::Table(_), _) => Err(Invalid::expected("a table", self)),
        }
    }
}
