//! One trie of n-grams and words, with a hash index on (parent, symbol).

use crate::learner::neural::window::{CONTEXT, ORDER, WINDOW, Window};
use crate::util::memory::{Budget, Buffer, Fallible};

/// The index of a [`Node`]. Parents precede their children.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Zeroable)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct NodeId(pub u32);

impl NodeId {
    /// The empty string. It is nobody's child, so it also ends a hash chain.
    pub const ROOT: Self = Self(0);
}

/// A running mean of boundary probabilities, in which 255 * 128 is 1.
pub type Rate = u16;
pub const RATE_ONE: f32 = 255.0 * 128.0;

/// The gaps of an n-gram that have statistics: before it, after its first to fourth symbol, and after it.
pub const GAP_BEFORE: usize = 0;
pub const GAP_AFTER: usize = 5;

/// The statistics of a string. Beyond [`ORDER`] symbols only `count` is kept, and only for words.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct Node {
    pub parent: NodeId,
    pub symbol: u16,
    /// The next node in the hash chain.
    #[cfg_attr(feature = "snapshot", serde(skip))]
    pub next: NodeId,
    /// The index of its [`Word`], or 0.
    #[cfg_attr(feature = "snapshot", serde(skip))]
    pub word: u32,
    pub count: u32,
    /// Occurrences at the start and at the end of a clause.
    pub initial_count: u32,
    pub final_count: u32,
    /// The clock at its last occurrence.
    pub last_seen: u32,
    /// For a bigram, its count inside word types.
    pub spelling_count: f32,
    pub boundary_rates: [Rate; 6],
    /// For each gap, taught boundaries minus taught non-boundaries, saturating.
    pub taught_votes: [i8; 6],
    /// The mean surprisal of the symbol before it and of the symbol after it, in fixed point.
    pub surprisals: [u16; 2],
}

/// The statistics of a string as a word. The `f32` counts are expected values.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct Word {
    pub node: NodeId,
    pub count: f32,
    /// Tokens at the start of a clause, at its end, and at both.
    pub initial_count: f32,
    pub final_count: f32,
    pub isolated_count: f32,
    /// Its count in word lists.
    pub listed_count: u32,
    pub taught_count: u32,
    /// Its tokens in answers, lists and taught lines: the count that the lexicon reports.
    pub lexicon_count: u32,
    pub last_seen: u32,
    /// One-hash Bloom filters of the words before it and after it.
    pub neighbours: [u32; 2],
}

pub struct Trie {
    pub nodes: Buffer<Node>,
    /// The first is a sentinel with no counts.
    pub words: Buffer<Word>,
    /// The heads of the hash chains. There are never fewer than nodes, because eviction uses them as its scratch.
    pub(super) buckets: Buffer<NodeId>,
}

/// The nodes of a window's substrings, by array index of the first symbol.
#[derive(bytemuck::Zeroable)]
pub struct Matches {
    /// Indexed by `[start][length - 1]`, and valid up to `lengths[start]`.
    pub nodes: [[NodeId; WINDOW]; CONTEXT + WINDOW],
    pub lengths: [u8; CONTEXT + WINDOW],
}

impl Matches {
    #[inline]
    pub fn get_prefixes(&self, start: usize) -> &[NodeId] {
        &self.nodes[start][..usize::from(self.lengths[start])]
    }

    /// The root if the trie lacks the substring.
    #[inline]
    pub fn get_node(&self, start: usize, length: usize) -> NodeId {
        if length <= usize::from(self.lengths[start]) { self.nodes[start][length - 1] } else { NodeId::ROOT }
    }
}

impl core::ops::Index<NodeId> for Trie {
    type Output = Node;
    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl core::ops::IndexMut<NodeId> for Trie {
    #[inline]
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.0 as usize]
    }
}

impl Trie {
    const NODES_PER_WORD: usize = 3;
    const BUCKETS_PER_NODE: usize = 2;
    /// The memory of one node, with its share of the words and the index.
    pub const BYTES_PER_NODE: usize = size_of::<Node>()
        + size_of::<Word>().div_ceil(Self::NODES_PER_WORD)
        + Self::BUCKETS_PER_NODE * size_of::<NodeId>();

    /// `node_limit` must be at least 3.
    pub fn new(node_limit: usize, budget: &mut Budget) -> Fallible<Self> {
        let mut trie = Self {
            nodes: budget.buffer(node_limit)?,
            words: budget.buffer(node_limit / Self::NODES_PER_WORD)?,
            buckets: budget.buffer(node_limit * Self::BUCKETS_PER_NODE)?,
        };
        trie.nodes.push(Node::default())?;
        trie.words.push(Word::default())?;
        trie.buckets.push(NodeId::ROOT)?;
        Ok(trie)
    }

