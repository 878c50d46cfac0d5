//! Luau's structures, as `lobject.h` and `lstate.h` have them, and the functions of `shim.cpp`.

use std::ffi::{c_int, c_void};

use bytemuck::{Pod, Zeroable};
use mlua::ffi;

/// The tag of a [`RawCell`], which comes after those that `lua.h` makes public.
pub(crate) const CELL_TAG: i32 = 16;
/// The tag of the light userdata that counts the rounds of a loop over a table.
pub(crate) const CURSOR_TAG: u32 = 128;

/// The interpreter returns to its caller in C when this call ends.
pub(crate) const CALL_RETURNS: u32 = 1;
/// This call catches errors.
pub(crate) const CALL_HANDLES: u32 = 2;
/// This call runs machine code.
pub(crate) const CALL_IS_NATIVE: u32 = 4;
/// This call yielded inside the iterator of a `for`.
pub(crate) const CALL_IN_ITERATOR: u32 = 8;

/// `TValue`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
pub(crate) struct RawValue {
    pub words: [u32; 3],
    pub tag: i32,
}

impl RawValue {
    pub(crate) const NIL: RawValue = RawValue { words: [0; 3], tag: ffi::LUA_TNIL };

    #[inline]
    pub(crate) fn of<T>(pointer: *mut T, tag: i32) -> RawValue {
        let mut value = RawValue { tag, ..RawValue::NIL };
        let address = pointer.expose_provenance().to_ne_bytes();
        bytemuck::bytes_of_mut(&mut value)[..address.len()].copy_from_slice(&address);
        value
    }

    #[inline]
    pub(crate) fn address(&self) -> usize {
        bytemuck::pod_read_unaligned(&bytemuck::bytes_of(self)[..size_of::<usize>()])
    }

    #[inline]
    pub(crate) fn pointer<T>(&self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.address())
    }
}

/// The start of everything that the collector owns.
#[repr(C)]
pub(crate) struct Header {
    pub tag: u8,
    pub marks: u8,
    pub category: u8,
}

impl Header {
    pub(crate) const WHITE: u8 = 3;
    pub(crate) const BLACK: u8 = 4;
    /// Never to be collected.
    pub(crate) const FIXED: u8 = 8;
}

/// `TString`.
#[repr(C)]
pub(crate) struct RawText {
    header: Header,
    atom: i16,
    next: *mut RawText,
    hash: u32,
    pub length: u32,
    pub bytes: [u8; 0],
}

/// `LuauBuffer`.
#[repr(C)]
pub(crate) struct RawBuffer {
    header: Header,
    pub length: u32,
    pub bytes: [u64; 0],
}

/// `Udata`.
#[repr(C)]
pub(crate) struct RawUserdata {
    pub header: Header,
    pub tag: u8,
    pub length: i32,
    pub metatable: *mut RawTable,
    pub bytes: [u64; 0],
}

/// `LuaTable`.
#[repr(C)]
pub(crate) struct RawTable {
    pub header: Header,
    /// A bit for each metamethod that it is known to lack. Every store that may add a key clears them all.
    pub absent_methods: u8,
    pub frozen: u8,
    pub safe_environment: u8,
    /// The logarithm of how many `nodes` there are.
    pub node_bits: u8,
    node_mask: u8,
    pub capacity: i32,
    boundary: i32,
    pub metatable: *mut RawTable,
    pub array: *mut RawValue,
    pub nodes: *mut RawNode,
    pub gray_link: *mut Header,
}

/// `LuaNode`: an entry of a table that is not in its array.
#[repr(C)]
pub(crate) struct RawNode {
    pub value: RawValue,
    /// Its tag is in the lowest four bits of `tag`.
    pub key: RawValue,
}

/// The start of `Proto`.
#[repr(C)]
pub(crate) struct RawPrototype {
    header: Header,
    pub upvalue_count: u8,
    pub parameter_count: u8,
    pub is_variadic: u8,
    pub register_count: u8,
    pub flags: u8,
    pub constants: *mut RawValue,
    pub code: *const u32,
    pub children: *mut *mut RawPrototype,
    entry_and_line_data: [usize; 5],
    pub locals: *mut RawLocal,
    pub upvalue_names: *mut *mut RawText,
    names_and_opcodes: [usize; 3],
    /// What its annotations say, for the JIT.
    pub types: *const u8,
    pub user_data: usize,
    gray_link: *mut Header,
    pub code_length: i32,
    pub child_count: i32,
    pub local_count: i32,
    pub upvalue_name_count: i32,
    pub constant_count: i32,
    line_data_sizes: [i32; 2],
    pub line: i32,
    /// Its place among the functions of its chunk, in the order in which they end.
    pub index: i32,
    pub types_size: i32,
    feedback: usize,
    feedback_size: u32,
    /// No other function of the VM has had this.
    pub serial: u32,
}

