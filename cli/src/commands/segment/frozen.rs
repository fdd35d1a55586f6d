//! `--frozen`: decodes batches of entries on all cores, and writes their answers in order.

use std::fmt;
use std::ops::Range;

use anyhow::{Error, Result};
use rayon::prelude::*;
use segue::{Segmenter, Word};

use crate::input::{Corpus, Ending, Entry};
use crate::learning::CorpusAdapter;
use crate::output::{Answer, Answers};

/// A batch ends at this many symbols or entries.
const BATCH_SIZE: usize = 1 << 17;
/// A task has at least this many symbols, so a short batch starts no thread.
const TASK_SYMBOLS: usize = 1 << 11;
/// How many symbols of the input are compared with the snapshot's.
const CHECKED_SYMBOLS: usize = 200;

/// The input shares almost no symbol with the snapshot.
#[derive(Debug)]
pub struct SymbolMismatch(String);

impl fmt::Display for SymbolMismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for SymbolMismatch {}

/// The answers for consecutive entries, up to the first error.
#[derive(Default)]
struct Decoded {
    words: Vec<Word>,
    boundaries: Vec<f32>,
    /// Where each entry's answer ends in `words` and in `boundaries`.
    ends: Vec<(usize, usize)>,
    error: Option<Error>,
}

#[derive(Default)]
pub struct FrozenDecoder {
    /// The symbols that the snapshot has. Zero turns the check off.
    known_symbol_count: usize,
    checked_count: usize,
    unknown_count: usize,
    /// The message if the check fails.
    mismatch: Option<String>,
}

type Model<'a> = (&'a Segmenter, &'a CorpusAdapter);

impl FrozenDecoder {
    /// With a `known_symbol_count`, input whose symbols are nearly all numbered from that on is refused.
    pub fn new(known_symbol_count: usize) -> Self {
        Self { known_symbol_count, ..Self::default() }
    }

    pub fn is_batch_full(&self, corpus: &Corpus) -> bool {
        corpus.symbol_count().max(corpus.len()) >= BATCH_SIZE
    }

    /// Counts the symbols of `entry` from `start` on that the snapshot lacks, and then runs `check_symbols`.
    pub fn check_entry(&mut self, (segmenter, adapter): Model<'_>, entry: &Entry<'_>, start: usize) -> Result<()> {
        if self.known_symbol_count == 0 || self.checked_count == CHECKED_SYMBOLS {
            return Ok(());
        }
        let inventory = segmenter.inventory();
        let symbols = entry.symbols[start..].iter().filter_map(|&symbol| adapter.get_number(symbol));
        for symbol in symbols.filter(|&symbol| !inventory.is_pause(symbol)).take(CHECKED_SYMBOLS - self.checked_count) {
            self.checked_count += 1;
            if usize::from(symbol) >= self.known_symbol_count {
                self.unknown_count += 1;
                self.mismatch.get_or_insert_with(|| {
                    let known = (0..self.known_symbol_count.min(8) as u16).filter_map(|symbol| inventory.name(symbol));
                    format!(
                        "{}: the input shares almost no symbol with the snapshot: it has \"{:.40}\", and the snapshot has \
                         \"{:.80}\" and so on; check the notation, the letter case and --chars (--no-input-check reads it as it is)",
                        entry.corpus.name(),
                        inventory.name(symbol).unwrap_or_default(),
                        Vec::from_iter(known).join(" "),
                    )
                });
            }
        }
        self.check_symbols(false)
    }

    /// Fails if four fifths of the first symbols are unknown. Fewer than the usual number suffice if the input `has_ended`.
    pub fn check_symbols(&self, has_ended: bool) -> Result<()> {
        let is_mismatch =
            (has_ended || self.checked_count == CHECKED_SYMBOLS) && 5 * self.unknown_count > 4 * self.checked_count;
        self.mismatch
            .as_ref()
            .filter(|_| is_mismatch)
            .map_or(Ok(()), |message| Err(SymbolMismatch(message.clone()).into()))
    }

    /// Answers and discards the first `entry_count` entries. Of an open one, that is the prefix up to its last pause.
    pub fn decode(
        &mut self,
        model: Model<'_>,
        corpus: &mut Corpus,
        entry_count: usize,
        answers: &mut Answers,
    ) -> Result<()> {
        let result = self.decode_entries(model, corpus, entry_count, answers);
        if result.is_err() {
            // Nothing is answered twice, or after an error.
            corpus.clear();
        }
        result
    }

    fn decode_entries(
        &mut self,
        model: Model<'_>,
        corpus: &mut Corpus,
        entry_count: usize,
        answers: &mut Answers,
    ) -> Result<()> {
        let has_open_entry = entry_count == corpus.len() && corpus.is_open();
        let closed_count = entry_count - usize::from(has_open_entry);
        if closed_count > 0 {
            self.write_entries(model, corpus, closed_count, answers)?;
            if closed_count == corpus.len() { corpus.clear() } else { corpus.discard_prefix(0) }
        }
        if has_open_entry
            && let entry = corpus.get(0)
            && let Some(pause) = entry.symbols.iter().rposition(|&symbol| is_boundary_pause(model, symbol))
        {
            let (prefix, symbol_count) = (entry.take_prefix(pause + 1), pause + 1);
            let Decoded { words, boundaries, error, .. } = &mut decode_task(model, [prefix].into_iter());
            error.take().map_or(Ok(()), Err)?;
            self.check_entry(model, &prefix, 0)?;
            answers.write(&prefix, &Answer { words, boundaries, symbol_count, ending: Ending::Open })?;
            corpus.discard_prefix(symbol_count);
        }
        Ok(())
    }

