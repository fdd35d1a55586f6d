use std::io::Write;

use segue::Segmenter;

use crate::{Sandbox, exchange_line, read_sample};

fn count_utterances(sandbox: &Sandbox, name: &str) -> u64 {
    Segmenter::load(&std::fs::read(sandbox.path(name)).unwrap()).unwrap().statistics().utterances
}

#[test]
fn saving_and_loading_continue_an_unbroken_run() {
    let (sandbox, all, head) = (Sandbox::with(&[]), read_sample(200), read_sample(90));
    for options in ["--seed 2", "--particles 5 --inventory arpabet"] {
        let first = sandbox.run_ok(&format!("segment {options} --save model"), &head);
        let second = sandbox.run_ok(&format!("segment {options} --load model --save model"), &all[head.len()..]);
        assert_eq!(first + &second, sandbox.run_ok(&format!("segment {options}"), &all));
        assert_eq!(count_utterances(&sandbox, "model"), 200);
    }
    sandbox.run_failing("segment --load model --particles 6", "", "--particles");
    sandbox.run_failing("segment --load model -o model", "", "also an input");
}

#[test]
fn a_frozen_model_learns_nothing() {
    let sandbox = Sandbox::with(&[]);
    sandbox.run_ok("segment --save model", read_sample(50));
    let output = sandbox.run_ok("segment --load model --frozen --save again", read_sample(100).repeat(2));
    assert_eq!(output[..output.len() / 2], output[output.len() / 2..]);
    assert_eq!(sandbox.run_ok("lexicon again", ""), sandbox.run_ok("lexicon model", ""));
}

#[test]
fn bad_input_keeps_what_was_learned_before_it() {
    let sandbox = Sandbox::with(&[]);
    for options in ["--seed 1", "--learner dpm", "--learner gibbs"] {
        let command = format!("segment {options} --save model");
        sandbox.run_failing(&command, [read_sample(30).as_bytes(), b"\xFF\na b\n"].concat(), "line 31");
        assert_eq!(count_utterances(&sandbox, "model"), 30);
        sandbox.run_failing(&command, b"\xE9\n", "line 1");
        assert_eq!(count_utterances(&sandbox, "model"), 30);
    }
}

#[test]
fn an_unwritable_path_is_found_first_and_a_bad_snapshot_is_named() {
    let sandbox = Sandbox::with(&[("text", "a b c\n")]);
    assert_eq!(sandbox.run_failing("segment text --save missing/model", "", "cannot write missing/model"), "");
    sandbox.run_failing("segment text --save .", "", "directory");
    sandbox.run_failing("lexicon text", "", "text: this is not a Segue snapshot");
    if cfg!(unix) {
        sandbox.run_failing("lexicon /dev/zero", "", "not a Segue snapshot");
    }
}

#[test]
fn a_closed_pipe_saves() {
    let sandbox = Sandbox::with(&[]);
    let mut child = sandbox.spawn("segment --save model");
    exchange_line(&mut child, "a b\n");
    drop(child.stdout.take());
    // Another test's child can hold the pipe open for a moment, so this goes on until the command has gone.
    while child.stdin.as_mut().unwrap().write_all(b"c d\n").is_ok() {}
    assert!(child.wait().unwrap().success());
    assert!(count_utterances(&sandbox, "model") >= 2);
}

