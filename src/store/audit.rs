//! Validates, in linear time, a store that was loaded from a file, so that no later operation can panic or loop.

use super::cells::{Region, Store};
use super::list::{self, ITEMS_PER_CHUNK};
use super::records::{
    CELLS_PER_SLOT, Dish, FIRST_SLOT, Free, HEADER, Id, Kind, List, Node, Pair, ROOT, Record, Table, Tagged, Untyped,
    Yield,
};
use super::trie::{self, INDEXED_FLAG, MAX_WORD_LENGTH};
use crate::util::memory::{AllocError, Buffer};

/// Far above the length that a bucket's chain reaches by chance.
const MAX_CHAIN_LENGTH: usize = 256;

#[derive(Clone, Copy, Debug)]
pub enum AuditError {
    /// The invariant that does not hold.
    Invalid(&'static str),
    Allocation,
}

impl From<AllocError> for AuditError {
    fn from(error: AllocError) -> Self {
        if error == AllocError::Limit { Self::Invalid("a count is out of range") } else { Self::Allocation }
    }
}

pub type AuditResult<T = ()> = Result<T, AuditError>;

pub fn ensure(condition: bool, message: &'static str) -> AuditResult {
    if condition { Ok(()) } else { Err(AuditError::Invalid(message)) }
}

/// An audit in progress. The model traverses its analyses and labels, and reports their references and counts.
pub struct Audit<'a> {
    pub store: &'a Store,
    reference_counts: Buffer<u32>,
    /// The counter values that the model has recomputed so far.
    expected_counters: Buffer<u32>,
}

impl<'a> Audit<'a> {
    /// Checks the model-independent invariants. Afterwards every table list and spelling is safe to traverse.
    pub fn new(store: &'a Store, symbol_count: usize) -> AuditResult<Self> {
        let (slots, min_count) = (store.slots(), FIRST_SLOT as usize);
        let is_in_range =
            slots.len() >= min_count && (min_count..=slots.len()).contains(&(store.slot_count() as usize));
        ensure(is_in_range, "the slot count is out of range")?;
        let root = store.get(ROOT).cast::<Untyped>();
        ensure(slots[0] == [0; CELLS_PER_SLOT] && root.owner() | root.key() == 0, "a reserved slot is invalid")?;
        let mut audit = Self {
            store,
            reference_counts: Buffer::filled(store.slot_count() as usize, 0)?,
            expected_counters: Buffer::filled(store.cells(Region::Counters).len(), 0)?,
        };
        audit.check_free_list()?;
        audit.check_trie(symbol_count)?;
        audit.check_index()?;
        audit.check_tables()?;
        Ok(audit)
    }

