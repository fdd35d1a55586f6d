//! The record types, with a typed id and typed fields for each.
//!
//! Snapshots contain these cells, so the field indices and the order of [`Kind`] are part of the file format.

use core::marker::PhantomData;

pub const CELLS_PER_SLOT: usize = 8;
/// The storage of one record. All records have the same size, so a freed slot fits any allocation.
pub type Slot = [u32; CELLS_PER_SLOT];

/// The id of the slot that holds a record of type `R`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Id<R>(u32, PhantomData<R>);

impl<R> Id<R> {
    /// The null id. Every field of its record reads as zero.
    pub const NIL: Self = Self::new(0);

    pub const fn new(index: u32) -> Self {
        Self(index, PhantomData)
    }

    pub const fn index(self) -> u32 {
        self.0
    }

    pub const fn is_nil(&self) -> bool {
        self.0 == 0
    }

    pub const fn cast<T>(self) -> Id<T> {
        Id::new(self.0)
    }
}

impl<R> From<u32> for Id<R> {
    fn from(index: u32) -> Self {
        Self::new(index)
    }
}

impl<R> From<Id<R>> for u32 {
    fn from(id: Id<R>) -> Self {
        id.0
    }
}

pub const HEADER: Id<Header> = Id::new(1);
/// The root of the trie, which spells the empty string.
pub const ROOT: Id<Node> = Id::new(2);
pub const FIRST_SLOT: u32 = 3;

#[derive(Clone, Copy, Debug)]
pub struct Record<'a, R> {
    pub id: Id<R>,
    pub(super) cells: &'a Slot,
}

/// The cell index of a field of type `V` in a record of type `R`.
pub struct Field<R, V>(pub(super) usize, PhantomData<(R, V)>);

const KIND_SHIFT: u32 = 29;

/// The type tag in the top bits of a record's key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Node,
    Pair,
    Yield,
    Table,
    List,
    Free,
}

impl Kind {
    pub const fn make_key(self, payload: u32) -> u32 {
        (self as u32) << KIND_SHIFT | payload
    }
}

pub trait Tagged: Copy {
    const KIND: Kind;
}

/// Defines each record type, with a getter and a [`Field`] constant for each `index => getter, CONSTANT: type`.
macro_rules! define_records {
    ($($(#[$doc:meta])* $record:ident $(= $kind:path)? {
        $($(#[$field_doc:meta])* $index:literal => $getter:ident, $constant:ident: $value:ty;)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $record;

        $(impl Tagged for $record { const KIND: Kind = $kind; })?

        #[allow(dead_code, reason = "not every field is written")]
        impl $record {
            $(pub const $constant: Field<Self, $value> = Field($index, PhantomData);)*
        }

        #[allow(dead_code, reason = "not every field is read in every feature set")]
        impl Record<'_, $record> {
            $($(#[$field_doc])* #[inline(always)] pub fn $getter(self) -> $value { self.cells[$index].into() })*
        }
    )*};
}

define_records! {
    /// The fields that the hash index and the free list use, in a record of any type.
    Untyped {
        0 => owner, OWNER: u32;
        /// The [`Kind`] tag, and a payload that distinguishes the record from others with the same owner.
        1 => key, KEY: u32;
        /// The next record in the same hash bucket or in the free list.
        2 => next, NEXT: Id<Untyped>;
    }
    Header {
        /// One past the highest slot that is allocated or in the free list.
        0 => slot_count, SLOT_COUNT: u32;
        1 => bucket_count, BUCKET_COUNT: u32;
        2 => first_free, FIRST_FREE: Id<Untyped>;
        3 => free_count, FREE_COUNT: u32;
        /// The slot at which the next eviction scan starts.
        4 => eviction_cursor, EVICTION_CURSOR: u32;
        /// The sum of all tables' retired customers.
        5 => retired_count, RETIRED_COUNT: u32;
        /// The number of utterances evicted from the window, modulo 2^32.
        6 => evicted_count, EVICTED_COUNT: u32;
        7 => indexed_count, INDEXED_COUNT: u32;
    }
    /// The restaurant fields that a [`Node`], a [`Pair`] and a [`Yield`] have in common.
    Dish {
        3 => customer_count, CUSTOMER_COUNT: u32;
        4 => table_count, TABLE_COUNT: u32;
        5 => first_table, FIRST_TABLE: Id<Table>;
    }
    /// A trie node, keyed by its last symbol. In a Markov model it is also its word's dish in the shared restaurant.
    Node = Kind::Node {
        /// Nil for the root, and for a spelling that is too long to store.
        0 => parent, PARENT: Id<Node>;
        3 => customer_count, CUSTOMER_COUNT: u32;
        4 => table_count, TABLE_COUNT: u32;
        /// Nil, the only child's id, or the encoding that the trie module describes.
        6 => children, CHILDREN: u32;
        /// Bigram model: the number of customers in this word's own restaurant.
        7 => follower_count, FOLLOWER_COUNT: u32;
        /// Grammar: the head of the linked list of yields with this spelling.
        7 => first_yield, FIRST_YIELD: Id<Yield>;
    }
    /// A bigram, keyed by its second word: a dish in the restaurant of its first word.
    Pair = Kind::Pair {
        0 => context, CONTEXT: Id<Node>;
        3 => customer_count, CUSTOMER_COUNT: u32;
    }
    /// A yield of an adapted category, keyed by the category: a dish in that category's restaurant.
    Yield = Kind::Yield {
        0 => node, NODE: Id<Node>;
        2 => next, NEXT: Id<Yield>;
        3 => customer_count, CUSTOMER_COUNT: u32;
        4 => table_count, TABLE_COUNT: u32;
        6 => length, LENGTH: u32;
    }
    /// A restaurant table. The type of its dish and its label depends on the restaurant.
    Table = Kind::Table {
        0 => dish, DISH: Id<Dish>;
        2 => next, NEXT: Id<Table>;
        3 => size, SIZE: u32;
        /// The customers that no analysis or label refers to. Only these can be evicted.
        4 => retired_count, RETIRED_COUNT: u32;
        5 => previous, PREVIOUS: Id<Table>;
        /// Bigram model: the label, which is a table of the shared restaurant.
        6 => shared_table, SHARED_TABLE: Id<Table>;
        /// Grammar: the label, which is a derivation of the yield.
        6 => label, LABEL: Id<List>;
        /// Markov models: the length of the word's underlying form.
        7 => word_length, WORD_LENGTH: u32;
        /// Grammar: the category in the low half, and flags in the high half.
        7 => category_bits, CATEGORY_BITS: u32;
    }
    /// A chunk of a linked list, keyed by its item count. The items follow the key.
    List = Kind::List {
        0 => next, NEXT: Id<List>;
    }
    Free = Kind::Free {}
}

impl<'a, R> Record<'a, R> {
    pub fn cast<T>(self) -> Record<'a, T> {
        Record { id: self.id.cast(), cells: self.cells }
    }

    pub fn is<T: Tagged>(self) -> bool {
        self.cells[Untyped::KEY.0] >> KIND_SHIFT == T::KIND as u32
    }

    pub fn payload(self) -> u32 {
        self.cells[Untyped::KEY.0] & ((1 << KIND_SHIFT) - 1)
    }
}

impl Record<'_, Pair> {
    pub fn word(self) -> Id<Node> {
        Id::new(self.payload())
    }
}
