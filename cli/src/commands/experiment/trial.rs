//! Runs every seed and fold of every configuration.

use std::sync::Mutex;

use anyhow::{Context, Result};
use rayon::prelude::*;
use segue::Segmenter;

use super::dataset::{Dataset, Fold, StudyCorpus, Transcript};
use super::plan::Configuration;
use super::results::{FrequencyLists, Measure, Results, Run, Scoring, score_blocks};
use crate::input::leniency::LenientScorer;
use crate::learning::{self, CorpusAdapter, InitialState, TrainingData};
use crate::progress::Progress;

/// A log-probability takes time in proportion to the state, so a trace has only this many points.
const STREAM_TRACE_POINTS: usize = 50;
const SWEEP_TRACE_POINTS: usize = 200;

/// Everything that an experiment runs.
pub struct Design {
    pub corpora: Vec<StudyCorpus>,
    pub start: InitialState,
    pub training_data: TrainingData,
    pub lenient_scorer: Option<LenientScorer>,
    pub configurations: Vec<Configuration>,
    pub seed_count: u64,
    pub is_final: bool,
    /// Whether to keep traces, words and errors.
    pub has_report: bool,
}

/// The sizes that each pass scores. One pass of a streaming learner serves all, and a batch learner restarts at each.
fn iter_passes<'c>(
    corpus: &'c StudyCorpus,
    configuration: &Configuration,
) -> impl Iterator<Item = &'c [usize]> + use<'c> {
    corpus.sizes.chunks(if configuration.is_batch() { 1 } else { corpus.sizes.len() })
}

impl Design {
    /// The results by corpus and then by configuration. They do not depend on the current pool's number of threads.
    pub fn run(&self) -> Result<Vec<Results<'_>>> {
        let pairs: Vec<_> = (self.corpora.iter())
            .flat_map(|corpus| self.configurations.iter().map(move |configuration| (corpus, configuration)))
            .collect();
        let count_utterances = |&(corpus, configuration): &(&StudyCorpus, &Configuration)| {
            corpus.folds.len() * iter_passes(corpus, configuration).filter_map(<[_]>::last).sum::<usize>()
        };
        let utterance_count = pairs.iter().map(count_utterances).sum::<usize>() as u64 * self.seed_count;
        let progress = Mutex::new((Progress::new("runs", Some(utterance_count)), 0.0));
        let report_progress = |utterance_count: f64| {
            if let Ok((progress, done_count)) = progress.lock().as_deref_mut() {
                *done_count += utterance_count;
                progress.set_position(*done_count as u64);
            }
        };
        let run_pair = |&(corpus, configuration): &(_, _)| {
            let (corpus, configuration): (&StudyCorpus, &Configuration) = (corpus, configuration);
            let run_once = |run_index: usize| {
                let (fold_index, seed_index) =
                    (run_index / self.seed_count as usize, run_index as u64 % self.seed_count);
                let seed = configuration.get_seed(seed_index);
                let mut run = Run { seed, fold_index, ..Run::default() };
                let passes = iter_passes(corpus, configuration).try_for_each(|sizes| {
                    let trial = Trial {
                        design: self,
                        corpus,
                        fold: &corpus.folds[fold_index],
                        configuration,
                        run: &mut run,
                        is_first_run: run_index == 0,
                        report_progress: &report_progress,
                        segmenter: configuration.create_segmenter(&self.start, seed_index)?,
                        adapter: CorpusAdapter::default(),
                        symbol_count: 0,
                    };
                    trial.run_pass(sizes)
                });
                passes.map(|()| run).with_context(|| format!("{}, seed {seed}", configuration.label))
            };
            let run_indices = (0..corpus.folds.len() * self.seed_count as usize).into_par_iter().with_max_len(1);
            Ok(Results { corpus, configuration, runs: run_indices.map(run_once).collect::<Result<_>>()? })
        };
        pairs.par_iter().with_max_len(1).map(run_pair).collect()
    }
}

/// One segmenter's pass over a fold.
struct Trial<'t> {
    design: &'t Design,
    corpus: &'t StudyCorpus,
    fold: &'t Fold,
    configuration: &'t Configuration,
    run: &'t mut Run,
    is_first_run: bool,
    /// Takes the amount of work just done, in utterances.
    report_progress: &'t dyn Fn(f64),
    segmenter: Segmenter,
    adapter: CorpusAdapter,
    /// The number of training symbols pushed.
    symbol_count: usize,
}

