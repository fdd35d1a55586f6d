//! The Bayes factor against its closed form, and against sums over seatings that were enumerated independently.
#![cfg(feature = "research")]

use segue::bayes_factor::{Error, MAX_BIGRAM_TOKENS, Prior, Terms, compare};

fn parse_corpus(text: &str) -> Vec<Vec<&[u8]>> {
    text.split('/').map(|utterance| utterance.split_whitespace().map(str::as_bytes).collect()).collect()
}

fn compute_terms(text: &str, prior: &Prior) -> Terms {
    compare(&parse_corpus(text), &parse_corpus(text), prior).unwrap().first
}

/// The summed probability of every segmentation of a text.
fn compute_evidence(text: &str, prior: &Prior) -> f64 {
    let mut segmentations = vec![String::new()];
    for (index, symbol) in text.char_indices() {
        let is_inside = index > 0 && !text[index - 1..=index].contains('/');
        let gaps = if is_inside { &["", " "][..] } else { &[""] };
        segmentations =
            segmentations.iter().flat_map(|s| gaps.iter().map(move |gap| format!("{s}{gap}{symbol}"))).collect();
    }
    segmentations.iter().map(|text| compute_terms(text, prior).all_seatings().exp()).sum()
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual / expected - 1.0).abs() < 1e-9, "{actual} is not {expected}");
}

#[test]
fn the_factor_has_its_closed_form() {
    for (symbols, alpha, stop, end) in [(4, 1.0, 0.5, 0.5), (50, 20.0, 0.3, 0.1), (7, 0.2, 0.9, 0.8)] {
        let prior = Prior { symbols, stop, alpha, alpha1: None, end: Some(end) };
        let factor = compare(&parse_corpus("ba di ba"), &parse_corpus("ba diba"), &prior).unwrap().factor();
        let symbol_count = symbols as f64;
        assert_close(factor.utterance_ends.exp(), 1.0 - end);
        assert_close(factor.word_reuse.exp(), 1.0 / (2.0 + alpha));
        let one_seating = symbol_count * symbol_count * (1.0 - end) / ((2.0 + alpha) * (1.0 - stop) * (1.0 - stop));
        assert_close(factor.one_seating().exp(), one_seating);
        assert_close(
            factor.all_seatings().exp(),
            one_seating * (1.0 + alpha * stop * (1.0 - stop) / (symbol_count * symbol_count)),
        );
    }
}

#[test]
fn sums_over_seatings_equal_enumeration() {
    let prior = |symbols, stop, alpha, alpha1, end| Prior { symbols, stop, alpha, alpha1, end };
    for (best, prior, expected, posterior) in [
        ("ab cd/de fg/cd de", prior(7, 0.5, 1.0, None, Some(0.5)), 2.126784741e-14, 0.698490),
        ("ab ab/ab/ba", prior(3, 0.3, 2.0, None, None), 2.157963565e-06, 0.900770),
        ("ab ab/ab", prior(2, 0.5, 3.0, Some(2.0), None), 4.911563752e-4, 0.878508),
        ("a a a a/a a a", prior(2, 0.7, 1.5, Some(4.0), Some(0.3)), 3.873683262e-4, 0.761237),
    ] {
        assert_close(compute_evidence(&best.replace(' ', ""), &prior), expected);
        assert!((compute_terms(best, &prior).all_seatings().exp() / expected - posterior).abs() < 1e-6, "{best}");
    }
}

#[test]
fn the_bigram_seating_has_one_table_for_each_pair() {
    let prior = Prior { alpha: 3.0, alpha1: Some(2.0), ..Prior::bigram(2) };
    // `a` and the edge are new in their contexts and in the lexicon. Then both join their tables.
    assert_close(compute_terms("a/a", &prior).one_seating().exp(), 0.125 * (3.0 * 0.5 / 4.0) / 3.0 / 3.0);
}

#[test]
fn a_long_word_does_not_underflow() {
    let text = format!("{0}/{0}", "a".repeat(2000));
    for prior in [Prior::unigram(50), Prior::bigram(50)] {
        assert!(compute_terms(&text, &prior).all_seatings().is_finite());
    }
}

#[test]
fn bad_input_is_refused() {
    let error = |first, second, prior| compare(&parse_corpus(first), &parse_corpus(second), &prior).unwrap_err();
    assert_eq!(error("a/b", "a/c", Prior::unigram(9)), Error::Mismatch { utterance: 2 });
    assert_eq!(error("a/b", "a", Prior::unigram(9)), Error::Mismatch { utterance: 2 });
    assert_eq!(error("abc", "abc", Prior::unigram(2)), Error::Symbols { used: 3 });
    assert!(matches!(
        error("a", "a", Prior { alpha: f64::NAN, ..Prior::unigram(2) }),
        Error::Parameter { name: "alpha", .. }
    ));
    let long = "a ".repeat(MAX_BIGRAM_TOKENS);
    assert_eq!(error(&long, &long, Prior::bigram(2)), Error::TooLarge);
}
