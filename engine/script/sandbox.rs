//! Builds the runtime, and the globals that scripts get. Those are a list of what is allowed: nothing in it reaches
//! a file, a process, the network or the clock.

use std::collections::BTreeSet;
use std::rc::Rc;

use mlua::chunk::Compiler;
use mlua::{Function, Lua, Table, Value as LuaValue};

use super::builtins::Builtins;
use super::errors::{self, RUNTIME_CHUNK};
use super::host::{Host, Runtime, lua_error};
use super::natives::{self, Natives};
use super::{libraries, modules, order, vm};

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

/// The standard functions that `runtime/nans.luau` replaces.
pub(super) const NAN_WRITERS: [&str; 3] = ["buffer.writef32", "buffer.writef64", "string.pack"];

macro_rules! sources {
    ($($name:ident)*) => { [$((stringify!($name), include_str!(concat!("runtime/", stringify!($name), ".luau")))),*] };
}

/// Each file of `runtime/` is here by name. The order does not matter.
const SOURCES: &[(&str, &str)] = &sources![
    arrivals attaching behaviours calls chunks console core debugging declarations display edits entities environments
    errors extensions failures globals groups loading memory nans native operations order output patches persist
    phases queues running saving scripts signals starting stopping system tables tasks timers tweens types verify
    waking
];

/// This loads each module of `runtime/` when it is first required. Scripts have a `require` of their own.
#[derive(Clone)]
struct Modules {
    environment: Table,
    native: Table,
    /// A module has `false` here while its top level runs.
    loaded: Table,
}

impl Modules {
    fn new(lua: &Lua, environment: &Table, native: &Table) -> mlua::Result<Modules> {
        let modules = Modules { environment: environment.clone(), native: native.clone(), loaded: lua.create_table()? };
        let own = modules.clone();
        let require = lua.create_function(move |lua, path: String| own.get(lua, path.trim_start_matches("./")))?;
        environment.set("require", require)?;
        environment.set_safeenv(true);
        Ok(modules)
    }

    fn get(&self, lua: &Lua, name: &str) -> mlua::Result<Table> {
        match self.loaded.get(name)? {
            LuaValue::Nil => self.loaded.set(name, false)?,
            LuaValue::Table(module) => return Ok(module),
            _ => return Err(lua_error(format!("the runtime's module {name} requires itself"))),
        }
        let source = SOURCES.iter().find(|(known, _)| *known == name);
        let (_, source) = source.ok_or_else(|| lua_error(format!("the runtime has no module {name}")))?;
        let chunk = lua
            .load(*source)
            .set_name(format!("={RUNTIME_CHUNK}{name}"))
            .set_compiler(Compiler::new().set_optimization_level(2).set_type_info_level(1))
            .set_environment(self.environment.clone())
            .into_function()?;
        #[cfg(not(target_os = "emscripten"))]
        vm::jit::compile(lua, &chunk)?;
        // Only `native.luau` takes the argument.
        let module: Table = chunk.call(&self.native)?;
        self.loaded.set(name, &module).map(|()| module)
    }
}

pub(super) fn build(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    // Chunks go through `vm::jit` instead.
    #[cfg(not(target_os = "emscripten"))]
    lua.enable_jit(false);
    // The runtime keeps Luau's own globals for itself.
    let originals = lua.create_table_from(lua.globals().pairs::<String, LuaValue>().flatten())?;
    let native = natives::create(lua, host)?;
    // No script can name it, so none can have the collector empty a table.
    let weak = format!("__mode{:016x}", std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0));
    vm::hide_weak_mode(lua, &weak)?;
    host.numbers.set_metatable(Some(lua.create_table_from([(&*weak, "k")])?))?;
    host.open_views.tokens.set_metatable(host.numbers.metatable())?;
    native.set("WEAK_MODE_KEY", weak)?;
    let modules = Modules::new(lua, &originals, &native)?;

    // These natives are made from the runtime's own tables and functions, so its lowest modules load before them.
    let (core, entities) = (modules.get(lua, "core")?, modules.get(lua, "entities")?);
    order::add_natives(lua, &native, [&host.numbers, &entities.get("ids")?, &entities.get("meta")?])?;
    let hook = Natives { lua, host, table: lua.create_table()? };
    hook.add("hook", errors::hook)?;
    vm::calls::create(lua, hook.table.get("hook")?, modules.get(lua, "errors")?.get("tostring")?)?
        .for_each(|name: String, it: Function| native.set(name, it))?;
    originals.get::<Table>("string")?.set("format", native.get::<Function>("format")?)?;
    let nans = modules.get(lua, "nans")?;
    for (library, name) in NAN_WRITERS.iter().filter_map(|path| path.split_once('.')) {
        originals.get::<Table>(library)?.set(name, nans.get::<Function>(name)?)?;
    }
    debug_assert_eq!(misdeclared(&native), [""; 0], "Rust and `native.luau` must have the same natives");
    let (written, loading) = (modules.get(lua, "globals")?, modules.get(lua, "loading")?);
    let (phases, persist) = (modules.get(lua, "phases")?, modules.get(lua, "persist")?);
    let debugging = modules.get(lua, "debugging")?;

    let globals: Table = written.get("values")?;
    add_standard(lua, host, &globals)?;
    let as_task = modules.get(lua, "operations")?.get("as_task")?;
    let unnamed: Table = written.get("builtins")?;
    let live_globals = libraries::add(lua, host, &globals, &entities.get("methods")?, &as_task)?;
    libraries::add_player_views(lua, host, &globals, &unnamed)?;
    let globals = publish(lua, &globals)?;
    loading.get::<Function>("publish")?.call::<()>(&globals)?;
    let builtins = Builtins::new(lua, [&globals, &unnamed], &host.numbers)?;

    let runtime = Runtime {
        xpcall: originals.get("xpcall")?,
        ids: entities.get("ids")?,
        living: entities.get("living")?,
        entity_meta: entities.get("meta")?,
        handle: entities.get("handle")?,
        tags: core.get("tags")?,
        capture: native.get("capture_error")?,
        now: core.get("now")?,
        debugging,
        phases,
        persist,
        loading,
        builtins,
        live_globals,
    };
    host.runtime.set(runtime).map_err(|_| lua_error("the runtime is built once"))
}

/// The type checker trusts `native.luau`, so this lists the names that only one of it and the table has.
fn misdeclared(native: &Table) -> Vec<String> {
    let lines = include_str!("runtime/native.luau").lines();
    let declared =
        lines.filter_map(|line| Some(line.trim_start().strip_prefix("read ")?.split_once(':')?.0.to_owned()));
    let provided = native.pairs::<String, LuaValue>().flatten().map(|(name, _)| name);
    BTreeSet::from_iter(declared).symmetric_difference(&provided.collect()).cloned().collect()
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
            false => Err(lua_error(format!("math.random: there is no whole number from {low} to {high}"))),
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
