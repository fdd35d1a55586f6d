//! Records from utterances that are already in memory.

use std::sync::Arc;

use anyhow::Result;

use super::{Record, RecordSource};
use crate::document::{Document, Utterance};

pub(super) enum Store {
    Document(Arc<Document>),
    Utterances(Vec<Utterance>),
}

pub(super) struct StoredSource {
    store: Store,
    next_index: usize,
}

impl StoredSource {
    pub fn new(store: Store) -> Self {
        Self { store, next_index: 0 }
    }
}

impl RecordSource for StoredSource {
    fn next_record(&mut self) -> Result<Option<Record<'_>>> {
        let utterances = match &self.store {
            Store::Document(document) => &document.utterances,
            Store::Utterances(utterances) => utterances,
        };
        let utterance = utterances.get(self.next_index);
        self.next_index += 1;
        Ok(utterance.map(|Utterance { line, text, times }| Record { line: *line, text, times, ..Record::default() }))
    }
}
