//! The spellings seen so far, in a trie, with their counts as words, as variants of words, and in word bigrams.

use super::channel::get_class;
use crate::inventory::Symbol;
use crate::util::memory::{AllocError, Budget, Fallible};
use crate::util::table::{Key, Table};
use core::num::NonZeroU32;

/// The index of a node. Eviction changes it, so hosts get [`Node::id`] instead.
pub type NodeIndex = u32;

/// The empty spelling. In bigrams it stands for the edge of a phrase.
pub const ROOT: NodeIndex = 0;
/// The approximate search enters a subtree only if it has more mass than this.
pub const MIN_SEARCH_MASS: f32 = 0.2;
/// Longer spellings are not stored.
const MAX_STORED_LENGTH: usize = 128;
/// Counts are halved at this many tokens, well before an `f32` stops counting.
const MAX_TOKEN_COUNT: f32 = (1 << 22) as f32;

#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct Node {
    /// Assigned when the spelling is first the canonical form of a word.
    pub id: Option<NonZeroU32>,
    /// The tokens that were spelled this way. At the root, all tokens.
    pub spelling_count: f32,
    /// The tokens that were given this node's id. At the root, the phrases.
    pub word_count: f32,
    /// The expected number of tokens whose underlying form is this spelling.
    pub mass: f32,
    pub subtree_mass: f32,
    /// The root's `spelling_count` after the last token that was spelled this way.
    pub spelling_time: f32,
    /// The root's `spelling_count` after the last token that was given this node's id.
    pub word_time: f32,
    /// Whether it was listed or taught as a word.
    pub is_known: bool,
    /// Whether it is a prefix of a known word, and so is never evicted.
    is_pinned: bool,
    /// The list of the children that the search may enter, which `ROOT` ends.
    #[cfg_attr(feature = "snapshot", serde(skip))]
    first_child: NodeIndex,
    #[cfg_attr(feature = "snapshot", serde(skip))]
    next_sibling: NodeIndex,
}

pub struct Lexicon {
    /// Keyed by parent and symbol. A parent precedes its children.
    pub nodes: Table<Node>,
    /// Token counts, keyed by two consecutive words.
    pub bigrams: Table<f32>,
    /// Token counts, keyed by a word and a spelling of it other than the canonical one.
    pub variants: Table<f32>,
    /// The last word learned, or `ROOT` at the start of a phrase, or `None` if that word is not stored.
    pub previous: Option<NodeIndex>,
    pub last_id: u32,
    pinned_count: usize,
    class_count: usize,
}

impl Lexicon {
    pub fn new(class_count: usize, budget: &mut Budget) -> Fallible<Self> {
        let bytes_per_node = Table::<Node>::BYTES_PER_RECORD + Table::<f32>::BYTES_PER_RECORD * 3 / 2;
        let capacity = (budget.remaining_bytes() / bytes_per_node as u64).min(1 << 24) as usize;
        if capacity < 16 {
            return Err(AllocError::Limit);
        }
        let mut nodes = Table::new(capacity, budget)?;
        nodes.find_or_insert([u32::MAX; 2])?;
        let (bigrams, variants) = (Table::new(capacity, budget)?, Table::new(capacity / 2, budget)?);
        Ok(Self { nodes, bigrams, variants, previous: Some(ROOT), last_id: 0, pinned_count: 0, class_count })
    }

    /// Allocates for the words of `length` more symbols.
    pub fn reserve(&mut self, length: usize) -> Fallible {
        self.nodes.reserve(length)?;
        self.variants.reserve(length)?;
        self.bigrams.reserve(2 * length)
    }

    pub fn get_max_length(&self) -> usize {
        MAX_STORED_LENGTH.min(self.nodes.capacity() / 8)
    }

    pub fn get_parent_and_symbol(&self, node: NodeIndex) -> (NodeIndex, Symbol) {
        let [parent, symbol] = self.nodes.records()[node as usize].0;
        (parent, symbol as Symbol)
    }

