//! Snapshots: the same bytes on every platform, to and from memory. `docs/snapshot-format.md` specifies them.

mod format1;

use super::answer::{Mark, reserve_unbounded};
use super::input::Limits;
use super::{Segmenter, Statistics, Utterance};
use crate::config::Config;
use crate::error::{ErrorKind, Result, error};
use crate::inventory::{
    BLANK, CONSONANT, Class, EITHER, Inventory, PAUSE, STRESS_MARK, STRESSED, Symbol, UNRANKED, VOWEL,
};
use crate::learner::{Learner, Word, with_learner};
use crate::persist::{Format, Reader, Writer, collect_bytes, make_damage_error, measure, require, stream};
use crate::util::{Buffer, Fallible};
use alloc::vec::Vec;

const FORMAT: Format = Format { signature: *b"SEGUE\0SN", version: 2, name: "snapshot" };
/// Counts of utterances and stream positions stay below this, so that they cannot overflow.
const MAX_COUNT: u64 = 1 << 62;

/// Settings are saved by name, so that a new option needs no new format.
pub fn encode_settings(explicit: &Config, resolved: &Config) -> Fallible<Buffer<u8>> {
    let write_settings = |writer: &mut Writer<'_>| {
        writer.write(&resolved.entries().count());
        for (name, value) in resolved.entries() {
            writer.write(&(name, format_args!("{value}"), explicit.entries().any(|entry| entry.0 == name)));
        }
    };
    collect_bytes(measure(write_settings), |sink| stream(sink, write_settings))
}

fn decode_settings(bytes: &[u8], with_defaults: bool) -> Result<Config> {
    let (mut reader, mut config) = (Reader { bytes, version: FORMAT.version }, Config::default());
    for _ in 0..reader.read_count()? {
        let (name, value, is_explicit): (_, _, bool) = reader.read()?;
        if is_explicit || with_defaults {
            config.set(name, value)?;
        }
    }
    reader.finish().map(|()| config)
}

fn read_unbounded<'a, T: serde::Deserialize<'a>>(reader: &mut Reader<'a>, buffer: &mut Buffer<T>) -> Result<()> {
    let count = reader.read_count()?;
    reserve_unbounded(buffer, count)?;
    (0..count).try_for_each(|_| Ok(buffer.push(reader.read()?)?))
}

fn save_inventory(inventory: &Inventory, writer: &mut Writer<'_>) {
    writer.write(&inventory.len());
    for symbol in 0..inventory.len() as Symbol {
        let class = inventory.entry(symbol).map_or(PAUSE, |entry| entry.class);
        writer.write(&(inventory.name(symbol).unwrap_or_default(), class));
    }
    writer.write(&inventory.ranked().len());
    (0..).zip(inventory.ranked()).for_each(|(rank, symbol)| writer.write(&(symbol, inventory.alphabet.class(rank))));
}

/// `read_symbol` reads a name and its class. Both are restored as saved, whatever this release would make of the name.
fn load_inventory<'a>(
    inventory: &mut Inventory,
    config: &Config,
    reader: &mut Reader<'a>,
    read_symbol: impl Fn(&Inventory, &mut Reader<'a>) -> Result<(&'a str, Class)>,
) -> Result<()> {
    let is_speech = |class| [CONSONANT, VOWEL, STRESSED, STRESS_MARK, EITHER].contains(&class);
    // Only these options make a model refer to ranks.
    if config.grammar.is_none() && config.delete.is_none() {
        inventory.unrank_from(0);
    }
    for symbol in 0..reader.read_count()? {
        let (name, class) = read_symbol(inventory, reader)?;
        let is_allowed = symbol < inventory.len() || !inventory.is_closed();
        require([PAUSE, BLANK].contains(&class) || (is_speech(class) && is_allowed))?;
        require(usize::from(inventory.add_with_class(name, class)?) == symbol)?;
    }
    let rank_count = reader.read_count()?;
    for rank in 0..rank_count {
        let (symbol, class) = reader.read()?;
        let entry = inventory.entry(symbol).filter(|entry| !entry.is_pause()).ok_or_else(make_damage_error)?;
        require(usize::from(if entry.rank == UNRANKED { inventory.rank(symbol)? } else { entry.rank }) == rank)?;
        require(is_speech(class))?;
        inventory.alphabet.set(rank as u16, class);
    }
    require(rank_count == inventory.ranked().len())
}

