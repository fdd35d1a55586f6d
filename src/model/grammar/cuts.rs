//! Word boundaries from derivations. Those inside a reused collocation are in the label of its table.

use super::compiled::Grammar;
use super::counts::{get_discount, get_yield_weight};
use super::step::{Step, Token};
use crate::model::{ChartMode, Cut, Gap, Unit, has_known_gaps};
use crate::store::{Dish, Id, List, MAX_WORD_LENGTH, Record, Store, Table, Yield, list, restaurant, trie, yields};
use crate::util::Random;

pub fn cut_before(cuts: &mut [Cut], position: usize) {
    if position > 0 {
        cuts[position - 1] = Cut::Word;
    }
}

pub fn choose_table(store: &Store, id: Id<Yield>, mode: ChartMode, random: &mut Random) -> Id<Table> {
    let (record, tables) = (store.get(id), restaurant::iter_tables(store, id.cast()));
    match mode {
        _ if record.table_count() == 1 => record.cast::<Dish>().first_table(),
        ChartMode::Best => tables.min_by_key(|table| !table.size()).map_or(Id::NIL, |table| table.id),
        ChartMode::Sum(_) => {
            let threshold = random.sample_uniform() * get_yield_weight(store, record);
            restaurant::select_table(tables, get_discount(store, record.category()), threshold)
        }
    }
}

impl Grammar {
    pub(super) fn write_list_cuts(&self, store: &Store, list: Id<List>, mut position: usize, cuts: &mut [Cut]) {
        for token in list::iter_items(store, list).map(Token::decode) {
            match token {
                Token::Table(table) => position = self.write_table_cuts(store, table, position, cuts),
                Token::Step(Step::Cut) => cut_before(cuts, position),
                Token::Step(step) => position += step.input_length(),
            }
        }
    }

    /// Writes the boundaries of a table's yield from `start`, and returns its end.
    pub(super) fn write_table_cuts(&self, store: &Store, table: Id<Table>, start: usize, cuts: &mut [Cut]) -> usize {
        let record = yields::get_table_yield(store, table);
        let (category, end) = (self.category(record.category()), start + record.length() as usize);
        if category.has_edge_cuts() {
            cut_before(cuts, start);
            cut_before(cuts, end);
        }
        if category.contains_words {
            self.write_list_cuts(store, store.get(table).label(), start, cuts);
        }
        end
    }

    /// A bit for each position but the first at which a word starts in `table`, whose yield must be stored.
    pub(super) fn get_inner_starts(&self, store: &Store, table: Id<Table>) -> u128 {
        let mut cuts = [Cut::None; MAX_WORD_LENGTH];
        let length = self.write_table_cuts(store, table, 0, &mut cuts);
        cuts[..length - 1].iter().rfold(0, |bits, cut| (bits | u128::from(cut.ends_word())) << 1)
    }

    /// The tables of a yield whose boundaries are compatible with the known gaps inside `units`, which spell it.
    pub(super) fn iter_compatible_tables<'a>(
        &self,
        store: &'a Store,
        id: Id<Yield>,
        units: &[Unit],
    ) -> impl Iterator<Item = Record<'a, Table>> {
        restaurant::iter_tables(store, id.cast()).filter(move |table| {
            let starts = self.get_inner_starts(store, table.id);
            let get_conflict =
                |position: usize| if starts >> position & 1 == 1 { Gap::NoBoundary } else { Gap::Boundary };
            (1..units.len()).all(|position| units[position].gap != get_conflict(position))
        })
    }

    /// The total weight of the tables that may generate `units`.
    pub(super) fn get_reuse_weight(&self, store: &Store, id: Id<Yield>, units: &[Unit]) -> f64 {
        let record = store.get(id);
        if has_known_gaps(units) {
            core::hint::cold_path();
            if self.category(record.category()).contains_words {
                let (tables, discount) =
                    (self.iter_compatible_tables(store, id, units), get_discount(store, record.category()));
                return tables.map(|table| f64::from(table.size()) - discount).sum();
            } else if units[1..].iter().any(|unit| unit.gap == Gap::Boundary) {
                return 0.0;
            }
        }
        get_yield_weight(store, record)
    }
}

/// The units that a yield spells, or none if it was too long to store.
pub fn read_units(store: &Store, record: Record<'_, Yield>) -> heapless::Vec<Unit, MAX_WORD_LENGTH> {
    trie::read_spelling(store, record.node()).iter().map(|&symbol| Unit { symbol, gap: Gap::Unknown }).collect()
}
