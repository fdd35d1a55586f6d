//! The settings of a segmenter. Rust, C, Python and the command line all use these names and this validation.

mod check;
mod rules;
mod values;

use crate::error::{Result, error};
use crate::util::{AllocError, Buffer, Fallible};
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;
use rules::{Bounds, CONCENTRATION, PROBABILITY, Rule, bounds};
pub(crate) use rules::{CONCENTRATIONS, Settings};
pub use values::{
    Bytes, Collocations, DeletionContext, Dependency, DibsType, Generator, Inference, Learner, ModelKind, Notation,
    Rate, Threshold, WordShape,
};
use values::{Parsed, Value, copy_text};

/// The name and the description of an option.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OptionInfo {
    /// What [`Config::set`] calls it: the field's name, with hyphens.
    pub name: &'static str,
    /// What it does.
    pub help: &'static str,
    /// Whether its values are `true` and `false`.
    pub is_switch: bool,
}

type Setter = fn(&mut Config, &str) -> Parsed<()>;

/// Each row is an option: its field, its name, and optionally its feature, the [`Scope`](rules::Scope) in which it applies, and
/// its range.
macro_rules! options {
    ($($(#[doc = $doc:literal])+ $field:ident: $kind:ty = $name:literal $(if $feature:literal)? $(for $scope:ident)? $(in $bounds:expr)?,)+) => {
        /// How a [`Segmenter`](crate::Segmenter) works. An option left at `None` takes the default for the model and
        /// the learner, and one that they have no use for is an error.
        ///
        /// ```
        /// use segue::{Config, config::ModelKind};
        ///
        /// let mut config = Config::default();
        /// config.model = Some(ModelKind::Bigram);
        /// config.set("particles", "100")?;
        /// assert_eq!(config, Config::from_pairs([("model", "bigram"), ("particles", "100")])?);
        /// assert!(config.set("particles", "-1").is_err());
        /// # Ok::<(), segue::Error>(())
        /// ```
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct Config {
            $($(#[doc = $doc])+ pub $field: Option<$kind>,)+
            /// auto: the contents of a weights file that the trainer wrote, in place of the built-in weights. They are
            /// not text, so [`set`](Self::set) and [`entries`](Self::entries) do not cover them.
            pub weights: Option<Vec<u8>>,
        }

        /// In the order of the fields. They are apart from `OPTIONS`, so that firmware does not link the help texts.
        const RULES: &[Rule] = &[$(
            Rule {
                name: $name,
                scope: if cfg!(all($(feature = $feature)?)) { Some([$(&rules::$scope,)? &rules::ALL][0]) } else { None },
                bounds: [$(Some(&$bounds),)? None][0],
            },
        )+];

        impl Config {
            /// Every option.
            pub const OPTIONS: &[OptionInfo] =
                &[$(OptionInfo { name: $name, help: concat!($($doc),+).trim_ascii(), is_switch: matches!(stringify!($kind).as_bytes(), b"bool") },)+];

            /// The options that are set, each with a value that [`set`](Self::set) reads back exactly.
            pub fn entries(&self) -> impl Iterator<Item = (&'static str, &dyn Display)> {
                [$(self.$field.as_ref().map(|value| ($name, value as &dyn Display)),)+].into_iter().flatten()
            }

            fn get_values(&self) -> [Option<&dyn Value>; RULES.len()] {
                [$(self.$field.as_ref().map(|value| value as &dyn Value),)+]
            }
        }

        /// An option whose feature is off has none, so that its parser is not linked.
        const SETTERS: &[Option<Setter>] = &[$(match cfg!(all($(feature = $feature)?)) {
            true => Some(|config, text| Value::parse(text).map(|value| config.$field = Some(value))),
            false => None,
        },)+];
    };
}

options! {
    /// auto (the default), unigram, bigram, tp, dibs, puddle, random, or a built-in grammar: colloc0 to colloc3, each also with -syll, -nophon,
    /// -syll-stress or -nophon-stress, the last two also with -usc.
    model: ModelKind = "model",
    /// An adaptor grammar in py-cfg's format, in place of a model.
    grammar: String = "grammar",
    /// The grammar's nonterminals that are words, separated by commas. The default is Word, or else Colloc0.
    category: String = "category" for GRAMMAR_FILE,
    /// dpm, dps, particle, dmcmc, gibbs or blocked. Without a model it implies unigram. The default is dpm for unigram
    /// and bigram, and dps with 8 rejuvenation steps for a grammar.
    learner: Learner = "learner" for BAYESIAN,
    /// The seed of every random choice (default 0).
    seed: u64 = "seed",

    /// auto: time for accuracy, from 1 to 64 (default 4). Each step below 4 skips a layer of the network, and each step
    /// above adds a rejuvenation step.
    effort: u32 = "effort" for AUTO in bounds!(1, 64),
    /// auto: above 1 favors longer words, below 1 shorter ones; from 0.1 to 10 (default 1).
    word_length: f64 = "word-length" for AUTO in bounds!(0.1, 10),
    /// Give a probability for each boundary and a confidence for each word. auto, committees and the particle filter
    /// always do; for the others it costs time.
    confidence: bool = "confidence",
    /// Give each word an id that its pronunciation variants share, and count word bigrams. It takes a quarter of the
    /// memory limit. The default is true for auto, and false for the other models.
    word_ids: bool = "word-ids",

    /// Every symbol, separated by white space. Others are then refused.
    symbols: String = "symbols",
    /// ipa or arpabet: the names say which symbols are vowels, and other names are refused.
    notation: Notation = "notation",
    /// The syllabic symbols, separated by white space.
    vowels: String = "vowels",
    /// Symbols that are known boundaries and never words, separated by white space. The list replaces the default:
    /// the usual names of silence, noise and the CTC blank, such as sil, SPN, h#, +NSN+ and `<blk>`.
    pauses: String = "pauses",

    /// The number of particles (default 100). It implies the particle learner.
    particles: u32 = "particles" for PARTICLES in bounds!(1, 1000000),
    /// Resample when the effective sample size is below this share of the particles (default 1: always).
    resample_below: f64 = "resample-below" for PARTICLES in bounds!(0, 1),
    /// Rejuvenation steps after each utterance.
    rejuvenate: u32 = "rejuvenate" for REJUVENATION,
    /// Leave rejuvenation to the host's own calls, so that the answer comes first.
    defer: bool = "defer" for REJUVENATION,
    /// How many utterances, or parts of them between pauses, are kept for revision; 0 keeps all that fit in memory (the default, but for auto).
    window: u32 = "window" for WINDOW,
    /// false: no revised answers will be asked for, so dpm and dps keep no window unless they need one themselves.
    revisable: bool = "revisable",
    /// Forget what an utterance taught once this many have followed it.
    forget_after: u32 = "forget-after" for WINDOW in bounds!(1, 1000000000),
    /// dmcmc: boundary samples after each utterance (default 20000).
    samples: u32 = "samples" for DMCMC,
    /// dmcmc: a site k positions back is chosen with weight (k + 1) to the minus this power (default 1.5).
    decay: f64 = "decay" for DMCMC in bounds!(0, 16),
    /// gibbs and blocked: sweeps over the input (default 2000 for gibbs, 200 for blocked).
    sweeps: u32 = "sweeps" for BATCH in bounds!(1, 1000000000),
    /// gibbs and blocked: sweeps before samples are taken (default half).
    burn_in: u32 = "burn-in" for BATCH,
    /// gibbs and blocked: sweeps over which the temperature falls from 10 to 1 (default the burn-in; 0 for a grammar,
    /// and with delete).
    anneal: u32 = "anneal" for BATCH,
    /// Independent chains that vote (default 1): in parallel for gibbs and blocked, as a committee for dps.
    chains: u32 = "chains" for CHAINS in bounds!(1, 64),

    /// The concentration: by default 20 for unigram, 3000 for bigram and 500 for a grammar's adaptors.
    alpha: f64 = "alpha" for BAYESIAN in CONCENTRATION,
    /// bigram: the concentration of each context (default 100).
    alpha1: f64 = "alpha1" for BIGRAM in CONCENTRATION,
    /// The discount of a grammar's adaptors (default 0.5).
    discount: f64 = "discount" for GRAMMAR in bounds!(0, 0.999),
    /// none, sample or map: infer concentrations and discounts. The default is sample for a blocked grammar, else none.
    infer: Inference = "infer" if "research" for BAYESIAN,
    /// Keep a grammar's rule probabilities at their weights.
    fixed_rules: bool = "fixed-rules" for GRAMMAR,
    /// unigram and bigram: how the word generator learns: separate (the default), or joint, as in dpseg.
    generator: Generator = "generator" for MARKOV,
    /// unigram and bigram: learned (the default), or the stop probability of a fixed, uniform word generator.
    stop: Rate = "stop" for MARKOV in PROBABILITY,
    /// unigram and bigram: the probability of an utterance's end, or learned. The default is learned for unigram
    /// and with generator=joint, and otherwise 0.5.
    end: Rate = "end" for MARKOV in PROBABILITY,
    /// unigram and bigram: every word has a vowel. It is on by default when the vowels are given.
    constraint: bool = "constraint" for MARKOV,
    /// unigram and bigram: a word-final symbol that is sometimes not pronounced, and is to be recovered.
    delete: String = "delete" if "research" for MARKOV,
    /// What the deletion rate depends on: uniform (the default), right or left-right.
    delete_context: DeletionContext = "delete-context" if "research" for DELETION,
    /// The deletion rates, if they are not to be learned: one; or _C _V _$; or C_C C_V C_$ V_C V_V V_$.
    delete_rates: String = "delete-rates" if "research" for DELETION,

    /// tp: ftp (forward probability, the default), btp (backward) or mi (mutual information).
    tp_dependency: Dependency = "tp-dependency" if "baselines" for TP,
    /// tp: relative (the default) cuts at local minima, and absolute at or below the mean.
    tp_threshold: Threshold = "tp-threshold" if "baselines" for TP,
    /// dibs: gold (the default), phrasal or lexical.
    dibs_type: DibsType = "dibs-type" if "baselines" for DIBS,
    /// dibs: cut where the probability of a boundary is above this (default 0.5).
    dibs_threshold: f64 = "dibs-threshold" if "baselines" for DIBS in bounds!(0, 1),
    /// random and dibs: the prior probability of a boundary. The default is 0.5, and for dibs the taught rate.
    boundary_probability: f64 = "boundary-probability" if "baselines" for BOUNDARY_PRIOR in bounds!(0, 1),
    /// puddle: prefer the most frequent matching word to the shortest.
    puddle_by_frequency: bool = "puddle-by-frequency" if "baselines" for PUDDLE,

    /// The most memory to use, such as 256K or 64M. At the limit the least useful words are forgotten. The default is
    /// 1G for streaming learners and 64G for batch ones.
    memory_limit: Bytes = "memory-limit",
    /// Take all of the memory limit at creation, and never allocate again.
    preallocate: bool = "preallocate",
    /// The most symbols between two pauses of an utterance. The default follows from the memory limit, and is above
    /// 100000 at 1G.
    max_utterance: u32 = "max-utterance" in bounds!(1, 16777216),
    /// The capacity of the inventory, up to 65535. The default follows from the memory limit, and is 65535 at 1G.
    max_symbols: u32 = "max-symbols" in bounds!(1, 65535),
}

impl Config {
    /// Sets an option from text. Its range is checked by [`check`](Self::check), and when a segmenter is created.
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) if there is no such option, or if `value` is not of its type.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let Some(index) = RULES.iter().position(|rule| rule.name == name) else {
            return Err(error!(Config, "there is no option \"{name:.40}\""));
        };
        SETTERS[index].ok_or_else(|| rules::make_missing_error(name))?(self, value).map_err(|expected| match expected {
            Some(expected) => error!(Config, "{name} must be {expected}, not \"{value:.40}\""),
            None => AllocError::Allocation.into(),
        })
    }

    pub(crate) fn try_clone(&self) -> Fallible<Self> {
        let weights = self.weights.as_ref().map(|bytes| Buffer::collect(bytes.iter().copied()));
        Ok(Self {
            grammar: copy_text(self.grammar.as_deref())?,
            category: copy_text(self.category.as_deref())?,
            symbols: copy_text(self.symbols.as_deref())?,
            vowels: copy_text(self.vowels.as_deref())?,
            pauses: copy_text(self.pauses.as_deref())?,
            delete: copy_text(self.delete.as_deref())?,
            delete_rates: copy_text(self.delete_rates.as_deref())?,
            weights: weights.transpose()?.map(Buffer::into_vec),
            ..*self
        })
    }

    /// A config with these options [set](Self::set).
    ///
    /// # Errors
    ///
    /// As for [`set`](Self::set).
    pub fn from_pairs<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let mut config = Self::default();
        pairs.into_iter().try_for_each(|(name, value)| config.set(name, value))?;
        Ok(config)
    }

    /// Whether the learner answers only after all of its input, through [`revise`](crate::Segmenter::revise).
    pub fn is_batch(&self) -> bool {
        self.learner.is_some_and(Learner::is_batch) || self.model == Some(ModelKind::Tp)
    }

    /// Checks that every option is in range and fits the others.
    ///
    /// ```
    /// let error = segue::Config::from_pairs([("model", "unigram"), ("alpha1", "5")])?.check().unwrap_err();
    /// assert_eq!(error.message(), "alpha1 applies only to the bigram model");
    /// # Ok::<(), segue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config), with the option's name.
    pub fn check(&self) -> Result<()> {
        Settings::new(self).map(drop)
    }

    /// Whether the model takes the size of its inventory from the symbols named so far, as the published models do.
    /// A host that has all of its input should then name every symbol before it pushes the first utterance.
    pub fn wants_all_symbols_first(&self) -> bool {
        let is_listed = self.symbols.is_some() || self.notation.is_some() || self.grammar.is_some();
        !is_listed && Settings::new(self).is_ok_and(|settings| settings.is_bayesian())
    }
}
