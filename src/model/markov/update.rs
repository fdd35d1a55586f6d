//! The capabilities that write to the store.

use super::fast::unigram_moves;
use super::parameters::Markov;
use super::seating::Seating;
use super::word::{Seat, Word};
use crate::inventory::alphabet::Alphabet;
use crate::model::{COUNT_CEILING, Evict, Move, RESEAT_PROBABILITY, Replacement, Resample, Seated, Text, Update, Work};
use crate::store::{HEADER, Header, Id, List, Store, Table, list, restaurant};
use crate::util::{Fallible, Wide};

impl Markov {
    /// Seats `buffers.path`, writes the items of its analysis to the scratch space, and returns its weight if `WEIGHTED`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn seat_path<const WEIGHTED: bool>(&self, store: &mut Store, work: &mut Work<'_, Self>) -> Fallible<Wide> {
        work.buffers.scratch.seats.clear();
        if !WEIGHTED && self.is_plain_unigram() {
            return unigram_moves::seat_path(self, store, work).map(|()| Wide::ONE);
        }
        let (mut seating, Work { text, buffers, random }) = (Seating::new(self, store, work.text), work);
        for word in buffers.path.iter().chain(self.is_bigram().then_some(&Word::new_edge(text.len()))) {
            buffers.scratch.seats.push(seating.seat_word(word, WEIGHTED, random)?.0)?;
        }
        Ok(seating.weight)
    }
}

impl Update for Markov {
    fn add_analysis<const WEIGHTED: bool>(&self, store: &mut Store, work: &mut Work<'_, Self>) -> Fallible<Seated> {
        let weight = self.seat_path::<WEIGHTED>(store, work)?;
        Ok((list::create_list(store, &work.buffers.scratch.seats)?, weight))
    }

    #[inline(never)]
    fn remove_analysis(&self, store: &mut Store, analysis: Id<List>, work: &mut Work<'_, Self>) -> Fallible<Wide> {
        let (path, seats) = (&mut work.buffers.old_path, &mut work.buffers.scratch.seats);
        seats.clear();
        path.clear();
        list::drain_list(store, analysis, seats)?;
        for &item in seats.iter() {
            path.push(Word::from_seat(store, Seat(item), path.last().map_or(0, |word| word.end)))?;
        }
        let mut seating = Seating::new(self, store, work.text);
        for (word, &item) in path.iter_mut().zip(seats.iter()).rev() {
            word.node = seating.unseat_word(word, Seat(item))?;
        }
        path.truncate(seats.len() - usize::from(self.is_bigram()));
        Ok(seating.weight)
    }
}

impl Evict for Markov {
    fn evict_analysis(&self, store: &mut Store, text: Text<'_>, analysis: Id<List>, forget: bool) -> Fallible {
        let mut start = 0;
        list::consume_list(store, analysis, |store, item| {
            let (word, table) = (Word::from_seat(store, Seat(item), start), Seat(item).table());
            start = word.end;
            self.multiply_end_choices(text, &word, |variable, outcome| {
                let is_removed = forget || variable.get_total(store) > COUNT_CEILING;
                if is_removed { variable.remove_outcome(store, outcome) } else { Ok(1.0) }
            })?;
            match forget {
                true => self.remove_customers(store, text.alphabet, table, 1),
                false => restaurant::retire_customers(store, table, 1),
            }
        })
    }

    fn remove_customers(&self, store: &mut Store, alphabet: &Alphabet, table: Id<Table>, count: u32) -> Fallible {
        self.leave_table(store, alphabet, table, count).map(drop)
    }

    /// Skips the list, unless eviction may have to decrement a count.
    fn add_retired(&self, store: &mut Store, work: &mut Work<'_, Self>) -> Fallible {
        self.seat_path::<false>(store, work)?;
        let seats = &work.buffers.scratch.seats;
        if self.deletion().is_some() || self.end().get_total(store) > COUNT_CEILING {
            let analysis = list::create_list(store, seats)?;
            return self.evict_analysis(store, work.text, analysis, false);
        }
        seats.iter().try_for_each(|&item| store.add(Id::<Table>::new(item), Table::RETIRED_COUNT, 1).map(drop))?;
        store.add(HEADER, Header::RETIRED_COUNT, seats.len() as i32).map(drop)
    }
}

impl Resample for Markov {
    #[inline]
    fn resample_analysis(&self, mcmc: Move<'_>, list: Id<List>, work: &mut Work<'_, Self>) -> Fallible<Replacement> {
        if self.is_plain_unigram() && matches!(mcmc.inverse_temperature, None | Some(1.0)) {
            if let Some(is_same) = unigram_moves::propose_path(self, mcmc.store, list, work)? {
                if is_same && !work.random.sample_bool(RESEAT_PROBABILITY) {
                    return mcmc.reject();
                } else if is_same && unigram_moves::reseat_in_place(mcmc.store, list, work)? {
                    return Ok(None);
                }
                mcmc.store.roll_back(mcmc.savepoint);
                let old_weight = self.remove_analysis(mcmc.store, list, work)?;
                return mcmc.finish(self, old_weight, work);
            }
            mcmc.store.roll_back(mcmc.savepoint);
        }
        mcmc.run(self, list, work)
    }
}
