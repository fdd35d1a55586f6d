//! The `segue` command: files, formats and progress around the `segue` library.
//!
//! | Module | Its job |
//! |---|---|
//! | [`text`] | Bytes to clean lines, and lines to symbols. Every text file is read through it |
//! | [`input`] | The formats of utterances and of gold |
//! | [`output`] | The formats of results, and files that are safe to write |
//! | [`learning`] | From options to a segmenter, and giving it a corpus |
//! | [`progress`], [`interrupt`] | The progress bar, and Ctrl-C |
//! | [`commands`] | One module a subcommand |

#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

pub mod commands;
pub mod input;
pub mod interrupt;
pub mod learning;
mod notes;
pub mod output;
pub mod progress;
pub mod text;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    match commands::Command::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has seen enough, as `head` does.
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) if error.is::<interrupt::Interrupted>() => interrupt::EXIT_STATUS.into(),
        Err(error) => {
            // There is nowhere left to report a failure to report.
            let _ = writeln!(std::io::stderr(), "segue: {error:#}");
            ExitCode::FAILURE
        }
    }
}
