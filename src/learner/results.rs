//! What a learner reports about itself. These values are allocated outside the memory limit.

use crate::error::{Result, error};
use crate::model::Gap;
use crate::util::{AllocError, Fallible};
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

/// A learned or given parameter of the model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// `alpha`, `alpha1`, `delete C_V`, `concentration Word`, `discount Word`, or a rule: `Word --> SSyll USyll`.
    pub name: String,
    /// Its value, which for a rule is its probability.
    pub value: f64,
}

impl Parameter {
    /// The name is `parts`, joined by spaces.
    pub(crate) fn new<'a>(parts: impl IntoIterator<Item = &'a str>, value: f64) -> Fallible<Self> {
        let mut name = String::new();
        for part in parts {
            name.try_reserve(part.len() + 1).map_err(|_| AllocError::Allocation)?;
            name.push_str(if name.is_empty() { "" } else { " " });
            name.push_str(part);
        }
        Ok(Self { name, value })
    }
}

/// One particle's or one chain's analysis of the window.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hypothesis {
    /// Its share of the weight.
    pub weight: f64,
    /// For each utterance, or each part of one between pauses: where each word ends, and whether it lost its final symbol.
    pub words: Vec<Vec<(u32, bool)>>,
}

/// One segmentation of an utterance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Alternative {
    /// The span of each word in the input.
    pub words: Vec<Range<usize>>,
    /// Its exact probability, summed over its derivations.
    pub probability: f64,
    /// The natural logarithm of that, for utterances so long that the probability rounds to 0.
    pub log_probability: f64,
}

impl Alternative {
    pub(crate) fn new(words: Vec<Range<usize>>, log_probability: f64) -> Self {
        Self { words, probability: libm::exp(log_probability), log_probability }
    }
}

/// The posterior distribution over the segmentations of one utterance.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Posterior {
    /// The most probable segmentations that a beam search finds, best first. The default learner puts its answer first,
    /// which has the best expected token F and is usually the most probable too.
    pub best: Vec<Alternative>,
    /// For each symbol, the exact probability that a word starts at it; 0 for a pause.
    pub boundaries: Vec<f64>,
    /// In bits. It is exact over the segmentations that the search found, and estimated by sampling over the rest.
    pub entropy: f64,
    /// For each symbol: `Boundary` for a pause, `NoBoundary` for a blank, and otherwise `Unknown`. The segmenter sets it.
    pub(crate) pauses: Vec<Gap>,
}

impl Posterior {
    /// Refuses `length` symbols if `count` alternatives, and work of `bytes_per_symbol`, might take over 1 GiB.
    pub(crate) fn check_size(length: usize, count: usize, bytes_per_symbol: usize) -> Result<()> {
        let max_length = (1 << 30) / (bytes_per_symbol + 16 * count);
        if length > max_length {
            let limit = format_args!("the limit of {max_length} for a posterior with {count} segmentations");
            return Err(error!(TooLong, "the utterance has {length} symbols, over {limit}"));
        }
        Ok(())
    }

    /// The γ-certain words (Börschinger 2014): each edge is a boundary with probability above `gamma`, and each gap
    /// inside is one with probability below 1 − `gamma`. `gamma` is taken to be at least 0.5.
    pub fn certain_words(&self, gamma: f64) -> impl Iterator<Item = Range<usize>> {
        let (gamma, length) = (gamma.max(0.5), self.boundaries.len());
        let is_speech = move |&index: &usize| self.pauses[index] == Gap::Unknown;
        let is_edge = move |index: usize| {
            index == length
                || self.pauses[index] == Gap::Boundary
                || self.boundaries[index] > gamma
                || self.boundaries[index] == 1.0
        };
        (0..length).filter(move |start| is_speech(start) && is_edge(*start)).filter_map(move |start| {
            let end = (start + 1..=length)
                .find(|&end| is_edge(end) || (is_speech(&end) && self.boundaries[end] >= 1.0 - gamma))?;
            is_edge(end).then_some(start..(start..end).rfind(is_speech)? + 1)
        })
    }
}
