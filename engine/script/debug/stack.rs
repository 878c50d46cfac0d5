//! The calls that scripts are in, across the threads of tasks and coroutines.

use std::sync::Arc;

use mlua::{Lua, Table, Value as LuaValue};

use super::Stopped;
use crate::script::host::Host;
use crate::script::source::{self, Source, SourceMap};
use crate::script::vm::{self, LayoutError, OpenCall, Thread, Value};

/// Of a deeper stack, only so many of the innermost calls are listed.
const MAX_FRAMES: usize = 200;

/// One call of a script's function.
#[derive(Clone)]
pub(crate) struct StackFrame {
    pub name: String,
    pub source: Arc<Source>,
    pub line: u32,
    /// It is in a task that waits for the one of the frame before.
    pub is_waiting: bool,
    thread: LuaValue,
    level: usize,
    /// Its function's place in the source's outline.
    function: usize,
}

/// How far inside calls and tasks Lua is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Depth {
    /// Of scripts' functions.
    pub calls: usize,
    /// The number of the innermost task, and how many of the calls are inside it.
    pub task: Option<(u64, usize)>,
    /// The threads of the running tasks, outermost first. These addresses hold within a step.
    pub threads: Vec<usize>,
}

/// The call's source and its function's place there, unless it is the engine's, or only starts a task.
fn locate<'s>(sources: &'s SourceMap, call: OpenCall) -> Option<(&'s Arc<Source>, usize)> {
    source::locate(sources, call.function)
        .filter(|(it, place)| it.code(*place).is_ok_and(|it| call.at >= it.body_start()))
}

fn name_of(source: &Source, function: usize) -> &str {
    match &source.outline.functions[function] {
        _ if function == 0 => "(top level)",
        named if named.is_named() => &named.label,
        _ => "(anonymous)",
    }
}

/// The running functions with their places, innermost first, as a profile names them.
pub(in crate::script) fn function_names(lua: &Lua, host: &Host) -> Vec<String> {
    let Ok(sources) = host.sources.try_borrow() else { return Vec::new() };
    let sources = &sources.known;
    let names = vm::with_heap(lua, (), |call| {
        let calls = call.heap.running_threads().into_iter().rev().flat_map(Thread::open_calls);
        let names = calls.filter_map(|call| locate(sources, call)).take(MAX_FRAMES).map(|(source, place)| {
            let file = source.text.chunk.rsplit(['/', ':']).next().unwrap_or_default();
            format!("{} {file}:{}", name_of(source, place), source.outline.functions[place].line.max(1))
        });
        Ok(names.collect())
    });
    names.unwrap_or_default()
}

impl StackFrame {
    /// Runs `work` in a session, on its call and its function's code. The session's first argument is `given`.
    pub(super) fn with_call<R>(
        &self,
        lua: &Lua,
        given: impl mlua::IntoLua,
        work: impl for<'h> FnOnce(vm::Call<'h>, OpenCall<'h>, &vm::Bytecode) -> Result<R, LayoutError> + Send,
    ) -> mlua::Result<R> {
        let (level, code) = (self.level, self.source.code(self.function)?);
        vm::with_heap(lua, (given, self.thread.clone()), |session| {
            let call = session.argument(1).thread().and_then(|it| it.open_calls().find(|it| it.level == level));
            work(session, call.ok_or(LayoutError("a call"))?, code)
        })
    }
}

impl Stopped<'_> {
    /// Innermost first, and then the calls of the tasks that wait for the running one.
    pub(crate) fn frames(&self) -> Vec<StackFrame> {
        self.try_frames().unwrap_or_default()
    }

    fn try_frames(&self) -> mlua::Result<Vec<StackFrame>> {
        let (threads, waiters) = (self.lua.create_table()?, self.ask::<Table>("waiting_threads", ())?);
        let sources = &self.host.sources.borrow().known;
        let found = vm::with_heap(self.lua, (&threads, self.failed.cloned(), waiters), |call| {
            let running = call.argument(1).thread().into_iter().chain(call.heap.running_threads().into_iter().rev());
            let waiting = call.table(2)?.array().filter_map(Value::thread).map(|thread| (thread, true));
            let mut found = Vec::new();
            for (index, (thread, is_waiting)) in running.map(|thread| (thread, false)).chain(waiting).enumerate() {
                call.table(0)?.set(call.heap, Value::Number(index as f64), Value::Thread(thread))?;
                let calls = thread.open_calls().filter_map(|call| Some((call, locate(sources, call)?)));
                for (call, (source, function)) in calls.take(MAX_FRAMES - found.len()) {
                    let line = call.function.prototype().map_or(0, |prototype| prototype.line(call.at));
                    found.push((index, is_waiting, call.level, source.clone(), function, line));
                }
            }
            Ok(found)
        })?;
        let frames = found.into_iter().map(|(index, is_waiting, level, source, function, line)| {
            let name = name_of(&source, function).to_owned();
            Ok(StackFrame { name, source, line, is_waiting, thread: threads.raw_get(index)?, level, function })
        });
        frames.collect()
    }

    pub(crate) fn depth(&self) -> Depth {
        let sources = &self.host.sources.borrow().known;
        let counted = vm::with_heap(self.lua, self.failed.cloned(), |call| {
            let (mut calls, mut in_task, mut threads) = (0, 0, Vec::new());
            for thread in call.heap.running_threads().into_iter().chain(call.argument(0).thread()) {
                let own = thread.open_calls().filter(|call| locate(sources, *call).is_some()).count();
                (calls, in_task) = (calls + own, own + if thread.is_task() { 0 } else { in_task });
                threads.extend(Value::Thread(thread).identity().filter(|_| thread.is_task()));
            }
            Ok((calls, in_task, threads))
        });
        let (calls, in_task, threads) = counted.unwrap_or_default();
        let number = || self.task()?.raw_get::<Table>("handle").ok()?.raw_get("id").ok();
        Depth { calls, task: threads.first().and_then(|_| Some((number()?, in_task))), threads }
    }

    /// Whether the thread that has failed is a task's, whose error neither its caller nor a waiting task catches.
    pub(super) fn ends_task_uncaught(&self) -> bool {
        let is_uncaught = vm::with_heap(self.lua, self.failed.cloned(), |call| {
            let is_task = call.argument(0).thread().is_some_and(Thread::is_task);
            Ok(is_task && !call.heap.running_threads().into_iter().any(Thread::is_protected))
        });
        is_uncaught.unwrap_or_default() && !self.ask::<bool>("is_awaited_with_catch", ()).unwrap_or_default()
    }
}
