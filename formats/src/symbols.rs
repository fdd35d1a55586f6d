//! Splits a line of text into symbols and known word boundaries.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// The languages that eSpeak NG can switch to. A closed list, because `(` and `)` are phones in some ASCII notations.
const LANGUAGE_CODES: &str = "af am an ar as az ba be bg bn bpy bs ca chr cmn cs cv cy da de el en eo es et eu fa fi \
    fo fr ga gd gn grc gu hak haw he hi hr ht hu hy ia id io is it ja jbo ka kk kl kn ko kok ku ky la lb lfn lt ltg lv \
    mi mk ml mr ms mt my nb nci ne nl nog om or pa pap pl pt qu quc ro ru sd shn si sk sl smj sq sr sv sw ta te th ti \
    tk tn tr tt ug uk ur uz vi yue zh";
const MAX_FLAG_BYTES: usize = 32;

/// One item of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'t> {
    /// A symbol's name. It is not empty and has no white space.
    Symbol(&'t str),
    /// A known word boundary. It may repeat, and may stand at either end of the line.
    Boundary,
    /// A phonemizer's language-switch flag, such as `(en)`. It is a known boundary, to be reported and never learned.
    LanguageFlag(&'t str),
}

/// The rule that splits text into symbols. Text must be in NFC.
///
/// ```
/// use segue_formats::symbols::Tokenizer;
/// let line = Tokenizer::with_inventory("ng rr tj a i k", "").split_line("ngarri tjangka");
/// assert_eq!(line.symbols, ["ng", "a", "rr", "i", "tj", "a", "ng", "k", "a"]);
/// assert_eq!(line.boundaries, [4]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Tokenizer {
    is_unspaced: bool,
    /// The inventory in NFC, sorted. The flag marks a name that matches only a whole field.
    inventory: Vec<(Box<str>, bool)>,
}

/// The result of [`Tokenizer::split_line`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SplitLine<'t> {
    /// The symbols' names.
    pub symbols: Vec<&'t str>,
    /// The indices of the symbols that have a known boundary before them: increasing, and never 0.
    pub boundaries: Vec<u32>,
    /// The language-switch flags that were removed.
    pub language_flags: Vec<&'t str>,
}

impl Tokenizer {
    /// If `is_unspaced`, each [character](split_characters) is a symbol and white space is a known boundary. Otherwise
    /// white space separates the symbols.
    pub fn new(is_unspaced: bool) -> Self {
        Self { is_unspaced, inventory: Vec::new() }
    }

    /// Splits unspaced text into the listed `symbols` and `pauses`, longest match first. Both lists are separated by
    /// white space. Text that matches neither is split into characters.
    pub fn with_inventory(symbols: &str, pauses: &str) -> Self {
        let [symbols, pauses] = [symbols, pauses].map(|names| names.nfc().collect::<String>());
        // Otherwise the pause `sil` would be cut out of `silk`.
        let is_word_like = |name: &str| name.chars().all(char::is_alphabetic) && split_characters(name).count() > 1;
        let mut inventory: Vec<(Box<str>, bool)> =
            (pauses.split_whitespace().map(|name| (name.into(), is_word_like(name))))
                .chain(symbols.split_whitespace().map(|name| (Box::from(name), false)))
                .collect();
        inventory.sort_by(|left, right| left.0.cmp(&right.0));
        inventory.dedup_by(|later, earlier| later.0 == earlier.0);
        Self { is_unspaced: true, inventory }
    }

    /// Whether white space is a known boundary and not the separator of symbols.
    pub fn is_unspaced(&self) -> bool {
        self.is_unspaced
    }

    /// Whether a line's symbols are exactly its bytes (unspaced) or its fields (spaced), provided that each of those has
    /// been a symbol before, and that no bytes form a [flag](Self::has_language_flag). Callers use it to skip
    /// [`visit_tokens`](Self::visit_tokens).
    #[inline]
    pub fn is_context_free(&self) -> bool {
        self.inventory.is_empty()
    }

    /// Whether `text` has a language-switch flag.
    pub fn has_language_flag(&self, text: &str) -> bool {
        memchr::memchr_iter(b'(', text.as_bytes()).any(|index| self.match_language_flag(&text[index..]).is_some())
    }

