//! The scores against their definitions, written out naively over sets of positions.
#![cfg(feature = "eval")]

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use segue::eval::{self, Counts, Leniency, Mismatch, Outcome, Reason};

/// Each line's letters, with whether the gold and the output have a boundary before each.
type Lines = Vec<Vec<(char, bool, bool)>>;

fn generate_lines() -> impl Strategy<Value = Lines> {
    let letter = (prop::sample::select(vec!['a', 'b', 'ə']), any::<bool>(), any::<bool>());
    prop::collection::vec(prop::collection::vec(letter, 0..9), 0..8)
}

fn format_texts(lines: &Lines) -> [String; 3] {
    let cuts: [fn(bool, bool) -> bool; 3] = [|gold, _| gold, |_, output| output, |_, _| true];
    cuts.map(|cut| {
        let letter = |&(c, gold, output)| format!("{}{c}", if cut(gold, output) { " " } else { "" });
        lines.iter().map(|line| line.iter().map(letter).collect::<String>() + "\n").collect()
    })
}

/// Each word's line, start and end.
fn find_spans(text: &str) -> Vec<(usize, usize, usize)> {
    let mut spans = Vec::new();
    for (number, line) in text.lines().enumerate() {
        let mut start = 0;
        for length in line.split_whitespace().map(|word| word.chars().count()) {
            spans.push((number, start, start + length));
            start += length;
        }
    }
    spans
}

fn count_matches<'t, T: Ord>(gold: &'t str, output: &'t str, items: impl Fn(&'t str) -> BTreeSet<T>) -> Counts {
    let (gold, found) = (items(gold), items(output));
    Counts { correct: gold.intersection(&found).count() as u64, found: found.len() as u64, gold: gold.len() as u64 }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn scores_follow_their_definitions(lines in generate_lines()) {
        let [gold, output, _] = &format_texts(&lines);
        let scores = eval::score(gold, output).unwrap();
        prop_assert_eq!(scores.token, count_matches(gold, output, |text| find_spans(text).into_iter().collect()));
        prop_assert_eq!(scores.types, count_matches(gold, output, |text| text.split_whitespace().collect()));
        let all = |text| find_spans(text).into_iter().flat_map(|(line, start, end)| [(line, start), (line, end)]).collect();
        prop_assert_eq!(scores.boundary_all, count_matches(gold, output, all));
        let inner = |text| find_spans(text).into_iter().filter(|span| span.1 > 0).map(|span| (span.0, span.1)).collect();
        prop_assert_eq!(scores.boundary_noedge, count_matches(gold, output, inner));
    }

    #[test]
    fn the_rand_index_counts_pairs(lines in generate_lines()) {
        let [gold, output, units] = &format_texts(&lines);
        let labels = |text| find_spans(text).into_iter().flat_map(|span| vec![span; span.2 - span.1]).collect::<Vec<_>>();
        let (a, b) = (labels(gold), labels(output));
        let mut table = [[0.0; 2]; 2];
        for i in 0..a.len() {
            (0..i).for_each(|j| table[usize::from(a[i] == a[j])][usize::from(b[i] == b[j])] += 1.0);
        }
        let [[true_negatives, false_positives], [false_negatives, true_positives]] = table;
        let denominator = (true_positives + false_negatives) * (false_negatives + true_negatives) + (true_positives + false_positives) * (false_positives + true_negatives);
        let expected: f64 = if false_positives + false_negatives == 0.0 { 1.0 } else { 2.0 * (true_positives * true_negatives - false_negatives * false_positives) / denominator };
        prop_assert!((eval::adjusted_rand_index(gold, output, units).unwrap() - expected).abs() < 1e-12);
    }

    #[test]
    fn the_breakdowns_add_up(lines in generate_lines()) {
        let [gold, output, _] = &format_texts(&lines);
        let scores = eval::score(gold, output).unwrap();
        let summary = eval::summarise(gold, output).unwrap();
        prop_assert_eq!(summary.tokens(Outcome::Correct), scores.token.correct);
        prop_assert_eq!(Outcome::ALL.iter().map(|&outcome| summary.tokens(outcome)).sum::<u64>(), scores.token.gold);
        let bands = eval::by_frequency(gold, output).unwrap();
        prop_assert_eq!(bands.iter().map(|band| band.token.correct).sum::<u64>(), scores.token.correct);
        prop_assert_eq!(bands.iter().map(|band| band.types.found).sum::<u64>(), scores.types.found);
    }

    #[test]
    fn real_words_are_scored_against_a_gold_cut_to_have_them(lines in generate_lines()) {
        let [gold, output, _] = &format_texts(&lines);
        let words: BTreeSet<_> = gold.split_whitespace().collect();
        let mut ends: BTreeSet<_> = find_spans(gold).into_iter().map(|(line, _, end)| (line, end)).collect();
        let mut correct = 0;
        for (word, (line, start, end)) in output.split_whitespace().zip(find_spans(output)) {
            if words.contains(word) {
                correct += 1;
                ends.retain(|&edge| edge <= (line, start) || edge >= (line, end));
                ends.extend([(line, start), (line, end)].into_iter().filter(|edge| edge.1 > 0));
            }
        }
        let scores = eval::reasonable_errors(gold, output, &Leniency { threshold: 1, ..Default::default() }).unwrap();
        prop_assert_eq!((scores.token.correct, scores.token.gold), (correct, ends.len() as u64));
    }
}

