//! The word splitter, and the scores of word lists.

#[path = "support/morph.rs"]
mod lists;
mod support;

use lists::{LANGUAGES, compute_boundary_f, format_morphs, train_splitter};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use segue::ErrorKind;
use segue::eval::{Analyses, score_morphs, score_pairs};
use segue::morph::{MAX_LETTERS, Method, Splitter};

/// A synthetic language of 1,200 words, each a stem and perhaps a prefix and a suffix.
fn generate_gold() -> Vec<String> {
    let syllable =
        |index: usize| format!("{}{}", ["b", "d", "k", "l", "m", "p", "r"][index % 7], ["a", "é", "o"][index % 3]);
    let stems = (0..120)
        .map(|index| syllable(index) + &syllable(index / 21 + index * 5) + ["t", "f", "v", "z", "h"][index % 5]);
    let forms = |stem: String| {
        let suffixes = ["", " ing", " s", " ish", " ness"];
        ["", "un "].into_iter().flat_map(move |prefix| suffixes.map(|suffix| format!("{prefix}{stem}{suffix}")))
    };
    stems.flat_map(forms).collect()
}

fn borrow_words(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}

fn remove_spaces(gold: &[impl AsRef<str>]) -> Vec<String> {
    gold.iter().map(|word| word.as_ref().replace(' ', "")).collect()
}

fn parse(text: &str) -> Analyses<'_> {
    Analyses::parse(text).unwrap()
}

#[test]
fn the_default_finds_the_morphs_of_seen_and_unseen_words() {
    let gold = generate_gold();
    let words = remove_spaces(&gold);
    let seen: Vec<_> = (0..).zip(borrow_words(&words)).filter(|(index, _)| index % 7 != 0).map(|word| word.1).collect();
    let splitter = train_splitter(Method::Auto, &seen, &[]);
    assert!(splitter.save().unwrap().len() < 500 * seen.len());
    let output = format_morphs(&splitter, &borrow_words(&words));
    let unseen: Vec<_> = gold.iter().step_by(7).cloned().collect();
    let scores = [gold, unseen].map(|gold| compute_boundary_f(&gold.join("\n"), &output));
    assert!(scores.iter().all(|&score| score > 0.75), "{scores:?}");
}

#[test]
fn order_and_repeats_make_no_difference() {
    let words = remove_spaces(&generate_gold()[..300]);
    let words = borrow_words(&words);
    let reordered: Vec<_> = words.iter().rev().chain(&words[..50]).copied().collect();
    for &method in Method::ALL {
        let [first, second] = [(&words, ["ab c", "d ef"]), (&reordered, ["d ef", "ab c"])]
            .map(|(words, labelled)| train_splitter(method, words, &labelled).save().unwrap());
        assert!(first == second, "{method}");
    }
}

#[test]
fn every_method_learns_from_labels_and_survives_saving() {
    let gold = generate_gold();
    let (labelled, rest) = gold.split_at(300);
    let words = remove_spaces(rest);
    for (&method, unlabelled) in Method::ALL.iter().flat_map(|method| [(method, 0), (method, words.len())]) {
        let splitter = train_splitter(method, &borrow_words(&words[..unlabelled]), &borrow_words(labelled));
        let (output, file) = (format_morphs(&splitter, &borrow_words(&words)), splitter.save().unwrap());
        assert!(compute_boundary_f(&rest.join("\n"), &output) > 0.9, "{method} {unlabelled}");
        let loaded = Splitter::load(&file).unwrap();
        assert_eq!((loaded.method(), loaded.threshold()), (method, splitter.threshold()));
        assert_eq!(format_morphs(&loaded, &borrow_words(&words)), output);
    }
}

#[test]
fn the_default_answers_a_labelled_word_as_it_was_taught() {
    let splitter =
        train_splitter(Method::Auto, &borrow_words(&remove_spaces(&generate_gold()[..200])), &["ba dati ng"]);
    assert_eq!(splitter.split("badating").unwrap(), ["ba", "dati", "ng"]);
}

