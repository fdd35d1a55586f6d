//! Utterances from rows of timed phones: NIST's CTM, timed lists and label files.

use std::collections::{HashMap, VecDeque};

use crate::time::Interval;
use anyhow::{Context, Error, Result, ensure};
use segue::notation::strip_position;

use super::{Ending, InputFormat, Record, RecordSource, TimedRow};
use crate::text::{MAX_LINE_BYTES, Reader, format_excerpt};

/// The maximum number of phones in an open record, and of phones that wait while another channel has no gap.
const MAX_BUFFERED_PHONES: usize = 1 << 14;
pub(crate) const MAX_CHANNELS: usize = 256;
/// How many recordings are remembered, to detect one whose lines are interleaved with another's.
const MAX_RECENT_RECORDINGS: usize = 1 << 12;
/// Durations longer than their start times cannot continue for this many phones, but end times always do.
const MAX_LONG_DURATIONS: u32 = 4;

/// Consecutive phones of one channel, with no gap between them.
#[derive(Default)]
struct Stretch {
    line: u64,
    id: String,
    channel: String,
    text: String,
    times: Vec<Interval>,
    ending: Ending,
}

struct Channel {
    name: String,
    last_time: Interval,
    /// The phones that have not been queued.
    stretch: Stretch,
}

/// Splits each channel of a recording at its gaps. One channel is one utterance, however the channels are interleaved.
///
/// A segmenter has one live utterance, so only the channel that is `current` is returned in open records, and the
/// stretches of the others wait for its next gap. The order of the stretches depends on the text alone.
pub(super) struct CtmSource {
    reader: Reader,
    returns_open_records: bool,
    has_ended: bool,
    /// Returned after the phones before it.
    error: Option<Error>,
    recording: Recording,
    record: Stretch,
}

#[derive(Default)]
struct Recording {
    format: InputFormat,
    id: String,
    channels: Vec<Channel>,
    current: Option<usize>,
    /// Complete stretches of the other channels, and the number of phones that those channels have buffered.
    waiting: Vec<Stretch>,
    waiting_phone_count: usize,
    ready: VecDeque<Stretch>,
    /// The last phone of each recent recording.
    recent: HashMap<String, Interval>,
    long_duration_count: u32,
}

impl CtmSource {
    pub fn new(reader: Reader, format: InputFormat) -> Self {
        let recording = Recording { format, ..Recording::default() };
        Self {
            reader,
            returns_open_records: false,
            has_ended: false,
            error: None,
            recording,
            record: Stretch::default(),
        }
    }

    /// Returns false at the end of the input.
    fn read_row(&mut self) -> Result<bool> {
        let Some(line) = self.reader.next_line()? else { return Ok(false) };
        let (number, row) = (line.number, TimedRow::parse(line.text, self.recording.format));
        let added = row.and_then(|row| row.map_or(Ok(()), |row| self.recording.add_row(number, &row)));
        added.with_context(|| format!("{}, line {number}", self.reader.name()))?;
        Ok(true)
    }
}

impl RecordSource for CtmSource {
    fn next_record(&mut self) -> Result<Option<Record<'_>>> {
        while self.recording.ready.is_empty() && !self.has_ended {
            match self.read_row() {
                Ok(true) if self.returns_open_records => self.recording.queue_open_stretch(self.reader.may_wait()),
                Ok(true) => {}
                end => {
                    (self.has_ended, self.error) = (true, end.err());
                    self.recording.end_utterances();
                }
            }
        }
        let Some(stretch) = self.recording.ready.pop_front() else { return self.error.take().map_or(Ok(None), Err) };
        self.record = stretch;
        let Stretch { line, id, channel, text, times, ending } = &self.record;
        Ok(Some(Record { line: *line, id, channel, text, times, ending: *ending, ..Record::default() }))
    }

    fn reader(&self) -> Option<&Reader> {
        Some(&self.reader)
    }

    fn may_wait(&self) -> bool {
        self.reader.size().is_none() && self.recording.ready.is_empty()
    }

    fn enable_open_records(&mut self) {
        self.returns_open_records = true;
    }
}

