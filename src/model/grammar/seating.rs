//! Seating and unseating derivations.

use super::compiled::Grammar;
use super::counts::{self, get_adaptor_factors, get_counter_index, get_discount, get_yield_weight};
use super::cuts::choose_table;
use super::decode::Scratch;
use super::recursion::MAX_ADAPTOR_DEPTH;
use super::step::{Step, Token, YieldSource};
use crate::inventory::alphabet::Alphabet;
use crate::model::{ChartMode, Seated, Unit, Update, Work, WorkBuffers, get_symbols, has_known_gaps};
use crate::store::{Id, List, Store, Table, Yield, list, restaurant, yields};
use crate::util::{AllocError, Fallible, Wide};

/// Set in a table's `category_bits` if its label contains known boundaries, and so must not be resampled.
pub const PINNED: u32 = 1 << 16;

/// Removes `count` customers from `table`. Returns its label if that freed the table.
fn leave_table(store: &mut Store, table: Id<Table>, count: u32) -> Fallible<Option<Id<List>>> {
    let record = yields::get_table_yield(store, table);
    let (id, category, label) = (record.id, record.category(), store.get(table).label());
    store.decrement_counter(get_counter_index(category, counts::CUSTOMERS), count)?;
    if !restaurant::leave_table(store, table, count)? {
        return Ok(None);
    }
    store.decrement_counter(get_counter_index(category, counts::TABLES), 1)?;
    if store.get(id).customer_count() == 0 {
        yields::remove_yield(store, id)?;
    }
    Ok(Some(label))
}

impl Update for Grammar {
    fn add_analysis<const WEIGHTED: bool>(&self, store: &mut Store, work: &mut Work<'_, Self>) -> Fallible<Seated> {
        let Work { text, buffers: WorkBuffers { scratch: Scratch { tokens, .. }, path, .. }, random } = work;
        // For each unclosed table: the start of its label in `tokens`, and of its yield in `text`.
        let mut open_tables = heapless::Vec::<(usize, usize), MAX_ADAPTOR_DEPTH>::new();
        let (mut weight, mut position) = (Wide::ONE, 0);
        tokens.clear();
        for &step in path.iter() {
            let token = match step {
                Step::Open { .. } => {
                    open_tables.extend([(tokens.len(), position)]);
                    continue;
                }
                Step::Close { category } => {
                    let (first_token, start) = open_tables.pop().unwrap_or_default();
                    let label = list::create_list(store, &tokens[first_token..])?;
                    tokens.truncate(first_token);
                    weight *= get_adaptor_factors(store, category).new_table_probability;
                    store.increment_counter(get_counter_index(category, counts::CUSTOMERS), 1)?;
                    store.increment_counter(get_counter_index(category, counts::TABLES), 1)?;
                    let units = &text.units[start..position];
                    let id = yields::intern_yield(store, category, get_symbols(units))?;
                    let flags = if self.is_constrained(category, units) { PINNED } else { 0 };
                    Token::Table(restaurant::open_table(store, id.cast(), label.index(), u32::from(category) | flags)?)
                }
                Step::Reuse { category, length, source } => {
                    let units = &text.units[position..][..length as usize];
                    let id = source.stored_yield().or_else(|| yields::find_yield(store, category, get_symbols(units)));
                    let id = id.ok_or(AllocError::Limit)?;
                    let mut reuse_weight = get_yield_weight(store, store.get(id));
                    let table = if self.is_constrained(category, units) {
                        reuse_weight = self.get_reuse_weight(store, id, units);
                        self.choose_pinned_table(store, id, units, random.sample_uniform() * reuse_weight)?
                    } else {
                        choose_table(store, id, ChartMode::SAMPLES, random)
                    };
                    weight *= reuse_weight * get_adaptor_factors(store, category).normalizer;
                    store.increment_counter(get_counter_index(category, counts::CUSTOMERS), 1)?;
                    restaurant::join_table(store, table)?;
                    Token::Table(table)
                }
                _ => {
                    if let Some(choice) = self.get_choice(step, text.alphabet) {
                        weight *= choice.add_outcome(store)?;
                    }
                    Token::Step(step)
                }
            };
            tokens.push(token.encode())?;
            position += step.input_length();
        }
        Ok((list::create_list(store, tokens)?, weight))
    }

