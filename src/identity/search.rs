//! Finds the words that a token may be a variant of, by a pruned depth-first search of the trie.
//!
//! Likelihoods are divided by the unigram probabilities of the token's symbols. That makes prefixes of different
//! lengths comparable, so one threshold prunes them all.

use super::channel::{Channel, Class, EMPTY, get_class};
use super::lexicon::{Lexicon, MIN_SEARCH_MASS, NodeIndex, ROOT};
use super::network::{EPSILON, Input, Source, insert_by_posterior};
use core::ops::Range;

/// A longer token is identified by its spelling alone.
const MAX_LENGTH: usize = 20;
const MAX_EDITS: usize = 3;
/// The token's own spelling, and the best other words.
pub const MAX_CANDIDATES: usize = 8;
/// An edit is followed if its likelihood, times the subtree's fraction of all mass, is above this.
const PRUNING_THRESHOLD: f64 = 4e-4;
/// The weight of a slot's posteriors against the error model of its best symbol.
const POSTERIOR_WEIGHT: f32 = 0.7;
/// The weight of a slot's `<eps>` posterior in the probability that its symbol was inserted.
const EPSILON_WEIGHT: f32 = 0.5;
/// The concentration of new words is this times the square root of the token count.
const CONCENTRATION_SCALE: f64 = 2.0;

/// The best classes of a slot, each with its weighted posterior over its unigram probability.
type Alternatives = [(Class, f32); 5];

/// One symbol of a token. For a confusion network it also has the alternatives.
#[derive(Clone, Copy, Default)]
struct Slot {
    class: Class,
    frequency: f32,
    epsilon: f32,
    alternatives: Alternatives,
}

/// A substitution, a deletion or an insertion.
#[derive(Clone, Copy, Default)]
pub struct Edit {
    /// The number of the token's symbols before it.
    pub position: u8,
    pub truth: Class,
    pub observed: Class,
}

/// A word that a token may be, with the best alignment of the two.
#[derive(Clone, Copy, Default)]
pub struct Candidate {
    /// `None` for the token's own spelling if that is not stored.
    pub node: Option<NodeIndex>,
    /// The probability of this word without regard to its neighbours.
    pub posterior: f64,
    pub likelihood: f64,
    /// The likelihood without the alternatives of a confusion network.
    pub one_best_likelihood: f64,
    /// For the token's own spelling, its likelihood as a new word.
    pub spelling_ratio: f64,
    edit_count: u8,
    edits: [Edit; MAX_EDITS],
}

impl Candidate {
    pub fn new(node: Option<NodeIndex>) -> Self {
        Self { node, posterior: 1.0, likelihood: 1.0, one_best_likelihood: 1.0, ..Self::default() }
    }

    pub fn get_edits(&self) -> &[Edit] {
        &self.edits[..self.edit_count.into()]
    }

    fn extend(mut self, [likelihood, one_best]: [f32; 2], edit: Option<Edit>) -> Self {
        self.likelihood *= f64::from(likelihood);
        self.one_best_likelihood *= f64::from(one_best);
        if let Some(edit) = edit {
            self.edits[usize::from(self.edit_count)] = edit;
            self.edit_count += 1;
        }
        self
    }
}

/// The first is the token's own spelling.
pub type Candidates = heapless::Vec<Candidate, MAX_CANDIDATES>;

/// Whether the error model covers a spelling.
pub fn is_searchable(mut spelling: impl Iterator<Item = crate::Symbol>, channel: &Channel) -> bool {
    spelling.by_ref().take(MAX_LENGTH).all(|symbol| get_class(symbol, channel.class_count).is_some())
        && spelling.next().is_none()
}

struct Search<'a> {
    lexicon: &'a Lexicon,
    channel: &'a Channel,
    slots: heapless::Vec<Slot, MAX_LENGTH>,
    /// Before each symbol and after the last, the best alternative of the slots whose best is `<eps>`.
    omitted: [(Class, f32); MAX_LENGTH + 1],
    /// 0 without a confusion network.
    posterior_weight: f32,
    rates: [f32; 3],
    min_mass: f64,
    candidates: Candidates,
}

/// The candidates of the token at `span`. Without `allows_edits`, only its own spelling.
pub fn find_candidates(
    lexicon: &Lexicon,
    channel: &Channel,
    input: Input<'_>,
    span: Range<usize>,
    allows_edits: bool,
) -> Candidates {
    let spelling = input.get_spelling(span.clone());
    let mut own = Candidate::new(lexicon.find(spelling.clone()));
    if !allows_edits || !is_searchable(spelling, channel) {
        return Candidates::from_array([own]);
    }
    let mut search = Search {
        lexicon,
        channel,
        slots: heapless::Vec::new(),
        omitted: Default::default(),
        posterior_weight: 0.0,
        rates: channel.get_rates(),
        min_mass: PRUNING_THRESHOLD * f64::from(lexicon.nodes[ROOT].subtree_mass + 200.0),
        candidates: Candidates::new(),
    };
    search.read_slots(input, span);
    own = search.slots.iter().fold(own, |own, slot| own.extend(search.compute_emission(slot.class, slot), None));
    let mass = own.node.map_or(0.0, |node| f64::from(lexicon.nodes[node].mass));
    let concentration = CONCENTRATION_SCALE * libm::sqrt(f64::from(lexicon.nodes[ROOT].spelling_count) + 100.0);
    // Discounting the mass keeps a rare variant from supporting itself.
    own.spelling_ratio = channel.compute_spelling_ratio(search.slots.iter().map(|slot| slot.class));
    own.posterior = own.likelihood * mass * mass / (mass + 1.0) + concentration * own.spelling_ratio;
    search.candidates = Candidates::from_array([own]);
    search.visit_node(ROOT, 0, Candidate::new(None));
    let total: f64 = search.candidates.iter().map(|candidate| candidate.posterior).sum();
    search.candidates.iter_mut().for_each(|candidate| candidate.posterior /= total);
    search.candidates
}

