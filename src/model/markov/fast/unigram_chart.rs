//! The unigram chart for a short utterance without known gaps or deletion.
//!
//! A unigram word has no context, so one running sum covers every span as a new word, and a known word only adds its
//! count. Each position caches its heaviest known word, which the backward pass nearly always selects.

use crate::model::markov::chart::{MAX_UNSCALED_LENGTH, MIN_UNSCALED_TOTAL};
use crate::model::markov::counters::{ALPHA, ENDS, TOKENS, Totals};
use crate::model::markov::parameters::Markov;
use crate::model::markov::probability::FrozenModel;
use crate::model::markov::word::Word;
use crate::model::{ChartMode, Gap, Text, WeightedSelector, combine};
use crate::store::{Id, Node, Record, RootCache, Store, trie};
use crate::util::{Budget, Buffer, Fallible, Random, within_limit};
use core::hint::select_unpredictable;

/// One symbol, and the words that start or end with it.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(8))] // Gives it the same budgeted size on 32-bit x86.
struct Column {
    start_weight: f64,
    /// The mass of all words that end here.
    end_mass: f64,
    cached_mass: f64,
    /// That word's start in the high half, and its node in the low half.
    cached_word: u64,
    /// The generator's factor for the symbol, indexed by whether the word has a vowel before it.
    factors: [f64; 2],
    /// The node that spells this symbol, and the node that spells the previous symbol and this one.
    node: Id<Node>,
    two_symbol_node: Id<Node>,
    symbol: u16,
    is_vowel: bool,
}

/// A position, and the weight of starting a word there.
type Start = (u64, f64);

impl Column {
    /// Adds the span from `start` to this column as a known word. It has no effect if `node` has no customers.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn add_word<const CACHE: bool>(&mut self, start: Start, node: Record<'_, Node>, base_weight: f64, is_best: bool) {
        let ((start, start_weight), count) = (start, f64::from(node.customer_count()));
        if CACHE {
            // Zero if the count is zero, without a branch.
            let (limit, word) = (count * f64::MAX, start << 32 | u64::from(node.id.index()));
            let mass = start_weight * (count + if base_weight < limit { base_weight } else { limit });
            self.cached_word = select_unpredictable(mass > self.cached_mass, word, self.cached_word);
            self.cached_mass = combine::<true>(self.cached_mass, mass);
        }
        if !is_best {
            self.end_mass += start_weight * count;
        }
    }
}

/// A word's start, its node if it is known, and its base weight.
type Candidate = (usize, Id<Node>, f32);

pub struct UnigramChart {
    columns: Buffer<Column>,
    root_cache: RootCache,
    /// The weight of a new table, including the word's stop.
    new_word_weight: f64,
    /// The length of the text. The columns after it are stale.
    length: usize,
}

impl UnigramChart {
    pub fn new(max_length: usize, budget: &mut Budget) -> Fallible<Self> {
        let columns = budget.buffer(max_length.min(MAX_UNSCALED_LENGTH))?;
        Ok(Self { columns, root_cache: RootCache::default(), new_word_weight: 0.0, length: 0 })
    }

    /// Returns the total, or `None` if `text` needs the general chart. The counts exclude `excluded_word_count` words.
    /// Without `CACHE`, [`set_preferred_path`](Self::set_preferred_path) must be called before a trace.
    #[inline(never)]
    pub fn fill<const BEST: bool, const CACHE: bool>(
        &mut self,
        model: &Markov,
        store: &Store,
        text: Text<'_>,
        excluded_word_count: u32,
    ) -> Fallible<Option<f64>> {
        let mode = if BEST { ChartMode::Best } else { ChartMode::SAMPLES };
        self.run_pass::<CACHE>(&FrozenModel::new(model, store, text, mode), excluded_word_count)
    }

