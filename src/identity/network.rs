//! Soft input: confusion networks, and their extraction from the frame posteriors of a CTC model.

use crate::error::{Result, error};
use crate::inventory::{Inventory, Symbol};
use core::ops::Range;

/// The alternative that stands for no symbol: `<eps>` in a confusion network, and the blank of a CTC model.
pub const EPSILON: Symbol = Symbol::MAX;

/// The number of alternatives in a [`CtcSlot`].
pub const CTC_ALTERNATIVES: usize = 5;

/// Checks the posteriors of the slot or frame at `index`.
fn check_posteriors(posteriors: &[f32], unit: &str, index: usize) -> Result<()> {
    if let Some(value) = posteriors.iter().find(|value| !(0.0..f32::INFINITY).contains(value)) {
        let hint = if *value < 0.0 { "; exponentiate log probabilities first" } else { "" };
        Err(error!(Input, "{unit} {index} has the posterior {value}, which is not a finite number from 0 up{hint}"))
    } else if posteriors.iter().all(|&value| value == 0.0) {
        Err(error!(Input, "{unit} {index} is empty: it needs a posterior above 0"))
    } else {
        Ok(())
    }
}

/// The first symbol with the highest posterior, and that posterior.
fn find_best(alternatives: impl Iterator<Item = (Symbol, f32)>) -> (Symbol, f32) {
    alternatives.fold((EPSILON, 0.0), |best, next| if next.1 > best.1 { next } else { best })
}

/// A recognizer's output as a sequence of slots, each with alternative symbols and their posteriors.
///
/// ```
/// use segue::identity::{ConfusionNetwork, EPSILON};
///
/// let network = ConfusionNetwork::new(&[4, 7, 2, EPSILON], &[0.3, 0.7, 0.4, 0.6], &[2, 4])?;
/// assert!(network.one_best().eq([7, EPSILON]));
/// assert!(ConfusionNetwork::new(&[4], &[f32::NAN], &[1]).is_err());
/// # Ok::<(), segue::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ConfusionNetwork<'a> {
    symbols: &'a [Symbol],
    posteriors: &'a [f32],
    slot_ends: &'a [u32],
}

impl<'a> ConfusionNetwork<'a> {
    /// Borrows parallel arrays of alternatives. Slot `i` has those from `slot_ends[i - 1]` (or 0) up to `slot_ends[i]`,
    /// in any order. A posterior of 0 is padding, and each slot's posteriors are normalized.
    ///
    /// # Errors
    /// `Input` if the lengths disagree, a slot is empty, or a posterior is negative, infinite or NaN.
    pub fn new(symbols: &'a [Symbol], posteriors: &'a [f32], slot_ends: &'a [u32]) -> Result<Self> {
        let (symbol_count, posterior_count) = (symbols.len(), posteriors.len());
        if symbol_count != posterior_count {
            return Err(error!(Input, "the network has {symbol_count} symbols, but {posterior_count} posteriors"));
        }
        if !slot_ends.is_sorted() || slot_ends.last().map_or(0, |&end| end as usize) != symbol_count {
            return Err(error!(Input, "slot_ends must ascend to the number of alternatives, {symbol_count}"));
        }
        let network = Self { symbols, posteriors, slot_ends };
        (0..network.len()).try_for_each(|slot| check_posteriors(&posteriors[network.get_range(slot)], "slot", slot))?;
        Ok(network)
    }

    /// The number of slots.
    pub fn len(&self) -> usize {
        self.slot_ends.len()
    }

    /// Whether it has no slots.
    pub fn is_empty(&self) -> bool {
        self.slot_ends.is_empty()
    }

    /// The symbols of all alternatives.
    pub fn symbols(&self) -> &'a [Symbol] {
        self.symbols
    }

    /// The most probable alternative of each slot, which may be [`EPSILON`].
    pub fn one_best(&self) -> impl ExactSizeIterator<Item = Symbol> + DoubleEndedIterator + Clone + use<'a> {
        let network = *self;
        (0..self.len()).map(move |slot| find_best(network.get_alternatives(slot)).0)
    }

    fn get_range(&self, slot: usize) -> Range<usize> {
        slot.checked_sub(1).map_or(0, |previous| self.slot_ends[previous] as usize)..self.slot_ends[slot] as usize
    }

    pub(super) fn sum_posteriors(&self, slot: usize) -> f64 {
        self.posteriors[self.get_range(slot)].iter().copied().map(f64::from).sum()
    }

    /// The alternatives of a slot as they were given, without the padding.
    pub(crate) fn get_alternatives(&self, slot: usize) -> impl Iterator<Item = (Symbol, f32)> + Clone + use<'a> {
        let range = self.get_range(slot);
        let alternatives = self.symbols[range.clone()].iter().copied().zip(self.posteriors[range].iter().copied());
        alternatives.filter(|&(_, posterior)| posterior > 0.0)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Symbols(&'a [Symbol]),
    Network(ConfusionNetwork<'a>),
}

/// What the spans of output words index.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub source: Source<'a>,
    inventory: &'a Inventory,
}

impl<'a> From<(&'a [Symbol], &'a Inventory)> for Input<'a> {
    fn from((symbols, inventory): (&'a [Symbol], &'a Inventory)) -> Self {
        Self { source: Source::Symbols(symbols), inventory }
    }
}

