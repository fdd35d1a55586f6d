//! The two loops that pass an utterance to the learner, a phrase at a time: one learns, and the other only answers.

use super::input::{Cursor, Mode, Request};
use super::{Segmenter, Utterance, Workspace};
use crate::error::Result;
use crate::inventory::Inventory;
use crate::learner::{AnyLearner, AnyScratch, Input, Learner, Outcome, Output, with_learner};
use core::ops::Range;

pub fn get_decoder(learner: &AnyLearner) -> impl Fn(&mut AnyScratch, Input<'_>, &mut Output<'_>) -> Result<()> {
    move |scratch, input, output| {
        with_learner!(learner, scratch, |learner, scratch| learner.decode(scratch, input, output))
    }
}

impl Workspace {
    /// Answers `request` with `decode`, which learns nothing. `feed` has validated a live request.
    pub(super) fn answer_phrases(
        &mut self,
        inventory: &Inventory,
        mut request: Request<'_>,
        mut decode: impl FnMut(&mut AnyScratch, Input<'_>, &mut Output<'_>) -> Result<()>,
    ) -> Result<()> {
        let Self { scratch, units, answer, .. } = self;
        if let Some(input) = request.read_plain_input(inventory, units) {
            answer.begin(input.units.len(), false)?;
            return answer.append_words(input, 0, |output| decode(scratch, input, output)).map(drop);
        } else if !request.is_live() {
            request.validate(inventory)?;
        }
        answer.begin(request.utterance.symbols().len(), request.is_live())?;
        while let Some((Range { start, mut end }, ends_phrase)) = request.find_span(inventory) {
            let input = request.read_input(inventory, end, units)?;
            answer.append_words(input, start, |output| decode(scratch, input, output))?;
            // Where the length limit cut the phrase, its last word is decoded again with the symbols that follow.
            if !ends_phrase && let Some(last) = answer.words.last().filter(|last| last.span().start > start) {
                end = last.span().start;
                answer.words.pop();
                answer.truncate(answer.get_mark(end));
            }
            request.cursor.advance(end - start, ends_phrase, Outcome::Learned);
        }
        Ok(())
    }
}

impl Segmenter {
    pub(super) fn learn_utterance(&mut self, utterance: &Utterance<'_>, mode: Mode) -> Result<()> {
        let mut request = self.create_request(*utterance, &self.workspace);
        let Self { inventory, learner, identities, workspace: Workspace { scratch, units, answer, .. }, .. } = self;
        if let Some(input) = request.read_plain_input(inventory, units) {
            answer.begin(input.units.len(), false)?;
            identities.reserve(input.units.len(), inventory)?;
            let (length, outcome) = answer.append_words(input, 0, |output| {
                with_learner!(learner, scratch, |learner, scratch| learner.learn(scratch, input, output))
            })?;
            request.cursor.advance(length, true, outcome);
        } else {
            request.validate(inventory)?;
            request.cursor = self.learn_phrases(Request { mode, ..request })?;
        }
        self.statistics.add_utterance(&request.cursor);
        // The learner's left context is no longer that of the live utterance.
        self.live.cursor.is_continued &= request.cursor.phrase_index == 0;
        Ok(())
    }

    /// Learns and answers a valid `request`, and returns how far the learner has committed.
    ///
    /// What a learner has learned cannot be undone. So only the first input can fail the call: after it, a failure
    /// leaves the rest of an open utterance pending, and an input of a closed one is answered without being learned.
    pub(super) fn learn_phrases(&mut self, mut request: Request<'_>) -> Result<Cursor> {
        let (max_length, mut has_learned) = (self.limits.input, false);
        let (Workspace { units, answer, .. }, length) = (&mut self.workspace, request.utterance.symbols().len());
        answer.begin(length, request.is_live())?;
        self.identities.reserve(length - request.cursor.position, &self.inventory)?;
        units.clear();
        units.reserve(max_length.min(length - request.cursor.position))?;
        while let Some((span, ends_phrase)) = request.find_span(&self.inventory) {
            if !ends_phrase && !self.is_streaming && request.mode == Mode::LiveOpen {
                break;
            }
            let (ranked_count, mut is_open) = (self.inventory.ranked().len(), !ends_phrase && self.is_streaming);
            let mut result = self.learn_span(&request, span.end, is_open);
            if is_open && span.len() == max_length && matches!(result, Ok((0, _))) {
                // The learner cannot be given more, so it has to commit these symbols.
                is_open = false;
                result = self.learn_span(&request, span.end, is_open);
            }
            if !matches!(result, Ok((1.., _))) {
                self.inventory.unrank_from(ranked_count);
            }
            let (length, outcome) = match result {
                Ok((0, _)) => break,
                Ok(result) => result,
                Err(error) if !has_learned => return Err(error),
                Err(_) if request.mode == Mode::LiveOpen => break,
                Err(_) => {
                    let Workspace { scratch, units, answer, .. } = &mut self.workspace;
                    let input = request.read_input(&self.inventory, span.end, units)?;
                    // If decoding fails too, the input is cut at its known boundaries.
                    let decode = |output: &mut Output<'_>| Ok(get_decoder(&self.learner)(scratch, input, output));
                    (answer.append_words(input, span.start, decode)?.0, Outcome::Skipped)
                }
            };
            request.cursor.advance(length, ends_phrase, outcome);
            (request.cursor.is_continued, has_learned) = (is_open && outcome != Outcome::Skipped, true);
        }
        Ok(request.cursor)
    }

    /// Learns the symbols from the cursor to `end`, and returns the number that the learner committed.
    fn learn_span(&mut self, request: &Request<'_>, end: usize, is_open: bool) -> Result<(usize, Outcome)> {
        let (cursor, is_frozen) = (request.cursor, self.is_live_frozen && request.is_live());
        if !is_frozen {
            if cursor.phrase_index > 0 && !cursor.is_continued {
                // The host may have had no opportunity to run the deferred work of the previous phrase.
                self.rejuvenate(u32::MAX)?;
            }
            self.inventory.rank_new_symbols(&request.utterance.symbols()[cursor.position..end])?;
        }
        let Self { inventory, learner, workspace: Workspace { scratch, units, answer, .. }, .. } = self;
        let input = Input { is_open, ..request.read_input(inventory, end, units)? };
        answer.append_words(input, cursor.position, |output| {
            with_learner!(learner, scratch, |learner, scratch| match request.mode {
                Mode::ListedWord => learner.add_word(scratch, input, output),
                _ if is_frozen => learner.decode_live(scratch, input, output).map(|()| Outcome::Learned),
                _ => learner.learn(scratch, input, output),
            })
        })
    }
}
