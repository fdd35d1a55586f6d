//! One module a subcommand.

pub mod eval;
pub mod experiment;
pub mod explain;
pub mod lexicon;
pub mod morph;
pub mod prep;
pub mod segment;
pub mod stats;
pub mod suggest;
pub mod syllabify;

use std::path::Path;

use anyhow::Result;

use crate::notes::{print_note, warn};
use crate::output::write_atomically;

/// Finds the words in unsegmented symbol streams
#[derive(clap::Parser)]
// Only the subcommand that runs has its arguments built, which shortens start-up. So the comment on a variant is its
// line in the list, and the comment on its struct opens its own help.
#[command(name = "segue", version, defer = true)]
#[allow(clippy::large_enum_variant, reason = "there is one, for the life of the process")]
pub enum Command {
    /// Find the words in utterances, learning as they come
    Segment(segment::Segment),
    /// Turn gold into input without boundaries, and into plain gold
    Prep(prep::Prep),
    /// Score a segmentation against gold
    Eval(eval::Eval),
    /// Count the utterances, words, syllables and phones of gold
    Stats(stats::Stats),
    /// Add syllable separators to gold
    Syllabify(syllabify::Syllabify),
    /// Split the words of a list into morphs
    Morph(morph::Morph),
    /// Learn from gold without its boundaries, over several seeds, and report the scores
    Experiment(experiment::Experiment),
    /// Rank the lines that would teach the learner most if they were annotated
    Suggest(suggest::Suggest),
    /// List the words that a snapshot has learned
    Lexicon(lexicon::Lexicon),
    /// Show the posterior over an utterance's segmentations, or the Bayes factor between two
    Explain(explain::Explain),
}

impl Command {
    /// Does the subcommand's work.
    pub fn run(self) -> Result<()> {
        match self {
            Self::Segment(command) => command.run(),
            Self::Prep(command) => command.run(),
            Self::Eval(command) => command.run(),
            Self::Stats(command) => command.run(),
            Self::Syllabify(command) => command.run(),
            Self::Morph(command) => command.run(),
            Self::Experiment(command) => command.run(),
            Self::Suggest(command) => command.run(),
            Self::Lexicon(command) => command.run(),
            Self::Explain(command) => command.run(),
        }
    }
}

/// Writes a whole result to a file, or to standard output for `None`.
pub fn write_output(path: Option<&Path>, text: &str) -> Result<()> {
    write_atomically(path.unwrap_or(Path::new("-")), text.as_bytes())
}

/// For a command that reads no word ids. They stay under a memory limit, because they change the learner's share of it.
fn disable_word_ids(mut config: segue::Config, start: &crate::learning::InitialState) -> segue::Config {
    if start.load.is_none() && config.memory_limit.is_none() {
        config.word_ids.get_or_insert(false);
    }
    config
}

/// How the lines of a gold or segmented text start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum LineFormat {
    /// One utterance a line
    Text,
    /// Kaldi's `text`: an id, then the utterance
    Kaldi,
}
