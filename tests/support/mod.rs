//! What the tests and the benchmarks share: corpora, and running a segmenter over one.

#![allow(dead_code, reason = "each test and benchmark uses its own part")]

use rand::{RngExt, SeedableRng};
use rand_xorshift::XorShiftRng;
use segue::{Config, Segmentation, Segmenter, Symbol};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use unicode_segmentation::UnicodeSegmentation;

/// The syllabic symbols of Brent, Alice and the large English corpus.
pub const BRENT_VOWELS: &str = "# % & ( ) * 3 6 7 9 A E I L M O Q R U a e i o u ~";

pub const LANGUAGES: [&str; 10] =
    ["english", "estonian", "farsi", "french", "german", "hungarian", "indonesian", "italian", "spanish", "turkish"];

pub fn get_shared_path(path: &str) -> PathBuf {
    let beside = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    std::env::var_os("SEGUE_SHARED").map_or(beside, PathBuf::from).join(path)
}

/// A config from `name=value` pairs, separated by spaces. A comma in a value stands for a space.
pub fn parse_config(options: &str) -> Config {
    let mut config = Config::default();
    for option in options.split_whitespace() {
        let (name, value) = option.split_once('=').unwrap();
        config.set(name, &value.replace("BRENT", BRENT_VOWELS).replace(',', " ")).unwrap();
    }
    config
}

/// Utterances as numbered symbols, with their gold boundaries kept apart from them.
#[derive(Clone, Default)]
pub struct Corpus {
    pub names: Vec<String>,
    pub utterances: Vec<Vec<Symbol>>,
    /// Where each gold word ends.
    pub ends: Vec<Vec<u32>>,
}

impl Corpus {
    pub fn from_words<L: IntoIterator<Item = Vec<String>>>(lines: impl IntoIterator<Item = L>) -> Self {
        let (mut corpus, mut numbers) = (Self::default(), HashMap::new());
        for words in lines {
            let (mut symbols, mut ends) = (Vec::new(), Vec::new());
            for word in words.into_iter().filter(|word| !word.is_empty()) {
                symbols.extend(word.into_iter().map(|name| {
                    *numbers.entry(name).or_insert_with_key(|name| {
                        corpus.names.push(name.clone());
                        (corpus.names.len() - 1) as Symbol
                    })
                }));
                ends.push(symbols.len() as u32);
            }
            if !symbols.is_empty() {
                corpus.utterances.push(symbols);
                corpus.ends.push(ends);
            }
        }
        corpus
    }

    /// Tagged gold, in phones or in syllables; or plain gold, in characters.
    pub fn parse(text: &str, syllables: bool) -> Self {
        let is_tagged = text.contains(";eword");
        let symbols = |word: &str| -> Vec<String> {
            match (is_tagged, syllables) {
                (false, _) => word.graphemes(true).map(String::from).collect(),
                (true, false) => word.split_whitespace().filter(|&name| name != ";esyll").map(String::from).collect(),
                (true, true) => {
                    word.split(";esyll").map(|part| part.replace(' ', "")).filter(|name| !name.is_empty()).collect()
                }
            }
        };
        Self::from_words(
            text.lines()
                .map(|line| line.split(if is_tagged { ";eword" } else { " " }).map(symbols).collect::<Vec<_>>()),
        )
    }

    /// A corpus of the shared directory. Those in `syllabified/` come in syllables.
    pub fn shared(name: &str) -> Self {
        let path = get_shared_path(&format!("corpora/{name}.txt"));
        let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        Self::parse(&text, name.starts_with("syllabified/"))
    }

    /// The first lines of the sample corpus.
    pub fn sample(lines: usize) -> Self {
        let text = include_str!("../../examples/sample/tagged.txt");
        Self::parse(&text.lines().take(lines).collect::<Vec<_>>().join("\n"), false)
    }

    pub fn symbol_count(&self) -> usize {
        self.utterances.iter().map(Vec::len).sum()
    }

    /// A segmenter in which every symbol has the corpus's number.
    pub fn create_segmenter(&self, config: &Config) -> Segmenter {
        let mut segmenter = Segmenter::new(config).unwrap();
        for (number, name) in self.names.iter().enumerate() {
            assert_eq!(usize::from(segmenter.symbol(name).unwrap()), number);
        }
        segmenter
    }

    pub fn segment_on_arrival(&self, segmenter: &mut Segmenter) -> Vec<Vec<u32>> {
        self.utterances.iter().map(|utterance| get_word_ends(segmenter.push(utterance).unwrap())).collect()
    }

    /// Pushes everything, runs any sweeps, and gives the revised answers.
    pub fn segment_after_revision(&self, segmenter: &mut Segmenter) -> Vec<Vec<u32>> {
        self.segment_on_arrival(segmenter);
        while segmenter.sweeps_left() > 0 {
            segmenter.sweep().unwrap();
        }
        (0..)
            .zip(&self.utterances)
            .map(|(number, utterance)| get_word_ends(segmenter.revise(number, utterance).unwrap()))
            .collect()
    }

    pub fn render(&self, ends: &[Vec<u32>]) -> String {
        let mut text = String::new();
        for (utterance, ends) in self.utterances.iter().zip(ends) {
            for (end, &symbol) in (1..).zip(utterance) {
                text += &self.names[usize::from(symbol)];
                text += if ends.contains(&end) { " " } else { "" };
            }
            text.push('\n');
        }
        text
    }

