//! Divides a text into windows for the decoder, and tokens that stand alone: punctuation, numbers and foreign words
//! inside another script, and markers at the edges of lines. Each of those ends a clause.
//!
//! A decision depends on at most the next [`WINDOW`] symbols, so a stream is divided exactly as the whole text is.

use super::characters::CharacterClass;
use super::statistics::Statistics;
use super::statistics::tones::get_slot;
use super::statistics::trie::NodeId;
use super::window::{WINDOW, Window};
use crate::model::{Gap, Unit};

#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub units: &'a [Unit],
    /// Whether more symbols follow.
    pub is_open: bool,
    /// Whether it starts where the last open text was committed.
    pub is_continued: bool,
    /// The class of the unit at an index, for a symbol that has no rank.
    pub classify_unranked: &'a dyn Fn(usize) -> CharacterClass,
}

impl<'a> Text<'a> {
    /// The units that decide the piece at `offset`. `None` if the text has ended, or is open and too short to decide on.
    pub fn get_lookahead(&self, offset: usize) -> Option<&'a [Unit]> {
        let units = &self.units[offset..self.units.len().min(offset + WINDOW)];
        (units.len() == WINDOW || !(units.is_empty() || self.is_open)).then_some(units)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Letter,
    /// A token of one symbol.
    Single,
    /// Part of a number or of a foreign word.
    Run,
}

/// The next symbols of a text.
pub struct Lookahead<'a> {
    statistics: &'a Statistics,
    units: &'a [Unit],
    classes: [CharacterClass; WINDOW],
    is_text_start: bool,
    is_text_end: bool,
    is_other_script: bool,
    /// Bit `i` is set if unit `i` is a letter whatever its class, because it is inside a listed or taught word.
    exemptions: u64,
}

impl<'a> Lookahead<'a> {
    pub fn new(statistics: &'a Statistics, text: &Text<'a>, offset: usize) -> Option<Self> {
        let units = text.get_lookahead(offset)?;
        let mut classes = [CharacterClass::Plain; WINDOW];
        for (index, (class, unit)) in classes.iter_mut().zip(units).enumerate() {
            let symbol = statistics.symbols.get(get_slot(unit.symbol));
            *class = symbol.map_or_else(|| (text.classify_unranked)(offset + index), |symbol| symbol.class);
        }
        let other_script_count = classes[..units.len()].iter().filter(|class| class.is_other_script()).count();
        let mut lookahead = Self {
            statistics,
            units,
            classes,
            is_text_start: offset == 0 && !text.is_continued,
            is_text_end: units.len() < WINDOW,
            is_other_script: 8 * other_script_count > units.len() || statistics.stream.other_script_share > 0.3,
            exemptions: 0,
        };
        if statistics.stream.listed_type_count > 0 || statistics.stream.taught_token_count > 0.0 {
            lookahead.exemptions = lookahead.find_exemptions();
        }
        Some(lookahead)
    }

    /// The units of the listed and taught words that would be cut by role, such as an abbreviation with its full stops.
    fn find_exemptions(&self) -> u64 {
        let (trie, mut exemptions) = (&self.statistics.trie, 0);
        let last_cut = (1..self.units.len()).rfind(|&index| self.get_role(index) != self.get_role(index - 1));
        for start in 0..last_cut.unwrap_or(0) {
            let (mut node, mut is_cut) = (NodeId::ROOT, false);
            for (index, unit) in self.units.iter().enumerate().skip(start) {
                node = trie.find_child(node, unit.symbol);
                if node == NodeId::ROOT {
                    break;
                }
                is_cut |= self.get_role(index) != self.get_role(start);
                let word = trie.get_word(node);
                if is_cut && (word.listed_count > 0 || word.taught_count > 0) {
                    exemptions |= (2 << index) - (1 << start);
                }
            }
        }
        exemptions
    }

    #[inline]
    fn is_text_edge(&self, index: usize) -> bool {
        (index == 0 && self.is_text_start) || (index + 1 == self.units.len() && self.is_text_end)
    }

    /// Whether the symbol is at an edge of many texts, beside various symbols, and almost nowhere else.
    fn is_marker(&self, index: usize) -> bool {
        let symbol = self.statistics.get_symbol(self.units[index].symbol);
        symbol.text_edge_count >= 0.9 * symbol.text_count
            && symbol.text_edge_count >= 0.2 * self.statistics.stream.text_count
            && symbol.edge_neighbours.count_ones() >= 5
    }