impl Recording {
    fn add_row(&mut self, line: u64, row: &TimedRow<'_>) -> Result<()> {
        if self.format.has_durations() {
            self.check_duration(row.time)?;
        }
        if row.id != self.id {
            self.start_recording(row)?;
        }
        let index = self.find_channel(row)?;
        let Channel { last_time, stretch, .. } = &self.channels[index];
        ensure!(
            row.time.start >= last_time.start,
            "this phone starts before the one above it; sort the file by recording, channel and start"
        );
        ensure!(stretch.text.len() < MAX_LINE_BYTES, "the recording has over 16 MiB of phones without a gap");
        if last_time.pause_before(&row.time) {
            self.close_stretch(index);
        }
        if let Some(current) = self.current.filter(|&current| current != index) {
            let is_silent = self.channels[current].last_time.pause_before(&row.time);
            if is_silent || self.waiting_phone_count >= MAX_BUFFERED_PHONES {
                self.close_stretch(current);
            }
        }
        self.waiting_phone_count += usize::from(*self.current.get_or_insert(index) != index);
        let Channel { last_time, stretch, .. } = &mut self.channels[index];
        if stretch.times.is_empty() {
            stretch.line = line;
        }
        stretch.text.extend([strip_position(row.phone), " "]);
        stretch.times.push(row.time);
        *last_time = row.time;
        Ok(())
    }

    fn check_duration(&mut self, Interval { start, end }: Interval) -> Result<()> {
        let is_long = start.0 > 0 && end.since(start) > start;
        let follows = self.channels.iter().any(|channel| channel.last_time.start < start);
        self.long_duration_count = if is_long && follows { self.long_duration_count + 1 } else { 0 };
        ensure!(
            self.long_duration_count < MAX_LONG_DURATIONS,
            "the column after the start has end times; {}",
            match self.format {
                InputFormat::Ctm => "replace each with its duration in seconds",
                _ => "pass --input-format audacity for seconds, htk for units of 100 ns, or timit for samples",
            }
        );
        Ok(())
    }

    fn start_recording(&mut self, row: &TimedRow<'_>) -> Result<()> {
        if let Some(last) = self.recent.get(row.id) {
            ensure!(
                row.time.start <= last.start || last.pause_before(&row.time),
                "recording {} is interrupted by another; sort the file by recording, as `sort -s -k1,1` does",
                format_excerpt(row.id)
            );
        }
        if self.recent.len() == MAX_RECENT_RECORDINGS {
            self.recent.clear();
        }
        if let Some(last) = self.channels.iter().map(|channel| channel.last_time).max_by_key(|time| time.start) {
            self.recent.insert(self.id.clone(), last);
        }
        self.end_utterances();
        row.id.clone_into(&mut self.id);
        Ok(())
    }

    fn find_channel(&mut self, row: &TimedRow<'_>) -> Result<usize> {
        if let Some(index) = self.channels.iter().position(|channel| channel.name == row.channel) {
            return Ok(index);
        }
        ensure!(self.channels.len() < MAX_CHANNELS, "the recording has over {MAX_CHANNELS} channels");
        self.channels.push(Channel { name: row.channel.to_owned(), last_time: row.time, stretch: Stretch::default() });
        Ok(self.channels.len() - 1)
    }

    fn take_stretch(&mut self, index: usize, ending: Ending) -> Stretch {
        let channel = &mut self.channels[index];
        let next = Stretch { line: channel.stretch.line, ..Stretch::default() };
        let (id, name) = (self.id.clone(), channel.name.clone());
        Stretch { id, channel: name, ending, ..std::mem::replace(&mut channel.stretch, next) }
    }

    /// Ends a channel's stretch at a gap.
    fn close_stretch(&mut self, index: usize) {
        if self.current == Some(index) {
            let stretch = self.take_stretch(index, Ending::Pause);
            self.ready.push_back(stretch);
            self.ready.extend(self.waiting.drain(..));
            let start = |index: usize| Some((self.channels[index].stretch.times.first()?.start, index));
            self.current = (0..self.channels.len()).filter_map(start).min().map(|(_, index)| index);
            self.waiting_phone_count = 0;
        } else if !self.channels[index].stretch.times.is_empty() {
            let stretch = self.take_stretch(index, Ending::Pause);
            self.waiting.push(stretch);
        }
    }

    /// Queues the phones of the current channel if there are many, or if more may not arrive soon.
    fn queue_open_stretch(&mut self, may_wait: bool) {
        let min_phone_count = if may_wait { 1 } else { MAX_BUFFERED_PHONES };
        if let Some(index) = self.current.filter(|&index| self.channels[index].stretch.times.len() >= min_phone_count) {
            let stretch = self.take_stretch(index, Ending::Open);
            self.ready.push_back(stretch);
        }
    }

    /// Ends the utterance of each channel.
    fn end_utterances(&mut self) {
        let current = self.current.take();
        let stretch = current.map(|index| self.take_stretch(index, Ending::Utterance));
        self.ready.extend(stretch.into_iter().chain(self.waiting.drain(..)));
        for index in (0..self.channels.len()).filter(|&index| Some(index) != current) {
            let stretch = self.take_stretch(index, Ending::Utterance);
            self.ready.push_back(stretch);
        }
        self.channels.clear();
        self.waiting_phone_count = 0;
    }
}
