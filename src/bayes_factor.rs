//! The ratio of the probabilities of two segmentations of a corpus, and its factors.
//!
//! The models are the unigram and bigram models of Goldwater, Griffiths and Johnson (2009), with a fixed word
//! generator, under which a segmentation's probability has a closed form. All values are natural logarithms.
//!
//! ```
//! use segue::bayes_factor::{Prior, compare};
//! let (ba, di, diba) = (&b"ba"[..], &b"di"[..], &b"diba"[..]);
//! let prior = Prior { alpha: 1.0, end: Some(0.5), ..Prior::unigram(4) };
//! let factor = compare(&[vec![ba, di, ba]], &[vec![ba, diba]], &prior)?.factor();
//! assert!((factor.spelling.exp() - 64.0).abs() < 1e-9); // Two symbols fewer to spell.
//! assert!((factor.one_seating().exp() - 32.0 / 3.0).abs() < 1e-9);
//! # Ok::<(), segue::bayes_factor::Error>(())
//! ```

use crate::config::{Config, ModelKind, Rate};
use crate::error::error;
use crate::model::markov::{BIGRAM_ALPHA, BIGRAM_ALPHA1, UNIGRAM_ALPHA};
use alloc::collections::BTreeMap;
use alloc::{vec, vec::Vec};
use core::{fmt, iter::chain};
use libm::{exp, log, log1p};

/// The bigram model's limit on words plus utterances. Its time is quadratic in that number.
pub const MAX_BIGRAM_TOKENS: usize = 5000;

/// The model under which segmentations are compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prior {
    /// The number of symbols, from which a new word draws uniformly.
    pub symbols: usize,
    /// The probability that a new word stops after a symbol.
    pub stop: f64,
    /// The concentration of the lexicon.
    pub alpha: f64,
    /// The concentration of each context in the bigram model, or `None` for the unigram model.
    pub alpha1: Option<f64>,
    /// The probability that an utterance ends after a word. With `None` the unigram model integrates it out under a
    /// uniform prior, and the bigram model takes 0.5.
    pub end: Option<f64>,
}

impl Prior {
    /// The unigram model with its published concentration.
    pub fn unigram(symbols: usize) -> Self {
        Self { symbols, stop: 0.5, alpha: UNIGRAM_ALPHA, alpha1: None, end: None }
    }

    /// The bigram model with its published concentrations.
    pub fn bigram(symbols: usize) -> Self {
        Self { alpha: BIGRAM_ALPHA, alpha1: Some(BIGRAM_ALPHA1), ..Self::unigram(symbols) }
    }

    /// The model that a config describes. `symbols` is the size of the inventory if the config does not list it.
    /// An option that does not occur in the closed form is an error.
    pub fn from_config(config: &Config, symbols: usize) -> crate::Result<Self> {
        const SUPPORTED_OPTIONS: [&str; 6] = ["model", "symbols", "alpha", "alpha1", "stop", "end"];
        if let Some((name, _)) = config.entries().find(|(name, _)| !SUPPORTED_OPTIONS.contains(name)) {
            return Err(error!(Config, "{name} does not apply to the Bayes factor"));
        }
        let symbols = config.symbols.as_ref().map_or(symbols, |list| count_items(list.split_whitespace()).len());
        let learned = Some(Rate::Learned);
        let prior = match config.model.unwrap_or(ModelKind::Unigram) {
            _ if config.stop == learned => return Err(error!(Config, "the Bayes factor needs a number for stop")),
            ModelKind::Unigram if config.alpha1.is_none() => Self::unigram(symbols),
            ModelKind::Unigram => return Err(error!(Config, "alpha1 applies only to the bigram model")),
            ModelKind::Bigram if config.end != learned => Self::bigram(symbols),
            ModelKind::Bigram => return Err(error!(Config, "the bigram model's Bayes factor needs a number for end")),
            _ => return Err(error!(Config, "the Bayes factor is for the unigram and bigram models")),
        };
        Ok(Self {
            symbols,
            stop: config.stop.and_then(Rate::fixed).unwrap_or(prior.stop),
            alpha: config.alpha.unwrap_or(prior.alpha),
            alpha1: config.alpha1.or(prior.alpha1),
            end: config.end.and_then(Rate::fixed),
        })
    }

    fn validate(&self) -> Result<(), Error> {
        let check = |name, value: Option<f64>, limit| match value {
            Some(value) if !(value > 0.0 && value < limit) => Err(Error::Parameter { name, value, limit }),
            _ => Ok(()),
        };
        check("alpha", Some(self.alpha), f64::INFINITY)?;
        check("alpha1", self.alpha1, f64::INFINITY)?;
        check("stop", Some(self.stop), 1.0)?;
        check("end", self.end, 1.0)
    }

