//! Decayed MCMC (Pearl, Goldwater and Steyvers 2010), which resamples single boundaries, mostly recent ones.

use super::sites::{RANDOM_BOUNDARY_PROBABILITY, SiteMoves};
use super::{Chain, InferenceMethod, InferenceModel, MoveContext, Outcome, Scratch, State};
use crate::model::Text;
use crate::store::Store;
use crate::util::{Fallible, Random};

pub struct DecayedMcmc<M: InferenceModel> {
    pub moves: SiteMoves<M>,
    pub decay: f64,
}

impl<M: InferenceModel> InferenceMethod<M> for DecayedMcmc<M> {
    /// Seats a random path, runs the samples, and returns the resulting analysis.
    fn learn(&mut self, state: &mut State<M>, id: u64, text: Text<'_>, scratch: &mut Scratch<M>) -> Fallible<Outcome> {
        state.sample_confidences(text, scratch)?;
        let outcome = state.learn_in_chains(1, (id, text), scratch, |chain, work, _| {
            (self.moves.sample_random_path)(&chain.model, RANDOM_BOUNDARY_PROBABILITY, work)?;
            chain.model.write_path_cuts(&chain.store, work).map(|()| true)
        })?;
        if outcome == Outcome::Learned {
            // The utterance is learned, so a failure here only leaves samples pending.
            let _ = self.run_maintenance(state, state.options.max_immediate_steps, text.alphabet, scratch);
            if state.history.end() > state.history.first {
                state.chains[0].write_cuts(&state.history, state.history.end() - 1, &mut scratch.buffers.cuts)?;
            }
        }
        Ok(outcome)
    }

    /// Runs all pending samples. Consecutive samples in one utterance share the work of unpacking its analysis.
    fn run_steps(&mut self, chain: &mut Chain<M>, _: u32, context: &mut MoveContext<'_, M>) -> Fallible {
        let (history, end) = (context.history, context.history.get_start(context.history.end()));
        let start = history.get_start(history.get_oldest_index(&chain.store));
        let distances = PowerLaw::new((end - start) as u32, self.decay);
        if distances.max == 0 {
            chain.pending_steps = 0;
        }
        // The end of the newest utterance is at distance 1. Ends are sites too, as a symbol may be deleted there.
        let sample_site = |random: &mut Random| end + 1 - u64::from(distances.sample(random));
        let mut site = sample_site(&mut chain.random);
        while chain.pending_steps > 0 {
            let index = history.find_by_position(site - 1);
            let (span, mut pending_steps) =
                (history.get_start(index) + 1..=history.get_start(index + 1), chain.pending_steps);
            let mut sites = |store: &Store, random: &mut Random| {
                (pending_steps > 0 && span.contains(&site) && !store.is_journal_half_full()).then(|| {
                    pending_steps -= 1;
                    (core::mem::replace(&mut site, sample_site(random)) + 1 - span.start()) as usize
                })
            };
            (self.moves.resample)(chain, index, 1.0, &mut sites, context)?;
            if pending_steps == chain.pending_steps {
                // The utterance has no analysis, so the sample is skipped.
                (pending_steps, site) = (pending_steps - 1, sample_site(&mut chain.random));
            }
            chain.pending_steps = pending_steps;
        }
        Ok(())
    }
}

/// Samples k in `1..=max` with weight k^−`exponent`: an octave by its upper bound, then k within it by rejection.
struct PowerLaw {
    max: u32,
    exponent: f64,
    /// The cumulative upper bounds of the octaves' weights.
    bounds: heapless::Vec<f64, 32>,
    /// The acceptance probability of each small k, which avoids most calls of `pow`.
    acceptance_table: [f64; 64],
}

fn compute_acceptance(k: u32, exponent: f64) -> f64 {
    libm::pow(f64::from(k) / f64::from(1_u32 << k.ilog2()), -exponent)
}

impl PowerLaw {
    fn new(max: u32, exponent: f64) -> Self {
        let ratio = libm::pow(2.0, 1.0 - exponent);
        let bounds = (0..=max.max(1).ilog2()).scan((0.0, 1.0), |(sum, bound), _| {
            (*sum, *bound) = (*sum + *bound, *bound * ratio);
            Some(*sum)
        });
        let acceptance_table = core::array::from_fn(|k| compute_acceptance(k.max(1) as u32, exponent));
        Self { max, exponent, bounds: bounds.collect(), acceptance_table }
    }

    #[inline]
    fn sample(&self, random: &mut Random) -> u32 {
        loop {
            let threshold = random.sample_uniform() * self.bounds[self.bounds.len() - 1];
            let octave = self.bounds.iter().take_while(|&&bound| bound < threshold).count();
            let k = (1 << octave) + random.sample_index(1 << octave);
            let acceptance =
                self.acceptance_table.get(k as usize).copied().unwrap_or_else(|| compute_acceptance(k, self.exponent));
            if k <= self.max.max(1) && random.sample_bool(acceptance) {
                return k;
            }
        }
    }
}

#[test]
fn distances_follow_the_power_law() {
    for (max, exponent) in [(1, 1.5), (5, 0.0), (100, 1.5), (300, 0.5)] {
        let (law, mut random) = (PowerLaw::new(max, exponent), Random::new(1, 0));
        let mut frequencies = alloc::vec![0.0; max as usize + 1];
        (0..400_000).for_each(|_| frequencies[law.sample(&mut random) as usize] += 1.0 / 400_000.0);
        let weight = |k: u32| libm::pow(f64::from(k), -exponent);
        let total: f64 = (1..=max).map(weight).sum();
        let distance: f64 = (1..=max).map(|k| (frequencies[k as usize] - weight(k) / total).abs()).sum();
        assert!(distance < 0.03, "max {max}, exponent {exponent}: L1 distance {distance}");
    }
}
