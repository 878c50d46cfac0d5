//! Tables, without their metamethods.

use std::marker::PhantomData;
use std::ops::Range;

use mlua::ffi;

use super::heap::{Session, require};
use super::layout::{self, RawNode, RawTable, RawValue};
use super::{Heap, LayoutError, Value};

/// Luau's limit on either part of a table.
const MAX_ENTRIES: usize = 1 << 26;
/// Says only that there is no `__namecall`, which Luau asks of no metatable but a userdata's.
const WATCHED: u8 = 1 << 3;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Table<'h>(pub(super) *mut RawTable, pub(super) Session<'h>);

impl<'h> Heap<'h> {
    /// With room for a list of so many items, and so many other keys.
    pub(crate) fn table(self, items: usize, others: usize) -> Table<'h> {
        let [items, others] = [items, others].map(|count| count.min(MAX_ENTRIES) as i32);
        // SAFETY: the state is that of the session.
        Table(unsafe { layout::tallow_new_table(self.0, items, others) }, PhantomData)
    }

    pub(crate) fn list(self, items: impl ExactSizeIterator<Item = Value<'h>>) -> Result<Table<'h>, LayoutError> {
        let list = self.table(items.len(), 0);
        items.enumerate().try_for_each(|(index, item)| list.set_item(self, index, item)).map(|()| list)
    }
}

impl<'h> Table<'h> {
    #[inline]
    fn header(self) -> RawTable {
        // SAFETY: it is alive for the session.
        unsafe { self.0.read() }
    }

    /// How many items its array has room for.
    #[inline]
    pub(crate) fn capacity(self) -> usize {
        self.header().capacity as usize
    }

