//! For hosts that work in real time: symbols as they arrive, and revision when there is time for it.

use super::answer::{Mark, reserve_unbounded};
use super::input::{Cursor, Limits, Mode, Request};
use super::phrases::get_decoder;
use super::{Segmentation, Segmenter, Utterance, Workspace};
use crate::error::{Result, error};
use crate::inventory::Symbol;
use crate::learner::{Learner, Word, with_learner};
use crate::util::Buffer;

/// The capacity for known boundaries that is within the memory limit.
pub const RESERVED_BOUNDARIES: usize = 32;

/// The prefix of the live utterance whose words are final. It borrows from the segmenter until the next call.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Committed<'a> {
    /// The position of `symbols[0]` in the live utterance: the number of symbols that were taken before it.
    pub offset: u64,
    /// The symbols, pauses included.
    pub symbols: &'a [Symbol],
    /// The words. Their spans index `symbols`.
    pub words: &'a [Word],
    /// For each of `symbols`, the probability that a word starts at it. Empty if the learner gives no confidences.
    pub boundaries: &'a [f32],
}

/// The live utterance. Its committed words are in the workspace's answer.
#[derive(Default)]
pub struct Live {
    /// It starts with `taken_count` symbols that the host may still be borrowing. Positions count from after those.
    pub symbols: Buffer<Symbol>,
    pub taken_count: usize,
    pub offset: u64,
    /// The known boundaries that are not committed yet, in order.
    pub boundaries: Buffer<u32>,
    /// The position after the last pause.
    pub tail_start: usize,
    pub cursor: Cursor,
}

impl Live {
    fn create_request(&self, number: u64, limits: Limits, mode: Mode) -> Request<'_> {
        let utterance = Utterance::with_boundaries(&self.symbols[self.taken_count..], &self.boundaries);
        Request { utterance, number, limits, tail_start: self.tail_start, mode, cursor: self.cursor }
    }
}

impl Segmenter {
    /// Adds symbols to the live utterance, and learns and commits the words that they make final.
    ///
    /// Every learner commits at a pause. The default learner also commits in between, so that fewer than 32 symbols
    /// are ever pending. The words are those that [`push`](Self::push) would give. The time for each symbol does not
    /// grow with the utterance, and neither does the memory if the host calls [`take_committed`](Self::take_committed).
    ///
    /// ```
    /// # let mut segmenter = segue::Segmenter::new(&segue::Config::from_pairs([("model", "unigram")])?)?;
    /// let (h, i, pause) = (segmenter.symbol("h")?, segmenter.symbol("i")?, segmenter.symbol("SIL")?);
    /// segmenter.feed(&[pause, h, i])?;
    /// assert_eq!(segmenter.partial()?.words[0].span(), 1..3);
    /// assert_eq!(segmenter.committed().words.len(), 0);
    /// segmenter.feed(&[pause, h, i])?;
    /// assert_eq!(segmenter.committed().words.len(), 1);
    /// assert_eq!(segmenter.end_utterance()?.words[1].span(), 4..6);
    /// # Ok::<(), segue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push), where the utterance is [`fed`](Self::fed) and then `symbols`.
    pub fn feed(&mut self, symbols: &[Symbol]) -> Result<()> {
        let live = &mut self.live;
        live.symbols.drop_front(core::mem::take(&mut live.taken_count));
        let (length, tail_start) = (live.symbols.len(), live.tail_start);
        let tail_length = self.limits.check(&self.inventory, symbols, length, length - tail_start)?;
        reserve_unbounded(&mut live.symbols, symbols.len())?;
        live.symbols.extend(symbols)?;
        live.tail_start = live.symbols.len() - tail_length;
        // Blanks cannot make a word final, and a long run of them must not be scanned again for each one.
        if symbols.iter().all(|&symbol| self.inventory.is_blank(symbol)) && self.live.cursor.position < length {
            return Ok(());
        }
        self.learn_live(Mode::LiveOpen).inspect_err(|_| {
            self.live.symbols.truncate(length);
            self.live.tail_start = tail_start;
        })?;
        let (answer, position) = (&mut self.workspace.answer, self.live.cursor.position);
        answer.finish(position);
        answer.committed = answer.get_mark(position);
        let boundaries = &mut self.live.boundaries;
        boundaries.drop_front(boundaries.partition_point(|&boundary| boundary as usize <= position));
        Ok(())
    }

