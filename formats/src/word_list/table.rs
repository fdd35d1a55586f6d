//! Word lists in columns, as `segue lexicon` and spreadsheets write them.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};

use super::row::{Line, Row, count_letters, is_nearly_all, parse_count};
use crate::text::format_excerpt;

const SYMBOL_COLUMNS: [&str; 4] = ["symbols", "phones", "pronunciation", "transcription"];
const WORD_COLUMNS: [&str; 6] = ["word", "words", "lexeme", "headword", "lemma", "form"];
/// Columns that are not read, and whose names show that a row is a header.
const GLOSS_COLUMNS: [&str; 6] = ["gloss", "translation", "definition", "meaning", "english", "pos"];
const COUNT_COLUMNS: [&str; 4] = ["count", "counts", "frequency", "freq"];
/// A title and metadata may precede the header.
const MAX_TITLE_LINES: usize = 8;

struct Record {
    line: u64,
    fields: Vec<String>,
}

impl Record {
    fn get(&self, column: usize) -> &str {
        self.fields.get(column).map_or("", String::as_str)
    }

    fn find_column(&self, names: &[&str]) -> Option<usize> {
        self.fields.iter().position(|field| names.iter().any(|name| name.eq_ignore_ascii_case(field)))
    }
}

struct Columns {
    symbols: usize,
    count: Option<usize>,
    /// Whether another column has the word.
    is_pronunciation: bool,
}

/// The rows of `lines`, or `None` if they are not a table.
pub fn parse_table(lines: &[Line<'_>]) -> Result<Option<Vec<Row<'static>>>> {
    let body = &lines[MAX_TITLE_LINES.min(lines.len() / 2)..];
    let is_delimiter =
        |&byte: &u8| is_nearly_all(body.iter().filter(|(_, line)| line.contains(char::from(byte))).count(), body.len());
    let Some(delimiter) = (*b"\t,;").into_iter().find(is_delimiter).filter(|_| !body.is_empty()) else {
        return Ok(None);
    };
    let mut records = split_fields(lines, delimiter)?;
    let columns = match remove_header(&mut records) {
        Some(columns) => columns,
        None if let Some(columns) = infer_columns(&records) => check_phones(&records, &columns).map(|()| columns)?,
        None => return Ok(None),
    };
    records.pop_if(|record| {
        record.find_column(&["total"]).is_some() && columns.count.is_some() && !columns.is_pronunciation
    });
    let parse_row = |record: &Record| {
        let count = columns.count.map_or(Some(1.0), |column| parse_count(record.get(column)));
        let text = Some(record.get(columns.symbols)).filter(|text| !text.is_empty());
        let (text, count) = text.zip(count).with_context(|| {
            let expected = if columns.count.is_some() { "symbols and a count" } else { "symbols" };
            format!(
                "line {}: expected {expected} in columns, found \"{}\"",
                record.line,
                format_excerpt(&record.fields.join(" | "))
            )
        })?;
        Ok(Row { line: record.line, text: text.to_owned().into(), count, is_pronunciation: columns.is_pronunciation })
    };
    records.iter().map(parse_row).collect::<Result<_>>().map(Some)
}

fn split_fields(lines: &[Line<'_>], delimiter: u8) -> Result<Vec<Record>> {
    let text: String = lines.iter().flat_map(|(_, line)| [line, "\n"]).collect();
    let mut builder = csv::ReaderBuilder::new();
    // `"` can be a symbol, and `segue lexicon` does not quote it.
    builder.delimiter(delimiter).quoting(delimiter != b'\t').has_headers(false).flexible(true);
    let mut records = Vec::new();
    for record in builder.from_reader(text.as_bytes()).records() {
        let record = record?;
        let index = record.position().map_or(0, |position| position.line() as usize - 1);
        let fields: Vec<String> = record.iter().map(|field| field.trim().to_owned()).collect();
        // Blank rows, and rules such as `---,---`.
        if fields.iter().any(|field| !field.trim_matches(['-', '=']).is_empty()) {
            records.push(Record { line: lines.get(index).map_or(0, |line| line.0), fields });
        }
    }
    Ok(records)
}

fn remove_header(records: &mut Vec<Record>) -> Option<Columns> {
    let read_header = |(index, record): (usize, &Record)| {
        let [symbols, word, count] =
            [&SYMBOL_COLUMNS[..], &WORD_COLUMNS, &COUNT_COLUMNS].map(|names| record.find_column(names));
        let columns = Columns { symbols: symbols.or(word)?, count, is_pronunciation: symbols.is_some() };
        // A dictionary has an entry for `word`.
        (count.is_some() || symbols.is_some() || record.find_column(&GLOSS_COLUMNS).is_some())
            .then_some((index, columns))
    };
    let (index, columns) = records.iter().enumerate().take(MAX_TITLE_LINES).find_map(read_header)?;
    records.drain(..=index);
    Some(columns)
}

/// Refuses an inferred column of pronunciations whose fields are mostly words, as glosses are.
fn check_phones(records: &[Record], columns: &Columns) -> Result<()> {
    let fields = records.iter().flat_map(|record| record.get(columns.symbols).split_whitespace());
    let lengths: Vec<_> = fields.map(count_letters).filter(|&length| length > 0).collect();
    ensure!(
        !columns.is_pronunciation || 2 * lengths.iter().filter(|&&length| length > 3).count() <= lengths.len(),
        "column {} could have pronunciations or glosses; add a header that names the column to read `symbols`",
        columns.symbols + 1
    );
    Ok(())
}

fn infer_columns(records: &[Record]) -> Option<Columns> {
    let holds = |predicate: &dyn Fn(&Record) -> bool| {
        is_nearly_all(records.iter().filter(|record| predicate(record)).count(), records.len())
    };
    let width = records.last()?.fields.len();
    let is_filled = |&column: &usize| holds(&|record| !record.get(column).is_empty());
    let (numeric, textual): (Vec<_>, Vec<_>) =
        (0..width).filter(is_filled).partition(|&column| holds(&|record| parse_count(record.get(column)).is_some()));
    if !holds(&|record| record.fields.len() == width) || textual.len() > 2 {
        return None;
    }
    // Not a probability, as in lexiconp.txt, and not the number of the row.
    let is_count = |&column: &usize| {
        let is_row_number =
            (1..).zip(records).all(|(number, record)| parse_count(record.get(column)) == Some(number.into()));
        !records.iter().any(|record| record.get(column).contains('.')) && (numeric.len() == 1 || !is_row_number)
    };
    // Symbols repeat, and headwords do not.
    let count_repeats = |&column: &usize| {
        let fields = records.iter().flat_map(|record| record.get(column).split_whitespace());
        let count = fields.clone().count();
        if count > records.len() { count - fields.collect::<HashSet<_>>().len() + 1 } else { 0 }
    };
    Some(Columns {
        symbols: textual.iter().copied().max_by_key(count_repeats)?,
        count: numeric.iter().copied().rfind(is_count),
        is_pronunciation: textual.len() > 1,
    })
}
