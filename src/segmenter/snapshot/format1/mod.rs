//! Imports snapshots of format 1, which release 0.1 wrote. They hold only the options that were set, so the defaults
//! of that release are constants here.

#[cfg(feature = "neural")]
mod committee;

use super::{load_inventory, load_statistics};
use crate::config::{Config, Learner, ModelKind};
use crate::error::Result;
use crate::inventory::{EITHER, PAUSE};
#[cfg(feature = "neural")]
use crate::learner::{AnyLearner, AnyScratch};
use crate::persist::Reader;
use crate::segmenter::Segmenter;
use alloc::string::String;

pub fn import_snapshot(reader: &mut Reader<'_>) -> Result<Segmenter> {
    let (mut options, mut explicit) = (Reader { bytes: reader.read()?, version: 1 }, Config::default());
    for _ in 0..options.read_count()? {
        explicit.set(options.read()?, options.read()?)?;
    }
    let mut segmenter = Segmenter::create(&explicit, resolve_defaults(&explicit)?)?;
    load_inventory(&mut segmenter.inventory, &explicit, reader, |inventory, reader| {
        let name = reader.read()?;
        // The rank's saved class overrides this one, so a name that this release cannot classify is no error.
        Ok((name, if is_pause(name, &explicit) { PAUSE } else { inventory.classify_speech(name).unwrap_or(EITHER) }))
    })?;
    segmenter.statistics = load_statistics(reader)?;
    segmenter.load_fed_symbols(reader)?;
    #[cfg(feature = "neural")]
    if let (AnyLearner::Neural(learner), AnyScratch::Neural(scratch)) =
        (&mut segmenter.learner, &mut segmenter.workspace.scratch)
    {
        committee::import_committee((learner, scratch), (&explicit, &segmenter.inventory), reader)?;
        return Ok(segmenter);
    }
    segmenter.load_learner(reader)?;
    Ok(segmenter)
}

fn is_pause(name: &str, config: &Config) -> bool {
    let is_listed =
        |list: &Option<String>| list.iter().flat_map(|list| list.split_whitespace()).any(|item| item == name);
    let is_filler = name.len() > 2 && name.starts_with('+') && name.ends_with('+');
    is_listed(&config.pauses) || (!is_listed(&config.vowels) && (is_filler || matches!(name, "SIL" | "SPN" | "NSN")))
}

/// `explicit`, with the defaults of release 0.1. `max-symbols` and `max-utterance` follow from `memory-limit` by rules
/// that format 2 shares.
fn resolve_defaults(explicit: &Config) -> Result<Config> {
    let mut config = explicit.try_clone()?;
    if config.grammar.is_none() {
        let names_learner = config.learner.is_some() || config.particles.is_some();
        config.model.get_or_insert(if names_learner { ModelKind::Unigram } else { ModelKind::Auto });
    }
    let (is_unigram, is_bigram) = (config.model == Some(ModelKind::Unigram), config.model == Some(ModelKind::Bigram));
    let (is_markov, is_auto) = (is_unigram || is_bigram, config.model == Some(ModelKind::Auto));
    let learner = config.learner.unwrap_or(match config.particles {
        Some(_) => Learner::Particle,
        None if is_markov && config.rejuvenate.is_none() && config.chains.is_none() => Learner::Dpm,
        None => Learner::Dps,
    });
    let (is_grammar, has_window) = (!is_markov && !is_auto, !learner.is_batch() && config.forget_after.is_none());
    let defaults = [
        (true, "seed", "0"),
        (true, "memory-limit", if learner.is_batch() { "64G" } else { "1G" }),
        (has_window, "window", if is_auto { "1000" } else { "0" }),
        (is_unigram, "alpha", "20"),
        (is_bigram, "alpha", "3000"),
        (is_bigram, "alpha1", "100"),
        (is_markov, "stop", "learned"),
        (is_markov, "end", if is_bigram { "0.5" } else { "learned" }),
        (is_grammar, "alpha", "500"),
        (is_grammar, "discount", "0.5"),
        (is_grammar && learner == Learner::Dps && config.learner.is_none(), "rejuvenate", "8"),
        (is_grammar && learner == Learner::Blocked, "infer", "sample"),
        (learner == Learner::Particle, "particles", "100"),
        (learner == Learner::Particle, "resample-below", "1"),
        (learner == Learner::Dmcmc, "samples", "20000"),
        (learner == Learner::Dmcmc, "decay", "1.5"),
        (learner.is_batch(), "sweeps", if learner == Learner::Gibbs { "2000" } else { "200" }),
    ];
    for (applies, name, value) in defaults {
        if applies && explicit.entries().all(|entry| entry.0 != name) {
            config.set(name, value)?;
        }
    }
    if !is_auto {
        config.learner = Some(learner);
    }
    Ok(config)
}
