//! PROMODES (Spiegler, Golénia and Flach 2009), which decides each gap of a word on its own.

mod counts;
mod variety;

use super::spelling::{EncodedWords, Letter, TrainingData};
use super::{Method, threshold};
use crate::error::Result;
use crate::persist::{Reader, Writer, make_damage_error};
use crate::util::memory::{AllocError, Buffer, Fallible};
use crate::util::random::Random;
use counts::{Counts, Gap, GapIndex, GapIndices, iterate_gaps};
use hashbrown::HashMap;

const THRESHOLD: f32 = 0.5;
/// Odd, so that a vote has no tie.
const COMMITTEE_SIZE: usize = 5;
const SMOOTHING: f64 = 0.1;
/// EM stops when an iteration diverges from the previous one by less than this.
const MIN_DIVERGENCE: f64 = 1e-5;
const MAX_ITERATIONS: usize = 200;
/// The maximum weight of all unlabelled words, relative to the labelled ones. At full weight they dominate.
const MAX_UNLABELLED_WEIGHT: f64 = 0.1;

pub struct Promodes {
    index: GapIndex,
    runs: Buffer<Counts>,
}

/// How often a kind of gap is inside a morph, and how often a boundary.
#[derive(Clone, Copy, Default)]
struct GapCounts {
    labelled: [u32; 2],
    /// By successor variety, for the method that uses it. Otherwise only their sum has a meaning.
    unlabelled: [u32; 2],
}

/// The training words as distinct gaps, so that an iteration of EM costs little more for a million words than for a few.
struct GapStatistics {
    index: GapIndex,
    letter_count: usize,
    gap_counts: Buffer<(GapIndices, GapCounts)>,
    /// Of an unlabelled gap.
    weight: f64,
    /// How many words each letter starts and ends, for EM without labels. A boundary then depends on the letter before
    /// it, and these are the only observed ones. A probability for each position would converge to 0, because a boundary
    /// discards the preceding letter and so never raises the likelihood.
    word_edges: Option<Buffer<[f64; 2]>>,
}

impl GapStatistics {
    fn new(data: &TrainingData<'_>, peaks: &[bool]) -> Fallible<Self> {
        fn get_entry(gap_counts: &mut HashMap<Gap, GapCounts>, gap: Gap) -> Fallible<&mut GapCounts> {
            gap_counts.try_reserve(1).map_err(|_| AllocError::Allocation)?;
            Ok(gap_counts.entry(gap).or_default())
        }
        let mut gap_counts = HashMap::new();
        for word in &data.labelled {
            for (gap, &is_cut) in iterate_gaps(word.letters).zip(&word.starts[1..]) {
                get_entry(&mut gap_counts, gap)?.labelled[usize::from(is_cut)] += 1;
            }
        }
        for (index, gap) in data.words.iter().flat_map(|word| iterate_gaps(word)).enumerate() {
            get_entry(&mut gap_counts, gap)?.unlabelled[usize::from(peaks.get(index) == Some(&true))] += 1;
        }
        let mut gap_counts = Buffer::collect(gap_counts)?;
        gap_counts.sort_unstable_by_key(|entry| entry.0);
        let total =
            |side: fn(&GapCounts) -> [u32; 2]| gap_counts.iter().flat_map(|entry| side(&entry.1)).map(f64::from).sum();
        let (labelled_count, unlabelled_count): (f64, f64) =
            (total(|entry| entry.labelled), total(|entry| entry.unlabelled));
        let weight = if labelled_count == 0.0 {
            1.0
        } else {
            (MAX_UNLABELLED_WEIGHT * labelled_count / unlabelled_count).min(1.0)
        };
        let index = GapIndex::new(gap_counts.iter().map(|entry| entry.0))?;
        let gap_counts = Buffer::collect(gap_counts.iter().map(|&(gap, entry)| (index.locate_gap(gap), entry)))?;
        let mut word_edges = Buffer::filled(data.letter_count, [0.0; 2])?;
        for word in data.words.iter() {
            for (side, letter) in word.first().into_iter().chain(word.last()).enumerate() {
                word_edges[usize::from(*letter)][side] += 1.0;
            }
        }
        let word_edges = (labelled_count == 0.0 && peaks.is_empty()).then_some(word_edges);
        Ok(Self { index, letter_count: data.letter_count, gap_counts, weight, word_edges })
    }

