//! The memory limit holds, and a failed allocation loses nothing.

#[path = "support/allocator.rs"]
mod allocator;
mod support;

use allocator::AllocationMeter;
use rand::RngExt;
use segue::{ErrorKind, Result, Segmenter, Symbol};
use support::{BASELINES, BATCH, Corpus, STREAMING, UtteranceGenerator, copy_answer, create_rng, parse_config};

fn count_tokens(segmenter: &Segmenter) -> u64 {
    segmenter.lexicon().unwrap().iter().map(|entry| entry.count).sum()
}

/// A word that the generator never has.
fn get_first_word(segmenter: &Segmenter) -> [Symbol; 5] {
    ["s", "p", "l", "aa", "t"].map(|name| segmenter.inventory().find(name).unwrap())
}

fn has_evicted_first_word(segmenter: &Segmenter) -> bool {
    segmenter.lexicon().unwrap().iter().all(|entry| entry.symbols != get_first_word(segmenter))
}

/// Streams new words under a limit. Returns the segmenter, and how often it allocated after it was made.
fn fill_memory(options: &str, limit: isize, utterances: u32) -> Option<(Segmenter, u64)> {
    let (config, mut meter) = (parse_config(&format!("{options} memory-limit={limit}")), AllocationMeter::default());
    let mut segmenter = match meter.run(|| Segmenter::new(&config)) {
        // The larger grammars do not fit the smallest limit.
        Err(error) if error.kind() == ErrorKind::MemoryLimit && limit < 1 << 20 => {
            assert!(options.contains("colloc") || options.contains("auto"), "{options}");
            return None;
        }
        created => created.unwrap(),
    };
    let at_creation = meter.requests;
    for name in "p t k b d g m n s z l r f v sh ch aa iy uw eh ow ae".split(' ') {
        meter.run(|| segmenter.symbol(name)).unwrap();
    }
    let (mut generator, mut rng) = (UtteranceGenerator::new(&mut segmenter), create_rng(0));
    let longest_utterance: Vec<Symbol> =
        (0..segmenter.max_utterance()).map(|_| rng.random_range(0..22) as Symbol).collect();
    let first_word = get_first_word(&segmenter);
    meter.run(|| segmenter.seed_word(&first_word, 1)).unwrap();
    for number in 0..utterances {
        let utterance =
            if number == utterances / 2 { (&longest_utterance).into() } else { generator.generate_utterance() };
        meter
            .run(|| {
                assert_eq!(
                    segmenter.push(utterance)?.words.last().map(|word| word.end as usize),
                    Some(utterance.symbols().len())
                );
                if number % 500 == 0 {
                    segmenter.feed(utterance.symbols())?;
                    segmenter.partial()?;
                    segmenter.cancel_utterance();
                    segmenter.revise(number.into(), utterance)?;
                }
                Result::<()>::Ok(())
            })
            .unwrap();
    }
    let peak = meter.peak + size_of::<Segmenter>() as isize;
    assert!(peak <= limit, "{options}: {peak} bytes under a limit of {limit}");
    // The longest utterance may be too much to learn, and under the smallest limit so may a few more.
    let max_skipped = if limit < 1 << 20 { utterances / 20 } else { 1 };
    assert!(segmenter.statistics().skipped <= max_skipped.into(), "{options}: {segmenter:?}");
    assert!(
        count_tokens(&segmenter) > 20,
        "{options} under {limit}: {segmenter:?} has {} tokens",
        count_tokens(&segmenter)
    );
    Some((segmenter, meter.requests - at_creation))
}

#[test]
fn small_limits_hold_and_are_taken_at_once() {
    for options in STREAMING {
        for (limit, utterances) in [(64 << 10, 1500), (1 << 20, 12_000)] {
            if let Some((segmenter, allocations)) = fill_memory(options, limit, utterances) {
                assert_eq!(allocations, 0, "{options}");
                assert!(has_evicted_first_word(&segmenter), "{options} under {limit}");
                Segmenter::load(&segmenter.save().unwrap()).unwrap();
            }
        }
    }
}

#[test]
fn a_large_limit_holds_while_the_buffers_grow() {
    for options in STREAMING {
        // Without rejuvenation the memory fills sooner.
        let defer = if options.contains("rejuvenate") || options.contains("auto") { "defer=true" } else { "" };
        // A buffer takes the rest of its share when it is an eighth full, so the peak comes early.
        let utterances = if options == "model=unigram" { 400_000 } else { 8000 };
        let (segmenter, allocations) = fill_memory(&format!("{options} {defer}"), 16 << 20, utterances).unwrap();
        assert!(allocations > 0 && (utterances < 400_000 || has_evicted_first_word(&segmenter)), "{options}");
    }
}

