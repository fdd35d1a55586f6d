//! A word of a path, and its encoding in an analysis.

use crate::store::{Id, List, Node, ROOT, Store, Table, list};

#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub start: u32,
    pub end: u32,
    /// Nil unless the chart found the node.
    pub node: Id<Node>,
    /// The weight of a new table, if the unigram chart computed it, or else zero.
    pub base_weight: f32,
    /// Whether the final symbol of the underlying form was deleted.
    pub deleted: bool,
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        (self.end, self.deleted) == (other.end, other.deleted)
    }
}

impl Word {
    pub fn new(start: usize, end: usize, node: Id<Node>, deleted: bool) -> Self {
        Self { start: start as u32, end: end as u32, node, base_weight: 0.0, deleted }
    }

    pub fn new_edge(length: usize) -> Self {
        Self::new(length, length, ROOT, false)
    }

    /// The word that `seat` encodes, given its `start`. Only the edge gets its node.
    pub fn from_seat(store: &Store, seat: Seat, start: u32) -> Self {
        let (length, deleted) = (store.get(seat.table()).word_length(), seat.is_deleted());
        let node = if length == 0 { ROOT } else { Id::NIL };
        Self { start, end: start + length - u32::from(deleted), node, base_weight: 0.0, deleted }
    }

    pub fn underlying_length(&self) -> usize {
        (self.end - self.start) as usize + usize::from(self.deleted)
    }
}

/// An item of an analysis: a word's table, with the top bit set if its final symbol was deleted.
#[derive(Clone, Copy)]
pub struct Seat(pub u32);

impl Seat {
    pub const DELETED: u32 = 1 << 31;

    pub fn table(self) -> Id<Table> {
        Id::new(self.0 & !Self::DELETED)
    }

    pub fn is_deleted(self) -> bool {
        self.0 & Self::DELETED != 0
    }
}

pub fn iter_seated_words(store: &Store, analysis: Id<List>) -> impl Iterator<Item = (Word, Seat)> {
    list::iter_items(store, analysis).map(Seat).scan(0, |start, seat| {
        let word = Word::from_seat(store, seat, *start);
        *start = word.end;
        Some((word, seat))
    })
}