    /// The nodes from `node` up to a child of the root, with their symbols: its spelling backwards.
    pub fn iterate_path(&self, mut node: NodeIndex) -> impl Iterator<Item = (NodeIndex, Symbol)> {
        core::iter::from_fn(move || {
            let (parent, symbol) = (node != ROOT).then(|| self.get_parent_and_symbol(node))?;
            Some((core::mem::replace(&mut node, parent), symbol))
        })
    }

    /// The children that the search may enter, in an order that no result may depend on.
    pub fn iterate_children(&self, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        let skip_root = |node| (node != ROOT).then_some(node);
        core::iter::successors(skip_root(self.nodes[node].first_child), move |&child| {
            skip_root(self.nodes[child].next_sibling)
        })
    }

    pub fn find(&self, mut spelling: impl Iterator<Item = Symbol>) -> Option<NodeIndex> {
        spelling.try_fold(ROOT, |parent, symbol| self.nodes.find([parent, symbol.into()]))
    }

    pub fn insert(&mut self, mut spelling: impl Iterator<Item = Symbol>) -> Fallible<NodeIndex> {
        spelling.try_fold(ROOT, |parent, symbol| self.nodes.find_or_insert([parent, symbol.into()]))
    }

    pub fn create_id(&mut self) -> Option<NonZeroU32> {
        self.last_id = self.last_id.checked_add(1)?;
        NonZeroU32::new(self.last_id)
    }

    pub fn assign_id(&mut self, node: NodeIndex) {
        self.nodes[node].id = self.nodes[node].id.or_else(|| self.create_id());
    }

    /// Known words may pin half of the nodes, so that eviction can always free a quarter.
    pub fn can_pin(&self, length: usize) -> bool {
        self.pinned_count + length <= self.nodes.capacity() / 2
    }

    pub fn mark_known(&mut self, word: NodeIndex, length: usize) {
        self.nodes[word].is_known = true;
        if self.can_pin(length) {
            self.pin_path(word);
        }
    }

    fn pin_path(&mut self, mut node: NodeIndex) {
        while node != ROOT && !core::mem::replace(&mut self.nodes[node].is_pinned, true) {
            self.pinned_count += 1;
            node = self.get_parent_and_symbol(node).0;
        }
    }

    pub fn add_mass(&mut self, mut node: NodeIndex, mass: f32) {
        self.nodes[node].mass += mass;
        while node != ROOT {
            let old_mass = self.nodes[node].subtree_mass;
            self.nodes[node].subtree_mass += mass;
            if old_mass <= MIN_SEARCH_MASS {
                self.link_if_searchable(node);
            }
            node = self.get_parent_and_symbol(node).0;
        }
        self.nodes[ROOT].subtree_mass += mass;
    }

    fn link_if_searchable(&mut self, node: NodeIndex) {
        let (parent, symbol) = self.get_parent_and_symbol(node);
        if self.nodes[node].subtree_mass > MIN_SEARCH_MASS && get_class(symbol, self.class_count).is_some() {
            self.nodes[node].next_sibling = core::mem::replace(&mut self.nodes[parent].first_child, node);
        }
    }

    /// Derives the search's links and the count of pinned nodes.
    pub fn rebuild_links(&mut self) {
        (self.pinned_count, self.nodes[ROOT].first_child) = (0, ROOT);
        for node in 1..self.nodes.len() as u32 {
            self.nodes[node].first_child = ROOT;
            self.link_if_searchable(node);
            if core::mem::take(&mut self.nodes[node].is_pinned) {
                self.pin_path(node);
            }
        }
    }

    /// Counts the bigram that ends with `word`, which is `ROOT` at the end of a phrase.
    pub fn add_bigram(&mut self, word: NodeIndex) -> Fallible {
        self.nodes[word].word_count += 1.0;
        let previous = self.previous.replace(word);
        previous.map_or(Ok(()), |previous| increment_count(&mut self.bigrams, [previous, word]))
    }

