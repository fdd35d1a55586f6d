//! Word lists as users have them: complete or partial, and with many words that never occur.

use crate::Random;
use crate::corpus::{Line, hash_word, split_words};
use rand::prelude::*;

pub type WordList = Vec<(Line, u32)>;

/// The distinct words in order of first appearance, with their counts.
pub fn count_words(lines: &[Line]) -> WordList {
    let (mut indices, mut words) = (hashbrown::HashMap::new(), WordList::new());
    for word in lines.iter().flat_map(|line| split_words(line)) {
        let index = *indices.entry(hash_word(word)).or_insert_with(|| {
            words.push((word.to_vec(), 0));
            words.len() - 1
        });
        words[index].1 += 1;
    }
    words
}

/// Adds up to `count` new words, each spliced from two of `sources`. The short ones occur by chance, as a large
/// dictionary's do.
pub fn add_distractors(words: &mut WordList, sources: &WordList, count: usize, random: &mut Random) {
    let mut seen: hashbrown::HashSet<_> = words.iter().chain(sources).map(|(word, _)| hash_word(word)).collect();
    for _ in 0..count {
        let [first, second] = [(); 2].map(|()| &sources[random.random_range(0..sources.len())].0);
        let word =
            [&first[..random.random_range(1..=first.len())], &second[random.random_range(0..=second.len())..]].concat();
        if (word.iter().any(|token| token.is_vowel) == first.iter().any(|token| token.is_vowel))
            && seen.insert(hash_word(&word))
        {
            words.push((word, 1));
        }
    }
}

pub fn remove_counts(words: &mut WordList) {
    words.iter_mut().for_each(|(_, count)| *count = 1);
}

pub fn sample_word_list(lines: &[Line], is_complete: bool, random: &mut Random) -> WordList {
    let all = count_words(lines);
    let (mut words, share) = (all.clone(), random.random_range(-5.0..0.0f64).exp());
    match random.random_range(0..6) {
        _ if is_complete => {}
        0 => words.truncate(1 + (share * words.len() as f64) as usize),
        1 | 2 => words = count_words(&lines[lines.len() - 1 - (share * (lines.len() - 1) as f64) as usize..]),
        3 => words.retain(|_| random.random_bool(share.sqrt())),
        4 => words.retain(|(_, count)| *count > 1 || random.random_bool(share)),
        _ => {
            words.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
            words.truncate(1 + (share * words.len() as f64) as usize);
        }
    }
    if random.random_bool(0.45) {
        add_distractors(&mut words, &all, random.random_range(6.5..12.0f64).exp() as usize, random);
    }
    if random.random_bool(0.8) {
        remove_counts(&mut words);
    }
    words
}
