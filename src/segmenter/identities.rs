//! Passes the learner's words to the identity layer, and the calls that read or feed that layer.

use super::answer::{Answer, reserve_unbounded};
use super::{Segmentation, Segmenter, Workspace};
use crate::config::{Config, Settings};
use crate::error::{Result, error};
use crate::identity::{BigramModel, ConfusionNetwork, EPSILON, Identifier, Input, OutputWord, Phrase, WordIdentity};
use crate::inventory::{Inventory, Symbol};
use crate::learner::Word;
#[cfg(feature = "snapshot")]
use crate::persist::{Reader, Writer};
use crate::util::{Budget, Buffer, Fallible};
use core::num::NonZeroU32;
use core::ops::Range;

/// A streaming learner commits parts of a phrase from this length on.
const MIN_STREAMED_LENGTH: usize = 32;

impl OutputWord for Word {
    fn get_span(&self) -> Range<usize> {
        self.span()
    }

    fn set_identity(&mut self, id: Option<NonZeroU32>, is_known: bool) {
        (self.id, self.is_known) = (id, is_known);
    }
}

/// The identity layer, if `word-ids` is on. `no_identities.rs` has its interface for a build without the feature.
pub struct Identities(Option<Identifier>);

impl Identities {
    /// Splits off a quarter of `budget`, if `word-ids` is on.
    pub fn split_budget(config: &mut Config, settings: Settings, budget: &mut Budget) -> Fallible<Option<Budget>> {
        let is_on = *config.word_ids.get_or_insert(settings.is_auto());
        is_on.then(|| budget.split(budget.remaining_bytes() / 4)).transpose()
    }

    pub fn new(budget: Option<Budget>, workspace: &mut Workspace, max_length: usize) -> Fallible<Self> {
        let Some(mut budget) = budget else { return Ok(Self(None)) };
        workspace.one_best = budget.buffer(max_length)?;
        Ok(Self(Some(Identifier::new(&mut budget)?)))
    }

    /// Allocates all that learning `length` symbols takes.
    #[inline]
    pub fn reserve(&mut self, length: usize, inventory: &Inventory) -> Fallible {
        self.0.as_mut().map_or(Ok(()), |identifier| identifier.reserve(length, inventory.len()))
    }

    /// Identifies and learns the words that the current call has added to `answer`.
    /// `edges`: whether their first phrase continues an earlier call's, and whether their last one is open.
    #[inline]
    pub fn learn<'a>(
        &mut self,
        input: impl Into<Input<'a>>,
        answer: &mut Answer,
        is_taught: bool,
        edges: [bool; 2],
    ) -> Fallible {
        let Some(identifier) = &mut self.0 else { return Ok(()) };
        split_phrases(input.into(), answer, edges)
            .try_for_each(|(phrase, words)| identifier.learn(Phrase { is_taught, ..phrase }, words))
    }

    /// Like `learn`, without learning.
    #[inline]
    pub fn decode<'a>(&self, input: impl Into<Input<'a>>, answer: &mut Answer, is_taught: bool, is_continued: bool) {
        if let Some(identifier) = &self.0 {
            split_phrases(input.into(), answer, [is_continued, false])
                .for_each(|(phrase, words)| _ = identifier.decode(Phrase { is_taught, ..phrase }, words));
        }
    }

    /// Like `decode`, and a continued phrase of the next call follows the last of the words.
    pub fn decode_live<'a>(&mut self, input: impl Into<Input<'a>>, answer: &mut Answer, edges: [bool; 2]) {
        if let Some(identifier) = &mut self.0 {
            split_phrases(input.into(), answer, edges)
                .for_each(|(phrase, words)| identifier.decode_live(phrase, words));
        }
    }

    /// Counts a token of each word that the current call has added to `answer` as a listed word.
    pub fn add_listed_words<'a>(&mut self, input: impl Into<Input<'a>>, answer: &mut Answer) -> Fallible {
        let (Some(identifier), input) = (&mut self.0, input.into()) else { return Ok(()) };
        answer.get_new_words().iter().try_for_each(|word| identifier.add_listed_word(input.get_spelling(word.span())))
    }

    #[cfg(feature = "snapshot")]
    pub fn save(&self, writer: &mut Writer<'_>) {
        self.0.iter().for_each(|identifier| identifier.save(writer));
    }

    #[cfg(feature = "snapshot")]
    pub fn load(&mut self, reader: &mut Reader<'_>, inventory: &Inventory) -> Result<()> {
        self.0.iter_mut().try_for_each(|identifier| identifier.load(reader, inventory.len()))
    }

    fn get_identifier(&self) -> Result<&Identifier> {
        self.0.as_ref().ok_or_else(|| error!(Config, "the segmenter keeps no word identities: set word-ids to true"))
    }
}

