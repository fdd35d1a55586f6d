//! `segue experiment`, checked against `prep`, `segment` and `eval`.

use std::collections::HashMap;

use crate::Sandbox;

const SAMPLE: &str = include_str!("../../../examples/sample/tagged.txt");

/// Lines of the sample, with approximate syllables.
fn read_sample_lines(skip: usize, take: usize) -> String {
    let text: String = SAMPLE.lines().skip(skip).take(take).flat_map(|line| [line, "\n"]).collect();
    text.replace("h ", "h ;esyll ").replace("y ", "y ;esyll ")
}

fn create_sandbox() -> Sandbox {
    Sandbox::with(&[("gold", &read_sample_lines(0, 300)), ("test", &read_sample_lines(300, 100))])
}

type Row = HashMap<String, String>;

fn run_experiment(sandbox: &Sandbox, options: &str) -> Vec<Row> {
    let text = sandbox.run_ok(&format!("experiment {options} --csv -"), "");
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// Each figure that `eval` prints is in the row.
#[track_caller]
fn assert_scores(row: &Row, printed: &str) {
    let figures = printed.lines().map(|line| line.split_once('\t').unwrap());
    for (name, value) in figures.filter(|figure| !figure.0.ends_with("_share")) {
        match value.parse::<f64>() {
            Ok(value) => assert!((row[name].parse::<f64>().unwrap() - value).abs() < 6e-5, "{name} {value}: {row:?}"),
            Err(_) => assert_eq!(row[name], ""),
        }
    }
}

#[test]
fn each_seed_scores_what_the_pipeline_scores() {
    let sandbox = create_sandbox();
    sandbox.write("words", "dh ah\ny uw\n");
    let cases = [
        ("phone", "--effort 2"),
        ("phone", "--final"),
        ("syllable", "--model bigram --learner dps"),
        ("phone", "--particles 10 --rejuvenate 2 --final"),
        ("phone", "--learner dps --rejuvenate 3 --defer --known-words words"),
        ("phone", "--learner gibbs --sweeps 20 --chains 2"),
    ];
    for (unit, options) in cases {
        let input = sandbox.run_ok(&format!("prep gold --unit {unit} --gold plain"), "");
        let rows = run_experiment(&sandbox, &format!("gold --unit {unit} {options} --seed 7 --seeds 2 --reasonable"));
        assert_eq!(rows.len(), 2);
        for (row, seed) in rows.iter().zip(["7", "8"]) {
            assert_eq!((&*row["seed"], &*row["utterances"]), (seed, "300"));
            let output = sandbox.run_ok(&format!("segment {options} --seed {seed}"), &input);
            assert_scores(row, &sandbox.run_ok("eval plain --reasonable", output));
        }
        // The default learner draws no samples.
        let is_seeded = !matches!(options, "--effort 2" | "--final");
        assert_eq!(rows[0]["token_fscore"] != rows[1]["token_fscore"], is_seeded, "{options}");
    }
}

#[test]
fn held_out_gold_is_segmented_by_the_frozen_model() {
    let sandbox = create_sandbox();
    let options = "--model bigram --learner dps";
    let rows = run_experiment(&sandbox, &format!("gold --unit syllable {options} --seeds 1 --test test"));
    sandbox.run_ok(&format!("segment {options} --save model"), sandbox.run_ok("prep gold --unit syllable", ""));
    let output =
        sandbox.run_ok("segment --load model --frozen", sandbox.run_ok("prep test --unit syllable --gold plain", ""));
    assert_eq!((&*rows[0]["scored"], &*rows[1]["scored"]), ("arrival", "held-out"));
    assert_scores(&rows[1], &sandbox.run_ok("eval plain", output));
}

#[test]
fn a_score_at_one_size_changes_no_other() {
    let sandbox = create_sandbox();
    // The test has syllables that the gold does not, which must not reach a model that is still learning.
    for learner in ["--model auto", "--particles 10", "--learner dps --final", "--learner blocked --sweeps 6"] {
        let run =
            |more| run_experiment(&sandbox, &format!("gold --unit syllable --test test --seeds 2 {learner} {more}"));
        let mut separate_runs = [run("--sizes 40"), run("--sizes 300")].concat();
        separate_runs.sort_by_key(|row| row["seed"].clone());
        assert_eq!(run("--sizes all,40 --html report"), separate_runs, "{learner}");
    }
}

#[test]
fn a_size_scores_the_first_lines() {
    let sandbox = create_sandbox();
    let output = sandbox.run_ok("segment", sandbox.run_ok("prep --gold plain", read_sample_lines(0, 50)));
    assert_scores(&run_experiment(&sandbox, "gold --sizes 50,300 --seeds 1")[0], &sandbox.run_ok("eval plain", output));
}

#[test]
fn configurations_combine_and_threads_change_nothing() {
    let sandbox = create_sandbox();
    let options =
        "gold --learner dps --alpha 5 --seeds 3 --config --model␣unigram --config --model␣bigram --vary alpha=1,50";
    let all = run_experiment(&sandbox, &format!("{options} --jobs 1"));
    assert_eq!(all, run_experiment(&sandbox, &format!("{options} --jobs 4")));
    let labels: Vec<_> = all.iter().step_by(3).map(|row| &*row["configuration"]).collect();
    assert_eq!(
        labels,
        ["model=unigram alpha=1", "model=unigram alpha=50", "model=bigram alpha=1", "model=bigram alpha=50"]
    );
    let alone = run_experiment(&sandbox, "gold --learner dps --model bigram --alpha 50 --seeds 3");
    assert_eq!(all[11]["log_probability"], alone[2]["log_probability"]);
}

#[test]
fn the_table_summarises_the_seeds() {
    let sandbox = create_sandbox();
    let options = "gold --learner dps --seeds 3";
    let mut scores: Vec<f64> =
        run_experiment(&sandbox, options).iter().map(|row| row["token_fscore"].parse().unwrap()).collect();
    scores.sort_by(f64::total_cmp);
    let mean = scores.iter().sum::<f64>() / 3.0;
    let deviation = (scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / 2.0).sqrt();
    let table = sandbox.run_ok(&format!("experiment {options}"), "");
    let cells: Vec<_> = table.lines().nth(1).unwrap().split_whitespace().take(6).collect();
    assert_eq!(cells.join(" "), format!("learner=dps arrival 300 {mean:.3} {deviation:.3} {:.3}", scores[1]));
}

#[test]
fn each_fold_is_scored_as_a_held_out_file() {
    let sandbox = create_sandbox();
    sandbox.write("training", read_sample_lines(0, 100) + &read_sample_lines(200, 100));
    sandbox.write("middle", read_sample_lines(100, 100));
    let folds = run_experiment(&sandbox, "gold --folds 3 --learner dpm");
    let expected = run_experiment(&sandbox, "training --test middle --seeds 1 --learner dpm");
    assert_eq!((folds.len(), &*folds[3]["fold"], &*folds[3]["scored"]), (6, "2", "held-out"));
    assert_eq!([2, 3].map(|index| &folds[index]["token_fscore"]), [0, 1].map(|index| &expected[index]["token_fscore"]));

    let scores = [1, 3, 5].map(|index| folds[index]["token_fscore"].parse::<f64>().unwrap());
    let mean = scores.iter().sum::<f64>() / 3.0;
    let standard_error = (scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / 6.0).sqrt();
    let table = sandbox.run_ok("experiment gold --folds 3 --learner dpm", "");
    assert!(table.ends_with(&format!(" {:.3}\n", 4.303 * standard_error)), "{table}");
}

#[test]
fn taught_lines_are_reserved_and_never_scored() {
    let sandbox = create_sandbox();
    sandbox.write("first", read_sample_lines(0, 50));
    sandbox.write("rest", read_sample_lines(50, 250));
    let options = "--learner dpm --seeds 1";
    let varied = run_experiment(&sandbox, &format!("gold {options} --vary taught=0,50"));
    assert!(varied.iter().all(|row| row["utterances"] == "250"));
    assert_eq!(varied[1]["configuration"], "learner=dpm taught=50");
    let output = sandbox.run_ok("segment --learner dpm --teach first", sandbox.run_ok("prep rest --gold plain", ""));
    assert_scores(&varied[1], &sandbox.run_ok("eval plain", output));
    let output = sandbox.run_ok("segment --learner dpm", sandbox.run_ok("prep gold", ""));
    assert_scores(&varied[0], &sandbox.run_ok("eval plain", output.split_inclusive('\n').skip(50).collect::<String>()));
    let from_file = run_experiment(&sandbox, &format!("rest {options} --teach gold --taught 50"));
    assert_eq!(from_file[0]["token_fscore"], varied[1]["token_fscore"]);
}

#[test]
fn a_study_compares_learners_on_several_corpora() {
    let sandbox = create_sandbox();
    sandbox.write("plain", "the dog\nthe cat\na dog\n".repeat(20));
    let options = "gold plain --chars --vary model=auto,bigram --vary taught=0,10 --seeds 1";
    let study = run_experiment(&sandbox, &format!("{options} --html report"));
    assert_eq!(study.iter().map(|row| &*row["corpus"]).collect::<Vec<_>>(), [["gold"; 4], ["plain"; 4]].concat());
    let alone = run_experiment(&sandbox, "plain --chars --model bigram --taught 10 --seeds 1");
    assert_eq!(study[7]["token_fscore"], alone[0]["token_fscore"]);
    let report = sandbox.read("report");
    assert_eq!((report.matches(" ± ").count(), report.matches(">taught lines<").count()), (16, 2));
    // The default learner is deterministic, but the utterances are a sample.
    assert!(!sandbox.run_ok("experiment gold", "").ends_with(" 0.000\n"));
}

#[test]
fn digraphs_and_integer_names_score_as_in_eval() {
    let sandbox = Sandbox::with(&[
        ("letters", &"an ga nga\nnga an\n".repeat(9)),
        ("ids", &"1 12 ;eword 11 2 ;eword\n1 12 ;eword\n".repeat(9)),
    ]);
    for (file, input_options, options) in [("letters --chars", " --chars", " --symbols a␣n␣g␣ng"), ("ids", "", "")]
    {
        let input = sandbox.run_ok(&format!("prep {file} --gold plain"), "");
        let output = sandbox.run_ok(&format!("segment --learner dpm{input_options}{options}"), input);
        assert_scores(
            &run_experiment(&sandbox, &format!("{file} --learner dpm{options}"))[0],
            &sandbox.run_ok("eval plain", output),
        );
    }
}

#[test]
fn encoding_and_white_space_do_not_change_scores() {
    let sandbox = create_sandbox();
    sandbox.write(
        "messy",
        format!("\u{feff}\r\n{}", read_sample_lines(0, 300).replace('\n', " \r\n\r\n").replace(' ', "\t ")),
    );
    let with_ids =
        read_sample_lines(0, 300).lines().enumerate().map(|(id, line)| format!("u{id} {line}\n")).collect::<String>();
    sandbox.write("kaldi", with_ids);
    let run = |file| {
        run_experiment(&sandbox, &format!("{file} --sizes 20,all --seeds 1 --final --learner dps --rejuvenate 2"))
    };
    assert_eq!(run("messy"), run("gold"));
    assert_eq!(run("kaldi --input-format kaldi"), run("gold"));
}

#[test]
fn the_learner_gets_no_boundaries_and_pauses_are_not_scored() {
    let sandbox = Sandbox::with(&[("chars", "ét é\n"), ("pause", "a b ;eword SIL ;eword c ;eword\n")]);
    assert_eq!(run_experiment(&sandbox, "chars --chars --learner dpm")[0]["token_fscore"], "0.000000");
    assert_eq!(run_experiment(&sandbox, "pause --learner dpm")[0]["token_fscore"], "1.000000");
}

#[test]
fn the_report_stands_alone_and_keeps_text_as_text() {
    let sandbox = Sandbox::with(&[("a&b.txt", &"<b> &x\n&x <b>\n".repeat(20)), ("held", "<b>\n"), ("one", "a\n")]);
    let options = "--chars --seeds 2 --html report --config --learner␣dps --config --learner␣gibbs␣--sweeps␣10";
    let table = sandbox.run_ok(&format!("experiment a&b.txt {options} --test held"), "");
    assert_eq!(table.lines().count(), 5);
    let report = sandbox.read("report");
    let plain = report.replace("<span>", "").replace("</span>", "");
    assert!(plain.contains("segue experiment 'a&amp;b.txt' --chars --seeds 2 --html report --config '--learner dps'"));
    assert!(report.contains("&lt;b&gt;"));
    // Three curves for the input, three for the held-out file, a trace of the stream, and two of the sweeps.
    assert_eq!(report.matches("<figure>").count(), 9);
    sandbox.run_ok(&format!("experiment one {options}"), "");
    for text in ["<b>", "<script", "href", "src=", "url(", "NaN"] {
        assert!(!report.contains(text) && !sandbox.read("report").contains(text), "{text}");
    }
}

#[test]
fn errors_are_named_and_nothing_is_lost() {
    let sandbox = create_sandbox();
    sandbox.write("empty", "\n");
    sandbox.write("plain", "the dog\n");
    let cases = [
        ("gold --csv gold", "also an input"),
        ("gold --test test --html test", "also an input"),
        ("gold --config --grammar␣plain --csv plain", "also an input"),
        ("gold --html missing/report", "cannot write missing/report"),
        ("gold --csv - --html -", "only one of"),
        ("empty", "empty has no utterances"),
        ("plain", "--chars"),
        ("gold --sizes 301", "gold has 300"),
        ("gold --taught 300", "gold can give 299"),
        ("gold plain --test test", "one --test for each corpus"),
        ("gold --sizes 0", "1 or more"),
        ("gold --seeds 0", "--seeds"),
        ("gold --vary model", "NAME=A,B"),
        ("gold --vary colour=red", "--colour"),
        ("gold --config bigram", "as in '--model bigram'"),
        ("gold --vary learner=gibbs,dpm --sweeps 5", "learner=dpm: sweeps applies only"),
        ("gold --learner dpm --max-utterance 3", "gold, line"),
    ];
    for (options, cause) in cases {
        assert_eq!(sandbox.run_failing(&format!("experiment {options}"), "", cause), "");
    }
    assert_eq!(sandbox.read("gold"), read_sample_lines(0, 300));
}
