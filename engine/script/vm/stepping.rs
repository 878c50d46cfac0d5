//! Running Lua an instruction at a time, and the calls of threads that are in the middle of running.
//!
//! Luau's own breakpoints rewrite the code, which an image of the heap would then keep. So each thread is told to call
//! back before every instruction. A thread that is told so runs no machine code, and passes it on to those it resumes.

use std::marker::PhantomData;

use mlua::chunk::ChunkMode;
use mlua::ffi;

use super::heap::{Session, require};
use super::layout::{CALL_IS_NATIVE, RawCall, RawGlobal, RawThread};
use super::{Bytecode, Function, Heap, LayoutError, Op, Prototype, Thread, Value, calls};

/// The instruction that is about to run. Lua may be run meanwhile, since its function is on the stack.
pub(crate) struct NextInstruction<'h> {
    pub prototype: Prototype<'h>,
    /// In words from the function's start.
    pub at: u32,
}

pub(super) type Stepper = Box<dyn Fn(NextInstruction)>;

/// Luau's `debugstep`.
pub(super) unsafe extern "C-unwind" fn before_instruction(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: Luau calls this in a call of Lua, whose place it has put one word past the instruction's start. Machine
    // code takes for granted what it has found out about registers, so the call must never go back to it.
    unsafe {
        let call = &mut *(*state.cast::<RawThread>()).call;
        call.flags &= !CALL_IS_NATIVE;
        let at = call.place.next.offset_from((*call.prototype).code) as u32 - 1;
        let next = NextInstruction { prototype: Prototype(call.prototype, PhantomData), at };
        super::machine::stepper_of(state.cast()).inspect(|stepper| stepper(next));
    }
}

impl NextInstruction<'_> {
    /// Whether it can change a table, or calls something that can.
    pub(crate) fn may_write(&self) -> bool {
        use Op::*;
        let op = self.prototype.instruction(self.at).op;
        matches!(op, SetTable | SetTableKs | SetTableN | Call | CallFb | FastCall | FastCall2 | FastCall2K | FastCall3)
    }
}

/// A call of a Lua function that has not returned.
#[derive(Clone, Copy)]
pub(crate) struct OpenCall<'h> {
    pub function: Function<'h>,
    /// A word of the instruction that it is in.
    pub at: u32,
    /// Its place in its thread, from the outermost.
    pub level: usize,
    thread: *mut RawThread,
    session: Session<'h>,
}

impl<'h> Heap<'h> {
    /// The main thread, the one that it has resumed, and so on to the one that is running.
    pub(crate) fn running_threads(self) -> Vec<Thread<'h>> {
        // SAFETY: the main thread lives as long as the VM.
        let mut threads = vec![Thread(unsafe { (*(*self.0).global.cast::<RawGlobal>()).main }, PhantomData)];
        while let Some(resumed) = threads[threads.len() - 1].resumed().find(|thread| !threads.contains(thread)) {
            threads.push(resumed);
        }
        threads
    }
}

impl<'h> Thread<'h> {
    /// Outermost first, each with its level and its function.
    fn raw_calls(self) -> impl DoubleEndedIterator<Item = (usize, RawCall, Function<'h>)> {
        // SAFETY: each call after the first has a function in its slot, and nothing runs in a session.
        unsafe {
            (1..=(*self.0).call.offset_from((*self.0).first_call) as usize).map(move |level| {
                let call = *(*self.0).first_call.add(level);
                (level, call, Function((*call.function).pointer(), PhantomData))
            })
        }
    }

    /// Every function that resumes a thread has it as its first argument.
    fn resumed(self) -> impl Iterator<Item = Thread<'h>> {
        let in_c = self.raw_calls().rev().filter(|(.., function)| function.prototype().is_none());
        // SAFETY: a slot below the thread's top holds a value.
        let first = move |call: RawCall| unsafe { (call.base < (*self.0).top).then(|| Value::read(*call.base)) };
        in_c.filter_map(move |(_, call, _)| first(call)?.thread()).filter(|thread| thread.is_active())
    }

    /// Innermost first.
    pub(crate) fn open_calls(self) -> impl Iterator<Item = OpenCall<'h>> {
        self.raw_calls().rev().filter_map(move |(level, call, function)| {
            let prototype = function.prototype()?;
            // SAFETY: a call of Lua has a place in its function's code.
            let next = unsafe { call.place.next.offset_from((*prototype.0).code) } as u32;
            Some(OpenCall { function, at: next.saturating_sub(1), level, thread: self.0, session: PhantomData })
        })
    }

    /// Whether it is inside a script's `pcall` or `xpcall`.
    pub(crate) fn is_protected(self) -> bool {
        self.raw_calls().any(|(.., function)| {
            // SAFETY: a function with no prototype is written in C.
            let continuation = function.c_identity().and_then(|_| unsafe { (*function.0).body.c.continuation });
            continuation.is_some_and(|it| it as usize == calls::AFTER_PROTECTED as usize)
        })
    }
}