/// Groups the new words of `answer` by the pauses between them.
fn split_phrases<'a, 'w>(
    input: Input<'a>,
    answer: &'w mut Answer,
    [is_continued, is_open]: [bool; 2],
) -> impl Iterator<Item = (Phrase<'a>, &'w mut [Word])> {
    let words = answer.get_new_words();
    let (first, last) = (words.first().map(Word::span), words.last().map(Word::span));
    let is_adjacent = move |a: &Word, b: &Word| input.get_spelling(a.span().end..b.span().start).next().is_none();
    words.chunk_by_mut(is_adjacent).map(move |words| {
        let is_continued = is_continued && words.first().map(Word::span) == first;
        let is_open = is_open && words.last().map(Word::span) == last;
        // `feed` has no word after the last one that it commits. So that `push` and `segment` give the same ids, none
        // uses the next word in a phrase that `feed` would commit in parts.
        let symbols = input.get_spelling(words[0].span().start..words[words.len() - 1].span().end);
        let uses_next_word = !is_open && !is_continued && symbols.count() < MIN_STREAMED_LENGTH;
        (Phrase { input, is_taught: false, is_continued, is_open, uses_next_word }, words)
    })
}

impl Workspace {
    /// Moves the buffer out, filled with the one-best symbols of `network`. `restore_slots` takes it back.
    fn take_one_best(
        &mut self,
        network: ConfusionNetwork<'_>,
        (inventory, max_length): (&Inventory, usize),
    ) -> Result<Buffer<Symbol>> {
        let slot_count = network.len();
        if let Some(symbol) =
            network.symbols().iter().find(|&&symbol| symbol != EPSILON && inventory.entry(symbol).is_none())
        {
            return Err(error!(
                Symbol,
                "the network has symbol {symbol}, outside the inventory of {}",
                inventory.len()
            ));
        }
        let available = max_length.saturating_sub(self.answer.committed.symbol_count);
        if slot_count > available {
            return Err(error!(
                TooLong,
                "the network has {slot_count} slots, over the limit of {available}: split it, or raise max-utterance"
            ));
        }
        self.answer.begin(slot_count, false)?;
        self.one_best.clear();
        reserve_unbounded(&mut self.one_best, slot_count)?;
        network.one_best().filter(|&symbol| symbol != EPSILON).try_for_each(|symbol| self.one_best.push(symbol))?;
        Ok(core::mem::take(&mut self.one_best))
    }

    /// Converts the answer for `one_best` to positions among the slots, if the `result` of answering is a success.
    fn restore_slots(
        &mut self,
        network: ConfusionNetwork<'_>,
        one_best: Buffer<Symbol>,
        result: Result<()>,
    ) -> Result<()> {
        let (length, mut origins) = (one_best.len(), (0..).zip(network.one_best()).filter(|slot| slot.1 != EPSILON));
        self.one_best = one_best;
        result?;
        let mut position = 0;
        for word in self.answer.get_new_words() {
            let Range { start, end } = word.span();
            let mut slots = origins.by_ref().skip(start - position).take(end - start).map(|slot| slot.0);
            word.start = slots.next().unwrap_or_default();
            (word.end, position) = (slots.last().unwrap_or(word.start) + 1, end);
        }
        if !self.answer.finish(network.len()).boundaries.is_empty() {
            let boundaries = &mut self.answer.boundaries[self.answer.committed.symbol_count..];
            let origins = network.one_best().enumerate().filter(|slot| slot.1 != EPSILON);
            for (index, (origin, _)) in (0..length).rev().zip(origins.rev()) {
                boundaries[origin] = core::mem::take(&mut boundaries[index]);
            }
        }
        Ok(())
    }
}

impl Segmenter {
    /// Runs `answer` on the one-best symbols of `network`, in the segmenter's own workspace.
    fn answer_network(
        &mut self,
        network: ConfusionNetwork<'_>,
        answer: impl FnOnce(&mut Self, &[Symbol]) -> Result<()>,
    ) -> Result<()> {
        let one_best = self.workspace.take_one_best(network, (&self.inventory, self.limits.utterance))?;
        let result = answer(self, &one_best);
        self.workspace.restore_slots(network, one_best, result)
    }

