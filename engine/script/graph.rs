//! All that lives in Lua as bytes, and as a hash. It is one graph, so sharing and cycles survive.
//!
//! The bytes are: the number, size and entries of each entity that has fields, up to a number 0; the two root
//! tables; then the entries of every table, in the order in which the tables were first met. Entries are keys and
//! values in turn, up to an `END`. Saves hold this form, so it never changes.
//!
//! This goes through Luau's C interface, being several times quicker so: the history takes a snapshot every second
//! or two. Nothing recurses, so a list of any length is safe.

use std::ffi::{c_int, c_void};

use glam::Vec3;
use mlua::{Function, Lua, Table, ffi};
use rustc_hash::FxHashMap;

use super::host::Host;
use crate::data::{Digest, Entity, Invalid, Reader, Writer};

const END: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const NUMBER: u8 = 3;
const WHOLE: u8 = 4;
const VECTOR: u8 = 5;
const ENTITY: u8 = 6;
/// Texts, buffers and tables are numbered as they first appear, and are `SEEN` with that number after that.
const TEXT: u8 = 7;
const BUFFER: u8 = 8;
/// Followed by whether it is frozen, its length as a list, and its tag.
const TABLE: u8 = 9;
const SEEN: u8 = 10;

/// How deep the hash follows frozen tables.
const FROZEN_DEPTH: usize = 16;

type Pointer = *const c_void;

/// A value on the stack. What it borrows is kept alive by the table that it came from.
#[derive(Clone, Copy)]
enum Item<'a> {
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
const ROOTS: [c_int; 2] = [4, 5];

/// Reads the graph.
struct Walk<'a> {
    lua: *mut ffi::lua_State,
    entity_meta: Pointer,
    tags: &'a [(Pointer, String)],
    seen: FxHashMap<Pointer, u64>,
    queued: c_int,
}

// SAFETY, for every `unsafe` in this file: the code runs inside `exec_raw`, which catches Luau's errors; it makes
// room on the stack first; each index is of a value that it pushed; and while reading, no script runs.
impl<'a> Walk<'a> {
    fn run<R: Default>(lua: &Lua, host: &Host, work: impl FnOnce(&mut Walk) -> R) -> mlua::Result<R> {
        let runtime = host.runtime();
        let (state, basis): (Table, Table) = runtime.persist.get::<Function>("export")?.call(())?;
        let tags: Vec<_> =
            runtime.tags.pairs::<String, Table>().flatten().map(|(name, meta)| (meta.to_pointer(), name)).collect();
        let entity_meta = runtime.entity_meta.to_pointer();
        let mut result = R::default();
        unsafe {
            lua.exec_raw::<()>((&runtime.ids, &runtime.living, lua.create_table()?, state, basis), |lua| {
                ffi::luaL_checkstack(lua, 8 + 2 * FROZEN_DEPTH as c_int, std::ptr::null());
                result = work(&mut Walk { lua, entity_meta, tags: &tags, seen: FxHashMap::default(), queued: 0 });
                ffi::lua_settop(lua, 0);
            })?;
        }
        Ok(result)
    }

