//! Lists of known words: plain lists, tables with counts, and pronunciation dictionaries.

mod layout;
mod row;
mod spelling;
mod table;

use std::collections::HashMap;

use anyhow::{Result, ensure};
use segue::notation::{is_arpabet, strip_position};

use crate::symbols::Tokenizer;
use crate::text::format_excerpt;
use row::Row;
pub use spelling::Spelling;

/// The counts are scaled so that they add at most this many tokens, since a model may learn each token separately.
const MAX_ADDED_TOKENS: u64 = 100_000;

/// The layout of a word list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum WordListFormat {
    /// One word a line, spelled as the input is
    Symbols,
    /// A word and its count, in either order; or the word, count and symbols that `segue lexicon` writes
    Tsv,
    /// A headword and then its phones, as in Kaldi's lexicon.txt and lexiconp.txt, and CMUdict
    Dict,
}

/// A word of a [`WordList`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedWord {
    /// Its line in the file, from 1.
    pub line: u64,
    /// Its symbols, as indices of the list's [`names`](WordList::names).
    pub symbols: Vec<u32>,
    /// How many tokens of it to learn: at least 1.
    pub count: u32,
}

/// Words as symbols.
///
/// ```
/// use segue_formats::symbols::Tokenizer;
/// use segue_formats::word_list::WordList;
///
/// let list = WordList::parse(";;; CMUdict\nDOG  D AO1 G\n", None, &Tokenizer::new(false))?;
/// let list = list.respell(list.find_spelling(["l", "uh", "k"]).unwrap());
/// assert_eq!((list.names, &*list.words[0].symbols), (["d", "ao", "g"].map(String::from).into(), &[0, 1, 2][..]));
/// # Ok::<(), anyhow::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WordList {
    /// The names of the symbols, in order of first use. A name may repeat.
    pub names: Vec<String>,
    /// The words, in file order.
    pub words: Vec<ListedWord>,
}

impl WordList {
    /// Parses `text`, which must be in NFC. `tokenizer` is the input's. Without a `format`, the text decides.
    ///
    /// # Errors
    /// If the format is ambiguous, or a line does not fit it.
    pub fn parse(text: &str, format: Option<WordListFormat>, tokenizer: &Tokenizer) -> Result<Self> {
        let rows = layout::parse_rows(text, format, tokenizer.is_unspaced())?;
        let total_count: f64 = rows.iter().map(|row| (row.count - 1.0).max(0.0)).sum();
        let scale = (MAX_ADDED_TOKENS as f64 / total_count.max(1.0)).min(1.0);
        let (mut list, mut indices) = (Self::default(), HashMap::new());
        for &Row { line, ref text, count, is_pronunciation } in &rows {
            // A pronunciation has one symbol a field, also if the input is unspaced.
            let mut split = tokenizer.split_line(text);
            if is_pronunciation {
                split.boundaries.clear();
            }
            let (mut start, count) = (0, 1 + ((count - 1.0) * scale) as u32);
            for end in split.boundaries.iter().map(|&end| end as usize).chain([split.symbols.len()]) {
                let names = split.symbols[std::mem::replace(&mut start, end)..end].iter();
                let symbols: Vec<u32> = (names.map(|name| if is_pronunciation { strip_position(name) } else { name }))
                    .map(|name| {
                        *indices.entry(name).or_insert_with(|| {
                            list.names.push(name.to_owned());
                            list.names.len() as u32 - 1
                        })
                    })
                    .collect();
                list.words.extend((!symbols.is_empty()).then_some(ListedWord { line, symbols, count }));
            }
        }
        Ok(list)
    }

    /// Refuses a list for spaced input whose words were each read as one symbol.
    ///
    /// # Errors
    /// If nine words in ten are one field, and most of those do not look like phones.
    pub fn check_spacing(&self) -> Result<()> {
        let get_name = |word: &ListedWord| &*self.names[word.symbols[0] as usize];
        let single: Vec<_> = self.words.iter().filter(|word| word.symbols.len() == 1).collect();
        let is_long = |name: &str| row::count_letters(name) > 1 && !is_arpabet(name);
        let long: Vec<_> = single.iter().filter(|word| is_long(get_name(word))).collect();
        if let Some(word) = long.first() {
            ensure!(
                10 * single.len() < 9 * self.words.len() || 2 * long.len() < single.len(),
                "line {}: \"{}\" has no spaces between its symbols, but the input does; separate them with spaces, or \
                 pass --chars if each character is a symbol",
                word.line,
                format_excerpt(get_name(word))
            );
        }
        Ok(())
    }
}
