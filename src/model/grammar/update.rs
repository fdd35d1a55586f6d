//! Evicting and resampling derivations.

use super::compiled::Grammar;
use super::counts::Choice;
use super::cuts::read_units;
use super::proposal;
use super::seating::PINNED;
use super::step::Token;
use crate::inventory::alphabet::Alphabet;
use crate::model::{COUNT_CEILING, Evict, Move, Resample, Text, Work, WorkBuffers};
use crate::store::{Id, List, Store, Table, list, restaurant, yields};
use crate::util::{Fallible, Random};

impl Evict for Grammar {
    fn evict_analysis(&self, store: &mut Store, text: Text<'_>, analysis: Id<List>, forget: bool) -> Fallible {
        list::consume_list(store, analysis, |store, cell| {
            let get_total = |choice: Choice| store.get_counter(choice.total_counter);
            let is_at_ceiling = |step| self.get_choice(step, text.alphabet).map_or(0, get_total) > COUNT_CEILING;
            match Token::decode(cell) {
                Token::Table(table) if !forget => restaurant::retire_customers(store, table, 1),
                Token::Step(step) if !forget && !is_at_ceiling(step) => Ok(()),
                token => self.discard_token(store, text.alphabet, token, 1),
            }
        })
    }

    fn remove_customers(&self, store: &mut Store, alphabet: &Alphabet, table: Id<Table>, count: u32) -> Fallible {
        self.discard_token(store, alphabet, Token::Table(table), count)
    }
}

impl Resample for Grammar {
    fn label_layer_count(&self) -> usize {
        self.label_layer_count
    }

    fn get_label_layer(&self, store: &Store, slot: u32) -> Option<usize> {
        let table = store.get(Id::<Table>::new(slot));
        let is_unpinned = table.is::<Table>() && table.category_bits() < PINNED;
        let category = is_unpinned.then(|| self.category(table.category_bits() as u16))?;
        (!category.is_unambiguous).then_some(category.rank.into())
    }

    fn resample_label(
        &self,
        mcmc: Move<'_>,
        alphabet: &Alphabet,
        table: Id<Table>,
        buffers: &mut WorkBuffers<Self>,
        random: &mut Random,
    ) -> Fallible {
        let (record, label) = (yields::get_table_yield(mcmc.store, table), mcmc.store.get(table).label());
        let (automaton, units) = (self.find_body_automaton(record.category()), read_units(mcmc.store, record));
        if units.is_empty() {
            return Ok(());
        }
        let work = &mut Work { text: Text { units: &units, alphabet }, buffers, random };
        work.buffers.scratch.chart.automaton = automaton;
        let replacement = Move { store: mcmc.store, ..mcmc }.run(self, label, work);
        work.buffers.scratch.chart.automaton = 0;
        replacement?.map_or(Ok(()), |label| mcmc.store.set(table, Table::LABEL, label))
    }

    fn adjust_initial_path(&self, store: &Store, work: &mut Work<'_, Self>) {
        proposal::reuse_frequent_yields(store, work.text, &mut work.buffers.path);
    }
}
