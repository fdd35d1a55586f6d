//! Guarantees that hold for every model and learner.

mod phrases;
mod support;

use rand::RngExt;
use segue::{Config, ErrorKind, Result, Segmentation, Segmenter, Symbol, Utterance};
use std::collections::BTreeMap;
use std::ops::Range;
use support::{
    BATCH, Corpus, STREAMING, copy_answer, create_rng, create_segmenter, get_word_ends, name_symbols, push_all,
};

fn get_spans(answer: Result<Segmentation<'_>>) -> Vec<Range<usize>> {
    answer.unwrap().words.iter().map(|word| word.span()).collect()
}

fn finish_sweeps(segmenter: &mut Segmenter) {
    while segmenter.sweeps_left() > 0 {
        segmenter.sweep().unwrap();
    }
}

#[test]
fn every_learner_learns() {
    let corpus = Corpus::sample(600);
    let baseline =
        corpus.compute_token_f(&corpus.utterances.iter().map(|line| vec![line.len() as u32]).collect::<Vec<_>>());
    for options in STREAMING.iter().chain(&BATCH).filter(|options| !options.contains("forget")) {
        let score = corpus.compute_token_f(&corpus.segment_after_revision(&mut create_segmenter(&corpus, options)));
        assert!(score > 1.5 * baseline, "{options}: token F {score}, baseline {baseline}");
    }
}

#[test]
fn the_seed_decides_the_run() {
    let corpus = Corpus::sample(100);
    for options in STREAMING.iter().chain(&BATCH) {
        let run =
            |seed| corpus.segment_after_revision(&mut create_segmenter(&corpus, &format!("{options} seed={seed}")));
        assert_eq!(run(1), run(1), "{options}");
        let is_sampler = ["dps", "particles", "dmcmc", "sweeps"].iter().any(|name| options.contains(name));
        assert!(!is_sampler || run(1) != run(2), "{options}");
    }
}

#[test]
fn answers_do_not_depend_on_what_follows() {
    let corpus = Corpus::sample(120);
    for options in STREAMING {
        let whole = push_all(&mut create_segmenter(&corpus, options), &corpus.utterances);
        let other = [&corpus.utterances[..60], &corpus.utterances[..60]].concat();
        assert_eq!(push_all(&mut create_segmenter(&corpus, options), &other)[..60], whole[..60], "{options}");
    }
}

#[test]
fn naming_symbols_early_changes_nothing_for_auto() {
    let corpus = Corpus::sample(300);
    for prefix in ["", "s"] {
        let get_name = |symbol: Symbol| match prefix {
            "" => corpus.names[usize::from(symbol)].clone(),
            _ => format!("{prefix}{symbol}"),
        };
        let run = |early: Vec<String>| {
            let mut segmenter = Segmenter::new(&Config::default()).unwrap();
            early.iter().for_each(|name| assert!(segmenter.symbol(name).is_ok()));
            let push = |utterance: &Vec<Symbol>| {
                let symbols: Vec<_> =
                    utterance.iter().map(|&symbol| segmenter.symbol(&get_name(symbol)).unwrap()).collect();
                copy_answer(segmenter.push(&symbols).unwrap())
            };
            corpus.utterances.iter().map(push).collect::<Vec<_>>()
        };
        let unused_names = ["ʃ", "字", "6"].map(String::from);
        let early = unused_names.into_iter().chain((0..corpus.names.len() as Symbol).rev().map(get_name)).collect();
        assert_eq!(run(early), run(Vec::new()));
    }
}

#[test]
fn blank_utterances_and_frozen_calls_change_nothing() {
    let corpus = Corpus::sample(120);
    for options in STREAMING {
        let mut segmenter = create_segmenter(&corpus, options);
        let pause = segmenter.symbol("SIL").unwrap();
        let push = |utterance: &Vec<Symbol>| {
            assert_eq!(get_spans(segmenter.push(&[])), []);
            assert_eq!(get_spans(segmenter.push(&[pause, pause])), []);
            assert_eq!(
                copy_answer(segmenter.segment(utterance).unwrap()),
                copy_answer(segmenter.segment(utterance).unwrap())
            );
            segmenter.revise(2, &corpus.utterances[0]).unwrap();
            segmenter.posterior(&utterance[..utterance.len().min(4)], 1).unwrap();
            assert_eq!(segmenter.log_probability().is_ok(), !options.contains("auto"), "{options}");
            copy_answer(segmenter.push(utterance).unwrap())
        };
        let answers: Vec<_> = corpus.utterances.iter().map(push).collect();
        assert_eq!(answers, push_all(&mut create_segmenter(&corpus, options), &corpus.utterances), "{options}");
        assert_eq!((segmenter.statistics().utterances, segmenter.statistics().unparsed), (360, 0));
    }
}

