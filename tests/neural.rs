//! The default learner, on the sample corpus and on short texts. Its accuracy on real corpora is tested in `trainer/`.

mod support;

use proptest::prelude::*;
use segue::{Config, ErrorKind, Segmenter, Symbol};
use std::collections::HashMap;
use support::{Corpus, copy_answer, get_word_ends, name_symbols, parse_config, push_all};

fn score_on_arrival(corpus: &Corpus, options: &str) -> f64 {
    corpus.compute_token_f(&corpus.segment_on_arrival(&mut corpus.create_segmenter(&parse_config(options))))
}

/// The sample corpus, with one of two tones after each vowel.
fn create_toned_corpus(line_count: usize) -> Corpus {
    let sample = Corpus::sample(line_count);
    Corpus::from_words(sample.utterances.iter().zip(&sample.ends).map(|(symbols, ends)| {
        let add_tones = |(start, &end): (u32, &u32)| {
            let mut names = Vec::new();
            for &symbol in &symbols[start as usize..end as usize] {
                let name = &sample.names[usize::from(symbol)];
                names.push(name.clone());
                names.extend(name.starts_with(['a', 'e', 'i', 'o', 'u']).then(|| format!("T{}", (end - start) % 2)));
            }
            names
        };
        [0].into_iter().chain(ends.iter().copied()).zip(ends).map(add_tones).collect::<Vec<_>>()
    }))
}

fn push_characters(segmenter: &mut Segmenter, text: &str) -> Vec<String> {
    let characters: Vec<_> = text.chars().collect();
    let symbols: Vec<_> =
        characters.iter().map(|character| segmenter.symbol(&character.to_string()).unwrap()).collect();
    segmenter.push(&symbols).unwrap().words.iter().map(|word| characters[word.span()].iter().collect()).collect()
}

#[test]
fn the_lexicon_counts_exactly_the_answered_words() {
    for corpus in [Corpus::sample(600), create_toned_corpus(600)] {
        let mut segmenter = corpus.create_segmenter(&Config::default());
        let mut expected = HashMap::<Vec<Symbol>, u64>::new();
        for symbols in corpus.utterances.iter().chain([&corpus.utterances[..40].concat()]) {
            for word in segmenter.push(symbols).unwrap().words {
                *expected.entry(symbols[word.span()].to_vec()).or_default() += 1;
            }
        }
        let actual: HashMap<_, _> =
            segmenter.lexicon().unwrap().into_iter().map(|entry| (entry.symbols, entry.count)).collect();
        assert_eq!(actual, expected);
    }
}

#[test]
fn the_posterior_agrees_with_the_answer() {
    for corpus in [Corpus::sample(400), create_toned_corpus(400)] {
        let mut segmenter = corpus.create_segmenter(&Config::default());
        push_all(&mut segmenter, &corpus.utterances[..300]);
        for symbols in corpus.utterances[300..].iter().chain([&corpus.utterances[300..].concat()]) {
            let posterior = segmenter.posterior(symbols, 512).unwrap();
            let answer = segmenter.segment(symbols).unwrap();
            assert_eq!(posterior.best[0].words, answer.words.iter().map(|word| word.span()).collect::<Vec<_>>());
            assert!(posterior.boundaries.iter().zip(answer.boundaries).all(|(&a, &b)| a == f64::from(b)));
            assert!(posterior.best[1..].is_sorted_by(|a, b| a.log_probability >= b.log_probability));
            if symbols.len() <= 10 {
                let entropy: f64 = posterior.best.iter().map(|path| -path.probability * path.probability.log2()).sum();
                assert!((entropy - posterior.entropy).abs() < 1e-4);
                for word in answer.words {
                    let containing = posterior.best.iter().filter(|path| path.words.contains(&word.span()));
                    let expected: f64 = containing.map(|path| path.probability).sum();
                    assert!((f64::from(word.confidence().unwrap()) - expected).abs() < 1e-4);
                }
            }
        }
    }
}

#[test]
fn the_answer_is_listed_first_across_pauses_though_another_is_more_probable() {
    let corpus = Corpus::sample(200);
    let mut segmenter = corpus.create_segmenter(&Config::default());
    push_all(&mut segmenter, &corpus.utterances[..40]);
    let (pause, mut outranked_count) = (segmenter.symbol("SIL").unwrap(), 0);
    for phrases in corpus.utterances[40..].chunks(2) {
        let symbols = phrases.join(&pause);
        let [few, many] = [3, 200].map(|count| segmenter.posterior(&symbols, count).unwrap().best);
        let answer = segmenter.segment(&symbols).unwrap();
        assert_eq!(few[0].words, answer.words.iter().map(|word| word.span()).collect::<Vec<_>>());
        assert!(few.iter().zip(&many).all(|(a, b)| a.log_probability == b.log_probability));
        outranked_count += usize::from(few[0].probability < few[1].probability);
    }
    assert!(outranked_count > 0);
}

