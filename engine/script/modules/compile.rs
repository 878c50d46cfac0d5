//! Compiles one script, runs its top level, and reads what it declares.

use std::rc::Rc;

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, Lua, MultiValue, Table, Value as LuaValue};

use super::code::{Module, Script};
use crate::content::Behaviour;
use crate::data::{Data, Entity, Problem, Value};
use crate::script::host::{Host, refuse};
use crate::script::rewrite::{self, Note, Rewritten, TaskInfo};
use crate::script::{faults, values};

/// Level 2 would inline small functions, and lose them from stacks.
fn compiler(host: &Host) -> Compiler {
    Compiler::new()
        .set_optimization_level(1)
        .set_type_info_level(1)
        .set_mutable_globals(host.runtime().live_globals.clone())
}

fn prepare(host: &Host, source: &str) -> Result<Rewritten, Note> {
    rewrite::check_limits(source)?;
    // Luau's own parser goes first, for its messages.
    compiler(host).compile(source).map_err(|error| note_of(&error))?;
    rewrite::rewrite(source)
}

fn note_of(error: &mlua::Error) -> Note {
    let text = faults::message_of(error);
    let placed =
        text.split_once(": ").and_then(|(place, message)| Some((place.rsplit(':').next()?.parse().ok()?, message)));
    placed.map_or(Note { line: 0, message: text.clone() }, |(line, message)| Note { line, message: message.to_owned() })
}

/// Compiles a chunk, as text only, with globals of its own.
fn instantiate(lua: &Lua, host: &Host, chunk: &str, text: &str) -> mlua::Result<(Function, Table)> {
    let (globals, meta) = (lua.create_table()?, lua.create_table_from([("__index", &host.runtime().globals)])?);
    globals.set_metatable(Some(meta))?;
    globals.set_safeenv(true);
    let chunk = lua.load(text).set_name(format!("={chunk}")).set_mode(ChunkMode::Text).set_compiler(compiler(host));
    Ok((chunk.set_environment(globals.clone()).into_function()?, globals))
}

pub(super) fn run(lua: &Lua, host: &Host, script: &Rc<Script>, last_good: Option<&Module>) -> Result<Module, Problem> {
    let at = |Note { line, message }| Problem::error(message).at(script.location(line));
    let Rewritten { text, tasks, requires, calls } = prepare(host, &script.text).map_err(at)?;
    let (chunk, globals) = instantiate(lua, host, &script.chunk(), &text).map_err(|error| at(note_of(&error)))?;
    let phase = |name: &str| host.runtime().phases.get::<Function>(name);
    let outermost = host.meter.is_idle();
    let load = || {
        let tasks = tasks.iter().map(|task| task_table(lua, script, task)).collect::<mlua::Result<Vec<_>>>()?;
        let helpers: MultiValue = phase("helpers")?.call(tasks.clone())?;
        if outermost {
            host.meter.begin_tick();
            host.meter.enter(lua, host.meter.account(&format!("{} as it loads", script.name), false));
        }
        let (ok, value): (bool, LuaValue) = host.runtime().xpcall.call((chunk, &host.runtime().capture, helpers))?;
        let fault = value.as_table().filter(|_| !ok).cloned();
        let fault = if outermost { host.meter.leave(lua, host, fault)? } else { fault };
        if let Some(fault) = fault {
            return faults::to_problem(&fault).map(Err);
        }
        let (needs, base) = host.session(|session| {
            session.running.last_mut().map(|it| (std::mem::take(&mut it.needs), it.base.clone())).unwrap_or_default()
        });
        phase("seal")?.call::<()>((&value, base))?;
        phase("seal")?.call::<()>(globals)?;
        let behaviour = value.as_table().map(|table| declarations(host, script, table)).transpose()?;
        Ok(Ok(Module { script: script.clone(), requires, calls, value, behaviour, tasks, needs }))
    };
    let module = load().map_err(|error: mlua::Error| at(Note { line: 0, message: faults::message_of(&error) }))??;
    let needs_table =
        last_good.is_some_and(|old| old.behaviour.is_some()) || (script.name.contains('@') && !module.value.is_nil());
    if needs_table && module.behaviour.is_none() {
        return Err(at(Note { line: 0, message: "this script must end by returning its table".to_owned() }));
    }
    Ok(module)
}

fn task_table(lua: &Lua, script: &Script, task: &TaskInfo) -> mlua::Result<Table> {
    let described = serde_json::to_string(&task.waits).map_err(refuse)?;
    let key = format!("{}:{}:{}", script.pack.to_lowercase(), script.name, task.name);
    let texts = [("key", key), ("name", task.name.clone()), ("module", script.name.clone()), ("chunk", script.chunk())];
    let table = lua.create_table_from(texts.into_iter().chain([("described", described)]))?;
    table.set("line", task.line)?;
    table.set("bare", Vec::from_iter(task.waits.iter().map(|wait| wait.bare)))?;
    let spare = |wait: &rewrite::Wait| wait.keeps != task.waits[0].keeps || wait.keeps.len() != wait.needs.len();
    table.set("has_spares", task.waits.iter().any(spare))?;
    table.set("waits", task.waits.iter().map(|wait| wait_table(lua, wait)).collect::<mlua::Result<Vec<_>>>()?)?;
    Ok(table)
}

pub fn wait_table(lua: &Lua, wait: &rewrite::Wait) -> mlua::Result<Table> {
    let set = |keys: &[String]| lua.create_table_from(keys.iter().map(|key| (key.as_str(), true)));
    let table = lua.create_table_from([("keeps", set(&wait.keeps)?), ("needs", set(&wait.needs)?)])?;
    table.set("line", wait.line).map(|()| table)
}

fn declarations(host: &Host, script: &Script, module: &Table) -> mlua::Result<Behaviour> {
    let declare: Function = host.runtime().behaviours.get("declarations")?;
    let (examples, members, shared): (Table, Vec<String>, LuaValue) =
        declare.call((module, values::handle(host, Entity(0))?))?;
    // A default that no file could write, such as a table with numbers as keys, says nothing of the type.
    let example = |boxed: Table| values::from_lua(host, &boxed.get(1).ok()?, &mut Vec::new()).ok();
    let fields =
        examples.pairs::<String, Table>().flatten().map(|(name, boxed)| (name, example(boxed).unwrap_or_default()));
    let shared =
        values::from_lua(host, &shared, &mut Vec::new()).and_then(|names: Value| Vec::<String>::from_value(&names));
    Ok(Behaviour {
        file: script.location(0).to_string(),
        fields: fields.collect(),
        members: members.into_iter().collect(),
        shared: shared.map_err(|fault| fault.at("shared"))?.into_iter().collect(),
    })
}

/// A line of the console, as an expression if it is one. It has no globals of its own: they would be state.
pub fn console_chunk(lua: &Lua, host: &Host, line: &str) -> Result<Function, String> {
    let rewritten =
        prepare(host, &format!("return {line}")).or_else(|_| prepare(host, line)).map_err(|note| note.message)?;
    if !rewritten.tasks.is_empty() {
        return Err("a task must be in a script file".to_owned());
    }
    let bound = instantiate(lua, host, "console:line", &rewritten.text).and_then(|(chunk, globals)| {
        globals.set_readonly(true);
        chunk.bind(host.runtime().phases.get::<Function>("helpers")?.call::<MultiValue>(())?)
    });
    bound.map_err(|error| faults::message_of(&error))
}