#[test]
fn an_utterance_without_a_vowel_is_one_word_and_is_not_learned() {
    let corpus = Corpus::sample(80);
    for options in ["model=unigram", "model=bigram particles=4", "learner=dmcmc samples=30", "model=colloc1-syll"] {
        let options = format!("{options} notation=arpabet");
        let mut segmenter = create_segmenter(&corpus, &options);
        let vowelless = name_symbols(&mut segmenter, "hh m m");
        let push = |utterance: &Vec<Symbol>| {
            assert_eq!(get_word_ends(segmenter.push(&vowelless).unwrap()), [3]);
            copy_answer(segmenter.push(utterance).unwrap())
        };
        let answers: Vec<_> = corpus.utterances.iter().map(push).collect();
        assert_eq!(answers, push_all(&mut create_segmenter(&corpus, &options), &corpus.utterances), "{options}");
        let mixed = name_symbols(&mut segmenter, "hh m SIL n ow SIL m");
        assert_eq!(get_spans(segmenter.push(&mixed)), [0..2, 3..5, 6..7], "{options}");
    }
    let mut auto = create_segmenter(&corpus, "");
    corpus.segment_on_arrival(&mut auto);
    let vowelless = name_symbols(&mut auto, "hh m m");
    assert_eq!(get_word_ends(auto.push(&vowelless).unwrap()).last(), Some(&3));
}

#[test]
fn a_pause_ends_a_phrase_and_spans_index_the_input() {
    let corpus = Corpus::sample(100);
    for options in STREAMING {
        let (mut paused, mut separate) = (create_segmenter(&corpus, options), create_segmenter(&corpus, options));
        let pauses = name_symbols(&mut paused, "SIL +NSN+ <sil>");
        for (utterance, gold) in corpus.utterances.iter().zip(&corpus.ends) {
            let (first, rest) = utterance.split_at(gold[0] as usize);
            let input = [&pauses[..1], first, &pauses[1..], rest, &pauses[..1]].concat();
            let shift = |position: usize, is_first: bool| position + if is_first { 1 } else { 3 };
            let shifted = |span: Range<usize>| {
                shift(span.start, span.start < first.len())..shift(span.end, span.end <= first.len())
            };
            let mut expected = get_spans(separate.push(first));
            expected.extend(
                get_spans(separate.push(rest)).iter().map(|span| span.start + first.len()..span.end + first.len()),
            );
            let (words, boundaries) = copy_answer(paused.push(&input).unwrap());
            assert!(words.iter().map(|word| word.span()).eq(expected.into_iter().map(shifted)), "{options}");
            assert!(boundaries.is_empty() || (boundaries.len(), &boundaries[..2]) == (input.len(), &[0.0, 1.0]));
        }
        assert!(
            paused.lexicon().unwrap().iter().flat_map(|entry| &entry.symbols).all(|symbol| !pauses.contains(symbol))
        );
    }
}

#[test]
fn known_boundaries_hold_on_arrival_and_after_revision() {
    // Few distinct lines, so that collocations are reused across the boundaries.
    let corpus = Corpus::sample(12);
    let deep = ["model=colloc3 alpha=1 rejuvenate=60", "model=colloc2 alpha=1 learner=blocked sweeps=30"];
    for options in STREAMING.iter().chain(&BATCH).chain(&deep) {
        let (mut segmenter, mut rng, mut pushed) = (create_segmenter(&corpus, options), create_rng(3), Vec::new());
        for _ in 0..120 {
            let line = rng.random_range(0..12);
            let known: Vec<u32> = corpus.ends[line].iter().copied().filter(|_| rng.random_range(0..3) == 0).collect();
            let answer =
                get_word_ends(segmenter.push(Utterance::with_boundaries(&corpus.utterances[line], &known)).unwrap());
            assert!(known.iter().all(|end| answer.contains(end)), "{options}");
            pushed.push((&corpus.utterances[line], known));
        }
        finish_sweeps(&mut segmenter);
        for (number, (symbols, known)) in (0..).zip(&pushed) {
            let answer = get_word_ends(segmenter.revise(number, Utterance::with_boundaries(symbols, known)).unwrap());
            assert!(known.iter().all(|end| answer.contains(end)), "{options}: {answer:?} lacks one of {known:?}");
        }
    }
}

