//! The accuracy tables: corpora in rows, and conditions in columns.

use crate::corpus::{Line, Unit, combine_symbols, count_symbols, read_corpus};
use crate::scenario::Scenario;
use crate::score::{Score, score_scenario};
use crate::{Random, noise, transform, word_list};
use anyhow::{Result, bail};
use rand::SeedableRng;
use segue::Config;
use std::path::Path;

pub const LANGUAGES: [&str; 10] =
    ["english", "estonian", "farsi", "french", "german", "hungarian", "indonesian", "italian", "spanish", "turkish"];
pub const SYLLABIFIED: [&str; 3] = ["english", "italian", "farsi"];

/// Reads a corpus such as `english/brent`. Syllabified corpora are in syllables. The suffix `:chars` selects
/// user-perceived characters in place of code points.
fn read_named_corpus(directory: &Path, name: &str) -> Result<Vec<Line>> {
    let stem = name.trim_end_matches(":chars");
    let unit = if stem != name || name.starts_with("syllabified/") { Unit::Cluster } else { Unit::Smallest };
    read_corpus(&directory.join(format!("{stem}.txt")), unit)
}

/// Scores a corpus under conditions that are joined by `+`. `docs/training.md` lists them.
pub fn score_corpus(directory: &Path, name: &str, conditions: &str, config: &Config) -> Result<Score> {
    let mut scenario = Scenario::from_lines(read_named_corpus(directory, name)?);
    let (mut config, random) = (config.clone(), &mut Random::seed_from_u64(0));
    for condition in conditions.split('+') {
        let lines = &mut scenario.lines;
        match condition.split_once('=').unwrap_or((condition, "")) {
            ("plain", "") => {}
            ("final", "") => scenario.is_revised = true,
            ("frozen", "") => scenario.is_frozen = true,
            ("known-vowels", "") => scenario.lists_vowels = true,
            ("noise", rate) => noise::add_uniform_noise(lines, rate.parse()?, random),
            ("recognizer", rate) => noise::add_recognizer_noise(lines, rate.parse()?, random),
            ("one-line", "") => *lines = transform::join_lines(lines, usize::MAX),
            ("full-stop", "") => transform::add_markers(lines, u32::from('.'), false),
            ("markers", "") => transform::add_markers(lines, combine_symbols([0]), true),
            ("tones", "") => transform::add_tones(lines, 2, true, false),
            ("accents", "") => transform::separate_accents(lines),
            ("foreign-line", "") => scenario.preamble = vec![transform::create_foreign_line(90)],
            ("repeats", "") => scenario.preamble = vec![lines[0].clone(); 5000],
            ("after", other) => scenario.preamble = read_named_corpus(directory, other)?,
            ("taught", count) => scenario = scenario.teach_first(count.parse()?),
            ("skip", count) => scenario.preamble = lines.drain(..count.parse::<usize>()?).collect(),
            ("list", count) => {
                scenario.listed_words = word_list::count_words(lines);
                scenario.listed_words.truncate(if count.is_empty() { count_symbols(lines) } else { count.parse()? });
                word_list::remove_counts(&mut scenario.listed_words);
            }
            ("distractors", count) => {
                word_list::add_distractors(
                    &mut scenario.listed_words,
                    &word_list::count_words(lines),
                    count.parse()?,
                    random,
                );
            }
            (_, "") => bail!("unknown condition \"{condition}\""),
            (option, value) => config.set(option, value)?,
        }
    }
    if config.model.is_none() {
        // As in the command's plain output, no memory or time goes to word ids.
        config.word_ids.get_or_insert(false);
    }
    score_scenario(&config, &scenario)
}