    /// The counts if each unlabelled gap is a boundary with the probability that `get_probability` gives it.
    fn compute_counts(&self, mut get_probability: impl FnMut(GapIndices, [f64; 2]) -> f64) -> Fallible<Counts> {
        let mut counts = Counts::new(&self.index, self.letter_count)?;
        let mut morph_ends = Buffer::filled(self.letter_count, 0.0)?;
        for &(indices, GapCounts { labelled, unlabelled }) in self.gap_counts.iter() {
            let (labelled_count, unlabelled_count) = (labelled.map(f64::from), unlabelled.map(f64::from));
            let (cut, total) =
                (get_probability(indices, unlabelled_count), self.weight * (unlabelled_count[0] + unlabelled_count[1]));
            counts.add(indices, [labelled_count[0] + total * (1.0 - cut), labelled_count[1] + total * cut]);
            morph_ends[usize::from(indices.before)] += total * cut;
        }
        if let Some(word_edges) = &self.word_edges {
            for (letter, &[start_count, end_count]) in word_edges.iter().enumerate() {
                counts.add_word_starts(letter as Letter, start_count);
                morph_ends[letter] += end_count;
            }
            counts.condition_on_letters(morph_ends);
        }
        Ok(counts)
    }

    /// One iteration of EM. It is not smoothed, so that it maximizes the likelihood itself.
    fn run_iteration(&self, counts: &Counts) -> Fallible<Counts> {
        self.compute_counts(|indices, _| counts.compute_posterior(indices, 0.0))
    }

    fn run_em(&self, mut random: Random) -> Fallible<Counts> {
        let mut counts = self.compute_counts(|_, _| random.sample_uniform())?;
        for _ in 0..MAX_ITERATIONS {
            let next = self.run_iteration(&counts)?;
            let last = core::mem::replace(&mut counts, next);
            if counts.compute_divergence(&last) < MIN_DIVERGENCE {
                break;
            }
        }
        Ok(counts)
    }
}

/// The median is above a threshold exactly when most of the scores are, so it is the majority's vote at any threshold.
fn compute_median(scores: impl Iterator<Item = f32>) -> f32 {
    let mut scores: heapless::Vec<f32, COMMITTEE_SIZE> = scores.take(COMMITTEE_SIZE).collect();
    scores.sort_unstable_by(f32::total_cmp);
    scores.get(scores.len() / 2).copied().unwrap_or(0.0)
}

impl Promodes {
    /// The model, and the threshold calibrated on the labelled words.
    pub fn train(method: Method, data: &TrainingData<'_>) -> Fallible<(Self, f32)> {
        let peaks = if method == Method::Promodes1 { variety::find_peaks(&data.words)? } else { Buffer::default() };
        let (statistics, mut runs) = (GapStatistics::new(data, &peaks)?, Buffer::default());
        for run in 0..if method == Method::PromodesCommittee { COMMITTEE_SIZE as u64 } else { 1 } {
            runs.push(match method {
                Method::Promodes1 => statistics.compute_counts(|_, [joined, cut]| cut / (joined + cut).max(1.0))?,
                _ => statistics.run_em(Random::new(data.seed, run))?,
            })?;
        }
        let model = Self { index: statistics.index, runs };
        let labelled = data.labelled.iter();
        let scored = labelled.flat_map(|word| model.score_gaps(word.letters).zip(word.starts[1..].iter().copied()));
        let threshold = threshold::calibrate_threshold(&mut Buffer::collect(scored)?);
        Ok((model, threshold.unwrap_or(THRESHOLD)))
    }

