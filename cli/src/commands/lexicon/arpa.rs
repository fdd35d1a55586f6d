//! A bigram model in the ARPA format.

use std::io::Write;

use anyhow::{Context, Result};
use hashbrown::HashMap;
use segue::identity::{BigramModel, Token};

use super::words::LexiconWord;

/// `words` must have every id of `model`.
pub fn write_arpa(buffer: &mut Vec<u8>, model: &BigramModel, words: &[LexiconWord<'_>]) -> Result<()> {
    let headwords = words.iter().filter_map(|word| Some((Token::Word(word.id?), &*word.headword)));
    let names: HashMap<Token, &str> = headwords.chain([(Token::Start, "<s>"), (Token::End, "</s>")]).collect();
    let get_name = |token| names.get(&token).context("the bigram model has a word that the lexicon lacks");
    writeln!(buffer, "\\data\\\nngram 1={}\nngram 2={}\n\n\\1-grams:", model.unigrams.len(), model.bigrams.len())?;
    for unigram in &model.unigrams {
        writeln!(
            buffer,
            "{:.6}\t{}\t{:.6}",
            unigram.log10_probability,
            get_name(unigram.token)?,
            unigram.log10_backoff
        )?;
    }
    writeln!(buffer, "\n\\2-grams:")?;
    for bigram in &model.bigrams {
        writeln!(buffer, "{:.6}\t{} {}", bigram.log10_probability, get_name(bigram.first)?, get_name(bigram.second)?)?;
    }
    Ok(writeln!(buffer, "\n\\end\\")?)
}