    /// How much more often `second` has followed `first` than it would by chance, smoothed toward 1.
    pub fn compute_association(&self, first: NodeIndex, second: NodeIndex) -> f32 {
        const PRIOR_COUNT: f32 = 0.3;
        let observed = self.bigrams.find([first, second]).map_or(0.0, |index| self.bigrams[index]);
        let total = self.nodes[ROOT].spelling_count + self.nodes[ROOT].word_count + 1.0;
        (observed + PRIOR_COUNT) / (self.nodes[first].word_count * self.nodes[second].word_count / total + PRIOR_COUNT)
    }

    /// Makes sure that one more word of `length` symbols fits. Returns whether that changed the node indices.
    pub fn ensure_capacity(&mut self, length: usize) -> bool {
        let is_full = self.nodes.count_free() < length
            || self.bigrams.count_free() < 2
            || self.variants.count_free() == 0
            || self.nodes[ROOT].spelling_count >= MAX_TOKEN_COUNT;
        if is_full {
            // Freeing a quarter of each table keeps the amortized cost constant.
            let has_slack = |free: usize, capacity: usize| free >= capacity / 4;
            loop {
                self.halve_and_evict();
                let count_tables = [&self.bigrams, &self.variants];
                if has_slack(self.nodes.count_free(), self.nodes.capacity())
                    && count_tables.iter().all(|table| has_slack(table.count_free(), table.capacity()))
                {
                    break;
                }
            }
        }
        is_full
    }

    /// Halves every count, and removes the records whose count falls below 1.
    fn halve_and_evict(&mut self) {
        // Until the links are rebuilt, `next_sibling` holds a node's new index and `first_child` its parent's.
        const EVICTED: NodeIndex = NodeIndex::MAX;
        let indices = 0..self.nodes.len() as u32;
        for index in indices.clone() {
            let node = &mut self.nodes[index];
            (node.spelling_count, node.word_count) = (node.spelling_count / 2.0, node.word_count / 2.0);
            (node.spelling_time, node.word_time) = (node.spelling_time / 2.0, node.word_time / 2.0);
            node.mass = (node.mass / 2.0).max(if node.is_known { node.mass.min(1.0) } else { 0.0 });
            node.subtree_mass = node.mass;
            let is_kept = index == ROOT || node.is_pinned || node.spelling_count.max(node.word_count) >= 1.0;
            node.next_sibling = if is_kept { ROOT } else { EVICTED };
        }
        for index in indices.clone().skip(1).rev() {
            let (node, parent) = (self.nodes[index], self.get_parent_and_symbol(index).0);
            if node.next_sibling != EVICTED {
                self.nodes[parent].subtree_mass += node.subtree_mass;
                self.nodes[parent].next_sibling = ROOT;
            }
        }
        let mut kept_count = 1;
        for index in indices.skip(1) {
            if self.nodes[index].next_sibling != EVICTED {
                self.nodes[index].first_child = self.nodes[self.get_parent_and_symbol(index).0].next_sibling;
                (self.nodes[index].next_sibling, kept_count) = (kept_count, kept_count + 1);
            }
        }
        let renumber = |node: NodeIndex| Some(self.nodes[node].next_sibling).filter(|&index| index != EVICTED);
        self.previous = self.previous.and_then(renumber);
        for table in [&mut self.bigrams, &mut self.variants] {
            table.filter_map(|key, count| {
                (count >= 2.0).then_some(([renumber(key[0])?, renumber(key[1])?], count / 2.0))
            });
        }
        self.nodes.filter_map(|key, node| match node.next_sibling {
            EVICTED => None,
            ROOT => Some((key, node)),
            _ => Some(([node.first_child, key[1]], node)),
        });
        self.rebuild_links();
    }
}

pub fn increment_count(table: &mut Table<f32>, key: Key) -> Fallible {
    table.find_or_insert(key).map(|index| table[index] += 1.0)
}
