//! From an input to the text that a model sees, and from the model's cuts and votes back to words.

use crate::inference::{Scratch, VoteTable};
use crate::inventory::Alphabet;
use crate::learner::{Input, Output, split_at_boundaries};
use crate::model::{Cut, Gap, Model, Text, Unit};
use crate::util::{Budget, Buffer, Fallible};
use core::ops::Range;

/// Whether each span between known boundaries has a vowel.
pub fn has_vowels(units: &[Unit], alphabet: &Alphabet) -> bool {
    split_at_boundaries(units).all(|span| span.iter().any(|unit| alphabet.is_vowel(unit.symbol)))
}

/// Removes the spans between known boundaries that have no vowel, such as "hmm", for a model that gives them
/// probability 0. Each is answered as one word, and is not learned.
pub struct VowelFilter {
    pub units: Buffer<Unit>,
    /// The position in the input of each of `units`.
    origins: Buffer<u32>,
    /// Whether anything was removed. If not, the buffers are unused.
    is_active: bool,
}

impl VowelFilter {
    pub const BYTES_PER_SYMBOL: usize = size_of::<Unit>() + size_of::<u32>();

    pub fn new(max_length: usize, budget: &mut Budget) -> Fallible<Self> {
        Ok(Self { units: budget.buffer(max_length)?, origins: budget.buffer(max_length)?, is_active: false })
    }

    /// Returns what remains of `input`, if anything does.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn apply<'a>(&'a mut self, input: Input<'a>, requires_vowel: bool) -> Fallible<Option<Text<'a>>> {
        let (mut units, alphabet) = (input.units, &input.inventory.alphabet);
        self.is_active = requires_vowel && !has_vowels(units, alphabet);
        if self.is_active {
            self.copy_spans_with_vowels(units, alphabet)?;
            units = &self.units;
        }
        Ok((!units.is_empty()).then_some(Text { units, alphabet }))
    }

    fn copy_spans_with_vowels(&mut self, units: &[Unit], alphabet: &Alphabet) -> Fallible {
        self.units.clear();
        self.origins.clear();
        let mut start = 0;
        for span in split_at_boundaries(units) {
            let end = start + span.len() as u32;
            if has_vowels(span, alphabet) {
                self.units.extend(span)?;
                self.units[0].gap = Gap::Unknown;
                (start..end).try_for_each(|origin| self.origins.push(origin))?;
            }
            start = end;
        }
        Ok(())
    }

    /// The position in the input of a position in the filtered text.
    pub fn get_origin(&self, position: usize) -> usize {
        if self.is_active { self.origins[position] as usize } else { position }
    }

    /// Writes the words of the input `units`, if `scratch` has a segmentation of the filtered text.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn write_words(&self, units: &[Unit], scratch: &Scratch<impl Model>, is_rated: bool, output: &mut Output<'_>) {
        let (cuts, votes) = (&scratch.buffers.cuts, Some(&scratch.votes).filter(|votes| is_rated || !votes.is_empty()));
        if !self.is_active && votes.is_none() {
            output.extend_words(iter_word_ends(cuts));
        } else if !cuts.is_empty() || (self.is_active && self.units.is_empty()) {
            self.write_rated_words(units, cuts, votes, output);
        }
    }

    #[inline(never)]
    fn write_rated_words(&self, units: &[Unit], cuts: &[Cut], votes: Option<&VoteTable>, output: &mut Output<'_>) {
        let write_removed_spans = |end: usize, output: &mut Output<'_>| {
            for span in split_at_boundaries(&units[output.position()..end]) {
                output.push_word(output.position() + span.len(), votes.map(|_| 1.0));
            }
        };
        let total_weight = votes.map_or(0.0, |votes| votes.iter_votes(0, cuts.len()).map(|vote| vote.1).sum());
        let mut start = 0;
        for (end, deleted) in iter_word_ends(cuts) {
            let word = core::mem::replace(&mut start, end as usize)..end as usize;
            write_removed_spans(self.get_origin(word.start), output);
            let confidence = votes.map(|votes| compute_confidence(votes, total_weight, cuts.len(), word));
            output.push_word_with_deletion(self.get_origin(start - 1) + 1, confidence, deleted);
        }
        write_removed_spans(units.len(), output);
        if let Some(votes) = votes {
            let boundaries = output.boundaries_mut();
            for (candidate, weight) in votes.iter_votes(0, cuts.len()) {
                let share = (weight / total_weight) as f32;
                for position in (1..cuts.len()).filter(|&position| candidate[position - 1].ends_word()) {
                    let boundary = &mut boundaries[self.get_origin(position)];
                    *boundary = (*boundary + share).min(1.0);
                }
            }
            let known = (0..units.len()).filter(|&position| units[position].gap == Gap::Boundary);
            known.for_each(|position| boundaries[position] = 1.0);
        }
    }
}

/// The end of each word, and whether it has a deletion.
pub fn iter_word_ends(cuts: &[Cut]) -> impl Iterator<Item = (u32, bool)> {
    (1..).zip(cuts).filter(|(_, cut)| cut.ends_word()).map(|(end, &cut)| (end, cut == Cut::Deletion))
}

/// The share of the votes in which exactly `start..end` is a word.
fn compute_confidence(votes: &VoteTable, total_weight: f64, length: usize, Range { start, end }: Range<usize>) -> f32 {
    let has_word = |cuts: &[Cut]| {
        (start == 0 || cuts[start - 1].ends_word())
            && cuts[start..end].iter().position(|cut| cut.ends_word()) == Some(end - start - 1)
    };
    let supporting = votes.iter_votes(0, length).filter(|vote| has_word(vote.0));
    supporting.fold(0.0, |sum: f32, (_, weight)| (sum + (weight / total_weight) as f32).min(1.0))
}
