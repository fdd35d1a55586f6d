//! Bytes to lines, Unicode normalization, and small operations on lines.

mod reader;

pub use reader::{Line, MAX_DOCUMENT_BYTES, MAX_LINE_BYTES, Reader};

use std::borrow::Cow;

use anyhow::{Context, Result, bail};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// What ends a word in tagged gold.
pub const WORD_TAG: &str = ";eword";

/// The text in Unicode's composed form, NFC, which is how the command reads and shows all text.
pub fn to_nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.nfc().collect())
    }
}

/// The text in Unicode's decomposed form, NFD. Unlike NFC, it does not depend on where the spaces are.
pub fn to_nfd(text: String) -> String {
    if text.is_ascii() { text } else { text.nfd().collect() }
}

/// The first field of a line, and the rest. In Kaldi's files these are an utterance's id and its text.
pub fn split_id(line: &str) -> (&str, &str) {
    let line = line.trim_start();
    line.split_once(char::is_whitespace).unwrap_or((line, ""))
}

/// The start of a text, short enough for a message.
pub fn format_excerpt(text: &str) -> Cow<'_, str> {
    text.char_indices().nth(40).map_or(Cow::Borrowed(text), |(end, _)| Cow::Owned(format!("{}…", &text[..end])))
}

/// The whole of a file as a [`Reader`] returns it. Errors start with `name`.
pub fn decode_text(name: &str, bytes: Vec<u8>) -> Result<String> {
    Reader::new(name, std::io::Cursor::new(bytes)).read_all()
}

/// Puts the file's name before an error, which may start with its line.
pub(crate) fn name_error<T>(result: Result<T>, name: &str) -> Result<T> {
    match result {
        Err(error) if error.to_string().starts_with("line ") => bail!("{name}, {error:#}"),
        other => other.with_context(|| name.to_owned()),
    }
}