#[test]
fn phone_names_change_nothing() {
    let mut corpus = Corpus::sample(400);
    let expected = push_all(&mut corpus.create_segmenter(&Config::default()), &corpus.utterances);
    let ascii_codes = "*%6#&()~379AEILMOQRUaeioubdfghklmnprstvwyz".chars().map(String::from).collect();
    let permuted = corpus.names.iter().rev().cloned().collect();
    for names in [(0..corpus.names.len()).map(|number| format!("unit{number}")).collect(), permuted, ascii_codes] {
        corpus.names = names;
        assert!(push_all(&mut corpus.create_segmenter(&Config::default()), &corpus.utterances) == expected);
    }
}

#[test]
fn punctuation_numbers_and_foreign_words_stand_alone() {
    let mut segmenter = Segmenter::new(&Config::default()).unwrap();
    let words = push_characters(&mut segmenter, "他于2008年买了iPhone，花了$5,467.50……真贵。");
    for expected in ["2008", "iPhone", "，", "$", "5,467.50", "……", "。"] {
        assert!(words.iter().any(|word| word == expected), "{expected} is not in {words:?}");
    }
    let words = push_characters(&mut Segmenter::new(&Config::default()).unwrap(), "hello,world.");
    assert!(words.contains(&",".into()) && words.ends_with(&[".".into()]), "{words:?}");
}

#[test]
fn a_listed_word_keeps_its_punctuation() {
    let mut segmenter = Segmenter::new(&Config::default()).unwrap();
    for word in ["他", "买了", "T恤", "和", "卡拉OK", "机"] {
        let symbols: Vec<_> = word.chars().map(|character| segmenter.symbol(&character.to_string()).unwrap()).collect();
        segmenter.seed_word(&symbols, 1).unwrap();
    }
    let words = push_characters(&mut segmenter, "他买了T恤和卡拉OK机，2008");
    assert_eq!(words, ["他", "买了", "T恤", "和", "卡拉OK", "机", "，", "2008"]);
}

#[test]
fn a_line_is_revised_in_its_own_script() {
    let mut segmenter = Segmenter::new(&Config::default()).unwrap();
    let lines = ["look", "thedog", "lookatthedog", "at", "lookatthedog"];
    let answer = lines.map(|line| push_characters(&mut segmenter, line))[4].clone();
    push_characters(&mut segmenter, &('一'..).take(200).collect::<String>());
    let symbols: Vec<_> = lines[4].chars().map(|letter| segmenter.symbol(&letter.to_string()).unwrap()).collect();
    assert!(answer.len() > 1 && segmenter.revise(4, &symbols).unwrap().words.len() > 1);
}

#[test]
fn a_thai_vowel_stays_with_its_consonant() {
    let mut segmenter = Segmenter::new(&parse_config("word-length=0.1")).unwrap();
    for text in ["เขาไปโรงเรียนแล้ว", "น้ำและข้าวเก่าในบ้านของเราไม่มีใครเอาไปให้แม่ที่ตลาดเลย"].repeat(3)
    {
        let words = push_characters(&mut segmenter, text);
        assert!(words.len() > 1);
        assert!(
            !words
                .iter()
                .any(|word| word.ends_with(['เ', 'แ', 'โ', 'ใ', 'ไ']) || word.starts_with(['ะ', 'า', 'ำ', 'ี', '่', '้']))
        );
    }
}

#[test]
fn a_marker_at_the_end_of_each_line_is_set_apart() {
    let corpus = Corpus::sample(1000);
    let mut segmenter = corpus.create_segmenter(&Config::default());
    let marker = name_symbols(&mut segmenter, "EOS");
    let push_marked = |symbols: &Vec<Symbol>| {
        let mut ends = get_word_ends(segmenter.push(&[&symbols[..], &marker].concat()).unwrap());
        ends.retain(|&end| (end as usize) < symbols.len());
        ends.push(symbols.len() as u32);
        ends
    };
    let answers: Vec<_> = corpus.utterances.iter().map(push_marked).collect();
    assert!(corpus.compute_token_f(&answers) > score_on_arrival(&corpus, "") - 0.03);
    let lexicon = segmenter.lexicon().unwrap();
    assert!(lexicon[0].symbols == marker && lexicon[0].count > 980);
}

