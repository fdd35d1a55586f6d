//! The names that recognizers give to silence, noise and the CTC blank.

use super::alphabet::Class;

/// The class of a known boundary that is in no word. It has no bit of the alphabet's classes.
pub const PAUSE: Class = 0;
/// The class of a symbol that is skipped without being a boundary, because it also occurs inside words.
pub const BLANK: Class = 16;

/// Kaldi, MFA, HTK, Julius, TIMIT and PocketSphinx.
const PAUSE_NAMES: &str = "spn nsn h# !sil !enter !exit sent-start sent-end silb sil_b sil_i sil_e sil_s spn_b spn_i \
    spn_e spn_s nsn_b nsn_i nsn_e nsn_s <s> </s> <sos> <eos> <bos> <sos/eos> sil sp pau lau sile silence noise laughter \
    garbage brth";
/// Those of [`PAUSE_NAMES`] that can also be a syllable or a word.
const AMBIGUOUS_NAMES: &str = "sil sp pau lau sile silb silence noise laughter garbage epi";
const BRACKETED_PAUSE_NAMES: &str = "sil silence sp spn nsn pau pause noise spoken_noise spoken-noise vocalized-noise \
    vocalized_noise vocnoise laughter laugh lau breath cough smack music ns lg br cg ls sl";
const BRACKETED_BLANK_NAMES: &str = "blk blank b pad eps epsilon ctc_blank";

/// Whether the space-separated `list` has `name`, in any letter case.
pub fn is_listed(list: &str, name: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|item| item.eq_ignore_ascii_case(name.as_bytes()))
}

/// [`PAUSE`] or [`BLANK`], if `name` is a usual name for one.
pub fn classify_name(name: &str) -> Option<Class> {
    let is_bracketed =
        matches!(name.as_bytes(), [b'<', .., b'>'] | [b'[', .., b']'] | [b'{', .., b'}'] | [b'(', .., b')']);
    let is_label_in = |list| is_bracketed && is_listed(list, &name[1..name.len() - 1]);
    // TIMIT's epenthetic silence lies between a fricative and a sonorant, also within a word.
    if is_label_in(BRACKETED_BLANK_NAMES) || name.eq_ignore_ascii_case("epi") {
        return Some(BLANK);
    }
    let is_filler = name.len() > 2 && name.starts_with('+') && name.ends_with('+');
    (is_filler || is_listed(PAUSE_NAMES, name) || is_label_in(BRACKETED_PAUSE_NAMES)).then_some(PAUSE)
}

pub fn is_ambiguous(name: &str) -> bool {
    is_listed(AMBIGUOUS_NAMES, name)
}