impl Search<'_> {
    fn read_slots(&mut self, input: Input<'_>, mut span: Range<usize>) {
        let channel = self.channel;
        if let Source::Network(network) = input.source {
            // A skipped slot beside the token may hold its first or last symbol.
            let is_skipped = |index: usize| index < network.len() && input.get_symbol(index) == EPSILON;
            span = span.start - usize::from(is_skipped(span.start.wrapping_sub(1)))
                ..span.end + usize::from(is_skipped(span.end));
            self.posterior_weight = POSTERIOR_WEIGHT;
        }
        for index in span {
            let class = get_class(input.get_symbol(index), channel.class_count).unwrap_or(EMPTY);
            let mut slot = Slot { class, frequency: channel.get_frequency(class), ..Slot::default() };
            if let Source::Network(network) = input.source {
                let total = network.sum_posteriors(index);
                for (symbol, posterior) in network.get_alternatives(index) {
                    let (symbol, posterior) = (input.replace_blank(symbol), (f64::from(posterior) / total) as f32);
                    match get_class(symbol, channel.class_count) {
                        Some(class) => insert_by_posterior(&mut slot.alternatives, (class, posterior)),
                        None if symbol == EPSILON => slot.epsilon += posterior,
                        None => {}
                    }
                }
                for (class, posterior) in &mut slot.alternatives {
                    *posterior *= POSTERIOR_WEIGHT / channel.get_frequency(*class);
                }
            }
            if class == EMPTY {
                insert_by_posterior(&mut self.omitted[self.slots.len()..][..1], slot.alternatives[0]);
            } else {
                // `is_searchable` has checked the length.
                let _ = self.slots.push(slot);
            }
        }
    }

    /// The likelihood of `slot` if the true symbol is `truth`, with the alternatives and without.
    #[inline]
    fn compute_emission(&self, truth: Class, slot: &Slot) -> [f32; 2] {
        let [substitution, deletion, _] = self.rates;
        let prior =
            if truth == slot.class { (1.0 - substitution - deletion).max(0.1) } else { substitution * slot.frequency };
        let one_best = self.channel.get_confusion(truth, slot.class, prior) / slot.frequency;
        let listed = slot.alternatives.iter().take_while(|pair| pair.0 != EMPTY).find(|pair| pair.0 == truth);
        [one_best * (1.0 - self.posterior_weight) + listed.map_or(0.0, |pair| pair.1), one_best]
    }

    /// Extends `path`, which aligns the spelling of `node` with the first `position` slots.
    fn visit_node(&mut self, node: NodeIndex, position: usize, path: Candidate) {
        let (lexicon, slot) = (self.lexicon, self.slots.get(position).copied());
        let can_edit = path.get_edits().len() < MAX_EDITS;
        if let Some(slot) = &slot {
            let child = lexicon.nodes.find([node, u32::from(slot.class) - 1]);
            if let Some(child) = child.filter(|&child| lexicon.nodes[child].subtree_mass > MIN_SEARCH_MASS) {
                self.visit_node(child, position + 1, path.extend(self.compute_emission(slot.class, slot), None));
            }
        } else if lexicon.nodes[node].mass > MIN_SEARCH_MASS / 2.0 {
            let posterior = path.likelihood * f64::from(lexicon.nodes[node].mass);
            self.add_candidate(Candidate { node: Some(node), posterior, ..path });
        }
        if !can_edit {
            return;
        }
        let (min_mass, omitted) = ((self.min_mass / path.likelihood) as f32, self.omitted[position]);
        let try_edit = |search: &mut Self, next: NodeIndex, truth: Class, observed: Class, likelihoods: [f32; 2]| {
            if likelihoods[0] * lexicon.nodes[next].subtree_mass > min_mass {
                let edit = Edit { position: position as u8, truth, observed };
                search.visit_node(
                    next,
                    position + usize::from(observed != EMPTY),
                    path.extend(likelihoods, Some(edit)),
                );
            }
        };
        for child in lexicon.iterate_children(node) {
            let truth = lexicon.get_parent_and_symbol(child).1 as Class + 1;
            if let Some(slot) = slot.as_ref().filter(|slot| slot.class != truth) {
                let emission = self.compute_emission(truth, slot);
                try_edit(self, child, truth, slot.class, emission);
            }
            let deletion = self.channel.get_confusion(truth, EMPTY, self.rates[1]);
            try_edit(
                self,
                child,
                truth,
                EMPTY,
                [deletion + if omitted.0 == truth { omitted.1 } else { 0.0 }, deletion],
            );
        }
        if let Some(slot) = slot {
            let insertion = self.rates[2];
            try_edit(self, node, EMPTY, slot.class, [insertion + EPSILON_WEIGHT * slot.epsilon, insertion]);
        }
    }

    /// Keeps the best alignment of each of the best words. Ties go to the older node, whatever the order of the search.
    fn add_candidate(&mut self, new: Candidate) {
        let own = self.candidates[0];
        if new.node == own.node || new.posterior <= own.posterior * 1e-5 {
            return;
        }
        let precedes = |old: &Candidate| (new.posterior, old.node) > (old.posterior, new.node);
        let replaced = self.candidates.iter().position(|old| old.node == new.node);
        if let Some(index) = replaced.or(self.candidates.is_full().then_some(MAX_CANDIDATES - 1)) {
            if !precedes(&self.candidates[index]) {
                return;
            }
            self.candidates.remove(index);
        }
        let index = 1 + self.candidates[1..].partition_point(|old| !precedes(old));
        let _ = self.candidates.insert(index, new);
    }
}
