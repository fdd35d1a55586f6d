//! Word ids, confusion networks and the exported models.
#![cfg(all(feature = "identity", feature = "eval", feature = "snapshot", feature = "markov"))]

mod support;

use rand::RngExt;
use segue::identity::{ConfusionNetwork, CtcFrames, EPSILON, Token};
use segue::{ErrorKind, Segmenter, Symbol, Utterance, Word};
use std::collections::{HashMap, HashSet};
use support::{Corpus, create_rng, create_segmenter, get_shared_path, name_symbols, parse_config};

/// The arrays of a confusion network.
#[derive(Default)]
struct Network(Vec<Symbol>, Vec<f32>, Vec<u32>);

impl Network {
    fn push_slot(&mut self, alternatives: impl IntoIterator<Item = (Symbol, f32)>) {
        alternatives.into_iter().for_each(|(symbol, posterior)| (self.0.push(symbol), self.1.push(posterior)).0);
        self.2.push(self.0.len() as u32);
    }

    fn borrow(&self) -> ConfusionNetwork<'_> {
        ConfusionNetwork::new(&self.0, &self.1, &self.2).unwrap()
    }
}

/// A recognizer's output, with the true word of each gold token.
struct Recognized {
    corpus: Corpus,
    networks: Vec<Network>,
    true_words: String,
}

impl Recognized {
    /// The sample corpus, in which a fifth of the symbols are wrong and most slots also list the true symbol.
    fn generate(line_count: usize) -> Self {
        let (clean, mut rng) = (Corpus::sample(line_count), create_rng(1));
        let true_words = format_spellings(&clean, &clean.ends);
        let (mut corpus, mut networks, symbol_count) = (clean.clone(), Vec::new(), clean.names.len() as Symbol);
        for utterance in &mut corpus.utterances {
            let network = networks.push_mut(Network::default());
            for symbol in utterance {
                let (mut best, mut second) = (*symbol, (*symbol + rng.random_range(1..5)) % symbol_count);
                if rng.random_bool(0.2) {
                    (best, second) = (second, if rng.random_bool(0.7) { best } else { EPSILON });
                }
                let doubt = rng.random_range(0.0..if best == *symbol { 0.1 } else { 0.49 });
                network.push_slot([(second, doubt), (best, 1.0 - doubt)]);
                *symbol = best;
            }
        }
        Self { corpus, networks, true_words }
    }

    fn read(name: &str) -> Self {
        let read_file =
            |suffix| std::fs::read_to_string(get_shared_path(&format!("corpora/recognized/{name}.{suffix}")));
        let (corpus, mut networks) = (Corpus::parse(&read_file("txt").unwrap(), false), Vec::new());
        let find_symbol =
            |name: &str| corpus.names.iter().position(|known| known == name).map_or(EPSILON, |index| index as Symbol);
        for line in read_file("sausages").unwrap_or_default().lines() {
            let network = networks.push_mut(Network::default());
            for slot in line.split_terminator(']').map(|slot| slot.split_whitespace().skip(1).collect::<Vec<_>>()) {
                network.push_slot(slot.chunks(2).map(|pair| (find_symbol(pair[0]), pair[1].parse().unwrap())));
            }
        }
        Self { corpus, networks, true_words: read_file("words").unwrap() }
    }

    fn push_all(&self, segmenter: &mut Segmenter, is_soft: bool) -> Vec<Vec<Word>> {
        let push = |line: usize| match is_soft {
            true => segmenter.push_network(self.networks[line].borrow()).unwrap().words.to_vec(),
            false => segmenter.push(&self.corpus.utterances[line]).unwrap().words.to_vec(),
        };
        (0..self.corpus.utterances.len()).map(push).collect()
    }

    /// Token F on arrival, and identity F by spelling and by id.
    fn score(&self, is_soft: bool) -> [f64; 3] {
        let lines = self.push_all(&mut self.corpus.create_segmenter(&parse_config("")), is_soft);
        let ends: Vec<Vec<_>> = lines.iter().map(|words| words.iter().map(|word| word.end).collect()).collect();
        let format_ids =
            |words: &Vec<Word>| words.iter().map(|word| format!("{} ", word.id().unwrap())).collect::<String>() + "\n";
        let [gold, output] = [&self.corpus.ends, &ends].map(|ends| format_spellings(&self.corpus, ends));
        let [by_spelling, by_id] = [&output, &lines.iter().map(format_ids).collect()].map(|labels| {
            segue::eval::score_identities(&gold, &output, &self.true_words, labels).unwrap().fscore().unwrap()
        });
        [self.corpus.compute_token_f(&ends), by_spelling, by_id]
    }
}

