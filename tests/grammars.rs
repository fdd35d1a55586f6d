//! Grammar files, the built-in grammars, and stress.

mod support;

use rand::RngExt;
use segue::{Config, ErrorKind, Result, Segmenter, Symbol, Utterance};
use support::{Corpus, create_rng, get_word_ends, name_symbols, parse_config};

const UNIGRAM: &str = "1 1 Words --> Word\n1 1 Words --> Word Words\nWord --> Letters\n1 1 Letters --> Letter\n\
                       1 1 Letters --> Letter Letters\n1 1 Letter --> a\n1 1 Letter --> b\n";

fn create_from_grammar(grammar: &str, options: &str) -> Result<Segmenter> {
    let mut config: Config = parse_config(options);
    config.category = config.category.map(|names| names.replace(' ', ","));
    config.grammar = Some(grammar.into());
    Segmenter::new(&config)
}

fn get_parameter(segmenter: &Segmenter, name: &str) -> f64 {
    segmenter.parameters().unwrap().iter().find(|parameter| parameter.name == name).expect(name).value
}

/// A regression check: the expected scores are those of seed 0, so a change to the rules or the samples moves them.
#[track_caller]
fn assert_score(actual: f64, expected: f64, name: &str) {
    assert!((actual - expected).abs() < 0.01, "{name}: token F is {actual}, not {expected}");
}

#[test]
fn a_file_as_people_save_it_is_the_same_grammar() {
    let run = |text: &str| {
        let (mut segmenter, mut rng) = (create_from_grammar(text, "").unwrap(), create_rng(0));
        let lines: Vec<Vec<Symbol>> =
            (0..30).map(|_| (0..8).map(|_| rng.random_range(0..2) as Symbol).collect()).collect();
        (support::push_all(&mut segmenter, &lines), segmenter.parameters().unwrap())
    };
    let variants = [
        format!("\u{FEFF}{}", UNIGRAM.replace('\n', "\r\n")),
        UNIGRAM.replace(' ', "\t").replace('\n', "  \n\n"),
        format!("# Words of a and b\n{}", UNIGRAM.trim_end().replace("--> ", "-->")),
    ];
    variants.iter().for_each(|text| assert_eq!(run(text), run(UNIGRAM), "{text}"));
}

#[test]
fn the_numbers_of_a_rule_are_its_weight_discount_and_concentration() {
    let text = UNIGRAM
        .replace("Word --> Letters", "1 0.25 7 Word --> Letters")
        .replace("1 1 Letter --> a", "3 1 Letter --> a");
    let segmenter = create_from_grammar(&text, "").unwrap();
    let values = ["discount Word", "concentration Word", "Letter --> a"].map(|name| get_parameter(&segmenter, name));
    assert_eq!(values, [0.25, 7.0, 0.75]);
}

#[test]
fn a_bad_grammar_is_refused_with_its_line_or_rule() {
    let chain = |count, rule: fn(u32) -> String| {
        format!("1 1 S --> Word\n1 1 Word --> N0\n{}1 1 N{count} --> a", (0..count).map(rule).collect::<String>())
    };
    let after = |rule: &str| format!("{UNIGRAM}{rule}");
    let cases = [
        (String::new(), "no rules"),
        (after("Word Letters"), "line 8: there is no `-->`"),
        (after("Word -->"), "line 8: there are no children"),
        (after("--> a"), "line 8: there is no parent"),
        (after("-1 Word --> a"), "line 8: \"-1\" is not a valid weight"),
        (after("1 2 Word --> a"), "line 8: \"2\" is not a valid discount"),
        (after("1 0 NaN Word --> a"), "line 8: \"NaN\" is not a valid concentration"),
        (after("1 1 Letters --> Letter Letters Letter"), "`Letters --> Letter Letters Letter` is self-embedding"),
        (after("1 1 Letters --> Letters Letter"), "is self-embedding"),
        (after("Word --> Letter Word"), "line 8: the rule `Word --> Letter Word` makes an adapted"),
        (after("1 1 Letters --> Letters"), "line 8: the rule `Letters --> Letters` is in a cycle"),
        (after("1 1 Letter --> SIL"), "line 8: \"SIL\" is a pause"),
        (UNIGRAM.replace("Word ", "Item ").replace("Word\n", "Item\n"), "`category`"),
        (chain(60, |n| format!("1 1 N{n} --> N{0} N{0}\n", n + 1)), "makes the grammar too large"),
        (chain(20, |n| format!("N{n} --> N{}\n", n + 1)), "16 deep"),
        (chain(50_000, |n| format!("1 1 N{n} --> a N{}\n", n + 1)), "1024 nonterminals"),
    ];
    for (text, cause) in cases {
        let error = create_from_grammar(&text, "").unwrap_err();
        assert!(error.kind() == ErrorKind::Grammar && error.message().contains(cause), "{cause}: {error}");
    }
    assert!(create_from_grammar(UNIGRAM, "category=Morph").unwrap_err().message().contains("\"Morph\""));
}

