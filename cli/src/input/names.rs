//! The symbols of a corpus, and fast lookups from their names to their numbers.

use std::hint::select_unpredictable;

use anyhow::{Result, ensure};
use hashbrown::HashMap;
use segue::Symbol;
use segue_formats::symbols::Tokenizer;

use crate::text::format_excerpt;

/// No symbol has this number.
const NONE: Symbol = Symbol::MAX;
const UNKNOWN: u32 = 1 << Symbol::BITS;
const MAY_START_FLAG: u32 = UNKNOWN << 1;

/// The maximum length of a name that is looked up as an integer. A longer one leaves a nonzero top byte.
const MAX_PACKED_BYTES: usize = 7;
const CACHE_BITS: u32 = 10;
/// How many bytes of a line are split at a time.
const CHUNK_BYTES: usize = 256;

/// A name in a fixed-size array, so that copying it needs no branch: its bytes, then spaces, and last its length.
pub type PaddedName = [u8; 16];

/// The symbols of a corpus, numbered as they first appear. No name has white space or a NUL in it.
#[derive(Debug)]
pub struct Names {
    /// Each name, and the line that first has it.
    list: Vec<(Box<str>, u64)>,
    /// The number of each one-byte name, with [`UNKNOWN`] or [`MAY_START_FLAG`] above its bits.
    by_byte: [u32; 256],
    /// Names of up to [`MAX_PACKED_BYTES`], as integers.
    short: HashMap<u64, Symbol>,
    long: HashMap<Box<str>, Symbol>,
    /// A direct-mapped cache of `short`.
    cache: Box<[(u64, Symbol); 1 << CACHE_BITS]>,
    /// The scratch space of [`append_known_fields`](Self::append_known_fields).
    fields: Box<[u64; CHUNK_BYTES]>,
    /// The names that are short enough to be padded.
    padded: Vec<PaddedName>,
    /// Whether each name is all digits, and whether any is.
    is_integer: Vec<bool>,
    has_integer: bool,
}

#[inline]
fn pack_byte(prefix: u64, &byte: &u8) -> u64 {
    prefix << 8 | u64::from(byte)
}

#[inline]
fn compute_cache_index(name: u64) -> usize {
    (name.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - CACHE_BITS)) as usize
}

impl Names {
    pub(super) fn new() -> Self {
        Self {
            list: Vec::new(),
            by_byte: [UNKNOWN; 256],
            short: HashMap::new(),
            long: HashMap::new(),
            cache: Box::new([(0, NONE); _]),
            fields: Box::new([0; _]),
            padded: Vec::new(),
            is_integer: Vec::new(),
            has_integer: false,
        }
    }

    /// Each name in the order of their numbers, with the line that first has it.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, u64)> {
        self.list.iter().map(|(name, line)| (&**name, *line))
    }

    /// A symbol's name and first line.
    #[inline]
    pub fn get(&self, symbol: usize) -> (&str, u64) {
        let (name, line) = &self.list[symbol];
        (name, *line)
    }

    /// Each symbol's name, if all are short enough to be padded.
    #[inline]
    pub fn as_padded(&self) -> Option<&[PaddedName]> {
        (self.padded.len() == self.list.len()).then_some(&self.padded)
    }

    /// Whether two consecutive `symbols` have names that are all digits.
    #[inline]
    pub fn has_adjacent_integers(&self, symbols: &[Symbol]) -> bool {
        let is_integer = |symbol: &Symbol| self.is_integer[usize::from(*symbol)];
        self.has_integer && symbols.array_windows().any(|[left, right]| is_integer(left) && is_integer(right))
    }

    #[inline]
    fn find_packed(&self, name: u64) -> Symbol {
        let (cached_name, symbol) = self.cache[compute_cache_index(name)];
        if cached_name == name { symbol } else { self.find_uncached(name) }
    }

    #[cold]
    fn find_uncached(&self, name: u64) -> Symbol {
        self.short.get(&name).copied().unwrap_or(NONE)
    }

    /// The number of a name, which is added if it is new.
    #[inline]
    pub(super) fn intern(&mut self, name: &str, line: u64) -> Result<Symbol> {
        let known = match name.len() {
            ..=MAX_PACKED_BYTES => self.find_packed(name.as_bytes().iter().fold(0, pack_byte)),
            _ => self.long.get(name).copied().unwrap_or(NONE),
        };
        if known == NONE { self.add(name, line) } else { Ok(known) }
    }

    #[cold]
    fn add(&mut self, name: &str, line: u64) -> Result<Symbol> {
        ensure!(
            self.list.len() < NONE.into(),
            "cannot add symbol \"{}\": the limit is {NONE} symbols",
            format_excerpt(name)
        );
        let symbol = self.list.len() as Symbol;
        if let &[byte] = name.as_bytes() {
            self.by_byte[usize::from(byte)] = u32::from(symbol) | if byte == b'(' { MAY_START_FLAG } else { 0 };
        }
        if name.len() <= MAX_PACKED_BYTES {
            let packed = name.as_bytes().iter().fold(0, pack_byte);
            self.short.insert(packed, symbol);
            // Frequent symbols tend to appear first, so they keep their cache entries.
            let entry = &mut self.cache[compute_cache_index(packed)];
            *entry = if entry.1 == NONE { (packed, symbol) } else { *entry };
        } else {
            self.long.insert(name.into(), symbol);
        }
        let mut padded: PaddedName = [b' '; _];
        if let [bytes @ .., _, length] = &mut padded
            && let Some(start) = bytes.get_mut(..name.len())
        {
            start.copy_from_slice(name.as_bytes());
            *length = name.len() as u8;
            self.padded.push(padded);
        }
        self.has_integer |= *self.is_integer.push_mut(segue::notation::is_integer(name));
        self.list.push((name.into(), line));
        Ok(symbol)
    }

    /// The fast path under `--chars`. Returns whether each byte is a known symbol; if not, discard what was appended.
    #[inline]
    pub(super) fn append_known_bytes(&self, text: &str, tokenizer: &Tokenizer, symbols: &mut Vec<Symbol>) -> bool {
        let mut seen = 0;
        symbols.extend(text.as_bytes().iter().map(|&byte| {
            let entry = self.by_byte[usize::from(byte)];
            seen |= entry;
            entry as Symbol
        }));
        seen < UNKNOWN || (seen & UNKNOWN == 0 && !tokenizer.has_language_flag(text))
    }

    /// The same for short, known names with spaces between them. No branch depends on a name's length.
    #[inline]
    pub(super) fn append_known_fields(&mut self, text: &str, symbols: &mut Vec<Symbol>) -> bool {
        let (mut name, mut seen, mut chunks) = (0, 0, text.as_bytes().chunks(CHUNK_BYTES - 1));
        while let Some(chunk) = chunks.next() {
            let (fields, mut count) = (&mut *self.fields, 0);
            for byte in chunk {
                fields[count % CHUNK_BYTES] = name;
                count += usize::from((*byte == b' ') & (name != 0));
                name = select_unpredictable(*byte == b' ', 0, pack_byte(name, byte));
            }
            fields[count % CHUNK_BYTES] = name;
            count += usize::from(chunks.len() == 0 && name != 0);
            symbols.extend(self.fields[..count].iter().map(|&name| {
                let symbol = self.find_packed(name);
                seen |= symbol;
                symbol
            }));
        }
        seen != NONE
    }
}
