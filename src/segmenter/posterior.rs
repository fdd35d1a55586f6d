//! The posterior of an utterance: the product of the independent posteriors of its phrases.

use super::input::{Limits, Request, iter_origins};
use super::{Segmenter, Utterance, Workspace};
use crate::error::{Result, error};
use crate::learner::{Alternative, Gap, Learner, Outcome, Posterior, with_learner};
use crate::util::{Buffer, Fallible};
use alloc::vec::Vec;

const MAX_ALTERNATIVES: usize = 1000;

/// A segmentation of the phrases so far: one of the previous phrase's paths, and one of this phrase's alternatives.
#[derive(Clone, Copy, Default)]
struct Path {
    log_probability: f64,
    parent: usize,
    alternative: usize,
}

struct Phrase {
    /// Their spans index the utterance.
    alternatives: Vec<Alternative>,
    /// Best first.
    paths: Buffer<Path>,
}

/// The `count` best extensions of `parents` by `alternatives`. Each list has the learner's answer first, and the rest
/// sorted, so the pair with indices `i` and `j` is among them only if `i * j <= count`.
fn extend_paths(parents: &[Path], alternatives: &[Alternative], count: usize) -> Fallible<Buffer<Path>> {
    let mut paths = Buffer::collect(parents.iter().enumerate().flat_map(|(parent, path)| {
        alternatives.iter().take(count / parent.max(1) + 1).enumerate().map(move |(alternative, next)| Path {
            log_probability: path.log_probability + next.log_probability,
            parent,
            alternative,
        })
    }))?;
    paths.get_mut(1..).unwrap_or_default().sort_unstable_by(|a, b| {
        b.log_probability.total_cmp(&a.log_probability).then((a.parent, a.alternative).cmp(&(b.parent, b.alternative)))
    });
    Buffer::collect(paths.iter().copied().take(count))
}

fn trace_path(phrases: &[Phrase], mut index: usize, log_probability: f64) -> Fallible<Alternative> {
    let mut words = Buffer::default();
    for phrase in phrases.iter().rev() {
        let path = phrase.paths[index];
        for word in phrase.alternatives[path.alternative].words.iter().rev() {
            words.push(word.clone())?;
        }
        index = path.parent;
    }
    words.reverse();
    Ok(Alternative::new(words.into_vec(), log_probability))
}

impl Segmenter {
    /// The `count` best segmentations of an utterance, its boundary probabilities and its entropy, without learning.
    ///
    /// Time and memory are linear in the utterance. The work and the result are allocated outside the memory limit.
    ///
    /// ```
    /// # let mut segmenter = segue::Segmenter::new(&segue::Config::from_pairs([("model", "unigram")])?)?;
    /// let (a, b) = (segmenter.symbol("a")?, segmenter.symbol("b")?);
    /// segmenter.seed_word(&[a, b], 50)?;
    /// let posterior = segmenter.posterior(&[a, b, a, b], 8)?;
    /// let total: f64 = posterior.best.iter().map(|alternative| alternative.probability).sum();
    /// assert!((total - 1.0).abs() < 1e-9);
    /// assert_eq!(posterior.best[0].words, [0..2, 2..4]);
    /// # Ok::<(), segue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`push`](Self::push); [`Input`](crate::ErrorKind::Input) if `count` is over 1,000 or a grammar has no
    /// parse; [`TooLong`](crate::ErrorKind::TooLong) if a phrase is longer than [`max_utterance`](Self::max_utterance)
    /// or the work might take over about 1 GiB; and [`Config`](crate::ErrorKind::Config) if the learner has no posterior.
    pub fn posterior<'a>(&mut self, utterance: impl Into<Utterance<'a>>, count: usize) -> Result<Posterior> {
        if count > MAX_ALTERNATIVES {
            return Err(error!(Input, "{count} segmentations were requested, over the limit of {MAX_ALTERNATIVES}"));
        }
        let limits = Limits { phrase: self.limits.input, ..self.limits };
        let mut request = Request { limits, ..self.create_request(utterance.into(), &self.workspace) };
        request.validate(&self.inventory)?;
        let (symbols, beam_width) = (request.utterance.symbols(), count.max(1));
        Posterior::check_size(symbols.len(), beam_width, size_of::<f64>())?;
        let Self { inventory, learner, workspace: Workspace { scratch, units, .. }, .. } = self;
        let (mut boundaries, mut entropy) = (Buffer::filled(symbols.len(), 0.0)?, 0.0);
        let (mut phrases, root) = (Buffer::<Phrase>::default(), [Path::default()]);
        while let Some((span, _)) = request.find_span(inventory) {
            let input = request.read_input(inventory, span.end, units)?;
            let mut posterior = with_learner!(&*learner, &mut *scratch, |learner, scratch| learner
                .compute_posterior(scratch, input, beam_width))?;
            let origins = Buffer::collect(iter_origins(input).map(|origin| span.start + origin))?;
            origins.iter().zip(&posterior.boundaries).for_each(|(&origin, &boundary)| boundaries[origin] = boundary);
            for word in posterior.best.iter_mut().flat_map(|alternative| &mut alternative.words) {
                *word = origins[word.start]..origins[word.end - 1] + 1;
            }
            entropy += posterior.entropy;
            let paths = extend_paths(phrases.last().map_or(&root, |last| &last.paths), &posterior.best, beam_width)?;
            phrases.push(Phrase { alternatives: posterior.best, paths })?;
            request.cursor.advance(span.len(), true, Outcome::Learned);
        }
        let mut best = Buffer::default();
        for (index, path) in phrases.last().map_or(&root[..], |last| &last.paths).iter().take(count).enumerate() {
            best.push(trace_path(&phrases, index, path.log_probability)?)?;
        }
        let get_gap = |&symbol| match (inventory.is_pause(symbol), inventory.is_blank(symbol)) {
            (false, _) => Gap::Unknown,
            (true, false) => Gap::Boundary,
            (true, true) => Gap::NoBoundary,
        };
        let pauses = Buffer::collect(symbols.iter().map(get_gap))?.into_vec();
        Ok(Posterior { best: best.into_vec(), boundaries: boundaries.into_vec(), entropy, pauses })
    }
}
