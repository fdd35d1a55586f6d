//! Linked lists of cells, for the analyses of utterances and the labels of tables.

use super::cells::{Region, Store};
use super::records::{CELLS_PER_SLOT, Id, Kind, List, Record, Slot};
use crate::util::memory::{Buffer, Fallible};

const FIRST_ITEM: usize = 2;
pub const ITEMS_PER_CHUNK: usize = CELLS_PER_SLOT - FIRST_ITEM;

impl<'a> Record<'a, List> {
    pub fn items(self) -> &'a [u32] {
        &self.cells[FIRST_ITEM..][..(self.payload() as usize).min(ITEMS_PER_CHUNK)]
    }
}

pub fn create_list(store: &mut Store, items: &[u32]) -> Fallible<Id<List>> {
    items.chunks(ITEMS_PER_CHUNK).rev().try_fold(Id::NIL, |next: Id<List>, items| {
        let mut chunk: Slot = core::array::from_fn(|cell| *items.get(cell.wrapping_sub(FIRST_ITEM)).unwrap_or(&0));
        (chunk[0], chunk[1]) = (next.index(), Kind::List.make_key(items.len() as u32));
        store.allocate_slot(chunk).map(Id::new)
    })
}

pub fn iter_items(store: &Store, list: Id<List>) -> impl Iterator<Item = u32> {
    let (mut chunk, mut index) = (store.get(list), 0);
    core::iter::from_fn(move || {
        if index == ITEMS_PER_CHUNK {
            (chunk, index) = (store.get(chunk.next()), 0);
        }
        index += 1;
        chunk.items().get(index - 1).copied()
    })
}

/// Overwrites item `index` of one chunk.
pub fn set_item(store: &mut Store, chunk: Id<List>, index: usize, item: u32) -> Fallible {
    store.write_cell(Region::Slots, chunk.index() * CELLS_PER_SLOT as u32 + (FIRST_ITEM + index) as u32, item)
}

/// Calls `visit` with each item, and lets it write to the store. With `FREE`, each chunk is freed before its visits.
pub fn visit_items<const FREE: bool>(
    store: &mut Store,
    mut list: Id<List>,
    mut visit: impl FnMut(&mut Store, u32) -> Fallible,
) -> Fallible {
    while !list.is_nil() {
        let chunk = Record { id: list, cells: &{ *store.get(list).cells } }; // A copy, as `visit` may overwrite it.
        if FREE {
            store.free_slot(list.cast())?;
        }
        chunk.items().iter().try_for_each(|&item| visit(store, item))?;
        list = chunk.next();
    }
    Ok(())
}

pub fn consume_list(store: &mut Store, list: Id<List>, visit: impl FnMut(&mut Store, u32) -> Fallible) -> Fallible {
    visit_items::<true>(store, list, visit)
}

pub fn drain_list(store: &mut Store, list: Id<List>, output: &mut Buffer<u32>) -> Fallible {
    consume_list(store, list, |_, item| output.push(item))
}
