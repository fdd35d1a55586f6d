//! Scores by word frequency.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::align::{Mismatch, for_each_chunk};
use super::scores::Counts;

/// The scores of the words that occur from `least` to `most` times in the gold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrequencyBand {
    /// The lowest frequency in the band.
    pub least: u64,
    /// The highest frequency in the band.
    pub most: u64,
    /// Tokens of these words.
    pub token: Counts,
    /// The words themselves.
    pub types: Counts,
}

/// Splits the token and type counts by a word's frequency in the gold: 0, 1, 2 to 3, 4 to 7, and so on.
///
/// The first band holds the output's words that the gold lacks. The bands add up to the counts of [`score`](super::score).
///
/// # Errors
/// A [`Mismatch`] if the texts differ in more than their spaces.
///
/// ```
/// let bands = segue::eval::by_frequency("a cat\na dog", "a cat\na d og")?;
/// assert_eq!(bands[0].token.found, 2);
/// assert_eq!((bands[1].most, bands[1].token.recall()), (1, Some(0.5)));
/// assert_eq!((bands[2].most, bands[2].token.recall()), (3, Some(1.0)));
/// # Ok::<(), segue::eval::Mismatch>(())
/// ```
pub fn by_frequency(gold: &str, output: &str) -> Result<Vec<FrequencyBand>, Mismatch> {
    let mut words: HashMap<&str, Counts> = HashMap::new();
    for_each_chunk(gold, output, |chunk| {
        for &word in chunk.gold {
            words.entry(word).or_default().add(chunk.is_correct(), 0, 1);
        }
        for &word in chunk.output {
            words.entry(word).or_default().found += 1;
        }
        Ok(())
    })?;
    let get_band_index = |word: &Counts| u64::BITS - word.gold.leading_zeros();
    let mut bands: Vec<_> = (0..words.values().map(|word| get_band_index(word) + 1).max().unwrap_or(0))
        .map(|band| 1u64 << band)
        .map(|end| FrequencyBand { least: end / 2, most: end - 1, token: Counts::default(), types: Counts::default() })
        .collect();
    for word in words.values() {
        let FrequencyBand { token, types, .. } = &mut bands[get_band_index(word) as usize];
        token.correct += word.correct;
        token.found += word.found;
        token.gold += word.gold;
        types.add(word.found > 0 && word.gold > 0, (word.found > 0).into(), (word.gold > 0).into());
    }
    Ok(bands)
}
