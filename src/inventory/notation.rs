//! Conventions for symbol names: ARPAbet, the IPA, Kaldi's position marks and integer ids.

use super::alphabet::{CONSONANT, Class, EITHER, VOWEL};
use super::pauses::{classify_name, is_listed};
use crate::config::Notation;

/// With TIMIT's additions.
const ARPABET_VOWELS: &str = "aa ae ah ao aw ax ax-h axr ay eh el em en eng er ey ih ix iy ow oy uh uw ux";
const ARPABET_CONSONANTS: &str =
    "b bcl ch d dcl dh dx epi f g gcl h hh hv jh k kcl l m n ng nx p pcl q r s sh t tcl th v w wh y z zh";

/// The IPA's vowel letters, then every letter that NFC composes from one of them and combining marks.
const IPA_VOWELS: &str = "aeiouyæøœɶɑɒɐɛɜɞəɘɵɚɝɪʏɨʉɯʊɤʌɔᵻᵿıεω\
    àáâãäåèéêëìíîïòóôõöùúûüýÿāăąēĕėęěĩīĭįōŏőũūŭůűųŷơưǎǐǒǔǖǘǚǜǟǡǣǫǭǻǽǿȁȃȅȇȉȋȍȏȕȗȧȩȫȭȯȱȳḁḕḗḙḛḝḭḯṍṏṑṓṳṵṷṹṻẏẙ\
    ạảấầẩẫậắằẳẵặẹẻẽếềểễệỉịọỏốồổỗộớờởỡợụủứừửữựỳỵỷỹέώἐἑἒἓἔἕὠὡὢὣὤὥὦὧὲὼᾠᾡᾢᾣᾤᾥᾦᾧῲῳῴῶῷ";
/// The same for consonant letters.
const IPA_CONSONANTS: &str = "bcdfghjklmnpqrstvwxzðŋħβθχɓɕɖɗɟɠɡɢɣɥɦɧɫɬɭɮɰɱɲɳɴɸɹɺɻɽɾʀʁʂʃʄʈʋʍʎʐʑʒʔʕʘʙʛʜʝʟʡʢʣʤʥʦʧʨǀǁǂǃⱱł\
    çñćĉċčďĝğġģĥĵķĺļľńņňŕŗřśŝşšţťŵźżžǧǩǯǰǵǹȑȓșțȟḃḅḇḉḋḍḏḑḓḟḡḣḥḧḩḫḱḳḵḷḹḻḽḿṁṃṅṇṉṋṕṗṙṛṝṟṡṣṥṧṩṫṭṯṱṽṿẁẃẅẇẉẋẍẑẓẕẖẗẘ";

/// The parts of a word's spelling: the `names` of its symbols, with `_` between two that are all digits. Without
/// the separator, `1 12` and `11 2` would have one spelling. Single digits beside other names get none, because
/// notations such as Brent's use them as letters.
///
/// ```
/// use segue::notation::join_symbols;
///
/// assert_eq!(String::from_iter(join_symbols(["d", "ao1", "g"])), "dao1g");
/// assert_eq!(String::from_iter(join_symbols(["1", "12", "3"])), "1_12_3");
/// assert_eq!(String::from_iter(join_symbols(["1", "2"])), "1_2");
/// assert_eq!(String::from_iter(join_symbols(["g", "9", "9"])), "g99");
/// ```
pub fn join_symbols<'a>(names: impl IntoIterator<Item = &'a str, IntoIter: Clone>) -> impl Iterator<Item = &'a str> {
    let (names, mut previous) = (names.into_iter(), "");
    let is_all_integers = names.clone().all(is_integer);
    names.flat_map(move |name| {
        let previous = core::mem::replace(&mut previous, name);
        let needs_separator =
            is_integer(previous) && is_integer(name) && (is_all_integers || previous.len() + name.len() > 2);
        needs_separator.then_some("_").into_iter().chain([name])
    })
}

/// Whether `name` is all ASCII digits, as Kaldi's phone ids and discovered units are.
pub fn is_integer(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}

/// `phone` without Kaldi's word-position suffix (`_B`, `_I`, `_E` or `_S`), which would reveal the boundaries.
///
/// ```
/// assert_eq!(segue::notation::strip_position("AY1_E"), "AY1");
/// ```
pub fn strip_position(phone: &str) -> &str {
    match phone.as_bytes() {
        [_, .., b'_', b'B' | b'I' | b'E' | b'S'] => &phone[..phone.len() - 2],
        _ => phone,
    }
}

