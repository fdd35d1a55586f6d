//! Sequences of C calls. The input is the script that `ffi-tests/c/sequences.c` reads.

#![no_main]

extern crate segue_capi;

unsafe extern "C" {
    fn run_script(bytes: *const u8, size: usize);
}

libfuzzer_sys::fuzz_target!(|script: &[u8]| unsafe { run_script(script.as_ptr(), script.len()) });
