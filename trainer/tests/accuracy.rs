//! Floors under the default learner, .01 below the scores in `docs/benchmarks.md`.

use segue::Config;
use segue_trainer::benchmark::{LANGUAGES, SYLLABIFIED, score_corpus};
use segue_trainer::score::Score;
use std::path::{Path, PathBuf};

fn score(name: &str, conditions: &str) -> Score {
    let default = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared");
    let corpora = std::env::var_os("SEGUE_SHARED").map_or(default, PathBuf::from).join("corpora");
    score_corpus(&corpora, name, conditions, &Config::default()).unwrap()
}

fn assert_min_score(name: &str, conditions: &str, floor: f64) {
    let actual = score(name, conditions).compute_token_f();
    assert!(actual >= floor, "{name}, {conditions}: {actual:.3} is under {floor:.3}");
}

#[test]
#[ignore = "needs the corpora"]
fn scores_hold_their_floors() {
    for (name, conditions, floor) in [
        ("english/brent", "plain", 0.921),
        ("english/brent", "noise=0.2", 0.710),
        ("english/brent", "one-line", 0.905),
        ("english/brent", "memory-limit=256K", 0.891),
        ("english/brent", "list+frozen", 0.979),
        ("english/brent", "list+distractors=50000", 0.978),
        ("languages/turkish", "list", 0.966),
        ("text/mboshi", "plain", 0.626),
        ("text/mboshi", "taught=200", 0.783),
        ("text/mboshi", "taught=1000", 0.857),
        ("text/mboshi", "list", 0.957),
        ("text/mboshi", "list+frozen", 0.921),
        ("text/thai", "plain", 0.767),
        ("text/thai:chars", "plain", 0.777),
        ("text/thai", "list", 0.895),
        ("text/chinese", "plain", 0.715),
        ("recognized/brent-ctc-per21", "plain", 0.715),
        ("recognized/brent-ctc-per41", "plain", 0.559),
        ("recognized/brent-sphinx-per46", "plain", 0.529),
        ("recognized/mboshi-ctc-per27", "plain", 0.223),
    ] {
        assert_min_score(name, conditions, floor);
    }
}

#[test]
#[ignore = "needs the corpora"]
fn mean_scores_hold_their_floors() {
    for (directory, names, floor) in [("languages", &LANGUAGES[..], 0.873), ("syllabified", &SYLLABIFIED, 0.852)] {
        let total: f64 =
            names.iter().map(|name| score(&format!("{directory}/{name}"), "plain").compute_token_f()).sum();
        assert!(total >= floor * names.len() as f64, "{directory}: {:.3}", total / names.len() as f64);
    }
}

#[test]
#[ignore = "needs the corpora"]
fn messy_streams_cost_little() {
    for name in ["languages/turkish", "text/mboshi", "text/chinese"] {
        let plain = score(name, "plain").compute_token_f();
        let second_reading = format!("after={name}");
        for conditions in
            ["full-stop", "markers", "foreign-line", "repeats", "after=english/brent", "tones", &second_reading]
        {
            assert_min_score(name, conditions, plain - 0.04);
        }
    }
    assert_min_score("text/mboshi", "accents", score("text/mboshi", "plain").compute_token_f() - 0.04);
}

#[test]
#[ignore = "needs the corpora"]
fn final_answers_are_no_worse_than_on_arrival() {
    for name in [
        "english/brent",
        "languages/turkish",
        "text/mboshi",
        "text/thai",
        "text/chinese",
        "syllabified/farsi",
        "recognized/brent-ctc-per41",
    ] {
        assert_min_score(name, "final", score(name, "plain").compute_token_f());
    }
}

#[test]
#[ignore = "needs the corpora"]
fn confidences_are_calibrated() {
    for name in ["english/brent", "text/mboshi", "text/chinese", "recognized/brent-ctc-per21"] {
        let error = score(name, "plain").words.compute_error();
        assert!(error < 0.05, "{name}: {error:.3}");
    }
    assert!(score("english/brent", "plain").boundaries.compute_error() < 0.03);
}

#[test]
#[ignore = "needs the corpora"]
fn little_memory_costs_unigram_dpm_little() {
    let unlimited = score("english/brent", "model=unigram").compute_token_f();
    assert_min_score("english/brent", "model=unigram+memory-limit=64K", unlimited - 0.03);
}
