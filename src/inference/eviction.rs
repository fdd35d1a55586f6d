//! Keeps a chain within its window and its memory limit.

use super::MoveContext;
use crate::model::{COUNT_CEILING, Evict};
use crate::store::records::{FIRST_SLOT, HEADER, Header, Id, Table};
use crate::store::{Store, restaurant};
use crate::util::Fallible;

/// Eviction keeps one slot in this many free for the next utterance.
const HEADROOM_DIVISOR: u32 = 16;
/// In a very small store, that fraction would not hold a typical utterance.
const MIN_HEADROOM: u32 = 56;
/// Each visit of the eviction cursor removes one retired customer of a table, and one in this many of them more.
const AGEING_DIVISOR: u32 = 8;

pub fn is_near_capacity(store: &Store) -> bool {
    let capacity = store.slot_capacity();
    let headroom = (capacity / HEADROOM_DIVISOR).max(MIN_HEADROOM);
    store.used_slot_count() > capacity - headroom || store.get(HEADER).retired_count() > COUNT_CEILING
}

/// Evicts the utterances beyond the history's limits, and then retired customers until the store has headroom.
///
/// A cursor cycles through the tables and removes a fraction of each one's retired customers, so the words with few and
/// old tokens are freed first.
pub fn evict_entries<M: Evict>(model: &M, store: &mut Store, context: &MoveContext<'_, M>, forget: bool) -> Fallible {
    let MoveContext { history, alphabet, .. } = context;
    let (mut oldest, first_retained) = (history.get_oldest_index(store), history.find_first_retained(0));
    while oldest < first_retained || is_near_capacity(store) {
        // With this few retired customers a scan would free little, so the window shrinks instead.
        let has_few_retired = store.get(HEADER).retired_count() <= store.used_slot_count() / 64;
        if oldest < first_retained || (has_few_retired && oldest < history.end()) {
            if let Some(analysis) = history.get_analysis(store, oldest) {
                history.set_analysis(store, oldest, Id::NIL)?;
                model.evict_analysis(store, history.get_text(oldest, alphabet), analysis, forget)?;
            }
            store.add(HEADER, Header::EVICTED_COUNT, 1)?;
            oldest += 1;
            continue;
        }
        let cursor = store.get(HEADER).eviction_cursor().clamp(FIRST_SLOT, store.slot_count());
        let slots = (cursor..store.slot_count()).chain(FIRST_SLOT..cursor);
        let mut records = slots.map(|slot| store.get(Id::<Table>::new(slot)));
        let Some(table) = records.find(|table| table.is::<Table>() && table.retired_count() > 0) else { break };
        let (table, count) = (table.id, 1 + table.retired_count() / AGEING_DIVISOR);
        store.set(HEADER, Header::EVICTION_CURSOR, table.index() + 1)?;
        restaurant::retire_customers(store, table, -(count as i32))?;
        model.remove_customers(store, alphabet, table, count)?;
    }
    Ok(())
}
