//! Functions, and the variables that they share.

use std::marker::PhantomData;

use mlua::ffi;

use super::heap::{Session, Text, require};
use super::layout::{self, CellLinks, Header, RawCell, RawClosure, RawPrototype, RawThread, RawValue};
use super::{Bytecode, Heap, Instruction, LayoutError, Table, Thread, Value, bytecode, calls};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Function<'h>(pub(super) *mut RawClosure, pub(super) Session<'h>);

/// The compiled code that all closures of one function have in common.
#[derive(Clone, Copy)]
pub(crate) struct Prototype<'h>(pub(super) *mut RawPrototype, pub(super) Session<'h>);

/// A variable that some closure can assign.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Cell<'h>(pub(super) *mut RawCell, pub(super) Session<'h>);

/// The functions written in C that a script can make, and that have state.
#[derive(Clone, Copy)]
pub(crate) enum Native<'h> {
    /// From `string.gmatch`.
    Matches { text: Text<'h>, pattern: Text<'h>, offset: u32 },
    /// From `coroutine.wrap`.
    Wrapped(Thread<'h>),
}

impl<'h> Function<'h> {
    #[inline]
    pub(crate) fn prototype(self) -> Option<Prototype<'h>> {
        // SAFETY: `is_c` tells which body it has.
        unsafe { ((*self.0).is_c == 0).then(|| Prototype((*self.0).body.lua.prototype, PhantomData)) }
    }

    /// Tells a function written in C from those with other code.
    pub(crate) fn c_identity(self) -> Option<usize> {
        // SAFETY: as above.
        unsafe { ((*self.0).is_c != 0).then(|| (*self.0).body.c.function.map_or(0, |function| function as usize)) }
    }

    pub(crate) fn globals(self) -> Table<'h> {
        // SAFETY: every closure has them.
        Table(unsafe { (*self.0).globals }, PhantomData)
    }

    #[inline]
    fn slots(self) -> (*mut RawValue, usize) {
        // SAFETY: the upvalues follow whichever body it has.
        unsafe {
            let start = match (*self.0).is_c {
                0 => &raw mut (*self.0).body.lua.upvalues,
                _ => &raw mut (*self.0).body.c.upvalues,
            };
            (start.cast(), (*self.0).upvalue_count.into())
        }
    }

    /// Each is a [`Value::Cell`], unless nothing can assign it.
    #[inline]
    pub(crate) fn upvalues(self) -> impl ExactSizeIterator<Item = Value<'h>> {
        let (start, count) = self.slots();
        // SAFETY: it has that many, for as long as it lives.
        (0..count).map(move |index| unsafe { Value::read(*start.add(index)) })
    }

    /// For a closure from [`Heap::closure`].
    pub(crate) fn set_upvalues(self, heap: Heap<'h>, code: &Bytecode, values: &[Value<'h>]) -> Result<(), LayoutError> {
        require(self.prototype().is_some_and(|prototype| code.is_of(prototype)), "a function")?;
        let fits = |(value, it): (&Value, &super::bytecode::Upvalue)| {
            if it.is_cell { matches!(value, Value::Cell(_)) } else { value.plain().is_ok() }
        };
        require(values.len() == code.upvalues().len() && values.iter().zip(code.upvalues()).all(fits), "an upvalue")?;
        self.store(heap, values);
        Ok(())
    }

    fn store(self, heap: Heap<'h>, values: &[Value<'h>]) {
        let (start, count) = self.slots();
        for (index, value) in values.iter().take(count).enumerate() {
            // SAFETY: it has that many, and the collector is told.
            unsafe {
                *start.add(index) = value.raw();
                heap.barrier(self.0.cast(), value.raw());
            }
        }
    }

    pub(crate) fn native(self) -> Option<Native<'h>> {
        let code = self.c_identity()?;
        match Vec::from_iter(self.upvalues())[..] {
            [Value::Text(text), Value::Text(pattern), Value::Number(offset)] if code == calls::matcher() as usize => {
                Some(Native::Matches { text, pattern, offset: offset as u32 })
            }
            [Value::Thread(thread)] if code == calls::WRAPPED as usize => Some(Native::Wrapped(thread)),
            _ => None,
        }
    }

    /// Changes the state of a [`Native`], but not its kind.
    pub(crate) fn set_native(self, heap: Heap<'h>, native: Native<'h>) -> Result<(), LayoutError> {
        let (code, upvalues) = native.parts()?;
        require(self.c_identity() == Some(code as usize), "a function").map(|()| self.store(heap, &upvalues))
    }
}