/// `LocVar`.
#[repr(C)]
pub(crate) struct RawLocal {
    pub name: *mut RawText,
    pub start: i32,
    pub end: i32,
    pub register: u8,
}

/// `UpVal`: a variable that closures share. While it is open, its value is in a thread's stack.
#[repr(C)]
pub(crate) struct RawCell {
    pub header: Header,
    marked_open: u8,
    pub place: *mut RawValue,
    pub own: CellBody,
}

#[repr(C)]
pub(crate) union CellBody {
    pub value: RawValue,
    pub links: CellLinks,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct CellLinks {
    /// In the ring of all open cells.
    pub previous: *mut RawCell,
    pub next: *mut RawCell,
    /// The thread's next open cell, down its stack.
    pub below: *mut RawCell,
}

/// `Closure`.
#[repr(C)]
pub(crate) struct RawClosure {
    pub header: Header,
    pub is_c: u8,
    pub upvalue_count: u8,
    stack_size: u8,
    preload: u8,
    gray_link: *mut Header,
    pub globals: *mut RawTable,
    pub body: ClosureBody,
}

#[repr(C)]
pub(crate) union ClosureBody {
    pub c: CBody,
    pub lua: LuaBody,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct CBody {
    pub function: Option<ffi::lua_CFunction>,
    pub continuation: Option<ffi::lua_Continuation>,
    name: *mut RawText,
    pub upvalues: [RawValue; 0],
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct LuaBody {
    pub prototype: *mut RawPrototype,
    pub upvalues: [RawValue; 0],
}

/// `CallInfo`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct RawCall {
    pub base: *mut RawValue,
    pub function: *mut RawValue,
    pub top: *mut RawValue,
    pub prototype: *mut RawPrototype,
    pub place: CallPlace,
    pub results: c_int,
    pub flags: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) union CallPlace {
    /// In Lua, the instruction to go on from.
    pub next: *const u32,
    /// In C, the argument that handles errors, or 0.
    pub handler: c_int,
}

/// `lua_State`.
#[repr(C)]
pub(crate) struct RawThread {
    pub header: Header,
    pub status: u8,
    /// Of the memory that it takes from now on.
    pub category: u8,
    pub is_active: bool,
    /// It calls `debugstep` before each instruction.
    pub single_step: bool,
    pub top: *mut RawValue,
    pub base: *mut RawValue,
    pub global: *mut c_void,
    pub call: *mut RawCall,
    pub stack_last: *mut RawValue,
    pub stack: *mut RawValue,
    last_call: *mut RawCall,
    pub first_call: *mut RawCall,
    stack_size: c_int,
    pub call_capacity: c_int,
    pub c_depth: u16,
    base_c_depth: u16,
    cached_slot: c_int,
    pub globals: *mut RawTable,
    pub open_cells: *mut RawCell,
    pub gray_link: *mut Header,
    method_name: *mut RawText,
    finalizers: *mut RawTable,
    /// Luau leaves this word to its host.
    pub is_task: usize,
}

impl RawThread {
    /// Takes over from the thread that is about to resume it.
    #[inline]
    pub(crate) fn inherit(&mut self, resumer: &RawThread) {
        (self.category, self.single_step) = (resumer.category, resumer.single_step);
    }
}

/// The start of `global_State`.
#[repr(C)]
pub(crate) struct RawGlobal {
    pub texts: usize,
    text_count: u32,
    pub text_capacity: c_int,
    pub allocate: ffi::lua_Alloc,
    pub allocator_data: *mut c_void,
    colour_and_phase: [u8; 2],
    lists_and_totals: [usize; 5],
    pacing: [c_int; 3],
    /// By size: those for the parts of objects, and those for objects.
    pub pages_with_room: [[*mut RawPage; 40]; 2],
    other_pages: usize,
    /// The first of the pages that hold what the collector owns.
    pages: *mut RawPage,
    swept_page: usize,
    pub main: *mut RawThread,
}

/// `lua_Page`, which has blocks of one size.
#[repr(C)]
pub(crate) struct RawPage {
    previous_with_room: usize,
    pub next_with_room: *mut RawPage,
    previous: usize,
    next: *mut RawPage,
    /// With this header.
    pub size: c_int,
    pub block_size: c_int,
    free_list: usize,
    /// The blocks up to the one at this offset have never been used.
    last_unused: c_int,
    busy: c_int,
    padding: [u8; if size_of::<usize>() == 8 { 8 } else { 12 }],
    blocks: [u8; 0],
}

impl RawPage {
    /// # Safety
    /// `first` must be null or a page, and Luau must not run while the result is held.
    pub(crate) unsafe fn list(
        first: *mut RawPage,
        next: fn(&RawPage) -> *mut RawPage,
    ) -> impl Iterator<Item = *mut RawPage> {
        let present = |page: *mut RawPage| Some(page).filter(|page| !page.is_null());
        // SAFETY: the caller's.
        std::iter::successors(present(first), move |page| present(next(unsafe { &**page })))
    }

