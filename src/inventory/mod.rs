//! The symbols that a segmenter knows: their names, and which are vowels or pauses.

pub mod alphabet;
pub mod notation;
mod pauses;
mod syllables;

use crate::config::{Config, Notation};
use crate::error::{Result, error};
use crate::util::{AllocError, Budget, Buffer, Fallible, Names};
pub(crate) use alphabet::{ANY, Alphabet, CONSONANT, Class, EITHER, STRESS_MARK, STRESSED, VOWEL};
use notation::strip_stress;
pub(crate) use pauses::{BLANK, PAUSE};
use syllables::SyllableDetector;

/// A symbol's number: 0 for the first one named, 1 for the next, and so on.
pub type Symbol = u16;

/// The most symbols that any inventory holds.
pub const MAX_SYMBOLS: usize = u16::MAX as usize;

/// The rank of a symbol that the models have not received.
pub const UNRANKED: u16 = u16::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// Its number in the [`Alphabet`].
    pub rank: u16,
    /// Its class according to the config or its name: a class of the alphabet, [`PAUSE`] or [`BLANK`].
    pub class: Class,
}

impl Entry {
    /// Whether the models never see it. A blank is a pause too.
    pub fn is_pause(self) -> bool {
        self.class & ANY == 0
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// Rank a symbol when the stream first has it, not when it is named, so that naming ahead changes nothing.
    pub ranks_on_arrival: bool,
    /// Read vowels from IPA or ARPAbet names when none are listed.
    pub needs_vowels: bool,
    pub stress: bool,
}

/// The names of a segmenter's symbols.
#[derive(Debug)]
pub struct Inventory {
    names: Names,
    entries: Buffer<Entry>,
    /// The symbol of each rank.
    ranked: Buffer<Symbol>,
    pub(crate) alphabet: Alphabet,
    vowels: Names,
    pauses: Names,
    /// `None` if the config lists the pauses, so that no other name is one.
    syllable_detector: Option<SyllableDetector>,
    notation: Option<Notation>,
    policy: Policy,
    pub(crate) is_closed: bool,
    has_non_ascii_name: bool,
}

fn build_name_set(list: Option<&str>, budget: &mut Budget) -> Fallible<Names> {
    let list = list.unwrap_or_default();
    let mut set = Names::new(list.split_whitespace().count(), list.len() as u64, budget)?;
    list.split_whitespace().try_for_each(|name| set.intern(name).map(drop))?;
    Ok(set)
}

impl Inventory {
    pub(crate) fn new(config: &Config, policy: Policy, capacity: usize, budget: &mut Budget) -> Result<Self> {
        let name_bytes = (6 * capacity as u64).max(budget.remaining_bytes() / 128);
        let mut inventory = Self {
            names: Names::new(capacity, name_bytes, budget)?,
            entries: budget.buffer(capacity)?,
            ranked: budget.buffer(capacity)?,
            alphabet: Alphabet::new(capacity, policy.ranks_on_arrival, budget)?,
            vowels: build_name_set(config.vowels.as_deref(), budget)?,
            pauses: build_name_set(config.pauses.as_deref(), budget)?,
            syllable_detector: config.pauses.is_none().then(SyllableDetector::default),
            notation: config.notation,
            policy,
            is_closed: false,
            has_non_ascii_name: false,
        };
        if let Some(symbols) = &config.symbols {
            for list in [Some(symbols), config.vowels.as_ref(), config.pauses.as_ref()].into_iter().flatten() {
                list.split_whitespace().try_for_each(|name| inventory.add(name).map(drop))?;
            }
            inventory.revise_classes();
            inventory.is_closed = true;
        }
        Ok(inventory)
    }

    /// How many symbols have names.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether no symbol has a name yet.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The maximum number of symbols.
    pub fn capacity(&self) -> usize {
        self.names.limit()
    }

    /// Whether new names are refused, except for pauses, because the config or the grammar listed every symbol.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// The symbol with this name.
    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.names.find(name).map(|number| number as Symbol)
    }

    /// The name of a symbol.
    pub fn name(&self, symbol: Symbol) -> Option<&str> {
        (usize::from(symbol) < self.len()).then(|| self.names.get(u32::from(symbol)))
    }

    /// Whether a symbol is a silence, a noise or a [blank](Self::is_blank), and so never part of a word's spelling.
    ///
    /// Unless the `pauses` option lists them, pauses are recognized by name. A name that can be a syllable, such as
    /// `sil`, stops being a pause once a third of the inventory's names are syllables.
    ///
    /// ```
    /// let mut segmenter = segue::Segmenter::new(&segue::Config::default())?;
    /// let sil = segmenter.symbol("sil")?;
    /// assert!(segmenter.inventory().is_pause(sil));
    /// segmenter.symbol("ba")?;
    /// assert!(!segmenter.inventory().is_pause(sil));
    /// # Ok::<(), segue::Error>(())
    /// ```
    pub fn is_pause(&self, symbol: Symbol) -> bool {
        self.entry(symbol).is_some_and(Entry::is_pause)
    }

