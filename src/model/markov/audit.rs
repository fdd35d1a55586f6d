//! Validates a loaded store of the unigram or bigram model.

use super::counters::{ALPHA, ALPHA1, DELETIONS, ENDS, STOPS, SYMBOL_TOTAL, SYMBOLS, TOKENS};
use super::parameters::Markov;
use super::word::{Seat, Word};
use crate::config::CONCENTRATIONS;
use crate::inventory::alphabet::Alphabet;
use crate::model::{Audited, Gap, Text};
use crate::store::audit::{Audit, AuditResult, ensure};
use crate::store::{Id, List, MAX_WORD_LENGTH, Node, Pair, ROOT, Record, Region, Yield, restaurant, trie};

impl Markov {
    fn audit_word(&self, audit: &mut Audit<'_>, alphabet: &Alphabet, node: Record<'_, Node>) -> AuditResult {
        let (spelling, table_count) = (trie::read_spelling(audit.store, node.id), node.table_count());
        let is_too_long = node.id != ROOT && spelling.is_empty();
        for table in restaurant::iter_tables(audit.store, node.id.cast()) {
            let length = table.word_length() as usize;
            let is_valid = if is_too_long { length > MAX_WORD_LENGTH } else { length == spelling.len() };
            ensure(is_valid, "a word length is wrong")?;
            ensure(!self.is_bigram() || table.retired_count() == 0, "a shared table has retired customers")?;
        }
        audit.add_expected_count(TOKENS, node.customer_count())?;
        if self.is_bigram() && !self.is_collapsed(node.id) {
            audit.add_expected_count(ENDS + u32::from(node.id == ROOT), table_count)?;
        } else if node.id == ROOT {
            ensure(table_count <= u32::from(self.is_bigram()), "the utterance edge has too many tables")?;
        }
        let mut has_vowel = false;
        for &symbol in &spelling {
            audit.add_expected_count(SYMBOLS + u32::from(symbol), table_count)?;
            audit.add_expected_count(SYMBOL_TOTAL, table_count)?;
            audit.add_expected_count(STOPS, if has_vowel { table_count } else { 0 })?;
            has_vowel |= !self.needs_vowel || alphabet.is_vowel(symbol);
        }
        ensure(has_vowel || spelling.is_empty(), "a word has no vowel")?;
        audit.add_expected_count(STOPS + 1, if has_vowel { table_count } else { 0 })
    }
}

impl Audited for Markov {
    fn audit_tables(&self, audit: &mut Audit<'_>, alphabet: &Alphabet) -> AuditResult {
        ensure(audit.records::<Yield>().next().is_none(), "a record belongs to another model")?;
        ensure(audit.store.cells(Region::Counters).len() >= SYMBOLS as usize, "counters are missing")?;
        audit.check_hyperparameter(ALPHA, CONCENTRATIONS)?;
        audit.check_hyperparameter(ALPHA1, if self.is_bigram() { CONCENTRATIONS } else { 0.0..=0.0 })?;
        for node in audit.records::<Node>().filter(|node| node.customer_count() > 0) {
            self.audit_word(audit, alphabet, node)?;
        }
        for pair in audit.records::<Pair>() {
            ensure(self.is_bigram() && pair.customer_count() > 0, "a bigram has no customers")?;
            audit.add_references(pair.context(), pair.customer_count())?;
            audit.get(pair.word())?;
            for table in restaurant::iter_tables(audit.store, pair.id.cast()) {
                let label = audit.add_references(table.shared_table(), 1)?;
                let is_same_word = label.dish().cast() == pair.word() && label.word_length() == table.word_length();
                ensure(is_same_word, "a table's label belongs to another word")?;
            }
        }
        audit.check_reference_counts::<Node>(|node| node.follower_count(), "a follower count is wrong")
    }

    fn audit_analysis(&self, audit: &mut Audit<'_>, text: Text<'_>, analysis: Id<List>) -> AuditResult {
        const MISMATCH: &str = "an analysis does not match its utterance";
        let (store, mut start, mut previous) = (audit.store, 0, Id::NIL);
        for seat in audit.check_list(analysis)?.map(Seat) {
            let (table, deleted) = (audit.add_references(seat.table(), 1)?, seat.is_deleted());
            ensure(store.get(table.dish()).is::<Pair>() == self.is_bigram(), MISMATCH)?;
            let (context, node) = self.get_context_and_word(store, table.id);
            let is_in_context = !self.is_bigram() || context == if previous.is_nil() { ROOT } else { previous };
            ensure(is_in_context && previous != ROOT, MISMATCH)?;
            previous = node;
            if node == ROOT {
                ensure(!deleted, MISMATCH)?;
                continue;
            }
            let surface_length = table.word_length() - u32::from(deleted);
            ensure((1..=text.len() as u32 - start).contains(&surface_length), MISMATCH)?;
            ensure(!deleted || self.deletion().is_some(), MISMATCH)?;
            let word = Word::from_seat(store, seat, start);
            let is_too_long = word.underlying_length() > MAX_WORD_LENGTH;
            ensure(is_too_long || self.get_spelling(text, &word).eq(trie::read_spelling(store, node)), MISMATCH)?;
            ensure((start + 1..word.end).all(|position| text.gap(position as usize) != Gap::Boundary), MISMATCH)?;
            ensure(text.gap(word.end as usize) != Gap::NoBoundary, MISMATCH)?;
            self.multiply_end_choices(text, &word, |variable, outcome| {
                audit.add_expected_count(variable.counter + u32::from(outcome), 1).map(|()| 1.0)
            })?;
            start = word.end;
        }
        ensure(start as usize == text.len() && (previous == ROOT) == self.is_bigram(), MISMATCH)
    }

    fn audit_evicted_counts(&self, audit: &mut Audit<'_>) -> AuditResult {
        let ends = (ENDS..ENDS + 2).filter(|_| !self.is_bigram());
        let deletions = (DELETIONS..SYMBOLS).filter(|_| self.deletion().is_some());
        ends.chain(deletions).try_for_each(|counter| audit.accept_excess(counter).map(drop))
    }
}
