//! Lists of analysed words, and the scores of their morph boundaries.

use alloc::string::String;
use alloc::vec::Vec;

use super::{Scores, score};
use crate::error::{Error, Result, error};
use crate::util::memory::{AllocError, Buffer, Fallible};
use crate::util::names::Names;

/// The maximum number of alternatives for one word. Scoring takes time quadratic in it.
const MAX_ANALYSES: usize = 100;

/// A word and its analyses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AnalysedWord<'t> {
    /// The number of the first line that lists it, from 1.
    pub line: usize,
    /// The word, without spaces.
    pub word: String,
    /// One or more alternatives, each a list of morphs or of labels.
    pub analyses: Vec<Vec<&'t str>>,
}

impl<'t> AnalysedWord<'t> {
    /// The analyses, as lists of morphs.
    ///
    /// # Errors
    /// `Input` if an analysis does not concatenate to the word, as with morpheme labels.
    pub fn segmentations(&self) -> Result<&[Vec<&'t str>]> {
        let Self { line, word, analyses } = self;
        let Some(labels) = analyses.iter().find(|morphs| !spells_word(morphs.iter().copied(), word)) else {
            return Ok(analyses);
        };
        Err(error!(Input, "line {line}: the analysis that starts \"{:.40}\" does not spell \"{word:.40}\"", labels[0]))
    }
}

fn spells_word<'t>(mut morphs: impl Iterator<Item = &'t str>, word: &str) -> bool {
    morphs.try_fold(word, |rest, morph| rest.strip_prefix(morph)) == Some("")
}

fn append_parts<'t>(mut text: String, parts: impl IntoIterator<Item = &'t str>) -> Fallible<String> {
    for part in parts {
        text.try_reserve(part.len()).map_err(|_| AllocError::Allocation)?;
        text.push_str(part);
    }
    Ok(text)
}

/// Splits a keyed line into its word and its analyses. A comma or `#` that occurs in the word is a letter.
fn split_keyed_line(line: &str) -> (&str, impl Iterator<Item = &str>) {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let rest = rest.split_once(" #").filter(|_| !word.contains('#')).map_or(rest, |(analyses, _comment)| analyses);
    let separator = match word.contains(',') {
        true if spells_word(rest.split_whitespace(), word) => "\n",
        true => ", ",
        false => ",",
    };
    (word, rest.split_terminator(separator))
}

/// Whether a line is a word followed by the morphs that spell it.
fn repeats_word(line: &str) -> bool {
    let (word, mut analyses) = split_keyed_line(line);
    analyses.any(|analysis| spells_word(analysis.split_whitespace(), word))
}

enum ListFormat {
    Plain,
    Keyed,
    Counted,
}

/// The majority of the lines decides, so that a malformed line is reported and does not change how the rest is read.
fn detect_format<'t>(mut lines: impl Iterator<Item = &'t str> + Clone) -> ListFormat {
    let is_majority = |count: usize| 2 * count > lines.clone().count();
    let keyed_by_tab = lines.clone().filter_map(|line| line.split_once('\t')).filter(|(word, _)| !word.contains(' '));
    let has_count = |line: &str| line.split_once(' ').is_some_and(|(count, _)| count.parse::<u64>().is_ok());
    if is_majority(keyed_by_tab.clone().count()) && keyed_by_tab.clone().any(|(_, rest)| rest.trim().contains(' '))
        || is_majority(lines.clone().filter(|line| repeats_word(line)).count())
    {
        ListFormat::Keyed
    } else if lines.clone().all(has_count) && lines.any(|line| line.contains(" + ")) {
        ListFormat::Counted
    } else {
        ListFormat::Plain
    }
}

/// Words with their analyses, in one of these formats:
///
/// | Format | A line |
/// |---|---|
/// | Plain | `un break able` |
/// | Morpho Challenge's | `flies<TAB>fly_N +PL, fly_V +3SG` |
/// | Morfessor's annotations | `flies fli es,flie s` |
/// | Morfessor's segmentations | `12 un + break + able` |
///
/// Blank lines and `#` comments are skipped. A word on several lines has the analyses of all of them.
///
/// ```
/// let list = segue::eval::Analyses::parse("# Annotations\nflies fli es,flie s\n")?;
/// assert_eq!(list.words()[0].analyses, [["fli", "es"], ["flie", "s"]]);
/// # Ok::<(), segue::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Analyses<'t> {
    words: Buffer<AnalysedWord<'t>>,
    indices: Names,
}

