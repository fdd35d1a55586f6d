//! Showing the posterior over one utterance's segmentations.

use std::io::{self, Write};
use std::ops::Range;

use segue::Posterior;
use serde::Serialize;

use crate::input::Entry;
use crate::output::{Location, write_json_line};

const BAR_WIDTH: usize = 20;
/// Boundaries that would be shown as 0.00 are left out.
const MIN_SHOWN_PROBABILITY: f64 = 0.005;
/// How many symbols are shown on each side of a boundary.
const CONTEXT_SYMBOLS: usize = 6;

fn spell_words(entry: &Entry<'_>, spans: &[Range<usize>]) -> Vec<String> {
    spans.iter().map(|span| entry.spell(span.clone(), "")).collect()
}

fn draw_bar(probability: f64) -> String {
    let filled = (probability * BAR_WIDTH as f64).round() as usize;
    (0..BAR_WIDTH).map(|cell| if cell < filled { '█' } else { '·' }).collect()
}

/// Symbols come last on each row, so that their widths on screen cannot misalign the columns.
pub fn draw_posterior(
    out: &mut impl Write,
    entry: &Entry<'_>,
    posterior: &Posterior,
    gammas: &[f64],
) -> io::Result<()> {
    let length = entry.symbols.len();
    let heading: Vec<_> =
        [entry.id_and_channel().0].into_iter().filter(|id| !id.is_empty()).chain(entry.names(0..length)).collect();
    writeln!(out, "{}\n\nBest segmentations (entropy {:.2} bits)", heading.join(" "), posterior.entropy)?;
    for alternative in &posterior.best {
        let probability = alternative.probability;
        writeln!(
            out,
            "  {probability:.4} {}  {}",
            draw_bar(probability),
            spell_words(entry, &alternative.words).join(" ")
        )?;
    }
    writeln!(out, "\nBoundaries")?;
    let likely = posterior
        .boundaries
        .iter()
        .enumerate()
        .skip(1)
        .filter(|&(_, &probability)| probability >= MIN_SHOWN_PROBABILITY);
    if likely.clone().next().is_none() {
        writeln!(out, "  none above {MIN_SHOWN_PROBABILITY}")?;
    }
    for (position, &probability) in likely {
        let (start, end) = (position.saturating_sub(CONTEXT_SYMBOLS), length.min(position + CONTEXT_SYMBOLS));
        let (before, after) = ((start > 0).then_some("…"), (end < length).then_some("…"));
        let parts = before
            .into_iter()
            .chain(entry.names(start..position))
            .chain([" | "])
            .chain(entry.names(position..end))
            .chain(after);
        writeln!(out, "  {probability:.4} {}  {}", draw_bar(probability), parts.collect::<String>())?;
    }
    writeln!(out, "\nCertain words")?;
    for &gamma in gammas {
        let (mut parts, mut end) = (Vec::new(), 0);
        for span in posterior.certain_words(gamma) {
            parts.extend((span.start > end).then(|| "…".to_owned()));
            end = span.end;
            parts.push(entry.spell(span, ""));
        }
        parts.extend((end < length).then(|| "…".to_owned()));
        writeln!(out, "  {gamma:<6} {}", parts.join(" "))?;
    }
    Ok(())
}

#[derive(Serialize)]
struct Words {
    words: Vec<String>,
    spans: Vec<[usize; 2]>,
}

#[derive(Serialize)]
struct BestObject {
    probability: f64,
    #[serde(flatten)]
    words: Words,
    log_probability: f64,
}

#[derive(Serialize)]
struct CertainObject {
    gamma: f64,
    #[serde(flatten)]
    words: Words,
}

#[derive(Serialize)]
struct PosteriorObject<'a> {
    #[serde(flatten)]
    location: Location,
    symbols: Vec<&'a str>,
    best: Vec<BestObject>,
    boundaries: &'a [f64],
    entropy: f64,
    certain: Vec<CertainObject>,
}

pub fn write_json(
    buffer: &mut Vec<u8>,
    entry: &Entry<'_>,
    posterior: &Posterior,
    gammas: &[f64],
) -> serde_json::Result<()> {
    let list_words = |spans: &[Range<usize>]| Words {
        words: spell_words(entry, spans),
        spans: spans.iter().map(|span| [span.start, span.end]).collect(),
    };
    let best = posterior.best.iter().map(|best| BestObject {
        probability: best.probability,
        words: list_words(&best.words),
        log_probability: best.log_probability,
    });
    let certain = gammas
        .iter()
        .map(|&gamma| CertainObject { gamma, words: list_words(&Vec::from_iter(posterior.certain_words(gamma))) });
    let object = PosteriorObject {
        location: Location::new(entry),
        symbols: entry.names(0..entry.symbols.len()).collect(),
        best: best.collect(),
        boundaries: &posterior.boundaries,
        entropy: posterior.entropy,
        certain: certain.collect(),
    };
    write_json_line(buffer, &object)
}
