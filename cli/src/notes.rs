//! Warnings and notes on standard error.

use std::io::Write;

pub fn warn(warning: String) {
    print_note(format!("warning: {warning}"));
}

pub fn print_note(note: String) {
    // A note that cannot be shown is no reason to fail.
    let _ = writeln!(std::io::stderr(), "segue: {note}");
}
