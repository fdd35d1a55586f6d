//! Errors that still give a learner a useful unit: real words, morphemes, and concatenated function words.

use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::align::{Chunk, Mismatch, for_each_chunk, is_digit_separator};
use super::scores::Counts;
use super::sort_by_count;

/// Which errors count as reasonable. By default, real words that are output in error at least 10 times.
#[derive(Clone, Copy, Debug)]
pub struct Leniency<'l> {
    /// Prefixes, as in `re-`, and suffixes, as in `-ing`. One without a hyphen counts at either end of a word.
    pub morphemes: &'l [&'l str],
    /// Function words.
    pub function_words: &'l [&'l str],
    /// How often the same word must be output in error for the same reason.
    pub threshold: u64,
}

impl Default for Leniency<'_> {
    fn default() -> Self {
        Self { morphemes: &[], function_words: &[], threshold: 10 }
    }
}

/// Why a wrong word is reasonable. The first that applies is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    /// It is a word elsewhere in the gold.
    RealWord,
    /// It is a prefix that starts a gold word, or a suffix that ends one.
    Morpheme,
    /// It is two or more whole gold words, all of them function words.
    FunctionWords,
}

impl Reason {
    /// Every reason, in order of precedence.
    pub const ALL: [Self; 3] = [Self::RealWord, Self::Morpheme, Self::FunctionWords];

    /// `real_word`, `morpheme` or `function_words`.
    pub fn name(self) -> &'static str {
        match self {
            Self::RealWord => "real_word",
            Self::Morpheme => "morpheme",
            Self::FunctionWords => "function_words",
        }
    }
}

/// A word that was output in error, reasonably.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReasonableError<'t> {
    /// The word.
    pub word: &'t str,
    /// Why it is reasonable.
    pub reason: Reason,
    /// How often it was output in error for this reason.
    pub count: u64,
}

/// The result of [`reasonable_errors`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReasonableScores<'t> {
    /// Token counts with the reasonable errors as correct. The gold is re-segmented to have them as words,
    /// so that recall cannot exceed 1.
    pub token: Counts,
    /// The output's tokens that are wrong by the strict score.
    pub wrong: u64,
    /// The reasonable errors, most frequent first.
    pub errors: Vec<ReasonableError<'t>>,
}

impl ReasonableScores<'_> {
    /// The share of the wrong tokens that are reasonable for this reason.
    pub fn share(&self, reason: Reason) -> Option<f64> {
        let count = self.errors.iter().filter(|error| error.reason == reason).map(|error| error.count).sum();
        Counts { correct: count, found: self.wrong, gold: 0 }.precision()
    }
}

