//! The engine's own functions and tables that scripts can hold. State refers to each by a name that must last.

use mlua::{Lua, Table, Value as LuaValue};
use rustc_hash::FxHashMap;

use super::vm::{self, Value};

/// The numbers that they have as keys are below this, and those that files give as they load go on from it.
pub(crate) const LAST_NUMBER: f64 = 9999.0;

pub(crate) struct Builtins {
    /// By identity and, for the one function that Luau makes anew each time, by its code.
    pub names: FxHashMap<usize, String>,
    pub by_name: Table,
}

impl Builtins {
    /// Names these tables' values, and all that those hold, as in "math.floor". It freezes them and numbers them.
    pub(crate) fn new(lua: &Lua, tables: [&Table; 2], numbers: &Table) -> mlua::Result<Builtins> {
        let (by_name, mut count) = (lua.create_table()?, 0);
        let mut pending = std::collections::VecDeque::from(tables.map(|table| (String::new(), table.clone())));
        while let Some((path, table)) = pending.pop_front() {
            let entries = table.pairs::<LuaValue, LuaValue>().flatten();
            let mut entries =
                Vec::from_iter(entries.filter_map(|(key, value)| Some((key.as_string()?.to_string_lossy(), value))));
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            for (key, value) in entries.into_iter().filter(|(_, value)| value.is_table() || value.is_function()) {
                let name = format!("{path}{key}");
                // What `(globals)` inherits from has all the globals again.
                if name != "(globals).__index" && numbers.raw_get::<LuaValue>(&value)?.is_nil() {
                    count += 1;
                    numbers.raw_set(&value, 2 * count - 1)?;
                    value.as_table().inspect(|table| table.set_readonly(true));
                    pending.extend(value.as_table().map(|table| (format!("{name}."), table.clone())));
                    by_name.raw_set(name, value)?;
                }
            }
        }
        let names = vm::with_heap(lua, &by_name, |call| {
            let named = call.table(0)?.entries().filter_map(|(name, value)| {
                let Value::Text(name) = name else { return None };
                let code =
                    value.function().filter(|_| name.bytes() == b"(next of codes)").and_then(vm::Function::c_identity);
                let name = String::from_utf8_lossy(name.bytes()).into_owned();
                Some(value.identity().into_iter().chain(code).map(move |identity| (identity, name.clone())))
            });
            Ok(named.flatten().collect())
        })?;
        Ok(Builtins { names, by_name })
    }
}