    /// It runs backwards, so that each factor equals that of seating.
    fn remove_analysis(&self, store: &mut Store, analysis: Id<List>, work: &mut Work<'_, Self>) -> Fallible<Wide> {
        let (text, tokens, path) = (work.text, &mut work.buffers.scratch.tokens, &mut work.buffers.old_path);
        let mut table_ends = heapless::Vec::<usize, MAX_ADAPTOR_DEPTH>::new();
        let (mut weight, mut end) = (Wide::ONE, text.len());
        tokens.clear();
        path.clear();
        list::drain_list(store, analysis, tokens)?;
        while let Some(cell) = tokens.pop() {
            let step = match Token::decode(cell) {
                Token::Table(table) => {
                    let record = yields::get_table_yield(store, table);
                    let (id, category, length) = (record.id, record.category(), record.length());
                    if let Some(label) = leave_table(store, table, 1)? {
                        weight *= get_adaptor_factors(store, category).new_table_probability;
                        table_ends.extend([end]);
                        tokens.push(Token::Step(Step::Open { category, length }).encode())?;
                        list::drain_list(store, label, tokens)?;
                        Step::Close { category }
                    } else {
                        let reuse_weight = self.get_reuse_weight(store, id, &text.units[end - length as usize..end]);
                        weight *= reuse_weight * get_adaptor_factors(store, category).normalizer;
                        Step::Reuse { category, length, source: YieldSource::from_store(id) }
                    }
                }
                Token::Step(Step::Open { category, .. }) => {
                    Step::Open { category, length: (table_ends.pop().unwrap_or(end) - end) as u32 }
                }
                Token::Step(step) => {
                    if let Some(choice) = self.get_choice(step, text.alphabet) {
                        weight *= choice.remove_outcome(store)?;
                    }
                    step
                }
            };
            end -= step.input_length();
            path.push(step)?;
        }
        path.reverse();
        Ok(weight)
    }
}

impl Grammar {
    fn is_constrained(&self, category: u16, units: &[Unit]) -> bool {
        self.category(category).contains_words && has_known_gaps(units)
    }

    /// Selects and pins the table at a cumulative `mass` among those that are compatible with `units`.
    fn choose_pinned_table(&self, store: &mut Store, id: Id<Yield>, units: &[Unit], mass: f64) -> Fallible<Id<Table>> {
        let discount = get_discount(store, store.get(id).category());
        let table = restaurant::select_table(self.iter_compatible_tables(store, id, units), discount, mass);
        if table.is_nil() { Err(AllocError::Limit) } else { self.pin_table(store, table, units).map(|()| table) }
    }

    /// Pins `table`, whose yield is `units`, and each nested table that known gaps constrain.
    #[cold]
    fn pin_table(&self, store: &mut Store, table: Id<Table>, mut units: &[Unit]) -> Fallible {
        store.set(table, Table::CATEGORY_BITS, store.get(table).category_bits() | PINNED)?;
        list::visit_items::<false>(store, store.get(table).label(), |store, cell| {
            let length = match Token::decode(cell) {
                Token::Step(step) => step.input_length(),
                Token::Table(inner) => {
                    let record = yields::get_table_yield(store, inner);
                    let inner_units = &units[..record.length() as usize];
                    if self.is_constrained(record.category(), inner_units) {
                        self.pin_table(store, inner, inner_units)?;
                    }
                    inner_units.len()
                }
            };
            units = &units[length..];
            Ok(())
        })
    }

    /// Removes a step, or `count` customers of a table, without scratch space.
    /// The recursion is as deep as the adaptors nest.
    pub(super) fn discard_token(&self, store: &mut Store, alphabet: &Alphabet, token: Token, count: u32) -> Fallible {
        let label = match token {
            Token::Table(table) => leave_table(store, table, count)?.unwrap_or(Id::NIL),
            Token::Step(step) => {
                return self.get_choice(step, alphabet).map_or(Ok(()), |choice| choice.remove_outcome(store).map(drop));
            }
        };
        list::consume_list(store, label, |store, cell| self.discard_token(store, alphabet, Token::decode(cell), 1))
    }
}
