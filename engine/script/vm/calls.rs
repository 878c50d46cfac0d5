//! The functions that run other Lua: `pcall`, coroutines, and the resuming of tasks.
//!
//! They are written in C's terms so that a suspended coroutine holds no call of the engine's but a `pcall`, and so that
//! every error passes the engine's hook before a script sees it.

use std::cell::Cell;
use std::ffi::{CStr, c_int};
use std::marker::PhantomData;
use std::sync::OnceLock;

use mlua::ffi::{self, lua_CFunction, lua_State};
use mlua::{Function, Lua, Table};

use super::layout::{self, CELL_TAG, RawCall, RawThread, RawValue};
use super::{Heap, Thread};

/// In the registry: `hook(error, thread)` gives the error as scripts are to see it. `thread` has just died of it, or
/// is nil where the error is being caught.
const HOOK: &CStr = c"error hook";
/// How many tasks may be starting one another. Each takes about a kilobyte of the C stack.
const MAX_TASK_DEPTH: u32 = 1000;

/// What resuming a task gives first.
const FAILED: c_int = -1;
const FINISHED: c_int = 0;
const WAITS_A_TICK: c_int = 1;
const WAITS: c_int = 2;

// Statics, because functions are told apart by their addresses, and a constant could get a copy of its own.
pub(super) static BOX: lua_CFunction = nothing;
pub(super) static WRAPPED: lua_CFunction = wrapped;
pub(super) static HANDLER: lua_CFunction = handle_error;
pub(super) static AFTER_PROTECTED: ffi::lua_Continuation = after_protected;
static MATCHER: OnceLock<lua_CFunction> = OnceLock::new();

thread_local!(static TASK_DEPTH: Cell<u32> = const { Cell::new(0) });

/// The code of what `string.gmatch` gives.
pub(super) fn matcher() -> lua_CFunction {
    *MATCHER.get_or_init(|| {
        let (lua, mut code) = (Lua::new(), None);
        let sample: Function = lua.load("return string.gmatch('', '')").eval().expect("a new Lua has it");
        // SAFETY: the sample is on the stack.
        _ = unsafe { lua.exec_raw::<()>(sample, |state| code = ffi::lua_tocfunction(state, 1)) };
        code.expect("it is written in C")
    })
}

/// Makes all these functions, by name. `tostring` is what `format` shows tables and functions with.
pub fn create(lua: &Lua, hook: Function, tostring: Function) -> mlua::Result<Table> {
    lua.set_named_registry_value(&HOOK.to_string_lossy(), hook)?;
    let protected = Some(AFTER_PROTECTED);
    let functions: [(&str, &'static CStr, lua_CFunction, _); 16] = [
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
        ("wait", c"wait", wait, None),
        ("marked_wait", c"wait", marked_wait, None),
        ("marked_wait_for", c"wait", marked_wait_for, None),
        ("new_task", c"new_task", new_task, None),
        ("resume_task", c"resume_task", resume_task, None),
        ("throw_in_task", c"throw_in_task", throw_in_task, None),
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
        unsafe extern "C-unwind" fn $name($state: *mut lua_State $(, $more: $type)*) -> c_int {
            // SAFETY: see the macro.
            unsafe { $body }
        }
    )*};
}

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

    /// Luau would show the address of a table or function for `%*`, which is also what `{}` in a string becomes.
    fn format(state) {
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
        (*thread.cast::<RawThread>()).category = (*state.cast::<RawThread>()).category;
        let status = if count < 0 { ffi::lua_resumeerror(thread, state) } else { ffi::lua_resume_(thread, state, count) };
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

    fn wait(state) {
        if is_task(state) == 0 || ffi::lua_isyieldable(state) == 0 {
            raise(state, "`wait` is not in a task here: write its name in the function that is to wait");
        }
        ffi::lua_yield(state, ffi::lua_gettop(state).min(2))
    }

    fn marked_wait(state) {
        ffi::luaL_checkany(state, 1);
        ffi::lua_settop(state, ffi::lua_gettop(state).min(3));
        ffi::lua_remove(state, 1);
        wait(state)
    }

    /// For a wait that is written with arguments. If they come to nothing, that is an error and not a tick.
    fn marked_wait_for(state) {
        ffi::lua_settop(state, ffi::lua_gettop(state).max(2));
        marked_wait(state)
    }

    fn new_task(state) {
        ffi::luaL_checktype(state, 1, ffi::LUA_TFUNCTION);
        let thread = ffi::lua_newthread(state);
        (*thread.cast::<RawThread>()).is_task = 1;
        ffi::lua_xpush(state, thread, 1);
        1
    }

    /// Takes the task's thread and the results of its wait. Gives one of the numbers above, and then the arguments
    /// of its next wait, its packed results or its error.
    fn resume_task(state) {
        step_task(state, ffi::lua_gettop(state) - 1)
    }

    /// Likewise, but its wait fails with the second argument.
    fn throw_in_task(state) {
        ffi::lua_settop(state, 2);
        step_task(state, -1)
    }

    fn step_task(state, count: c_int) {
        ffi::luaL_checktype(state, 1, ffi::LUA_TTHREAD);
        let (caller, thread) = (state.cast::<RawThread>(), ffi::lua_tothread(state, 1));
        if TASK_DEPTH.get() >= MAX_TASK_DEPTH || ffi::lua_costatus(state, thread) != ffi::LUA_COSUS {
            ffi::lua_pushinteger_(state, FAILED);
            ffi::lua_pushstring_(state, c"stack overflow: tasks start one another over 1000 deep".as_ptr());
            return 2;
        }
        let checkpoint = Checkpoint::take(state, thread.cast());
        ffi::lua_rawcheckstack(state, count.abs());
        (2..count.abs() + 2).for_each(|at| ffi::lua_pushvalue(state, at));
        let results = {
            let _depth = Nested::enter(caller);
            run_thread(state, count)
        };
        let step = match (results, ffi::lua_status(thread)) {
            (-1, _) => {
                checkpoint.restore(caller, thread.cast());
                FAILED
            }
            (0, ffi::LUA_YIELD) => WAITS_A_TICK,
            (_, ffi::LUA_YIELD) => WAITS,
            (0, _) => FINISHED,
            _ => {
                ffi::lua_createtable(state, results, 1);
                ffi::lua_insert(state, -results - 1);
                (1..=results).rev().for_each(|place| ffi::lua_rawseti_(state, -place - 1, place));
                ffi::lua_pushinteger_(state, results);
                ffi::lua_rawsetfield(state, -2, c"n".as_ptr());
                FINISHED
            }
        };
        let given = if step == WAITS { results } else { results.abs().min(1) };
        ffi::lua_pushinteger_(state, step);
        ffi::lua_insert(state, -given - 1);
        given + 1
    }
}

