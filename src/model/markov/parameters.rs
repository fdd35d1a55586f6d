//! The model's settings.

use super::counters::{ALPHA, ALPHA1, Bernoulli, ENDS, STOPS};
use super::deletion::Deletion;
use crate::store::{Id, Node, ROOT, Store};

/// The published concentrations: of the unigram model, and of the bigram model's shared and per-word restaurants.
pub const UNIGRAM_ALPHA: f64 = 20.0;
pub const BIGRAM_ALPHA: f64 = 3000.0;
pub const BIGRAM_ALPHA1: f64 = 100.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Markov {
    pub alpha: f64,
    /// The concentration of each word's own restaurant. `None` selects the unigram model.
    pub alpha1: Option<f64>,
    /// The stop probability of a fixed, uniform generator. `None` learns the generator.
    pub stop: Option<f64>,
    /// The probability that the utterance ends. `None` learns it.
    pub end: Option<f64>,
    /// Selects dpseg's generator. `stop` must then be `None`.
    pub joint_generator: bool,
    pub needs_vowel: bool,
    pub deletion: Option<Deletion>,
}

impl Markov {
    /// Drawn after each word in the unigram model, and for each shared table in the bigram model.
    pub(super) fn end(&self) -> Bernoulli {
        Bernoulli { counter: ENDS, fixed_probability: self.end }
    }

    pub(super) fn stop(&self) -> Bernoulli {
        Bernoulli { counter: STOPS, fixed_probability: self.stop }
    }

    /// Always false without the `research` feature, so that firmware omits the code.
    pub(super) fn is_joint(&self) -> bool {
        cfg!(feature = "research") && self.joint_generator
    }

    /// Whether the edge is an outcome of the joint generator.
    pub(super) fn generates_edge(&self) -> bool {
        self.is_joint() && self.is_bigram() && self.end.is_none()
    }

    pub(super) fn is_bigram(&self) -> bool {
        self.alpha1.is_some()
    }

    /// Whether this is the unigram model without deletion, which has fast paths.
    pub(super) fn is_plain_unigram(&self) -> bool {
        !self.is_bigram() && self.deletion().is_none()
    }

    /// Always `None` without the `research` feature, so that firmware omits the code.
    pub fn deletion(&self) -> Option<&Deletion> {
        self.deletion.as_ref().filter(|_| cfg!(feature = "research"))
    }

    pub(super) fn get_deleted_symbol(&self, deleted: bool) -> Option<u16> {
        self.deletion().filter(|_| deleted).map(|deletion| deletion.symbol)
    }

    /// Whether the seating of `node` is marginalized out, so that its customers share one table. That holds for the
    /// edge under a fixed end probability, as nothing then depends on its tables.
    pub(super) fn is_collapsed(&self, node: Id<Node>) -> bool {
        node == ROOT && self.end.is_some()
    }

    pub fn get_concentrations(&self, store: &Store) -> (f64, Option<f64>) {
        (store.get_f64(ALPHA), self.is_bigram().then(|| store.get_f64(ALPHA1)))
    }
}
