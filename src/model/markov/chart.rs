//! The forward pass, in time linear in the utterance's length.
//!
//! Each start position has a cursor in the trie while it spells a prefix of a known word. After that, its mass is added
//! to one running sum for all unknown words (two under the vowel constraint). Rows are rescaled to avoid underflow.

use super::parameters::Markov;
use super::probability::FrozenModel;
use crate::model::{ChartMode, Gap, Text, combine, has_known_gaps};
use crate::store::{Id, MAX_WORD_LENGTH, Node, ROOT, Store, trie};
use crate::util::{Budget, Buffer, Fallible, Wide, get_rescale_exponent, scale_by_exponent, within_limit};

/// An unscaled pass over a longer utterance would often underflow, and have to be repeated.
pub const MAX_UNSCALED_LENGTH: usize = 100;
/// An unscaled total below this may have lost paths to underflow.
pub const MIN_UNSCALED_TOTAL: f64 = 1e-250;
/// The average capacity for known words. Any beyond it are scored as unknown words.
const KNOWN_WORDS_PER_SYMBOL: usize = 2;
pub const BYTES_PER_SYMBOL: usize = size_of::<Row>() + KNOWN_WORDS_PER_SYMBOL * size_of::<KnownWord>();

/// The masses at one position, in units of `2^scale`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    /// The weight of starting a word here from the shared restaurant.
    pub start_weight: f64,
    /// The mass of the unknown words that end here, indexed by whether their final symbol was deleted.
    pub unknown_mass: [f64; 2],
    /// One past the index of the last known word that ends here.
    known_end: u32,
    pub scale: i32,
}

/// Within a row, words without a deletion come first, and then longer words.
#[derive(Clone, Copy, Debug)]
pub struct KnownWord {
    /// The weight of all paths that end in it. In the bigram model it is divided by its restaurant's total weight.
    pub mass: f64,
    pub node: Id<Node>,
    /// Twice the start, plus one if the final symbol was deleted.
    start_and_deleted: u32,
}

impl KnownWord {
    pub fn start(&self) -> usize {
        (self.start_and_deleted >> 1) as usize
    }

