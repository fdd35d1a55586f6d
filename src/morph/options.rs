//! The settings of a splitter. Rust, C, Python and the command line all use these names and this validation.

use crate::error::{Error, Result, error};
use core::fmt;
use core::str::FromStr;

/// A training method.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// A committee of adaptor grammars of prefixes, stems and suffixes.
    #[default]
    Auto,
    /// PROMODES, estimated from a segmentation at the peaks of successor variety.
    Promodes1,
    /// PROMODES, estimated by EM from a random start.
    Promodes2,
    /// A majority vote at each gap among five runs of [`Promodes2`](Self::Promodes2).
    PromodesCommittee,
}

impl Method {
    /// Every method.
    pub const ALL: &[Self] = &[Self::Auto, Self::Promodes1, Self::Promodes2, Self::PromodesCommittee];

    /// Its name in [`Options::set`] and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Promodes1 => "promodes-1",
            Self::Promodes2 => "promodes-2",
            Self::PromodesCommittee => "promodes-committee",
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|method| method.name() == name).ok_or_else(|| {
            error!(Config, "method must be auto, promodes-1, promodes-2 or promodes-committee, not \"{name:.40}\"")
        })
    }
}

/// How a [`Splitter`](super::Splitter) is trained.
///
/// ```
/// use segue::morph::{Method, Options};
///
/// let mut options = Options::default();
/// options.set("method", "promodes-2")?;
/// assert_eq!(options.method, Method::Promodes2);
/// assert!(options.set("threshold", "1.5").is_err());
/// # Ok::<(), segue::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The training method.
    pub method: Method,
    /// The seed of every random choice.
    pub seed: u64,
    /// A gap is cut if its score is above this, from 0 to 1. By default it is calibrated on the labelled words, and
    /// without any it is the method's own.
    pub threshold: Option<f32>,
}

impl Options {
    /// Sets `method`, `seed` or `threshold` from text.
    ///
    /// # Errors
    /// `Config` if `name` is unknown, or `value` is invalid.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let make_error = |expected| error!(Config, "{name} must be {expected}, not \"{value:.40}\"");
        match name {
            "method" => self.method = value.parse()?,
            "seed" => self.seed = value.trim().parse().map_err(|_| make_error("a whole number, 0 or more"))?,
            "threshold" => {
                self.threshold = Some(check_threshold(value.trim().parse().map_err(|_| make_error("a number"))?)?)
            }
            _ => return Err(error!(Config, "unknown option \"{name:.40}\": expected method, seed or threshold")),
        }
        Ok(())
    }
}

pub fn check_threshold(threshold: f32) -> Result<f32> {
    match (0.0..=1.0).contains(&threshold) {
        true => Ok(threshold),
        false => Err(error!(Config, "threshold must be from 0 to 1, not {threshold}")),
    }
}