#[test]
fn a_morpheme_is_reasonable_on_its_own_side_and_from_the_tenth_time() {
    let leniency = Leniency { morphemes: &["re-"], ..Default::default() };
    let share = |gold: &str, output: &str, times| {
        eval::reasonable_errors(&gold.repeat(times), &output.repeat(times), &leniency).unwrap().share(Reason::Morpheme)
    };
    assert_eq!(share("redo\n", "re do\n", 10), Some(0.5));
    assert_eq!(share("redo\n", "re do\n", 9), Some(0.0));
    assert_eq!(share("vere\n", "ve re\n", 10), Some(0.0));
}

#[test]
fn mismatches_name_their_lines() {
    let message = eval::score("a b\n\nthe dog ran\n", "ab\nthe dig ran\n").unwrap_err().to_string();
    assert_eq!(message, r#"line 2 does not match line 3 of the gold: it has "dig ran" where the gold has "dog ran""#);
    assert!(matches!(eval::score("a b", "a"), Err(Mismatch::Text { line: 1, .. })));
    assert!(matches!(eval::score("ab", "a bc"), Err(Mismatch::Text { line: 1, .. })));
    assert_eq!(eval::score("a\nb", "a\n"), Err(Mismatch::TooShort { gold_line: 2 }));
    assert_eq!(eval::score("a\n", "a\n\nb"), Err(Mismatch::TooLong { line: 3 }));
    let split = eval::adjusted_rand_index("xab", "xa b", "x ab");
    assert_eq!(split, Err(Mismatch::SplitUnit { line: 1, unit: "ab".into() }));
}

#[test]
fn an_id_maps_to_one_word_and_needs_the_right_boundaries() {
    let (gold, true_words) = ("a a a b b\n\nc d\n", "x x x y y\nz w\n");
    let score = |output, ids| eval::score_identities(gold, output, true_words, ids).map(|counts| counts.correct);
    assert_eq!(score(gold, "1 1 1 2 2\n3 4"), Ok(7));
    assert_eq!(score(gold, "1 1 1 1 1\n3 4"), Ok(5));
    assert_eq!(score(gold, "1 1 2 3 3\n4 5"), Ok(6));
    assert_eq!(score("aa a b b\ncd", "1 1 2 2\n3"), Ok(3));
    assert_eq!(score(gold, "1 1 1 2 2\n3").unwrap_err().message(), "line 3 of the output has 2 words, but 1 labels");
    assert!(score(gold, "1 1 1 2 2\n3 4\n5").unwrap_err().message().contains("before line 3"));
}

#[test]
fn a_space_may_replace_the_separator_of_integer_symbols() {
    let (gold, output) = ("1_12 3 4_5\n1", "1 12_3 4_5\n1");
    assert_eq!(eval::score(gold, output).unwrap().token, Counts { correct: 2, found: 4, gold: 4 });
    assert_eq!(eval::adjusted_rand_index(gold, gold, "1 12 3 4 5\n1"), Ok(1.0));
    let leniency = Leniency { threshold: 1, ..Default::default() };
    assert_eq!(eval::reasonable_errors(gold, output, &leniency).unwrap().token.correct, 3);
    assert!(eval::score("1_2", "1 _2").is_ok());
    assert!(eval::score("1_12", "11_2").is_err());
}

#[test]
fn empty_texts_have_no_scores() {
    assert!(eval::score("", "\n").unwrap().figures().iter().all(|(_, value)| value.is_none()));
}