    /// The value at the key `index + 1`.
    #[inline]
    pub(crate) fn item(self, index: usize) -> Value<'h> {
        if index < self.capacity() { self.in_array(index) } else { self.get(Value::Number(index as f64 + 1.0)) }
    }

    /// Nil past the end of its array.
    #[inline(always)]
    pub(crate) fn in_array(self, index: usize) -> Value<'h> {
        let header = self.header();
        // SAFETY: the index is within the array.
        if index < header.capacity as usize { unsafe { Value::read(*header.array.add(index)) } } else { Value::Nil }
    }

    /// All of its array, nils too.
    #[inline]
    pub(crate) fn array(self) -> impl ExactSizeIterator<Item = Value<'h>> {
        (0..self.capacity()).map(move |index| self.item(index))
    }

    /// The entries outside its array, in an order that depends on addresses.
    #[inline]
    pub(crate) fn others(self) -> impl Iterator<Item = (Value<'h>, Value<'h>)> {
        (0..1 << self.header().node_bits).filter_map(move |index| self.node(index))
    }

    #[inline(always)]
    fn node(self, index: usize) -> Option<(Value<'h>, Value<'h>)> {
        let header = self.header();
        // SAFETY: the index is within the nodes as they are now, and the key of a value that is not nil is alive.
        unsafe {
            let node = (index < 1 << header.node_bits).then(|| &*header.nodes.add(index))?;
            let key = RawValue { tag: node.key.tag & 15, ..node.key };
            (node.value.tag != ffi::LUA_TNIL).then(|| (Value::read(key), Value::read(node.value)))
        }
    }

    /// Its slots, which are those of its array and then its nodes.
    #[inline]
    pub(crate) fn slots(self) -> Range<usize> {
        0..self.capacity() + (1 << self.header().node_bits)
    }

    /// Its slots in runs of up to `length`, each with the addresses that it lies at.
    pub(crate) fn runs(self, length: usize) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let ([_, array, nodes], capacity) = (self.addresses(), self.capacity());
        let parts = [
            (0..capacity, array.start, size_of::<RawValue>()),
            (capacity..self.slots().end, nodes.start, size_of::<RawNode>()),
        ];
        parts.into_iter().flat_map(move |(Range { start, end }, address, size)| {
            let runs = (start..end).step_by(length).map(move |first| first..end.min(first + length));
            runs.map(move |run| (run.clone(), address + (run.start - start) * size..address + (run.end - start) * size))
        })
    }

    /// Of its header, its array and its nodes.
    #[inline]
    pub(crate) fn addresses(self) -> [Range<usize>; 3] {
        let RawTable { array, nodes, node_bits, .. } = self.header();
        let sizes = [size_of::<RawTable>(), self.capacity() * size_of::<RawValue>(), size_of::<RawNode>() << node_bits];
        let starts = [self.0.addr(), array.addr(), nodes.addr()];
        std::array::from_fn(|part| starts[part]..starts[part] + sizes[part])
    }

    /// Visits the entries in some of its slots.
    #[inline(always)]
    pub(crate) fn visit(self, slots: Range<usize>, mut visit: impl FnMut(Value<'h>, Value<'h>)) {
        let capacity = self.capacity();
        for index in slots.start..slots.end.min(capacity) {
            let item = self.in_array(index);
            if !item.is_nil() {
                visit(Value::Number((index as u32 + 1).into()), item);
            }
        }
        for slot in slots.start.max(capacity)..slots.end {
            if let Some((key, value)) = self.node(slot - capacity) {
                visit(key, value);
            }
        }
    }

    #[inline]
    pub(crate) fn entries(self) -> impl Iterator<Item = (Value<'h>, Value<'h>)> {
        let items = self.array().enumerate().filter(|(_, item)| !item.is_nil());
        items.map(|(index, item)| (Value::Number(index as f64 + 1.0), item)).chain(self.others())
    }

    #[inline]
    pub(crate) fn get(self, key: Value<'h>) -> Value<'h> {
        // SAFETY: it takes any key that a script can hold, and gives a value that the table holds, or nil.
        key.plain().map_or(Value::Nil, |key| unsafe { Value::read(*layout::tallow_table_get(self.0, &key)) })
    }

    /// Works on a frozen table too.
    pub(crate) fn set(self, heap: Heap<'h>, key: Value<'h>, value: Value<'h>) -> Result<(), LayoutError> {
        let is_nan = matches!(key, Value::Number(it) if it.is_nan())
            || matches!(key, Value::Vector(it) if it.iter().any(|part| part.is_nan()));
        let (raw_key, raw_value) = (key.plain()?, value.plain()?);
        require(!is_nan && raw_key.tag != ffi::LUA_TNIL, "a key")?;
        if raw_value.tag != ffi::LUA_TNIL || !self.get(key).is_nil() {
            // SAFETY: the slot is the table's own, and the collector is told.
            unsafe {
                *layout::tallow_table_slot(heap.0, self.0, &raw_key) = raw_value;
                heap.barrier_back(self.0.cast(), &raw mut (*self.0).gray_link);
            }
        }
        Ok(())
    }

    /// Sets the key `index + 1`.
    #[inline]
    pub(crate) fn set_item(self, heap: Heap<'h>, index: usize, value: Value<'h>) -> Result<(), LayoutError> {
        if index >= self.capacity() {
            return self.set(heap, Value::Number(index as f64 + 1.0), value);
        }
        // SAFETY: the index is within the array, and the collector is told.
        unsafe {
            *(*self.0).array.add(index) = value.plain()?;
            heap.barrier_back(self.0.cast(), &raw mut (*self.0).gray_link);
        }
        Ok(())
    }

    pub(crate) fn clear(self) {
        // SAFETY: it is alive for the session.
        unsafe { layout::tallow_clear_table(self.0) }
    }

    /// Whatever `__metatable` says.
    #[inline]
    pub(crate) fn metatable(self) -> Option<Table<'h>> {
        Some(Table(self.header().metatable, PhantomData)).filter(|table| !table.0.is_null())
    }

    pub(crate) fn set_metatable(self, heap: Heap<'h>, metatable: Option<Table<'h>>) {
        // SAFETY: any table can be a metatable, and the collector is told.
        unsafe {
            (*self.0).metatable = metatable.map_or(std::ptr::null_mut(), |table| table.0);
            heap.barrier_back(self.0.cast(), &raw mut (*self.0).gray_link);
        }
    }

    /// A field of its metatable.
    pub(crate) fn metafield(self, heap: Heap<'h>, name: &str) -> Value<'h> {
        self.metatable().map_or(Value::Nil, |metatable| metatable.get(heap.text(name.as_bytes())))
    }

    #[inline]
    pub(crate) fn is_frozen(self) -> bool {
        self.header().frozen != 0
    }

    pub(crate) fn set_frozen(self, frozen: bool) {
        // SAFETY: the flag's other bit is used only under a feature of Luau that is off.
        unsafe { (*self.0).frozen = frozen.into() }
    }

    /// Lets the functions that have it as their globals take the engine's from where they were when they loaded.
    pub(crate) fn trust_as_globals(self) {
        // SAFETY: this chooses between two safe ways to look a global up.
        unsafe { (*self.0).safe_environment = 1 }
    }

    pub(crate) fn is_trusted_as_globals(self) -> bool {
        self.header().safe_environment != 0
    }

    /// Sets a mark that the next store to the table takes away, unless that goes to its array or to a field that is
    /// written by name and is there already.
    pub(crate) fn watch(self) {
        // SAFETY: the mark makes no claim about a metamethod that Luau would look for.
        unsafe { (*self.0).absent_methods = WATCHED }
    }

    pub(crate) fn is_watched(self) -> bool {
        self.header().absent_methods == WATCHED
    }
}
