//! What a wasm host needs beyond the header: a way to get buffers in the module's memory.

use alloc::alloc::{Layout, alloc, dealloc};

/// Enough for every type in the header.
const ALIGNMENT: usize = 8;

/// `size` bytes for the host's own use, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn segue_wasm_allocate(size: usize) -> *mut u8 {
    // SAFETY: the layout's size is not zero.
    Layout::from_size_align(size.max(1), ALIGNMENT).map_or(core::ptr::null_mut(), |layout| unsafe { alloc(layout) })
}

/// Frees a block that [`segue_wasm_allocate`] returned for `size`. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn segue_wasm_free(memory: *mut u8, size: usize) {
    if let (false, Ok(layout)) = (memory.is_null(), Layout::from_size_align(size.max(1), ALIGNMENT)) {
        // SAFETY: the host passes the size that it allocated, so the layouts are equal.
        unsafe { dealloc(memory, layout) }
    }
}

#[cfg(not(feature = "std"))]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

#[cfg(not(feature = "std"))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    core::arch::wasm32::unreachable()
}
