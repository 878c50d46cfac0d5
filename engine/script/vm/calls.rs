//! The functions that run other Lua: `pcall` and coroutines.
//!
//! They are written in C's terms so that a suspended coroutine holds no call of the engine's but a `pcall`, and so that
//! every error passes the engine's hook before a script sees it.

use std::ffi::{CStr, c_int};
use std::sync::OnceLock;

use mlua::ffi::{self, lua_CFunction, lua_State};
use mlua::{Function, Lua, Table};

use super::layout::{self, RawThread};
use super::tasks;

/// In the registry: `hook(error, thread)` gives the error as scripts are to see it. `thread` has just died of it, or
/// is nil where the error is being caught.
const HOOK: &CStr = c"error hook";

// Statics, because functions are told apart by their addresses, and a constant could get a copy of its own.
pub(super) static BOX: lua_CFunction = nothing;
pub(super) static WRAPPED: lua_CFunction = wrapped;
pub(super) static HANDLER: lua_CFunction = handle_error;
pub(super) static AFTER_PROTECTED: ffi::lua_Continuation = after_protected;
static MATCHER: OnceLock<lua_CFunction> = OnceLock::new();

/// The code of what `string.gmatch` gives.
pub(super) fn matcher() -> lua_CFunction {
    *MATCHER.get_or_init(|| {
        let (lua, mut code) = (super::new_lua(mlua::StdLib::STRING), None);
        let sample: Function = lua.load("return string.gmatch('', '')").eval().expect("a new Lua has it");
        // SAFETY: the sample is on the stack.
        _ = unsafe { lua.exec_raw::<()>(sample, |state| code = ffi::lua_tocfunction(state, 1)) };
        code.expect("it is written in C")
    })
}

