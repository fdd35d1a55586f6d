//! The error model (how a true symbol is substituted or deleted, and how often one is inserted), and the symbol bigram
//! model that spells new words.

use crate::inventory::Symbol;
use crate::util::memory::{Budget, Buffer, Fallible};

/// A symbol's number plus 1, or [`EMPTY`].
pub type Class = u8;

/// No symbol: one side of a deletion or an insertion, or the edge of a word.
pub const EMPTY: Class = 0;
/// The weight, in tokens, of the overall error rates in each symbol's own.
const CONFUSION_PRIOR: f32 = 80.0;
/// The prior's weight also grows by this much a token. Otherwise an edit that was missed early would never be learned.
const CONFUSION_SMOOTHING: f32 = 0.3;
/// Counts are halved at this many symbols, so that the model follows a change of recognizer.
const MAX_SYMBOL_COUNT: f32 = (1 << 18) as f32;

/// `None` for a symbol that the matrices have no row for.
#[inline]
pub fn get_class(symbol: Symbol, class_count: usize) -> Option<Class> {
    (usize::from(symbol) + 1 < class_count).then(|| symbol as Class + 1)
}

/// An index into a square matrix that is stored shell by shell, so that more classes only append cells.
#[inline]
fn get_cell_index(row: Class, column: Class) -> usize {
    let (row, column) = (usize::from(row), usize::from(column));
    if row >= column { row * row + column } else { column * column + column + 1 + row }
}

/// An expected count in the error model, and one in the spelling model.
pub type Cell = [f32; 2];
const CONFUSION: usize = 0;
const TRANSITION: usize = 1;

#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct Totals {
    pub observed: f32,
    /// True symbols that were aligned with an observed symbol or a deletion.
    pub aligned: f32,
    pub substituted: f32,
    pub deleted: f32,
    pub inserted: f32,
}

pub struct Channel {
    pub class_count: usize,
    /// For a true and an observed class, and for two consecutive classes in a word type.
    pub cells: Buffer<Cell>,
    /// For each class, the sums of its row of cells.
    pub row_sums: Buffer<Cell>,
    /// For each class, how often it was observed.
    pub frequencies: Buffer<f32>,
    pub totals: Totals,
}

impl Channel {
    /// Takes up to a third of `budget`.
    pub fn new(budget: &mut Budget) -> Fallible<Self> {
        let class_count = (budget.remaining_bytes() / 3 / size_of::<Cell>() as u64).isqrt().clamp(1, 256) as usize;
        let cells = budget.buffer(class_count * class_count)?;
        let (row_sums, frequencies) = (budget.buffer(class_count)?, budget.buffer(class_count)?);
        let mut channel = Self { class_count, cells, row_sums, frequencies, totals: Totals::default() };
        channel.reserve(0).map(|()| channel)
    }

    /// Allocates for an inventory of `symbol_count` symbols.
    pub fn reserve(&mut self, symbol_count: usize) -> Fallible {
        let class_count = self.class_count.min(symbol_count + 1);
        self.cells.grow_to(class_count * class_count, [0.0; 2])?;
        self.row_sums.grow_to(class_count, [0.0; 2])?;
        self.frequencies.grow_to(class_count, 0.0)
    }

    /// A cell's count and its row's sum. A class that was named after the last `reserve` has no counts.
    #[inline]
    fn get_counts(&self, model: usize, row: Class, column: Class) -> (f32, f32) {
        let get_count = |cells: &[Cell], index: usize| cells.get(index).map_or(0.0, |cell| cell[model]);
        (get_count(&self.cells, get_cell_index(row, column)), get_count(&self.row_sums, row.into()))
    }

    fn add_count(&mut self, model: usize, row: Class, column: Class, count: f32) {
        self.cells[get_cell_index(row, column)][model] += count;
        self.row_sums[usize::from(row)][model] += count;
    }

    /// The unigram probability of an observed symbol.
    #[inline]
    pub fn get_frequency(&self, class: Class) -> f32 {
        (self.frequencies.get(usize::from(class)).unwrap_or(&0.0) + 1.0) / (self.totals.observed + 30.0)
    }

    /// The overall rates of substitution, deletion and insertion.
    pub fn get_rates(&self) -> [f32; 3] {
        let Totals { aligned, substituted, deleted, inserted, .. } = self.totals;
        [
            (substituted + 7.0) / (aligned + 100.0),
            (deleted + 4.0) / (aligned + 100.0),
            (inserted + 4.0) / (aligned + 200.0),
        ]
    }

    /// P(`observed` | `truth`), smoothed toward `prior`.
    #[inline]
    pub fn get_confusion(&self, truth: Class, observed: Class, prior: f32) -> f32 {
        let (count, total) = self.get_counts(CONFUSION, truth, observed);
        let prior_weight = CONFUSION_PRIOR + CONFUSION_SMOOTHING * total;
        (count + prior_weight * prior) / (total + prior_weight)
    }

    /// The probability that a new word has this spelling, divided by the unigram probabilities of its symbols.
    pub fn compute_spelling_ratio(&self, spelling: impl Iterator<Item = Class>) -> f64 {
        let mut previous = EMPTY;
        let ratios = spelling.chain([EMPTY]).map(|class| {
            let (count, total) = self.get_counts(TRANSITION, core::mem::replace(&mut previous, class), class);
            f64::from(
                if class == EMPTY { count + 2.0 } else { count / self.get_frequency(class) + 8.0 } / (total + 10.0),
            )
        });
        ratios.product()
    }

    /// Counts one position of an alignment.
    pub fn add_alignment(&mut self, truth: Class, observed: Class, weight: f32) {
        if truth == EMPTY {
            return self.totals.inserted += weight;
        }
        self.add_count(CONFUSION, truth, observed, weight);
        self.totals.aligned += weight;
        if observed == EMPTY {
            self.totals.deleted += weight;
        } else if observed != truth {
            self.totals.substituted += weight;
        }
    }

    /// Counts the symbol bigrams of a word type, which is given backwards.
    pub fn add_type(&mut self, reversed: impl Iterator<Item = Class>, weight: f32) {
        let mut next = EMPTY;
        for class in reversed.chain([EMPTY]) {
            self.add_count(TRANSITION, class, core::mem::replace(&mut next, class), weight);
        }
    }

    pub fn add_observation(&mut self, class: Class) {
        self.frequencies[usize::from(class)] += 1.0;
        self.totals.observed += 1.0;
        if self.totals.observed >= MAX_SYMBOL_COUNT {
            let Totals { observed, aligned, substituted, deleted, inserted } = &mut self.totals;
            let counts =
                self.cells.iter_mut().chain(self.row_sums.iter_mut()).flatten().chain(self.frequencies.iter_mut());
            counts.chain([observed, aligned, substituted, deleted, inserted]).for_each(|count| *count /= 2.0);
        }
    }
}
