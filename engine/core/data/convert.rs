//! The [`Data`] trait, and its implementations for the standard types.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};

use super::{DataError, Digest, Entity, Kind, Value};

/// A type that is plain data. `from_value(&x.to_value())` must give `x` back exactly: saves rely on it.
pub trait Data: Sized {
    /// The forms that it takes, for checks, the inspector and type definitions.
    fn kind() -> Kind;
    /// [`Data::from_value`] must give the same value back from this.
    fn to_value(&self) -> Value;
    /// An error says what was given and what is allowed.
    fn from_value(value: &Value) -> Result<Self, DataError>;

    /// Adds this to a hash. Records do so without building their value.
    fn digest(&self, digest: Digest) -> Digest {
        digest.value(&self.to_value())
    }
}

/// Implements [`Data`] from a kind, an encoding expression, and the patterns that decode.
macro_rules! data {
    ($type:ty, $kind:expr, $allowed:expr, |$this:ident| $encode:expr, $($form:pat $(if $guard:expr)? => $decode:expr),+) => {
        impl Data for $type {
            fn kind() -> Kind {
                $kind
            }
            fn to_value(&self) -> Value {
                let $this = self;
                $encode
            }
            fn from_value(value: &Value) -> Result<Self, DataError> {
                match value {
                    $($form $(if $guard)? => Ok($decode),)+
                    _ => Err(DataError::expected($allowed, value)),
                }
            }
        }
    };
}

data!((), Kind::Nothing, "nothing", |_unit| Value::Nil, Value::Nil => ());
data!(bool, Kind::Bool, "true or false", |flag| Value::Bool(*flag), Value::Bool(flag) => *flag);
data!(String, Kind::Text, "text", |text| Value::Text(text.clone()), Value::Text(text) => text.clone());
data!(Entity, Kind::Entity, "an entity", |entity| Value::Entity(*entity), Value::Entity(entity) => *entity);
data!(f64, Kind::Number, "a finite number", |n| Value::Number(*n), Value::Number(n) if n.is_finite() => *n);
data!(f32, Kind::Number, "a finite number", |n| Value::Number(widen(*n)),
    Value::Number(n) if (*n as f32).is_finite() => *n as f32);
data!(Vec3, Kind::Vector, "three finite numbers, as [x, y, z] or a vector", |vector| Value::Vector(*vector),
    Value::Vector(vector) if vector.is_finite() => *vector,
    list @ Value::List(items) if items.len() == 3 => <[f32; 3]>::from_value(list)?.into());
data!(Vec2, Kind::Either(vec![Kind::Vector, <[f32; 2]>::kind()]), "two finite numbers, as [x, y] or a vector",
    |vector| Value::Vector(vector.extend(0.0)),
    Value::Vector(vector) if vector.is_finite() => vector.truncate(),
    list @ Value::List(items) if items.len() == 2 => <[f32; 2]>::from_value(list)?.into());

macro_rules! whole_numbers {
    ($($type:ty),+) => {$(
        data!($type, Kind::Integer,
            format_args!("a whole number from {} to {}", (<$type>::MIN as f64).max(-EXACT), (<$type>::MAX as f64).min(EXACT)),
            |n| Value::Number(*n as f64),
            Value::Number(n) if n.abs() <= EXACT && *n as $type as f64 == *n => *n as $type);
    )+};
}

/// Up to here, a Lua number holds every whole number.
const EXACT: f64 = (1u64 << 53) as f64;
whole_numbers!(u8, u16, u32, u64, usize, i32, i64);

/// Picks the short decimal where one stands for the same `f32`, so that a script reads back the 0.1 it wrote.
fn widen(number: f32) -> f64 {
    let exact = f64::from(number);
    [1e3, 1e6].into_iter().map(|scale| (exact * scale).round() / scale).find(|n| *n as f32 == number).unwrap_or(exact)
}

impl Data for Value {
    fn kind() -> Kind {
        Kind::Any
    }
    fn to_value(&self) -> Value {
        self.clone()
    }
    fn from_value(value: &Value) -> Result<Self, DataError> {
        Ok(value.clone())
    }
}

impl<T: Data> Data for Box<T> {
    fn kind() -> Kind {
        T::kind()
    }
    fn to_value(&self) -> Value {
        T::to_value(self)
    }
    fn from_value(value: &Value) -> Result<Self, DataError> {
        T::from_value(value).map(Box::new)
    }
}

impl<T: Data> Data for Option<T> {
    fn kind() -> Kind {
        Kind::Optional(Box::new(T::kind()))
    }
    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::Nil, T::to_value)
    }
    fn from_value(value: &Value) -> Result<Self, DataError> {
        if value.is_nil() { Ok(None) } else { T::from_value(value).map(Some) }
    }
}

impl<T: Data> Data for Vec<T> {
    fn kind() -> Kind {
        Kind::List(Box::new(T::kind()), None)
    }
    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }
    fn from_value(value: &Value) -> Result<Self, DataError> {
        match value {
            Value::List(items) => {
                (items.iter().zip(1..)).map(|(item, place)| T::from_value(item).map_err(|e| e.at(place))).collect()
            }
            // Lua writes an empty list and an empty table alike.
            Value::Table(table) if table.is_empty() => Ok(Vec::new()),
            _ => Err(DataError::expected("a list", value)),
        }
    }
}

impl<T: Data, const N: usize> Data for [T; N] {
    fn kind() -> Kind {
        Kind::List(Box::new(T::kind()), Some(N))
    }
    fn to_value(&self) -> Value {
        Value::List(self.iter().map(T::to_value).collect())
    }
    fn from_value(value: &Value) -> Result<Self, DataError> {
        Vec::<T>::from_value(value)?.try_into().map_err(|_| DataError::expected(format_args!("a list of {N}"), value))
    }
}

impl<T: Data> Data for BTreeMap<String, T> {
    fn kind() -> Kind {
        Kind::Map(Box::new(T::kind()))
    }
    fn to_value(&self) -> Value {
        Value::Table(self.iter().map(|(key, item)| (key.clone(), item.to_value())).collect())
    }
    fn from_value(value: &Value) -> Result<Self, DataError> {
        let table = value.as_table().ok_or_else(|| DataError::expected("a table", value))?;
        table.iter().map(|(key, item)| Ok((key.clone(), T::from_value(item).map_err(|e| e.at(key))?))).collect()
    }
}
