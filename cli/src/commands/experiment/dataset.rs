//! A corpus split into taught, training and held-out utterances, with the boundaries that only the scorer sees.

use anyhow::{Result, ensure};
use segue::Word;
use segue::notation::is_integer;
use segue_formats::gold::{Gold, GoldUtterance};

use super::plan::{self, Configuration, Size};
use crate::input::{Corpus, Entry, InputOptions};
use crate::text::to_nfd;

/// How every corpus of an experiment is split.
pub struct SplitPlan<'p> {
    pub options: &'p InputOptions,
    pub fold_count: Option<usize>,
    /// The gold of `--teach`.
    pub taught_gold: Option<Gold>,
    pub max_taught_count: Option<usize>,
    pub sizes: &'p [Size],
    pub has_report: bool,
}

pub struct StudyCorpus {
    pub name: String,
    /// Counts the corpus's utterances and symbols, for the report.
    pub description: String,
    /// The utterances that can be taught, with their boundaries.
    pub taught: Corpus,
    /// The same without boundaries, if they are the corpus's own. Those that are not taught are learned in this form, so
    /// that every configuration receives the same text.
    pub untaught: Option<Corpus>,
    /// One without cross-validation.
    pub folds: Vec<Fold>,
    /// The numbers of training utterances to score after, in increasing order.
    pub sizes: Vec<usize>,
    /// Those of `sizes` that the table shows. The others are for the report's curves.
    pub table_sizes: Vec<usize>,
}

pub struct Fold {
    pub training: Dataset,
    pub held_out: Option<Dataset>,
}

impl StudyCorpus {
    /// No gold may have a blank utterance.
    pub fn new(gold: &Gold, test: Option<&Gold>, plan: &SplitPlan<'_>) -> Result<Self> {
        fn list_utterances(gold: &Gold) -> Vec<&GoldUtterance> {
            gold.utterances.iter().collect()
        }
        let (name, utterances, taught_count) = (&gold.name, list_utterances(gold), plan.max_taught_count.unwrap_or(0));
        ensure!(!utterances.is_empty(), "{name} has no utterances");
        let teacher = plan.taught_gold.as_ref().unwrap_or(gold);
        let available_count = teacher.utterances.len() - usize::from(plan.taught_gold.is_none());
        ensure!(
            taught_count <= available_count,
            "taught={taught_count} is too many: {} can give {available_count}",
            teacher.name
        );
        let (reserved, scored) = utterances.split_at(if plan.taught_gold.is_some() { 0 } else { taught_count });
        let read = |gold: &Gold, utterances: &[&GoldUtterance], is_segmented| {
            Corpus::read_records(gold.create_records(utterances, is_segmented, plan.options))
        };
        let (taught, untaught) = match &plan.taught_gold {
            Some(teacher) => (read(teacher, &list_utterances(teacher), true)?, None),
            None => (read(gold, reserved, true)?, Some(read(gold, reserved, false)?)),
        };

        let folds = match plan.fold_count {
            None => {
                let held_out = test.map(|test| Dataset::new(test, &list_utterances(test), plan.options)).transpose()?;
                vec![Fold { training: Dataset::new(gold, scored, plan.options)?, held_out }]
            }
            Some(fold_count) => {
                let count = scored.len();
                ensure!(
                    fold_count <= count,
                    "--folds {fold_count} is too many: {name} has {count} utterances to score"
                );
                let create_fold = |fold: usize| {
                    let range = fold * count / fold_count..(fold + 1) * count / fold_count;
                    let training = [&scored[..range.start], &scored[range.end..]].concat();
                    let held_out = Some(Dataset::new(gold, &scored[range], plan.options)?);
                    Ok(Fold { training: Dataset::new(gold, &training, plan.options)?, held_out })
                };
                (0..fold_count).map(create_fold).collect::<Result<_>>()?
            }
        };
        let max_size = folds.iter().map(|fold| fold.training.corpus.len()).min().unwrap_or(0);
        let table_sizes = plan::resolve_sizes(plan.sizes, max_size, name)?;
        let sizes = match table_sizes[..] {
            [size] if plan.has_report => plan::list_curve_sizes(size),
            _ => table_sizes.clone(),
        };
        let whole = read(gold, &utterances, false)?;
        let (symbol_count, type_count) = (whole.symbol_count(), whole.names().iter().len());
        let mut description = format!("{} utterances, with {symbol_count} symbols of {type_count} types.", whole.len());
        if !reserved.is_empty() {
            description += &format!(" The first {} are reserved for teaching, and are not scored.", reserved.len());
        }
        description.extend(test.map(|test| format!(" Held out: {}, {} utterances.", test.name, test.utterances.len())));
        Ok(Self { name: name.clone(), description, taught, untaught, folds, sizes, table_sizes })
    }

