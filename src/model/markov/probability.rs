//! The probability of a word, given frozen counts. The charts factor these formulas, and are tested against them.

use super::counters::{ALPHA, ALPHA1, Bernoulli, ENDS, TOKENS, Totals};
use super::generator::FrozenGenerator;
use super::parameters::Markov;
use super::word::Word;
use crate::model::{ChartMode, Text};
use crate::store::{Id, Index, Node, Pair, ROOT, Store, Table, pairs, trie};
use crate::util::{Weight, Wide};

/// With no counts, many paths tie exactly. This factor makes the best path the one with the fewest new words.
const TIE_BREAK: f64 = 1.0 - 1e-7;

#[derive(Clone, Copy, Default)]
pub struct WordCounts {
    /// The word's customers in the shared restaurant.
    pub shared: u32,
    /// The word's customers in the context's restaurant.
    pub pair: u32,
    /// All customers in the context's restaurant.
    pub followers: u32,
}

/// A seated word.
#[derive(Clone, Copy, Default)]
pub struct Customer {
    pub context: Id<Node>,
    pub node: Id<Node>,
    /// Whether removing it would remove a customer from the shared restaurant.
    pub affects_shared: bool,
}

impl WordCounts {
    /// Subtracts `customers` from the counts of `node` after `context`, without removing them from the store.
    #[inline(always)]
    pub fn exclude(mut self, context: Id<Node>, node: Id<Node>, customers: &[Customer]) -> Self {
        for customer in customers {
            let (is_same_word, is_same_context) = (customer.node == node, customer.context == context);
            self.shared -= u32::from(is_same_word & customer.affects_shared);
            // These wrap in the unigram model, which ignores them.
            self.pair = self.pair.wrapping_sub(u32::from(is_same_word & is_same_context));
            self.followers = self.followers.wrapping_sub(u32::from(is_same_context));
        }
        self
    }
}

/// The model of one utterance, with its counts held constant. Its weights are tempered according to `mode`.
#[derive(Clone, Copy)]
pub struct FrozenModel<'a> {
    pub model: &'a Markov,
    pub store: &'a Store,
    pub text: Text<'a>,
    pub mode: ChartMode,
    pub index: Index<'a>,
    pub generator: FrozenGenerator<'a>,
    /// `alpha` times the probability that the base distribution draws a word, and that it draws the edge.
    pub new_word_weight: f64,
    pub new_edge_weight: f64,
    /// The reciprocal of the shared restaurant's total weight.
    pub normalizer: f64,
    /// Zero in the unigram model. It is not tempered.
    pub alpha1: f64,
}

