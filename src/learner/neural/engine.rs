//! Runs a text through the decoder and the statistics, one piece at a time.

use super::characters::CharacterClass;
use super::decoder::network::Network;
use super::decoder::{Decoder, Mode, Options};
use super::history::{History, HistoryOptions};
use super::pieces::{Lookahead, Text};
use super::statistics::{Source, Statistics, SymbolStatistics, Update};
use super::window::{CONTEXT, Quantized, WINDOW, Window, list_words};
use crate::learner::split_at_boundaries;
use crate::util::memory::{Budget, Fallible};
use core::ops::Range;

/// A part of an answer, in the order of the text.
pub enum Piece<'a> {
    /// A word that is certain, because it was taught or stands alone.
    Word(Range<usize>),
    /// A decoded window that starts at `offset`. It is answered up to the last of `ends`, whose bits are word ends.
    Window { offset: usize, window: &'a Window, decoder: &'a Decoder, ends: u64 },
    /// An earlier window that was decoded again. It is not part of the answer.
    #[cfg_attr(not(feature = "training"), expect(dead_code))]
    Replay { window: &'a Window, decoder: &'a Decoder },
}

/// Fills the decoder's lattice for a window whose matches are current.
pub type Pass = fn(&Engine, &mut Decoder, &mut Window);

pub struct Engine {
    pub network: Network,
    pub options: Options,
    pub statistics: Statistics,
    pub history: History,
    /// The empty window after the last committed one, with its context.
    pub next_window: Window,
}

impl Engine {
    /// It takes all of the budget.
    pub fn new(
        network: Network,
        options: (Options, HistoryOptions),
        max_symbols: usize,
        budget: &mut Budget,
    ) -> Fallible<Self> {
        let history = History::new(options.1, budget)?;
        Ok(Self {
            network,
            options: options.0,
            statistics: Statistics::new(max_symbols, budget)?,
            history,
            next_window: Window::EMPTY,
        })
    }

    /// Gives the next rank to a symbol.
    pub fn add_symbol(&mut self, class: CharacterClass, is_listed_vowel: Option<bool>) -> Fallible {
        let mut symbol = SymbolStatistics::default();
        (symbol.class, symbol.is_listed_vowel) = (class, is_listed_vowel);
        self.statistics.symbols.push(symbol)
    }

    /// Allocates all that learning `length` symbols needs. Nothing else in learning can fail.
    pub fn reserve(&mut self, length: usize) -> Fallible {
        let replay_count = length.saturating_mul(self.history.options.replay_count as usize);
        let replay_count = replay_count.saturating_add(self.history.schedule.pending_replays as usize);
        self.statistics
            .reserve_records(replay_count.saturating_mul(WINDOW).saturating_add(length).saturating_mul(WINDOW))?;
        self.history.reserve(length)
    }

    fn create_first_window(&self, text: &Text<'_>) -> Window {
        if text.is_continued { self.next_window } else { Window::EMPTY }
    }

    /// A text that is read again is revised, because the statistics include it.
    pub fn run_arrival_pass(&self, decoder: &mut Decoder, window: &mut Window) {
        if self.statistics.recent.is_rereading() && self.statistics.knows_ngrams(window, &decoder.matches) {
            self.run_revision_pass(decoder, window);
            self.statistics.trie.find_matches(window, &mut decoder.matches);
        } else {
            decoder.decode_window(&self.network, &self.statistics, self.options, Mode::Arrival, window);
        }
    }

    /// For a window that the statistics include.
    pub fn run_revision_pass(&self, decoder: &mut Decoder, window: &mut Window) {
        self.statistics.trie.remove_unique_matches(window, &mut decoder.matches);
        decoder.decode_window(&self.network, &self.statistics, self.options, Mode::Revision, window);
    }

    /// For a window from before a change of language, of which only the lexicon remains.
    pub fn run_lexicon_pass(&self, decoder: &mut Decoder, window: &mut Window) {
        decoder.decode_by_lexicon(&self.statistics, window);
    }

