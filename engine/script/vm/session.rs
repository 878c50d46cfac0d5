//! The two ways into a session: from Rust, and from Lua.

use std::ffi::{CStr, c_int};
use std::marker::PhantomData;

use mlua::{IntoLuaMulti, Lua, ffi};

use super::layout::{RawThread, RawValue};
use super::{Function, Heap, LayoutError, Table, Value};

pub(super) const NOT_LAID_OUT: &str = "this Luau is not laid out as the engine expects";

/// The arguments of a session.
#[derive(Clone, Copy)]
pub(crate) struct Call<'h> {
    pub heap: Heap<'h>,
}

impl<'h> Call<'h> {
    /// Counted from 0; nil past the last.
    #[inline]
    pub(crate) fn argument(self, index: usize) -> Value<'h> {
        // SAFETY: a C function's arguments lie between its base and its top.
        unsafe {
            let state = &*self.heap.0;
            if index < state.top.offset_from(state.base) as usize {
                Value::read(*state.base.add(index))
            } else {
                Value::Nil
            }
        }
    }

    pub(crate) fn table(self, index: usize) -> Result<Table<'h>, LayoutError> {
        self.argument(index).table().ok_or(LayoutError("a table"))
    }

    /// One of the tables that the [`function`] was made with.
    #[inline]
    pub(crate) fn kept(self, index: usize) -> Table<'h> {
        // SAFETY: a session is a call of a C closure.
        let function = Function(unsafe { (*(*(*self.heap.0).call).function).pointer() }, PhantomData);
        function.upvalues().nth(index + 1).and_then(Value::table).expect("the function was made with it")
    }
}

impl From<LayoutError> for mlua::Error {
    fn from(LayoutError(what): LayoutError) -> mlua::Error {
        mlua::Error::runtime(format!("it is damaged in its scripts' state, at {what}"))
    }
}

/// Runs `work` on these values and all that they reach. What it makes lasts only if it is put where they reach.
pub(crate) fn with_heap<R>(
    lua: &Lua,
    arguments: impl IntoLuaMulti,
    work: impl for<'h> FnOnce(Call<'h>) -> Result<R, LayoutError> + Send,
) -> mlua::Result<R> {
    let mut result = None;
    // SAFETY: see the top of `mod.rs`. Luau's errors are C++ exceptions, which run Rust's destructors as they pass.
    unsafe {
        lua.exec_raw::<()>(arguments, |state| {
            result = Some(work(Call { heap: Heap(state.cast(), PhantomData) }));
            ffi::lua_settop(state, 0);
        })?;
    }
    Ok(result.expect("it ran")?)
}

/// A function for Lua whose every call is a session. It gives two results, or an error's text.
pub(crate) fn function<F>(
    lua: &Lua,
    name: &'static CStr,
    kept: &[&mlua::Table],
    body: F,
) -> mlua::Result<mlua::Function>
where
    F: for<'h> Fn(Call<'h>) -> Result<[Value<'h>; 2], String> + Send + 'static,
{
    unsafe extern "C-unwind" fn enter<F>(state: *mut ffi::lua_State) -> c_int
    where
        F: for<'h> Fn(Call<'h>) -> Result<[Value<'h>; 2], String>,
    {
        // SAFETY: the first upvalue is the body. A C function has room for its two results, and the
        // collector is told of them.
        unsafe {
            let body = &*ffi::lua_touserdata(state, ffi::lua_upvalueindex(1)).cast::<F>();
            let thread = state.cast::<RawThread>();
            let heap = Heap(thread, PhantomData);
            match body(Call { heap }) {
                Ok(results) => {
                    heap.barrier_back(thread.cast(), &raw mut (*thread).gray_link);
                    (*thread).top.cast::<[RawValue; 2]>().write(results.map(|it| it.plain().unwrap_or(RawValue::NIL)));
                    (*thread).top = (*thread).top.add(2);
                    2
                }
                Err(message) => super::calls::raise(state, &message),
            }
        }
    }
    const { assert!(align_of::<F>() <= 8, "Luau aligns a userdata no further") };
    // SAFETY: the tables are on the stack, and become the upvalues after the body.
    unsafe {
        lua.exec_raw(mlua::Variadic::from_iter(kept.iter().copied()), |state| {
            ffi::lua_newuserdata_t(state, body);
            ffi::lua_insert(state, 1);
            ffi::lua_pushcclosurek(state, enter::<F>, name.as_ptr(), ffi::lua_gettop(state), None);
        })
    }
}

/// Has the collector take a table as weak by `secret` in its metatable, and no longer by `__mode`. When the collector
/// runs differs from machine to machine, so it must not be what empties a script's weak tables.
pub(crate) fn hide_weak_mode(lua: &Lua, secret: &str) -> mlua::Result<()> {
    /// Luau's list of the names of metamethods starts within this many words of its global state, which is longer.
    const SEARCHED: usize = 1024;
    let secret = lua.create_string(secret)?;
    lua.set_named_registry_value("weak mode", &secret)?;
    let mut is_found = false;
    // SAFETY: the three addresses in a row can only be that list. The registry keeps the new name alive.
    unsafe {
        lua.exec_raw::<()>(("__index", "__newindex", "__mode", secret), |state| {
            let thread = &*state.cast::<RawThread>();
            let [names @ .., secret] = thread.base.cast::<[RawValue; 4]>().read().map(|it| it.address());
            let words = thread.global.cast::<usize>();
            if let Some(at) = (0..SEARCHED).find(|at| words.add(*at).cast::<[usize; 3]>().read_volatile() == names) {
                (*words.add(at + 2), is_found) = (secret, true);
            }
        })?;
    }
    is_found.then_some(()).ok_or_else(|| mlua::Error::runtime(NOT_LAID_OUT))
}
