//! The grammars of Börschinger (2014), chapters 4 and 5, after Johnson and Goldwater (2009).

use super::rules::{Adaptor, Rules};
use crate::config::{Collocations, WordShape};
use crate::error::Result;
use crate::inventory::alphabet::{ANY, CONSONANT, NUCLEUS, STRESS_MARK, STRESSED, VOWEL};

const MAX_SYLLABLES: usize = 4;

/// Each level's list category and item category, lowest first.
const LEVELS: [(&str, &str); 4] =
    [("Words", "Word"), ("Collocs", "Colloc"), ("Colloc2s", "Colloc2"), ("Colloc3s", "Colloc3")];

/// Syllables by kind (plain, unstressed, stressed), then by position (medial, initial, final, both).
const SYLLABLES: [[&str; 4]; 3] = [
    ["Syll", "SyllI", "SyllF", "SyllIF"],
    ["USyll", "USyllI", "USyllF", "USyllIF"],
    ["SSyll", "SSyllI", "SSyllF", "SSyllIF"],
];
/// Rhymes by kind, then by whether they end the word.
const RHYMES: [[&str; 2]; 3] = [["Rhyme", "RhymeF"], ["RhymeU", "RhymeUF"], ["RhymeS", "RhymeSF"]];
const NUCLEI: [&str; 3] = ["Vowel", "Vowel", "Stressed"];

pub fn create_rules(grammar: Collocations, adaptor: Adaptor) -> Result<Rules> {
    let mut rules = Rules::default();
    for (level, (list, item)) in LEVELS.into_iter().enumerate().take(usize::from(grammar.levels) + 1).rev() {
        rules.add_repetition(list, item)?;
        rules.set_adaptor(item, adaptor)?.is_word = level == 0;
        if level > 0 {
            rules.add_rule(item, &[LEVELS[level - 1].0])?;
        }
    }
    match grammar.words {
        WordShape::Any => {
            rules.add_rule("Word", &["Symbols"])?;
            rules.get_category_mut("Word")?.is_unambiguous = true;
            rules.add_repetition("Symbols", "Symbol")?;
            rules.set_class("Symbol", ANY)?;
        }
        WordShape::Syllables { phonotactics, stress, unique_stress } => {
            add_word_rules(&mut rules, phonotactics, stress, unique_stress)?;
            add_syllable_rules(&mut rules, phonotactics, stress, adaptor)?;
        }
    }
    Ok(rules)
}

fn add_word_rules(rules: &mut Rules, phonotactics: bool, stress: bool, unique_stress: bool) -> Result<()> {
    for length in 1..=MAX_SYLLABLES {
        let patterns = if stress { 1_u32 << length } else { 1 };
        for pattern in (0..patterns).filter(|pattern| !unique_stress || pattern.count_ones() <= 1) {
            let syllables = (0..length).map(|index| {
                let kind = if stress { 1 + (pattern >> index & 1) as usize } else { 0 };
                let position = usize::from(index == 0) + 2 * usize::from(index == length - 1);
                SYLLABLES[kind][if phonotactics { position } else { 0 }]
            });
            rules.add_rule("Word", &syllables.collect::<heapless::Vec<_, MAX_SYLLABLES>>())?;
        }
    }
    Ok(())
}

fn add_syllable_rules(rules: &mut Rules, phonotactics: bool, stress: bool, adaptor: Adaptor) -> Result<()> {
    let position_count = if phonotactics { 2 } else { 1 };
    for kind in if stress { 1..3 } else { 0..1 } {
        for last in 0..position_count {
            let rhyme = RHYMES[kind][last];
            rules.add_rule(rhyme, &[NUCLEI[kind]])?;
            rules.add_rule(rhyme, &[NUCLEI[kind], ["Coda", "CodaF"][last]])?;
            for (first, onset) in ["Onset", "OnsetI"].into_iter().enumerate().take(position_count) {
                rules.add_rule(SYLLABLES[kind][first + 2 * last], &[rhyme])?;
                rules.add_rule(SYLLABLES[kind][first + 2 * last], &[onset, rhyme])?;
            }
        }
    }
    for cluster in &["Onset", "Coda", "OnsetI", "CodaF"][..2 * position_count] {
        rules.set_adaptor(cluster, adaptor)?.is_unambiguous = true;
        rules.add_rule(cluster, &["Consonants"])?;
    }
    rules.add_repetition("Consonants", "Consonant")?;
    rules.set_class("Consonant", CONSONANT)?;
    rules.set_class("Vowel", if stress { VOWEL } else { NUCLEUS })?;
    if stress {
        rules.add_rule("Stressed", &["Vowel", "StressMark"])?;
        rules.add_rule("Stressed", &["StressedVowel"])?;
        rules.set_class("StressMark", STRESS_MARK)?;
        rules.set_class("StressedVowel", STRESSED)?;
    }
    Ok(())
}
