//! From options to a segmenter, and giving it a corpus.
//!
//! ```
//! use segue::{Config, Segmenter};
//! use segue_cli::input::{Corpus, InputOptions};
//! use segue_cli::learning::{CorpusAdapter, name_symbols_first};
//! use segue_cli::output::{Style, write_words};
//!
//! let corpus = Corpus::from_text("example", "l uh k\nl uh k l uh k\n".into(), &InputOptions::default())?;
//! let mut segmenter = Segmenter::new(&Config::from_pairs([("learner", "dpm")])?)?;
//! name_symbols_first(&mut segmenter, &corpus)?;
//! let (mut adapter, mut text) = (CorpusAdapter::default(), Vec::new());
//! for entry in corpus.iter() {
//!     write_words(&mut text, &entry, adapter.push(&mut segmenter, &entry)?.words, &Style::default());
//! }
//! assert_eq!(text, b"luhk\nluhk luhk\n");
//! # Ok::<(), anyhow::Error>(())
//! ```

mod adapter;
mod settings;
mod training;

pub use adapter::{CorpusAdapter, name_symbols_first};
pub use settings::Settings;
pub use training::{InitialState, TrainingData};

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use segue::{Config, Segmenter};

use crate::interrupt;
use crate::output::write_atomically_with;
use crate::progress::Progress;

/// The first bytes of a snapshot.
pub const SNAPSHOT_SIGNATURE: &[u8] = b"SEGUE\0SN";

/// Writes a snapshot, without holding it in memory. A segmenter that knows no word replaces no file; one that
/// `has_learned` in this run is not asked.
pub fn save(path: &Path, segmenter: &Segmenter, has_learned: bool) -> Result<()> {
    if !has_learned && path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0) {
        let has_unswept_input = segmenter.statistics().utterances > 0 && segmenter.sweeps_left() > 0;
        ensure!(
            has_unswept_input || !segmenter.lexicon()?.is_empty(),
            "{} was not replaced, because nothing was learned; check the input, or delete the file",
            path.display()
        );
    }
    write_atomically_with(path, |file| {
        let (mut file, mut result) = (BufWriter::new(file), Ok(()));
        segmenter.save_with(&mut |bytes| {
            if result.is_ok() {
                result = file.write_all(bytes);
            }
        });
        result.and_then(|()| file.flush())
    })
}

/// Restores a snapshot from a file.
pub fn load(path: &Path) -> Result<Segmenter> {
    load_with(path, Segmenter::load)
}

/// Passes a saved file to `load`. Of another kind of file, which may be huge, it reads only enough to refuse it.
pub fn load_with<T>(path: &Path, load: fn(&[u8]) -> segue::Result<T>) -> Result<T> {
    const SIGNATURE: &[u8] = b"SEGUE\0";
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|mut file| {
        (&file).take(SIGNATURE.len() as u64).read_to_end(&mut bytes)?;
        if bytes == SIGNATURE { file.read_to_end(&mut bytes) } else { Ok(0) }
    });
    read.with_context(|| format!("cannot read {}", path.display()))?;
    load(&bytes).with_context(|| path.display().to_string())
}

/// Whether the learner has no answers until it has swept over all of its input.
pub fn is_batch(config: &Config) -> bool {
    config.is_batch()
}

/// The warnings about the utterances that had no parse, and those that were skipped.
pub fn format_warnings(unparsed: u64, skipped: u64) -> impl Iterator<Item = String> {
    let counts = [
        (unparsed, "had no parse in the grammar, and were left whole"),
        (skipped, "did not fit in the memory limit, and were answered but not learned; raise --memory-limit"),
    ];
    counts
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, cause)| format!("{count} of the utterances {cause}"))
}

/// Runs the sweeps that a batch learner has left, with a progress bar, and calls `after_each` with each one's number.
pub fn finish_sweeps(
    segmenter: &mut Segmenter,
    mut after_each: impl FnMut(u64, &mut Segmenter) -> Result<()>,
) -> Result<()> {
    let sweeps = segmenter.sweeps_left().into();
    let mut progress = Progress::new("sweeps", Some(sweeps));
    for sweep in 1..=sweeps {
        interrupt::check_signal()?;
        segmenter.sweep()?;
        after_each(sweep, segmenter)?;
        progress.set_position(sweep);
    }
    Ok(())
}