    #[inline]
    fn item(&self, at: c_int) -> Item<'a> {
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
    fn entries(&mut self, of_entity: bool, mut visit: impl FnMut(&mut Self, Item<'a>, Item<'a>)) {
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
    fn entities(&mut self, mut visit: impl FnMut(&mut Self, u64)) {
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
    fn recall(&mut self, pointer: Pointer) -> Option<u64> {
        let next = self.seen.len() as u64;
        Some(*self.seen.entry(pointer).or_insert(next)).filter(|number| *number != next)
    }

    fn enqueue(&mut self, at: c_int) {
        self.queued += 1;
        unsafe {
            ffi::lua_pushvalue(self.lua, at);
            ffi::lua_rawseti_(self.lua, QUEUE, self.queued);
        }
    }

    /// Calls `visit` with each queued table on top of the stack, those that it queues included.
    fn drain(&mut self, mut visit: impl FnMut(&mut Self)) {
        let mut next = 0;
        while next < self.queued {
            next += 1;
            unsafe { ffi::lua_rawgeti_(self.lua, QUEUE, next) };
            visit(self);
            unsafe { ffi::lua_pop(self.lua, 1) };
        }
    }

    #[inline]
    fn write(&mut self, out: &mut Writer, item: Item, at: c_int) {
        let seen = match item {
            Item::Text(bytes) | Item::Buffer(bytes) => self.recall(bytes.as_ptr().cast()),
            Item::Table { pointer, .. } => self.recall(pointer),
            _ => None,
        };
        match (item, seen) {
            (_, Some(number)) => out.byte(SEEN).whole(number),
            (Item::Bool(flag), _) => _ = out.byte(if flag { TRUE } else { FALSE }),
            (Item::Number(number), _) if f64::from(number as u32).to_bits() == number.to_bits() => {
                out.byte(WHOLE).whole(number as u64)
            }
            (Item::Number(number), _) => out.byte(NUMBER).number(number),
            (Item::Vector(vector), _) => out.byte(VECTOR).vector(vector),
            (Item::Entity(id), _) => out.byte(ENTITY).whole(id),
            (Item::Text(bytes), _) => out.byte(TEXT).bytes(bytes),
            (Item::Buffer(bytes), _) => out.byte(BUFFER).bytes(bytes),
            (Item::Table { tag, frozen, .. }, _) => {
                out.byte(TABLE).byte(frozen.into()).whole(unsafe { ffi::lua_objlen(self.lua, at) } as u64);
                out.bytes(tag.as_bytes());
                self.enqueue(at);
            }
            (Item::Unsaveable, _) => {}
        }
    }

    /// Returns how many entries were written, and whether any had to be left out.
    fn write_entries(&mut self, out: &mut Writer, of_entity: bool) -> (usize, bool) {
        let (mut count, mut lossy) = (0, false);
        self.entries(of_entity, |walk, key, value| match (key, value) {
            (Item::Unsaveable, _) | (_, Item::Unsaveable) => lossy = true,
            _ => {
                walk.write(out, key, -2);
                walk.write(out, value, -1);
                count += 1;
            }
        });
        out.byte(END);
        (count, lossy)
    }

    /// The same whatever order the entries come in. A frozen table counts by its contents, since after a load a
    /// field has a copy of a script's constant; any other is numbered and queued, in the order of the keys.
    fn hash_entries(&mut self, of_entity: bool, depth: usize, frozen: &mut FxHashMap<Pointer, u64>) -> u64 {
        let (mut sum, mut inner) = (0u64, Vec::new());
        self.entries(of_entity, |walk, key, value| {
            let key = digest(Digest::default(), key);
            match value {
                Item::Unsaveable => {}
                Item::Table { pointer, frozen: true, .. } => {
                    if !frozen.contains_key(&pointer) && depth < FROZEN_DEPTH {
                        frozen.insert(pointer, 0);
                        let contents = walk.hash_entries(false, depth + 1, frozen);
                        frozen.insert(pointer, contents);
                    }
                    sum = sum.wrapping_add(key.word(frozen.get(&pointer).copied().unwrap_or(0)).0);
                }
                Item::Table { pointer, .. } if depth == 0 => {
                    // Parked until its turn in the queue is known.
                    unsafe {
                        ffi::lua_pushvalue(walk.lua, -1);
                        ffi::lua_rawseti_(walk.lua, ROOTS[1], inner.len() as c_int + 1);
                    }
                    inner.push((digest(key, value).0, pointer, inner.len() as c_int + 1));
                }
                _ => sum = sum.wrapping_add(digest(key, value).0),
            }
        });
        inner.sort_unstable_by_key(|(key, ..)| *key);
        for (key, pointer, parked) in inner {
            let number = self.recall(pointer).unwrap_or_else(|| {
                unsafe { ffi::lua_rawgeti_(self.lua, ROOTS[1], parked) };
                self.enqueue(-1);
                unsafe { ffi::lua_pop(self.lua, 1) };
                self.seen.len() as u64 - 1
            });
            sum = sum.wrapping_add(Digest(key).word(number).0);
        }
        sum
    }
}

#[inline]
fn digest(digest: Digest, item: Item) -> Digest {
    match item {
        Item::Bool(flag) => digest.word(1).word(flag.into()),
        Item::Number(number) => digest.word(2).number(number),
        Item::Vector(vector) => digest.word(3).vector(vector),
        Item::Entity(id) => digest.word(4).word(id),
        Item::Text(bytes) => digest.word(5).bytes(bytes),
        Item::Buffer(bytes) => digest.word(6).bytes(bytes),
        Item::Table { .. } | Item::Unsaveable => digest.word(7),
    }
}

pub(super) fn hash(lua: &Lua, host: &Host) -> mlua::Result<u64> {
    Walk::run(lua, host, |walk| {
        // The second root is no part of the hash; its place on the stack serves for parking tables.
        unsafe {
            ffi::lua_newtable(walk.lua);
            ffi::lua_replace(walk.lua, ROOTS[1]);
        }
        let (mut hash, mut frozen) = (Digest::default(), FxHashMap::default());
        walk.enqueue(ROOTS[0]);
        walk.entities(|walk, id| match walk.hash_entries(true, 0, &mut frozen) {
            0 => {}
            fields => hash = hash.word(id).word(fields),
        });
        walk.drain(|walk| hash = hash.word(walk.hash_entries(false, 0, &mut frozen)));
        hash.0
    })
}

/// What cannot be saved is left out, and the first such thing is named.
pub(super) fn encode(lua: &Lua, host: &Host) -> mlua::Result<(Vec<u8>, Option<String>)> {
    let (mut bytes, lossy): (Vec<u8>, bool) = Walk::run(lua, host, |walk| {
        let (mut out, mut lossy) = (Writer::default(), false);
        walk.entities(|walk, id| {
            let start = out.0.len();
            out.whole(id);
            let size_at = out.0.len();
            out.byte(0);
            let (count, left_out) = walk.write_entries(&mut out, true);
            out.0[size_at] = count.min(127) as u8;
            out.0.truncate(if count == 0 { start } else { usize::MAX });
            lossy |= left_out;
        });
        out.whole(0);
        ROOTS.into_iter().for_each(|root| walk.write(&mut out, walk.item(root), root));
        walk.drain(|walk| lossy |= walk.write_entries(&mut out, false).1);
        (out.0, lossy)
    })?;
    bytes.shrink_to_fit();
    let why = lossy.then(|| host.runtime().persist.get::<Function>("explain")?.call(())).transpose()?;
    Ok((bytes, why))
}

/// Builds the graph again.
struct Build<'a> {
    lua: *mut ffi::lua_State,
    input: Reader<'a>,
    is_alive: &'a dyn Fn(Entity) -> bool,
    seen: c_int,
    /// The tables that are yet to be filled: each one's number, and whether to freeze it then.
    queue: Vec<(c_int, bool)>,
}

impl Build<'_> {
    // Places on the stack.
    const ENTITY_META: c_int = 1;
    const TAGS: c_int = 2;
    const SEEN: c_int = 3;
    const ALIVE: c_int = 4;
    const GONE: c_int = 5;

