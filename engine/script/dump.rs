//! Entities' fields as plain values, for a person to compare.

use std::collections::BTreeMap;

use mlua::{Table, Value as LuaValue};

use super::host::Host;
use super::{Scripts, values};
use crate::core::data::{self, Entity, Value};

const MAX_DEPTH: usize = 4;
/// Of the values below one entity.
const MAX_VALUES: usize = 10_000;

impl Scripts {
    /// It calls no Lua, and changes nothing. What is not plain data is given as the name of its type.
    pub(crate) fn fields(&self) -> BTreeMap<Entity, data::Table> {
        let living = self.host.runtime().living.pairs::<u64, Table>().flatten();
        let fields = living.map(|(id, table)| {
            let mut fields = entries(&self.host, &table, MAX_DEPTH, &mut { MAX_VALUES });
            // The world has these, and Lua only copies.
            fields.retain(|key, _| key != "id" && key != "position");
            (Entity(id), fields)
        });
        fields.collect()
    }

    /// As [`Scripts::fields`], for one entity.
    pub(crate) fn fields_of(&self, entity: Entity) -> data::Table {
        let table = self.host.runtime().living.raw_get::<Option<Table>>(entity.0).ok().flatten();
        let mut fields = table.map(|it| entries(&self.host, &it, MAX_DEPTH, &mut { MAX_VALUES })).unwrap_or_default();
        fields.retain(|key, _| key != "id" && key != "position");
        fields
    }
}

fn entries(host: &Host, table: &Table, depth: usize, left: &mut usize) -> data::Table {
    let named = table.pairs::<LuaValue, LuaValue>().flatten().filter_map(|(key, value)| match key {
        LuaValue::String(key) => Some((key.to_string_lossy(), value)),
        _ => Some((key.as_integer()?.to_string(), value)),
    });
    let plain = |(key, value): (String, LuaValue)| {
        *left = left.checked_sub(1)?;
        let value = match value.as_table().filter(|table| values::entity_of(host, table).is_none()) {
            Some(table) if depth > 0 => Ok(Value::Table(entries(host, table, depth - 1, left))),
            Some(_) => Err(value.type_name()),
            None => values::from_lua(host, &value, &mut Vec::new()).map_err(|_| value.type_name()),
        };
        Some((key, value.unwrap_or_else(|kind| Value::Text(format!("({kind})")))))
    };
    BTreeMap::from_iter(named).into_iter().map_while(plain).collect()
}
