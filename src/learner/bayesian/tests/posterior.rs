//! The posterior's one sweep against a chart for each question: a chart that obeys some gaps gives their probability.

use super::charts::{create_trained, create_units, list_configs};
use super::parse_config;
use crate::inference::Scratch;
use crate::learner::{Input, PhraseId};
use crate::model::{ChartMode, Decode, Gap, Text, Unit};
use crate::util::Random;
use crate::{Config, ErrorKind, Segmenter, Utterance};
use alloc::vec::Vec;
use libm::{exp, log};

/// The models alone, and then mixtures of them.
fn list_learners() -> impl Iterator<Item = Config> {
    let mixtures = [
        "model=colloc1-syll learner=dps chains=4 vowels=0,2",
        "model=bigram learner=blocked chains=3 alpha=5 alpha1=2",
        "model=colloc2 learner=blocked chains=2",
    ];
    list_configs().chain(mixtures.map(parse_config))
}

/// The logarithm of each chain's weight.
fn compute_log_totals(segmenter: &mut Segmenter, units: &[Unit]) -> Vec<f64> {
    with_parts!(segmenter, |learner, (Scratch { buffers, .. }, _), inventory| {
        let (text, mode) = (Text { units, alphabet: &inventory.alphabet }, ChartMode::SAMPLES);
        let chains = learner.state.chains.iter();
        chains
            .map(|chain| chain.model.fill_chart(&chain.store, text, mode, &mut buffers.scratch).unwrap().ln())
            .collect()
    })
}

/// Checks the best segmentations, and the marginal at every `stride`th gap. Returns the logarithm of the best one's
/// probability, or `None` if there is no parse.
fn check_posterior(
    segmenter: &mut Segmenter,
    (symbols, known, is_segmented): (&[u16], &[u32], bool),
    stride: usize,
    config: &Config,
) -> Option<f64> {
    let create_utterance = if is_segmented { Utterance::segmented } else { Utterance::with_boundaries };
    let posterior = segmenter.posterior(create_utterance(symbols, known), 4);
    let default_gap = if is_segmented { Gap::NoBoundary } else { Gap::Unknown };
    let get_gap = |position| if known.contains(&(position as u32)) { Gap::Boundary } else { default_gap };
    let (units, id) = (&create_units(symbols, get_gap), PhraseId::default());
    let (units, origins) = with_parts!(segmenter, |learner, (_, filter), inventory| {
        let input = Input { symbols, units, inventory, id, is_segmented, is_open: false, is_continued: false };
        let units = filter.apply(input, learner.requires_vowel).unwrap().map_or(&[][..], |text| text.units).to_vec();
        let origins: Vec<_> = (0..units.len()).map(|unit| filter.get_origin(unit)).collect();
        (units, origins)
    });
    if units.is_empty() {
        return Some(posterior.unwrap().best[0].log_probability);
    }
    let totals = compute_log_totals(segmenter, &units);
    if !totals.iter().all(|total| total.is_finite()) {
        assert_eq!(posterior.unwrap_err().kind(), ErrorKind::Input);
        return None;
    }
    let mut compute_log_probability = |gap: &dyn Fn(usize) -> Gap| {
        let mut units = units.clone();
        (1..units.len()).for_each(|position| units[position].gap = gap(position));
        let logs: Vec<_> =
            compute_log_totals(segmenter, &units).iter().zip(&totals).map(|(ln, total)| ln - total).collect();
        let max = logs.iter().copied().fold(f64::MIN, f64::max);
        max + log(logs.iter().map(|ln| exp(ln - max)).sum::<f64>() / logs.len() as f64)
    };
    let posterior = posterior.unwrap();
    for position in (1..units.len()).step_by(stride) {
        let actual = posterior.boundaries[origins[position]];
        if units[position].gap == Gap::Unknown {
            let expected =
                exp(compute_log_probability(&|other| if other == position { Gap::Boundary } else { units[other].gap }));
            let tolerance = 1e-8 * expected + 1e-200;
            assert!((actual - expected).abs() <= tolerance, "{config:?}: {actual} is not {expected} at {position}");
        } else {
            assert_eq!(actual, f64::from(units[position].gap == Gap::Boundary), "{config:?}");
        }
    }
    assert!(posterior.entropy.is_finite());
    assert!(posterior.best.is_sorted_by(|a, b| a.log_probability >= b.log_probability && a.words != b.words));
    for best in &posterior.best {
        let is_start = |position: usize| best.words.binary_search_by_key(&origins[position], |word| word.start).is_ok();
        let expected =
            compute_log_probability(&|position| if is_start(position) { Gap::Boundary } else { Gap::NoBoundary });
        assert!((best.log_probability - expected).abs() < 1e-8, "{config:?}: {best:?} is not {expected}");
    }
    Some(posterior.best[0].log_probability)
}