/// Counts a task that runs within another against a limit of its own, as Luau's on C calls is only 200.
struct Nested(*mut RawThread);

impl Nested {
    /// # Safety
    /// `caller` must be running a C function, for as long as this lasts.
    unsafe fn enter(caller: *mut RawThread) -> Nested {
        TASK_DEPTH.set(TASK_DEPTH.get() + 1);
        // SAFETY: the caller's. A running thread has been entered from C, so its count is at least 1.
        unsafe { (*caller).c_depth -= 1 };
        Nested(caller)
    }
}

impl Drop for Nested {
    fn drop(&mut self) {
        TASK_DEPTH.set(TASK_DEPTH.get() - 1);
        // SAFETY: as for `enter`.
        unsafe { (*self.0).c_depth += 1 };
    }
}

/// A task as it stood at its wait, to go back to if it fails. Its values are kept on its resumer's stack.
struct Checkpoint {
    /// Where the task's stack was then.
    stack: *mut RawValue,
    calls: Vec<RawCall>,
    status: u8,
    base: usize,
    top: usize,
    /// The slots of its open cells, top first. The cells follow its values.
    open: Vec<usize>,
    /// From the start of the resumer's stack.
    copied_to: usize,
}

impl Checkpoint {
    /// # Safety
    /// `state` must be running a C function, and `thread` must be suspended or new.
    unsafe fn take(state: *mut lua_State, thread: *mut RawThread) -> Checkpoint {
        // SAFETY: room is made first. The collector goes through a running thread's stack without being told.
        unsafe {
            let (caller, task) = (state.cast::<RawThread>(), &*thread);
            let offset = |slot: *mut RawValue| slot.offset_from(task.stack) as usize;
            let is_some = |cell: &*mut layout::RawCell| !cell.is_null();
            let cells = || {
                let below = move |cell: &*mut layout::RawCell| Some((**cell).own.links.below).filter(is_some);
                std::iter::successors(Some(task.open_cells).filter(is_some), below)
            };
            let (top, open) = (offset(task.top), Vec::from_iter(cells().map(|cell| offset((*cell).place))));
            ffi::lua_rawcheckstack(state, (top + open.len()) as c_int + 8);
            let copied_to = (*caller).top.offset_from((*caller).stack) as usize;
            (*caller).top.copy_from_nonoverlapping(task.stack, top);
            (*caller).top = (*caller).top.add(top);
            for cell in cells() {
                *(*caller).top = RawValue::of(cell, CELL_TAG);
                (*caller).top = (*caller).top.add(1);
            }
            let calls = layout::slice(task.first_call, task.call.offset_from(task.first_call) as i32 + 1).to_vec();
            Checkpoint { stack: task.stack, calls, status: task.status, base: offset(task.base), top, open, copied_to }
        }
    }

    /// # Safety
    /// It must be given the threads that it was taken with, within the same call.
    unsafe fn restore(self, caller: *mut RawThread, thread: *mut RawThread) {
        const NATIVE_CODE: u32 = 4;
        let heap = Heap(caller, PhantomData);
        if Thread(thread, PhantomData).finish(heap).is_err() {
            return;
        }
        let offset = |slot: *mut RawValue| (slot.addr() - self.stack.addr()) / size_of::<RawValue>();
        // SAFETY: room is made first, and then the thread is exactly as it was, in a stack that may have moved.
        unsafe {
            let extent = self.calls.iter().map(|call| offset(call.top)).fold(self.top, usize::max);
            layout::tallow_grow_stack(thread, extent as c_int);
            layout::tallow_resize_calls(thread, self.calls.len() as c_int + 8);
            let (stack, copy) = ((*thread).stack, (*caller).stack.add(self.copied_to));
            stack.copy_from_nonoverlapping(copy, self.top);
            for (index, call) in self.calls.iter().enumerate() {
                let [base, function, top] = [call.base, call.function, call.top].map(|slot| stack.add(offset(slot)));
                (*thread).call = (*thread).first_call.add(index);
                *(*thread).call = RawCall { base, function, top, flags: call.flags & !NATIVE_CODE, ..*call };
            }
            for (index, slot) in self.open.iter().enumerate().rev() {
                super::Cell((*copy.add(self.top + index)).pointer(), PhantomData).open(heap, thread, stack.add(*slot));
            }
            ((*thread).base, (*thread).top, (*thread).status) =
                (stack.add(self.base), stack.add(self.top), self.status);
        }
    }
}
