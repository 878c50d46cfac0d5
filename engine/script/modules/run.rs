//! Runs one script's top level, and reads what it declares.

use std::rc::Rc;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, MultiValue, Table, Value as LuaValue};

use super::attempt::{Cause, Evaluated, Failure};
use super::code::{Declared, Module, Script};
use crate::core::content::Behaviour;
use crate::core::data::{Data, Diagnostic, Digest, Entity, Value};
use crate::script::host::Host;
use crate::script::rewrite::{self, Chunk, LineDiagnostic};
use crate::script::source::{self, SourceText};
use crate::script::{data_files, errors, values};

/// Calls a function on the script's account of time and memory, or on that of the one which requires it.
fn guarded<R: FromLuaMulti>(
    lua: &Lua,
    host: &Host,
    script: &Script,
    body: Function,
    arguments: impl IntoLuaMulti,
) -> Result<R, (Diagnostic, Cause)> {
    let outermost = host.meter.is_idle();
    let call = || {
        if outermost {
            host.meter.begin_tick();
            host.meter.enter(lua, host.meter.loading_account(&script.name, host.accounts.mod_named(&script.pack)));
        }
        let (ok, results): (bool, MultiValue) =
            host.runtime().xpcall.call((body, &host.runtime().capture, arguments))?;
        // With no memory or stack left, the handler itself fails, and leaves only a message.
        let error = results
            .front()
            .filter(|_| !ok)
            .map(|it| it.as_table().cloned().map_or_else(|| errors::capture(lua, host, it), Ok));
        let error = error.transpose()?;
        match if outermost { host.meter.leave(lua, host, error)? } else { error } {
            Some(error) => {
                let is_over = error.contains_key("limit")? || host.meter.is_aborted();
                Ok(Err((errors::to_diagnostic(&error)?, if is_over { Cause::Limit } else { Cause::Error })))
            }
            None => lua.unpack_multi(results).map(Ok),
        }
    };
    let result =
        call().unwrap_or_else(|error: mlua::Error| Err((Diagnostic::error(errors::message_of(&error)), Cause::Error)));
    result.map_err(|(diagnostic, cause)| {
        (if diagnostic.location.is_some() { diagnostic } else { diagnostic.at(script.location(0)) }, cause)
    })
}

/// The script must be the newest of those that are running.
pub(super) fn top_level(lua: &Lua, host: &Host, script: &Rc<Script>) -> Result<Evaluated, Failure> {
    let fail = |(diagnostic, cause)| Failure::new(script, diagnostic, cause);
    let at =
        |LineDiagnostic { line, message }| fail((Diagnostic::error(message).at(script.location(line)), Cause::Syntax));
    let broken = |error| at(LineDiagnostic { line: 0, message: errors::message_of(&error) });
    let source = source::compile(lua, host, &script.source_text()).map_err(at)?;
    let helper = |name: &str| host.runtime().loading.get::<Function>(name).map_err(broken);
    let globals: Table =
        helper("new_globals")?.call((&*script.pack, source.outline.defines.clone())).map_err(broken)?;
    let chunk = source::instantiate(lua, host, &source, &globals).map_err(broken)?;
    let reads = data_files::count(host);
    let value: LuaValue = guarded(lua, host, script, chunk, script.module_name()).map_err(fail)?;
    let (needs, base, scope) = host.loading(|attempt| attempt.take_running());
    let replaces_table = || host.loading(|attempt| attempt.replaces_table(script));
    if value.is_nil() && host.accounts.mod_named(&script.pack).is_some() && replaces_table() {
        let diagnostic = Diagnostic::error("it must end by returning a table, as the script that it replaces does");
        return Err(fail((diagnostic.at(script.location(script.text.lines().count() as u32)), Cause::Error)));
    }
    if base.is_table() {
        guarded::<()>(lua, host, script, helper("inherit_fields")?, (&value, base)).map_err(fail)?;
    }
    let digest = needs.iter().fold(Digest(script.hash), |digest, (need, _)| digest.word(need.digest));
    let digest = data_files::digest_since(host, reads, digest).0;
    Ok(Evaluated { module: Rc::new(Module { script: script.clone(), source, value, needs, digest }), globals, scope })
}

/// `None` for a script that returns no table.
pub(super) fn declarations(lua: &Lua, host: &Host, module: &Module) -> Result<Option<Declared>, Diagnostic> {
    let (Some(table), script) = (module.value.as_table(), &module.script) else { return Ok(None) };
    let broken = |message: String| Diagnostic::error(message).at(script.location(0));
    let prepared = host.runtime().loading.get("declarations").and_then(|it| Ok((it, values::handle(host, Entity(0))?)));
    let (declare, an_entity) = prepared.map_err(|error| broken(errors::message_of(&error)))?;
    let (declared, examples, members, shared): (Table, Table, Vec<mlua::LuaString>, LuaValue) =
        guarded(lua, host, script, declare, (table, an_entity)).map_err(|(diagnostic, _)| diagnostic)?;
    // A default that no file could write, such as an object, says nothing of the type.
    let example = |boxed: Table| values::from_lua(host, &boxed.raw_get(1).ok()?, &mut Vec::new()).ok();
    let fields =
        examples.pairs::<String, Table>().flatten().map(|(name, boxed)| (name, example(boxed).unwrap_or_default()));
    let shared =
        values::from_lua(host, &shared, &mut Vec::new()).and_then(|names: Value| Vec::<String>::from_value(&names));
    let behaviour = Behaviour {
        file: script.location(0).to_string(),
        pack: script.pack.clone(),
        fields: fields.collect(),
        members: members.iter().map(|name| name.to_string_lossy()).collect(),
        shared: shared.map_err(|error| broken(error.at("shared").to_string()))?.into_iter().collect(),
        hears_spawns: declared.raw_get("hears_spawns").unwrap_or(false),
    };
    Ok(Some((behaviour, declared)))
}

/// Compiles text that is in no file. It is called `chunk` in errors.
pub(crate) fn text_chunk(
    lua: &Lua,
    host: &Host,
    chunk: String,
    text: String,
    kind: Chunk,
    globals: &Table,
) -> Result<Function, LineDiagnostic> {
    let source = source::compile(lua, host, &SourceText { key: ":".to_owned(), chunk, kind, text })?;
    source::instantiate(lua, host, &source, globals)
        .map_err(|error| LineDiagnostic { line: 0, message: errors::message_of(&error) })
}

/// A line of the console, as an expression if it is one. If it declares locals, it returns those, whose names come too.
pub(crate) fn console_chunk(lua: &Lua, host: &Host, line: &str) -> Result<(Function, Vec<String>), String> {
    let compile = |text: String, kept: Vec<String>| {
        let globals = host.runtime().debugging.get::<Function>("console_globals");
        let globals = globals.and_then(|it| it.call(!kept.is_empty())).map_err(|error| errors::message_of(&error))?;
        let chunk = text_chunk(lua, host, "console:line".to_owned(), text, Chunk::Text, &globals);
        chunk.map(|chunk| (chunk, kept)).map_err(|diagnostic| diagnostic.message)
    };
    compile(format!("return {line}"), Vec::new()).or_else(|_| match rewrite::outermost_locals(line) {
        kept if kept.is_empty() => compile(line.to_owned(), kept),
        kept => compile(format!("{line}\nreturn {}", kept.join(", ")), kept),
    })
}
