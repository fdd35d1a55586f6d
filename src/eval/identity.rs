//! Token scores in which a word also needs the right identity.

use hashbrown::{HashMap, HashSet};

use super::align::for_each_chunk;
use super::{Counts, sort_by_count};
use crate::error::{Result, error};

/// Counts the tokens that have both the right boundaries and the right label.
///
/// `gold_labels` and `output_labels` have a label for each word of `gold` and of `output`, line for line. Output labels
/// are mapped one-to-one to gold labels, greedily: the pair that shares the most correctly segmented tokens comes
/// first. A text can be its own labels, which scores the words by spelling.
///
/// # Errors
/// `Input` if the texts do not match, or a line has more or fewer labels than words.
///
/// ```
/// use segue::eval::score_identities;
///
/// let (text, true_words) = ("buk bok buk lUk", "book book book look");
/// assert_eq!(score_identities(text, text, true_words, text)?.fscore(), Some(0.75));
/// assert_eq!(score_identities(text, text, true_words, "7 7 7 8")?.fscore(), Some(1.0));
/// # Ok::<(), segue::Error>(())
/// ```
pub fn score_identities(gold: &str, output: &str, gold_labels: &str, output_labels: &str) -> Result<Counts> {
    check_label_counts("gold", gold, gold_labels)?;
    check_label_counts("output", output, output_labels)?;
    let (mut gold_labels, mut output_labels) = (gold_labels.split_whitespace(), output_labels.split_whitespace());
    let (mut counts, mut pairs) = (Counts::default(), HashMap::new());
    for_each_chunk(gold, output, |chunk| {
        counts.add(false, chunk.output.len(), chunk.gold.len());
        let pair = (gold_labels.nth(chunk.gold.len() - 1), output_labels.nth(chunk.output.len() - 1));
        if chunk.is_correct() {
            *pairs.entry(pair).or_default() += 1;
        }
        Ok(())
    })?;
    let (mut mapped_gold, mut mapped_output) = (HashSet::new(), HashSet::new());
    for ((gold_label, output_label), count) in sort_by_count(pairs) {
        if !mapped_gold.contains(&gold_label) && mapped_output.insert(output_label) {
            mapped_gold.insert(gold_label);
            counts.correct += count;
        }
    }
    Ok(counts)
}

fn check_label_counts(name: &str, text: &str, labels: &str) -> Result<()> {
    let count_fields = |line: &str| line.split_whitespace().count();
    let [mut words, mut labels] =
        [text, labels].map(|text| (1..).zip(text.lines().map(count_fields)).filter(|&(_, count)| count > 0));
    loop {
        match (words.next(), labels.next()) {
            (None, None) => return Ok(()),
            (Some((_, expected)), Some((_, actual))) if expected == actual => {}
            (Some((line, expected)), labels) => {
                let actual = labels.map_or(0, |(_, count)| count);
                return Err(error!(Input, "line {line} of the {name} has {expected} words, but {actual} labels"));
            }
            (None, Some((line, _))) => return Err(error!(Input, "the {name} ends before line {line} of its labels")),
        }
    }
}
