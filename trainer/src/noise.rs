//! Symbol errors. An insertion joins the word on its left, as in the gold of real recognizer output.

use crate::Random;
use crate::corpus::{Line, Token, combine_symbols, hash_word, split_words};
use crate::transform::rewrite_words;
use hashbrown::HashMap;
use rand::prelude::*;
use rand_distr::Gamma;

/// The distinct symbols in order of first appearance, with their counts.
fn count_inventory(lines: &[Line]) -> Vec<(Token, f64)> {
    let (mut indices, mut inventory) = (HashMap::new(), Vec::new());
    for &token in lines.iter().flatten() {
        let index = *indices.entry(token.symbol).or_insert(inventory.len());
        inventory.resize(inventory.len().max(index + 1), (token, 0.0));
        inventory[index].1 += 1.0;
    }
    inventory
}

/// Substitutes, deletes or follows by an insertion this share of the symbols, a third each. New symbols are uniform.
pub fn add_uniform_noise(lines: &mut Vec<Line>, rate: f64, random: &mut Random) {
    let inventory = count_inventory(lines);
    rewrite_words(lines, |word, output| {
        for &token in word {
            let other = inventory[random.random_range(0..inventory.len())].0;
            match (random.random::<f64>() / rate * 3.0) as u32 {
                0 => output.push(other),
                1 => {}
                2 => output.extend([token, other]),
                _ => output.push(token),
            }
        }
    });
}

/// How a simulated recognizer fails on one symbol.
struct Confusion {
    error_rate: f64,
    deletion_share: f64,
    substitutes: [Token; 6],
}

fn sample_gamma(shape: f64, random: &mut Random) -> f64 {
    Gamma::new(shape, 1.0 / shape).map_or(1.0, |gamma| gamma.sample(random))
}

fn sample_confusions(inventory: &[(Token, f64)], rate: f64, random: &mut Random) -> HashMap<u32, Confusion> {
    let (total, deletion_share): (f64, f64) =
        (inventory.iter().map(|entry| entry.1).sum(), random.random_range(0.1..0.45));
    // Symbols that are close in a random space are confusable, which makes confusions mutual.
    let points: Vec<(f64, f64)> = inventory.iter().map(|_| random.random()).collect();
    let vowel_deletion_factor = sample_gamma(3.0, random);
    let create_confusion = |(&(token, count), &(x, y)): (&(Token, f64), &(f64, f64))| {
        let get_weight = |&index: &usize| {
            let ((other, other_count), (other_x, other_y)) = (inventory[index], points[index]);
            let class_weight = if other.is_vowel == token.is_vowel { 1.0 } else { 0.03 };
            let distance = (x - other_x).powi(2) + (y - other_y).powi(2);
            class_weight * other_count.sqrt() / (distance + 0.03) * f64::from(other.symbol != token.symbol)
        };
        let indices: Vec<usize> = (0..inventory.len().min(300)).collect();
        let substitutes = std::array::from_fn(|_| {
            indices.choose_weighted(random, get_weight).map_or(token, |&index| inventory[index].0)
        });
        let error_rate = rate * sample_gamma(5.0, random) * (count / total * 25.0).powf(-0.2);
        let deletion_factor = sample_gamma(3.0, random) * if token.is_vowel { vowel_deletion_factor } else { 1.0 };
        (token.symbol, Confusion { error_rate, deletion_share: deletion_share * deletion_factor, substitutes })
    };
    inventory.iter().zip(&points).map(create_confusion).collect()
}

