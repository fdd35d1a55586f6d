//! Word identities: a stable id for each word, which its pronunciation variants share.
//!
//! This layer runs after the learner, on the words that it has output. It finds the stored words within three edits of
//! a token under a learned error model, and ranks them by their counts and by the neighbouring words. A
//! [`ConfusionNetwork`]'s alternatives are evidence for the edits. Until the symbols show errors, each spelling
//! is a word of its own, so minimal pairs in clean input stay apart.

mod channel;
mod detector;
mod export;
mod lexicon;
mod network;
mod ranking;
mod search;
#[cfg(feature = "snapshot")]
mod snapshot;
#[cfg(feature = "training")]
pub mod training;

use crate::inventory::Symbol;
use crate::util::memory::{Budget, Fallible};
use channel::{Channel, EMPTY, get_class};
use core::num::NonZeroU32;
use core::ops::Range;
use detector::NoiseDetector;
pub use export::{Bigram, BigramModel, Token, Unigram, Variant, WordIdentity};
use lexicon::{Lexicon, NodeIndex, ROOT, increment_count};
pub(crate) use network::Input;
pub use network::{CTC_ALTERNATIVES, ConfusionNetwork, CtcFrames, CtcSlot, EPSILON};
use ranking::{Context, Ranking, WEIGHTS, compute_features, rank_candidates};
use search::{Candidate, Candidates, find_candidates, is_searchable};

/// A smaller fraction of a token is not counted.
const MIN_RESPONSIBILITY: f32 = 0.01;

/// A word of the learner's output.
pub(crate) trait OutputWord {
    fn get_span(&self) -> Range<usize>;
    fn set_identity(&mut self, id: Option<NonZeroU32>, is_known: bool);
}

/// Describes the words between two pauses, or the committed part of them.
#[derive(Clone, Copy)]
pub(crate) struct Phrase<'a> {
    pub input: Input<'a>,
    /// The host gave the words, so each one is known and is its own canonical form.
    pub is_taught: bool,
    /// They follow the last word that was learned.
    pub is_continued: bool,
    /// More words may follow them.
    pub is_open: bool,
    /// Whether the next word is evidence for an id. The previous one always is.
    pub uses_next_word: bool,
}

pub(crate) struct Identifier {
    lexicon: Lexicon,
    channel: Channel,
    detector: NoiseDetector,
    #[cfg(feature = "training")]
    pub trace: Option<alloc::boxed::Box<training::Trace>>,
}

impl Identifier {
    /// Takes all of `budget`.
    pub fn new(budget: &mut Budget) -> Fallible<Self> {
        let (detector, channel) = (NoiseDetector::new(budget)?, Channel::new(budget)?);
        Ok(Self {
            lexicon: Lexicon::new(channel.class_count, budget)?,
            channel,
            detector,
            #[cfg(feature = "training")]
            trace: None,
        })
    }

    /// Allocates for `length` more symbols out of `symbol_count` named ones, so that `learn` cannot fail on them.
    pub fn reserve(&mut self, length: usize, symbol_count: usize) -> Fallible {
        self.detector.reserve()?;
        self.channel.reserve(symbol_count)?;
        self.lexicon.reserve(length)
    }

    pub fn is_noisy(&self) -> bool {
        self.detector.is_noisy()
    }

    /// Ranks the candidates of `words[0]`. `lookahead` carries those of `words[1]` from one call to the next.
    fn rank_first_word(
        &self,
        phrase: Phrase<'_>,
        words: &[impl OutputWord],
        previous: Option<NodeIndex>,
        lookahead: &mut Option<Candidates>,
    ) -> (Candidates, Ranking) {
        let allows_edits = self.is_noisy() && !phrase.is_taught;
        let search = |word| {
            find_candidates(&self.lexicon, &self.channel, phrase.input, OutputWord::get_span(word), allows_edits)
        };
        let candidates = lookahead.take().filter(|_| allows_edits).unwrap_or_else(|| search(&words[0]));
        let edge = [Candidate::new(Some(ROOT))];
        let next: &[Candidate] = match words.get(1) {
            None if !phrase.is_open => &edge,
            Some(next) if phrase.uses_next_word && candidates.len() > 1 => lookahead.insert(search(next)),
            _ => &[],
        };
        let context = Context { input: phrase.input, span: words[0].get_span(), previous, next };
        let weights = &WEIGHTS;
        #[cfg(feature = "training")]
        let weights = self.trace.as_ref().map_or(weights, |trace| &trace.weights);
        let ranking = rank_candidates(weights, compute_features(&self.lexicon, &self.channel, &candidates, &context));
        (candidates, ranking)
    }

    /// Sets the identities of `words` without learning, and returns the last one's node.
    pub fn decode(&self, phrase: Phrase<'_>, words: &mut [impl OutputWord]) -> Option<NodeIndex> {
        let (mut previous, mut lookahead) =
            (if phrase.is_continued { self.lexicon.previous } else { Some(ROOT) }, None);
        for index in 0..words.len() {
            let (candidates, ranking) = self.rank_first_word(phrase, &words[index..], previous, &mut lookahead);
            previous = candidates[ranking.best].node;
            let node = previous.map(|word| self.lexicon.nodes[word]).unwrap_or_default();
            words[index].set_identity(node.id, node.is_known);
        }
        previous
    }

    /// Like `decode`, and the next continued phrase follows `words`.
    pub fn decode_live(&mut self, phrase: Phrase<'_>, words: &mut [impl OutputWord]) {
        self.lexicon.previous = self.decode(phrase, words);
    }

