//! A simulated recognizer that outputs confusion networks.
//!
//! Phones are points in a random space, and a slot has their posteriors given a noisy observation of the true one. Part
//! of the noise is a function of the context and the voice, so that errors repeat.

use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus as Random;
use segue::Symbol;
use segue::identity::EPSILON;

const MAX_DIMENSIONS: usize = 6;

/// The words of a clean utterance, each with its type's index.
pub type Sentence = Vec<(u32, Vec<Symbol>)>;

/// The output for one utterance.
#[derive(Clone, Default)]
pub struct Recognized {
    pub symbols: Vec<Symbol>,
    pub posteriors: Vec<f32>,
    pub slot_ends: Vec<u32>,
    pub one_best: Vec<Symbol>,
    /// The end and the type of each true word that has a slot. An insertion joins the word on its left.
    pub gold: Vec<(u32, u32)>,
}

/// Approximately standard normal: the sum of four uniform variables.
fn sample_normal(random: &mut Random) -> f32 {
    let bits = random.next_u64();
    ((0..4).map(|index| f32::from((bits >> (16 * index)) as u16)).sum::<f32>() / 65536.0 - 2.0) * 3_f32.sqrt()
}

struct Phone {
    point: [f32; MAX_DIMENSIONS],
    noise_scale: f32,
    deletion_bias: f32,
}

struct Recognizer {
    phones: Vec<Phone>,
    /// Log counts of phone bigrams and unigrams. The last index is the edge of an utterance.
    bigrams: Vec<Vec<f32>>,
    unigrams: Vec<f32>,
    bigram_weight: f32,
    /// The consonants that it inserts in noise.
    inserted: [usize; 5],
    /// The standard deviations of the noise that depends on each of five contexts, and of the independent noise.
    context_deviations: [f32; 5],
    random_deviation: f32,
    /// Of the log noise level of a word.
    burst_deviation: f32,
    voice_count: u64,
    temperature: f32,
    insertion_bias: f32,
    /// Deletions at the start and at the end of an utterance, and then insertions.
    edge_biases: [f32; 4],
    merge_probability: f64,
    seed: u64,
}

impl Recognizer {
    fn sample(corpus: &[Sentence], is_vowel: &[bool], random: &mut Random) -> Self {
        let edge = is_vowel.len();
        let (mut bigrams, mut consonants) = (vec![vec![0.5_f32; edge + 1]; edge + 1], Vec::new());
        for sentence in corpus.iter().take(1500) {
            let mut previous = edge;
            for phone in sentence.iter().flat_map(|word| &word.1).map(|&phone| phone.into()).chain([edge]) {
                bigrams[std::mem::replace(&mut previous, phone)][phone] += 1.0;
                consonants.extend((is_vowel.get(phone) == Some(&false)).then_some(phone));
            }
        }
        let unigrams = bigrams.iter().map(|row| row.iter().sum::<f32>().ln()).collect();
        bigrams.iter_mut().flatten().for_each(|count| *count = count.ln());
        let (dimensions, deletion_bias) = (random.random_range(3..=MAX_DIMENSIONS), random.random_range(-0.35..0.25));
        let sample_phone = |&is_vowel: &bool| {
            let mut point = std::array::from_fn(|axis| if axis < dimensions { sample_normal(random) } else { 0.0 });
            point[0] = 0.6 * point[0] + if is_vowel { 1.5 } else { -1.5 };
            let deletion_bias = deletion_bias + 0.4 * sample_normal(random) - 0.3 * f32::from(is_vowel);
            Phone { point, noise_scale: (0.2 * sample_normal(random)).exp(), deletion_bias }
        };
        let phones = is_vowel.iter().map(sample_phone).collect();
        let systematic_variance: f32 = random.random_range(0.55..0.97);
        let shares: [f32; 5] = std::array::from_fn(|_| random.random_range(0.1..1.1));
        Self {
            phones,
            bigrams,
            unigrams,
            bigram_weight: random.random_range(0.1..0.6),
            inserted: std::array::from_fn(|_| consonants.choose(random).copied().unwrap_or(0)),
            context_deviations: shares.map(|share| (systematic_variance * share / shares.iter().sum::<f32>()).sqrt()),
            random_deviation: (1.0 - systematic_variance).sqrt(),
            burst_deviation: random.random_range(0.05..0.35),
            voice_count: random.random_range(1..=6),
            temperature: random.random_range(0.8..1.4),
            insertion_bias: random.random_range(-0.8..-0.1),
            edge_biases: std::array::from_fn(|_| 1.5 * random.random::<f32>()),
            merge_probability: if random.random_bool(0.7) { 0.6 } else { 0.0 },
            seed: random.random(),
        }
    }

    /// The last component decides whether there is a slot.
    fn sample_noise(&self, contexts: [u64; 5], random: &mut Random) -> [f32; MAX_DIMENSIONS + 1] {
        let mut noise = std::array::from_fn(|_| self.random_deviation * sample_normal(random));
        for (deviation, context) in self.context_deviations.iter().zip(contexts) {
            let local = &mut Random::seed_from_u64(self.seed ^ context);
            noise.iter_mut().for_each(|value| *value += deviation * sample_normal(local));
        }
        noise
    }

