//! Moves a list of numbers or vectors between Lua and Rust through one buffer, by the loops of `runtime/bulk`.

use bytemuck::Pod;
use mlua::{Buffer, Function, Lua, Table};

use super::host::Host;

/// Kept from tick to tick, so that nothing is allocated.
#[derive(Default)]
pub(super) struct Scratch {
    buffer: Option<Buffer>,
    /// Whole words, for their alignment.
    copy: Vec<u64>,
}

impl Scratch {
    fn at_least(&mut self, lua: &Lua, bytes: usize) -> mlua::Result<Buffer> {
        let buffer = self.buffer.take().filter(|buffer| buffer.len() >= bytes);
        let buffer = buffer.map_or_else(|| lua.create_buffer_with_capacity(bytes + bytes / 4), Ok)?;
        Ok(self.buffer.insert(buffer).clone())
    }

    /// Has one of the `pack_` loops write `count` values of a Lua list out.
    pub fn pack<T: Pod>(
        &mut self,
        lua: &Lua,
        host: &Host,
        how: &str,
        list: &Table,
        count: usize,
    ) -> mlua::Result<&[T]> {
        let size = count * size_of::<T>();
        let buffer = self.at_least(lua, size)?;
        host.runtime().bulk.get::<Function>(how)?.call::<()>((list, count, &buffer))?;
        self.copy.resize(self.copy.len().max(size.div_ceil(8)), 0);
        let bytes = &mut bytemuck::cast_slice_mut(&mut self.copy)[..size];
        std::io::Read::read_exact(&mut buffer.cursor(), bytes)?;
        Ok(bytemuck::cast_slice(bytes))
    }

    /// Has one of the `unpack_` loops fill a Lua list.
    pub fn unpack<T: Pod>(
        &mut self,
        lua: &Lua,
        host: &Host,
        how: &str,
        list: &Table,
        values: &[T],
    ) -> mlua::Result<()> {
        let buffer = self.at_least(lua, size_of_val(values))?;
        buffer.write_bytes(0, bytemuck::cast_slice(values));
        host.runtime().bulk.get::<Function>(how)?.call((list, values.len(), buffer))
    }
}
