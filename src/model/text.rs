//! The models' input and output types.

use crate::inventory::alphabet::Alphabet;

/// The constraint on the gap before a symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
#[repr(u16)]
pub enum Gap {
    #[default]
    Unknown,
    Boundary,
    NoBoundary,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct Unit {
    /// The symbol's rank.
    pub symbol: u16,
    pub gap: Gap,
}

/// What a segmentation has after a symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub enum Cut {
    #[default]
    None,
    Word,
    /// The end of a word whose final symbol was not pronounced.
    Deletion,
}

impl Cut {
    /// Indexed by discriminant.
    pub const ALL: [Self; 3] = [Self::None, Self::Word, Self::Deletion];

    pub fn ends_word(self) -> bool {
        self != Self::None
    }

    pub fn after_word(deleted: bool) -> Self {
        if deleted { Self::Deletion } else { Self::Word }
    }
}

pub fn get_symbols(units: &[Unit]) -> impl ExactSizeIterator<Item = u16> {
    units.iter().map(|unit| unit.symbol)
}

pub fn has_known_gaps(units: &[Unit]) -> bool {
    units[1..].iter().any(|unit| unit.gap != Gap::Unknown)
}

#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    /// Never empty. The gap before the first is unknown.
    pub units: &'a [Unit],
    pub alphabet: &'a Alphabet,
}

impl<'a> Text<'a> {
    pub fn len(&self) -> usize {
        self.units.len()
    }

    /// The gap before `position`, which may be the end.
    pub fn gap(&self, position: usize) -> Gap {
        self.units.get(position).map_or(Gap::Unknown, |unit| unit.gap)
    }

    pub fn symbols(&self, start: usize, end: usize) -> impl Iterator<Item = u16> + use<'a> {
        get_symbols(&self.units[start..end])
    }
}
