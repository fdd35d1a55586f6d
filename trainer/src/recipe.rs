//! The distribution of training scenarios.

use crate::corpus::{Line, Unit, combine_symbols, count_symbols, read_corpus};
use crate::scenario::Scenario;
use crate::{Random, conversation, noise, transform, word_list};
use anyhow::{Context, Result, ensure};
use rand::prelude::*;
use rayon::prelude::*;
use segue::training::{DILATIONS, RunOptions};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// A source of scenarios.
#[derive(Clone, Copy)]
struct Group {
    /// A subdirectory of the training corpora.
    directory: &'static str,
    /// Whether its corpora only serve to generate conversation.
    is_generated: bool,
    share: f64,
    /// The share of its scenarios that get symbol errors.
    noisy_share: f64,
}

const GROUPS: [Group; 4] = [
    Group { directory: "phones", is_generated: false, share: 0.50, noisy_share: 0.5 },
    Group { directory: "letters", is_generated: false, share: 0.29, noisy_share: 0.18 },
    Group { directory: "letters", is_generated: true, share: 0.15, noisy_share: 0.4 },
    Group { directory: "characters", is_generated: false, share: 0.06, noisy_share: 0.05 },
];

/// A language's corpora.
type Language = Vec<Vec<Line>>;

pub struct TrainingSet {
    /// The languages of each subdirectory that has any.
    languages: BTreeMap<&'static str, Vec<Language>>,
}

fn sample_log_uniform(range: std::ops::Range<f64>, random: &mut Random) -> usize {
    random.random_range(range.start.ln()..range.end.ln()).exp() as usize
}

impl TrainingSet {
    /// A file's language is its name up to the first `_`.
    pub fn read(directory: &Path, excluded_languages: &[String]) -> Result<Self> {
        let (mut groups, mut unused) = (BTreeMap::new(), excluded_languages.to_vec());
        let names = BTreeSet::from(GROUPS.map(|group| group.directory));
        for group in names.into_iter().filter(|group| directory.join(group).is_dir()) {
            let mut paths = BTreeMap::<String, Vec<_>>::new();
            for entry in std::fs::read_dir(directory.join(group))? {
                let path = entry?.path();
                let stem = path.file_stem().and_then(|stem| stem.to_str()).context("a corpus name is not UTF-8")?;
                paths.entry(stem.split('_').next().unwrap_or(stem).to_owned()).or_default().push(path.clone());
            }
            unused.retain(|language| !paths.contains_key(language));
            paths.retain(|language, _| !excluded_languages.contains(language));
            let read_language = |(name, mut paths): (String, Vec<PathBuf>)| {
                // Users give scripts with combining marks in either unit.
                let is_clustered = group == "letters" && combine_symbols(name.bytes().map(u32::from)) & 256 == 0;
                paths.sort();
                paths
                    .iter()
                    .map(|path| read_corpus(path, if is_clustered { Unit::Cluster } else { Unit::Smallest }))
                    .collect()
            };
            let languages: Vec<Language> = paths.into_par_iter().map(read_language).collect::<Result<_>>()?;
            ensure!(
                languages.iter().flatten().all(|lines| lines.len() >= 100),
                "each corpus in {group}/ needs at least 100 lines"
            );
            groups.extend((!languages.is_empty()).then_some((group, languages)));
        }
        ensure!(unused.is_empty(), "no corpus is in the excluded language {}", unused.join(", "));
        ensure!(!groups.is_empty(), "{} has no corpus in phones/, letters/ or characters/", directory.display());
        Ok(Self { languages: groups })
    }

