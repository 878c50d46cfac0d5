//! Scripts once they are loaded.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Function, Lua, Table, Value as LuaValue};

use super::names::{LIBRARIES, normal_name};
use crate::core::content::Behaviour;
use crate::core::data::{Diagnostic, Location};
use crate::script::graph::Definitions;
use crate::script::rewrite::Chunk;
use crate::script::source::{Source, SourceText};

#[derive(Clone)]
pub(crate) struct Script {
    /// In lower case: "door" for `scripts/door.lua`, "main@PACK" for a pack's `main.lua`, "test@door" for a test.
    pub name: String,
    pub text: String,
    pub pack: String,
    pub file: String,
    pub hash: u64,
}

impl Script {
    pub(crate) fn chunk(&self) -> String {
        format!("{}:{}", self.pack, self.file)
    }

    pub(crate) fn location(&self, line: u32) -> Location {
        let source = line.checked_sub(1).and_then(|index| self.text.lines().nth(index as usize)).unwrap_or_default();
        Location { pack: self.pack.clone(), file: self.file.clone(), line, source: source.trim().to_owned() }
    }

    pub(super) fn key(&self) -> Key {
        (self.name.clone(), self.pack.clone())
    }

    pub(super) fn source_text(&self) -> SourceText {
        let key = format!("{}:{}", self.pack.to_lowercase(), self.name);
        SourceText { key, chunk: self.chunk(), kind: Chunk::File, text: self.text.clone() }
    }

    /// What its top level gets as `...`: "ai.patrol" for `scripts/ai/patrol.lua`, and "ai" for `scripts/ai/init.lua`.
    pub(super) fn module_name(&self) -> String {
        let path = self.file.split_once('/').map_or(&*self.file, |(_, path)| path);
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        stem.rsplit_once('/')
            .filter(|(_, last)| last.eq_ignore_ascii_case("init"))
            .map_or(stem, |it| it.0)
            .replace('/', ".")
    }
}

pub(crate) struct Module {
    pub script: Rc<Script>,
    pub source: Arc<Source>,
    pub(super) value: LuaValue,
    /// The scripts that it asked for while it loaded, each with whether it is the one of its name in a pack below.
    pub(super) needs: Vec<(Rc<Module>, bool)>,
    /// Of its text and of theirs.
    pub(super) digest: u64,
}

impl Module {
    /// What it returned, if that is a table.
    pub(in crate::script) fn table(&self) -> Option<&Table> {
        self.value.as_table()
    }

    /// Whether it wraps the script of its own name in a pack below.
    pub(crate) fn extends_own_name(&self) -> bool {
        self.needs.iter().any(|(_, is_below)| *is_below)
    }
}

/// A script's name and its pack.
pub(super) type Key = (String, String);

/// What a script's table declares, for scenes and for `runtime/scripts`.
pub(super) type Declared = (Behaviour, Table);

/// What is wrong with a script that nothing is known to use.
pub(super) struct UnusedScriptError {
    pub name: String,
    pub diagnostic: Diagnostic,
    /// Whether it only cannot be a behaviour, which is no error in a library.
    pub is_silent: bool,
}

/// One loaded version of every script.
#[derive(Default)]
pub(crate) struct Code {
    pub(super) all: BTreeMap<Key, Rc<Module>>,
    pub(super) top: BTreeMap<String, Rc<Module>>,
    pub(super) declared: BTreeMap<Key, Declared>,
    /// The scripts of which no version has loaded.
    pub broken: BTreeSet<String>,
    /// Those whose top level runs only once something requires them in play.
    pub(super) dormant: BTreeMap<String, (Rc<Script>, Arc<Source>)>,
    /// The packs' own scripts, in load order.
    pub(super) mains: Vec<String>,
    pub(in crate::script) definitions: Arc<Definitions>,
    /// The definitions themselves, as a list.
    pub(in crate::script) objects: Option<Table>,
    /// `_G`.
    pub(super) shared: Option<Table>,
    /// Of all the files that it was loaded from, whether or not they loaded.
    pub(super) files: u64,
    /// The data files that it has read.
    pub(in crate::script) reads: std::cell::RefCell<crate::script::data_files::Reads>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) unused_errors: Vec<UnusedScriptError>,
}

impl Code {
    pub(crate) fn modules(&self) -> impl Iterator<Item = &Module> {
        self.all.values().map(|module| &**module)
    }

    fn declared(&self) -> impl Iterator<Item = (&String, &Module, &Declared)> {
        self.top.iter().filter_map(|(name, module)| Some((name, &**module, self.declared.get(&module.script.key())?)))
    }

    pub(crate) fn behaviours(&self) -> BTreeMap<String, Behaviour> {
        self.declared().map(|(name, _, (behaviour, _))| (name.clone(), behaviour.clone())).collect()
    }

    /// Each behaviour's table of defaults.
    pub(in crate::script) fn defaults(&self) -> impl Iterator<Item = (&String, Table)> {
        self.declared().filter_map(|(name, _, (_, declared))| Some((name, declared.raw_get("defaults").ok()?)))
    }

    /// Whether the data files that it has read say the same in these assets.
    pub(crate) fn has_read_as(&self, assets: &crate::core::asset::Assets) -> bool {
        self.reads.borrow().are_current(assets)
    }

    /// The scripts that load and return no table, and so are no behaviours.
    pub(crate) fn tableless(&self) -> BTreeSet<String> {
        self.top.iter().filter(|(_, module)| !module.value.is_table()).map(|(name, _)| name.clone()).collect()
    }

