//! The default method: streaming adaptor grammars that each learn the list once, and vote on every gap.

mod frozen;
mod members;

use super::spelling::{EncodedWords, Labelled, Letter, TrainingData};
use super::threshold::calibrate_threshold;
use crate::error::Result;
use crate::persist::{Reader, Writer, make_damage_error};
use crate::util::memory::{Buffer, Fallible};
use crate::util::random::Random;
use crate::{Segmenter, Utterance};
use alloc::vec::Vec;
use core::ops::Range;
use frozen::{Chart, FrozenMembers};
use members::{MEMBERS, Member, Order};

/// Members cut less on a shorter list. A boundary needs two votes, and one more from each of these list sizes.
const EXTRA_VOTE_SIZES: [usize; 5] = [1_000, 3_000, 6_000, 15_000, 40_000];
/// The number of words on which the members' agreement is measured.
const AGREEMENT_SAMPLE_SIZE: usize = 2_000;
/// Each member learns its own sample of at most this many words, which bounds training time and model size.
const MAX_TRAINING_WORDS: usize = 30_000;
/// One labelled word in this many is taught only after the threshold has been calibrated on it.
const HOLD_OUT_INTERVAL: usize = 5;
const MIN_HELD_OUT_COUNT: usize = 10;
/// The number of words that one thread decodes at a time.
const BATCH_SIZE: usize = 1024;

pub struct Committee {
    members: FrozenMembers,
    /// The labelled words, sorted. They are split as they were labelled.
    labelled: Buffer<(Buffer<Letter>, Buffer<bool>)>,
}

/// Runs in parallel only within the caller's own thread pool, so that a host gets no threads that it did not request.
fn map_items<T: Sync, U: Send>(items: &[T], map: impl Fn(usize, &T) -> Result<U> + Sync) -> Result<Vec<U>> {
    #[cfg(feature = "parallel")]
    if rayon::current_thread_index().is_some() {
        use rayon::prelude::*;
        return items.par_iter().enumerate().map(|(index, item)| map(index, item)).collect();
    }
    let mut results = Buffer::default();
    items
        .iter()
        .enumerate()
        .try_for_each(|(index, item)| Ok(results.push(map(index, item)?)?))
        .map(|()| results.into_vec())
}

fn read_list<'a, T: serde::Deserialize<'a>>(reader: &mut Reader<'a>) -> Result<Buffer<T>> {
    let mut list = Buffer::default();
    reader.read_into(&mut list).map(|()| list)
}

/// Up to [`MAX_TRAINING_WORDS`] of the items, in a random order.
fn sample_items<T: Copy>(items: &[T], random: &mut Random) -> Fallible<Buffer<T>> {
    let mut items = Buffer::collect(items.iter().copied())?;
    for index in 0..items.len().min(MAX_TRAINING_WORDS) {
        let other = index + random.sample_index((items.len() - index) as u32) as usize;
        items.swap(index, other);
    }
    items.truncate(MAX_TRAINING_WORDS);
    Ok(items)
}

