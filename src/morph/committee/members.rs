//! The members of the committee, and the grammar of each.
//!
//! ```text
//! Word     -> Prefixes? Stems Suffixes?
//! Stems    -> @Stem+
//! Prefixes -> @Prefix+           (@ = adapted; some members adapt the whole run of affixes too)
//! Suffixes -> @Suffix+
//! ```
//!
//! No member is accurate alone. Their vote is, because their errors differ.

use crate::config::{Config, Learner};
use crate::util::memory::{AllocError, Fallible};
use alloc::string::String;
use core::fmt::{Display, Write};

/// How a member learns each word.
#[derive(Clone, Copy, PartialEq)]
enum UpdateStrategy {
    /// It learns the best analysis, and revises nothing.
    Greedy,
    /// It learns the best analysis, then resamples one earlier word.
    Revising,
    /// It learns a sampled analysis, then resamples one earlier word.
    Sampling,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Shuffled,
    /// Short words become the stems of longer ones.
    ShortestFirst,
}

/// The probability that a list continues after an item.
#[derive(Clone, Copy)]
enum Continuation {
    Never,
    Learned,
    Fixed(f64),
}

#[derive(Clone, Copy)]
struct Stems {
    /// From 1 to 4 letters.
    min_length: usize,
    letters: Continuation,
    compounds: Continuation,
    discount: f64,
    /// For each training word, since stems grow with the list and affixes do not.
    concentration: f64,
}

#[derive(Clone, Copy)]
struct Affixes {
    prefixes: bool,
    /// Whether a whole run of affixes is cached as one yield.
    runs: bool,
    more: Continuation,
    concentration: f64,
}

#[derive(Clone, Copy)]
pub struct Member {
    strategy: UpdateStrategy,
    pub order: Order,
    stems: Stems,
    affixes: Affixes,
}

const fn create_member(
    (strategy, order): (UpdateStrategy, Order),
    (min_length, letters, compounds, discount, stem_concentration): (usize, Continuation, Continuation, f64, f64),
    (prefixes, runs, more, concentration): (bool, bool, Continuation, f64),
) -> Member {
    let stems = Stems { min_length, letters, compounds, discount, concentration: stem_concentration };
    Member { strategy, order, stems, affixes: Affixes { prefixes, runs, more, concentration } }
}

/// Chosen from a random pool for their vote's boundary F on English, Finnish, Zulu and Czech together.
#[rustfmt::skip]
pub const MEMBERS: [Member; 16] = {
    use {UpdateStrategy::*, Continuation::*, Order::*};
    [
        //                                Stems:                                     Affixes:
        //      strategy  order           min_length, letters, compounds, d, conc.     prefixes, runs, more, conc.
        create_member((Greedy, ShortestFirst),   (4, Learned, Fixed(0.05), 0.8, 0.1),       (true, false, Learned, 1.0)),
        create_member((Greedy, Shuffled),        (3, Fixed(0.9), Fixed(0.05), 0.5, 0.5),    (false, true, Learned, 30.0)),
        create_member((Greedy, Shuffled),        (3, Learned, Never, 0.5, 10.0),            (true, false, Fixed(0.02), 1000.0)),
        create_member((Revising, Shuffled),      (2, Fixed(0.9), Learned, 0.5, 2.0),        (true, false, Learned, 1.0)),
        create_member((Revising, Shuffled),      (2, Learned, Never, 0.0, 2.0),             (false, true, Fixed(0.02), 1.0)),
        create_member((Revising, Shuffled),      (3, Fixed(0.9), Learned, 0.8, 0.1),        (true, false, Learned, 1000.0)),
        create_member((Revising, Shuffled),      (3, Fixed(0.9), Learned, 0.8, 0.5),        (true, true, Fixed(0.02), 30.0)),
        create_member((Revising, Shuffled),      (3, Learned, Fixed(0.05), 0.0, 0.1),       (true, false, Fixed(0.2), 1.0)),
        create_member((Revising, Shuffled),      (3, Learned, Learned, 0.0, 2.0),           (false, true, Fixed(0.02), 1.0)),
        create_member((Revising, Shuffled),      (4, Fixed(0.9), Learned, 0.0, 0.02),       (false, false, Fixed(0.02), 1000.0)),
        create_member((Sampling, ShortestFirst), (2, Fixed(0.9), Learned, 0.5, 0.02),       (true, true, Fixed(0.02), 1.0)),
        create_member((Sampling, ShortestFirst), (3, Learned, Fixed(0.05), 0.0, 10.0),      (false, true, Learned, 1.0)),
        create_member((Sampling, Shuffled),      (2, Learned, Never, 0.5, 0.02),            (true, false, Learned, 30.0)),
        create_member((Sampling, Shuffled),      (3, Fixed(0.9), Fixed(0.05), 0.5, 2.0),    (true, false, Learned, 1000.0)),
        create_member((Sampling, Shuffled),      (3, Fixed(0.9), Never, 0.5, 2.0),          (true, true, Fixed(0.2), 1.0)),
        create_member((Sampling, Shuffled),      (3, Learned, Never, 0.0, 2.0),             (true, true, Learned, 1000.0)),
    ]
};

