//! Showing the Bayes factor between two segmentations.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};
use segue::bayes_factor::{Prior, Terms, compare};
use segue::eval::Figure;
use serde_json::{Value, json};

use super::{Explain, Format};
use crate::input::Corpus;
use crate::text::Reader;

fn list_terms(terms: Terms) -> [(&'static str, f64); 6] {
    [
        ("utterance_ends", terms.utterance_ends),
        ("word_reuse", terms.word_reuse),
        ("spelling", terms.spelling),
        ("one_seating", terms.one_seating()),
        ("other_seatings", terms.other_seatings),
        ("all_seatings", terms.all_seatings()),
    ]
}

/// Each utterance that is not blank, as its words, each as its symbols' names.
fn list_names(corpus: &Corpus) -> Vec<Vec<Vec<&str>>> {
    let entries = corpus.iter().filter(|entry| !entry.symbols.is_empty());
    entries.map(|entry| entry.stretches().map(|word| entry.names(word).collect()).collect()).collect()
}

fn borrow_names<'c>(corpus: &'c [Vec<Vec<&'c str>>]) -> Vec<Vec<&'c [&'c str]>> {
    corpus.iter().map(|words| words.iter().map(Vec::as_slice).collect()).collect()
}

pub fn format_report(explain: &Explain, first: &Path, second: &Path) -> Result<String> {
    let read = |path| Corpus::from_gold(Reader::open(Some(path))?, &explain.input);
    let (first, second) = (read(first)?, read(second)?);
    let mut prior = Prior::from_config(&explain.settings.build_config()?, first.names().iter().len())?;
    prior.symbols = explain.inventory_size.unwrap_or(prior.symbols);
    let comparison = compare(&borrow_names(&list_names(&first)), &borrow_names(&list_names(&second)), &prior)
        .with_context(|| format!("cannot compare {} and {}", first.name(), second.name()))?;
    let [of_first, of_second, factor] = [comparison.first, comparison.second, comparison.factor()].map(list_terms);
    let posterior = 1.0 / (1.0 + (-comparison.factor().all_seatings()).exp());
    if explain.format == Format::Json {
        let [first, second, factor] = [of_first, of_second, factor].map(Value::from_iter);
        return Ok(format!(
            "{}\n",
            json!({"first": first, "second": second, "factor": factor, "posterior": posterior})
        ));
    }
    let mut text = format!("{:<16}{:>12}{:>12}{:>12}{:>12}\n", "", "ln first", "ln second", "ln factor", "factor");
    for (((name, first), (_, second)), (_, factor)) in of_first.into_iter().zip(of_second).zip(factor) {
        // Only the totals are not indented.
        let indent = if name == "one_seating" || name == "all_seatings" { "" } else { "  " };
        let name = format!("{indent}{}", name.replace('_', " "));
        writeln!(text, "{name:<16}{first:>12.4}{second:>12.4}{factor:>12.4}{:>12}", format_ratio(factor))?;
    }
    writeln!(text, "\nOf the two, the first has probability {}.", Figure(Some(posterior)))?;
    Ok(text)
}

/// A ratio from its logarithm, even where it is too large or too small for a float.
fn format_ratio(ln: f64) -> String {
    let power = ln / std::f64::consts::LN_10;
    if power.abs() < 300.0 {
        Figure(Some(ln.exp())).to_string()
    } else {
        format!("{:.3}e{:+}", 10f64.powf(power - power.floor()), power.floor())
    }
}
