//! Makes Lua's libraries and entities' methods of the registry's bindings.

use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::{Function, Lua, MultiValue, Table};

use super::errors::RUNTIME_CHUNK;
use super::host::Host;
use crate::core::input::Player;
use crate::core::state::{Binding, Form};

type Readers = BTreeMap<&'static str, Function>;

const WITH_PROPERTIES: &str = "return function(readers)
    return { __metatable = false, __index = function(_, key) local read = readers[key] return read and read() end }
end";

/// `check` is the binding, which refuses what is no player's number.
const CHOOSING_VIEW: &str =
    "local views, check = ... return function(player) return views[player] or views[check(player)] end";

fn function_of(lua: &Lua, host: &Rc<Host>, index: usize, player: Player) -> mlua::Result<Function> {
    let (host, registry) = (host.clone(), host.state.borrow().registry.clone());
    lua.create_function(move |lua, arguments: MultiValue| {
        host.call_binding(lua, (&registry.api.bindings[index], player), arguments)
    })
}

fn meta_maker(lua: &Lua) -> mlua::Result<Function> {
    lua.load(WITH_PROPERTIES).set_name(format!("={RUNTIME_CHUNK}properties")).call(())
}

/// Returns the names of the libraries that have properties.
pub(super) fn add(
    lua: &Lua,
    host: &Rc<Host>,
    globals: &Table,
    methods: &Table,
    as_task: &Function,
) -> mlua::Result<Vec<String>> {
    let mut properties: BTreeMap<&str, Readers> = BTreeMap::new();
    let registry = host.state.borrow().registry.clone();
    for (index, &Binding { form, name, starts_task, .. }) in registry.api.bindings.iter().enumerate() {
        let function = function_of(lua, host, index, Player::FIRST)?;
        let Some((library, key)) = name.split_once('.') else {
            methods.set(name, if starts_task { as_task.call((name, function))? } else { function })?;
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
    let (names, make_meta) = (properties.keys().map(|name| name.to_string()).collect(), meta_maker(lua)?);
    for (library, readers) in properties {
        globals.get::<Table>(library)?.set_metatable(Some(make_meta.call(readers)?))?;
    }
    Ok(names)
}

/// Makes what `input.player(2)` and its like give. Each goes among the `builtins`, so that state can hold it.
pub(super) fn add_player_views(lua: &Lua, host: &Rc<Host>, globals: &Table, builtins: &Table) -> mlua::Result<()> {
    let (registry, make_meta) = (host.state.borrow().registry.clone(), meta_maker(lua)?);
    for (library, chooser) in registry.api.player_views.iter().filter_map(|name| name.split_once('.')) {
        let plain: Table = globals.get(library)?;
        let views = lua.create_sequence_from([&plain])?;
        let chunk = lua.load(CHOOSING_VIEW).set_name(format!("={RUNTIME_CHUNK}players"));
        let choose: Function = chunk.call((&views, plain.get::<Function>(chooser)?))?;
        plain.set(chooser, &choose)?;
        for player in Player::all().skip(1) {
            let (view, mut readers) = (lua.create_table()?, Readers::new());
            for (index, binding) in registry.api.bindings.iter().enumerate() {
                match binding.name.split_once('.').filter(|(of, _)| *of == library).map(|(_, key)| (key, binding.form))
                {
                    Some((key, _)) if key == chooser => view.set(key, &choose)?,
                    Some((key, Form::Property)) => _ = readers.insert(key, function_of(lua, host, index, player)?),
                    Some((key, _)) => view.set(key, function_of(lua, host, index, player)?)?,
                    None => {}
                }
            }
            view.set_metatable(Some(make_meta.call(readers)?))?;
            views.raw_push(&view)?;
            builtins.set(format!("({library} of {player})"), view)?;
        }
    }
    Ok(())
}