#[test]
fn a_preallocated_segmenter_never_allocates() {
    for options in STREAMING {
        let (_, allocations) = fill_memory(&format!("{options} preallocate=true"), 6 << 20, 600).unwrap();
        assert_eq!(allocations, 0, "{options}");
    }
}

#[test]
fn at_the_limit_common_words_stay_and_rare_ones_go() {
    for options in ["model=unigram", "model=bigram", "model=colloc0 rejuvenate=0"] {
        let mut segmenter = Segmenter::new(&parse_config(&format!("{options} memory-limit=128K"))).unwrap();
        let mut generator = UtteranceGenerator::new(&mut segmenter);
        let (common, rare) = ([0, 0, 0, 16, 1, 1], [2, 2, 2, 17, 3, 3]);
        segmenter.seed_word(&rare, 3).unwrap();
        for number in 0..10_000 {
            segmenter.push(generator.generate_utterance()).unwrap();
            segmenter.seed_word(&common, u32::from(number % 20 == 0)).unwrap();
        }
        let has_word = |word: &[Symbol]| segmenter.lexicon().unwrap().iter().any(|entry| entry.symbols == word);
        assert!(has_word(&common) && !has_word(&rare), "{options}");
    }
}

/// Makes a call, and makes it again if it ran out of memory.
fn retry<T>(meter: &mut AllocationMeter, mut call: impl FnMut() -> Result<T>) -> T {
    meter.run(&mut call).unwrap_or_else(|error| {
        assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{error}");
        meter.run(call).unwrap()
    })
}

/// Runs `work` without failures, then with each of its allocations failing in turn.
fn fail_each_allocation<T>(work: impl Fn(&mut AllocationMeter) -> T, check: impl Fn(&T, T, u64)) {
    let mut meter = AllocationMeter::default();
    let expected = work(&mut meter);
    assert!(meter.requests > 0);
    for failing_request in 0..meter.requests {
        check(
            &expected,
            work(&mut AllocationMeter { failing_request: Some(failing_request), ..AllocationMeter::default() }),
            failing_request,
        );
    }
}

#[test]
fn a_failed_allocation_while_learning_changes_no_result() {
    let corpus = Corpus::sample(24);
    for options in STREAMING.iter().chain(&BASELINES).chain(&BATCH) {
        let empty = Segmenter::new(&parse_config(options)).unwrap().save().unwrap();
        let learn = |meter: &mut AllocationMeter| {
            let (mut segmenter, mut answers) = (Segmenter::load(&empty).unwrap(), Vec::with_capacity(48));
            let symbols: Vec<_> = corpus.names.iter().map(|name| retry(meter, || segmenter.symbol(name))).collect();
            let map_symbols =
                |utterance: &Vec<Symbol>| utterance.iter().map(|&index| symbols[usize::from(index)]).collect();
            let utterances: Vec<Vec<Symbol>> = corpus.utterances.iter().map(map_symbols).collect();
            // Copying an answer must not allocate, so it is summed up.
            let digest = |answer: segue::Segmentation<'_>| {
                (
                    answer.words.iter().map(|word| 1_u128 << word.end).sum::<u128>(),
                    answer.boundaries.iter().sum::<f32>(),
                )
            };
            for (number, utterance) in utterances.iter().enumerate() {
                answers.push(if number % 3 == 0 {
                    retry(meter, || segmenter.feed(utterance));
                    retry(meter, || segmenter.end_utterance().map(digest))
                } else {
                    retry(meter, || segmenter.push(utterance).map(digest))
                });
            }
            retry(meter, || segmenter.rejuvenate(u32::MAX));
            while segmenter.sweeps_left() > 0 {
                retry(meter, || segmenter.sweep());
            }
            for (number, utterance) in (0..).zip(&utterances) {
                answers.push(retry(meter, || segmenter.revise(number, utterance).map(digest)));
            }
            (answers, segmenter)
        };
        fail_each_allocation(learn, |expected, (answers, segmenter), failing_request| {
            assert_eq!(segmenter.statistics(), expected.1.statistics(), "{options}: {failing_request}");
            Segmenter::load(&segmenter.save().unwrap()).unwrap();
            // A run of boundary samples that fails keeps the moves that it made.
            if !options.contains("sweeps") && !options.contains("dmcmc") {
                assert_eq!(answers, expected.0, "{options}: {failing_request}");
                assert_eq!(segmenter.lexicon(), expected.1.lexicon(), "{options}: {failing_request}");
            }
        });
    }
}