    /// Decodes the piece at `offset`, and returns its length and, if it is a window, its word ends. `window` must be empty,
    /// and is left with the answered symbols.
    fn decode_piece(
        &self,
        (text, offset, pass): (&Text<'_>, usize, Pass),
        window: &mut Window,
        decoder: &mut Decoder,
        write_piece: &mut dyn FnMut(Piece<'_>),
    ) -> Option<(usize, Option<u64>)> {
        let lookahead = Lookahead::new(&self.statistics, text, offset)?;
        if let Some(length) = lookahead.measure_standalone_token() {
            write_piece(Piece::Word(offset..offset + length));
            *window = Window::EMPTY;
            return Some((length, None));
        }
        lookahead.fill_window(window);
        self.statistics.trie.find_matches(window, &mut decoder.matches);
        pass(self, decoder, window);
        let ends = decoder.select_words(window);
        write_piece(Piece::Window { offset, window, decoder, ends });
        window.truncate(ends.ilog2() as usize);
        Some((window.count_units(window.len()), Some(ends)))
    }

    /// Answers a text, or a prefix of an open one, without learning. Returns the window that follows the answer.
    pub fn decode(
        &self,
        text: &Text<'_>,
        pass: Pass,
        decoder: &mut Decoder,
        write_piece: &mut dyn FnMut(Piece<'_>),
    ) -> Window {
        let (mut window, mut offset) = (self.create_first_window(text), 0);
        while let Some((length, _)) = self.decode_piece((text, offset, pass), &mut window, decoder, write_piece) {
            (window, offset) = (window.create_successor(), offset + length);
        }
        window
    }

    /// Answers and learns a text, or a prefix of an open one. Returns the number of units committed.
    pub fn learn(&mut self, text: &Text<'_>, decoder: &mut Decoder, write_piece: &mut dyn FnMut(Piece<'_>)) -> usize {
        let (mut window, mut offset) = (self.create_first_window(text), 0);
        while offset < text.units.len() {
            // The replays after the last piece are the caller's, which may defer them.
            self.replay_windows(u32::MAX, decoder, write_piece);
            let Some(lookahead) = text.get_lookahead(offset) else { break };
            self.statistics.add_fused_pairs(lookahead);
            window.origin = (self.history.text_count, offset as u32);
            let piece = self.decode_piece((text, offset, Self::run_arrival_pass), &mut window, decoder, write_piece);
            let Some((length, ends)) = piece else { break };
            match ends {
                Some(ends) => self.learn_window(&window, ends, Source::Decoded, decoder),
                None => self.add_standalone_token(text, offset..offset + length),
            }
            self.statistics.count_text_symbols(text, offset..offset + length);
            (window, offset) = (window.create_successor(), offset + length);
        }
        self.next_window = window;
        if !text.is_open {
            self.finish_text();
        }
        offset
    }

    /// Learns a closed text whose known boundaries are its only ones.
    pub fn learn_segmented(
        &mut self,
        text: &Text<'_>,
        source: Source,
        decoder: &mut Decoder,
        write_piece: &mut dyn FnMut(Piece<'_>),
    ) {
        let (mut window, mut ends, mut offset) = (Window::EMPTY, 0, 0);
        for word in split_at_boundaries(text.units) {
            let range = offset..offset + word.len();
            let lookahead = Lookahead::new(&self.statistics, text, offset);
            let is_standalone =
                word.len() > WINDOW || lookahead.is_some_and(|next| next.is_standalone_word(word.len()));
            if is_standalone || window.len() + word.len() > WINDOW {
                window.is_open = !is_standalone;
                self.learn_segmented_window(&mut window, core::mem::take(&mut ends), source, decoder);
                window = window.create_successor();
            }
            if !is_standalone {
                self.statistics.add_fused_pairs(word);
                self.statistics.fuse_units(word).for_each(|(symbol, _, is_fused)| window.push(symbol, false, is_fused));
                ends |= 1 << window.len();
            } else if source == Source::Taught {
                self.add_standalone_token(text, range.clone());
            }
            self.statistics.count_text_symbols(text, range.clone());
            offset = range.end;
            write_piece(Piece::Word(range));
        }
        self.learn_segmented_window(&mut window, ends, source, decoder);
        self.finish_text();
    }

    fn learn_segmented_window(&mut self, window: &mut Window, ends: u64, source: Source, decoder: &mut Decoder) {
        if ends != 0 {
            for (start, end) in list_words(ends) {
                window.probabilities[CONTEXT + start + 1..CONTEXT + end].fill(0);
                window.probabilities[CONTEXT + end] = Quantized::MAX;
            }
            window.origin.0 = self.history.text_count;
            self.statistics.trie.find_matches(window, &mut decoder.matches);
            self.learn_window(window, ends, source, decoder);
        }
    }

    fn learn_window(&mut self, window: &Window, ends: u64, source: Source, decoder: &mut Decoder) {
        match self.statistics.learn_window(window, ends, source, &mut decoder.matches) {
            Update::Scaled => self.history.clear(),
            Update::Counted if source != Source::Taught => self.history.add_window(window),
            _ => {}
        }
        self.statistics.ensure_free_records();
    }

    fn add_standalone_token(&mut self, text: &Text<'_>, range: Range<usize>) {
        self.statistics.add_lexicon_tokens(text.units[range].iter().map(|unit| unit.symbol), 1);
        self.statistics.ensure_free_records();
    }

    fn finish_text(&mut self) {
        self.next_window = Window::EMPTY;
        self.history.finish_text(&mut self.statistics);
    }

    /// Runs up to `max_count` of the pending replays. Each replaces what one window taught by a new decoding of it.
    pub fn replay_windows(&mut self, max_count: u32, decoder: &mut Decoder, observe: &mut dyn FnMut(Piece<'_>)) {
        for _ in 0..max_count.min(self.history.schedule.pending_replays) {
            let History { windows, schedule, .. } = &mut self.history;
            schedule.pending_replays -= 1;
            // Multiples of the golden ratio visit the windows evenly.
            schedule.replay_counter = schedule.replay_counter.wrapping_add(0x9E37_79B9);
            let live = windows.get_mut(schedule.first_index as usize..).unwrap_or_default();
            let index = (u64::from(schedule.replay_counter) * live.len() as u64) >> 32;
            let Some(window) = live.get_mut(index as usize) else { continue };
            let (old, statistics) = (*window, &mut self.statistics);
            statistics.trie.find_matches(window, &mut decoder.matches);
            statistics.count_words(window, -1.0, false, &decoder.matches);
            decoder.decode_window(&self.network, statistics, self.options, Mode::Replay, window);
            observe(Piece::Replay { window, decoder });
            statistics.count_words(window, 1.0, false, &decoder.matches);
            statistics.revise_boundary_rates(&old, window, &decoder.matches);
            statistics.ensure_free_records();
        }
    }
}
