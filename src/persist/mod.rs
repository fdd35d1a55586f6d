//! What segmenter and morph files share: the envelope, and the encoding of values. `docs/snapshot-format.md` specifies both.

#[cfg(feature = "neural")]
pub mod array;
mod codec;
mod envelope;

pub use codec::{Reader, Writer, collect_bytes, make_damage_error, measure, require, require_fit, stream};
pub use envelope::Format;
