use segue::eval::{self, Figure};

use crate::{Sandbox, get_shared_path};

#[test]
fn the_figures_are_printed_in_order() {
    let sandbox = Sandbox::with(&[("gold", "a bc\nd\n"), ("input", "abc\nd\n")]);
    let values = |report: String| {
        report.lines().map(|line| line.split('\t').nth(1).unwrap().to_owned() + " ").collect::<String>()
    };
    let report = sandbox.run_ok("eval gold -r input --chars", "abc\nd\n");
    assert_eq!(values(report), "0.5 0.3333 0.4 0.5 0.3333 0.4 1 0.8 0.8889 None 0 0 0.3333 ");
    sandbox.run_failing("eval gold -r input", "abc\nd\n", "--chars");
}

#[test]
fn the_gold_can_be_named_in_any_position() {
    let sandbox = Sandbox::with(&[("gold", "a b c\n"), ("output", "a bc\n")]);
    for arguments in ["gold output", "output --gold gold", "--gold gold output", "--gold gold", "gold --chars output"] {
        let report = sandbox.run_ok(&format!("eval {arguments}"), "a bc\n");
        assert!(report.starts_with("token_precision\t0.5\ntoken_recall\t0.3333\n"), "{arguments}");
    }
    sandbox.run_failing("eval --gold gold gold output", "", "only the segmentation");
}

#[test]
fn identities_come_from_json_a_file_or_the_spellings() {
    let sandbox =
        Sandbox::with(&[("gold", "buk bok\n\nbuk a\n"), ("true", "book book\nbook a\n"), ("ids", "1 1\n1 1\n")]);
    let json = "{\"words\":[\"buk\",\"bok\"],\"word_ids\":[1,1]}\n{\"words\":[\"buk\",\"a\"],\"word_ids\":[1,null]}\n";
    assert!(sandbox.run_ok("eval gold --words true", json).ends_with("identity_fscore\t1\n"));
    assert!(sandbox.run_ok("eval gold --words true --ids ids", json).ends_with("identity_fscore\t0.75\n"));
    assert!(sandbox.run_ok("eval gold gold --words true", "").ends_with("identity_fscore\t0.75\n"));
    sandbox.write("true", "book\n");
    sandbox.run_failing("eval gold --words true", json, "line 1 of the gold has 2 words, but 1 labels");
}

#[test]
fn errors_are_broken_down() {
    let files = [("gold", "at the café\njumping\n"), ("suffixes", "\u{FEFF}-ing\r\n"), ("function", "at\nthe\n")];
    let sandbox = Sandbox::with(&files);
    let options = "--errors --by-frequency --morphemes suffixes --function-words function --reasonable-threshold 1";
    let report = sandbox.run_ok(&format!("eval gold -s summary {options}"), "atthe cafe\u{301}\njump ing\n");
    for line in ["under_tokens\t2", "frequency_1_1_token_recall\t0.25", "reasonable_token_precision\t0.75"] {
        assert!(report.lines().any(|actual| actual == line), "{line} is not in {report}");
    }
    let summary: serde_json::Value = serde_json::from_str(&sandbox.read("summary")).unwrap();
    let expected =
        serde_json::json!({"over": {"jumping": 1}, "under": {"at": 1, "the": 1}, "mis": {}, "correct": {"café": 1}});
    assert_eq!(summary, expected);
}

#[test]
fn symbols_that_compose_when_joined_still_match() {
    let sandbox = Sandbox::with(&[("gold", "\u{1112}\u{1161} \u{1102}\u{1161}\n")]);
    assert!(sandbox.run_ok("eval gold", "\u{1112} \u{1161} \u{1102}\u{1161}\n").contains("token_recall\t0.5\n"));
}

#[test]
fn a_zero_width_space_is_a_boundary() {
    let sandbox = Sandbox::with(&[("gold", "a\u{200B}b\u{AD}c\n")]);
    assert!(sandbox.run_ok("eval gold", "a bc\n").contains("token_fscore\t1\n"));
}

#[test]
fn kaldi_ids_are_checked_and_not_scored() {
    let sandbox = Sandbox::with(&[("gold", "u1 a b\n")]);
    assert!(sandbox.run_ok("eval gold --input-format kaldi", "u1 ab\n").starts_with("token_precision\t0\n"));
    sandbox.run_failing("eval gold --input-format kaldi", "u2 ab\n", "line 1: the id is u2");
}

#[test]
fn texts_that_do_not_match_are_refused() {
    let sandbox = Sandbox::with(&[("gold", "a b\nc d\n"), ("tagged", "a ;eword\n")]);
    sandbox.run_failing("eval gold", "ab\nce\n", "standard input: line 2 does not match");
    sandbox.run_failing("eval gold", "ab\n", "line 2 of the gold");
    sandbox.run_failing("eval tagged", "a\n", "segue prep");
}

#[test]
#[ignore = "needs the corpora"]
fn the_figures_are_those_of_wordseg() {
    let read = |name: &str| std::fs::read_to_string(get_shared_path("samples/wordseg-eval").join(name)).unwrap();
    let (gold, prepared) = (read("gold.txt"), read("prepared.txt"));
    let expected: serde_json::Value = serde_json::from_str(&read("scores.json")).unwrap();
    let sandbox = Sandbox::with(&[]);
    assert_eq!(sandbox.run_ok("prep -g gold", read("tagged.txt")).trim_end(), prepared.trim_end());
    assert_eq!(sandbox.read("gold").trim_end(), gold.trim_end());
    sandbox.write("prepared", &prepared);
    for learner in ["tp", "dibs"] {
        let output = read(&format!("segmented.{learner}.txt"));
        let mut figures = eval::score(&gold, &output).unwrap().figures().to_vec();
        figures.push(("adjusted_rand_index", eval::adjusted_rand_index(&gold, &output, &prepared).ok()));
        let mut report = String::new();
        for (name, value) in figures {
            let expected = expected[learner][name].as_f64();
            assert!((value.unwrap() - expected.unwrap()).abs() < 1e-12, "{learner} {name}");
            report += &format!("{name}\t{}\n", Figure(expected));
        }
        assert_eq!(sandbox.run_ok("eval gold -r prepared", output), report);
    }
}
