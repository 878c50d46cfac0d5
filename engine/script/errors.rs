//! A script's error as plain data: `{ message, pack, file, line, source, stack, module, limit }`, and what
//! `accounts` adds. It is made where the error is raised, while the stack is still there, and becomes a [`Diagnostic`]
//! when the runtime reports it.

use mlua::{Lua, Table, Value as LuaValue};

use super::host::{Host, lua_error};
use super::vm::{self, Value};
use crate::core::data::{Diagnostic, Location};

/// The start of the chunk names of `runtime/`. An author's chunk is named `pack:file`.
pub(super) const RUNTIME_CHUNK: &str = "<engine>";
/// How many calls of a stack are shown.
const SHOWN_CALLS: usize = 10;
/// How many frames are looked at for them.
const SEARCHED_FRAMES: usize = 60;

pub(super) struct Frame {
    chunk: String,
    line: u32,
    function: Option<String>,
}

/// `None` past the end of the stack; `Some(None)` for a function that is not Lua.
fn frame_at(lua: &Lua, level: usize) -> Option<Option<Frame>> {
    lua.inspect_stack(level, |frame| {
        let source = frame.source();
        let chunk = source.source.filter(|_| source.what != "C")?.trim_start_matches('=').to_owned();
        Some(Frame { chunk, line: frame.current_line()? as u32, function: frame.names().name.map(Into::into) })
    })
}

/// Luau's only long work in C is matching a pattern, which the runtime never does on its own behalf.
pub(super) fn is_in_authors_code(lua: &Lua) -> bool {
    frame_at(lua, 0).flatten().is_none_or(|frame| !frame.chunk.starts_with(RUNTIME_CHUNK))
}

/// The author's chunks that are running, innermost first.
pub(super) fn running_chunks(lua: &Lua) -> impl Iterator<Item = String> {
    let chunks = (0..SEARCHED_FRAMES).map_while(|level| frame_at(lua, level)).flatten().map(|frame| frame.chunk);
    chunks.filter(|chunk| !chunk.starts_with(RUNTIME_CHUNK))
}

/// The innermost of them.
pub(super) fn calling_chunk(lua: &Lua) -> Option<String> {
    running_chunks(lua).next()
}

fn frames_of(lua: &Lua, thread: &LuaValue) -> mlua::Result<Vec<Frame>> {
    let calls = vm::with_heap(lua, thread, |call| {
        Ok(if let Value::Thread(thread) = call.argument(0) { thread.trace(SEARCHED_FRAMES) } else { Vec::new() })
    })?;
    let frames = calls.into_iter().map(|(chunk, line, function)| Frame {
        chunk: chunk.trim_start_matches('=').to_owned(),
        line,
        function,
    });
    Ok(frames.collect())
}

/// Every error passes this before a script sees it: as it ends a thread, and with nil as it is caught. The engine's own
/// reach a script as text, like any other, and one for going over a limit cannot be caught.
pub(super) fn hook(lua: &Lua, host: &Host, (error, thread): (LuaValue, LuaValue)) -> mlua::Result<LuaValue> {
    match thread.is_nil() {
        true if !host.meter.is_aborted() => host.observation.note_caught(),
        true => {}
        false => super::debug::note_error(lua, host, &error, Some(&thread)),
    }
    if !thread.is_nil() && host.trace.borrow().len() < SEARCHED_FRAMES {
        let frames = frames_of(lua, &thread)?;
        host.trace.borrow_mut().extend(frames);
    } else if thread.is_nil() {
        if matches!(&error, LuaValue::String(_) | LuaValue::Error(_)) && text_of(&error) == "not enough memory" {
            host.meter.abort_at_limit(capture(lua, host, &error)?);
        }
        host.trace.take();
    }
    match error {
        _ if thread.is_nil() && host.meter.is_aborted() => Err(lua_error("stopped at a limit")),
        LuaValue::Error(error) => lua.pack(message_of(&error)),
        other => Ok(other),
    }
}

pub(super) fn message_of(error: &mlua::Error) -> String {
    match error {
        mlua::Error::CallbackError { cause, .. } => message_of(cause),
        mlua::Error::BadArgument { cause, .. } => message_of(cause),
        mlua::Error::FromLuaConversionError { from, to, .. } => {
            format!("expected {}, got {from}", if to.contains("Vec") { "a list" } else { to })
        }
        mlua::Error::RuntimeError(text)
        | mlua::Error::MemoryError(text)
        | mlua::Error::SyntaxError { message: text, .. } => {
            text.split("\nstack traceback:").next().unwrap_or_default().to_owned()
        }
        other => other.to_string(),
    }
}

pub(super) fn text_of(error: &LuaValue) -> String {
    match error {
        LuaValue::Error(error) => message_of(error),
        LuaValue::String(text) => text.to_string_lossy(),
        LuaValue::Table(table) => table.raw_get("message").unwrap_or_else(|_| "a table was thrown".to_owned()),
        LuaValue::Function(_) | LuaValue::Thread(_) | LuaValue::Buffer(_) => {
            format!("a {} was thrown", error.type_name())
        }
        other => other.to_string().unwrap_or_default(),
    }
}

/// Splits Luau's `chunk:line: message`.
pub(super) fn split_place(text: &str) -> Option<(&str, u32, &str)> {
    let (place, message) = text.split_once(": ")?;
    let (chunk, line) = place.rsplit_once(':')?;
    Some((chunk, line.parse().ok()?, message))
}

