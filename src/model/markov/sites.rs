//! Resampling one boundary at a time (Goldwater, Griffiths and Johnson 2009).
//!
//! Most sites do not change. So the Gibbs probabilities are computed without writing to the store, and only a change is
//! seated. A Metropolis-Hastings test then corrects for the dependence among the words at the site.

use super::fast::site_odds::SiteOdds;
use super::parameters::Markov;
use super::probability::{Customer, FrozenModel};
use super::seating::Seating;
use super::word::{Seat, Word, iter_seated_words};
use crate::model::{ChartMode, Cut, Gap, ResampleSites, Sites, Text, Work};
use crate::store::{Id, List, ROOT, Store, list};
use crate::util::{Fallible, Random, Wide};

/// The fraction of unchanged sites that are reseated anyway, so that the seating mixes too.
const RESEAT_PROBABILITY: f64 = 1.0 / 64.0;

impl ResampleSites for Markov {
    fn sample_random_path(&self, boundary_probability: f64, work: &mut Work<'_, Self>) -> Fallible {
        let (Work { text, buffers, random }, mut start, mut has_vowel) = (work, 0, false);
        buffers.path.clear();
        for end in 1..=text.len() {
            has_vowel |= !self.needs_vowel || text.alphabet.is_vowel(text.units[end - 1].symbol);
            let is_forced = end == text.len() || text.gap(end) == Gap::Boundary;
            if is_forced || (has_vowel && text.gap(end) == Gap::Unknown && random.sample_bool(boundary_probability)) {
                // Trailing consonants join the previous word.
                if !has_vowel && let Some(previous) = buffers.path.pop() {
                    start = previous.start as usize;
                }
                buffers.path.push(Word::new(start, end, Id::NIL, false))?;
                (start, has_vowel) = (end, false);
            }
        }
        Ok(())
    }

    fn resample_sites(&self, store: &mut Store, sites: Sites<'_, '_>, work: &mut Work<'_, Self>) -> Fallible<Id<List>> {
        let (text, seats, random) = (work.text, &mut work.buffers.scratch.seats, &mut *work.random);
        let (Sites { analysis, inverse_temperature, source }, mut has_changed) = (sites, false);
        seats.reset(text.len() + 2, 0)?;
        unpack_seats(store, analysis, seats);
        let mut odds = SiteOdds::new(self, store, text, inverse_temperature);
        while let Some(position) = source(store, random) {
            let (uniform, is_cut) = (random.sample_uniform(), seats[position] != 0);
            let may_change = if is_fixed(text, position) {
                // A word with no free site inside it or at its start would otherwise never be reseated.
                is_cut && (self.deletion().is_some() || position == 1 || is_fixed(text, position - 1))
            } else {
                let probabilities = odds.compute_probabilities(seats, position);
                probabilities.is_none_or(|probabilities| select_state(probabilities, is_cut.into(), uniform).is_some())
            };
            if may_change {
                let site = Site::new(self, text, seats, position, inverse_temperature);
                has_changed |= site.resample(store, seats, uniform, random)?;
                odds = SiteOdds::new(self, store, text, inverse_temperature);
            }
        }
        if !has_changed {
            return Ok(analysis);
        }
        seats.retain(|&item| item != 0);
        list::consume_list(store, analysis, |_, _| Ok(()))?;
        list::create_list(store, seats)
    }
}

fn is_fixed(text: Text<'_>, position: usize) -> bool {
    position == text.len() || text.gap(position) != Gap::Unknown
}

/// A word's index in the unpacked seats: its end, or one more for the edge.
fn get_seat_index(word: &Word) -> usize {
    word.end as usize + usize::from(word.start == word.end)
}

pub(super) fn unpack_seats(store: &Store, analysis: Id<List>, seats: &mut [u32]) {
    iter_seated_words(store, analysis).for_each(|(word, seat)| seats[get_seat_index(&word)] = seat.0);
}

/// The state to seat, given a `uniform` sample, or `None` to leave the `current` state as it is seated.
fn select_state(mut probabilities: [f64; 3], current: usize, uniform: f64) -> Option<Cut> {
    probabilities[current] *= RESEAT_PROBABILITY;
    let [first, second, third] = probabilities;
    (uniform < first + second + third)
        .then(|| Cut::ALL[usize::from(uniform >= first) + usize::from(uniform >= first + second)])
}

/// One site, and the words that depend on it.
pub(super) struct Site<'a> {
    model: &'a Markov,
    text: Text<'a>,
    inverse_temperature: f64,
    /// The start of the word to the left of `position`.
    start: usize,
    position: usize,
    /// The word to the right, unless the boundary is fixed.
    right: Option<Word>,
    /// In the bigram model, the word after those, whose context changes.
    next: Option<Word>,
}

impl<'a> Site<'a> {
    pub fn new(model: &'a Markov, text: Text<'a>, seats: &[u32], position: usize, inverse_temperature: f64) -> Self {
        let find_word = |start: usize| match (start + 1..=text.len()).find(|&end| seats[end] != 0) {
            Some(end) => Word::new(start, end, Id::NIL, Seat(seats[end]).is_deleted()),
            None => Word::new_edge(text.len()),
        };
        let right = (!is_fixed(text, position)).then(|| find_word(position));
        let next = model.is_bigram().then(|| find_word(right.map_or(position, |word| word.end as usize)));
        let start = (1..position).rev().find(|&end| seats[end] != 0).unwrap_or(0);
        Self { model, text, inverse_temperature, start, position, right, next }
    }