fn load_statistics(reader: &mut Reader<'_>) -> Result<Statistics> {
    let (utterances, unparsed, skipped): (u64, u64, u64) = reader.read()?;
    require(utterances < MAX_COUNT && unparsed.max(skipped) <= utterances)?;
    Ok(Statistics { utterances, unparsed, skipped })
}

impl Segmenter {
    /// The options that it was created with, without `weights`. The result is allocated outside the memory limit.
    ///
    /// # Errors
    ///
    /// [`OutOfMemory`](ErrorKind::OutOfMemory) if an allocation fails.
    pub fn config(&self) -> Result<Config> {
        decode_settings(&self.saved_settings, false)
    }

    /// Like [`config`](Self::config), with the value that each unset option defaulted to.
    ///
    /// ```
    /// let segmenter = segue::Segmenter::new(&segue::Config::from_pairs([("model", "bigram")])?)?;
    /// assert_eq!((segmenter.config()?.alpha, segmenter.resolved_config()?.alpha), (None, Some(3000.0)));
    /// # Ok::<(), segue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`OutOfMemory`](ErrorKind::OutOfMemory) if an allocation fails.
    pub fn resolved_config(&self) -> Result<Config> {
        decode_settings(&self.saved_settings, true)
    }

    fn write_contents(&self, writer: &mut Writer<'_>) {
        writer.write(&(&*self.saved_settings, self.learner.name()));
        save_inventory(&self.inventory, writer);
        let (Statistics { utterances, unparsed, skipped }, committed) = (self.statistics, self.committed());
        writer.write(&(utterances, unparsed, skipped, self.fed(), self.live.offset, self.live.cursor));
        writer.write(&*self.live.boundaries);
        writer.write(&committed.words.len());
        for word in committed.words {
            writer.write(&(word.start, word.end, word.confidence(), word.deleted, word.id, word.is_known));
        }
        committed.boundaries.iter().for_each(|boundary| writer.write(boundary));
        self.identities.save(writer);
        with_learner!(&self.learner, |learner| learner.save(writer));
    }

    /// Passes a snapshot to `write` in consecutive pieces. It allocates nothing, so it works when memory has run out.
    ///
    /// ```
    /// let segmenter = segue::Segmenter::new(&segue::Config::from_pairs([("model", "bigram")])?)?;
    /// let mut file = Vec::new();
    /// segmenter.save_with(&mut |piece| file.extend_from_slice(piece));
    /// assert_eq!(file, segmenter.save()?);
    /// # Ok::<(), segue::Error>(())
    /// ```
    pub fn save_with(&self, write: &mut dyn FnMut(&[u8])) {
        FORMAT.write_file(self.snapshot_size(), write, |writer| self.write_contents(writer));
    }

    /// The number of bytes that a snapshot would now take.
    pub fn snapshot_size(&self) -> usize {
        FORMAT.measure_file(|writer| self.write_contents(writer))
    }

    /// Writes a snapshot to the start of `buffer`, and returns its size. It allocates nothing.
    ///
    /// # Errors
    ///
    /// [`BufferTooSmall`](ErrorKind::BufferTooSmall) if `buffer` is shorter than [`snapshot_size`](Self::snapshot_size).
    pub fn save_into(&self, buffer: &mut [u8]) -> Result<usize> {
        let (size, capacity) = (self.snapshot_size(), buffer.len());
        if size > capacity {
            return Err(error!(BufferTooSmall, "the snapshot needs {size} bytes, and the buffer has {capacity}"));
        }
        let mut targets = buffer.iter_mut();
        let mut copy = |bytes: &[u8]| bytes.iter().zip(&mut targets).for_each(|(&byte, target)| *target = byte);
        FORMAT.write_file(size, &mut copy, |writer| self.write_contents(writer));
        Ok(size)
    }

    /// A snapshot of everything: the settings, the symbols, what has been learned, and the live utterance.
    ///
    /// ```
    /// # let mut segmenter = segue::Segmenter::new(&segue::Config::from_pairs([("learner", "dps")])?)?;
    /// let utterance = [segmenter.symbol("h")?, segmenter.symbol("i")?];
    /// segmenter.push(&utterance)?;
    /// let mut restored = segue::Segmenter::load(&segmenter.save()?)?;
    /// assert_eq!(restored.push(&utterance)?, segmenter.push(&utterance)?);
    /// # Ok::<(), segue::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`OutOfMemory`](ErrorKind::OutOfMemory) if an allocation fails.
    pub fn save(&self) -> Result<Vec<u8>> {
        FORMAT.encode_file(|writer| self.write_contents(writer))
    }

