//! Words as JSON Lines.

use serde::Serialize;

use super::{Answer, Style};
use crate::input::{Ending, Entry};

/// An utterance is continued in a new object after this many symbols, so that an endless one needs fixed memory.
const MAX_OBJECT_SYMBOLS: u64 = 1 << 20;

/// Appends `value` and a line terminator.
pub fn write_json_line(buffer: &mut Vec<u8>, value: &impl Serialize) -> serde_json::Result<()> {
    serde_json::to_writer(&mut *buffer, value).map(|()| buffer.push(b'\n'))
}

/// The fields that identify an utterance.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Location {
    line: u64,
    #[serde(skip_serializing_if = "String::is_empty")]
    id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    channel: String,
}

impl Location {
    /// The location of the utterance that `entry` starts.
    pub fn new(entry: &Entry<'_>) -> Self {
        let (id, channel) = entry.id_and_channel();
        Self { line: entry.line(), id: id.to_owned(), channel: channel.to_owned() }
    }
}

#[derive(Serialize)]
struct WordObject<'a> {
    #[serde(flatten)]
    location: &'a Location,
    word: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    underlying: Option<String>,
    span: [u64; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<[f64; 2]>,
    confidence: Option<f32>,
    /// The inner `None` is a word that a frozen model has never seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    word_id: Option<Option<u32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    is_new: Option<bool>,
}

#[derive(Default, Serialize)]
struct Columns {
    words: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    underlying: Option<Vec<String>>,
    spans: Vec<[u64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    times: Option<Vec<[f64; 2]>>,
    confidences: Vec<Option<f32>>,
    boundaries: Vec<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    word_ids: Option<Vec<Option<u32>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    is_new: Option<Vec<bool>>,
}

impl Columns {
    fn new(style: &Style, has_times: bool) -> Self {
        Self {
            underlying: (!style.deleted.is_empty()).then(Vec::new),
            word_ids: style.shows_ids.then(Vec::new),
            is_new: style.shows_new.then(Vec::new),
            times: has_times.then(Vec::new),
            ..Self::default()
        }
    }

    fn push(&mut self, word: WordObject<'_>) {
        self.words.push(word.word);
        self.underlying.iter_mut().zip(word.underlying).for_each(|(column, value)| column.push(value));
        self.spans.push(word.span);
        self.times.iter_mut().zip(word.time).for_each(|(column, value)| column.push(value));
        self.confidences.push(word.confidence);
        self.word_ids.iter_mut().zip(word.word_id).for_each(|(column, value)| column.push(value));
        self.is_new.iter_mut().zip(word.is_new).for_each(|(column, value)| column.push(value));
    }
}

#[derive(Serialize)]
struct UtteranceObject {
    #[serde(flatten)]
    location: Location,
    #[serde(flatten)]
    columns: Columns,
    /// Whether the next object with this location continues the utterance.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_open: bool,
    /// The number of the utterance's symbols that are answered.
    #[serde(skip)]
    symbol_count: u64,
    /// The position of the object's first symbol.
    #[serde(skip)]
    start: u64,
}

pub(super) struct JsonWriter {
    writes_each_word: bool,
    /// The unfinished utterance of each channel.
    objects: Vec<UtteranceObject>,
}

fn round_probability(probability: f32) -> f32 {
    (probability * 1e4).round() / 1e4
}

impl JsonWriter {
    pub fn new(writes_each_word: bool) -> Self {
        Self { writes_each_word, objects: Vec::new() }
    }

    #[inline(never)]
    pub fn write(
        &mut self,
        buffer: &mut Vec<u8>,
        entry: &Entry<'_>,
        answer: &Answer<'_>,
        style: &Style,
    ) -> serde_json::Result<()> {
        if answer.symbol_count == 0 && answer.ending == Ending::Open {
            return Ok(());
        }
        let (channel, has_underlying) = (entry.id_and_channel().1, !style.deleted.is_empty());
        let create_columns = || Columns::new(style, entry.time(0..1).is_some());
        let index = self.objects.iter().position(|object| object.location.channel == channel).unwrap_or_else(|| {
            let (location, columns) = (Location::new(entry), create_columns());
            self.objects.push(UtteranceObject { location, columns, is_open: false, symbol_count: 0, start: 0 });
            self.objects.len() - 1
        });
        let object = &mut self.objects[index];
        let offset = object.symbol_count;
        let mut boundaries = answer.boundaries.iter().copied().map(round_probability);
        let mut boundary_count = 0;
        for word in answer.words {
            let span = [word.start, word.end].map(|position| offset + u64::from(position));
            if !self.writes_each_word && span[0] - object.start >= MAX_OBJECT_SYMBOLS {
                object.columns.boundaries.extend(boundaries.by_ref().take(word.start as usize - boundary_count));
                (object.is_open, boundary_count) = (true, word.start as usize);
                write_json_line(buffer, object)?;
                (object.is_open, object.start, object.columns) = (false, span[0], create_columns());
            }
            let word = WordObject {
                location: &object.location,
                word: entry.spell(word.span(), ""),
                underlying: has_underlying
                    .then(|| entry.spell(word.span(), if word.deleted { &style.deleted } else { "" })),
                span,
                time: entry.time(word.span()).map(|time| [time.start.seconds(), time.end.seconds()]),
                confidence: word.confidence().map(round_probability),
                word_id: style.shows_ids.then(|| word.id()),
                is_new: style.shows_new.then(|| !word.is_known()),
            };
            if self.writes_each_word { write_json_line(buffer, &word)? } else { object.columns.push(word) }
        }
        object.symbol_count += answer.symbol_count as u64;
        if !self.writes_each_word {
            object.columns.boundaries.extend(boundaries);
        }
        if answer.ending == Ending::Utterance {
            let object = self.objects.remove(index);
            if !self.writes_each_word {
                write_json_line(buffer, &object)?;
            }
        }
        Ok(())
    }

    /// Writes the utterances that an error left unfinished.
    pub fn finish(&mut self, buffer: &mut Vec<u8>) -> serde_json::Result<()> {
        self.objects
            .drain(..)
            .filter(|_| !self.writes_each_word)
            .try_for_each(|object| write_json_line(buffer, &object))
    }
}
