//! One sweep from the last gap to the first, with three kinds of partial path. One makes no decisions, and so gives the
//! marginals. Some sample their decisions, to estimate the entropy. The rest are a beam of the most probable.

use super::flow::Flow;
use crate::inference::State;
use crate::model::lattice::Lattice;
use crate::model::{Gap, Text};
use crate::util::{Buffer, Fallible, Random};
use libm::{exp, log};

/// The sampled paths, which estimate the entropy outside the beam.
pub const SAMPLE_COUNT: usize = 64;
/// The beam keeps this many more of the most probable paths than were requested.
const EXTRA_BEAM_WIDTH: usize = 24;
/// On a long text those differ only in old decisions and favour the same chain, so their errors are correlated. The
/// beam also keeps this many others, divided evenly among the chains that they favour.
const DIVERSE_PATHS: usize = 64;
/// One of those is skipped if this many better paths have the same chain and the same last [`RECENT_GAPS`] decisions.
const MAX_SIMILAR_PATHS: usize = 5;
const RECENT_GAPS: usize = 4;
/// The most paths that a search keeps beyond those requested. Each takes four bytes per symbol.
pub const EXTRA_PATHS: usize = SAMPLE_COUNT + EXTRA_BEAM_WIDTH + DIVERSE_PATHS;

/// Decisions about the gaps passed so far.
#[derive(Clone, Copy, Default)]
pub struct PartialPath {
    pub log_probability: f64,
    /// The last decisions, one bit each.
    recent_cuts: u8,
    /// The index of the last decision in the search's `links`.
    link: u32,
    /// The flow's index of the path that this one extends.
    parent: usize,
}

impl PartialPath {
    fn extend(self, parent: usize, is_cut: bool, probability: f64) -> Self {
        let recent_cuts = self.recent_cuts << 1 | u8::from(is_cut);
        Self { log_probability: self.log_probability + log(probability), recent_cuts, parent, ..self }
    }

    /// Its latest decision.
    fn is_cut(&self) -> bool {
        self.recent_cuts & 1 == 1
    }
}

pub struct Search {
    /// The probability that a word starts at each unit.
    pub boundaries: Buffer<f64>,
    /// The samples, and then the beam, best first.
    pub paths: Buffer<PartialPath>,
    /// Each decision in the low bit, under the index of the previous one. Paths share them, so none is ever copied.
    links: Buffer<u32>,
}

impl Search {
    /// `None` if the text has no parse.
    pub fn run(state: &State<impl Lattice>, text: Text<'_>, max_length: usize, count: usize) -> Fallible<Option<Self>> {
        let (mut paths, mut links) = (Buffer::filled(SAMPLE_COUNT + 1, PartialPath::default())?, Buffer::default());
        let Some(mut flow) = Flow::new(&state.chains, text, max_length, paths.len() + 1)? else { return Ok(None) };
        let (mut boundaries, mut random) = (Buffer::filled(text.len(), 1.0)?, Random::new(state.options.seed, 0));
        let (mut extended, mut decisions) = (Buffer::default(), Buffer::default());
        links.reserve_exact(text.len() * (count + EXTRA_PATHS))?;
        for position in (1..text.len()).rev() {
            // The path without decisions comes last.
            let (probabilities, undecided) = (flow.advance_to(position)?, paths.len());
            boundaries[position] = probabilities[undecided][1];
            extended.clear();
            for (index, (path, gap)) in paths.iter_mut().zip(probabilities).enumerate() {
                if index < SAMPLE_COUNT {
                    let is_cut = random.sample_bool(gap[1]);
                    *path = path.extend(index, is_cut, gap[usize::from(is_cut)]);
                } else {
                    for outcome in (0..2).filter(|&outcome| gap[outcome] > 0.0) {
                        extended.push(path.extend(index, outcome == 1, gap[outcome]))?;
                    }
                }
            }
            paths.truncate(SAMPLE_COUNT);
            prune_beam(&mut extended, count, &flow)?;
            paths.extend(&extended)?;
            decisions.clear();
            for path in paths.iter_mut() {
                links.push(path.link << 1 | u32::from(path.is_cut()))?;
                path.link = links.len() as u32 - 1;
                decisions.push((path.parent, if path.is_cut() { Gap::Boundary } else { Gap::NoBoundary }))?;
            }
            decisions.push((undecided, Gap::Unknown))?;
            flow.apply_decisions(position, &decisions)?;
        }
        Ok(Some(Self { boundaries, paths, links }))
    }

    /// The units at which `path` starts a word, after the first.
    pub fn iter_word_starts(&self, path: &PartialPath) -> impl Iterator<Item = usize> {
        let mut link = path.link;
        (1..self.boundaries.len()).filter(move |_| {
            let decision = self.links[link as usize];
            link = decision >> 1;
            decision & 1 == 1
        })
    }

    /// In bits: exact over the beam, and estimated from the other samples over the rest.
    pub fn estimate_entropy(&self) -> f64 {
        let (samples, found) = self.paths.split_at(SAMPLE_COUNT);
        let (mass, nats) = found.iter().fold((0.0, 0.0), |(mass, nats), path| {
            (mass + exp(path.log_probability), nats - exp(path.log_probability) * path.log_probability)
        });
        // Equal paths have bit-identical probabilities.
        let is_found = |sample: &PartialPath| {
            found.iter().any(|path| {
                path.log_probability == sample.log_probability
                    && self.iter_word_starts(path).eq(self.iter_word_starts(sample))
            })
        };
        let unfound = samples.iter().filter(|sample| sample.log_probability.is_finite() && !is_found(sample));
        let (sum, count) = unfound.fold((0.0, 0.0), |(sum, count), sample| (sum - sample.log_probability, count + 1.0));
        // With no such sample, the remaining paths are assumed to be as probable as the beam's last.
        let surprisal = if count > 0.0 { sum / count } else { found.last().map_or(0.0, |last| -last.log_probability) };
        ((nats + (1.0 - mass).max(0.0) * surprisal) / core::f64::consts::LN_2).max(0.0)
    }
}

/// Prunes `paths` to the beam for `count` segmentations, best first, with ties in a fixed order.
fn prune_beam(paths: &mut Buffer<PartialPath>, count: usize, flow: &Flow<'_, impl Lattice>) -> Fallible {
    paths.sort_unstable_by(|a, b| {
        b.log_probability.total_cmp(&a.log_probability).then((a.parent, b.recent_cuts).cmp(&(b.parent, a.recent_cuts)))
    });
    let (mut counts, mut rank) = (Buffer::filled(flow.chains.len(), (0, [0; 1 << RECENT_GAPS]))?, 0);
    paths.retain(|path| {
        let (diverse_count, similar_count) = &mut counts[flow.find_best_chain(path.parent, path.is_cut())];
        let similar_count = &mut similar_count[usize::from(path.recent_cuts) % (1 << RECENT_GAPS)];
        (*similar_count, rank) = (*similar_count + 1, rank + 1);
        let is_diverse = rank > count + EXTRA_BEAM_WIDTH
            && *similar_count <= MAX_SIMILAR_PATHS
            && *diverse_count < DIVERSE_PATHS / flow.chains.len();
        *diverse_count += usize::from(is_diverse);
        rank <= count + EXTRA_BEAM_WIDTH || is_diverse
    });
    Ok(())
}
