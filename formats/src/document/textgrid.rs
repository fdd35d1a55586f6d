//! Praat's TextGrid text files.
//!
//! Praat reads only the free-standing numbers, strings and flags of a file, and skips all else, so one parser serves the
//! long form and the short form.

use std::fmt::Write;
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use super::tiers::{Annotation, LineIndex, Origin, Tier, Tiers, splice};
use super::{MAX_TIERS, Word, normalize_label};
use crate::text::format_excerpt;
use crate::time::{Interval, Time};

/// What is needed to append tiers to a file.
pub(super) struct Layout {
    tier_count: usize,
    tier_count_span: Range<usize>,
    /// The grid's start and end, as the file spells them.
    extent: [String; 2],
    is_long_form: bool,
}

struct Scanner<'s> {
    source: &'s str,
    offset: usize,
    lines: LineIndex,
    /// The last value that was read.
    span: Range<usize>,
}

impl<'s> Scanner<'s> {
    fn get_line(&self) -> u64 {
        self.lines.find_line(self.span.start)
    }

    /// The next number, flag, or string with its quotation marks.
    fn next_value(&mut self) -> Result<Option<&'s str>> {
        loop {
            let rest = self.source[self.offset..].trim_start_matches(|next: char| next.is_whitespace() || next == '=');
            let start = self.source.len() - rest.len();
            let find_end = |is_end: fn(char) -> bool| rest.find(is_end).unwrap_or(rest.len());
            let (length, is_value) = match rest.as_bytes() {
                [] => return Ok(None),
                [b'!', ..] => (find_end(|next| next == '\n' || next == '\r'), false),
                [b'[', ..] => (find_end(|next| matches!(next, ']' | '\n' | '\r')), false),
                [b'"', ..] => {
                    let line = self.lines.find_line(start);
                    (measure_string(rest).with_context(|| format!("line {line}: a string is not closed"))?, true)
                }
                [b'0'..=b'9' | b'-' | b'+' | b'.' | b'<', ..] => (find_end(char::is_whitespace), true),
                _ => (find_end(|next| next.is_whitespace() || next == '=' || next == '['), false),
            };
            self.offset = start + length;
            if is_value {
                self.span = start..self.offset;
                return Ok(Some(&rest[..length]));
            }
        }
    }

    fn read_value<T>(&mut self, expected: &str, parse: impl FnOnce(&'s str) -> Option<T>) -> Result<T> {
        let value = self.next_value()?;
        let value = value.with_context(|| format!("line {}: the file ends before {expected}", self.get_line()))?;
        parse(value)
            .with_context(|| format!("line {}: expected {expected}, found {}", self.get_line(), format_excerpt(value)))
    }

    fn read_string(&mut self, expected: &str) -> Result<String> {
        self.read_value(expected, |value| Some(value.strip_prefix('"')?.strip_suffix('"')?.replace("\"\"", "\"")))
    }

    /// The seconds, and their spelling.
    fn read_time(&mut self, expected: &str) -> Result<(f64, &'s str)> {
        self.read_value(expected, |value| {
            Some((value.parse::<f64>().ok().filter(|seconds| seconds.abs() < 1e9)?, value))
        })
    }
}

/// The byte length of the string that starts `text`, in which `""` is one quotation mark.
fn measure_string(text: &str) -> Option<usize> {
    let mut length = 0;
    while text[length..].starts_with('"') {
        length += text[length + 1..].find('"')? + 2;
    }
    Some(length)
}

/// Reads the tiers. A point tier's annotations have no duration.
pub(super) fn parse(source: &str) -> Result<(Tiers, Layout)> {
    let mut scanner = Scanner { source, offset: 0, lines: LineIndex::new(source), span: 0..0 };
    scanner.read_value("the file type \"ooTextFile\"", |value| value.starts_with("\"ooTextFile").then_some(()))?;
    scanner.read_value("the object class \"TextGrid\"", |value| (value == "\"TextGrid\"").then_some(()))?;
    let header_end = scanner.offset;
    let (grid_start, start_text) = scanner.read_time("the start time")?;
    let is_long_form = source[header_end..scanner.offset].contains("xmin");
    let extent = [start_text, scanner.read_time("the end time")?.1].map(String::from);
    scanner.read_value("the flag <exists>", |value| (value == "<exists>").then_some(()))?;
    let tier_count: usize = scanner.read_value("the number of tiers", |value| value.parse().ok())?;
    ensure!(tier_count <= MAX_TIERS, "line {}: {tier_count} tiers exceed the limit of {MAX_TIERS}", scanner.get_line());
    let layout = Layout { tier_count, tier_count_span: scanner.span.clone(), extent, is_long_form };
    let tiers = (0..tier_count).map(|_| parse_tier(&mut scanner, grid_start.min(0.0))).collect::<Result<_>>()?;
    if let Some(value) = scanner.next_value()? {
        bail!(
            "line {}: {} follows the last interval; a `size` above it is too small",
            scanner.get_line(),
            format_excerpt(value)
        );
    }
    Ok((Tiers(tiers), layout))
}

