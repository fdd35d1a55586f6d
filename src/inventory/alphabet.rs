//! The symbols as the models see them: densely numbered, each with its classes.

use crate::util::{Budget, Buffer, Fallible};

/// A set of the roles that a symbol may play.
pub type Class = u8;

pub const CONSONANT: Class = 1;
/// A vowel without primary stress, or any vowel where stress is not modelled.
pub const VOWEL: Class = 2;
pub const STRESSED: Class = 4;
/// The `*` that follows a stressed vowel.
pub const STRESS_MARK: Class = 8;
pub const NUCLEUS: Class = VOWEL | STRESSED;
/// A symbol about which nothing is known yet.
pub const EITHER: Class = CONSONANT | VOWEL;
pub const ANY: Class = 15;

#[derive(Debug)]
pub struct Alphabet {
    classes: Buffer<Class>,
    /// For each set of roles, how many symbols can play one of them.
    sizes: [u32; ANY as usize + 1],
    /// Whether the generators reserve one index for a symbol not yet seen.
    is_open: bool,
}

impl Alphabet {
    pub fn new(capacity: usize, is_open: bool, budget: &mut Budget) -> Fallible<Self> {
        Ok(Self { classes: budget.buffer(capacity)?, sizes: [0; ANY as usize + 1], is_open })
    }

    pub fn len(&self) -> usize {
        self.classes.len()
    }

    pub fn class(&self, symbol: u16) -> Class {
        self.classes.get(usize::from(symbol)).copied().unwrap_or(EITHER)
    }

    /// Whether it may be a nucleus, as one of unknown class may.
    pub fn is_vowel(&self, symbol: u16) -> bool {
        self.class(symbol) & NUCLEUS != 0
    }

    /// How many symbols a generator of `class` ranges over.
    pub fn size(&self, class: Class) -> f64 {
        f64::from((self.sizes[usize::from(class & ANY)] + u32::from(self.is_open)).max(1))
    }

    fn update_sizes(&mut self, class: Class, change: i32) {
        for (roles, size) in (0..).zip(&mut self.sizes) {
            *size = size.wrapping_add_signed(if roles & class == 0 { 0 } else { change });
        }
    }

    pub fn reserve(&mut self, additional: usize) -> Fallible {
        self.classes.reserve(additional)
    }

    pub fn add(&mut self, class: Class) -> Fallible<u16> {
        self.classes.push(class)?;
        self.update_sizes(class, 1);
        Ok((self.len() - 1) as u16)
    }

    pub fn set(&mut self, symbol: u16, class: Class) {
        let old = core::mem::replace(&mut self.classes[usize::from(symbol)], class);
        self.update_sizes(old, -1);
        self.update_sizes(class, 1);
    }

    pub fn truncate(&mut self, length: usize) {
        while self.len() > length
            && let Some(class) = self.classes.pop()
        {
            self.update_sizes(class, -1);
        }
    }
}
