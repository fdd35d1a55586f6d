//! Reads the default learner of release 0.1, a committee of adaptor grammars, into the neural learner.
//!
//! Each member was saved as an image of its store: records of eight cells, which refer to each other by index. Only
//! the words and the window are read from it, and every index is checked.

use crate::config::Config;
use crate::error::Result;
use crate::inventory::Inventory;
use crate::learner::neural::Neural;
use crate::learner::{Gap, Learner, Unit};
use crate::persist::{Reader, make_damage_error, require};
use crate::util::Buffer;

const DEFAULT_MEMBER_COUNT: u32 = 4;
const MAX_WORD_LENGTH: usize = 128;

// Cells of every record. The top bits of a key give the record's type.
const OWNER: usize = 0;
const KEY: usize = 1;
const TYPE_SHIFT: u32 = 29;
const TABLE_TYPE: u32 = 3;
/// Of a table, which a dish owns: its customers, and the list that derives its yield.
const SIZE: usize = 3;
const LABEL: usize = 6;
/// Of a dish, which a trie node owns and whose key is its category: the length of its yield.
const LENGTH: usize = 6;

type Record = [u32; 8];

struct Member {
    /// Its position in the committee, which decides its grammar.
    index: u32,
    cells: Buffer<u32>,
    /// The list that derives each utterance of the window, as a ring.
    analyses: Buffer<u32>,
}

impl Member {
    fn read(index: u32, reader: &mut Reader<'_>) -> Result<Self> {
        let (mut cells, mut analyses) = (Buffer::default(), Buffer::default());
        // The random state and the pending steps; then the records, the hash index, the counters and the window.
        reader.read::<[u32; 5]>()?;
        reader.read_into(&mut cells)?;
        (0..3).try_for_each(|_| reader.read_into(&mut analyses))?;
        Ok(Self { index, cells, analyses })
    }

    /// An index out of range gives the null record.
    fn get_record(&self, id: u32) -> &Record {
        self.cells.as_chunks().0.get(id as usize).unwrap_or(&[0; 8])
    }

    /// The tables in a list that derives `length` symbols. A list is a chain of records with up to six items each.
    fn iter_tables(&self, list: u32, length: usize) -> impl Iterator<Item = &Record> {
        let ids = core::iter::successors(Some(list), |&id| Some(self.get_record(id)[OWNER]));
        let records = ids.take_while(|&id| id != 0).take(length + 1).map(|id| self.get_record(id));
        let items = records.flat_map(|record| record[KEY + 1..].iter().take(record[KEY] as u8 as usize));
        items.filter(|&&item| item >> TYPE_SHIFT == 0).map(|&table| self.get_record(table))
    }

    /// Visits the dish of each word in the yield of `table`. The tables of onsets and codas have none.
    fn visit_words(&self, table: &Record, visit: &mut impl FnMut(&Record) -> Result<()>) -> Result<()> {
        let dish = self.get_record(table[OWNER]);
        // Every fourth member from the second has words as category 1. The others have collocations as 1, words as 3
        // and function words as 5.
        match (self.index % 4 == 1, dish[KEY] as u16) {
            (true, 1) | (false, 3 | 5) => visit(dish),
            (false, 1) => self
                .iter_tables(table[LABEL], (dish[LENGTH] as usize).min(MAX_WORD_LENGTH))
                .try_for_each(|word| visit(self.get_record(word[OWNER]))),
            _ => Ok(()),
        }
    }

    /// Appends the ranks and the token count of each word. A word may occur more than once.
    fn collect_words(&self, rank_count: usize, words: &mut Buffer<(Buffer<u16>, u64)>) -> Result<()> {
        for table in self.cells.as_chunks().0.iter().skip(3).filter(|record| record[KEY] >> TYPE_SHIFT == TABLE_TYPE) {
            let owner = self.get_record(table[OWNER]);
            self.visit_words(table, &mut |dish| {
                // The words of a collocation are seated once for its whole table.
                let count = table[SIZE].saturating_sub(u32::from(!core::ptr::eq(dish, owner)));
                let nodes = core::iter::successors(Some(dish), |node| Some(self.get_record(node[OWNER])));
                let nodes = nodes.skip(1).take_while(|node| node[OWNER] != 0).take(MAX_WORD_LENGTH);
                let mut ranks = Buffer::collect(nodes.map(|node| node[KEY] as u16))?;
                ranks.reverse();
                require(ranks.iter().all(|&rank| usize::from(rank) < rank_count))?;
                Ok(words.push((ranks, count.into()))?)
            })?;
        }
        Ok(())
    }