impl<'h> Native<'h> {
    fn parts(self) -> Result<(ffi::lua_CFunction, Vec<Value<'h>>), LayoutError> {
        Ok(match self {
            Native::Matches { text, pattern, offset } => {
                require(offset as usize <= text.bytes().len() + 1, "a search")?;
                (calls::matcher(), vec![Value::Text(text), Value::Text(pattern), Value::Number(offset.into())])
            }
            Native::Wrapped(thread) => (calls::WRAPPED, vec![Value::Thread(thread)]),
        })
    }
}

impl<'h> Prototype<'h> {
    /// Its place among the functions of its chunk, in the order in which they end.
    #[inline]
    pub(crate) fn index(self) -> usize {
        // SAFETY: it is alive for the session.
        unsafe { (*self.0).index as usize }
    }

    /// A number that its host has given it, or 0.
    #[inline]
    pub(crate) fn label(self) -> usize {
        // SAFETY: as above.
        unsafe { (*self.0).user_data }
    }

    pub(crate) fn set_label(self, label: usize) {
        // SAFETY: Luau leaves this word to its host.
        unsafe { (*self.0).user_data = label }
    }

    pub(crate) fn parameter_count(self) -> usize {
        // SAFETY: it is alive for the session.
        unsafe { (*self.0).parameter_count.into() }
    }

    pub(crate) fn register_count(self) -> usize {
        // SAFETY: as above.
        unsafe { (*self.0).register_count.into() }
    }

    pub(crate) fn first_line(self) -> u32 {
        // SAFETY: as above.
        unsafe { (*self.0).line as u32 }
    }

    /// The one that starts so many words into its code.
    pub(crate) fn instruction(self, at: u32) -> Instruction {
        // SAFETY: it has that much code, which only running it changes.
        bytecode::decode_one(unsafe { layout::slice((*self.0).code, (*self.0).code_length) }, at)
    }

    /// The line of that instruction.
    pub(crate) fn line(self, at: u32) -> u32 {
        // SAFETY: the place is within its code.
        unsafe { layout::tallow_line(self.0, (at as i32).clamp(0, (*self.0).code_length - 1)) as u32 }
    }

    /// Nil past the last.
    pub(crate) fn constant(self, index: usize) -> Value<'h> {
        // SAFETY: it has that many, and keeps them alive.
        unsafe {
            layout::slice((*self.0).constants, (*self.0).constant_count)
                .get(index)
                .map_or(Value::Nil, |it| Value::read(*it))
        }
    }

    pub(super) fn children(self) -> impl Iterator<Item = Prototype<'h>> {
        // SAFETY: a prototype keeps its children, and the list never changes.
        let children: &'h [_] = unsafe { layout::slice((*self.0).children, (*self.0).child_count) };
        children.iter().map(|child| Prototype(*child, PhantomData))
    }

    /// It, and all the functions that are written inside it.
    pub(crate) fn family(self) -> Vec<Prototype<'h>> {
        let (mut family, mut next) = (vec![self], 0);
        while let Some(&member) = family.get(next) {
            family.extend(member.children());
            next += 1;
        }
        family
    }
}

