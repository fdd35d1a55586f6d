//! Detects the format of a word list, and finds the symbols and the count in each line.

use std::collections::HashSet;

use anyhow::{Context, Result, bail};
use segue::notation::{is_arpabet, is_arpabet_vowel, is_integer, is_pause_name, join_symbols, strip_position};

use super::WordListFormat;
use super::row::{Line, Row, count_letters, is_nearly_all, parse_count};
use super::table::parse_table;
use crate::symbols::split_characters;
use crate::text::{format_excerpt, split_id};

const FORMAT_HINT: &str = "pass --known-words-format symbols, tsv or dict";

pub fn parse_rows(text: &str, format: Option<WordListFormat>, is_unspaced: bool) -> Result<Vec<Row<'_>>> {
    // `#` can be a symbol, so it starts a comment only before a word.
    let is_comment =
        |line: &str| line.starts_with(";;;") || (split_id(line).0.trim_matches('#').is_empty() && is_prose(line));
    let mut lines: Vec<Line<'_>> =
        (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty() && !is_comment(line)).collect();
    if format.is_none_or(|format| format == WordListFormat::Tsv)
        && let Some(rows) = parse_table(&lines)?
    {
        return Ok(rows);
    }
    lines.iter_mut().for_each(|(_, line)| *line = line.trim());
    let format = format.map_or_else(|| detect_format(&lines, is_unspaced), Ok)?;
    let count_fits = |is_count_first| lines.iter().filter_map(|(_, line)| split_count(line, is_count_first)).count();
    let is_count_first = format == WordListFormat::Tsv && count_fits(true) > count_fits(false);
    let parse_row = |(line, text)| {
        let (row, expected) = match format {
            WordListFormat::Symbols => (Some((text, 1.0)), "symbols"),
            WordListFormat::Tsv => (split_count(text, is_count_first), "a word and a count"),
            WordListFormat::Dict => {
                (Some((get_pronunciation(text), 1.0)).filter(|row| !row.0.is_empty()), "a headword and its phones")
            }
        };
        let (text, count) =
            row.with_context(|| format!("line {line}: expected {expected}, found \"{}\"", format_excerpt(text)))?;
        Ok(Row { line, text: text.into(), count, is_pronunciation: format == WordListFormat::Dict })
    };
    lines.iter().copied().map(parse_row).collect()
}

/// Whether `name` is in a script in which one character can be a headword.
fn is_logographic(name: &str) -> bool {
    name.starts_with(|character| character >= '\u{2E80}')
}

fn is_prose(text: &str) -> bool {
    text.split_whitespace().skip(1).any(|field| count_letters(field) > 3) && !text.contains('\t')
}

/// The word and the count of a line that has white space between them.
fn split_count(line: &str, is_count_first: bool) -> Option<(&str, f64)> {
    let (word, count) = match is_count_first {
        true => line.split_once(char::is_whitespace).map(|(count, word)| (word, count))?,
        false => line.rsplit_once(char::is_whitespace)?,
    };
    Some((word.trim(), parse_count(count)?))
}

/// A dictionary line without its headword, the probabilities of lexiconp.txt and MFA, and CMUdict's comment.
fn get_pronunciation(line: &str) -> &str {
    // A headword before a tab may have spaces.
    let mut rest = line.split_once('\t').unwrap_or_else(|| split_id(line)).1.trim_start();
    loop {
        let (field, after) = split_id(rest);
        let is_probability = field.contains('.') || !is_integer(split_id(after).0) && field == "1" && is_word(after);
        if after.is_empty() || !is_probability || parse_count(field).is_none() {
            break;
        }
        rest = after.trim_start();
    }
    match rest.split_once(" #") {
        Some((phones, _)) if is_word(phones) => phones,
        _ => rest,
    }
}

/// Whether `phones` is ARPAbet with a vowel. Other notations can have `#` and `1` as phones.
fn is_word(phones: &str) -> bool {
    let phones = phones.split_whitespace().map(strip_position);
    phones.clone().all(is_arpabet) && phones.clone().any(is_arpabet_vowel)
}

