//! Saving and loading. A load checks every count and reference, so it is also the invariant of the property tests.

#[path = "support/hostile.rs"]
mod hostile;
mod support;

use hostile::reseal;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestCaseResult};
use rand::RngExt;
use segue::config::ModelKind;
use segue::{ErrorKind, Result, Segmenter, Symbol, Utterance};
use support::{
    BASELINES, BATCH, Corpus, OwnedAnswer, STREAMING, UtteranceGenerator, copy_answer, create_rng, name_symbols,
    parse_config, push_all,
};

const NAMES: [&str; 6] = ["t", "aa", "b", "iy", "s", "SIL"];

fn reload(segmenter: &Segmenter) -> Result<Segmenter> {
    Segmenter::load(&segmenter.save()?)
}

fn create_with_names(options: &str, names: &[impl AsRef<str>]) -> Result<(Segmenter, Vec<Symbol>)> {
    let mut segmenter = Segmenter::new(&parse_config(options))?;
    let symbols = names.iter().map(|name| segmenter.symbol(name.as_ref())).collect::<Result<_>>()?;
    Ok((segmenter, symbols))
}

#[test]
fn saving_and_loading_changes_nothing() {
    let corpus = Corpus::sample(200);
    for options in STREAMING.iter().chain(&BASELINES).chain(&BATCH) {
        let (mut reference, symbols) = create_with_names(options, &corpus.names).unwrap();
        let mut restored = reload(&reference).unwrap();
        let map_symbols = |line: &Vec<Symbol>| line.iter().map(|&index| symbols[usize::from(index)]).collect();
        let lines: Vec<Vec<Symbol>> = corpus.utterances.iter().map(map_symbols).collect();
        for part in lines.chunks(23) {
            assert_eq!(push_all(&mut restored, part), push_all(&mut reference, part), "{options}");
            restored = reload(&restored).expect(options);
        }
        while reference.sweeps_left() > 0 {
            reference.sweep().and(restored.sweep()).unwrap();
            restored = reload(&restored).expect(options);
        }
        for (number, line) in (0..).zip(&lines) {
            assert_eq!(restored.revise(number, line), reference.revise(number, line), "{options}");
        }
        assert!(restored.save() == reference.save() && restored.config() == Ok(parse_config(options)), "{options}");
    }
}

#[test]
fn saving_and_loading_changes_nothing_at_the_memory_limit() {
    for options in STREAMING {
        let limit = if options.contains("auto") {
            "1M"
        } else if options.contains("colloc") {
            "256K"
        } else {
            "64K"
        };
        let mut reference = Segmenter::new(&parse_config(&format!("{options} memory-limit={limit}"))).unwrap();
        let mut generator = UtteranceGenerator::new(&mut reference);
        let mut restored = reload(&reference).unwrap();
        for number in 0..2500 {
            let utterance = generator.generate_utterance();
            assert_eq!(restored.push(utterance), reference.push(utterance), "{options}: {number}");
            if number % 97 == 0 {
                restored = reload(&restored).expect(options);
            }
        }
        assert!(restored.save() == reference.save(), "{options}");
    }
}

fn get_load_error(snapshot: &[u8]) -> String {
    let error = Segmenter::load(snapshot).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Snapshot, "{error}");
    error.message().into()
}

#[test]
fn a_truncated_damaged_newer_or_foreign_file_is_refused_by_name() {
    let corpus = Corpus::sample(5);
    let mut segmenter = corpus.create_segmenter(&parse_config("model=bigram"));
    corpus.segment_on_arrival(&mut segmenter);
    let snapshot = segmenter.save().unwrap();
    for length in 0..snapshot.len() {
        assert!(get_load_error(&snapshot[..length]).contains("truncated"), "{length}");
        let mut flipped = snapshot.clone();
        flipped[length] ^= 1 << (length % 8);
        assert!(get_load_error(&flipped).contains("damaged") || length < 20, "{length}");
    }
    assert!(get_load_error(&[&snapshot[..], b"\n"].concat()).contains("damaged"));
    assert!(get_load_error(b"dh ax d ao g\n").contains("not a Segue snapshot"));
    let mut newer = snapshot.clone();
    newer[8] += 1;
    reseal(&mut newer);
    assert!(get_load_error(&newer).contains("newer release"));

    let mut buffer = vec![0; segmenter.snapshot_size() + 3];
    assert_eq!((segmenter.save_into(&mut buffer), &buffer[..snapshot.len()]), (Ok(snapshot.len()), &snapshot[..]));
}

