use segue::{Config, Segmentation, Segmenter};

use crate::{Sandbox, exchange_line, parse_json_lines, read_sample};

const CONFIGS: &[&str] = &[
    "seed=3",
    "learner=dpm",
    "model=bigram learner=dps seed=7 rejuvenate=2",
    "particles=10 rejuvenate=1 window=20 notation=arpabet",
    "learner=dmcmc samples=50",
    "model=colloc1-syll notation=arpabet",
    "learner=gibbs sweeps=10 chains=2",
    "model=colloc1 learner=blocked sweeps=4",
];

/// What a Rust program gets, on arrival and finally.
fn segment_with_library(options: &str, input: &str) -> [String; 2] {
    let config = Config::from_pairs(options.split(' ').map(|option| option.split_once('=').unwrap())).unwrap();
    let mut segmenter = Segmenter::new(&config).unwrap();
    let names: Vec<Vec<_>> = input.lines().map(|line| line.split_whitespace().collect()).collect();
    let spell = |segmenter: &mut Segmenter, names: &[&str]| {
        Vec::from_iter(names.iter().map(|name| segmenter.symbol(name).unwrap()))
    };
    if config.wants_all_symbols_first() {
        spell(&mut segmenter, &names.concat());
    }
    let show = |answer: Segmentation<'_>, names: &[&str]| {
        Vec::from_iter(answer.words.iter().map(|word| names[word.span()].concat())).join(" ") + "\n"
    };
    let (mut on_arrival, mut finally) = (String::new(), String::new());
    for names in &names {
        let symbols = spell(&mut segmenter, names);
        on_arrival += &show(segmenter.push(&symbols).unwrap(), names);
    }
    let is_batch = segmenter.sweeps_left() > 0;
    (0..segmenter.sweeps_left()).for_each(|_| segmenter.sweep().unwrap());
    for (number, names) in (0..).zip(&names) {
        let symbols = spell(&mut segmenter, names);
        finally += &show(segmenter.revise(number, &symbols).unwrap(), names);
    }
    [if is_batch { finally.clone() } else { on_arrival }, finally]
}

#[test]
fn a_file_and_a_pipe_give_what_the_library_gives() {
    let input = format!("\n{}\n \n", read_sample(120));
    let sandbox = Sandbox::with(&[("input", &input)]);
    for options in CONFIGS {
        let command = format!("segment --{}", options.replace(' ', " --"));
        let [on_arrival, finally] = segment_with_library(options, &input);
        assert_eq!(sandbox.run_ok(&format!("{command} input"), ""), on_arrival, "{options}");
        assert_eq!(sandbox.run_ok(&command, &input), on_arrival, "{options}");
        assert_eq!(sandbox.run_ok(&format!("{command} --final"), &input), finally, "{options}");
    }
}

#[test]
fn each_line_is_answered_before_the_next_is_read() {
    let (sandbox, input) = (Sandbox::with(&[]), format!("\n{}", read_sample(40)));
    for command in ["segment", "segment --save model", "segment --learner dpm --inventory arpabet"] {
        let mut child = sandbox.spawn(command);
        let answers: String = input.split_inclusive('\n').map(|line| exchange_line(&mut child, line)).collect();
        assert!(child.wait().unwrap().success());
        assert!(
            sandbox.run_ok(command, format!("\n{}", read_sample(200))).starts_with(&answers),
            "{command} looks ahead"
        );
    }
}

#[test]
fn deferring_rejuvenation_changes_no_answer() {
    let sandbox = Sandbox::with(&[("input", &read_sample(100))]);
    assert_eq!(sandbox.run_ok("segment input --defer", ""), sandbox.run_ok("segment input", ""));
}

#[test]
fn any_name_is_a_symbol_and_lines_keep_their_order() {
    let input = "_ & $ UB\n\n<unk>\nt͡ʃ ɔ̃ ;eword \" \\\n";
    for command in ["segment", "segment --learner dpm"] {
        assert_eq!(Sandbox::with(&[]).run_ok(command, input).replace(' ', ""), input.replace(' ', ""));
    }
}

