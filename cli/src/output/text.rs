//! Words as text: one utterance a line.

use std::collections::VecDeque;

use segue::Word;

use super::{Answer, Style};
use crate::input::{Ending, Entry, PaddedName};

/// Appends a line of short names, if it has up to 64 in up to 256 bytes and the words cover them. No branch depends on
/// the length of a word or of a name.
#[inline(always)]
fn write_short_line(buffer: &mut Vec<u8>, entry: &Entry<'_>, words: &[Word]) -> bool {
    const MAX_SYMBOLS: usize = 64;
    const MAX_BYTES: usize = 256;
    const NAME_BYTES: usize = size_of::<PaddedName>();
    let names = entry.corpus.names().as_padded();
    let Some(names) = names.filter(|_| (1..=MAX_SYMBOLS).contains(&entry.symbols.len())) else { return false };
    let (mut ends, covered) = words
        .iter()
        .fold((0_u64, 0), |(ends, covered), word| (ends | 1 << (word.end - 1), covered + word.end - word.start));
    if covered as usize != entry.symbols.len() {
        return false;
    }
    // The modulus only removes the bounds checks: a longer line is discarded.
    let (mut line, mut length) = ([0; MAX_BYTES + NAME_BYTES], 0);
    for &symbol in entry.symbols {
        let name = &names[usize::from(symbol)];
        line[length % MAX_BYTES..][..NAME_BYTES].copy_from_slice(name);
        (length, ends) = (length + usize::from(name[NAME_BYTES - 1]) + (ends & 1) as usize, ends >> 1);
    }
    if length > MAX_BYTES {
        return false;
    }
    line[length - 1] = b'\n';
    buffer.extend_from_slice(&line[..length]);
    true
}

/// Appends a line of words.
#[inline(always)]
pub fn write_words(buffer: &mut Vec<u8>, entry: &Entry<'_>, words: &[Word], style: &Style) {
    if !(style.is_plain() && entry.has_plain_spelling() && write_short_line(buffer, entry, words)) {
        append_words(buffer, entry, words, style, false);
        buffer.push(b'\n');
    }
}

/// Appends words with a space between them, and one before the first if `follows_text`.
#[inline(never)]
fn append_words(buffer: &mut Vec<u8>, entry: &Entry<'_>, words: &[Word], style: &Style, mut follows_text: bool) {
    let is_plain = style.is_plain() && entry.has_plain_spelling();
    for word in words {
        if std::mem::replace(&mut follows_text, true) {
            buffer.push(b' ');
        }
        if is_plain {
            entry.names(word.span()).for_each(|name| buffer.extend(name.as_bytes()));
        } else {
            buffer.extend(style.spell(entry, word).as_bytes());
        }
    }
}

/// An output line whose utterance has not ended, or that follows such a line.
struct PendingLine {
    channel: String,
    text: Vec<u8>,
    has_text: bool,
    is_complete: bool,
}

/// Joins the answers for the parts of an utterance into its line. The first unfinished line is written as it grows;
/// the lines of a recording's other channels wait for it.
#[derive(Default)]
pub(super) struct TextWriter {
    lines: VecDeque<PendingLine>,
}

impl TextWriter {
    #[inline(always)]
    pub fn write(&mut self, buffer: &mut Vec<u8>, entry: &Entry<'_>, answer: &Answer<'_>, style: &Style) {
        if self.lines.is_empty() && answer.ending == Ending::Utterance && entry.id_and_channel().0.is_empty() {
            write_words(buffer, entry, answer.words, style);
        } else if !answer.words.is_empty() || answer.ending != Ending::Open {
            self.write_part(buffer, entry, answer, style);
        }
    }

    fn write_part(&mut self, buffer: &mut Vec<u8>, entry: &Entry<'_>, answer: &Answer<'_>, style: &Style) {
        let (id, channel) = entry.id_and_channel();
        let line = match self.lines.iter_mut().find(|line| !line.is_complete && line.channel == channel) {
            Some(line) => line,
            None => self.lines.push_back_mut(PendingLine {
                channel: channel.to_owned(),
                text: id.into(),
                has_text: !id.is_empty(),
                is_complete: false,
            }),
        };
        append_words(&mut line.text, entry, answer.words, style, line.has_text);
        line.has_text |= !answer.words.is_empty();
        line.is_complete = answer.ending == Ending::Utterance;
        self.drain_lines(buffer);
    }

    fn drain_lines(&mut self, buffer: &mut Vec<u8>) {
        while let Some(line) = self.lines.front_mut() {
            buffer.append(&mut line.text);
            if !line.is_complete {
                break;
            }
            buffer.push(b'\n');
            self.lines.pop_front();
        }
    }

    /// Ends the lines that an error left unfinished.
    pub fn finish(&mut self, buffer: &mut Vec<u8>) {
        self.lines.iter_mut().for_each(|line| line.is_complete = true);
        self.drain_lines(buffer);
    }
}
