//! The posterior over the segmentations of one phrase, with the counts held constant.

mod flow;
mod search;

use super::answer::VowelFilter;
use super::{Bayesian, ConfigurableModel};
use crate::error::{Result, error};
use crate::learner::{Alternative, Gap, Input, Posterior};
use crate::util::{Buffer, Fallible};
use search::Search;

impl<M: ConfigurableModel> Bayesian<M> {
    pub fn search_posterior(&self, filter: &mut VowelFilter, input: Input<'_>, count: usize) -> Result<Posterior> {
        // For each symbol: every chain's chart, and every path's link.
        let chart_bytes: usize = self.state.chains.iter().map(|chain| chain.model.bytes_per_symbol()).sum();
        Posterior::check_size(input.units.len(), count, chart_bytes + 4 * (count + search::EXTRA_PATHS))?;
        let text = filter.apply(input, self.requires_vowel)?;
        let is_known_start = |position: usize| position == 0 || input.units[position].gap == Gap::Boundary;
        let mut boundaries =
            Buffer::collect((0..input.units.len()).map(|position| f64::from(is_known_start(position))))?;
        // The spans that the filter removed start at known boundaries, so they become words too.
        let create_alternative = |starts: &mut dyn Iterator<Item = usize>, log_probability| -> Fallible<_> {
            let (mut starts, mut words, mut start) = (starts.peekable(), Buffer::default(), 0);
            for end in 1..=input.units.len() {
                if starts.next_if_eq(&end).is_some() || end == input.units.len() || is_known_start(end) {
                    words.push(core::mem::replace(&mut start, end)..end)?;
                }
            }
            Ok(Alternative::new(words.into_vec(), log_probability))
        };
        let (mut best, mut entropy) = (Buffer::default(), 0.0);
        if let Some(text) = text {
            let search = Search::run(&self.state, text, self.sizes.max_length, count)?
                .ok_or_else(|| error!(Input, "the grammar has no parse for this utterance"))?;
            for (position, &probability) in search.boundaries.iter().enumerate() {
                boundaries[filter.get_origin(position)] = probability;
            }
            entropy = search.estimate_entropy();
            for path in search.paths[search::SAMPLE_COUNT..].iter().take(count) {
                let mut starts = search.iter_word_starts(path).map(|start| filter.get_origin(start));
                best.push(create_alternative(&mut starts, path.log_probability)?)?;
            }
        } else {
            best.push(create_alternative(&mut core::iter::empty(), 0.0)?)?;
        }
        Ok(Posterior { best: best.into_vec(), boundaries: boundaries.into_vec(), entropy, ..Posterior::default() })
    }
}
