//! Follows Lua from line to line, to find which line does something.

use std::cell::RefCell;
use std::ffi::CStr;

use mlua::{Lua, ffi};

struct Watch {
    /// As Luau has it, after a `=`.
    chunk: String,
    line: u32,
    after_line: Box<dyn FnMut(u32)>,
}

thread_local! {
    static WATCH: RefCell<Option<Watch>> = const { RefCell::new(None) };
}

/// Runs `work` in the interpreter, and calls `after_line` whenever a line of one chunk is over. That must not run Lua.
pub(crate) fn by_line<R>(lua: &Lua, chunk: &str, after_line: impl FnMut(u32) + 'static, work: impl FnOnce() -> R) -> R {
    WATCH.set(Some(Watch { chunk: format!("={chunk}"), line: 0, after_line: Box::new(after_line) }));
    set_stepping(lua, true);
    let result = work();
    set_stepping(lua, false);
    WATCH.take().into_iter().for_each(|mut watch| (watch.after_line)(watch.line));
    result
}

fn set_stepping(lua: &Lua, is_on: bool) {
    // SAFETY: sets a flag and a callback of a live VM, in which nothing is running.
    lua.exec_raw_lua(|raw| unsafe {
        (*ffi::lua_callbacks(raw.state())).debugstep = if is_on { Some(step) } else { None };
        ffi::lua_singlestep(raw.state(), is_on.into());
    });
}

unsafe extern "C-unwind" fn step(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: Luau calls this on a live thread with a Lua function at level 0, whose source is a C string.
    let (chunk, line) = unsafe {
        let mut frame: ffi::lua_Debug = std::mem::zeroed();
        if ffi::lua_getinfo(state, 0, c"sl".as_ptr(), &raw mut frame) == 0 {
            return;
        }
        (CStr::from_ptr(frame.source), frame.currentline.max(0) as u32)
    };
    WATCH.with_borrow_mut(|watch| {
        if let Some(watch) = watch.as_mut().filter(|it| it.line != line && it.chunk.as_bytes() == chunk.to_bytes()) {
            (watch.after_line)(std::mem::replace(&mut watch.line, line));
        }
    });
}
