//! Another Rust static library, with its own copy of the runtime, to link beside Segue's.

#[unsafe(no_mangle)]
pub extern "C" fn neighbor_digits(number: u32) -> usize {
    std::panic::catch_unwind(|| number.to_string().len()).unwrap_or(0)
}
