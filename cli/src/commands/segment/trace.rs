//! `--trace`: the log-probability after each sweep, or else as the utterances arrive.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use segue::Segmenter;

use crate::output::OutputStream;

pub struct Trace {
    stream: OutputStream,
    is_batch: bool,
    utterance_count: u64,
    last_step: u64,
}

impl Trace {
    pub fn new(path: &Path, is_batch: bool) -> Self {
        let mut stream = OutputStream::new(Some(path));
        stream.buffer.extend(format!("{}\tlog_probability\n", if is_batch { "sweep" } else { "utterances" }).bytes());
        Self { stream, is_batch, utterance_count: 0, last_step: 0 }
    }

    /// A row takes time in proportion to the state, so rows are 5% apart, which keeps the total linear.
    pub fn add_utterance(&mut self, segmenter: &mut Segmenter) -> Result<()> {
        self.utterance_count += u64::from(!self.is_batch);
        if self.utterance_count > self.last_step + self.last_step / 20 { self.end_input(segmenter) } else { Ok(()) }
    }

    /// Writes the row of the last utterance, unless that has one.
    pub fn end_input(&mut self, segmenter: &mut Segmenter) -> Result<()> {
        if self.utterance_count > self.last_step { self.write_row(self.utterance_count, segmenter) } else { Ok(()) }
    }

    pub fn write_row(&mut self, step: u64, segmenter: &mut Segmenter) -> Result<()> {
        self.last_step = step;
        writeln!(self.stream.buffer, "{step}\t{:.4}", segmenter.log_probability()?)?;
        self.stream.flush()
    }

    pub fn flush(&mut self) -> Result<()> {
        self.stream.flush()
    }
}
