//! The userdata in which mlua passes a Rust error through Lua. Each owns its error, which the collector drops. So a
//! heap that is put back must neither drop one a second time nor lose one. No script is given any.

use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::ops::Range;

use mlua::ffi;

use super::layout::{self, RawGlobal, RawPage, RawTable, RawThread, RawUserdata, pages};
use super::memory::Arrangement;

/// Of those that have small blocks.
const LARGEST_PAGE: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Failures {
    metatable: *mut RawTable,
    tag: u8,
    /// The bytes of one that holds no error, which end with its destructor.
    empty: Vec<u8>,
    /// Luau gives each page blocks of one size.
    block_size: c_int,
    /// Those that have that size. Finding them reads the header of every page.
    pages: RefCell<(Arrangement, Vec<*mut RawPage>)>,
}

/// # Safety
/// It must be one of [`layout::pages`].
unsafe fn span(page: *mut RawPage) -> Range<usize> {
    // SAFETY: the caller's.
    page.addr()..page.addr() + unsafe { (*page).size } as usize
}

/// # Safety
/// It must be one of [`layout::pages`].
unsafe fn userdata_in(page: *mut RawPage) -> impl Iterator<Item = *mut RawUserdata> {
    // SAFETY: the caller's.
    unsafe { RawPage::objects(page).filter(|it| c_int::from((**it).tag) == ffi::LUA_TUSERDATA).map(|it| it.cast()) }
}

impl Failures {
    /// # Safety
    /// `ready` must be a failure of this VM that holds no error.
    pub(super) unsafe fn like(ready: *mut RawUserdata, global: *mut RawGlobal) -> Option<Failures> {
        // SAFETY: the caller's; its bytes follow its header.
        unsafe {
            let block_size = (*pages(global).find(|page| span(*page).contains(&ready.addr()))?).block_size;
            let empty = layout::slice((&raw const (*ready).bytes).cast::<u8>(), (*ready).length).to_vec();
            Some(Failures {
                metatable: (*ready).metatable,
                tag: (*ready).tag,
                empty,
                block_size,
                pages: RefCell::default(),
            })
        }
    }

    /// # Safety
    /// It must be a userdata of this VM.
    pub(super) unsafe fn is_one(&self, userdata: *mut RawUserdata) -> bool {
        // SAFETY: the caller's.
        unsafe { (*userdata).metatable == self.metatable }
    }

    /// All that the heap has, given those that it had before these addresses, which are in order, were written.
    ///
    /// # Safety
    /// Luau must not be running.
    pub(super) unsafe fn all(
        &self,
        (global, arrangement): (*mut RawGlobal, Arrangement),
        known: &[*mut RawUserdata],
        written: &[Range<usize>],
    ) -> Vec<*mut RawUserdata> {
        let is_written = |Range { start, end }: Range<usize>| {
            written.get(written.partition_point(|range| range.end <= start)).is_some_and(|range| range.start < end)
        };
        let is_new = |it: &*mut RawUserdata| is_written(it.addr()..it.addr() + 1);
        // SAFETY: the caller's.
        unsafe {
            let (listed, own) = &mut *self.pages.borrow_mut();
            if *listed != arrangement {
                *own = pages(global).filter(|page| (**page).block_size == self.block_size).collect();
                *listed = arrangement;
            }
            let pages = own.iter().copied().filter(|page| is_written(page.addr()..page.addr() + LARGEST_PAGE));
            let new = pages.flat_map(|page| userdata_in(page)).filter(|it| is_new(it) && self.is_one(*it));
            new.chain(known.iter().copied().filter(|it| !is_new(it))).collect()
        }
    }

    /// It reads the whole heap.
    ///
    /// # Safety
    /// Luau must not be running.
    pub(super) unsafe fn other_userdata(&self, global: *mut RawGlobal) -> Vec<*mut RawUserdata> {
        // SAFETY: the caller's.
        unsafe { pages(global).flat_map(|page| userdata_in(page)).filter(|it| !self.is_one(*it)).collect() }
    }

    /// One that holds no error. The collector does not run.
    ///
    /// # Safety
    /// The thread must be of this VM.
    pub(super) unsafe fn make(&self, thread: *mut RawThread) -> *mut RawUserdata {
        // SAFETY: it is as long as the others, and its metatable is in the registry.
        unsafe {
            let failure = layout::tallow_new_userdata(thread, self.empty.len(), self.tag.into());
            (*failure).metatable = self.metatable;
            self.forget_error(failure);
            failure
        }
    }

    /// Leaves it with no error, and drops none.
    ///
    /// # Safety
    /// It must be a failure of this VM.
    pub(super) unsafe fn forget_error(&self, failure: *mut RawUserdata) {
        // SAFETY: all failures are of one length.
        unsafe {
            (&raw mut (*failure).bytes).cast::<u8>().copy_from_nonoverlapping(self.empty.as_ptr(), self.empty.len())
        }
    }

    /// Does what the collector would as it freed this.
    ///
    /// # Safety
    /// It must be a failure of this thread's VM. If it held an error, it must be overwritten before Luau runs.
    pub(super) unsafe fn drop_error(&self, thread: *mut RawThread, failure: *mut RawUserdata) {
        type Destructor = unsafe extern "C" fn(*mut RawThread, *mut c_void);
        let tail = &self.empty[self.empty.len() - size_of::<Destructor>()..];
        // SAFETY: that is where `lua_newuserdatadtor` puts it.
        unsafe { tail.as_ptr().cast::<Destructor>().read_unaligned()(thread, (&raw mut (*failure).bytes).cast()) }
    }
}
