//! `segue morph`, and `segue eval` on word lists.

use super::Sandbox;

const LABELLED: &str = "walk ed\nwalk ing\njump s\njump ed\ntalk ing\ntalk s\n";

#[test]
fn every_line_keeps_its_position_in_both_formats() {
    let sandbox = Sandbox::with(&[("labelled", LABELLED)]);
    let input = "\u{FEFF}12 talked\r\n\r\n3\tjumping \r\na\r\n1984";
    assert_eq!(sandbox.run_ok("morph --train labelled --frozen --threshold 1", input), "talked\n\njumping\na\n1984\n");
    let output = sandbox.run_ok("morph --train labelled --format challenge", "12 talked\n\njumping\n");
    assert_eq!(output, "talked\ttalk ed\n\njumping\tjump ing\n");
    assert_eq!(sandbox.run_ok("morph", ""), "");
}

#[test]
fn a_saved_model_splits_unseen_words() {
    let keyed: String = LABELLED.lines().map(|word| format!("{}\t{word}\n", word.replace(' ', ""))).collect();
    let sandbox = Sandbox::with(&[("plain", LABELLED), ("keyed", &keyed), ("tabs", &LABELLED.replace(' ', "\t"))]);
    for (method, file) in [("auto", "plain"), ("promodes-1", "keyed"), ("promodes-committee", "tabs")] {
        sandbox.run_ok(&format!("morph --method {method} --train {file} --save model"), "");
        assert_eq!(sandbox.run_ok("morph --load model", "jumping\n"), "jump ing\n");
    }
}

#[test]
fn the_wrong_input_is_named() {
    let sandbox = Sandbox::with(&[("words", "walked\n"), ("labels", "cats\tcat_N +PL\n")]);
    sandbox.run_failing("morph", "cats\nwalk ed\n", "line 2");
    sandbox.run_failing("morph", "a".repeat(10_001), "limit of 10000");
    sandbox.run_failing("morph --method magic", "", "promodes-1");
    sandbox.run_failing("morph --threshold 2", "", "from 0 to 1");
    sandbox.run_failing("morph --frozen", "", "--train or --load");
    sandbox.run_failing("morph --save model", "", "no words");
    sandbox.run_failing("morph --train words", "", "no word is split");
    sandbox.run_failing("morph --train labels", "", "labels: line 1");
    sandbox.run_failing("morph --load words", "", "not a Segue morph model");
    sandbox.run_failing("morph words --save words", "", "also an input");
    sandbox.run_failing("morph words --save labels", "", "not a morph model");
}

#[test]
fn eval_scores_the_gold_words_of_a_longer_list() {
    let sandbox = Sandbox::with(&[("gold", "cat s\ndog s\n"), ("labels", "cats\tcat_N +PL\ndogs\tdog_N +PL\n")]);
    let output = "d og s\nbird\ncat s\n";
    assert!(sandbox.run_ok("eval --morphs gold", output).ends_with("boundary_noedge_fscore\t0.8\n"));
    assert_eq!(sandbox.run_ok("eval --pairs labels", output), "pair_precision\t1\npair_recall\t1\npair_fscore\t1\n");
    sandbox.run_failing("eval gold", output, "--morphs");
    sandbox.run_failing("eval --morphs gold", "cat s\n", "lacks \"dogs\"");
}

#[test]
#[cfg(unix)]
fn the_manual_runs_and_prints_what_it_shows() {
    let manual = include_str!("../../../docs/morphology.md");
    let block = |kind| manual.split(kind).nth(1).unwrap().split("```").next().unwrap();
    let script = format!("segue() {{ \"$0\" \"$@\"; }}\n{}", block("```sh\n"));
    let sandbox = Sandbox::with(&[]);
    let mut shell = std::process::Command::new("sh");
    let output =
        shell.args(["-ec", &script, env!("CARGO_BIN_EXE_segue")]).current_dir(sandbox.path("")).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), block("```text\n"));
}
