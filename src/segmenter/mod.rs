//! The public API: a config in, utterances in, words out. It does not depend on which learner it holds.

mod answer;
mod create;
#[cfg_attr(not(feature = "identity"), path = "no_identities.rs")]
mod identities;
mod input;
mod inspect;
mod live;
mod phrases;
mod posterior;
#[cfg(feature = "research")]
mod sampler;
#[cfg(feature = "snapshot")]
mod snapshot;

use crate::error::Result;
use crate::inventory::{Inventory, Symbol};
use crate::learner::{AnyLearner, Learner, with_learner};
use crate::util::Budget;
use answer::Answer;
pub use answer::{Segmentation, Workspace};
pub use input::Utterance;
use input::{Cursor, Limits, Mode, Request};
pub use inspect::LexiconEntry;
pub use live::Committed;
use phrases::get_decoder;

/// Counts of a segmenter's utterances.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Utterances pushed, empty ones too. It is also the number of the next one.
    pub utterances: u64,
    /// Those with a phrase that the grammar had no parse for. It was cut only at its known boundaries, and not learned.
    pub unparsed: u64,
    /// Those with a phrase that was answered but not learned, for lack of memory.
    pub skipped: u64,
}

impl Statistics {
    fn add_utterance(&mut self, cursor: &Cursor) {
        self.utterances += 1;
        self.unparsed += u64::from(cursor.has_unparsed);
        self.skipped += u64::from(cursor.has_skipped);
    }
}

/// Finds the words in utterances, and learns from each one.
///
/// Pauses split an utterance into *phrases*, and each phrase is learned before the next is answered.
/// A call that fails leaves the segmenter unchanged. The same config and the same calls give the same results on every
/// platform.
///
/// ```
/// use segue::{Config, Segmenter};
///
/// let mut segmenter = Segmenter::new(&Config::from_pairs([("model", "unigram")])?)?;
/// let mut spell = |text: &str| -> segue::Result<Vec<_>> { text.split(' ').map(|name| segmenter.symbol(name)).collect() };
/// let (look, doggy, both) = (spell("l uh k")?, spell("d ao g iy")?, spell("l uh k d ao g iy")?);
/// segmenter.push(&look)?;
/// segmenter.push(&doggy)?;
/// let spans: Vec<_> = segmenter.push(&both)?.words.iter().map(|word| word.span()).collect();
/// assert_eq!(spans, [0..3, 3..7]);
/// # Ok::<(), segue::Error>(())
/// ```
pub struct Segmenter {
    inventory: Inventory,
    learner: AnyLearner,
    identities: identities::Identities,
    workspace: Workspace,
    live: live::Live,
    limits: Limits,
    is_streaming: bool,
    is_live_frozen: bool,
    deleted_symbol: Option<Symbol>,
    statistics: Statistics,
    #[cfg(feature = "snapshot")]
    saved_settings: crate::util::memory::Buffer<u8>,
}

impl core::fmt::Debug for Segmenter {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Segmenter").field("statistics", &self.statistics).finish_non_exhaustive()
    }
}

impl identities::Identities {
    /// Gives the decoded words of `utterance` their ids, and returns its answer.
    fn finish<'a>(&self, utterance: Utterance<'_>, inventory: &Inventory, answer: &'a mut Answer) -> Segmentation<'a> {
        self.decode((utterance.symbols(), inventory), answer, utterance.is_segmented, false);
        answer.finish(utterance.symbols().len())
    }
}

impl Segmenter {
    /// The symbol with this name, which is added to the inventory if it is new.
    ///
    /// The published models spread their word generators over all the symbols named so far, so name them first.
    ///
    /// # Errors
    ///
    /// [`Symbol`](crate::ErrorKind::Symbol) if the name is empty, if the inventory is full or closed, or if the
    /// name is outside the `notation`. [`MemoryLimit`](crate::ErrorKind::MemoryLimit) if the name does not fit.
    pub fn symbol(&mut self, name: &str) -> Result<Symbol> {
        let symbol = self.inventory.add(name)?;
        if self.statistics.utterances == 0 && self.live.cursor.phrase_index == 0 {
            self.inventory.revise_classes();
        }
        Ok(symbol)
    }

    /// The symbols that have names.
    pub fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    /// The length of an utterance that is always accepted, and is answered within the memory limit.
    ///
    /// A longer one is accepted if none of its phrases is longer, or with the default learner if `max-utterance` is
    /// not set. Its answer is then allocated outside the memory limit, so `preallocate` refuses it.
    pub fn max_utterance(&self) -> usize {
        self.limits.input
    }

    /// Checks an utterance as [`push`](Self::push) would, and learns nothing.
    ///
    /// # Errors
    ///
    /// [`Symbol`](crate::ErrorKind::Symbol) for a symbol without a name, and [`TooLong`](crate::ErrorKind::TooLong)
    /// as [`max_utterance`](Self::max_utterance) describes.
    pub fn check(&self, symbols: &[Symbol]) -> Result<()> {
        self.limits.check(&self.inventory, symbols, 0, 0).map(drop)
    }