#[test]
fn known_boundaries_are_obeyed() {
    let sandbox = Sandbox::with(&[]);
    assert_eq!(sandbox.run_ok("segment --learner dpm --chars", "abc\nabc\nab c\n"), "abc\nabc\nab c\n");
    assert_eq!(sandbox.run_ok("segment --learner dpm --boundary |", "a b c\n| a | | b c |\n"), "abc\na bc\n");
    assert_eq!(sandbox.run_ok("segment --learner dpm --chars --boundary |", "abc\n|a||bc|\n"), "abc\na bc\n");
    assert_eq!(sandbox.run_ok("segment --learner dpm --pauses sp␣SIL", "a b c\nSIL a sp b c\nSIL\n"), "abc\na bc\n\n");
    assert_eq!(sandbox.run_ok("segment --learner dpm --chars --segmented", "abc\nabcabc d\n"), "abc\nabcabc d\n");
}

#[test]
fn words_can_be_taught() {
    let tagged = "l uh k ;esyll ;eword hh ih r ;esyll ;eword\n";
    let sandbox = Sandbox::with(&[("tagged", tagged), ("plain", "lUk hir\n"), ("words", "l uh k\r\nhh ih r\r\n")]);
    let segment = |options: &str, input| sandbox.run_ok(&format!("segment --learner dpm {options}"), input);
    assert_eq!(segment("--seed 0", "hh ih r l uh k"), "hhihrluhk\n");
    assert_eq!(segment("--teach tagged", "hh ih r l uh k"), "hhihr luhk\n");
    assert_eq!(segment("--known-words words --known-count 3 --final", "hh ih r l uh k"), "hhihr luhk\n");
    assert_eq!(segment("--teach plain --chars --frozen", "hirlUk"), "hir lUk\n");
    sandbox.run_failing(
        "segment --teach plain",
        "",
        "pass --chars for plain gold, or name the word mark with --boundary",
    );

    sandbox.write("with-ids", "u1 l_B uh_I k_E ;eword hh_B ih_I r_E ;eword\n");
    for gold in ["with-ids", "tagged-twice"] {
        sandbox.write("tagged-twice", tagged.repeat(2));
        assert_eq!(
            segment(&format!("--teach {gold} --input-format kaldi --save model"), "u2 hh ih r l uh k"),
            "u2 hhihr luhk\n"
        );
        assert_eq!(sandbox.run_ok("lexicon model --format dict", ""), "hhihr hh ih r\nluhk l uh k\n");
    }
}

#[test]
fn a_deleted_symbol_is_recovered() {
    let (sandbox, input) = (Sandbox::with(&[]), "want it\n".repeat(20) + "wan it\n");
    let command = "segment --chars --segmented --learner dpm --delete t --delete-rates 0.4";
    assert!(sandbox.run_ok(command, &input).ends_with("\nwan it\n"));
    assert!(sandbox.run_ok(&format!("{command} --underlying --parameters rates"), &input).ends_with("\nwant it\n"));
    assert!(sandbox.read("rates").contains("delete _\t0.4\n"));
    let last = parse_json_lines(&sandbox.run_ok(&format!("{command} --format json"), &input)).remove(20);
    assert!(last["words"][0] == "wan" && last["underlying"][0] == "want");
}

