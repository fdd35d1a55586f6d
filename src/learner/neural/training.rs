//! Closed-loop runs of the default learner that record what its network sees. This is the interface of `trainer/`, and
//! it is not stable.

use super::characters::CharacterClass;
use super::decoder::network::Network;
use super::decoder::{Decoder, Options};
use super::engine::{Engine, Piece};
use super::history::HistoryOptions;
use super::pieces::Text;
use super::window::Window;
use crate::error::Result;
use crate::model::{Gap, Unit};
use crate::util::memory::Budget;
use alloc::{boxed::Box, vec::Vec};

pub use super::decoder::features::{
    CANDIDATES_PER_SYMBOL, Candidate, Features, GAP_FEATURES, STREAM_FEATURES, WORD_FEATURES,
};
pub use super::decoder::network::{DILATIONS, WEIGHT_COUNT, WEIGHTS_HEADER, WIDTH, WORD_WIDTH};
pub use super::math::WEIGHT_FRACTION_BITS;
pub use super::window::WINDOW;

/// The settings of a [`Run`].
#[derive(Clone, Copy, Debug)]
pub struct RunOptions {
    /// How many of the network's convolutions run.
    pub depth: usize,
    /// The base-2 log of a factor on each word's weight.
    pub boundary_bias: f32,
    /// The windows that are decoded again for each new one.
    pub replay_count: u32,
    /// The memory limit, apart from what the symbols need.
    pub memory_bytes: u64,
}

/// What to do with a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Answer it and learn from the answer.
    Learn,
    /// Answer it without learning.
    Segment,
    /// Answer a line that was learned earlier.
    Revise,
}

/// One decoded window.
pub struct Observation<'a> {
    /// For a replay, the index of its line among those learned or taught. Otherwise it is from the current line.
    pub replayed_line: Option<usize>,
    /// Its offset in the line.
    pub offset: usize,
    /// Bit `p` is set if no word may start at position `p`.
    pub joined: u64,
    /// Bit `p` is set if position `p` stands for two symbols of the line.
    pub fused: u64,
    /// The network's inputs.
    pub features: &'a Features,
    /// The resulting probability of a boundary before each position.
    pub boundaries: &'a [f32],
}

/// A learner on one stream.
pub struct Run {
    engine: Engine,
    decoder: Box<Decoder>,
    symbols: Vec<(CharacterClass, Option<bool>)>,
    units: Vec<Unit>,
}

fn create_observation<'a>(
    replayed_line: Option<usize>,
    offset: usize,
    window: &Window,
    decoder: &'a Decoder,
) -> Observation<'a> {
    let boundaries = &decoder.lattice.boundaries[..window.len()];
    Observation {
        replayed_line,
        offset,
        joined: window.joined,
        fused: window.fused,
        features: &decoder.features,
        boundaries,
    }
}

impl Run {
    /// `symbols` has each symbol's name, and whether it is a vowel if the learner is told. Symbols must be numbered in
    /// the order in which they are first learned.
    ///
    /// # Errors
    /// If `weights` is not a weights file, or memory is too small.
    pub fn new<'a>(
        weights: &[u8],
        options: RunOptions,
        symbols: impl Iterator<Item = (&'a str, Option<bool>)>,
    ) -> Result<Self> {
        let RunOptions { depth, boundary_bias, replay_count, memory_bytes } = options;
        let symbols: Vec<_> = symbols.map(|(name, is_vowel)| (CharacterClass::from_name(name), is_vowel)).collect();
        let (budget, history) = (
            &mut Budget::new(memory_bytes + 128 * symbols.len() as u64, false),
            HistoryOptions { replay_count, max_texts: 1000, forget_after: None },
        );
        let decoder = Decoder::create(budget)?;
        let engine = Engine::new(
            Network::from_bytes(weights)?,
            (Options { depth, boundary_bias }, history),
            symbols.len(),
            budget,
        )?;
        Ok(Self { engine, decoder, symbols, units: Vec::new() })
    }

    fn prepare_learning(&mut self, symbols: &[u16]) -> Result<()> {
        let count = symbols.iter().max().map_or(0, |&symbol| usize::from(symbol) + 1);
        for &(class, is_vowel) in self.symbols.iter().take(count).skip(self.engine.statistics.count_ranks()) {
            self.engine.add_symbol(class, is_vowel)?;
        }
        Ok(self.engine.reserve(symbols.len())?)
    }

    /// Adds a word of a word list.
    ///
    /// # Errors
    /// If an allocation fails.
    pub fn add_listed_word(&mut self, symbols: &[u16], count: u32) -> Result<()> {
        self.prepare_learning(symbols)?;
        let units: Vec<_> = symbols.iter().map(|&symbol| Unit { symbol, gap: Gap::NoBoundary }).collect();
        self.engine.statistics.add_listed_word(&units, count);
        Ok(())
    }

    /// Learns a line whose words start where `starts` says.
    ///
    /// # Errors
    /// If an allocation fails.
    pub fn teach_line(&mut self, symbols: &[u16], starts: &[bool]) -> Result<()> {
        self.prepare_learning(symbols)?;
        let to_unit =
            |(&symbol, &is_start)| Unit { symbol, gap: if is_start { Gap::Boundary } else { Gap::NoBoundary } };
        let units: Vec<_> = symbols.iter().zip(starts).map(to_unit).collect();
        let text =
            Text { units: &units, is_open: false, is_continued: false, classify_unranked: &|_| CharacterClass::Plain };
        self.engine.learn_segmented(&text, super::statistics::Source::Taught, &mut self.decoder, &mut |_| {});
        Ok(())
    }

    /// Decodes a line. Each decoded window goes to `observe`.
    ///
    /// # Errors
    /// If an allocation fails.
    pub fn answer_line(
        &mut self,
        symbols: &[u16],
        action: Action,
        observe: &mut dyn FnMut(Observation<'_>),
    ) -> Result<()> {
        if action == Action::Learn {
            self.prepare_learning(symbols)?;
        }
        self.units.clear();
        self.units.extend(symbols.iter().map(|&symbol| Unit { symbol, gap: Gap::Unknown }));
        let classify_unranked = &|index: usize| self.symbols[usize::from(symbols[index])].0;
        let text = Text { units: &self.units, is_open: false, is_continued: false, classify_unranked };
        let write_piece = &mut |piece: Piece<'_>| match piece {
            Piece::Word(_) => {}
            Piece::Window { offset, window, decoder, .. } => observe(create_observation(None, offset, window, decoder)),
            Piece::Replay { window, decoder } => {
                observe(create_observation(Some(window.origin.0 as usize), window.origin.1 as usize, window, decoder));
            }
        };
        match action {
            Action::Segment => _ = self.engine.decode(&text, Engine::run_arrival_pass, &mut self.decoder, write_piece),
            Action::Revise => _ = self.engine.decode(&text, Engine::run_revision_pass, &mut self.decoder, write_piece),
            Action::Learn => _ = self.engine.learn(&text, &mut self.decoder, write_piece),
        }
        self.engine.replay_windows(u32::MAX, &mut self.decoder, write_piece);
        Ok(())
    }
}