    /// Marks a known word boundary after the symbols fed so far. Unlike a pause, it does not end the phrase.
    ///
    /// ```
    /// # let mut segmenter = segue::Segmenter::new(&segue::Config::from_pairs([("model", "unigram")])?)?;
    /// let (h, i) = (segmenter.symbol("h")?, segmenter.symbol("i")?);
    /// segmenter.feed(&[h])?;
    /// segmenter.feed_boundary()?;
    /// segmenter.feed(&[i])?;
    /// assert_eq!(segmenter.end_utterance()?.words.len(), 2);
    /// # Ok::<(), segue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if an allocation fails. With `preallocate`,
    /// [`TooLong`](crate::ErrorKind::TooLong) if 32 known boundaries are uncommitted already.
    pub fn feed_boundary(&mut self) -> Result<()> {
        let (position, boundaries) = (self.fed().len() as u32, &mut self.live.boundaries);
        if boundaries.last() == Some(&position) || position as usize == self.live.cursor.position {
            return Ok(());
        }
        if boundaries.len() >= RESERVED_BOUNDARIES && self.limits.utterance == self.limits.input {
            return Err(error!(TooLong, "preallocate allows at most {RESERVED_BOUNDARIES} pending known boundaries"));
        }
        reserve_unbounded(boundaries, 1)?;
        Ok(boundaries.push(position)?)
    }

    fn learn_live(&mut self, mode: Mode) -> Result<()> {
        let live = core::mem::take(&mut self.live);
        let result = self.learn_phrases(live.create_request(self.statistics.utterances, self.limits, mode));
        self.live = live;
        let cursor = result?;
        let edges = [core::mem::replace(&mut self.live.cursor, cursor).is_continued, cursor.is_continued];
        let input = (&self.live.symbols[self.live.taken_count..], &self.inventory);
        if self.is_live_frozen {
            self.identities.decode_live(input, &mut self.workspace.answer, edges);
            return Ok(());
        }
        Ok(self.identities.learn(input, &mut self.workspace.answer, false, edges)?)
    }

    /// Sets whether [`feed`](Self::feed) and [`end_utterance`](Self::end_utterance) learn, as they do at first and after
    /// loading. If they do not, their words are those of [`segment`](Self::segment), and commit as early.
    pub fn set_live_learning(&mut self, learns: bool) {
        self.is_live_frozen = !learns;
    }

    /// The symbols of the live utterance that have not been [taken](Self::take_committed).
    pub fn fed(&self) -> &[Symbol] {
        &self.live.symbols[self.live.taken_count..]
    }