    /// Sets the gaps of the utterance with this index in the stream from its analysis. Returns whether it has one.
    fn apply_analysis(&self, index: u64, units: &mut [Unit]) -> bool {
        let Some(cell) = index.checked_rem(self.analyses.len() as u64) else { return false };
        let (mut end, length) = (0_usize, units.len());
        units.iter_mut().for_each(|unit| unit.gap = Gap::NoBoundary);
        let result = self.iter_tables(self.analyses[cell as usize], length).try_for_each(|table| {
            self.visit_words(table, &mut |dish| {
                units.get_mut(end).ok_or_else(make_damage_error)?.gap = Gap::Boundary;
                end = end.saturating_add(dish[LENGTH].max(1) as usize);
                Ok(())
            })
        });
        units[0].gap = Gap::Unknown;
        result.is_ok() && end == length
    }
}

/// Reads the committee's payload. The lexicon is the members' mean, and the window has the first member's analyses.
pub fn import_committee(
    (learner, scratch): (&mut Neural, &mut <Neural as Learner>::Scratch),
    (config, inventory): (&Config, &Inventory),
    reader: &mut Reader<'_>,
) -> Result<()> {
    if config.vowels.is_none() && config.notation.is_none() {
        // The vowel estimate.
        reader.read_into(&mut Buffer::<u16>::default())?;
        reader.read_into(&mut Buffer::<i32>::default())?;
        reader.read::<(u32, u64)>()?;
    }
    let (first_index, _position): (u64, u64) = reader.read()?;
    let (utterance_count, _needs_eviction, rank_count) =
        (reader.read_count()?, reader.read::<bool>()?, inventory.ranked().len());
    let mut window = Buffer::default();
    for _ in 0..utterance_count {
        let (_number, mut units) = (reader.read::<u64>()?, Buffer::<Unit>::default());
        reader.read_into(&mut units)?;
        require(!units.is_empty() && units.iter().all(|unit| usize::from(unit.symbol) < rank_count))?;
        window.push((units, false))?;
    }
    let (member_count, mut words) = (config.effort.unwrap_or(DEFAULT_MEMBER_COUNT), Buffer::default());
    for index in 0..member_count {
        let member = Member::read(index, reader)?;
        member.collect_words(rank_count, &mut words)?;
        // Near its memory limit a member dropped analyses early, so a later one may have them.
        for (offset, (units, is_analyzed)) in (0..).zip(window.iter_mut()) {
            *is_analyzed = *is_analyzed || member.apply_analysis(first_index.wrapping_add(offset), units);
        }
    }
    // The judge: five totals, and its table of n-grams.
    reader.read::<[f64; 5]>()?;
    (0..reader.read_count()?).try_for_each(|_| reader.read::<(u64, [u16; 4])>().map(drop))?;

    for (units, _) in window.iter().filter(|utterance| utterance.1) {
        learner.import_phrase(scratch, inventory, units)?;
    }
    words.sort_unstable_by(|a, b| a.0[..].cmp(&b.0));
    for group in words.chunk_by(|a, b| a.0[..] == b.0[..]).filter(|group| !group[0].0.is_empty()) {
        let (total, member_count) = (group.iter().map(|word| word.1).sum::<u64>(), u64::from(member_count));
        let count = ((total + member_count / 2) / member_count).min(1 << 30) as u32;
        if count > 0 {
            learner.import_word(scratch, inventory, &group[0].0, count)?;
        }
    }
    Ok(())
}
