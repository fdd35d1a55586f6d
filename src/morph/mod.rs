//! Splits words into morphs, after learning from a word list, from labelled words, or from both.
//!
//! A letter is a user-perceived character, so a combining mark stays with its base. A hyphen is always a morph of its
//! own. Each distinct word counts once, and the order of the words makes no difference.
//!
//! ```
//! use segue::morph::{Options, Splitter};
//!
//! let labelled = ["walk ed", "walk ing", "jump s", "jump ed", "talk ing", "talk s"];
//! let splitter = Splitter::train(&Options::default(), &["talked", "walks"], &labelled)?;
//! assert_eq!(splitter.split("jumping")?, ["jump", "ing"]);
//! # Ok::<(), segue::Error>(())
//! ```
//!
//! Unlike a [`Segmenter`](crate::Segmenter), a splitter has no memory limit. A failed allocation is an error.
//! With the `parallel` feature, a call made inside a rayon pool uses that pool, and gives the same result.

mod committee;
mod options;
mod promodes;
mod spelling;
mod threshold;

pub use options::{Method, Options};
pub use spelling::check_word;

use crate::error::{ErrorKind, Result, error};
use crate::persist::{Format, make_damage_error};
use crate::util::memory::Buffer;
use alloc::vec::Vec;
use committee::Committee;
use options::check_threshold;
use promodes::Promodes;
use spelling::{Alphabet, EncodedWords, TrainingData, check_length};

/// The most letters in a word.
pub const MAX_LETTERS: usize = 10_000;

const FORMAT: Format = Format { signature: *b"SEGUE\0MO", version: 2, name: "morph model" };

enum Model {
    Committee(Committee),
    Promodes(Promodes),
}

/// A trained model that splits words, seen or unseen. Many threads may use it at once.
pub struct Splitter {
    method: Method,
    threshold: f32,
    alphabet: Alphabet,
    model: Model,
}

impl core::fmt::Debug for Splitter {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Splitter")
            .field("method", &self.method)
            .field("threshold", &self.threshold)
            .finish_non_exhaustive()
    }
}

impl Splitter {
    /// Learns from `words`, and from `labelled` words, whose morphs are separated by white space.
    /// Either list may be empty; with both empty it cuts only at hyphens.
    ///
    /// # Errors
    /// `Config` for a threshold out of range; those of [`check_word`]; `Symbol` for over 60,000 distinct letters;
    /// `OutOfMemory`.
    pub fn train(options: &Options, words: &[&str], labelled: &[&str]) -> Result<Self> {
        let explicit_threshold = options.threshold.map(check_threshold).transpose()?;
        words.iter().try_for_each(|word| check_word(word))?;
        let labelled = labelled.iter().map(|word| word.split_whitespace());
        labelled.clone().try_for_each(check_length)?;
        let alphabet = Alphabet::from_texts(words.iter().copied().chain(labelled.clone().flatten()))?;
        let words = EncodedWords::new(&alphabet, words.iter().map(|&word| [word]))?;
        let labelled = EncodedWords::new(&alphabet, labelled)?;
        let data = TrainingData::new(&words, &labelled, alphabet.count_indices(), options.seed)?;
        let (model, threshold) = match options.method {
            Method::Auto => Committee::train(data).map(|(model, threshold)| (Model::Committee(model), threshold))?,
            method => Promodes::train(method, &data).map(|(model, threshold)| (Model::Promodes(model), threshold))?,
        };
        Ok(Self { method: options.method, threshold: explicit_threshold.unwrap_or(threshold), alphabet, model })
    }

    /// The method that it was trained by.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The score above which a gap is cut.
    pub fn threshold(&self) -> f32 {
        self.threshold
    }

    /// Sets the threshold, from 0 to 1. A lower one gives more morphs.
    ///
    /// # Errors
    /// `Config` if it is out of range.
    pub fn set_threshold(&mut self, threshold: f32) -> Result<()> {
        self.threshold = check_threshold(threshold)?;
        Ok(())
    }

