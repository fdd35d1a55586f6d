//! Seating and unseating words.

use super::counters::TOKENS;
use super::parameters::Markov;
use super::probability::{FrozenModel, WordCounts};
use super::word::{Seat, Word};
use crate::inventory::alphabet::Alphabet;
use crate::model::{ChartMode, Text};
use crate::store::{Dish, Id, MAX_WORD_LENGTH, Node, Pair, ROOT, Store, Table, pairs, restaurant, trie};
use crate::util::{Fallible, Random, Wide};

/// Samples a table of `dish` and joins it. Returns nil if it samples a new table, whose weight is `new_weight`.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn try_join_table(store: &mut Store, dish: Id<Dish>, new_weight: f64, random: &mut Random) -> Fallible<Id<Table>> {
    let customer_count = f64::from(store.get(dish).customer_count());
    let threshold = if customer_count == 0.0 { 0.0 } else { random.sample_uniform() * (customer_count + new_weight) };
    if threshold >= customer_count {
        return Ok(Id::NIL);
    }
    let table = restaurant::select_table(restaurant::iter_tables(store, dish), 0.0, threshold);
    restaurant::join_table(store, table).map(|()| table)
}

/// Seats or unseats consecutive words of one utterance.
pub struct Seating<'a> {
    model: &'a Markov,
    store: &'a mut Store,
    text: Text<'a>,
    /// The word before the next one to be seated.
    pub context: Id<Node>,
    /// The product of the words' probabilities.
    pub weight: Wide,
}

impl<'a> Seating<'a> {
    pub fn new(model: &'a Markov, store: &'a mut Store, text: Text<'a>) -> Self {
        Self { model, store, text, context: ROOT, weight: Wide::ONE }
    }

    /// `is_weighted` is an argument so that firmware has one copy. Elsewhere inlining makes it constant.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn seat_word(&mut self, word: &Word, is_weighted: bool, random: &mut Random) -> Fallible<Seat> {
        let Self { model, ref mut store, text, context, .. } = *self;
        let node = match word.node {
            Id::NIL => trie::intern_node(store, word.underlying_length(), model.get_spelling(text, word))?,
            node => node,
        };
        let (word, frozen) = (&Word { node, ..*word }, FrozenModel::new(model, store, text, ChartMode::SAMPLES));
        let (base_weight, new_word_weight) = (frozen.compute_word_base_weight(word), frozen.new_word_weight);
        let (index, shared) = (frozen.index, frozen.index.get(node).customer_count());
        let mut pair = if model.is_bigram() { pairs::find_pair(&index, context, node) } else { Id::NIL };
        if is_weighted {
            let (pair, followers) = (index.get(pair).customer_count(), index.get(context).follower_count());
            self.weight *= frozen.compute_probability(WordCounts { shared, pair, followers }, base_weight);
        }
        let mut table = Id::NIL;
        if model.is_bigram() {
            let back_off_weight = frozen.compute_back_off_weight(shared, base_weight).value();
            if pair.is_nil() {
                pair = pairs::insert_pair(store, context, node)?;
            }
            store.add(context, Node::FOLLOWER_COUNT, 1)?;
            table = try_join_table(store, pair.cast(), back_off_weight, random)?;
        }
        // A unigram word, or the label of a new bigram table, is a customer of the shared restaurant.
        if table.is_nil() {
            store.increment_counter(TOKENS, 1)?;
            table = store.get(node.cast::<Dish>()).first_table();
            match !table.is_nil() && model.is_collapsed(node) {
                true => restaurant::join_table(store, table)?,
                false => table = try_join_table(store, node.cast(), base_weight.value(), random)?,
            }
            if table.is_nil() {
                let exact;
                (table, exact) = model.open_shared_table(store, text, word)?;
                // The base weight assumed frozen counts, so it is replaced by the exact one.
                if is_weighted && let Some(exact) = exact {
                    self.weight *= exact * new_word_weight / base_weight;
                }
            }
            if model.is_bigram() {
                table = restaurant::open_table(store, pair.cast(), table.index(), word.underlying_length() as u32)?;
            }
        }
        let end_probability =
            model.multiply_end_choices(text, word, |variable, outcome| variable.add_outcome(store, outcome))?;
        if is_weighted {
            self.weight *= end_probability;
        }
        self.context = node;
        Ok(Seat(table.index() | if word.deleted { Seat::DELETED } else { 0 }))
    }

    /// The inverse of [`seat_word`](Self::seat_word), with the same factor. Returns the node, which may have been freed.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn unseat_word(&mut self, word: &Word, seat: Seat) -> Fallible<Id<Node>> {
        let Self { model, ref mut store, text, ref mut weight, .. } = *self;
        *weight *=
            model.multiply_end_choices(text, word, |variable, outcome| variable.remove_outcome(store, outcome))?;
        let (context, node) = model.get_context_and_word(store, seat.table());
        let exact = model.leave_table(store, text.alphabet, seat.table(), 1)?;
        // A freed node keeps its zero counts until its slot is allocated again, so they can still be read.
        let frozen = FrozenModel::new(model, store, text, ChartMode::SAMPLES);
        let base_weight = frozen.compute_word_base_weight(word);
        *weight *= frozen.score_word(context, node, base_weight, &[]);
        if let Some(exact) = exact {
            *weight *= exact * frozen.new_word_weight / base_weight;
        }
        Ok(node)
    }
}