fn teach_words(segmenter: &mut Segmenter, words: &[Labelled<'_>]) -> Result<()> {
    words.iter().try_for_each(|word| {
        let starts = Buffer::collect((0..).zip(word.starts).filter(|start| *start.1).map(|start| start.0))?;
        segmenter.push(Utterance::segmented(word.letters, &starts)).map(drop)
    })
}

fn train_member(member: &Member, data: &TrainingData<'_>, mut random: Random) -> Result<Segmenter> {
    let (words, labelled) = (sample_items(&data.words, &mut random)?, sample_items(&data.labelled, &mut random)?);
    let mut words = Buffer::collect(words.iter().copied().enumerate())?;
    if member.order == Order::ShortestFirst {
        words.sort_unstable_by_key(|&(index, word)| (word.len(), index));
    }
    let config =
        member.create_config(words.len() + labelled.len(), data.letter_count, random.sample_index(u32::MAX).into())?;
    let mut segmenter = Segmenter::new(&config)?;
    teach_words(&mut segmenter, &labelled)?;
    words.iter().try_for_each(|&(_, word)| segmenter.push(word).map(drop)).map(|()| segmenter)
}

fn compute_min_threshold(data: &TrainingData<'_>) -> f32 {
    // Taught members cut as they would on a long list.
    let is_taught = data.words.len() < data.labelled.len() * HOLD_OUT_INTERVAL;
    let word_count = if is_taught { MAX_TRAINING_WORDS } else { data.words.len() };
    (1.5 + EXTRA_VOTE_SIZES.partition_point(|&size| size <= word_count) as f32) / MEMBERS.len() as f32
}

impl Committee {
    /// The committee and its calibrated threshold.
    pub fn train(mut data: TrainingData<'_>) -> Result<(Self, f32)> {
        let (min_threshold, mut labelled) = (compute_min_threshold(&data), Buffer::default());
        for Labelled { letters, starts } in &data.labelled {
            labelled.push((Buffer::collect(letters.iter().copied())?, Buffer::collect(starts.iter().copied())?))?;
        }
        let (holds_out, mut indices) = (data.labelled.len() >= HOLD_OUT_INTERVAL * MIN_HELD_OUT_COUNT, 0..);
        let is_held_out = |_: &mut _| holds_out && indices.next().is_some_and(|index| index % HOLD_OUT_INTERVAL == 0);
        let held_out = Buffer::collect(data.labelled.extract_if(.., is_held_out))?;
        let spellings = Buffer::collect(held_out.iter().map(|word| word.letters))?;
        if !data.words.is_empty() {
            // They represent the words to be split, which are mostly in the unlabelled list.
            data.words.extend(&spellings)?;
        }
        let mut segmenters =
            map_items(&MEMBERS, |index, member| train_member(member, &data, Random::new(data.seed, index as u64)))?;
        let mut committee = Self { members: FrozenMembers::new(&segmenters, data.letter_count)?, labelled };
        let labels = held_out.iter().flat_map(|word| word.starts[1..].iter().copied());
        let mut gaps = Buffer::collect(committee.score_gaps(&spellings)?.iter().copied().zip(labels))?;
        let threshold = match calibrate_threshold(&mut gaps) {
            Some(threshold) => threshold,
            None => committee.estimate_threshold(&data.words)?.max(min_threshold),
        };
        if holds_out {
            segmenters.iter_mut().try_for_each(|segmenter| teach_words(segmenter, &held_out))?;
            committee.members = FrozenMembers::new(&segmenters, data.letter_count)?;
        }
        Ok((committee, threshold))
    }

    /// The threshold that would be best if the votes were true probabilities. It is higher where the members agree.
    fn estimate_threshold(&self, words: &[&[Letter]]) -> Result<f32> {
        let sample = Buffer::collect(words.iter().copied().step_by(1 + words.len() / AGREEMENT_SAMPLE_SIZE))?;
        let mut gaps = Buffer::collect(self.score_gaps(&sample)?.iter().map(|&score| (score, score)))?;
        Ok(calibrate_threshold(&mut gaps).unwrap_or(0.0))
    }

    /// For every gap of `words`, the fraction of the members that cut there.
    fn score_gaps(&self, words: &[&[Letter]]) -> Result<Buffer<f32>> {
        let batches = map_items(&Buffer::collect(words.chunks(BATCH_SIZE))?, |_, &words| {
            let (mut chart, mut word_votes, mut votes) = (Chart::default(), Buffer::default(), Buffer::default());
            for &word in words {
                word_votes.reset(word.len(), 0)?;
                self.members.add_votes(word, &mut chart, &mut word_votes)?;
                votes.extend(&word_votes[1..])?;
            }
            Ok(votes.into_vec())
        })?;
        Ok(Buffer::collect(batches.iter().flatten().map(|&votes| f32::from(votes) / self.members.len() as f32))?)
    }

    /// Writes, for each letter inside a piece, the fraction of the members that start a morph there.
    pub fn write_scores(&self, words: &EncodedWords, scores: &mut [f32]) -> Result<()> {
        // Sorting lets repeated pieces be decoded once.
        let get_letters = |piece: &Range<usize>| &words.letters[piece.clone()];
        let mut pieces = Buffer::collect(words.pieces.iter().cloned())?;
        pieces.sort_unstable_by_key(get_letters);
        let groups = pieces.chunk_by(|a, b| get_letters(a) == get_letters(b));
        let types = Buffer::collect(groups.clone().map(|group| get_letters(&group[0])))?;
        let mut remaining = &mut self.score_gaps(&types)?[..];
        for (&word, group) in types.iter().zip(groups) {
            let word_scores;
            (word_scores, remaining) = remaining.split_at_mut(word.len() - 1);
            let entry = self.labelled.get(self.labelled.partition_point(|entry| *entry.0 < *word));
            if let Some((_, starts)) = entry.filter(|entry| *entry.0 == *word) {
                word_scores
                    .iter_mut()
                    .zip(starts.iter().skip(1))
                    .for_each(|(score, &is_start)| *score = is_start.into());
            }
            group.iter().for_each(|piece| scores[piece.start + 1..piece.end].copy_from_slice(word_scores));
        }
        Ok(())
    }

    pub fn save(&self, writer: &mut Writer<'_>) {
        self.members.save(writer);
        writer.write(&self.labelled.len());
        self.labelled.iter().for_each(|(letters, starts)| writer.write(&(&**letters, &**starts)));
    }

    pub fn load(reader: &mut Reader<'_>, letter_count: usize) -> Result<Self> {
        let members = if reader.version == 1 {
            // Format 1 has a whole snapshot of each member.
            let segmenters = map_items(&read_list::<&[u8]>(reader)?, |_, snapshot| Segmenter::load(snapshot))?;
            FrozenMembers::new(&segmenters, letter_count)?
        } else {
            FrozenMembers::load(reader, letter_count)?
        };
        let mut labelled = Buffer::default();
        for _ in 0..reader.read_count()? {
            labelled.push((read_list(reader)?, read_list(reader)?))?;
        }
        if members.len() == 0 { Err(make_damage_error()) } else { Ok(Self { members, labelled }) }
    }
}
