//! Goes over the graph, breadth first.

use std::ffi::{c_int, c_void};

use glam::Vec3;
use mlua::{Function, Lua, Table, ffi};
use rustc_hash::FxHashMap;

use crate::script::host::Host;

pub type Pointer = *const c_void;

/// A value on the stack. What it borrows is kept alive by the table that it came from.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    Bool(bool),
    Number(f64),
    Vector(Vec3),
    Entity(u64),
    Text(&'a [u8]),
    Buffer(&'a [u8]),
    Table { pointer: Pointer, tag: &'a str, frozen: bool },
    Unsaveable,
}

// Places on the stack, in the order of the arguments that `Walk::run` passes.
const IDS: c_int = 1;
const LIVING: c_int = 2;
const QUEUE: c_int = 3;
pub const ROOTS: [c_int; 2] = [4, 5];

/// Reads the graph.
pub struct Walk<'a> {
    pub lua: *mut ffi::lua_State,
    entity_meta: Pointer,
    tags: &'a [(Pointer, String)],
    pub seen: FxHashMap<Pointer, u64>,
    queued: c_int,
}

impl<'a> Walk<'a> {
    pub fn run<R: Default>(lua: &Lua, host: &Host, work: impl FnOnce(&mut Walk) -> R) -> mlua::Result<R> {
        let runtime = host.runtime();
        let (state, basis): (Table, Table) = runtime.persist.get::<Function>("export")?.call(())?;
        let tags: Vec<_> =
            runtime.tags.pairs::<String, Table>().flatten().map(|(name, meta)| (meta.to_pointer(), name)).collect();
        let entity_meta = runtime.entity_meta.to_pointer();
        let mut result = R::default();
        unsafe {
            lua.exec_raw::<()>((&runtime.ids, &runtime.living, lua.create_table()?, state, basis), |lua| {
                ffi::luaL_checkstack(lua, 8, std::ptr::null());
                result = work(&mut Walk { lua, entity_meta, tags: &tags, seen: FxHashMap::default(), queued: 0 });
                ffi::lua_settop(lua, 0);
            })?;
        }
        Ok(result)
    }

    #[inline]
    pub fn item(&self, at: c_int) -> Item<'a> {
        let (lua, mut length) = (self.lua, 0);
        unsafe {
            match ffi::lua_type(lua, at) {
                ffi::LUA_TBOOLEAN => Item::Bool(ffi::lua_toboolean(lua, at) != 0),
                ffi::LUA_TNUMBER => Item::Number(ffi::lua_tonumber(lua, at)),
                ffi::LUA_TVECTOR => Item::Vector(Vec3::from_array(*ffi::lua_tovector(lua, at).cast())),
                ffi::LUA_TSTRING => {
                    Item::Text(std::slice::from_raw_parts(ffi::lua_tolstring(lua, at, &mut length).cast(), length))
                }
                ffi::LUA_TBUFFER => {
                    Item::Buffer(std::slice::from_raw_parts(ffi::lua_tobuffer(lua, at, &mut length).cast(), length))
                }
                ffi::LUA_TTABLE => {
                    let meta = ffi::lua_getmetatablepointer(lua, at);
                    if meta == self.entity_meta {
                        ffi::lua_pushvalue(lua, at);
                        ffi::lua_rawget(lua, IDS);
                        let id = ffi::lua_tonumber(lua, -1);
                        ffi::lua_pop(lua, 1);
                        return Item::Entity(id as u64);
                    }
                    let tag = if meta.is_null() {
                        Some("")
                    } else {
                        self.tags.iter().find(|it| it.0 == meta).map(|it| &*it.1)
                    };
                    let (pointer, frozen) = (ffi::lua_topointer(lua, at), ffi::lua_getreadonly(lua, at) != 0);
                    tag.map_or(Item::Unsaveable, |tag| Item::Table { pointer, tag, frozen })
                }
                _ => Item::Unsaveable,
            }
        }
    }

    /// Calls `visit` with each entry of the table on top of the stack, the key at -2 and the value at -1. An
    /// entity's position is the world's to keep.
    #[inline]
    pub fn entries(&mut self, of_entity: bool, mut visit: impl FnMut(&mut Self, Item<'a>, Item<'a>)) {
        let mut cursor = 0;
        loop {
            cursor = unsafe { ffi::lua_rawiter(self.lua, -1, cursor) };
            if cursor < 0 {
                return;
            }
            let key = self.item(-2);
            if !(of_entity && matches!(key, Item::Text(b"position"))) {
                let value = self.item(-1);
                visit(self, key, value);
            }
            unsafe { ffi::lua_pop(self.lua, 2) };
        }
    }

    /// Calls `visit` with each living entity that has a table on top of the stack, in spawn order.
    pub fn entities(&mut self, mut visit: impl FnMut(&mut Self, u64)) {
        let mut ids = Vec::new();
        let mut cursor = 0;
        unsafe {
            while {
                cursor = ffi::lua_rawiter(self.lua, LIVING, cursor);
                cursor >= 0
            } {
                ids.push(ffi::lua_tonumber(self.lua, -2) as u64);
                ffi::lua_pop(self.lua, 2);
            }
            ids.sort_unstable();
            for id in ids {
                ffi::lua_pushnumber(self.lua, id as f64);
                ffi::lua_rawget(self.lua, LIVING);
                visit(self, id);
                ffi::lua_pop(self.lua, 1);
            }
        }
    }

    /// The number of something met before, or else `None`, and it gets the next number.
    #[inline]
    pub fn recall(&mut self, pointer: Pointer) -> Option<u64> {
        let next = self.seen.len() as u64;
        Some(*self.seen.entry(pointer).or_insert(next)).filter(|number| *number != next)
    }

    pub fn enqueue(&mut self, at: c_int) {
        self.queued += 1;
        unsafe {
            ffi::lua_pushvalue(self.lua, at);
            ffi::lua_rawseti_(self.lua, QUEUE, self.queued);
        }
    }

    /// Calls `visit` with each queued table on top of the stack, those that it queues included.
    pub fn drain(&mut self, mut visit: impl FnMut(&mut Self)) {
        let mut next = 0;
        while next < self.queued {
            next += 1;
            unsafe { ffi::lua_rawgeti_(self.lua, QUEUE, next) };
            visit(self);
            unsafe { ffi::lua_pop(self.lua, 1) };
        }
    }
}
