//! Creates a segmenter: resolves the settings, and charges its own parts to the memory limit before the learner's.

use super::identities::Identities;
use super::input::Limits;
use super::live::{Live, RESERVED_BOUNDARIES};
use super::{Segmenter, Statistics, Workspace};
use crate::config::{Bytes, Config, Settings};
use crate::error::{ErrorKind, Result, error};
use crate::inventory::{Inventory, MAX_SYMBOLS};
use crate::learner::{AnyLearner, Learner, Setup, with_learner};
use crate::util::Budget;

/// Upper bounds, on any platform, for the segmenter itself and for its saved settings without their texts.
const SEGMENTER_BYTES: u64 = 2560;
const SETTINGS_BYTES: u64 = 512;
/// Keeps every position within a `u32`.
const MAX_UTTERANCE_LENGTH: usize = 1 << 30;

impl Segmenter {
    /// A segmenter that knows no words.
    ///
    /// # Errors
    ///
    /// [`Config`](ErrorKind::Config) for an invalid option or a model that is not in this build,
    /// [`Grammar`](ErrorKind::Grammar) for an invalid grammar, [`MemoryLimit`](ErrorKind::MemoryLimit) if the limit is
    /// too low for the settings, and [`OutOfMemory`](ErrorKind::OutOfMemory).
    pub fn new(config: &Config) -> Result<Self> {
        Self::create(config, config.try_clone()?)
    }

    /// `explicit` has the options that the host set. `resolved` has those too, and any defaults that a snapshot recorded.
    pub(super) fn create(explicit: &Config, resolved: Config) -> Result<Self> {
        let settings = Settings::new(&resolved)?;
        Self::assemble(explicit, resolved, settings).map_err(|error| match error.kind() {
            ErrorKind::MemoryLimit => {
                error!(MemoryLimit, "a memory limit of {} bytes is too low for these settings", settings.memory_limit)
            }
            _ => error,
        })
    }

    fn assemble(explicit: &Config, mut config: Config, settings: Settings) -> Result<Self> {
        let (policy, preallocate) = (AnyLearner::get_inventory_policy(&settings)?, config.preallocate == Some(true));
        let mut budget = Budget::new(settings.memory_limit, preallocate);
        budget.charge(SEGMENTER_BYTES)?;
        // Each learner inserts the defaults of its own options.
        (config.model, config.memory_limit) = (settings.model, Some(Bytes(settings.memory_limit)));
        config.seed.get_or_insert(0);
        let default_capacity = (settings.memory_limit / 4096).clamp(96, MAX_SYMBOLS as u64) as u32;
        let capacity = *config.max_symbols.get_or_insert(default_capacity);
        let mut inventory = Inventory::new(&config, policy, capacity as usize, &mut budget)?;
        // Every build pays for the saved settings, so that features do not change what a limit holds.
        let Config { grammar, category, symbols, vowels, pauses, delete, delete_rates, .. } = &config;
        let texts = [grammar, category, symbols, vowels, pauses, delete, delete_rates].into_iter().flatten();
        budget.charge(SETTINGS_BYTES + texts.map(|text| text.len() as u64).sum::<u64>())?;

        let identity_budget = Identities::split_budget(&mut config, settings, &mut budget)?;
        let mut setup =
            Setup { config: &mut config, settings, inventory: &mut inventory, budget: &mut budget, max_length: None };
        let (learner, scratch) = AnyLearner::create(&mut setup)?;
        let max_length = setup.reserve_max_length(0)?;
        let properties = with_learner!(&learner, |learner| learner.get_properties());
        let is_unlimited = properties.is_streaming && explicit.max_utterance.is_none();
        // `reserve_max_length` has charged for these buffers.
        let reserved = &mut Budget::new(u64::MAX, budget.preallocates());
        let mut workspace = Workspace::new(scratch, max_length, reserved)?;
        workspace.answer.has_confidence = properties.has_confidence;
        let (symbols, boundaries) = (reserved.buffer(max_length)?, reserved.buffer(RESERVED_BOUNDARIES)?);
        Ok(Self {
            identities: Identities::new(identity_budget, &mut workspace, max_length)?,
            workspace,
            live: Live { symbols, boundaries, ..Live::default() },
            limits: Limits {
                input: max_length,
                phrase: if is_unlimited { MAX_UTTERANCE_LENGTH } else { max_length },
                utterance: if preallocate { max_length } else { MAX_UTTERANCE_LENGTH },
            },
            is_streaming: properties.is_streaming,
            is_live_frozen: false,
            deleted_symbol: config.delete.as_deref().and_then(|name| inventory.find(name)),
            statistics: Statistics::default(),
            #[cfg(feature = "snapshot")]
            saved_settings: super::snapshot::encode_settings(explicit, &config)?,
            inventory,
            learner,
        })
    }
}