#[test]
fn teaching_gives_exactly_the_taught_words() {
    let corpus = Corpus::sample(300);
    for options in STREAMING.iter().chain(&BATCH).filter(|name| !name.contains("forget") && !name.contains("delete")) {
        let (mut segmenter, mut taught) = (create_segmenter(&corpus, options), BTreeMap::new());
        for (symbols, gold) in corpus.utterances.iter().zip(&corpus.ends) {
            assert_eq!(get_word_ends(segmenter.push(Utterance::segmented(symbols, gold)).unwrap()), *gold, "{options}");
            for (&start, &end) in [0].iter().chain(gold).zip(gold) {
                *taught.entry(symbols[start as usize..end as usize].to_vec()).or_insert(0) += 1;
            }
        }
        finish_sweeps(&mut segmenter);
        let lexicon = segmenter.lexicon().unwrap();
        assert!(lexicon.is_sorted_by(|a, b| a.count >= b.count));
        let lexicon: BTreeMap<_, _> = lexicon.into_iter().map(|entry| (entry.symbols, entry.count)).collect();
        assert_eq!(lexicon, taught, "{options}");
        let answers: Vec<_> =
            corpus.utterances.iter().map(|line| get_word_ends(segmenter.segment(line).unwrap())).collect();
        assert!(corpus.compute_token_f(&answers) > 0.85, "{options}: {}", corpus.compute_token_f(&answers));
    }
}

#[test]
fn seeded_words_are_found() {
    let corpus = Corpus::sample(100);
    for options in STREAMING {
        let mut segmenter = create_segmenter(&corpus, options);
        let words = ["b ah n ae n ah", "d ao g iy", "m ih l k"].map(|word| name_symbols(&mut segmenter, word));
        words.iter().for_each(|word| segmenter.seed_word(word, 9).unwrap());
        assert_eq!(get_spans(segmenter.segment(&words.concat())), [0..6, 6..10, 10..14], "{options}");
    }
}

#[test]
fn a_live_feed_equals_whole_utterances() {
    let corpus = Corpus::sample(60);
    for options in STREAMING {
        let (mut live, mut whole) = (create_segmenter(&corpus, options), create_segmenter(&corpus, options));
        for utterance in &corpus.utterances {
            live.feed(&[1, 0]).unwrap();
            live.cancel_utterance();
            for part in utterance.chunks(5) {
                live.feed(part).unwrap();
                let so_far = live.fed().to_vec();
                assert_eq!(live.partial(), whole.segment(&so_far), "{options}");
            }
            assert_eq!(live.end_utterance(), whole.push(utterance), "{options}");
            assert_eq!(live.fed(), []);
        }
    }
}

#[test]
fn deferred_rejuvenation_equals_prompt_rejuvenation() {
    let corpus = Corpus::sample(150);
    for options in STREAMING.iter().filter(|options| options.contains("rejuvenate")).chain(&["model=auto rejuvenate=2"])
    {
        let (mut prompt, mut deferred) =
            (create_segmenter(&corpus, options), create_segmenter(&corpus, &format!("{options} defer=true")));
        for utterance in &corpus.utterances {
            assert_eq!(deferred.push(utterance), prompt.push(utterance), "{options}");
            assert_eq!(deferred.rejuvenate(0).ok(), deferred.config().unwrap().rejuvenate, "{options}");
            while deferred.rejuvenate(1).unwrap() > 0 {}
        }
        assert_eq!(deferred.hypotheses(), prompt.hypotheses(), "{options}");
    }
}

