//! The random baseline (Lignos 2012): cuts each gap with the same probability.

use super::write_words;
use crate::error::Result;
use crate::learner::{Input, Learner, Outcome, Output, Setup};
use crate::util::memory::{Budget, Fallible};
use crate::util::random::{HASH_MULTIPLIER, Random};

pub struct RandomCuts {
    probability: f64,
    random: Random,
}

impl Learner for RandomCuts {
    type Scratch = ();

    fn create(setup: &mut Setup<'_>) -> Result<(Self, ())> {
        setup.reserve_max_length(0)?;
        let probability = *setup.config.boundary_probability.get_or_insert(0.5);
        Ok((Self { probability, random: Random::new(setup.config.seed.unwrap_or(0), 0) }, ()))
    }

    fn create_scratch(&self, _: &mut Budget) -> Fallible<()> {
        Ok(())
    }

    fn learn(&mut self, _: &mut (), input: Input<'_>, output: &mut Output<'_>) -> Result<Outcome> {
        write_words(input.units, output, |_| self.random.sample_bool(self.probability));
        Ok(Outcome::Learned)
    }

    fn decode(&self, _: &mut (), input: Input<'_>, output: &mut Output<'_>) -> Result<()> {
        // Decoding has no state to advance, so the phrase itself selects the draws.
        let mix = |hash: u64, rank: u16| {
            (hash ^ u64::from(rank)).wrapping_add(1).wrapping_mul(HASH_MULTIPLIER).rotate_left(26)
        };
        let seed = self.random.clone().sample_index(u32::MAX).into();
        let mut random = Random::new(seed, input.units.iter().map(|unit| unit.symbol).fold(0, mix));
        write_words(input.units, output, |_| random.sample_bool(self.probability));
        Ok(())
    }

    #[cfg(feature = "snapshot")]
    fn save(&self, writer: &mut crate::persist::Writer<'_>) {
        writer.write(&self.random);
    }

    #[cfg(feature = "snapshot")]
    fn load(&mut self, _: &mut (), _: &crate::Inventory, reader: &mut crate::persist::Reader<'_>) -> Result<()> {
        reader.read().map(|random| self.random = random)
    }
}
