//! The trained members, reduced to the probabilities that decoding reads, and their Viterbi decoder.
//!
//! A segmenter also keeps the table labels and the analyses that learning needs, which take 30 times the space.

use crate::Segmenter;
use crate::error::Result;
use crate::morph::spelling::Letter;
use crate::persist::{Reader, Writer, make_damage_error};
use crate::util::memory::{Buffer, Fallible};

/// The adapted categories: the morph of each stage, and then the whole run of morphs of each stage.
const CATEGORIES: [&str; 6] = ["Prefix", "Stem", "Suffix", "Prefixes", "Stems", "Suffixes"];
const STAGE_COUNT: usize = 3;

/// The prefixes, the stems or the suffixes of a word. The numbers are log probabilities.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
struct Stage {
    absent: f32,
    present: f32,
    new_run: f32,
    last_morph: f32,
    more_morphs: f32,
    new_morph: f32,
    last_letter: f32,
    more_letters: f32,
    min_length: u8,
}

/// A yield that a member can reuse.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
struct Usage {
    member: u8,
    category: u8,
    log_probability: f32,
    /// Bit `i` is set if a morph starts at letter `i`.
    starts: u128,
}

#[derive(Default)]
pub struct FrozenMembers {
    /// For each member, its stages and the log probability of each letter.
    members: Buffer<([Stage; STAGE_COUNT], Buffer<f32>)>,
    /// Sorted by spelling, which several members share.
    yields: Buffer<(Buffer<Letter>, Buffer<Usage>)>,
}

/// The best derivation of a part of a word: its score, and its last entry in [`Chart::links`].
#[derive(Clone, Copy)]
struct Path(f64, usize);

const NO_PATH: Path = Path(f64::NEG_INFINITY, usize::MAX);

impl Path {
    fn extend(self, log_probability: f32) -> Self {
        Self(self.0 + f64::from(log_probability), self.1)
    }

    fn max(self, other: Self) -> Self {
        if other.0 > self.0 { other } else { self }
    }
}

#[derive(Default)]
pub struct Chart {
    /// The reusable yields in the word, each with its start and end.
    matches: Buffer<(usize, usize, Usage)>,
    /// For each position, the paths that leave the previous stage, are in a new morph, end a morph, and leave this stage.
    cells: Buffer<[Path; 4]>,
    /// Back pointers: the previous link, a position, and the morph starts from there.
    links: Buffer<(usize, usize, u128)>,
}

impl FrozenMembers {
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Each segmenter has a grammar of the form in `members.rs`, over `letter_count` letters.
    pub fn new(segmenters: &[Segmenter], letter_count: usize) -> Result<Self> {
        let (mut frozen, mut usages) = (Self::default(), Buffer::default());
        for (member, segmenter) in (0..u8::MAX).zip(segmenters) {
            let (parameters, mut letters) = (segmenter.parameters()?, Buffer::filled(letter_count, 0.0)?);
            let log = |probability: f64| libm::log(probability) as f32;
            for parameter in &parameters {
                let letter = parameter
                    .name
                    .strip_prefix("Letter --> ")
                    .and_then(|name| letters.get_mut(name.parse::<usize>().ok()?));
                letter.into_iter().for_each(|letter| *letter = log(parameter.value));
            }
            let mut new_yield = [0.0; CATEGORIES.len()];
            segmenter.visit_yields(&mut |name, spelling, probability, starts| {
                let Some(category) = CATEGORIES.iter().position(|&known| known == name) else { return Ok(()) };
                if spelling.is_empty() {
                    new_yield[category] = log(probability);
                    return Ok(());
                }
                let letters = spelling.iter().map(|&rank| segmenter.inventory().ranked()[usize::from(rank)]);
                usages.push((
                    Buffer::collect(letters)?,
                    Usage { member, category: category as u8, log_probability: log(probability), starts },
                ))
            })?;
            let get_rule = |words: &[&str]| {
                let rule = parameters
                    .iter()
                    .find(|rule| rule.name.split(' ').filter(|&word| word != "-->").eq(words.iter().copied()));
                log(rule.map_or(0.0, |rule| rule.value))
            };
            let create_stage =
                |index: usize, list: &str, letters: &str, [absent, present]: [f32; 2], min_length: usize| Stage {
                    absent,
                    present,
                    new_run: new_yield[STAGE_COUNT + index],
                    last_morph: get_rule(&[list, CATEGORIES[index]]),
                    more_morphs: get_rule(&[list, CATEGORIES[index], list]),
                    new_morph: new_yield[index],
                    last_letter: get_rule(&[letters, "Letter"]),
                    more_letters: get_rule(&[letters, "Letter", letters]),
                    min_length: min_length.clamp(1, u8::MAX.into()) as u8,
                };
            let stem_rule = parameters.iter().find_map(|rule| rule.name.strip_prefix("Stem --> ")).unwrap_or_default();
            let stages = [
                create_stage(
                    0,
                    "PrefixList",
                    "AffixLetters",
                    [get_rule(&["Word", "Body"]), get_rule(&["Word", "Prefixes", "Body"])],
                    1,
                ),
                create_stage(1, "Stems", "StemLetters", [f32::NEG_INFINITY, 0.0], stem_rule.split(' ').count()),
                create_stage(
                    2,
                    "SuffixList",
                    "AffixLetters",
                    [get_rule(&["Body", "Stems"]), get_rule(&["Body", "Stems", "Suffixes"])],
                    1,
                ),
            ];
            frozen.members.push((stages, letters))?;
        }
        usages.sort_unstable_by(|a, b| (&*a.0, a.1.member, a.1.category).cmp(&(&*b.0, b.1.member, b.1.category)));
        for same in usages.chunk_by_mut(|a, b| *a.0 == *b.0) {
            frozen
                .yields
                .push((core::mem::take(&mut same[0].0), Buffer::collect(same.iter().map(|usage| usage.1))?))?;
        }
        Ok(frozen)
    }

