//! The weights of an automaton's arcs, which each chart recomputes from the counts.
//!
//! The weight array holds 1, the rules' probabilities, two factors per adaptor, and then products of two earlier
//! entries. Arcs that start with the same steps share those products.

use super::counts::{Choice, get_adaptor_factors};
use super::rules::Rules;
use super::simplify::Graph;
use super::step::Step;
use crate::model::ChartMode;
use crate::store::Store;
use crate::util::table::Table;
use crate::util::{Budget, Buffer, Fallible};

pub struct WeightFormulas {
    rules: Buffer<Choice>,
    adaptors: Buffer<u16>,
    products: Buffer<[u32; 2]>,
}

impl WeightFormulas {
    /// Returns the formulas for the arcs of `graph`, and the index of each arc's weight.
    pub fn new(graph: &Graph, grammar: &Rules, budget: &mut Budget) -> Fallible<(Self, Buffer<u32>)> {
        let arcs = graph.arcs.iter().map(|arc| &graph.steps[arc.steps.range()]);
        let steps = || arcs.clone().flatten().copied();
        let get_rule = |step| if let Step::Rule(rule) = step { Some(rule) } else { None };
        let get_adaptor = |step| if let Step::Open { category, .. } = step { Some(category) } else { None };
        let rules = Buffer::collect_distinct(steps().filter_map(get_rule))?;
        let adaptors = Buffer::collect_distinct(steps().filter_map(get_adaptor))?.copy_into_budget(budget)?;
        let find_adaptor = |category: u16| 1 + rules.len() + 2 * adaptors.partition_point(|&other| other < category);
        let find_factor = |step: &Step| match *step {
            Step::Rule(rule) => Some(1 + rules.partition_point(|&other| other < rule) as u32),
            Step::Open { category, .. } => Some(find_adaptor(category) as u32),
            Step::Reuse { category, .. } => Some(find_adaptor(category) as u32 + 1),
            _ => None,
        };
        let (mut products, mut arc_indices) = (Table::<()>::default(), Buffer::default());
        for steps in arcs {
            let mut factors = steps.iter().filter_map(find_factor);
            let (first, first_product) = (factors.next().unwrap_or(0), find_adaptor(u16::MAX) as u32);
            let multiply = |index, factor| Ok(first_product + products.find_or_insert([index, factor])?);
            arc_indices.push(factors.try_fold(first, multiply)?)?;
        }
        // Snapshots depend on the budget, which has 8 more bytes per rule than are used.
        budget.charge(8 * rules.len() as u64)?;
        let rules = Buffer::collect(rules.iter().map(|&rule| Choice::from_rule(grammar, rule as usize)))?;
        let products = Buffer::collect(products.records().iter().map(|product| product.0))?.copy_into_budget(budget)?;
        Ok((Self { rules: rules.copy_into_budget(budget)?, adaptors, products }, arc_indices))
    }

    pub fn weight_count(&self) -> usize {
        1 + self.rules.len() + 2 * self.adaptors.len() + self.products.len()
    }

    pub fn compute_weights(&self, store: &Store, mode: ChartMode, weights: &mut [f64]) {
        let factor_count = self.weight_count() - self.products.len();
        weights[0] = 1.0;
        let (rules, adaptors) = weights[1..factor_count].split_at_mut(self.rules.len());
        rules.iter_mut().zip(self.rules.iter()).for_each(|(weight, choice)| *weight = choice.get_probability(store));
        for (pair, &category) in adaptors.as_chunks_mut().0.iter_mut().zip(self.adaptors.iter()) {
            let factors = get_adaptor_factors(store, category);
            *pair = [factors.new_table_probability, factors.normalizer];
        }
        if mode.is_tempered() {
            weights[..factor_count].iter_mut().for_each(|weight| *weight = mode.temper(*weight));
        }
        for (index, &[left, right]) in (factor_count..).zip(self.products.iter()) {
            weights[index] = weights[left as usize] * weights[right as usize];
        }
    }
}
