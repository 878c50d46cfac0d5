//! Reads and writes a Lua list of numbers or vectors in place, and reads one field of each table in a list.
//!
//! Through Luau's C interface, or a buffer and a Lua loop, each value costs more than a column system's whole work on
//! it. As in a session, the work that is given these values must be `Send`, so that it cannot run Lua.

use glam::{Vec3A, Vec4, Vec4Swizzles};
use mlua::{Lua, Table, ffi};

use super::layout::{RawNode, RawTable, RawValue};
use crate::core::prefetch::fetch;

/// How many tables ahead to ask for, in a crowd that the cache cannot hold.
const AHEAD: usize = 16;

/// A number or a vector. Anything else reads as NaN, which the engine refuses.
#[expect(private_bounds, reason = "this seals it")]
pub(crate) trait Plain: Encoding {}

impl Plain for Vec3A {}
impl Plain for f64 {}

/// Out of reach of other modules, as the collector is not told of what is written.
pub(super) trait Encoding: Copy {
    fn read(cell: &RawValue) -> Self;
    fn cell(self) -> RawValue;
}

impl Encoding for Vec3A {
    #[inline]
    fn read(cell: &RawValue) -> Vec3A {
        // The tag would be a subnormal number, which is slow to reckon with even in the lane that is ignored.
        let whole = Vec4::from_array(bytemuck::cast(*cell));
        if cell.tag == ffi::LUA_TVECTOR { Vec3A::from_vec4(whole.xyzz()) } else { Vec3A::NAN }
    }

    #[inline]
    fn cell(self) -> RawValue {
        RawValue { words: bytemuck::cast(self.to_array()), tag: ffi::LUA_TVECTOR }
    }
}

impl Encoding for f64 {
    #[inline]
    fn read(cell: &RawValue) -> f64 {
        if cell.tag == ffi::LUA_TNUMBER { bytemuck::cast([cell.words[0], cell.words[1]]) } else { f64::NAN }
    }

    #[inline]
    fn cell(self) -> RawValue {
        let [low, high] = bytemuck::cast(self);
        RawValue { words: [low, high, 0], tag: ffi::LUA_TNUMBER }
    }
}

/// Lends the array part of a list. A list made with a capacity has that many cells until a script removes items from
/// it and adds other keys.
fn with_cells<R>(list: &Table, work: impl FnOnce(&mut [RawValue]) -> R + Send) -> R {
    // SAFETY: `list` keeps the table alive, it is laid out as `RawTable` says, and `work` can reach neither Lua nor
    // this list another way.
    let cells = unsafe {
        let header = &*list.to_pointer().cast::<RawTable>();
        if header.capacity > 0 {
            std::slice::from_raw_parts_mut(header.array, header.capacity as usize)
        } else {
            &mut []
        }
    };
    work(cells)
}

/// Sets the first items of a list that was made with room for them.
pub(crate) fn write<T: Plain>(list: &Table, values: impl Iterator<Item = T> + Send) {
    with_cells(list, |cells| cells.iter_mut().zip(values).for_each(|(cell, value)| *cell = value.cell()));
}

/// Hands `work` the first `count` items of a list.
pub(crate) fn read<T: Plain, R>(list: &Table, count: usize, work: impl FnOnce(Items<T>) -> R + Send) -> R {
    with_cells(list, |cells| work(Items { cells, places: 0..count, item: std::marker::PhantomData }))
}

pub(crate) struct Items<'a, T> {
    cells: &'a [RawValue],
    places: std::ops::Range<usize>,
    item: std::marker::PhantomData<T>,
}

impl<T: Plain> Iterator for Items<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.places.next().map(|place| T::read(self.cells.get(place).unwrap_or(&RawValue::NIL)))
    }
}

/// The name of a field, as the one item of a list: mlua tells only where a text's letters are, not where it is.
pub(crate) struct Key(Table);

impl Key {
    pub(crate) fn new(lua: &Lua, name: &str) -> mlua::Result<Key> {
        lua.create_sequence_from([name]).map(Key)
    }
}

/// Hands `work` the raw field `key` of each of the first `count` tables in a list.
pub(crate) fn read_fields<R>(tables: &Table, count: usize, key: &Key, work: impl FnOnce(Fields) -> R + Send) -> R {
    let key = with_cells(&key.0, |cells| cells[0].address());
    with_cells(tables, |cells| work(Fields { tables: cells[..count.min(cells.len())].iter(), key, last_found: 0 }))
}

pub(crate) struct Fields<'a> {
    tables: std::slice::Iter<'a, RawValue>,
    /// Luau keeps each text once, so its address tells it from all others.
    key: usize,
    /// Tables that were filled alike have it in the same node.
    last_found: usize,
}

impl<'a> Fields<'a> {
    /// The entries of the table so many places on in the list.
    #[inline]
    fn nodes(&self, ahead: usize) -> Option<&'a [RawNode]> {
        let table = self.tables.as_slice().get(ahead)?;
        assert_eq!(table.tag, ffi::LUA_TTABLE);
        // SAFETY: the list keeps the table alive, no Lua runs meanwhile, and even an empty table has one node.
        unsafe {
            let header = &*std::ptr::with_exposed_provenance::<RawTable>(table.address());
            Some(std::slice::from_raw_parts(header.nodes, 1 << header.node_bits))
        }
    }
}

impl Iterator for Fields<'_> {
    type Item = Vec3A;

    #[inline]
    fn next(&mut self) -> Option<Vec3A> {
        if let (Some(later), Some(soon)) = (self.tables.as_slice().get(2 * AHEAD), self.nodes(AHEAD)) {
            fetch(std::ptr::without_provenance::<RawTable>(later.address()));
            fetch(soon.as_ptr().wrapping_add(self.last_found));
        }
        let nodes = self.nodes(0)?;
        self.tables.next();
        let is_it = |node: &RawNode| node.key.address() == self.key && node.key.tag & 15 == ffi::LUA_TSTRING;
        if !nodes.get(self.last_found).is_some_and(is_it) {
            self.last_found = nodes.iter().position(is_it).unwrap_or(usize::MAX);
        }
        Some(Vec3A::read(nodes.get(self.last_found).map_or(&RawValue::NIL, |node| &node.value)))
    }
}
