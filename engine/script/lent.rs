//! Rust values that the runtime holds for the length of a call. It gets a token, and no userdata, since an image of the
//! heap could not own the value. A call that fails leaves its value here, until the token is collected or the step ends.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use mlua::{Lua, Table, Value as LuaValue};

use super::host::lua_error;

pub(super) struct Lent<T> {
    /// Each token's number. Its keys must be made weak.
    pub tokens: Table,
    values: RefCell<BTreeMap<u32, T>>,
    last: Cell<u32>,
}

impl<T> Lent<T> {
    pub(super) fn new(lua: &Lua) -> mlua::Result<Lent<T>> {
        Ok(Lent { tokens: lua.create_table()?, values: RefCell::default(), last: Cell::new(0) })
    }

    pub(super) fn lend(&self, lua: &Lua, value: T) -> mlua::Result<Table> {
        let (token, values) = (lua.create_table()?, &mut *self.values.borrow_mut());
        if values.len().is_power_of_two() {
            let held = BTreeSet::from_iter(self.tokens.pairs::<LuaValue, u32>().flatten().map(|(_, number)| number));
            values.retain(|number, _| held.contains(number));
        }
        self.last.set(self.last.get().wrapping_add(1));
        self.tokens.raw_set(&token, self.last.get())?;
        values.insert(self.last.get(), value);
        Ok(token)
    }

    pub(super) fn take_back(&self, token: &Table) -> mlua::Result<T> {
        let number: u32 = self.tokens.raw_get(token)?;
        self.tokens.raw_set(token, LuaValue::Nil)?;
        self.values.borrow_mut().remove(&number).ok_or_else(|| lua_error("this is no longer lent"))
    }

    pub(super) fn end_step(&self) {
        self.values.borrow_mut().clear();
    }
}