    fn push_entity(&mut self, id: u64, size: c_int) {
        let (lua, kept_in) = (self.lua, if (self.is_alive)(Entity(id)) { Self::ALIVE } else { Self::GONE });
        unsafe {
            ffi::lua_pushnumber(lua, id as f64);
            if ffi::lua_rawget(lua, kept_in) == ffi::LUA_TNIL {
                ffi::lua_pop(lua, 1);
                ffi::lua_createtable(lua, 0, size);
                ffi::lua_pushvalue(lua, Self::ENTITY_META);
                ffi::lua_setmetatable(lua, -2);
                ffi::lua_pushnumber(lua, id as f64);
                ffi::lua_pushvalue(lua, -2);
                ffi::lua_rawset(lua, kept_in);
            }
        }
    }

    /// Pushes the next value. Returns false, with nothing pushed, at an `END`.
    fn push(&mut self) -> Result<bool, Invalid> {
        let (lua, form) = (self.lua, self.input.byte()?);
        unsafe {
            match form {
                END => return Ok(false),
                FALSE | TRUE => ffi::lua_pushboolean(lua, (form == TRUE).into()),
                NUMBER => ffi::lua_pushnumber(lua, self.input.number()?),
                WHOLE => ffi::lua_pushnumber(lua, self.input.whole()? as f64),
                VECTOR => self.input.vector().map(|vector| ffi::lua_pushvector(lua, vector.x, vector.y, vector.z))?,
                ENTITY => self.input.whole().map(|id| self.push_entity(id, 0))?,
                TEXT => {
                    self.input.bytes().map(|bytes| ffi::lua_pushlstring_(lua, bytes.as_ptr().cast(), bytes.len()))?
                }
                BUFFER => self
                    .input
                    .bytes()
                    .map(|it| ffi::lua_newbuffer(lua, it.len()).cast::<u8>().copy_from(it.as_ptr(), it.len()))?,
                TABLE => {
                    let (frozen, length, tag) = (self.input.byte()? != 0, self.input.whole()?, self.input.bytes()?);
                    ffi::lua_createtable(lua, length.min(self.input.0.len() as u64 / 2).min(1 << 24) as c_int, 0);
                    if !tag.is_empty() {
                        ffi::lua_pushlstring_(lua, tag.as_ptr().cast(), tag.len());
                        if ffi::lua_rawget(lua, Self::TAGS) != ffi::LUA_TTABLE {
                            return Err(Reader::malformed());
                        }
                        ffi::lua_setmetatable(lua, -2);
                    }
                    self.queue.push((self.seen + 1, frozen));
                }
                SEEN => match self.input.whole()? {
                    number if number < self.seen as u64 => _ = ffi::lua_rawgeti_(lua, Self::SEEN, number as c_int + 1),
                    _ => return Err(Reader::malformed()),
                },
                _ => return Err(Reader::malformed()),
            }
            if matches!(form, TEXT | BUFFER | TABLE) {
                self.seen += 1;
                ffi::lua_pushvalue(lua, -1);
                ffi::lua_rawseti_(lua, Self::SEEN, self.seen);
            }
        }
        Ok(true)
    }