#[test]
fn an_utterance_with_no_parse_is_cut_at_its_known_boundaries_and_counted() {
    for options in ["learner=dpm", "", "particles=3", "chains=2", "learner=blocked sweeps=2"] {
        let mut segmenter = create_from_grammar("1 1 S --> Word\n1 1 S --> S Word\nWord --> a b", options).unwrap();
        assert_eq!(segmenter.symbol("c").unwrap_err().kind(), ErrorKind::Symbol);
        let (bad, good) = (Utterance::with_boundaries(&[1, 1, 0], &[1]), [0, 1, 0, 1]);
        assert_eq!(get_word_ends(segmenter.push(bad).unwrap()), [1, 3]);
        segmenter.push(&good).unwrap();
        segmenter.sweep().unwrap();
        assert_eq!(get_word_ends(segmenter.revise(0, bad).unwrap()), [1, 3]);
        assert_eq!(get_word_ends(segmenter.revise(1, &good).unwrap()), [2, 4]);
        assert_eq!(segmenter.statistics().unparsed, u64::from(!options.contains("blocked")), "{options}");
    }
}

#[test]
fn a_line_of_very_unlikely_symbols_has_a_parse() {
    let mut text = String::from("1 1 S --> Word\n1 1 Word --> A\n1 1 Word --> Word A\n");
    for [parent, child] in [["A", "B"], ["B", "C"], ["C", "D"], ["D", "a"]] {
        text += &format!("1e-12 1 {parent} --> {child}\n1e12 1 {parent} --> z\n");
    }
    let mut segmenter = create_from_grammar(&text, "").unwrap();
    let line = [segmenter.symbol("a").unwrap(); 9];
    segmenter.push(&line).unwrap();
    assert_eq!(segmenter.statistics().unparsed, 0);
}

/// Small random grammars, mostly degenerate: with useless rules, no terminating derivation, or words inside words.
#[test]
fn any_grammar_is_refused_or_runs() {
    let (names, mut rng, mut learned) = (["S", "Word", "A", "B", "a", "b", "a", "b"], create_rng(9), 0);
    for _ in 0..3000 {
        let mut text = String::from("1 1 S --> Word\n1 1 Word --> a\n");
        for _ in 0..1 + rng.random_range(0..6) {
            text += &format!("1 {} {} -->", [1.0, 1.0, 0.5][rng.random_range(0..3)], names[rng.random_range(0..4)]);
            (0..=rng.random_range(0..3)).for_each(|_| text += &format!(" {}", names[rng.random_range(0..8)]));
            text.push('\n');
        }
        let Ok(mut segmenter) = create_from_grammar(&text, "alpha=1 rejuvenate=3") else { continue };
        for _ in 0..12 {
            let line: Vec<_> = (0..=rng.random_range(0..5))
                .map(|_| rng.random_range(0..segmenter.inventory().len()) as Symbol)
                .collect();
            let known = [rng.random_range(0..line.len()) as u32];
            let answer = get_word_ends(segmenter.push(Utterance::with_boundaries(&line, &known)).expect(&text));
            assert_eq!(answer.last(), Some(&(line.len() as u32)), "{text}");
        }
        learned += 12 - segmenter.statistics().unparsed;
        segmenter.lexicon().unwrap();
        Segmenter::load(&segmenter.save().unwrap()).expect(&text);
    }
    assert!(learned > 1000, "{learned}");
}

#[test]
#[ignore = "needs the corpora"]
fn the_grammars_of_other_tools_run() {
    let read =
        |name| std::fs::read_to_string(support::get_shared_path(&format!("samples/grammars/{name}.lt"))).unwrap();
    let corpus = Corpus::sample(500);
    for (name, options, expected) in [
        ("Colloc0_enFestival", "", 0.38),
        ("Coll3syllfnc_enFestival", "category=Word,WordFun1,WordFun2,WordFun3", 0.64),
    ] {
        let mut segmenter = create_from_grammar(&read(name), options).unwrap();
        let symbols = name_symbols(&mut segmenter, &corpus.names.join(" "));
        let push = |line: &Vec<Symbol>| {
            get_word_ends(
                segmenter.push(&line.iter().map(|&index| symbols[usize::from(index)]).collect::<Vec<_>>()).unwrap(),
            )
        };
        let score = corpus.compute_token_f(&corpus.utterances.iter().map(push).collect::<Vec<_>>());
        assert_score(score, expected, name);
        assert_eq!(segmenter.statistics().unparsed, 0, "{name}");
    }
    let other_grammars = [
        ("Colloc0syll_en", "", "aa aab aad"),
        ("morphology", "category=Prefix,Stem,Suffix", "^^^ fffe3704 fffe3004 fffe3104 $$$"),
    ];
    for (name, options, line) in other_grammars {
        let mut segmenter = create_from_grammar(&read(name), options).unwrap();
        let line = name_symbols(&mut segmenter, line);
        segmenter.push(&line).unwrap();
        assert!(segmenter.statistics().unparsed == 0 && !segmenter.lexicon().unwrap().is_empty(), "{name}");
    }
}