const RUN_CONCENTRATION: f64 = 100.0;
/// The weight of a rule whose probability counts must not change.
const FIXED_RULE_WEIGHT: f64 = 1e9;

/// Rules in py-cfg's format, where a discount of 1 means not adapted.
struct Grammar(String);

impl Grammar {
    /// The whole capacity is allocated here, so that writing cannot fail.
    fn new(letter_count: usize) -> Fallible<Self> {
        allocate_string(2048 + "1 1 Letter --> 65535\n".len() * letter_count).map(Self)
    }

    fn add_rule(&mut self, weight: f64, parent: &str, children: impl Display) {
        let _ = writeln!(self.0, "{weight} 1 {parent} --> {children}");
    }

    fn add_adapted_rule(&mut self, discount: f64, concentration: f64, parent: &str, children: impl Display) {
        let _ = writeln!(self.0, "1 {discount} {concentration} {parent} --> {children}");
    }

    fn add_list(&mut self, list: &str, item: &str, more: Continuation) {
        let (stop, repeat) = match more {
            Continuation::Never => return self.add_rule(1.0, list, item),
            Continuation::Learned => (1.0, 1.0),
            Continuation::Fixed(probability) => {
                (FIXED_RULE_WEIGHT * (1.0 - probability), FIXED_RULE_WEIGHT * probability)
            }
        };
        self.add_rule(stop, list, item);
        self.add_rule(repeat, list, format_args!("{item} {list}"));
    }
}

fn allocate_string(bytes: usize) -> Fallible<String> {
    let mut text = String::new();
    text.try_reserve_exact(bytes).map_err(|_| AllocError::Allocation)?;
    Ok(text)
}

impl Member {
    /// A segmenter's settings for a list of `word_count` words, in which each letter's index is its symbol.
    pub fn create_config(&self, word_count: usize, letter_count: usize, seed: u64) -> Fallible<Config> {
        let Self { strategy, stems, affixes, .. } = *self;
        let mut grammar = Grammar::new(letter_count)?;
        grammar.add_rule(1.0, "Word", "Body");
        if affixes.prefixes {
            grammar.add_rule(1.0, "Word", "Prefixes Body");
        }
        grammar.add_rule(1.0, "Body", "Stems");
        grammar.add_rule(1.0, "Body", "Stems Suffixes");
        grammar.add_list("Stems", "Stem", stems.compounds);
        let first_letters = &"Letter Letter Letter "[.."Letter ".len() * (stems.min_length - 1)];
        let concentration = stems.concentration * word_count.max(1) as f64;
        grammar.add_adapted_rule(stems.discount, concentration, "Stem", format_args!("{first_letters}StemLetters"));
        grammar.add_list("StemLetters", "Letter", stems.letters);
        let sides = [["Suffixes", "SuffixList", "Suffix"], ["Prefixes", "PrefixList", "Prefix"]];
        for &[run, list, affix] in &sides[..1 + usize::from(affixes.prefixes)] {
            grammar.add_adapted_rule(if affixes.runs { 0.0 } else { 1.0 }, RUN_CONCENTRATION, run, list);
            grammar.add_list(list, affix, affixes.more);
            grammar.add_adapted_rule(0.0, affixes.concentration, affix, "AffixLetters");
        }
        grammar.add_list("AffixLetters", "Letter", Continuation::Learned);
        (0..letter_count).for_each(|letter| grammar.add_rule(1.0, "Letter", letter));
        let morphs = if affixes.prefixes { "Prefix,Stem,Suffix" } else { "Stem,Suffix" };
        Ok(Config {
            grammar: Some(grammar.0),
            category: Some(allocate_string(morphs.len())? + morphs),
            learner: Some(if strategy == UpdateStrategy::Sampling { Learner::Dps } else { Learner::Dpm }),
            rejuvenate: Some(u32::from(strategy != UpdateStrategy::Greedy)),
            window: (strategy == UpdateStrategy::Greedy).then_some(1),
            seed: Some(seed),
            ..Config::default()
        })
    }
}
