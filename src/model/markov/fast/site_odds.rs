//! The Gibbs probability of a boundary in plain `f64`, for a free site without deletion whose words do not underflow.

use crate::model::markov::parameters::Markov;
use crate::model::markov::probability::{Customer, FrozenModel, WordCounts};
use crate::model::{ChartMode, Gap, Text, Unit, get_symbols};
use crate::store::{Id, MAX_WORD_LENGTH, Node, Pair, ROOT, Store, Table, trie};
use core::cell::Cell;

/// The product of three weights above this cannot underflow.
const MIN_BASE_WEIGHT: f64 = 1e-70;

/// Valid only while the seats do not change.
pub struct SiteOdds<'a> {
    frozen: FrozenModel<'a>,
    /// The unigram model's probability that the utterance continues after a word.
    continue_probability: f64,
    inverse_temperature: f64,
    /// The next site in the same word derives its base weights from these in constant time.
    previous: Cell<PreviousSite>,
}

#[derive(Clone, Copy, Default)]
struct PreviousSite {
    position: usize,
    end: usize,
    left_base: f64,
    joined_base: f64,
}

fn find_word_end(seats: &[u32], position: usize) -> Option<usize> {
    Some(position + 1 + seats[position + 1..].iter().position(|&seat| seat != 0)?)
}

