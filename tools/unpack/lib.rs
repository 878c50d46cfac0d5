//! The web's runtime is downloaded as LZMA, a quarter smaller than with gzip, which is all that every browser unpacks.
//! This is the small WebAssembly module with which the page does it.

use std::cell::RefCell;
use std::io::Read;

thread_local! {
    /// The packed bytes, and then the unpacked ones.
    static BYTES: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes room for the packed bytes.
#[unsafe(no_mangle)]
pub extern "C" fn resize(length: usize) {
    BYTES.set(vec![0; length]);
}

/// Where the bytes are in the module's memory.
#[unsafe(no_mangle)]
pub extern "C" fn address() -> *mut u8 {
    BYTES.with_borrow_mut(Vec::as_mut_ptr)
}

/// Returns how many bytes there now are, or 0 if they were damaged.
#[unsafe(no_mangle)]
pub extern "C" fn unpack() -> usize {
    let packed = BYTES.take();
    let reader = lzma_rust2::LzmaReader::new_mem_limit(&packed[..], u32::MAX, None);
    BYTES.with_borrow_mut(|bytes| reader.and_then(|mut reader| reader.read_to_end(bytes)).unwrap_or(0))
}