    /// Lines of a random language, in a random form, and the probability that they are to get noise.
    fn sample_lines(&self, random: &mut Random) -> (Vec<Line>, f64) {
        let get_share = |group: &Group| group.share * f64::from(self.languages.contains_key(group.directory));
        let group = GROUPS.choose_weighted(random, get_share).expect("there is a group");
        let language = self.languages[group.directory]
            .choose_weighted(random, |corpora| (corpora.len() as f64).powf(0.4))
            .expect("there is a language");
        let corpus = &language[random.random_range(0..language.len())];
        let symbol_count = [6_000, 20_000, 45_000, 45_000, 90_000, 90_000, 140_000, 140_000][random.random_range(0..8)];
        let slack = 1.0 - (symbol_count as f64 / count_symbols(corpus) as f64).min(0.8);
        let mut lines = transform::crop_lines(
            corpus,
            (random.random::<f64>() * slack * corpus.len() as f64) as usize,
            symbol_count,
        );
        if random.random_bool(0.02) {
            lines = transform::crop_lines(&language.concat(), 0, 600_000);
        }
        if group.is_generated {
            lines = conversation::generate_conversation(corpus, symbol_count, random);
        }
        let word_count = lines.iter().flatten().filter(|token| token.is_start).count();
        let has_short_words = (count_symbols(&lines) as f64) < 4.2 * word_count as f64;
        let is_written = group.directory == "letters" && !group.is_generated;
        if is_written && random.random_bool(if has_short_words { 0.6 } else { 0.1 }) {
            transform::join_collocations(&mut lines, random.random_range(0.03..0.25));
        }
        if random.random_bool(0.12) {
            lines.shuffle(random);
        }
        if random.random_bool(0.08) {
            transform::mirror_lines(&mut lines);
        }
        let vowel_share =
            lines.iter().flatten().filter(|token| token.is_vowel).count() as f64 / count_symbols(&lines) as f64;
        if !(0.25..0.62).contains(&vowel_share) {
            lines.iter_mut().flatten().for_each(|token| token.is_vowel = false);
            return (lines, group.noisy_share);
        }
        match random.random_range(0..100) {
            0..12 => transform::merge_syllables(&mut lines),
            12..16 => transform::convert_to_ideographs(
                &mut lines,
                random.random_range(3..=4),
                random.random_range(1500..6000),
            ),
            16..21 => transform::add_tones(&mut lines, random.random_range(2..=4), false, true),
            21..24 => transform::add_tones(&mut lines, random.random_range(2..=4), true, random.random()),
            24..27 => transform::merge_symbols(
                &mut lines,
                random.random_range(4..9),
                random.random_range(12..30),
                random.random(),
            ),
            27..35 if is_written || random.random() => {
                transform::attach_vowels(&mut lines, random.random_range(30..100), random.random())
            }
            _ => {}
        }
        (lines, group.noisy_share)
    }

    pub fn sample_scenario(&self, random: &mut Random) -> Scenario {
        let (lines, noisy_share) = self.sample_lines(random);
        let mut scenario = Scenario::from_lines(lines);
        let (is_taught, has_list) = (random.random_bool(0.15), random.random_bool(0.16));
        let lines = &mut scenario.lines;
        let taught_count = sample_log_uniform(5.0..2000.0, random);
        let is_complete = has_list && random.random_bool(0.45);
        // Only ample supervision can reveal a convention. Elsewhere a change would make the network doubt all of it.
        if (is_complete || (is_taught && taught_count >= 150)) && random.random_bool(0.25) {
            transform::change_convention(lines, random);
        }
        if is_complete && random.random_bool(0.4) {
            transform::join_random_words(lines, random.random_range(0.005..0.06), random);
        }
        if has_list {
            scenario.listed_words = word_list::sample_word_list(lines, is_complete, random);
        }
        let has_vowels = lines.iter().flatten().any(|token| token.is_vowel);
        if random.random_bool(noisy_share * if has_vowels && !has_list { 1.0 } else { 0.3 }) {
            match random.random_bool(0.16) {
                true => noise::add_uniform_noise(lines, random.random_range(0.02..0.35), random),
                false => noise::add_recognizer_noise(lines, random.random_range(0.05..0.62), random),
            }
        }
        if is_taught {
            let count = taught_count.min(lines.len() / 2);
            scenario = scenario.teach_first(count);
        }
        let lines = &mut scenario.lines;
        match random.random_range(0..100) {
            0..8 => *lines = transform::join_lines(lines, sample_log_uniform(2.0..40.0, random)),
            8..17 => *lines = transform::join_lines(lines, usize::MAX),
            17 => transform::add_markers(lines, combine_symbols([u32::MAX]), random.random()),
            _ => {}
        }
        scenario.preamble = match random.random_range(0..100) {
            0..2 => vec![transform::create_foreign_line(random.random_range(20..300))],
            2..6 => {
                transform::crop_lines(&self.sample_lines(random).0, 0, sample_log_uniform(500.0..100_000.0, random))
            }
            6 | 7 => vec![transform::crop_lines(lines, 0, 1).concat().into_iter().take(150).collect(); 100],
            _ => Vec::new(),
        };
        scenario.lists_vowels = has_vowels && scenario.preamble.is_empty() && random.random_bool(0.08);
        scenario.is_frozen = (has_list || is_taught) && scenario.preamble.is_empty() && random.random_bool(0.25);
        scenario.is_revised = !scenario.is_frozen && random.random_bool(0.07);
        scenario
    }
}

pub fn sample_options(random: &mut Random) -> RunOptions {
    RunOptions {
        depth: if random.random_bool(0.09) { random.random_range(0..DILATIONS.len()) } else { DILATIONS.len() },
        // A wrong bias shows the network streams that are cut too much or too little, so that it learns to recover.
        boundary_bias: if random.random_bool(0.3) { random.sample::<f32, _>(rand_distr::StandardNormal) } else { 0.0 },
        replay_count: u32::from(random.random_bool(0.07)),
        memory_bytes: if random.random_bool(0.05) {
            sample_log_uniform(1.2e5..2e6, random) as u64 + 65_536
        } else {
            1 << 28
        },
    }
}
