//! Tasks' threads: `wait`, and the resuming of one in such a way that an error leaves it at its last wait.

use std::cell::Cell;
use std::ffi::c_int;
use std::marker::PhantomData;

use mlua::ffi::{self, lua_State};
use smallvec::SmallVec;

use super::calls::{c_functions, is_task, raise, run_thread, take_results};
use super::layout::{self, CELL_TAG, RawCall, RawTable, RawThread, RawValue};
use super::{Heap, Thread, Value};
use crate::core::prefetch::fetch;

/// How many tasks may be starting one another. Each takes about a kilobyte of the C stack.
const MAX_TASK_DEPTH: u32 = 1000;

/// What resuming a task gives first.
const FAILED: c_int = -1;
const FINISHED: c_int = 0;
const WAITS_A_TICK: c_int = 1;
const WAITS: c_int = 2;

thread_local!(static TASK_DEPTH: Cell<u32> = const { Cell::new(0) });

c_functions! {
    fn wait(state) {
        check_in_task(state);
        ffi::lua_yield(state, ffi::lua_gettop(state).min(2))
    }

    fn check_in_task(state) {
        if is_task(state) == 0 || ffi::lua_isyieldable(state) == 0 {
            raise(state, "`wait` is not in a task here: write its name in the function that is to wait");
        }
        0
    }

    fn marked_wait(state) {
        check_in_task(state);
        ffi::lua_yield(state, 0)
    }

    /// For a wait that is written with arguments. If they come to nothing, that is an error and not a tick.
    fn marked_wait_for(state) {
        check_in_task(state);
        ffi::lua_settop(state, ffi::lua_gettop(state).clamp(2, 3));
        ffi::lua_yield(state, ffi::lua_gettop(state) - 1)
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

    /// Likewise with no results. The other three arguments are of tasks that come later, the nearest first. A crowd's
    /// threads do not fit the cache, so each is fetched in three steps: itself, its stack, and its `self`.
    fn resume_due(state) {
        let caller = state.cast::<RawThread>();
        let thread = |place: usize| {
            let slot = (*caller).base.add(place);
            (slot < (*caller).top && (*slot).tag == ffi::LUA_TTHREAD).then(|| (*slot).pointer::<RawThread>())
        };
        let fetch_lines = |start: *const u8, count: usize| (0..count).for_each(|line| fetch(start.wrapping_add(64 * line)));
        thread(3).inspect(|far| fetch_lines(far.cast(), 3));
        thread(2).inspect(|later| {
            fetch_lines((**later).first_call.cast(), 3);
            fetch_lines((**later).stack.cast(), 5);
        });
        if let Some(soon) = thread(1)
            && (*soon).top > (*soon).stack.add(2)
        {
            fetch((*(*soon).stack.add(2)).pointer::<RawTable>().cast_const());
        }
        (*caller).top = (*caller).top.min((*caller).base.add(1));
        step_task(state, 0)
    }

    /// Likewise, but its wait fails with the second argument.
    fn throw_in_task(state) {
        ffi::lua_settop(state, 2);
        step_task(state, -1)
    }

    fn step_task(state, count: c_int) {
        let caller = state.cast::<RawThread>();
        if (*caller).top == (*caller).base || (*(*caller).base).tag != ffi::LUA_TTHREAD {
            raise(state, "a task has no thread");
        }
        let thread = (*(*caller).base).pointer::<lua_State>();
        let task = thread.cast::<RawThread>();
        let is_waiting = c_int::from((*task).status) == ffi::LUA_YIELD;
        let refusal = match TASK_DEPTH.get() >= MAX_TASK_DEPTH {
            true => Some(c"stack overflow: tasks start one another over 1000 deep"),
            false => (!is_waiting && ffi::lua_costatus(state, thread) != ffi::LUA_COSUS).then_some(c"the task's thread has ended"),
        };
        if let Some(refusal) = refusal {
            ffi::lua_pushinteger_(state, FAILED);
            ffi::lua_pushstring_(state, refusal.as_ptr());
            return 2;
        }
        let checkpoint = Checkpoint::take(state, thread.cast());
        let depth = Nested::enter(caller);
        let results = if count == 0 && is_waiting {
            (*task).inherit(&*caller);
            let status = ffi::lua_resume_(thread, state, 0);
            // This is the way of a task that runs on every tick. The checkpoint has left room for the result.
            if status == ffi::LUA_YIELD && (*task).top == (*task).base {
                *(*caller).top = Value::Number(WAITS_A_TICK.into()).raw();
                (*caller).top = (*caller).top.add(1);
                return 1;
            }
            take_results(state, status)
        } else {
            ffi::lua_rawcheckstack(state, count.abs());
            (2..count.abs() + 2).for_each(|at| ffi::lua_pushvalue(state, at));
            run_thread(state, count)
        };
        drop(depth);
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
    calls: SmallVec<[RawCall; 4]>,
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
    #[inline]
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
            let calls =
                SmallVec::from_slice(layout::slice(task.first_call, task.call.offset_from(task.first_call) as i32 + 1));
            Checkpoint { stack: task.stack, calls, status: task.status, base: offset(task.base), top, open, copied_to }
        }
    }

    /// # Safety
    /// It must be given the threads that it was taken with, within the same call.
    unsafe fn restore(self, caller: *mut RawThread, thread: *mut RawThread) {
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
                *(*thread).call = RawCall { base, function, top, flags: call.flags & !layout::CALL_IS_NATIVE, ..*call };
            }
            for (index, slot) in self.open.iter().enumerate().rev() {
                super::Cell((*copy.add(self.top + index)).pointer(), PhantomData).open(heap, thread, stack.add(*slot));
            }
            ((*thread).base, (*thread).top, (*thread).status) =
                (stack.add(self.base), stack.add(self.top), self.status);
        }
    }
}