/// A call of the API. Its symbols index [`NAMES`].
#[derive(Clone, Debug)]
enum Call {
    Push(Vec<u8>, Vec<u32>, bool),
    Repeat(Vec<u8>, usize),
    Segment(Vec<u8>),
    Feed(Vec<u8>),
    Take,
    End,
    Work(u32),
    ReadOut,
}

impl Call {
    fn apply(&self, segmenter: &mut Segmenter, symbols: &[Symbol]) -> Result<OwnedAnswer> {
        let map_symbols = |line: &[u8]| line.iter().map(|&index| symbols[usize::from(index)]).collect::<Vec<_>>();
        match self {
            Self::Push(line, known, is_segmented) => {
                let utterance = if *is_segmented { Utterance::segmented } else { Utterance::with_boundaries };
                segmenter.push(utterance(&map_symbols(line), known)).map(copy_answer)
            }
            Self::Repeat(line, times) => segmenter.push(&map_symbols(line).repeat(*times)).map(copy_answer),
            Self::Segment(line) => segmenter.segment(&map_symbols(line)).map(copy_answer),
            Self::Feed(line) => segmenter.feed(&map_symbols(line)).and_then(|()| segmenter.partial().map(copy_answer)),
            Self::Take => {
                let committed = segmenter.take_committed();
                Ok((committed.words.to_vec(), committed.boundaries.to_vec()))
            }
            Self::End => segmenter.end_utterance().map(copy_answer),
            Self::Work(steps) => segmenter.rejuvenate(*steps).and(segmenter.sweep()).map(|()| OwnedAnswer::default()),
            Self::ReadOut => {
                if segmenter.resolved_config()?.model != Some(ModelKind::Auto) {
                    assert!(segmenter.log_probability()?.is_finite());
                    segmenter.hypotheses()?;
                }
                segmenter.lexicon().and(segmenter.parameters()).map(|_| OwnedAnswer::default())
            }
        }
    }
}

fn generate_call() -> impl Strategy<Value = Call> {
    let line = || prop::collection::vec(prop_oneof![4 => 0..2_u8, 1 => 0..6_u8], 0..12);
    prop_oneof![
        8 => line().prop_map(|line| Call::Push(line, Vec::new(), false)),
        4 => (line(), prop::collection::btree_set(0..7_u32, 0..3), any::<bool>())
            .prop_map(|(line, known, is_segmented)| Call::Push(line, known.into_iter().collect(), is_segmented)),
        // Words too long to store.
        1 => (line(), 0..40_usize).prop_map(|(line, times)| Call::Push(line.repeat(times), Vec::new(), true)),
        1 => (line(), 0..40_usize).prop_map(|(line, times)| Call::Repeat(line, times)),
        1 => line().prop_map(Call::Segment),
        3 => line().prop_map(Call::Feed),
        1 => Just(Call::Take),
        1 => Just(Call::End),
        4 => (0..3_u32).prop_map(Call::Work),
        1 => Just(Call::ReadOut),
    ]
}

