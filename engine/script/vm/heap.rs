//! Lua's values, as they are seen within a session.

use std::marker::PhantomData;

use mlua::ffi;

use super::layout::{self, CELL_TAG, CURSOR_TAG, Header, RawBuffer, RawText, RawThread, RawValue};
use super::{Cell, Function, Table, Thread};

/// Luau's limit on a string or a buffer.
const MAX_BYTES: usize = 1 << 30;

/// Ties a pointer to one session, and to no longer or shorter one.
pub(super) type Session<'h> = PhantomData<fn(&'h ()) -> &'h ()>;

/// Says what was refused, because Luau could not have held it there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayoutError(pub &'static str);

pub(super) fn require(holds: bool, what: &'static str) -> Result<(), LayoutError> {
    if holds { Ok(()) } else { Err(LayoutError(what)) }
}

/// Leave to make and change values. Running out of memory raises Luau's error, which ends the session.
#[derive(Clone, Copy)]
pub(crate) struct Heap<'h>(pub(super) *mut RawThread, pub(super) Session<'h>);

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Text<'h>(*mut RawText, Session<'h>);

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Buffer<'h>(*mut RawBuffer, Session<'h>);

#[derive(Clone, Copy)]
pub(crate) enum Value<'h> {
    Nil,
    Bool(bool),
    Number(f64),
    Vector([f32; 3]),
    Text(Text<'h>),
    Table(Table<'h>),
    Function(Function<'h>),
    Thread(Thread<'h>),
    Buffer(Buffer<'h>),
    /// Only as an upvalue.
    Cell(Cell<'h>),
    /// Only in a register: how far a loop over a table has got.
    Cursor(u32),
    /// Userdata, which no script is given.
    Foreign,
}

impl<'h> Value<'h> {
    /// # Safety
    /// `raw` must be a value that the VM holds in this session.
    #[inline(always)]
    pub(super) unsafe fn read(raw: RawValue) -> Value<'h> {
        match raw.tag {
            ffi::LUA_TNIL => Value::Nil,
            ffi::LUA_TBOOLEAN => Value::Bool(raw.words[0] != 0),
            ffi::LUA_TNUMBER => Value::Number(bytemuck::cast([raw.words[0], raw.words[1]])),
            ffi::LUA_TVECTOR => Value::Vector(bytemuck::cast(raw.words)),
            ffi::LUA_TSTRING => Value::Text(Text(raw.pointer(), PhantomData)),
            ffi::LUA_TTABLE => Value::Table(Table(raw.pointer(), PhantomData)),
            ffi::LUA_TFUNCTION => Value::Function(Function(raw.pointer(), PhantomData)),
            ffi::LUA_TTHREAD => Value::Thread(Thread(raw.pointer(), PhantomData)),
            ffi::LUA_TBUFFER => Value::Buffer(Buffer(raw.pointer(), PhantomData)),
            CELL_TAG => Value::Cell(Cell(raw.pointer(), PhantomData)),
            ffi::LUA_TLIGHTUSERDATA => Value::Cursor(raw.address() as u32),
            _ => Value::Foreign,
        }
    }

    #[inline]
    pub(super) fn raw(self) -> RawValue {
        match self {
            Value::Nil | Value::Foreign => RawValue::NIL,
            Value::Bool(flag) => RawValue { words: [flag.into(), 0, 0], tag: ffi::LUA_TBOOLEAN },
            Value::Number(number) => {
                let [low, high] = bytemuck::cast(number);
                RawValue { words: [low, high, 0], tag: ffi::LUA_TNUMBER }
            }
            Value::Vector(vector) => RawValue { words: bytemuck::cast(vector), tag: ffi::LUA_TVECTOR },
            Value::Text(it) => RawValue::of(it.0, ffi::LUA_TSTRING),
            Value::Table(it) => RawValue::of(it.0, ffi::LUA_TTABLE),
            Value::Function(it) => RawValue::of(it.0, ffi::LUA_TFUNCTION),
            Value::Thread(it) => RawValue::of(it.0, ffi::LUA_TTHREAD),
            Value::Buffer(it) => RawValue::of(it.0, ffi::LUA_TBUFFER),
            Value::Cell(it) => RawValue::of(it.0, CELL_TAG),
            Value::Cursor(index) => {
                let mut raw = RawValue::of(std::ptr::without_provenance_mut::<u8>(index as usize), 0);
                (raw.words[2], raw.tag) = (CURSOR_TAG, ffi::LUA_TLIGHTUSERDATA);
                raw
            }
        }
    }

    /// As a script could hold it.
    #[inline]
    pub(super) fn plain(self) -> Result<RawValue, LayoutError> {
        require(!matches!(self, Value::Cell(_) | Value::Cursor(_)), "a value").map(|()| self.raw())
    }

    /// Tells a table, function, thread, buffer or cell from all others that exist with it.
    #[inline]
    pub(crate) fn identity(self) -> Option<usize> {
        let has_one =
            matches!(self, Value::Table(_) | Value::Function(_) | Value::Thread(_) | Value::Buffer(_) | Value::Cell(_));
        has_one.then(|| self.raw().address())
    }

    /// The category of memory that it is counted in, if it takes any.
    pub(crate) fn category(self) -> Option<u8> {
        let raw = self.raw();
        // SAFETY: values with these tags point to a header.
        (raw.tag >= ffi::LUA_TSTRING).then(|| unsafe { (*raw.pointer::<Header>()).category })
    }

    /// The same for two values just if Luau has the same bits for them.
    #[inline]
    pub(crate) fn bits(self) -> [u32; 4] {
        bytemuck::cast(self.raw())
    }

    /// Like `rawequal`, but NaN is itself and the two zeros differ.
    #[inline]
    pub(crate) fn is(self, other: Value<'h>) -> bool {
        match (self, other) {
            (Value::Number(a), Value::Number(b)) if a.is_nan() => b.is_nan(),
            _ => self.bits() == other.bits(),
        }
    }

    #[inline]
    pub(crate) fn is_nil(self) -> bool {
        matches!(self, Value::Nil)
    }

    #[inline]
    pub(crate) fn table(self) -> Option<Table<'h>> {
        if let Value::Table(table) = self { Some(table) } else { None }
    }

    #[inline]
    pub(crate) fn bool(self) -> Option<bool> {
        if let Value::Bool(holds) = self { Some(holds) } else { None }
    }

    #[inline]
    pub(crate) fn vector(self) -> Option<[f32; 3]> {
        if let Value::Vector(parts) = self { Some(parts) } else { None }
    }

    #[inline]
    pub(crate) fn thread(self) -> Option<Thread<'h>> {
        if let Value::Thread(thread) = self { Some(thread) } else { None }
    }

    pub(crate) fn text(self) -> Option<Text<'h>> {
        if let Value::Text(text) = self { Some(text) } else { None }
    }

    pub(crate) fn function(self) -> Option<Function<'h>> {
        if let Value::Function(function) = self { Some(function) } else { None }
    }

    #[inline]
    pub(crate) fn number(self) -> Option<f64> {
        if let Value::Number(number) = self { Some(number) } else { None }
    }
}

