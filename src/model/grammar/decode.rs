//! The capabilities that only read the store.

use super::chart::{self, Chart};
use super::compiled::Grammar;
use super::counts::{self, get_counter_index};
use super::cuts::{choose_table, cut_before};
use super::proposal::{self, REUSE_PROBABILITY};
use super::step::{Step, Token};
use crate::model::{ChartMode, Cut, Decode, Gap, Lexicon, Model, Text, Work, WorkBuffers};
use crate::store::{Id, List, MAX_WORD_LENGTH, Store, Table, list, trie, yields};
use crate::util::{Budget, Buffer, Fallible, Wide};

pub struct Scratch {
    pub(super) chart: Chart,
    /// For the inside probability of a yield, while `chart` is still in use.
    pub(super) inside_chart: Chart,
    pub(super) tokens: Buffer<u32>,
}

impl Model for Grammar {
    type Step = Step;
    type Scratch = Scratch;

    fn counter_count(&self, symbol_count: usize) -> usize {
        self.first_symbol_counter as usize + symbol_count * self.class_count as usize
    }

    /// At one symbol, each adapted category can open and close a table, and each category can apply a rule.
    fn steps_per_symbol(&self) -> usize {
        (3 * self.label_layer_count + 6).min(2 * self.rules.categories.len())
    }

    fn bytes_per_symbol(&self) -> usize {
        let chart_bytes =
            chart::BYTES_PER_SYMBOL + size_of::<f64>() * self.max_over_automata(|automaton| automaton.state_count);
        chart_bytes + self.steps_per_symbol() * (2 * size_of::<Step>() + size_of::<u32>())
    }

    fn create_scratch(&self, max_length: usize, budget: &mut Budget) -> Fallible<Scratch> {
        Ok(Scratch {
            chart: Chart::new(self, max_length, budget)?,
            inside_chart: Chart::new(self, max_length.div_ceil(2).min(MAX_WORD_LENGTH), budget)?,
            tokens: budget.buffer(self.steps_per_symbol() * (max_length + 1))?,
        })
    }

    fn initialize_store(&self, store: &mut Store) -> Fallible {
        self.iter_adapted().try_for_each(|(index, category)| {
            store.set_f64(get_counter_index(index, counts::CONCENTRATION), category.concentration)?;
            store.set_f64(get_counter_index(index, counts::DISCOUNT), category.discount)
        })
    }
}

impl Decode for Grammar {
    fn fill_chart(&self, store: &Store, text: Text<'_>, mode: ChartMode, scratch: &mut Scratch) -> Fallible<Wide> {
        scratch.chart.fill(self, store, text, mode)
    }

    fn trace_path(&self, store: &Store, work: &mut Work<'_, Self>) -> Fallible {
        let Work { text, buffers: WorkBuffers { scratch, path, .. }, random } = work;
        if scratch.chart.trace_path(self, store, *text, path, random)? > 1 {
            let is_reused = || scratch.chart.mode == ChartMode::Best || random.sample_bool(REUSE_PROBABILITY);
            proposal::reuse_repeated_yields(store, *text, path, is_reused);
        }
        Ok(())
    }

    fn write_path_cuts(&self, store: &Store, Work { text, buffers, random }: &mut Work<'_, Self>) -> Fallible {
        buffers.cuts.reset(text.len(), Cut::None)?;
        let (mode, cuts, mut position) = (buffers.scratch.chart.mode, &mut *buffers.cuts, 0);
        for &step in buffers.path.iter() {
            let end = position + step.input_length();
            match step {
                Step::Cut => cut_before(cuts, position),
                Step::Open { category, .. } | Step::Close { category } if self.category(category).has_edge_cuts() => {
                    cut_before(cuts, position)
                }
                Step::Reuse { category, length, source } => {
                    let category = self.category(category);
                    if let Some(earlier) = source.earlier_start() {
                        cuts.copy_within(earlier..earlier + length as usize - 1, position);
                    } else if let Some(id) = source.stored_yield().filter(|_| category.contains_words) {
                        self.write_table_cuts(store, choose_table(store, id, mode, random), position, cuts);
                    }
                    if category.has_edge_cuts() {
                        cut_before(cuts, position);
                        cut_before(cuts, end);
                    }
                }
                _ => {}
            }
            position = end;
        }
        // The path respects the known gaps, but the table chosen for a reused yield may not.
        for (cut, unit) in cuts.iter_mut().zip(&text.units[1..]).filter(|(_, unit)| unit.gap != Gap::Unknown) {
            *cut = if unit.gap == Gap::Boundary { Cut::Word } else { Cut::None };
        }
        cuts[text.len() - 1] = Cut::Word;
        Ok(())
    }

    fn write_analysis_cuts(&self, store: &Store, analysis: Id<List>, cuts: &mut [Cut]) {
        self.write_list_cuts(store, analysis, 0, cuts);
        cuts[cuts.len() - 1] = Cut::Word;
    }

    fn compute_proposal_weight(&self, store: &Store, work: &mut Work<'_, Self>) -> Fallible<Wide> {
        self.compute_path_weight(store, work)
    }
}

impl Lexicon for Grammar {
    /// Counts the words of each table once for each customer that is not part of another stored table's label.
    fn visit_words(&self, store: &Store, visit: &mut dyn FnMut(&[u16], u32) -> Fallible) -> Fallible {
        let is_stored = |table| yields::get_table_yield(store, table).length() as usize <= MAX_WORD_LENGTH;
        let stored_tables = || store.records::<Table>().filter(|table| is_stored(table.id));
        let mut label_references = Buffer::filled(store.slot_count() as usize, 0_u32)?;
        for cell in stored_tables().flat_map(|table| list::iter_items(store, table.label())) {
            if let Token::Table(inner) = Token::decode(cell) {
                label_references[inner.index() as usize] += 1;
            }
        }
        for table in stored_tables() {
            let record = yields::get_table_yield(store, table.id);
            let count = table.size().saturating_sub(label_references[table.id.index() as usize]);
            if count > 0 && self.category(record.category()).has_edge_cuts() {
                let (spelling, mut start) = (trie::read_spelling(store, record.node()), 0);
                let starts = self.get_inner_starts(store, table.id);
                for end in (1..=spelling.len()).filter(|&end| end == spelling.len() || starts >> end & 1 == 1) {
                    visit(&spelling[core::mem::replace(&mut start, end)..end], count)?;
                }
            }
        }
        Ok(())
    }
}
