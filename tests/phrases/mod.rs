//! Pauses, blanks and live streams.

use crate::support::{
    BASELINES, BATCH, Corpus, STREAMING, copy_answer, create_rng, create_segmenter, name_symbols, push_all,
};
use crate::{finish_sweeps, get_spans};
use rand::RngExt;
use segue::{ErrorKind, Segmentation, Segmenter, Symbol, Utterance};
use std::ops::Range;

/// A word's span in a stream, and its confidence.
type StreamWord = (Range<u64>, Option<f32>);

fn shift_words(words: &[segue::Word], offset: u64) -> impl Iterator<Item = StreamWord> {
    words.iter().map(move |word| (offset + u64::from(word.start)..offset + u64::from(word.end), word.confidence()))
}

/// The words and boundary probabilities of a stream, collected from consecutive answers.
#[derive(Debug, Default, PartialEq)]
struct Transcript {
    words: Vec<StreamWord>,
    /// The probabilities above 0, with their positions.
    boundaries: Vec<(u64, f32)>,
}

impl Transcript {
    fn append(&mut self, words: &[segue::Word], boundaries: &[f32], offset: u64) {
        self.words.extend(shift_words(words, offset));
        self.boundaries.extend((offset..).zip(boundaries.iter().copied()).filter(|boundary| boundary.1 > 0.0));
    }

    fn from_answer(answer: segue::Result<Segmentation<'_>>) -> Self {
        let (answer, mut transcript) = (answer.unwrap(), Self::default());
        transcript.append(answer.words, answer.boundaries, 0);
        transcript
    }
}

#[test]
fn a_recording_is_learned_and_revised_as_its_phrases_would_be() {
    let corpus = Corpus::sample(80);
    for options in STREAMING.iter().chain(&BASELINES).chain(&BATCH) {
        let [mut joined, mut separate] =
            [(); 2].map(|()| create_segmenter(&corpus, &format!("{options} max-utterance=60")));
        let pause = joined.symbol("SIL").unwrap();
        let recordings: Vec<_> = corpus.utterances.chunks(40).map(|phrases| phrases.join(&pause)).collect();
        assert!(recordings[0].len() > 5 * joined.max_utterance());
        for is_revision in [false, true] {
            for (number, (recording, phrases)) in (0..).zip(recordings.iter().zip(corpus.utterances.chunks(40))) {
                let (mut expected, mut offset) = (Transcript::default(), 0);
                for (phrase_number, phrase) in (40 * number..).zip(phrases) {
                    let answer =
                        if is_revision { separate.revise(phrase_number, phrase) } else { separate.push(phrase) };
                    let answer = answer.unwrap();
                    expected.append(answer.words, answer.boundaries, offset);
                    offset += phrase.len() as u64 + 1;
                }
                let actual = if is_revision { joined.revise(number, recording) } else { joined.push(recording) };
                assert_eq!(Transcript::from_answer(actual), expected, "{options}: revision {is_revision}");
            }
            finish_sweeps(&mut joined);
            finish_sweeps(&mut separate);
        }
        assert_eq!(joined.lexicon(), separate.lexicon(), "{options}");
        assert_eq!(joined.statistics().utterances, 2, "{options}");
        let error = joined.push(&[&[0, pause], &[0; 61][..], &[pause]].concat()).unwrap_err();
        assert!(error.kind() == ErrorKind::TooLong && error.message().contains("61 symbols"), "{options}: {error}");
    }
}

#[test]
fn deferred_steps_run_between_the_phrases_of_an_utterance() {
    let corpus = Corpus::sample(60);
    let [mut prompt, mut deferred] =
        ["", "defer=true"].map(|more| create_segmenter(&corpus, &format!("model=bigram rejuvenate=5 {more}")));
    let recording = corpus.utterances.join(&prompt.symbol("SIL").and(deferred.symbol("SIL")).unwrap());
    assert_eq!(deferred.push(&recording), prompt.push(&recording));
    assert_eq!((deferred.rejuvenate(0), prompt.rejuvenate(0)), (Ok(5), Ok(0)));
}

