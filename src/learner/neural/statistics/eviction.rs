//! Removes records from the trie: the least useful when it is full, and the oldest under `forget-after`.

use super::Statistics;
use super::trie::{Node, NodeId, Trie, Word};
use crate::learner::neural::math::log2;
use crate::learner::neural::window::WINDOW;
use crate::util::memory::Fallible;

/// Without word lists the trie stays under this size, so that an endless stream takes fixed memory and time.
const MAX_UNLISTED_NODES: usize = 1 << 19;
/// Eviction starts when fewer records than this are free, which is about what one window inserts.
const FREE_NODES: usize = 224;
const FREE_WORDS: usize = 48;
/// The smallest trie that leaves room after an eviction.
pub const MIN_NODES: usize = 4 * FREE_NODES;

const PRIORITY_COUNT: usize = 128;

/// From 1 to `PRIORITY_COUNT - 1`. It rises with the counts, and falls with the time since the last occurrence.
fn get_priority(node: &Node, word: &Word, clock: u32) -> u32 {
    let supervised = 4096.0 * (word.listed_count.min(1) + word.taught_count.min(1)) as f32;
    let count = node.count as f32 + 8.0 * word.count + 16.0 * word.lexicon_count as f32 + supervised;
    let age = clock.wrapping_sub(node.last_seen).min(clock.wrapping_sub(word.last_seen));
    let priority = (3 * log2(count + 0.25) - 2 * log2(age as f32 + 16.0)) / 256 + 64;
    priority.clamp(1, PRIORITY_COUNT as i32 - 1) as u32
}

impl Trie {
    /// Sets each node's `next` to the highest priority in its subtree. `remove_below` must follow.
    fn assign_priorities(&mut self, get_priority: impl Fn(&Node, &Word) -> u32) {
        self.nodes.iter_mut().for_each(|node| node.next = NodeId(0));
        for index in (1..self.nodes.len()).rev() {
            let node = &self.nodes[index];
            let (parent, priority) =
                (node.parent, node.next.0.max(get_priority(node, &self.words[node.word as usize])));
            self.nodes[index].next.0 = priority;
            self[parent].next.0 = self[parent].next.0.max(priority);
        }
    }

    /// Keeps the nodes of at least this priority, in their order, and rebuilds the index.
    fn remove_below(&mut self, min_priority: u32) {
        let mut kept_count = 1;
        self.buckets[0] = NodeId::ROOT;
        for index in 1..self.nodes.len() {
            let node = self.nodes[index];
            self.buckets[index] = NodeId::ROOT;
            if node.next.0 >= min_priority {
                self.buckets[index] = NodeId(kept_count as u32);
                self.nodes[kept_count] = Node { parent: self.buckets[node.parent.0 as usize], ..node };
                kept_count += 1;
            }
        }
        self.nodes.truncate(kept_count);
        kept_count = 1;
        for index in 1..self.words.len() {
            let node = self.buckets[self.words[index].node.0 as usize];
            if node != NodeId::ROOT {
                self.words[kept_count] = Word { node, ..self.words[index] };
                self[node].word = kept_count as u32;
                kept_count += 1;
            }
        }
        self.words.truncate(kept_count);
        self.rebuild_index();
    }
}

impl Statistics {
    fn get_node_limit(&self) -> usize {
        self.trie.nodes.limit().min(MAX_UNLISTED_NODES.saturating_add(self.stream.listed_symbol_count as usize))
    }

    /// Allocates for `count` more records, or for as many as can exist before an eviction.
    pub fn reserve_records(&mut self, count: usize) -> Fallible {
        let max_count = self.get_node_limit().saturating_sub(self.trie.nodes.len()) + WINDOW * WINDOW;
        self.trie.reserve(
            count.min(max_count),
            count.min(self.get_node_limit().saturating_sub(self.trie.words.len()) + WINDOW * WINDOW),
        )
    }

    /// Makes room for one window, or for one word of up to `FREE_NODES` symbols.
    #[inline]
    pub fn ensure_free_records(&mut self) {
        let node_limit = self.get_node_limit();
        if self.trie.nodes.len() + FREE_NODES > node_limit
            || self.trie.words.len() + FREE_WORDS > self.trie.words.limit()
        {
            self.evict_records(node_limit);
        }
    }

    #[cold]
    fn evict_records(&mut self, node_limit: usize) {
        let (trie, clock) = (&mut self.trie, self.stream.clock);
        trie.assign_priorities(|node, word| get_priority(node, word, clock));
        let mut histogram = [[0u32; 2]; PRIORITY_COUNT];
        for node in &trie.nodes[1..] {
            let [node_count, word_count] = &mut histogram[node.next.0 as usize];
            *node_count += 1;
            *word_count += u32::from(node.word != 0);
        }
        let (mut node_count, mut word_count) = (0, 0);
        let first_removed = histogram.iter().rposition(|counts| {
            (node_count, word_count) = (node_count + counts[0] as usize, word_count + counts[1] as usize);
            node_count > (node_limit - FREE_NODES) / 8 * 7 || word_count > (trie.words.limit() - FREE_WORDS) / 8 * 7
        });
        trie.remove_below(first_removed.map_or(0, |priority| priority as u32 + 1));
    }

    /// Removes what has not occurred in the last `max_age` ticks of the clock, but for listed words.
    pub fn remove_older_than(&mut self, max_age: u32) {
        let clock = self.stream.clock;
        for word in self.trie.words.iter_mut().filter(|word| clock.wrapping_sub(word.last_seen) > max_age) {
            let Word { node, listed_count, last_seen, .. } = *word;
            *word = Word { node, listed_count, last_seen, lexicon_count: listed_count, ..Word::default() };
        }
        self.trie.assign_priorities(|node, word| {
            u32::from(clock.wrapping_sub(node.last_seen) <= max_age || word.lexicon_count > 0 || word.count > 0.0)
        });
        self.trie.remove_below(1);
    }
}