impl<'h> Text<'h> {
    #[inline]
    pub(crate) fn bytes(self) -> &'h [u8] {
        // SAFETY: a string never changes, and its bytes follow its header.
        unsafe { layout::slice((&raw const (*self.0).bytes).cast(), (*self.0).length as i32) }
    }

    /// Luau keeps each text once, so this tells it from all others.
    #[inline]
    pub(crate) fn identity(self) -> usize {
        self.0.addr()
    }
}

impl Buffer<'_> {
    pub(crate) fn to_vec(self) -> Vec<u8> {
        // SAFETY: a buffer's bytes follow its header.
        unsafe { layout::slice((&raw const (*self.0).bytes).cast(), (*self.0).length as i32).to_vec() }
    }

    pub(crate) fn fill(self, bytes: &[u8]) -> Result<(), LayoutError> {
        // SAFETY: as above; the lengths agree, and no slice of a buffer is ever lent.
        unsafe {
            require(bytes.len() == (*self.0).length as usize, "a buffer")?;
            (&raw mut (*self.0).bytes).cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        }
        Ok(())
    }
}

impl<'h> Heap<'h> {
    pub(crate) fn text(self, bytes: &[u8]) -> Value<'h> {
        // SAFETY: it copies that many bytes, or raises an error if they are too many.
        Value::Text(Text(unsafe { layout::tallow_new_string(self.0, bytes.as_ptr(), bytes.len()) }, PhantomData))
    }

    pub(crate) fn buffer(self, length: usize) -> Result<Value<'h>, LayoutError> {
        require(length <= MAX_BYTES, "a buffer")?;
        // SAFETY: the state is that of the session.
        Ok(Value::Buffer(Buffer(unsafe { layout::tallow_new_buffer(self.0, length) }, PhantomData)))
    }

    /// Tells the collector, which may be halfway through a cycle, that `holder` now refers to `held`.
    ///
    /// # Safety
    /// Both must be of this session.
    #[inline]
    pub(super) unsafe fn barrier(self, holder: *mut Header, held: RawValue) {
        // SAFETY: values with these tags point to a header.
        unsafe {
            let is_unseen = || (*held.pointer::<Header>()).marks & Header::WHITE != 0;
            if (*holder).marks & Header::BLACK != 0 && held.tag >= ffi::LUA_TSTRING && is_unseen() {
                layout::tallow_barrier(self.0, holder, held.pointer());
            }
        }
    }

    /// Has the collector look at the whole of a table or thread again.
    ///
    /// # Safety
    /// `gray_link` must be that field of `holder`, which must be of this session.
    #[inline]
    pub(super) unsafe fn barrier_back(self, holder: *mut Header, gray_link: *mut *mut Header) {
        // SAFETY: the caller's.
        unsafe {
            if (*holder).marks & Header::BLACK != 0 {
                layout::tallow_barrier_back(self.0, holder, gray_link);
            }
        }
    }
}
