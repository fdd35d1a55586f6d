//! Detects an inventory of syllables or words, in which `sil` is not a pause.

use super::notation::has_onset;
use super::pauses::{classify_name, is_ambiguous};

/// Decides from an inventory's other names whether an ambiguous one, such as `sil`, is a syllable.
#[derive(Clone, Copy, Debug, Default)]
pub struct SyllableDetector {
    name_count: u32,
    /// The names with an onset, indexed by [`get_case_index`].
    syllable_counts: [u32; 2],
    /// Whether they have ever been a third of the names. It is never reset, so no learned symbol becomes a pause.
    pub has_syllables: [bool; 2],
}

/// `SIL` among lower-case syllables is still a pause, so the two letter cases are counted apart.
fn get_case_index(name: &str) -> usize {
    usize::from(!name.bytes().any(|byte| byte.is_ascii_lowercase()) && name.bytes().any(|b| b.is_ascii_uppercase()))
}

impl SyllableDetector {
    pub fn add_name(&mut self, name: &str) {
        if classify_name(name).is_none() {
            let index = get_case_index(name);
            self.name_count += 1;
            self.syllable_counts[index] += u32::from(has_onset(name));
            self.has_syllables[index] |= 3 * self.syllable_counts[index] >= self.name_count;
        }
    }

    /// Whether `name` is an ambiguous pause name, in an inventory of syllables or words.
    pub fn is_syllable(&self, name: &str) -> bool {
        self.has_syllables[get_case_index(name)] && is_ambiguous(name)
    }
}