    /// Splits one line.
    pub fn split_line<'t>(&self, text: &'t str) -> SplitLine<'t> {
        let (mut line, mut is_boundary_pending) = (SplitLine::default(), false);
        self.visit_tokens(text, |token| match token {
            Token::Symbol(name) => {
                if std::mem::take(&mut is_boundary_pending) && !line.symbols.is_empty() {
                    line.boundaries.push(line.symbols.len() as u32);
                }
                line.symbols.push(name);
            }
            Token::Boundary => is_boundary_pending = true,
            Token::LanguageFlag(flag) => {
                is_boundary_pending = true;
                line.language_flags.push(flag);
            }
        });
        line
    }

    /// Calls `visit` with each token of a line, in order.
    pub fn visit_tokens<'t>(&self, text: &'t str, mut visit: impl FnMut(Token<'t>)) {
        for field in text.split_whitespace() {
            let (mut start, mut characters) = (0, field.char_indices());
            while let Some((index, character)) = characters.next() {
                let (length, token) = match character {
                    '(' if let Some(flag) = self.match_language_flag(&field[index..]) => {
                        characters.nth(flag.len() - 2);
                        (flag.len(), Some(Token::LanguageFlag(flag)))
                    }
                    _ if character.is_ascii() => continue,
                    _ if is_word_break(character) => (character.len_utf8(), Some(Token::Boundary)),
                    _ if is_layout_control(character) => (character.len_utf8(), None),
                    _ => continue,
                };
                self.visit_symbols(&field[start..index], &mut visit);
                token.into_iter().for_each(&mut visit);
                start = index + length;
            }
            self.visit_symbols(&field[start..], &mut visit);
            if self.is_unspaced {
                visit(Token::Boundary);
            }
        }
    }

    fn visit_symbols<'t>(&self, field: &'t str, visit: &mut impl FnMut(Token<'t>)) {
        let mut rest = field;
        while !rest.is_empty() {
            let length = match self.is_unspaced {
                true => self.match_longest(rest, rest.len() == field.len()).unwrap_or_else(|| measure_character(rest)),
                false => rest.len(),
            };
            visit(Token::Symbol(&rest[..length]));
            rest = &rest[length..];
        }
    }

    /// The byte length of the longest listed symbol that starts `text` and strands no unlisted mark or modifier.
    fn match_longest(&self, text: &str, is_field_start: bool) -> Option<usize> {
        let is_character_end = |length: usize| {
            let mut ends = split_characters(text).scan(0, |end, character| {
                *end += character.len();
                Some(*end)
            });
            ends.find(|&end| end >= length) == Some(length)
        };
        let is_usable = |&(length, is_whole_field): &(usize, bool)| match is_whole_field {
            true => is_field_start && length == text.len(),
            false => self.match_prefixes(&text[length..]).next().is_some() || is_character_end(length),
        };
        self.match_prefixes(text).filter(is_usable).last().map(|(length, _)| length)
    }

    /// The byte length and the whole-field flag of each listed symbol that is a prefix of `text`, shortest first.
    fn match_prefixes(&self, text: &str) -> impl Iterator<Item = (usize, bool)> {
        let narrow = |candidates: &mut &[(Box<str>, bool)], (index, byte): (usize, u8)| {
            let start = candidates.partition_point(|entry| entry.0.as_bytes().get(index) < Some(&byte));
            let end = candidates.partition_point(|entry| entry.0.as_bytes().get(index) <= Some(&byte));
            *candidates = &candidates[start..end];
            candidates.first().map(|entry| (entry.0.len() == index + 1).then_some((index + 1, entry.1)))
        };
        text.bytes().enumerate().scan(&self.inventory[..], narrow).flatten()
    }

    /// The flag, such as `(en)` or `(en-us)`, that starts `text`. An inventory that lists it or `(` turns this off.
    fn match_language_flag<'t>(&self, text: &'t str) -> Option<&'t str> {
        let is_tag_byte = |byte: &u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
        let length = text.bytes().skip(1).take(MAX_FLAG_BYTES).take_while(is_tag_byte).count();
        let language = text[1..=length].split('-').next()?;
        let is_flag = text[1 + length..].starts_with(')')
            && LANGUAGE_CODES.split(' ').any(|code| code == language)
            && self.match_prefixes(text).next().is_none();
        is_flag.then(|| &text[..length + 2])
    }
}

/// The warning for `count` removed language-switch flags, of which `first_flag` is the first.
pub fn describe_language_flags(first_flag: &str, count: u64) -> String {
    format!(
        "removed {count} language-switch flag(s) such as {first_flag}; each is read as a word boundary, and the phones \
         after it may be from another language"
    )
}

/// The zero-width space and the invisible separator, which mark word breaks in Thai, Khmer, Lao and Burmese text.
fn is_word_break(character: char) -> bool {
    matches!(character, '\u{200B}' | '\u{2063}')
}

/// The soft hyphen, the word joiners and the bidirectional controls: neither symbols nor boundaries.
fn is_layout_control(character: char) -> bool {
    matches!(character, '\u{AD}' | '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'
        | '\u{2066}'..='\u{2069}' | '\u{FEFF}')
}

/// The text with a space for each invisible word break and language-switch flag, and without layout controls. Plain
/// gold in this form has the characters that the learner receives.
pub fn remove_non_symbols(text: &str) -> Cow<'_, str> {
    if text.is_ascii() && !text.contains(')') {
        return Cow::Borrowed(text);
    }
    let (tokenizer, mut cleaned) = (Tokenizer::new(false), String::with_capacity(text.len()));
    for piece in text.split_inclusive(char::is_whitespace) {
        tokenizer
            .visit_tokens(piece, |token| cleaned.push_str(if let Token::Symbol(name) = token { name } else { " " }));
        cleaned.extend(piece.chars().next_back().filter(|last| last.is_whitespace()));
    }
    Cow::Owned(cleaned)
}

