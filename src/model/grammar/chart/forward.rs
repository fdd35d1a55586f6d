//! The forward pass.

use super::{Chart, Match, Row, get_gap_before, slice_matches};
use crate::model::grammar::automaton::{Arc, SMALL_SIZE};
use crate::model::grammar::compiled::Grammar;
use crate::model::grammar::counts::get_yield_weight;
use crate::model::{ChartMode, Gap, Text, combine, has_known_gaps};
use crate::store::{MAX_WORD_LENGTH, ROOT, Store, trie, yields};
use crate::util::{Fallible, MIN_UNSCALED, Wide, get_rescale_exponent, scale_by_exponent, within_limit};
use core::cell::Cell;

/// Adds the mass that `arcs` carry from `source`, times `factor`, to `target`, which may be the same row.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn propagate_mass<const BEST: bool, const PLAIN: bool>(
    arcs: &[Arc],
    weights: &[f64],
    (source, gap): (&[Cell<f64>], Gap),
    factor: f64,
    target: &[Cell<f64>],
) {
    let to_index = |index: u32| if PLAIN { index as usize % SMALL_SIZE } else { index as usize };
    for arc in arcs.iter().filter(|arc| PLAIN || arc.is_compatible(gap)) {
        let mass = source[to_index(arc.from.into())].get() * (weights[to_index(arc.weight_index)] * factor);
        target[to_index(arc.to.into())].update(|total| combine::<BEST>(total, mass));
    }
}

impl Chart {
    pub fn fill(&mut self, grammar: &Grammar, store: &Store, text: Text<'_>, mode: ChartMode) -> Fallible<Wide> {
        self.mode = mode;
        let automaton = &grammar.automata[self.automaton];
        self.weights.grow_to(automaton.formulas.weight_count().max(SMALL_SIZE), 0.0)?;
        automaton.formulas.compute_weights(store, mode, &mut self.weights);
        let mass_count = (text.len() + 1).saturating_mul(automaton.state_count);
        self.masses.grow_to(mass_count.saturating_add(SMALL_SIZE), 0.0)?;
        self.masses[..mass_count].fill(0.0);
        self.rows.grow_to(text.len() + 1, Row::default())?;
        self.find_matches(grammar, store, text)?;
        // Firmware omits the specialised pass.
        let size = automaton.state_count.max(automaton.formulas.weight_count());
        let is_small = cfg!(not(target_os = "none")) && size <= SMALL_SIZE;
        match (mode == ChartMode::Best, is_small && !mode.is_tempered() && !has_known_gaps(text.units)) {
            (true, true) => self.run_pass::<true, true>(grammar, store, text),
            (true, false) => self.run_pass::<true, false>(grammar, store, text),
            (false, true) => self.run_pass::<false, true>(grammar, store, text),
            (false, false) => self.run_pass::<false, false>(grammar, store, text),
        }
        let total = self.masses[text.len() * automaton.state_count + automaton.end];
        Ok(Wide::new(total, self.rows[text.len()].scale.into()))
    }