#[test]
fn edge_cases_are_split_or_refused() {
    let longest = "ab".repeat(MAX_LETTERS / 2);
    for &method in Method::ALL {
        let splitter = train_splitter(method, &["a", "", "-", &longest], &borrow_words(&generate_gold()[..300]));
        let split = |word| splitter.split(word).unwrap();
        assert_eq!((split(""), split("s"), split("ß")), (vec![], vec!["s"], vec!["ß"]), "{method}");
        assert_eq!(split("-a\u{2010}b--"), ["-", "a", "\u{2010}", "b", "-", "-"], "{method}");
        assert_eq!(split("baжating"), ["baжat", "ing"], "{method}");
        assert_eq!(split("badabadabadabadating").last(), Some(&"ing"), "{method}");
        assert_eq!(split("de\u{301}pe\u{301}fing").join(" ").replace("e\u{301}", "é"), split("dépéfing").join(" "));
        assert_eq!(split(&longest).concat(), longest);
        assert_eq!(splitter.split(&format!("{longest}a")).unwrap_err().kind(), ErrorKind::TooLong);
        assert_eq!(splitter.split("two words").unwrap_err().kind(), ErrorKind::Input);
        assert_eq!(train_splitter(method, &[], &[]).split("untaught").unwrap(), ["untaught"], "{method}");
    }
}

#[test]
fn a_damaged_model_is_refused_by_name() {
    let file = train_splitter(Method::Promodes1, &["walked", "walks"], &[]).save().unwrap();
    let flip_bit = |index: usize| [&file[..index], &[file[index] ^ 4], &file[index + 1..]].concat();
    let cases =
        [(file[..40].to_vec(), "truncated"), (flip_bit(40), "damaged"), (flip_bit(8), "newer"), (flip_bit(0), "not a")];
    for (file, cause) in cases {
        assert!(Splitter::load(&file).unwrap_err().message().contains(cause), "{cause}");
    }
}

