//! The types of options, and their spellings.

use crate::util::{AllocError, Fallible};
use alloc::string::String;
use core::fmt::{self, Display};

/// An error describes the valid values of the type, or is `None` if an allocation failed.
pub type Parsed<T> = Result<T, Option<&'static str>>;

pub trait Value {
    fn parse(text: &str) -> Parsed<Self>
    where
        Self: Sized;

    /// The value that an option's range applies to.
    fn to_number(&self) -> Option<f64> {
        None
    }
}

/// A field of a config. Going through this trait keeps the code for each option small.
impl Value for bool {
    fn parse(text: &str) -> Parsed<Self> {
        text.trim().parse().or(Err(Some("true or false")))
    }
}

impl Value for u64 {
    fn parse(text: &str) -> Parsed<Self> {
        text.trim().parse().or(Err(Some("a whole number, 0 or more")))
    }
}

impl Value for u32 {
    fn parse(text: &str) -> Parsed<Self> {
        let number = u64::parse(text).ok().and_then(|number| number.try_into().ok());
        number.ok_or(Some("a whole number from 0 to 4294967295"))
    }

    fn to_number(&self) -> Option<f64> {
        Some((*self).into())
    }
}

/// The smallest build does without `str::parse`, whose tables take 14 KB.
fn parse_number(text: &str) -> Option<f64> {
    let is_smallest = cfg!(not(any(feature = "grammar", feature = "research", feature = "snapshot")));
    if is_smallest { parse_short_number(text) } else { text.parse().ok() }
}

/// Reads a number of few digits as `str::parse` does. It uses integers, because software `f64` arithmetic takes 1.3 KB.
fn parse_short_number(text: &str) -> Option<f64> {
    let (mut digits, mut decimals, mut chars) = (None, None, text.chars());
    for c in chars.by_ref().take_while(|c| !matches!(c, 'e' | 'E')) {
        match (c, &mut decimals) {
            ('.', None) => decimals = Some(0u32),
            (_, decimals) => {
                digits = Some(digits.unwrap_or(0) * 10 + u64::from(c.to_digit(10)?)).filter(|&value| value < 1 << 53);
                digits?;
                decimals.iter_mut().for_each(|decimals| *decimals += 1);
            }
        }
    }
    let exponent: i32 =
        if text.ends_with(['e', 'E']) || !chars.as_str().is_empty() { chars.as_str().parse().ok()? } else { 0 };
    let power = exponent.checked_sub_unsigned(decimals.unwrap_or(0)).filter(|power| power.unsigned_abs() <= 22)?;
    // The value is `mantissa` times 2 to the `shift`, so only the conversion to `f64` rounds.
    let (mut mantissa, mut shift, power_of_five) = (digits?, power, 5u64.pow(power.unsigned_abs()));
    if mantissa == 0 {
        return Some(0.0);
    } else if power >= 0 {
        mantissa = mantissa.checked_mul(power_of_five)?;
    } else {
        let mut remainder = mantissa % power_of_five;
        mantissa /= power_of_five;
        while mantissa < 1 << 62 {
            let bit = u64::from(2 * remainder >= power_of_five);
            (mantissa, remainder, shift) = (2 * mantissa + bit, 2 * remainder - bit * power_of_five, shift - 1);
        }
        mantissa |= u64::from(remainder != 0);
    }
    Some(f64::from_bits((mantissa as f64).to_bits().wrapping_add_signed(i64::from(shift) << 52)))
}

impl Value for f64 {
    fn parse(text: &str) -> Parsed<Self> {
        parse_number(text.trim()).ok_or(Some("a number"))
    }

    fn to_number(&self) -> Option<f64> {
        Some(*self)
    }
}

pub fn copy_text(text: Option<&str>) -> Fallible<Option<String>> {
    let (Some(text), mut copy) = (text, String::new()) else { return Ok(None) };
    copy.try_reserve_exact(text.len()).map_err(|_| AllocError::Allocation)?;
    copy.push_str(text);
    Ok(Some(copy))
}

impl Value for String {
    fn parse(text: &str) -> Parsed<Self> {
        copy_text(Some(text)).ok().flatten().ok_or(None)
    }
}

macro_rules! named {
    ($(#[$doc:meta])+ $kind:ident { $($(#[$variant_doc:meta])+ $variant:ident = $name:literal,)+ }) => {
        $(#[$doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $kind {
            $($(#[$variant_doc])+ $variant,)+
        }

        impl Value for $kind {
            fn parse(text: &str) -> Parsed<Self> {
                match text {
                    $($name => Ok(Self::$variant),)+
                    _ => Err(Some(concat!("one of", $(" ", $name),+))),
                }
            }
        }

        impl Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $name,)+
                })
            }
        }
    };
}

