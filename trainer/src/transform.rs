//! Changes that make a corpus resemble another language, script or source.

use crate::Random;
use crate::corpus::{Line, Token, combine_symbols, hash_word, split_words};
use rand::prelude::*;

/// Replaces each word by the tokens that `rewrite` appends.
pub fn rewrite_words(lines: &mut Vec<Line>, mut rewrite: impl FnMut(&[Token], &mut Line)) {
    for line in lines.iter_mut() {
        let mut rewritten = Line::with_capacity(line.len());
        for word in split_words(line) {
            let start = rewritten.len();
            rewrite(word, &mut rewritten);
            rewritten[start..].iter_mut().enumerate().for_each(|(index, token)| token.is_start = index == 0);
        }
        *line = rewritten;
    }
    lines.retain(|line| !line.is_empty());
}

pub fn create_token(symbol: u32) -> Token {
    Token { symbol, is_start: true, is_vowel: false, is_marker: false }
}

/// The lines from `first` that have about `symbol_count` symbols.
pub fn crop_lines(lines: &[Line], first: usize, symbol_count: usize) -> Vec<Line> {
    let mut total = 0;
    let is_within = |line: &&Line| {
        total += line.len();
        total - line.len() < symbol_count
    };
    lines[first..].iter().take_while(is_within).cloned().collect()
}

/// Turns a suffixing language into a prefixing one.
pub fn mirror_lines(lines: &mut Vec<Line>) {
    lines.iter_mut().for_each(|line| *line = split_words(line).rev().flatten().copied().collect());
    rewrite_words(lines, |word, output| output.extend(word.iter().rev()));
}

/// Makes each syllable a symbol. A syllable starts at the last consonant before a vowel.
pub fn merge_syllables(lines: &mut Vec<Line>) {
    rewrite_words(lines, |word, output| {
        let mut start = 0;
        for end in 1..=word.len() {
            let is_onset = || !word[end].is_vowel && word.get(end + 1).is_some_and(|next| next.is_vowel);
            if end == word.len() || (is_onset() && word[start..end].iter().any(|token| token.is_vowel)) {
                output.push(create_token(hash_word(&word[start..end])));
                start = end;
            }
        }
    });
}

/// Writes this percentage of the vowels as part of the consonant before them, as an abugida does.
pub fn attach_vowels(lines: &mut Vec<Line>, percentage: u32, salt: u32) {
    rewrite_words(lines, |word, output| {
        let is_attached = |token: &Token| (combine_symbols([token.symbol, salt]) >> 8) % 100 < percentage;
        let clusters = word.chunk_by(|left, right| !left.is_vowel && right.is_vowel && is_attached(right));
        output.extend(clusters.map(|cluster| Token { symbol: hash_word(cluster), ..cluster[cluster.len() - 1] }));
    });
}

/// Spells each word with one of `inventory_size` ideographs for each `chunk_length` symbols.
pub fn convert_to_ideographs(lines: &mut Vec<Line>, chunk_length: usize, inventory_size: u32) {
    rewrite_words(lines, |word, output| {
        let chunks = word.chunks(word.len().div_ceil(word.len().div_ceil(chunk_length)));
        output.extend(chunks.map(|chunk| create_token(0x4E00 + hash_word(chunk) % inventory_size)));
    });
}

/// Gives each vowel one of `tone_count` lexical tones, as part of its symbol or as a symbol after it. With
/// `is_first_unmarked` the first tone is not written.
pub fn add_tones(lines: &mut Vec<Line>, tone_count: u32, is_separate: bool, is_first_unmarked: bool) {
    rewrite_words(lines, |word, output| {
        for (index, &token) in word.iter().enumerate() {
            // A tone depends on the neighbouring symbols, so that related words share tones.
            let tone = (hash_word(&word[index.saturating_sub(2)..word.len().min(index + 2)]) >> 8) % tone_count;
            match () {
                () if !token.is_vowel || (is_first_unmarked && tone == 0) => output.push(token),
                () if is_separate => output.extend([token, create_token(combine_symbols([tone]))]),
                () => output.push(Token { symbol: combine_symbols([token.symbol, tone]), ..token }),
            }
        }
    });
}

