//! The default learner: statistics of the stream, and a small network that converts them to word scores.
//!
//! `pieces` divides a text into windows, `decoder` computes each window's distribution over segmentations, and
//! `statistics` learns from that distribution. `engine` runs the three in turn, and this file adapts it to [`Learner`].

mod characters;
mod decoder;
mod engine;
mod history;
mod math;
mod pieces;
mod posterior;
#[cfg(feature = "snapshot")]
mod snapshot;
mod statistics;
#[cfg(feature = "training")]
pub mod training;
mod window;

use super::{Input, Learner, Outcome, Output, Posterior, Properties, Setup, WordVisitor};
use crate::error::Result;
use crate::inventory::Inventory;
use crate::util::memory::{Budget, Buffer, Fallible};
use alloc::boxed::Box;
use characters::CharacterClass;
use decoder::network::{DILATIONS, Network};
use decoder::{Decoder, Options};
use engine::{Engine, Pass, Piece};
use history::HistoryOptions;
use pieces::Text;
use window::{WINDOW, list_words};

/// The effort at which the whole network runs, and nothing is replayed.
const DEFAULT_EFFORT: u32 = DILATIONS.len() as u32 + 1;
const DEFAULT_WINDOW: u32 = 1000;
/// Nothing here grows with an input's length. This only keeps the default `max-utterance`, and the segmenter's buffers
/// for it, to a few percent of the memory limit.
const NOMINAL_BYTES_PER_SYMBOL: usize = 130;

pub struct Neural {
    engine: Engine,
    is_deferred: bool,
}

/// Calls `function` with the text of an input.
fn with_text<T>(input: Input<'_>, function: impl FnOnce(&Text<'_>) -> T) -> T {
    let Input { units, symbols, inventory, is_open, is_continued, .. } = input;
    let classify_unranked = &|index: usize| {
        let symbol = symbols.get(index).filter(|_| symbols.len() == units.len());
        symbol.and_then(|&symbol| inventory.name(symbol)).map_or(CharacterClass::Plain, CharacterClass::from_name)
    };
    function(&Text { units, is_open, is_continued, classify_unranked })
}

fn write_piece(piece: Piece<'_>, output: &mut Output<'_>) {
    match piece {
        Piece::Word(span) => {
            output.boundaries_mut()[span.start] = 1.0;
            output.push_word(span.end, Some(1.0));
        }
        Piece::Window { offset, window, decoder, ends } => {
            let boundaries = &mut output.boundaries_mut()[offset..];
            decoder.visit_boundaries(window, ends, |index, probability| boundaries[index] = probability);
            for (start, end) in list_words(ends) {
                output.push_word(offset + window.count_units(end), Some(decoder.get_confidence(window, start, end)));
            }
        }
        Piece::Replay { .. } => {}
    }
}

impl Neural {
    /// Allocates for learning `length` symbols, and adds the symbols that were ranked since the last call.
    fn prepare_learning(&mut self, inventory: &Inventory, length: usize) -> Fallible {
        let new_symbols = inventory.ranked().get(self.engine.statistics.count_ranks()..).unwrap_or_default();
        self.engine.reserve(length)?;
        self.engine.statistics.symbols.reserve(new_symbols.len())?;
        new_symbols.iter().try_for_each(|&symbol| {
            let class = CharacterClass::from_name(inventory.name(symbol).unwrap_or_default());
            self.engine.add_symbol(class, inventory.knows_vowels().then(|| inventory.is_vowel(symbol)))
        })
    }

    fn decode_input(&self, decoder: &mut Decoder, input: Input<'_>, pass: Pass, output: &mut Output<'_>) {
        if input.is_segmented {
            let mut start = 0;
            for word in super::split_at_boundaries(input.units) {
                write_piece(Piece::Word(start..start + word.len()), output);
                start += word.len();
            }
        } else {
            with_text(input, |text| self.engine.decode(text, pass, decoder, &mut |piece| write_piece(piece, output)));
        }
    }
}

impl Learner for Neural {
    type Scratch = Box<Decoder>;

    fn create(setup: &mut Setup<'_>) -> Result<(Self, Self::Scratch)> {
        setup.reserve_max_length(NOMINAL_BYTES_PER_SYMBOL)?;
        let config = &mut *setup.config;
        let (effort, word_length) =
            (*config.effort.get_or_insert(DEFAULT_EFFORT), *config.word_length.get_or_insert(1.0));
        let options = Options {
            depth: effort.min(DEFAULT_EFFORT) as usize - 1,
            boundary_bias: -math::to_float(math::log2(word_length as f32)),
        };
        let history = HistoryOptions {
            replay_count: config.rejuvenate.get_or_insert(0).saturating_add(effort.saturating_sub(DEFAULT_EFFORT)),
            max_texts: config.forget_after.unwrap_or_else(|| *config.window.get_or_insert(DEFAULT_WINDOW)),
            forget_after: config.forget_after,
        };
        let network = config.weights.as_deref().map_or(Ok(Network::default()), Network::from_bytes)?;
        let decoder = Decoder::create(setup.budget)?;
        let engine = Engine::new(network, (options, history), setup.inventory.capacity(), setup.budget)?;
        Ok((Self { engine, is_deferred: config.defer == Some(true) }, decoder))
    }