#[test]
fn blanks_change_only_the_positions() {
    let corpus = Corpus::sample(60);
    for options in STREAMING {
        let [mut plain, mut padded] = [(); 2].map(|()| create_segmenter(&corpus, options));
        let (blank, mut rng) = (padded.symbol("<blk>").unwrap(), create_rng(1));
        for (symbols, gold) in corpus.utterances.iter().zip(&corpus.ends) {
            let (mut input, mut origins) = (Vec::new(), Vec::new());
            for &symbol in symbols {
                input.extend(vec![blank; rng.random_range(0..3)]);
                origins.push(input.len());
                input.push(symbol);
            }
            input.extend(vec![blank; rng.random_range(0..2)]);
            let map_span = |span: Range<usize>| origins[span.start]..origins[span.end - 1] + 1;
            let (known, padded_known) = ([gold[0]], [origins[gold[0] as usize - 1] as u32 + 1]);
            let utterance = Utterance::with_boundaries(symbols, &known);
            let padded_utterance = Utterance::with_boundaries(&input, &padded_known);

            let expected = plain.posterior(utterance, 1).unwrap();
            let actual = padded.posterior(padded_utterance, 1).unwrap();
            assert!(actual.best[0].words.iter().cloned().eq(expected.best[0].words.iter().cloned().map(map_span)));
            assert!(actual.certain_words(0.6).eq(expected.certain_words(0.6).map(map_span)), "{options}");

            let (expected, actual) = (plain.push(utterance).unwrap(), padded.push(padded_utterance).unwrap());
            let expected_words = expected.words.iter().map(|word| (map_span(word.span()), word.confidence()));
            assert!(actual.words.iter().map(|word| (word.span(), word.confidence())).eq(expected_words), "{options}");
            let mut boundaries = vec![0.0; if expected.boundaries.is_empty() { 0 } else { input.len() }];
            origins.iter().zip(expected.boundaries).for_each(|(&origin, &boundary)| boundaries[origin] = boundary);
            assert_eq!(actual.boundaries, boundaries, "{options}");
        }
    }
}

#[test]
fn the_posterior_of_an_utterance_is_the_product_over_its_phrases() {
    let corpus = Corpus::sample(100);
    let mut segmenter = create_segmenter(&corpus, "model=bigram learner=dps");
    push_all(&mut segmenter, &corpus.utterances);
    let phrases = ["l uh k ae t", "d ao g z", "ih t ih z"].map(|text| name_symbols(&mut segmenter, text));
    let parts = phrases.each_ref().map(|phrase| segmenter.posterior(phrase, 16).unwrap());
    let mut expected = vec![(1.0, Vec::new())];
    for (part, offset) in parts.iter().zip([0, 6, 11]) {
        let extend = |(probability, words): &(f64, Vec<Range<usize>>)| -> Vec<_> {
            let shift = |word: &Range<usize>| word.start + offset..word.end + offset;
            let join = |next: &[Range<usize>]| words.iter().cloned().chain(next.iter().map(shift)).collect();
            part.best.iter().map(|next| (probability * next.probability, join(&next.words))).collect()
        };
        expected = expected.iter().flat_map(extend).collect();
    }
    expected.sort_by(|a, b| b.0.total_cmp(&a.0));
    let utterance = phrases.join(&segmenter.symbol("SIL").unwrap());
    let actual = segmenter.posterior(&utterance, 40).unwrap();
    assert_eq!((expected.len(), actual.best.len()), (1024, 40));
    for (alternative, ranked) in actual.best.iter().zip(&expected) {
        let probability = expected.iter().find(|other| other.1 == alternative.words).unwrap().0;
        assert!([probability, ranked.0].iter().all(|value| (alternative.probability / value - 1.0).abs() < 1e-9));
    }
    assert_eq!(actual.boundaries, parts.each_ref().map(|part| part.boundaries.clone()).join(&0.0));
    assert_eq!(actual.entropy, parts.iter().map(|part| part.entropy).sum());
}

/// A stream with pauses after some utterances, some blanks, and known boundaries after some words.
fn create_stream(corpus: &Corpus, segmenter: &mut Segmenter) -> (Vec<Symbol>, Vec<u32>) {
    let (mut stream, mut known, mut rng) = (Vec::new(), Vec::new(), create_rng(2));
    for (symbols, gold) in corpus.utterances.iter().zip(&corpus.ends) {
        known.extend(rng.random_bool(0.3).then_some(stream.len() as u32 + gold[0]));
        stream.extend(symbols);
        for name in ["<blk>", "SIL", "SIL"] {
            let symbol = segmenter.symbol(name).unwrap();
            stream.extend(rng.random_bool(0.12).then_some(symbol));
        }
    }
    (stream, known)
}