#[test]
fn a_failed_allocation_while_creating_loading_or_reading_out_is_an_error() {
    let corpus = Corpus::sample(4);
    let mut custom = parse_config("");
    custom.grammar = Some("1 1 S --> Word\n1 1 S --> S Word\nWord --> g uh\nWord --> d".into());
    fail_each_allocation(
        |meter| retry(meter, || Segmenter::new(&custom)).save(),
        |expected, created, _| assert_eq!(created, *expected),
    );
    for options in ["effort=1", "model=bigram particles=3 memory-limit=256K", "model=colloc1 learner=blocked"] {
        let (config, utterance) = (parse_config(options), &corpus.utterances[0]);
        let mut segmenter = corpus.create_segmenter(&config);
        corpus.segment_on_arrival(&mut segmenter);
        let snapshot = segmenter.save().unwrap();
        let load_and_query = |meter: &mut AllocationMeter| {
            retry(meter, || Segmenter::new(&config));
            let mut loaded = retry(meter, || Segmenter::load(&snapshot));
            let mut workspace = retry(meter, || loaded.workspace());
            retry(meter, || loaded.segment_with(&mut workspace, utterance).map(drop));
            (
                (retry(meter, || loaded.lexicon()), retry(meter, || loaded.parameters())),
                (
                    config.model.map(|_| retry(meter, || loaded.hypotheses())),
                    retry(meter, || loaded.posterior(&utterance[..3], 2)),
                ),
                (retry(meter, || loaded.config()), retry(meter, || loaded.save())),
                copy_answer(loaded.push(utterance).unwrap()),
            )
        };
        fail_each_allocation(load_and_query, |expected, results, failing_request| {
            assert!(results == *expected, "{options}: {failing_request}")
        });
    }
}

#[test]
fn an_endless_stream_is_fed_in_fixed_memory() {
    for options in ["model=auto", "model=unigram", "model=bigram particles=3"] {
        let config = parse_config(&format!("{options} memory-limit=1M preallocate=true max-utterance=100"));
        let (mut segmenter, mut meter) = (Segmenter::new(&config).unwrap(), AllocationMeter::default());
        let (mut generator, pause) = (UtteranceGenerator::new(&mut segmenter), segmenter.symbol("SIL").unwrap());
        let (mut fed_count, mut word_end) = (0, 0);
        for _ in 0..3000 {
            let symbols = generator.generate_utterance().symbols();
            fed_count += symbols.len() as u64 + 1;
            meter.run(|| {
                segmenter.feed(symbols).and_then(|()| segmenter.feed(&[pause])).unwrap();
                let committed = segmenter.take_committed();
                word_end = committed.offset + u64::from(committed.words.last().unwrap().end);
            });
            assert_eq!(word_end, fed_count - 1, "{options}");
        }
        meter.run(|| segmenter.save_with(&mut |_| {}));
        assert_eq!(meter.requests, 0, "{options}");
        // A host that takes nothing would need an allocation.
        let error = (0..100).find_map(|_| segmenter.feed(&[0, 16, pause]).err()).unwrap();
        assert_eq!(error.kind(), ErrorKind::TooLong, "{options}");
    }
}

#[test]
fn a_failed_allocation_in_a_recording_changes_nothing_or_is_counted() {
    let corpus = Corpus::sample(12);
    for options in ["model=auto", "model=unigram", "model=bigram particles=3", "model=colloc1"] {
        let push_recording = |meter: &mut AllocationMeter| {
            let mut segmenter = corpus.create_segmenter(&parse_config(options));
            let recording = corpus.utterances.join(&segmenter.symbol("SIL").unwrap());
            let count_covered =
                |answer: segue::Segmentation<'_>| answer.words.iter().flat_map(|word| word.span()).count();
            let covered_count = meter.run(|| segmenter.push(&recording).map(count_covered)).unwrap_or_else(|error| {
                assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{options}");
                assert_eq!(
                    (segmenter.statistics(), segmenter.lexicon()),
                    (Default::default(), Ok(vec![])),
                    "{options}"
                );
                segmenter.push(&recording).map(count_covered).unwrap()
            });
            assert_eq!(covered_count, corpus.symbol_count(), "{options}");
            segmenter.rejuvenate(u32::MAX).unwrap();
            Segmenter::load(&segmenter.save().unwrap()).unwrap()
        };
        fail_each_allocation(push_recording, |expected, actual, failing_request| {
            let is_counted = actual.statistics().skipped == 1;
            assert!(is_counted || actual.lexicon() == expected.lexicon(), "{options}: {failing_request}");
        });
    }
}
