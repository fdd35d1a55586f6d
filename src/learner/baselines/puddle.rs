//! PUDDLE (Monaghan and Christiansen 2010): cuts out a known word where what precedes it has ended a word, and what
//! follows it has begun one. The remainders become words too.

use super::word_counts::{MAX_WORD_LENGTH, WordCounts};
use super::{MAX_RECORDS, create_table, split_at_boundaries};
use crate::error::Result;
use crate::learner::{Input, Learner, Outcome, Output, Setup, Unit, WordVisitor};
#[cfg(feature = "snapshot")]
use crate::persist::{Reader, Writer};
use crate::util::memory::{Budget, Buffer, Fallible, within_limit};
use crate::util::table::Table;

const BEGINNING: usize = 0;
const ENDING: usize = 1;

pub struct Puddle {
    by_frequency: bool,
    words: WordCounts,
    /// Whether each diphone has begun a word, and whether it has ended one.
    diphones: Table<[bool; 2]>,
    /// The scratch space of [`WordCounts::halve_counts`].
    new_indices: Buffer<u32>,
}

impl Puddle {
    #[inline]
    fn is_word_edge(&self, diphone: Option<&[Unit; 2]>, side: usize) -> bool {
        let index = diphone.and_then(|units| self.diphones.find(units.map(|unit| unit.symbol.into())));
        index.is_some_and(|index| self.diphones[index][side])
    }

    /// The length of the shortest acceptable word at the start of `units`.
    #[inline]
    fn match_word(&self, units: &[Unit]) -> Option<usize> {
        let counts = self.words.iterate_prefixes(units).map(|node| self.words.0[node]);
        let is_followed = |length: usize| self.is_word_edge(units[length..].first_chunk(), BEGINNING);
        if !self.by_frequency {
            return (1..).zip(counts).find(|&(length, count)| count > 0 && is_followed(length)).map(|word| word.0);
        }
        // A word is then a candidate only if it is more frequent than every longer match.
        let counts: heapless::Vec<u32, MAX_WORD_LENGTH> = counts.take(MAX_WORD_LENGTH).collect();
        let mut max_count = 0;
        let candidates = (1..=counts.len()).rev().filter(|&length| {
            let count = counts[length - 1];
            let is_highest = count > max_count;
            max_count = max_count.max(count);
            is_highest
        });
        candidates.filter(|&length| is_followed(length)).min()
    }

    /// Splits `units` into the remainder before the first acceptable word, that word, and the rest. Without such a
    /// word, all of it is the remainder.
    fn split_at_word<'a>(&self, units: &'a [Unit], is_segmented: bool) -> ([&'a [Unit]; 2], &'a [Unit]) {
        let mut starts =
            (0..units.len()).filter(|&start| start == 0 || self.is_word_edge(units[..start].last_chunk(), ENDING));
        let word =
            (!is_segmented).then(|| starts.find_map(|start| Some((start, start + self.match_word(&units[start..])?))));
        let (start, end) = word.flatten().unwrap_or((units.len(), units.len()));
        ([&units[..start], &units[start..end]], &units[end..])
    }

    fn add_token(&mut self, word: &[Unit]) -> Fallible {
        let node_count = if word.len() > MAX_WORD_LENGTH { 0 } else { word.len() };
        if self.words.0.count_free() < node_count || self.diphones.count_free() < 2 {
            self.evict_words(node_count)?;
        }
        // Under a tiny memory limit, a word can be longer than the whole trie.
        let is_new = within_limit(self.words.add_token(word))?;
        if is_new != Some(false) || word.len() > MAX_WORD_LENGTH {
            within_limit(mark_edges(&mut self.diphones, word, |unit| unit.symbol))?;
        }
        Ok(())
    }

    /// Halves all counts until each table is at most three quarters full and `node_count` more nodes fit. Words whose
    /// counts reach 0 are removed, with the diphones that only they began or ended.
    #[cold]
    fn evict_words(&mut self, node_count: usize) -> Fallible {
        let Self { words, diphones, new_indices, .. } = self;
        loop {
            words.halve_counts(new_indices)?;
            diphones.filter_map(|_, _| None);
            within_limit(words.visit_words(&mut |ranks, _| mark_edges(diphones, ranks, |rank| rank)))?;
            let has_capacity = words.0.count_free() >= node_count.max(words.0.capacity() / 4)
                && diphones.count_free() >= 2.max(diphones.capacity() / 4);
            if has_capacity || words.0.len() == 0 {
                return Ok(());
            }
        }
    }
}