    /// All that is wrong with the scripts. Of one that is not used, by a scene either, that is at most a warning.
    pub(crate) fn diagnostics(&self, is_attached: impl Fn(&str) -> bool) -> impl Iterator<Item = Diagnostic> {
        let unused_errors =
            self.unused_errors.iter().filter_map(move |UnusedScriptError { name, diagnostic, is_silent }| {
                let quoted = ['"', '\''].map(|quote| format!("{quote}{name}{quote}"));
                let is_named = || self.modules().any(|module| quoted.iter().any(|it| module.script.text.contains(it)));
                match is_attached(name) || (!is_silent && is_named()) {
                    true => Some(diagnostic.clone()),
                    false => (!is_silent).then(|| Diagnostic {
                        location: diagnostic.location.clone(),
                        ..Diagnostic::warning(format!("{}; nothing uses this file", diagnostic.message))
                    }),
                }
            });
        self.diagnostics.iter().cloned().chain(unused_errors)
    }

    /// The names whose code, or that of a script which they require, is not the same as in `earlier`.
    pub(crate) fn changed_since(&self, earlier: &Code) -> Vec<String> {
        let changed =
            self.top.iter().filter(|(name, new)| earlier.top.get(*name).is_none_or(|old| old.digest != new.digest));
        changed.map(|(name, _)| name.clone()).collect()
    }

    pub(super) fn knows(&self, name: &str) -> bool {
        self.top.contains_key(name) || self.broken.contains(name) || self.dormant.contains_key(name)
    }

    /// Whether `require(typed)` in this script finds one.
    pub(crate) fn has(&self, typed: &str, from: &Script) -> bool {
        let is_special = |name: &str| LIBRARIES.contains(&name) || (name == "main" && from.name.starts_with("main@"));
        normal_name(&from.name, typed, |name| self.knows(name)).is_ok_and(|name| self.knows(&name) || is_special(&name))
    }

    /// The script that `require(typed)` finds in this one, or else `extend(typed)`.
    pub(in crate::script) fn found_by<'c>(
        &'c self,
        from: &'c Module,
        typed: &str,
        extends: bool,
    ) -> Option<&'c Module> {
        let own = &from.script.name;
        let name = normal_name(own, typed, |name| self.knows(name)).ok()?;
        let found = match extends && (name == *own || (name == "main" && own.starts_with("main@"))) {
            true => from.needs.iter().find(|(_, is_below)| *is_below).map(|(below, _)| below),
            false => self.top.get(&name),
        };
        found.map(|module| &**module)
    }

    pub(in crate::script) fn globals(&self) -> Option<&Table> {
        self.shared.as_ref()
    }

    pub(in crate::script) fn declaration(&self, module: &Module) -> Option<&Behaviour> {
        self.declared.get(&module.script.key()).map(|(behaviour, _)| behaviour)
    }

    /// The functions of a script's table, in the order written, and its `scene` if it names one.
    pub(crate) fn functions(&self, name: &str) -> (Vec<String>, Option<String>) {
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

    pub(crate) fn member(&self, name: &str, key: &str) -> Option<Function> {
        self.top.get(name)?.value.as_table()?.raw_get(key).ok()
    }

    pub(crate) fn pack_of(&self, name: &str) -> Option<String> {
        self.top.get(name).map(|module| module.script.pack.clone())
    }

    /// The tables that a pack's scripts extend under their own names.
    pub(crate) fn extended_by(&self, pack: &str) -> Vec<(String, Table)> {
        let own = self.modules().filter(|it| it.script.pack.to_lowercase() == pack && !it.script.name.contains('@'));
        let bases = own.filter_map(|module| module.needs.iter().find(|(_, is_below)| *is_below));
        bases.filter_map(|(base, _)| Some((base.script.name.clone(), base.value.as_table()?.clone()))).collect()
    }

    pub(crate) fn chunk_of(&self, name: &str) -> Option<String> {
        self.top.get(name).map(|module| module.script.chunk())
    }

    /// The behaviours' tables, what they declare, their places in the order of calls, all scripts' versions, and `_G`.
    pub(crate) fn tables(&self, lua: &Lua) -> mlua::Result<(Table, Table, Table, Table, Option<Table>)> {
        let mut behaviours =
            Vec::from_iter(self.declared().map(|(name, it, (_, declared))| (name.as_str(), &it.value, declared)));
        let version = |it: &Module| format!("{} {:016x}", it.script.pack.to_lowercase(), it.digest);
        let order = |declared: &Table| declared.raw_get::<f64>("order").unwrap_or(0.0);
        let pack = |name: &str| self.mains.iter().position(|main| main == name).unwrap_or(usize::MAX);
        behaviours.sort_by(|a, b| order(a.2).total_cmp(&order(b.2)).then(pack(a.0).cmp(&pack(b.0))));
        Ok((
            lua.create_table_from(behaviours.iter().map(|(name, module, _)| (*name, *module)))?,
            lua.create_table_from(behaviours.iter().map(|(name, _, declared)| (*name, *declared)))?,
            lua.create_table_from(behaviours.iter().map(|(name, ..)| *name).zip(1..))?,
            lua.create_table_from(self.top.iter().map(|(name, module)| (name.as_str(), version(module))))?,
            self.shared.clone(),
        ))
    }
}