    /// Allocates for more nodes and words, or up to the limit, so that inserting them allocates nothing.
    pub fn reserve(&mut self, new_node_count: usize, new_word_count: usize) -> Fallible {
        let node_count = self.nodes.len().saturating_add(new_node_count).min(self.nodes.limit());
        self.nodes.reserve(node_count - self.nodes.len())?;
        self.words.reserve(new_word_count.min(self.words.limit() - self.words.len()))?;
        self.buckets.reserve(self.get_bucket_count(node_count).saturating_sub(self.buckets.len()))
    }

    fn get_bucket_count(&self, node_count: usize) -> usize {
        node_count.saturating_mul(4).min(self.buckets.limit())
    }

    #[inline]
    fn find_bucket(&self, parent: NodeId, symbol: u16) -> usize {
        let hash = (parent.0 ^ u32::from(symbol).wrapping_mul(0x85EB_CA6B)).wrapping_mul(0x9E37_79B1);
        ((u64::from(hash) * self.buckets.len() as u64) >> 32) as usize
    }

    /// The root if there is no such child.
    #[inline]
    pub fn find_child(&self, parent: NodeId, symbol: u16) -> NodeId {
        let mut id = self.buckets[self.find_bucket(parent, symbol)];
        while id != NodeId::ROOT && (self[id].parent != parent || self[id].symbol != symbol) {
            id = self[id].next;
        }
        id
    }

    /// `None` if the child is missing and the trie is full.
    #[inline]
    pub fn get_or_insert_child(&mut self, parent: NodeId, symbol: u16) -> Option<NodeId> {
        match self.find_child(parent, symbol) {
            NodeId::ROOT => self.insert_node(Node { parent, symbol, ..Node::default() }),
            id => Some(id),
        }
    }

    pub fn insert_node(&mut self, node: Node) -> Option<NodeId> {
        let id = NodeId(self.nodes.len() as u32);
        self.nodes.push(node).ok()?;
        self.link_node(id);
        if self.nodes.len() > self.buckets.len() / 3 * 2 && self.buckets.len() < self.buckets.limit() {
            self.rebuild_index();
        }
        Some(id)
    }

    #[inline]
    fn link_node(&mut self, id: NodeId) {
        let bucket = self.find_bucket(self[id].parent, self[id].symbol);
        self[id].next = core::mem::replace(&mut self.buckets[bucket], id);
    }

    #[cold]
    pub(super) fn rebuild_index(&mut self) {
        // If this fails the old buckets remain, with longer chains.
        let _ = self.buckets.grow_to(self.get_bucket_count(self.nodes.len()), NodeId::ROOT);
        self.buckets.fill(NodeId::ROOT);
        (1..self.nodes.len() as u32).for_each(|index| self.link_node(NodeId(index)));
    }

    /// The word of a node, or the sentinel.
    #[inline]
    pub fn get_word(&self, id: NodeId) -> &Word {
        &self.words[self[id].word as usize]
    }

    /// The word that is spelled by the node `prefix` and then by `suffix`. `None` if the trie is full.
    #[inline]
    pub fn get_or_insert_word(&mut self, prefix: NodeId, mut suffix: impl Iterator<Item = u16>) -> Option<&mut Word> {
        let node = suffix.try_fold(prefix, |parent, symbol| self.get_or_insert_child(parent, symbol))?;
        if self[node].word == 0 {
            self.words.push(Word { node, ..Word::default() }).ok()?;
            self[node].word = self.words.len() as u32 - 1;
        }
        let index = self[node].word as usize;
        Some(&mut self.words[index])
    }

    /// The symbols of a node, last first.
    pub fn spell_backward(&self, id: NodeId) -> impl Iterator<Item = u16> {
        core::iter::successors(Some(id), |&id| Some(self[id].parent))
            .take_while(|&id| id != NodeId::ROOT)
            .map(|id| self[id].symbol)
    }

    /// Removes the matches that occur only in the window itself, which must have been learned.
    pub fn remove_unique_matches(&self, window: &Window, matches: &mut Matches) {
        for start in window.get_first_index()..CONTEXT + window.len() {
            // The first occurrence of a string above `ORDER` symbols is not counted.
            let is_shared = |(index, &id): (usize, &NodeId)| {
                self[id].count > u32::from(index < ORDER) || self.get_word(id).listed_count > 0
            };
            let last = matches.get_prefixes(start).iter().enumerate().rposition(is_shared);
            matches.lengths[start] = last.map_or(0, |index| index as u8 + 1);
        }
    }

    /// Looks up every substring of the window, and the n-grams that start in its context.
    pub fn find_matches(&self, window: &Window, matches: &mut Matches) {
        let end = CONTEXT + window.len();
        for start in window.get_first_index()..end {
            let max_end = if start < CONTEXT { end.min(start + ORDER) } else { end };
            let (mut node, mut length) = (NodeId::ROOT, 0);
            for (slot, &symbol) in matches.nodes[start].iter_mut().zip(&window.symbols[start..max_end]) {
                node = self.find_child(node, symbol);
                if node == NodeId::ROOT {
                    break;
                }
                (*slot, length) = (node, length + 1);
            }
            matches.lengths[start] = length;
        }
    }
}