impl<'t> Analyses<'t> {
    /// Parses a list, and detects its format.
    ///
    /// # Errors
    /// `Input` if a word has an empty analysis or over 100 analyses; `OutOfMemory`.
    pub fn parse(text: &'t str) -> Result<Self> {
        let is_data = |line: &str| !line.is_empty() && (!line.starts_with('#') || repeats_word(line));
        let lines =
            (1..).zip(text.trim_start_matches('\u{FEFF}').lines().map(str::trim)).filter(|line| is_data(line.1));
        let (format, mut list) = (detect_format(lines.clone().map(|line| line.1)), Self::default());
        for (number, line) in lines {
            let fields = line.split_whitespace();
            match format {
                ListFormat::Plain => list.add_analysis(number, None, fields)?,
                ListFormat::Counted => list.add_analysis(number, None, fields.skip(1).filter(|&field| field != "+"))?,
                ListFormat::Keyed => {
                    let (word, mut analyses) = split_keyed_line(line);
                    for analysis in [analyses.next().unwrap_or_default()].into_iter().chain(analyses) {
                        list.add_analysis(number, Some(word), analysis.split_whitespace())?;
                    }
                }
            }
        }
        Ok(list)
    }

    /// `word` defaults to the concatenation of `morphs`.
    fn add_analysis(&mut self, line: usize, word: Option<&str>, morphs: impl Iterator<Item = &'t str>) -> Result<()> {
        let analysis = Buffer::collect(morphs)?.into_vec();
        let word =
            append_parts(String::new(), if word.is_some() { word.as_slice() } else { &analysis }.iter().copied())?;
        if analysis.is_empty() {
            return Err(error!(Input, "line {line}: an analysis of \"{word:.40}\" is missing"));
        }
        let index = self.indices.intern(&word)? as usize;
        if index == self.words.len() {
            self.words.push(AnalysedWord { line, word, analyses: Vec::new() })?;
        }
        let AnalysedWord { word, analyses, .. } = &mut self.words[index];
        if !analyses.contains(&analysis) {
            if analyses.len() == MAX_ANALYSES {
                return Err(error!(Input, "line {line}: \"{word:.40}\" is over the limit of {MAX_ANALYSES} analyses"));
            }
            analyses.try_reserve_exact(1).map_err(|_| AllocError::Allocation)?;
            analyses.push(analysis);
        }
        Ok(())
    }

    /// The distinct words, in order of first occurrence.
    pub fn words(&self) -> &[AnalysedWord<'t>] {
        &self.words
    }

    /// This list's entry for a word of the gold.
    pub(super) fn find_word(&self, AnalysedWord { word, line, .. }: &AnalysedWord<'_>) -> Result<&AnalysedWord<'t>> {
        let entry = self.indices.find(word).map(|index| &self.words[index as usize]);
        entry.ok_or_else(|| error!(Input, "the output lacks \"{word:.40}\", which is on line {line} of the gold"))
    }
}

/// Scores the morphs of the gold's words. `boundary_noedge` is the usual measure.
///
/// The output may have more words than the gold, in any order. Its first analysis of a word is scored against the gold
/// analysis with the highest boundary F.
///
/// # Errors
/// `Input` if the output lacks a gold word, or an analysis does not spell its word; `OutOfMemory`.
///
/// ```
/// use segue::eval::{Analyses, score_morphs};
///
/// let (gold, output) = (Analyses::parse("un break able")?, Analyses::parse("walk ed\nun breakable")?);
/// assert_eq!(score_morphs(&gold, &output)?.boundary_noedge.recall(), Some(0.5));
/// # Ok::<(), segue::Error>(())
/// ```
pub fn score_morphs(gold: &Analyses<'_>, output: &Analyses<'_>) -> Result<Scores> {
    let name_file = |file| move |cause: Error| error!(Input, "the {file}, {cause}");
    let format_line =
        |morphs: &[&str]| append_parts(String::new(), morphs.iter().flat_map(|&morph| [morph, " "]).chain(["\n"]));
    let (mut gold_text, mut output_text) = (String::new(), String::new());
    for word in gold.words() {
        let output_line = format_line(&output.find_word(word)?.segmentations().map_err(name_file("output"))?[0])?;
        let (mut best_fscore, mut best_line) = (-1.0, String::new());
        for morphs in word.segmentations().map_err(name_file("gold"))? {
            let line = format_line(morphs)?;
            // Two analyses with no boundary agree fully.
            let fscore = score(&line, &output_line)?.boundary_noedge.fscore().unwrap_or(1.0);
            if fscore > best_fscore {
                (best_fscore, best_line) = (fscore, line);
            }
        }
        gold_text = append_parts(gold_text, [&*best_line])?;
        output_text = append_parts(output_text, [&*output_line])?;
    }
    Ok(score(&gold_text, &output_text)?)
}