    /// Whether a symbol is a CTC blank or the like. Unlike other pauses it is no boundary: a word's span may cover it.
    pub fn is_blank(&self, symbol: Symbol) -> bool {
        self.entry(symbol).is_some_and(|entry| entry.class == BLANK)
    }

    /// Whether a symbol is now classed as a vowel, because the config lists it or its name is one in the notation.
    pub fn is_vowel(&self, symbol: Symbol) -> bool {
        self.entry(symbol).is_some_and(|entry| {
            let class = if entry.rank == UNRANKED { entry.class } else { self.alphabet.class(entry.rank) };
            matches!(class, VOWEL | STRESSED)
        })
    }

    pub(crate) fn entry(&self, symbol: Symbol) -> Option<Entry> {
        self.entries.get(usize::from(symbol)).copied()
    }

    pub(crate) fn ranked(&self) -> &[Symbol] {
        &self.ranked
    }

    pub(crate) fn knows_vowels(&self) -> bool {
        self.vowels.len() > 0 || self.notation.is_some()
    }

    /// [`PAUSE`] or [`BLANK`], if `name` is listed or recognized as one.
    fn classify_pause(&self, name: &str) -> Option<Class> {
        let Some(detector) = &self.syllable_detector else { return self.pauses.find(name).map(|_| PAUSE) };
        // A closed inventory has all of its syllables already.
        let is_speech = self.vowels.find(name).is_some() || (!self.is_closed && detector.is_syllable(name));
        pauses::classify_name(name).filter(|_| !is_speech)
    }

    /// The class of a name that is not a pause.
    pub(crate) fn classify_speech(&self, name: &str) -> Result<Class> {
        let is_listed_vowel = self.vowels.find(name).is_some();
        if self.policy.stress && name == "*" && !is_listed_vowel {
            return Ok(STRESS_MARK);
        }
        let by_notation = match self.notation {
            Some(notation) if !is_listed_vowel => Some(notation.class_of(name).ok_or_else(|| {
                error!(Symbol, "symbol \"{name:.40}\" is outside the inventory: it is not {notation}")
            })?),
            _ => None,
        };
        let class = if self.vowels.len() > 0 {
            if is_listed_vowel || self.vowels.find(strip_stress(name)).is_some() { VOWEL } else { CONSONANT }
        } else if let Some(class) = by_notation {
            class
        } else if self.policy.needs_vowels {
            self.guess_class(name).ok_or_else(|| {
                error!(Symbol, "this model needs the vowels, and \"{name:.40}\" is neither IPA nor ARPAbet: list them")
            })?
        } else {
            EITHER
        };
        let has_primary_stress = self.policy.stress && name.ends_with('1') && strip_stress(name).len() < name.len();
        Ok(if class == VOWEL && has_primary_stress { STRESSED } else { class })
    }

    /// The class of `name` in ARPAbet or the IPA, when the config names neither.
    fn guess_class(&self, name: &str) -> Option<Class> {
        // The two notations disagree on `y`.
        if name.eq_ignore_ascii_case("y") {
            return Some(if self.has_non_ascii_name { VOWEL } else { CONSONANT });
        }
        // A capital letter among lower-case names is SAMPA or the like, in which it can be a vowel.
        let mut speech = (0..).zip(&*self.entries).filter(|(_, entry)| !entry.is_pause());
        let mut is_upper_case =
            || !speech.any(|(index, _)| self.names.get(index).bytes().any(|byte| byte.is_ascii_lowercase()));
        let arpabet = Notation::Arpabet.class_of(name);
        let class = arpabet.filter(|_| name.len() > 1).or(Notation::Ipa.class_of(name));
        class.or_else(|| arpabet.filter(|_| is_upper_case()))
    }

    /// Updates the class that depends on other names, so that their order does not matter. Learned counts depend on
    /// the classes, so call this only before the first utterance.
    pub(crate) fn revise_classes(&mut self) {
        for name in ["y", "Y"] {
            if let Some(symbol) = self.find(name)
                && let Ok(class) = self.classify_speech(name)
                && let entry = &mut self.entries[usize::from(symbol)]
                && !entry.is_pause()
                && entry.class != class
            {
                entry.class = class;
                if entry.rank != UNRANKED {
                    self.alphabet.set(entry.rank, class);
                }
            }
        }
    }