/// The token F of each shape of word, for each number of collocation levels.
const EXPECTED_SCORES: [[f64; 7]; 4] = [
    [0.33, 0.21, 0.64, 0.32, 0.28, 0.23, 0.40],
    [0.27, 0.66, 0.33, 0.32, 0.31, 0.39, 0.40],
    [0.22, 0.74, 0.58, 0.38, 0.31, 0.27, 0.44],
    [0.12, 0.58, 0.64, 0.33, 0.24, 0.51, 0.31],
];

#[test]
fn every_built_in_grammar_learns() {
    let corpus = Corpus::sample(250);
    let shapes = ["", "-syll", "-nophon", "-syll-stress", "-nophon-stress", "-syll-stress-usc", "-nophon-stress-usc"];
    for (levels, (shape, expected)) in
        (0..=3).flat_map(|levels| shapes.into_iter().zip(EXPECTED_SCORES[levels]).map(move |case| (levels, case)))
    {
        let mut segmenter =
            corpus.create_segmenter(&parse_config(&format!("model=colloc{levels}{shape} rejuvenate=2")));
        let score = corpus.compute_token_f(&corpus.segment_after_revision(&mut segmenter));
        assert_score(score, expected, &format!("colloc{levels}{shape}"));
        assert_eq!(segmenter.statistics().unparsed, 0);
    }
}

/// Lines of three-syllable words, each stressed on one syllable, in the notation of `mark`.
fn generate_stressed_corpus(stressed: usize, mark: [&str; 2]) -> Corpus {
    let mut rng = create_rng(2);
    let mut syllable = |index| {
        let (consonant, vowel) =
            (["b", "d", "k", "m", "s"][rng.random_range(0..5)], ["aa", "iy", "uw"][rng.random_range(0..3)]);
        format!("{consonant} {vowel}{} ", mark[usize::from(index == stressed)])
    };
    let words: Vec<String> = (0..12).map(|_| (0..3).map(&mut syllable).collect::<String>() + ";eword ").collect();
    let line = |_| (0..=rng.random_range(0..3)).map(|_| &*words[rng.random_range(0..12)]).collect::<String>() + "\n";
    Corpus::parse(&(0..200).map(line).collect::<String>(), false)
}

#[test]
fn stress_comes_as_a_digit_or_a_star_and_its_pattern_can_be_read_out() {
    for mark in [["0", "1"], ["", " *"]] {
        for (stressed, rule) in [(0, "Word --> SSyllI USyll USyllF"), (2, "Word --> USyllI USyll SSyllF")] {
            let corpus = generate_stressed_corpus(stressed, mark);
            let options = "model=colloc0-syll-stress-usc vowels=aa,iy,uw learner=blocked sweeps=30";
            let mut segmenter = corpus.create_segmenter(&parse_config(options));
            assert!(corpus.compute_token_f(&corpus.segment_after_revision(&mut segmenter)) > 0.9, "{mark:?} {rule}");
            let patterns = segmenter.parameters().unwrap().into_iter().filter(|rule| rule.name.starts_with("Word -->"));
            assert!((patterns.clone().map(|rule| rule.value).sum::<f64>() - 1.0).abs() < 1e-9);
            assert_eq!(patterns.max_by(|a, b| a.value.total_cmp(&b.value)).unwrap().name, rule);
        }
    }
}

#[test]
fn only_the_unique_stress_constraint_forbids_two_stresses_in_a_word() {
    for (model, is_allowed) in [("colloc1-syll-stress", true), ("colloc1-syll-stress-usc", false)] {
        for text in ["B AA1 B IY1", "B AA * B IY *"] {
            let mut segmenter = Segmenter::new(&parse_config(&format!("model={model}"))).unwrap();
            let line = name_symbols(&mut segmenter, text);
            let best = segmenter.posterior(&line, 50).unwrap().best;
            assert_eq!(best.iter().any(|alternative| alternative.words.len() == 1), is_allowed, "{model}: {text}");
        }
    }
}

/// The third line's initial path often reuses a table of the first two, in place of one whose nested table it repeats later.
#[test]
fn a_batch_start_keeps_the_tables_that_repeats_need() {
    for seed in 0..300 {
        let options = format!("model=colloc1 symbols=a,b,c learner=blocked sweeps=1 infer=none seed={seed}");
        let mut segmenter = Segmenter::new(&support::parse_config(&options)).unwrap();
        for line in [&[0_u16, 1][..], &[0, 1], &[0, 1, 0, 1, 2, 0, 1, 0]] {
            segmenter.push(line).unwrap();
        }
        assert_eq!(segmenter.sweep(), Ok(()), "seed {seed}");
    }
}
