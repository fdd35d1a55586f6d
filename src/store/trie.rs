//! The lexicon: a trie from spellings to nodes.
//!
//! Most nodes have one child, whose id is then the node's `children` field. From the second child on, the children are
//! in the hash index, and the field holds [`INDEXED_FLAG`], a [filter bit](get_filter_bit) per child and, in its low
//! half, the child count.

use super::cells::Store;
use super::index::Index;
use super::records::{Id, Kind, Node, ROOT, Record, Untyped};
use crate::util::memory::Fallible;

/// Longer words are counted but not stored. Otherwise one long line, learned whole and repeated, takes quadratic time.
pub const MAX_WORD_LENGTH: usize = 128;
pub(super) const INDEXED_FLAG: u32 = 1 << 31;

pub type Spelling = heapless::Vec<u16, MAX_WORD_LENGTH>;

/// If this bit of an indexed node's `children` is clear, the node has no child for `symbol`.
pub(super) fn get_filter_bit(symbol: u16) -> u32 {
    1 << (16 + symbol % 16)
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn find_child<'a>(index: &Index<'a>, node: Record<'_, Node>, symbol: u16) -> Option<Record<'a, Node>> {
    let first = match node.children() {
        only_child @ ..INDEXED_FLAG => Id::new(only_child),
        bits if bits & get_filter_bit(symbol) == 0 => return None,
        _ => index.get_bucket_head(node.id.index(), symbol.into()),
    };
    index.search_chain(first, node.id.index(), symbol.into()).map(Record::cast)
}

#[inline]
pub fn find_child_id(index: &Index<'_>, node: Id<Node>, symbol: u16) -> Id<Node> {
    find_child(index, index.get(node), symbol).map_or(Id::NIL, |child| child.id)
}

/// Returns the descendant of `node` along `symbols`, or nil.
pub fn find_node(index: &Index<'_>, node: Id<Node>, mut symbols: impl Iterator<Item = u16>) -> Id<Node> {
    symbols.try_fold(index.get(node), |node, symbol| find_child(index, node, symbol)).map_or(Id::NIL, |node| node.id)
}

/// Firmware has no memory to spare for the cache.
const ROOT_CACHE_SIZE: usize = if cfg!(target_os = "none") { 0 } else { 64 };

/// A direct-mapped cache of the root's children. Each hit is validated, so one cache can serve any store.
pub struct RootCache([Id<Node>; ROOT_CACHE_SIZE]);

impl Default for RootCache {
    fn default() -> Self {
        Self([Id::NIL; _])
    }
}

impl RootCache {
    /// `index` must be [truncated](Index::truncate) to the store's slot count.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn find_child<'a>(&mut self, index: &Index<'a>, symbol: u16) -> Option<Record<'a, Node>> {
        let search = || find_child(index, index.get(ROOT), symbol);
        let Some(cached) = self.0.get_mut(usize::from(symbol) % ROOT_CACHE_SIZE.max(1)) else { return search() };
        let hit = index.slots.get(cached.index() as usize).filter(|cells| cells[..2] == [ROOT.index(), symbol.into()]);
        hit.map(|cells| Record { id: *cached, cells }).or_else(|| {
            core::hint::cold_path();
            search().inspect(|child| *cached = child.id)
        })
    }
}

fn insert_child(store: &mut Store, node: Id<Node>, symbol: u16) -> Fallible<Id<Node>> {
    let child = Id::<Node>::new(store.allocate_slot([node.index(), symbol.into(), 0, 0, 0, 0, 0, 0])?);
    let bits = match store.get(node).children() {
        0 => return store.set(node, Node::CHILDREN, child.index()).map(|()| child),
        only_child @ ..INDEXED_FLAG => {
            let sibling = Id::<Untyped>::new(only_child);
            store.insert_key(sibling)?;
            INDEXED_FLAG | get_filter_bit(store.get(sibling).key() as u16) | 1
        }
        bits => bits,
    };
    store.insert_key(child.cast())?;
    store.set(node, Node::CHILDREN, (bits + 1) | get_filter_bit(symbol)).map(|()| child)
}

/// Returns the node of `length` symbols, and inserts it if it is new. Past [`MAX_WORD_LENGTH`] it has no parent.
pub fn intern_node(store: &mut Store, length: usize, mut symbols: impl Iterator<Item = u16>) -> Fallible<Id<Node>> {
    if length > MAX_WORD_LENGTH {
        return store.allocate_slot([0, Kind::Node.make_key(0), 0, 0, 0, 0, 0, 0]).map(Id::new);
    }
    symbols.try_fold(ROOT, |node, symbol| match find_child_id(&store.index(), node, symbol) {
        Id::NIL => insert_child(store, node, symbol),
        child => Ok(child),
    })
}

pub(super) fn is_referenced(node: Record<'_, Node>) -> bool {
    node.customer_count() | node.children() | node.follower_count() != 0
}

/// Frees `node` if it is unreferenced, and then each ancestor that this leaves unreferenced.
pub fn prune_node(store: &mut Store, mut node: Id<Node>) -> Fallible {
    while node != ROOT && !is_referenced(store.get(node)) {
        let parent = store.get(node).parent();
        if parent.is_nil() {
            return store.free_slot(node.cast());
        }
        let bits = store.get(parent).children();
        if bits >= INDEXED_FLAG {
            store.remove_key(node.cast())?;
        }
        store.free_slot(node.cast())?;
        store.set(parent, Node::CHILDREN, if bits >= INDEXED_FLAG && bits as u16 > 1 { bits - 1 } else { 0 })?;
        node = parent;
    }
    Ok(())
}

/// Returns the symbols from the root to `node`, or none if the spelling was too long to store.
pub fn read_spelling(store: &Store, node: Id<Node>) -> Spelling {
    let (mut spelling, mut node) = (Spelling::new(), store.get(node));
    while !node.parent().is_nil() && spelling.push(node.payload() as u16).is_ok() {
        node = store.get(node.parent());
    }
    spelling.reverse();
    spelling
}
