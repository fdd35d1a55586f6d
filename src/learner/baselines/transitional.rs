//! Transitional probabilities (Saffran, Aslin and Newport 1996): cuts where two symbols predict each other badly.
//!
//! It needs the counts of its whole input, so `learn` writes no words.

use super::pair_cache::PairCache;
use super::{create_table, write_words};
use crate::config::{Dependency, Threshold};
use crate::error::Result;
use crate::learner::{Input, Learner, Outcome, Output, Setup, Unit};
#[cfg(feature = "snapshot")]
use crate::persist::{Reader, Writer, make_damage_error};
use crate::util::memory::{Budget, Buffer, Fallible};
use crate::util::table::{Key, Table};

/// The index of the edge between two phrases, which is counted as a symbol. A rank's index is 1 higher.
const EDGE: u32 = 0;

pub struct Transitional {
    model: Model,
    /// One more than each bigram's index in `model.bigrams`.
    bigram_numbers: PairCache<u32>,
    /// Each bigram's dependency.
    dependencies: PairCache<f64>,
}

struct Model {
    dependency: Dependency,
    threshold: Threshold,
    unigrams: Buffer<u32>,
    bigrams: Table<u32>,
    /// No edge precedes the first phrase or follows the last.
    extent: Option<Extent>,
    /// The mean dependency of the bigram types, unless something was learned after it was computed.
    cached_mean: Option<f64>,
}

/// The two ends of the text that has been learned.
#[derive(Clone, Copy)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
struct Extent {
    /// Each is an utterance's number and a phrase's index in it.
    first_phrase: (u64, u32),
    last_phrase: (u64, u32),
    last_symbol: u32,
}

impl Model {
    /// For mutual information this is its exponential, which orders the bigrams in the same way.
    #[inline]
    fn compute_dependency(&self, key: Key) -> f64 {
        let Some(index) = self.bigrams.find(key) else { return 0.0 };
        let [first, second] = key.map(|symbol| f64::from(self.unigrams[symbol as usize]));
        let denominator = match self.dependency {
            Dependency::Forward => first,
            Dependency::Backward => second,
            Dependency::MutualInformation => first * second,
        };
        f64::from(self.bigrams[index]) / denominator
    }

    fn compute_mean(&self) -> f64 {
        let values = self.bigrams.records().iter().map(|&(key, _)| self.compute_dependency(key));
        match self.dependency {
            Dependency::MutualInformation => {
                libm::exp2(values.map(libm::log2).sum::<f64>() / self.bigrams.len() as f64)
            }
            _ => values.sum::<f64>() / self.bigrams.len() as f64,
        }
    }

    /// `has_edges` says whether an edge precedes `units`, and whether one follows. Without it, the outermost gap has
    /// only one neighbor, and so is no local minimum.
    #[inline(always)]
    fn cut_phrase(
        &self,
        units: &[Unit],
        has_edges: [bool; 2],
        output: &mut Output<'_>,
        mut get_dependency: impl FnMut(Key) -> f64,
    ) {
        let get_symbol = |index: usize| units.get(index).map_or(EDGE, |unit| u32::from(unit.symbol) + 1);
        let mut score_gap = |index: usize| get_dependency([get_symbol(index.wrapping_sub(1)), get_symbol(index)]);
        if self.threshold == Threshold::Absolute {
            let mean = self.cached_mean.unwrap_or_else(|| self.compute_mean());
            return write_words(units, output, |index| score_gap(index) <= mean);
        }
        let (mut left, mut center) = (if has_edges[0] { score_gap(0) } else { 0.0 }, score_gap(1));
        let gap_end = units.len() + usize::from(has_edges[1]);
        write_words(units, output, |index| {
            let right = if index + 1 < gap_end { score_gap(index + 1) } else { 0.0 };
            let is_minimum = (center < left) & (center < right);
            (left, center) = (center, right);
            is_minimum
        });
    }
}

impl Learner for Transitional {
    type Scratch = ();

