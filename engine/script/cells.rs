//! Reads and writes a Lua list of numbers or vectors in place, and reads one field of each table in a list.
//!
//! Through Luau's C interface, or a buffer and a Lua loop, each value costs more than a column system's whole work on
//! it. So this one file knows how Luau lays out a table and a value (`lobject.h`). `Cargo.toml` pins Luau's sources
//! for that reason, and the test below holds the layout.

use std::ffi::c_void;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3A, Vec4, Vec4Swizzles};
use mlua::{Lua, Table, ffi};

use crate::cache::fetch;

/// How many tables ahead to ask for, in a crowd that the cache cannot hold.
const AHEAD: usize = 16;

/// The start of Luau's `LuaTable`.
#[repr(C)]
struct Header {
    flags: [u8; 6],
    /// The logarithm of how many `nodes` there are.
    node_bits: u8,
    node_mask: u8,
    capacity: i32,
    boundary: i32,
    metatable: *const c_void,
    array: *mut Cell,
    nodes: *const Node,
}

/// Luau's `LuaNode`: an entry of a table that is not in its array.
#[repr(C)]
struct Node {
    value: Cell,
    /// Its tag is in the lowest four bits of `tag`.
    key: Cell,
}

/// Luau's `TValue`. Only numbers and vectors are ever written, and the collector need not hear of those.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
pub(super) struct Cell {
    words: [u32; 3],
    tag: i32,
}

const NIL: Cell = Cell { words: [0; 3], tag: ffi::LUA_TNIL };

impl Cell {
    /// The address of a string or a table.
    fn address(&self) -> usize {
        bytemuck::pod_read_unaligned(&bytemuck::bytes_of(self)[..size_of::<usize>()])
    }
}

/// A number or a vector. Anything else reads as NaN, which the engine refuses.
pub(super) trait Plain: Copy {
    fn read(cell: &Cell) -> Self;
    fn cell(self) -> Cell;
}

impl Plain for Vec3A {
    #[inline]
    fn read(cell: &Cell) -> Vec3A {
        // The tag would be a subnormal number, which is slow to reckon with even in the lane that is ignored.
        let whole = Vec4::from_array(bytemuck::cast(*cell));
        if cell.tag == ffi::LUA_TVECTOR { Vec3A::from_vec4(whole.xyzz()) } else { Vec3A::NAN }
    }

    #[inline]
    fn cell(self) -> Cell {
        Cell { words: bytemuck::cast(self.to_array()), tag: ffi::LUA_TVECTOR }
    }
}

impl Plain for f64 {
    #[inline]
    fn read(cell: &Cell) -> f64 {
        if cell.tag == ffi::LUA_TNUMBER { bytemuck::cast([cell.words[0], cell.words[1]]) } else { f64::NAN }
    }

    #[inline]
    fn cell(self) -> Cell {
        let [low, high] = bytemuck::cast(self);
        Cell { words: [low, high, 0], tag: ffi::LUA_TNUMBER }
    }
}

/// Lends the array part of a list, which `work` must not call into Lua with. A list made with a capacity has that
/// many cells until a script removes items from it and adds other keys.
fn with_cells<R>(list: &Table, work: impl FnOnce(&mut [Cell]) -> R) -> R {
    // SAFETY: `list` keeps the table alive, it is laid out as `Header` says, and no Lua runs meanwhile.
    let cells = unsafe {
        let header = &*list.to_pointer().cast::<Header>();
        if header.capacity > 0 {
            std::slice::from_raw_parts_mut(header.array, header.capacity as usize)
        } else {
            &mut []
        }
    };
    work(cells)
}

/// Sets the first items of a list that was made with room for them.
pub(super) fn write<T: Plain>(list: &Table, values: impl Iterator<Item = T>) {
    with_cells(list, |cells| cells.iter_mut().zip(values).for_each(|(cell, value)| *cell = value.cell()));
}

/// Hands `work` the first `count` items of a list. It must not call into Lua.
pub(super) fn read<T: Plain, R>(list: &Table, count: usize, work: impl FnOnce(Items<T>) -> R) -> R {
    with_cells(list, |cells| work(Items { cells, places: 0..count, item: std::marker::PhantomData }))
}

pub(super) struct Items<'a, T> {
    cells: &'a [Cell],
    places: std::ops::Range<usize>,
    item: std::marker::PhantomData<T>,
}

