//! Scripts once they are loaded.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use mlua::{Function, Lua, Table, Value as LuaValue};

use super::normal_name;
use crate::content::Behaviour;
use crate::data::Location;
use crate::script::rewrite::LiteralCall;

pub(crate) struct Script {
    /// In lower case: "door" for `scripts/door.lua`, "main@PACK" for a pack's `main.lua`, "test@door" for a test.
    pub name: String,
    pub text: String,
    pub pack: String,
    pub file: String,
    pub hash: u64,
}

impl Script {
    pub fn chunk(&self) -> String {
        format!("{}:{}", self.pack, self.file)
    }

    pub fn location(&self, line: u32) -> Location {
        let source = line.checked_sub(1).and_then(|index| self.text.lines().nth(index as usize)).unwrap_or_default();
        Location { pack: self.pack.clone(), file: self.file.clone(), line, source: source.trim().to_owned() }
    }
}

pub(crate) struct Module {
    pub script: Rc<Script>,
    pub requires: Vec<(String, u32)>,
    pub calls: Vec<LiteralCall>,
    pub(super) value: LuaValue,
    pub(super) behaviour: Option<Behaviour>,
    /// Each of its tasks, as `runtime/tasks` takes it.
    pub(super) tasks: Vec<Table>,
    /// What it asked for while it loaded, and got.
    pub(super) needs: Vec<(Request, Rc<Module>)>,
}

impl Module {
    /// Whether it wraps the script of its own name in a pack below.
    pub fn extends_own_name(&self) -> bool {
        self.needs.iter().any(|((_, below), _)| below.is_some())
    }
}

/// A script's name and, for `extend`, the pack below which to look.
pub(super) type Request = (String, Option<String>);
/// A script's name and its pack.
pub(super) type Key = (String, String);

/// One loaded version of every script.
#[derive(Default)]
pub(crate) struct Code {
    pub(super) all: BTreeMap<Key, Rc<Module>>,
    pub(super) top: BTreeMap<String, Rc<Module>>,
    /// The scripts of which no version has loaded.
    pub broken: BTreeSet<String>,
    /// The packs' own scripts, in load order.
    pub(super) mains: Vec<String>,
}

impl Code {
    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        self.all.values().map(|module| &**module)
    }

    pub fn behaviours(&self) -> BTreeMap<String, Behaviour> {
        self.top.iter().filter_map(|(name, module)| Some((name.clone(), module.behaviour.clone()?))).collect()
    }

    /// The scripts that load and return no table, and so are no behaviours.
    pub fn tableless(&self) -> BTreeSet<String> {
        self.top.iter().filter(|(_, module)| module.behaviour.is_none()).map(|(name, _)| name.clone()).collect()
    }

    /// The names whose code is not the same as in `earlier`.
    pub fn changed_since(&self, earlier: &Code) -> Vec<String> {
        let changed =
            self.top.iter().filter(|(name, new)| !earlier.top.get(*name).is_some_and(|old| Rc::ptr_eq(old, new)));
        changed.map(|(name, _)| name.clone()).collect()
    }

    pub fn has(&self, typed: &str) -> bool {
        normal_name("", typed).is_ok_and(|name| self.top.contains_key(&name) || self.broken.contains(&name))
    }

    /// The functions of a script's table, in the order written, and its `scene` if it names one.
    pub fn functions(&self, name: &str) -> (Vec<String>, Option<String>) {
        let Some(table) = self.top.get(name).and_then(|module| module.value.as_table()) else {
            return Default::default();
        };
        // A typed `pairs` would end at the first entry of another type.
        let named = |(name, value): (LuaValue, LuaValue)| {
            Some((name.as_string()?.to_string_lossy(), value.as_function()?.clone()))
        };
        let mut functions: Vec<(String, Function)> = table.pairs().flatten().filter_map(named).collect();
        functions.sort_by_key(|(name, function)| (function.info().line_defined, name.clone()));
        (functions.into_iter().map(|(name, _)| name).collect(), table.raw_get("scene").ok())
    }

    pub fn member(&self, name: &str, key: &str) -> Option<Function> {
        self.top.get(name)?.value.as_table()?.raw_get(key).ok()
    }

    pub fn pack_of(&self, name: &str) -> Option<String> {
        self.top.get(name).map(|module| module.script.pack.clone())
    }

    pub fn chunk_of(&self, name: &str) -> Option<String> {
        self.top.get(name).map(|module| module.script.chunk())
    }

    /// The behaviours, their places in the order of calls, and the tasks.
    pub fn tables(&self, lua: &Lua) -> mlua::Result<(Table, Table, Table)> {
        let mut behaviours: Vec<_> =
            self.top.iter().filter_map(|(name, it)| Some((name.as_str(), it.value.as_table()?))).collect();
        let order = |table: &Table| table.raw_get::<f64>("order").unwrap_or(0.0);
        let pack = |name: &str| self.mains.iter().position(|main| main == name).unwrap_or(usize::MAX);
        behaviours.sort_by(|a, b| order(a.1).total_cmp(&order(b.1)).then(pack(a.0).cmp(&pack(b.0))));
        let ranks = lua.create_table_from(behaviours.iter().map(|(name, _)| *name).zip(1..))?;
        let tasks = lua.create_table()?;
        for task in self.all.values().flat_map(|module| &module.tasks) {
            if task.contains_key("body")? {
                tasks.set(task.get::<LuaValue>("key")?, task)?;
            }
        }
        Ok((lua.create_table_from(behaviours)?, ranks, tasks))
    }
}