#[cfg(unix)]
#[test]
fn a_signal_saves_while_the_input_is_silent() {
    for signal in ["INT", "TERM"] {
        let sandbox = Sandbox::with(&[]);
        let mut child = sandbox.spawn("segment --save model");
        exchange_line(&mut child, "a b\n");
        let _still_open = child.stdin.take();
        let kill = format!("kill -{signal} {}", child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(count_utterances(&sandbox, "model"), 1);
    }
}

#[test]
fn the_lexicon_is_a_table_or_a_dictionary() {
    let sandbox = Sandbox::with(&[]);
    let input = "t s | t s | t s\nts | ts\n# # a\n";
    sandbox.run_ok("segment --learner dpm --boundary | --segmented --save model", input);
    assert_eq!(sandbox.run_ok("lexicon model --min-count 2", ""), "ts\t3\tt s\nts\t2\tts\n");
    assert_eq!(sandbox.run_ok("lexicon model --format dict", ""), "ts t s\nts_2 ts\n_##a_ # # a\n");
    assert_eq!(sandbox.run_ok("lexicon model --parameters", ""), "alpha\t20\n");
}

#[test]
fn saving_replaces_neither_a_text_nor_a_model_with_an_empty_one() {
    let sandbox = Sandbox::with(&[("corpus.txt", "a b\n"), ("empty", "")]);
    assert_eq!(
        sandbox.run_failing("segment --save corpus.txt", "a b\n", "corpus.txt exists and is not a Segue snapshot"),
        ""
    );
    assert_eq!(sandbox.read("corpus.txt"), "a b\n");
    sandbox.run_ok("segment --save model", read_sample(30));
    sandbox.run_ok("segment --save empty", "");
    for (options, input) in [("--seed 1", ""), ("--learner gibbs", ""), ("--seed 1", "\nsil\n"), ("--load empty", "")] {
        sandbox.run_failing(&format!("segment {options} --save model"), input, "nothing was learned");
        assert_eq!(count_utterances(&sandbox, "model"), 30);
    }
    sandbox.run_ok("segment --load model --save model", "");
}

#[test]
fn final_answers_are_printed_up_to_bad_input() {
    let (sandbox, good) = (Sandbox::with(&[]), read_sample(100));
    for options in ["--final", "--learner dpm --final", "--learner gibbs --sweeps 4"] {
        let command = format!("segment {options}");
        let output =
            sandbox.run_failing(&command, [good.as_bytes(), b"\xFF\na b\n"].concat(), "line 101: invalid UTF-8");
        assert_eq!(output, sandbox.run_ok(&command, &good), "{options}");
    }
}

#[test]
fn frozen_input_in_another_notation_is_refused() {
    let (sandbox, command) = (
        Sandbox::with(&[("short", "L UH K\n"), ("long", &read_sample(200).to_uppercase())]),
        "segment --load model --frozen",
    );
    sandbox.run_ok("segment --save model", read_sample(100));
    for file in ["short", "long"] {
        assert_eq!(
            sandbox.run_failing(&format!("{command} {file}"), "", "shares almost no symbol with the snapshot"),
            ""
        );
        sandbox.run_ok(&format!("{command} {file} --no-input-check"), "");
    }
    sandbox.run_ok(command, format!("A TITLE LINE\n{}", read_sample(5)));
}

#[test]
fn frozen_decoding_in_parallel_gives_what_the_library_gives() {
    let input = format!("{}l uh k NEW sil l uh k\n{}\n", read_sample(700), read_sample(1300).replace('\n', " sil "));
    let sandbox = Sandbox::with(&[("input", &input)]);
    for options in ["--seed 0", "--model bigram"] {
        sandbox.run_ok(&format!("segment {options} --save model"), read_sample(100));
        let mut segmenter = Segmenter::load(&std::fs::read(sandbox.path("model")).unwrap()).unwrap();
        let mut expected = String::new();
        for names in input.lines().map(|line| Vec::from_iter(line.split_whitespace())) {
            let symbols = Vec::from_iter(names.iter().map(|name| segmenter.symbol(name).unwrap()));
            let words = segmenter.segment(&symbols).unwrap().words.iter().map(|word| names[word.span()].concat());
            expected += &(Vec::from_iter(words).join(" ") + "\n");
        }
        assert_eq!(sandbox.run_ok("segment --load model --frozen input", ""), expected, "{options}");
        assert_eq!(sandbox.run_ok("segment --load model --frozen", &input), expected, "{options}");
    }
}