fn detect_format(lines: &[Line<'_>], is_unspaced: bool) -> Result<WordListFormat> {
    let Some(&(first_number, first_line)) = lines.first() else { return Ok(WordListFormat::Symbols) };
    let describe = |question: &str| {
        format!("line {first_number}: in \"{}\", {question}; {FORMAT_HINT}", format_excerpt(first_line))
    };
    let count_lines = |predicate: &dyn Fn(&str) -> bool| lines.iter().filter(|(_, line)| predicate(line)).count();
    let is_nearly_all = |count| is_nearly_all(count, lines.len());
    let is_all_integers = is_nearly_all(count_lines(&|line| line.split_whitespace().all(is_integer)));
    let has_integer_phones = is_nearly_all(count_lines(&|line| {
        let mut phones = line.split_whitespace().skip(1);
        phones.all(is_integer)
    })) && lines.iter().any(|(_, line)| line.split_whitespace().nth(2).is_some());
    for is_count_first in [false, true] {
        let rows: Vec<_> = lines.iter().filter_map(|(_, line)| split_count(line, is_count_first)).collect();
        if !is_nearly_all(rows.len()) || is_all_integers || has_integer_phones {
            continue;
        }
        // Tones are small numbers, and may be symbols of their own.
        if !is_unspaced && rows.iter().all(|&(word, count)| count < 10.0 && word.contains(' ') && !is_word(word)) {
            bail!(describe("the number could be a count or a symbol"));
        }
        return Ok(WordListFormat::Tsv);
    }

    let entries: Vec<_> = lines.iter().map(|(_, line)| (split_id(line).0, get_pronunciation(line))).collect();
    if !is_nearly_all(entries.iter().filter(|(_, phones)| !phones.is_empty()).count()) {
        return Ok(WordListFormat::Symbols);
    }
    let phones: HashSet<&str> = entries.iter().flat_map(|(_, phones)| phones.split_whitespace()).collect();
    if is_unspaced {
        let is_split = phones.iter().all(|phone| split_characters(phone).count() == 1);
        let has_long_headword = entries.iter().any(|(head, _)| split_characters(head).count() > 1);
        return match is_split && has_long_headword {
            true => Ok(WordListFormat::Dict),
            false => bail!(describe("the spaces could separate words, or a headword from its symbols")),
        };
    }
    let uses_arpabet = phones.iter().any(|phone| is_arpabet_vowel(strip_position(phone)))
        && 10 * phones.iter().filter(|phone| is_arpabet(strip_position(phone))).count()
            >= 8 * phones.iter().filter(|phone| !is_pause_name(phone)).count();
    let max_letter_count = phones.iter().map(|phone| count_letters(phone)).max().unwrap_or(0);
    let is_symbol = |head: &str| {
        phones.contains(head) || (uses_arpabet && is_arpabet(head)) || (is_all_integers && is_integer(head))
    };
    let unknown: Vec<_> = entries.iter().filter(|(head, _)| !is_symbol(head)).collect();
    let is_headword = |(head, rest): &&&(&str, &str)| {
        uses_arpabet
            || count_letters(head) > max_letter_count.max(2)
            || (rest.contains(' ') && *head == String::from_iter(join_symbols(rest.split_whitespace())))
    };
    let headword_count = unknown.iter().filter(is_headword).count();
    let distinct_count = unknown.iter().map(|(head, _)| head).collect::<HashSet<_>>().len();
    let are_few_letters = |head: &str| count_letters(head) <= 1 && split_characters(head).count() <= 2;
    if 2 * headword_count > entries.len() || (is_nearly_all(unknown.len()) && distinct_count > 2 * phones.len().max(10))
    {
        Ok(WordListFormat::Dict)
    } else if (3 * unknown.len() <= entries.len() && 10 * headword_count <= entries.len())
        || unknown.iter().all(|(head, _)| {
            are_few_letters(head) && phones.iter().any(|phone| is_logographic(phone) == is_logographic(head))
        })
    {
        Ok(WordListFormat::Symbols)
    } else {
        bail!(describe("the first field could be a headword or a symbol"))
    }
}
