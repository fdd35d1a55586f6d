//! `.ci/hosts` builds this for a target that has no std, with the core's default features.

#![no_std]

/// The number of words that a new segmenter finds in one utterance.
pub fn count_words(names: [&str; 2]) -> segue::Result<usize> {
    let mut segmenter = segue::Segmenter::new(&segue::Config::default())?;
    let symbols = [segmenter.symbol(names[0])?, segmenter.symbol(names[1])?];
    Ok(segmenter.push(&symbols)?.words.len())
}
