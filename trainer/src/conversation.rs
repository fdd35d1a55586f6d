//! Generates conversation from written text, so that every written language also gives speech-like streams: short
//! lines, a small vocabulary and much repetition.

use crate::Random;
use crate::corpus::{Line, Token, hash_word, split_words};
use hashbrown::HashMap;
use rand::prelude::*;

type Word<'a> = &'a [Token];

const LINE_START: u32 = 0;
/// The context that all rare words share.
const RARE_WORD: u32 = 1;

/// What follows one context.
#[derive(Default)]
struct Successors<'a> {
    in_source: Vec<Word<'a>>,
    line_end_count: usize,
    generated: Vec<Word<'a>>,
    source_draw_count: usize,
}

impl<'a> Successors<'a> {
    /// Draws from a Pitman-Yor process whose base is the source.
    fn draw_word(&mut self, discount: f64, shortening: f64, random: &mut Random) -> Option<Word<'a>> {
        let source_mass = 5.0 + discount * self.source_draw_count as f64;
        let word = if random.random_bool(source_mass / (5.0 + self.generated.len() as f64)) {
            self.source_draw_count += 1;
            let (first, second) = (*self.in_source.choose(random)?, *self.in_source.choose(random)?);
            if second.len() < first.len() && random.random_bool(shortening) { second } else { first }
        } else {
            // Recent words are likelier, as a topic's are.
            let age = (self.generated.len() as f64).powf(random.random::<f64>().sqrt()) as usize;
            self.generated[self.generated.len() - age.max(1)]
        };
        self.generated.push(word);
        Some(word)
    }
}

/// About `symbol_count` symbols from a word bigram model of `source`.
pub fn generate_conversation(source: &[Line], symbol_count: usize, random: &mut Random) -> Vec<Line> {
    let mut counts = HashMap::<u32, u32>::new();
    source.iter().flat_map(|line| split_words(line)).for_each(|word| *counts.entry(hash_word(word)).or_default() += 1);
    let get_context = |word: Word<'_>| Some(hash_word(word)).filter(|hash| counts[hash] >= 6).unwrap_or(RARE_WORD);
    let (mut contexts, mut final_words) = (HashMap::<u32, Successors<'_>>::new(), Successors::default());
    for line in source {
        let last_context = split_words(line).fold(LINE_START, |context, word| {
            contexts.entry(context).or_default().in_source.push(word);
            get_context(word)
        });
        contexts.entry(last_context).or_default().line_end_count += 1;
        final_words.in_source.extend(split_words(line).next_back());
    }

    let (discount, shortening) = (random.random_range(0.78..0.92), random.random());
    let (isolated_share, repeated_share) = (random.random_range(0.03..0.3), random.random_range(0.03..0.3));
    let end_factor = random.random_range(1.0..4.0);
    let (mut lines, mut total) = (Vec::<Line>::new(), 0);
    while total < symbol_count {
        let mut line = Line::new();
        if !lines.is_empty() && random.random_bool(repeated_share) {
            let age = (lines.len() as f64).powf(random.random()) as usize;
            line.clone_from(&lines[lines.len() - age.max(1)]);
        } else if random.random_bool(isolated_share) {
            line.extend(final_words.draw_word(discount, 1.0, random).unwrap_or_default());
        } else {
            let mut context = LINE_START;
            while let Some(successors) = contexts.get_mut(&context)
                && let end_mass = end_factor * successors.line_end_count as f64
                && !random.random_bool(end_mass / (end_mass + successors.in_source.len() as f64))
                && let Some(word) = successors.draw_word(discount, shortening, random)
            {
                line.extend(word);
                context = get_context(word);
            }
        }
        total += line.len();
        lines.push(line);
    }
    lines
}
