//! The inference methods. Each implements [`InferenceMethod`] once, for any model.
//!
//! Learning an utterance has two phases. The first segments and seats it, atomically. The second, *maintenance*, evicts
//! old entries and resamples earlier utterances. If an allocation fails there, the work stays pending until the next
//! call. So a failure changes no result, except that decayed MCMC and the batch samplers continue with other samples.

#![cfg_attr(not(all(feature = "research", feature = "snapshot")), allow(dead_code, unused_imports))]

pub mod batch;
mod chain;
pub mod decayed;
mod eviction;
mod history;
mod hyperparameters;
mod method;
pub mod particles;
pub mod sequential;
pub mod sites;
mod state;
mod votes;

pub use chain::{Chain, InferenceModel, MoveContext, Scratch};
pub use history::History;
pub use method::{ChainVisitor, Cleanup, InferenceMethod};
pub use state::{InferenceOptions, Outcome, State};
pub use votes::VoteTable;

#[allow(clippy::large_enum_variant, reason = "a box could not be allocated fallibly")]
pub enum AnyMethod<M: InferenceModel> {
    SingleChain(sequential::SingleChain),
    Committee(sequential::Committee<M>),
    Particles(particles::ParticleFilter),
    #[cfg(feature = "research")]
    Decayed(decayed::DecayedMcmc<M>),
    #[cfg(feature = "research")]
    Batch(batch::BatchSampler<M>),
}

/// Evaluates `body` with the method of whichever type. A vtable would keep operations that firmware never calls.
macro_rules! with_method {
    ($any:expr, |$method:ident| $body:expr) => {
        match $any {
            $crate::inference::AnyMethod::SingleChain($method) => $body,
            $crate::inference::AnyMethod::Committee($method) => $body,
            $crate::inference::AnyMethod::Particles($method) => $body,
            #[cfg(feature = "research")]
            $crate::inference::AnyMethod::Decayed($method) => $body,
            #[cfg(feature = "research")]
            $crate::inference::AnyMethod::Batch($method) => $body,
        }
    };
}
pub(crate) use with_method;