    pub fn save(&self, writer: &mut Writer<'_>) {
        self.index.save(writer);
        writer.write(&self.runs.len());
        self.runs.iter().for_each(|run| run.save(writer));
    }

    pub fn load(reader: &mut Reader<'_>) -> Result<Self> {
        let mut model = Self { index: GapIndex::load(reader)?, runs: Buffer::default() };
        for _ in 0..reader.read_count()? {
            model.runs.push(Counts::load(reader)?)?;
        }
        if (1..=COMMITTEE_SIZE).contains(&model.runs.len()) { Ok(model) } else { Err(make_damage_error()) }
    }

    fn score_gaps(&self, word: &[Letter]) -> impl Iterator<Item = f32> {
        let all_indices = iterate_gaps(word).map(|gap| self.index.locate_gap(gap));
        all_indices
            .map(|indices| compute_median(self.runs.iter().map(|run| run.compute_posterior(indices, SMOOTHING) as f32)))
    }

    /// Writes the probability that a morph starts at each letter inside a piece.
    pub fn write_scores(&self, words: &EncodedWords, scores: &mut [f32]) {
        for piece in words.pieces.iter() {
            let gap_scores = self.score_gaps(&words.letters[piece.clone()]);
            scores[piece.start + 1..].iter_mut().zip(gap_scores).for_each(|(score, gap_score)| *score = gap_score);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::morph::spelling::Labelled;
    use alloc::vec::Vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn the_median_reproduces_the_published_committee_example() {
        let analyses = ["0101000101", "1000011000", "0110101110", "0100001000", "0000001001"];
        let mut split = alloc::string::String::from("u");
        for (gap, letter) in "nbreakable".chars().enumerate() {
            if compute_median(analyses.iter().map(|cuts| f32::from(cuts.as_bytes()[gap] - b'0'))) > THRESHOLD {
                split.push(' ');
            }
            split.push(letter);
        }
        assert_eq!(split, "un break able");
    }

    fn compute_log_likelihood(statistics: &GapStatistics, data: &TrainingData<'_>, counts: &Counts) -> f64 {
        let hidden = data.words.iter().flat_map(|word| iterate_gaps(word));
        let hidden = hidden.map(|gap| {
            statistics.weight * libm::log(counts.compute_joint(statistics.index.locate_gap(gap), 0.0).iter().sum())
        });
        let observed = data.labelled.iter().flat_map(|word| iterate_gaps(word.letters).zip(&word.starts[1..]));
        let observed = observed.map(|(gap, &cut)| {
            libm::log(counts.compute_joint(statistics.index.locate_gap(gap), 0.0)[usize::from(cut)])
        });
        let edges = data.words.iter().filter(|_| statistics.word_edges.is_some());
        hidden.chain(observed).chain(edges.map(|word| counts.compute_edge_terms(word))).sum()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn em_never_lowers_the_likelihood(
            words in prop::collection::vec(prop::collection::vec(0..5_u16, 2..8), 10..40),
            starts: [bool; 8],
            labelled in 0..4_usize,
            seed: u64,
        ) {
            let (known, unknown) = words.split_at(labelled);
            let data = TrainingData {
                words: Buffer::collect(unknown.iter().map(Vec::as_slice)).unwrap(),
                labelled: known.iter().map(|letters| Labelled { letters, starts: &starts[..letters.len()] }).collect(),
                letter_count: 6,
                seed,
            };
            let (statistics, mut random) = (GapStatistics::new(&data, &[]).unwrap(), Random::new(seed, 0));
            let rounds = core::iter::successors(statistics.compute_counts(|_, _| random.sample_uniform()).ok(), |last| statistics.run_iteration(last).ok());
            let trace: Vec<_> = rounds.take(40).map(|counts| compute_log_likelihood(&statistics, &data, &counts)).collect();
            prop_assert!(trace.windows(2).all(|pair| pair[1] >= pair[0] - 1e-9), "{trace:?}");
            prop_assert!(trace[39] > trace[0]);
        }
    }
}