impl<'h> Cell<'h> {
    #[inline]
    pub(crate) fn get(self) -> Value<'h> {
        // SAFETY: `place` is the cell's own value, or a slot of a thread that has not been freed.
        unsafe { Value::read(*(*self.0).place) }
    }

    pub(super) fn is_open(self) -> bool {
        // SAFETY: it is alive for the session.
        unsafe { (*self.0).place != &raw mut (*self.0).own.value }
    }

    pub(crate) fn set(self, heap: Heap<'h>, value: Value<'h>) -> Result<(), LayoutError> {
        let raw = value.plain()?;
        // SAFETY: as for `get`. An open cell is a named local, which may hold anything. The collector is told.
        unsafe {
            *(*self.0).place = raw;
            heap.barrier(self.0.cast(), raw);
        }
        Ok(())
    }

    /// Makes a closed cell stand for a slot of a thread's stack, and keep no value of its own.
    ///
    /// # Safety
    /// The slot must be above the thread's other open cells, and its function must close it before it ends.
    pub(super) unsafe fn open(self, heap: Heap<'h>, thread: *mut RawThread, slot: *mut RawValue) {
        // SAFETY: this is what `luaF_findupval` does to a new cell, which it puts after the head of the ring. The
        // collector wants no open cell black, and looks at the gray ones again.
        unsafe {
            let (_, head) = heap.new_cell();
            let next = (*head).own.links.next;
            (*self.0).own.links = CellLinks { previous: head, next, below: (*thread).open_cells };
            ((*head).own.links.next, (*next).own.links.previous, (*thread).open_cells) = (self.0, self.0, self.0);
            (*self.0).place = slot;
            (*self.0).header.marks &= !Header::BLACK;
        }
    }
}

impl<'h> Heap<'h> {
    /// One that holds nil.
    pub(crate) fn cell(self) -> Cell<'h> {
        Cell(self.new_cell().0, PhantomData)
    }

    /// Luau makes cells only open, and only on a running thread. Also gives the head of the ring of open cells.
    fn new_cell(self) -> (*mut RawCell, *mut RawCell) {
        // SAFETY: Luau keeps spare slots above a stack's top, and has no cell open there.
        unsafe {
            let (thread, slot) = (self.0, (*self.0).top);
            self.barrier_back(thread.cast(), &raw mut (*thread).gray_link);
            let was_active = std::mem::replace(&mut (*thread).is_active, true);
            *slot = RawValue::NIL;
            let cell = layout::tallow_open_upvalue(thread, slot);
            let head = (*cell).own.links.previous;
            layout::tallow_close_upvalues(thread, slot);
            (*thread).is_active = was_active;
            (cell, head)
        }
    }

    /// Its upvalues are nil until they are set.
    pub(crate) fn closure(
        self,
        prototype: Prototype<'h>,
        code: &Bytecode,
        globals: Table<'h>,
    ) -> Result<Function<'h>, LayoutError> {
        require(code.is_of(prototype), "a function")?;
        // SAFETY: it gets as many upvalues as its code uses, and a cell wherever that assigns one.
        let closure =
            unsafe { layout::tallow_new_closure(self.0, code.upvalues().len() as i32, globals.0, prototype.0) };
        let blank = |it: &super::bytecode::Upvalue| if it.is_cell { Value::Cell(self.cell()) } else { Value::Nil };
        let function = Function(closure, PhantomData);
        function.store(self, &Vec::from_iter(code.upvalues().iter().map(blank)));
        Ok(function)
    }

    pub(crate) fn native(self, native: Native<'h>) -> Result<Function<'h>, LayoutError> {
        native.parts().map(|(code, upvalues)| self.c_closure(code, &upvalues))
    }

    pub(super) fn c_closure(self, code: ffi::lua_CFunction, upvalues: &[Value<'h>]) -> Function<'h> {
        // SAFETY: all of it is filled in before the collector can look.
        let function = unsafe {
            let closure = layout::tallow_new_c_closure(self.0, upvalues.len() as i32, (*self.0).globals);
            (*closure).body.c.function = Some(code);
            Function(closure, PhantomData)
        };
        function.store(self, upvalues);
        function
    }

    /// Anything, a cell too, in a form that a table can hold.
    pub(crate) fn boxed(self, value: Value<'h>) -> Value<'h> {
        if let Value::Cell(_) = value { Value::Function(self.c_closure(calls::BOX, &[value])) } else { value }
    }
}

impl<'h> Value<'h> {
    /// Undoes [`Heap::boxed`].
    #[inline]
    pub(crate) fn unboxed(self) -> Value<'h> {
        match self {
            Value::Function(it) if it.c_identity() == Some(calls::BOX as usize) => it.upvalues().next().unwrap_or(self),
            _ => self,
        }
    }
}