    /// `PLAIN` requires a small automaton, no known gaps and no tempering.
    #[inline(never)]
    fn run_pass<const BEST: bool, const PLAIN: bool>(&mut self, grammar: &Grammar, store: &Store, text: Text<'_>) {
        let automaton = &grammar.automata[self.automaton];
        let (state_count, arcs, rows) = (automaton.state_count, &*automaton.arcs, &mut self.rows[..=text.len()]);
        let masses = Cell::from_mut(&mut *self.masses).as_slice_of_cells();
        let weights = if PLAIN { &self.weights[..SMALL_SIZE] } else { &self.weights };
        let (mode, row_length) = if PLAIN { (ChartMode::SAMPLES, SMALL_SIZE) } else { (self.mode, state_count) };
        let get_row = |position: usize| &masses[position * state_count..][..row_length];
        let get_source = |start| (get_row(start), if PLAIN { Gap::Unknown } else { get_gap_before(text, start) });
        let (epsilon_arcs, mut is_scaled) = (&arcs[automaton.epsilon_arcs.range()], false);
        masses[automaton.start].set(1.0);
        propagate_mass::<BEST, PLAIN>(epsilon_arcs, weights, get_source(0), 1.0, get_row(0));
        for (end, unit) in (1..).zip(text.units) {
            let (row, previous, matches) = (get_row(end), get_source(end - 1), slice_matches(rows, &self.matches, end));
            let (mut scale, mut scale_factor) = (0, 1.0);
            if is_scaled {
                // A long stored yield can outweigh everything since its start by more than the range of an `f64`.
                let start_scales = matches.iter().map(|found| rows[end - usize::from(found.length)].scale - 512);
                scale = start_scales.fold(rows[end - 1].scale, i32::max);
                scale_factor = scale_by_exponent(1.0, i64::from(rows[end - 1].scale - scale));
            }
            for &(input, symbol_arcs) in automaton.symbol_arcs.iter() {
                if let Some(step) = grammar.match_symbol(input, unit.symbol, text.alphabet) {
                    let factor = mode.temper(grammar.get_step_factor(store, step, text.alphabet)) * scale_factor;
                    propagate_mass::<BEST, PLAIN>(&arcs[symbol_arcs.range()], weights, previous, factor, row);
                }
            }
            for found in matches {
                let start = end - usize::from(found.length);
                let exponent = if is_scaled { i64::from(rows[start].scale - scale) } else { 0 };
                let (factor, reuse_arcs) =
                    (scale_by_exponent(found.weight, exponent), automaton.reuse_arcs[usize::from(found.category)]);
                propagate_mass::<BEST, PLAIN>(&arcs[reuse_arcs.range()], weights, get_source(start), factor, row);
            }
            propagate_mass::<BEST, PLAIN>(epsilon_arcs, weights, (row, Gap::Unknown), 1.0, row);
            // If one state's mass is in range, the row need not be summed.
            let compute_exponent = || get_rescale_exponent(row[..state_count].iter().map(Cell::get).sum());
            let exponent = if row[automaton.end].get() < MIN_UNSCALED { compute_exponent() } else { 0 };
            if exponent != 0 {
                row[..state_count].iter().for_each(|mass| mass.update(|mass| scale_by_exponent(mass, exponent.into())));
                is_scaled = true;
            }
            rows[end].scale = scale - exponent;
        }
    }

    /// Finds every stored yield in the text, with one trie cursor per start position.
    #[inline(never)]
    fn find_matches(&mut self, grammar: &Grammar, store: &Store, text: Text<'_>) -> Fallible {
        self.matches.clear();
        self.cursors.grow_to(text.len().min(MAX_WORD_LENGTH) + 1, Default::default())?;
        let (index, cursors, reuse_arcs) =
            (store.index(), &mut *self.cursors, &*grammar.automata[self.automaton].reuse_arcs);
        let (mut cursor_count, mut last_known_gap) = (0, 0);
        for ((position, unit), row) in (0..).zip(text.units).zip(&mut self.rows[1..]) {
            last_known_gap = if unit.gap == Gap::Unknown { last_known_gap } else { position };
            cursors[cursor_count] = (ROOT, position);
            for cursor in 0..core::mem::take(&mut cursor_count) + 1 {
                let (parent, start) = cursors[cursor];
                let Some(node) = trie::find_child(&index, index.get(parent), unit.symbol) else { continue };
                cursors[cursor_count] = (node.id, start);
                cursor_count += 1;
                for record in yields::iter_yields(&index, node) {
                    let (id, category) = (record.id, record.category());
                    if reuse_arcs[usize::from(category)].range().is_empty() {
                        continue;
                    }
                    let weight = match start < last_known_gap {
                        true => grammar.get_reuse_weight(store, id, &text.units[start as usize..=position as usize]),
                        false => get_yield_weight(store, record),
                    };
                    within_limit(self.matches.push(Match { weight, id, length: record.length() as u16, category }))?;
                }
            }
            row.matches_end = self.matches.len() as u32;
        }
        if self.mode.is_tempered() {
            self.matches.iter_mut().for_each(|found| found.weight = self.mode.temper(found.weight));
        }
        Ok(())
    }
}
