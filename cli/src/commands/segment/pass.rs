//! One pass of a segmenter over the input.

use anyhow::{Error, Result};
use segue::Segmenter;

use super::frozen::{FrozenDecoder, is_boundary_pause};
use super::is_wrong_input;
use super::trace::Trace;
use crate::commands::{print_note, warn};
use crate::input::{Corpus, Ending, Records};
use crate::interrupt::{self, Interrupted};
use crate::learning::{self, CorpusAdapter, TrainingData};
use crate::output::{Answer, Answers};
use crate::progress::Progress;

/// When the answers are made.
pub enum Mode {
    /// As the input is learned.
    OnArrival,
    /// At the end.
    Final,
    /// Without learning.
    Frozen(FrozenDecoder),
}

pub struct Pass {
    pub segmenter: Segmenter,
    pub answers: Answers,
    pub trace: Option<Trace>,
    /// Whether any word has been learned from the input.
    pub has_learned: bool,
    corpus: Corpus,
    adapter: CorpusAdapter,
    mode: Mode,
    /// Whether rejuvenation waits until the answer is written.
    defers: bool,
    /// Those that wait for the input to show how it spells its phones.
    training_data: Option<TrainingData>,
    /// The push number of each entry that has been learned, in [`Mode::Final`].
    push_numbers: Vec<u64>,
    /// If the last entry is the segmenter's live utterance, how many of its symbols have been fed.
    fed_count: Option<usize>,
}

/// A read that a signal ended is not an error in the input.
pub fn convert_read_error(error: Error) -> Error {
    if interrupt::take_signal() { Interrupted.into() } else { error }
}

impl Pass {
    pub fn new(
        mut segmenter: Segmenter,
        training_data: TrainingData,
        corpus: Corpus,
        answers: Answers,
        mode: Mode,
    ) -> Result<Self> {
        segmenter.set_live_learning(!matches!(mode, Mode::Frozen(_)));
        Ok(Self {
            defers: segmenter.config()?.defer == Some(true),
            segmenter,
            answers,
            trace: None,
            has_learned: false,
            corpus,
            adapter: CorpusAdapter::default(),
            mode,
            training_data: Some(training_data),
            push_numbers: Vec::new(),
            fed_count: None,
        })
    }

    /// Whatever fails, the input before the failure is learned and answered.
    pub fn run(&mut self, records: &mut Records) -> Result<()> {
        let reads_first = !matches!(self.mode, Mode::Frozen(_)) && self.segmenter.config()?.wants_all_symbols_first();
        let result = if reads_first { self.learn_all(records) } else { self.learn_stream(records) };
        if result.as_ref().is_err_and(is_wrong_input) {
            return result;
        }
        self.corpus.get_warning().into_iter().for_each(warn);
        if result.as_ref().is_err_and(|error| error.is::<Interrupted>() || self.push_numbers.is_empty()) {
            return result;
        }
        result.and(self.finish())
    }

    /// Ctrl-C ends the input, and only another one stops the learning of what was read.
    fn learn_all(&mut self, records: &mut Records) -> Result<()> {
        let read = loop {
            match self.corpus.read_one(records) {
                Ok(true) => {}
                Ok(false) => break Ok(()),
                Err(error) if is_wrong_input(&error) => return Err(error),
                Err(error) => break Err(convert_read_error(error)),
            }
        };
        self.name_new_symbols()?;
        self.teach_training_data(true)?;
        let mut progress = self.create_progress("utterances", Some(self.corpus.len() as u64));
        for index in 0..self.corpus.len() {
            self.push_entry(index)?;
            progress.set_position(index as u64);
        }
        read
    }

    fn create_progress(&self, label: &'static str, total: Option<u64>) -> Progress {
        Progress::new(label, total).hidden_if(!matches!(self.mode, Mode::Final) && self.answers.are_on_terminal())
    }

    /// Whether the answers are independent of where a read divides a line.
    fn accepts_open_records(&self) -> Result<bool> {
        let mut config = self.segmenter.config()?;
        config.notation = None;
        // A published model's probabilities depend on how many symbols have been named.
        let depends_on_naming = config.wants_all_symbols_first();
        let needs_whole_entries = matches!(self.mode, Mode::Final) || self.corpus.is_segmented() || self.defers;
        Ok(!depends_on_naming && !needs_whole_entries && self.segmenter.fed().is_empty())
    }