#[test]
fn inventories_and_grammars_are_read_as_people_save_them() {
    let grammar = "\u{FEFF}1 1 Words --> Word\r\n1 1 Words --> Word Words\r\nWord --> Phons\r\n1 1 Phons --> Phon\r\n\
                   1 1 Phons --> Phon Phons\r\n1 1 Phon --> b\r\n1 1 Phon --> e\u{301}\r\n";
    let sandbox = Sandbox::with(&[("grammar", grammar), ("inventory", "\u{FEFF}b\r\ne\u{301}\tvowel\r\nsp pause")]);
    assert_eq!(sandbox.run_ok("segment --grammar grammar --parameters rules", "é b\n").replace(' ', ""), "éb\n");
    assert!(sandbox.read("rules").contains("Phon --> é\t"));
    assert_eq!(
        sandbox.run_failing("segment --learner dpm --inventory inventory", "b é sp é\nb x\n", "line 2: symbol \"x\""),
        "bé é\n"
    );
    sandbox.write("inventory", "vowels: a e\n");
    sandbox.run_failing("segment --inventory inventory", "", "inventory: line 1");
}

#[test]
fn the_trace_follows_sweeps_or_utterances() {
    let sandbox = Sandbox::with(&[("input", &read_sample(101))]);
    let trace = |options: &str| -> Vec<(u32, f64)> {
        sandbox.run_ok(&format!("segment input --trace trace {options}"), "");
        let row = |row: &str| row.split_once('\t').map(|(step, value)| (step.parse().unwrap(), value.parse().unwrap()));
        sandbox.read("trace").lines().skip(1).map(|line| row(line).unwrap()).collect()
    };
    let (sweeps, stream) = (trace("--learner gibbs --sweeps 20"), trace("--learner dpm"));
    assert!(sweeps.len() == 20 && sweeps[19].1 > sweeps[0].1);
    assert!(stream.last().unwrap().0 == 101 && stream.is_sorted_by(|a, b| a.1 > b.1));
}

#[test]
fn the_wrong_kind_of_file_says_what_to_do_and_replaces_nothing() {
    let sandbox = Sandbox::with(&[("old", "old\n")]);
    let unspaced = "yuwanttusi\n".repeat(30);
    for (input, advice) in [
        ("a b ;eword\n", "segue prep"),
        ("a\nyuwanttusi\n", "--chars"),
        (&unspaced, "--chars"),
        (";; comment\nu 1 0.10 0.05 AH\n", "--input-format ctm"),
        ("File type = \"ooTextFile\"\n", "TextGrid"),
    ] {
        sandbox.write("input", input);
        for options in ["-o old --save model", "--learner dpm --save model"] {
            assert_eq!(sandbox.run_failing(&format!("segment input {options}"), "", advice), "");
        }
        sandbox.run_ok("segment input --no-input-check", "");
    }
    assert!(sandbox.read("old") == "old\n" && !sandbox.path("model").exists());
    sandbox.run_failing("segment --inventory arpabet", &unspaced, "--chars");
}

#[test]
fn bad_input_and_options_name_their_cause() {
    let sandbox = Sandbox::with(&[("input", "a b\n")]);
    assert_eq!(sandbox.run_failing("segment --learner dpm", b"a b\n\xE9\n", "line 2: invalid UTF-8"), "ab\n");
    sandbox.run_failing("segment --max-utterance 3", "a b\na b c d\n", "line 2: the utterance has 4 symbols");
    sandbox.run_failing("segment --learner dpm --alpha NaN", "", "alpha is not a number");
    sandbox.run_failing("segment --learner dpm --alpha -1", "", "alpha is out of range");
    sandbox.run_failing("segment --model trigram", "", "model must be");
    sandbox.run_failing("segment --frozen", "", "--load");
    sandbox.run_failing("segment --format ctm", "", "--input-format ctm");
    sandbox.run_failing("segment input -o input", "", "also an input");
    sandbox.run_failing("segment input --save input", "", "also an input");
    assert_eq!(sandbox.read("input"), "a b\n");
}

#[test]
fn the_manual_and_the_help_have_every_option() {
    let (help, manual) =
        (Sandbox::with(&[]).run_ok("segment --help", ""), include_str!("../../../docs/command-line.md"));
    assert!(help.starts_with("Finds the words"));
    for option in Config::OPTIONS.iter().map(|option| format!("--{}", option.name)) {
        assert!(help.contains(&option) && manual.contains(&option), "{option}");
    }
}
