//! The identifier's part of a snapshot. The hash indices and the trie's links are rebuilt on loading.

use super::Identifier;
use super::channel::Totals;
use super::lexicon::ROOT;
use crate::error::Result;
use crate::persist::{Reader, Writer, make_damage_error, require};
use crate::util::memory::Buffer;

/// Above any count that learning can reach, and low enough that no score overflows.
const MAX_COUNT: f32 = 1e18;

fn are_counts(values: &[f32]) -> bool {
    values.iter().all(|value| (0.0..MAX_COUNT).contains(value))
}

impl Identifier {
    pub fn save(&self, writer: &mut Writer<'_>) {
        let Self { lexicon, channel, detector, .. } = self;
        // Classes after the last one with counts are left out, so that the bytes do not depend on when symbols were named.
        let has_counts = |class: usize| channel.frequencies[class] > 0.0 || channel.row_sums[class] != [0.0; 2];
        let count = 1 + (0..channel.frequencies.len()).rposition(has_counts).unwrap_or(0);
        writer.write(&(
            &channel.cells[..count * count],
            &channel.row_sums[..count],
            &channel.frequencies[..count],
            channel.totals,
        ));
        writer.write(&(lexicon.last_id, lexicon.previous, lexicon.nodes.records()));
        writer.write(&(lexicon.bigrams.records(), lexicon.variants.records()));
        let used_entries = (0_u32..).zip(detector.cache.iter()).filter(|(_, entry)| **entry != 0);
        writer.write(&(detector.history, detector.counts, detector.uncertainty, used_entries.clone().count()));
        used_entries.for_each(|entry| writer.write(&entry));
    }

    /// Reads what `save` wrote into a new identifier with the same budget.
    pub fn load(&mut self, reader: &mut Reader<'_>, symbol_count: usize) -> Result<()> {
        let Self { lexicon, channel, detector, .. } = self;
        reader.read_into(&mut channel.cells)?;
        reader.read_into(&mut channel.row_sums)?;
        reader.read_into(&mut channel.frequencies)?;
        channel.totals = reader.read()?;
        channel.reserve(symbol_count)?;
        let Totals { observed, aligned, substituted, deleted, inserted } = channel.totals;
        let totals = [observed, aligned, substituted, deleted, inserted];
        require(
            [channel.cells.as_flattened(), channel.row_sums.as_flattened(), &channel.frequencies, &totals]
                .into_iter()
                .all(are_counts),
        )?;
        require(
            channel.row_sums.len() == channel.frequencies.len() && channel.cells.len() == channel.row_sums.len().pow(2),
        )?;

        (lexicon.last_id, lexicon.previous) = reader.read()?;
        let last_id = lexicon.last_id;
        reader.read_table(&mut lexicon.nodes, |_, node| {
            node.id.is_none_or(|id| id.get() <= last_id)
                && are_counts(&[node.spelling_count, node.word_count, node.mass, node.subtree_mass])
                && are_counts(&[node.spelling_time, node.word_time])
        })?;
        let node_count = lexicon.nodes.len() as u32;
        require(lexicon.nodes[ROOT].id.is_none())?;
        for (index, &([parent, symbol], _)) in (0..).zip(lexicon.nodes.records()).skip(1) {
            require(parent < index && (symbol as usize) < symbol_count)?;
            require(lexicon.iterate_path(index).nth(lexicon.get_max_length()).is_none())?;
        }
        for table in [&mut lexicon.bigrams, &mut lexicon.variants] {
            reader.read_table(table, |key, count| {
                key.iter().all(|&node| node < node_count) && (1.0..MAX_COUNT).contains(&count)
            })?;
        }
        lexicon.rebuild_links();
        (detector.history, detector.counts, detector.uncertainty) = reader.read()?;
        require(are_counts(detector.counts.as_flattened()) && are_counts(&detector.uncertainty))?;
        detector.reserve()?;
        for _ in 0..reader.read_count()? {
            let (index, entry): (u32, u32) = reader.read()?;
            *detector.cache.get_mut(index as usize).ok_or_else(make_damage_error)? = entry;
        }
        let mut ids = Buffer::collect(lexicon.nodes.records().iter().filter_map(|(_, node)| node.id))?;
        ids.sort_unstable();
        let has_previous = lexicon.previous.is_none_or(|node| node < node_count);
        require(ids.is_sorted_by(|a, b| a < b) && has_previous && lexicon.can_pin(0))
    }
}