    /// Firmware has one copy for both modes. Elsewhere inlining makes the mode constant.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn run_pass<const CACHE: bool>(&mut self, frozen: &FrozenModel<'_>, excluded_count: u32) -> Fallible<Option<f64>> {
        let (FrozenModel { model, store, text, .. }, is_best) = (*frozen, frozen.mode == ChartMode::Best);
        let combine = |a, b| if is_best { combine::<true>(a, b) } else { a + b };
        if within_limit(self.columns.grow_to(text.len(), Column::default()))?.is_none() {
            return Ok(None);
        }
        let (generator, index) = (frozen.generator, frozen.index.truncate(store.slot_count()));
        let mut columns = &mut self.columns[..text.len()];
        let mut previous = index.get(Id::NIL);
        for (column, unit) in columns.iter_mut().zip(text.units) {
            if unit.gap != Gap::Unknown {
                return Ok(None);
            }
            let probability = generator.get_symbol_probability(unit.symbol);
            (column.end_mass, column.cached_mass) = (0.0, 0.0);
            column.factors = [probability, probability * generator.continue_probability];
            (column.symbol, column.is_vowel) = (unit.symbol, generator.is_vowel(unit.symbol));
            column.two_symbol_node = trie::find_child(&index, previous, unit.symbol).map_or(Id::NIL, |child| child.id);
            previous = self.root_cache.find_child(&index, unit.symbol).unwrap_or(index.get(Id::NIL));
            column.node = previous.id;
        }
        let new_word_weight = frozen.new_word_weight * generator.stop_probability;
        (self.new_word_weight, self.length) = (new_word_weight, text.len());
        // The excluded words are those of one utterance, so all but the last continued it.
        let (totals, end_count) = (Totals::new(store, 0), excluded_count.min(1));
        let exclude = |counter, count| totals.get(counter).saturating_sub(count);
        let normalizer = 1.0 / (f64::from(exclude(TOKENS, excluded_count)) + totals.get_f64(ALPHA));
        let ends = [exclude(ENDS, excluded_count - end_count), exclude(ENDS + 1, end_count)];
        let end_probability = model.end().compute_probability(ends, true);
        let (mut start_weight, next_word_factor) = (normalizer, normalizer * (1.0 - end_probability));
        // The masses of the unfinished new words.
        let (mut without_vowel, mut with_vowel, mut end_mass) = (0.0, 0.0, 0.0);
        for start in 0.. {
            let Some((column, later)) = columns.split_first_mut() else { break };
            let one_symbol_base = new_word_weight * column.factors[0];
            let (mut base_weight, mut has_vowel) = (one_symbol_base, column.is_vowel);
            if let [second, rest @ ..] = later
                && !second.two_symbol_node.is_nil()
            {
                let mut extend = |column: &mut Column, node| {
                    base_weight *= column.factors[usize::from(has_vowel)];
                    has_vowel |= column.is_vowel;
                    column.add_word::<CACHE>((start, start_weight), node, base_weight, is_best);
                };
                let mut node = index.get(second.two_symbol_node);
                extend(second, node);
                for column in rest {
                    let Some(child) = trie::find_child(&index, node, column.symbol) else { break };
                    node = child;
                    extend(column, node);
                }
            }
            column.add_word::<CACHE>((start, start_weight), index.get(column.node), one_symbol_base, is_best);
            if model.needs_vowel {
                without_vowel = combine(without_vowel, start_weight * new_word_weight) * column.factors[0];
                with_vowel *= column.factors[1];
                if column.is_vowel {
                    (without_vowel, with_vowel) = (0.0, combine(without_vowel, with_vowel));
                }
            } else {
                with_vowel = combine(start_weight * one_symbol_base, with_vowel * column.factors[1]);
            }
            end_mass = combine(if is_best { column.cached_mass } else { column.end_mass }, with_vowel);
            (column.start_weight, column.end_mass) = (start_weight, end_mass);
            (start_weight, columns) = (end_mass * next_word_factor, later);
        }
        Ok(Some(end_mass * end_probability).filter(|&total| total > MIN_UNSCALED_TOTAL))
    }

    pub fn compute_base_weight(&self, word: &Word) -> f64 {
        let extend = |(weight, has_vowel): (f64, bool), column: &Column| {
            (weight * column.factors[usize::from(has_vowel)], has_vowel | column.is_vowel)
        };
        self.columns[word.start as usize..word.end as usize].iter().fold((self.new_word_weight, false), extend).0
    }

    /// The mass of the paths that end in a known `word`.
    fn compute_mass(&self, store: &Store, word: &Word, base_weight: f64) -> f64 {
        self.columns[word.start as usize].start_weight
            * (f64::from(store.get(word.node).customer_count()) + base_weight)
    }

    /// Caches the words of `path`, which must be known, in place of the heaviest words.
    pub fn set_preferred_path(&mut self, store: &Store, path: &[Word]) {
        if cfg!(target_os = "none") {
            self.columns.iter_mut().for_each(|column| column.cached_mass = 0.0);
        }
        for word in path {
            let mass = self.compute_mass(store, word, self.compute_base_weight(word));
            let column = &mut self.columns[word.end as usize - 1];
            (column.cached_mass, column.cached_word) =
                (mass, u64::from(word.start) << 32 | u64::from(word.node.index()));
        }
    }

    /// Whether the next samples from `random` are certain to trace `path`, if it is preferred. Needs no base weights.
    #[inline]
    pub fn would_trace_path(&self, store: &Store, path: &[Word], random: &mut Random) -> bool {
        path.iter().rev().all(|word| {
            self.compute_mass(store, word, 0.0) > self.columns[word.end as usize - 1].end_mass * random.sample_uniform()
        })
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn trace_path(&self, store: &Store, mode: ChartMode, path: &mut Buffer<Word>, random: &mut Random) -> Fallible {
        let mut columns = &self.columns[..self.length];
        path.clear();
        while let Some(last) = columns.last() {
            let mut selector = WeightedSelector::new(mode, last.end_mass, random);
            let (start, node) = ((last.cached_word >> 32) as usize, Id::<Node>::new(last.cached_word as u32));
            let (start, node, base_weight) = if selector.add_candidate((start, node, 0.0), last.cached_mass) {
                let base_weight =
                    last.cached_mass / columns[start].start_weight - f64::from(store.get(node).customer_count());
                (start, node, (base_weight as f32).max(f32::MIN_POSITIVE))
            } else {
                self.select_uncached_word(store, columns.len(), selector)
            };
            path.push(Word { base_weight, ..Word::new(start, columns.len(), node, false) })?;
            columns = &columns[..start];
        }
        path.reverse();
        Ok(())
    }

    /// Selects among the other words that end at `end`, by spelling them backwards.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn select_uncached_word(&self, store: &Store, end: usize, mut selector: WeightedSelector<Candidate>) -> Candidate {
        let (index, columns, last) = (store.index(), &self.columns[..end], &self.columns[end - 1]);
        let (mut weight_after_vowel, mut base_weight) = (self.new_word_weight, 0.0);
        for (start, column) in columns.iter().enumerate().rev() {
            base_weight = column.factors[0] * if column.is_vowel { weight_after_vowel } else { base_weight };
            weight_after_vowel *= column.factors[1];
            if last.cached_mass > 0.0 && start as u64 == last.cached_word >> 32 {
                continue;
            }
            let get_symbol = |column: &Column| column.symbol;
            let node = match &columns[start..] {
                // If the best word were known, it would be the cached one.
                _ if !selector.is_sampling => Id::NIL,
                [_, second, rest @ ..] => trie::find_node(&index, second.two_symbol_node, rest.iter().map(get_symbol)),
                _ => column.node,
            };
            let count = index.get(node).customer_count();
            let candidate = (start, if count > 0 { node } else { Id::NIL }, base_weight as f32);
            if selector.add_candidate(candidate, column.start_weight * (f64::from(count) + base_weight)) {
                break;
            }
        }
        selector.selected.unwrap_or((0, Id::NIL, 0.0))
    }
}