#[test]
fn separate_tones_cost_little_and_survive_a_snapshot() {
    let corpus = create_toned_corpus(1500);
    assert!(score_on_arrival(&corpus, "") > score_on_arrival(&Corpus::sample(1500), "") - 0.06);
    let mut segmenter = corpus.create_segmenter(&Config::default());
    push_all(&mut segmenter, &corpus.utterances[..500]);
    let mut loaded = Segmenter::load(&segmenter.save().unwrap()).unwrap();
    assert!(
        push_all(&mut loaded, &corpus.utterances[500..600]) == push_all(&mut segmenter, &corpus.utterances[500..600])
    );
}

#[test]
fn word_length_and_effort_have_their_effects() {
    let corpus = Corpus::sample(800);
    let count_words =
        |options| corpus.segment_on_arrival(&mut corpus.create_segmenter(&parse_config(options))).concat().len();
    assert!(count_words("word-length=0.5") > count_words("") && count_words("") > count_words("word-length=2"));
    assert!(score_on_arrival(&corpus, "effort=1") < score_on_arrival(&corpus, ""));
    let push_with = |options| push_all(&mut corpus.create_segmenter(&parse_config(options)), &corpus.utterances[..100]);
    let answers = ["", "effort=5", "effort=5 window=2", "vowels=aa,iy,uw,ah"].map(push_with);
    assert!(answers.array_windows().all(|[first, second]| first != second) && answers[0] != answers[3]);
    assert!(push_with("rejuvenate=1") == answers[1]);
}

#[test]
fn a_snapshot_carries_the_weights_of_its_user() {
    let (corpus, mut config) = (Corpus::sample(200), Config::default());
    let mut weights = include_bytes!("../src/learner/neural/weights.bin").to_vec();
    weights[8..88].fill(0);
    config.weights = Some(weights.clone());
    let mut segmenter = corpus.create_segmenter(&config);
    let answers = push_all(&mut segmenter, &corpus.utterances);
    assert!(answers != push_all(&mut corpus.create_segmenter(&Config::default()), &corpus.utterances));
    let mut loaded = Segmenter::load(&segmenter.save().unwrap()).unwrap();
    assert!(push_all(&mut loaded, &corpus.utterances) == push_all(&mut segmenter, &corpus.utterances));

    weights.pop();
    config.weights = Some(weights);
    assert_eq!(Segmenter::new(&config).unwrap_err().kind(), ErrorKind::Config);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(0), ..ProptestConfig::with_cases(48) })]

    #[test]
    fn any_mixture_of_scripts_is_fed_as_it_is_pushed(
        lines in prop::collection::vec("([a-c]{1,40}|[0-9,.]{1,40}|[กขเา่]{1,40}|เ{33}|[一二三，…]{1,9}|[!?*\u{301}]){1,6}", 1..12),
        chunk_length in 1..50usize,
        options in prop::sample::select(vec!["", "effort=6", "memory-limit=256K", "effort=2 forget-after=3"]),
    ) {
        let [mut pushed, mut fed] = [(); 2].map(|()| Segmenter::new(&parse_config(options)).unwrap());
        for line in lines {
            let names = line.chars().map(String::from).collect::<Vec<_>>().join(" ");
            let symbols = name_symbols(&mut pushed, &names);
            name_symbols(&mut fed, &names);
            fed.set_live_learning(false);
            symbols.chunks(chunk_length).for_each(|chunk| fed.feed(chunk).unwrap());
            prop_assert_eq!(copy_answer(pushed.segment(&symbols).unwrap()), copy_answer(fed.end_utterance().unwrap()));
            fed.set_live_learning(true);
            symbols.chunks(chunk_length).for_each(|chunk| fed.feed(chunk).unwrap());
            let answer = pushed.push(&symbols).unwrap();
            prop_assert_eq!(answer.words.iter().map(|word| word.span().len()).sum::<usize>(), symbols.len());
            prop_assert!(answer.words.iter().all(|word| (0.0..=1.0).contains(&word.confidence().unwrap())));
            prop_assert_eq!(copy_answer(answer), copy_answer(fed.end_utterance().unwrap()));
        }
    }
}
