//! Builds the runtime, and the globals that scripts get. Those are a list of what is allowed: nothing in it reaches
//! a file, a process, the network or the clock.

use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::chunk::Compiler;
use mlua::{Function, Lua, MultiValue, Table, Value as LuaValue};

use super::builtins::Builtins;
use super::errors::{self, RUNTIME_CHUNK};
use super::host::{Host, Runtime, refuse};
use super::natives::{self, Natives};
use super::{modules, order, vm};
use crate::core::state::Form;

const STANDARD: [&str; 21] = [
    "assert",
    "error",
    "getmetatable",
    "setmetatable",
    "ipairs",
    "rawequal",
    "rawget",
    "rawlen",
    "select",
    "tonumber",
    "type",
    "typeof",
    "unpack",
    "_VERSION",
    "math",
    "string",
    "table",
    "bit32",
    "utf8",
    "buffer",
    "vector",
];

pub(super) fn build(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    // The runtime keeps Luau's own globals for itself.
    let originals = lua.create_table_from(lua.globals().pairs::<String, LuaValue>().flatten())?;
    originals.set_safeenv(true);
    let native = natives::create(lua, host)?;
    // No script can name it, so none can have the collector empty a table.
    let weak = format!("__mode{:016x}", std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0));
    vm::hide_weak_mode(lua, &weak)?;
    host.numbers.set_metatable(Some(lua.create_table_from([(&*weak, "k")])?))?;
    native.set("WEAK", weak)?;
    macro_rules! part {
        ($name:literal $(, $uses:expr)*) => {
            lua.load(include_str!(concat!("runtime/", $name, ".luau")))
                .set_name(format!("={RUNTIME_CHUNK}{}", $name))
                .set_compiler(Compiler::new().set_optimization_level(2).set_type_info_level(1))
                .set_environment(originals.clone())
                .call::<Table>(mlua::Variadic::from_iter([&native, $(&$uses,)*]))?
        };
    }
    let core = part!("core");
    let entities = part!("entities", core);
    order::add_natives(lua, &native, [&host.numbers, &entities.get("ids")?, &entities.get("meta")?])?;
    let hook = Natives { lua, host, table: lua.create_table()? };
    hook.add("hook", errors::hook)?;
    vm::calls::create(lua, hook.table.get("hook")?, core.get("tostring")?)?
        .for_each(|name: String, it: Function| native.set(name, it))?;
    originals.get::<Table>("string")?.set("format", native.get::<Function>("format")?)?;
    let order = part!("order", core, entities);
    let loading = part!("loading", core, entities);
    let behaviours = part!("behaviours", core, entities);
    part!("declarations", core, entities, behaviours);
    part!("attaching", core, entities, behaviours);
    let failures = part!("failures", core, entities, behaviours);
    let calls = part!("calls", core, entities, behaviours, failures);
    let accounts = part!("accounts", core, behaviours, calls);
    let system = part!("system", core, accounts);
    let edits = part!("edits", core, entities, behaviours);
    let tasks = part!("tasks", core, entities, behaviours);
    let waking = part!("waking", core, behaviours, calls, tasks, failures);
    part!("timers", core, entities, behaviours, tasks);
    let queues = part!("queues", core, tasks);
    let holdings = part!("holdings", core, entities, tasks, loading, queues);
    let extensions = part!("extensions", core, behaviours, tasks, loading);
    let stopping = part!("stopping", core, behaviours, calls, tasks, accounts, holdings, extensions, failures);
    let verify = part!("verify", core, entities, tasks);
    let persist = part!("persist", core, entities, behaviours, tasks, verify, failures, extensions);
    let written = part!("globals", core, entities, behaviours, tasks, order, loading, system, accounts);
    let phases = part!(
        "phases", core, entities, behaviours, calls, edits, tasks, waking, order, persist, loading, written, failures,
        accounts, stopping, queues, extensions
    );

    let globals: Table = written.get("values")?;
    add_standard(lua, host, &globals)?;
    let live_globals = add_api(lua, host, &globals, &entities.get("methods")?)?;
    let globals = publish(lua, &globals)?;
    loading.get::<Function>("publish")?.call::<()>(&globals)?;
    let builtins = Builtins::new(lua, [&globals, &written.get("builtins")?], &host.numbers)?;

    let runtime = Runtime {
        xpcall: originals.get("xpcall")?,
        ids: entities.get("ids")?,
        living: entities.get("living")?,
        entity_meta: entities.get("meta")?,
        handle: entities.get("handle")?,
        tags: core.get("tags")?,
        capture: native.get("capture")?,
        now: core.get("now")?,
        phases,
        persist,
        behaviours,
        loading,
        builtins,
        live_globals,
    };
    host.runtime.set(runtime).map_err(|_| refuse("the runtime is built once"))
}

