//! The list of learners. It is the only place where a feature selects one.
//!
//! Dispatch is over an enum, not a trait object: a `Box` cannot be allocated fallibly, and a vtable would keep the
//! linker from dropping the operations that firmware does not call.

use super::{Learner, Setup};
use crate::config::{ModelKind, Settings};
use crate::error::{Error, Result, error};
use crate::inventory::Policy;
use crate::util::{Budget, Fallible};

/// `$d` is a dollar sign, for the metavariables of the macro that this one defines.
macro_rules! register_learners {
    ($d:tt $($(#[$condition:meta])* $variant:ident($learner:ty) = $name:literal for $model:pat,)+) => {
        #[allow(clippy::large_enum_variant)]
        pub enum AnyLearner {
            $($(#[$condition])* $variant($learner),)+
        }

        #[allow(clippy::large_enum_variant)]
        pub enum AnyScratch {
            $($(#[$condition])* $variant(<$learner as Learner>::Scratch),)+
        }

        #[allow(unreachable_patterns)]
        impl AnyLearner {
            pub fn get_inventory_policy(settings: &Settings) -> Result<Policy> {
                match settings.model {
                    $($(#[$condition])* $model => Ok(<$learner>::get_inventory_policy(settings)),)+
                    _ => Err(make_missing_error()),
                }
            }

            pub fn create(setup: &mut Setup<'_>) -> Result<(Self, AnyScratch)> {
                match setup.settings.model {
                    $($(#[$condition])* $model => <$learner>::create(setup)
                        .map(|(learner, scratch)| (Self::$variant(learner), AnyScratch::$variant(scratch))),)+
                    _ => Err(make_missing_error()),
                }
            }

            pub fn create_scratch(&self, budget: &mut Budget) -> Fallible<AnyScratch> {
                match self {
                    $($(#[$condition])* Self::$variant(learner) => learner.create_scratch(budget).map(AnyScratch::$variant),)+
                }
            }

            /// The name that identifies its payload in a snapshot.
            #[cfg(feature = "snapshot")]
            pub fn name(&self) -> &'static str {
                match self {
                    $($(#[$condition])* Self::$variant(_) => $name,)+
                }
            }
        }

        /// Evaluates `body` with the learner of whichever type, and optionally with its scratch. With a scratch,
        /// `body` must be a `Result`.
        macro_rules! with_any_learner {
            ($d any:expr, |$d learner:ident| $d body:expr) => {
                match $d any {
                    $($(#[$condition])* $crate::learner::AnyLearner::$variant($d learner) => $d body,)+
                }
            };
            ($d any:expr, $d any_scratch:expr, |$d learner:ident, $d scratch:ident| $d body:expr) => {
                match ($d any, $d any_scratch) {
                    $($(#[$condition])* (
                        $crate::learner::AnyLearner::$variant($d learner),
                        $crate::learner::AnyScratch::$variant($d scratch),
                    ) => $d body,)+
                    #[allow(unreachable_patterns)]
                    _ => Err($crate::error::error!(Input, "the workspace was created for another type of learner")),
                }
            };
        }
        pub(crate) use with_any_learner as with_learner;
    };
}

// Each line: the variant, the type, its name in snapshots, and the values of `model` that select it. `None` is a
// grammar file.
register_learners! { $
    #[cfg(any(feature = "markov", not(feature = "neural")))]
    Markov(super::bayesian::Bayesian<crate::model::markov::Markov>) = "markov" for Some(ModelKind::Unigram | ModelKind::Bigram),
    #[cfg(feature = "grammar")]
    Grammar(super::bayesian::Bayesian<crate::model::grammar::Grammar>) = "grammar" for None | Some(ModelKind::Grammar(_)),
    #[cfg(feature = "neural")]
    Neural(super::neural::Neural) = "neural" for Some(ModelKind::Auto),
    #[cfg(feature = "baselines")]
    Tp(super::baselines::Transitional) = "tp" for Some(ModelKind::Tp),
    #[cfg(feature = "baselines")]
    Dibs(super::baselines::Dibs) = "dibs" for Some(ModelKind::Dibs),
    #[cfg(feature = "baselines")]
    Puddle(super::baselines::Puddle) = "puddle" for Some(ModelKind::Puddle),
    #[cfg(feature = "baselines")]
    Random(super::baselines::RandomCuts) = "random" for Some(ModelKind::Random),
}

fn make_missing_error() -> Error {
    error!(Config, "this build does not include that model: choose another, or enable the model's feature")
}
