//! Utterances as numbered symbols, from the readers of `segue_formats`.

mod corpus;
mod entry;
pub mod leniency;
mod names;

pub use corpus::Corpus;
pub use entry::Entry;
pub use names::{Names, PaddedName};
pub use segue_formats::gold;
pub use segue_formats::input::{
    EPSILON_NAME, Ending, InputFormat, InputFormatError, InputOptions, Record, Records, is_long_for_a_symbol,
};
pub use segue_formats::inventory::Inventory;
pub use segue_formats::time::{Interval, Time};
