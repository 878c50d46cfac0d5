//! Between Lua's values and the engine's.

use glam::Vec3;
use mlua::{Lua, Table, Value as LuaValue};

use super::host::Host;
use super::properties;
use crate::core::data::{DataError, Entity, Value};

/// The most values that one argument may hold. It also bounds a table that holds another many times over.
const MAX_ITEMS: usize = 2_000_000;

pub(super) fn to_lua(lua: &Lua, host: &Host, value: &Value) -> mlua::Result<LuaValue> {
    Ok(match value {
        Value::Nil => LuaValue::Nil,
        Value::Bool(flag) => LuaValue::Boolean(*flag),
        Value::Number(number) => LuaValue::Number(*number),
        Value::Text(text) => LuaValue::String(lua.create_string(text)?),
        Value::Vector(vector) => LuaValue::Vector(mlua::Vector::new(vector.x, vector.y, vector.z)),
        Value::Entity(entity) => LuaValue::Table(handle(host, *entity)?),
        Value::List(items) => {
            let list = lua.create_table_with_capacity(items.len(), 0)?;
            items.iter().zip(1..).try_for_each(|(item, place)| list.raw_seti(place, to_lua(lua, host, item)?))?;
            LuaValue::Table(list)
        }
        Value::Table(entries) => {
            let table = lua.create_table_with_capacity(0, entries.len())?;
            entries.iter().try_for_each(|(key, item)| table.raw_set(key.as_str(), to_lua(lua, host, item)?))?;
            LuaValue::Table(table)
        }
    })
}

/// The table that stands for an entity.
pub(super) fn handle(host: &Host, entity: Entity) -> mlua::Result<Table> {
    let alive = host.state.borrow().world.contains(entity);
    host.runtime().handle.call((entity.0, alive))
}

pub(super) fn entity_of(host: &Host, table: &Table) -> Option<Entity> {
    host.runtime().ids.raw_get::<Option<u64>>(table).ok()?.map(Entity)
}

/// Adds each entity that the value holds to `mentioned`.
pub(super) fn from_lua(host: &Host, value: &LuaValue, mentioned: &mut Vec<Entity>) -> Result<Value, DataError> {
    Conversion { host, mentioned, left: MAX_ITEMS }.value(value, 0)
}

struct Conversion<'a> {
    host: &'a Host,
    mentioned: &'a mut Vec<Entity>,
    left: usize,
}

impl Conversion<'_> {
    fn value(&mut self, value: &LuaValue, depth: usize) -> Result<Value, DataError> {
        self.left =
            self.left.checked_sub(1).ok_or_else(|| DataError::new(format!("at most {MAX_ITEMS} values fit here")))?;
        Ok(match value {
            LuaValue::Nil => Value::Nil,
            LuaValue::Boolean(flag) => Value::Bool(*flag),
            LuaValue::Integer(number) => Value::Number(*number as f64),
            LuaValue::Number(number) => Value::Number(*number),
            LuaValue::Vector(vector) => Value::Vector(Vec3::new(vector.x(), vector.y(), vector.z())),
            LuaValue::String(text) => {
                self.left = self.left.saturating_sub(text.as_bytes().len() / 32);
                Value::Text(text.to_string_lossy())
            }
            LuaValue::Table(_) if depth >= Value::MAX_DEPTH => {
                return Err(DataError::new(format!(
                    "tables nest at most {} deep, and may not hold themselves",
                    Value::MAX_DEPTH
                )));
            }
            LuaValue::Table(table) if table.has_metatable() => self.object(table, depth)?,
            LuaValue::Table(table) => self.table(table, depth)?,
            other => return Err(DataError::new(format!("expected plain data, got a {}", other.type_name()))),
        })
    }

    fn object(&mut self, table: &Table, depth: usize) -> Result<Value, DataError> {
        if let Some(entity) = entity_of(self.host, table) {
            self.mentioned.push(entity);
            return Ok(Value::Entity(entity));
        }
        let is_view = table.metatable() == self.host.runtime().tags.raw_get("(tag part)").ok();
        let viewed =
            table.raw_get::<Table>(1).ok().filter(|_| is_view).and_then(|entity| entity_of(self.host, &entity));
        match (viewed, table.raw_get::<String>(2)) {
            (Some(entity), Ok(path)) => {
                // Or a value that is set to a table with itself in it would grow each time.
                let copy = properties::settable_copy(&self.host.state.borrow(), entity, &path)?;
                self.left = self.left.saturating_sub(copy.count());
                copy.check_depth(depth).map(|()| copy)
            }
            _ => Err(DataError::new("expected plain data, got a table with a metatable")),
        }
    }

    fn table(&mut self, table: &Table, depth: usize) -> Result<Value, DataError> {
        let mut entries: Vec<(LuaValue, LuaValue)> = table.pairs().flatten().take(self.left + 1).collect();
        entries.sort_by_key(|(key, _)| (key.as_integer(), key.as_string().map(|key| key.as_bytes().to_vec())));
        // Only the outer few keys are named: the rest of a very deep path helps nobody.
        let under = |error: DataError, key: &dyn ToString| if depth < 8 { error.at(key.to_string()) } else { error };
        if !entries.is_empty() && entries.iter().zip(1..).all(|((key, _), place)| key.as_integer() == Some(place)) {
            let items =
                entries.iter().zip(1..).map(|((_, item), n)| self.value(item, depth + 1).map_err(|e| under(e, &n)));
            return items.collect::<Result<_, _>>().map(Value::List);
        }
        let entries = entries.iter().map(|(key, item)| {
            let key = key
                .as_string()
                .ok_or_else(|| DataError::new("expected a list without gaps, or a table with names as keys"))?;
            let key = key.to_string_lossy();
            self.value(item, depth + 1).map_err(|error| under(error, &key)).map(|item| (key, item))
        });
        entries.collect::<Result<_, _>>().map(Value::Table)
    }
}