    pub fn is_deleted(&self) -> bool {
        self.start_and_deleted & 1 != 0
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Cursor {
    node: Id<Node>,
    start: u32,
    /// The weight of the paths that spell the span as a new word, on the current scale.
    new_word_mass: f64,
}

pub struct Chart {
    pub rows: Buffer<Row>,
    known_words: Buffer<KnownWord>,
    cursors: Buffer<Cursor>,
    pub mode: ChartMode,
    /// The weight of all paths, on the last row's scale.
    pub total: f64,
}

/// The state of a forward pass. `PLAIN` requires the bigram model without known gaps or deletion, and skips rescaling.
struct Pass<'a, const BEST: bool, const PLAIN: bool> {
    frozen: &'a FrozenModel<'a>,
    rows: &'a mut [Row],
    known_words: &'a mut Buffer<KnownWord>,
    /// The unfinished words at the current position.
    cursors: &'a mut [Cursor],
    cursor_count: usize,
    /// The mass of the words that have left the trie, indexed by whether they have a vowel.
    unknown_mass: [f64; 2],
    /// One past the last vowel's position: a word that starts before this has a vowel.
    vowel_end: u32,
    scale: i32,
}

impl<const BEST: bool, const PLAIN: bool> Pass<'_, BEST, PLAIN> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn advance_cursors(&mut self, symbol: u16, position: usize) {
        let (frozen, probability) = (self.frozen, self.frozen.generator.get_symbol_probability(symbol));
        let factors = [probability, probability * frozen.generator.continue_probability];
        let old_vowel_end = self.vowel_end;
        let mut unknown_mass = [self.unknown_mass[0] * factors[0], self.unknown_mass[1] * factors[1]];
        if frozen.generator.is_vowel(symbol) {
            unknown_mass = [0.0, combine::<BEST>(unknown_mass[0], unknown_mass[1])];
            self.vowel_end = position as u32 + 1;
        }
        let mut kept_count = 0;
        for index in 0..self.cursor_count {
            let Cursor { node, start, new_word_mass } = self.cursors[index];
            let new_word_mass = new_word_mass * factors[usize::from(start < old_vowel_end)];
            let node = trie::find_child_id(&frozen.index, node, symbol);
            if node.is_nil() {
                let sum = &mut unknown_mass[usize::from(start < self.vowel_end)];
                *sum = combine::<BEST>(*sum, new_word_mass);
            } else {
                self.cursors[kept_count] = Cursor { node, start, new_word_mass };
                kept_count += 1;
            }
        }
        (self.cursor_count, self.unknown_mass) = (kept_count, unknown_mass);
    }

    /// Picks the next row's scale, from the unfinished words and from the rows at which its known words start.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn rescale(&mut self, deletable_symbol: Option<u16>) {
        let (frozen, rows) = (self.frozen, &*self.rows);
        let (cursors, [without_vowel, with_vowel]) = (&self.cursors[..self.cursor_count], self.unknown_mass);
        let newest_mass = cursors.last().map_or(0.0, |cursor| cursor.new_word_mass);
        if self.scale == 0 && newest_mass + without_vowel + with_vowel > 1e-60 {
            return;
        }
        let total = cursors.iter().fold(without_vowel + with_vowel, |sum, cursor| sum + cursor.new_word_mass);
        let is_word = |node: Id<Node>| frozen.index.get(node).customer_count() > 0;
        let is_word_with = |node, last| is_word(trie::find_child_id(&frozen.index, node, last));
        let can_end = |node| is_word(node) || deletable_symbol.is_some_and(|last| is_word_with(node, last));
        let start_rows = cursors.iter().filter(|cursor| can_end(cursor.node)).map(|cursor| rows[cursor.start as usize]);
        let max_scale = start_rows.filter(|row| row.start_weight > 0.0).map(|row| row.scale).max().unwrap_or(i32::MIN);
        let exponent = get_rescale_exponent(total).min(self.scale.saturating_sub(max_scale).saturating_add(512));
        self.scale -= exponent;
        let masses = self.cursors[..self.cursor_count].iter_mut().map(|cursor| &mut cursor.new_word_mass);
        masses.chain(&mut self.unknown_mass).for_each(|mass| *mass = scale_by_exponent(*mass, exponent.into()));
    }

    /// Appends the known words that end at `end`, each extended by any `deleted_symbol`, and adds them to `known_mass`.
    /// Returns the mass of the unknown words.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn finish_words(&mut self, end: usize, deleted_symbol: Option<u16>, known_mass: &mut f64) -> Fallible<f64> {
        let (frozen, generator, deleted) = (self.frozen, &self.frozen.generator, deleted_symbol.is_some());
        let is_bigram = PLAIN || frozen.model.is_bigram();
        let deletion_probability = if PLAIN { 1.0 } else { frozen.get_deletion_probability(end, deleted) };
        // The factor that finishes a new word, indexed by whether it has a vowel so far.
        let factors = deleted_symbol.map_or([0.0, generator.stop_probability], |symbol| {
            let factor = generator.get_symbol_probability(symbol) * generator.stop_probability;
            [if generator.is_vowel(symbol) { factor } else { 0.0 }, factor * generator.continue_probability]
        });
        let mut unknown_mass = combine::<BEST>(self.unknown_mass[0] * factors[0], self.unknown_mass[1] * factors[1]);
        for &Cursor { node, start, new_word_mass } in &self.cursors[..self.cursor_count] {
            let new_word_mass = new_word_mass * factors[usize::from(start < self.vowel_end)];
            let node = deleted_symbol.map_or(node, |symbol| trie::find_child_id(&frozen.index, node, symbol));
            let record = frozen.index.get(node);
            let is_known = record.customer_count() > 0 || (is_bigram && record.follower_count() > 0);
            if !is_known || within_limit(self.known_words.reserve(1))?.is_none() {
                unknown_mass = combine::<BEST>(unknown_mass, new_word_mass);
                continue;
            }
            let Row { start_weight, scale, .. } = self.rows[start as usize];
            let exponent = if PLAIN { 0 } else { i64::from(scale - self.scale) };
            let count = frozen.mode.temper(f64::from(record.customer_count()));
            let mut mass = scale_by_exponent(start_weight * count, exponent) + new_word_mass;
            if is_bigram {
                let base_weight = if BEST { scale_by_exponent(new_word_mass, -exponent) / start_weight } else { 0.0 };
                let pair_mass =
                    scale_by_exponent(self.compute_pair_mass(start as usize, node, count + base_weight), exponent);
                mass = combine::<BEST>(mass, pair_mass) * frozen.get_context_normalizer(node);
            }
            mass *= deletion_probability;
            *known_mass = combine::<BEST>(*known_mass, mass);
            self.known_words.push(KnownWord { mass, node, start_and_deleted: 2 * start + u32::from(deleted) })?;
        }
        Ok(unknown_mass * deletion_probability)
    }

    /// The mass of `node` after each known word that ends at `start`, given its weight in the shared restaurant.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn compute_pair_mass(&self, start: usize, node: Id<Node>, shared_weight: f64) -> f64 {
        let (frozen, mut mass) = (self.frozen, 0.0);
        for context in slice_known_words(self.rows, self.known_words, start) {
            let count = frozen.mode.temper(f64::from(frozen.get_pair_count(context.node, node)));
            // A maximum needs the pair's count and its back-off together. A sum has the back-off in its start weight.
            let weight = if BEST { count + frozen.alpha1 * frozen.normalizer * shared_weight } else { count };
            mass = combine::<BEST>(mass, context.mass * weight);
        }
        mass
    }
}

fn slice_known_words<'a>(rows: &[Row], known_words: &'a [KnownWord], end: usize) -> &'a [KnownWord] {
    let first = end.checked_sub(1).map_or(0, |previous| rows[previous].known_end);
    &known_words[first as usize..rows[end].known_end as usize]
}