fn format_spellings(corpus: &Corpus, ends: &[Vec<u32>]) -> String {
    let mut text = String::new();
    for (symbols, ends) in corpus.utterances.iter().zip(ends) {
        for (end, symbol) in (1..).zip(symbols) {
            text += &format!("{symbol}.{}", if ends.contains(&end) { " " } else { "" });
        }
        text += "\n";
    }
    text
}

#[test]
fn ids_merge_variants_and_alternatives_help() {
    let recognized = Recognized::generate(2000);
    let ([_, by_spelling, one_best], [.., soft]) = (recognized.score(false), recognized.score(true));
    assert!(one_best > by_spelling + 0.015 && soft > one_best + 0.005, "{by_spelling} {one_best} {soft}");
}

#[test]
fn clean_input_has_one_id_for_each_spelling() {
    let corpus = Corpus::sample(2000);
    let (mut segmenter, mut ids) = (corpus.create_segmenter(&parse_config("")), HashMap::new());
    for utterance in &corpus.utterances {
        for word in segmenter.push(utterance).unwrap().words {
            assert_eq!(*ids.entry(&utterance[word.span()]).or_insert(word.id()), word.id());
        }
    }
    assert_eq!(ids.values().flatten().collect::<HashSet<_>>().len(), ids.len());
    assert!(!segmenter.merges_variants());
}

#[test]
fn uncertain_networks_start_merging_and_certain_ones_do_not() {
    let corpus = Corpus::sample(30);
    for (posterior, expected) in [(0.99, false), (0.8, true)] {
        let mut segmenter = corpus.create_segmenter(&parse_config(""));
        for utterance in &corpus.utterances {
            let mut network = Network::default();
            utterance.iter().for_each(|&symbol| network.push_slot([(symbol, posterior), (EPSILON, 1.0 - posterior)]));
            segmenter.push_network(network.borrow()).unwrap();
        }
        assert_eq!(segmenter.merges_variants(), expected, "posterior {posterior}");
        assert_eq!(Segmenter::load(&segmenter.save().unwrap()).unwrap().merges_variants(), expected);
    }
}

#[test]
fn a_restored_segmenter_gives_the_same_ids_through_evictions() {
    let recognized = Recognized::generate(1000);
    for options in ["model=unigram word-ids=true", "model=unigram word-ids=true memory-limit=256K"] {
        let mut segmenter = recognized.corpus.create_segmenter(&parse_config(options));
        let first_pass = recognized.push_all(&mut segmenter, true);
        let mut restored = Segmenter::load(&segmenter.save().unwrap()).unwrap();
        assert_eq!(recognized.push_all(&mut restored, true), recognized.push_all(&mut segmenter, true), "{options}");
        assert!(restored.save() == segmenter.save(), "{options}");
        let id_count = first_pass.iter().flatten().map(Word::id).collect::<HashSet<_>>().len();
        assert_eq!(segmenter.word_identities().unwrap().len() < id_count, options.contains("256K"));
    }
}

#[test]
fn feeding_gives_the_ids_of_pushing() {
    let Recognized { corpus, .. } = Recognized::generate(800);
    let [mut pushed, mut fed] = [(); 2].map(|()| corpus.create_segmenter(&parse_config("")));
    let pause = pushed.symbol("SIL").and(fed.symbol("SIL")).unwrap();
    for lines in corpus.utterances.chunks(8) {
        let utterance = [lines[..5].concat(), lines[5..].join(&pause)].join(&pause);
        utterance.iter().for_each(|&symbol| fed.feed(&[symbol]).unwrap());
        assert_eq!(fed.end_utterance().unwrap().words, pushed.push(&utterance).unwrap().words);
    }
    assert!(fed.merges_variants());
}