/// Errors as a recognizer makes them: between similar symbols, toward likely sequences, in bursts, and often in the same
/// way for the same voice and context. About `rate` of the symbols are affected.
pub fn add_recognizer_noise(lines: &mut Vec<Line>, rate: f64, random: &mut Random) {
    let inventory = count_inventory(lines);
    let confusions = sample_confusions(&inventory, rate, random);
    let frequent: Vec<Token> = (0..256).filter_map(|_| lines.choose(random)?.choose(random).copied()).collect();
    let mut bigrams = HashMap::<_, f64>::new();
    for pair in lines.iter().take(1500).flat_map(|line| line.windows(2)) {
        *bigrams.entry((pair[0].symbol, pair[1].symbol)).or_default() += 1.0;
    }
    let (systematic_share, voice_count) = (random.random_range(0.1..0.85), random.random_range(1..=6u32));
    let (insertion_share, burst_shape) = (random.random_range(0.03..0.3), random.random_range(0.8..5.0));
    let (random_share, merges_repeats) = (random.random_range(0.05..0.55), random.random_bool(0.6));
    let salt = random.random();
    // The sound before and after speech is mistaken for a few particular symbols, and a coda is less distinct than an onset.
    let edge_rates = [(); 2].map(|()| random.random::<f64>().powi(2) * rate.min(1.0) * 0.7);
    let coda_factor: f64 = random.random_range(1.0..1.6);

    for line in lines.iter_mut() {
        let (voice, line_factor) = (random.random_range(0..voice_count), sample_gamma(8.0, random));
        let (mut output, mut position) = (Line::with_capacity(line.len()), 0usize);
        let get_symbol = |position: usize| line.get(position).map_or(0, |token| token.symbol);
        for word in split_words(line) {
            let (start, word_factor) = (output.len(), line_factor * sample_gamma(burst_shape, random));
            if position == 0 && random.random_bool(edge_rates[0]) {
                output.push(frequent[4 + (random.random::<f64>().powi(2) * 8.0) as usize]);
            }
            for &token in word {
                let (previous, next) = (get_symbol(position.wrapping_sub(1)), get_symbol(position + 1));
                let context = match random.random_range(0..4) {
                    0 => [previous, token.symbol, 0, salt],
                    1 => [0, token.symbol, next, salt],
                    2 => [previous, token.symbol, next, salt ^ voice],
                    _ => [hash_word(word), token.symbol, next, salt ^ voice],
                };
                let seed =
                    if random.random_bool(systematic_share) { combine_symbols(context) } else { random.random() };
                let (mut local, confusion) = (Random::seed_from_u64(u64::from(seed)), &confusions[&token.symbol]);
                let sample_plausible = |local: &mut Random, before: u32, uniform_share: f64| {
                    let mut sample = || match local.random_bool(uniform_share) {
                        true => frequent[local.random_range(0..frequent.len())],
                        false => confusion.substitutes[(local.random::<f64>().powi(2) * 6.0) as usize],
                    };
                    let get_count = |pair| bigrams.get(&pair).unwrap_or(&0.0) + 0.5;
                    let get_weight =
                        |other: &Token| (get_count((before, other.symbol)) * get_count((other.symbol, next))).sqrt();
                    *[sample(), sample()].choose_weighted(local, get_weight).unwrap_or(&token)
                };
                position += 1;
                let is_onset = line.get(position).is_some_and(|next| next.is_vowel);
                let consonant_factor = if is_onset { 1.0 / coda_factor } else { coda_factor };
                let factor = word_factor * if token.is_vowel { 1.0 } else { consonant_factor };
                if !local.random_bool((confusion.error_rate * factor).min(0.92)) {
                    output.push(token);
                } else if local.random_bool(insertion_share) {
                    output.extend([token, sample_plausible(&mut local, token.symbol, 0.6)]);
                } else if !local.random_bool(confusion.deletion_share.min(0.8)) {
                    output.push(sample_plausible(&mut local, previous, random_share));
                }
                if merges_repeats
                    && output.len() > start
                    && matches!(output[..], [.., first, second] if first.symbol == second.symbol)
                {
                    output.pop();
                }
            }
            if position == line.len() && output.len() > start && random.random_bool(edge_rates[1]) {
                output.push(frequent[random.random_range(0..4)]);
            }
            output[start..].iter_mut().enumerate().for_each(|(index, token)| token.is_start = index == 0);
        }
        *line = output;
    }
    lines.retain(|line| !line.is_empty());
}