    /// Restores a snapshot of this release or an earlier one. The segmenter continues as the saved one would have.
    ///
    /// Every count and reference is checked, for each distinct particle, so a file from anywhere is safe to load.
    /// The check takes up to a tenth more than the memory limit.
    ///
    /// # Errors
    ///
    /// [`Snapshot`](ErrorKind::Snapshot) if it is truncated, damaged, from a newer release or for a learner that is not
    /// in this build, and [`OutOfMemory`](ErrorKind::OutOfMemory).
    pub fn load(snapshot: &[u8]) -> Result<Self> {
        let reader = &mut FORMAT.open_file(snapshot)?;
        let result = if reader.version == 1 { format1::import_snapshot(reader) } else { Self::read_snapshot(reader) };
        result.and_then(|segmenter| reader.finish().map(|()| segmenter)).map_err(|cause| match cause.kind() {
            ErrorKind::Snapshot | ErrorKind::OutOfMemory => cause,
            _ => error!(Snapshot, "the snapshot cannot be used: {cause}"),
        })
    }

    fn read_snapshot(reader: &mut Reader<'_>) -> Result<Self> {
        let (settings, name): (_, &str) = reader.read()?;
        let explicit = decode_settings(settings, false)?;
        let mut segmenter = Self::create(&explicit, decode_settings(settings, true)?)?;
        if name != segmenter.learner.name() {
            return Err(error!(Snapshot, "the snapshot's model does not select its learner \"{name:.40}\""));
        }
        load_inventory(&mut segmenter.inventory, &explicit, reader, |_, reader| reader.read())?;
        segmenter.statistics = load_statistics(reader)?;
        segmenter.load_fed_symbols(reader)?;
        segmenter.load_committed_words(reader)?;
        segmenter.identities.load(reader, &segmenter.inventory)?;
        segmenter.load_learner(reader)?;
        Ok(segmenter)
    }

    fn load_fed_symbols(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let symbols = &mut self.live.symbols;
        read_unbounded(reader, symbols)?;
        let limits = Limits { phrase: usize::MAX, ..self.limits };
        self.live.tail_start = symbols.len() - limits.check(&self.inventory, symbols, 0, 0)?;
        Ok(())
    }

    fn load_committed_words(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let Self { live, workspace, .. } = self;
        (live.offset, live.cursor) = reader.read()?;
        read_unbounded(reader, &mut live.boundaries)?;
        Utterance::with_boundaries(&live.symbols, &live.boundaries).check_boundaries()?;
        require(live.boundaries.first().is_none_or(|&first| first as usize > live.cursor.position))?;
        let (answer, symbol_count, word_count) = (&mut workspace.answer, live.cursor.position, reader.read_count()?);
        require(live.offset < MAX_COUNT && symbol_count <= live.symbols.len() && word_count <= symbol_count)?;
        answer.begin(symbol_count, true)?;
        let is_probability = |value: f32| (0.0..=1.0).contains(&value);
        for _ in 0..word_count {
            let (start, end, confidence, deleted, id, is_known): (_, _, Option<f32>, _, _, _) = reader.read()?;
            let previous_end = answer.words.last().map_or(0, |previous| previous.end);
            require(previous_end <= start && start < end && end as usize <= symbol_count)?;
            require(confidence.is_none_or(is_probability))?;
            answer.words.push(Word { id, is_known, ..Word::new(start, end, confidence, deleted) })?;
        }
        for _ in 0..if answer.has_confidence { symbol_count } else { 0 } {
            let boundary = reader.read()?;
            require(is_probability(boundary))?;
            answer.boundaries.push(boundary)?;
        }
        answer.committed = Mark { word_count, symbol_count };
        Ok(())
    }

    fn load_learner(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let Self { inventory, learner, workspace, .. } = self;
        with_learner!(learner, &mut workspace.scratch, |learner, scratch| learner.load(scratch, inventory, reader))
    }
}
