//! The backward pass, which reads one path from a filled chart, last word first.

use super::chart::{Chart, KnownWord};
use super::parameters::Markov;
use super::probability::FrozenModel;
use super::word::Word;
use crate::model::{ChartMode, Gap, Text, WeightedSelector, combine};
use crate::store::{Id, Node, ROOT, Store};
use crate::util::{Buffer, Fallible, Random, scale_by_exponent};

/// The word to the right, if its probability depends on its context.
#[derive(Clone, Copy)]
struct NextWord {
    node: Id<Node>,
    shared_weight: f64,
    /// The weight of the paths up to and including it, on the scale of the row where it starts.
    mass: f64,
}

#[derive(Clone, Copy)]
enum Candidate {
    Known(KnownWord),
    Unknown { deleted: bool },
}

/// The weights of a suffix of a new word, indexed by whether a vowel precedes it.
pub type SuffixWeights = [f64; 2];

pub struct Tracer<'a> {
    pub chart: &'a Chart,
    pub frozen: FrozenModel<'a>,
}

impl<'a> Tracer<'a> {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn new(chart: &'a Chart, model: &'a Markov, store: &'a Store, text: Text<'a>) -> Self {
        Self { chart, frozen: FrozenModel::new(model, store, text, chart.mode) }
    }

    #[inline(never)]
    pub fn trace_path(&self, path: &mut Buffer<Word>, random: &mut Random) -> Fallible {
        let (Self { chart, frozen }, mut end) = (self, self.frozen.text.len());
        let is_bigram = frozen.model.is_bigram();
        let mut next =
            is_bigram.then(|| NextWord { node: ROOT, shared_weight: frozen.get_edge_weight(), mass: chart.total });
        path.clear();
        while end > 0 {
            let word = match self.select_word(end, next.take(), random) {
                Candidate::Known(known) => {
                    let word = Word::new(known.start(), end, known.node, known.is_deleted());
                    let (node, count) = (word.node, f64::from(frozen.index.get(word.node).customer_count()));
                    if is_bigram && word.start > 0 && count > 0.0 {
                        let shared_weight = frozen.mode.temper(count) + frozen.compute_word_base_weight(&word).value();
                        let factors =
                            frozen.get_context_normalizer(node) * frozen.get_deletion_probability(end, word.deleted);
                        let exponent = chart.rows[end].scale - chart.rows[known.start()].scale;
                        let mass = scale_by_exponent(known.mass / factors, exponent.into());
                        next = Some(NextWord { node, shared_weight, mass });
                    }
                    word
                }
                Candidate::Unknown { deleted } => {
                    Word::new(self.select_start(end, deleted, random), end, Id::NIL, deleted)
                }
            };
            path.push(word)?;
            end = word.start as usize;
        }
        path.reverse();
        Ok(())
    }

    /// Selects among the words that end at `end`. The unknown words are two candidates in all.
    fn select_word(&self, end: usize, next: Option<NextWord>, random: &mut Random) -> Candidate {
        let (frozen, mode) = (&self.frozen, self.frozen.mode);
        let (known_words, unknown_mass) = (self.chart.get_known_words(end), self.chart.rows[end].unknown_mass);
        let alpha1 = if frozen.alpha1 == 0.0 { 1.0 } else { mode.temper(frozen.alpha1) };
        let masses = known_words.iter().map(|word| word.mass * alpha1).chain(unknown_mass);
        let (total, back_off_factor) = match next {
            Some(next) => (next.mass, next.shared_weight * frozen.normalizer),
            None => (if mode == ChartMode::Best { masses.fold(0.0, combine::<true>) } else { masses.sum() }, 1.0),
        };
        let mut selector = WeightedSelector::new(mode, total, random);
        let _ = known_words.iter().any(|word| {
            let count = next.map_or(0.0, |next| mode.temper(f64::from(frozen.get_pair_count(word.node, next.node))));
            selector.add_candidate(Candidate::Known(*word), word.mass * (alpha1 * back_off_factor + count))
        }) || selector.add_candidate(Candidate::Unknown { deleted: false }, unknown_mass[0] * back_off_factor)
            || selector.add_candidate(Candidate::Unknown { deleted: true }, unknown_mass[1] * back_off_factor);
        selector.selected.unwrap_or(Candidate::Unknown { deleted: false })
    }

    /// Selects the start of an unknown word by spelling it backwards, in time linear in its length.
    fn select_start(&self, end: usize, deleted: bool, random: &mut Random) -> usize {
        let (frozen, rows) = (&self.frozen, &self.chart.rows);
        let mass = rows[end].unknown_mass[usize::from(deleted)] / frozen.get_deletion_probability(end, deleted);
        let mut selector = WeightedSelector::new(frozen.mode, mass, random);
        let mut known_starts = self.iter_known_starts(end, deleted).peekable();
        let mut weights = self.compute_final_weights(deleted, 1.0);
        for start in (0..end).rev() {
            weights = self.extend_suffix(start, weights);
            let is_selected = known_starts.next_if_eq(&start).is_none()
                && selector.add_candidate(start, weights[0] * rows[start].start_weight);
            if is_selected || frozen.text.units[start].gap == Gap::Boundary {
                return selector.selected.unwrap_or(start);
            }
        }
        selector.selected.unwrap_or(0)
    }

    /// The starts, in descending order, of the known words that end at `end` with or without a deletion.
    pub fn iter_known_starts(&self, end: usize, deleted: bool) -> impl Iterator<Item = usize> {
        let words = self.chart.get_known_words(end).iter().rev();
        words.filter(move |word| word.is_deleted() == deleted).map(KnownWord::start)
    }

    /// The weights, times `factor`, of the part of a new word after its last pronounced symbol.
    pub fn compute_final_weights(&self, deleted: bool, factor: f64) -> SuffixWeights {
        let weights = [0.0, factor * self.frozen.generator.stop_probability * self.frozen.new_word_weight];
        self.frozen.model.get_deleted_symbol(deleted).map_or(weights, |symbol| self.prepend_symbol(symbol, 0, weights))
    }

    /// Prepends the symbol at `start` to a suffix, and converts it to the scale of that row.
    pub fn extend_suffix(&self, start: usize, weights: SuffixWeights) -> SuffixWeights {
        let exponent = self.chart.rows[start].scale - self.chart.rows[start + 1].scale;
        self.prepend_symbol(self.frozen.text.units[start].symbol, exponent, weights)
    }

    fn prepend_symbol(&self, symbol: u16, exponent: i32, weights: SuffixWeights) -> SuffixWeights {
        let generator = &self.frozen.generator;
        let probability = scale_by_exponent(generator.get_symbol_probability(symbol), exponent.into());
        let without_vowel = if generator.is_vowel(symbol) { weights[1] } else { weights[0] };
        [probability * without_vowel, weights[1] * (probability * generator.continue_probability)]
    }
}
