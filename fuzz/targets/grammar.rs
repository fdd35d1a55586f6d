//! Grammar files. One that compiles is run, by the learner that the first byte selects.

#![no_main]

#[path = "../../tests/support/hostile.rs"]
mod hostile;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let [learner, text @ ..] = input
        && let Ok(text) = str::from_utf8(text)
    {
        hostile::check_grammar(text, usize::from(*learner));
    }
});
