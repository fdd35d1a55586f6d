//! The fast charts against the naive ones, on random states and inputs.

use super::{create_segmenter, parse_config};
use crate::inference::Chain;
use crate::model::naive::{LOG_ZERO, Naive};
use crate::model::{ChartMode, Gap, Text, Unit, Work, WorkBuffers};
use crate::util::Random;
use crate::{Config, Segmenter, Symbol, Utterance};
use alloc::vec;
use alloc::vec::Vec;

const MODELS: [&str; 12] = [
    "model=unigram learner=dps alpha=2",
    "model=unigram learner=dps vowels=0,2 stop=0.3 end=0.2",
    "model=unigram learner=dps vowels=0,2 delete=1 delete-context=left-right",
    "model=bigram learner=dps alpha=5 alpha1=2",
    "model=bigram learner=dps alpha=5 alpha1=2 vowels=0,2 end=learned forget-after=9",
    "model=bigram learner=dps alpha=5 alpha1=2 delete=1 stop=0.4",
    "model=bigram learner=dps alpha=5 alpha1=2 vowels=0,2 delete=1 delete-context=right",
    "model=colloc0 alpha=2",
    "model=colloc2 alpha=2 discount=0.2",
    "model=colloc1-syll alpha=2 vowels=0,2",
    "model=colloc3-nophon alpha=2 vowels=0,2",
    "model=colloc0-syll-stress-usc alpha=2 vowels=0,2",
];

/// Left recursion through two categories, a word that is not adapted, and rules that share their first children.
const GRAMMAR: &str = "1 1 S --> Phrase\n2 1 S --> S Phrase\nPhrase --> Word\nPhrase --> Word Word\n\
    1 1 Word --> Stem\n1 1 Word --> Stem 1 End\n1 1 Word --> Stem 1 2\nEnd --> 0\nEnd --> 0 Any\nStem --> Odd\n\
    1 1 Odd --> Any\n1 1 Odd --> Even Any\n1 1 Even --> Odd Any\n1 1 Even --> 3\n\
    1 1 Any --> 0\n3 1 Any --> 1\n1 1 Any --> 2\n1 1 Any --> 3";

pub fn list_configs() -> impl Iterator<Item = Config> {
    let mut from_file = parse_config("alpha=2");
    from_file.grammar = Some(GRAMMAR.into());
    MODELS.into_iter().map(parse_config).chain([from_file])
}

/// Utterances of a few random words, with occasional random symbols.
pub struct UtteranceGenerator {
    words: Vec<Vec<Symbol>>,
    symbols: u32,
    random: Random,
}

impl UtteranceGenerator {
    pub fn new(symbols: u32, seed: u64) -> Self {
        let mut random = Random::new(seed, 0);
        let mut word = |length| (0..length).map(|_| random.sample_index(4) as Symbol).chain([0]).collect();
        Self { words: [0, 1, 1, 2, 3].map(&mut word).into(), symbols, random }
    }

    pub fn generate(&mut self, length: usize, noise: f64) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        while symbols.len() < length {
            match self.random.sample_bool(noise) {
                true => symbols.push(self.random.sample_index(self.symbols) as Symbol),
                false => symbols.extend(&self.words[self.random.sample_index(5) as usize]),
            }
        }
        symbols.truncate(length);
        symbols
    }

    pub fn train(&mut self, segmenter: &mut Segmenter, count: usize) {
        (0..count).for_each(|index| assert!(segmenter.push(&self.generate(1 + index % 9, 0.1)).is_ok()));
    }
}

/// A segmenter of `symbols` symbols that has learned `count` utterances, and their generator.
pub fn create_trained(config: &Config, symbols: u32, seed: u64, count: usize) -> (Segmenter, UtteranceGenerator) {
    let (mut segmenter, mut generator) = (create_segmenter(config, symbols), UtteranceGenerator::new(symbols, seed));
    generator.train(&mut segmenter, count);
    (segmenter, generator)
}

pub fn create_units(symbols: &[Symbol], mut gap: impl FnMut(usize) -> Gap) -> Vec<Unit> {
    let unit = |(position, &symbol)| Unit { symbol, gap: if position == 0 { Gap::Unknown } else { gap(position) } };
    symbols.iter().enumerate().map(unit).collect()
}

/// Returns the logarithm of the sum.
fn compare_charts<M: Naive>(chain: &Chain<M>, text: Text<'_>, buffers: &mut WorkBuffers<M>, is_markov: bool) -> f64 {
    let (Chain { model, store, .. }, mut random) = (chain, Random::new(0, 0));
    // The best path's weight includes a small tie-breaking factor.
    [(ChartMode::Best, 1e-4), (ChartMode::SAMPLES, 1e-8)].map(|(mode, tolerance)| {
        let fast = model.fill_chart(store, text, mode, &mut buffers.scratch).unwrap();
        let naive = model.compute_naive_total(store, text, mode);
        assert!(fast.ln() == naive || (fast.ln() - naive).abs() < tolerance, "{mode:?}: {} is not {naive}", fast.ln());
        if naive == LOG_ZERO {
            return naive;
        }
        let work = &mut Work { text, buffers, random: &mut random };
        model.trace_path(store, work).unwrap();
        let traced = model.compute_proposal_weight(store, work).unwrap().ln();
        assert!(traced.is_finite(), "{mode:?} gave an impossible path");
        // A grammar's path is changed afterwards where it repeats a yield, which needs a repeated symbol.
        let repeats = (1..text.len())
            .any(|position| text.symbols(0, position).any(|symbol| symbol == text.units[position].symbol));
        if mode == ChartMode::Best && (is_markov || !repeats) {
            assert!((traced - naive).abs() < tolerance, "the path's weight is {traced}, not {naive}");
        }
        naive
    })[1]
}