#[test]
fn a_learner_with_no_window_answers_and_learns_the_same() {
    let corpus = Corpus::sample(300);
    let learners = [
        "model=unigram",
        "model=bigram learner=dps confidence=true",
        "model=unigram notation=arpabet delete=t",
        "model=colloc1 learner=dpm",
    ];
    for options in learners {
        let [mut kept, mut dropped] =
            ["", "revisable=false"].map(|more| create_segmenter(&corpus, &format!("{options} {more}")));
        assert_eq!(push_all(&mut kept, &corpus.utterances), push_all(&mut dropped, &corpus.utterances), "{options}");
        assert_eq!(kept.lexicon(), dropped.lexicon(), "{options}");
        assert!(dropped.snapshot_size() < kept.snapshot_size(), "{options}");
        let first = &corpus.utterances[0];
        assert_eq!(get_spans(dropped.revise(0, first)), get_spans(kept.segment(first)), "{options}");
    }
    // One that revises keeps its window.
    let [mut kept, mut unrevisable] =
        ["", "revisable=false"].map(|more| create_segmenter(&corpus, &format!("model=unigram rejuvenate=2 {more}")));
    assert_eq!(push_all(&mut kept, &corpus.utterances), push_all(&mut unrevisable, &corpus.utterances));
}

#[test]
fn particles_revise_alike_in_any_order() {
    let corpus = Corpus::sample(120);
    for options in
        ["model=bigram particles=50", "model=unigram particles=20 rejuvenate=30", "model=colloc1 particles=9 window=70"]
    {
        let mut segmenter = create_segmenter(&corpus, options);
        let revise = |segmenter: &mut Segmenter, number: usize| {
            copy_answer(segmenter.revise(number as u64, &corpus.utterances[number]).unwrap())
        };
        // The second round starts among the utterances that the first ended with, which have been revised since.
        for (pushed, revised) in [(0..80, 0..45), (80..120, 45..120)] {
            push_all(&mut segmenter, &corpus.utterances[pushed]);
            let forwards: Vec<_> = revised.clone().map(|number| revise(&mut segmenter, number)).collect();
            let mut reference = create_segmenter(&corpus, options);
            push_all(&mut reference, &corpus.utterances[..segmenter.statistics().utterances as usize]);
            for (number, answer) in revised.zip(forwards).rev() {
                assert_eq!(revise(&mut reference, number), answer, "{options}: {number}");
            }
        }
    }
}

#[test]
fn forgetting_leaves_only_the_latest_utterances() {
    let corpus = Corpus::sample(100);
    for options in ["model=unigram", "model=bigram particles=4", "learner=dmcmc samples=30", "model=colloc2"] {
        let mut segmenter = create_segmenter(&corpus, &format!("{options} forget-after=10"));
        corpus.segment_on_arrival(&mut segmenter);
        let word = name_symbols(&mut segmenter, "b uw");
        segmenter.seed_word(&word, 9).unwrap();
        assert!(segmenter.lexicon().unwrap().len() > 1, "{options}");
        segmenter.seed_word(&word, 1).unwrap();
        let lexicon: Vec<_> = segmenter.lexicon().unwrap().into_iter().map(|word| (word.symbols, word.count)).collect();
        assert_eq!(lexicon, [(word, 10)], "{options}");
    }
}

#[test]
fn the_default_learner_forgets_in_stages() {
    let corpus = Corpus::sample(100);
    let mut segmenter = create_segmenter(&corpus, "forget-after=12");
    corpus.segment_on_arrival(&mut segmenter);
    let word = name_symbols(&mut segmenter, "b uw");
    let mut teach_word = |count| {
        (0..count).for_each(|_| assert!(segmenter.push(Utterance::segmented(&word, &[])).is_ok()));
        segmenter.lexicon().unwrap().into_iter().map(|entry| entry.symbols).collect::<Vec<_>>()
    };
    assert!(teach_word(6).len() > 1);
    assert_eq!(teach_word(12), [&word[..]]);
}

#[test]
fn a_frozen_model_serves_many_threads() {
    let corpus = Corpus::sample(100);
    for options in STREAMING {
        let mut segmenter = create_segmenter(&corpus, options);
        corpus.segment_on_arrival(&mut segmenter);
        let expected: Vec<_> =
            corpus.utterances.iter().map(|line| copy_answer(segmenter.segment(line).unwrap())).collect();
        let decode_all = || {
            let mut workspace = segmenter.workspace().unwrap();
            for (line, answer) in corpus.utterances.iter().zip(&expected).rev() {
                assert_eq!(copy_answer(segmenter.segment_with(&mut workspace, line).unwrap()), *answer, "{options}");
            }
        };
        std::thread::scope(|threads| (0..3).for_each(|_| drop(threads.spawn(decode_all))));
    }
}

