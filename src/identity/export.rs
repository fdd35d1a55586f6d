//! The learned words in the forms that a recognizer loads: a pronunciation dictionary and a bigram model.

use super::Identifier;
use super::lexicon::{NodeIndex, ROOT};
use crate::inventory::Symbol;
use crate::util::memory::{Buffer, Fallible};
use alloc::vec::Vec;
use libm::log10;

/// The fraction of a bigram's first token that goes to the unigram distribution.
const DISCOUNT: f64 = 0.75;
/// The ARPA format's log probability of `<s>`, which is never predicted.
const LOG10_ZERO: f64 = -99.0;

/// A word, and the spellings that its tokens had.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WordIdentity {
    /// The id of its tokens.
    pub id: u32,
    /// The number of its tokens, which is 0 for a listed word that has not occurred. Eviction halves it.
    pub count: u64,
    /// Whether it was listed or taught.
    pub is_known: bool,
    /// The canonical form, which no other word has, and then the other variants by descending count.
    pub variants: Vec<Variant>,
}

/// One pronunciation of a word.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variant {
    /// Its spelling.
    pub symbols: Vec<Symbol>,
    /// The number of the word's tokens that had it.
    pub count: u64,
    /// Its probability given the word. The canonical form has a prior count of 1.
    pub probability: f64,
}

/// A unit of a [`BigramModel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Token {
    /// `<s>`, which follows a pause or starts an utterance.
    Start,
    /// `</s>`, which precedes a pause or ends an utterance.
    End,
    /// The word with this id.
    Word(u32),
}

/// A line of an ARPA file's `\1-grams:` section.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Unigram {
    /// The word.
    pub token: Token,
    /// Its probability after a word that it has no bigram with, before that word's back-off weight.
    pub log10_probability: f64,
    /// The weight of the unigram probabilities after it.
    pub log10_backoff: f64,
}

/// A line of an ARPA file's `\2-grams:` section.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bigram {
    /// The context.
    pub first: Token,
    /// The predicted word.
    pub second: Token,
    /// The probability of `second` after `first`.
    pub log10_probability: f64,
}

/// A word bigram model with interpolated Kneser-Ney smoothing (Chen and Goodman 1998), in back-off form.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BigramModel {
    /// The start, the end, and then the words by descending count.
    pub unigrams: Vec<Unigram>,
    /// The observed bigrams, sorted in the order of `unigrams`.
    pub bigrams: Vec<Bigram>,
}

/// What the bigram model needs to know about a unigram.
#[derive(Clone, Copy, Default)]
struct BigramSums {
    predecessor_count: f64,
    successor_count: f64,
    token_count: f64,
}

impl Identifier {
    /// The nodes and ids of the words, by descending count and then by id.
    fn sort_words(&self) -> Fallible<Buffer<(NodeIndex, u32)>> {
        let nodes = &self.lexicon.nodes;
        let mut words =
            Buffer::collect((1..nodes.len() as u32).filter_map(|node| Some((node, nodes[node].id?.get()))))?;
        words.sort_unstable_by(|a, b| nodes[b.0].word_count.total_cmp(&nodes[a.0].word_count).then(a.1.cmp(&b.1)));
        Ok(words)
    }

    pub fn list_words(&self) -> Fallible<Vec<WordIdentity>> {
        let mut all_variants = Buffer::collect(self.lexicon.variants.records().iter().copied())?;
        all_variants.sort_unstable_by(|a, b| a.0[0].cmp(&b.0[0]).then(b.1.total_cmp(&a.1)).then(a.0.cmp(&b.0)));
        let mut words = Buffer::default();
        for &(word, id) in self.sort_words()?.iter() {
            let others = all_variants[all_variants.partition_point(|variant| variant.0[0] < word)..].iter();
            let others =
                others.take_while(|variant| variant.0[0] == word).map(|&(key, count)| (key[1], f64::from(count)));
            let (node, other_count) = (self.lexicon.nodes[word], others.clone().map(|other| other.1).sum::<f64>());
            let (total, mut variants) = (f64::from(node.word_count).max(other_count), Buffer::default());
            for (spelling, count) in [(word, total - other_count)].into_iter().chain(others) {
                let mut symbols = Buffer::collect(self.lexicon.iterate_path(spelling).map(|(_, symbol)| symbol))?;
                symbols.reverse();
                let probability = (count + f64::from(variants.is_empty())) / (total + 1.0);
                variants.push(Variant { symbols: symbols.into_vec(), count: (count + 0.5) as u64, probability })?;
            }
            words.push(WordIdentity {
                id,
                count: (total + 0.5) as u64,
                is_known: node.is_known,
                variants: variants.into_vec(),
            })?;
        }
        Ok(words.into_vec())
    }

    pub fn build_bigram_model(&self) -> Fallible<BigramModel> {
        let words = self.sort_words()?;
        let tokens = [Token::Start, Token::End].into_iter().chain(words.iter().map(|&(_, id)| Token::Word(id)));
        let (tokens, mut ranks) = (Buffer::collect(tokens)?, Buffer::default());
        ranks.reset(self.lexicon.nodes.len(), None)?;
        (2..).zip(words.iter()).for_each(|(rank, &(node, _))| ranks[node as usize] = Some(rank));
        let get_rank =
            |node: NodeIndex, edge_rank: usize| if node == ROOT { Some(edge_rank) } else { ranks[node as usize] };
        let records = self.lexicon.bigrams.records().iter();
        let mut counts = Buffer::collect(records.filter_map(|&([first, second], count)| {
            Some((get_rank(first, 0)?, get_rank(second, 1)?, f64::from(count)))
        }))?;
        counts.sort_unstable_by_key(|&(first, second, _)| (first, second));
        let mut sums = Buffer::collect(tokens.iter().map(|_| BigramSums::default()))?;
        for &(first, second, count) in counts.iter() {
            sums[second].predecessor_count += 1.0;
            sums[first].successor_count += 1.0;
            sums[first].token_count += count;
        }
        // Half a count for each token but the start gives listed words a probability.
        let total = counts.len() as f64 + 0.5 * (tokens.len() - 1) as f64;
        let get_unigram = |rank: usize| (sums[rank].predecessor_count + 0.5) / total;
        let get_backoff = |rank: usize| match sums[rank].token_count {
            0.0 => 1.0,
            token_count => DISCOUNT * sums[rank].successor_count / token_count,
        };
        let unigrams = tokens.iter().enumerate().map(|(rank, &token)| Unigram {
            token,
            log10_probability: if token == Token::Start { LOG10_ZERO } else { log10(get_unigram(rank)) },
            log10_backoff: log10(get_backoff(rank)),
        });
        let bigrams = counts.iter().map(|&(first, second, count)| {
            let probability = (count - DISCOUNT) / sums[first].token_count + get_backoff(first) * get_unigram(second);
            Bigram { first: tokens[first], second: tokens[second], log10_probability: log10(probability) }
        });
        Ok(BigramModel {
            unigrams: Buffer::collect(unigrams)?.into_vec(),
            bigrams: Buffer::collect(bigrams)?.into_vec(),
        })
    }
}
