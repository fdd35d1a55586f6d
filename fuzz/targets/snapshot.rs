//! Snapshots and morph models, with corrected checksums so that their contents are reached.

#![no_main]

#[path = "../../tests/support/hostile.rs"]
mod hostile;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    hostile::check_saved_file(file.to_vec());
});