/// The exact probability of a spelling that was added to the generator's counts or removed from them, if any was.
type Exact = Option<Wide>;

impl Markov {
    #[inline(never)]
    pub fn open_shared_table(&self, store: &mut Store, text: Text<'_>, word: &Word) -> Fallible<(Id<Table>, Exact)> {
        let (length, spelling) = (word.underlying_length(), self.get_spelling(text, word));
        let is_counted = (1..=MAX_WORD_LENGTH).contains(&length);
        let exact = is_counted.then(|| self.count_spelling(store, text.alphabet, spelling, true)).transpose()?;
        if self.is_bigram() && !self.is_collapsed(word.node) {
            self.end().add_outcome(store, word.node == ROOT)?;
        }
        Ok((restaurant::open_table(store, word.node.cast(), 0, length as u32)?, exact))
    }

    /// Removes `count` customers, and one from the shared restaurant if that frees a bigram's table.
    pub fn leave_table(&self, store: &mut Store, alphabet: &Alphabet, table: Id<Table>, count: u32) -> Fallible<Exact> {
        let (shared_table, shared_count) =
            if self.is_bigram() { (store.get(table).shared_table(), 1) } else { (table, count) };
        if self.is_bigram() && !leave_pair_table(store, table, count)? {
            return Ok(None);
        }
        let node = store.get(shared_table).dish().cast::<Node>();
        store.decrement_counter(TOKENS, shared_count)?;
        if !restaurant::leave_table(store, shared_table, shared_count)? || self.is_collapsed(node) {
            return Ok(None);
        }
        if self.is_bigram() {
            self.end().remove_outcome(store, node == ROOT)?;
        }
        // The spelling of the edge, or of a word that is too long to store, is empty and is not counted.
        let spelling = trie::read_spelling(store, node);
        let remove = || self.count_spelling(store, alphabet, spelling.iter().copied(), false);
        let exact = (!spelling.is_empty()).then(remove).transpose()?;
        trie::prune_node(store, node).map(|()| exact)
    }
}

/// Removes `count` customers from a bigram's table, and returns whether that freed it.
fn leave_pair_table(store: &mut Store, table: Id<Table>, count: u32) -> Fallible<bool> {
    let pair = store.get(table).dish().cast::<Pair>();
    let (context, is_freed) = (store.get(pair).context(), restaurant::leave_table(store, table, count)?);
    if store.get(pair).customer_count() == 0 {
        pairs::remove_pair(store, pair)?;
    }
    // The context is pruned first: the label still references the word then, even if both are the same node.
    if store.add(context, Node::FOLLOWER_COUNT, -(count as i32))? == 0 {
        trie::prune_node(store, context)?;
    }
    Ok(is_freed)
}
