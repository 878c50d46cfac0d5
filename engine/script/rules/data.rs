//! The global `data`. It makes a file into plain tables when a rule first asks for it, and reads them back afterwards.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, Table, Value as LuaValue};

use super::plain::{self, Reader};
use crate::core::asset::{Asset, AssetType};
use crate::core::content::{Catalog, Prefab, RuleEdit, View};
use crate::core::data::{DataError, Diagnostic, Value};
use crate::core::pack::Found;
use crate::script::host::{Host, lua_error};
use crate::script::values;

/// How many files one rule may add.
const MAX_ADDED: usize = 10_000;

/// One run of one rule.
pub(super) struct Session {
    pub catalog: Rc<Catalog>,
    host: Rc<Host>,
    collections: Vec<Collection>,
    added: Cell<usize>,
}

/// The files of one kind.
struct Collection {
    key: &'static str,
    of: AssetType,
    /// Those that the rule has been given or has added, by name.
    values: Table,
    /// What each was at first. One that the rule has added has `None`.
    views: RefCell<BTreeMap<String, Option<Rc<View>>>>,
    is_listed: Cell<bool>,
}

impl Session {
    pub(super) fn new(lua: &Lua, host: &Rc<Host>, catalog: &Rc<Catalog>) -> mlua::Result<Rc<Session>> {
        let collection = |(key, of)| {
            let (views, is_listed) = Default::default();
            Ok(Collection { key, of, values: lua.create_table()?, views, is_listed })
        };
        let collections = catalog.collections().into_iter().map(collection).collect::<mlua::Result<_>>()?;
        Ok(Rc::new(Session { catalog: catalog.clone(), host: host.clone(), collections, added: Cell::new(0) }))
    }

    /// The collector may keep a function for long, so it does not keep the session.
    fn function<A: FromLuaMulti, R: IntoLuaMulti>(
        self: &Rc<Self>,
        lua: &Lua,
        call: impl Fn(&Session, &Lua, A) -> mlua::Result<R> + 'static,
    ) -> mlua::Result<Function> {
        let session = Rc::downgrade(self);
        lua.create_function(move |lua, arguments| {
            call(&*session.upgrade().ok_or_else(|| lua_error("the rule is over"))?, lua, arguments)
        })
    }

    pub(super) fn global(self: &Rc<Self>, lua: &Lua) -> mlua::Result<Table> {
        let data = lua.create_table()?;
        for (index, collection) in self.collections.iter().enumerate() {
            // `runtime/order` knows this tag.
            let meta = lua.create_table_from([("__metatable", "files of a rule")])?;
            let get = self.function(lua, move |session, lua, (_, name): (Table, LuaValue)| match name {
                LuaValue::Boolean(true) => session.all(lua, &session.collections[index]).map(LuaValue::Table),
                LuaValue::String(name) => session.get(lua, &session.collections[index], &name.to_string_lossy()),
                _ => Ok(LuaValue::Nil),
            })?;
            let set = self.function(lua, move |session, lua, (_, name, value): (Table, String, LuaValue)| {
                session.set(lua, &session.collections[index], &name, value)
            })?;
            [("__index", get), ("__newindex", set)].into_iter().try_for_each(|(key, it)| meta.set(key, it))?;
            let files = lua.create_table()?;
            files.set_metatable(Some(meta))?;
            data.set(collection.key, files)?;
        }
        let packs = self.catalog.assets.stack().packs().iter().map(|pack| &pack.manifest);
        data.set("packs", lua.create_table_from(packs.map(|it| (it.name.to_lowercase(), it.version.to_string())))?)?;
        data.set("entities", self.function(lua, |session, lua, ()| session.entities(lua))?)?;
        let copy = |session: &Session, lua: &Lua, value: LuaValue| {
            values::to_lua(lua, &session.host, &Reader::new().read(&value, &Value::Nil)?)
        };
        data.set("copy", self.function(lua, copy)?)?;
        let keys = Vec::from_iter(data.pairs::<String, LuaValue>().flatten().map(|(key, _)| key));
        let unknown = lua.create_function(move |_, (_, key): (Table, String)| {
            Err::<(), _>(DataError::unknown("key", &key, BTreeSet::from_iter(&keys)).at("data").into())
        })?;
        data.set_metatable(Some(lua.create_table_from([("__index", unknown)])?))?;
        data.set_readonly(true);
        Ok(data)
    }

    /// Gives the rule a file, unless it has that already.
    fn open(&self, lua: &Lua, files: &Collection, name: &str) -> mlua::Result<()> {
        let is_known = files.views.borrow().contains_key(name);
        if let Some(view) = (!is_known).then(|| self.catalog.view(&files.of, name)).flatten() {
            files.values.raw_set(name, values::to_lua(lua, &self.host, &view.value)?)?;
            files.views.borrow_mut().insert(name.to_owned(), Some(view));
            // The time that a game's files take to read is no fault of the rule's.
            self.host.meter.wake();
        }
        Ok(())
    }

    fn get(&self, lua: &Lua, files: &Collection, typed: &str) -> mlua::Result<LuaValue> {
        let name = self.catalog.normal_name(&files.of, typed)?;
        self.open(lua, files, &name)?;
        files.values.raw_get(name)
    }