fn check_calls(options: &str, calls: &[Call]) -> TestCaseResult {
    let (mut reference, symbols) = match create_with_names(options, &NAMES) {
        // Rejected cases do not count, and too many of them fail the test.
        Err(error) if error.kind() == ErrorKind::MemoryLimit && options.contains('K') => {
            return Err(TestCaseError::reject("the memory limit is too low"));
        }
        result => result?,
    };
    let mut restored = reload(&reference)?;
    for (number, call) in calls.iter().enumerate() {
        let (before, answer) = (reference.statistics(), call.apply(&mut reference, &symbols));
        if let Err(error) = &answer {
            // Only a length, a known boundary or a batch learner's memory can be at fault here.
            prop_assert!(
                matches!(error.kind(), ErrorKind::TooLong | ErrorKind::Input | ErrorKind::MemoryLimit),
                "{error}"
            );
            prop_assert_eq!(reference.statistics(), before);
        }
        prop_assert_eq!(call.apply(&mut restored, &symbols), answer);
        if number % 6 == 5 {
            restored = reload(&restored)?;
        }
    }
    prop_assert!(reload(&restored)?.save() == reference.save());
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(600, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_calls_leave_every_count_equal_to_its_recount(
        learner in prop::sample::select([&STREAMING[..], &BATCH].concat()),
        more in prop::sample::subsequence(vec!["alpha=0.5", "window=3", "defer=true", "confidence=true"], 0..3),
        limit in prop::sample::select(vec!["32K", "100K", "1M", "1G"]),
        calls in prop::collection::vec(generate_call(), 1..70),
    ) {
        let applicable = more.into_iter().filter(|option| parse_config(&format!("{learner} {option}")).check().is_ok());
        check_calls(&format!("{learner} memory-limit={limit} {}", applicable.collect::<Vec<_>>().join(" ")), &calls)?;
    }
}

/// A file can be changed and still be valid, as when only a random state differs. It must then work.
#[test]
fn a_file_with_a_right_checksum_and_wrong_contents_is_refused_or_valid() {
    let lines: [&[u8]; 6] = [&[0, 1, 2, 3], &[2, 3, 0], &[0, 1], &[4, 1, 0, 0, 1], &[0, 1, 2, 3], &[2, 3, 2, 3]];
    let learn = lines.iter().map(|line| Call::Push(line.to_vec(), vec![0, line.len() as u32 / 3], false));
    let calls: Vec<Call> = learn
        .chain([Call::Feed(vec![0, 1, 5, 2]), Call::Work(1), Call::Work(1), Call::Work(1), Call::ReadOut])
        .collect();
    let rounds = std::env::var("PROPTEST_CASES").map_or(1500, |cases| cases.parse().unwrap());
    for options in STREAMING.iter().chain(&BATCH) {
        let mut options = format!("{options} {}", if options.contains("auto") { "effort=1" } else { "alpha=2" });
        if parse_config(&format!("{options} window=4")).check().is_ok() {
            options += " window=4";
        }
        let (mut segmenter, symbols) = create_with_names(&options, &NAMES).unwrap();
        calls.iter().for_each(|call| drop(call.apply(&mut segmenter, &symbols).unwrap()));
        let (snapshot, mut rng, mut refused_count) = (segmenter.save().unwrap(), create_rng(4), 0);
        // Most of a small file is padding or the network's weights, of which any are valid. So this picks among the
        // other bytes, and their neighbours.
        let weights = 600..Segmenter::new(&parse_config(&options)).unwrap().snapshot_size().saturating_sub(300);
        let is_weight = |index: &usize| options.contains("auto") && weights.contains(index);
        let is_used = |&index: &usize| snapshot[index - 1..=index + 1] != [0; 3] && !is_weight(&index);
        let used: Vec<usize> = (21..snapshot.len() - 5).filter(is_used).collect();
        for _ in 0..rounds {
            let (mut changed, index) = (snapshot.clone(), used[rng.random_range(0..used.len())]);
            match rng.random_range(0..5) {
                0 => changed[index] = changed[index].wrapping_add(1),
                1 => changed[index] = changed[index].wrapping_sub(1),
                2 => changed[index] = rng.random_range(0..128) as u8,
                3 => changed.swap(index, used[rng.random_range(0..used.len())]),
                _ => drop(changed.splice(index..=index, [0xFF, 0xFF, 0xFF, 0xFF, rng.random_range(0..16) as u8])),
            }
            reseal(&mut changed);
            match Segmenter::load(&changed) {
                Ok(mut loaded) => {
                    calls.iter().chain([&Call::End]).for_each(|call| drop(call.apply(&mut loaded, &symbols)));
                    reload(&loaded).unwrap_or_else(|error| panic!("{options}: byte {index}: {error}"));
                }
                Err(error) => refused_count += u32::from(error.kind() == ErrorKind::Snapshot),
            }
        }
        // A store's counts must equal their recounts. The default learner's soft counts only have to be in range.
        assert!(refused_count > rounds / if options.contains("auto") { 4 } else { 2 }, "{options}: {refused_count}");
    }
}

/// The snapshots in `tests/snapshots`, each with how many lines of the sample corpus it has learned.
const VERSION_1_FILES: [(&str, &str, usize); 6] = [
    ("auto", "effort=2 window=20 memory-limit=2M", 40),
    ("unigram", "model=unigram", 40),
    ("bigram", "model=bigram learner=dps rejuvenate=2 window=20 notation=arpabet", 40),
    ("particle", "model=unigram particles=10 rejuvenate=1", 40),
    ("colloc", "model=colloc1-syll notation=arpabet window=20", 40),
    // How a limit is divided decides where records are stored, so that is part of the format too.
    ("limited", "model=unigram memory-limit=64K", 1200),
];

fn get_version_1_path(name: &str, extension: &str) -> String {
    format!("{}/tests/snapshots/v1-{name}.{extension}", env!("CARGO_MANIFEST_DIR"))
}

fn describe_lexicon(segmenter: &Segmenter) -> String {
    let mut text = String::new();
    for entry in segmenter.lexicon().unwrap() {
        let names: Vec<_> = entry.symbols.iter().map(|&symbol| segmenter.inventory().name(symbol).unwrap()).collect();
        text += &format!("{}\t{}\n", entry.count, names.join(" "));
    }
    text
}

/// The lexicon, the analyses in the window, and their probability.
fn describe_contents(segmenter: &mut Segmenter) -> String {
    let mut text = describe_lexicon(segmenter);
    for hypothesis in segmenter.hypotheses().unwrap() {
        let ends: Vec<Vec<u32>> =
            hypothesis.words.iter().map(|words| words.iter().map(|word| word.0).collect()).collect();
        text += &format!("{:.4}\t{ends:?}\n", hypothesis.weight);
    }
    text + &format!("{:.6}\n", segmenter.log_probability().unwrap())
}

/// Release 0.1 wrote these files, and with each its [`describe_contents`].
#[test]
fn version_1_snapshots_open() {
    for (name, options, lines) in VERSION_1_FILES {
        let corpus = Corpus::sample(lines + 40);
        let mut segmenter = Segmenter::load(&std::fs::read(get_version_1_path(name, "segue")).unwrap()).expect(name);
        let expected = std::fs::read_to_string(get_version_1_path(name, "txt")).unwrap();
        if name == "auto" {
            // The committee's two analyses of the window and its joint probability have no equivalent.
            let lexicon: Vec<_> = expected.lines().take(expected.lines().count() - 3).collect();
            assert_eq!(describe_lexicon(&segmenter).lines().collect::<Vec<_>>(), lexicon);
        } else {
            assert!(describe_contents(&mut segmenter).lines().eq(expected.lines()), "{name}");
        }
        assert_eq!(segmenter.config(), Ok(parse_config(options)));
        let reference = Segmenter::new(&parse_config(options)).unwrap();
        assert_eq!(segmenter.resolved_config(), reference.resolved_config(), "{name}");
        push_all(&mut segmenter, &corpus.utterances[lines..]);
        assert_eq!(reload(&segmenter).unwrap().statistics().utterances, lines as u64 + 40);
    }
}

/// A changed default must not change a saved segmenter, so loading has to use the saved value.
#[test]
fn a_snapshot_records_its_defaults_and_its_learner() {
    let mut snapshot = Segmenter::new(&parse_config("model=bigram")).unwrap().save().unwrap();
    let mut replace = |old: &[u8], new: &[u8]| {
        let start = snapshot.windows(old.len()).position(|bytes| bytes == old).unwrap();
        snapshot[start..][..new.len()].copy_from_slice(new);
        reseal(&mut snapshot);
        Segmenter::load(&snapshot)
    };
    let restored = replace(b"end\x030.5", b"end\x030.9").unwrap();
    assert_eq!(restored.config(), Ok(parse_config("model=bigram")));
    let create = |options| Segmenter::new(&parse_config(options)).unwrap();
    let [actual, expected, default] =
        [restored, create("model=bigram end=0.9"), create("model=bigram")].map(|mut segmenter| {
            let symbols = name_symbols(&mut segmenter, "a b a");
            segmenter.posterior(&symbols, 1).unwrap()
        });
    assert!(actual == expected && actual != default);
    assert!(replace(b"markov", b"hidden").unwrap_err().message().contains("learner \"hidden\""));
}

#[test]
fn a_streamed_snapshot_equals_a_buffered_one() {
    let corpus = Corpus::sample(100);
    let (mut segmenter, mut pieces) = (corpus.create_segmenter(&parse_config("model=bigram")), Vec::new());
    corpus.segment_on_arrival(&mut segmenter);
    segmenter.save_with(&mut |piece| pieces.push(piece.to_vec()));
    assert!(pieces.len() > 5 && pieces.concat() == segmenter.save().unwrap());
}

#[test]
fn the_old_default_learner_passes_on_its_window_and_its_words() {
    let file = std::fs::read(get_version_1_path("auto", "segue")).unwrap();
    let (corpus, mut migrated) = (Corpus::sample(400), Segmenter::load(&file).unwrap());
    let mut untrained = corpus.create_segmenter(&migrated.config().unwrap());
    let names = (0..).map_while(|symbol| migrated.inventory().name(symbol));
    assert!(names.eq(Corpus::sample(80).names.iter().map(String::as_str)));
    corpus.names.iter().for_each(|name| assert!(migrated.symbol(name).is_ok()));
    // It has the words of the first 40 lines, so it is more certain of their boundaries than a new learner is.
    let sum_gold_probability = |segmenter: &mut Segmenter| -> f32 {
        let lines = corpus.utterances[..40].iter().zip(&corpus.ends);
        let sum_line = |(line, gold): (&Vec<Symbol>, &Vec<u32>)| -> f32 {
            let words = segmenter.segment(line).unwrap().words.iter();
            let is_gold =
                |word: &&segue::Word| gold.contains(&word.end) && (word.start == 0 || gold.contains(&word.start));
            words.filter(is_gold).filter_map(|word| word.confidence()).sum()
        };
        lines.map(sum_line).sum()
    };
    assert!(sum_gold_probability(&mut migrated) > 1.5 * sum_gold_probability(&mut untrained));
    let token_count = |segmenter: &Segmenter| segmenter.lexicon().unwrap().iter().map(|entry| entry.count).sum::<u64>();
    let imported_count = token_count(&migrated);
    let word_count: usize = push_all(&mut migrated, &corpus.utterances[40..]).iter().map(|answer| answer.0.len()).sum();
    assert_eq!(token_count(&migrated), imported_count + word_count as u64);
}

#[test]
fn a_changed_version_1_file_is_refused_or_valid() {
    for name in ["auto", "limited"] {
        let (file, mut rng) = (std::fs::read(get_version_1_path(name, "segue")).unwrap(), create_rng(6));
        let nonzero: Vec<usize> = (20..file.len() - 4).filter(|&index| file[index] != 0).collect();
        let is_loaded = |_: &u32| {
            let mut changed = file.clone();
            for _ in 0..rng.random_range(1..4) {
                changed[nonzero[rng.random_range(0..nonzero.len())]] ^= 1 << rng.random_range(0..7);
            }
            hostile::check_saved_file(changed)
        };
        let loaded_count = (0..200).filter(is_loaded).count();
        assert!((1..200).contains(&loaded_count), "{name}: {loaded_count}");
    }
}
