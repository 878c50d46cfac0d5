//! Reads and writes a Lua list of numbers or vectors in place.
//!
//! Through Luau's C interface, or a buffer and a Lua loop, each value costs more than a column system's whole work on
//! it. So this one file knows how Luau lays out a table and a value (`lobject.h`). `Cargo.toml` pins Luau's sources
//! for that reason, and the test below holds the layout.

use std::ffi::c_void;

use glam::Vec3;
use mlua::{Table, ffi};

/// The start of Luau's `LuaTable`.
#[repr(C)]
struct Header {
    flags: [u8; 8],
    capacity: i32,
    boundary: i32,
    metatable: *const c_void,
    array: *mut Cell,
}

/// Luau's `TValue`. Only numbers and vectors are ever written, and the collector need not hear of those.
#[repr(C, align(8))]
pub(super) struct Cell {
    words: [u32; 3],
    tag: i32,
}

const NIL: Cell = Cell { words: [0; 3], tag: ffi::LUA_TNIL };

/// A number or a vector. Anything else reads as NaN, which the engine refuses.
pub(super) trait Plain: Copy {
    fn read(cell: &Cell) -> Self;
    fn cell(self) -> Cell;
}

impl Plain for Vec3 {
    #[inline]
    fn read(cell: &Cell) -> Vec3 {
        if cell.tag == ffi::LUA_TVECTOR { bytemuck::cast(cell.words) } else { Vec3::NAN }
    }

    #[inline]
    fn cell(self) -> Cell {
        Cell { words: bytemuck::cast(self), tag: ffi::LUA_TVECTOR }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn luau_lays_out_its_lists_as_this_file_says() {
        let lua = mlua::Lua::new();
        let list: Table = lua.load("return { vector.create(1, 2, 3), 0.1, 'text' }").eval().unwrap();
        assert_eq!(read(&list, 1, |items| Vec::<Vec3>::from_iter(items)), [Vec3::new(1.0, 2.0, 3.0)]);
        assert_eq!(format!("{:?}", read(&list, 4, |items| Vec::<f64>::from_iter(items))), "[NaN, 0.1, NaN, NaN]");
        write(&list, [Vec3::X, Vec3::Y].into_iter());
        write(&list, [0.25].into_iter());
        let shown: String = lua.load("local t = ... return `{t[1]} {t[2]} {t[3]}`").call(list).unwrap();
        assert_eq!(shown, "0.25 0, 1, 0 text");
    }
}
