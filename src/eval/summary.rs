//! Which words are split, joined or otherwise missed.

use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::align::{Mismatch, for_each_chunk};
use super::sort_by_count;

/// The kind of a chunk: the words between two adjacent boundaries that the output and the gold share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    /// One gold word became several.
    Over,
    /// Several gold words became one.
    Under,
    /// Several gold words became several others.
    Mis,
    /// One gold word was found.
    Correct,
}

impl Outcome {
    /// Every outcome, in the order of wordseg's summary.
    pub const ALL: [Self; 4] = [Self::Over, Self::Under, Self::Mis, Self::Correct];

    /// `over`, `under`, `mis` or `correct`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Over => "over",
            Self::Under => "under",
            Self::Mis => "mis",
            Self::Correct => "correct",
        }
    }
}

/// A sequence of gold words, and a wrong segmentation of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Confusion {
    /// The gold words, separated by spaces.
    pub gold: String,
    /// The output's words, separated by spaces.
    pub output: String,
    /// The kind of error.
    pub outcome: Outcome,
    /// The number of occurrences.
    pub count: u64,
}

/// The result of [`summarise`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary<'t> {
    words: [Vec<(&'t str, u64)>; 4],
    confusions: Vec<Confusion>,
}

impl<'t> Summary<'t> {
    /// The gold words that had this outcome, and how often, most frequent first.
    pub fn words(&self, outcome: Outcome) -> &[(&'t str, u64)] {
        &self.words[outcome as usize]
    }

    /// The number of gold tokens that had this outcome.
    pub fn tokens(&self, outcome: Outcome) -> u64 {
        self.words(outcome).iter().map(|(_, count)| count).sum()
    }

    /// The errors, most frequent first.
    pub fn confusions(&self) -> &[Confusion] {
        &self.confusions
    }
}

/// Groups the gold's words by their [`Outcome`].
///
/// # Errors
/// A [`Mismatch`] if the texts differ in more than their spaces.
///
/// ```
/// use segue::eval::{Outcome, summarise};
/// let summary = summarise("did you see the baby", "didyou see the ba by")?;
/// assert_eq!(summary.words(Outcome::Over), [("baby", 1)]);
/// assert_eq!(summary.tokens(Outcome::Under), 2);
/// assert_eq!(summary.confusions()[0].output, "ba by");
/// # Ok::<(), segue::eval::Mismatch>(())
/// ```
pub fn summarise<'t>(gold: &'t str, output: &'t str) -> Result<Summary<'t>, Mismatch> {
    let mut words: [HashMap<&str, u64>; 4] = Default::default();
    let mut confusions: HashMap<_, u64> = HashMap::new();
    for_each_chunk(gold, output, |chunk| {
        let outcome = match (chunk.gold.len(), chunk.output.len()) {
            (1, 1) => Outcome::Correct,
            (1, _) => Outcome::Over,
            (_, 1) => Outcome::Under,
            _ => Outcome::Mis,
        };
        for &word in chunk.gold {
            *words[outcome as usize].entry(word).or_default() += 1;
        }
        if outcome != Outcome::Correct {
            *confusions.entry((chunk.gold.join(" "), chunk.output.join(" "), outcome)).or_default() += 1;
        }
        Ok(())
    })?;
    let confusions = sort_by_count(confusions).into_iter();
    Ok(Summary {
        words: words.map(sort_by_count),
        confusions: confusions
            .map(|((gold, output, outcome), count)| Confusion { gold, output, outcome, count })
            .collect(),
    })
}
