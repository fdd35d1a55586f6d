//! What std would supply, forwarded to the host.

use core::alloc::{GlobalAlloc, Layout};
use core::ffi::c_void;

unsafe extern "C" {
    /// Freestanding builds only: the host defines this. It returns `size` bytes at a multiple of `alignment`, or NULL.
    fn segue_host_allocate(size: usize, alignment: usize) -> *mut c_void;
    /// Freestanding builds only: the host defines this. It frees a block from segue_host_allocate.
    fn segue_host_free(memory: *mut c_void, size: usize, alignment: usize);
    /// Freestanding builds only: the host defines this. It is called on a panic, and must not return.
    fn segue_host_fault();
}

struct HostAllocator;

// SAFETY: the header requires the host to honor the size and the alignment.
unsafe impl GlobalAlloc for HostAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the host accepts any size and any power-of-two alignment.
        unsafe { segue_host_allocate(layout.size(), layout.align()) }.cast()
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: `GlobalAlloc` requires that `alloc` returned `memory` for this layout.
        unsafe { segue_host_free(memory.cast(), layout.size(), layout.align()) }
    }
}

#[global_allocator]
static ALLOCATOR: HostAllocator = HostAllocator;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        // SAFETY: the function has no preconditions.
        unsafe { segue_host_fault() }
    }
}

/// On a target with an operating system, the prebuilt `alloc` refers to this. Nothing unwinds, so it is never called.
/// cbindgen:ignore
#[cfg(not(target_os = "none"))]
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}
