//! Utterances as numbered symbols, held in a few flat arrays.

use std::io::Cursor;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use segue::Symbol;
use segue_formats::gold::{Gold, GoldOptions};
use segue_formats::symbols::{Token, Tokenizer, describe_language_flags};

use super::{Ending, InputFormat, InputOptions, Interval, Names, Record, Records};
use crate::text::Reader;

/// Where an entry ends in each of the arrays.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ends {
    pub symbols: u32,
    pub boundaries: u32,
    pub labels: u32,
    pub ending: Ending,
}

/// The alternatives of confusion networks. The corpus's symbols are the best of each slot.
#[derive(Debug, Default)]
pub(super) struct Alternatives {
    pub symbols: Vec<Symbol>,
    pub posteriors: Vec<f32>,
    /// For each slot, the number of alternatives from the start of its entry to its own end.
    pub slot_ends: Vec<u32>,
    /// For each entry, the index of its first alternative.
    pub starts: Vec<usize>,
}

/// Input that can be given to any number of segmenters. An entry is an utterance, or its part between two gaps in time.
///
/// ```
/// use segue_cli::input::{Corpus, InputOptions};
/// let corpus = Corpus::from_text("example", "ab a\n".into(), &InputOptions { chars: true, ..Default::default() })?;
/// assert_eq!((corpus.get(0).symbols, corpus.get(0).boundaries), (&[0, 1, 0][..], &[2][..]));
/// # Ok::<(), anyhow::Error>(())
/// ```
#[derive(Debug)]
pub struct Corpus {
    name: String,
    pub(super) tokenizer: Tokenizer,
    mark: Option<String>,
    is_segmented: bool,
    names: Names,
    /// The symbols that are left out of a word's spelling.
    pub(super) blanks: Vec<Symbol>,
    pub(super) symbols: Vec<Symbol>,
    pub(super) boundaries: Vec<u32>,
    /// Whether a boundary comes before the next symbol of an open entry.
    is_boundary_pending: bool,
    /// How many symbols have been discarded from the start of the first entry.
    discarded_count: u64,
    pub(super) times: Vec<Interval>,
    pub(super) alternatives: Alternatives,
    /// Each id and channel, with a tab between them.
    pub(super) labels: String,
    /// A row of zeros, and then one row an entry.
    pub(super) ends: Vec<Ends>,
    /// The index and the line of each entry that is not on the line after the previous one.
    line_jumps: Vec<(usize, u64)>,
    next_line: u64,
    /// The first language-switch flag, and the number of flags.
    language_flags: Option<(String, u64)>,
}

impl Corpus {
    /// An empty corpus, which has `name` in messages.
    pub fn new(name: &str, options: &InputOptions) -> Self {
        Self {
            name: name.to_owned(),
            tokenizer: options.build_tokenizer(),
            mark: options.get_boundary_mark(),
            is_segmented: options.segmented,
            names: Names::new(),
            blanks: Vec::new(),
            symbols: Vec::new(),
            boundaries: Vec::new(),
            is_boundary_pending: false,
            discarded_count: 0,
            times: Vec::new(),
            alternatives: Alternatives::default(),
            labels: String::new(),
            ends: vec![Ends::default()],
            line_jumps: Vec::new(),
            next_line: 0,
            language_flags: None,
        }
    }

    /// Reads to the end of `reader`.
    pub fn read(reader: Reader, options: &InputOptions) -> Result<Self> {
        Self::read_records(Records::new(reader, options)?)
    }

    /// Reads to the end of `records`.
    pub fn read_records(mut records: Records) -> Result<Self> {
        let mut corpus = Self::new(records.name(), records.options());
        while corpus.read_one(&mut records)? {}
        Ok(corpus)
    }

    /// Gold with all of its boundaries, to accompany input that is read with `options`.
    pub fn from_gold(reader: Reader, options: &InputOptions) -> Result<Self> {
        let gold =
            Gold::read(reader, &GoldOptions { input: options.clone(), is_for_teaching: true, ..Default::default() })?;
        gold.warnings.iter().cloned().for_each(crate::notes::warn);
        Self::read_records(gold.create_records(&gold.utterances.iter().collect::<Vec<_>>(), true, options))
    }

    /// The utterances of a text. The extension of `name` does not select a format.
    pub fn from_text(name: &str, text: String, options: &InputOptions) -> Result<Self> {
        let input_format = InputFormat::resolve(options.input_format, "".as_ref());
        Self::read(Reader::new(name, Cursor::new(text)), &InputOptions { input_format, ..options.clone() })
    }

    /// Its name in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its symbols.
    #[inline]
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// Whether the known boundaries are the only ones.
    #[inline]
    pub fn is_segmented(&self) -> bool {
        self.is_segmented
    }

