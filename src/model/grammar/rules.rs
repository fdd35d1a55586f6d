//! The rules of a grammar, before compilation.

use crate::error::{Result, error};
use crate::inventory::alphabet::Class;
use crate::util::{Buffer, Fallible, Names};

pub const MAX_CATEGORIES: usize = 1024;
/// The budgeted sizes of a [`Category`] and a [`Rule`]. Snapshots depend on the budget, so these must not change.
const CATEGORY_BYTES: usize = 40;
const RULE_BYTES: usize = 32;
const _: () = assert!(size_of::<Category>() <= CATEGORY_BYTES && size_of::<Rule>() <= RULE_BYTES);

/// An element of a rule's right-hand side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    Category(u16),
    /// A symbol, by rank.
    Terminal(u16),
}

impl Item {
    pub fn as_category(&self) -> Option<u16> {
        if let Self::Category(category) = *self { Some(category) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Adaptor {
    pub discount: f64,
    pub concentration: f64,
}

/// A nonterminal.
#[derive(Clone, Copy, Debug, Default)]
pub struct Category {
    /// This and `concentration` apply only if `is_adapted`.
    pub discount: f64,
    pub concentration: f64,
    /// The sum of its rules' weights; for a class, the prior count of each symbol.
    pub prior: f64,
    /// If not zero, it has no rules and yields any one symbol of this class.
    pub class: Class,
    pub is_adapted: bool,
    /// Its rules keep their prior probabilities.
    pub is_fixed: bool,
    pub is_word: bool,
    /// It derives a word category.
    pub contains_words: bool,
    /// Each of its yields has just one parse, so its labels need no resampling.
    pub is_unambiguous: bool,
    /// For a class, its index among the classes. For an adapted category, the depth of the adaptors nested in it.
    pub rank: u16,
}

impl Category {
    pub fn has_edge_cuts(&self) -> bool {
        self.is_word | self.contains_words
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub weight: f64,
    pub parent: u32,
    /// Its line in a grammar file.
    pub line: u32,
    first_item: u32,
    length: u32,
}

/// The first category is the start.
#[derive(Debug, Default)]
pub struct Rules {
    pub names: Names,
    pub categories: Buffer<Category>,
    pub rules: Buffer<Rule>,
    /// The children of all rules. [`finish_rule`](Self::finish_rule) takes those added since its last call.
    pub items: Buffer<Item>,
}

impl Rules {
    pub fn intern_category(&mut self, name: &str) -> Result<u16> {
        let index = self.names.intern(name)? as usize;
        if index >= MAX_CATEGORIES {
            let reason = format_args!("{name:.40} is past the limit of {MAX_CATEGORIES} nonterminals");
            return Err(error!(Grammar, "the grammar is too large: {reason}"));
        }
        self.categories.grow_to(index + 1, Category::default())?;
        Ok(index as u16)
    }

    pub fn get_category_mut(&mut self, name: &str) -> Result<&mut Category> {
        let index = self.intern_category(name)?;
        Ok(&mut self.categories[usize::from(index)])
    }

    pub fn set_adaptor(&mut self, name: &str, Adaptor { discount, concentration }: Adaptor) -> Result<&mut Category> {
        let category = self.get_category_mut(name)?;
        *category = Category { is_adapted: true, discount, concentration, ..*category };
        Ok(category)
    }

    /// Makes `name` yield any symbol of `class`, with its own learned distribution.
    pub fn set_class(&mut self, name: &str, class: Class) -> Result<&mut Category> {
        let category = self.get_category_mut(name)?;
        (category.class, category.prior) = (class, 1.0);
        Ok(category)
    }

    pub fn finish_rule(&mut self, parent: u16, weight: f64, line: u32) -> Fallible {
        let first_item = self.rules.last().map_or(0, |rule| rule.first_item + rule.length);
        let length = self.items.len() as u32 - first_item;
        self.rules.push(Rule { weight, parent: u32::from(parent), line, first_item, length })
    }

    pub fn add_rule(&mut self, parent: &str, children: &[&str]) -> Result<()> {
        let parent = self.intern_category(parent)?;
        for child in children {
            let index = self.intern_category(child)?;
            self.items.push(Item::Category(index))?;
        }
        Ok(self.finish_rule(parent, 1.0, 0)?)
    }

    pub fn add_repetition(&mut self, list: &str, item: &str) -> Result<()> {
        self.add_rule(list, &[item])?;
        self.add_rule(list, &[item, list])
    }

    pub fn children(&self, rule: &Rule) -> &[Item] {
        &self.items[rule.first_item as usize..][..rule.length as usize]
    }

    /// Sorts the rules, so that those with the same parent and first children are together, and merges duplicates.
    pub fn sort_and_merge(&mut self) {
        let items = &self.items;
        let key = |rule: &Rule| (rule.parent, &items[rule.first_item as usize..][..rule.length as usize]);
        self.rules.sort_unstable_by(|a, b| (key(a), a.first_item).cmp(&(key(b), b.first_item)));
        self.rules.iter().for_each(|rule| self.categories[rule.parent as usize].prior += rule.weight);
        for duplicates in self.rules.chunk_by_mut(|a, b| key(a) == key(b)) {
            duplicates[0].weight = duplicates.iter_mut().map(|rule| core::mem::take(&mut rule.weight)).sum();
        }
        self.rules.retain(|rule| rule.weight > 0.0);
    }

    /// The index range of a category's rules, which must be sorted.
    pub fn find_rules(&self, category: u16) -> core::ops::Range<usize> {
        let after = |parent: u32| self.rules.partition_point(|rule| rule.parent < parent);
        after(u32::from(category))..after(u32::from(category) + 1)
    }

    pub fn make_rule_error(&self, rule: &Rule, reason: impl core::fmt::Display) -> crate::Error {
        let children = core::fmt::from_fn(|f| {
            self.children(rule).iter().take(5).try_for_each(|item| match *item {
                Item::Category(category) => write!(f, " {:.20}", self.names.get(category.into())),
                Item::Terminal(_) => f.write_str(" <symbol>"),
            })
        });
        let parent = self.names.get(rule.parent);
        error!(Grammar, "line {}: the rule `{parent:.20} -->{children}` {reason}", rule.line)
    }

    /// An upper bound on the memory of these rules, whose buffers may be half empty.
    pub fn budgeted_bytes(&self) -> u64 {
        let bytes = CATEGORY_BYTES * self.categories.len() + RULE_BYTES * self.rules.len() + size_of_val(&*self.items);
        self.names.budgeted_bytes() + 2 * bytes as u64
    }
}
