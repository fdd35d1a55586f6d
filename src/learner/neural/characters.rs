//! The Unicode class of a symbol's name. Nothing else about a name is used.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CharacterClass {
    /// A phone name, an IPA or Greek letter, or anything else without a rule.
    #[default]
    Plain,
    Latin,
    Digit,
    /// Punctuation that phone alphabets and orthographies also use as letters, such as `*`, `%` and `’`.
    Sign,
    /// `.`, `,` and `;`, which phone alphabets rarely use.
    Separator,
    /// `!` and `?`, which SAMPA uses.
    Terminator,
    Punctuation,
    /// Its letters are also typed for phones that look the same, such as the schwa.
    Cyrillic,
    /// A letter of a script that phone alphabets do not use.
    OtherScript,
    /// A Thai or Lao vowel that is written before its consonant.
    LeadingVowel,
    /// A Thai or Lao vowel or tone mark that is written after its consonant.
    FollowingVowel,
    CombiningMark,
}

/// The ranges of general category P in the Basic Multilingual Plane, above ASCII. A library's table of all categories
/// would take a third of a firmware build.
#[rustfmt::skip]
const PUNCTUATION: &[(u16, u16)] = &[
    (0x00A1, 0x00A1), (0x00A7, 0x00A7), (0x00AB, 0x00AB), (0x00B6, 0x00B7), (0x00BB, 0x00BB), (0x00BF, 0x00BF),
    (0x037E, 0x037E), (0x0387, 0x0387), (0x055A, 0x055F), (0x0589, 0x058A), (0x05BE, 0x05BE), (0x05C0, 0x05C0),
    (0x05C3, 0x05C3), (0x05C6, 0x05C6), (0x05F3, 0x05F4), (0x0609, 0x060A), (0x060C, 0x060D), (0x061B, 0x061B),
    (0x061D, 0x061F), (0x066A, 0x066D), (0x06D4, 0x06D4), (0x0700, 0x070D), (0x07F7, 0x07F9), (0x0830, 0x083E),
    (0x085E, 0x085E), (0x0964, 0x0965), (0x0970, 0x0970), (0x09FD, 0x09FD), (0x0A76, 0x0A76), (0x0AF0, 0x0AF0),
    (0x0C77, 0x0C77), (0x0C84, 0x0C84), (0x0DF4, 0x0DF4), (0x0E4F, 0x0E4F), (0x0E5A, 0x0E5B), (0x0F04, 0x0F12),
    (0x0F14, 0x0F14), (0x0F3A, 0x0F3D), (0x0F85, 0x0F85), (0x0FD0, 0x0FD4), (0x0FD9, 0x0FDA), (0x104A, 0x104F),
    (0x10FB, 0x10FB), (0x1360, 0x1368), (0x1400, 0x1400), (0x166E, 0x166E), (0x169B, 0x169C), (0x16EB, 0x16ED),
    (0x1735, 0x1736), (0x17D4, 0x17D6), (0x17D8, 0x17DA), (0x1800, 0x180A), (0x1944, 0x1945), (0x1A1E, 0x1A1F),
    (0x1AA0, 0x1AA6), (0x1AA8, 0x1AAD), (0x1B4E, 0x1B4F), (0x1B5A, 0x1B60), (0x1B7D, 0x1B7F), (0x1BFC, 0x1BFF),
    (0x1C3B, 0x1C3F), (0x1C7E, 0x1C7F), (0x1CC0, 0x1CC7), (0x1CD3, 0x1CD3), (0x2010, 0x2027), (0x2030, 0x2043),
    (0x2045, 0x2051), (0x2053, 0x205E), (0x207D, 0x207E), (0x208D, 0x208E), (0x2308, 0x230B), (0x2329, 0x232A),
    (0x2768, 0x2775), (0x27C5, 0x27C6), (0x27E6, 0x27EF), (0x2983, 0x2998), (0x29D8, 0x29DB), (0x29FC, 0x29FD),
    (0x2CF9, 0x2CFC), (0x2CFE, 0x2CFF), (0x2D70, 0x2D70), (0x2E00, 0x2E2E), (0x2E30, 0x2E4F), (0x2E52, 0x2E5D),
    (0x2E60, 0x2E63), (0x3001, 0x3003), (0x3008, 0x3011), (0x3014, 0x301F), (0x3030, 0x3030), (0x303D, 0x303D),
    (0x30A0, 0x30A0), (0x30FB, 0x30FB), (0xA4FE, 0xA4FF), (0xA60D, 0xA60F), (0xA673, 0xA673), (0xA67E, 0xA67E),
    (0xA6F2, 0xA6F7), (0xA874, 0xA877), (0xA8CE, 0xA8CF), (0xA8F8, 0xA8FA), (0xA8FC, 0xA8FC), (0xA92E, 0xA92F),
    (0xA95F, 0xA95F), (0xA9C1, 0xA9CD), (0xA9DE, 0xA9DF), (0xAA5C, 0xAA5F), (0xAADE, 0xAADF), (0xAAF0, 0xAAF1),
    (0xABEB, 0xABEB), (0xFD3E, 0xFD3F), (0xFE10, 0xFE19), (0xFE30, 0xFE52), (0xFE54, 0xFE61), (0xFE63, 0xFE63),
    (0xFE68, 0xFE68), (0xFE6A, 0xFE6B), (0xFF01, 0xFF03), (0xFF05, 0xFF0A), (0xFF0C, 0xFF0F), (0xFF1A, 0xFF1B),
    (0xFF1F, 0xFF20), (0xFF3B, 0xFF3D), (0xFF3F, 0xFF3F), (0xFF5B, 0xFF5B), (0xFF5D, 0xFF5D), (0xFF5F, 0xFF65),
];