    /// Adds 1 to `votes[i]` for each member whose best derivation of `word` starts a morph at letter `i`.
    pub fn add_votes(&self, word: &[Letter], chart: &mut Chart, votes: &mut [u8]) -> Fallible {
        chart.matches.clear();
        for start in 0..word.len() {
            let mut candidates = &self.yields[..];
            for (depth, letter) in word[start..].iter().enumerate() {
                candidates = &candidates[candidates.partition_point(|other| other.0.get(depth) < Some(letter))..];
                candidates = &candidates[..candidates.partition_point(|other| other.0.get(depth) == Some(letter))];
                let Some((spelling, usages)) = candidates.first() else { break };
                if spelling.len() == depth + 1 {
                    usages.iter().try_for_each(|&usage| chart.matches.push((start, start + depth + 1, usage)))?;
                }
            }
        }
        chart.matches.sort_unstable_by_key(|&(start, end, usage)| {
            (usage.member, usize::from(usage.category) % STAGE_COUNT, start, end, usage.category)
        });
        let Chart { matches, cells, links } = chart;
        let mut matches = &matches[..];
        for (member, (stages, letters)) in self.members.iter().enumerate() {
            links.clear();
            cells.reset(word.len() + 1, [NO_PATH; 4])?;
            cells[0][3].0 = 0.0;
            for (index, stage) in stages.iter().enumerate() {
                let is_own = |usage: Usage| {
                    (usize::from(usage.member), usize::from(usage.category) % STAGE_COUNT) == (member, index)
                };
                let own_matches;
                (own_matches, matches) = matches.split_at(matches.partition_point(|other| is_own(other.2)));
                stage.fill_cells(word, letters, own_matches, cells, links)?;
            }
            let mut link = cells[word.len()][3].1;
            while let Some(&(previous, position, starts)) = links.get(link) {
                (0..=starts.ilog2())
                    .filter(|bit| starts >> bit & 1 == 1)
                    .for_each(|bit| votes[position + bit as usize] += 1);
                link = previous;
            }
        }
        Ok(())
    }

    pub fn save(&self, writer: &mut Writer<'_>) {
        writer.write(&self.members.len());
        self.members.iter().for_each(|(stages, letters)| writer.write(&(stages, &**letters)));
        writer.write(&self.yields.len());
        self.yields.iter().for_each(|(spelling, usages)| writer.write(&(&**spelling, &**usages)));
    }

    pub fn load(reader: &mut Reader<'_>, letter_count: usize) -> Result<Self> {
        let mut frozen = Self::default();
        for _ in 0..reader.read_count()? {
            frozen.members.push((reader.read()?, super::read_list(reader)?))?;
        }
        for _ in 0..reader.read_count()? {
            frozen.yields.push((super::read_list(reader)?, super::read_list(reader)?))?;
        }
        let Self { members, yields } = &frozen;
        let fits = |usage: &Usage, length: usize| {
            usize::from(usage.member) < members.len()
                && usage.starts.checked_ilog2().is_some_and(|last| (last as usize) < length)
        };
        let is_valid = members.len() <= u8::MAX.into()
            && members.iter().all(|(stages, letters)| {
                letters.len() == letter_count && stages.iter().all(|stage| stage.min_length > 0)
            })
            && yields.is_sorted_by(|a, b| *a.0 < *b.0)
            && yields.iter().all(|(spelling, usages)| usages.iter().all(|usage| fits(usage, spelling.len())));
        if is_valid { Ok(frozen) } else { Err(make_damage_error()) }
    }
}

impl Stage {
    /// Extends the paths that leave the previous stage through this one. `matches` is sorted by start.
    fn fill_cells(
        &self,
        word: &[Letter],
        letters: &[f32],
        matches: &[(usize, usize, Usage)],
        cells: &mut [[Path; 4]],
        links: &mut Buffer<(usize, usize, u128)>,
    ) -> Fallible {
        cells.iter_mut().for_each(|cell| *cell = [cell[3], NO_PATH, NO_PATH, NO_PATH]);
        let add_letter = |path: Path, letter: &Letter| path.extend(letters[usize::from(*letter)]);
        let mut add_link = |path: Path, position, starts| {
            links.push((path.1, position, starts)).map(|()| Path(path.0, links.len() - 1))
        };
        let mut matches = matches.iter().peekable();
        for position in 0..=word.len() {
            let [entry, open, ended, exit] = cells[position];
            let ended = ended.max(open.extend(self.last_letter));
            cells[position][3] = exit.max(ended.extend(self.last_morph)).max(entry.extend(self.absent));
            let Some(letter) = word.get(position) else { break };
            let entry = entry.extend(self.present);
            let morph = add_link(entry.extend(self.new_run).max(ended.extend(self.more_morphs)), position, 1)?;
            let mut offer = |end: usize, state: usize, path: Path| cells[end][state] = cells[end][state].max(path);
            offer(position + 1, 1, add_letter(open.extend(self.more_letters), letter));
            if let Some(first_letters) = word[position..].get(..self.min_length.into()) {
                offer(
                    position + first_letters.len(),
                    1,
                    first_letters.iter().fold(morph.extend(self.new_morph), add_letter),
                );
            }
            while let Some(&(_, end, usage)) = matches.next_if(|other| other.0 == position) {
                match usize::from(usage.category) < STAGE_COUNT {
                    true => offer(end, 2, morph.extend(usage.log_probability)),
                    false => offer(end, 3, add_link(entry.extend(usage.log_probability), position, usage.starts)?),
                }
            }
        }
        Ok(())
    }
}