    /// Fills the table on top of the stack, and pops it.
    fn fill(&mut self, frozen: bool) -> Result<(), Invalid> {
        while self.push()? {
            self.push()?.then(|| unsafe { ffi::lua_rawset(self.lua, -3) }).ok_or_else(Reader::malformed)?;
        }
        unsafe {
            ffi::lua_setreadonly(self.lua, -1, frozen.into());
            ffi::lua_pop(self.lua, 1);
        }
        Ok(())
    }

    /// Leaves the two roots on the stack.
    fn all(&mut self) -> Result<(), Invalid> {
        while let id @ 1.. = self.input.whole()? {
            // One more, for the position that a script may borrow.
            let size = c_int::from(self.input.byte()?) + 1;
            self.push_entity(id, size);
            self.fill(false)?;
        }
        (self.push()? && self.push()?).then_some(()).ok_or_else(Reader::malformed)?;
        let mut next = 0;
        while let Some(&(number, frozen)) = self.queue.get(next) {
            unsafe { ffi::lua_rawgeti_(self.lua, Self::SEEN, number) };
            self.fill(frozen)?;
            next += 1;
        }
        Ok(())
    }
}

pub(super) fn decode(lua: &Lua, host: &Host, bytes: &[u8]) -> mlua::Result<()> {
    let runtime = host.runtime();
    let (alive, gone) = (lua.create_table()?, lua.create_table()?);
    let mut outcome = Ok(());
    let roots: mlua::MultiValue = {
        let state = host.state.borrow();
        let is_alive = |entity| state.world.contains(entity);
        unsafe {
            lua.exec_raw((&runtime.entity_meta, &runtime.tags, lua.create_table()?, &alive, &gone), |lua| {
                ffi::luaL_checkstack(lua, 10, std::ptr::null());
                outcome = Build { lua, input: Reader(bytes), is_alive: &is_alive, seen: 0, queue: Vec::new() }.all();
            })?
        }
    };
    outcome?;
    let (state, basis): (Table, Table) = lua.unpack_multi(roots.into_iter().skip(Build::GONE as usize).collect())?;
    runtime.persist.get::<Function>("import")?.call((state, basis, alive, gone))
}
