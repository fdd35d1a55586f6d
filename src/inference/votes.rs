//! Weighted votes for whole segmentations, from particles, from a committee or from a batch sampler's sweeps.

use crate::model::Cut;
use crate::util::random::HASH_MULTIPLIER;
use crate::util::{Budget, Buffer, Fallible, within_limit};

const NO_CANDIDATE: u32 = u32::MAX;

/// One distinct segmentation of an utterance.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    weight: f64,
    /// The offset of its cuts.
    start: u32,
    /// The previous candidate of the same utterance.
    previous: u32,
    /// An utterance's candidates also form a digital search tree, keyed by a hash of their cuts.
    children: [u32; 2],
}

/// Votes on one or more utterances. The methods without an `utterance` index apply to the first.
pub struct VoteTable {
    /// The first and the last candidate of each utterance.
    utterances: Buffer<[u32; 2]>,
    candidates: Buffer<Candidate>,
    cuts: Buffer<Cut>,
}

impl VoteTable {
    /// The counts are capacities; `symbols` is that of all candidates together. A full table ignores new ones.
    pub fn new(utterances: usize, candidates: usize, symbols: usize, budget: &mut Budget) -> Fallible<Self> {
        Ok(Self {
            utterances: budget.buffer(utterances)?,
            candidates: budget.buffer(candidates)?,
            cuts: budget.buffer(symbols)?,
        })
    }

    pub fn clear(&mut self) {
        self.utterances.clear();
        self.candidates.clear();
        self.cuts.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    /// The cuts and the weight of each candidate, newest first, of an utterance of `length` symbols.
    pub fn iter_votes(&self, utterance: usize, length: usize) -> impl Iterator<Item = (&[Cut], f64)> {
        let last = self.utterances.get(utterance).and_then(|&[_, last]| self.candidates.get(last as usize));
        let candidates = core::iter::successors(last, |candidate| self.candidates.get(candidate.previous as usize));
        candidates.map(move |candidate| (&self.cuts[candidate.start as usize..][..length], candidate.weight))
    }

    /// Adds `weight` to the candidate with `cuts`. Returns its index, which is invalid if the table is full.
    pub fn add_vote(&mut self, utterance: usize, cuts: &[Cut], weight: f64) -> Fallible<u32> {
        let hash =
            || cuts.iter().fold(0_u64, |bits, &cut| bits.rotate_left(3) ^ cut as u64).wrapping_mul(HASH_MULTIPLIER);
        self.utterances.grow_to(utterance + 1, [NO_CANDIDATE; 2])?;
        let (mut index, mut parent, mut bits) = (self.utterances[utterance][0], None, 0);
        while let Some(candidate) = self.candidates.get_mut(index as usize) {
            if self.cuts[candidate.start as usize..][..cuts.len()] == *cuts {
                candidate.weight += weight;
                return Ok(index);
            }
            bits = if parent.is_none() { hash() } else { bits << 1 };
            let side = (bits >> 63) as usize;
            (parent, index) = (Some((index as usize, side)), candidate.children[side]);
        }
        if within_limit(self.candidates.reserve(1).and_then(|()| self.cuts.reserve(cuts.len())))?.is_none() {
            return Ok(NO_CANDIDATE);
        }
        let (index, start) = (self.candidates.len() as u32, self.cuts.len() as u32);
        match parent {
            Some((parent, side)) => self.candidates[parent].children[side] = index,
            None => self.utterances[utterance][0] = index,
        }
        let previous = core::mem::replace(&mut self.utterances[utterance][1], index);
        self.candidates.push(Candidate { weight, start, previous, children: [NO_CANDIDATE; 2] })?;
        self.cuts.extend(cuts).map(|()| index)
    }

    /// Adds `weight` to the candidate whose `index` [`add_vote`](Self::add_vote) returned.
    pub fn add_weight(&mut self, index: u32, weight: f64) {
        if let Some(candidate) = self.candidates.get_mut(index as usize) {
            candidate.weight += weight;
        }
    }

    /// Replaces `cuts` by the heaviest candidate for `length` symbols, or the earliest of several, or by nothing.
    pub fn write_best_cuts(&self, length: usize, cuts: &mut Buffer<Cut>) -> Fallible {
        cuts.clear();
        self.iter_votes(0, length).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Ok(()), |best| cuts.extend(best.0))
    }

    pub fn write_majority_cuts(&self, cuts: &mut [Cut]) {
        let length = cuts.len();
        for (position, cut) in cuts.iter_mut().enumerate() {
            let mut weights = [0.0; 3];
            self.iter_votes(0, length).for_each(|(cuts, weight)| weights[cuts[position] as usize] += weight);
            let [none, word, deletion] = weights;
            *cut = if word + deletion > none { Cut::after_word(deletion > word) } else { Cut::None };
        }
    }
}