    /// The request for a whole utterance. Its answer shares `workspace` with any committed words.
    fn create_request<'a>(&self, utterance: Utterance<'a>, workspace: &Workspace) -> Request<'a> {
        let available = self.limits.utterance.saturating_sub(workspace.answer.committed.symbol_count);
        let (number, limits) = (self.statistics.utterances, Limits { utterance: available, ..self.limits });
        Request { utterance, number, limits, tail_start: usize::MAX, mode: Mode::Whole, cursor: Cursor::default() }
    }

    /// Counts of the utterances so far.
    pub fn statistics(&self) -> Statistics {
        self.statistics
    }

    /// Segments an utterance and learns from it.
    ///
    /// A batch learner only stores it, and cuts it at its known boundaries: sweep, then [`revise`](Self::revise).
    ///
    /// # Errors
    ///
    /// Those of [`check`](Self::check); [`Input`](crate::ErrorKind::Input) if the known boundaries are out of order or
    /// range; [`MemoryLimit`](crate::ErrorKind::MemoryLimit) if a batch learner cannot store it; and
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory). If memory runs out after the first phrase has been learned, the
    /// call succeeds, and counts the utterance as [`skipped`](Statistics::skipped).
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn push<'a>(&mut self, utterance: impl Into<Utterance<'a>>) -> Result<Segmentation<'_>> {
        let utterance = utterance.into();
        self.learn_utterance(&utterance, Mode::Whole)?;
        let (input, answer) = ((utterance.symbols(), &self.inventory), &mut self.workspace.answer);
        self.identities.learn(input, answer, utterance.is_segmented, [false; 2])?;
        Ok(answer.finish(utterance.symbols().len()))
    }

    /// Segments an utterance without learning. The same utterance gets the same answer until something is learned.
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push).
    pub fn segment<'a>(&mut self, utterance: impl Into<Utterance<'a>>) -> Result<Segmentation<'_>> {
        let utterance = utterance.into();
        self.decode_utterance(utterance)?;
        Ok(self.identities.finish(utterance, &self.inventory, &mut self.workspace.answer))
    }

    fn decode_utterance(&mut self, utterance: Utterance<'_>) -> Result<()> {
        let request = self.create_request(utterance, &self.workspace);
        self.workspace.answer_phrases(&self.inventory, request, get_decoder(&self.learner))
    }

    /// Scratch space for [`segment_with`](Self::segment_with). It is outside the memory limit, and grows as needed.
    ///
    /// # Errors
    ///
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if an allocation fails.
    pub fn workspace(&self) -> Result<Workspace> {
        let budget = &mut Budget::new(u64::MAX, false);
        Ok(Workspace::new(self.learner.create_scratch(budget)?, self.limits.input, budget)?)
    }

    /// Like [`segment`](Self::segment), but it shares the segmenter: many threads may call it at once, each with its
    /// own workspace.
    ///
    /// ```
    /// # let mut segmenter = segue::Segmenter::new(&segue::Config::from_pairs([("model", "unigram")])?)?;
    /// let utterance = [segmenter.symbol("h")?, segmenter.symbol("i")?];
    /// segmenter.push(&utterance)?;
    /// let count_words = || Ok::<_, segue::Error>(segmenter.segment_with(&mut segmenter.workspace()?, &utterance)?.words.len());
    /// std::thread::scope(|threads| assert_eq!(threads.spawn(count_words).join().unwrap(), Ok(1)));
    /// # Ok::<(), segue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push), and [`Input`](crate::ErrorKind::Input) for a workspace of another type of learner.
    pub fn segment_with<'a, 'w>(
        &self,
        workspace: &'w mut Workspace,
        utterance: impl Into<Utterance<'a>>,
    ) -> Result<Segmentation<'w>> {
        let utterance = utterance.into();
        self.decode_utterance_with(workspace, utterance)?;
        Ok(self.identities.finish(utterance, &self.inventory, &mut workspace.answer))
    }

    fn decode_utterance_with(&self, workspace: &mut Workspace, utterance: Utterance<'_>) -> Result<()> {
        let request = self.create_request(utterance, workspace);
        workspace.answer.has_confidence = self.workspace.answer.has_confidence;
        workspace.answer_phrases(&self.inventory, request, get_decoder(&self.learner))
    }

    /// The final answer for an earlier utterance. `number` counts pushes from 0, and `utterance` is what was pushed.
    ///
    /// For a phrase that is still in the window, that is the vote among its analyses, by the particles or by a batch
    /// learner's samples. Otherwise, and always for a committee, it is a fresh [`segment`](Self::segment).
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push).
    pub fn revise<'a>(&mut self, number: u64, utterance: impl Into<Utterance<'a>>) -> Result<Segmentation<'_>> {
        let utterance = utterance.into();
        self.revise_utterance(number, utterance)?;
        Ok(self.identities.finish(utterance, &self.inventory, &mut self.workspace.answer))
    }

    fn revise_utterance(&mut self, number: u64, utterance: Utterance<'_>) -> Result<()> {
        let request = Request { number, ..self.create_request(utterance, &self.workspace) };
        self.workspace.answer_phrases(&self.inventory, request, |scratch, input, output| {
            with_learner!(&mut self.learner, scratch, |learner, scratch| learner.revise(scratch, input, output))
        })
    }

    /// Teaches `count` tokens of a known word. Each counts as a push of its own, so if an allocation fails part way,
    /// [`statistics`](Self::statistics) says how many were made.
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push).
    pub fn seed_word(&mut self, symbols: &[Symbol], count: u32) -> Result<()> {
        (0..count).try_for_each(|_| {
            self.learn_utterance(&Utterance::segmented(symbols, &[]), Mode::ListedWord)?;
            Ok(self.identities.add_listed_words((symbols, &self.inventory), &mut self.workspace.answer)?)
        })
    }
}

#[cfg(test)]
impl Segmenter {
    pub(crate) fn get_parts(&mut self) -> (&mut AnyLearner, &mut crate::learner::AnyScratch, &Inventory) {
        (&mut self.learner, &mut self.workspace.scratch, &self.inventory)
    }
}