    pub fn compute_scores(&self, ends: &[Vec<u32>]) -> segue::eval::Scores {
        segue::eval::score(&self.render(&self.ends), &self.render(ends)).unwrap()
    }

    pub fn compute_token_f(&self, ends: &[Vec<u32>]) -> f64 {
        self.compute_scores(ends).token.fscore().unwrap_or(0.0)
    }
}

pub fn get_word_ends(answer: Segmentation<'_>) -> Vec<u32> {
    answer.words.iter().map(|word| word.end).collect()
}

pub fn compute_median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

/// One of each way to learn from a stream.
pub const STREAMING: [&str; 14] = [
    "model=auto",
    "model=unigram",
    "model=bigram confidence=true",
    "model=unigram learner=dps revisable=false",
    "model=unigram learner=dps notation=arpabet rejuvenate=3 window=40",
    "model=bigram learner=dps end=learned rejuvenate=2 infer=sample forget-after=30",
    "model=bigram learner=dps notation=arpabet delete=t delete-context=right rejuvenate=1",
    "model=unigram learner=dps chains=2",
    "model=unigram particles=8",
    "model=bigram particles=5 rejuvenate=1 resample-below=0.5 window=20",
    "model=bigram learner=dmcmc samples=50",
    "model=colloc0 learner=dpm",
    "model=colloc2-syll notation=arpabet rejuvenate=2 window=50",
    "model=colloc1 particles=4 rejuvenate=1 infer=map",
];

/// Streaming learners that have no posterior, and need not list the words that they are taught.
pub const BASELINES: [&str; 2] = ["model=puddle", "model=random word-ids=true"];

pub const BATCH: [&str; 3] = [
    "model=unigram learner=gibbs sweeps=6",
    "model=bigram learner=gibbs notation=arpabet delete=t infer=sample sweeps=6",
    "model=colloc1 learner=blocked sweeps=4",
];

/// An answer that outlives the next call.
pub type OwnedAnswer = (Vec<segue::Word>, Vec<f32>);

pub fn copy_answer(answer: Segmentation<'_>) -> OwnedAnswer {
    (answer.words.to_vec(), answer.boundaries.to_vec())
}

pub fn push_all(segmenter: &mut Segmenter, utterances: &[Vec<Symbol>]) -> Vec<OwnedAnswer> {
    utterances.iter().map(|utterance| copy_answer(segmenter.push(utterance).unwrap())).collect()
}

pub fn create_rng(seed: u64) -> XorShiftRng {
    XorShiftRng::seed_from_u64(seed)
}

/// An endless stream whose vocabulary keeps changing.
pub struct UtteranceGenerator {
    rng: XorShiftRng,
    words: Vec<Vec<Symbol>>,
    /// The consonants, then the vowels.
    classes: [Vec<Symbol>; 2],
    utterance: Vec<Symbol>,
    ends: Vec<u32>,
    max_length: usize,
}

impl UtteranceGenerator {
    pub fn new(segmenter: &mut Segmenter) -> Self {
        let classes = ["p t k b d g m n s z l r f v sh ch", "aa iy uw eh ow ae"]
            .map(|names| names.split(' ').map(|name| segmenter.symbol(name).unwrap()).collect());
        let words = (0..500).map(|_| Vec::with_capacity(8)).collect();
        let (utterance, ends, max_length) = (Vec::with_capacity(32), Vec::with_capacity(4), segmenter.max_utterance());
        let mut generator = Self { rng: create_rng(1), words, classes, utterance, ends, max_length };
        (0..500).for_each(|word| generator.replace_word(word));
        generator
    }

    fn replace_word(&mut self, word: usize) {
        self.words[word].clear();
        for position in 0..2 + self.rng.random_range(0..7) {
            let class = &self.classes[position % 2];
            self.words[word].push(class[self.rng.random_range(0..class.len())]);
        }
    }

    /// Each utterance starts with a new word. Every other one is taught, or a learner would settle for the syllables,
    /// and never fill its memory. This allocates nothing.
    pub fn generate_utterance(&mut self) -> segue::Utterance<'_> {
        let mut word = 20 + self.rng.random_range(0..480);
        self.replace_word(word);
        self.utterance.clear();
        self.ends.clear();
        for _ in 0..=self.rng.random_range(0..4) {
            if self.utterance.len() + self.words[word].len() <= self.max_length {
                self.utterance.extend(&self.words[word]);
                self.ends.push(self.utterance.len() as u32);
            }
            let rank_limit = 1 + self.rng.random_range(0..500);
            word = self.rng.random_range(0..rank_limit);
        }
        match self.rng.random_range(0..2) {
            0 => segue::Utterance::segmented(&self.utterance, &self.ends),
            _ => segue::Utterance::new(&self.utterance),
        }
    }
}

/// A segmenter with the corpus's names. Deletion names its symbol first, so the inventory is listed.
pub fn create_segmenter(corpus: &Corpus, options: &str) -> Segmenter {
    let mut config = parse_config(options);
    config.symbols = config.delete.is_some().then(|| corpus.names.join(" "));
    corpus.create_segmenter(&config)
}

pub fn name_symbols(segmenter: &mut Segmenter, text: &str) -> Vec<Symbol> {
    text.split(' ').map(|name| segmenter.symbol(name).unwrap()).collect()
}