    /// The generator's log-probability of a word of `length` symbols.
    fn compute_spelling_term(&self, length: usize) -> f64 {
        log(self.stop) + (length as f64 - 1.0) * log1p(-self.stop) - length as f64 * log(self.symbols as f64)
    }
}

/// Why two segmentations cannot be compared.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is not between 0 and its limit.
    Parameter {
        /// The field of [`Prior`].
        name: &'static str,
        /// Its value.
        value: f64,
        /// Its exclusive upper limit.
        limit: f64,
    },
    /// The corpus has more distinct symbols than the prior.
    Symbols {
        /// The number of distinct symbols in the corpus.
        used: usize,
    },
    /// The segmentations are not of the same symbols, or one has an empty word.
    Mismatch {
        /// The first such utterance, counted from 1.
        utterance: usize,
    },
    /// The corpus exceeds [`MAX_BIGRAM_TOKENS`].
    TooLarge,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parameter { name, value, limit } => {
                write!(f, "{name} must be above 0 and below {limit}, not {value}")
            }
            Self::Symbols { used } => {
                write!(f, "the corpus has {used} distinct symbols, which is more than the inventory")
            }
            Self::Mismatch { utterance } => write!(f, "utterance {utterance} does not have the same symbols in both"),
            Self::TooLarge => {
                write!(f, "the bigram model compares at most {MAX_BIGRAM_TOKENS} words and utterance ends")
            }
        }
    }
}

impl core::error::Error for Error {}

/// The factors of a probability, or of a ratio of two, as logarithms.
///
/// The first three are for one seating: that in which each restaurant has one table for each of its words.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Terms {
    /// Ending each utterance, and continuing within it.
    pub utterance_ends: f64,
    /// Choosing, for each token, between a known word and a new one.
    pub word_reuse: f64,
    /// Spelling each word of the lexicon once.
    pub spelling: f64,
    /// The sum over all seatings, divided by that one seating.
    pub other_seatings: f64,
}

impl Terms {
    /// The total for the one seating.
    pub fn one_seating(&self) -> f64 {
        self.utterance_ends + self.word_reuse + self.spelling
    }

    /// The total over all seatings.
    pub fn all_seatings(&self) -> f64 {
        self.one_seating() + self.other_seatings
    }
}

/// The probabilities of two segmentations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    /// The first segmentation's terms.
    pub first: Terms,
    /// The second segmentation's terms.
    pub second: Terms,
}

impl Comparison {
    /// The Bayes factor. A positive term favours the first segmentation.
    pub fn factor(&self) -> Terms {
        let (first, second) = (self.first, self.second);
        Terms {
            utterance_ends: first.utterance_ends - second.utterance_ends,
            word_reuse: first.word_reuse - second.word_reuse,
            spelling: first.spelling - second.spelling,
            other_seatings: first.other_seatings - second.other_seatings,
        }
    }
}

/// Compares two segmentations, each a list of utterances, which are lists of words. Empty utterances are ignored.
pub fn compare<S: Ord>(first: &[Vec<&[S]>], second: &[Vec<&[S]>], prior: &Prior) -> Result<Comparison, Error> {
    prior.validate()?;
    let has_same_symbols = |(a, b): &(&Vec<&[S]>, &Vec<&[S]>)| {
        a.iter().copied().flatten().eq(b.iter().copied().flatten()) && a.iter().chain(*b).all(|word| !word.is_empty())
    };
    let matching_count = first.iter().zip(second).take_while(has_same_symbols).count();
    if matching_count < first.len().max(second.len()) {
        return Err(Error::Mismatch { utterance: matching_count + 1 });
    }
    let used = count_items(first.iter().flatten().copied().flatten()).len();
    if used > prior.symbols {
        return Err(Error::Symbols { used });
    }
    let terms = |corpus| match prior.alpha1 {
        None => Ok(compute_unigram_terms(corpus, prior)),
        Some(alpha1) => compute_bigram_terms(corpus, prior, alpha1),
    };
    Ok(Comparison { first: terms(first)?, second: terms(second)? })
}

