//! The utterances that a learner may still revise.

use crate::inventory::Alphabet;
use crate::model::{Text, Unit};
use crate::store::{HEADER, Id, List, Region, Store};
use crate::util::{Budget, Buffer, Fallible};

/// A limit on symbols implies one on utterances, at this many symbols each.
const SYMBOLS_PER_UTTERANCE: usize = 4;
/// Includes 50% slack, so that removed entries are reclaimed in batches.
const BYTES_PER_SYMBOL: u64 = 3 * (size_of::<Unit>() + size_of::<Entry>() / SYMBOLS_PER_UTTERANCE) as u64 / 2;

#[derive(Clone, Copy, Debug)]
struct Entry {
    /// The caller's id, which must increase.
    id: u64,
    /// The position of its first symbol in the stream.
    start: u64,
}

/// Utterances are indexed from the start of the stream.
pub struct History {
    entries: Buffer<Entry>,
    units: Buffer<Unit>,
    /// The index of `entries[0]`, and the position of `units[0]`.
    base: (u64, u64),
    /// Increasing it removes the utterances before it.
    pub first: u64,
    max_utterances: usize,
    max_symbols: usize,
}

impl History {
    /// A history of up to `utterances`, or as many as fit in `bytes`.
    pub fn new(utterances: usize, bytes: u64, max_length: usize, budget: &mut Budget) -> Fallible<Self> {
        let max_symbols = (bytes / BYTES_PER_SYMBOL).min(1 << 29) as usize;
        let max_symbols = max_symbols.min(utterances.saturating_mul(max_length));
        let max_utterances = utterances.min(max_symbols / SYMBOLS_PER_UTTERANCE.min(max_length)).max(1);
        Ok(Self {
            entries: budget.buffer(max_utterances + max_utterances / 2 + 2)?,
            units: budget.buffer(max_symbols + max_symbols / 2 + max_length)?,
            base: (0, 0),
            first: 0,
            max_utterances,
            max_symbols,
        })
    }

    /// The number of analyses that a store must hold: the newest is added before the oldest is evicted.
    pub fn window_size(&self) -> usize {
        self.max_utterances + 1
    }

    /// The cell of a store's window that holds an utterance's analysis.
    fn get_window_index(&self, index: u64) -> u32 {
        let window_size = self.window_size() as u64;
        (if index < window_size { index } else { index % window_size }) as u32
    }

    /// `None` if `store` has not learned utterance `index`, or has evicted it.
    pub fn get_analysis(&self, store: &Store, index: u64) -> Option<Id<List>> {
        Some(Id::new(store.read_cell(Region::Window, self.get_window_index(index)))).filter(|id| !id.is_nil())
    }

    pub fn set_analysis(&self, store: &mut Store, index: u64, analysis: Id<List>) -> Fallible {
        store.write_cell(Region::Window, self.get_window_index(index), analysis.index())
    }

    /// The first utterance that `store` has not evicted. At the memory limit it is later than the history's first.
    pub fn get_oldest_index(&self, store: &Store) -> u64 {
        self.first + u64::from(store.get(HEADER).evicted_count().wrapping_sub(self.first as u32))
    }

    /// The index of the next utterance.
    pub fn end(&self) -> u64 {
        self.base.0 + self.entries.len() as u64
    }

    /// The stream position of utterance `index`, which may be [`end`](Self::end).
    pub fn get_start(&self, index: u64) -> u64 {
        let entry = self.entries.get((index - self.base.0) as usize);
        entry.map_or(self.base.1 + self.units.len() as u64, |entry| entry.start)
    }

    pub fn get_units(&self, index: u64) -> &[Unit] {
        &self.units[(self.get_start(index) - self.base.1) as usize..(self.get_start(index + 1) - self.base.1) as usize]
    }

    pub fn get_text<'a>(&'a self, index: u64, alphabet: &'a Alphabet) -> Text<'a> {
        Text { units: self.get_units(index), alphabet }
    }

    fn retained_entries(&self) -> &[Entry] {
        &self.entries[(self.first - self.base.0) as usize..]
    }

    pub fn find_by_id(&self, id: u64) -> Option<u64> {
        let offset = self.retained_entries().binary_search_by_key(&id, |entry| entry.id).ok()?;
        Some(self.first + offset as u64)
    }

    pub fn find_by_position(&self, position: u64) -> u64 {
        self.first + self.retained_entries().partition_point(|entry| entry.start <= position) as u64 - 1
    }

    /// Ensures that [`push`](Self::push) cannot fail.
    pub fn reserve(&mut self, length: usize) -> Fallible {
        // The space of removed utterances is reused if they are many, or if `length` more symbols would not fit.
        let removed = ((self.first - self.base.0) as usize, (self.get_start(self.first) - self.base.1) as usize);
        let is_full = self.entries.len() == self.entries.limit() || self.units.len() + length > self.units.limit();
        if is_full || 2 * removed.0 > self.entries.len() + 64 {
            self.base = (self.first, self.get_start(self.first));
            self.entries.drop_front(removed.0);
            self.units.drop_front(removed.1);
        }
        self.entries.reserve(1)?;
        self.units.reserve(length)
    }

    pub fn push(&mut self, id: u64, units: &[Unit]) -> Fallible {
        self.entries.push(Entry { id, start: self.base.1 + self.units.len() as u64 })?;
        self.units.extend(units)
    }

    /// The first utterance that would stay within the limits, after adding one of `added_length` symbols, if nonzero.
    pub fn find_first_retained(&self, added_length: usize) -> u64 {
        let symbols = self.get_start(self.end()) + added_length as u64;
        let mut first =
            self.first.max((self.end() + u64::from(added_length > 0)).saturating_sub(self.max_utterances as u64));
        while first < self.end() && symbols - self.get_start(first) > self.max_symbols as u64 {
            first += 1;
        }
        first
    }

    /// A quick, conservative test of whether any utterance must be removed.
    pub fn may_exceed_limits(&self) -> bool {
        self.entries.len() > self.max_utterances || self.units.len() > self.max_symbols
    }

    pub fn get_id(&self, index: u64) -> u64 {
        self.entries[(index - self.base.0) as usize].id
    }

    /// Makes an empty history start at utterance `index` and stream `position`.
    pub fn set_origin(&mut self, index: u64, position: u64) {
        (self.base, self.first) = ((index, position), index);
    }
}
