//! The proposal distribution over paths.
//!
//! The chart does not include the tables that the utterance itself opens, so it would never seat two tokens of a new
//! word together. So after a path is traced, a new yield that repeats an earlier one is usually replaced by a reuse of
//! it, with its own derivation marginalized out.

use super::compiled::Grammar;
use super::counts::get_adaptor_factors;
use super::step::{Step, YieldSource};
use crate::model::{ChartMode, Gap, Text, Unit, Work, get_symbols, has_known_gaps};
use crate::store::{MAX_WORD_LENGTH, Store, Yield, yields};
use crate::util::{Buffer, Fallible, Wide};

/// The probability that a repeat is replaced by a reuse.
pub const REUSE_PROBABILITY: f64 = 0.9;
/// The number of new tables searched for a repeat, which keeps the time linear.
const MAX_RECENT_TABLES: usize = 32;
/// A batch sampler's initial path reuses each yield that has this many tables.
const MIN_INITIAL_TABLES: u32 = 2;

/// The category, start and length of the last tables that a path opened.
#[derive(Default)]
struct RecentTables(heapless::HistoryBuf<(u16, u32, u32), MAX_RECENT_TABLES>);

impl RecentTables {
    /// The start of an earlier table with the same yield, if the store lacks the yield and the gaps are compatible.
    fn find_repeat(&self, store: &Store, text: Text<'_>, category: u16, start: usize, length: usize) -> Option<usize> {
        let units = &text.units[start..start + length];
        let is_compatible = |(unit, earlier): (&Unit, &Unit)| unit.gap == Gap::Unknown || unit.gap == earlier.gap;
        let &(_, earlier, _) = self.0.iter().find(|&&(other_category, earlier, other_length)| {
            (other_category, other_length as usize) == (category, length)
                && get_symbols(units).eq(text.symbols(earlier as usize, earlier as usize + length))
                && units.iter().zip(&text.units[earlier as usize..]).skip(1).all(is_compatible)
        })?;
        (length <= MAX_WORD_LENGTH && yields::find_yield(store, category, get_symbols(units)).is_none())
            .then_some(earlier as usize)
    }
}

/// Replaces a new table by a reuse if its yield already has several tables.
///
/// A batch sampler would otherwise start with a table per token of a common yield, which takes many sweeps to merge.
pub fn reuse_frequent_yields(store: &Store, text: Text<'_>, path: &mut Buffer<Step>) {
    // A repeat of a yield that the store lacks needs its first table, and so every enclosing table. This filter has a
    // bit for the start of each of those first tables.
    let get_bit = |position: usize| 1_u128 << (position % 128);
    let mut required = 0;
    for &step in path.iter() {
        if let Step::Reuse { category, length, source } = step
            && let Some(start) = source.earlier_start()
            && yields::find_yield(store, category, text.symbols(start, start + length as usize)).is_none()
        {
            required |= get_bit(start);
        }
    }
    replace_new_tables(path, |category, start, length| {
        let units = &text.units[start..start + length];
        let is_required = required != 0 && (start..start + length).any(|position| required & get_bit(position) != 0);
        if is_required || has_known_gaps(units) {
            return None;
        }
        let id = yields::find_yield(store, category, get_symbols(units))?;
        (store.get(id).table_count() >= MIN_INITIAL_TABLES).then_some(YieldSource::from_store(id))
    });
}

pub fn reuse_repeated_yields(store: &Store, text: Text<'_>, path: &mut Buffer<Step>, mut accept: impl FnMut() -> bool) {
    let mut recent = RecentTables::default();
    replace_new_tables(path, |category, start, length| {
        let earlier = recent.find_repeat(store, text, category, start, length).filter(|_| accept());
        if earlier.is_none() {
            recent.0.write((category, start as u32, length as u32));
        }
        earlier.map(YieldSource::from_same_path)
    });
}

fn replace_new_tables(path: &mut Buffer<Step>, mut find_source: impl FnMut(u16, usize, usize) -> Option<YieldSource>) {
    let (mut read_index, mut write_index, mut position) = (0, 0, 0);
    while let Some(&(mut step)) = path.get(read_index) {
        if let Step::Open { category, length } = step
            && let Some(source) = find_source(category, position, length as usize)
        {
            read_index += path[read_index..].iter().take_while(|&&step| step != Step::Close { category }).count();
            step = Step::Reuse { category, length, source };
        }
        position += step.input_length();
        path[write_index] = step;
        (read_index, write_index) = (read_index + 1, write_index + 1);
    }
    path.truncate(write_index);
}

impl Grammar {
    pub(super) fn compute_path_weight(&self, store: &Store, work: &mut Work<'_, Self>) -> Fallible<Wide> {
        let (text, inside_chart) = (work.text, &mut work.buffers.scratch.inside_chart);
        let (mut weight, mut recent, mut position) = (Wide::ONE, RecentTables::default(), 0);
        for &step in work.buffers.path.iter() {
            weight *= self.get_step_factor(store, step, text.alphabet);
            match step {
                Step::Open { category, length } => {
                    if recent.find_repeat(store, text, category, position, length as usize).is_some() {
                        weight *= 1.0 - REUSE_PROBABILITY;
                    }
                    recent.0.write((category, position as u32, length));
                }
                Step::Reuse { category, length, source } => {
                    let units = &text.units[position..][..length as usize];
                    // An old path's yield has been freed if that path had its only customers.
                    if let Some(id) = source.stored_yield().filter(|&id| store.get(id).is::<Yield>()) {
                        weight *= self.get_reuse_weight(store, id, units);
                    } else {
                        inside_chart.automaton = self.find_body_automaton(category);
                        let inside = inside_chart.fill(self, store, Text { units, ..text }, ChartMode::SAMPLES)?;
                        let factors = get_adaptor_factors(store, category);
                        weight *= inside * (REUSE_PROBABILITY * factors.new_table_probability / factors.normalizer);
                    }
                }
                _ => {}
            }
            position += step.input_length();
        }
        Ok(weight)
    }
}