    /// The words at the site in `state`. A fixed boundary has none in [`Cut::None`].
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn get_words(&self, state: Cut) -> heapless::Vec<Word, 3, u8> {
        let left = Word::new(self.start, self.position, Id::NIL, state == Cut::Deletion);
        let words = match (state, self.right) {
            (Cut::None, None) => [None; 3],
            (Cut::None, Some(right)) => [Some(Word { start: left.start, ..right }), self.next, None],
            (_, right) => [Some(left), right, self.next],
        };
        words.into_iter().flatten().collect()
    }

    /// The probability of each state, from counts that exclude the words now at the site.
    fn compute_probabilities(&self, store: &Store, seats: &[u32], current: Cut) -> [f64; 3] {
        let odds = SiteOdds::new(self.model, store, self.text, self.inverse_temperature);
        let probabilities = odds.compute_probabilities(seats, self.position);
        probabilities.unwrap_or_else(|| self.compute_general_probabilities(store, seats, current))
    }

    #[inline(never)]
    pub fn compute_general_probabilities(&self, store: &Store, seats: &[u32], current: Cut) -> [f64; 3] {
        let (model, frozen) = (self.model, FrozenModel::new(self.model, store, self.text, ChartMode::SAMPLES));
        let (mut current_words, mut customers) = (self.get_words(current), [Customer::default(); 3]);
        for (word, customer) in current_words.iter_mut().zip(&mut customers) {
            let table = Seat(seats[get_seat_index(word)]).table();
            let (context, node) = model.get_context_and_word(store, table);
            word.node = node;
            *customer = Customer { context, node, affects_shared: !model.is_bigram() || store.get(table).size() == 1 };
        }
        // The next word is the same in every state, so it is looked up once.
        let next = self.next.and(current_words.last()).map(|next| frozen.look_up_word(next));
        let customers = &customers[..current_words.len()];
        let compute_weight = |words: &[Word]| {
            let (mut weight, mut context) = (Wide::ONE, customers[0].context);
            for (index, word) in words.iter().enumerate() {
                let next = next.filter(|_| index + 1 == words.len());
                let (node, base_weight) = next.unwrap_or_else(|| frozen.look_up_word(word));
                weight *= frozen.score_word(context, node, base_weight, customers);
                if word.end as usize == self.position {
                    weight *= frozen.get_end_probability(word);
                }
                context = node;
            }
            weight
        };
        let (current_weight, mut odds) = (compute_weight(&current_words), [0.0; 3]);
        odds[current as usize] = 1.0;
        for &state in &Cut::ALL[..2 + usize::from(model.deletion().is_some())] {
            if state != current && (state != Cut::None || self.right.is_some()) {
                let ratio = (compute_weight(&self.get_words(state)) / current_weight).value().min(1e100);
                odds[state as usize] = ChartMode::Sum(self.inverse_temperature).temper(ratio);
            }
        }
        let normalizer = 1.0 / (odds[0] + odds[1] + odds[2]);
        odds.map(|odds| odds * normalizer)
    }

    /// Returns whether the seats changed.
    #[inline(never)]
    fn resample(&self, store: &mut Store, seats: &mut [u32], uniform: f64, random: &mut Random) -> Fallible<bool> {
        let (model, savepoint, item) = (self.model, store.savepoint(), seats[self.position]);
        let current = if item == 0 { Cut::None } else { Cut::after_word(Seat(item).is_deleted()) };
        let forward = self.compute_probabilities(store, seats, current);
        let Some(proposed) = select_state(forward, current as usize, uniform) else { return Ok(false) };
        let (old_words, mut new_words) = (self.get_words(current), self.get_words(proposed));
        let old_items: heapless::Vec<u32, 3> = old_words.iter().map(|word| seats[get_seat_index(word)]).collect();
        let get_node = |index: usize| model.get_context_and_word(store, Seat(seats[index]).table()).1;
        if let (Some(next), Some(word)) = (self.next, new_words.last_mut()) {
            // Its node survives as the context of the following word, and may be too long to find by its spelling.
            word.node = get_node(get_seat_index(&next));
        }
        let context = if self.start == 0 { ROOT } else { get_node(self.start) };
        let mut seating = Seating::new(model, store, self.text);
        for word in old_words.iter().rev() {
            seating.unseat_word(word, Seat(core::mem::take(&mut seats[get_seat_index(word)])))?;
        }
        let old_weight = core::mem::replace(&mut seating.weight, Wide::ONE);
        seating.context = context;
        for word in &new_words {
            seats[get_seat_index(word)] = seating.seat_word(word, true, random)?.0;
        }
        // Annealing has no target distribution to preserve.
        if self.inverse_temperature != 1.0 {
            return Ok(true);
        }
        let (ratio, backward) = (seating.weight / old_weight, self.compute_probabilities(store, seats, proposed));
        if random.sample_bool(ratio.value() * backward[current as usize] / forward[proposed as usize]) {
            return Ok(true);
        }
        store.roll_back(savepoint);
        seats[self.position] = 0;
        old_words.iter().zip(old_items).for_each(|(word, item)| seats[get_seat_index(word)] = item);
        Ok(false)
    }
}
