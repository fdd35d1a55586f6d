//! Validates a loaded store of a grammar.

use super::compiled::Grammar;
use super::counts::{self, Choice, get_counter_index};
use super::cuts::read_units;
use super::recursion::MAX_ADAPTED_CATEGORIES;
use super::rules::Item;
use super::seating::PINNED;
use super::step::{Step, Token};
use crate::config::CONCENTRATIONS;
use crate::inventory::alphabet::Alphabet;
use crate::model::{Audited, Text};
use crate::store::audit::{Audit, AuditResult, ensure};
use crate::store::{Id, List, MAX_WORD_LENGTH, Node, Pair, ROOT, Region, Yield, restaurant, trie, yields};
use crate::util::Buffer;

const MISMATCH: &str = "a derivation does not match its symbols";
const WRONG_MODEL: &str = "a record belongs to another model";

struct ExpectedYield<'a> {
    /// Its units are empty if the yield was too long to store.
    text: Text<'a>,
    length: usize,
    /// Its tables' categories must rank below this, which rules out cyclic labels.
    rank_limit: u16,
}

impl Grammar {
    fn audit_tokens(&self, audit: &mut Audit<'_>, list: Id<List>, expected: ExpectedYield<'_>) -> AuditResult {
        let (store, Text { units, alphabet }, mut position) = (audit.store, expected.text, 0);
        let is_expected = |position: usize, symbol| units.get(position).is_none_or(|unit| unit.symbol == symbol);
        for cell in audit.check_list(list)? {
            let length = match Token::decode(cell) {
                Token::Table(table) => {
                    let record = yields::get_table_yield(store, audit.add_references(table, 1)?.id);
                    let mut symbols = (position..).zip(trie::read_spelling(store, record.node()));
                    ensure(symbols.all(|(position, symbol)| is_expected(position, symbol)), MISMATCH)?;
                    ensure(self.category(record.category()).rank < expected.rank_limit, MISMATCH)?;
                    record.length() as usize
                }
                Token::Step(step) => {
                    let is_valid = match step {
                        Step::Rule(rule) => (rule as usize) < self.rules.rules.len(),
                        Step::Emit { category, symbol } => {
                            let category = self.rules.categories.get(usize::from(category));
                            let is_class = category.is_some_and(|category| category.class != 0);
                            is_class && usize::from(symbol) < alphabet.len() && is_expected(position, symbol)
                        }
                        _ => matches!(step, Step::Terminal | Step::Cut),
                    };
                    ensure(is_valid && Token::Step(step).encode() == cell, MISMATCH)?;
                    if let Some(choice) = self.get_choice(step, alphabet) {
                        audit.add_expected_count(choice.counter, 1)?;
                        audit.add_expected_count(choice.total_counter, 1)?;
                    }
                    step.input_length()
                }
            };
            ensure(length <= expected.length - position, MISMATCH)?;
            position += length;
        }
        ensure(position == expected.length, MISMATCH)
    }

    /// Marks the categories that the start reaches without opening a table. Only their steps occur in analyses.
    fn find_top_level_categories(&self) -> AuditResult<Buffer<bool>> {
        let rules = &self.rules;
        let (mut stack, mut is_reached) = (Buffer::collect([0])?, Buffer::filled(rules.categories.len(), false)?);
        while let Some(category) = stack.pop() {
            if self.category(category).is_adapted || core::mem::replace(&mut is_reached[usize::from(category)], true) {
                continue;
            }
            let items = rules.rules[rules.find_rules(category)].iter().flat_map(|rule| rules.children(rule));
            items.filter_map(Item::as_category).try_for_each(|child| stack.push(child))?;
        }
        Ok(is_reached)
    }