#[test]
fn a_stream_commits_the_words_of_push_however_it_is_fed_taken_and_saved() {
    let corpus = Corpus::sample(70);
    for (options, take_probability) in
        STREAMING.iter().chain(&BASELINES).flat_map(|options| [0.0, 0.3, 1.0].map(|rate| (options, rate)))
    {
        let [mut whole, mut live] = [(); 2].map(|()| create_segmenter(&corpus, options));
        let (stream, known) = create_stream(&corpus, &mut whole);
        assert_eq!(create_stream(&corpus, &mut live).0, stream);
        let expected = Transcript::from_answer(whole.push(Utterance::with_boundaries(&stream, &known)));
        let (mut actual, mut position, mut rng) = (Transcript::default(), 0, create_rng(3));
        while position < stream.len() {
            let next_known = known.iter().map(|&boundary| boundary as usize).find(|&boundary| boundary > position);
            let max_chunk = if rng.random_bool(0.1) { 80 } else { 3 };
            let end = (position + rng.random_range(1..=max_chunk)).min(next_known.unwrap_or(stream.len()));
            live.feed(&stream[position..end]).unwrap();
            if next_known == Some(end) {
                live.feed_boundary().unwrap();
            }
            position = end;
            // Calls that share the segmenter's buffers must not disturb the committed words.
            live.segment(&corpus.utterances[0]).unwrap();
            if rng.random_bool(0.02) {
                live = Segmenter::load(&live.save().unwrap()).unwrap();
            }
            let (offset, committed) = (live.committed().offset, live.committed().words.to_vec());
            assert_eq!(live.fed(), &stream[offset as usize..position], "{options}");
            assert!(expected.words[actual.words.len()..].starts_with(&Vec::from_iter(shift_words(&committed, offset))));
            let (partial, _) = copy_answer(live.partial().unwrap());
            assert!(partial.starts_with(&committed), "{options}");
            let last_speech = live.fed().iter().rposition(|&symbol| !live.inventory().is_pause(symbol));
            assert_eq!(partial.last().map(|word| word.span().end - 1), last_speech, "{options}");
            if live.inventory().name(stream[position - 1]) == Some("SIL") {
                assert_eq!(partial, committed, "{options}");
            }
            if rng.random_bool(take_probability) {
                let taken = live.take_committed();
                assert_eq!(taken.symbols, &stream[offset as usize..][..taken.symbols.len()], "{options}");
                actual.append(taken.words, taken.boundaries, taken.offset);
            }
        }
        let (offset, rest) = (live.committed().offset, live.end_utterance().unwrap());
        actual.append(rest.words, rest.boundaries, offset);
        assert_eq!(actual.words, expected.words, "{options}");
        assert_eq!(actual.boundaries, expected.boundaries, "{options}");
        assert_eq!((live.lexicon(), live.statistics()), (whole.lexicon(), whole.statistics()), "{options}");
        assert_eq!((live.committed().offset, live.fed()), (0, &[][..]));
    }
}

#[test]
fn a_push_during_a_live_utterance_leaves_its_words_intact() {
    let corpus = Corpus::sample(20);
    for options in STREAMING {
        let mut segmenter = create_segmenter(&corpus, options);
        let stream = corpus.utterances[..3].join(&segmenter.symbol("SIL").unwrap());
        segmenter.feed(&stream).unwrap();
        let (words, boundaries) = (segmenter.committed().words.to_vec(), segmenter.committed().boundaries.to_vec());
        assert!(words.len() >= 2, "{options}");
        let spans = get_spans(segmenter.push(&corpus.utterances[3]));
        assert!(spans.into_iter().flatten().eq(0..corpus.utterances[3].len()), "{options}");
        let answer = segmenter.end_utterance().unwrap();
        assert!(answer.words.starts_with(&words) && answer.boundaries.starts_with(&boundaries), "{options}");
        assert_eq!(answer.words.last().unwrap().span().end, stream.len(), "{options}");
    }
}

#[test]
fn the_default_learner_commits_within_32_symbols_without_pauses() {
    let corpus = Corpus::sample(600);
    // A run of one symbol has no boundary to commit at.
    let stream = [corpus.utterances.concat(), vec![0; 96]].concat();
    let expected = Transcript::from_answer(create_segmenter(&corpus, "").push(&stream));
    let (mut segmenter, mut actual) = (create_segmenter(&corpus, ""), Transcript::default());
    for &symbol in &stream {
        segmenter.feed(&[symbol]).unwrap();
        let taken = segmenter.take_committed();
        actual.append(taken.words, taken.boundaries, taken.offset);
        assert!(segmenter.fed().len() < 32);
    }
    let (offset, rest) = (segmenter.committed().offset, segmenter.end_utterance().unwrap());
    actual.append(rest.words, rest.boundaries, offset);
    assert!(actual == expected);
    let gold_word_count = corpus.ends.iter().map(Vec::len).sum::<usize>();
    assert!((gold_word_count / 2..gold_word_count * 2).contains(&actual.words.len()), "{}", actual.words.len());
}

#[test]
fn the_default_learner_takes_a_phrase_longer_than_its_buffers() {
    let corpus = Corpus::sample(500);
    let (stream, mut segmenter) = (corpus.utterances.concat(), create_segmenter(&corpus, "memory-limit=512K"));
    assert!(stream.len() > 5 * segmenter.max_utterance());
    let mut live = create_segmenter(&corpus, "memory-limit=512K");
    stream.chunks(7).for_each(|chunk| live.feed(chunk).unwrap());
    assert_eq!(Transcript::from_answer(segmenter.push(&stream)), Transcript::from_answer(live.end_utterance()));
    for spans in [get_spans(segmenter.segment(&stream)), get_spans(segmenter.revise(0, &stream))] {
        assert!(spans.into_iter().flatten().eq(0..stream.len()));
    }
}
