//! Lines and recordings that do not end.

use std::io::{Read, Write};
use std::sync::mpsc::channel;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use segue_cli::input::{Corpus, InputFormat, InputOptions, Records};

use crate::hostile::reader;
use crate::{Sandbox, parse_json_lines, read_sample};

const PIECES: &[&str] = &[
    "a",
    "n",
    "g",
    "ng",
    " ",
    " ",
    "  ",
    "\n",
    "\r\n",
    "é",
    "e\u{301}",
    "t͡ʃʰ",
    "<w>",
    "(en)",
    "\u{200B}",
    "a_B",
    "aaaaaaaaa",
];

/// Each entry as its line, id, symbols and known boundaries.
fn read_entries(text: &str, options: &InputOptions, step: Option<u64>) -> Vec<(u64, String, Vec<String>, Vec<u32>)> {
    let mut records = Records::new(reader(text, step.unwrap_or(u64::MAX)), options).unwrap();
    if step.is_some() {
        records.enable_open_records();
    }
    let mut corpus = Corpus::new("test", options);
    while corpus.read_one(&mut records).unwrap() {}
    Vec::from_iter(corpus.iter().map(|entry| {
        let names = entry.names(0..entry.symbols.len()).map(str::to_owned).collect();
        (entry.line(), entry.id_and_channel().0.to_owned(), names, entry.boundaries.to_vec())
    }))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_line_in_parts_has_the_symbols_of_the_whole(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40),
        [chars, has_ids, has_mark, has_inventory]: [bool; 4],
        step in 1..20u64,
    ) {
        let options = InputOptions {
            chars,
            input_format: if has_ids { InputFormat::Kaldi } else { InputFormat::Text },
            boundary: has_mark.then(|| "<w>".into()),
            inventory: has_inventory.then(|| ("a n g ng nga".into(), String::new())),
            no_input_check: true,
            ..Default::default()
        };
        let text = pieces.concat();
        prop_assert_eq!(read_entries(&text, &options, Some(step)), read_entries(&text, &options, None));
    }
}