impl<T: Plain> Iterator for Items<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.places.next().map(|place| T::read(self.cells.get(place).unwrap_or(&NIL)))
    }
}

/// The name of a field, as the one item of a list: mlua tells only where a text's letters are, not where it is.
pub(super) struct Key(Table);

impl Key {
    pub fn new(lua: &Lua, name: &str) -> mlua::Result<Key> {
        lua.create_sequence_from([name]).map(Key)
    }
}

/// Hands `work` the raw field `key` of each of the first `count` tables in a list. It must not call into Lua.
pub(super) fn read_fields<R>(tables: &Table, count: usize, key: &Key, work: impl FnOnce(Fields) -> R) -> R {
    let key = with_cells(&key.0, |cells| cells[0].address());
    with_cells(tables, |cells| work(Fields { tables: cells[..count].iter(), key, last_found: 0 }))
}

pub(super) struct Fields<'a> {
    tables: std::slice::Iter<'a, Cell>,
    /// Luau keeps each text once, so its address tells it from all others.
    key: usize,
    /// Tables that were filled alike have it in the same node.
    last_found: usize,
}

impl<'a> Fields<'a> {
    /// The entries of the table so many places on in the list.
    #[inline]
    fn nodes(&self, ahead: usize) -> Option<&'a [Node]> {
        let table = self.tables.as_slice().get(ahead)?;
        assert_eq!(table.tag, ffi::LUA_TTABLE);
        // SAFETY: the list keeps the table alive, no Lua runs meanwhile, and even an empty table has one node.
        unsafe {
            let header = &*std::ptr::with_exposed_provenance::<Header>(table.address());
            Some(std::slice::from_raw_parts(header.nodes, 1 << header.node_bits))
        }
    }
}

impl Iterator for Fields<'_> {
    type Item = Vec3A;

    #[inline]
    fn next(&mut self) -> Option<Vec3A> {
        if let (Some(later), Some(soon)) = (self.tables.as_slice().get(2 * AHEAD), self.nodes(AHEAD)) {
            fetch(std::ptr::without_provenance::<Header>(later.address()));
            fetch(soon.as_ptr().wrapping_add(self.last_found));
        }
        let nodes = self.nodes(0)?;
        self.tables.next();
        let is_it = |node: &Node| node.key.address() == self.key && node.key.tag & 15 == ffi::LUA_TSTRING;
        if !nodes.get(self.last_found).is_some_and(is_it) {
            self.last_found = nodes.iter().position(is_it).unwrap_or(usize::MAX);
        }
        Some(Vec3A::read(nodes.get(self.last_found).map_or(&NIL, |node| &node.value)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn luau_lays_out_its_lists_as_this_file_says() {
        let lua = Lua::new();
        let list: Table = lua.load("return { vector.create(1, 2, 3), 0.1, 'text' }").eval().unwrap();
        assert_eq!(read(&list, 1, |items| Vec::<Vec3A>::from_iter(items)), [Vec3A::new(1.0, 2.0, 3.0)]);
        assert_eq!(format!("{:?}", read(&list, 4, |items| Vec::<f64>::from_iter(items))), "[NaN, 0.1, NaN, NaN]");
        write(&list, [Vec3A::X, Vec3A::Y].into_iter());
        write(&list, [0.25].into_iter());
        let shown: String = lua.load("local t = ... return `{t[1]} {t[2]} {t[3]}`").call(list).unwrap();
        assert_eq!(shown, "0.25 0, 1, 0 text");
    }

    #[test]
    fn luau_lays_out_its_fields_as_this_file_says() {
        let lua = Lua::new();
        let chunk = "local wide, emptied = {}, { at = vector.one }
            for key = 1, 600 do wide[`{key}`] = key end
            wide.at, emptied.at = vector.create(4, 5, 6), nil
            return { { at = vector.create(1, 2, 3) }, wide, {}, { at = 7 }, emptied, { at = vector.zero, b = 1 } }";
        let (tables, key): (Table, _) = (lua.load(chunk).eval().unwrap(), Key::new(&lua, "at").unwrap());
        let found = read_fields(&tables, 6, &key, |fields| Vec::from_iter(fields.map(|it| it.element_sum())));
        assert_eq!(format!("{found:?}"), "[6.0, 15.0, NaN, NaN, NaN, 0.0]");
    }
}
