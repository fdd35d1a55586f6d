//! Precision, recall and F-score of tokens, types and boundaries.

use alloc::format;
use core::fmt;

use hashbrown::HashMap;

use super::align::{Mismatch, for_each_chunk};

/// The three counts behind a precision, a recall and an F-score. A ratio is `None` where its denominator is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Items in both the output and the gold.
    pub correct: u64,
    /// Items in the output.
    pub found: u64,
    /// Items in the gold.
    pub gold: u64,
}

impl Counts {
    /// The fraction of the output's items that are correct.
    pub fn precision(&self) -> Option<f64> {
        divide(self.correct, self.found)
    }

    /// The fraction of the gold's items that were found.
    pub fn recall(&self) -> Option<f64> {
        divide(self.correct, self.gold)
    }

    /// The harmonic mean of precision and recall.
    pub fn fscore(&self) -> Option<f64> {
        divide(2 * self.correct, self.found + self.gold)
    }

    pub(super) fn add(&mut self, correct: bool, found: usize, gold: usize) {
        self.correct += u64::from(correct);
        self.found += found as u64;
        self.gold += gold as u64;
    }
}

fn divide(numerator: u64, denominator: u64) -> Option<f64> {
    (denominator > 0).then(|| numerator as f64 / denominator as f64)
}

/// The standard scores, with counts pooled over all utterances. Its `Display` is `name<TAB>value` lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scores {
    /// Word tokens. One is correct if it starts and ends where a gold word does, with no gold boundary inside.
    pub token: Counts,
    /// Distinct words.
    pub types: Counts,
    /// Boundaries, with both edges of each utterance.
    pub boundary_all: Counts,
    /// Boundaries inside utterances.
    pub boundary_noedge: Counts,
}

impl Scores {
    /// The twelve figures, under wordseg's names and in its order.
    pub fn figures(&self) -> [(&'static str, Option<f64>); 12] {
        [
            ("token_precision", self.token.precision()),
            ("token_recall", self.token.recall()),
            ("token_fscore", self.token.fscore()),
            ("type_precision", self.types.precision()),
            ("type_recall", self.types.recall()),
            ("type_fscore", self.types.fscore()),
            ("boundary_all_precision", self.boundary_all.precision()),
            ("boundary_all_recall", self.boundary_all.recall()),
            ("boundary_all_fscore", self.boundary_all.fscore()),
            ("boundary_noedge_precision", self.boundary_noedge.precision()),
            ("boundary_noedge_recall", self.boundary_noedge.recall()),
            ("boundary_noedge_fscore", self.boundary_noedge.fscore()),
        ]
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.figures().iter().try_for_each(|&(name, value)| writeln!(f, "{name}\t{}", Figure(value)))
    }
}

/// Displays a score as wordseg does: like C's `%.4g`, or as `None`.
///
/// ```
/// use segue::eval::Figure;
/// assert_eq!(Figure(Some(2.0 / 3.0)).to_string(), "0.6667");
/// assert_eq!(Figure(Some(1.0)).to_string(), "1");
/// assert_eq!(Figure(Some(0.000012)).to_string(), "1.2e-05");
/// assert_eq!(Figure(None).to_string(), "None");
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure(pub Option<f64>);

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(value) = self.0 else { return f.pad("None") };
        let scientific = format!("{value:.3e}");
        let Some((digits, exponent)) = scientific.split_once('e') else { return f.pad(&scientific) };
        let exponent: i32 = exponent.parse().map_err(|_| fmt::Error)?;
        // Parsing what was rounded, and printing it in the shortest way, drops the trailing zeros.
        let parse_number = |text: &str| text.parse::<f64>().map_err(|_| fmt::Error);
        if (-4..4).contains(&exponent) {
            f.pad(&format!("{}", parse_number(&scientific)?))
        } else {
            f.pad(&format!("{}e{exponent:+03}", parse_number(digits)?))
        }
    }
}

/// Scores `output` against `gold`. The [module](super) describes the texts, and has an example.
///
/// # Errors
/// A [`Mismatch`] if the texts differ in more than their spaces, or an allocation fails.
pub fn score(gold: &str, output: &str) -> Result<Scores, Mismatch> {
    const IN_GOLD: u8 = 1;
    const IN_OUTPUT: u8 = 2;
    let mut scores = Scores::default();
    let mut types: HashMap<&str, u8> = HashMap::new();
    let (mut chunk_count, mut utterance_count) = (0, 0);
    for_each_chunk(gold, output, |chunk| {
        types.try_reserve(chunk.gold.len() + chunk.output.len()).map_err(|_| Mismatch::OutOfMemory)?;
        chunk_count += 1;
        utterance_count += u64::from(chunk.starts_line);
        scores.token.add(chunk.is_correct(), chunk.output.len(), chunk.gold.len());
        let mut mark = |words: &[_], side| words.iter().for_each(|&word| *types.entry(word).or_default() |= side);
        if chunk.is_correct() {
            mark(chunk.gold, IN_GOLD | IN_OUTPUT);
        } else {
            mark(chunk.gold, IN_GOLD);
            mark(chunk.output, IN_OUTPUT);
        }
        Ok(())
    })?;
    for &sides in types.values() {
        let (found, gold) = (sides & IN_OUTPUT != 0, sides & IN_GOLD != 0);
        scores.types.add(found && gold, found.into(), gold.into());
    }
    // Each word ends at a boundary, and each chunk at a shared one. An utterance adds its start, or loses its end.
    let Counts { found, gold, .. } = scores.token;
    scores.boundary_all =
        Counts { correct: chunk_count + utterance_count, found: found + utterance_count, gold: gold + utterance_count };
    scores.boundary_noedge =
        Counts { correct: chunk_count - utterance_count, found: found - utterance_count, gold: gold - utterance_count };
    Ok(scores)
}
