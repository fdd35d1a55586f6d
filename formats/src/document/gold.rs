//! Gold from a document: one tier of words, or the symbols of one tier cut at the words of another.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};
use segue::notation::is_pause_name;

use super::tiers::{Annotation, Origin, Tiers};
use super::{Document, DocumentFormat, Selection, Structure, Utterance, list_names};
use crate::symbols::Tokenizer;
use crate::text::{format_excerpt, to_nfd};
use crate::time::{Interval, Time};

impl Document {
    /// Reads gold. In the result, spaces separate words if `is_unspaced`, and otherwise `word_separator` ends each.
    ///
    /// With `prefers_word_tiers`, a tier that Segue wrote is the default for `selection.word_tier`.
    pub fn parse_gold(
        source: String,
        format: DocumentFormat,
        selection: &Selection,
        tokenizer: &Tokenizer,
        word_separator: &str,
        prefers_word_tiers: bool,
    ) -> Result<Self> {
        let mut document = Self::parse_structure(source, format, selection, tokenizer)?;
        document.is_unspaced |= format == DocumentFormat::Chat;
        let (Structure::Elan(tiers) | Structure::TextGrid(tiers, _)) = &document.structure else { return Ok(document) };
        for (tier, word_tier) in select_tier_pairs(tiers, selection, prefers_word_tiers)? {
            let labels = || tiers.0[word_tier].iter_labelled().map(|(_, annotation)| &annotation.label);
            ensure!(labels().next().is_some(), "the tier \"{}\" has no labels", tiers.0[word_tier].name);
            let is_tagged = !document.is_unspaced && labels().any(|label| label.contains(word_separator));
            if document.is_unspaced || (is_tagged && tier == word_tier) {
                let has_word_labels = 2 * labels().filter(|label| label.contains(' ')).count() < labels().count();
                let origins = tiers.list_origins(word_tier, has_word_labels && !is_tagged);
                document.utterances.extend(origins.iter().map(|origin| tiers.create_utterance(origin, false)));
                continue;
            }
            let symbol_tier =
                Some(tier).filter(|&tier| tier != word_tier).or_else(|| tiers.find_source_tier(word_tier));
            let Some(symbol_tier) = symbol_tier else {
                bail!(
                    "the tier \"{}\" has no `{word_separator}`; pass --chars if its labels are words, or --tier SYMBOLS \
                     --word-tier WORDS",
                    tiers.0[tier].name
                );
            };
            document.utterances.extend(align_tiers(tiers, symbol_tier, word_tier, word_separator)?);
        }
        Ok(document)
    }
}

/// Each selected tier with its word tier, which may be the same tier.
fn select_tier_pairs(tiers: &Tiers, selection: &Selection, prefers_word_tiers: bool) -> Result<Vec<(usize, usize)>> {
    if !selection.word_tier.is_empty() {
        let word_tiers = tiers.select_tiers(&selection.word_tier)?;
        // With `--teach`, `--tier` may name a tier of the other input only.
        let is_tier_unused =
            selection.tier.is_empty() || (prefers_word_tiers && tiers.select_tiers(&selection.tier).is_err());
        let selected = if is_tier_unused { word_tiers.clone() } else { tiers.select_tiers(&selection.tier)? };
        ensure!(selected.len() == word_tiers.len(), "give one --word-tier for each --tier");
        return Ok(selected.into_iter().zip(word_tiers).collect());
    }
    let candidates = (0..tiers.0.len()).filter(|_| prefers_word_tiers);
    let written: Vec<_> =
        candidates.filter_map(|word_tier| Some((tiers.find_source_tier(word_tier)?, word_tier))).collect();
    if let ([], [only]) = (&selection.tier[..], &written[..]) {
        return Ok(vec![*only]);
    }
    let find_pair = |tier: usize| match written.iter().filter(|pair| pair.0 == tier).collect::<Vec<_>>()[..] {
        [] => Ok((tier, tier)),
        [pair] => Ok(*pair),
        ref several => {
            bail!("choose a tier with --word-tier: {}", list_names(several.iter().map(|pair| &tiers.0[pair.1].name)))
        }
    };
    tiers.select_tiers(&selection.tier)?.into_iter().map(find_pair).collect()
}

fn compute_midpoint(time: Interval) -> Time {
    Time(time.start.0.midpoint(time.end.0))
}

