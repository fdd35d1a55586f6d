//! The options and parameters of the adaptor grammars.

use super::ConfigurableModel;
use crate::config::ModelKind;
use crate::error::Result;
use crate::inventory::Inventory;
use crate::learner::{Parameter, Setup};
use crate::model::grammar::rules::{Adaptor, Item};
use crate::model::grammar::{Grammar, builtin, parse};
use crate::store::Store;
use crate::util::{Buffer, Fallible};

impl ConfigurableModel for Grammar {
    fn create_models(setup: &mut Setup<'_>, chain_count: usize) -> Result<Buffer<Self>> {
        let (Setup { config, settings, inventory, budget, .. }, mut models) = (setup, Buffer::default());
        let (discount, concentration) = (*config.discount.get_or_insert(0.5), *config.alpha.get_or_insert(500.0));
        let (adaptor, text) = (Adaptor { discount, concentration }, config.grammar.as_deref().unwrap_or_default());
        models.reserve_exact(chain_count)?;
        for _ in 0..chain_count {
            let mut rules = match settings.model {
                Some(ModelKind::Grammar(name)) => builtin::create_rules(name, adaptor)?,
                _ => parse::parse_rules(text, config.category.as_deref(), adaptor, inventory)?,
            };
            rules.categories.iter_mut().for_each(|category| category.is_fixed |= config.fixed_rules == Some(true));
            models.push(Grammar::compile(rules, budget)?)?;
        }
        // A grammar file lists its terminals.
        inventory.is_closed |= settings.model.is_none();
        Ok(models)
    }

    fn list_parameters(&self, store: &Store, inventory: &Inventory, parameters: &mut Buffer<Parameter>) -> Fallible {
        for (name, concentration, discount) in self.iter_adaptors(store) {
            parameters.push(Parameter::new(["concentration", name], concentration)?)?;
            parameters.push(Parameter::new(["discount", name], discount)?)?;
        }
        let rules = &self.rules;
        for (index, rule) in rules.rules.iter().enumerate() {
            let children = rules.children(rule).iter().map(|&item| match item {
                Item::Category(category) => rules.names.get(u32::from(category)),
                Item::Terminal(rank) => inventory.name(inventory.ranked()[usize::from(rank)]).unwrap_or_default(),
            });
            let name = [rules.names.get(rule.parent), "-->"].into_iter().chain(children);
            parameters.push(Parameter::new(name, self.get_rule_probability(store, index))?)?;
        }
        Ok(())
    }
}

#[cfg(feature = "morph")]
impl super::Bayesian<Grammar> {
    pub fn visit_yields(&self, visit: &mut crate::model::grammar::export::YieldVisitor<'_>) -> Fallible {
        let chain = &self.state.chains[0];
        chain.model.visit_yields(&chain.store, visit)
    }
}
