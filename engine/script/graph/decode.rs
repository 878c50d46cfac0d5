use std::ffi::c_int;

use mlua::{Function, Lua, ffi};

use super::{BUFFER, END, ENTITY, FALSE, NUMBER, SEEN, TABLE, TEXT, TRUE, VECTOR, WHOLE};
use crate::data::{Entity, Invalid, Reader};
use crate::script::host::Host;

/// Builds the graph again.
struct Build<'a> {
    lua: *mut ffi::lua_State,
    input: Reader<'a>,
    is_alive: &'a dyn Fn(Entity) -> bool,
    seen: c_int,
    /// How many more items lists may be given room for. Each takes two bytes at least, whatever lengths are claimed.
    room: u64,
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
                    let length = length.min(self.room).min(1 << 24);
                    self.room -= length;
                    ffi::lua_createtable(lua, length as c_int, 0);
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

pub fn decode(lua: &Lua, host: &Host, bytes: &[u8], is_from_file: bool) -> mlua::Result<()> {
    let runtime = host.runtime();
    let (alive, gone) = (lua.create_table()?, lua.create_table()?);
    let mut outcome = Ok(());
    let roots: mlua::MultiValue = {
        let state = host.state.borrow();
        let is_alive = |entity| state.world.contains(entity);
        unsafe {
            lua.exec_raw((&runtime.entity_meta, &runtime.tags, lua.create_table()?, &alive, &gone), |lua| {
                ffi::luaL_checkstack(lua, 10, std::ptr::null());
                let room = bytes.len() as u64 / 2;
                outcome =
                    Build { lua, input: Reader(bytes), is_alive: &is_alive, seen: 0, room, queue: Vec::new() }.all();
            })?
        }
    };
    outcome?;
    let (state, basis): (mlua::Value, mlua::Value) =
        lua.unpack_multi(roots.into_iter().skip(Build::GONE as usize).collect())?;
    runtime.persist.get::<Function>("import")?.call((state, basis, alive, gone, is_from_file))
}