impl Trial<'_> {
    fn run_pass(mut self, sizes: &[usize]) -> Result<()> {
        self.teach_segmenter()?;
        let (training, before) = (&self.fold.training, self.segmenter.statistics());
        let revises = self.design.is_final || self.configuration.is_batch();
        let (mut transcript, mut pushed_count) = (Transcript::default(), 0);
        for &size in sizes {
            self.push_utterances(
                std::mem::replace(&mut pushed_count, size),
                size,
                (!revises).then_some(&mut transcript),
            )?;
            self.run_sweeps(size)?;
            if revises {
                transcript = Transcript::default();
                for entry in training.corpus.iter().take(size) {
                    let answer = self.adapter.revise(&mut self.segmenter, before.utterances, &entry)?;
                    training.transcribe(&entry, answer.words, &mut transcript);
                }
            }
            let log_probability = self.compute_log_probability()?;
            self.add_measure(
                if revises { Scoring::Final } else { Scoring::Arrival },
                size,
                &transcript,
                log_probability,
            )?;
            if let Some(held_out) = &self.fold.held_out {
                let transcript = self.segment_held_out(held_out, sizes.last() == Some(&size))?;
                self.add_measure(Scoring::HeldOut, size, &transcript, log_probability)?;
            }
        }
        let after = self.segmenter.statistics();
        self.run.unparsed_count = after.unparsed - before.unparsed;
        self.run.skipped_count = after.skipped - before.skipped;
        Ok(())
    }

    fn teach_segmenter(&mut self) -> Result<()> {
        let StudyCorpus { taught, untaught, .. } = self.corpus;
        let taught_count = self.corpus.count_taught(self.configuration);
        for corpus in [&self.fold.training.corpus, taught].into_iter().chain(untaught) {
            learning::name_symbols_first(&mut self.segmenter, corpus)?;
        }
        self.design.training_data.teach(&mut self.segmenter, self.fold.training.corpus.names())?;
        for (corpus, indices) in [(taught, 0..taught_count)]
            .into_iter()
            .chain(untaught.iter().map(|corpus| (corpus, taught_count..corpus.len())))
        {
            let mut adapter = CorpusAdapter::default();
            for index in indices {
                adapter.push(&mut self.segmenter, &corpus.get(index))?;
            }
        }
        Ok(())
    }

    fn compute_log_probability(&mut self) -> Result<Option<f64>> {
        match self.segmenter.log_probability() {
            Err(error) if error.kind() == segue::ErrorKind::Config => Ok(None),
            result => Ok(Some(result?).filter(|value| !value.is_nan())),
        }
    }

    fn push_utterances(&mut self, start: usize, end: usize, mut transcript: Option<&mut Transcript>) -> Result<()> {
        let (training, max_size) = (&self.fold.training, self.corpus.get_max_size());
        let (is_streaming, trace_step) = (!self.configuration.is_batch(), max_size.div_ceil(STREAM_TRACE_POINTS));
        for count in start + 1..=end {
            let entry = training.corpus.get(count - 1);
            let answer = self.adapter.push(&mut self.segmenter, &entry)?;
            transcript.iter_mut().for_each(|transcript| training.transcribe(&entry, answer.words, transcript));
            if self.configuration.config.defer == Some(true) {
                self.segmenter.rejuvenate(u32::MAX)?;
            }
            self.symbol_count += entry.symbols.len();
            if is_streaming && (max_size - count).is_multiple_of(trace_step) {
                (self.report_progress)(trace_step.min(count) as f64);
                self.add_trace_point(count, self.symbol_count)?;
            }
        }
        Ok(())
    }

    fn add_trace_point(&mut self, step: usize, divisor: usize) -> Result<()> {
        if self.design.has_report {
            let log_probability = self.compute_log_probability()?.filter(|value| value.is_finite());
            self.run.trace.extend(log_probability.map(|value| (step as f64, value / divisor as f64)));
        }
        Ok(())
    }

    fn run_sweeps(&mut self, size: usize) -> Result<()> {
        let sweep_count = self.segmenter.sweeps_left() as usize;
        for sweep in 1..=sweep_count {
            self.segmenter.sweep()?;
            (self.report_progress)(size as f64 / sweep_count as f64);
            let trace_step = sweep_count.div_ceil(SWEEP_TRACE_POINTS);
            if size == self.corpus.get_max_size() && (sweep_count - sweep).is_multiple_of(trace_step) {
                self.add_trace_point(sweep, 1)?;
            }
        }
        Ok(())
    }

    /// Naming the held-out symbols changes a model, so a copy is used until learning is finished.
    fn segment_held_out(&mut self, held_out: &Dataset, is_finished: bool) -> Result<Transcript> {
        let mut copy = if is_finished { None } else { Some(Segmenter::load(&self.segmenter.save()?)?) };
        let segmenter = copy.as_mut().unwrap_or(&mut self.segmenter);
        let (mut adapter, mut transcript) = (CorpusAdapter::default(), Transcript::default());
        for entry in held_out.corpus.iter() {
            held_out.transcribe(&entry, adapter.segment(segmenter, &entry)?.words, &mut transcript);
        }
        Ok(transcript)
    }

    fn add_measure(
        &mut self,
        scoring: Scoring,
        size: usize,
        transcript: &Transcript,
        log_probability: Option<f64>,
    ) -> Result<()> {
        let Transcript { gold, output } = transcript;
        let reasonable = self.design.lenient_scorer.as_ref().map(|scorer| scorer.score(gold, output)).transpose()?;
        let (scores, reasonable) = (segue::eval::score(gold, output)?, reasonable.map(|scores| scores.token));
        let needs_interval = self.corpus.folds.len() == 1 && self.corpus.table_sizes.contains(&size);
        let block_fscores = if needs_interval { score_blocks(transcript) } else { Default::default() };
        self.run.measures.push(Measure { scoring, size, scores, block_fscores, reasonable, log_probability });
        if self.design.has_report && self.is_first_run && size == self.corpus.get_max_size() {
            self.run.frequency_lists.push(FrequencyLists::new(scoring, transcript)?);
        }
        Ok(())
    }
}