    /// Sets the identities of `words` and learns from them. It fails only without an earlier `reserve`.
    pub fn learn(&mut self, phrase: Phrase<'_>, words: &mut [impl OutputWord]) -> Fallible {
        if !phrase.is_continued {
            self.lexicon.previous = Some(ROOT);
            self.detector.start_phrase();
        }
        let mut lookahead = None;
        for index in 0..words.len() {
            let spelling = phrase.input.get_spelling(words[index].get_span());
            let length = spelling.clone().count();
            if length > self.lexicon.get_max_length() {
                words[index].set_identity(self.lexicon.create_id(), false);
                (self.lexicon.previous, lookahead) = (None, None);
                self.detector.start_phrase();
                continue;
            }
            if self.lexicon.ensure_capacity(length) {
                lookahead = None;
            }
            let (candidates, ranking) =
                self.rank_first_word(phrase, &words[index..], self.lexicon.previous, &mut lookahead);
            let word = self.count_token(spelling, &candidates, &ranking, phrase.is_taught)?;
            if phrase.is_taught {
                self.lexicon.mark_known(word, length);
            } else {
                let posteriors =
                    phrase.input.get_best_posteriors(words[index].get_span()).chain(core::iter::repeat(1.0));
                posteriors.take(length).for_each(|posterior| self.detector.add_posterior(posterior));
            }
            words[index].set_identity(self.lexicon.nodes[word].id, self.lexicon.nodes[word].is_known);
        }
        if phrase.is_open {
            return Ok(());
        }
        self.detector.add_symbol(Some(EMPTY));
        self.lexicon.add_bigram(ROOT)
    }

    /// Updates every count with one token, and returns its word.
    fn count_token(
        &mut self,
        spelling: impl Iterator<Item = Symbol> + Clone,
        candidates: &[Candidate],
        ranking: &Ranking,
        is_taught: bool,
    ) -> Fallible<NodeIndex> {
        let own = candidates[0].node.map_or_else(|| self.lexicon.insert(spelling.clone()), Ok)?;
        let class_count = self.channel.class_count;
        let classes = spelling.clone().filter_map(|symbol| get_class(symbol, class_count));
        // A taught transcription says nothing about the recognizer's errors.
        let trains_channel = !is_taught && self.is_noisy() && is_searchable(spelling.clone(), &self.channel);
        for (candidate, &weight) in candidates.iter().zip(&ranking.probabilities) {
            let word = candidate.node.unwrap_or(own);
            if weight >= MIN_RESPONSIBILITY {
                if trains_channel {
                    // The first token of a word matches it by definition, which is no evidence either.
                    let mass = self.lexicon.nodes[word].mass;
                    self.count_alignment(
                        classes.clone(),
                        candidate,
                        if word == own { weight * mass / (mass + 1.0) } else { weight },
                    );
                }
                self.add_mass(word, weight);
            }
        }
        classes.for_each(|class| self.channel.add_observation(class));
        spelling.filter(|_| !is_taught).for_each(|symbol| self.detector.add_symbol(get_class(symbol, class_count)));
        let word = candidates[ranking.best].node.unwrap_or(own);
        if word != own {
            increment_count(&mut self.lexicon.variants, [word, own])?;
        }
        self.lexicon.nodes[own].spelling_count += 1.0;
        self.lexicon.nodes[ROOT].spelling_count += 1.0;
        let time = self.lexicon.nodes[ROOT].spelling_count;
        (self.lexicon.nodes[own].spelling_time, self.lexicon.nodes[word].word_time) = (time, time);
        #[cfg(feature = "training")]
        if let Some(trace) = &mut self.trace {
            let spellings = candidates.iter().map(|candidate| candidate.node.unwrap_or(own)).collect();
            trace.tokens.push(training::Token { spellings, features: ranking.features.to_vec() });
        }
        self.lexicon.assign_id(word);
        self.lexicon.add_bigram(word).map(|()| word)
    }

    fn count_alignment(&mut self, classes: impl Iterator<Item = channel::Class>, candidate: &Candidate, weight: f32) {
        let edits = candidate.get_edits();
        edits.iter().for_each(|edit| self.channel.add_alignment(edit.truth, edit.observed, weight));
        for (position, class) in (0..).zip(classes) {
            if !edits.iter().any(|edit| edit.position == position && edit.observed != EMPTY) {
                self.channel.add_alignment(class, class, weight);
            }
        }
    }

    /// The first token's worth of a word's mass also trains the spelling model.
    fn add_mass(&mut self, word: NodeIndex, mass: f32) {
        let (type_weight, class_count) = (mass.min(1.0 - self.lexicon.nodes[word].mass), self.channel.class_count);
        if type_weight > 0.0 {
            let reversed = self.lexicon.iterate_path(word).filter_map(|(_, symbol)| get_class(symbol, class_count));
            self.channel.add_type(reversed, type_weight);
        }
        self.lexicon.add_mass(word, mass);
    }

    /// Adds a known word, with the prior weight of one token. It fails only without an earlier `reserve`.
    pub fn add_listed_word(&mut self, spelling: impl Iterator<Item = Symbol> + Clone) -> Fallible {
        let length = spelling.clone().count();
        if length <= self.lexicon.get_max_length() {
            self.lexicon.ensure_capacity(length);
            let word = self.lexicon.insert(spelling)?;
            self.lexicon.mark_known(word, length);
            self.lexicon.assign_id(word);
            self.add_mass(word, 1.0);
        }
        Ok(())
    }
}