#[test]
fn format_1_models_split_as_in_their_release_and_save_as_format_2() {
    let files: [&[u8]; 2] = [include_bytes!("snapshots/v1-auto.morph"), include_bytes!("snapshots/v1-promodes.morph")];
    let expected = include_str!("snapshots/v1-morphs.txt");
    for (file, expected) in files.into_iter().zip(expected.split_inclusive("\n\n")) {
        let (imported, words) = (Splitter::load(file).unwrap(), expected.replace(' ', ""));
        let saved = imported.save().unwrap();
        assert_eq!((file[8], saved[8]), (1, 2));
        for splitter in [imported, Splitter::load(&saved).unwrap()] {
            assert_eq!(format_morphs(&splitter, &words.lines().collect::<Vec<_>>()), expected);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn morphs_spell_the_word_and_keep_marks_on_their_letters(
        words in prop::collection::vec("([abж字'-]|e\u{301}\u{323}?){0,12}", 0..30),
        labelled in prop::collection::vec("[ab -]{0,8}", 0..3),
        method in prop::sample::select(Method::ALL),
    ) {
        let words = borrow_words(&words);
        let splitter = train_splitter(method, &words[..words.len() / 2], &borrow_words(&labelled));
        for (word, morphs) in words.iter().zip(splitter.split_all(&words).unwrap()) {
            prop_assert_eq!(&morphs.concat(), word);
            prop_assert_eq!(&morphs, &splitter.split(word).unwrap());
            let is_whole = |morph: &&str| !morph.is_empty() && !morph.starts_with(['\u{301}', '\u{323}']);
            prop_assert!(morphs.iter().all(is_whole));
        }
    }
}

#[test]
fn boundaries_are_scored_against_the_best_alternative() {
    let (gold, output) = (parse("flies\tfl ie s, fli es\ncats\tcat s\n"), parse("dog s\nc a ts\n\nfli\tes\n"));
    let counts = score_morphs(&gold, &output).unwrap().boundary_noedge;
    assert_eq!((counts.correct, counts.found, counts.gold), (1, 3, 2));
    let message = |gold| score_morphs(&parse(gold), &output).unwrap_err().to_string();
    assert!(message("cat s\nbird s").contains("lacks \"birds\", which is on line 2"));
    assert!(message("cats\tcat_N +PL").contains("does not spell"));
}

#[test]
fn morfessor_files_give_the_analyses_of_a_clean_list() {
    let list_analyses =
        |text| parse(text).words().iter().map(|word| (word.word.clone(), word.analyses.clone())).collect();
    let expected: Vec<_> = list_analyses("walk ed\nfli es\nflie s\ncat\n");
    for text in [
        "# Annotated words\nwalked walk ed\nflies fli es, flie s\n#cats cat s\ncat cat\n",
        "\u{FEFF}walked walk ed # past\r\n\r\nflies fli es,flie s\r\ncat cat,\r\n",
        "#\nwalked\twalk ed\nflies\tfli es ,flie s\ncat\tcat",
        "# Output from Morfessor Baseline\n3 walk + ed\n1 fli + es\n1 flie + s\n20 cat\n",
        "# Plain\nwalk ed\nfli es\nflie s\ncat\n",
    ] {
        assert_eq!(list_analyses(text), expected, "{text}");
    }
    let punctuated: Vec<_> = list_analyses("a,b a, b\n#tag # tag\n");
    assert_eq!(punctuated, [("a,b".into(), vec![vec!["a,", "b"]]), ("#tag".into(), vec![vec!["#", "tag"]])]);
    let misspelled = parse("walked walk ed\ncats cat z\ndogs dog s\n");
    assert!(misspelled.words()[1].segmentations().unwrap_err().message().starts_with("line 2: "));
}

#[test]
fn the_pair_measure_shares_a_word_among_its_alternatives() {
    let gold = parse("flies\tfly_N +PL, fly_V +3SG\ncats\tcat_N +PL\nruns\trun_V +3SG\n");
    let scores = score_pairs(&gold, &parse("flie s\ncat s\nruns\nextra s")).unwrap();
    // Flies recalls one of its two readings, cats its only pair, and runs none.
    assert_eq!((scores.precision, scores.recall), (Some(1.0), Some(0.5)));
    // Each pair shares two morphs here, and one or none in the gold.
    let scores = score_pairs(&gold, &parse("flies\tx y\ncats\tx y\nruns\tx y")).unwrap();
    assert_eq!((scores.precision, scores.recall), (Some(1.0 / 3.0), Some(1.0)));
}

#[test]
#[ignore = "needs the corpora"]
fn the_default_beats_morfessor_on_each_language() {
    let scores = LANGUAGES.map(|language| {
        let (gold, words) = (lists::read_gold(language), lists::read_words(language));
        let splitter = train_splitter(Method::Auto, &words.lines().collect::<Vec<_>>(), &[]);
        assert!(splitter.save().unwrap().len() < 500 * words.lines().count(), "{language}");
        compute_boundary_f(&gold, &format_morphs(&splitter, &gold.replace(' ', "").lines().collect::<Vec<_>>()))
    });
    assert!(scores.iter().zip([0.698, 0.596, 0.462, 0.468]).all(|(&actual, baseline)| actual > baseline), "{scores:?}");
    assert!(scores.iter().sum::<f64>() / 4.0 > 0.66, "{scores:?}");
}

#[test]
#[ignore = "needs the corpora"]
fn unsupervised_em_is_within_0_03_of_the_published_pair_scores() {
    for (language, published) in [("english", [0.422, 0.422]), ("finnish", [0.433, 0.444])] {
        let labels =
            std::fs::read_to_string(support::get_shared_path(&format!("corpora/morphology/{language}.labels")))
                .unwrap();
        let text = lists::read_words(language);
        let words: Vec<_> = text.lines().collect();
        for (method, expected) in [Method::Promodes2, Method::PromodesCommittee].into_iter().zip(published) {
            let output = format_morphs(&train_splitter(method, &words, &[]), &words);
            let actual = score_pairs(&parse(&labels), &parse(&output)).unwrap().fscore().unwrap();
            assert!((actual - expected).abs() < 0.03, "{language} {method}: {actual}");
        }
    }
}

#[test]
#[ignore = "needs the corpora"]
fn two_thousand_zulu_labels_reach_the_published_score() {
    let gold = lists::read_gold("zulu");
    let part =
        |is_taught| (0..).zip(gold.lines()).filter(move |(index, _)| (index % 5 == 0 && *index < 10_000) == is_taught);
    let [labelled, rest] = [true, false].map(|is_taught| part(is_taught).map(|line| line.1).collect::<Vec<_>>());
    let words = remove_spaces(&rest);
    for (&method, unlabelled) in Method::ALL.iter().flat_map(|method| [(method, 0), (method, words.len())]) {
        let splitter = train_splitter(method, &borrow_words(&words[..unlabelled]), &labelled);
        let score = compute_boundary_f(&rest.join("\n"), &format_morphs(&splitter, &borrow_words(&words)));
        println!("{method}, {unlabelled} unlabelled: {score:.3}");
        assert!(score > if method == Method::Auto { 0.8 } else { 0.67 });
    }
}
