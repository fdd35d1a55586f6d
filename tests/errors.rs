//! Bad input and bad options name their cause, and leave the segmenter as it was.

mod support;

use segue::{Config, ErrorKind, Segmenter, Symbol, Utterance};
use support::{BATCH, Corpus, STREAMING, create_segmenter, get_word_ends, parse_config, push_all};

#[test]
fn bad_input_names_its_cause_and_changes_nothing() {
    let corpus = Corpus::sample(40);
    for options in STREAMING.iter().chain(&BATCH) {
        let mut segmenter = create_segmenter(&corpus, &format!("{options} max-utterance=60"));
        push_all(&mut segmenter, &corpus.utterances[..5]);
        segmenter.feed(&[0; 30]).unwrap();
        // The default learner has not ranked this symbol yet, and a failed call must not rank it.
        let (before, new) = (segmenter.save().unwrap(), corpus.names.len() as Symbol - 1);
        let cases = [
            (segmenter.push(&[new, 999]).map(drop), ErrorKind::Symbol, "symbol 999 at position 1"),
            (segmenter.segment(&[999]).map(drop), ErrorKind::Symbol, "symbol 999 at position 0"),
            (segmenter.feed(&[0, 999]), ErrorKind::Symbol, "symbol 999 at position 31"),
            (segmenter.seed_word(&[999], 2), ErrorKind::Symbol, "999"),
            (segmenter.symbol("").map(drop), ErrorKind::Symbol, "empty"),
            (segmenter.push(&[new; 61]).map(drop), ErrorKind::TooLong, "61 symbols, over the limit of 60"),
            (segmenter.feed(&[0; 31]), ErrorKind::TooLong, "61 symbols"),
            (segmenter.push(Utterance::segmented(&[new, 1], &[3])).map(drop), ErrorKind::Input, "within"),
            (segmenter.push(Utterance::with_boundaries(&[new, 1, 2], &[2, 1])).map(drop), ErrorKind::Input, "order"),
            (segmenter.posterior(&[0], 1001).map(drop), ErrorKind::Input, "1001"),
            (segmenter.save_into(&mut [0; 9]).map(drop), ErrorKind::BufferTooSmall, "has 9"),
        ];
        for (result, kind, cause) in cases {
            let error = result.unwrap_err();
            assert!(error.kind() == kind && error.message().contains(cause), "{options}: {error}");
        }
        assert!(segmenter.save().unwrap() == before, "{options}");
    }
}

#[test]
fn an_inventory_refuses_what_it_cannot_hold() {
    let cases = [
        ("model=unigram symbols=a,b", "c", "outside the inventory"),
        ("model=unigram notation=arpabet", "ʃ", "not arpabet"),
        ("model=colloc0-syll", "字", "needs the vowels"),
        ("model=unigram max-symbols=1 delete=t", "a", "holds 1"),
    ];
    for (options, name, cause) in cases {
        let mut segmenter = Segmenter::new(&parse_config(options)).unwrap();
        let (before, error) = (segmenter.inventory().len(), segmenter.symbol(name).unwrap_err());
        assert!(error.message().contains(name) && error.message().contains(cause), "{error}");
        assert_eq!((error.kind(), segmenter.inventory().len()), (ErrorKind::Symbol, before));
    }
    let mut segmenter = Segmenter::new(&parse_config("model=bigram")).unwrap();
    (0..u16::MAX).for_each(|symbol| assert_eq!(segmenter.symbol(&symbol.to_string()), Ok(symbol)));
    assert!(segmenter.symbol("another").unwrap_err().message().contains("65535"));
    assert_eq!(get_word_ends(segmenter.push(&[u16::MAX - 1, 0]).unwrap()).last(), Some(&2));
}

#[test]
fn bad_options_name_their_cause() {
    let cases = [
        ("colour=red", "no option \"colour\""),
        ("model=trigram", "not \"trigram\""),
        ("model=colloc4", "not \"colloc4\""),
        ("particles=-1", "particles must be a whole number"),
        ("particles=0", "particles is out of range"),
        ("model=unigram alpha=NaN", "alpha is not a number"),
        ("model=unigram alpha=-1", "alpha is out of range"),
        ("model=bigram alpha1=inf", "alpha1 is out of range"),
        ("model=unigram alpha1=2", "alpha1 applies only to the bigram model"),
        ("model=unigram stop=1", "stop is out of range"),
        ("model=colloc0 discount=1", "discount is out of range"),
        ("model=colloc0 learner=gibbs", "unigram or bigram"),
        ("model=unigram effort=2", "effort applies only to the auto model"),
        ("model=unigram constraint=true", "needs the vowels"),
        ("model=unigram delete=SIL", "delete must name"),
        ("model=unigram delete=t delete-rates=0.1,0.2", "delete-rates must be 1 numbers"),
        ("learner=gibbs sweeps=5 burn-in=5", "burn-in must be less than sweeps"),
        ("window=5 forget-after=5", "only one"),
        ("preallocate=true", "needs a memory-limit"),
        ("memory-limit=lots", "memory-limit must be"),
        ("memory-limit=1K", "1024 bytes is too low"),
        ("particles=1000000 memory-limit=1M", "too low"),
    ];
    for (options, cause) in cases {
        let pairs = options.split(' ').map(|option| option.split_once('=').unwrap());
        let error = Config::from_pairs(pairs).and_then(|config| Segmenter::new(&config)).unwrap_err();
        assert!(error.message().contains(cause), "{options}: {error}");
    }
}

#[test]
fn extreme_options_still_give_answers() {
    let corpus = Corpus::sample(60);
    let models = ["model=unigram learner=dps", "model=bigram particles=3", "model=bigram learner=dpm", "model=colloc3"];
    let markov = ["alpha=0.000001 stop=0.999999 end=0.000001", "alpha=1e12 stop=0.000001 end=0.999999", "window=1"];
    let grammar = ["alpha=0.000001 discount=0", "alpha=1e12 discount=0.999", "forget-after=1"];
    for model in models {
        for options in if model.contains("colloc") { grammar } else { markov } {
            let mut segmenter = create_segmenter(&corpus, &format!("{model} {options} rejuvenate=2 confidence=true"));
            for (answer, gold) in push_all(&mut segmenter, &corpus.utterances).iter().zip(&corpus.ends) {
                assert_eq!(answer.0.last().map(|word| &word.end), gold.last());
                assert!(
                    answer.0.iter().all(|word| word.confidence().is_some_and(|confidence| confidence <= 1.0)),
                    "{options}"
                );
            }
            assert!(segmenter.log_probability().unwrap().is_finite() && segmenter.statistics().unparsed == 0);
        }
    }
}