#[test]
fn the_exported_distributions_are_normalized_and_count_every_token() {
    let recognized = Recognized::generate(2000);
    let mut segmenter = recognized.corpus.create_segmenter(&parse_config(""));
    segmenter.seed_word(&[3, 3, 3, 3], 1).unwrap();
    let mut expected: HashMap<_, u64> = HashMap::new();
    for (words, utterance) in recognized.push_all(&mut segmenter, true).iter().zip(&recognized.corpus.utterances) {
        words.iter().for_each(|word| *expected.entry((word.id().unwrap(), &utterance[word.span()])).or_default() += 1);
    }
    let (words, model) = (segmenter.word_identities().unwrap(), segmenter.bigram_model().unwrap());
    let variants = words
        .iter()
        .flat_map(|word| word.variants.iter().map(|variant| ((word.id, &variant.symbols[..]), variant.count)));
    assert_eq!(variants.filter(|variant| variant.1 > 0).collect::<HashMap<_, _>>(), expected);
    assert!(words.is_sorted_by(|a, b| a.count >= b.count) && words.iter().any(|word| word.variants.len() > 2));
    assert!(
        words
            .iter()
            .all(|word| (word.variants.iter().map(|variant| variant.probability).sum::<f64>() - 1.0).abs() < 1e-9)
    );
    assert!(model.unigrams[2..].iter().map(|unigram| unigram.token).eq(words.iter().map(|word| Token::Word(word.id))));
    let bigrams: HashMap<_, _> =
        model.bigrams.iter().map(|bigram| ((bigram.first, bigram.second), bigram.log10_probability)).collect();
    for first in model.unigrams.iter().step_by(7) {
        let log_probabilities = model.unigrams.iter().map(|second| {
            bigrams.get(&(first.token, second.token)).copied().unwrap_or(first.log10_backoff + second.log10_probability)
        });
        assert!((log_probabilities.map(|log| 10_f64.powf(log)).sum::<f64>() - 1.0).abs() < 1e-9, "{first:?}");
    }
}

#[test]
fn listed_and_taught_words_are_known_and_outlive_evictions() {
    let Recognized { corpus, .. } = Recognized::generate(1000);
    let mut segmenter = corpus.create_segmenter(&parse_config("model=unigram word-ids=true memory-limit=256K"));
    let [listed, taught, new] = ["x y x", "y y x", "x x x y"].map(|word| name_symbols(&mut segmenter, word));
    segmenter.seed_word(&listed, 1).unwrap();
    let taught_id = segmenter.push(Utterance::segmented(&taught, &[])).unwrap().words[0].id();
    corpus.segment_on_arrival(&mut segmenter);
    let mut identify = |symbols| {
        segmenter
            .segment(Utterance::segmented(symbols, &[]))
            .map(|answer| (answer.words[0].id(), answer.words[0].is_known()))
    };
    assert_eq!(
        [&listed, &taught, &new].map(|word| identify(word).unwrap()),
        [(Some(1), true), (taught_id, true), (None, false)]
    );
}

#[test]
fn the_answer_for_a_network_counts_slots() {
    let mut segmenter = create_segmenter(&Corpus::default(), "model=unigram confidence=true word-ids=true");
    let [a, b, pause] = name_symbols(&mut segmenter, "a b SIL")[..] else { unreachable!() };
    let mut network = Network::default();
    [EPSILON, a, EPSILON, b, pause, EPSILON, b, EPSILON]
        .into_iter()
        .for_each(|best| network.push_slot([(a, 1.0), (best, 3.0), (b, 0.0)]));
    let pushed = segmenter.push_network(network.borrow()).unwrap();
    let spans: Vec<_> = pushed.words.iter().map(|word| (word.span(), word.id())).collect();
    assert_eq!(spans, [(1..4, Some(1)), (6..7, Some(2))]);
    assert_eq!(
        pushed.boundaries.iter().map(|&boundary| u8::from(boundary > 0.0)).collect::<Vec<_>>(),
        [0, 1, 0, 1, 0, 0, 1, 0]
    );
    let mut workspace = segmenter.workspace().unwrap();
    let shared = segmenter.segment_network_with(&mut workspace, network.borrow()).unwrap();
    assert_eq!(shared.words.iter().map(|word| (word.span(), word.id())).collect::<Vec<_>>(), spans);
    assert_eq!(segmenter.segment_network(network.borrow()).unwrap(), shared);
    assert_eq!(segmenter.revise_network(0, network.borrow()).unwrap().words[0].span(), 1..4);
}