    fn write_entries(
        &mut self,
        model: Model<'_>,
        corpus: &Corpus,
        entry_count: usize,
        answers: &mut Answers,
    ) -> Result<()> {
        let (mut tasks, mut start, mut symbol_count) = (Vec::new(), 0, 0);
        for entry in corpus.iter().take(entry_count) {
            self.check_entry(model, &entry, 0)?;
            symbol_count += entry.symbols.len();
            if symbol_count >= TASK_SYMBOLS || entry.index + 1 == entry_count {
                tasks.push(start..entry.index + 1);
                (start, symbol_count) = (entry.index + 1, 0);
            }
        }
        let run_task = |indices: &Range<usize>| decode_task(model, indices.clone().map(|index| corpus.get(index)));
        let results: Vec<_> = match &tasks[..] {
            [only] => vec![run_task(only)],
            _ => tasks.par_iter().map(run_task).collect(),
        };
        for (indices, Decoded { words, boundaries, ends, error }) in tasks.into_iter().zip(results) {
            let mut start = (0, 0);
            for (entry, end) in indices.map(|index| corpus.get(index)).zip(ends) {
                let (words, boundaries) = (&words[start.0..end.0], &boundaries[start.1..end.1]);
                answers.write(
                    &entry,
                    &Answer { words, boundaries, symbol_count: entry.symbols.len(), ending: entry.ending() },
                )?;
                start = end;
            }
            error.map_or(Ok(()), Err)?;
        }
        Ok(())
    }
}

pub fn is_boundary_pause((segmenter, adapter): Model<'_>, symbol: segue::Symbol) -> bool {
    let inventory = segmenter.inventory();
    adapter.get_number(symbol).is_some_and(|symbol| inventory.is_pause(symbol) && !inventory.is_blank(symbol))
}

fn decode_task<'c>(model: Model<'_>, mut entries: impl Iterator<Item = Entry<'c>>) -> Decoded {
    let (segmenter, mut adapter, mut decoded) = (model.0, model.1.clone(), Decoded::default());
    let result = segmenter.workspace().map_err(Error::new).and_then(|mut workspace| {
        entries.try_for_each(|entry| {
            if let spans @ [_, _, ..] = &split_at_pauses(model, &entry)[..] {
                decode_spans(model, &entry, spans, &mut decoded)?;
            } else {
                let segmentation = adapter.segment_with(segmenter, &mut workspace, &entry)?;
                decoded.words.extend_from_slice(segmentation.words);
                decoded.boundaries.extend_from_slice(segmentation.boundaries);
            }
            decoded.ends.push((decoded.words.len(), decoded.boundaries.len()));
            Ok(())
        })
    });
    Decoded { error: result.err(), ..decoded }
}

/// Spans of a task's size that cover a long entry, each but the last ending in a pause. Empty for a short entry.
fn split_at_pauses(model: Model<'_>, entry: &Entry<'_>) -> Vec<Range<usize>> {
    let (mut spans, mut start, length) = (Vec::new(), 0, entry.symbols.len());
    while length > TASK_SYMBOLS && start < length && entry.network().is_none() {
        let pause = (start + TASK_SYMBOLS..length).find(|&index| is_boundary_pause(model, entry.symbols[index]));
        let end = pause.map_or(length, |index| index + 1);
        spans.push(std::mem::replace(&mut start, end)..end);
    }
    spans
}

/// Decodes the `spans` of one entry in parallel, and appends their answers.
fn decode_spans(model: Model<'_>, entry: &Entry<'_>, spans: &[Range<usize>], decoded: &mut Decoded) -> Result<()> {
    let decode_span = |span: &Range<usize>| {
        let [first, last] =
            [span.start, span.end].map(|end| entry.boundaries.partition_point(|&boundary| (boundary as usize) < end));
        let boundaries: Vec<_> =
            entry.boundaries[first..last].iter().map(|boundary| boundary - span.start as u32).collect();
        let part = Entry { symbols: &entry.symbols[span.clone()], boundaries: &boundaries, ..*entry };
        decode_task(model, [part].into_iter())
    };
    for (span, mut part) in spans.iter().zip(spans.par_iter().map(decode_span).collect::<Vec<_>>()) {
        part.error.map_or(Ok(()), Err)?;
        for word in &mut part.words {
            (word.start, word.end) = (word.start + span.start as u32, word.end + span.start as u32);
        }
        decoded.words.append(&mut part.words);
        decoded.boundaries.append(&mut part.boundaries);
    }
    Ok(())
}