named! {
    /// The distribution over new words in the unigram and bigram models.
    Generator {
        /// Each symbol has a prior weight of 1, and the stop probability is learned separately (Börschinger 2014).
        Separate = "separate",
        /// dpseg's: the symbols, the word end and the bigram model's utterance end share a prior weight of 1.
        Joint = "joint",
    }
}

named! {
    /// An inference method.
    Learner {
        /// Learns the best segmentation of each utterance (Pearl, Goldwater and Steyvers 2010).
        Dpm = "dpm",
        /// Learns a sampled segmentation of each utterance.
        Dps = "dps",
        /// The particle filter of Börschinger and Johnson (2011, 2012).
        Particle = "particle",
        /// Decayed MCMC: resamples boundaries after each utterance, mostly recent ones.
        Dmcmc = "dmcmc",
        /// The batch sampler of Goldwater, Griffiths and Johnson (2009), one boundary at a time.
        Gibbs = "gibbs",
        /// The batch sampler over whole utterances.
        Blocked = "blocked",
    }
}

named! {
    /// A phonetic notation.
    Notation {
        /// The International Phonetic Alphabet.
        Ipa = "ipa",
        /// ARPAbet, in either case, with or without stress digits.
        Arpabet = "arpabet",
    }
}

named! {
    /// What is done about concentrations and discounts.
    Inference {
        /// They stay as they were set.
        None = "none",
        /// They are drawn from their posterior by slice sampling.
        Sample = "sample",
        /// They are set to their most probable values.
        Map = "map",
    }
}

named! {
    /// What the rate of a word-final deletion depends on.
    DeletionContext {
        /// Nothing.
        Uniform = "uniform",
        /// Whether a consonant, a vowel or the end of the utterance follows.
        Right = "right",
        /// That, and whether a consonant or a vowel comes before.
        LeftRight = "left-right",
    }
}

named! {
    /// How TP measures the dependency of two consecutive symbols.
    Dependency {
        /// P(second | first).
        Forward = "ftp",
        /// P(first | second).
        Backward = "btp",
        /// Pointwise mutual information.
        MutualInformation = "mi",
    }
}

named! {
    /// Where TP cuts.
    Threshold {
        /// Where the dependency is below those of both adjacent gaps.
        Relative = "relative",
        /// Where it is at most the mean over all bigram types.
        Absolute = "absolute",
    }
}

named! {
    /// What DiBS estimates the probability of a boundary from.
    DibsType {
        /// The boundaries in each diphone.
        Gold = "gold",
        /// The symbols at the edges of utterances.
        Phrasal = "phrasal",
        /// The symbols at the edges of distinct words.
        Lexical = "lexical",
    }
}

impl Learner {
    /// Whether it needs all of its input before it answers.
    pub fn is_batch(self) -> bool {
        matches!(self, Self::Gibbs | Self::Blocked)
    }
}

impl DeletionContext {
    /// The names of its contexts, in the order that rates are given in.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Self::Uniform => &["_"],
            Self::Right => &["_C", "_V", "_$"],
            Self::LeftRight => &["C_C", "C_V", "C_$", "V_C", "V_V", "V_$"],
        }
    }
}

/// A probability that is given or learned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rate {
    /// Learned, under a uniform prior.
    Learned,
    /// Given.
    Fixed(f64),
}

impl Rate {
    pub(crate) fn fixed(self) -> Option<f64> {
        if let Self::Fixed(rate) = self { Some(rate) } else { None }
    }
}

impl Value for Rate {
    fn parse(text: &str) -> Parsed<Self> {
        match text.trim() {
            "learned" => Ok(Self::Learned),
            rate => parse_number(rate).map(Self::Fixed).ok_or(Some("a probability, or learned")),
        }
    }

    fn to_number(&self) -> Option<f64> {
        self.fixed()
    }
}

impl Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Learned => f.write_str("learned"),
            Self::Fixed(rate) => rate.fmt(f),
        }
    }
}

/// An amount of memory. As text it may end in K, M or G, for powers of 1024.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes(pub u64);

impl Value for Bytes {
    fn parse(text: &str) -> Parsed<Self> {
        let text = text.trim();
        let (digits, unit) =
            text.split_at(text.bytes().position(|byte| byte.is_ascii_alphabetic()).unwrap_or(text.len()));
        let (power, suffix) = match unit.as_bytes() {
            [b'K' | b'k', suffix @ ..] => (1, suffix),
            [b'M' | b'm', suffix @ ..] => (2, suffix),
            [b'G' | b'g', suffix @ ..] => (3, suffix),
            suffix => (0, suffix),
        };
        let count =
            u64::parse(digits).ok().filter(|_| matches!(suffix, [] | [b'i' | b'B' | b'b'] | [b'i', b'B' | b'b']));
        let bytes = count.and_then(|count| count.checked_mul(1 << (10 * power)));
        bytes.map(Self).ok_or(Some("a whole size such as 65536, 256K, 64M or 2G"))
    }
}

