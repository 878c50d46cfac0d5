//! Coroutines: reading the calls of a suspended one, and making one from such calls.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::sync::Arc;

use mlua::ffi;

use super::heap::{Session, require};
use super::layout::{self, CALL_HANDLES, CALL_IN_ITERATOR, CALL_RETURNS, CallPlace, RawCall, RawThread, RawValue};
use super::{Bytecode, Cell, Function, Heap, LayoutError, Site, Value, calls};

/// Luau's limit on calls within one another.
const MAX_FRAMES: usize = 20_000;
/// The slots that a C function may use without asking.
const C_SLOTS: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Thread<'h>(pub(super) *mut RawThread, pub(super) Session<'h>);

pub(crate) enum Status<'h> {
    /// It has yet to be resumed.
    New(Function<'h>),
    /// Outermost first, without the call that yielded.
    Suspended(Vec<Frame<'h>>),
    /// It is running, or has resumed one that is.
    Active,
    Finished,
    Failed(Value<'h>),
}

pub(crate) enum Frame<'h> {
    Lua(LuaFrame<'h>),
    /// A `pcall`, or an `xpcall` with its handler.
    Protected(Option<Function<'h>>),
}

pub(crate) struct LuaFrame<'h> {
    pub function: Function<'h>,
    pub pc: u32,
    /// From the first on. Only those that the [`Site`] keeps mean anything.
    pub registers: Vec<Value<'h>>,
    pub varargs: Vec<Value<'h>>,
    /// The registers that closures share.
    pub cells: Vec<(u8, Cell<'h>)>,
}

impl<'h> Heap<'h> {
    /// One that is finished.
    pub(crate) fn thread(self) -> Thread<'h> {
        // SAFETY: the state is that of the session.
        Thread(unsafe { layout::tallow_new_thread(self.0) }, PhantomData)
    }
}

/// # Safety
/// Both must point into one stack of this session, below its top.
unsafe fn values<'h>(start: *mut RawValue, end: *mut RawValue) -> Vec<Value<'h>> {
    // SAFETY: the collector keeps all that is below a stack's top.
    unsafe { layout::slice(start, end.offset_from(start) as i32).iter().map(|raw| Value::read(*raw)).collect() }
}

impl<'h> Thread<'h> {
    /// Whether the scheduler resumes it, and not a script.
    pub(crate) fn is_task(self) -> bool {
        // SAFETY: it is alive for the session.
        unsafe { (*self.0).is_task != 0 }
    }

    pub(crate) fn set_task(self, is_task: bool) {
        // SAFETY: as above.
        unsafe { (*self.0).is_task = is_task.into() }
    }

    pub(super) fn is_active(self) -> bool {
        // SAFETY: as above.
        unsafe { (*self.0).is_active || ((*self.0).status == 0 && (*self.0).call != (*self.0).first_call) }
    }

    pub(crate) fn status(self) -> Status<'h> {
        // SAFETY: a thread that is not active has its body or its error on top of its stack, if anything.
        let (status, last) = unsafe { ((*self.0).status.into(), values((*self.0).base, (*self.0).top).pop()) };
        match (status, last) {
            _ if self.is_active() => Status::Active,
            (ffi::LUA_YIELD, _) => Status::Suspended(self.frames()),
            (ffi::LUA_OK, Some(Value::Function(body))) => Status::New(body),
            (ffi::LUA_OK, _) => Status::Finished,
            (_, error) => Status::Failed(error.unwrap_or(Value::Nil)),
        }
    }

    fn frames(self) -> Vec<Frame<'h>> {
        // SAFETY: each call's slots end where the next one's function is. Only the calls of `calls` let a yield
        // pass, and an `xpcall` has its handler, within a C closure, as its first slot.
        unsafe {
            let thread = &*self.0;
            let calls = layout::slice(thread.first_call.add(1), thread.call.offset_from(thread.first_call) as i32);
            let mut open = thread.open_cells;
            let frames = calls.windows(2).rev().map(|pair| {
                let (call, function) = (pair[0], Function((*pair[0].function).pointer(), PhantomData));
                let registers = values(call.base, pair[1].function);
                let Some(prototype) = function.prototype() else {
                    let handler = registers.first().and_then(|wrapper| wrapper.function()?.upvalues().next());
                    return Frame::Protected(handler.and_then(Value::function));
                };
                let mut cells = Vec::new();
                while !open.is_null() && (*open).place >= call.base {
                    cells.push(((*open).place.offset_from(call.base) as u8, Cell(open, PhantomData)));
                    open = (*open).own.links.below;
                }
                let varargs = values(call.function.add(1 + usize::from((*prototype.0).parameter_count)), call.base);
                let pc = call.place.next.offset_from((*prototype.0).code) as u32;
                Frame::Lua(LuaFrame { function, pc, registers, varargs, cells })
            });
            let mut frames = Vec::from_iter(frames);
            frames.reverse();
            frames
        }
    }

    /// The chunk, line and name of its innermost calls of Lua functions.
    pub(crate) fn trace(self, most: usize) -> Vec<(String, u32, Option<String>)> {
        let calls = (0..most as i32).map_while(|level| {
            // SAFETY: with these options it only reads, and points to strings that the function keeps.
            unsafe {
                let mut info: ffi::lua_Debug = std::mem::zeroed();
                (ffi::lua_getinfo(self.0.cast(), level, c"sln".as_ptr(), &mut info) != 0).then_some(())?;
                let text = |text: *const _| (!std::ptr::eq(text, std::ptr::null())).then(|| CStr::from_ptr(text));
                let [chunk, name] = [info.source, info.name].map(|it| Some(text(it)?.to_string_lossy().into_owned()));
                Some(u32::try_from(info.currentline).ok().zip(chunk).map(|(line, chunk)| (chunk, line, name)))
            }
        });
        calls.flatten().collect()
    }

    /// Ends whatever it was doing, so that closures keep their variables to themselves.
    pub(crate) fn finish(self, heap: Heap<'h>) -> Result<(), LayoutError> {
        require(!self.is_active(), "a running coroutine")?;
        // SAFETY: it is not running. The barrier covers all that is then written to its stack in this session.
        unsafe {
            ffi::lua_resetthread(self.0.cast());
            heap.barrier_back(self.0.cast(), &raw mut (*self.0).gray_link);
        }
        Ok(())
    }

    /// `code_of` gives the code of a Lua function. The calls go on in the interpreter, since machine code takes for
    /// granted what it has found out about registers.
    pub(crate) fn set_status<'c>(
        self,
        heap: Heap<'h>,
        status: &Status<'h>,
        code_of: impl Fn(Function<'h>) -> Option<&'c Bytecode>,
    ) -> Result<(), LayoutError> {
        self.finish(heap)?;
        let (code, only) = match status {
            Status::Suspended(frames) => return self.suspend(heap, frames, code_of),
            Status::Finished | Status::Active => return Ok(()),
            Status::New(body) => (ffi::LUA_OK, Value::Function(*body).raw()),
            Status::Failed(error) => (ffi::LUA_ERRRUN, error.plain()?),
        };
        // SAFETY: a thread that was just reset has room for a value.
        unsafe {
            *(*self.0).top = only;
            ((*self.0).top, (*self.0).status) = ((*self.0).top.add(1), code as u8);
        }
        Ok(())
    }

    fn suspend<'c>(
        self,
        heap: Heap<'h>,
        frames: &[Frame<'h>],
        code_of: impl Fn(Function<'h>) -> Option<&'c Bytecode>,
    ) -> Result<(), LayoutError> {
        require(frames.len() < MAX_FRAMES, "a coroutine's depth")?;
        let (mut sites, mut slots, mut cells) = (Vec::new(), 2 * C_SLOTS, rustc_hash::FxHashSet::default());
        for frame in frames {
            let Frame::Lua(frame) = frame else {
                slots += 2;
                continue;
            };
            sites.push(frame.check(code_of(frame.function))?);
            let is_free = |(_, cell): &(u8, Cell)| !cell.is_open() && cells.insert(cell.0.addr());
            require(frame.cells.iter().all(is_free), "a shared variable")?;
            slots += frame.extent();
        }
        require(slots < 1 << 24, "a coroutine's depth")?;
        let yielder = heap.c_closure(calls::BOX, &[]);
        let protector = || {
            let function = heap.c_closure(calls::BOX, &[]);
            // SAFETY: it is a C closure.
            unsafe { (*function.0).body.c.continuation = Some(calls::AFTER_PROTECTED) };
            function
        };
        let mut sites = sites.iter();
        // SAFETY: the stack and the list of calls are made long enough first. Each call is laid out as
        // `luau_precall`, `PREPVARARGS` and `lua_pcallyieldable` leave it, and `check` has held its registers to its
        // site. A shared local is closed by the code that ends its scope, and they are opened from the bottom up.
        unsafe {
            let thread = self.0;
            if (*thread).stack_last.offset_from((*thread).top) as usize <= slots {
                layout::tallow_grow_stack(thread, slots as i32);
            }
            if (*thread).call_capacity as usize <= frames.len() + 3 {
                layout::tallow_resize_calls(thread, frames.len() as i32 + 4);
            }
            let (mut slot, mut results, mut flags) = ((*thread).top, ffi::LUA_MULTRET, CALL_RETURNS);
            let c_call = |slot: *mut RawValue, function: Function, results, handler, flags| {
                *slot = Value::Function(function).raw();
                let (base, prototype, place) = (slot.add(1), std::ptr::null_mut(), CallPlace { handler });
                RawCall { base, function: slot, top: base.add(C_SLOTS), prototype, place, results, flags }
            };
            for frame in frames {
                (*thread).call = (*thread).call.add(1);
                match frame {
                    Frame::Protected(handler) => {
                        *(*thread).call = c_call(slot, protector(), results, handler.is_some().into(), CALL_HANDLES);
                        (slot, results, flags) = (slot.add(1), ffi::LUA_MULTRET, CALL_RETURNS);
                        if let Some(handler) = handler {
                            *slot = Value::Function(heap.c_closure(calls::HANDLER, &[Value::Function(*handler)])).raw();
                            slot = slot.add(1);
                        }
                    }
                    Frame::Lua(frame) => {
                        let (site, prototype) =
                            (sites.next().expect("one each"), (*frame.function.0).body.lua.prototype);
                        *slot = Value::Function(frame.function).raw();
                        let fixed = usize::from((*prototype).is_variadic * (*prototype).parameter_count);
                        let base = slot.add(1 + fixed + frame.varargs.len());
                        for (index, value) in frame.varargs.iter().chain(&frame.registers).enumerate() {
                            *slot.add(1 + fixed + index) = value.raw();
                        }
                        for register in 0..site.callee {
                            if let Some((_, cell)) = frame.cells.iter().find(|(of, _)| *of == register) {
                                *base.add(register.into()) = cell.get().raw();
                                cell.open(heap, thread, base.add(register.into()));
                            }
                        }
                        let top = base.add((*prototype).register_count.into());
                        let place = CallPlace { next: (*prototype).code.add(site.pc as usize) };
                        flags |= if site.is_iterator { CALL_IN_ITERATOR } else { 0 };
                        *(*thread).call = RawCall { base, function: slot, top, prototype, place, results, flags };
                        flags = if site.is_iterator { CALL_RETURNS } else { 0 };
                        (slot, results) = (base.add(site.callee.into()), site.results);
                    }
                }
            }
            (*thread).call = (*thread).call.add(1);
            *(*thread).call = c_call(slot, yielder, results, 0, 0);
            ((*thread).base, (*thread).top, (*thread).status) = (slot.add(1), slot.add(1), ffi::LUA_YIELD as u8);
        }
        Ok(())
    }
}

impl LuaFrame<'_> {
    /// The most slots that it takes.
    fn extent(&self) -> usize {
        // SAFETY: the prototype is alive for the session.
        let own = |it: super::Prototype| unsafe { [(*it.0).parameter_count, (*it.0).register_count].map(usize::from) };
        1 + self.varargs.len() + self.function.prototype().map_or(0, |it| own(it).iter().sum())
    }

    /// Holds it to all that the interpreter does not check for itself.
    fn check(&self, code: Option<&Bytecode>) -> Result<Arc<Site>, LayoutError> {
        let (prototype, code) = self.function.prototype().zip(code).ok_or(LayoutError("a call's function"))?;
        require(code.is_of(prototype), "a call's function")?;
        let site = code.site(self.pc).ok_or(LayoutError("a call's place"))?;
        // SAFETY: the prototype is alive for the session.
        let is_variadic = unsafe { (*prototype.0).is_variadic != 0 };
        let are_plain = self.varargs.iter().all(|value| value.plain().is_ok());
        require(are_plain && (is_variadic || self.varargs.is_empty()), "a call's arguments")?;
        require(self.registers.len() <= site.callee.into(), "a call's registers")?;
        let value = |register: u8| self.registers.get(usize::from(register)).copied().unwrap_or(Value::Nil);
        for register in 0..site.callee {
            let of_loop = site.loops.iter().find(|it| (it.base..it.base + 3).contains(&register));
            let fits = match (value(register), of_loop) {
                (Value::Cursor(_), Some(it)) => !it.is_numeric && register == it.base + 2 && value(it.base).is_nil(),
                (value, Some(it)) if it.is_numeric && site.needed.has(register) => value.number().is_some(),
                (value, _) if site.unfinished.has(register) && site.needed.has(register) => {
                    value.table().is_some_and(|table| !table.is_frozen())
                }
                (value, _) => value.plain().is_ok(),
            };
            require(fits, "a call's registers")?;
        }
        require(self.cells.iter().all(|(register, _)| site.shared.has(*register)), "a shared variable")?;
        Ok(site)
    }
}
