//! The C ABI, and all of the project's unsafe code. There is one file for each object.
//!
//! The doc comments here become `include/segue.h`, which opens with `tutorial.h`. Its rules for pointers are the safety
//! contract of every function. Each function has one shape: [`error::run_guarded`] around a closure that first checks every
//! pointer with [`pointers`], then calls the core, and writes its outputs last.
//!
//! After a change, regenerate the header: `SEGUE_UPDATE_HEADER=1 cargo test -p segue-capi --test header`.

#![no_std]
#![warn(missing_docs)]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::undocumented_unsafe_blocks)]
#![allow(non_camel_case_types, reason = "types have their C names")]
#![allow(clippy::missing_safety_doc, reason = "the header states one contract for all")]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// The header follows this order, so these are in groups that rustfmt leaves alone.
mod error;
mod pointers;

mod config;

mod segmenter;
mod symbols;
mod utterance;
mod word_id_log;

mod batch;
mod flat;
mod live;
mod workspace;

#[cfg(feature = "identity")]
mod identity;
#[cfg(feature = "identity")]
mod network;

mod lexicon;
mod parameters;
#[cfg(feature = "snapshot")]
mod snapshot;

#[cfg(feature = "research")]
mod posterior;
#[cfg(feature = "research")]
mod sampler;
#[cfg(feature = "eval")]
mod score;

#[cfg(feature = "formats")]
mod formats;
#[cfg(feature = "morph")]
mod morph;

#[cfg(all(not(feature = "std"), not(target_arch = "wasm32")))]
mod freestanding;
/// cbindgen:ignore
#[cfg(target_arch = "wasm32")]
mod wasm;

/// The library's version, as MAJOR.MINOR.PATCH. The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn segue_version() -> *const core::ffi::c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