fn check_charts(segmenter: &mut Segmenter, symbols: &[Symbol], get_gap: impl FnMut(usize) -> Gap) -> f64 {
    let is_markov = crate::config::Settings::new(&segmenter.config().unwrap()).unwrap().is_markov();
    with_parts!(segmenter, |learner, (scratch, _), inventory| {
        let text = Text { units: &create_units(symbols, get_gap), alphabet: &inventory.alphabet };
        compare_charts(&learner.state.chains[0], text, &mut scratch.buffers, is_markov)
    })
}

#[test]
fn short_lines_with_and_without_known_gaps() {
    for (config, seed) in list_configs().flat_map(|config| (0..6).map(move |seed| (config.clone(), seed))) {
        let ((mut segmenter, mut generator), mut parsed_count) = (create_trained(&config, 4, seed, 0), 0);
        for round in 0..40 {
            let symbols = generator.generate(1 + round % 13, 0.2);
            let known = [Gap::Boundary, Gap::NoBoundary, Gap::NoBoundary];
            let mut sample_gap = || known.get(generator.random.sample_index(9) as usize).filter(|_| round % 2 == 0);
            let sum = check_charts(&mut segmenter, &symbols, |_| sample_gap().copied().unwrap_or_default());
            parsed_count += u32::from(sum.is_finite());
            generator.train(&mut segmenter, round % 5);
        }
        assert!(parsed_count > 20, "{config:?}");
    }
}

/// So many symbols make a short line underflow. It has a long known word too, which outweighs all since its start.
#[test]
fn lines_that_need_rescaling() {
    for options in MODELS[..10].iter().filter(|options| !options.contains("syll")) {
        let (mut segmenter, mut generator) = create_trained(&parse_config(options), 60_000, 1, 30);
        let long = [generator.generate(100, 1.0), vec![0, 1]].concat();
        segmenter.seed_word(&long, 2).unwrap();
        // With and without the symbol that may be deleted.
        for surface in [&long[..], &long[..101]] {
            let line = [&generator.generate(20, 0.9), surface, &generator.generate(50, 0.9), &[0]].concat();
            let sum = check_charts(&mut segmenter, &line, |_| Gap::Unknown);
            assert!(sum.is_finite() && sum < -400.0, "{options}: {sum}");
        }
        let line = [generator.generate(110, 0.9), vec![0]].concat();
        assert!(check_charts(&mut segmenter, &line, |_| Gap::Unknown) < libm::log(f64::MIN_POSITIVE));
    }
}

#[test]
fn the_posterior_is_the_naive_weight_of_each_segmentation() {
    for config in list_configs() {
        let (mut segmenter, mut generator) = create_trained(&config, 4, 7, 40);
        let symbols = [vec![2], generator.generate(5, 0.2), vec![0]].concat();
        let posterior = segmenter.posterior(Utterance::with_boundaries(&symbols, &[4]), 32).unwrap();
        let compute_weight = |cuts: usize| {
            let gap = |position: usize| if cuts >> position & 1 == 1 { Gap::Boundary } else { Gap::NoBoundary };
            (cuts, libm::exp(check_charts(&mut segmenter, &symbols, gap)))
        };
        let mut expected: Vec<_> =
            (0..128).filter(|cuts| cuts & 17 == 17).map(compute_weight).filter(|entry| entry.1 > 0.0).collect();
        let total: f64 = expected.iter().map(|entry| entry.1).sum();
        expected.iter_mut().for_each(|entry| entry.1 /= total);
        let assert_close = |a: f64, b: f64| assert!((a - b).abs() < 1e-9, "{config:?}: {a} is not {b}");
        assert_eq!(posterior.best.len(), expected.len());
        assert!(posterior.best.is_sorted_by(|a, b| a.probability >= b.probability));
        for alternative in &posterior.best {
            let cuts: usize = alternative.words.iter().map(|word| 1 << word.start).sum();
            assert_close(alternative.probability, expected.iter().find(|entry| entry.0 == cuts).unwrap().1);
        }
        for (position, &boundary) in posterior.boundaries.iter().enumerate() {
            let with_boundary = expected.iter().filter(|entry| entry.0 >> position & 1 == 1);
            assert_close(boundary, with_boundary.map(|entry| entry.1).sum());
        }
        assert_close(posterior.entropy, expected.iter().map(|entry| -entry.1 * libm::log2(entry.1)).sum());
    }
}
