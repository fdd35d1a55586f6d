//! When an option applies, and what its range is.

use super::values::{Learner, ModelKind};
use crate::error::{Error, Result, error};
use core::ops::RangeInclusive;

/// The choices that a valid config implies.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// `None` for a grammar of the user's.
    pub model: Option<ModelKind>,
    /// The inference method of a Bayesian model. It is `Dps` for the other models.
    pub learner: Learner,
    pub memory_limit: u64,
    pub has_deletion: bool,
    /// `delete-rates`, padded to the largest number of contexts.
    pub deletion_rates: Option<[f64; 6]>,
}

impl Settings {
    pub fn is_auto(&self) -> bool {
        self.model == Some(ModelKind::Auto)
    }

    pub fn is_markov(&self) -> bool {
        matches!(self.model, Some(ModelKind::Unigram | ModelKind::Bigram))
    }

    pub fn is_bayesian(&self) -> bool {
        self.is_markov() || matches!(self.model, None | Some(ModelKind::Grammar(_)))
    }

    /// It is a constant in a build without batch learners, which removes their code.
    pub fn is_batch(&self) -> bool {
        cfg!(feature = "research") && self.learner.is_batch()
    }

    pub fn get_default_sweeps(&self) -> u32 {
        if self.learner == Learner::Gibbs { 2000 } else { 200 }
    }
}

pub struct Rule {
    pub name: &'static str,
    /// `None` if the option's feature is off.
    pub scope: Option<&'static Scope>,
    pub bounds: Option<&'static Bounds>,
}

impl Rule {
    /// Checks an option that is set. `number` is its value, if that is numeric.
    pub fn check(&self, settings: &Settings, number: Option<f64>) -> Result<()> {
        let (name, Scope(users, applies)) = (self.name, self.scope.ok_or_else(|| make_missing_error(self.name))?);
        if let (Some(Bounds { range, text }), Some(number)) = (self.bounds, number)
            && !range.contains(&number)
        {
            let problem = if number.is_nan() { "is not a number" } else { "is out of range" };
            return Err(error!(Config, "{name} {problem}: it must be from {text}"));
        }
        if applies(settings) { Ok(()) } else { Err(error!(Config, "{name} applies only to {users}")) }
    }
}

pub fn make_missing_error(name: &str) -> Error {
    error!(Config, "this build has no {name}")
}

/// The models or learners that use an option, in words and as a test. Setting it for any other is an error.
pub struct Scope(&'static str, fn(&Settings) -> bool);

pub const ALL: Scope = Scope("every model", |_| true);
pub const AUTO: Scope = Scope("the auto model", Settings::is_auto);
pub const BAYESIAN: Scope = Scope("the unigram and bigram models and to grammars", Settings::is_bayesian);
pub const MARKOV: Scope = Scope("the unigram and bigram models", Settings::is_markov);
pub const BIGRAM: Scope = Scope("the bigram model", |settings| settings.model == Some(ModelKind::Bigram));
pub const GRAMMAR: Scope = Scope("grammars", |settings| settings.is_bayesian() && !settings.is_markov());
pub const GRAMMAR_FILE: Scope = Scope("a grammar file", |settings| settings.model.is_none());
pub const DELETION: Scope = Scope("a model that has delete set", |settings| settings.has_deletion);
pub const PARTICLES: Scope = Scope("the particle learner, with a named model", |settings| {
    settings.is_bayesian() && settings.learner == Learner::Particle
});
pub const REJUVENATION: Scope =
    Scope("dpm, dps, particle and auto", |settings| WINDOW.1(settings) && settings.learner != Learner::Dmcmc);
pub const WINDOW: Scope =
    Scope("streaming learners", |settings| settings.is_auto() || (settings.is_bayesian() && !BATCH.1(settings)));
pub const DMCMC: Scope = Scope("the dmcmc learner", |settings| settings.learner == Learner::Dmcmc);
pub const BATCH: Scope = Scope("the gibbs and blocked learners", |settings| settings.learner.is_batch());
pub const CHAINS: Scope = Scope("the gibbs, blocked and dps learners", |settings| {
    settings.is_bayesian() && matches!(settings.learner, Learner::Gibbs | Learner::Blocked | Learner::Dps)
});
pub const TP: Scope = Scope("the tp model", |settings| settings.model == Some(ModelKind::Tp));
pub const DIBS: Scope = Scope("the dibs model", |settings| settings.model == Some(ModelKind::Dibs));
pub const PUDDLE: Scope = Scope("the puddle model", |settings| settings.model == Some(ModelKind::Puddle));
pub const BOUNDARY_PRIOR: Scope =
    Scope("the dibs and random models", |settings| matches!(settings.model, Some(ModelKind::Dibs | ModelKind::Random)));

pub struct Bounds {
    pub range: RangeInclusive<f64>,
    /// The range as text, because formatting a float would add 20 KB to firmware.
    pub text: &'static str,
}

macro_rules! bounds {
    ($min:literal, $max:literal) => {
        Bounds { range: $min as f64..=$max as f64, text: concat!(stringify!($min), " to ", stringify!($max)) }
    };
}
pub(super) use bounds;

pub const PROBABILITY: Bounds = bounds!(0.000001, 0.999999);
pub const CONCENTRATION: Bounds = bounds!(0.000001, 1e12);
/// The range of a concentration in a grammar file or a snapshot.
pub const CONCENTRATIONS: RangeInclusive<f64> = CONCENTRATION.range;