/// Makes all these functions, by name. `tostring` is what `format` shows tables and functions with.
pub(crate) fn create(lua: &Lua, hook: Function, tostring: Function) -> mlua::Result<Table> {
    lua.set_named_registry_value(&HOOK.to_string_lossy(), hook)?;
    let protected = Some(AFTER_PROTECTED);
    let functions: [(&str, &'static CStr, lua_CFunction, _); 17] = [
        ("pcall", c"pcall", pcall, protected),
        ("xpcall", c"xpcall", xpcall, protected),
        ("marked_pcall", c"pcall", marked_pcall, protected),
        ("marked_xpcall", c"xpcall", marked_xpcall, protected),
        ("call_unyielding", c"call", call_unyielding, None),
        ("resume", c"resume", resume, None),
        ("wrap", c"wrap", wrap, None),
        ("yield", c"yield", yield_, None),
        ("running", c"running", running, None),
        ("isyieldable", c"isyieldable", is_yieldable, None),
        ("wait", c"wait", tasks::wait, None),
        ("marked_wait", c"wait", tasks::marked_wait, None),
        ("marked_wait_for", c"wait", tasks::marked_wait_for, None),
        ("new_task", c"new_task", tasks::new_task, None),
        ("resume_task", c"resume_task", tasks::resume_task, None),
        ("resume_due", c"resume_task", tasks::resume_due, None),
        ("throw_in_task", c"throw_in_task", tasks::throw_in_task, None),
    ];
    let table = lua.create_table()?;
    for (key, name, function, continuation) in functions {
        // SAFETY: each is a C function that keeps to Luau's interface.
        let push = |state| unsafe { ffi::lua_pushcclosurek(state, function, name.as_ptr(), 0, continuation) };
        // SAFETY: it pushes one value.
        table.set(key, unsafe { lua.exec_raw::<Function>((), push)? })?;
    }
    let original: Function = lua.globals().get::<Table>("string")?.get("format")?;
    // SAFETY: the two arguments become its upvalues.
    let format: Function = unsafe {
        lua.exec_raw((original, tostring), |state| ffi::lua_pushcclosurek(state, format, c"format".as_ptr(), 2, None))?
    };
    table.set("format", format).map(|()| table)
}

/// Raises an error at the caller's line.
///
/// # Safety
/// `state` must be running a C function that has room for two values.
pub(super) unsafe fn raise(state: *mut lua_State, message: &str) -> ! {
    // SAFETY: the caller's.
    unsafe {
        ffi::luaL_where(state, 1);
        ffi::lua_pushlstring_(state, message.as_ptr().cast(), message.len());
        ffi::lua_concat(state, 2);
        ffi::lua_error(state)
    }
}

/// Declares C functions. Luau calls each with a running state that has room for twenty more values, and every
/// function here keeps to Luau's C interface, but for the fields that it names.
macro_rules! c_functions {
    ($($(#[$doc:meta])* fn $name:ident($state:ident $(, $more:ident: $type:ty)*) $body:block)*) => {$(
        $(#[$doc])*
        pub(super) unsafe extern "C-unwind" fn $name($state: *mut lua_State $(, $more: $type)*) -> c_int {
            // SAFETY: see the macro.
            unsafe { $body }
        }
    )*};
}
pub(super) use c_functions;

c_functions! {
    fn nothing(state) {
        raise(state, "this is no function of a script")
    }

    /// Replaces the error on top of the stack by what the hook makes of it. `thread` is a place on the stack, or 0.
    fn pass_hook(state, thread: c_int) {
        ffi::lua_rawcheckstack(state, 3);
        ffi::lua_rawgetfield(state, ffi::LUA_REGISTRYINDEX, HOOK.as_ptr());
        ffi::lua_insert(state, -2);
        if thread == 0 { ffi::lua_pushnil(state) } else { ffi::lua_pushvalue(state, thread) }
        ffi::lua_call(state, 2, 1);
        1
    }

    fn pcall(state) {
        ffi::luaL_checkany(state, 1);
        ffi::lua_pcallyieldable(state, ffi::lua_gettop(state) - 1, ffi::LUA_MULTRET, 0)
    }

    fn xpcall(state) {
        if ffi::lua_type(state, 2) != ffi::LUA_TFUNCTION {
            raise(state, "xpcall: expected a function second");
        }
        ffi::lua_pushvalue(state, 2);
        ffi::lua_remove(state, 2);
        ffi::lua_pushcclosurek(state, HANDLER, std::ptr::null(), 1, None);
        ffi::lua_insert(state, 1);
        ffi::lua_pcallyieldable(state, ffi::lua_gettop(state) - 2, ffi::LUA_MULTRET, 1)
    }

    fn marked_pcall(state) {
        ffi::luaL_checkany(state, 1);
        ffi::lua_remove(state, 1);
        pcall(state)
    }

    fn marked_xpcall(state) {
        ffi::luaL_checkany(state, 1);
        ffi::lua_remove(state, 1);
        xpcall(state)
    }

    fn handle_error(state) {
        ffi::lua_settop(state, 1);
        pass_hook(state, 0);
        ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
        ffi::lua_insert(state, 1);
        ffi::lua_call(state, 1, 1);
        1
    }

    fn after_protected(state, status: c_int) {
        ffi::lua_rawcheckstack(state, 1);
        if status != ffi::LUA_OK {
            pass_hook(state, 0);
            ffi::lua_pushboolean(state, 0);
            ffi::lua_insert(state, -2);
            return 2;
        }
        ffi::lua_pushboolean(state, 1);
        match (*(*state.cast::<RawThread>()).call).place.handler {
            0 => ffi::lua_insert(state, 1),
            _ => ffi::lua_replace(state, 1),
        }
        ffi::lua_gettop(state)
    }

    fn call_unyielding(state) {
        ffi::luaL_checkany(state, 1);
        ffi::lua_call(state, ffi::lua_gettop(state) - 1, ffi::LUA_MULTRET);
        ffi::lua_gettop(state)
    }

    /// Luau would show the address of a table or function for `%*`, which is also what `{}` in a string becomes. It
    /// would also show the sign of a NaN, which depends on the processor.
    fn format(state) {
        for at in 2..=ffi::lua_gettop(state) {
            if ffi::lua_type(state, at) == ffi::LUA_TNUMBER && ffi::lua_tonumber(state, at).is_nan() {
                ffi::lua_pushnumber(state, f64::NAN);
                ffi::lua_replace(state, at);
            }
        }
        let is_object = |at: &c_int| ffi::lua_type(state, *at) > ffi::LUA_TSTRING;
        let mut objects = (2..=ffi::lua_gettop(state)).filter(is_object).peekable();
        if objects.peek().is_some() && ffi::lua_type(state, 1) == ffi::LUA_TSTRING {
            let mut length = 0;
            let pattern = layout::slice(ffi::lua_tolstring(state, 1, &mut length).cast::<u8>(), length as i32);
            let shows_any = pattern.windows(2).any(|pair| pair == b"%*");
            for at in objects.filter(|_| shows_any) {
                ffi::lua_pushvalue(state, ffi::lua_upvalueindex(2));
                ffi::lua_pushvalue(state, at);
                ffi::lua_call(state, 1, 1);
                ffi::lua_replace(state, at);
            }
        }
        ffi::lua_tocfunction(state, ffi::lua_upvalueindex(1)).expect("Luau's own is written in C")(state)
    }

    /// Resumes the thread at place 1 with the `count` values on top of the stack, or with an error if that is -1.
    /// Returns how many values it gave, which are then on top, or -1 with an error there.
    fn run_thread(state, count: c_int) {
        let thread = ffi::lua_tothread(state, 1);
        match ffi::lua_costatus(state, thread) {
            ffi::LUA_COSUS => {}
            status => {
                let what = ["running", "", "normal"].get(status as usize).unwrap_or(&"dead");
                let message = format!("cannot resume {what} coroutine");
                ffi::lua_pushlstring_(state, message.as_ptr().cast(), message.len());
                return -1;
            }
        }
        if ffi::lua_checkstack(thread, count.abs()) == 0 {
            raise(state, "too many arguments to resume");
        }
        ffi::lua_xmove(state, thread, count.abs());
        (*thread.cast::<RawThread>()).inherit(&*state.cast());
        let status = if count < 0 { ffi::lua_resumeerror(thread, state) } else { ffi::lua_resume_(thread, state, count) };
        take_results(state, status)
    }

    /// The rest of that, once the thread has been resumed with this outcome.
    fn take_results(state, status: c_int) {
        let thread = ffi::lua_tothread(state, 1);
        if status == ffi::LUA_OK || status == ffi::LUA_YIELD {
            let results = ffi::lua_gettop(thread);
            if ffi::lua_checkstack(state, results + 4) == 0 {
                raise(state, "too many results to resume");
            }
            ffi::lua_xmove(thread, state, results);
            return results;
        }
        ffi::lua_xmove(thread, state, 1);
        pass_hook(state, 1);
        // All that is left of it is its error, as it is after a load.
        ffi::lua_resetthread(thread);
        ffi::lua_pushvalue(state, -1);
        ffi::lua_xmove(state, thread, 1);
        (*thread.cast::<RawThread>()).status = ffi::LUA_ERRRUN as u8;
        -1
    }

    fn resume(state) {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTHREAD);
        let results = run_thread(state, ffi::lua_gettop(state) - 1);
        if results < 0 {
            pass_hook(state, 0);
        }
        ffi::lua_pushboolean(state, (results >= 0).into());
        ffi::lua_insert(state, -results.abs() - 1);
        results.abs() + 1
    }

    fn wrap(state) {
        ffi::luaL_checktype(state, 1, ffi::LUA_TFUNCTION);
        ffi::lua_xpush(state, ffi::lua_newthread(state), 1);
        ffi::lua_pushcclosurek(state, WRAPPED, std::ptr::null(), 1, None);
        1
    }

    fn wrapped(state) {
        ffi::lua_pushvalue(state, ffi::lua_upvalueindex(1));
        ffi::lua_insert(state, 1);
        match run_thread(state, ffi::lua_gettop(state) - 1) {
            -1 => ffi::lua_error(state),
            results => results,
        }
    }

    fn is_task(state) {
        (*state.cast::<RawThread>()).is_task as c_int
    }

    fn yield_(state) {
        if is_task(state) != 0 {
            raise(state, "a function that uses `wait` runs as a task, not in a coroutine, so it cannot yield");
        }
        ffi::lua_yield(state, ffi::lua_gettop(state))
    }

    fn running(state) {
        if ffi::lua_pushthread(state) != 0 || is_task(state) != 0 {
            ffi::lua_pushnil(state);
        }
        1
    }

    fn is_yieldable(state) {
        ffi::lua_pushboolean(state, (ffi::lua_isyieldable(state) != 0 && is_task(state) == 0).into());
        1
    }
}
