//! The bigrams, which are all in the hash index.

use super::cells::Store;
use super::index::Index;
use super::records::{Id, Kind, Node, Pair};
use crate::util::memory::Fallible;

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn find_pair(index: &Index<'_>, context: Id<Node>, word: Id<Node>) -> Id<Pair> {
    index.find_key(context.index(), Kind::Pair.make_key(word.index())).cast()
}

pub fn insert_pair(store: &mut Store, context: Id<Node>, word: Id<Node>) -> Fallible<Id<Pair>> {
    let id = Id::new(store.allocate_slot([context.index(), Kind::Pair.make_key(word.index()), 0, 0, 0, 0, 0, 0])?);
    store.insert_key(id).map(|()| id.cast())
}

pub fn remove_pair(store: &mut Store, pair: Id<Pair>) -> Fallible {
    store.remove_key(pair.cast())?;
    store.free_slot(pair.cast())
}