    /// One that has been freed has the tag of nil.
    ///
    /// # Safety
    /// It must be one of [`pages`].
    pub(crate) unsafe fn objects(page: *mut RawPage) -> impl Iterator<Item = *mut Header> {
        // SAFETY: the caller's.
        let RawPage { size, block_size, last_unused, .. } = *unsafe { &*page };
        let (start, block) = (std::mem::offset_of!(RawPage, blocks), block_size as usize);
        let offsets = start + (last_unused + block_size) as usize..=size as usize - block;
        offsets.step_by(block).map(move |offset| page.wrapping_byte_add(offset).cast())
    }
}

/// The pages of all that the collector owns.
///
/// # Safety
/// Luau must not run while the result is held.
pub(crate) unsafe fn pages(global: *mut RawGlobal) -> impl Iterator<Item = *mut RawPage> {
    // SAFETY: the caller's.
    unsafe { RawPage::list((*global).pages, |page| page.next) }
}

pub(crate) type FreeCode = unsafe extern "C" fn(*mut ffi::lua_State, *mut RawPrototype);

/// `lua_Callbacks`, and the start of the `lua_ExecutionCallbacks` that follow them.
#[repr(C)]
pub(crate) struct RawCodeHooks {
    callbacks: [usize; 14],
    context_and_close: [usize; 2],
    /// Called as a function that has machine code is collected.
    pub free_code: Option<FreeCode>,
}

const _: () = assert!(size_of::<ffi::lua_Callbacks>() == std::mem::offset_of!(RawCodeHooks, context_and_close));

unsafe extern "C-unwind" {
    pub(crate) fn tallow_new_userdata(state: *mut RawThread, length: usize, tag: c_int) -> *mut RawUserdata;
    pub(crate) fn tallow_new_table(state: *mut RawThread, array: c_int, hash: c_int) -> *mut RawTable;
    pub(crate) fn tallow_table_get(table: *mut RawTable, key: *const RawValue) -> *const RawValue;
    pub(crate) fn tallow_table_slot(state: *mut RawThread, table: *mut RawTable, key: *const RawValue)
    -> *mut RawValue;
    pub(crate) fn tallow_clear_table(table: *mut RawTable);
    pub(crate) fn tallow_new_string(state: *mut RawThread, bytes: *const u8, length: usize) -> *mut RawText;
    pub(crate) fn tallow_new_buffer(state: *mut RawThread, length: usize) -> *mut RawBuffer;
    pub(crate) fn tallow_new_thread(state: *mut RawThread) -> *mut RawThread;
    pub(crate) fn tallow_new_closure(
        state: *mut RawThread,
        upvalues: c_int,
        globals: *mut RawTable,
        prototype: *mut RawPrototype,
    ) -> *mut RawClosure;
    pub(crate) fn tallow_new_c_closure(
        state: *mut RawThread,
        upvalues: c_int,
        globals: *mut RawTable,
    ) -> *mut RawClosure;
    pub(crate) fn tallow_open_upvalue(state: *mut RawThread, slot: *mut RawValue) -> *mut RawCell;
    pub(crate) fn tallow_close_upvalues(state: *mut RawThread, from: *mut RawValue);
    pub(crate) fn tallow_resize_calls(state: *mut RawThread, capacity: c_int);
    pub(crate) fn tallow_grow_stack(state: *mut RawThread, more: c_int);
    pub(crate) fn tallow_line(prototype: *mut RawPrototype, instruction: c_int) -> c_int;
    pub(crate) fn tallow_barrier(state: *mut RawThread, holder: *mut Header, held: *mut Header);
    pub(crate) fn tallow_barrier_back(state: *mut RawThread, holder: *mut Header, gray_link: *mut *mut Header);
}

/// A C array, which may be null when it is empty.
///
/// # Safety
/// It must have `length` items, which stay as they are for `'a`.
pub(crate) unsafe fn slice<'a, T>(start: *const T, length: i32) -> &'a [T] {
    // SAFETY: the caller's.
    if length > 0 { unsafe { std::slice::from_raw_parts(start, length as usize) } } else { &[] }
}
