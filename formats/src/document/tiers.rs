//! Tiers of annotations, as ELAN and Praat share them, and their grouping into utterances.

use std::ops::Range;

use anyhow::{Context, Result, bail};

use super::{Utterance, list_names};
use crate::symbols::Tokenizer;
use crate::text::{format_excerpt, to_nfc};
use crate::time::Interval;

/// Ends the name of a tier that Segue writes.
pub(super) const WORD_TIER_SUFFIX: &str = "-words";

#[derive(Clone, Debug, Default)]
pub(super) struct Annotation {
    pub line: u64,
    /// In NFC, with single spaces.
    pub label: String,
    /// Its own time, or that of a parent annotation which it does not subdivide.
    pub time: Option<Interval>,
    /// Its index in the parent tier.
    pub parent: Option<usize>,
    /// ELAN's id, or a TextGrid interval's start time as the file spells it.
    pub key: String,
    /// A TextGrid interval's end time as the file spells it.
    pub end_key: String,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tier {
    pub name: String,
    /// The parent tier's index. Parents form no cycle.
    pub parent: Option<usize>,
    /// In temporal order.
    pub annotations: Vec<Annotation>,
}

impl Tier {
    /// The indices and annotations that have a label.
    pub fn iter_labelled(&self) -> impl Iterator<Item = (usize, &Annotation)> {
        self.annotations.iter().enumerate().filter(|(_, annotation)| !annotation.label.is_empty())
    }
}

/// The annotations that make one utterance.
#[derive(Clone, Debug)]
pub(super) struct Origin {
    pub tier: usize,
    /// Empty labels among them are skipped.
    pub annotations: Range<usize>,
}

pub(super) struct Tiers(pub Vec<Tier>);

impl Tiers {
    /// The index of the tier `name`, or else of the only one that has that name but for letter case.
    pub fn find_tier(&self, name: &str) -> Result<usize> {
        let name = to_nfc(name.trim());
        let find = |is_match: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.0.len()).filter(|&index| is_match(to_nfc(&self.0[index].name).trim())).collect()
        };
        let exact = find(&|tier| tier == name);
        match &if exact.is_empty() { find(&|tier| tier.to_lowercase() == name.to_lowercase()) } else { exact }[..] {
            [index] => Ok(*index),
            [] => bail!("no tier is named \"{name}\"; the tiers are {}", self.list_tiers()),
            several => bail!("{} tiers are named \"{name}\"; rename one", several.len()),
        }
    }

    /// The indices of the tiers `names`, or of the only tier with labels if `names` is empty.
    pub fn select_tiers(&self, names: &[String]) -> Result<Vec<usize>> {
        if !names.is_empty() {
            let mut indices = Vec::new();
            for index in names.iter().map(|name| self.find_tier(name)) {
                let index = index?;
                indices.extend((!indices.contains(&index)).then_some(index));
            }
            return Ok(indices);
        }
        let labelled: Vec<_> =
            (0..self.0.len()).filter(|&index| self.0[index].iter_labelled().next().is_some()).collect();
        match labelled.len() {
            0 => bail!("no tier has a label"),
            1 => Ok(labelled),
            _ => bail!("choose a tier with --tier; the tiers are {}", self.list_tiers()),
        }
    }

    fn list_tiers(&self) -> String {
        list_names(self.0.iter().map(|tier| &tier.name))
    }

    /// The tier and its ancestors, nearest first.
    pub fn iter_lineage(&self, tier: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(tier), |&tier| self.0[tier].parent)
    }

    pub fn find_root_tier(&self, tier: usize) -> usize {
        self.iter_lineage(tier).last().unwrap_or(tier)
    }

    /// The index of an annotation's ancestor on `ancestor_tier`, which may be its own tier.
    pub fn find_ancestor(&self, mut tier: usize, mut index: usize, ancestor_tier: usize) -> Option<usize> {
        while tier != ancestor_tier {
            (tier, index) = (self.0[tier].parent?, self.0[tier].annotations[index].parent?);
        }
        Some(index)
    }

    /// A tier's utterances. Each label is one, unless `groups_labels`: then symbols or words are grouped by top-level
    /// annotation on a dependent tier, and otherwise between pauses.
    pub fn list_origins(&self, tier: usize, groups_labels: bool) -> Vec<Origin> {
        let (root_tier, annotations) = (self.find_root_tier(tier), &self.0[tier].annotations);
        let are_joined = |earlier: usize, later: usize| match (annotations[earlier].time, annotations[later].time) {
            _ if root_tier != tier => {
                self.find_ancestor(tier, earlier, root_tier) == self.find_ancestor(tier, later, root_tier)
            }
            (Some(earlier), Some(later)) => !earlier.pause_before(&later),
            _ => false,
        };
        let mut origins: Vec<Origin> = Vec::new();
        for (index, _) in self.0[tier].iter_labelled() {
            match origins.last_mut() {
                Some(last) if groups_labels && are_joined(last.annotations.end - 1, index) => {
                    last.annotations.end = index + 1
                }
                _ => origins.push(Origin { tier, annotations: index..index + 1 }),
            }
        }
        origins
    }

    /// The labelled annotations of an utterance.
    pub fn iter_origin(&self, origin: &Origin) -> impl Iterator<Item = &Annotation> {
        let annotations = &self.0[origin.tier].annotations[origin.annotations.clone()];
        annotations.iter().filter(|annotation| !annotation.label.is_empty())
    }

    /// Whether the tiers have one symbol in each label, as opposed to one utterance.
    pub fn has_symbol_labels(&self, tiers: &[usize], tokenizer: &Tokenizer) -> Result<bool> {
        let labelled = tiers.iter().flat_map(|&tier| self.0[tier].iter_labelled().map(|(_, annotation)| annotation));
        let is_one_symbol =
            |annotation: &&Annotation| tokenizer.split_line(&annotation.label).symbols == [&*annotation.label];
        let (single, multiple): (Vec<_>, Vec<_>) = labelled.partition(is_one_symbol);
        match multiple.first() {
            None => Ok(!single.is_empty()),
            Some(other) if single.len() > 3 * multiple.len() => bail!(
                "line {}: most labels of the tier are one symbol, but \"{}\" is not; {}",
                other.line,
                format_excerpt(&other.label),
                if tokenizer.is_unspaced() { "leave out --chars" } else { "give each symbol its own interval" }
            ),
            Some(_) => Ok(false),
        }
    }

    /// The utterance made of an origin's labels. With `has_symbol_labels` it has their times, if all are known.
    pub fn create_utterance(&self, origin: &Origin, has_symbol_labels: bool) -> Utterance {
        let times = self.iter_origin(origin).map(|annotation| annotation.time.filter(|_| has_symbol_labels));
        Utterance {
            line: self.0[origin.tier].annotations[origin.annotations.start].line,
            text: self.iter_origin(origin).map(|annotation| &*annotation.label).collect::<Vec<_>>().join(" "),
            times: times.collect::<Option<_>>().unwrap_or_default(),
        }
    }

    /// A name for the word tier of `tier` that no tier has.
    pub fn create_word_tier_name(&self, tier: usize) -> Result<String> {
        let base = format!("{}{WORD_TIER_SUFFIX}", self.0[tier].name);
        let mut names = [base.clone()].into_iter().chain((2..1000).map(|number| format!("{base}-{number}")));
        names
            .find(|name| self.0.iter().all(|tier| tier.name != *name))
            .with_context(|| format!("too many tiers are named {base}"))
    }

    /// The tier for which Segue wrote the word tier `word_tier`, going by their names.
    pub fn find_source_tier(&self, word_tier: usize) -> Option<usize> {
        let (source, suffix) = self.0[word_tier].name.rsplit_once(WORD_TIER_SUFFIX)?;
        let is_number = |suffix: &str| suffix.strip_prefix('-').is_some_and(|number| number.parse::<u32>().is_ok());
        self.0.iter().position(|tier| tier.name == source).filter(|_| suffix.is_empty() || is_number(suffix))
    }
}

/// Maps byte offsets to line numbers.
pub(super) struct LineIndex(Vec<usize>);

impl LineIndex {
    pub fn new(source: &str) -> Self {
        Self(memchr::memchr_iter(if source.contains('\n') { b'\n' } else { b'\r' }, source.as_bytes()).collect())
    }

    pub fn find_line(&self, offset: usize) -> u64 {
        self.0.partition_point(|&line_end| line_end < offset) as u64 + 1
    }
}

/// Applies replacements of byte ranges that do not overlap, and keeps all other text.
pub(super) fn splice(source: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| range.start);
    let (mut text, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        let replacement = if source.contains("\r\n") { replacement.replace('\n', "\r\n") } else { replacement };
        text.extend([&source[copied..range.start], &replacement]);
        copied = range.end;
    }
    text + &source[copied..]
}
