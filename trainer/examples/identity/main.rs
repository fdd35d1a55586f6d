//! Fits the network that ranks a token's candidate words, and prints `src/identity/weights.in`.
//!
//! Each round runs the segmenter with the current weights on simulated recognizer output, and fits new weights to the
//! features that it saw. The first round uses the built-in weights.
//! The label of a correctly segmented token is the most frequent spelling of its true word.

mod recognizer;

use anyhow::{Context, Result};
use hashbrown::{HashMap, HashSet};
use rand::prelude::*;
use recognizer::{Recognized, recognize_corpus};
use segue::identity::ConfusionNetwork;
use segue::identity::training::{FEATURE_COUNT, Features, HIDDEN_COUNT, Trace, Weights, compute_score};
use segue::{Config, Segmenter, Symbol};
use segue_trainer::Random;
use segue_trainer::corpus::{Unit, hash_word, read_corpus, split_words};
use std::path::Path;

const ROUND_COUNT: usize = 2;
const SYMBOLS_PER_CORPUS: usize = 85_000;
const BATCH_SIZE: usize = 64;

/// The features of a token's candidates, and the index of the right one.
type Example = (Vec<Features>, usize);

/// Also returns the number of phones.
fn simulate_corpus(path: &Path, seed: u64) -> Result<(Vec<Recognized>, usize)> {
    let (mut symbols, mut is_vowel, mut corpus, mut length) = (HashMap::new(), Vec::new(), Vec::new(), 0);
    for line in read_corpus(path, Unit::Smallest)? {
        for token in &line {
            symbols.entry(token.symbol).or_insert_with(|| (is_vowel.len() as Symbol, is_vowel.push(token.is_vowel)).0);
        }
        let words = split_words(&line);
        corpus.push(
            words.map(|word| (hash_word(word), word.iter().map(|token| symbols[&token.symbol]).collect())).collect(),
        );
        length += line.len();
        if length >= SYMBOLS_PER_CORPUS {
            break;
        }
    }
    // Multiples of the golden ratio spread the error rates evenly.
    let error_rate = 0.12 + 0.34 * (0.618 * seed as f32).fract();
    Ok((recognize_corpus(&corpus, &is_vowel, error_rate, seed), is_vowel.len()))
}

/// Maps true words one-to-one to labels, as the identity score does. Also returns the fraction of `pairs` that agree.
fn map_greedily(pairs: impl Iterator<Item = (u32, u32)>) -> (HashMap<u32, u32>, f64) {
    let mut counts = HashMap::<_, u32>::new();
    pairs.for_each(|pair| *counts.entry(pair).or_default() += 1);
    let (total, mut correct) = (counts.values().sum::<u32>(), 0);
    let (mut counts, mut labels, mut used) = (Vec::from_iter(counts), HashMap::new(), HashSet::new());
    counts.sort_unstable_by_key(|&(pair, count)| (std::cmp::Reverse(count), pair));
    for ((word, label), count) in counts {
        if !labels.contains_key(&word) && used.insert(label) {
            labels.insert(word, label);
            correct += count;
        }
    }
    (labels, f64::from(correct) / f64::from(total))
}

fn collect_examples(path: &Path, seed: u64, weights: Weights) -> Result<Vec<Example>> {
    let (lines, symbol_count) = simulate_corpus(path, seed)?;
    let (mut segmenter, mut true_words) = (Segmenter::new(&Config::default())?, Vec::new());
    (0..symbol_count).try_for_each(|symbol| segmenter.symbol(&format!("u{symbol}")).map(drop))?;
    segmenter.trace_identities().context("word-ids is off")?.weights = weights;
    for line in &lines {
        let answer = match seed % 3 {
            0 => segmenter.push_network(ConfusionNetwork::new(&line.symbols, &line.posteriors, &line.slot_ends)?)?,
            _ => segmenter.push(&line.one_best)?,
        };
        let starts = [0].into_iter().chain(line.gold.iter().map(|word| word.0));
        let gold: Vec<_> = starts.zip(&line.gold).map(|(start, &(end, word))| ((start, end), word)).collect();
        let find_word = |word: &segue::Word| Some(gold.iter().find(|gold| gold.0 == (word.start, word.end))?.1);
        true_words.extend(answer.words.iter().map(|word| find_word(word).zip(word.id())));
    }
    let tokens = std::mem::take(&mut segmenter.trace_identities().context("word-ids is off")?.tokens);
    anyhow::ensure!(tokens.len() == true_words.len(), "{} has a word that is too long to store", path.display());
    let (_, by_id) = map_greedily(true_words.iter().flatten().copied());
    let tokens: Vec<_> =
        true_words.into_iter().zip(tokens).filter_map(|(word, token)| Some((word?.0, token))).collect();
    let (labels, by_spelling) = map_greedily(tokens.iter().map(|(word, token)| (*word, token.spellings[0])));
    eprintln!("{}: {by_spelling:.3} by spelling, {by_id:.3} by id", path.display());
    let examples = tokens.into_iter().filter(|(_, token)| !token.features.is_empty()).filter_map(|(word, token)| {
        let label = labels.get(&word)?;
        Some((token.features, token.spellings.iter().position(|spelling| spelling == label)?))
    });
    Ok(examples.collect())
}