    /// The number of entries, including empty ones.
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len() - 1
    }

    /// Whether it has no entry.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether it holds confusion networks.
    pub fn has_networks(&self) -> bool {
        !self.alternatives.starts.is_empty()
    }

    /// The number of symbols that it holds.
    pub fn symbol_count(&self) -> usize {
        self.symbols.len()
    }

    /// The line on which entry `index` starts.
    pub(super) fn get_line(&self, index: usize) -> u64 {
        let (first, line) = self.line_jumps[self.line_jumps.partition_point(|jump| jump.0 <= index) - 1];
        line + (index - first) as u64
    }

    #[inline]
    pub(super) fn get_range(&self, index: usize, get_end: impl Fn(&Ends) -> u32) -> Range<usize> {
        get_end(&self.ends[index]) as usize..get_end(&self.ends[index + 1]) as usize
    }

    /// Whether the next record continues the last entry.
    #[inline]
    pub fn is_open(&self) -> bool {
        self.ends[self.len()].ending == Ending::Open
    }

    /// Ends the utterance of an open entry, as when the rest of it cannot be read.
    pub fn close(&mut self) {
        self.ends.last_mut().filter(|ends| ends.ending == Ending::Open).into_iter().for_each(|ends| {
            ends.ending = Ending::Utterance;
        });
    }

    /// Sets the symbols that are left out of a word's spelling.
    pub fn set_blanks(&mut self, blanks: Vec<Symbol>) {
        self.blanks = blanks;
    }

    /// The warning about language-switch flags, if any were removed.
    pub fn get_warning(&self) -> Option<String> {
        let (first_flag, count) = self.language_flags.as_ref()?;
        Some(format!("{}: {}", self.name, describe_language_flags(first_flag, *count)))
    }

    /// Removes all entries and keeps the names, so that a stream needs fixed memory.
    #[inline]
    pub fn clear(&mut self) {
        self.symbols.clear();
        self.boundaries.clear();
        self.times.clear();
        let Alternatives { symbols, posteriors, slot_ends, starts } = &mut self.alternatives;
        symbols.clear();
        posteriors.clear();
        slot_ends.clear();
        starts.clear();
        self.labels.clear();
        self.ends.truncate(1);
        self.line_jumps.clear();
        (self.next_line, self.discarded_count) = (0, 0);
    }

    /// Removes the entries before the last, and the first `symbol_count` symbols of that one, which must be 0 for
    /// a confusion network.
    pub fn discard_prefix(&mut self, symbol_count: usize) {
        let index = self.len() - 1;
        let (start, line, ending) = (self.ends[index], self.get_line(index), self.ends[index + 1].ending);
        if self.has_networks() {
            let Alternatives { symbols, posteriors, slot_ends, starts } = &mut self.alternatives;
            let count = starts.get(index).copied().unwrap_or(symbols.len());
            symbols.drain(..count);
            posteriors.drain(..count);
            slot_ends.drain(..start.symbols as usize);
            *starts = vec![0];
        }
        self.discarded_count = symbol_count as u64 + if index == 0 { self.discarded_count } else { 0 };
        self.symbols.drain(..start.symbols as usize + symbol_count);
        self.times.drain(..self.times.len().saturating_sub(self.symbols.len()));
        self.boundaries.drain(..start.boundaries as usize);
        self.boundaries.retain(|&boundary| boundary as usize >= symbol_count);
        self.boundaries.iter_mut().for_each(|boundary| *boundary -= symbol_count as u32);
        self.labels.drain(..start.labels as usize);
        self.line_jumps = vec![(0, line)];
        self.ends.truncate(1);
        self.ends.push(self.measure_arrays(ending));
    }

    fn measure_arrays(&self, ending: Ending) -> Ends {
        let [symbols, boundaries, labels] = [self.symbols.len(), self.boundaries.len(), self.labels.len()];
        Ends { symbols: symbols as u32, boundaries: boundaries as u32, labels: labels as u32, ending }
    }

    /// Adds the next record, or returns false at the end. After an error, the records before it can still be used.
    #[inline]
    pub fn read_one(&mut self, records: &mut Records) -> Result<bool> {
        let Some(record) = records.next_record()? else { return Ok(false) };
        self.push(&record).with_context(|| format!("{}, line {}", self.name, record.line))?;
        Ok(true)
    }

    /// An allocation that fails here is an error, so that what was learned can still be saved.
    #[inline]
    fn reserve(&mut self, record: &Record<'_>) -> Result<(), std::collections::TryReserveError> {
        self.symbols.try_reserve(record.text.len())?;
        self.times.try_reserve(record.times.len())?;
        self.labels.try_reserve(record.id.len() + record.channel.len() + 1)?;
        self.line_jumps.try_reserve(1)?;
        self.ends.try_reserve(1)
    }

    #[inline]
    fn push(&mut self, record: &Record<'_>) -> Result<()> {
        ensure!(
            (self.symbols.len() + record.text.len()).max(self.labels.len() + record.id.len() + record.channel.len())
                < u32::MAX as usize,
            "the input has over 2^32 symbols to hold; split it into files"
        );
        self.reserve(record).context("out of memory")?;
        let (is_continuation, length) = (self.is_open(), self.symbols.len());
        let is_simple = !is_continuation && self.mark.is_none() && record.slot_ends.is_empty();
        self.is_boundary_pending &= is_continuation;
        let is_done = is_simple
            && !record.times.array_windows().any(|[time, next]| time.pause_before(next))
            && self.tokenizer.is_context_free()
            && match self.tokenizer.is_unspaced() {
                true => self.names.append_known_bytes(record.text, &self.tokenizer, &mut self.symbols),
                false => self.names.append_known_fields(record.text, &mut self.symbols),
            };
        if !is_done {
            self.symbols.truncate(length);
            if record.slot_ends.is_empty() { self.push_symbols(record)? } else { self.push_network(record)? }
        } else if !record.times.is_empty() {
            self.times.extend_from_slice(record.times);
        }
        if is_continuation {
            self.ends.pop();
        } else if record.line != std::mem::replace(&mut self.next_line, record.line + 1) {
            self.line_jumps.push((self.len(), record.line));
        }
        // The id of an open line can arrive in a later part.
        if !record.id.is_empty() && self.labels.len() == self.ends[self.len()].labels as usize {
            self.labels.extend([record.id, "\t", record.channel]);
        }
        self.ends.push(self.measure_arrays(record.ending));
        Ok(())
    }

    #[inline(never)]
    fn push_symbols(&mut self, record: &Record<'_>) -> Result<()> {
        let is_continuation = self.is_open();
        let start = self.ends[self.len() - usize::from(is_continuation)].symbols as usize;
        let follows_symbols = is_continuation && self.len() == 1 && self.discarded_count > 0;
        let Self { names, symbols, boundaries, times, tokenizer, mark, is_boundary_pending, language_flags, .. } = self;
        boundaries.try_reserve(record.text.len()).context("out of memory")?;
        let (mut result, mut field_index) = (Ok(()), 0);
        let is_unspaced = tokenizer.is_unspaced();
        *is_boundary_pending |= is_unspaced && record.text.starts_with(char::is_whitespace);
        let mut visit = |token: Token<'_>, time: Option<&Interval>| match token {
            Token::Symbol(name) if mark.as_deref() != Some(name) => match names.intern(name, record.line) {
                Ok(symbol) if result.is_ok() => {
                    let follows_gap = time.zip(times.last()).is_some_and(|(time, last)| last.pause_before(time));
                    let is_boundary = std::mem::take(is_boundary_pending) || follows_gap;
                    if is_boundary && (symbols.len() > start || follows_symbols) {
                        boundaries.push((symbols.len() - start) as u32);
                    }
                    symbols.push(symbol);
                    times.extend(time);
                }
                Ok(_) => {}
                Err(error) => result = Err(error),
            },
            Token::LanguageFlag(flag) => {
                language_flags.get_or_insert_with(|| (flag.to_owned(), 0)).1 += 1;
                *is_boundary_pending = true;
            }
            _ => *is_boundary_pending = true,
        };
        match mark.as_deref() {
            Some(mark) if is_unspaced => record.text.split(mark).for_each(|text| {
                if field_index > 0 {
                    visit(Token::Boundary, None);
                }
                field_index += 1;
                tokenizer.visit_tokens(text, |token| visit(token, None));
            }),
            _ if record.times.is_empty() => tokenizer.visit_tokens(record.text, |token| visit(token, None)),
            _ => (record.text.split_whitespace().zip(record.times))
                .for_each(|(field, time)| tokenizer.visit_tokens(field, |token| visit(token, Some(time)))),
        }
        // An open record of unspaced text ends at a symbol, which the tokenizer takes for the end of a field.
        *is_boundary_pending &= !is_unspaced;
        result
    }

    fn push_network(&mut self, record: &Record<'_>) -> Result<()> {
        let entry_index = self.len();
        let Alternatives { symbols, posteriors, slot_ends, starts } = &mut self.alternatives;
        let count = record.posteriors.len();
        (symbols.try_reserve(count).and(posteriors.try_reserve(count)).and(slot_ends.try_reserve(count)))
            .context("out of memory")?;
        let start = symbols.len();
        starts.resize(entry_index + 1, start);
        for name in record.text.split_whitespace() {
            symbols.push(self.names.intern(name, record.line)?);
        }
        posteriors.extend_from_slice(record.posteriors);
        slot_ends.extend_from_slice(record.slot_ends);
        self.symbols.extend(record.iter_best_alternatives().map(|index| symbols[start + index]));
        Ok(())
    }
}
