//! Inventory files: which symbols there are, and which are vowels or pauses.

use anyhow::{Result, bail, ensure};

use crate::text::format_excerpt;

/// Lists of symbols, each followed by a space.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inventory {
    /// Every symbol.
    pub symbols: String,
    /// Those marked `vowel`.
    pub vowels: String,
    /// Those marked `pause`.
    pub pauses: String,
}

impl Inventory {
    /// Adds its symbols, vowels and pauses to those that `config` lists.
    pub fn add_to_config(self, config: &mut segue::Config) {
        let Self { symbols, vowels, pauses } = self;
        for (option, listed) in
            [(&mut config.symbols, symbols), (&mut config.vowels, vowels), (&mut config.pauses, pauses)]
        {
            if !listed.is_empty() {
                *option = Some(listed + option.as_deref().unwrap_or_default());
            }
        }
    }

    /// Each line has symbols, and may end in `vowel`, `consonant` or `pause` to say what they are.
    ///
    /// ```
    /// let inventory = segue_formats::inventory::Inventory::parse("p t k\na i vowel\nsil pause\n")?;
    /// assert_eq!((&*inventory.symbols, &*inventory.vowels), ("p t k a i sil ", "a i "));
    /// # Ok::<(), anyhow::Error>(())
    /// ```
    pub fn parse(text: &str) -> Result<Self> {
        let mut inventory = Self::default();
        let mut classes = std::collections::HashMap::new();
        for (number, line) in (1..).zip(text.lines()) {
            let is_class =
                |word: &str| ["vowel", "consonant", "pause"].iter().any(|class| class.eq_ignore_ascii_case(word));
            let marked = line.trim().rsplit_once(char::is_whitespace).filter(|(_, class)| is_class(class));
            let (symbols, class) =
                marked.map_or((line, None), |(symbols, class)| (symbols, Some(class.to_lowercase())));
            for symbol in symbols.split_whitespace() {
                if marked.is_none()
                    && symbols.trim() != symbol
                    && is_class(symbol.trim_end_matches(':').trim_end_matches('s'))
                {
                    bail!("line {number}: `{symbol}` is not a symbol; write the class last, as in `a e i vowel`");
                }
                if let Some(earlier) = class.clone().and_then(|class| classes.insert(symbol, class)) {
                    ensure!(
                        Some(&earlier) == class.as_ref(),
                        "line {number}: \"{}\" is already a {earlier}",
                        format_excerpt(symbol)
                    );
                }
                inventory.symbols.extend([symbol, " "]);
                match class.as_deref() {
                    Some("vowel") => inventory.vowels.extend([symbol, " "]),
                    Some("pause") => inventory.pauses.extend([symbol, " "]),
                    _ => {}
                }
            }
        }
        ensure!(!inventory.symbols.is_empty(), "the inventory lists no symbols");
        Ok(inventory)
    }
}