impl<'a> From<(ConfusionNetwork<'a>, &'a Inventory)> for Input<'a> {
    fn from((network, inventory): (ConfusionNetwork<'a>, &'a Inventory)) -> Self {
        Self { source: Source::Network(network), inventory }
    }
}

impl Input<'_> {
    /// `symbol`, or [`EPSILON`] if the inventory has it as a blank.
    #[inline]
    pub fn replace_blank(&self, symbol: Symbol) -> Symbol {
        if self.inventory.is_blank(symbol) { EPSILON } else { symbol }
    }

    #[inline]
    pub fn get_symbol(&self, index: usize) -> Symbol {
        self.replace_blank(match self.source {
            Source::Symbols(symbols) => symbols[index],
            Source::Network(network) => find_best(network.get_alternatives(index)).0,
        })
    }

    /// For a confusion network, the normalized posterior of the best alternative of each slot in `range`.
    pub fn get_best_posteriors(&self, range: Range<usize>) -> impl Iterator<Item = f32> {
        range.map_while(|index| {
            let Source::Network(network) = self.source else { return None };
            Some((f64::from(find_best(network.get_alternatives(index)).1) / network.sum_posteriors(index)) as f32)
        })
    }

    /// The one-best symbols in `range`, without the slots whose best is [`EPSILON`].
    pub fn get_spelling(&self, range: Range<usize>) -> impl Iterator<Item = Symbol> + Clone {
        range.map(|index| self.get_symbol(index)).filter(|&symbol| symbol != EPSILON)
    }
}

/// One symbol of the greedy CTC path, with its alternatives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CtcSlot {
    /// The consecutive frames in which the symbol is the most probable.
    pub frames: Range<u32>,
    /// The most probable symbols in the frame where it peaks, best first, padded with [`EPSILON`].
    pub symbols: [Symbol; CTC_ALTERNATIVES],
    /// Their posteriors, padded with 0.
    pub posteriors: [f32; CTC_ALTERNATIVES],
}

/// The frame posteriors of a CTC model (Graves et al. 2006).
///
/// ```
/// use segue::identity::{CtcFrames, EPSILON};
///
/// let posteriors = [[0.9, 0.1, 0.0], [0.1, 0.6, 0.3], [0.0, 0.8, 0.2], [0.7, 0.3, 0.0], [0.2, 0.8, 0.0]];
/// let slots: Vec<_> = CtcFrames::new(posteriors.as_flattened(), &[EPSILON, 5, 6])?.slots().collect();
/// assert_eq!([&slots[0].frames, &slots[1].frames], [&(1..3), &(4..5)]);
/// assert_eq!((&slots[0].symbols[..2], &slots[0].posteriors[..2]), (&[5, 6][..], &[0.8, 0.2][..]));
/// # Ok::<(), segue::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct CtcFrames<'a> {
    posteriors: &'a [f32],
    columns: &'a [Symbol],
}

impl<'a> CtcFrames<'a> {
    /// Borrows a row-major matrix with a row for each frame. `columns` has the symbol of each column, and
    /// [`EPSILON`] for the blank.
    ///
    /// # Errors
    /// `Input` if `posteriors` is not a whole number of rows, a row is all 0, or a value is negative, infinite or NaN.
    pub fn new(posteriors: &'a [f32], columns: &'a [Symbol]) -> Result<Self> {
        let (length, width) = (posteriors.len(), columns.len());
        if width == 0 || !length.is_multiple_of(width) || u32::try_from(length / width).is_err() {
            return Err(error!(Input, "{length} posteriors do not make up to 2^32 whole frames of {width} columns"));
        }
        posteriors.chunks(width).enumerate().try_for_each(|(index, frame)| check_posteriors(frame, "frame", index))?;
        Ok(Self { posteriors, columns })
    }

    /// The slots of a [`ConfusionNetwork`]: one for each symbol of the greedy path. It allocates nothing.
    pub fn slots(&self) -> impl Iterator<Item = CtcSlot> + Clone + use<'a> {
        let columns = self.columns;
        let rows = self.posteriors.chunks(columns.len()).map(|row| columns.iter().copied().zip(row.iter().copied()));
        let mut frames = rows.zip(0..=u32::MAX).map(|(row, index)| (index, find_best(row.clone()), row)).peekable();
        core::iter::from_fn(move || {
            let (start, (symbol, mut peak), mut peak_row) = frames.find(|(_, best, _)| best.0 != EPSILON)?;
            let mut end = start + 1;
            while let Some((_, (_, posterior), row)) = frames.next_if(|(_, best, _)| best.0 == symbol) {
                end += 1;
                if posterior > peak {
                    (peak, peak_row) = (posterior, row);
                }
            }
            let mut top = [(EPSILON, 0.0); CTC_ALTERNATIVES];
            peak_row.for_each(|alternative| insert_by_posterior(&mut top, alternative));
            Some(CtcSlot { frames: start..end, symbols: top.map(|pair| pair.0), posteriors: top.map(|pair| pair.1) })
        })
    }
}

/// Inserts `alternative` into a list that is sorted by descending posterior, and drops the last item.
pub(super) fn insert_by_posterior<T>(top: &mut [(T, f32)], alternative: (T, f32)) {
    if let Some(index) = top.iter().position(|other| alternative.1 > other.1) {
        top[index..].rotate_right(1);
        top[index] = alternative;
    }
}
