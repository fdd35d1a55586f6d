//! The unigram and bigram models.

use super::{DrawHistory, Line, States, Words};
use segue::Config;
use segue::config::{DeletionContext, Generator, Rate};

const SYMBOL: usize = 0;
const STOP: usize = 1;
const END: usize = 2;
const DELETION: usize = 3;
/// The joint generator's outcomes that are not symbols.
const JOINT_STOP: usize = 256;
const JOINT_EDGE: usize = 257;

/// A word's spelling. The empty one is the edge of the utterance.
type Word = Vec<u8>;

#[derive(Clone, Default)]
struct State {
    joint: f64,
    draws: DrawHistory,
    /// The tables of the shared restaurant, and those of each context, with their sizes.
    shared: Vec<(Word, f64)>,
    pairs: Vec<((Word, Word), f64)>,
}

struct StateEnumerator<'a>(&'a Config);

fn get_fixed_rate(rate: Option<Rate>) -> Option<f64> {
    if let Some(Rate::Fixed(rate)) = rate { Some(rate) } else { None }
}

impl StateEnumerator<'_> {
    fn is_vowel(&self, letter: u8) -> bool {
        self.0.vowels.as_ref().is_some_and(|vowels| vowels.contains(char::from(letter)))
    }

    fn is_joint(&self) -> bool {
        self.0.generator == Some(Generator::Joint)
    }

    fn draw_joint(&self, draws: &mut DrawHistory, outcome: usize) -> f64 {
        let symbol_count = self.0.symbols.as_ref().unwrap().split(' ').count() as f64;
        draws.draw(SYMBOL, outcome, 1.0 / (symbol_count + 1.0), 1.0)
    }

    fn draw_spelling(&self, draws: &mut DrawHistory, word: &[u8]) -> f64 {
        let (size, stop) = (self.0.symbols.as_ref().unwrap().split(' ').count() as f64, get_fixed_rate(self.0.stop));
        let mut may_stop = self.0.vowels.is_none() || self.0.constraint == Some(false);
        if self.is_joint() {
            let outcomes = word.iter().map(|&letter| letter.into()).chain([JOINT_STOP]);
            let is_possible = may_stop || word.iter().any(|&letter| self.is_vowel(letter));
            return outcomes.map(|outcome| self.draw_joint(draws, outcome)).product::<f64>() * f64::from(is_possible);
        }
        let mut probability = 1.0;
        for (length, &letter) in (1..).zip(word) {
            probability *= if stop.is_some() { 1.0 / size } else { draws.draw(SYMBOL, letter.into(), 1.0, size) };
            may_stop |= self.is_vowel(letter);
            if may_stop {
                probability *= draws.draw_bernoulli(STOP, length == word.len(), stop);
            }
        }
        if may_stop { probability } else { 0.0 }
    }

    fn seat_shared(&self, state: &State, word: &Word) -> Vec<State> {
        let (alpha, end) = (self.0.alpha.unwrap(), get_fixed_rate(self.0.end));
        let total = alpha + state.shared.iter().map(|table| table.1).sum::<f64>();
        let mut opened = state.clone();
        let mut base = if word.is_empty() { 1.0 } else { self.draw_spelling(&mut opened.draws, word) };
        if self.0.alpha1.is_some() && self.is_joint() && end.is_none() {
            base *= if word.is_empty() { self.draw_joint(&mut opened.draws, JOINT_EDGE) } else { 1.0 };
        } else if self.0.alpha1.is_some() {
            base *= opened.draws.draw_bernoulli(END, word.is_empty(), end);
        }
        opened.joint *= alpha * base / total;
        opened.shared.push((word.clone(), 1.0));
        // A state does not say how the edge's customers sit when its probability is fixed.
        let is_summed = word.is_empty() && end.is_some();
        let mut next = Vec::new();
        for (table, (_, size)) in state.shared.iter().enumerate().filter(|(_, table)| table.0 == *word) {
            let mut joined = state.clone();
            joined.joint *= (size + if is_summed { alpha * base } else { 0.0 }) / total;
            joined.shared[table].1 += 1.0;
            next.push(joined);
        }
        next.extend((base > 0.0 && (!is_summed || next.is_empty())).then_some(opened));
        next
    }

    fn seat(&self, state: &State, context: &Word, word: &Word) -> Vec<State> {
        let mut next = self.seat_shared(state, word);
        let Some(alpha1) = self.0.alpha1 else { return next };
        let pair = (context.clone(), word.clone());
        let total = alpha1 + state.pairs.iter().filter(|table| table.0.0 == *context).map(|table| table.1).sum::<f64>();
        for opened in &mut next {
            opened.joint *= alpha1 / total;
            opened.pairs.push((pair.clone(), 1.0));
        }
        for (table, (_, size)) in state.pairs.iter().enumerate().filter(|(_, table)| table.0 == pair) {
            let mut joined = state.clone();
            joined.joint *= size / total;
            joined.pairs[table].1 += 1.0;
            next.push(joined);
        }
        next
    }

    /// The probability that the word ending at `end` lost its final symbol, or kept it.
    fn draw_deletion(&self, draws: &mut DrawHistory, letters: &[u8], end: usize, deleted: bool) -> f64 {
        let before = letters[..end - usize::from(!deleted)].last();
        let left = usize::from(before.is_some_and(|&letter| self.is_vowel(letter)));
        let right = letters.get(end).map_or(2, |&letter| usize::from(self.is_vowel(letter)));
        let context = match self.0.delete_context {
            Some(DeletionContext::LeftRight) => 3 * left + right,
            Some(DeletionContext::Right) => right,
            _ => 0,
        };
        let rate = self.0.delete_rates.as_ref().map(|rates| rates.split(' ').nth(context).unwrap().parse().unwrap());
        draws.draw_bernoulli(DELETION + context, deleted, rate)
    }

    fn enumerate_from(&self, state: &State, lines: &[Line], context: &Word, words: &mut Words, output: &mut States) {
        let Some(line) = lines.get(words.len() - 1) else {
            return output.0.push((words[..lines.len()].to_vec(), state.joint));
        };
        let (letters, current_words) = (&line.letters, words.last().unwrap());
        let start = current_words.last().map_or(0, |word| word.0 as usize);
        if start == letters.len() && line.is_compatible(current_words) {
            let edge = Word::new();
            words.push(Vec::new());
            for state in if self.0.alpha1.is_some() { self.seat(state, context, &edge) } else { vec![state.clone()] } {
                self.enumerate_from(&state, lines, &edge, words, output);
            }
            words.pop();
        }
        let deletable = self.0.delete.as_ref().map(|name| name.as_bytes()[0]);
        for end in start + 1..=letters.len() {
            for restored in [None].into_iter().chain(deletable.map(Some)) {
                let word: Word = letters[start..end].iter().copied().chain(restored).collect();
                words.last_mut().unwrap().push((end as u32, restored.is_some()));
                for mut state in self.seat(state, context, &word) {
                    if self.0.alpha1.is_none() {
                        state.joint *=
                            state.draws.draw_bernoulli(END, end == letters.len(), get_fixed_rate(self.0.end));
                    }
                    if word.last().copied() == deletable {
                        state.joint *= self.draw_deletion(&mut state.draws, letters, end, restored.is_some());
                    }
                    self.enumerate_from(&state, lines, &word, words, output);
                }
                words.last_mut().unwrap().pop();
            }
        }
    }
}

/// The config must give `symbols` and `alpha`, and for the bigram model `alpha1` and `end`.
pub fn enumerate_states(config: &Config, lines: &[Line]) -> States {
    let (mut output, start) = (States::default(), State { joint: 1.0, ..State::default() });
    StateEnumerator(config).enumerate_from(&start, lines, &Word::new(), &mut vec![Vec::new()], &mut output);
    output
}