/// Scores tokens with the reasonable errors counted as correct.
///
/// # Errors
/// A [`Mismatch`] if the texts differ in more than their spaces.
///
/// ```
/// use segue::eval::{Leniency, Reason, reasonable_errors};
/// let leniency = Leniency { morphemes: &["-ing"], function_words: &["at", "the"], threshold: 1 };
/// let scores = reasonable_errors("run\njumping at the dog", "run\njump ing atthe dog", &leniency)?;
/// assert_eq!(scores.token.precision(), Some(0.8)); // All but "jump".
/// assert_eq!(scores.share(Reason::Morpheme), Some(1.0 / 3.0));
/// # Ok::<(), segue::eval::Mismatch>(())
/// ```
pub fn reasonable_errors<'t>(
    gold: &'t str,
    output: &'t str,
    leniency: &Leniency<'_>,
) -> Result<ReasonableScores<'t>, Mismatch> {
    let morphemes = || leniency.morphemes.iter();
    let mut classifier = ErrorClassifier {
        words: gold.split_whitespace().collect(),
        prefixes: morphemes().filter(|m| !m.starts_with('-')).map(|m| m.trim_end_matches('-')).collect(),
        suffixes: morphemes().filter(|m| !m.ends_with('-')).map(|m| m.trim_start_matches('-')).collect(),
        function_words: leniency.function_words.iter().copied().collect(),
        edges: Vec::new(),
    };
    let mut error_counts: HashMap<(&str, Reason), u64> = HashMap::new();
    for_each_chunk(gold, output, |chunk| {
        classifier
            .for_each_candidate(&chunk, |word, reason, _, _| *error_counts.entry((word, reason)).or_default() += 1);
        Ok(())
    })?;
    error_counts.retain(|_, count| *count >= leniency.threshold);

    let (mut token, mut wrong) = (Counts::default(), 0);
    for_each_chunk(gold, output, |chunk| {
        token.add(chunk.is_correct(), chunk.output.len(), chunk.gold.len());
        wrong += if chunk.is_correct() { 0 } else { chunk.output.len() as u64 };
        let mut last_end = 0;
        classifier.for_each_candidate(&chunk, |word, reason, bytes, overlap| {
            if error_counts.contains_key(&(word, reason)) {
                // The gold gains this word's edges, unless it has them already, and loses the boundaries inside it.
                let gained = u64::from(!overlap.starts_word && bytes.start != last_end) + u64::from(!overlap.ends_word);
                token.gold = token.gold + gained - (overlap.words.len() as u64 - 1);
                token.correct += 1;
                last_end = bytes.end;
            }
        });
        Ok(())
    })?;
    let errors =
        sort_by_count(error_counts).into_iter().map(|((word, reason), count)| ReasonableError { word, reason, count });
    Ok(ReasonableScores { token, wrong, errors: errors.collect() })
}

/// The gold words that an output word overlaps.
struct Overlap<'c> {
    words: &'c [&'c str],
    starts_word: bool,
    ends_word: bool,
}

struct ErrorClassifier<'a> {
    words: HashSet<&'a str>,
    prefixes: HashSet<&'a str>,
    suffixes: HashSet<&'a str>,
    function_words: HashSet<&'a str>,
    /// The byte offsets of the current chunk's gold boundaries.
    edges: Vec<usize>,
}

impl ErrorClassifier<'_> {
    /// Visits the chunk's wrong words that have a reason, with their bytes in the chunk.
    fn for_each_candidate<'t>(
        &mut self,
        chunk: &Chunk<'_, 't>,
        mut visit: impl FnMut(&'t str, Reason, Range<usize>, &Overlap<'_>),
    ) {
        if chunk.is_correct() {
            return;
        }
        let has_separators =
            chunk.gold.iter().chain(chunk.output).any(|word| word.as_bytes().windows(3).any(is_digit_separator));
        let measure_word = |word: &str| word.bytes().filter(|&byte| !has_separators || byte != b'_').count();
        self.edges.clear();
        self.edges.push(0);
        self.edges.extend(chunk.gold.iter().scan(0, |end, word| {
            *end += measure_word(word);
            Some(*end)
        }));
        let mut start = 0;
        for &word in chunk.output.iter().filter(|word| measure_word(word) > 0) {
            let end = start + measure_word(word);
            let first = self.edges.partition_point(|&edge| edge <= start) - 1;
            let last = self.edges.partition_point(|&edge| edge < end);
            let (starts_word, ends_word) = (self.edges[first] == start, self.edges[last] == end);
            let overlap = Overlap { words: &chunk.gold[first..last], starts_word, ends_word };
            if let Some(reason) = self.classify_error(word, &overlap) {
                visit(word, reason, start..end, &overlap);
            }
            start = end;
        }
    }

    fn classify_error(&self, word: &str, &Overlap { words, starts_word, ends_word }: &Overlap<'_>) -> Option<Reason> {
        if self.words.contains(word) {
            Some(Reason::RealWord)
        } else if words.len() == 1 {
            (starts_word && self.prefixes.contains(word) || ends_word && self.suffixes.contains(word))
                .then_some(Reason::Morpheme)
        } else {
            (starts_word && ends_word && words.iter().all(|word| self.function_words.contains(word)))
                .then_some(Reason::FunctionWords)
        }
    }
}
