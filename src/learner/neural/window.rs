//! The unit of decoding: a few symbols of one clause, with their left context.

/// The most symbols that are decoded together. It bounds the length of a word and the delay before a word is committed.
pub const WINDOW: usize = 32;
/// The longest n-gram that is counted.
pub const ORDER: usize = 6;
/// The symbols before a window that its n-grams reach.
pub const CONTEXT: usize = ORDER - 1;

/// A boundary probability in 255ths. Statistics are updated from these alone, so that an update can be reversed.
pub type Quantized = u8;

/// Position `p` of the window is at index `CONTEXT + p` of each array.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct Window {
    #[cfg_attr(feature = "snapshot", serde(with = "crate::persist::array"))]
    pub symbols: [u16; CONTEXT + WINDOW],
    /// The probability of a boundary before each symbol, and after the last.
    #[cfg_attr(feature = "snapshot", serde(with = "crate::persist::array"))]
    pub probabilities: [Quantized; CONTEXT + WINDOW + 1],
    /// Bit `p` is set if no word may start at position `p`.
    pub joined: u64,
    /// Bit `p` is set if the symbol at position `p` stands for two units of the text: a symbol and its tone.
    pub fused: u64,
    pub length: u8,
    /// How many symbols of the clause precede the window, saturating.
    pub clause_offset: u8,
    /// Whether the clause continues after the window.
    pub is_open: bool,
    /// The number of the text that it came from, and its offset there. Both wrap.
    pub origin: (u32, u32),
}

impl Window {
    pub const EMPTY: Self = Self {
        symbols: [0; CONTEXT + WINDOW],
        probabilities: [Quantized::MAX; CONTEXT + WINDOW + 1],
        joined: 0,
        fused: 0,
        length: 0,
        clause_offset: 0,
        is_open: false,
        origin: (0, 0),
    };

    #[inline]
    pub fn len(&self) -> usize {
        usize::from(self.length).min(WINDOW)
    }

    /// The symbols without the context.
    #[inline]
    pub fn get_symbols(&self) -> &[u16] {
        &self.symbols[CONTEXT..][..self.len()]
    }

    /// The array index of the first symbol of the context.
    #[inline]
    pub fn get_first_index(&self) -> usize {
        CONTEXT.saturating_sub(usize::from(self.clause_offset))
    }

    #[inline]
    pub fn is_clause_start(&self, index: usize) -> bool {
        index + usize::from(self.clause_offset) == CONTEXT
    }

    #[inline]
    pub fn is_clause_end(&self, index: usize) -> bool {
        !self.is_open && index == CONTEXT + self.len()
    }

    #[inline]
    pub fn is_joined(&self, position: usize) -> bool {
        self.joined >> position & 1 != 0
    }

    /// The units of the text before a position.
    #[inline]
    pub fn count_units(&self, position: usize) -> usize {
        if self.fused == 0 { position } else { position + (self.fused & ((1 << position) - 1)).count_ones() as usize }
    }

    pub fn push(&mut self, symbol: u16, is_joined: bool, is_fused: bool) {
        self.fused |= u64::from(is_fused) << self.length;
        self.joined |= u64::from(is_joined && self.length > 0) << self.length;
        self.symbols[CONTEXT + self.len()] = symbol;
        self.length += 1;
    }

    /// Keeps the first `length` symbols.
    pub fn truncate(&mut self, length: usize) {
        self.length = length as u8;
        self.joined &= (1 << length) - 1;
        self.fused &= (1 << length) - 1;
    }

    /// The empty window that follows this one. It has a context if the clause continues.
    pub fn create_successor(&self) -> Self {
        let mut next = Self::EMPTY;
        if self.is_open {
            next.symbols[..CONTEXT].copy_from_slice(&self.symbols[self.len()..][..CONTEXT]);
            next.probabilities[..=CONTEXT].copy_from_slice(&self.probabilities[self.len()..][..=CONTEXT]);
            next.clause_offset = self.clause_offset.saturating_add(self.length);
        }
        next
    }
}

/// The spans of the words whose ends are the set bits of `ends`.
pub fn list_words(mut ends: u64) -> impl Iterator<Item = (usize, usize)> {
    let mut start = 0;
    core::iter::from_fn(move || {
        let end = (ends != 0).then(|| ends.trailing_zeros() as usize)?;
        ends &= ends - 1;
        Some((core::mem::replace(&mut start, end), end))
    })
}
