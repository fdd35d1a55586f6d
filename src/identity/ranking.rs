//! Chooses among a token's candidates with a network of one hidden layer.
//!
//! The generative posterior alone makes a word of every frequent variant, because a recognizer repeats its errors in
//! the same context. So the choice also weighs the neighbouring words, and how often and how recently each spelling
//! was observed. `trainer/examples/identity` fits the weights.

use super::channel::{Channel, EMPTY};
use super::lexicon::{Lexicon, Node, NodeIndex, ROOT};
use super::network::Input;
use super::search::{Candidate, Edit, MAX_CANDIDATES};
use core::ops::Range;
use libm::{expf, logf};

/// The number of the network's inputs.
pub const FEATURE_COUNT: usize = 31;
/// The number of its hidden units.
pub const HIDDEN_COUNT: usize = 16;
/// The network's input for one candidate.
pub type Features = [f32; FEATURE_COUNT];
/// A row for each feature, then the hidden biases, then the output weights.
pub type Weights = [[f32; HIDDEN_COUNT]; FEATURE_COUNT + 2];

#[allow(clippy::approx_constant, reason = "fitted values")]
pub const WEIGHTS: Weights = include!("weights.in");
/// Subtracted from the score of the token's own spelling, since a variant that becomes a word attracts later tokens.
const OWN_SPELLING_PENALTY: f32 = 0.5;
/// A less probable candidate of the next word is not used as context.
const MIN_NEXT_POSTERIOR: f64 = 0.02;

/// A token, and the words beside it.
pub struct Context<'a> {
    pub input: Input<'a>,
    pub span: Range<usize>,
    pub previous: Option<NodeIndex>,
    /// Empty if the next word is not known yet.
    pub next: &'a [Candidate],
}

type FeatureRows = heapless::Vec<Features, MAX_CANDIDATES>;

pub struct Ranking {
    pub best: usize,
    /// For each candidate, the fraction of the token that it learns from.
    pub probabilities: [f32; MAX_CANDIDATES],
    #[cfg(feature = "training")]
    pub features: FeatureRows,
}

/// The logs of a candidate's posterior, counts, associations with its neighbours, and times since it last occurred.
fn describe_word(lexicon: &Lexicon, candidate: &Candidate, context: &Context<'_>) -> [f32; 7] {
    let associate =
        |first: Option<_>, second: Option<_>| first.zip(second).map_or(1.0, |(a, b)| lexicon.compute_association(a, b));
    let next = context.next.iter().filter(|next| next.posterior > MIN_NEXT_POSTERIOR);
    let right = next.map(|next| next.posterior as f32 * associate(candidate.node, next.node));
    let node = candidate.node.map_or_else(Node::default, |node| lexicon.nodes[node]);
    let get_age = |time: f32| (lexicon.nodes[ROOT].spelling_count - time).max(0.0) + 1.0;
    [
        candidate.posterior.max(1e-9) as f32,
        node.spelling_count.max(f32::from(node.is_known)) + 0.5,
        node.mass + 0.5,
        associate(context.previous, candidate.node),
        right.reduce(|sum, term| sum + term).unwrap_or(1.0),
        get_age(node.word_time),
        get_age(node.spelling_time),
    ]
    .map(logf)
}

/// A row for each candidate, or none if there is no choice.
pub fn compute_features(
    lexicon: &Lexicon,
    channel: &Channel,
    candidates: &[Candidate],
    context: &Context<'_>,
) -> FeatureRows {
    let [own, _, ..] = candidates else { return FeatureRows::new() };
    let length = context.input.get_spelling(context.span.clone()).count();
    let posteriors = context.input.get_best_posteriors(context.span.clone());
    let log_certainty = posteriors.map(|posterior| logf(posterior.max(0.05))).reduce(|sum, term| sum + term);
    let is_first = context.previous == Some(ROOT);
    let is_last = matches!(context.next, [next] if next.node == Some(ROOT));
    let token = [
        f32::from(is_first),
        f32::from(is_last),
        logf(length as f32),
        logf(lexicon.nodes[ROOT].spelling_count + 1.0),
        logf(channel.get_rates().iter().sum()),
        libm::log(own.spelling_ratio) as f32,
        log_certainty.unwrap_or(0.0),
        f32::from(log_certainty.is_some()),
    ];
    let own_word = describe_word(lexicon, own, context);
    let describe = |candidate: &Candidate| {
        let edits = candidate.get_edits();
        let word = if edits.is_empty() { own_word } else { describe_word(lexicon, candidate, context) };
        let count_edits = |matches: &dyn Fn(&Edit) -> bool| edits.iter().filter(|edit| matches(edit)).count() as f32;
        let error_score = libm::log(candidate.one_best_likelihood / own.one_best_likelihood) as f32;
        let get_end = |edit: &Edit| usize::from(edit.position) + usize::from(edit.observed != EMPTY);
        let comparison = [
            f32::from(edits.is_empty()),
            f32::from(word[1] > own_word[1]),
            error_score,
            libm::log(candidate.likelihood / own.likelihood) as f32 - error_score,
            count_edits(&|edit| edit.truth != EMPTY && edit.observed != EMPTY),
            count_edits(&|edit| edit.observed == EMPTY),
            count_edits(&|edit| edit.truth == EMPTY),
            count_edits(&|edit| edit.position == 0 || get_end(edit) == length),
            count_edits(&|edit| is_first && edit.position == 0 || is_last && get_end(edit) == length),
        ];
        let mut values = word.into_iter().chain(own_word).chain(comparison).chain(token);
        core::array::from_fn(|_| values.next().unwrap_or_default())
    };
    candidates.iter().map(describe).collect()
}

/// The network's output, and its hidden activations.
#[inline]
pub fn compute_score(weights: &Weights, features: &Features) -> (f32, [f32; HIDDEN_COUNT]) {
    let [rows @ .., biases, output] = weights;
    let mut hidden = *biases;
    for (row, feature) in rows.iter().zip(features) {
        hidden.iter_mut().zip(row).for_each(|(sum, weight)| *sum += feature * weight);
    }
    let hidden = hidden.map(|sum| sum.max(0.0));
    (hidden.iter().zip(output).map(|(activation, weight)| activation * weight).sum(), hidden)
}

pub fn rank_candidates(weights: &Weights, features: FeatureRows) -> Ranking {
    let (mut best, mut probabilities) = (0, [0.0; MAX_CANDIDATES]);
    let scores = &mut probabilities[..features.len().max(1)];
    scores[0] = -OWN_SPELLING_PENALTY;
    for (index, row) in features.iter().enumerate() {
        scores[index] += compute_score(weights, row).0;
        if scores[index] > scores[best] {
            best = index;
        }
    }
    let max_score = scores[best];
    scores.iter_mut().for_each(|score| *score = expf(*score - max_score));
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    Ranking {
        best,
        probabilities,
        #[cfg(feature = "training")]
        features,
    }
}