#[test]
fn a_workspace_of_another_segmenter_gives_the_same_answer_or_an_error() {
    let corpus = Corpus::sample(20);
    let all = ["model=unigram", "model=bigram max-utterance=3", "model=colloc0", "model=colloc3-syll", "model=auto"];
    let mut error_count = 0;
    for (options, other) in all.iter().flat_map(|options| all.map(|other| (options, other))) {
        let mut segmenter = create_segmenter(&corpus, options);
        let expected = segmenter.segment(&corpus.utterances[0]).map(copy_answer);
        let mut workspace = create_segmenter(&corpus, other).workspace().unwrap();
        let actual = segmenter.segment_with(&mut workspace, &corpus.utterances[0]).map(copy_answer);
        if actual != expected {
            let kind = actual.expect_err(options).kind();
            assert!(
                *options != other && matches!(kind, ErrorKind::Input | ErrorKind::MemoryLimit),
                "{options}, {other}"
            );
            error_count += 1;
        }
    }
    assert!(error_count >= 9, "{error_count}: each pair of a Markov model and another type must be an error");
}

fn push_long_lines(options: &str, length: usize) {
    let (corpus, mut rng) = (Corpus::sample(50), create_rng(5));
    let vowel = corpus.names.iter().position(|name| name == "ah").unwrap() as Symbol;
    let random: Vec<Symbol> = (0..length).map(|_| rng.random_range(0..corpus.names.len()) as Symbol).collect();
    for line in [random, vec![vowel; length]] {
        let mut segmenter = create_segmenter(&corpus, options);
        for _ in 0..2 {
            let (words, boundaries) = copy_answer(segmenter.push(&line).unwrap());
            assert!(words.iter().flat_map(|word| word.span()).eq(0..length), "{options}");
            assert!(boundaries.iter().all(|probability| (0.0..=1.0).contains(probability)), "{options}");
        }
        segmenter.sweep().unwrap();
        assert_eq!((segmenter.statistics().unparsed, segmenter.statistics().skipped), (0, 0), "{options}");
        assert_eq!(segmenter.log_probability().is_ok_and(f64::is_finite), !options.contains("auto"), "{options}");
    }
}

#[test]
fn a_line_of_100000_symbols_can_be_pushed_twice() {
    STREAMING.iter().chain(&BATCH).for_each(|options| push_long_lines(options, 100_000));
}

#[test]
fn the_batch_samplers_learn_a_deletion_rate_under_their_defaults() {
    let corpus = Corpus::sample(1000);
    for learner in ["gibbs", "blocked"] {
        let mut segmenter = create_segmenter(&corpus, &format!("model=bigram learner={learner} delete=t sweeps=30"));
        let (t, mut rng) = (segmenter.symbol("t").unwrap(), create_rng(1));
        for (symbols, gold) in corpus.utterances.iter().zip(&corpus.ends) {
            let (mut pushed, mut ends) = (Vec::new(), Vec::new());
            for (&start, &end) in [0].iter().chain(gold).zip(gold) {
                let word = &symbols[start as usize..end as usize];
                pushed.extend(word.strip_suffix(&[t]).filter(|_| rng.random_range(0..10) < 3).unwrap_or(word));
                ends.push(pushed.len() as u32);
            }
            segmenter.push(Utterance::segmented(&pushed, &ends)).unwrap();
        }
        finish_sweeps(&mut segmenter);
        let rate = segmenter.parameters().unwrap().pop().unwrap();
        assert!(rate.name == "delete _" && (rate.value - 0.3).abs() < 0.1, "{learner}: {rate:?}");
    }
}

/// In these models a segmentation is one path, so the chart's best path is the reference for the search.
#[test]
fn the_search_finds_the_best_segmentation_of_a_long_line() {
    let corpus = Corpus::sample(400);
    for options in ["model=unigram learner=dps", "model=bigram learner=dps"] {
        let mut segmenter = create_segmenter(&corpus, options);
        push_all(&mut segmenter, &corpus.utterances[..360]);
        for line in corpus.utterances[360..].chunks(8).map(<[_]>::concat) {
            let path = get_spans(segmenter.segment(&line));
            let best = segmenter.posterior(&line, 5).unwrap().best;
            assert_eq!((best.len(), &best[0].words), (5, &path), "{options}");
        }
    }
}
