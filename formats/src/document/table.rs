//! One column of a CSV or TSV file, as spreadsheets save them.

use anyhow::{Context, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord};

use super::{Utterance, list_names};
use crate::text::{format_excerpt, to_nfc};

/// The header is among this many first rows that are not blank.
const MAX_HEADER_ROW: usize = 30;

#[derive(Clone, Copy)]
struct Dialect {
    delimiter: u8,
    has_quoting: bool,
}

struct Row {
    line: u64,
    cells: StringRecord,
}

impl Row {
    fn iter_cells(&self) -> impl Iterator<Item = &str> {
        // A space before a quoted cell makes the CSV reader keep the quotes.
        self.cells.iter().map(|cell| {
            let unquoted = cell.strip_prefix(" \"").and_then(|cell| cell.trim_end().strip_suffix('"'));
            unquoted.unwrap_or(cell).trim()
        })
    }

    fn count_filled_cells(&self) -> usize {
        self.iter_cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The indices of the cells equal to `name`, or else of those equal but for letter case.
    fn find_cells(&self, name: &str) -> Vec<usize> {
        let find = |normalize: fn(&str) -> String| -> Vec<usize> {
            let name = normalize(name);
            (0..).zip(self.iter_cells()).filter(|(_, cell)| normalize(cell) == name).map(|(index, _)| index).collect()
        };
        Some(find(|cell| to_nfc(cell).into()))
            .filter(|indices| !indices.is_empty())
            .unwrap_or_else(|| find(|cell| to_nfc(cell).to_lowercase()))
    }
}

impl Dialect {
    /// The rows that are not blank. `source` has `\n` line ends.
    fn iter_rows(self, source: &str) -> impl Iterator<Item = Result<Row>> {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.delimiter).quoting(self.has_quoting);
        let (mut reader, mut next_line) = (builder.from_reader(source.as_bytes()), 1);
        let count_lines = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64;
        let rows = std::iter::from_fn(move || {
            let (mut cells, start) = (StringRecord::new(), reader.position().byte() as usize);
            match reader.read_record(&mut cells) {
                Ok(false) => return None,
                Ok(true) => {}
                Err(error) => return Some(Err(error.into())),
            }
            let consumed = source.get(start..reader.position().byte() as usize).unwrap_or_default();
            let row_text = consumed.trim_start_matches('\n');
            let line = next_line + (consumed.len() - row_text.len()) as u64;
            next_line += count_lines(consumed);
            Some(match self.is_well_quoted(row_text, &cells) {
                true => Ok(Row { line, cells }),
                false => {
                    Err(anyhow::anyhow!("line {line}: a cell starts with a quotation mark but does not end with one"))
                }
            })
        });
        rows.filter(|row| !row.as_ref().is_ok_and(|row| row.count_filled_cells() == 0))
    }

    /// The CSV reader accepts any quoting, and would take the rest of the file for one cell after a stray mark.
    fn is_well_quoted(self, row_text: &str, cells: &StringRecord) -> bool {
        let remainder = cells.iter().try_fold(row_text, |rest, cell| {
            let rest = match self.has_quoting && rest.starts_with('"') {
                true => rest.strip_prefix(&format!("\"{}\"", cell.replace('"', "\"\"")))?,
                false => rest.strip_prefix(cell)?,
            };
            let rest = rest.trim_start_matches(' ');
            Some(rest.strip_prefix(char::from(self.delimiter)).unwrap_or(rest))
        });
        remainder.is_some()
    }

    fn read_first_rows(self, source: &str) -> Vec<Row> {
        self.iter_rows(source).take(MAX_HEADER_ROW).map_while(Result::ok).collect()
    }
}