impl<'h> OpenCall<'h> {
    /// `None` if the register is not in use.
    fn slot(self, register: u8) -> Option<*mut super::layout::RawValue> {
        // SAFETY: the call is one of the thread's, and its slots end where those of the next start.
        unsafe {
            let call = (*self.thread).first_call.add(self.level);
            let end = if call == (*self.thread).call { (*self.thread).top } else { (*call.add(1)).function };
            Some((*call).base.wrapping_add(register.into())).filter(|slot| *slot < end)
        }
    }

    pub(crate) fn register(self, register: u8) -> Value<'h> {
        // SAFETY: the collector keeps all that is below a stack's top.
        self.slot(register).map_or(Value::Nil, |slot| unsafe { Value::read(*slot) })
    }

    /// Changes a local. A number stays one, since a loop may be counting with it.
    pub(crate) fn set_register(self, heap: Heap<'h>, register: u8, value: Value<'h>) -> Result<(), LayoutError> {
        let slot = self.slot(register).ok_or(LayoutError("a local"))?;
        require(self.register(register).number().is_none() || value.number().is_some(), "a number")?;
        // SAFETY: the call goes on in the interpreter, which takes nothing for granted of a local. The collector is told.
        unsafe {
            (*(*self.thread).first_call.add(self.level)).flags &= !CALL_IS_NATIVE;
            *slot = value.plain()?;
            heap.barrier_back(self.thread.cast(), &raw mut (*self.thread).gray_link);
        }
        Ok(())
    }
}

impl Bytecode {
    /// The script's own locals that are in scope at an instruction, each with its register, in the order declared.
    pub(crate) fn locals_at(&self, at: u32) -> impl Iterator<Item = (&str, u8)> {
        let in_scope = self.locals.iter().filter(move |it| it.scope.contains(&at) && !it.name.starts_with("__tallow"));
        in_scope.map(|local| (&*local.name, local.register))
    }

    /// Where what its author wrote begins. A task runs what comes before twice: in its caller, and on its own thread.
    pub(crate) fn body_start(&self) -> u32 {
        let start = |local: &super::bytecode::Local| match &*local.name {
            "__tallow_task" => Some(local.scope.end),
            "__tallow_wrapped" => Some(local.scope.start),
            _ => None,
        };
        self.locals.iter().find_map(start).unwrap_or(0)
    }

    /// For each word of the code, the line that a debugger stops at there, or 0. It stops as a line is first reached, so
    /// not as a long statement comes back to its first, and once for each round of a loop. Making a function is no stop.
    pub(crate) fn stops(&self, prototype: Prototype) -> &[u32] {
        self.stops.get_or_init(|| {
            let mut stops = vec![0; self.instructions.last().map_or(0, |last| last.end() as usize)];
            let (start, mut furthest) = (self.body_start(), 0);
            for it in self.instructions.iter().filter(|it| it.at >= start && it.op != Op::PrepVarargs) {
                let line = prototype.line(it.at);
                let is_new = line > furthest && !matches!(it.op, Op::NewClosure | Op::DupClosure);
                if is_new || matches!(it.op, Op::ForNLoop | Op::ForGLoop) {
                    stops[it.at as usize] = line;
                }
                furthest = furthest.max(line);
            }
            stops
        })
    }
}

/// The lines of a compiled chunk that have any of [`Bytecode::stops`], in order.
pub(crate) fn stop_lines(compile: impl FnOnce() -> mlua::Result<Vec<u8>>) -> mlua::Result<Vec<u32>> {
    let lua = super::new_lua(mlua::StdLib::NONE);
    let chunk = lua.load(compile()?).set_mode(ChunkMode::Binary).into_function()?;
    super::with_heap(&lua, chunk, |call| {
        let chunk = call.argument(0).function().and_then(Function::prototype).ok_or(LayoutError("a function"))?;
        let (family, mut lines) = (chunk.family(), std::collections::BTreeSet::new());
        for code in Bytecode::of_chunk(chunk) {
            let prototype = family.iter().find(|it| code.is_of(**it)).ok_or(LayoutError("a function"))?;
            lines.extend(code.stops(*prototype).iter().filter(|line| **line > 0));
        }
        Ok(Vec::from_iter(lines))
    })
}
