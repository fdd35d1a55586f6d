//! Finds the words in unsegmented symbol streams, one utterance at a time, with no dictionary.
//!
//! Make a [`Segmenter`] from a [`Config`], name the symbols, and [`push`](Segmenter::push) utterances. Each push
//! answers at once, and learns.
//!
//! ```
//! let mut segmenter = segue::Segmenter::new(&segue::Config::default())?;
//! for line in ["l uh k", "dh ah d ao g", "l uh k ae t dh ah d ao g"] {
//!     let symbols = line.split(' ').map(|name| segmenter.symbol(name)).collect::<Result<Vec<_>, _>>()?;
//!     let answer = segmenter.push(&symbols)?;
//!     let spelled: usize = answer.words.iter().map(|word| word.span().len()).sum();
//!     assert_eq!(spelled, symbols.len());
//! }
//! # Ok::<(), segue::Error>(())
//! ```
//!
//! The crate needs `alloc` but not `std`. Without its default features it keeps the unigram and bigram models, DPM,
//! DPS and the particle filter.
//!
//! | Feature | Adds |
//! |---|---|
//! | `neural` | The default learner. Without `markov`, `grammar` or `research` it *replaces* the unigram and bigram models |
//! | `markov` | Keeps the unigram and bigram models beside `neural` |
//! | `grammar` | Adaptor grammars, `neural` and `markov` |
//! | `research` | Batch samplers, decayed MCMC, hyperparameter inference, deletion and posteriors |
//! | `snapshot` | Saving and loading |
//! | `identity` | Word ids that pronunciation variants share, confusion networks, and a word bigram model |
//! | `baselines` | The learners `tp`, `dibs`, `puddle` and `random` |
//! | `eval` | Scores against a gold standard |
//! | `morph` | Splitting words into morphs |
//! | `parallel` | Batch chains on all cores. It needs `std`, and is off by default |

#![no_std]
#![forbid(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic))]
// With the neural learner alone, the factory refers to no Bayesian model, and the linker drops them.
#![cfg_attr(all(feature = "neural", not(feature = "markov")), allow(dead_code, unused_imports))]

extern crate alloc;

#[cfg(feature = "research")]
pub mod bayes_factor;
pub mod config;
mod error;
#[cfg(feature = "eval")]
pub mod eval;
#[cfg(feature = "identity")]
pub mod identity;
mod inference;
mod inventory;
mod learner;
mod model;
#[cfg(feature = "morph")]
pub mod morph;
#[cfg(feature = "snapshot")]
mod persist;
mod segmenter;
mod store;
mod util;

pub use config::Config;
pub use error::{Error, ErrorKind, Result};
pub use inventory::{Inventory, MAX_SYMBOLS, Symbol, notation};
#[cfg(feature = "training")]
pub use learner::neural::training;
pub use learner::{Alternative, Hypothesis, Parameter, Posterior, Word};
pub use segmenter::{Committed, LexiconEntry, Segmentation, Segmenter, Statistics, Utterance, Workspace};

/// This release's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[cfg(all(doctest, feature = "neural", feature = "snapshot"))]
#[doc = include_str!("../docs/rust.md")]
struct RustGuide;