    /// The five best alternatives, best first. `margin` is how far the slot was from being omitted.
    fn compute_slot(&self, observed: &[f32], scale: f32, sides: [usize; 2], margin: f32) -> Vec<(Symbol, f32)> {
        let score_phone = |(index, phone): (usize, &Phone)| {
            let distance: f32 = phone.point.iter().zip(observed).map(|(a, b)| (a - b).powi(2)).sum();
            let context = self.bigrams[sides[0]][index] + self.bigrams[index][sides[1]] - 2.0 * self.unigrams[index];
            let prior = self.bigram_weight * context + 0.8 * self.unigrams[index];
            (index as Symbol, (prior - distance / (2.0 * scale * scale)) / self.temperature)
        };
        let mut slot: Vec<_> = self.phones.iter().enumerate().map(score_phone).collect();
        let compare = |a: &(Symbol, f32), b: &(Symbol, f32)| b.1.total_cmp(&a.1);
        slot.select_nth_unstable_by(4, compare);
        slot.truncate(5);
        slot.sort_by(compare);
        let (max_score, epsilon) = (slot[0].1, 1.0 / (1.0 + (2.2 * margin / self.temperature).exp()));
        let total: f32 = slot.iter().map(|pair| (pair.1 - max_score).exp()).sum();
        slot.iter_mut().for_each(|pair| pair.1 = (pair.1 - max_score).exp() * (1.0 - epsilon) / total);
        slot.push((EPSILON, epsilon.min(0.99 * slot[0].1)));
        slot.sort_by(compare);
        slot.truncate(5);
        slot.retain(|pair| pair.1 > 0.005);
        slot
    }

    /// Also returns the number of errors.
    fn recognize(&self, sentence: &Sentence, level: f32, random: &mut Random) -> (Recognized, usize) {
        let (edge, mut output, mut error_count) = (self.phones.len(), Recognized::default(), 0);
        let inner = sentence.iter().flat_map(|word| &word.1).map(|&phone| usize::from(phone));
        let padded: Vec<usize> = [edge].into_iter().chain(inner).chain([edge]).collect();
        let (voice, line_burst) = (random.random_range(1..=self.voice_count) << 20, sample_normal(random) / 2.0);
        let mut windows = padded.array_windows();
        for (word, spelling) in sentence {
            let burst = self.burst_deviation * (line_burst + sample_normal(random));
            let (bias, start) = (1.7 * level + burst - 2.6, output.one_best.len());
            for (position, &[previous, truth, next]) in (0..spelling.len() as u64).zip(&mut windows) {
                let [is_first, is_last] = [previous, next].map(|phone| f32::from(phone == edge));
                // Steps: an insertion at the start of the utterance, the phone, and an insertion after it.
                for step in u64::from(previous != edge)..3 {
                    let (left, right, word) = (previous as u64 + 1, (next as u64 + 1) << 10, u64::from(*word) + 1);
                    let contexts = [left, right, left | right | voice, word << 24 | position | voice, voice];
                    let noise = self.sample_noise(contexts.map(|key| key ^ (truth as u64) << 44 ^ step << 56), random);
                    let (excess, [b0, b1, b2, b3]) = (noise[MAX_DIMENSIONS] + bias, self.edge_biases);
                    let inserted = self.inserted[(2.0 * noise[0].abs()) as usize % 5];
                    let (source, margin, sides) = match step {
                        0 => (inserted, excess + self.insertion_bias + b2, [edge, truth]),
                        1 => {
                            let bias = self.phones[truth].deletion_bias + 0.7 * (b0 * is_first + b1 * is_last);
                            (truth, -excess - bias, [previous, next])
                        }
                        _ => {
                            let neighbour = if noise[2] > 0.0 { truth } else { next };
                            let source = if next == edge || noise[1] > 0.3 { inserted } else { neighbour };
                            (source, excess + self.insertion_bias + b3 * is_last, [truth, next])
                        }
                    };
                    let mut best = None;
                    if margin > 0.0 {
                        let Phone { point, noise_scale, .. } = &self.phones[source];
                        let observed: [f32; MAX_DIMENSIONS] =
                            std::array::from_fn(|axis| point[axis] + level * noise_scale * burst.exp() * noise[axis]);
                        let slot = self.compute_slot(&observed, level * noise_scale, sides, margin);
                        if output.one_best.last() != Some(&slot[0].0) || !random.random_bool(self.merge_probability) {
                            best = Some(slot[0].0);
                            output.one_best.extend(best);
                            output.symbols.extend(slot.iter().map(|pair| pair.0));
                            output.posteriors.extend(slot.iter().map(|pair| pair.1));
                            output.slot_ends.push(output.symbols.len() as u32);
                        }
                    }
                    error_count += usize::from(best != (step == 1).then_some(truth as Symbol));
                }
            }
            output.gold.extend((output.one_best.len() > start).then_some((output.one_best.len() as u32, *word)));
        }
        (output, error_count)
    }
}

/// The output of a random recognizer whose phone error rate is about `error_rate`. `is_vowel` has 5 or more phones.
pub fn recognize_corpus(corpus: &[Sentence], is_vowel: &[bool], error_rate: f32, seed: u64) -> Vec<Recognized> {
    let random = &mut Random::seed_from_u64(seed);
    let recognizer = Recognizer::sample(corpus, is_vowel, random);
    let sample = || corpus.iter().step_by(30);
    let phone_count: usize = sample().flatten().map(|word| word.1.len()).sum();
    let (mut low, mut high) = (0.02, 1.5);
    for _ in 0..7 {
        let level = f32::midpoint(low, high);
        let error_count: usize = sample().map(|sentence| recognizer.recognize(sentence, level, random).1).sum();
        *(if error_count as f32 > error_rate * phone_count as f32 { &mut high } else { &mut low }) = level;
    }
    let outputs = corpus.iter().map(|sentence| recognizer.recognize(sentence, low, random).0);
    outputs.filter(|output| !output.one_best.is_empty()).collect()
}