/// The first bytes that a command prints while its input stays open.
fn read_while_open(sandbox: &Sandbox, command: &str, input: &str, byte_count: usize) -> String {
    let mut child = sandbox.spawn(command);
    child.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
    let (mut stdout, (sender, receiver)) = (child.stdout.take().unwrap(), channel());
    std::thread::spawn(move || {
        let mut bytes = vec![0; byte_count];
        stdout.read_exact(&mut bytes).unwrap();
        sender.send(bytes)
    });
    // The timeout only makes a command that never answers fail the test.
    let bytes = receiver.recv_timeout(Duration::from_secs(60)).unwrap();
    child.wait().unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn words_before_a_pause_are_printed_while_the_line_is_open() {
    let sandbox = Sandbox::with(&[]);
    let line = read_sample(20).replace('\n', " sil ");
    sandbox.run_ok("segment --save model", read_sample(100));
    for command in ["segment", "segment --format json-words", "segment --load model --frozen"] {
        let expected = sandbox.run_ok(command, &line);
        assert_eq!(read_while_open(&sandbox, command, &line, expected.len() - 1), expected.trim_end(), "{command}");
    }
    let ctm = "r 1 0.0 0.1 hh\nr 1 0.1 0.1 ay\nr 1 0.2 0.1 sil\n";
    let expected = sandbox.run_ok("segment --input-format ctm --format ctm", ctm);
    assert_eq!(read_while_open(&sandbox, "segment --input-format ctm --format ctm", ctm, expected.len()), expected);
}

#[test]
fn the_default_commits_words_without_a_pause_and_as_the_library_does() {
    let line = read_sample(1200).replace('\n', " ");
    let (sandbox, names) = (Sandbox::with(&[("line", &line)]), Vec::from_iter(line.split_whitespace()));
    let mut segmenter = segue::Segmenter::new(&segue::Config::default()).unwrap();
    let symbols = Vec::from_iter(names.iter().map(|name| segmenter.symbol(name).unwrap()));
    let words = segmenter.push(&symbols).unwrap().words;
    let spell_words = |symbol_count: usize| {
        let words = words.iter().filter(|word| word.span().end <= symbol_count);
        Vec::from_iter(words.map(|word| names[word.span()].concat())).join(" ")
    };
    assert!(words.len() > names.len() / 8);
    assert_eq!(sandbox.run_ok("segment line", ""), spell_words(names.len()) + "\n");
    assert_eq!(sandbox.run_ok("segment", &line), spell_words(names.len()) + "\n");
    let expected = spell_words(2000 - 32);
    assert_eq!(read_while_open(&sandbox, "segment", &(names[..2000].join(" ") + " "), expected.len()), expected);
    assert_eq!(sandbox.run_ok("segment line --format json", ""), sandbox.run_ok("segment --format json", &line));
}

#[test]
fn a_frozen_model_commits_words_without_a_pause_and_as_for_a_whole_line() {
    let (sandbox, line) = (Sandbox::with(&[]), read_sample(1200).replace('\n', " "));
    sandbox.run_ok("segment --save model", read_sample(100));
    let mut segmenter = segue::Segmenter::load(&std::fs::read(sandbox.path("model")).unwrap()).unwrap();
    let mut names = Vec::from_iter(line.split_whitespace());
    names.insert(9000, "sil");
    let symbols = Vec::from_iter(names.iter().map(|name| segmenter.symbol(name).unwrap()));
    let words = segmenter.segment(&symbols).unwrap().words;
    let command = "segment --load model --frozen";
    for symbol_count in [100, 12_000] {
        let committed = words.iter().filter(|word| word.span().end <= symbol_count - 32);
        let expected = Vec::from_iter(committed.map(|word| names[word.span()].concat())).join(" ");
        let input = names[..symbol_count].join(" ") + " ";
        assert_eq!(read_while_open(&sandbox, command, &input, expected.len()), expected);
    }
    let objects = parse_json_lines(&sandbox.run_ok(&format!("{command} --format json"), names.join(" ")));
    assert_eq!(objects[0]["word_ids"], serde_json::json!(Vec::from_iter(words.iter().map(segue::Word::id))));
    assert_eq!(objects[0]["spans"], serde_json::json!(Vec::from_iter(words.iter().map(|word| [word.start, word.end]))));
}

#[test]
fn known_boundaries_in_a_long_line_are_obeyed() {
    let line = read_sample(1200).replace(' ', "").replace('\n', " ");
    let sandbox = Sandbox::with(&[("line", &line)]);
    // `--defer` reads lines whole.
    let expected = sandbox.run_ok("segment line --chars --defer", "");
    assert_eq!([sandbox.run_ok("segment line --chars", ""), sandbox.run_ok("segment --chars", &line)], [&*expected; 2]);
}

#[test]
fn a_long_line_with_pauses_gives_the_words_of_its_utterances() {
    let lines = read_sample(1200);
    let line = lines.replace('\n', " sil ");
    let sandbox = Sandbox::with(&[("line", &line)]);
    assert!(line.len() > 32 << 10);
    let expected = format!("{}\n", sandbox.run_ok("segment", &lines).trim_end().replace('\n', " "));
    assert_eq!(sandbox.run_ok("segment line", ""), expected);
    let [object] = &parse_json_lines(&sandbox.run_ok("segment --format json", &line))[..] else {
        panic!("expected 1 object")
    };
    let names = Vec::from_iter(line.split_whitespace());
    let spans = object["spans"].as_array().unwrap().iter();
    let words =
        spans.map(|span| names[span[0].as_u64().unwrap() as usize..span[1].as_u64().unwrap() as usize].concat());
    assert_eq!(Vec::from_iter(words).join(" "), expected.trim_end());
    assert_eq!(object["boundaries"].as_array().unwrap().len(), names.len());
}

#[test]
fn bad_input_in_a_long_line_keeps_the_words_before_it() {
    let line = read_sample(1200).replace('\n', " sil ");
    let sandbox = Sandbox::with(&[]);
    sandbox.write("line", [line.as_bytes(), b"\xFF a b"].concat());
    let command = "segment --learner dpm --symbols";
    let symbols = Vec::from_iter(std::collections::BTreeSet::from_iter(line.split_whitespace())).join("␣");
    let output = sandbox.run_failing(&format!("{command} {symbols} line"), "", "line 1: invalid UTF-8");
    assert_eq!(output, sandbox.run_ok(&format!("{command} {symbols}"), &line));
}

/// The token F of `segue segment FILE` on a CTM file, with all of its recordings taken as one utterance.
fn score_recordings(sandbox: &Sandbox, file: &str, tagged_gold: &str) -> f64 {
    sandbox.run_ok("prep --gold lines -o input", tagged_gold);
    sandbox.write("gold", sandbox.read("lines").replace('\n', " ").to_lowercase());
    let output = sandbox.run_ok(&format!("segment {file}"), "").to_lowercase();
    let words = Vec::from_iter(output.lines().flat_map(|line| line.split(' ').skip(1))).join(" ");
    let scores = sandbox.run_ok("eval gold", words);
    scores.lines().find_map(|line| line.strip_prefix("token_fscore\t")).unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs the corpora"]
fn a_corpus_as_one_recording_scores_as_its_utterances_do() {
    let read_corpus = |name: &str| std::fs::read_to_string(crate::get_shared_path("corpora").join(name)).unwrap();
    let (ctm, gold) =
        (read_corpus("recognized/brent-sphinx-per46.ctm"), read_corpus("recognized/brent-sphinx-per46.txt"));
    let format_row = |start: f64, phone: &str| format!("all 1 {start:.2} 0.1 {phone}\n");
    let phones = ctm.lines().map(|line| line.split(' ').nth(4).unwrap().replace("SIL", "sil"));
    let merged: String = (0..).zip(phones).map(|(index, phone)| format_row(f64::from(index) * 0.1, &phone)).collect();
    let sandbox = Sandbox::with(&[("original.ctm", &ctm), ("merged.ctm", &merged)]);
    let [expected, actual] = ["original.ctm", "merged.ctm"].map(|file| score_recordings(&sandbox, file, &gold));
    assert!((actual - expected).abs() <= 0.02, "{actual} against {expected}");

    let (gold, mut clean, mut start) = (read_corpus("english/brent-stress.txt"), String::new(), 0.0);
    for line in sandbox.run_ok("prep", &gold).lines() {
        for phone in line.split_whitespace() {
            clean += &format_row(start, phone);
            start += 0.1;
        }
        start += 0.6;
    }
    sandbox.write("clean.ctm", clean);
    let score = score_recordings(&sandbox, "clean.ctm", &gold);
    assert!(score >= 0.84, "{score}");
}