impl<'a> FrozenModel<'a> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn new(model: &'a Markov, store: &'a Store, text: Text<'a>, mode: ChartMode) -> Self {
        let (totals, generator) = (Totals::new(store, 0), FrozenGenerator::new(model, store, text.alphabet, mode));
        let (word_probability, edge_probability) = if !model.is_bigram() {
            (1.0, 0.0)
        } else if model.generates_edge() {
            (1.0, generator.compute_outcome_probability(totals.get(ENDS + 1)))
        } else {
            let edge_probability = model.end().compute_probability(totals.get_pair(ENDS), true);
            (1.0 - edge_probability, edge_probability)
        };
        let (index, alpha, alpha1) = (store.index(), totals.get_f64(ALPHA), totals.get_f64(ALPHA1));
        let tie_break = if mode == ChartMode::Best { TIE_BREAK } else { 1.0 };
        let new_word_weight = mode.temper(alpha * word_probability) * tie_break;
        let new_edge_weight = mode.temper(alpha * edge_probability);
        let normalizer = mode.temper(1.0 / (f64::from(totals.get(TOKENS)) + alpha));
        Self { model, store, text, mode, index, generator, new_word_weight, new_edge_weight, normalizer, alpha1 }
    }

    /// The weight of a new shared table for `spelling`, or for the edge.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn compute_base_weight<W: Weight>(&self, is_edge: bool, spelling: impl Iterator<Item = u16>) -> W {
        match is_edge {
            true => W::ONE * self.new_edge_weight,
            false => self.generator.compute_spelling_probability::<W>(spelling) * self.new_word_weight,
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn compute_word_base_weight(&self, word: &Word) -> Wide {
        self.compute_base_weight(word.node == ROOT, self.model.get_spelling(self.text, word))
    }

    /// Returns the word's node, which is nil for an unknown word, and its base weight.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn look_up_word(&self, word: &Word) -> (Id<Node>, Wide) {
        if word.base_weight > 0.0 {
            return (word.node, Wide::new(word.base_weight.into(), 0));
        }
        let node = match word.node {
            Id::NIL => trie::find_node(&self.index, ROOT, self.model.get_spelling(self.text, word)),
            node => node,
        };
        (node, self.compute_word_base_weight(word))
    }

    #[inline]
    pub fn get_pair_count(&self, context: Id<Node>, node: Id<Node>) -> u32 {
        self.index.get(pairs::find_pair(&self.index, context, node)).customer_count()
    }

    /// Either id may be nil.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn get_counts(&self, context: Id<Node>, node: Id<Node>) -> WordCounts {
        let shared = self.index.get(node).customer_count();
        let followers = if self.alpha1 == 0.0 { 0 } else { self.index.get(context).follower_count() };
        let pair = if (shared != 0) & (followers != 0) { self.get_pair_count(context, node) } else { 0 };
        WordCounts { shared, pair, followers }
    }

    /// The weight of a new table in a context's restaurant.
    pub fn compute_back_off_weight<W: Weight>(&self, shared_count: u32, base_weight: W) -> W {
        base_weight.add_count(shared_count) * (self.normalizer * self.alpha1)
    }

    /// The probability of a word, without its [end choices](Markov::multiply_end_choices).
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn compute_probability<W: Weight>(&self, counts: WordCounts, base_weight: W) -> W {
        if self.alpha1 == 0.0 {
            return base_weight.add_count(counts.shared) * self.normalizer;
        }
        let weight = self.compute_back_off_weight(counts.shared, base_weight).add_count(counts.pair);
        weight * (1.0 / (f64::from(counts.followers) + self.alpha1))
    }

    /// The probability of `node` after `context`, from counts without the `excluded` customers.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn score_word<W: Weight>(&self, context: Id<Node>, node: Id<Node>, base_weight: W, excluded: &[Customer]) -> W {
        self.compute_probability(self.get_counts(context, node).exclude(context, node, excluded), base_weight)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn get_end_probability(&self, word: &Word) -> f64 {
        let get_probability = |variable: Bernoulli, outcome| Ok::<_, ()>(variable.get_probability(self.store, outcome));
        self.model.multiply_end_choices(self.text, word, get_probability).unwrap_or(1.0)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn get_deletion_probability(&self, end: usize, deleted: bool) -> f64 {
        let variable = self.model.deletion().and_then(|deletion| deletion.find_variable(self.text, end, deleted));
        variable.map_or(1.0, |variable| self.mode.temper(variable.get_probability(self.store, deleted)))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn get_context_normalizer(&self, context: Id<Node>) -> f64 {
        self.mode.temper(1.0 / (f64::from(self.index.get(context).follower_count()) + self.alpha1))
    }

    pub fn get_edge_weight(&self) -> f64 {
        self.mode.temper(f64::from(self.index.get(ROOT).customer_count())) + self.new_edge_weight
    }
}

impl Markov {
    /// The symbols of a word's underlying form.
    pub(super) fn get_spelling<'a>(&self, text: Text<'a>, word: &Word) -> impl Iterator<Item = u16> + use<'a> {
        text.symbols(word.start as usize, word.end as usize).chain(self.get_deleted_symbol(word.deleted))
    }

    /// The product of `factor` over the variables drawn at a word's end, with their outcomes: whether the utterance
    /// ends, in the unigram model, and whether the final symbol is deleted.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn multiply_end_choices<E>(
        &self,
        text: Text<'_>,
        word: &Word,
        mut factor: impl FnMut(Bernoulli, bool) -> Result<f64, E>,
    ) -> Result<f64, E> {
        let end = word.end as usize;
        let product = if self.is_bigram() { 1.0 } else { factor(self.end(), end == text.len())? };
        let deletion = self.deletion().filter(|_| word.node != ROOT);
        let variable = deletion.and_then(|deletion| deletion.find_variable(text, end, word.deleted));
        variable.map_or(Ok(product), |variable| Ok(product * factor(variable, word.deleted)?))
    }

    pub(super) fn get_context_and_word(&self, store: &Store, table: Id<Table>) -> (Id<Node>, Id<Node>) {
        let dish = store.get(table).dish();
        if !self.is_bigram() {
            return (ROOT, dish.cast());
        }
        let pair = store.get(dish.cast::<Pair>());
        (pair.context(), pair.word())
    }
}
