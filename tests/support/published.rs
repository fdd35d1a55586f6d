//! The published experiments and their figures. `benches/published.rs` prints them, and `tests/published.rs` holds
//! the quick ones to their tolerances.

#![allow(dead_code, reason = "the test uses only the quick rows")]

use crate::support::{Corpus, get_shared_path, get_word_ends, parse_config};
use rand_core::{Rng, SeedableRng};
use segue::eval::{Counts, Leniency, reasonable_errors};
use segue::{Segmenter, Symbol, Utterance};
use std::ops::Range;

const ARPABET_VOWELS: &str = "aa,ae,ah,ao,aw,ax,ay,eh,er,ey,ih,ix,iy,ow,oy,uh,uw";

fn slice_corpus(corpus: &Corpus, lines: Range<usize>) -> Corpus {
    let (utterances, ends) = (corpus.utterances[lines.clone()].to_vec(), corpus.ends[lines].to_vec());
    Corpus { names: corpus.names.clone(), utterances, ends }
}

fn read_corpus(name: &str) -> String {
    let path = get_shared_path(&format!("corpora/{name}.txt"));
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn run_all_sweeps(segmenter: &mut Segmenter) {
    while segmenter.sweeps_left() > 0 {
        segmenter.sweep().unwrap();
    }
}

fn decode_corpus(test: &Corpus, segmenter: &mut Segmenter) -> Vec<Vec<u32>> {
    test.utterances.iter().map(|utterance| get_word_ends(segmenter.segment(utterance).unwrap())).collect()
}

/// The probability that a sampler gives to these word ends for the first utterances of the toy corpus.
pub fn run_toy(options: &str, ends: &[&[u32]]) -> f64 {
    let corpus = slice_corpus(&Corpus::parse("abcd\ndefg\ncdde", false), 0..ends.len());
    let mut segmenter =
        corpus.create_segmenter(&parse_config(&format!("model=unigram alpha=1 stop=0.5 end=0.5 {options}")));
    corpus.segment_on_arrival(&mut segmenter);
    let states = segmenter.sweeps_left().max(1);
    let mut weight = 0.0;
    for _ in 0..states {
        segmenter.sweep().unwrap();
        for hypothesis in segmenter.hypotheses().unwrap() {
            let is_match = |(words, ends): (&Vec<(u32, bool)>, &&[u32])| words.iter().map(|word| &word.0).eq(*ends);
            weight += if hypothesis.words.iter().zip(ends).all(is_match) { hypothesis.weight } else { 0.0 };
        }
    }
    weight / f64::from(states)
}

/// A row of the Alice table (Börschinger 2014, chapters 2 and 3).
pub struct AliceRow {
    pub name: &'static str,
    pub options: &'static str,
    pub seeds: u64,
    /// Only the Gibbs rows have them.
    pub sweeps: Option<u32>,
    /// For each of [`ALICE_MODELS`].
    pub published: [f64; 4],
}

pub const ALICE_MODELS: [(&str, &str); 4] = [
    ("Unigram NC", "model=unigram"),
    ("Unigram SC", "model=unigram vowels=BRENT"),
    ("Bigram NC", "model=bigram"),
    ("Bigram SC", "model=bigram vowels=BRENT"),
];

const fn create_row(name: &'static str, options: &'static str, seeds: u64, published: [f64; 4]) -> AliceRow {
    AliceRow { name, options, seeds, sweeps: None, published }
}

const fn create_gibbs_row(
    name: &'static str,
    options: &'static str,
    seeds: u64,
    sweeps: u32,
    published: [f64; 4],
) -> AliceRow {
    AliceRow { name, options, seeds, sweeps: Some(sweeps), published }
}

pub const ALICE: [AliceRow; 13] = [
    create_row("DPM", "learner=dpm", 10, [0.51, 0.56, 0.53, 0.58]),
    create_row("PF-1-0", "particles=1", 100, [0.29, 0.55, 0.19, 0.53]),
    create_row("PF-100-0", "particles=100", 10, [0.46, 0.58, 0.32, 0.62]),
    create_row("PF-10000-0", "particles=10000", 1, [0.60, 0.70, 0.44, 0.66]),
    create_row("PF-1-10", "particles=1 rejuvenate=10", 50, [0.38, 0.83, 0.32, 0.73]),
    create_row("PF-1-100", "particles=1 rejuvenate=100", 20, [0.55, 0.86, 0.53, 0.78]),
    create_row("PF-1-1000", "particles=1 rejuvenate=1000", 3, [0.73, 0.86, 0.65, 0.83]),
    create_row("PF-100-10", "particles=100 rejuvenate=10", 30, [0.68, 0.79, 0.55, 0.73]),
    create_row("PF-100-100", "particles=100 rejuvenate=100", 1, [0.72, 0.81, 0.65, 0.79]),
    create_row("PF-100-1000", "particles=100 rejuvenate=1000", 1, [0.77, 0.81, 0.76, 0.81]),
    create_gibbs_row("Gibbs", "learner=gibbs anneal=0", 3, 20_000, [0.62, 0.63, 0.66, 0.66]),
    create_gibbs_row("Gibbs-annealed", "learner=gibbs", 10, 2000, [0.66, 0.66, 0.74, 0.75]),
    // Tables 2.4 and 2.5 have one vote of four chains, where the others have the median of ten runs.
    create_gibbs_row("Gibbs-inferred", "learner=gibbs infer=sample chains=4", 1, 20_000, [0.64, 0.64, 0.58, 0.82]),
];

impl AliceRow {
    pub fn tolerance(&self, column: usize) -> f64 {
        match self.name {
            "DPM" if column < 2 => 0.03,
            _ if self.sweeps.is_some() => 0.04,
            _ => 0.05,
        }
    }

    /// For each seed, the token F, boundary precision and boundary recall of the final analyses.
    pub fn run(&self, column: usize, seeds: u64, sweeps: Option<u32>) -> Vec<[f64; 3]> {
        let corpus = Corpus::shared("english/alice");
        let sweeps = sweeps.map_or(String::new(), |sweeps| format!("sweeps={sweeps}"));
        let score = |seed| {
            let options = format!("{} {} {sweeps} seed={seed}", ALICE_MODELS[column].1, self.options);
            let scores = corpus
                .compute_scores(&corpus.segment_after_revision(&mut corpus.create_segmenter(&parse_config(&options))));
            let boundary = scores.boundary_noedge;
            [scores.token.fscore(), boundary.precision(), boundary.recall()].map(|score| score.unwrap_or(0.0))
        };
        (0..seeds).map(score).collect()
    }
}

/// Table 5.4 of Börschinger (2014): each grammar's token F on Brent's input and on its held-out part.
pub const BRENT: [(&str, [f64; 2]); 6] = [
    ("colloc3-nophon", [0.82, 0.82]),
    ("colloc3-syll", [0.86, 0.86]),
    ("colloc3-nophon-stress", [0.86, 0.87]),
    ("colloc3-syll-stress", [0.87, 0.87]),
    ("colloc3-nophon-stress-usc", [0.86, 0.87]),
    ("colloc3-syll-stress-usc", [0.87, 0.88]),
];

/// Chapter 4: token F on Naima's held-out set.
pub const NAIMA: [(&str, f64); 3] = [("colloc0", 0.59), ("colloc1-syll", 0.72), ("colloc3-syll", 0.82)];

pub const GRAMMAR_TOLERANCE: f64 = 0.02;

/// Token F on all but the last `held_out` utterances, which the blocked sampler learns from, and on those last ones.
fn learn_grammar(corpus: &Corpus, held_out: usize, model: &str, options: &str) -> [f64; 2] {
    let all = corpus.utterances.len();
    let (input, test) = (slice_corpus(corpus, 0..all - held_out), slice_corpus(corpus, all - held_out..all));
    let options = format!("model={model} learner=blocked vowels={ARPABET_VOWELS} {options}");
    let mut segmenter = corpus.create_segmenter(&parse_config(&options));
    let learned = input.segment_after_revision(&mut segmenter);
    [input.compute_token_f(&learned), test.compute_token_f(&decode_corpus(&test, &mut segmenter))]
}

/// As in the thesis, stress is a `*` after the vowel, and the last 1,000 utterances are held out.
pub fn run_brent(model: &str, options: &str) -> [f64; 2] {
    let mark = if model.contains("stress") { " *" } else { "" };
    let text = read_corpus("english/brent-stress").replace('0', "").replace('1', mark);
    learn_grammar(&Corpus::parse(&text, false), 1000, model, options)
}

pub fn run_naima(model: &str, options: &str) -> [f64; 2] {
    let test = read_corpus("english/naima-test");
    let corpus = Corpus::parse(&format!("{}\n{test}", read_corpus("english/naima")), false);
    learn_grammar(&corpus, test.lines().count(), model, options)
}

/// Table 6.3: how often a final /t/ is deleted, in the order of `DeletionContext::LeftRight`.
pub const DELETION_RATES: [f64; 6] = [0.62, 0.42, 0.36, 0.23, 0.15, 0.07];

/// Table 6.4: the model, whether it is given the rates, and its F for recovering deletions.
pub const DELETION: [(&str, bool, f64); 4] =
    [("bigram", false, 0.88), ("bigram", true, 0.89), ("unigram", false, 0.63), ("unigram", true, 0.92)];

pub const DELETION_TOLERANCE: f64 = 0.03;

/// Drops final /t/ at the published rates, and says which words lost one. A word that is only /t/ keeps it.
fn delete_final_t(corpus: &mut Corpus, seed: u64) -> Vec<Vec<bool>> {
    let mut random = rand_xorshift::XorShiftRng::seed_from_u64(seed);
    let name = |symbol: Symbol| &*corpus.names[usize::from(symbol)];
    let class = |symbol: Symbol| usize::from(ARPABET_VOWELS.split(',').any(|vowel| vowel == name(symbol)));
    let delete = |(symbols, ends): (&mut Vec<Symbol>, &mut Vec<u32>)| {
        let (underlying, mut start) = (std::mem::take(symbols), 0);
        let pronounce = |end: &mut u32| {
            let word = &underlying[std::mem::replace(&mut start, *end as usize)..*end as usize];
            let right = underlying.get(start).map_or(2, |&next| class(next));
            let is_deleted = matches!(*word, [.., left, last] if name(last) == "t"
                && f64::from(random.next_u32()) < DELETION_RATES[3 * class(left) + right] * 2_f64.powi(32));
            symbols.extend(&word[..word.len() - usize::from(is_deleted)]);
            *end = symbols.len() as u32;
            is_deleted
        };
        ends.iter_mut().map(pronounce).collect()
    };
    corpus.utterances.iter_mut().zip(&mut corpus.ends).map(delete).collect()
}

/// The F for recovering deletions from Naima with its boundaries known, and the rates that the model ends with.
/// As in the thesis, the concentrations are inferred and there is no annealing.
pub fn run_deletion(model: &str, rates_given: bool, sweeps: u32, seed: u64) -> (f64, Vec<f64>) {
    let mut corpus = Corpus::shared("english/naima");
    let deleted = delete_final_t(&mut corpus, seed);
    let mut config = parse_config(&format!(
        "model={model} learner=gibbs sweeps={sweeps} anneal=0 seed={seed} infer=sample delete=t \
         delete-context=left-right vowels={ARPABET_VOWELS} constraint=false"
    ));
    // Otherwise the deleted symbol would take the first number.
    config.symbols = Some(corpus.names.join(" "));
    config.delete_rates = rates_given.then(|| DELETION_RATES.map(|rate| rate.to_string()).join(" "));
    let mut segmenter = corpus.create_segmenter(&config);
    let utterances =
        corpus.utterances.iter().zip(&corpus.ends).map(|(symbols, ends)| Utterance::segmented(symbols, ends));
    for utterance in utterances.clone() {
        segmenter.push(utterance).unwrap();
    }
    run_all_sweeps(&mut segmenter);
    let mut counts = Counts::default();
    for ((index, utterance), deleted) in (0..).zip(utterances).zip(&deleted) {
        for (word, &deleted) in segmenter.revise(index, utterance).unwrap().words.iter().zip(deleted) {
            counts.correct += u64::from(word.deleted && deleted);
            counts.found += u64::from(word.deleted);
            counts.gold += u64::from(deleted);
        }
    }
    let rates = segmenter.parameters().unwrap().into_iter().filter(|parameter| parameter.name.starts_with("delete"));
    (counts.fscore().unwrap(), rates.map(|rate| rate.value).collect())
}

pub struct Language {
    pub name: &'static str,
    /// Where each of the five held-out tenths starts: the `test-uni-*-clean` files of Phillips and Pearl's corpora at
    /// commit a2de82a. Later commits have other splits.
    pub splits: [usize; 5],
    /// For each of [`SYLLABLE_MODELS`]. With these and the splits, the study's program gives its DPM and DPS figures
    /// to the last digit.
    pub concentrations: [&'static str; 2],
    /// About how much its reasonable errors add to token F.
    pub reasonable_gain: f64,
}

pub const SYLLABLE_LANGUAGES: [Language; 3] = [
    Language {
        name: "english",
        splits: [4654, 4543, 14472, 14321, 23018],
        concentrations: ["alpha=1", "alpha=1 alpha1=90"],
        reasonable_gain: 0.03,
    },
    Language {
        name: "italian",
        splits: [1799, 2991, 976, 1127, 564],
        concentrations: ["alpha=20", "alpha=20 alpha1=200"],
        reasonable_gain: 0.09,
    },
    Language {
        name: "farsi",
        splits: [21400, 14564, 9256, 8806, 19499],
        concentrations: ["alpha=1", "alpha=200 alpha1=500"],
        reasonable_gain: 0.09,
    },
];

pub const SYLLABLE_MODELS: [&str; 2] = ["unigram", "bigram"];

pub const SYLLABLE_TOLERANCE: f64 = 0.05;

/// Each learner's token F with syllables as units: unigram and then bigram, in each language.
pub const SYLLABLES: [(&str, [[f64; 3]; 2]); 4] = [
    ("gibbs", [[0.53, 0.62, 0.67], [0.77, 0.71, 0.70]]),
    ("dpm", [[0.59, 0.60, 0.68], [0.75, 0.67, 0.70]]),
    ("dps", [[0.64, 0.60, 0.66], [0.78, 0.61, 0.55]]),
    ("dmcmc", [[0.55, 0.59, 0.60], [0.86, 0.61, 0.62]]),
];

/// For each run, the token F of a held-out tenth: strict, and with reasonable errors counted as right. The runs take
/// the splits in turn.
pub fn run_syllables(&Language { name: language, splits, .. }: &Language, options: &str, runs: u64) -> Vec<[f64; 2]> {
    let corpus = Corpus::shared(&format!("syllabified/{language}"));
    // The English corpus comes with no lists, so only its real words count.
    let list = |name| {
        if language == "english" { String::new() } else { read_corpus(&format!("syllabified/{language}-{name}")) }
    };
    let (morphemes, function_words) = (list("morphemes"), list("function-words"));
    let leniency = Leniency {
        morphemes: &morphemes.split_whitespace().collect::<Vec<_>>(),
        function_words: &function_words.split_whitespace().collect::<Vec<_>>(),
        ..Leniency::default()
    };
    let score = |(seed, start): (u64, usize)| {
        let held_out = start..start + corpus.utterances.len().div_ceil(10);
        let mut segmenter = corpus.create_segmenter(&parse_config(&format!("{options} seed={seed}")));
        for utterance in corpus.utterances[..held_out.start].iter().chain(&corpus.utterances[held_out.end..]) {
            segmenter.push(utterance).unwrap();
        }
        run_all_sweeps(&mut segmenter);
        let test = slice_corpus(&corpus, held_out);
        let (gold, output) = (test.render(&test.ends), test.render(&decode_corpus(&test, &mut segmenter)));
        let strict = segue::eval::score(&gold, &output).unwrap().token;
        [strict, reasonable_errors(&gold, &output, &leniency).unwrap().token].map(|token| token.fscore().unwrap())
    };
    (0..runs).zip(splits.into_iter().cycle()).map(score).collect()
}

/// The mean of each figure over the runs, which is what the Italian and Farsi study reports.
pub fn compute_means<const N: usize>(runs: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|index| runs.iter().map(|run| run[index]).sum::<f64>() / runs.len() as f64)
}