/// `name` without a final stress digit: one of 0, 1 and 2 that is not part of a longer number.
///
/// ```
/// assert_eq!(["AH0", "u10", "2"].map(segue::notation::strip_stress), ["AH", "u10", "2"]);
/// ```
pub fn strip_stress(name: &str) -> &str {
    match name.as_bytes() {
        [.., previous, b'0'..=b'2'] if !previous.is_ascii_digit() => &name[..name.len() - 1],
        _ => name,
    }
}

/// Whether `name` is an ARPAbet or TIMIT phone, in any letter case and with or without a stress digit.
pub fn is_arpabet(name: &str) -> bool {
    classify_arpabet(name).is_some()
}

/// Whether `name` is an ARPAbet or TIMIT vowel.
pub fn is_arpabet_vowel(name: &str) -> bool {
    classify_arpabet(name) == Some(VOWEL)
}

/// Whether `name` is a usual name for silence, noise or the CTC blank. A segmenter's
/// [inventory](crate::Inventory::is_pause) also considers its other names and the `pauses` option.
pub fn is_pause_name(name: &str) -> bool {
    classify_name(name).is_some()
}

/// Length, stress, tone and secondary articulation, and the marks that phonemizers add.
fn is_modifier(c: char) -> bool {
    matches!(c, '\u{2B0}'..='\u{36F}' | '\u{1D2C}'..='\u{1D6A}' | '\u{1D9B}'..='\u{1DFF}' | '\u{2070}'..='\u{207F}')
        || matches!(c, '²' | '³' | '¹' | ':' | '^' | '-' | '\'' | '"' | '.')
        || c.is_ascii_digit()
}

fn is_in(letters: &str, c: char) -> bool {
    letters.chars().any(|letter| letter == c)
}

fn classify_arpabet(name: &str) -> Option<Class> {
    let is_vowel = is_listed(ARPABET_VOWELS, strip_stress(name));
    if is_vowel { Some(VOWEL) } else { is_listed(ARPABET_CONSONANTS, name).then_some(CONSONANT) }
}

fn classify_ipa(name: &str) -> Option<Class> {
    let (mut vowel_count, mut consonant_count) = (0, 0);
    for c in name.chars() {
        if is_in(IPA_VOWELS, c) {
            vowel_count += 1;
        } else if is_in(IPA_CONSONANTS, c) {
            consonant_count += 1;
        } else if !is_modifier(c) {
            return None;
        }
    }
    let is_syllabic = name.contains(['\u{329}', '\u{30D}']);
    let is_glide = vowel_count == 1 && name.contains(['\u{32F}']);
    match (vowel_count, consonant_count) {
        // A tone or stress mark on its own can occur anywhere, but a digit or a full stop is another notation's.
        (0, 0) => (!name.is_ascii()).then_some(EITHER),
        _ if (vowel_count > 0 && !is_glide) || is_syllabic => Some(VOWEL),
        _ => Some(CONSONANT),
    }
}

impl Notation {
    /// The class of `name`, or `None` if it is not of this notation.
    pub(crate) fn class_of(self, name: &str) -> Option<Class> {
        match self {
            Self::Arpabet => classify_arpabet(name),
            Self::Ipa => classify_ipa(name),
        }
    }
}

/// Whether `name` has a consonant letter directly before a vowel letter, as a syllable or a word does. Phone names
/// do not: diphthongs start with a glide (`ju`), Mandarin finals with their vowel (`iang`), and palatals end in `y`.
pub(super) fn has_onset(name: &str) -> bool {
    let letters = name.chars().filter(|&c| !is_modifier(c)).map(|c| c.to_ascii_lowercase());
    let is_onset = |(first, second)| {
        !matches!(first, 'j' | 'w') && second != 'y' && is_in(IPA_CONSONANTS, first) && is_in(IPA_VOWELS, second)
    };
    // A syllable with a tone number has one vowel group; a numbered unit such as `cluster7` has more.
    let ends_vowel_group = |(first, second)| is_in(IPA_VOWELS, first) && is_in(IPA_CONSONANTS, second);
    let mut after_first_group =
        letters.clone().zip(letters.clone().skip(1)).skip_while(|&pair| !ends_vowel_group(pair));
    let is_numbered_unit = name.ends_with(|c: char| c.is_ascii_digit()) && after_first_group.any(is_onset);
    !name.starts_with(['<', '[', '{', '(']) && !is_numbered_unit && letters.clone().zip(letters.skip(1)).any(is_onset)
}