    fn set(&self, lua: &Lua, files: &Collection, typed: &str, value: LuaValue) -> mlua::Result<()> {
        let name = self.catalog.normal_name(&files.of, typed)?;
        if value.is_nil() {
            return Err(lua_error(format!("a rule cannot remove the {} \"{name}\", only change it", files.of.kind)));
        } else if !value.is_table() && !files.of.is_generic {
            return Err(lua_error(format!("a {} is a table of keys, not a {}", files.of.kind, value.type_name())));
        }
        self.open(lua, files, &name)?;
        files.views.borrow_mut().entry(name.clone()).or_insert_with(|| {
            self.added.set(self.added.get() + 1);
            None
        });
        match self.added.get() > MAX_ADDED {
            true => Err(lua_error(format!("a rule may add {MAX_ADDED} files"))),
            false => files.values.raw_set(name, value),
        }
    }

    fn all(&self, lua: &Lua, files: &Collection) -> mlua::Result<Table> {
        if !files.is_listed.replace(true) {
            self.catalog.names(&files.of).iter().try_for_each(|name| self.open(lua, files, name))?;
        }
        Ok(files.values.clone())
    }

    /// A table that stands in two places is listed once, so that a loop changes it once.
    fn entities(&self, lua: &Lua) -> mlua::Result<Table> {
        let (listed, mut seen) = (lua.create_table()?, BTreeSet::new());
        let tables = |of: &Table| {
            let named = plain::entries(of).into_iter();
            named.filter_map(|(name, value)| Some((name.as_string()?.to_string_lossy(), value.as_table()?.clone())))
        };
        let Some(prefabs) = self.collections.iter().find(|it| it.of.kind == Prefab::KIND) else { return Ok(listed) };
        let mut pending = Vec::from_iter(tables(&self.all(lua, prefabs)?).map(|(name, entity)| (name, entity, 0)));
        while let Some((name, entity, depth)) = pending.pop() {
            if depth < Value::MAX_DEPTH && seen.insert(entity.to_pointer()) {
                if let LuaValue::Table(children) = entity.raw_get("entities")? {
                    let mark = if depth == 0 { ':' } else { '/' };
                    pending.extend(tables(&children).map(|(own, it)| (format!("{name}{mark}{own}"), it, depth + 1)));
                }
                listed.raw_set(name, entity)?;
            }
        }
        Ok(listed)
    }

    /// The files and folders that the rule has seen something of.
    pub(super) fn paths(&self) -> Vec<String> {
        let paths = |files: &Collection| match files.views.borrow() {
            views if files.of.is_generic => Vec::from_iter(views.keys().cloned()),
            views => Vec::from_iter((!views.is_empty()).then(|| format!("{}/", files.of.folder))),
        };
        self.collections.iter().flat_map(paths).collect()
    }

    /// Of those that were asked for by name. A loop also meets files that are never meant to be read.
    pub(super) fn errors_of_files(&self) -> Vec<Diagnostic> {
        let meant = self.collections.iter().filter(|files| !(files.of.is_generic && files.is_listed.get()));
        let errors = |files: &Collection| {
            Vec::from_iter(files.views.borrow().values().flatten().flat_map(|view| view.errors.clone()))
        };
        let is_standard = |error: &Diagnostic| {
            error.location.as_ref().is_some_and(|at| at.pack == crate::core::pack::Sources::STANDARD)
        };
        meant.flat_map(errors).filter(|error| !is_standard(error)).collect()
    }

    /// An error is about a value that no file could hold, and comes with the kind and name of its file.
    pub(super) fn edits(&self, rule: Found) -> Result<Vec<RuleEdit>, Box<(AssetType, String, DataError)>> {
        let (mut edits, mut reader) = (Vec::new(), Reader::new());
        for files in &self.collections {
            for (name, view) in files.views.borrow().iter() {
                let old = view.as_ref().map_or(&Value::Nil, |view| &view.value);
                let new = reader.read(&files.values.raw_get(name.as_str()).unwrap_or_default(), old);
                let new = new.map_err(|error| (files.of, name.clone(), error))?;
                edits.extend(Catalog::edit(rule, &files.of, name, view.as_deref(), new));
            }
        }
        Ok(edits)
    }

    /// What stands under these keys of a file now, or under as many of them as lead to tables.
    pub(super) fn value_at(&self, kind: &str, name: &str, keys: &[String]) -> LuaValue {
        let files = self.collections.iter().find(|files| files.of.kind == kind);
        let file = files.and_then(|files| files.values.raw_get(name).ok()).unwrap_or_default();
        keys.iter().fold(file, |value, key| {
            let Some(table) = value.as_table() else { return value };
            let named = table.raw_get::<LuaValue>(key.as_str()).ok().filter(|it| !it.is_nil());
            // A list of behaviours has their names as its items.
            let listed = || (table.raw_len() > 0).then(|| value.clone());
            named.or_else(|| table.raw_get(key.parse::<u32>().ok()?).ok()).or_else(listed).unwrap_or_default()
        })
    }
}
