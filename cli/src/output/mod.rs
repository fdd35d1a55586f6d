//! The formats of results, and files that are safe to write.

mod answers;
mod files;
mod json;
mod recordings;
mod text;
mod textgrid;
mod words;

pub use answers::{Answers, Format};
pub use files::{OutputStream, Paths, check_replaceable, is_closed_pipe, write_atomically, write_atomically_with};
pub use json::{Location, write_json_line};
pub use text::write_words;
pub use words::{Answer, Style};
