//! The model: a boundary depends on its position in the word, and the next letter on the boundary.

use crate::error::Result;
use crate::morph::spelling::Letter;
use crate::persist::{Reader, Writer};
use crate::util::memory::{Buffer, Fallible};

/// The features of a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gap {
    /// How many gaps the word has, and which this is.
    position: (u16, u16),
    /// The letters before and after it.
    transition: (Letter, Letter),
}

pub fn iterate_gaps(word: &[Letter]) -> impl Iterator<Item = Gap> {
    let count = word.len().saturating_sub(1) as u16;
    word.windows(2).zip(0..).map(move |(pair, index)| Gap { position: (count, index), transition: (pair[0], pair[1]) })
}

/// The positions and transitions in the training data, sorted.
#[derive(Default)]
pub struct GapIndex {
    positions: Buffer<(u16, u16)>,
    transitions: Buffer<(Letter, Letter)>,
}

/// The indices of a gap's counts. They are out of range for a position or transition outside the training data.
#[derive(Clone, Copy)]
pub struct GapIndices {
    position: usize,
    transition: usize,
    pub before: Letter,
    after: Letter,
}

impl GapIndex {
    pub fn new(gaps: impl Iterator<Item = Gap> + Clone) -> Fallible<Self> {
        let collect_keys = |key: fn(Gap) -> (u16, u16)| Buffer::collect_distinct(gaps.clone().map(key));
        Ok(Self { positions: collect_keys(|gap| gap.position)?, transitions: collect_keys(|gap| gap.transition)? })
    }

    pub fn save(&self, writer: &mut Writer<'_>) {
        writer.write(&(&*self.positions, &*self.transitions));
    }

    pub fn load(reader: &mut Reader<'_>) -> Result<Self> {
        let mut index = Self::default();
        reader.read_into(&mut index.positions)?;
        reader.read_into(&mut index.transitions).map(|()| index)
    }

    #[inline]
    pub fn locate_gap(&self, gap: Gap) -> GapIndices {
        let pack = |&(high, low): &(u16, u16)| u32::from(high) << 16 | u32::from(low);
        let find = |keys: &[_], key| keys.binary_search_by_key(&pack(&key), pack).unwrap_or(usize::MAX);
        GapIndices {
            position: find(&self.positions, gap.position),
            transition: find(&self.transitions, gap.transition),
            before: gap.transition.0,
            after: gap.transition.1,
        }
    }
}

/// Observed or expected counts. In each pair, the first is of gaps inside a morph and the second of boundaries.
#[derive(Default)]
pub struct Counts {
    totals: [f64; 2],
    positions: Buffer<[f64; 2]>,
    /// Of each letter at the start of a morph.
    starts: Buffer<f64>,
    /// Of each pair of letters inside a morph.
    transitions: Buffer<f64>,
    /// The transitions' divisor for each first letter: their sum, until [`Counts::condition_on_letters`].
    contexts: Buffer<f64>,
}

impl Counts {
    pub fn new(index: &GapIndex, letter_count: usize) -> Fallible<Self> {
        Ok(Self {
            totals: [0.0; 2],
            positions: Buffer::filled(index.positions.len(), [0.0; 2])?,
            starts: Buffer::filled(letter_count, 0.0)?,
            transitions: Buffer::filled(index.transitions.len(), 0.0)?,
            contexts: Buffer::filled(letter_count, 0.0)?,
        })
    }

    pub fn save(&self, writer: &mut Writer<'_>) {
        writer.write(&(self.totals, &*self.positions, &*self.starts, &*self.transitions, &*self.contexts));
    }

    pub fn load(reader: &mut Reader<'_>) -> Result<Self> {
        let mut counts = Self { totals: reader.read()?, ..Self::default() };
        reader.read_into(&mut counts.positions)?;
        [&mut counts.starts, &mut counts.transitions, &mut counts.contexts]
            .into_iter()
            .try_for_each(|list| reader.read_into(list))?;
        Ok(counts)
    }