impl Chart {
    pub fn new(max_length: usize, budget: &mut Budget) -> Fallible<Self> {
        Ok(Self {
            rows: budget.buffer(max_length + 1)?,
            known_words: budget.buffer(KNOWN_WORDS_PER_SYMBOL * max_length + 1)?,
            cursors: budget.buffer(max_length.min(MAX_WORD_LENGTH) + 1)?,
            mode: ChartMode::Best,
            total: 0.0,
        })
    }

    pub fn get_known_words(&self, end: usize) -> &[KnownWord] {
        slice_known_words(&self.rows, &self.known_words, end)
    }

    #[inline(never)]
    pub fn fill(&mut self, model: &Markov, store: &Store, text: Text<'_>, mode: ChartMode) -> Fallible<Wide> {
        (self.mode, self.total) = (mode, 0.0);
        // Firmware omits this specialisation.
        let is_plain = cfg!(not(target_os = "none")) && mode == ChartMode::SAMPLES && model.deletion().is_none();
        if is_plain && model.is_bigram() && text.len() <= MAX_UNSCALED_LENGTH && !has_known_gaps(text.units) {
            self.total = self.run_pass::<false, true>(&FrozenModel::new(model, store, text, ChartMode::SAMPLES))?;
        }
        if mode == ChartMode::Best {
            self.total = self.run_pass::<true, false>(&FrozenModel::new(model, store, text, ChartMode::Best))?;
        } else if self.total <= MIN_UNSCALED_TOTAL {
            self.total = self.run_pass::<false, false>(&FrozenModel::new(model, store, text, mode))?;
        }
        Ok(Wide::new(self.total, i64::from(self.rows[text.len()].scale)))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn run_pass<const BEST: bool, const PLAIN: bool>(&mut self, frozen: &FrozenModel<'_>) -> Fallible<f64> {
        let FrozenModel { model, store, text, mode, normalizer, .. } = *frozen;
        let (is_bigram, deletable_symbol) = (PLAIN || model.is_bigram(), model.get_deleted_symbol(!PLAIN));
        let end_probability = if is_bigram { 0.0 } else { model.end().get_probability(store, true) };
        let next_word_factor = normalizer * mode.temper(1.0 - end_probability);
        let back_off_factor = if is_bigram { mode.temper(frozen.alpha1) } else { 1.0 };
        self.rows.grow_to(text.len() + 1, Row::default())?;
        self.cursors.grow_to(text.len().min(MAX_WORD_LENGTH) + 1, Cursor::default())?;
        self.known_words.clear();
        self.rows[0] = Row { start_weight: normalizer, ..Row::default() };
        if is_bigram {
            let mass = frozen.get_context_normalizer(ROOT);
            self.known_words.push(KnownWord { mass, node: ROOT, start_and_deleted: 0 })?;
            self.rows[0] = Row { start_weight: normalizer * mass * back_off_factor, known_end: 1, ..Row::default() };
        }
        let (rows, known_words, cursors) = (&mut self.rows[..=text.len()], &mut self.known_words, &mut *self.cursors);
        let (cursor_count, unknown_mass, vowel_end, scale) = Default::default();
        let mut end_mass = 0.0;
        let mut pass =
            Pass::<BEST, PLAIN> { frozen, rows, known_words, cursors, cursor_count, unknown_mass, vowel_end, scale };
        for (position, unit) in text.units.iter().enumerate() {
            if !PLAIN && unit.gap == Gap::Boundary {
                (pass.cursor_count, pass.unknown_mass) = (0, [0.0; 2]);
            }
            if PLAIN || unit.gap != Gap::NoBoundary {
                let new_word_mass = pass.rows[position].start_weight * frozen.new_word_weight;
                pass.cursors[pass.cursor_count] = Cursor { node: ROOT, start: position as u32, new_word_mass };
                pass.cursor_count += 1;
            }
            pass.advance_cursors(unit.symbol, position);
            if !PLAIN {
                pass.rescale(deletable_symbol);
            }
            let (end, mut known_mass, mut unknown_mass) = (position + 1, 0.0, [0.0; 2]);
            if PLAIN || text.gap(end) != Gap::NoBoundary {
                unknown_mass[0] = pass.finish_words(end, None, &mut known_mass)?;
                if deletable_symbol.is_some() {
                    unknown_mass[1] = pass.finish_words(end, deletable_symbol, &mut known_mass)?;
                }
            }
            end_mass = combine::<BEST>(known_mass * back_off_factor, combine::<BEST>(unknown_mass[0], unknown_mass[1]));
            let (start_weight, known_end) = (end_mass * next_word_factor, pass.known_words.len() as u32);
            pass.rows[end] = Row { start_weight, unknown_mass, known_end, scale: pass.scale };
        }
        if !is_bigram {
            return Ok(end_mass * mode.temper(end_probability));
        }
        let edge_weight = frozen.get_edge_weight();
        let pair_mass = pass.compute_pair_mass(text.len(), ROOT, edge_weight);
        Ok(combine::<BEST>(pass.rows[text.len()].start_weight * edge_weight, pair_mass))
    }
}
