//! The system's allocator, counted for each thread, and able to fail.

#![allow(dead_code, reason = "each test and benchmark uses its own part")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// The bytes that this thread holds, and the most that it has held.
    pub static LIVE: Cell<isize> = const { Cell::new(0) };
    pub static PEAK: Cell<isize> = const { Cell::new(0) };
    pub static REQUESTS: Cell<u64> = const { Cell::new(0) };
    /// The number of the request to refuse.
    pub static FAILING_REQUEST: Cell<u64> = const { Cell::new(u64::MAX) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// The default `realloc` holds both blocks at once, as the simplest firmware allocator would.
// SAFETY: it passes every request on to the system's allocator, or refuses it.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if REQUESTS.replace(REQUESTS.get() + 1) == FAILING_REQUEST.get() {
            return std::ptr::null_mut();
        }
        LIVE.set(LIVE.get() + layout.size() as isize);
        PEAK.set(PEAK.get().max(LIVE.get()));
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE.set(LIVE.get() - layout.size() as isize);
        unsafe { System.dealloc(block, layout) }
    }
}

/// Follows the memory that a series of calls holds, leaving out whatever happens between them.
#[derive(Debug, Default)]
pub struct AllocationMeter {
    pub live: isize,
    pub peak: isize,
    pub requests: u64,
    /// The number of its own request to refuse.
    pub failing_request: Option<u64>,
}

impl AllocationMeter {
    pub fn run<T>(&mut self, call: impl FnOnce() -> T) -> T {
        let before = LIVE.get();
        PEAK.set(before);
        REQUESTS.set(self.requests);
        FAILING_REQUEST.set(self.failing_request.unwrap_or(u64::MAX));
        let result = call();
        FAILING_REQUEST.set(u64::MAX);
        self.requests = REQUESTS.get();
        self.peak = self.peak.max(self.live + PEAK.get() - before);
        self.live += LIVE.get() - before;
        result
    }
}
