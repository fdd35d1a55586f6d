//! `segue syllabify`.

use std::collections::HashSet;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use segue_formats::gold::{Gold, GoldUtterance, Tags};
use segue_formats::symbols::split_characters;

use super::prep::GoldArguments;
use super::{warn, write_output};
use crate::output::Paths;
use crate::text::{Reader, format_excerpt, to_nfc};

/// Adds syllable separators to gold by the maximal onset principle, as wordseg-syll does. With --tolerant, a line
/// that cannot be syllabified is left out with a warning.
#[derive(clap::Args)]
#[command(override_usage = "segue syllabify [OPTIONS] [GOLD] <ONSETS> <VOWELS>")]
pub struct Syllabify {
    /// The gold [default: standard input], the valid onsets and the vowels. Each list has one item a line
    #[arg(value_name = "FILE", num_args = 2..=3, required = true)]
    files: Vec<PathBuf>,
    /// Write no separator after the last phone of a syllable, syllable of a word or word of a line
    #[arg(short = 'S', long)]
    strip: bool,
    /// Accept a word without a vowel as one syllable
    #[arg(short, long)]
    filling_vowel: bool,
    /// Write the result here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print no warnings
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    gold_arguments: GoldArguments,
}

struct Phonotactics {
    /// Each with its phones concatenated.
    onsets: HashSet<String>,
    vowels: HashSet<String>,
    allows_no_vowel: bool,
}

fn read_list(path: &Path) -> Result<HashSet<String>> {
    let text = crate::text::read(path)?;
    let items = to_nfc(&text)
        .lines()
        .map(|line| line.split_whitespace().collect())
        .filter(|item: &String| !item.is_empty())
        .collect();
    Some(items).filter(|items: &HashSet<_>| !items.is_empty()).with_context(|| format!("{} is empty", path.display()))
}

impl Phonotactics {
    fn split_word<'p, 't>(&self, phones: &'p [&'t str]) -> Result<Vec<&'p [&'t str]>> {
        let is_vowel = |phone: &&str| self.vowels.contains(*phone);
        let is_listed = |phone: &&str| {
            is_vowel(phone) || self.onsets.contains(*phone) || self.onsets.iter().any(|onset| onset.contains(phone))
        };
        if let Some(phone) = phones.iter().find(|phone| !is_listed(phone)) {
            bail!("\"{phone}\" is not a vowel or part of an onset");
        }
        if !phones.iter().any(is_vowel) {
            ensure!(self.allows_no_vowel, "it has no vowel; --filling-vowel accepts that");
            return Ok(vec![phones]);
        }
        let (mut rest, mut syllables) = (phones, Vec::new());
        while let Some(nucleus) = rest.iter().rposition(is_vowel) {
            let extends_onset =
                |&start: &usize| !is_vowel(&rest[start]) && self.onsets.contains(&rest[start..nucleus].concat());
            let (before, syllable) =
                rest.split_at((0..nucleus).rev().take_while(extends_onset).last().unwrap_or(nucleus));
            syllables.push(syllable);
            rest = before;
        }
        ensure!(rest.is_empty(), "it starts with consonants that are not a listed onset");
        syllables.reverse();
        Ok(syllables)
    }
}

impl Syllabify {
    /// Writes the syllabified gold.
    pub fn run(self) -> Result<()> {
        let [rest @ .., onsets, vowels] = &self.files[..] else { bail!("give the onsets file and the vowels file") };
        let file = rest.first().map(PathBuf::as_path);
        Paths::default()
            .reads_or_stdin(file)
            .reads([Some(&**onsets), Some(vowels)])
            .writes([self.output.as_deref()])
            .check()?;
        let phonotactics = Phonotactics {
            onsets: read_list(onsets)?,
            vowels: read_list(vowels)?,
            allows_no_vowel: self.filling_vowel,
        };
        let (mut reader, mut options) = (Reader::open(file)?, self.gold_arguments.create_options());
        let (text, is_tolerant) = (reader.read_all()?, std::mem::take(&mut options.drops_malformed_lines));
        let (name, separator) = (reader.name(), &options.tags.syllable_separator);
        ensure!(!separator.is_empty(), "the syllable separator cannot be empty");
        if let Some(index) = text.lines().position(|line| line.contains(separator)) {
            bail!("{name}, line {}: it already has the syllable separator `{separator}`", index + 1);
        }
        let mut gold = Gold::read(Reader::new(name, Cursor::new(text)), &options)?;
        let mut output = String::new();
        for utterance in &gold.utterances {
            let line = self.format_line(utterance, gold.is_unspaced, &phonotactics, &options.tags);
            match line.with_context(|| format!("{name}, line {}", utterance.line)) {
                Ok(line) => {
                    output.extend([&*utterance.id, if utterance.id.is_empty() { "" } else { " " }, &line, "\n"])
                }
                Err(error) if is_tolerant => gold.warnings.push(format!("{error:#}")),
                Err(error) => return Err(error),
            }
        }
        gold.warnings.drain(..).filter(|_| !self.quiet).for_each(warn);
        write_output(self.output.as_deref(), &output)
    }

    fn format_line(
        &self,
        utterance: &GoldUtterance,
        is_unspaced: bool,
        phonotactics: &Phonotactics,
        tags: &Tags,
    ) -> Result<String> {
        let join = |parts: Vec<String>, separator: &str| {
            parts.join(separator) + if self.strip || parts.is_empty() { "" } else { separator }
        };
        let format_word = |word: &str| -> Result<String> {
            let phones: Vec<_> = if is_unspaced { split_characters(word).collect() } else { word.split(' ').collect() };
            let syllables =
                phonotactics.split_word(&phones).with_context(|| format!("the word \"{}\"", format_excerpt(word)))?;
            let format_syllable =
                |phones: &&[&str]| join(phones.iter().map(|&phone| phone.into()).collect(), &tags.phone_separator);
            Ok(join(syllables.iter().map(format_syllable).collect(), &tags.syllable_separator))
        };
        Ok(join(utterance.iter_words().map(format_word).collect::<Result<_>>()?, &tags.word_separator))
    }
}