/// Reads one utterance for each row below the header. A `column` that is a number and not a header's name counts from
/// 1, in a file with no header.
pub(super) fn read_utterances(
    source: &str,
    is_tsv: bool,
    column: Option<&str>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Utterance>> {
    let dialects = list_dialects(source, is_tsv);
    let samples: Vec<_> = dialects.iter().map(|&dialect| (dialect, dialect.read_first_rows(source))).collect();
    let Some((likely_dialect, rows)) = samples.iter().rev().max_by_key(|(_, rows)| find_common_width(rows).1) else {
        return Ok(Vec::new());
    };
    let width = find_common_width(rows).0;
    let is_likely_header = |row: &&Row| row.cells.len() == width && row.count_filled_cells() >= width.min(2);
    let Some(likely_header) = rows.iter().find(is_likely_header).or(rows.first()) else {
        return likely_dialect.iter_rows(source).next().transpose().map(|_| Vec::new());
    };
    let list_columns = || list_names(likely_header.iter_cells().filter(|cell| !cell.is_empty()));
    let (dialect, header, index) = match column.map(str::trim) {
        Some(name) => match (find_header(&samples, name), name.parse::<usize>()) {
            (Some((dialect, header)), Err(_)) => {
                let indices = header.find_cells(name);
                ensure!(indices.len() == 1, "line {}: {} columns are named \"{name}\"", header.line, indices.len());
                (dialect, Some(header), indices[0])
            }
            (_, Ok(number)) if (1..=width).contains(&number) => (*likely_dialect, None, number - 1),
            _ => bail!("no column is named \"{name}\"; the columns are {}", list_columns()),
        },
        None => {
            // A first row of three or more fields is a title or an utterance, not a column's name.
            let name = likely_header.iter_cells().next().unwrap_or_default();
            ensure!(width == 1, "choose a column with --column; the columns are {}", list_columns());
            ensure!(
                name.split_whitespace().count() < 3,
                "line {}: \"{}\" is not a header; pass --column with the header's name, or --column 1 if there is none",
                likely_header.line,
                format_excerpt(name)
            );
            warnings.push(format!("read \"{}\" as the header; pass --column 1 if there is none", format_excerpt(name)));
            (*likely_dialect, Some(likely_header), 0)
        }
    };
    let (header_line, width) = header.map_or((0, width), |header| (header.line, header.cells.len()));
    let mut utterances = Vec::new();
    for row in dialect.iter_rows(source) {
        let row = row?;
        // Files that were concatenated repeat their header.
        if row.line <= header_line || header.is_some_and(|header| header.iter_cells().eq(row.iter_cells())) {
            continue;
        }
        ensure!(
            row.iter_cells().skip(width).all(str::is_empty),
            "line {}: the row has {} cells but the table has {width} columns; quote each cell that contains {:?}",
            row.line,
            row.cells.len(),
            char::from(dialect.delimiter)
        );
        let cell = row.iter_cells().nth(index).or((index + 1 == width && row.cells.len() == index).then_some(""));
        let cell = cell.with_context(|| format!("line {}: the row ends before column {}", row.line, index + 1))?;
        utterances.push(Utterance::from_text(row.line, cell));
    }
    ensure!(
        utterances.is_empty() || utterances.iter().any(|utterance| !utterance.text.is_empty()),
        "column {} has no text",
        index + 1
    );
    Ok(utterances)
}

/// The dialects to try, likeliest first. Hand-made TSV has no quoting, and X-SAMPA marks stress with `"`.
fn list_dialects(source: &str, is_tsv: bool) -> Vec<Dialect> {
    let delimiters = if is_tsv { *b"\t,;|" } else { *b",;\t|" };
    let create_dialect = |delimiter| {
        let quoted = Dialect { delimiter, has_quoting: true };
        let has_quoting =
            delimiter != b'\t' || !source.contains('\t') && !is_tsv || quoted.iter_rows(source).all(|row| row.is_ok());
        Dialect { delimiter, has_quoting }
    };
    delimiters.map(create_dialect).into()
}

/// The number of cells that most rows have, and the number of those rows. A width of 1 has a count of 0.
fn find_common_width(rows: &[Row]) -> (usize, usize) {
    let count_rows = |width: usize| rows.iter().filter(|row| row.cells.len() == width).count();
    // `;` also starts the tags of tagged gold.
    let is_tagged = |row: &Row| row.cells.iter().any(|cell| cell.starts_with("eword"));
    let widths = rows.iter().filter(|row| !is_tagged(row)).map(|row| row.cells.len()).filter(|&width| width > 1);
    let common = widths.map(|width| (width, count_rows(width))).max_by_key(|&(width, count)| (count, width));
    common.filter(|&(_, count)| 2 * count >= rows.len().min(4)).unwrap_or((1, 0))
}

/// The first row that has a cell `name`. A row with no other cell may be a title, so it is the last choice.
fn find_header<'s>(samples: &'s [(Dialect, Vec<Row>)], name: &str) -> Option<(Dialect, &'s Row)> {
    let rows = samples.iter().flat_map(|(dialect, rows)| rows.iter().map(move |row| (*dialect, row)));
    let candidates = rows.filter(|(_, row)| !row.find_cells(name).is_empty());
    candidates.min_by_key(|(_, row)| (row.count_filled_cells() == 1, row.line, row.cells.len() == 1))
}
