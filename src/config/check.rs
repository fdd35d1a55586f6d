//! The one validation: ranges, options that do not fit together, and the choices that follow from others.

use super::rules::{AUTO, PROBABILITY, Rule, Settings};
use super::{Config, DeletionContext, Generator, Learner, ModelKind, RULES, Rate};
use crate::error::{Result, error};

impl Settings {
    pub fn new(config: &Config) -> Result<Self> {
        let has_learner = config.learner.is_some() || config.particles.is_some();
        let model = match (config.model, &config.grammar) {
            (Some(_), Some(_)) => return Err(error!(Config, "give a model or a grammar, not both")),
            (None, None) => Some(if has_learner { ModelKind::Unigram } else { ModelKind::Auto }),
            (model, _) => model,
        };
        let is_markov = matches!(model, Some(ModelKind::Unigram | ModelKind::Bigram));
        let learner = config.learner.unwrap_or(match config.particles {
            Some(_) => Learner::Particle,
            None if is_markov && config.rejuvenate.is_none() && config.chains.is_none() => Learner::Dpm,
            None => Learner::Dps,
        });
        let memory_limit =
            config.memory_limit.map_or(if learner.is_batch() { 64 << 30 } else { 1 << 30 }, |bytes| bytes.0);
        let mut settings =
            Self { model, learner, memory_limit, has_deletion: config.delete.is_some(), deletion_rates: None };
        for (rule, value) in RULES.iter().zip(config.get_values()) {
            value.map_or(Ok(()), |value| rule.check(&settings, value.to_number()))?;
        }
        if config.weights.is_some() {
            Rule { name: "weights", scope: Some(&AUTO), bounds: None }.check(&settings, None)?;
        }
        settings.check_combination(config)?;
        if let Some(rates) = config.delete_rates.as_deref().filter(|_| cfg!(feature = "research")) {
            let context = config.delete_context.unwrap_or(DeletionContext::Uniform);
            settings.deletion_rates = Some(parse_deletion_rates(rates, context)?);
        }
        Ok(settings)
    }

    /// The conditions on features are constants, so that firmware omits the checks that it cannot reach.
    fn check_combination(&self, config: &Config) -> Result<()> {
        let has_research = cfg!(feature = "research");
        let knows_vowels = config.vowels.is_some() || config.notation.is_some();
        let is_by_site = matches!(self.learner, Learner::Dmcmc | Learner::Gibbs);
        let is_joint = config.generator == Some(Generator::Joint);
        let sweeps = config.sweeps.unwrap_or(self.get_default_sweeps());
        let is_unknown_grammar = matches!(self.model, Some(ModelKind::Grammar(name)) if name.suffix().is_none());
        let has_context = config.delete_context.is_some_and(|context| context != DeletionContext::Uniform);
        let has_word_ids = config.word_ids == Some(true);
        let message = if !has_research && (is_by_site || self.learner.is_batch() || is_joint) {
            "this build has no batch learners, dmcmc or joint generator"
        } else if is_by_site && !self.is_markov() {
            "dmcmc and gibbs need the unigram or bigram model; blocked takes any"
        } else if cfg!(feature = "grammar") && is_unknown_grammar {
            "that grammar is not built in"
        } else if config.vowels.as_ref().is_some_and(|vowels| vowels.trim().is_empty()) {
            "vowels must list at least one symbol"
        } else if is_joint && matches!(config.stop, Some(Rate::Fixed(_))) {
            "generator=joint learns the stop probability, so stop cannot be a number"
        } else if config.constraint == Some(true) && !knows_vowels {
            "constraint needs the vowels, or a notation"
        } else if has_research && has_context && !knows_vowels {
            "delete-context needs the vowels, or a notation"
        } else if config.window.is_some() && config.forget_after.is_some() {
            "forget-after sets the window: give only one of them"
        } else if self.is_batch() && config.burn_in >= Some(sweeps) {
            "burn-in must be less than sweeps"
        } else if self.is_batch() && config.anneal > Some(config.burn_in.unwrap_or(sweeps / 2)) {
            "anneal must be at most the burn-in"
        } else if config.preallocate == Some(true) && config.memory_limit.is_none() {
            "preallocate needs a memory-limit"
        } else if has_word_ids && !cfg!(feature = "identity") {
            "this build has no word-ids"
        } else if has_word_ids && config.is_batch() {
            "word-ids needs a learner that answers on arrival"
        } else {
            return Ok(());
        };
        Err(error!(Config, "{message}"))
    }
}

fn parse_deletion_rates(list: &str, context: DeletionContext) -> Result<[f64; 6]> {
    let (mut items, count) = (list.split([' ', ',']).filter(|item| !item.is_empty()), context.names().len());
    let make_error =
        || error!(Config, "delete-rates must be {count} numbers from {} for a {context} context", PROBABILITY.text);
    let mut rates = [0.5; 6];
    for rate in &mut rates[..count] {
        let parsed = items.next().and_then(|item| item.parse().ok());
        *rate = parsed.filter(|rate| PROBABILITY.range.contains(rate)).ok_or_else(make_error)?;
    }
    items.next().map_or(Ok(rates), |_| Err(make_error()))
}
