//! The steps of a derivation, and their encoding in the store.

use crate::store::{Id, Table, Yield};

/// Where a reused yield is. It only saves a lookup, so all values compare equal.
#[derive(Clone, Copy, Debug)]
pub struct YieldSource(u32);

impl YieldSource {
    pub const UNKNOWN: Self = Self(0);
    const SAME_PATH: u32 = 1 << 31;

    pub fn from_store(id: Id<Yield>) -> Self {
        Self(id.index())
    }

    /// A table that the same path opens at position `start`.
    pub fn from_same_path(start: usize) -> Self {
        Self(start as u32 | Self::SAME_PATH)
    }

    pub fn stored_yield(self) -> Option<Id<Yield>> {
        (self.0 != 0 && self.0 & Self::SAME_PATH == 0).then_some(Id::new(self.0))
    }

    pub fn earlier_start(self) -> Option<usize> {
        (self.0 & Self::SAME_PATH != 0).then_some((self.0 & !Self::SAME_PATH) as usize)
    }
}

impl PartialEq for YieldSource {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u16)]
pub enum Step {
    /// A rule whose parent has other rules too.
    Rule(u32),
    /// A symbol drawn from a class.
    Emit { category: u16, symbol: u16 },
    /// A symbol that a rule names.
    Terminal,
    /// Only on arcs: any terminal in this range of the grammar's listed symbols.
    Listed { start: u32, end: u32 },
    /// A yield from an existing table.
    Reuse { category: u16, length: u32, source: YieldSource },
    /// A new table, whose label is the steps up to the matching `Close`.
    Open { category: u16, length: u32 },
    /// The end of a new table's label.
    Close { category: u16 },
    /// A boundary of a word that is not adapted.
    Cut,
}

impl Step {
    pub fn reads_input(&self) -> bool {
        matches!(self, Self::Emit { .. } | Self::Listed { .. } | Self::Reuse { .. })
    }

    /// The number of symbols that this step of a path reads.
    pub fn input_length(&self) -> usize {
        match *self {
            Self::Emit { .. } | Self::Terminal => 1,
            Self::Reuse { length, .. } => length as usize,
            _ => 0,
        }
    }

    pub fn sort_key(self) -> (u8, u32) {
        match self {
            Self::Emit { category, .. } => (0, category.into()),
            Self::Listed { start, .. } => (1, start),
            Self::Reuse { category, .. } => (2, category.into()),
            Self::Rule(rule) => (3, rule),
            Self::Open { category, .. } => (4, category.into()),
            Self::Close { category } => (5, category.into()),
            Self::Terminal => (6, 0),
            Self::Cut => (7, 0),
        }
    }
}

/// An item of an analysis or a label.
#[derive(Clone, Copy, Debug)]
pub enum Token {
    Table(Id<Table>),
    Step(Step),
}

const TAG_SHIFT: u32 = 29;

impl Token {
    pub fn encode(self) -> u32 {
        match self {
            Self::Table(table) => table.index(),
            Self::Step(Step::Rule(rule)) => 1 << TAG_SHIFT | rule,
            Self::Step(Step::Emit { category, symbol }) => 2 << TAG_SHIFT | (category as u32) << 16 | symbol as u32,
            Self::Step(Step::Terminal) => 3 << TAG_SHIFT,
            // Never stored, but pushed on the token stack while a label is unseated.
            Self::Step(Step::Open { category, .. }) => 5 << TAG_SHIFT | u32::from(category),
            Self::Step(_) => 4 << TAG_SHIFT,
        }
    }

    pub fn decode(cell: u32) -> Self {
        let payload = cell & ((1 << TAG_SHIFT) - 1);
        Self::Step(match cell >> TAG_SHIFT {
            0 => return Self::Table(Id::new(cell)),
            1 => Step::Rule(payload),
            2 => Step::Emit { category: (payload >> 16) as u16, symbol: payload as u16 },
            3 => Step::Terminal,
            5 => Step::Open { category: payload as u16, length: 0 },
            _ => Step::Cut,
        })
    }
}