fn compute_unigram_terms<S: Ord>(corpus: &[Vec<&[S]>], prior: &Prior) -> Terms {
    let tokens: usize = corpus.iter().map(Vec::len).sum();
    let ends = corpus.iter().filter(|words| !words.is_empty()).count();
    let utterance_ends = match prior.end {
        Some(end) => ends as f64 * log(end) + (tokens - ends) as f64 * log1p(-end),
        None => sum_rising_logs(1.0, ends) + sum_rising_logs(1.0, tokens - ends) - sum_rising_logs(2.0, tokens),
    };
    let mut terms = Terms { utterance_ends, word_reuse: -sum_rising_logs(prior.alpha, tokens), ..Terms::default() };
    for (word, count) in count_items(corpus.iter().flatten()) {
        let spelling = prior.compute_spelling_term(word.len());
        terms.spelling += spelling;
        terms.word_reuse += log(prior.alpha) + sum_rising_logs(1.0, count - 1);
        // Each later token could also have opened a table of its own.
        terms.other_seatings +=
            (1..count).map(|seated| log1p(prior.alpha * exp(spelling) / seated as f64)).sum::<f64>();
    }
    terms
}

/// A seating's weight in the shared restaurant depends only on how many tables each word has in the contexts, and on
/// their total. So the sum is a product of polynomials in the number of tables.
fn compute_bigram_terms<S: Ord>(corpus: &[Vec<&[S]>], prior: &Prior, alpha1: f64) -> Result<Terms, Error> {
    // The empty word stands for an utterance's edge.
    let edge: &[S] = &[];
    let utterances = corpus.iter().filter(|words| !words.is_empty()).map(|words| words.iter().copied());
    let pairs: Vec<_> = utterances.flat_map(|words| words.clone().chain([edge]).zip(chain([edge], words))).collect();
    if pairs.len() > MAX_BIGRAM_TOKENS {
        return Err(Error::TooLarge);
    }
    let contexts: f64 =
        count_items(pairs.iter().map(|&(_, context)| context)).values().map(|&n| sum_rising_logs(alpha1, n)).sum();
    let pairs: Vec<_> = count_items(pairs).into_iter().collect();
    let mut terms = Terms { word_reuse: -contexts - sum_rising_logs(prior.alpha, pairs.len()), ..Terms::default() };
    let mut table_polynomial = vec![0.0];
    for word_pairs in pairs.chunk_by(|a, b| a.0.0 == b.0.0) {
        let (word, end) = (word_pairs[0].0.0, prior.end.unwrap_or(0.5));
        let (ending, spelling) =
            if word.is_empty() { (log(end), 0.0) } else { (log1p(-end), prior.compute_spelling_term(word.len())) };
        terms.utterance_ends += ending;
        terms.spelling += spelling;
        terms.word_reuse += log(prior.alpha) + sum_rising_logs(1.0, word_pairs.len() - 1);
        let mut word_polynomial = vec![0.0];
        for &(_, count) in word_pairs {
            terms.word_reuse += log(alpha1) + sum_rising_logs(1.0, count - 1);
            for seated in 0..count {
                word_polynomial = multiply_polynomials(&word_polynomial, &[log(seated as f64), log(alpha1)]);
            }
        }
        let new = log(prior.alpha) + ending + spelling;
        let seated = apply_seating_weights(word_polynomial, |seated| log_add_exp(log(seated), new));
        table_polynomial = multiply_polynomials(&table_polynomial, &seated);
    }
    let coefficients = apply_seating_weights(table_polynomial, |seated| -log(seated + prior.alpha));
    let all = coefficients.into_iter().fold(f64::NEG_INFINITY, log_add_exp);
    terms.other_seatings = all - contexts - terms.one_seating();
    Ok(terms)
}

/// Multiplies each coefficient by the weights of seating that many customers, one after another.
fn apply_seating_weights(mut table_polynomial: Vec<f64>, weight: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut log_product = 0.0;
    for (seated, coefficient) in table_polynomial.iter_mut().enumerate() {
        *coefficient += log_product;
        log_product += weight(seated as f64);
    }
    table_polynomial
}

/// The product of two polynomials whose coefficients are logarithms.
fn multiply_polynomials(a: &[f64], b: &[f64]) -> Vec<f64> {
    let mut product = vec![f64::NEG_INFINITY; a.len() + b.len() - 1];
    for (power, x) in a.iter().enumerate() {
        product[power..].iter_mut().zip(b).for_each(|(sum, y)| *sum = log_add_exp(*sum, x + y));
    }
    product
}

fn log_add_exp(a: f64, b: f64) -> f64 {
    let (low, high) = (a.min(b), a.max(b));
    if low == f64::NEG_INFINITY { high } else { high + log1p(exp(low - high)) }
}

/// The logarithm of x (x + 1) … (x + n − 1), term by term, so that a huge x loses no digits.
fn sum_rising_logs(x: f64, n: usize) -> f64 {
    (0..n).map(|i| log(x + i as f64)).sum()
}

fn count_items<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}
