//! DiBS (Daland and Pierrehumbert 2011): cuts a diphone if P(boundary | diphone) is above a threshold.
//!
//! It learns only from segmented phrases, and cuts every diphone that those lack.

use super::pair_cache::PairCache;
use super::word_counts::WordCounts;
use super::{create_table, split_at_boundaries, write_words};
use crate::config::DibsType;
use crate::error::{Result, error};
use crate::learner::{Gap, Input, Learner, Outcome, Output, Setup, Unit, WordVisitor};
#[cfg(feature = "snapshot")]
use crate::persist::{Reader, Writer};
use crate::util::memory::{Budget, Buffer, Fallible};
use crate::util::table::{Key, Table};

/// Counts of gaps: all of them, and those with a boundary.
type GapCounts = [u64; 2];

pub struct Dibs {
    model: Model,
    /// Whether the model cuts each diphone.
    decisions: PairCache<Option<bool>>,
}

struct Model {
    kind: DibsType,
    threshold: f64,
    /// `None` takes the rate of the segmented phrases.
    boundary_probability: Option<f64>,
    diphones: Table<GapCounts>,
    totals: GapCounts,
    /// For each rank, how many phrases (or, for the lexical type, distinct words) it starts and ends.
    edges: Buffer<[u64; 2]>,
    edge_total: u64,
    words: WordCounts,
}

#[inline]
fn get_diphone(units: &[Unit], index: usize) -> Key {
    [units[index - 1].symbol.into(), units[index].symbol.into()]
}

fn increment_count(count: &mut u64) {
    *count = count.saturating_add(1);
}

impl Model {
    fn check_taught(&self, input: Input<'_>) -> Result<()> {
        if self.edge_total == 0 && !input.is_segmented {
            return Err(error!(Config, "dibs learns only from segmented utterances: teach it some first (--teach)"));
        }
        Ok(())
    }

    fn is_boundary(&self, diphone: Key) -> bool {
        self.compute_probability(diphone) > self.threshold
    }

    #[inline]
    fn compute_probability(&self, [before, after]: Key) -> f64 {
        let Some(index) = self.diphones.find([before, after]) else { return 1.0 };
        let ([count, boundaries], [total, total_boundaries]) =
            (self.diphones[index].map(|count| count as f64), self.totals.map(|count| count as f64));
        if self.kind == DibsType::Gold {
            return boundaries / count;
        }
        // Bayes' rule, where the symbols on the two sides of a boundary are independent.
        let get_rate = |rank: u32, side: usize| self.edges[rank as usize][side] as f64 / self.edge_total as f64;
        let prior = self.boundary_probability.unwrap_or(total_boundaries / total);
        (get_rate(before, 1) * prior * get_rate(after, 0) / (count / total)).min(1.0)
    }

    fn count_phrase(&mut self, input: Input<'_>) -> Result<Outcome> {
        let units = input.units;
        if self.diphones.count_free().min(self.words.0.count_free()) < units.len() {
            return Ok(Outcome::Skipped);
        }
        self.diphones.reserve(units.len())?;
        self.words.0.reserve(units.len())?;
        self.edges.grow_to(input.inventory.ranked().len(), [0; 2])?;
        for [before, after] in units.array_windows() {
            let index = self.diphones.find_or_insert([before.symbol.into(), after.symbol.into()])?;
            for counts in [&mut self.diphones[index], &mut self.totals] {
                counts[..=usize::from(after.gap == Gap::Boundary)].iter_mut().for_each(increment_count);
            }
        }
        for word in split_at_boundaries(units) {
            if self.words.add_token(word)? && self.kind == DibsType::Lexical {
                self.count_edges(word);
            }
        }
        if self.kind != DibsType::Lexical {
            self.count_edges(units);
        }
        Ok(Outcome::Learned)
    }

    fn count_edges(&mut self, units: &[Unit]) {
        increment_count(&mut self.edges[usize::from(units[0].symbol)][0]);
        increment_count(&mut self.edges[usize::from(units[units.len() - 1].symbol)][1]);
        increment_count(&mut self.edge_total);
    }
}

impl Learner for Dibs {
    type Scratch = ();

    fn create(setup: &mut Setup<'_>) -> Result<(Self, ())> {
        setup.reserve_max_length(0)?;
        let decisions = PairCache::new(setup.budget)?;
        let model = Model {
            kind: *setup.config.dibs_type.get_or_insert(DibsType::Gold),
            threshold: *setup.config.dibs_threshold.get_or_insert(0.5),
            boundary_probability: setup.config.boundary_probability,
            edges: setup.budget.buffer(setup.inventory.capacity())?,
            diphones: create_table(setup, 2)?,
            words: WordCounts(create_table(setup, 1)?),
            totals: [0; 2],
            edge_total: 0,
        };
        Ok((Self { model, decisions }, ()))
    }

    fn create_scratch(&self, _: &mut Budget) -> Fallible<()> {
        Ok(())
    }

    fn learn(&mut self, _: &mut (), input: Input<'_>, output: &mut Output<'_>) -> Result<Outcome> {
        let Self { model, decisions } = self;
        if input.is_segmented {
            decisions.clear();
            return model.count_phrase(input);
        }
        model.check_taught(input)?;
        write_words(input.units, output, |index| {
            let diphone = get_diphone(input.units, index);
            decisions.get_or_insert_with(diphone, || Some(model.is_boundary(diphone))) == Some(true)
        });
        Ok(Outcome::Learned)
    }

    fn decode(&self, _: &mut (), input: Input<'_>, output: &mut Output<'_>) -> Result<()> {
        self.model.check_taught(input)?;
        write_words(input.units, output, |index| self.model.is_boundary(get_diphone(input.units, index)));
        Ok(())
    }

    fn visit_words(&self, visit: &mut WordVisitor<'_>) -> Fallible<u64> {
        self.model.words.visit_words(visit)
    }

    #[cfg(feature = "snapshot")]
    fn save(&self, writer: &mut Writer<'_>) {
        let Model { totals, edge_total, edges, diphones, words, .. } = &self.model;
        writer.write(&(totals, edge_total, &**edges, diphones.records(), words.0.records()));
    }

    #[cfg(feature = "snapshot")]
    fn load(&mut self, _: &mut (), inventory: &crate::Inventory, reader: &mut Reader<'_>) -> Result<()> {
        let model = &mut self.model;
        (model.totals, model.edge_total) = reader.read()?;
        reader.read_into(&mut model.edges)?;
        reader.read_table(&mut model.diphones, |key, _| key.iter().all(|&rank| (rank as usize) < model.edges.len()))?;
        model.words.load(reader, inventory)
    }
}