/// Shrinks the inventory to `vowel_count` vowels and `consonant_count` consonants.
pub fn merge_symbols(lines: &mut [Line], vowel_count: u32, consonant_count: u32, salt: u32) {
    for token in lines.iter_mut().flatten() {
        let class =
            (combine_symbols([token.symbol, salt]) >> 8) % if token.is_vowel { vowel_count } else { consonant_count };
        token.symbol = combine_symbols([class, u32::from(token.is_vowel)]);
    }
}

/// Writes some short words together with a neighbour, or some endings apart: a convention that only supervision reveals.
pub fn change_convention(lines: &mut [Line], random: &mut Random) {
    let (salt, share, kind) = (random.random(), random.random_range(10..70), random.random_range(0..4));
    let is_selected = |part: &[Token]| (combine_symbols([hash_word(part), salt]) >> 8) % 100 < share;
    for line in lines {
        let mut end = 0;
        for word in split_words(&line.clone()) {
            let start = end;
            end += word.len();
            match kind {
                0 if word.len() <= 3 && end < line.len() && is_selected(word) => line[end].is_start = false,
                1 if word.len() <= 3 && start > 0 && is_selected(word) => line[start].is_start = false,
                2 if word.len() > 4 && is_selected(&word[word.len() - 2..]) => line[end - 2].is_start = true,
                3 if word.len() > 4 && is_selected(&word[..2]) => line[start + 2].is_start = true,
                _ => {}
            }
        }
    }
}

/// Writes as one word each pair that recurs and whose count is over `min_share` of the geometric mean of its words'
/// counts, as languages with many compounds do.
pub fn join_collocations(lines: &mut [Line], min_share: f64) {
    let mut counts = hashbrown::HashMap::<_, f64>::new();
    let list_hashes = |line: &Line| split_words(line).map(hash_word).collect::<Vec<_>>();
    for hashes in lines.iter().map(list_hashes) {
        let pairs = hashes.array_windows().map(|&[first, second]| (first, Some(second)));
        hashes.iter().map(|&hash| (hash, None)).chain(pairs).for_each(|key| *counts.entry(key).or_default() += 1.0);
    }
    for line in lines {
        let (mut offset, mut is_joined) = (0, false);
        let words: Vec<_> = split_words(line).map(|word| (hash_word(word), word.len())).collect();
        for &[(first, length), (second, _)] in words.array_windows() {
            let expected = (counts[&(first, None)] * counts[&(second, None)]).sqrt();
            is_joined = !is_joined && counts[&(first, Some(second))] - 1.0 > min_share * expected;
            offset += length;
            line[offset].is_start = !is_joined;
        }
    }
}

/// Removes this share of the boundaries, as an inconsistent annotation of compounds does.
pub fn join_random_words(lines: &mut [Line], share: f64, random: &mut Random) {
    for token in lines.iter_mut().flat_map(|line| line.iter_mut().skip(1)) {
        token.is_start &= !random.random_bool(share);
    }
}

/// Joins each `group_size` lines into one.
pub fn join_lines(lines: &[Line], group_size: usize) -> Vec<Line> {
    lines.chunks(group_size).map(<[Line]>::concat).collect()
}

/// Adds a marker at the end of each line, and perhaps at its start.
pub fn add_markers(lines: &mut [Line], symbol: u32, is_at_start: bool) {
    let marker = Token { is_marker: true, ..create_token(symbol) };
    for line in lines {
        line.splice(..0, is_at_start.then_some(marker));
        line.push(marker);
    }
}

/// A line of distinct characters that no corpus has.
pub fn create_foreign_line(length: u32) -> Line {
    (0..length).map(|index| create_token(0xA000 + index)).collect()
}

/// Writes each accented vowel as the bare vowel and a tone symbol.
pub fn separate_accents(lines: &mut Vec<Line>) {
    rewrite_words(lines, |word, output| {
        for &token in word {
            unicode_normalization::char::decompose_canonical(
                char::from_u32(token.symbol).unwrap_or_default(),
                |part| {
                    let is_accent = unicode_normalization::char::is_combining_mark(part);
                    output.push(create_token(if is_accent {
                        combine_symbols([u32::from(part)])
                    } else {
                        u32::from(part)
                    }));
                },
            );
        }
    });
}