    fn create_scratch(&self, budget: &mut Budget) -> Fallible<Self::Scratch> {
        Decoder::create(budget)
    }

    fn get_properties(&self) -> Properties {
        Properties { has_confidence: true, is_streaming: true }
    }

    fn learn(&mut self, decoder: &mut Self::Scratch, input: Input<'_>, output: &mut Output<'_>) -> Result<Outcome> {
        if input.is_open && (input.is_segmented || input.units.len() < WINDOW) {
            return Ok(Outcome::Learned);
        }
        self.prepare_learning(input.inventory, input.units.len())?;
        self.engine.statistics.utterance = input.id.utterance;
        if !input.is_continued {
            self.engine.history.schedule.pending_replays = 0;
        }
        let write = &mut |piece: Piece<'_>| write_piece(piece, output);
        with_text(input, |text| match input.is_segmented {
            true => self.engine.learn_segmented(text, statistics::Source::Taught, decoder, write),
            false => _ = self.engine.learn(text, decoder, write),
        });
        if !self.is_deferred {
            self.engine.replay_windows(u32::MAX, decoder, write);
        }
        Ok(Outcome::Learned)
    }

    fn decode(&self, decoder: &mut Self::Scratch, input: Input<'_>, output: &mut Output<'_>) -> Result<()> {
        self.decode_input(decoder, input, Engine::run_arrival_pass, output);
        Ok(())
    }

    fn decode_live(&mut self, decoder: &mut Self::Scratch, input: Input<'_>, output: &mut Output<'_>) -> Result<()> {
        let write = &mut |piece: Piece<'_>| write_piece(piece, output);
        self.engine.next_window =
            with_text(input, |text| self.engine.decode(text, Engine::run_arrival_pass, decoder, write));
        Ok(())
    }

    fn revise(&mut self, decoder: &mut Self::Scratch, input: Input<'_>, output: &mut Output<'_>) -> Result<()> {
        let is_counted = input.id.utterance >= self.engine.statistics.stream.first_counted_utterance;
        let pass = if is_counted { Engine::run_revision_pass } else { Engine::run_lexicon_pass };
        let text_share = self.engine.statistics.estimate_other_script_share(input.units);
        let latest_share = core::mem::replace(&mut self.engine.statistics.stream.other_script_share, text_share);
        self.decode_input(decoder, input, pass, output);
        self.engine.statistics.stream.other_script_share = latest_share;
        Ok(())
    }

    fn add_word(&mut self, _: &mut Self::Scratch, input: Input<'_>, output: &mut Output<'_>) -> Result<Outcome> {
        if !input.is_open {
            self.prepare_learning(input.inventory, input.units.len())?;
            self.engine.statistics.add_listed_word(input.units, 1);
            write_piece(Piece::Word(0..input.units.len()), output);
        }
        Ok(Outcome::Learned)
    }

    fn run_deferred(&mut self, decoder: &mut Self::Scratch, _: &Inventory, max_steps: u32) -> Result<u32> {
        if self.engine.history.schedule.pending_replays > 0 {
            self.engine.reserve(0)?;
            self.engine.replay_windows(max_steps, decoder, &mut |_| {});
        }
        Ok(self.engine.history.schedule.pending_replays)
    }

    fn visit_words(&self, visit: &mut WordVisitor<'_>) -> Fallible<u64> {
        let (statistics @ statistics::Statistics { trie, .. }, mut spelling) =
            (&self.engine.statistics, Buffer::default());
        for word in trie.words.iter().filter(|word| word.lexicon_count > 0) {
            spelling.clear();
            trie.spell_backward(word.node).try_for_each(|symbol| match statistics.split_fused(symbol) {
                Some([base, tone]) => spelling.extend(&[tone, base]),
                None => spelling.push(symbol),
            })?;
            spelling.reverse();
            visit(&spelling, u64::from(word.lexicon_count))?;
        }
        Ok(1)
    }

    fn compute_posterior(&self, decoder: &mut Self::Scratch, input: Input<'_>, count: usize) -> Result<Posterior> {
        with_text(input, |text| posterior::compute_posterior(&self.engine, decoder, text, count))
    }

    #[cfg(feature = "snapshot")]
    fn save(&self, writer: &mut crate::persist::Writer<'_>) {
        self.write_payload(writer);
    }

    #[cfg(feature = "snapshot")]
    fn load(
        &mut self,
        _: &mut Self::Scratch,
        inventory: &Inventory,
        reader: &mut crate::persist::Reader<'_>,
    ) -> Result<()> {
        self.read_payload(inventory, reader)
    }
}