    /// The morphs of a word, which joined give the word back. An empty word has none.
    ///
    /// # Errors
    /// Those of [`check_word`], and `OutOfMemory`.
    pub fn split<'w>(&self, word: &'w str) -> Result<Vec<&'w str>> {
        Ok(self.split_all(&[word])?.pop().unwrap_or_default())
    }

    /// The morphs of each word, as [`split`](Self::split) gives them.
    ///
    /// # Errors
    /// As for [`split`](Self::split).
    ///
    /// ```
    /// let splitter = segue::morph::Splitter::train(&Default::default(), &[], &[])?;
    /// assert_eq!(splitter.split_all(&["a", "x-ray"])?, [vec!["a"], vec!["x", "-", "ray"]]);
    /// # Ok::<(), segue::Error>(())
    /// ```
    pub fn split_all<'w>(&self, words: &[&'w str]) -> Result<Vec<Vec<&'w str>>> {
        words.iter().try_for_each(|word| check_word(word))?;
        let encoded = EncodedWords::new(&self.alphabet, words.iter().map(|&word| [word]))?;
        let mut scores = Buffer::filled(encoded.letters.len(), 0.0)?;
        match &self.model {
            Model::Committee(model) => model.write_scores(&encoded, &mut scores)?,
            Model::Promodes(model) => model.write_scores(&encoded, &mut scores),
        }
        let mut morphs = Buffer::default();
        for (&word, letters) in words.iter().zip(encoded.words.iter()) {
            let starts = letters.clone().filter(|&index| encoded.starts[index] || scores[index] > self.threshold);
            let starts = starts.map(|index| encoded.offsets[index]);
            let mut word_morphs = Buffer::default();
            word_morphs.reserve_exact(starts.clone().count())?;
            starts
                .clone()
                .zip(starts.skip(1).chain([word.len()]))
                .try_for_each(|(start, end)| word_morphs.push(&word[start..end]))?;
            morphs.push(word_morphs.into_vec())?;
        }
        Ok(morphs.into_vec())
    }

    /// The model as a versioned and checksummed file, which is the same on every platform.
    ///
    /// # Errors
    /// `OutOfMemory`.
    ///
    /// ```
    /// use segue::morph::Splitter;
    ///
    /// let splitter = Splitter::train(&Default::default(), &[], &["walk ed", "jump ing"])?;
    /// assert_eq!(Splitter::load(&splitter.save()?)?.split("jumped")?, splitter.split("jumped")?);
    /// # Ok::<(), segue::Error>(())
    /// ```
    pub fn save(&self) -> Result<Vec<u8>> {
        FORMAT.encode_file(|writer| {
            writer.write(&(self.method.name(), self.threshold, self.alphabet.names().len()));
            self.alphabet.names().for_each(|name| writer.write(name));
            match &self.model {
                Model::Committee(model) => model.save(writer),
                Model::Promodes(model) => model.save(writer),
            }
        })
    }

    /// Restores what [`save`](Self::save) returned, in this release or an earlier one.
    ///
    /// # Errors
    /// `Snapshot` if the file is truncated, damaged or from a newer release; `OutOfMemory`.
    pub fn load(file: &[u8]) -> Result<Self> {
        let mut reader = FORMAT.open_file(file)?;
        let ((method, threshold), mut names): ((&str, _), _) = (reader.read()?, Buffer::default());
        reader.read_into(&mut names)?;
        let method =
            method.parse().map_err(|_| error!(Snapshot, "this release has no morph method \"{method:.40}\""))?;
        let threshold = check_threshold(threshold).map_err(|_| make_damage_error())?;
        let alphabet = Alphabet::new(&names)
            .map_err(|cause| if cause.kind() == ErrorKind::Symbol { make_damage_error() } else { cause })?;
        let model = match method {
            Method::Auto => Model::Committee(Committee::load(&mut reader, alphabet.count_indices())?),
            _ => Model::Promodes(Promodes::load(&mut reader)?),
        };
        reader.finish().map(|()| Self { method, threshold, alphabet, model })
    }
}
