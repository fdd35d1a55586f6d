//! Transcription files and typed text, converted to utterances of symbols.
//!
//! The `segue` command and the hosted C library both read through this crate, so every host gets the same symbols from
//! the same bytes. [`read_transcript`] reads a whole file in any format.
//!
//! | Module | Its job |
//! |---|---|
//! | [`text`] | Bytes to lines in NFC |
//! | [`symbols`] | A line to symbols and known boundaries |
//! | [`input`] | The choice of format, and the formats that are read as streams |
//! | [`document`] | CHAT, ELAN, TextGrid, CSV and TSV, which are read whole |
//! | [`gold`] | Word boundaries from any of those |
//! | [`inventory`], [`word_list`] | Lists of symbols and of words |

#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic))]

pub mod document;
pub mod gold;
pub mod input;
pub mod inventory;
pub mod symbols;
pub mod text;
pub mod time;
mod transcript;
pub mod word_list;

pub use transcript::{ReadOptions, Transcript, Utterance, read_transcript};
