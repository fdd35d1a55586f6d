//! The measure of the Morpho Challenge: words that share a morph in the output should share a morpheme in the gold.

use alloc::vec::Vec;
use core::fmt;

use super::Figure;
use super::analyses::{AnalysedWord, Analyses};
use crate::error::Result;
use crate::util::memory::{Buffer, Fallible};
use crate::util::names::Names;

/// A morph is paired with at most this many of its words, evenly spaced, so that time stays linear.
const MAX_PARTNERS: usize = 2000;

/// The pair measure. Its `Display` is `name<TAB>value` lines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PairScores {
    /// `None` if no two words share a morph in the output.
    pub precision: Option<f64>,
    /// `None` if no two words share a morpheme in the gold.
    pub recall: Option<f64>,
}

impl PairScores {
    /// The harmonic mean of precision and recall.
    pub fn fscore(&self) -> Option<f64> {
        let (precision, recall) = self.precision.zip(self.recall)?;
        Some(2.0 * precision * recall / (precision + recall).max(f64::MIN_POSITIVE))
    }
}

impl fmt::Display for PairScores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figures = [("precision", self.precision), ("recall", self.recall), ("fscore", self.fscore())];
        figures.iter().try_for_each(|&(name, value)| writeln!(f, "pair_{name}\t{}", Figure(value)))
    }
}

/// The analyses of the gold or of the output, with interned morphs.
#[derive(Default)]
struct MorphIndex {
    /// For each word, its alternatives; each is a sorted set.
    words: Buffer<Buffer<Vec<usize>>>,
    /// For each morph, the words that have it.
    words_by_morph: Buffer<Buffer<usize>>,
}

impl MorphIndex {
    fn new<'a>(words: impl Iterator<Item = &'a AnalysedWord<'a>>) -> Fallible<Self> {
        let (mut morphs, mut index) = (Names::default(), Self::default());
        for (word, entry) in words.enumerate() {
            let mut sets = Buffer::default();
            for analysis in &entry.analyses {
                let mut set = Buffer::default();
                for morph in analysis {
                    let morph = morphs.intern(morph)? as usize;
                    if morph == index.words_by_morph.len() {
                        index.words_by_morph.push(Buffer::default())?;
                    }
                    if index.words_by_morph[morph].last() != Some(&word) {
                        index.words_by_morph[morph].push(word)?;
                    }
                    set.push(morph)?;
                }
                let mut set = set.into_vec();
                set.sort_unstable();
                set.dedup();
                sets.push(set)?;
            }
            index.words.push(sets)?;
        }
        Ok(index)
    }

    /// The maximum number of morphs that `analysis` shares with an analysis of `word`.
    fn count_shared(&self, analysis: &[usize], word: usize) -> usize {
        let count = |other: &Vec<usize>| other.iter().filter(|morph| analysis.binary_search(morph).is_ok()).count();
        self.words[word].iter().map(count).max().unwrap_or(0)
    }

    /// The fraction of these pairs that `reference` also has: a mean over words, alternatives, morphs and partners.
    fn compute_agreement(&self, reference: &Self) -> Option<f64> {
        compute_mean(self.words.iter().enumerate().filter_map(|(word, analyses)| {
            compute_mean(analyses.iter().filter_map(|analysis| {
                compute_mean(analysis.iter().filter_map(|&morph| {
                    let words_by_morph = &self.words_by_morph[morph];
                    let partners = words_by_morph.iter().step_by(words_by_morph.len().div_ceil(MAX_PARTNERS));
                    compute_mean(partners.filter(|&&partner| partner != word).map(|&partner| {
                        let expected = self.count_shared(analysis, partner);
                        let actual = reference.words[word]
                            .iter()
                            .map(|analysis| reference.count_shared(analysis, partner))
                            .max();
                        actual.unwrap_or(0).min(expected) as f64 / expected as f64
                    }))
                }))
            }))
        }))
    }
}

fn compute_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0_u64), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}

/// The pair measure over the gold's words. The output may have more, and its labels need not be the gold's.
///
/// The Challenge's script draws a partner for each morph of a word. This takes the expectation, so it repeats exactly.
///
/// # Errors
/// `Input` if the output lacks a gold word; `OutOfMemory`.
///
/// ```
/// use segue::eval::{Analyses, score_pairs};
///
/// let gold = Analyses::parse("feet\tfoot_N +PL\nfoot\tfoot_N\ncats\tcat_N +PL\ncat\tcat_N")?;
/// let scores = score_pairs(&gold, &Analyses::parse("feet\nfoot\ncat s\ncat")?)?;
/// assert_eq!((scores.precision, scores.recall), (Some(1.0), Some(0.375)));
/// # Ok::<(), segue::Error>(())
/// ```
pub fn score_pairs(gold: &Analyses<'_>, output: &Analyses<'_>) -> Result<PairScores> {
    let mut output_words = Buffer::default();
    for word in gold.words() {
        output_words.push(output.find_word(word)?)?;
    }
    let (gold, output) = (MorphIndex::new(gold.words().iter())?, MorphIndex::new(output_words.iter().copied())?);
    Ok(PairScores { precision: output.compute_agreement(&gold), recall: gold.compute_agreement(&output) })
}