fn is_punctuation(character: char) -> bool {
    PUNCTUATION.iter().any(|&(first, last)| (u32::from(first)..=u32::from(last)).contains(&u32::from(character)))
}

impl CharacterClass {
    pub fn from_name(name: &str) -> Self {
        let (Some(first), Some(last)) = (name.chars().next(), name.chars().next_back()) else { return Self::Plain };
        match first {
            _ if matches!(last, '\u{E40}'..='\u{E44}' | '\u{EC0}'..='\u{EC4}') => Self::LeadingVowel,
            '\u{E30}'..='\u{E3A}' | '\u{E45}' | '\u{E47}'..='\u{E4E}' => Self::FollowingVowel,
            '\u{EB0}'..='\u{EBD}' | '\u{EC8}'..='\u{ECE}' => Self::FollowingVowel,
            '\u{300}'..='\u{36F}' | '\u{3099}' | '\u{309A}' => Self::CombiningMark,
            '\0'..='\u{2FF}' if first.len_utf8() < name.len() => Self::Plain,
            'A'..='Z' | 'a'..='z' | 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='ſ' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' => {
                Self::Latin
            }
            '.' | ',' | ';' => Self::Separator,
            '!' | '?' => Self::Terminator,
            // The ideographic zero, and marks that occur inside Armenian, Hebrew and Tibetan words.
            '〇' | '\u{55A}'..='\u{55F}' | '\u{5F3}' | '\u{5F4}' | '\u{F0B}' | '\u{F0C}' => Self::OtherScript,
            _ if first.is_numeric() => Self::Digit,
            '·' | '§' | '¶' | '‐' | '‑' | '‘' | '’' | '′' | '‿' => Self::Sign,
            _ if is_punctuation(first) => Self::Punctuation,
            '\0'..='\u{BF}'
            | '×'
            | '÷'
            | '\u{20A0}'..='\u{2BFF}'
            | '\u{FF00}'..='\u{FF65}'
            | '\u{FFE0}'..='\u{FFEF}' => Self::Sign,
            '\u{400}'..='\u{52F}' => Self::Cyrillic,
            '\u{530}'..='\u{1CFF}' | '\u{2D00}'..='\u{A6FF}' | '\u{A800}'..='\u{AB2F}' | '\u{AC00}'..='\u{D7FF}' => {
                Self::OtherScript
            }
            '\u{F900}'..='\u{1CFFF}' | '\u{20000}'..='\u{3FFFF}' => Self::OtherScript,
            _ => Self::Plain,
        }
    }

    pub fn is_other_script(self) -> bool {
        matches!(self, Self::OtherScript | Self::LeadingVowel | Self::FollowingVowel)
    }

    /// Cyrillic counts only over a whole stream, where it cannot be a stray phone.
    pub fn counts_as_other_script(self) -> bool {
        self.is_other_script() || self == Self::Cyrillic
    }

    /// Whether no word boundary may fall between a symbol of this class and one of the `next` class.
    pub fn joins(self, next: Self) -> bool {
        self == Self::LeadingVowel || matches!(next, Self::FollowingVowel | Self::CombiningMark)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

    #[test]
    fn punctuation_table_matches_unicode() {
        for character in '\u{80}'..='\u{FFFF}' {
            let expected = character.general_category_group() == GeneralCategoryGroup::Punctuation;
            assert_eq!(is_punctuation(character), expected, "{character:?}");
        }
    }
}
