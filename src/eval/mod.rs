//! Scores a segmented text against a gold standard.
//!
//! Both texts have one utterance a line, with words separated by white space. Blank lines are skipped. Apart from
//! their spaces the texts must be the same, byte for byte; a [`Mismatch`] names the line where they are not. A space may
//! also replace the `_` that joins two integer symbols, so `1_12 3` matches `1 12_3`.
//!
//! [`score`] and [`adjusted_rand_index`] report a failed allocation as an error. The other text scores abort.
//!
//! ```
//! let scores = segue::eval::score("the dog\nlook here\n", "the dog\nlookhere\n")?;
//! assert_eq!(scores.token.recall(), Some(0.5));
//! assert_eq!(scores.boundary_noedge.precision(), Some(1.0));
//! # Ok::<(), segue::eval::Mismatch>(())
//! ```

mod align;
mod analyses;
mod frequency;
mod identity;
mod pairs;
mod rand_index;
mod reasonable;
mod scores;
mod summary;

pub use align::Mismatch;
pub use analyses::{AnalysedWord, Analyses, score_morphs};
pub use frequency::{FrequencyBand, by_frequency};
pub use identity::score_identities;
pub use pairs::{PairScores, score_pairs};
pub use rand_index::adjusted_rand_index;
pub use reasonable::{Leniency, Reason, ReasonableError, ReasonableScores, reasonable_errors};
pub use scores::{Counts, Figure, Scores, score};
pub use summary::{Confusion, Outcome, Summary, summarise};

use alloc::vec::Vec;

/// Sorts by descending count, then by key, so that no result depends on a hash.
fn sort_by_count<K: Ord>(counts: impl IntoIterator<Item = (K, u64)>) -> Vec<(K, u64)> {
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    counts
}
