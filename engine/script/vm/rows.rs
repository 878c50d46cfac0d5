//! Quick ways to the same field of many tables, and to the same register of many waiting tasks.

use std::marker::PhantomData;

use mlua::ffi;

use super::layout::{RawCall, RawNode, RawValue};
use super::{Function, Prototype, Table, Text, Thread, Value};
use crate::core::prefetch::fetch;

/// A raw field, which is looked for first in the node where the last table had it.
#[derive(Clone, Copy)]
pub(crate) struct Field<'h> {
    key: Text<'h>,
    last_found: usize,
}

impl<'h> Field<'h> {
    pub(crate) fn new(key: Text<'h>) -> Field<'h> {
        Field { key, last_found: 0 }
    }

    #[inline(always)]
    fn find(&mut self, table: Table<'h>) -> Option<*mut RawValue> {
        let is_it = |node: &RawNode| node.key.address() == self.key.identity() && node.key.tag & 15 == ffi::LUA_TSTRING;
        // SAFETY: the table is alive for the session, and even an empty one has one node.
        unsafe {
            let start = (*table.0).nodes;
            let nodes = std::slice::from_raw_parts(start, 1 << (*table.0).node_bits);
            if !nodes.get(self.last_found).is_some_and(is_it) {
                self.last_found = nodes.iter().position(is_it)?;
            }
            Some(&raw mut (*start.add(self.last_found)).value)
        }
    }

    /// Asks for the node in which the table is likely to have it.
    #[inline(always)]
    pub(crate) fn prefetch(&self, table: Table<'h>) {
        // SAFETY: the table is alive for the session.
        fetch(unsafe { (*table.0).nodes }.wrapping_add(self.last_found));
    }

    #[inline(always)]
    pub(crate) fn get(&mut self, table: Table<'h>) -> Value<'h> {
        // SAFETY: it is a value that the table holds.
        self.find(table).map_or(Value::Nil, |slot| unsafe { Value::read(*slot) })
    }

    /// Does nothing unless the old value and the new are both numbers, both vectors or both booleans.
    #[inline(always)]
    pub(crate) fn replace(&mut self, table: Table<'h>, value: Value<'h>) {
        // SAFETY: the slot is the table's own.
        self.find(table).inspect(|slot| unsafe { replace(*slot, value) });
    }
}

/// # Safety
/// `slot` must be one of a table or a stack of this session. The collector need not hear of such values, and machine
/// code that has found out the slot's type stays right.
#[inline(always)]
unsafe fn replace(slot: *mut RawValue, value: Value) {
    let raw = value.raw();
    // SAFETY: the caller's.
    unsafe {
        if matches!(value, Value::Number(_) | Value::Vector(_) | Value::Bool(_)) && (*slot).tag == raw.tag {
            *slot = raw;
        }
    }
}

/// Where a task waits in its outermost function.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Wait<'h> {
    pub function: Function<'h>,
    /// The instruction that it goes on from.
    pub next: u32,
}

impl<'h> Wait<'h> {
    pub(crate) fn prototype(self) -> Prototype<'h> {
        self.function.prototype().expect("only a function in Lua has a wait")
    }
}

impl Table<'_> {
    #[inline(always)]
    pub(crate) fn prefetch(self) {
        fetch(self.0);
    }

    /// Asks for the entries of a small table.
    #[inline(always)]
    pub(crate) fn prefetch_entries(self) {
        // SAFETY: it is alive for the session.
        let nodes = unsafe { (*self.0).nodes };
        [0, 2, 3].into_iter().for_each(|node| fetch(nodes.wrapping_add(node)));
    }
}

impl<'h> Thread<'h> {
    /// Its outermost call, if it is suspended in a call of C right within that.
    #[inline(always)]
    fn only_call(self) -> Option<*const RawCall> {
        // SAFETY: it is alive for the session.
        let thread = unsafe { &*self.0 };
        let is_so = i32::from(thread.status) == ffi::LUA_YIELD && thread.call == thread.first_call.wrapping_add(2);
        is_so.then(|| thread.call.wrapping_sub(1).cast_const())
    }

    /// None if it waits within another call, or if closures share its variables.
    #[inline(always)]
    pub(crate) fn wait(self) -> Option<Wait<'h>> {
        let call = self.only_call()?;
        // SAFETY: a call has its function on the stack, and one in Lua a place in that function's code.
        unsafe {
            let function = Function((*(*call).function).pointer(), PhantomData);
            let next = (*call).place.next.offset_from((*function.prototype()?.0).code) as u32;
            (*self.0).open_cells.is_null().then_some(Wait { function, next })
        }
    }

    /// How many registers it keeps at its [`Wait`].
    pub(crate) fn kept_registers(self) -> u8 {
        // SAFETY: the call of C follows that one, and has its function right above them.
        self.only_call().map_or(0, |call| unsafe { (*call.add(1)).function.offset_from((*call).base) as u8 })
    }

    #[inline(always)]
    fn slot(self, register: u8) -> Option<*mut RawValue> {
        let call = self.only_call()?;
        // SAFETY: both are alive for the session.
        unsafe { Some((*call).base.wrapping_add(register.into())).filter(|slot| *slot < (*self.0).top) }
    }

    /// One of those that it keeps at its [`Wait`].
    #[inline(always)]
    pub(crate) fn register(self, register: u8) -> Value<'h> {
        // SAFETY: the collector keeps all that is below a stack's top.
        self.slot(register).map_or(Value::Nil, |slot| unsafe { Value::read(*slot) })
    }

    /// As [`Field::replace`].
    #[inline(always)]
    pub(crate) fn replace_register(self, register: u8, value: Value<'h>) {
        // SAFETY: the slot is within the thread's stack.
        self.slot(register).inspect(|slot| unsafe { replace(*slot, value) });
    }

    #[inline(always)]
    pub(crate) fn prefetch(self) {
        (0..2).for_each(|line| fetch(self.0.wrapping_byte_add(64 * line)));
    }

    #[inline(always)]
    pub(crate) fn prefetch_stack(self) {
        // SAFETY: it is alive for the session.
        let (call, stack) = unsafe { ((*self.0).call, (*self.0).stack) };
        fetch(call.wrapping_sub(1));
        fetch(call.wrapping_byte_sub(16));
        [1, 3].into_iter().for_each(|slot| fetch(stack.wrapping_add(slot)));
    }
}
