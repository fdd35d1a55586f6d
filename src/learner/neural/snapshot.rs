//! The learner's payload of a snapshot, which `docs/snapshot-format.md` specifies, and the import of older states.

use super::Neural;
use super::decoder::Decoder;
use super::decoder::network::{Network, WEIGHT_COUNT, WEIGHTS_HEADER};
use super::statistics::SymbolStatistics;
use super::statistics::recent::SEPARATOR;
use super::statistics::trie::{Node, NodeId, Word};
use super::window::{CONTEXT, WINDOW, Window};
use crate::error::Result;
use crate::inventory::Inventory;
use crate::learner::Unit;
use crate::persist::{Reader, Writer, make_damage_error, require, require_fit};
use crate::util::memory::Buffer;

fn is_count(value: f32) -> bool {
    (0.0..1e12).contains(&value)
}

impl Neural {
    pub(super) fn write_payload(&self, writer: &mut Writer<'_>) {
        let (engine, statistics) = (&self.engine, &self.engine.statistics);
        writer.write(&(WEIGHTS_HEADER, engine.network.get_weights(), &statistics.fused_pairs));
        writer.write(&(
            &statistics.stream,
            &*statistics.symbols,
            &statistics.recent.state,
            &*statistics.recent.symbols,
        ));
        writer.write(&(&statistics.trie.nodes[1..], &statistics.trie.words[1..]));
        writer.write(&(
            engine.history.text_count,
            &engine.history.schedule,
            &*engine.history.windows,
            &engine.next_window,
        ));
    }

    /// Checks what keeps indices in range. No value of the other statistics can make decoding panic or loop.
    pub(super) fn read_payload(&mut self, inventory: &Inventory, reader: &mut Reader<'_>) -> Result<()> {
        let mut weights = Buffer::default();
        require(reader.read::<[u8; 8]>()? == WEIGHTS_HEADER)?;
        reader.read_into(&mut weights)?;
        require(weights.len() == WEIGHT_COUNT)?;
        self.engine.network = Network::from_weights(weights);

        require_fit(self.prepare_learning(inventory, 0))?;
        let (statistics, symbol_count) = (&mut self.engine.statistics, inventory.ranked().len());
        statistics.fused_pairs = reader.read()?;
        require(statistics.fused_pairs.iter().flatten().all(|&rank| usize::from(rank) < symbol_count))?;
        let fused_range = u16::MAX - statistics.fused_pairs.len() as u16..u16::MAX;
        let is_symbol = |symbol: &u16| usize::from(*symbol) < symbol_count || fused_range.contains(symbol);
        statistics.stream = reader.read()?;
        let stream = &statistics.stream;
        require(
            [stream.symbol_count, stream.clause_count, stream.token_count, stream.type_count].into_iter().all(is_count),
        )?;
        require(reader.read_count()? == statistics.symbols.len())?;
        for symbol in statistics.symbols.iter_mut() {
            let mut saved: SymbolStatistics = reader.read()?;
            (saved.class, saved.is_listed_vowel) = (symbol.class, symbol.is_listed_vowel);
            *symbol = saved;
        }
        statistics.recent.state = reader.read()?;
        reader.read_into(&mut statistics.recent.symbols)?;
        require(statistics.recent.symbols.iter().all(|symbol| is_symbol(symbol) || *symbol == SEPARATOR))?;

        let (trie, node_count) = (&mut statistics.trie, reader.read_count()?);
        trie.reserve(node_count, 0)?;
        for index in 1..=node_count {
            let node: Node = reader.read()?;
            let is_new = (node.parent.0 as usize) < index && trie.find_child(node.parent, node.symbol) == NodeId::ROOT;
            require(
                is_new && is_symbol(&node.symbol) && is_count(node.spelling_count) && trie.insert_node(node).is_some(),
            )?;
        }
        let word_count = reader.read_count()?;
        trie.reserve(0, word_count)?;
        for _ in 0..word_count {
            let word: Word = reader.read()?;
            require(
                (1..=node_count).contains(&(word.node.0 as usize)) && trie[word.node].word == 0 && is_count(word.count),
            )?;
            require(trie.spell_backward(word.node).nth(super::statistics::MAX_STORED_LENGTH).is_none())?;
            *trie.get_or_insert_word(word.node, core::iter::empty()).ok_or_else(make_damage_error)? = word;
        }

        let history = &mut self.engine.history;
        (history.text_count, history.schedule) = reader.read()?;
        reader.read_into(&mut history.windows)?;
        self.engine.next_window = reader.read()?;
        let has_symbols =
            |window: &Window| window.symbols[window.get_first_index()..CONTEXT + window.len()].iter().all(is_symbol);
        require(
            history.windows.iter().all(|window| (1..=WINDOW).contains(&window.length.into()) && has_symbols(window)),
        )?;
        require(history.schedule.pending_replays <= history.options.replay_count)?;
        let next = &self.engine.next_window;
        require(next.length == 0 && next.joined == 0 && next.fused == 0 && has_symbols(next))
    }

    /// Imports a phrase of another learner's window, whose gaps give its analysis. Its words come from `import_word`.
    pub fn import_phrase(&mut self, decoder: &mut Decoder, inventory: &Inventory, units: &[Unit]) -> Result<()> {
        self.prepare_learning(inventory, units.len())?;
        let text = super::Text {
            units,
            is_open: false,
            is_continued: false,
            classify_unranked: &|_| super::CharacterClass::Plain,
        };
        self.engine.learn_segmented(&text, super::statistics::Source::Imported, decoder, &mut |_| {});
        Ok(())
    }

    /// Imports a word of another learner's lexicon.
    pub fn import_word(
        &mut self,
        decoder: &mut Decoder,
        inventory: &Inventory,
        ranks: &[u16],
        count: u32,
    ) -> Result<()> {
        self.prepare_learning(inventory, ranks.len())?;
        let statistics = &mut self.engine.statistics;
        statistics.add_lexicon_tokens(ranks.iter().copied(), count);
        if (1..=WINDOW).contains(&ranks.len()) {
            // The word is in the middle of a clause, since the other learner did not count clause edges.
            let mut window = Window { clause_offset: 1, is_open: true, ..Window::EMPTY };
            ranks.iter().for_each(|&rank| window.push(rank, false, false));
            window.probabilities[CONTEXT + 1..CONTEXT + ranks.len()].fill(0);
            statistics.trie.find_matches(&window, &mut decoder.matches);
            statistics.count_words(&window, count as f32, false, &decoder.matches);
        }
        Ok(())
    }
}
