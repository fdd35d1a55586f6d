//! The options and word lists that say which errors are reasonable.

use std::path::{Path, PathBuf};

use anyhow::Result;
use segue::eval::{self, Leniency, ReasonableScores};

use crate::text::{self, to_nfd};

/// The arguments that ask for reasonable errors to be counted.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Reasonable errors")]
pub struct LeniencyOptions {
    /// Add token scores that count reasonable errors as correct
    #[arg(long)]
    reasonable: bool,
    /// Prefixes (`re-`) and suffixes (`-ing`) that are reasonable, one a line; implies --reasonable
    #[arg(long, value_name = "FILE")]
    morphemes: Option<PathBuf>,
    /// Function words that may reasonably run together, one a line; implies --reasonable
    #[arg(long, value_name = "FILE")]
    function_words: Option<PathBuf>,
    /// How often an error must be made to count as reasonable
    #[arg(long, value_name = "N", default_value_t = Leniency::default().threshold)]
    reasonable_threshold: u64,
}

impl LeniencyOptions {
    /// The files that [`read`](Self::read) reads.
    pub fn files(&self) -> [Option<&Path>; 2] {
        [self.morphemes.as_deref(), self.function_words.as_deref()]
    }

    /// Reads the lists. `None` if reasonable errors were not requested.
    pub fn read(&self) -> Result<Option<LenientScorer>> {
        let is_requested = self.reasonable || self.files() != [None, None];
        let [morphemes, function_words] = self.files().map(|path| path.map_or(Ok(String::new()), text::read));
        let (morphemes, function_words) = (to_nfd(morphemes?), to_nfd(function_words?));
        Ok(is_requested.then_some(LenientScorer { morphemes, function_words, threshold: self.reasonable_threshold }))
    }
}

/// Scores tokens with the reasonable errors counted as correct.
#[derive(Clone, Debug)]
pub struct LenientScorer {
    morphemes: String,
    function_words: String,
    threshold: u64,
}

impl LenientScorer {
    /// Both texts must be in NFD: see [`to_nfd`].
    pub fn score<'t>(&self, gold: &'t str, output: &'t str) -> Result<ReasonableScores<'t>> {
        let leniency = Leniency {
            morphemes: &self.morphemes.split_whitespace().collect::<Vec<_>>(),
            function_words: &self.function_words.split_whitespace().collect::<Vec<_>>(),
            threshold: self.threshold,
        };
        Ok(eval::reasonable_errors(gold, output, &leniency)?)
    }
}