#[test]
fn malformed_soft_input_is_refused_and_teaches_nothing() {
    let cases: [(&[f32], &[u32], &str); 7] = [
        (&[1.0, f32::NAN], &[1, 2], "slot 1 has the posterior NaN"),
        (&[-0.5, 1.0], &[2], "slot 0 has the posterior -0.5"),
        (&[f32::INFINITY, 1.0], &[2], "posterior inf"),
        (&[1.0, 1.0], &[1, 1, 2], "slot 1 is empty"),
        (&[1.0, 0.0], &[1, 2], "slot 1 is empty"),
        (&[1.0, 1.0], &[3, 2], "slot_ends must ascend"),
        (&[1.0], &[1], "2 symbols, but 1 posteriors"),
    ];
    for (posteriors, slot_ends, expected) in cases {
        let error = ConfusionNetwork::new(&[0, 1], posteriors, slot_ends).unwrap_err();
        assert!(error.kind() == ErrorKind::Input && error.message().contains(expected), "{error}");
    }
    assert!(CtcFrames::new(&[0.5, 0.5, -0.1, -2.3], &[EPSILON, 0]).unwrap_err().message().contains("frame 1"));
    assert!(CtcFrames::new(&[0.5; 3], &[EPSILON, 0]).is_err() && CtcFrames::new(&[], &[]).is_err());
    let mut segmenter = create_segmenter(&Corpus::default(), "");
    let (a, before) = (segmenter.symbol("a").unwrap(), segmenter.save().unwrap());
    let symbols = [a, a + 1];
    let error = segmenter.push_network(ConfusionNetwork::new(&symbols, &[0.9, 0.1], &[2]).unwrap()).unwrap_err();
    assert_eq!((error.kind(), segmenter.save().unwrap()), (ErrorKind::Symbol, before));
}

#[test]
fn ids_can_be_switched_off() {
    for options in ["word-ids=false", "model=bigram"] {
        let mut segmenter = create_segmenter(&Corpus::default(), options);
        let symbols = name_symbols(&mut segmenter, "h i");
        assert_eq!(segmenter.push(&symbols).unwrap().words[0].id(), None);
        assert_eq!(segmenter.word_identities().unwrap_err().kind(), ErrorKind::Config);
    }
}

#[test]
#[ignore = "needs the corpora"]
fn ids_reach_their_floors_on_recognizer_output() {
    // The name, the phone error rate, and the floors of identity F from one-best symbols and from networks.
    let files = [
        ("brent-ctc-per21", ".21", 0.545, Some(0.578)),
        ("brent-ctc-per41", ".41", 0.308, Some(0.338)),
        ("brent-sphinx-per46", ".46", 0.266, None),
        ("mboshi-ctc-per27", ".27", 0.131, Some(0.147)),
    ];
    let format_score = |score: f64| format!("{score:.3}").replace("0.", ".");
    println!();
    let failures = files.into_iter().filter(|&(name, error_rate, floor, network_floor)| {
        let recognized = Recognized::read(name);
        let (scores @ [.., one_best], soft) =
            (recognized.score(false), network_floor.map(|_| recognized.score(true)[2]));
        let cells = scores.map(format_score).join(" | ");
        println!("| `{name}` | {error_rate} | {cells} | {} |", soft.map(format_score).unwrap_or_default());
        one_best < floor || soft < network_floor || name.starts_with("brent-ctc") && soft < Some(one_best + 0.02)
    });
    assert_eq!(failures.collect::<Vec<_>>(), []);
}

#[test]
#[ignore = "needs the corpora"]
fn ids_lose_nothing_on_clean_corpora() {
    let languages = support::LANGUAGES.map(|language| format!("languages/{language}"));
    for name in
        languages.iter().map(String::as_str).chain(["english/brent", "text/mboshi", "text/thai", "text/chinese"])
    {
        let corpus = Corpus::shared(name);
        let true_words = format_spellings(&corpus, &corpus.ends);
        let [_, by_spelling, by_id] = Recognized { corpus, networks: Vec::new(), true_words }.score(false);
        println!("{name}: by spelling {by_spelling:.3}, by id {by_id:.3}");
        assert!(by_id > by_spelling - 0.005, "{name}");
    }
}
