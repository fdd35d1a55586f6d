//! Scoring reports a failed allocation, wherever it comes.
#![cfg(feature = "eval")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use segue::eval::{self, Mismatch};

thread_local!(static REMAINING_ALLOCATIONS: Cell<usize> = const { Cell::new(usize::MAX) });

struct FailingAllocator;

// SAFETY: it only passes requests on to the system's allocator, or refuses them.
unsafe impl GlobalAlloc for FailingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match REMAINING_ALLOCATIONS.replace(REMAINING_ALLOCATIONS.get().saturating_sub(1)) {
            0 => std::ptr::null_mut(),
            _ => unsafe { System.alloc(layout) },
        }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: FailingAllocator = FailingAllocator;

#[test]
fn each_allocation_can_fail() {
    let (gold, units) = ("ab c d e fg h\ni jk", "a b c d e f g h\ni j k");
    for output in ["a b cd e fg h\nijk", "a b cd e fg h\nixk"] {
        let run = |allowed| {
            REMAINING_ALLOCATIONS.set(allowed);
            let result = eval::score(gold, output).and_then(|_| eval::adjusted_rand_index(gold, output, units));
            REMAINING_ALLOCATIONS.set(usize::MAX);
            result
        };
        let required_count = (0..).find(|&allowed| run(allowed) != Err(Mismatch::OutOfMemory)).unwrap();
        assert!(required_count > 3);
        assert_eq!(run(required_count).ok(), run(usize::MAX).ok());
    }
}