#[test]
fn short_lines_with_known_boundaries() {
    for (config, seed) in list_learners().flat_map(|config| (0..3).map(move |seed| (config.clone(), seed))) {
        let (mut segmenter, mut generator) = create_trained(&config, 4, seed, 0);
        let (mut random, mut parsed_count) = (Random::new(seed, 1), 0);
        for round in 0..30 {
            let symbols = generator.generate(1 + round, 0.2);
            let known: Vec<_> = (0..=round as u32).filter(|_| round % 2 == 0 && random.sample_bool(0.15)).collect();
            parsed_count +=
                check_posterior(&mut segmenter, (&symbols, &known, round % 10 == 8), 1, &config).iter().count();
            generator.train(&mut segmenter, round % 10);
        }
        assert!(parsed_count > 15, "{config:?}");
    }
}

/// So many symbols make the charts rescale often. The known word is as long as any can be, and also occurs without
/// the symbol that may be deleted.
#[test]
fn lines_that_need_rescaling() {
    for config in list_learners().filter(|config| config.grammar.is_none()) {
        let (mut segmenter, mut generator) = create_trained(&config, 60_000, 1, 30);
        let long = [&generator.generate(126, 1.0)[..], &[0, 1]].concat();
        let _ = segmenter.seed_word(&long, 2);
        let noise = generator.generate(150, 0.9);
        let line = [&noise[..20], &long, &noise[20..], &long[..127], &[0]].concat();
        assert!(check_posterior(&mut segmenter, (&line, &[], false), 3, &config).is_some(), "{config:?}");
    }
}

#[test]
fn lines_whose_best_segmentation_is_too_unlikely_for_a_float() {
    for config in ["model=bigram learner=dps", "model=colloc1-syll learner=dps chains=4 vowels=0,2"].map(parse_config) {
        let (mut segmenter, mut generator) = create_trained(&config, 4, 2, 10);
        let line = generator.generate(10_000, 0.5);
        let log_probability = check_posterior(&mut segmenter, (&line, &[], false), 997, &config);
        assert_eq!(log_probability.map(exp), Some(0.0), "{config:?}");
    }
}

/// A plain beam fills with paths that differ only in old decisions, and that one member of a committee favours.
#[test]
fn a_narrow_search_of_a_long_line_finds_what_a_wide_one_does() {
    for config in ["model=colloc2", "model=colloc1-syll learner=dps chains=4 vowels=0,2"].map(parse_config) {
        let (mut segmenter, mut generator) = create_trained(&config, 4, 3, 10);
        for _ in 0..4 {
            let line = generator.generate(200, 0.3);
            let [narrow, wide] = [3, 500].map(|count| segmenter.posterior(&line, count).unwrap().best);
            for (narrow, wide) in narrow.iter().zip(&wide) {
                assert!(narrow.log_probability > wide.log_probability - 1e-9, "{config:?}");
            }
        }
    }
}

#[test]
fn more_segmentations_lower_the_length_limit() {
    let (mut segmenter, mut generator) = create_trained(&parse_config("model=unigram"), 4, 0, 0);
    let line = generator.generate(70_000, 0.5);
    assert_eq!(segmenter.posterior(&line, 1000).unwrap_err().kind(), ErrorKind::TooLong);
    assert_eq!(segmenter.posterior(&line, 1).unwrap().best.len(), 1);
}
