//! The adjusted Rand index (Hubert and Arabie 1985), with words as clusters of phones or syllables.

use alloc::vec::Vec;

use super::align::{Mismatch, for_each_chunk, make_excerpt, try_push};

/// The agreement of `output` and `gold` on which units share a word token: 1 at most, and 0 at chance level.
///
/// `units` is the same text again, with a space between its phones or syllables.
///
/// # Errors
/// A [`Mismatch`] if the texts differ, a word ends inside a unit, or an allocation fails.
///
/// ```
/// let index = segue::eval::adjusted_rand_index("ab cd", "ab c d", "a b c d")?;
/// assert!((index - 4.0 / 7.0).abs() < 1e-12);
/// # Ok::<(), segue::eval::Mismatch>(())
/// ```
pub fn adjusted_rand_index(gold: &str, output: &str, units: &str) -> Result<f64, Mismatch> {
    for_each_chunk(gold, output, |_| Ok(()))?;
    let (gold, output) = (find_word_ends(gold, units)?, find_word_ends(output, units)?);
    // Words are runs of units, so the cells of the contingency table are the runs between the ends of either.
    let mut all_ends = Vec::new();
    gold.iter().chain(&output).try_for_each(|&end| try_push(&mut all_ends, end))?;
    all_ends.sort_unstable();
    let (in_gold, in_output, in_both) = (count_pairs(&gold), count_pairs(&output), count_pairs(&all_ends));
    if in_gold == in_both && in_output == in_both {
        return Ok(1.0);
    }
    let expected = in_gold * in_output / count_pairs(&gold[gold.len().saturating_sub(1)..]);
    Ok((in_both - expected) / ((in_gold + in_output) / 2.0 - expected))
}

/// For each word, the number of units from the start of the text to its end.
fn find_word_ends(words: &str, units: &str) -> Result<Vec<u64>, Mismatch> {
    let (mut ends, mut end) = (Vec::new(), 0);
    for_each_chunk(words, units, |chunk| {
        if let [word, _, ..] = chunk.gold {
            let mut length = 0;
            let unit = chunk.output.iter().find(|unit| {
                length += unit.len();
                length > word.len()
            });
            return Err(Mismatch::SplitUnit { line: chunk.line, unit: make_excerpt(unit.copied().as_slice()) });
        }
        end += chunk.output.len() as u64;
        try_push(&mut ends, end)
    })?;
    Ok(ends)
}

/// The number of pairs of units that lie in the same run, given where the runs end.
fn count_pairs(ends: &[u64]) -> f64 {
    let starts = core::iter::once(&0).chain(ends);
    ends.iter().zip(starts).map(|(end, start)| (end - start) as f64).map(|n| n * (n - 1.0) / 2.0).sum()
}
