//! Converts an ARPAbet list to the letter case and stress digits of the input.

use segue::notation::{is_arpabet, is_arpabet_vowel, is_pause_name, strip_stress};

use super::{ListedWord, WordList};

/// A word with more vowels than this gets no stress patterns.
const MAX_STRESSED_VOWELS: usize = 8;

/// How the input spells its phones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spelling {
    /// As the list does.
    #[default]
    Unchanged,
    /// In ARPAbet.
    Arpabet {
        /// `AH`, not `ah`.
        is_upper_case: bool,
        /// `AH0`, not `AH`.
        has_stress: bool,
    },
}

impl WordList {
    /// The spelling of an input whose symbols, in order of first use, are `input_names`. It is `None` if the list is
    /// ARPAbet and the input has had only pauses and ARPAbet consonants, which do not show whether it marks stress.
    pub fn find_spelling<'a>(&self, input_names: impl IntoIterator<Item = &'a str>) -> Option<Spelling> {
        let phones: Vec<_> = self.names.iter().filter(|name| !is_pause_name(name)).collect();
        let arpabet_count = phones.iter().filter(|name| is_arpabet(name)).count();
        if 10 * arpabet_count < 9 * phones.len() || !phones.iter().any(|name| is_arpabet_vowel(name)) {
            return Some(Spelling::Unchanged);
        }
        let is_tag = |name: &str| is_pause_name(name) || name.starts_with(['<', '[', '{']);
        let name =
            input_names.into_iter().find(|name| is_arpabet_vowel(name) || !(is_arpabet(name) || is_tag(name)))?;
        Some(match is_arpabet_vowel(name) {
            true => Spelling::Arpabet {
                is_upper_case: name.starts_with(char::is_uppercase),
                has_stress: strip_stress(name) != name,
            },
            false => Spelling::Unchanged,
        })
    }

    /// The list in that spelling. If only the input marks stress, each word is listed once with each vowel as the
    /// stressed one, and a monosyllable also without stress.
    pub fn respell(&self, spelling: Spelling) -> Self {
        let Spelling::Arpabet { is_upper_case, has_stress } = spelling else { return self.clone() };
        let respell_name = |name: &String| match (is_arpabet(name), if has_stress { name } else { strip_stress(name) })
        {
            (false, _) => name.clone(),
            (true, phone) if is_upper_case => phone.to_ascii_uppercase(),
            (true, phone) => phone.to_ascii_lowercase(),
        };
        let names: Vec<String> = self.names.iter().map(respell_name).collect();
        if !has_stress || names.iter().any(|name| is_arpabet_vowel(name) && strip_stress(name) != name) {
            return Self { names, words: self.words.clone() };
        }
        // Name `index` becomes names `2 * index` (unstressed) and `2 * index + 1` (stressed).
        let is_vowel: Vec<bool> = names.iter().map(|name| is_arpabet_vowel(name)).collect();
        let add_stress = |(name, &is_vowel): (&String, &bool)| {
            ["0", "1"].map(|digit| name.clone() + if is_vowel { digit } else { "" })
        };
        let mut list = Self { names: names.iter().zip(&is_vowel).flat_map(add_stress).collect(), words: Vec::new() };
        for word in &self.words {
            let vowels = (0..word.symbols.len()).filter(|&index| is_vowel[word.symbols[index] as usize]);
            let vowel_count = vowels.clone().count();
            let stressed = vowels.map(Some).filter(|_| vowel_count <= MAX_STRESSED_VOWELS);
            for stressed_index in stressed.chain((vowel_count <= 1).then_some(None)) {
                let symbols = word.symbols.iter().enumerate();
                let symbols = symbols.map(|(index, symbol)| 2 * symbol + u32::from(Some(index) == stressed_index));
                list.words.push(ListedWord { symbols: symbols.collect(), ..*word });
            }
        }
        list
    }
}