    /// How many utterances a configuration is taught.
    pub fn count_taught(&self, configuration: &Configuration) -> usize {
        configuration.taught_count.unwrap_or(if self.untaught.is_some() { 0 } else { self.taught.len() })
    }

    pub fn get_max_size(&self) -> usize {
        self.sizes.last().copied().unwrap_or_default()
    }
}

/// Utterances without boundaries, and the boundaries to score against.
pub struct Dataset {
    /// The input that `segue prep` makes.
    pub corpus: Corpus,
    /// The name of each symbol in NFD, as `segue eval` compares them.
    names: Vec<String>,
    /// Whether `_` separates two names of digits in a word, as in the output of `segue segment`.
    separates_integers: bool,
    /// For each utterance, whether a word ends at each code point of its names. A digraph can span two words.
    word_ends: Vec<Vec<bool>>,
}

impl Dataset {
    fn new(gold: &Gold, utterances: &[&GoldUtterance], options: &InputOptions) -> Result<Self> {
        ensure!(!utterances.is_empty(), "{} has no utterances", gold.name);
        let corpus = Corpus::read_records(gold.create_records(utterances, false, options))?;
        let find_word_ends = |utterance: &&GoldUtterance| {
            let mut words = String::new();
            match gold.is_unspaced {
                true => gold.append_words(utterance, &mut words),
                false => words.extend(utterance.iter_words().flat_map(|word| word.split(' ').chain([" "]))),
            }
            let flag_end = |word: &str| (1..=word.chars().count()).rev().map(|remaining_count| remaining_count == 1);
            to_nfd(words).split_whitespace().flat_map(flag_end).collect()
        };
        Ok(Self {
            names: corpus.names().iter().map(|(name, _)| to_nfd(name.into())).collect(),
            separates_integers: !gold.is_unspaced,
            word_ends: utterances.iter().map(find_word_ends).collect(),
            corpus,
        })
    }

    /// Appends an answer and its gold to a transcript. Pauses are in no word, so both texts omit them.
    pub fn transcribe(&self, entry: &Entry<'_>, words: &[Word], Transcript { gold, output }: &mut Transcript) {
        let (mut word_ends, mut words) = (self.word_ends[entry.index].iter(), words.iter().peekable());
        let mut follows_integer = false;
        for (position, &symbol) in entry.symbols.iter().enumerate() {
            let name = &self.names[usize::from(symbol)];
            let Some(word) = words.peek().filter(|word| word.span().contains(&position)) else {
                word_ends.nth(name.chars().count() - 1);
                gold.push(' ');
                follows_integer = false;
                continue;
            };
            let was_integer = std::mem::replace(&mut follows_integer, self.separates_integers && is_integer(name));
            for text in [&mut *gold, &mut *output] {
                if was_integer && follows_integer && !text.ends_with(' ') {
                    text.push('_');
                }
            }
            for character in name.chars() {
                gold.push(character);
                gold.extend(word_ends.next().filter(|&&is_end| is_end).map(|_| ' '));
            }
            output.push_str(name);
            if position + 1 == word.span().end {
                output.push(' ');
                words.next();
            }
        }
        gold.push('\n');
        output.push('\n');
    }
}

/// The two texts that the scorer compares.
#[derive(Default)]
pub struct Transcript {
    pub gold: String,
    pub output: String,
}
