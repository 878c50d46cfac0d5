//! Interrupts Lua every few milliseconds.
//!
//! An interrupt that is always set slows tight loops by a sixth. So none is set: a thread sets one, which clears itself.
//! A browser has no second thread. There a small interrupt is always set, which counts its calls and watches the clock.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};
use std::time::Duration;

use mlua::{Lua, VmState, ffi};
pub(super) use timer::{ThreadTime, Watchdog};

/// Between two interrupts. A profile needs many more.
fn period(is_profiling: &AtomicBool) -> Duration {
    Duration::from_micros(if is_profiling.load(Relaxed) { 200 } else { 4000 })
}

/// When the next interrupt is to come.
pub(super) enum Again {
    Later,
    AtOnce,
}

impl Watchdog {
    /// After an error, too, `look` is called again at once.
    pub(super) fn start(
        lua: &Lua,
        in_lua: Arc<AtomicBool>,
        is_profiling: Arc<AtomicBool>,
        look: impl Fn(&Lua) -> mlua::Result<Again> + 'static,
    ) -> Watchdog {
        // SAFETY: Luau documents its `interrupt` callback as safe to set from any thread. The field is an aligned,
        // nullable function pointer, and lives as long as the VM, which outlives the watchdog and the callback.
        let interrupt: &'static AtomicPtr<c_void> = lua.exec_raw_lua(|raw| unsafe {
            AtomicPtr::from_ptr((&raw mut (*ffi::lua_callbacks(raw.state())).interrupt).cast())
        });
        lua.set_interrupt(move |lua| {
            if let Again::Later = look(lua)? {
                interrupt.store(timer::AT_REST, Relaxed);
            }
            Ok(VmState::Continue)
        });
        Watchdog::repeat(interrupt, interrupt.swap(timer::AT_REST, Relaxed), in_lua, is_profiling)
    }
}

#[cfg(not(target_os = "emscripten"))]
mod timer {
    use std::thread::{self, JoinHandle};

    pub(crate) use cpu_time::ThreadTime;

    use super::{Arc, AtomicBool, AtomicPtr, Relaxed, c_void, period};

    pub(super) const AT_REST: *mut c_void = std::ptr::null_mut();

    pub(crate) struct Watchdog {
        stop: Arc<AtomicBool>,
        thread: Option<JoinHandle<()>>,
    }

    impl Watchdog {
        pub(super) fn repeat(
            interrupt: &'static AtomicPtr<c_void>,
            armed: *mut c_void,
            in_lua: Arc<AtomicBool>,
            is_profiling: Arc<AtomicBool>,
        ) -> Self {
            let (armed, stop) = (AtomicPtr::new(armed), Arc::new(AtomicBool::new(false)));
            let stopped = stop.clone();
            let thread = thread::spawn(move || {
                while !stopped.load(Relaxed) {
                    thread::park_timeout(period(&is_profiling));
                    if in_lua.load(Relaxed) {
                        interrupt.store(armed.load(Relaxed), Relaxed);
                    }
                }
            });
            Watchdog { stop, thread: Some(thread) }
        }
    }

    impl Drop for Watchdog {
        fn drop(&mut self) {
            self.stop.store(true, Relaxed);
            if let Some(thread) = self.thread.take() {
                thread.thread().unpark();
                _ = thread.join();
            }
        }
    }
}

#[cfg(target_os = "emscripten")]
mod timer {
    use std::cell::{Cell, RefCell};
    pub(crate) use std::time::Instant as ThreadTime;

    use super::{Arc, AtomicBool, AtomicPtr, Relaxed, c_void, ffi, period};

    pub(super) const AT_REST: *mut c_void = count as *mut c_void;
    /// The clock is JavaScript's, and costs as much as some dozens of calls.
    const CALLS_A_LOOK: u32 = 512;

    thread_local! {
        /// mlua has one function for the interrupts of all its VMs.
        static ARMED: Cell<*mut c_void> = const { Cell::new(std::ptr::null_mut()) };
        static LAST: Cell<Option<ThreadTime>> = const { Cell::new(None) };
        static CALLS: Cell<u32> = const { Cell::new(0) };
        static IS_PROFILING: RefCell<Arc<AtomicBool>> = RefCell::default();
    }

    pub(crate) struct Watchdog;

    impl Watchdog {
        pub(super) fn repeat(
            _: &'static AtomicPtr<c_void>,
            armed: *mut c_void,
            _: Arc<AtomicBool>,
            is_profiling: Arc<AtomicBool>,
        ) -> Self {
            IS_PROFILING.set(is_profiling);
            ARMED.set(armed);
            Watchdog
        }
    }

    extern "C-unwind" fn count(state: *mut ffi::lua_State, _collector_step: i32) {
        CALLS.set(CALLS.get().wrapping_add(1));
        let is_due = |last: ThreadTime| last.elapsed() >= IS_PROFILING.with_borrow(|it| period(it));
        if CALLS.get().is_multiple_of(CALLS_A_LOOK) && LAST.get().is_none_or(is_due) {
            LAST.set(Some(ThreadTime::now()));
            // SAFETY: Luau passes a live thread, and the field is as `Watchdog::start` describes.
            let interrupt = unsafe { AtomicPtr::from_ptr((&raw mut (*ffi::lua_callbacks(state)).interrupt).cast()) };
            interrupt.store(ARMED.get(), Relaxed);
        }
    }
}