/// Adds the gradient of one example's cross-entropy, which it returns.
fn add_gradient(weights: &Weights, (rows, label): &Example, gradient: &mut Weights) -> f32 {
    let outputs: Vec<_> = rows.iter().map(|row| compute_score(weights, row)).collect();
    let max_score = outputs.iter().fold(f32::MIN, |max, output| max.max(output.0));
    let log_total = max_score + outputs.iter().map(|output| (output.0 - max_score).exp()).sum::<f32>().ln();
    for (index, (row, (score, hidden))) in rows.iter().zip(&outputs).enumerate() {
        let error = (score - log_total).exp() - f32::from(index == *label);
        let hidden_errors: [f32; HIDDEN_COUNT] =
            std::array::from_fn(|unit| error * weights[FEATURE_COUNT + 1][unit] * f32::from(hidden[unit] > 0.0));
        let terms = row.iter().chain(&[1.0]).map(|&input| (input, &hidden_errors)).chain([(error, hidden)]);
        for (sums, (scale, values)) in gradient.iter_mut().zip(terms) {
            *sums = std::array::from_fn(|unit| sums[unit] + scale * values[unit]);
        }
    }
    log_total - outputs[*label].0
}

/// AdamW on standardized features. The standardization is folded into the result.
fn fit_weights(mut examples: Vec<Example>, random: &mut Random) -> Weights {
    let sample: Vec<Features> = examples.iter().step_by(37).flat_map(|example| example.0.clone()).collect();
    let average =
        |get_value: &dyn Fn(&Features) -> f32| sample.iter().map(get_value).sum::<f32>() / sample.len() as f32;
    let means: Features = std::array::from_fn(|index| average(&|row| row[index]));
    let scales: Features =
        std::array::from_fn(|index| (average(&|row| (row[index] - means[index]).powi(2)) + 1e-4).powf(-0.5));
    for row in examples.iter_mut().flat_map(|example| &mut example.0) {
        *row = std::array::from_fn(|index| (row[index] - means[index]) * scales[index]);
    }
    let mut weights: Weights = std::array::from_fn(|_| std::array::from_fn(|_| random.random_range(-0.2..0.2)));
    let (mut moments, mut loss) = (vec![[0.0_f32; 2]; weights.as_flattened().len()], 0.0);
    let step_count = 2 * examples.len() / BATCH_SIZE;
    for step in 0..step_count {
        let mut gradient = [[1e-9; HIDDEN_COUNT]; _]; // Not 0, which would let the moments become subnormal.
        for _ in 0..BATCH_SIZE {
            let example = &examples[random.random_range(0..examples.len())];
            loss += 2e-4 * (add_gradient(&weights, example, &mut gradient) - loss);
        }
        let rate = 0.01 * (1.0 - step as f32 / step_count as f32) * (step as f32 / 100.0).min(1.0);
        let parameters = weights.as_flattened_mut().iter_mut().zip(&mut moments);
        for ((weight, [mean, square]), slope) in parameters.zip(gradient.as_flattened()) {
            (*mean, *square) = (0.9 * *mean + 0.1 * slope, 0.99 * *square + 0.01 * slope * slope);
            *weight -= rate * (*mean / (square.sqrt() + 1e-4) + 0.02 * *weight);
        }
    }
    eprintln!("{} examples, cross-entropy {loss:.3}", examples.len());
    for (index, (mean, scale)) in means.into_iter().zip(scales).enumerate() {
        weights[index] = weights[index].map(|weight| weight * scale);
        weights[FEATURE_COUNT] = std::array::from_fn(|unit| weights[FEATURE_COUNT][unit] - weights[index][unit] * mean);
    }
    weights
}

fn main() -> Result<()> {
    let directory = std::env::args().nth(1).context("expected one argument: a directory of tagged phone corpora")?;
    let entries = std::fs::read_dir(&directory).with_context(|| format!("cannot read {directory}"))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    anyhow::ensure!(!paths.is_empty(), "{directory} has no corpora");
    paths.sort();
    let (mut weights, mut examples, random) = (Trace::default().weights, Vec::new(), &mut Random::seed_from_u64(0));
    for round in 0..ROUND_COUNT {
        for (seed, path) in (0..).zip(&paths).skip(round).step_by(ROUND_COUNT) {
            examples.extend(collect_examples(path, seed, weights)?);
        }
        weights = fit_weights(examples.clone(), random);
    }
    println!("[\n{}]", weights.map(|row| format!("    {row:.4?},\n")).concat());
    Ok(())
}