    fn decode_identities(&mut self, network: ConfusionNetwork<'_>) -> Segmentation<'_> {
        self.identities.decode((network, &self.inventory), &mut self.workspace.answer, false, false);
        self.workspace.answer.finish(network.len())
    }

    /// Like [`push`](Self::push), for a confusion network. The spans and `boundaries` of the answer count slots.
    ///
    /// The learner gets the best symbol of each slot. The other alternatives are evidence for the word ids.
    ///
    /// ```
    /// use segue::identity::{ConfusionNetwork, EPSILON};
    ///
    /// let mut segmenter = segue::Segmenter::new(&segue::Config::default())?;
    /// let (a, e) = (segmenter.symbol("a")?, segmenter.symbol("e")?);
    /// let (symbols, posteriors) = ([EPSILON, a, a, e], [0.9, 0.1, 0.6, 0.4]);
    /// let words = segmenter.push_network(ConfusionNetwork::new(&symbols, &posteriors, &[2, 4])?)?.words;
    /// assert_eq!((words[0].span(), words[0].id()), (1..2, Some(1)));
    /// # Ok::<(), segue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push). Every alternative must be a named symbol or [`EPSILON`].
    pub fn push_network(&mut self, network: ConfusionNetwork<'_>) -> Result<Segmentation<'_>> {
        self.answer_network(network, |this, symbols| this.learn_utterance(&symbols.into(), super::Mode::Whole))?;
        self.identities.learn((network, &self.inventory), &mut self.workspace.answer, false, [false; 2])?;
        Ok(self.workspace.answer.finish(network.len()))
    }

    /// Like [`segment`](Self::segment), for a confusion network.
    ///
    /// # Errors
    ///
    /// As for [`push_network`](Self::push_network).
    pub fn segment_network(&mut self, network: ConfusionNetwork<'_>) -> Result<Segmentation<'_>> {
        self.answer_network(network, |this, symbols| this.decode_utterance(symbols.into()))?;
        Ok(self.decode_identities(network))
    }

    /// Like [`revise`](Self::revise), for a confusion network.
    ///
    /// # Errors
    ///
    /// As for [`push_network`](Self::push_network).
    pub fn revise_network(&mut self, number: u64, network: ConfusionNetwork<'_>) -> Result<Segmentation<'_>> {
        self.answer_network(network, |this, symbols| this.revise_utterance(number, symbols.into()))?;
        Ok(self.decode_identities(network))
    }

    /// Like [`segment_with`](Self::segment_with), for a confusion network.
    ///
    /// # Errors
    ///
    /// As for [`push_network`](Self::push_network) and [`segment_with`](Self::segment_with).
    pub fn segment_network_with<'w>(
        &self,
        workspace: &'w mut Workspace,
        network: ConfusionNetwork<'_>,
    ) -> Result<Segmentation<'w>> {
        let one_best = workspace.take_one_best(network, (&self.inventory, self.limits.utterance))?;
        let result = self.decode_utterance_with(workspace, (&*one_best).into());
        workspace.restore_slots(network, one_best, result)?;
        self.identities.decode((network, &self.inventory), &mut workspace.answer, false, false);
        Ok(workspace.answer.finish(network.len()))
    }

    /// The words that have ids, by descending count, each with its variants. The result is outside the memory limit.
    ///
    /// ```
    /// let mut segmenter = segue::Segmenter::new(&segue::Config::default())?;
    /// let word = [segmenter.symbol("h")?, segmenter.symbol("i")?];
    /// segmenter.seed_word(&word, 1)?;
    /// let words = segmenter.word_identities()?;
    /// assert_eq!((words[0].is_known, &words[0].variants[0].symbols[..]), (true, &word[..]));
    /// # Ok::<(), segue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Config`](crate::ErrorKind::Config) if `word-ids` is off, and [`OutOfMemory`](crate::ErrorKind::OutOfMemory).
    pub fn word_identities(&self) -> Result<alloc::vec::Vec<WordIdentity>> {
        Ok(self.identities.get_identifier()?.list_words()?)
    }

    /// A smoothed bigram model over the [`word_identities`](Self::word_identities), as an ARPA file has it.
    ///
    /// # Errors
    ///
    /// As for [`word_identities`](Self::word_identities).
    pub fn bigram_model(&self) -> Result<BigramModel> {
        Ok(self.identities.get_identifier()?.build_bigram_model()?)
    }

    /// The ranking network's weights and a record of its inputs, for the trainer. `None` if `word-ids` is off.
    #[cfg(feature = "training")]
    pub fn trace_identities(&mut self) -> Option<&mut crate::identity::training::Trace> {
        Some(self.identities.0.as_mut()?.trace.get_or_insert_default())
    }

    /// Whether the `word-ids` option is on.
    pub fn has_word_ids(&self) -> bool {
        self.identities.0.is_some()
    }

    /// Whether the recent input has shown enough errors for different spellings to be given one id.
    pub fn merges_variants(&self) -> bool {
        self.identities.0.as_ref().is_some_and(Identifier::is_noisy)
    }
}