/// Makes these the VM's only globals, for good. An environment that hid the others would not do: as Luau loads a
/// chunk, it looks up the names in it among the VM's own globals.
fn publish(lua: &Lua, allowed: &Table) -> mlua::Result<Table> {
    let globals = lua.globals();
    globals.clear()?;
    for (name, value) in allowed.pairs::<String, LuaValue>().flatten() {
        value.as_table().inspect(|library| library.set_readonly(true));
        globals.set(name, value)?;
    }
    let of_types = [lua.type_metatable::<mlua::LuaString>(), lua.type_metatable::<mlua::Vector>()];
    of_types.iter().flatten().chain([&globals]).for_each(|table| table.set_readonly(true));
    globals.set_safeenv(true);
    Ok(globals)
}

fn add_standard(lua: &Lua, host: &Rc<Host>, globals: &Table) -> mlua::Result<()> {
    STANDARD.into_iter().try_for_each(|name| globals.set(name, lua.globals().get::<LuaValue>(name)?))?;
    let own_copy = |name: &str| {
        let copy = lua.create_table_from(globals.get::<Table>(name)?.pairs::<String, LuaValue>().flatten())?;
        globals.set(name, &copy).map(|()| copy)
    };
    // It goes in Luau's own order.
    own_copy("table")?.set("foreach", LuaValue::Nil)?;

    let math = Natives { lua, host, table: own_copy("math")? };
    math.add("random", |_, host, (first, second): (Option<f64>, Option<f64>)| {
        host.require_play("math.random")?;
        let fraction = host.with(|state| state.random.fraction());
        let Some(high) = second.or(first).map(f64::trunc) else { return Ok(fraction) };
        let low = first.filter(|_| second.is_some()).map_or(1.0, f64::trunc);
        match low <= high && (high - low).is_finite() {
            true => Ok(low + (fraction * (high - low + 1.0)).floor()),
            false => Err(refuse(format!("math.random: there is no whole number from {low} to {high}"))),
        }
    })?;
    math.add("randomseed", |_, host, seed: f64| {
        // A top level runs again at every reload, and must leave the game's numbers as they are.
        if host.is_playing() {
            host.with(|state| state.random = crate::core::random::Random::new(seed.to_bits()));
        }
        Ok(())
    })?;

    let top = Natives { lua, host, table: globals.clone() };
    top.add("extend", modules::extend)?;
    let game = Natives { lua, host, table: globals.get("game")? };
    game.add("hash", |lua, host, ()| {
        host.require_play("game.hash").and_then(|()| Ok(format!("{:016x}", host.hash(lua)?)))
    })
}

/// Returns the names of the libraries that have properties.
fn add_api(lua: &Lua, host: &Rc<Host>, globals: &Table, methods: &Table) -> mlua::Result<Vec<String>> {
    let mut properties: BTreeMap<&str, BTreeMap<&str, Function>> = BTreeMap::new();
    let registry = host.state.borrow().registry.clone();
    for binding in registry.api.bindings.iter().cloned() {
        let (form, name, host) = (binding.form, binding.name, host.clone());
        let function =
            lua.create_function(move |lua, arguments: MultiValue| host.call_binding(lua, &binding, arguments))?;
        let Some((library, key)) = name.split_once('.') else {
            methods.set(name, function)?;
            continue;
        };
        if !globals.contains_key(library)? {
            globals.set(library, lua.create_table()?)?;
        }
        match form {
            Form::Property => _ = properties.entry(library).or_default().insert(key, function),
            _ => globals.get::<Table>(library)?.set(key, function)?,
        }
    }
    let names = properties.keys().map(|name| name.to_string()).collect();
    for (library, readers) in properties {
        let meta: Table = lua
            .load("local readers = ... return { __metatable = false, __index = function(_, key) local read = readers[key] return read and read() end }")
            .set_name(format!("={RUNTIME_CHUNK}properties"))
            .call(readers)?;
        globals.get::<Table>(library)?.set_metatable(Some(meta))?;
    }
    Ok(names)
}