    /// Answers each record before it waits for the next.
    fn learn_stream(&mut self, records: &mut Records) -> Result<()> {
        if self.accepts_open_records()? {
            records.enable_open_records();
        }
        self.teach_training_data(false)?;
        let result = self.process_records(records).map_err(convert_read_error);
        if result.as_ref().is_err_and(is_wrong_input) {
            return result;
        }
        let ended = self.teach_training_data(true).and_then(|()| self.end_stream());
        if ended.as_ref().is_err_and(is_wrong_input) { ended } else { result.and(ended) }
    }

    fn process_records(&mut self, records: &mut Records) -> Result<()> {
        let size = records.reader().and_then(|reader| reader.size());
        let mut progress = self.create_progress("utterances", size);
        for record_count in 1.. {
            if records.may_wait() {
                self.decode_frozen(self.corpus.len())?;
                self.answers.flush()?;
            }
            if !self.corpus.read_one(records)? {
                break;
            }
            interrupt::check_signal()?;
            self.process_last_entry()?;
            progress.set_position(
                records.reader().filter(|_| size.is_some()).map_or(record_count, |reader| reader.position()),
            );
        }
        Ok(())
    }

    #[inline]
    fn process_last_entry(&mut self) -> Result<()> {
        if self.adapter.has_unnamed_symbols(&self.corpus) {
            // No answer may depend on the symbols of a later line.
            self.decode_frozen(self.corpus.len() - 1)?;
            self.name_new_symbols()?;
            self.teach_training_data(false)?;
        }
        let index = self.corpus.len() - 1;
        match &self.mode {
            Mode::Frozen(_) if self.fed_count.is_some() => self.feed_frozen(),
            Mode::Frozen(decoder) if decoder.is_batch_full(&self.corpus) => self.decode_frozen(index + 1),
            Mode::Frozen(_) => Ok(()),
            Mode::Final => self.push_entry(index),
            Mode::OnArrival if self.corpus.is_open() && self.training_data.is_some() => Ok(()),
            Mode::OnArrival if self.corpus.is_open() || self.fed_count.is_some() => {
                self.feed_entry(self.corpus.get(0).symbols.len())
            }
            Mode::OnArrival => self.push_entry(index).map(|()| self.corpus.clear()),
        }
    }

    /// Answers what the end of the input, or an error, has left.
    fn end_stream(&mut self) -> Result<()> {
        if self.fed_count.is_some() {
            self.end_live_utterance(Ending::Utterance)?;
        } else if let Mode::Frozen(_) = self.mode {
            self.corpus.close();
            let named_count =
                self.corpus.len().saturating_sub(usize::from(self.adapter.has_unnamed_symbols(&self.corpus)));
            self.decode_frozen(named_count)?;
        }
        if let Mode::Frozen(decoder) = &self.mode { decoder.check_symbols(true) } else { Ok(()) }
    }

    fn name_new_symbols(&mut self) -> Result<()> {
        let notes = self.adapter.name_new_symbols(&mut self.segmenter, &mut self.corpus)?;
        notes.into_iter().for_each(print_note);
        Ok(())
    }