impl Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A built-in model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelKind {
    /// The default: a small network over the statistics of the stream. It needs no settings.
    Auto,
    /// Words are independent (Goldwater, Griffiths and Johnson 2009).
    Unigram,
    /// Each word depends on the one before.
    Bigram,
    /// A built-in adaptor grammar.
    Grammar(Collocations),
    /// Transitional probabilities (Saffran, Aslin and Newport 1996). It answers only after all of its input.
    Tp,
    /// Diphone-based segmentation (Daland and Pierrehumbert 2011), which learns from segmented utterances.
    Dibs,
    /// PUDDLE (Monaghan and Christiansen 2010).
    Puddle,
    /// Random boundaries.
    Random,
}

/// A built-in adaptor grammar (Johnson and Goldwater 2009; Börschinger and Johnson 2014).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Collocations {
    /// Levels of collocations above the word, from 0 to 3.
    pub levels: u8,
    /// What a word is made of.
    pub words: WordShape,
}

/// What the words of a built-in grammar are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordShape {
    /// Any symbols.
    Any,
    /// One to four syllables.
    Syllables {
        /// Onsets and codas at the word's edges have distributions of their own.
        phonotactics: bool,
        /// Syllables are stressed or not: by a final `1` in the vowel's name, or a `*` after it.
        stress: bool,
        /// A word has at most one stress.
        unique_stress: bool,
    },
}

const SHAPES: [(&str, WordShape); 7] = [
    ("", WordShape::Any),
    ("-syll", WordShape::Syllables { phonotactics: true, stress: false, unique_stress: false }),
    ("-nophon", WordShape::Syllables { phonotactics: false, stress: false, unique_stress: false }),
    ("-syll-stress", WordShape::Syllables { phonotactics: true, stress: true, unique_stress: false }),
    ("-nophon-stress", WordShape::Syllables { phonotactics: false, stress: true, unique_stress: false }),
    ("-syll-stress-usc", WordShape::Syllables { phonotactics: true, stress: true, unique_stress: true }),
    ("-nophon-stress-usc", WordShape::Syllables { phonotactics: false, stress: true, unique_stress: true }),
];

impl Collocations {
    fn parse(text: &str) -> Option<Self> {
        let (levels, suffix) = text.strip_prefix("colloc")?.split_at_checked(1)?;
        let words = SHAPES.iter().find(|shape| shape.0 == suffix)?.1;
        Some(Self { levels: levels.parse().ok()?, words }).filter(|grammar| grammar.suffix().is_some())
    }

    /// `None` for a combination that is not built in.
    pub(super) fn suffix(self) -> Option<&'static str> {
        SHAPES.iter().find(|shape| shape.1 == self.words && self.levels <= 3).map(|shape| shape.0)
    }
}

const MODELS: &[(&str, ModelKind)] = &[
    ("auto", ModelKind::Auto),
    ("unigram", ModelKind::Unigram),
    ("bigram", ModelKind::Bigram),
    ("tp", ModelKind::Tp),
    ("dibs", ModelKind::Dibs),
    ("puddle", ModelKind::Puddle),
    ("random", ModelKind::Random),
];

impl Value for ModelKind {
    fn parse(text: &str) -> Parsed<Self> {
        const CHOICES: &str = "auto, unigram, bigram, tp, dibs, puddle, random, or colloc0 to colloc3 with an optional \
                               -syll, -nophon, -syll-stress[-usc] or -nophon-stress[-usc]";
        let model = MODELS.iter().find(|model| model.0 == text).map(|model| model.1);
        model.or_else(|| Collocations::parse(text).map(Self::Grammar)).ok_or(Some(CHOICES))
    }
}

impl Display for ModelKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Grammar(grammar) => write!(f, "colloc{}{}", grammar.levels, grammar.suffix().unwrap_or("-?")),
            _ => f.write_str(MODELS.iter().find(|model| model.1 == *self).map_or("?", |model| model.0)),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn short_numbers_read_as_in_other_builds() {
        for text in ["0", "20", "0.1", ".5", "3.", "0.000001", "1e12", "2.5E-3", "0.999999999999999"] {
            assert_eq!(super::parse_short_number(text), text.parse().ok(), "{text}");
        }
        for text in ["", ".", "e1", "1e", "1.2.3", "-1", "NaN", "1e23", "1e-2147483648", "9007199254740993"] {
            assert_eq!(super::parse_short_number(text), None, "{text}");
        }
    }
}