/// The utterances of `symbol_tier` that have words on `word_tier`, as tagged gold.
fn align_tiers(tiers: &Tiers, symbol_tier: usize, word_tier: usize, word_separator: &str) -> Result<Vec<Utterance>> {
    let has_symbol_labels = tiers.has_symbol_labels(&[symbol_tier], &Tokenizer::new(false))?;
    let origins = tiers.list_origins(symbol_tier, has_symbol_labels);
    let mut utterances = Vec::new();
    for (origin, words) in origins.iter().zip(assign_words(tiers, &origins, word_tier, has_symbol_labels)) {
        let Some(first_word) = words.first() else { continue };
        let utterance = tiers.create_utterance(origin, has_symbol_labels);
        let symbols: Vec<_> = utterance.text.split(' ').collect();
        let word_times: Option<Vec<_>> =
            words.iter().map(|word| word.time.filter(|_| !word.label.contains(' '))).collect();
        let word_ends = match word_times.filter(|_| !utterance.times.is_empty()) {
            Some(word_times) => align_times(&utterance.times, &word_times),
            None => match align_spellings(&symbols, words.iter().flat_map(|word| word.label.split(' '))) {
                Some(word_ends) => word_ends,
                None => bail!(
                    "line {}: the words from \"{}\" on do not spell the symbols \"{}\" of line {}; correct both tiers alike",
                    first_word.line,
                    format_excerpt(&first_word.label),
                    format_excerpt(&utterance.text),
                    utterance.line
                ),
            },
        };
        let fields = symbols
            .into_iter()
            .zip(word_ends)
            .flat_map(|(symbol, is_end)| [Some(symbol), is_end.then_some(word_separator)]);
        utterances.push(Utterance::from_text(utterance.line, &fields.flatten().collect::<Vec<_>>().join(" ")));
    }
    let [symbol_name, word_name] = [symbol_tier, word_tier].map(|tier| &tiers.0[tier].name);
    ensure!(!utterances.is_empty(), "no word of the tier \"{word_name}\" overlaps the tier \"{symbol_name}\"");
    Ok(utterances)
}

/// The words of each origin: those under the same annotation if the tiers are related, or else those at the same time.
fn assign_words<'t>(
    tiers: &'t Tiers,
    origins: &[Origin],
    word_tier: usize,
    has_symbol_labels: bool,
) -> Vec<Vec<&'t Annotation>> {
    let Some(tier) = origins.first().map(|origin| origin.tier) else { return Vec::new() };
    let (root_tier, words) = (tiers.find_root_tier(tier), || tiers.0[word_tier].iter_labelled());
    let is_ancestor = |ancestor| tiers.iter_lineage(word_tier).any(|tier| tier == ancestor);
    let anchor = if has_symbol_labels {
        Some(root_tier).filter(|&root| root != tier && is_ancestor(root))
    } else {
        tiers.iter_lineage(tier).find(|&tier| is_ancestor(tier))
    };
    if let Some(anchor) = anchor {
        let mut groups: HashMap<_, Vec<_>> = HashMap::new();
        words().for_each(|(index, word)| {
            groups.entry(tiers.find_ancestor(word_tier, index, anchor)).or_default().push(word)
        });
        let take_group = |origin: &Origin| groups.remove(&tiers.find_ancestor(tier, origin.annotations.start, anchor));
        return origins.iter().map(take_group).map(Option::unwrap_or_default).collect();
    }
    let timed_words: Vec<_> = words().filter_map(|(_, word)| Some((word.time?, word))).collect();
    let find_words = |origin: &Origin| {
        let annotations = &tiers.0[tier].annotations[origin.annotations.clone()];
        let (start, end) = (annotations.first()?.time?.start, annotations.last()?.time?.end);
        let later = &timed_words[timed_words.partition_point(|(time, _)| compute_midpoint(*time) < start)..];
        Some(later.iter().take_while(|(time, _)| compute_midpoint(*time) <= end).map(|(_, word)| *word).collect())
    };
    origins.iter().map(find_words).map(Option::unwrap_or_default).collect()
}

/// For each symbol, whether it ends a word. A symbol is in the word that contains its midpoint.
fn align_times(symbol_times: &[Interval], word_times: &[Interval]) -> Vec<bool> {
    let locate = |&time: &Interval| {
        let midpoint = compute_midpoint(time);
        let started_count = word_times.partition_point(|word| word.start <= midpoint);
        (started_count, word_times[..started_count].last().is_some_and(|word| midpoint < word.end))
    };
    let locations: Vec<_> = symbol_times.iter().map(locate).collect();
    (0..locations.len()).map(|index| locations.get(index + 1) != Some(&locations[index])).collect()
}

/// For each symbol, whether it ends a word. `None` unless the words spell the symbols, apart from pauses and `_`.
fn align_spellings<'w>(symbols: &[&str], words: impl Iterator<Item = &'w str>) -> Option<Vec<bool>> {
    let mut words = words.map(|word| to_nfd(word.into())).peekable();
    let (mut word_ends, mut matched_bytes) = (Vec::new(), 0);
    for symbol in symbols {
        let (name, rest) = (to_nfd((*symbol).into()), words.peek().map_or("", |word| &word[matched_bytes..]));
        match rest.strip_prefix(&name).or_else(|| rest.strip_prefix('_')?.strip_prefix(&name)) {
            Some("") => {
                words.next();
                matched_bytes = 0;
            }
            Some(after) => matched_bytes += rest.len() - after.len(),
            None if is_pause_name(symbol) => {}
            None => return None,
        }
        word_ends.push(matched_bytes == 0);
    }
    words.peek().is_none().then_some(word_ends)
}
