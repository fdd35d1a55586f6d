//! Lines, utterances in each format, gold, inventories, word lists and morph analyses. The first byte selects the reader.

#![no_main]

#[path = "../../cli/tests/cli/hostile.rs"]
mod hostile;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let [choice, bytes @ ..] = input {
        hostile::check_text(*choice, bytes);
    }
});