    /// Whether ASCII punctuation behaves as punctuation and not as a phone: it ends texts, or it is a rare separator.
    fn is_used_as_punctuation(&self, index: usize) -> bool {
        let symbol = self.statistics.get_symbol(self.units[index].symbol);
        let is_rare = 16.0 * symbol.text_count < self.statistics.stream.text_symbol_count + 100.0;
        let is_final = index + 1 == self.units.len() && self.is_text_end;
        2.0 * (symbol.text_edge_count + f32::from(is_final)) > symbol.text_count + 1.0
            || (is_rare && self.classes[index] == CharacterClass::Separator)
    }

    #[inline]
    fn get_role(&self, index: usize) -> Role {
        use CharacterClass::{Digit, Latin, Punctuation, Separator, Sign, Terminator};
        match self.classes[index] {
            _ if self.exemptions >> index & 1 != 0 => Role::Letter,
            Punctuation => Role::Single,
            Latin | Digit if self.is_other_script => Role::Run,
            Sign | Separator | Terminator if self.is_other_script => Role::Single,
            Separator | Terminator if self.is_used_as_punctuation(index) => Role::Single,
            _ if self.is_text_edge(index) && self.is_marker(index) => Role::Single,
            _ => Role::Letter,
        }
    }

    /// Whether the first `length` symbols stand alone if they are a taught word.
    pub fn is_standalone_word(&self, length: usize) -> bool {
        length <= self.units.len() && self.get_role(0) != Role::Letter && self.get_role(length - 1) != Role::Letter
    }

    /// The length of the token that stands alone at the start, if there is one. It leaves a unit of an open text.
    pub fn measure_standalone_token(&self) -> Option<usize> {
        let role = self.get_role(0);
        let is_part = |index: usize| match role {
            // A repeated mark, such as an ellipsis or a double dash, is one token.
            Role::Single => {
                self.classes[0] == CharacterClass::Punctuation && self.units[index].symbol == self.units[0].symbol
            }
            _ => {
                let is_digit = |index: usize| self.classes.get(index) == Some(&CharacterClass::Digit);
                let is_in_number =
                    self.classes[index] == CharacterClass::Separator && is_digit(index - 1) && is_digit(index + 1);
                is_in_number || self.get_role(index) == Role::Run
            }
        };
        let is_end = |&index: &usize| self.units[index].gap == Gap::Boundary || !is_part(index);
        (role != Role::Letter).then(|| (1..self.units.len()).find(is_end).unwrap_or(self.units.len().min(WINDOW - 1)))
    }

    /// Fills an empty window up to the end of the clause.
    pub fn fill_window(&self, window: &mut Window) {
        for (symbol, index, is_fused) in self.statistics.fuse_units(self.units) {
            let unit = self.units[index];
            if index > 0 && (unit.gap == Gap::Boundary || self.get_role(index) != Role::Letter) {
                break;
            }
            let is_joined =
                unit.gap == Gap::NoBoundary || (index > 0 && self.classes[index - 1].joins(self.classes[index]));
            window.push(symbol, is_joined, is_fused);
        }
        window.is_open = window.count_units(window.len()) == WINDOW;
    }
}

impl Statistics {
    /// The share of other scripts around an earlier text. The moving average is about the latest texts, so it counts
    /// as only two letters.
    pub fn estimate_other_script_share(&self, units: &[Unit]) -> f32 {
        let count_units = |is_counted: fn(CharacterClass) -> bool| {
            units.iter().filter(|unit| is_counted(self.get_symbol(unit.symbol).class)).count() as f32
        };
        let other_count = count_units(CharacterClass::counts_as_other_script);
        let latin_count = count_units(|class| matches!(class, CharacterClass::Latin | CharacterClass::Plain));
        (other_count + 2.0 * self.stream.other_script_share) / (other_count + latin_count + 2.0)
    }

    /// Counts the symbols at `range` of a text, for the roles of later ones.
    pub fn count_text_symbols(&mut self, text: &Text<'_>, range: core::ops::Range<usize>) {
        let (units, stream) = (text.units, &mut self.stream);

        for index in range {
            let symbol = &mut self.symbols[get_slot(units[index].symbol)];
            let (is_first, is_last) = (index == 0 && !text.is_continued, index + 1 == units.len() && !text.is_open);
            symbol.text_count += 1.0;
            stream.text_symbol_count += 1.0;
            if is_first || is_last {
                symbol.text_edge_count += 1.0;
                let neighbour = units.get(if is_last { index.wrapping_sub(1) } else { 1 });
                symbol.edge_neighbours |= neighbour.map_or(0, |unit| 1 << (unit.symbol % 32));
                stream.text_count += f32::from(is_last);
            }
            let target = f32::from(symbol.class.counts_as_other_script()).max(1e-6);
            stream.other_script_share +=
                (target - stream.other_script_share) / (stream.text_symbol_count + 4.0).min(128.0);
        }
    }
}
