//! A reference chart, which scores every substring as a word after every preceding substring.

use super::parameters::Markov;
use super::probability::FrozenModel;
use super::word::Word;
use crate::model::naive::{Naive, can_be_word, combine_logs};
use crate::model::{ChartMode, Text};
use crate::store::{Id, Node, ROOT, Store};
use alloc::vec::Vec;

impl Naive for Markov {
    fn compute_naive_total(&self, store: &Store, text: Text<'_>, mode: ChartMode) -> f64 {
        let frozen = FrozenModel::new(self, store, text, ChartMode::SAMPLES);
        let extend = |contexts: &[(Id<Node>, f64)], word: Word| {
            let ((node, base_weight), end_probability) =
                (frozen.look_up_word(&word), frozen.get_end_probability(&word));
            let score = |context| (frozen.score_word(context, node, base_weight, &[]) * end_probability).ln();
            (node, combine_logs(mode, contexts.iter().map(|&(context, weight)| weight + score(context))))
        };
        // The words that end at each position, each with the weight of the paths that end in it.
        let mut rows = alloc::vec![alloc::vec![(ROOT, 0.0)]];
        for end in 1..=text.len() {
            let mut row = Vec::new();
            for start in (0..end).filter(|&start| can_be_word(text, start, end)) {
                for deleted in [false].into_iter().chain(self.deletion().map(|_| true)) {
                    row.push(extend(&rows[start], Word::new(start, end, Id::NIL, deleted)));
                }
            }
            rows.push(row);
        }
        match self.is_bigram() {
            true => extend(&rows[text.len()], Word::new_edge(text.len())).1,
            false => combine_logs(mode, rows[text.len()].iter().map(|word| word.1)),
        }
    }
}