impl<'a> SiteOdds<'a> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn new(model: &'a Markov, store: &'a Store, text: Text<'a>, inverse_temperature: f64) -> Self {
        let frozen = FrozenModel::new(model, store, text, ChartMode::SAMPLES);
        let continue_probability = model.end().get_probability(store, false);
        Self { frozen, continue_probability, inverse_temperature, previous: Cell::default() }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn compute_base_weight(&self, units: &[Unit]) -> f64 {
        self.frozen.compute_base_weight(false, get_symbols(units))
    }

    /// Returns the probability of each [`Cut`](crate::model::Cut), or `None` if the site needs the general path.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn compute_probabilities(&self, seats: &[u32], position: usize) -> Option<[f64; 3]> {
        let (generator, units, previous) = (&self.frozen.generator, self.frozen.text.units, self.previous.get());
        let count_onset = |units: &[Unit]| units.iter().take_while(|unit| !generator.is_vowel(unit.symbol)).count();
        units.get(position).filter(|unit| unit.gap == Gap::Unknown && self.frozen.model.deletion().is_none())?;
        let is_same_word =
            previous.position + 1 == position && position < previous.end && seats[previous.position] == 0;
        let end = if is_same_word { previous.end } else { find_word_end(seats, position)? };
        let (right, proceed) = (&units[position..end], generator.continue_probability);
        let right_onset_length = count_onset(right);
        // The joined word draws no stop at the site, but a continuation before each symbol up to the next vowel.
        let join_factor = (0..right_onset_length).fold(proceed, |factor, _| factor * proceed)
            / (self.frozen.new_word_weight * generator.stop_probability);
        let bases = if is_same_word {
            let left_base =
                previous.left_base * (generator.get_symbol_probability(units[previous.position].symbol) * proceed);
            [left_base, previous.joined_base / (left_base * join_factor), previous.joined_base]
        } else {
            let start = seats[..position].iter().rposition(|&seat| seat != 0).unwrap_or(0);
            let left = (end - start <= MAX_WORD_LENGTH).then_some(&units[start..position])?;
            if count_onset(left) == left.len() {
                return Some([1.0, 0.0, 0.0]);
            }
            let (left_base, right_base) = (self.compute_base_weight(left), self.compute_base_weight(right));
            [left_base, right_base, left_base * right_base * join_factor]
        };
        if right_onset_length == right.len() {
            return Some([1.0, 0.0, 0.0]);
        }
        if bases[2] < MIN_BASE_WEIGHT {
            return None;
        }
        self.previous.set(PreviousSite { position, end, left_base: bases[0], joined_base: bases[2] });
        let tables = [seats[position], seats[end]].map(Id::new);
        let odds = if self.frozen.alpha1 == 0.0 {
            self.compute_unigram_odds(tables, right, bases)
        } else {
            let next_end = find_word_end(seats, end)?;
            let (next, edge_weight) = (units.get(end..next_end), self.frozen.new_edge_weight);
            let next_base = next.map_or(edge_weight, |next| self.compute_base_weight(next));
            let tables = [tables[0], tables[1], Id::new(seats[next_end])];
            (next_base >= MIN_BASE_WEIGHT).then(|| self.compute_bigram_odds(tables, right, bases, next_base))?
        };
        let odds = ChartMode::Sum(self.inverse_temperature).temper(odds).min(1e100);
        // Subtracting from 1 would round to 0 at high odds, and the correction would then reject the boundary.
        let normalizer = 1.0 / (1.0 + odds);
        Some([normalizer, odds * normalizer, 0.0])
    }

    /// Returns the nodes of the left, the right and the joined word, given the one or two that are seated.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn find_nodes(&self, first: Option<Id<Node>>, last: Id<Node>, right: &[Unit]) -> [Id<Node>; 3] {
        let index = &self.frozen.index;
        let append_right = |node| trie::find_node(index, node, get_symbols(right));
        match first {
            Some(first) => [first, last, append_right(first)],
            // The left word is an ancestor of the joined word, so it needs no search.
            None => [right.iter().fold(last, |node, _| index.get(node).parent()), append_right(ROOT), last],
        }
    }

    /// `first` is the table of the word that ends at the site, or nil, and `last` is that of the word that ends next.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn compute_unigram_odds(&self, [first, last]: [Id<Table>; 2], right: &[Unit], bases: [f64; 3]) -> f64 {
        let index = &self.frozen.index;
        let get_node = |table: Id<Table>| index.get(table).dish().cast();
        let nodes = self.find_nodes((!first.is_nil()).then(|| get_node(first)), get_node(last), right);
        let split_count = 1 + u32::from(nodes[0] == nodes[1]);
        let seated_counts = if first.is_nil() { [0, 0, 1] } else { [split_count, split_count, 0] };
        let probability = |word: usize| {
            let shared = index.get(nodes[word]).customer_count() - seated_counts[word];
            self.frozen.compute_probability(WordCounts { shared, ..WordCounts::default() }, bases[word])
        };
        probability(0) * probability(1) * self.continue_probability / probability(2)
    }

    /// `tables` also has the table of the next word, whose context changes.
    #[inline(never)]
    fn compute_bigram_odds(&self, tables: [Id<Table>; 3], right: &[Unit], bases: [f64; 3], next_base: f64) -> f64 {
        let (frozen, last, next) = (&self.frozen, self.get_customer(tables[1]), self.get_customer(tables[2]));
        if tables[0].is_nil() {
            let ([left, right, _], seated) = (self.find_nodes(None, last.0.node, right), [last.0, next.0]);
            let split = frozen.score_word(last.0.context, left, bases[0], &seated)
                * frozen.score_word(left, right, bases[1], &seated)
                * frozen.score_word(right, next.0.node, next_base, &seated);
            return split / (self.score_seated(last, bases[2], &seated) * self.score_seated(next, next_base, &seated));
        }
        let first = self.get_customer(tables[0]);
        let (joined, seated) = (self.find_nodes(Some(first.0.node), last.0.node, right)[2], [first.0, last.0, next.0]);
        let split = self.score_seated(first, bases[0], &seated)
            * self.score_seated(last, bases[1], &seated)
            * self.score_seated(next, next_base, &seated);
        let joined_probability = frozen.score_word(first.0.context, joined, bases[2], &seated);
        split / (joined_probability * frozen.score_word(joined, next.0.node, next_base, &seated))
    }

    #[inline]
    fn get_customer(&self, table: Id<Table>) -> (Customer, u32) {
        let table = self.frozen.index.get(table);
        let (pair, affects_shared) = (self.frozen.index.get(table.dish().cast::<Pair>()), table.size() == 1);
        (Customer { context: pair.context(), node: pair.word(), affects_shared }, pair.customer_count())
    }

    /// [`FrozenModel::score_word`] for one of the `seated` words, whose bigram needs no lookup.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn score_seated(&self, (word, pair): (Customer, u32), base: f64, seated: &[Customer]) -> f64 {
        let (node, context) = (self.frozen.index.get(word.node), self.frozen.index.get(word.context));
        let counts = WordCounts { shared: node.customer_count(), pair, followers: context.follower_count() };
        self.frozen.compute_probability(counts.exclude(word.context, word.node, seated), base)
    }
}