    /// The symbol with this name, which is added if it is new.
    pub(crate) fn add(&mut self, name: &str) -> Result<Symbol> {
        self.find(name).map_or_else(|| self.add_new(name, self.classify_pause(name)), Ok)
    }

    /// Like [`add`](Self::add), for a name that a grammar or an option uses as a speech sound: `sp` is then no pause.
    pub(crate) fn add_speech(&mut self, name: &str) -> Result<Symbol> {
        let is_speech = self.syllable_detector.is_some() && pauses::is_ambiguous(name) && name != "SIL";
        self.find(name).map_or_else(|| self.add_new(name, self.classify_pause(name).filter(|_| !is_speech)), Ok)
    }

    fn add_new(&mut self, name: &str, pause_class: Option<Class>) -> Result<Symbol> {
        if self.is_closed && pause_class.is_none() && !name.is_empty() {
            return Err(error!(Symbol, "symbol \"{name:.40}\" is outside the inventory"));
        }
        // `insert` reports an empty name.
        let class = pause_class.or(name.is_empty().then_some(PAUSE)).map_or_else(|| self.classify_speech(name), Ok)?;
        // Reserved first, so that a failure changes nothing.
        let max_rank_count = (self.len() + 1).min(self.capacity()) - self.ranked.len();
        self.ranked.reserve(max_rank_count)?;
        self.alphabet.reserve(max_rank_count)?;
        let old_detector = self.syllable_detector;
        let symbol = self.insert(name, class)?;
        let is_revised =
            old_detector.zip(self.syllable_detector).is_some_and(|(old, new)| old.has_syllables != new.has_syllables);
        for index in if is_revised { 0 } else { usize::from(symbol) }..self.len() {
            let name = self.names.get(index as u32);
            if self.entries[index].is_pause() && self.classify_pause(name).is_none() && pauses::is_ambiguous(name) {
                // A name outside the config's notation remains a pause.
                self.entries[index].class = self.classify_speech(name).unwrap_or(self.entries[index].class);
            }
            let entry = self.entries[index];
            if !entry.is_pause() && entry.rank == UNRANKED && !self.policy.ranks_on_arrival {
                self.rank(index as Symbol)?;
            }
        }
        Ok(symbol)
    }

    /// Restores a snapshot's symbol with its saved class, also if the config has added it. It assigns no rank.
    #[cfg(feature = "snapshot")]
    pub(crate) fn add_with_class(&mut self, name: &str, class: Class) -> Result<Symbol> {
        let symbol = self.find(name).map_or_else(|| self.insert(name, class), Ok)?;
        self.entries[usize::from(symbol)].class = class;
        Ok(symbol)
    }

    fn insert(&mut self, name: &str, class: Class) -> Result<Symbol> {
        if name.is_empty() {
            return Err(error!(Symbol, "a symbol's name cannot be empty"));
        }
        let (problem, capacity) = (format_args!("cannot add symbol \"{name:.40}\""), self.capacity());
        if self.len() == capacity {
            return Err(error!(Symbol, "{problem}: the inventory holds {capacity} (max-symbols)"));
        }
        self.entries.reserve(1)?;
        let symbol = self.names.intern(name).map_err(|error| match error {
            AllocError::Limit => error!(MemoryLimit, "{problem}: its name exceeds the memory limit"),
            AllocError::Allocation => error.into(),
        })? as Symbol;
        self.entries.push(Entry { rank: UNRANKED, class })?;
        self.has_non_ascii_name |= !name.is_ascii();
        if let Some(detector) = &mut self.syllable_detector {
            detector.add_name(name);
        }
        Ok(symbol)
    }

    /// Adds a symbol to the models' alphabet.
    pub(crate) fn rank(&mut self, symbol: Symbol) -> Fallible<u16> {
        self.ranked.reserve(1)?;
        let entry = &mut self.entries[usize::from(symbol)];
        entry.rank = self.alphabet.add(entry.class)?;
        self.ranked.push(symbol)?;
        Ok(entry.rank)
    }

    pub(crate) fn rank_new_symbols(&mut self, symbols: &[Symbol]) -> Fallible {
        for &symbol in symbols {
            if self.entry(symbol).is_some_and(|entry| entry.rank == UNRANKED && !entry.is_pause()) {
                self.rank(symbol)?;
            }
        }
        Ok(())
    }

    /// Removes every rank from `count` on, after a failed call.
    pub(crate) fn unrank_from(&mut self, count: usize) {
        for &symbol in &self.ranked[count..] {
            self.entries[usize::from(symbol)].rank = UNRANKED;
        }
        self.ranked.truncate(count);
        self.alphabet.truncate(count);
    }
}