    fn create(setup: &mut Setup<'_>) -> Result<(Self, ())> {
        setup.reserve_max_length(0)?;
        let dependency = *setup.config.tp_dependency.get_or_insert(Dependency::Forward);
        let threshold = *setup.config.tp_threshold.get_or_insert(Threshold::Relative);
        let (bigram_numbers, dependencies) = (PairCache::new(setup.budget)?, PairCache::new(setup.budget)?);
        let (unigrams, bigrams) = (setup.budget.buffer(setup.inventory.capacity() + 1)?, create_table(setup, 1)?);
        let model = Model { dependency, threshold, unigrams, bigrams, extent: None, cached_mean: None };
        Ok((Self { model, bigram_numbers, dependencies }, ()))
    }

    fn create_scratch(&self, _: &mut Budget) -> Fallible<()> {
        Ok(())
    }

    fn learn(&mut self, _: &mut (), input: Input<'_>, _: &mut Output<'_>) -> Result<Outcome> {
        let Self { model: Model { unigrams, bigrams, extent, cached_mean, .. }, bigram_numbers, dependencies } = self;
        if bigrams.count_free() <= input.units.len() {
            return Ok(Outcome::Skipped);
        }
        bigrams.reserve(input.units.len() + 1)?;
        unigrams.grow_to(input.inventory.ranked().len() + 1, 0)?;
        let mut count_bigram = |previous: u32, symbol: u32| {
            unigrams[symbol as usize] = unigrams[symbol as usize].saturating_add(1);
            let key = [previous, symbol];
            // The insertion has been reserved.
            let index = bigram_numbers.get_or_insert_with(key, || bigrams.find_or_insert(key).unwrap_or(0) + 1) - 1;
            bigrams[index] = bigrams[index].saturating_add(1);
            symbol
        };
        let (mut symbols, phrase) =
            (input.units.iter().map(|unit| u32::from(unit.symbol) + 1), (input.id.utterance, input.id.index));
        let first_symbol = match extent {
            Some(extent) => count_bigram(extent.last_symbol, EDGE),
            None => symbols.next().unwrap_or(EDGE),
        };
        let last_symbol = symbols.fold(first_symbol, count_bigram);
        unigrams[first_symbol as usize] = unigrams[first_symbol as usize].saturating_add(extent.is_none().into());
        let first_phrase = extent.map_or(phrase, |extent| extent.first_phrase);
        (*extent, *cached_mean) = (Some(Extent { first_phrase, last_phrase: phrase, last_symbol }), None);
        dependencies.clear();
        Ok(Outcome::Learned)
    }

    fn decode(&self, _: &mut (), input: Input<'_>, output: &mut Output<'_>) -> Result<()> {
        self.model.cut_phrase(input.units, [true; 2], output, |key| self.model.compute_dependency(key));
        Ok(())
    }

    fn revise(&mut self, _: &mut (), input: Input<'_>, output: &mut Output<'_>) -> Result<()> {
        let Self { model, dependencies, .. } = self;
        if model.threshold == Threshold::Absolute && model.cached_mean.is_none() {
            model.cached_mean = Some(model.compute_mean());
        }
        let phrase = (input.id.utterance, input.id.index);
        let has_edges =
            model.extent.map_or([true; 2], |extent| [phrase != extent.first_phrase, phrase != extent.last_phrase]);
        model.cut_phrase(input.units, has_edges, output, |key| {
            dependencies.get_or_insert_with(key, || model.compute_dependency(key))
        });
        Ok(())
    }

    #[cfg(feature = "snapshot")]
    fn save(&self, writer: &mut Writer<'_>) {
        let Model { unigrams, extent, bigrams, .. } = &self.model;
        let length = unigrams.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1);
        writer.write(&(&unigrams[..length], extent, bigrams.records()));
    }

    #[cfg(feature = "snapshot")]
    fn load(&mut self, _: &mut (), _: &crate::Inventory, reader: &mut Reader<'_>) -> Result<()> {
        let model = &mut self.model;
        reader.read_into(&mut model.unigrams)?;
        let is_counted = |symbol: u32| model.unigrams.get(symbol as usize).is_some_and(|&count| count > 0);
        model.extent = reader.read()?;
        reader.read_table(&mut model.bigrams, |key, _| key.into_iter().all(is_counted))?;
        model.cached_mean = Some(model.compute_mean());
        if model.extent.is_none_or(|extent| is_counted(extent.last_symbol)) { Ok(()) } else { Err(make_damage_error()) }
    }
}
