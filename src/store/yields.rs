//! The yields of adapted categories. All categories share the trie, and each node has a linked list of its yields.

use super::cells::Store;
use super::index::Index;
use super::records::{Id, Kind, Node, ROOT, Record, Table, Yield};
use super::trie;
use crate::util::memory::Fallible;

impl Record<'_, Yield> {
    pub fn category(self) -> u16 {
        self.payload() as u16
    }
}

pub fn get_table_yield(store: &Store, table: Id<Table>) -> Record<'_, Yield> {
    store.get(store.get(table).dish().cast())
}

pub fn iter_yields<'a>(index: &Index<'a>, node: Record<'_, Node>) -> impl Iterator<Item = Record<'a, Yield>> + use<'a> {
    let (index, mut next) = (*index, node.first_yield());
    core::iter::from_fn(move || (!next.is_nil()).then(|| index.get(next)).inspect(|record| next = record.next()))
}

fn find_at_node(store: &Store, node: Id<Node>, category: u16) -> Option<Id<Yield>> {
    iter_yields(&store.index(), store.get(node)).find(|record| record.category() == category).map(|record| record.id)
}

pub fn find_yield(store: &Store, category: u16, symbols: impl Iterator<Item = u16>) -> Option<Id<Yield>> {
    find_at_node(store, trie::find_node(&store.index(), ROOT, symbols), category)
}

pub fn intern_yield(
    store: &mut Store,
    category: u16,
    symbols: impl ExactSizeIterator<Item = u16>,
) -> Fallible<Id<Yield>> {
    let length = symbols.len();
    let node = trie::intern_node(store, length, symbols)?;
    if let Some(id) = find_at_node(store, node, category) {
        return Ok(id);
    }
    let (key, next) = (Kind::Yield.make_key(category.into()), store.get(node).first_yield());
    let id = Id::new(store.allocate_slot([node.index(), key, next.index(), 0, 0, 0, length as u32, 0])?);
    store.set(node, Node::FIRST_YIELD, id).map(|()| id)
}

/// Frees a yield that has no customers, and the trie nodes that only it used.
pub fn remove_yield(store: &mut Store, id: Id<Yield>) -> Fallible {
    let (node, next) = (store.get(id).node(), store.get(id).next());
    let previous = iter_yields(&store.index(), store.get(node)).find(|other| other.next() == id).map(|other| other.id);
    match previous {
        Some(previous) => store.set(previous, Yield::NEXT, next)?,
        None => store.set(node, Node::FIRST_YIELD, next)?,
    }
    store.free_slot(id.cast())?;
    trie::prune_node(store, node)
}