    #[inline]
    pub fn add(&mut self, indices: GapIndices, [joined, cut]: [f64; 2]) {
        for pair in [&mut self.totals, &mut self.positions[indices.position]] {
            *pair = [pair[0] + joined, pair[1] + cut];
        }
        self.starts[usize::from(indices.after)] += cut;
        self.transitions[indices.transition] += joined;
        self.contexts[usize::from(indices.before)] += joined;
    }

    /// Counts `count` morphs that start a word with `letter`.
    pub fn add_word_starts(&mut self, letter: Letter, count: f64) {
        self.starts[usize::from(letter)] += count;
        self.totals[1] += count;
    }

    /// Makes a boundary depend on the letter before it, and not on its position. `morph_ends` counts the morphs that
    /// end with each letter.
    ///
    /// The odds of a boundary between `k` and `l` are then `morph_ends[k] * P(l | start) / transitions[k, l]`.
    pub fn condition_on_letters(&mut self, morph_ends: Buffer<f64>) {
        self.positions.iter_mut().for_each(|counts| *counts = [counts[0].midpoint(counts[1]); 2]);
        self.contexts = morph_ends;
    }

    /// After [`condition_on_letters`](Self::condition_on_letters), what the log-likelihood of `word` has besides its
    /// gaps' [`compute_joint`](Self::compute_joint), up to a constant.
    #[cfg(test)]
    pub fn compute_edge_terms(&self, word: &[Letter]) -> f64 {
        let ends = word.iter().map(|&letter| libm::log(self.contexts[usize::from(letter)]));
        libm::log(self.starts[usize::from(word[0])] / self.totals[1]) + ends.sum::<f64>()
    }

    /// The probability of the gap's next letter without a boundary, and with one. `smoothing` is a count that every
    /// letter gets in every context, and that shrinks each position toward the overall rate of boundaries.
    #[inline]
    pub fn compute_joint(&self, indices: GapIndices, smoothing: f64) -> [f64; 2] {
        let get_count = |counts: &[f64], index: usize| counts.get(index).copied().unwrap_or(0.0);
        let divide = |numerator: f64, denominator: f64| numerator / denominator.max(f64::MIN_POSITIVE);
        let smooth =
            |numerator, denominator| divide(numerator + smoothing, denominator + smoothing * self.starts.len() as f64);
        let [joined, cut] = self.positions.get(indices.position).copied().unwrap_or_default();
        let rate = divide(self.totals[1], self.totals[0] + self.totals[1]);
        let boundary = divide(cut + smoothing * rate, joined + cut + smoothing);
        let (transition, context) =
            (get_count(&self.transitions, indices.transition), get_count(&self.contexts, indices.before.into()));
        [
            (1.0 - boundary) * smooth(transition, context),
            boundary * smooth(get_count(&self.starts, indices.after.into()), self.totals[1]),
        ]
    }

    /// The probability of a boundary.
    #[inline]
    pub fn compute_posterior(&self, indices: GapIndices, smoothing: f64) -> f64 {
        let [joined, cut] = self.compute_joint(indices, smoothing);
        cut / (joined + cut).max(f64::MIN_POSITIVE)
    }

    /// The Kullback-Leibler divergence, in nats a gap, of the previous iteration's positions and letters from these.
    pub fn compute_divergence(&self, previous: &Self) -> f64 {
        fn iterate_cells(counts: &Counts) -> impl Iterator<Item = &f64> {
            counts.positions.as_flattened().iter().chain(&*counts.starts).chain(&*counts.transitions)
        }
        let pairs = iterate_cells(self)
            .zip(iterate_cells(previous))
            .filter(|&(&current, &before)| current > 0.0 && before > 0.0);
        let sum: f64 = pairs.map(|(current, before)| current * libm::log(current / before)).sum();
        sum / (self.totals[0] + self.totals[1])
    }
}