    /// The committed prefix of [`fed`](Self::fed). Later calls extend it, and never change it.
    pub fn committed(&self) -> Committed<'_> {
        self.get_committed(self.live.offset, self.live.taken_count, self.workspace.answer.committed)
    }

    fn get_committed(&self, offset: u64, start: usize, Mark { word_count, symbol_count }: Mark) -> Committed<'_> {
        let answer = &self.workspace.answer;
        Committed {
            offset,
            symbols: &self.live.symbols[start..][..symbol_count],
            words: &answer.words[..word_count],
            boundaries: if answer.has_confidence { &answer.boundaries[..symbol_count] } else { &[] },
        }
    }

    /// Returns the [`committed`](Self::committed) prefix and removes it, so that an endless stream needs fixed memory.
    ///
    /// [`fed`](Self::fed), [`partial`](Self::partial) and [`end_utterance`](Self::end_utterance) then cover only the
    /// symbols that remain, and `committed().offset` is the position of the first of those in the stream.
    ///
    /// ```
    /// # let mut segmenter = segue::Segmenter::new(&segue::Config::from_pairs([("model", "unigram")])?)?;
    /// let stream = [segmenter.symbol("h")?, segmenter.symbol("i")?, segmenter.symbol("SIL")?].repeat(3);
    /// let mut starts = Vec::new();
    /// for symbol in stream {
    ///     segmenter.feed(&[symbol])?;
    ///     let committed = segmenter.take_committed();
    ///     starts.extend(committed.words.iter().map(|word| committed.offset + u64::from(word.start)));
    /// }
    /// assert_eq!(starts, [0, 3, 6]);
    /// assert_eq!(segmenter.fed(), []);
    /// # Ok::<(), segue::Error>(())
    /// ```
    pub fn take_committed(&mut self) -> Committed<'_> {
        let (mark, live) = (core::mem::take(&mut self.workspace.answer.committed), &mut self.live);
        let (offset, start) = (live.offset, live.taken_count);
        live.offset += mark.symbol_count as u64;
        live.taken_count += mark.symbol_count;
        live.tail_start = live.tail_start.saturating_sub(mark.symbol_count);
        live.boundaries.iter_mut().for_each(|boundary| *boundary -= mark.symbol_count as u32);
        live.cursor.position = 0;
        self.get_committed(offset, start, mark)
    }

    /// The words of [`fed`](Self::fed): the committed ones, and then tentative ones, as if the utterance ended here.
    ///
    /// It learns nothing, and takes as long as [`segment`](Self::segment) does on the symbols that are not committed.
    ///
    /// # Errors
    ///
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if an allocation fails.
    pub fn partial(&mut self) -> Result<Segmentation<'_>> {
        let Self { inventory, learner, identities, workspace, live, limits, .. } = self;
        let (request, symbols) = (live.create_request(0, *limits, Mode::LiveClosed), &live.symbols[live.taken_count..]);
        workspace.answer_phrases(inventory, request, get_decoder(learner))?;
        identities.decode((symbols, &*inventory), &mut workspace.answer, false, live.cursor.is_continued);
        Ok(workspace.answer.finish(symbols.len()))
    }

    /// Learns the rest of the live utterance, returns the words of [`fed`](Self::fed), and starts a new utterance.
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push).
    pub fn end_utterance(&mut self) -> Result<Segmentation<'_>> {
        self.learn_live(Mode::LiveClosed)?;
        if !self.is_live_frozen {
            self.statistics.add_utterance(&self.live.cursor);
        }
        let length = self.fed().len();
        self.cancel_utterance();
        Ok(self.workspace.answer.finish(length))
    }

    /// Drops the live utterance. What its committed words taught stays learned.
    pub fn cancel_utterance(&mut self) {
        let Live { mut symbols, mut boundaries, .. } = core::mem::take(&mut self.live);
        symbols.clear();
        boundaries.clear();
        self.live = Live { symbols, boundaries, ..Live::default() };
        self.workspace.answer.committed = Mark::default();
    }

    /// With the `defer` option, runs up to `steps` of the rejuvenation steps due for the last utterance, and returns
    /// how many are left. The next push drops those. Running them all gives the results of a run without `defer`;
    /// a particle filter must run them in one call for that, and otherwise draws other samples that are as good.
    ///
    /// # Errors
    ///
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory) if an allocation fails. The steps that were not run stay due.
    pub fn rejuvenate(&mut self, steps: u32) -> Result<u32> {
        let Self { inventory, learner, workspace: Workspace { scratch, .. }, .. } = self;
        with_learner!(learner, scratch, |learner, scratch| learner.run_deferred(scratch, inventory, steps))
    }
}