    pub fn get<R: Tagged>(&self, id: Id<R>) -> AuditResult<Record<'a, R>> {
        let is_in_range = (ROOT.index()..self.store.slot_count()).contains(&id.index());
        ensure(is_in_range && self.store.get(id).is::<R>(), "an id is out of range or has the wrong type")?;
        Ok(self.store.get(id))
    }

    /// The records of type `R`. The nodes include the root.
    pub fn records<R: Tagged + 'a>(&self) -> impl Iterator<Item = Record<'a, R>> + use<'a, R> {
        (R::KIND == Kind::Node).then(|| self.store.get(ROOT).cast()).into_iter().chain(self.store.records())
    }

    pub fn add_references<R: Tagged>(&mut self, id: Id<R>, count: u32) -> AuditResult<Record<'a, R>> {
        let (record, index) = (self.get(id)?, id.index() as usize);
        self.reference_counts[index] = self.reference_counts[index].checked_add(count).ok_or(AllocError::Limit)?;
        Ok(record)
    }

    /// Adds the only reference to an element of a linked list, which rules out cycles.
    pub fn add_unique_reference<R: Tagged>(&mut self, id: Id<R>) -> AuditResult<Record<'a, R>> {
        let record = self.add_references(id, 1)?;
        ensure(self.reference_counts[id.index() as usize] == 1, "a linked list has a cycle or a shared element")?;
        Ok(record)
    }

    /// Checks that each record of type `R` has the `expected` number of references, and resets those counts.
    pub fn check_reference_counts<R: Tagged + 'a>(
        &mut self,
        expected: impl Fn(Record<'a, R>) -> u32,
        message: &'static str,
    ) -> AuditResult {
        self.records::<R>().try_for_each(|record| {
            ensure(core::mem::take(&mut self.reference_counts[record.id.index() as usize]) == expected(record), message)
        })
    }

    /// Adds the only reference to a list, and returns its items.
    pub fn check_list(&mut self, first: Id<List>) -> AuditResult<impl Iterator<Item = u32> + use<'a>> {
        let mut id = first;
        loop {
            let chunk = self.add_unique_reference(id)?;
            let length = chunk.items().len();
            id = chunk.next();
            let is_valid = length == ITEMS_PER_CHUNK || (length > 0 && id.is_nil());
            ensure(is_valid && length as u32 == chunk.payload(), "a list chunk has an invalid length")?;
            if id.is_nil() {
                return Ok(list::iter_items(self.store, first));
            }
        }
    }

    pub fn add_expected_count(&mut self, counter: u32, amount: u32) -> AuditResult {
        if amount > 0 {
            let count = self.expected_counters.get_mut(counter as usize).ok_or(AllocError::Limit)?;
            *count = count.checked_add(amount).ok_or(AllocError::Limit)?;
        }
        Ok(())
    }

    pub fn get_excess(&self, counter: u32) -> u32 {
        self.store.get_counter(counter).saturating_sub(*self.expected_counters.get(counter as usize).unwrap_or(&0))
    }

    /// Accepts and returns the excess of `counter`. Evicted utterances stay counted, but cannot be recounted.
    pub fn accept_excess(&mut self, counter: u32) -> AuditResult<u32> {
        let excess = self.get_excess(counter);
        self.add_expected_count(counter, excess).map(|()| excess)
    }

    pub fn check_hyperparameter(&mut self, counter: u32, range: impl core::ops::RangeBounds<f64>) -> AuditResult {
        ensure(range.contains(&self.store.get_f64(counter)), "a hyperparameter is out of range")?;
        (counter..counter + 2).try_for_each(|counter| self.accept_excess(counter).map(drop))
    }

    /// Checks that the model has accounted for every list, customer and counter.
    pub fn finish(mut self) -> AuditResult {
        self.check_reference_counts::<List>(|_| 1, "a list is unreferenced")?;
        self.check_reference_counts::<Table>(|table| table.size() - table.retired_count(), "a table size is wrong")?;
        ensure(*self.expected_counters == *self.store.cells(Region::Counters), "a counter differs from its recount")
    }

    fn iter_untyped(&self) -> impl Iterator<Item = Record<'a, Untyped>> + Clone + use<'a> {
        let store = self.store;
        (FIRST_SLOT..store.slot_count()).map(|index| store.get(Id::new(index)))
    }

    fn check_free_list(&mut self) -> AuditResult {
        let has_valid_tag = |record: Record<'_, Untyped>| record.key() - record.payload() <= Kind::Free.make_key(0);
        ensure(self.iter_untyped().all(has_valid_tag), "a slot has an unknown type tag")?;
        let header = self.store.get(HEADER);
        let (mut id, mut count) = (header.first_free(), 0);
        while !id.is_nil() {
            (id, count) = (self.add_unique_reference::<Free>(id.cast())?.cast::<Untyped>().next(), count + 1);
        }
        ensure(count == header.free_count(), "the free slot count is wrong")?;
        self.check_reference_counts::<Free>(|_| 1, "a free slot is not in the free list")
    }

    fn check_trie(&mut self, symbol_count: usize) -> AuditResult {
        for node in self.store.records::<Node>() {
            ensure(trie::is_referenced(node), "a trie node is unreferenced")?;
            if node.parent().is_nil() {
                continue;
            }
            ensure((node.payload() as usize) < symbol_count, "a trie node has an unknown symbol")?;
            let is_reachable = match self.add_references(node.parent(), 1)?.children() {
                only_child @ ..INDEXED_FLAG => only_child == node.id.index() && node.cast::<Untyped>().next().is_nil(),
                bits => bits & trie::get_filter_bit(node.payload() as u16) != 0,
            };
            ensure(is_reachable, "a trie node is unreachable from its parent")?;
            let (mut ancestor, mut depth) = (node.parent(), 1);
            while ancestor != ROOT {
                (ancestor, depth) = (self.get(ancestor)?.parent(), depth + 1);
                ensure(depth <= MAX_WORD_LENGTH, "the trie is too deep")?;
            }
        }
        let count_children = |node: Record<'_, Node>| match node.children() {
            only_child @ ..INDEXED_FLAG => only_child.min(1),
            // An indexed node has at least one child.
            bits => Some(bits & 0xFFFF).filter(|&count| count > 0).unwrap_or(u32::MAX),
        };
        self.check_reference_counts(count_children, "a trie node's child count is wrong")
    }

    /// Checks that the bucket chains hold as many records as belong in the index, and that a lookup finds each.
    fn check_index(&self) -> AuditResult {
        let (store, header) = (self.store, self.store.get(HEADER));
        let (buckets, bucket_count) = (store.cells(Region::Buckets), header.bucket_count() as usize);
        ensure((2..=buckets.len()).contains(&bucket_count), "the bucket count is out of range")?;
        let (heads, unused) = buckets.split_at(bucket_count);
        let mut chained_count = 0;
        for &head in heads {
            let (mut id, limit) = (Id::<Untyped>::new(head), chained_count + MAX_CHAIN_LENGTH);
            while !id.is_nil() {
                let is_in_range = (FIRST_SLOT..store.slot_count()).contains(&id.index());
                ensure(chained_count < limit && is_in_range, "a bucket chain is invalid")?;
                (id, chained_count) = (store.get(id).next(), chained_count + 1);
            }
        }
        // The index holds every pair, and every child of an indexed node.
        let has_siblings = |node: Record<'_, Node>| store.get(node.parent()).children() >= INDEXED_FLAG;
        let is_indexed = |slot: &Record<'_, _>| slot.is::<Pair>() || (slot.is::<Node>() && has_siblings(slot.cast()));
        let (index, mut indexed) = (store.index(), self.iter_untyped().filter(is_indexed));
        let is_valid = unused.iter().all(|&head| head == 0)
            && [indexed.clone().count(), header.indexed_count() as usize] == [chained_count; 2]
            && indexed.all(|record| index.find_key(record.owner(), record.key()) == record.id);
        ensure(is_valid, "the hash index does not match the records")
    }

    fn check_tables(&mut self) -> AuditResult {
        const BROKEN_LIST: &str = "a dish's table list is invalid";
        let (mut total_customers, mut total_retired) = (0, 0);
        let records =
            self.iter_untyped().filter(|record| record.is::<Node>() || record.is::<Pair>() || record.is::<Yield>());
        for dish in records.map(Record::cast::<Dish>).chain([self.store.get(ROOT).cast()]) {
            let (mut id, mut customer_count) = (dish.first_table(), 0);
            for _ in 0..dish.table_count() {
                let table = self.add_unique_reference(id)?;
                ensure(table.dish() == dish.id && self.get(table.next())?.previous() == id, BROKEN_LIST)?;
                ensure(table.size() >= table.retired_count().max(1), "a table size is wrong")?;
                customer_count += u64::from(table.size());
                total_retired += u64::from(table.retired_count());
                id = table.next();
            }
            ensure(id == dish.first_table() && id.is_nil() == (dish.table_count() == 0), BROKEN_LIST)?;
            ensure(customer_count == u64::from(dish.customer_count()), "a dish's customer count is wrong")?;
            total_customers += customer_count;
        }
        ensure(total_retired == u64::from(self.store.get(HEADER).retired_count()), "the retired count is wrong")?;
        ensure(total_customers < 3 << 30, "a count is out of range")?;
        self.check_reference_counts::<Table>(|_| 1, "a table belongs to no dish")
    }
}
