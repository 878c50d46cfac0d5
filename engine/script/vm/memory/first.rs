//! The blocks that a VM took from mlua's allocator as it was made. mlua offers no way to give it another until then.

use std::ffi::c_void;
use std::ops::Range;

use mlua::ffi;

use crate::script::vm::layout::{self, RawGlobal, RawNode, RawPage, RawTable, RawValue};

/// What is no larger than this, Luau puts in a page.
const LARGEST_IN_PAGE: usize = 1024;

/// The size of the block that has a VM's main thread and its global state.
fn size_of_state() -> usize {
    unsafe extern "C" fn refuse(asked: *mut c_void, _: *mut c_void, _: usize, size: usize) -> *mut c_void {
        // SAFETY: that is `size`, below.
        unsafe { asked.cast::<usize>().write(size) };
        std::ptr::null_mut()
    }
    let mut size = 0usize;
    // SAFETY: it asks for that block first, and gives up without it.
    unsafe { ffi::lua_newstate(refuse, (&raw mut size).cast()) };
    size
}

/// In order. Unless their sizes add up to what the allocator has counted, some are missing.
///
/// # Safety
/// Luau must not be running.
pub(in crate::script::vm) unsafe fn first_blocks(global: *mut RawGlobal) -> Vec<Range<usize>> {
    // SAFETY: these are the VM's own lists, and an object with that tag is a table.
    unsafe {
        let RawGlobal { main, texts, text_capacity, pages_with_room, .. } = &*global;
        let others = pages_with_room[0].iter().flat_map(|first| RawPage::list(*first, |page| page.next_with_room));
        let pages = layout::pages(global).chain(others).map(|page| (page.expose_provenance(), (*page).size as usize));
        let objects = layout::pages(global).flat_map(|page| RawPage::objects(page));
        let tables = objects.filter(|it| i32::from((**it).tag) == ffi::LUA_TTABLE).map(|it| &*it.cast::<RawTable>());
        let parts = tables.flat_map(|table| {
            let array = (table.array.expose_provenance(), table.capacity as usize * size_of::<RawValue>());
            [array, (table.nodes.expose_provenance(), size_of::<RawNode>() << table.node_bits)]
        });
        let large = parts.chain([(*texts, *text_capacity as usize * size_of::<usize>())]);
        let all = large.filter(|(_, size)| *size > LARGEST_IN_PAGE).chain(pages);
        let mut blocks =
            Vec::from_iter(all.chain([(main.expose_provenance(), size_of_state())]).map(|(at, size)| at..at + size));
        blocks.sort_unstable_by_key(|block| block.start);
        blocks
    }
}