/// Records that the first diphone of `word` has begun a word, and that its last has ended one.
fn mark_edges<T: Copy>(diphones: &mut Table<[bool; 2]>, word: &[T], get_rank: impl Fn(T) -> u16) -> Fallible {
    for (diphone, side) in [(word.first_chunk::<2>(), BEGINNING), (word.last_chunk(), ENDING)] {
        let Some(symbols) = diphone else { break };
        let index = diphones.find_or_insert(symbols.map(|symbol| get_rank(symbol).into()))?;
        diphones[index][side] = true;
    }
    Ok(())
}

impl Learner for Puddle {
    type Scratch = ();

    fn create(setup: &mut Setup<'_>) -> Result<(Self, ())> {
        setup.reserve_max_length(0)?;
        let by_frequency = *setup.config.puddle_by_frequency.get_or_insert(false);
        let diphones = create_table(setup, 4)?;
        let bytes_per_node = Table::<u32>::BYTES_PER_RECORD + size_of::<u32>();
        let capacity = (setup.budget.remaining_bytes() / bytes_per_node as u64).min(MAX_RECORDS) as usize;
        let (words, new_indices) = (WordCounts(Table::new(capacity, setup.budget)?), setup.budget.buffer(capacity)?);
        Ok((Self { by_frequency, words, diphones, new_indices }, ()))
    }

    fn create_scratch(&self, _: &mut Budget) -> Fallible<()> {
        Ok(())
    }

    fn learn(&mut self, _: &mut (), input: Input<'_>, output: &mut Output<'_>) -> Result<Outcome> {
        if self.diphones.count_free().min(self.words.0.count_free()) < input.units.len() + 2 {
            // Eviction must not fail after the first word has been learned.
            self.new_indices.grow_to(self.words.0.capacity().min(self.words.0.len() + input.units.len()), 0)?;
        }
        self.diphones.reserve(input.units.len())?;
        self.words.0.reserve(input.units.len())?;
        for mut rest in split_at_boundaries(input.units) {
            while !rest.is_empty() {
                let words;
                (words, rest) = self.split_at_word(rest, input.is_segmented);
                // Each word is learned before the rest of its phrase is searched.
                for word in words.into_iter().filter(|word| !word.is_empty()) {
                    self.add_token(word)?;
                    output.push_word(output.position() + word.len(), None);
                }
            }
        }
        Ok(Outcome::Learned)
    }

    fn decode(&self, _: &mut (), input: Input<'_>, output: &mut Output<'_>) -> Result<()> {
        for mut rest in split_at_boundaries(input.units) {
            while !rest.is_empty() {
                let words;
                (words, rest) = self.split_at_word(rest, input.is_segmented);
                words
                    .iter()
                    .filter(|word| !word.is_empty())
                    .for_each(|word| output.push_word(output.position() + word.len(), None));
            }
        }
        Ok(())
    }

    fn visit_words(&self, visit: &mut WordVisitor<'_>) -> Fallible<u64> {
        self.words.visit_words(visit)
    }

    #[cfg(feature = "snapshot")]
    fn save(&self, writer: &mut Writer<'_>) {
        writer.write(&(self.diphones.records(), self.words.0.records()));
    }

    #[cfg(feature = "snapshot")]
    fn load(&mut self, _: &mut (), inventory: &crate::Inventory, reader: &mut Reader<'_>) -> Result<()> {
        reader.read_table(&mut self.diphones, |_, _| true)?;
        self.words.load(reader, inventory)
    }
}
