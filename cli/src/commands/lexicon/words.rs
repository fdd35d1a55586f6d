//! A snapshot's words, with the names that dictionaries and language models use for them.

use anyhow::Result;
use hashbrown::{HashMap, HashSet};
use segue::notation::{is_integer, join_symbols};
use segue::{Segmenter, Symbol};
use serde::Serialize;

#[derive(Serialize)]
pub struct Variant<'s> {
    pub symbols: Vec<&'s str>,
    pub count: u64,
    pub probability: f64,
}

#[derive(Serialize)]
pub struct LexiconWord<'s> {
    #[serde(rename = "word_id")]
    pub id: Option<u32>,
    #[serde(rename = "word")]
    pub spelling: String,
    /// The spelling, made unique and valid for a recognizer.
    pub headword: String,
    pub count: u64,
    pub is_new: Option<bool>,
    /// The canonical form is first.
    pub variants: Vec<Variant<'s>>,
}

/// The words by descending count: one for each id if `groups_variants`, and otherwise one for each spelling.
pub fn list_words(segmenter: &Segmenter, groups_variants: bool) -> Result<Vec<LexiconWord<'_>>> {
    let inventory = segmenter.inventory();
    // Single digits alone are the characters of a text.
    let mut all_names = (0..=Symbol::MAX).map_while(|symbol| inventory.name(symbol));
    let has_integer_ids = all_names.any(|name| name.len() > 1 && is_integer(name));
    let create_variant = |symbols: &[Symbol], count, probability| Variant {
        symbols: symbols.iter().filter_map(|&symbol| inventory.name(symbol)).collect(),
        count,
        probability,
    };
    let mut headwords = Headwords::default();
    let mut create_word = |id, count, is_new, variants| {
        let mut word = LexiconWord { id, spelling: String::new(), headword: String::new(), count, is_new, variants };
        let names = word.variants.iter().take(1).flat_map(|variant| variant.symbols.iter().copied());
        word.spelling = if has_integer_ids { join_symbols(names).collect() } else { names.collect() };
        word.headword = headwords.assign(&word.spelling);
        word
    };
    Ok(if groups_variants {
        let words = segmenter.word_identities()?.into_iter().map(|word| {
            let variants = word
                .variants
                .iter()
                .map(|variant| create_variant(&variant.symbols, variant.count, variant.probability));
            create_word(Some(word.id), word.count, Some(!word.is_known), variants.collect())
        });
        words.collect()
    } else {
        let entries = segmenter.lexicon()?.into_iter();
        entries
            .map(|entry| create_word(None, entry.count, None, vec![create_variant(&entry.symbols, entry.count, 1.0)]))
            .collect()
    })
}

#[derive(Default)]
struct Headwords {
    assigned: HashSet<String>,
    /// The last suffix tried for each spelling that has repeated.
    suffixes: HashMap<String, u64>,
}

impl Headwords {
    /// A name that no other word has, and that a recognizer does not read as a comment, a variant or a reserved word.
    fn assign(&mut self, spelling: &str) -> String {
        let is_comment = spelling.starts_with("##") || spelling.starts_with(";;");
        let is_variant = spelling.ends_with(')') && spelling.contains('(');
        let reserved_words = ["<s>", "</s>", "<sil>", "<eps>", "<unk>", "#0"];
        let is_reserved = reserved_words.iter().any(|word| word.eq_ignore_ascii_case(spelling));
        let stem = if is_comment || is_variant || is_reserved { format!("_{spelling}_") } else { spelling.to_owned() };
        let mut name = stem.clone();
        while !self.assigned.insert(name.clone()) {
            let suffix = self.suffixes.entry_ref(&stem).or_insert(1);
            *suffix += 1;
            name = format!("{stem}_{suffix}");
        }
        name
    }
}