/// The characters of a text that has no white space. A character is a grapheme cluster, extended as in the IPA: a tie
/// bar joins two clusters, and length marks and modifier letters stay with their phone.
///
/// ```
/// assert!(segue_formats::symbols::split_characters("t͡ʃʰɔ̃ːk").eq(["t͡ʃʰ", "ɔ̃ː", "k"]));
/// ```
pub fn split_characters(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let character;
        (character, rest) = rest.split_at(measure_character(rest));
        Some(character).filter(|character| !character.is_empty())
    })
}

/// The byte length of the first [character](split_characters), or 0 for an empty text.
fn measure_character(text: &str) -> usize {
    if let [_] | [0..0x80, 0..0x80, ..] = text.as_bytes() {
        return 1;
    }
    let (mut length, mut joins_next, mut base) = (0, true, None);
    for cluster in text.graphemes(true) {
        let (Some(first), following) = (cluster.chars().next(), &text[length + cluster.len()..]) else { break };
        let is_prenasal =
            "ᵐᶬⁿᶯᶮᵑᶰ".contains(first) && following.starts_with(|next| "bcdfgɡɢjɟɖkpqrstvzʒʃ".contains(next));
        // U+02BC is also a letter of its own in many orthographies, where it mostly follows a vowel.
        let is_ejective = first == 'ʼ' && base.is_some_and(|base| "ptʈckqfθsʃʂɕɬxχ".contains(base));
        if !(joins_next || is_ejective || (is_trailing_modifier(first) && !is_prenasal)) {
            break;
        }
        if !is_trailing_modifier(first) {
            base = Some(first);
        }
        let is_leading_modifier = base.is_none() && following.starts_with(char::is_alphabetic);
        joins_next = is_leading_modifier || cluster.contains(['\u{361}', '\u{35C}']);
        length += cluster.len();
    }
    length
}

/// Length marks, superscript letters and spacing diacritics. Stress marks and tone letters are symbols of their own.
fn is_trailing_modifier(character: char) -> bool {
    matches!(character, 'ʰ'..='ʸ' | 'ˀ' | 'ˁ' | 'ː' | 'ˑ' | '˒'..='˗' | '˞' | 'ˠ'..='ˤ' | '˭' | 'ⁱ' | 'ⁿ' | 'ᵃ'..='ᵡ'
        | 'ᶛ'..='ᶿ')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(tokenizer: &Tokenizer, text: &str) -> String {
        let mut line = tokenizer.split_line(text);
        line.boundaries.iter().rev().for_each(|&index| line.symbols.insert(index as usize, "|"));
        line.symbols.join(" ")
    }

    #[test]
    fn ipa_modifiers_stay_with_their_phone() {
        for (text, expected) in [
            ("t͡ʃaːd͜ʒʷi", "t͡ʃ aː d͜ʒʷ i"),
            ("ˈkʰɚ˞ˌtʲɛ̃ˑ˥", "ˈ kʰ ɚ˞ ˌ tʲ ɛ̃ˑ ˥"),
            ("ᵐbaⁿdabⁿa", "ᵐb a ⁿd a bⁿ a"),
            ("t͡sʼaʼakʷʼ", "t͡sʼ a ʼ a kʷʼ"),
            ("ʰpa ː", "ʰp a | ː"),
            ("น้ำดี", "น้ำ ดี"),
        ] {
            assert_eq!(render(&Tokenizer::new(true), text), expected);
        }
    }

    #[test]
    fn invisible_word_breaks_are_boundaries() {
        assert_eq!(render(&Tokenizer::new(true), "\u{200B}ab\u{200B}\u{200B}c\u{AD}d\u{200F}"), "a b | c d");
        assert_eq!(render(&Tokenizer::new(false), "aa b\u{200B}c \u{200B} d"), "aa b | c | d");
        assert_eq!(remove_non_symbols("a\u{200B}b\u{AD}c(en)d\ne"), "a bc d\ne");
    }

    #[test]
    fn language_flags_are_removed_and_reported() {
        for (is_unspaced, text) in [(true, "a(en-us)fu(fr)"), (false, "a (en-us) f u (fr)")] {
            let line = Tokenizer::new(is_unspaced).split_line(text);
            assert_eq!(line.symbols, ["a", "f", "u"]);
            assert_eq!((line.boundaries, line.language_flags), (vec![1], vec!["(en-us)", "(fr)"]));
        }
        assert_eq!(render(&Tokenizer::new(true), "h(zy)("), "h ( z y ) (");
        assert_eq!(render(&Tokenizer::with_inventory("( ) e n", ""), "(en)"), "( e n )");
    }

    #[test]
    fn inventory_matches_longest_first() {
        let tokenizer = Tokenizer::with_inventory("n g ng ngk a s i l k e\u{301}e sil", "sil <sp>");
        assert_eq!(render(&tokenizer, "ngangkanée"), "ng a ngk a n ée");
        assert_eq!(render(&tokenizer, "ng̃aːx"), "n g̃ aː x");
        assert_eq!(render(&tokenizer, "silk sil a<sp>"), "s i l k | sil | a <sp>");
        assert_eq!(render(&Tokenizer::with_inventory("a ː", ""), "aːa"), "a ː a");
    }
}
