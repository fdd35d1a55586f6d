//! A text's answer, its most probable other segmentations, and their entropy, from the lattices that the answer comes from.
//!
//! Past one window, both are conditional on the boundaries at which the windows were committed.

use super::decoder::Decoder;
use super::decoder::lattice::Lattice;
use super::engine::{Engine, Piece};
use super::pieces::Text;
use super::window::{WINDOW, Window, list_words};
use crate::error::Result;
use crate::learner::{Alternative, Posterior};
use crate::util::memory::{Buffer, Fallible};
use core::ops::Range;

/// A segmentation of a prefix of the text.
#[derive(Clone, Copy)]
struct Path {
    log_probability: f64,
    /// The index of the path without its last word.
    previous: u32,
    end: u32,
}

struct Search {
    paths: Buffer<Path>,
    /// The best paths through the pieces so far, best first.
    frontier: Range<usize>,
    answer: Path,
    count: usize,
    entropy: f64,
}

impl Search {
    fn extend_answer(&mut self, end: usize, log_probability: f64) -> Fallible {
        let (previous, log_probability) = (self.paths.len() as u32, self.answer.log_probability + log_probability);
        self.paths.push(core::mem::replace(&mut self.answer, Path { log_probability, previous, end: end as u32 }))
    }

    fn add_word(&mut self, end: usize) -> Fallible {
        self.extend_answer(end, 0.0)?;
        let first = self.paths.len();
        for index in self.frontier.clone() {
            self.paths.push(Path { previous: index as u32, end: end as u32, ..self.paths[index] })?;
        }
        self.frontier = first..self.paths.len();
        Ok(())
    }

    fn add_window(&mut self, lattice: &Lattice, window: &Window, offset: usize, ends: u64) -> Fallible {
        let length = ends.ilog2() as usize;
        let get_log_probability = |start, end| libm::log(f64::from(lattice.get_conditional_probability(start, end)));
        // A path's probability is the product of each word's probability given the boundary after it.
        let mut ranges = [const { 0..0 }; WINDOW + 1];
        ranges[0] = self.frontier.clone();
        for end in 1..=length {
            let (first, mut remaining, mut word_scores) = (self.paths.len(), ranges.clone(), [0.0; WINDOW]);
            (0..end).for_each(|start| word_scores[start] = get_log_probability(start, end));
            for _ in 0..self.count {
                let get_score = |start: usize| self.paths[remaining[start].start].log_probability + word_scores[start];
                let starts = (0..end).filter(|&start| !remaining[start].is_empty() && word_scores[start].is_finite());
                let Some(start) = starts.max_by(|&a, &b| get_score(a).total_cmp(&get_score(b))) else { break };
                let path = Path {
                    log_probability: get_score(start),
                    previous: remaining[start].start as u32,
                    end: (offset + window.count_units(end)) as u32,
                };
                remaining[start].start += 1;
                self.paths.push(path)?;
            }
            ranges[end] = first..self.paths.len();
        }
        self.frontier = ranges[length].clone();
        if self.frontier.is_empty() {
            // Every boundary was forbidden, so the commit was forced.
            self.frontier = ranges[0].clone();
            return self.add_word(offset + window.count_units(length));
        }
        for (start, end) in list_words(ends) {
            self.extend_answer(offset + window.count_units(end), get_log_probability(start, end))?;
        }

        let mut boundaries = [0.0; WINDOW + 1];
        boundaries[length] = 1.0;
        for end in (1..=length).rev() {
            for start in (0..end).filter(|&start| lattice.get_conditional_probability(start, end) > 0.0) {
                let probability = boundaries[end] * f64::from(lattice.get_conditional_probability(start, end));
                boundaries[start] += probability;
                self.entropy -= probability * get_log_probability(start, end) * core::f64::consts::LOG2_E;
            }
        }
        Ok(())
    }

    fn trace_path(&self, last: Path) -> Fallible<Alternative> {
        let (mut words, mut path) = (Buffer::default(), last);
        while path.end > 0 {
            let previous = self.paths[path.previous as usize];
            words.push(previous.end as usize..path.end as usize)?;
            path = previous;
        }
        words.reverse();
        Ok(Alternative::new(words.into_vec(), last.log_probability))
    }
}

pub fn compute_posterior(engine: &Engine, decoder: &mut Decoder, text: &Text<'_>, count: usize) -> Result<Posterior> {
    Posterior::check_size(text.units.len(), count, 2 * size_of::<Path>() * count)?;
    let answer = Path { log_probability: 0.0, previous: 0, end: 0 };
    let mut search = Search { paths: Buffer::collect([answer])?, frontier: 0..1, answer, count, entropy: 0.0 };
    let (mut boundaries, mut result) = (Buffer::filled(text.units.len(), 0.0)?, Ok(()));
    engine.decode(text, Engine::run_arrival_pass, decoder, &mut |piece| {
        result = result.and_then(|()| match piece {
            Piece::Word(span) => {
                boundaries[span.start] = 1.0;
                search.add_word(span.end)
            }
            Piece::Window { offset, window, decoder, ends } => {
                decoder.visit_boundaries(window, ends, |index, probability| {
                    boundaries[offset + index] = f64::from(probability)
                });
                search.add_window(&decoder.lattice, window, offset, ends)
            }
            Piece::Replay { .. } => Ok(()),
        });
    });
    result?;
    let mut best = Buffer::collect([search.trace_path(search.answer)?])?;
    for &path in &search.paths[search.frontier.clone()] {
        let alternative = search.trace_path(path)?;
        if best.len() < count && alternative.words != best[0].words {
            best.push(alternative)?;
        }
    }
    Ok(Posterior {
        best: best.into_vec(),
        boundaries: boundaries.into_vec(),
        entropy: search.entropy.max(0.0),
        ..Posterior::default()
    })
}