    /// Teaches the training data once the spelling of the input is known, or now if `is_forced`.
    fn teach_training_data(&mut self, is_forced: bool) -> Result<()> {
        let (segmenter, names) = (&mut self.segmenter, self.corpus.names());
        match self.training_data.take_if(|training_data| is_forced || training_data.is_ready(segmenter, names)) {
            Some(training_data) => {
                training_data.teach(segmenter, names)?;
                self.has_learned |= !training_data.is_empty();
                Ok(())
            }
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn push_entry(&mut self, index: usize) -> Result<()> {
        interrupt::check_signal()?;
        let (entry, number) = (self.corpus.get(index), self.segmenter.statistics().utterances);
        let is_final = matches!(self.mode, Mode::Final);
        self.push_numbers.try_reserve(usize::from(is_final))?;
        let segmentation = self.adapter.push(&mut self.segmenter, &entry)?;
        self.has_learned |= !segmentation.words.is_empty();
        if is_final {
            self.push_numbers.push(number);
        } else {
            self.answers.write(&entry, &Answer::new(&entry, segmentation))?;
        }
        if self.defers {
            self.answers.flush()?;
            self.segmenter.rejuvenate(u32::MAX)?;
        }
        self.trace.iter_mut().try_for_each(|trace| trace.add_utterance(&mut self.segmenter))
    }

    /// Feeds the only entry up to its first pause. What follows that pause is decoded in batches again.
    fn feed_frozen(&mut self) -> Result<()> {
        let Mode::Frozen(decoder) = &mut self.mode else { return Ok(()) };
        let (model, entry, start) = ((&self.segmenter, &self.adapter), self.corpus.get(0), self.fed_count.unwrap_or(0));
        let pause = (start..entry.symbols.len())
            .find(|&index| self.corpus.is_open() && is_boundary_pause(model, entry.symbols[index]));
        let length = pause.map_or(entry.symbols.len(), |pause| pause + 1);
        decoder.check_entry(model, &entry.take_prefix(length), start)?;
        self.feed_entry(length)?;
        if pause.is_some() {
            self.segmenter.cancel_utterance();
            self.fed_count = None;
        }
        Ok(())
    }

    /// Feeds the new symbols among the first `length` of the only entry, and writes and discards its committed prefix.
    fn feed_entry(&mut self, length: usize) -> Result<()> {
        let entry = self.corpus.get(0).take_prefix(length);
        self.adapter.feed(&mut self.segmenter, &entry, *self.fed_count.get_or_insert(0))?;
        if entry.ending() != Ending::Open {
            return self.end_live_utterance(entry.ending());
        }
        let committed = self.segmenter.take_committed();
        let (words, boundaries, symbol_count) = (committed.words, committed.boundaries, committed.symbols.len());
        self.has_learned |= !words.is_empty() && !matches!(self.mode, Mode::Frozen(_));
        self.fed_count = Some(entry.symbols.len() - symbol_count);
        let written = self.answers.write(&entry, &Answer { words, boundaries, symbol_count, ending: Ending::Open });
        self.corpus.discard_prefix(symbol_count);
        written
    }

    fn end_live_utterance(&mut self, ending: Ending) -> Result<()> {
        self.fed_count = None;
        let (entry, symbol_count) = (self.corpus.get(0), self.segmenter.fed().len());
        let segmentation =
            self.segmenter.end_utterance().map_err(|error| Error::new(error).context(entry.format_location()))?;
        self.has_learned |= !segmentation.words.is_empty() && !matches!(self.mode, Mode::Frozen(_));
        self.answers.write(&entry, &Answer { symbol_count, ending, ..Answer::new(&entry, segmentation) })?;
        self.corpus.clear();
        self.trace.iter_mut().try_for_each(|trace| trace.add_utterance(&mut self.segmenter))
    }

    /// In [`Mode::Frozen`], answers and discards the first `entry_count` entries. Of an open one, that is
    /// the prefix whose words are final.
    fn decode_frozen(&mut self, entry_count: usize) -> Result<()> {
        let Mode::Frozen(decoder) = &mut self.mode else { return Ok(()) };
        if entry_count == 0
            || self.fed_count.is_some()
            || (self.training_data.is_some() && self.corpus.is_open() && entry_count == self.corpus.len())
        {
            return Ok(());
        }
        let has_open_entry = entry_count == self.corpus.len() && self.corpus.is_open();
        decoder.decode((&self.segmenter, &self.adapter), &mut self.corpus, entry_count, &mut self.answers)?;
        if has_open_entry { self.feed_frozen() } else { Ok(()) }
    }

    /// Runs a batch learner's sweeps, and writes the final answers.
    fn finish(&mut self) -> Result<()> {
        if matches!(self.mode, Mode::Frozen(_)) {
            return Ok(());
        }
        self.trace.iter_mut().try_for_each(|trace| trace.end_input(&mut self.segmenter))?;
        learning::finish_sweeps(&mut self.segmenter, |sweep, segmenter| {
            self.trace.iter_mut().try_for_each(|trace| trace.write_row(sweep, segmenter))
        })?;
        let total = Some(self.push_numbers.len() as u64);
        let mut progress = Progress::new("answers", total).hidden_if(self.answers.are_on_terminal());
        for (entry, &number) in self.corpus.iter().zip(&self.push_numbers) {
            interrupt::check_signal()?;
            let segmentation = self.adapter.revise(&mut self.segmenter, number - entry.index as u64, &entry)?;
            self.answers.write(&entry, &Answer::new(&entry, segmentation))?;
            progress.set_position(entry.index as u64);
        }
        Ok(())
    }
}
