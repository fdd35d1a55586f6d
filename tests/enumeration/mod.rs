//! Enumerates every sequence of choices by which a model generates a tiny corpus.
//!
//! It shares no code with the library. A symbol is one ASCII letter. In an utterance `|` is a known boundary, and a
//! leading `=` says that there are no others.

pub mod grammar;
pub mod markov;

use segue::{Segmenter, Symbol, Utterance};
use std::collections::BTreeMap;

/// For each utterance, where each word ends and whether it lost its final symbol.
pub type Words = Vec<Vec<(u32, bool)>>;
pub type Distribution = BTreeMap<Words, f64>;

pub struct Line {
    pub letters: Vec<u8>,
    known: Vec<u32>,
    is_segmented: bool,
}

impl Line {
    pub fn parse_corpus(corpus: &str) -> Vec<Self> {
        corpus.split(' ').map(Self::new).collect()
    }

    fn new(text: &str) -> Self {
        let mut line = Self { letters: Vec::new(), known: Vec::new(), is_segmented: text.starts_with('=') };
        for letter in text.trim_start_matches('=').bytes() {
            if letter == b'|' { line.known.push(line.letters.len() as u32) } else { line.letters.push(letter) }
        }
        line
    }

    fn is_compatible(&self, words: &[(u32, bool)]) -> bool {
        self.known.iter().all(|&known| words.iter().any(|word| word.0 == known))
            && (!self.is_segmented || words.len() == self.known.len() + 1)
    }

    pub fn push_to(&self, segmenter: &mut Segmenter) {
        let name = |&letter: &u8| segmenter.symbol(&char::from(letter).to_string()).unwrap();
        let symbols: Vec<Symbol> = self.letters.iter().map(name).collect();
        let utterance = if self.is_segmented { Utterance::segmented } else { Utterance::with_boundaries };
        segmenter.push(utterance(&symbols, &self.known)).unwrap();
    }
}

/// Every state, which is a segmentation with a seating, and its joint probability.
#[derive(Default)]
pub struct States(pub Vec<(Words, f64)>);

impl States {
    pub fn compute_evidence(&self) -> f64 {
        self.0.iter().map(|state| state.1).sum()
    }

    pub fn compute_posterior(&self) -> Distribution {
        let (evidence, mut posterior) = (self.compute_evidence(), Distribution::new());
        for (words, joint) in &self.0 {
            *posterior.entry(words.clone()).or_default() += joint / evidence;
        }
        posterior
    }

    /// Unlike the posterior over words, this depends on the seating.
    pub fn compute_mean_log_joint(&self) -> f64 {
        self.0.iter().map(|state| state.1 * state.1.ln()).sum::<f64>() / self.compute_evidence()
    }
}

/// Dirichlet-multinomials: every draw so far, as its distribution and its outcome.
#[derive(Clone, Default)]
struct DrawHistory(Vec<(usize, usize)>);

impl DrawHistory {
    fn draw(&mut self, distribution: usize, outcome: usize, prior: f64, prior_total: f64) -> f64 {
        let total = self.0.iter().filter(|draw| draw.0 == distribution).count() as f64;
        let count = self.0.iter().filter(|&&draw| draw == (distribution, outcome)).count() as f64;
        self.0.push((distribution, outcome));
        (count + prior) / (total + prior_total)
    }

    fn draw_bernoulli(&mut self, distribution: usize, outcome: bool, fixed: Option<f64>) -> f64 {
        match fixed {
            Some(probability) if outcome => probability,
            Some(probability) => 1.0 - probability,
            None => self.draw(distribution, usize::from(outcome), 1.0, 2.0),
        }
    }
}
