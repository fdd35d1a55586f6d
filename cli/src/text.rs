//! Bytes to clean lines, and lines to symbols.

pub use segue_formats::symbols::split_characters;
pub use segue_formats::text::{Line, MAX_LINE_BYTES, Reader, format_excerpt, split_id, to_nfc, to_nfd};

use std::path::Path;

use anyhow::Result;

/// The whole of a file as clean text: see [`Reader`].
pub fn read(path: &Path) -> Result<String> {
    Reader::open(Some(path))?.read_all()
}
