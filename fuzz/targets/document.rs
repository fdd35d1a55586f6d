//! CHAT, ELAN, TextGrid, CSV and TSV, as input and as gold. The first byte selects the format and its options.

#![no_main]

#[path = "../../cli/tests/cli/document_invariants.rs"]
mod document_invariants;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let [choice, bytes @ ..] = input {
        document_invariants::check_document(*choice, &String::from_utf8_lossy(bytes));
    }
});
