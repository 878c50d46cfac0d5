//! Reads a rule's tables back as values. Lua has no null and only one kind of empty table, so what a value was before
//! decides those.

use glam::Vec3;
use mlua::{Table, Value as LuaValue};

use crate::core::data::{DataError, Value};

/// The most values that one rule may add. It also bounds a table that holds another many times over.
const MAX_NEW_VALUES: usize = 2_000_000;

/// In the order of their keys, so that the first error is the same on every machine.
pub(super) fn entries(table: &Table) -> Vec<(LuaValue, LuaValue)> {
    let mut entries = Vec::from_iter(table.pairs::<LuaValue, LuaValue>().flatten());
    entries.sort_by_cached_key(|(key, _)| (key.as_integer(), key.as_string().map(|key| key.as_bytes().to_vec())));
    entries
}

pub(super) struct Reader {
    left: usize,
}

impl Reader {
    pub(super) fn new() -> Reader {
        Reader { left: MAX_NEW_VALUES }
    }

    pub(super) fn read(&mut self, value: &LuaValue, old: &Value) -> Result<Value, DataError> {
        self.value(value, old, 0)
    }

    fn spend(&mut self, count: usize) -> Result<(), DataError> {
        let too_many = || DataError::new(format!("a rule may add {MAX_NEW_VALUES} values"));
        self.left.checked_sub(count).map(|left| self.left = left).ok_or_else(too_many)
    }

    fn value(&mut self, value: &LuaValue, old: &Value, depth: usize) -> Result<Value, DataError> {
        self.spend(old.is_nil().into())?;
        Ok(match value {
            LuaValue::Nil => Value::Nil,
            LuaValue::Boolean(flag) => Value::Bool(*flag),
            LuaValue::Integer(number) => Value::Number(*number as f64),
            LuaValue::Number(number) if number.is_nan() && !matches!(old, Value::Number(old) if old.is_nan()) => {
                return Err(DataError::expected("a number", &Value::Number(*number)));
            }
            LuaValue::Number(number) => Value::Number(*number),
            LuaValue::Vector(vector) => Value::Vector(Vec3::new(vector.x(), vector.y(), vector.z())),
            LuaValue::String(text) => {
                self.spend(text.as_bytes().len().saturating_sub(old.as_text().map_or(0, str::len)) / 32)?;
                Value::Text(text.to_string_lossy())
            }
            LuaValue::Table(_) if depth >= Value::MAX_DEPTH => {
                let limit = format!("tables nest at most {} deep, and may not hold themselves", Value::MAX_DEPTH);
                return Err(DataError::new(limit));
            }
            LuaValue::Table(table) if table.has_metatable() => {
                return Err(DataError::new("expected plain data, got a table with a metatable"));
            }
            LuaValue::Table(table) => self.table(table, old, depth)?,
            other => return Err(DataError::new(format!("expected plain data, got a {}", other.type_name()))),
        })
    }

    fn table(&mut self, table: &Table, old: &Value, depth: usize) -> Result<Value, DataError> {
        let mixed = || DataError::new("expected a list without gaps, or a table with names as keys");
        let under = |error: DataError, key: &dyn ToString| if depth < 16 { error.at(key.to_string()) } else { error };
        let (mut named, mut places, mut is_mixed) = (Vec::new(), Vec::new(), false);
        _ = table.for_each(|key: LuaValue, item: LuaValue| {
            match (key.as_string(), key.as_usize()) {
                (Some(key), _) => named.push((key.to_string_lossy(), item)),
                (_, Some(place @ 1..)) => places.push(place),
                _ => is_mixed = true,
            }
            Ok(())
        });
        if is_mixed || !(named.is_empty() || places.is_empty()) {
            return Err(mixed());
        }
        let old_items = if let Value::List(items) = old { Some(&items[..]) } else { None };
        if named.is_empty() && (old_items.is_some() || !places.is_empty()) {
            let old_items = old_items.unwrap_or_default();
            let nulls = old_items.iter().filter(|item| item.is_nil()).count();
            let last = places.iter().copied().max().unwrap_or(0);
            if last > places.len() + nulls {
                return Err(mixed());
            }
            let length = last + old_items.iter().skip(last).take_while(|item| item.is_nil()).count();
            let items = (1..=length).map(|place| {
                let (item, old) = (table.raw_get(place).unwrap_or_default(), old_items.get(place - 1));
                self.value(&item, old.unwrap_or(&Value::Nil), depth + 1).map_err(|error| under(error, &place))
            });
            return items.collect::<Result<_, _>>().map(Value::List);
        }
        named.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let nulls = old.as_table().into_iter().flatten().filter(|(_, item)| item.is_nil());
        let mut entries = crate::core::data::Table::from_iter(nulls.map(|(key, _)| (key.clone(), Value::Nil)));
        for (key, item) in named {
            let item = self.value(&item, old.get(&key), depth + 1).map_err(|error| under(error, &key))?;
            entries.insert(key, item);
        }
        Ok(Value::Table(entries))
    }
}