/// Times count from `origin`, because a grid may start before 0.
fn parse_tier(scanner: &mut Scanner<'_>, origin: f64) -> Result<Tier> {
    let is_interval_tier = scanner.read_value("the class \"IntervalTier\" or \"TextTier\"", |value| match value {
        "\"IntervalTier\"" => Some(true),
        "\"TextTier\"" => Some(false),
        _ => None,
    })?;
    let mut tier = Tier { name: scanner.read_string("the tier's name")?, ..Tier::default() };
    scanner.read_time("the tier's start time")?;
    scanner.read_time("the tier's end time")?;
    for _ in 0..scanner.read_value("the number of intervals", |value| value.parse::<u64>().ok())? {
        let start = scanner.read_time("a start time")?;
        let end = if is_interval_tier { scanner.read_time("an end time")? } else { start };
        ensure!(
            start.0 <= end.0,
            "line {}: the end time {} is before the start time {}",
            scanner.get_line(),
            end.1,
            start.1
        );
        let label = normalize_label(&scanner.read_string("a quoted label")?);
        let to_time = |seconds: f64| Time(((seconds - origin) * Time::SECOND as f64).round() as u64);
        let time = Some(Interval { start: to_time(start.0), end: to_time(end.0) });
        let (line, key, end_key) = (scanner.get_line(), start.1.into(), end.1.into());
        tier.annotations.push(Annotation { line, label, time, parent: None, key, end_key });
    }
    tier.annotations.sort_by_key(|annotation| annotation.time.map(|time| time.start));
    Ok(tier)
}

/// One interval of a tier to write. The times are spelled already.
pub struct LabelledInterval {
    /// The start in seconds.
    pub start: String,
    /// The end in seconds.
    pub end: String,
    /// The label, which may be empty.
    pub label: String,
}

/// Appends an interval tier that spans `extent`, as item `number` of a grid.
pub fn write_tier(
    text: &mut impl Write,
    number: usize,
    name: &str,
    extent: &[String; 2],
    intervals: &[LabelledInterval],
    is_long_form: bool,
) -> std::fmt::Result {
    let quote = |label: &str| format!("\"{}\"", label.replace('"', "\"\""));
    let mut write_line = |depth: usize, key: &str, value: &str| match (is_long_form, value) {
        (true, "") => writeln!(text, "{:1$}{key}", "", 4 * depth),
        (true, _) => writeln!(text, "{:1$}{key} = {value}", "", 4 * depth),
        (false, "") => Ok(()),
        (false, _) => writeln!(text, "{value}"),
    };
    write_line(1, &format!("item [{number}]:"), "")?;
    write_line(2, "class", "\"IntervalTier\"")?;
    write_line(2, "name", &quote(name))?;
    write_line(2, "xmin", &extent[0])?;
    write_line(2, "xmax", &extent[1])?;
    write_line(2, "intervals: size", &intervals.len().to_string())?;
    for (number, interval) in (1..).zip(intervals) {
        write_line(2, &format!("intervals [{number}]:"), "")?;
        write_line(3, "xmin", &interval.start)?;
        write_line(3, "xmax", &interval.end)?;
        write_line(3, "text", &quote(&interval.label))?;
    }
    Ok(())
}

/// The file with a word tier appended for each source tier. A tier of symbols gets an interval for each word, and a
/// tier of utterances an interval for each utterance.
pub(super) fn append_word_tiers(
    source: &str,
    (tiers, layout): (&Tiers, &Layout),
    answers: &[(&Origin, &[Word])],
    has_symbol_labels: bool,
) -> Result<String> {
    let (mut appended, mut tier_count) =
        (String::from(if source.ends_with(['\n', '\r']) { "" } else { "\n" }), layout.tier_count);
    for answers in answers.chunk_by(|left, right| left.0.tier == right.0.tier) {
        let mut spans: Vec<(&Annotation, &Annotation, String)> = Vec::new();
        for (origin, words) in answers {
            let annotations: Vec<_> = tiers.iter_origin(origin).collect();
            if has_symbol_labels {
                let ends = |word: &Word| {
                    Some((*annotations.get(word.span.start)?, *annotations.get(word.span.end.checked_sub(1)?)?))
                };
                spans.extend(
                    words.iter().filter_map(|word| ends(word).map(|(first, last)| (first, last, word.text.clone()))),
                );
            } else {
                let texts: Vec<_> = words.iter().map(|word| &*word.text).collect();
                spans.extend(annotations.first().map(|&annotation| (annotation, annotation, texts.join(" "))));
            }
        }
        tier_count += 1;
        let (name, intervals) = (tiers.create_word_tier_name(answers[0].0.tier)?, fill_gaps(spans, &layout.extent)?);
        write_tier(&mut appended, tier_count, &name, &layout.extent, &intervals, layout.is_long_form)?;
    }
    Ok(splice(
        source,
        vec![(layout.tier_count_span.clone(), tier_count.to_string()), (source.len()..source.len(), appended)],
    ))
}

/// Praat requires a tier's intervals to cover it without gaps or overlaps.
fn fill_gaps(
    spans: Vec<(&Annotation, &Annotation, String)>,
    [grid_start, grid_end]: &[String; 2],
) -> Result<Vec<LabelledInterval>> {
    let is_before = |earlier: &str, later: &str| earlier.parse::<f64>().ok() < later.parse().ok();
    let (mut intervals, mut end) = (Vec::new(), grid_start);
    for (first, last, label) in spans {
        if is_before(end, &first.key) {
            intervals.push(LabelledInterval { start: end.clone(), end: first.key.clone(), label: String::new() });
            end = &first.key;
        }
        ensure!(
            is_before(end, &last.end_key),
            "line {}: the word \"{}\" has no duration, so it cannot be an interval; use --format text",
            first.line,
            format_excerpt(&label)
        );
        intervals.push(LabelledInterval { start: end.clone(), end: last.end_key.clone(), label });
        end = &last.end_key;
    }
    if is_before(end, grid_end) {
        intervals.push(LabelledInterval { start: end.clone(), end: grid_end.clone(), label: String::new() });
    }
    Ok(intervals)
}
