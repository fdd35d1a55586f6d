//! The options and parameters of the unigram and bigram models.

use super::ConfigurableModel;
use crate::config::{DeletionContext, Generator, ModelKind, Rate};
use crate::error::{Result, error};
use crate::inventory::Inventory;
use crate::learner::{Parameter, Setup};
use crate::model::markov::{BIGRAM_ALPHA, BIGRAM_ALPHA1, Deletion, Markov, UNIGRAM_ALPHA};
use crate::store::Store;
use crate::util::{Buffer, Fallible};

impl ConfigurableModel for Markov {
    fn create_models(setup: &mut Setup<'_>, chain_count: usize) -> Result<Buffer<Self>> {
        let deletion = if cfg!(feature = "research") { create_deletion(setup)? } else { None };
        let (config, is_bigram) = (&mut *setup.config, setup.settings.model == Some(ModelKind::Bigram));
        let joint_generator = config.generator == Some(Generator::Joint);
        let default_end = if is_bigram && !joint_generator { Rate::Fixed(0.5) } else { Rate::Learned };
        let model = Markov {
            alpha: *config.alpha.get_or_insert(if is_bigram { BIGRAM_ALPHA } else { UNIGRAM_ALPHA }),
            alpha1: is_bigram.then(|| *config.alpha1.get_or_insert(BIGRAM_ALPHA1)),
            stop: config.stop.get_or_insert(Rate::Learned).fixed(),
            end: config.end.get_or_insert(default_end).fixed(),
            joint_generator,
            needs_vowel: *config.constraint.get_or_insert(setup.inventory.knows_vowels()),
            deletion,
        };
        Ok(Buffer::collect(core::iter::repeat_n(model, chain_count))?)
    }

    #[cfg(feature = "research")]
    fn get_site_moves() -> Option<crate::inference::sites::SiteMoves<Self>> {
        Some(crate::inference::sites::SiteMoves::new())
    }

    fn list_parameters(&self, store: &Store, _: &Inventory, parameters: &mut Buffer<Parameter>) -> Fallible {
        let (alpha, alpha1) = self.get_concentrations(store);
        parameters.push(Parameter::new(["alpha"], alpha)?)?;
        if let Some(alpha1) = alpha1 {
            parameters.push(Parameter::new(["alpha1"], alpha1)?)?;
        }
        if let Some(deletion) = self.deletion() {
            for (context, &name) in deletion.context.names().iter().enumerate() {
                let rate = deletion.get_variable(context).get_probability(store, true);
                parameters.push(Parameter::new(["delete", name], rate)?)?;
            }
        }
        Ok(())
    }
}

fn create_deletion(Setup { config, settings, inventory, .. }: &mut Setup<'_>) -> Result<Option<Deletion>> {
    let Some(name) = &config.delete else { return Ok(None) };
    let symbol = inventory.add_speech(name)?;
    let entry = inventory.entry(symbol).filter(|entry| !entry.is_pause() && !inventory.is_vowel(symbol));
    let entry =
        entry.ok_or_else(|| error!(Config, "delete must name a symbol that is not a pause or a listed vowel"))?;
    let context = *config.delete_context.get_or_insert(DeletionContext::Uniform);
    Ok(Some(Deletion { symbol: entry.rank, context, rates: settings.deletion_rates }))
}
