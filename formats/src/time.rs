//! Times of symbols and words in a recording.

use std::fmt;

use anyhow::{Result, bail};

use crate::text::format_excerpt;

/// A time or a duration, in nanoseconds, so that sums are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub u64);

impl Time {
    /// One second.
    pub const SECOND: u64 = 1_000_000_000;
    /// About 126 years: enough for clock times, and a sum of two cannot overflow.
    const MAX_SECONDS: f64 = 4e9;

    /// Parses seconds. `field_name` names the value in the error.
    pub fn parse(field_name: &str, text: &str) -> Result<Self> {
        match text.parse::<f64>() {
            Ok(seconds) if (0.0..=Self::MAX_SECONDS).contains(&seconds) => {
                Ok(Self((seconds * Self::SECOND as f64).round() as u64))
            }
            _ => bail!(
                "the {field_name} \"{}\" is not a number of seconds from 0 to 4e9, such as 1.25",
                format_excerpt(text)
            ),
        }
    }

    /// Parses a whole number of ticks. `ticks_per_second` must divide [`SECOND`](Self::SECOND).
    pub fn parse_ticks(field_name: &str, text: &str, ticks_per_second: u64) -> Result<Self> {
        match text.parse::<u64>() {
            Ok(ticks) if ticks / ticks_per_second < Self::MAX_SECONDS as u64 => {
                Ok(Self(ticks * (Self::SECOND / ticks_per_second)))
            }
            _ => bail!(
                "the {field_name} \"{}\" is not a whole number of units of 1/{ticks_per_second} s; for seconds, pass \
                 --input-format audacity",
                format_excerpt(text)
            ),
        }
    }

    /// In seconds.
    pub fn seconds(self) -> f64 {
        self.0 as f64 / Self::SECOND as f64
    }

    /// The time since an earlier one, or zero.
    pub fn since(self, earlier: Self) -> Self {
        Self(self.0.saturating_sub(earlier.0))
    }
}

/// Seconds, with two decimals or as many more as it takes.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut fraction, mut digits) = (self.0 % Self::SECOND, 9);
        while digits > 2 && fraction % 10 == 0 {
            (fraction, digits) = (fraction / 10, digits - 1);
        }
        write!(f, "{}.{fraction:0digits$}", self.0 / Self::SECOND)
    }
}

/// When a symbol or a word was spoken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interval {
    /// Its start.
    pub start: Time,
    /// Its end, which is not before its start.
    pub end: Time,
}

impl Interval {
    /// Whether a silence long enough to be a word boundary, 0.2 s, comes between this and the next.
    pub fn pause_before(&self, next: &Self) -> bool {
        next.start.since(self.end).0 >= Time::SECOND / 5
    }
}