/// The handler of every `xpcall` in the runtime.
pub(super) fn capture(lua: &Lua, host: &Host, error: &LuaValue) -> mlua::Result<Table> {
    match text_of(error) {
        text if text == "not enough memory" => here(lua, host, &host.meter.memory_message(), Some("memory")),
        text => here(lua, host, &text, None),
    }
}

/// An error at the innermost of the author's lines, or at the one that the message names.
pub(super) fn here(lua: &Lua, host: &Host, text: &str, limit: Option<&str>) -> mlua::Result<Table> {
    let frames =
        host.trace.take().into_iter().chain((0..SEARCHED_FRAMES).map_while(|level| frame_at(lua, level)).flatten());
    let mut frames: Vec<Frame> = frames.filter(|frame| !frame.chunk.starts_with(RUNTIME_CHUNK)).collect();
    // A task's function is there twice: in its caller, where it starts its thread, and on that thread.
    frames.dedup_by(|outer, inner| {
        (&outer.chunk, &outer.function) == (&inner.chunk, &inner.function)
            && (outer.line == inner.line || host.starts_task(&outer.chunk, outer.line))
    });
    let named = split_place(text).filter(|(chunk, ..)| chunk.starts_with(RUNTIME_CHUNK) || chunk.contains(':'));
    let message: String = named.map_or(text, |(.., message)| message).chars().take(1000).collect();
    let hint = match message.as_str() {
        "attempt to modify a readonly table" => "; the engine's own tables and a component's lists are read-only",
        _ => "",
    };
    let error = lua.create_table_from([("message", format!("{message}{hint}"))])?;
    error.set("limit", limit)?;
    let calls =
        frames.iter().take(SHOWN_CALLS).map(|frame| call_text(&frame.chunk, frame.line, frame.function.as_deref()));
    error.set("stack", lua.create_sequence_from(calls)?)?;
    let named = named.filter(|(chunk, ..)| !chunk.starts_with(RUNTIME_CHUNK)).map(|(chunk, line, _)| (chunk, line));
    if let Some((chunk, line)) = named.or(frames.first().map(|frame| (frame.chunk.as_str(), frame.line))) {
        place(host, &error, chunk, line)?;
    }
    Ok(error)
}

/// An error of a whole script.
pub(super) fn of_script(lua: &Lua, host: &Host, name: &str, message: &str, limit: &str) -> mlua::Result<Table> {
    let error = lua.create_table_from([("message", message), ("limit", limit)])?;
    error.set("stack", lua.create_table()?)?;
    let chunk = host.code.borrow().chunk_of(name);
    chunk.map_or(Ok(()), |chunk| place(host, &error, &chunk, 0)).map(|()| error)
}

fn call_text(chunk: &str, line: u32, function: Option<&str>) -> String {
    let (pack, file) = chunk.split_once(':').unwrap_or(("", chunk));
    format!("[{pack}] {file}:{line}{}", function.map_or(String::new(), |name| format!(" in {name}")))
}

fn place(host: &Host, error: &Table, chunk: &str, line: u32) -> mlua::Result<()> {
    let Some(script) = host.script(chunk) else { return Ok(()) };
    let Location { pack, file, line, source } = script.location(line);
    [("pack", pack), ("file", file), ("source", source), ("module", script.name.clone())]
        .into_iter()
        .try_for_each(|(key, text)| error.set(key, text))?;
    error.set("line", line)
}

/// Adds to an error's stack the calls of a task that was waiting for the one that failed.
pub(super) fn add_calls(lua: &Lua, host: &Host, (error, thread): (Table, LuaValue)) -> mlua::Result<()> {
    for Frame { chunk, line, function } in frames_of(lua, &thread)?.iter().take(SHOWN_CALLS) {
        error.get::<Table>("stack")?.push(call_text(chunk, *line, function.as_deref()))?;
        if !error.contains_key("file")? {
            place(host, &error, chunk, *line)?;
        }
    }
    Ok(())
}

pub(super) fn to_diagnostic(error: &Table) -> mlua::Result<Diagnostic> {
    let diagnostic = Diagnostic { stack: error.get("stack")?, ..Diagnostic::error(error.get::<String>("message")?) };
    let Some(file) = error.get("file")? else { return Ok(diagnostic) };
    Ok(diagnostic.at(Location {
        pack: error.get("pack")?,
        file,
        line: error.get("line")?,
        source: error.get("source")?,
    }))
}

/// Reports an error, unless one at that line has been: many entities with one error give one report. Returns whether it
/// was new.
pub(super) fn report(host: &Host, error: &Table, stopped: Option<String>) -> mlua::Result<bool> {
    let diagnostic = to_diagnostic(error)?;
    let place = diagnostic.location.as_ref().map_or_else(|| diagnostic.message.clone(), ToString::to_string);
    if !host.reported.borrow_mut().insert(place) {
        return Ok(false);
    }
    stopped.map_or(Ok(()), |stopped| error.get::<Table>("stack")?.push(stopped))?;
    let mut diagnostic = to_diagnostic(error)?;
    if let LuaValue::String(missed) = host.runtime().now.raw_get("missed")?
        && diagnostic.message.contains("nil")
    {
        let missed = missed.to_string_lossy();
        diagnostic.message += &format!("; {missed} was nil, since that entity is despawned: test `alive` first");
    }
    host.report(diagnostic);
    Ok(true)
}