    fn audit_yields(&self, audit: &mut Audit<'_>) -> AuditResult {
        for node in audit.records::<Node>() {
            ensure(node.table_count() == 0 && (node.id != ROOT || node.first_yield().is_nil()), WRONG_MODEL)?;
            let (mut next, mut categories) = (node.first_yield(), heapless::Vec::<u16, MAX_ADAPTED_CATEGORIES>::new());
            while !next.is_nil() {
                let record = audit.add_unique_reference(next)?;
                let (category, length) = (record.category(), record.length() as usize);
                let is_adapted = self.rules.categories.get(record.payload() as usize).is_some_and(|it| it.is_adapted);
                let is_unique = !categories.contains(&category) && categories.push(category).is_ok();
                ensure(is_adapted && is_unique, "a yield has an invalid category")?;
                let is_valid = match node.parent() {
                    Id::NIL => length > MAX_WORD_LENGTH && record.customer_count() == 1,
                    _ => length == trie::read_spelling(audit.store, node.id).len() && record.customer_count() > 0,
                };
                ensure(is_valid && record.node() == node.id, "a yield does not match its trie node")?;
                audit.add_expected_count(get_counter_index(category, counts::CUSTOMERS), record.customer_count())?;
                audit.add_expected_count(get_counter_index(category, counts::TABLES), record.table_count())?;
                next = record.next();
            }
        }
        audit.check_reference_counts::<Yield>(|_| 1, "a yield has no trie node")
    }
}

impl Audited for Grammar {
    fn audit_tables(&self, audit: &mut Audit<'_>, alphabet: &Alphabet) -> AuditResult {
        let store = audit.store;
        ensure(audit.records::<Pair>().next().is_none(), WRONG_MODEL)?;
        for (category, _) in self.iter_adapted() {
            audit.check_hyperparameter(get_counter_index(category, counts::CONCENTRATION), CONCENTRATIONS)?;
            audit.check_hyperparameter(get_counter_index(category, counts::DISCOUNT), 0.0..1.0)?;
            let counter_count = store.cells(Region::Counters).len();
            ensure(get_counter_index(category + 1, 0) as usize <= counter_count, "counters are missing")?;
        }
        self.audit_yields(audit)?;
        for record in audit.records::<Yield>() {
            let (units, rank_limit) = (read_units(store, record), self.category(record.category()).rank);
            let (text, length) = (Text { units: &units, alphabet }, record.length() as usize);
            for table in restaurant::iter_tables(store, record.id.cast()) {
                ensure(table.category_bits() & !PINNED == record.category().into(), "a table has the wrong category")?;
                self.audit_tokens(audit, table.label(), ExpectedYield { text, length, rank_limit })?;
            }
        }
        (0..).zip(self.find_top_level_categories()?.iter()).try_for_each(|(category, &is_top_level)| {
            let has_excess = audit.get_excess(get_counter_index(category, counts::TOTAL)) > 0;
            ensure(is_top_level || !has_excess, "a counter differs from its recount")
        })
    }

    fn audit_analysis(&self, audit: &mut Audit<'_>, text: Text<'_>, analysis: Id<List>) -> AuditResult {
        self.audit_tokens(audit, analysis, ExpectedYield { text, length: text.len(), rank_limit: u16::MAX })
    }

    fn audit_evicted_counts(&self, audit: &mut Audit<'_>) -> AuditResult {
        let counter_count = audit.store.cells(Region::Counters).len() as u32;
        let is_top_level = self.find_top_level_categories()?;
        for (index, category) in self.iter_categories().filter(|&(index, _)| is_top_level[usize::from(index)]) {
            let end = if category.class == 0 { 0 } else { counter_count };
            let symbol_counters = self.first_symbol_counter + u32::from(category.rank)..end;
            let rule_counters = self.rules.find_rules(index).map(|rule| Choice::from_rule(&self.rules, rule).counter);
            for counter in rule_counters.chain(symbol_counters.step_by(self.class_count.max(1) as usize)) {
                let excess = audit.accept_excess(counter)?;
                audit.add_expected_count(get_counter_index(index, counts::TOTAL), excess)?;
            }
        }
        Ok(())
    }
}
