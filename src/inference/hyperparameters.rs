//! Inference of concentrations and discounts, by slice sampling (Neal 2003) or by their posterior modes.

use crate::config::Inference;
use crate::inventory::Alphabet;
use crate::model::statistics::{Factor, SufficientStatistics};
use crate::store::Store;
use crate::util::{Fallible, Random};
use libm::{exp, log};

/// The shape and rate, which are equal, of the Gamma prior on a concentration (Börschinger 2014): in the Markov models,
/// and in a grammar. The prior on a discount is uniform.
const GAMMA_PRIOR_PARAMETERS: [f64; 2] = [0.001, 0.01];
const LOG_CONCENTRATION_RANGE: (f64, f64) = (-9.0, 16.0);
const DISCOUNT_RANGE: (f64, f64) = (0.0, 0.999);

type LogDensity<'a> = &'a dyn Fn(f64) -> f64;

/// An update takes time linear in the state, so a stream gets 16 of them each time its length doubles.
pub fn is_update_due(utterance_count: u64) -> bool {
    utterance_count >= 8 && utterance_count.trailing_zeros() >= utterance_count.ilog2().saturating_sub(4).min(16)
}

/// Updates every concentration and discount once, unless `inference` is `None`.
pub fn infer_hyperparameters(
    model: &impl SufficientStatistics,
    store: &mut Store,
    alphabet: &Alphabet,
    inference: Inference,
    random: &mut Random,
) -> Fallible {
    if cfg!(not(feature = "research")) || inference == Inference::None {
        return Ok(());
    }
    // Two for each of a grammar's at most 64 adaptors.
    let mut updates = heapless::Vec::<(u32, f64), 128>::new();
    let mut update = |current: f64, range: (f64, f64), log_density: LogDensity<'_>| match inference {
        Inference::Map => find_mode(range, log_density),
        _ => sample_slice(current.clamp(range.0, range.1), range, log_density, random),
    };
    model.visit_factors(store, alphabet, &mut |factor| {
        let Factor::Seating(franchise) = factor else { return };
        let (concentration, discount) = franchise.get_hyperparameters(store);
        let prior = GAMMA_PRIOR_PARAMETERS[usize::from(franchise.discount_counter.is_some())];
        // The density of the concentration's logarithm, which includes the Jacobian.
        let log_density = |ln: f64| franchise.compute_log_probability(exp(ln), discount) + prior * (ln - exp(ln));
        let concentration = exp(update(log(concentration), LOG_CONCENTRATION_RANGE, &log_density));
        updates.extend([(franchise.concentration_counter, concentration)]);
        let log_density = |discount| franchise.compute_log_probability(concentration, discount);
        let counter = franchise.discount_counter;
        updates.extend(counter.map(|counter| (counter, update(discount, DISCOUNT_RANGE, &log_density))));
    });
    updates.into_iter().try_for_each(|(counter, value)| store.set_f64(counter, value))
}

/// Slice sampling that shrinks the whole range towards `current`.
fn sample_slice(current: f64, range: (f64, f64), log_density: LogDensity<'_>, random: &mut Random) -> f64 {
    let (mut low, mut high) = range;
    let level = log_density(current) + log(random.sample_uniform());
    for _ in 0..100 {
        let candidate = low + (high - low) * random.sample_uniform();
        if log_density(candidate) >= level {
            return candidate;
        }
        *(if candidate < current { &mut low } else { &mut high }) = candidate;
    }
    current
}

/// Ternary search for the mode of a unimodal density.
fn find_mode((mut low, mut high): (f64, f64), log_density: LogDensity<'_>) -> f64 {
    for _ in 0..32 {
        let third = (high - low) / 3.0;
        if log_density(low + third) < log_density(high - third) { low += third } else { high -= third }
    }
    (low + high) / 2.0
}
