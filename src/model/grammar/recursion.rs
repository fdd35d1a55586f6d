//! Checks that a grammar is regular: each set of mutually recursive categories recurses on one side only
//! (Nederhof 2000).

use super::rules::{Item, MAX_CATEGORIES, Rule, Rules};
use crate::error::Result;
use crate::util::{Buffer, Fallible};

/// The nesting limit of adapted categories, which bounds the stack depth of seating.
pub const MAX_ADAPTOR_DEPTH: usize = 16;
pub const MAX_ADAPTED_CATEGORIES: usize = 64;

/// The transitive closure of the parent-child relation between categories, as a bit matrix.
struct Reachability(Buffer<[u64; MAX_CATEGORIES / 64]>);

impl Reachability {
    fn new(rules: &Rules, include: impl Fn(&Rule) -> bool) -> Fallible<Self> {
        let mut closure = Self(Buffer::filled(rules.categories.len(), [0; _])?);
        for rule in rules.rules.iter().filter(|rule| include(rule)) {
            for child in rules.children(rule).iter().filter_map(Item::as_category).map(usize::from) {
                closure.0[rule.parent as usize][child / 64] |= 1 << (child % 64);
            }
        }
        for intermediate in 0..rules.categories.len() {
            let descendants = closure.0[intermediate];
            for row in closure.0.iter_mut().filter(|row| row[intermediate / 64] >> (intermediate % 64) & 1 == 1) {
                row.iter_mut().zip(descendants).for_each(|(bits, added)| *bits |= added);
            }
        }
        Ok(closure)
    }

    fn reaches(&self, from: usize, to: usize) -> bool {
        self.0[from][to / 64] >> (to % 64) & 1 == 1
    }
}

pub struct Recursion {
    reachability: Reachability,
    is_left_recursive: Buffer<bool>,
}

impl Recursion {
    /// Checks `rules`, and sets each category's `rank` and `contains_words`.
    pub fn analyse(rules: &mut Rules) -> Result<Self> {
        let (count, reachability) = (rules.categories.len(), Reachability::new(rules, |_| true)?);
        let unary = Reachability::new(rules, |rule| rules.children(rule).len() == 1)?;
        let mut recursion = Self { reachability, is_left_recursive: Buffer::filled(count, false)? };
        let mut is_right_recursive = Buffer::filled(count, false)?;
        for rule in rules.rules.iter() {
            let (parent, children) = (rule.parent as usize, rules.children(rule));
            let reject = |reason| Err(rules.make_rule_error(rule, reason));
            for (index, &item) in children.iter().enumerate() {
                if !recursion.is_recursive(parent, item) {
                    continue;
                } else if rules.categories[parent].is_adapted {
                    return reject("makes an adapted nonterminal recursive: start it with `1 1`");
                } else if matches!(*children, [Item::Category(child)] if unary.reaches(child.into(), parent)) {
                    return reject("is in a cycle of rules that yield nothing");
                }
                let representative = recursion.iter_cycle(parent).next().unwrap_or(parent);
                recursion.is_left_recursive[representative] |= index + 1 < children.len();
                is_right_recursive[representative] |= index > 0;
                if recursion.is_left_recursive[representative] && is_right_recursive[representative] {
                    return reject("is self-embedding: only regular grammars can be compiled");
                }
            }
        }
        recursion.annotate_categories(rules).map(|()| recursion)
    }

    fn annotate_categories(&self, rules: &mut Rules) -> Result<()> {
        let (count, reaches) = (rules.categories.len(), |from, to| self.reachability.reaches(from, to));
        let adapted = Buffer::collect((0..count).filter(|&category| rules.categories[category].is_adapted))?;
        let get_first_rule = |rules: &Rules, category: usize| rules.rules[rules.find_rules(category as u16).start];
        if let Some(&category) = adapted.get(MAX_ADAPTED_CATEGORIES) {
            let reason = format_args!("is past the limit of {MAX_ADAPTED_CATEGORIES} adapted nonterminals");
            return Err(rules.make_rule_error(&get_first_rule(rules, category), reason));
        }
        // Each pass settles at least one more level of nesting.
        for &category in adapted.iter().cycle().take(adapted.len().pow(2)) {
            let inner = adapted.iter().filter(|&&other| reaches(category, other));
            rules.categories[category].rank = inner.map(|&other| rules.categories[other].rank + 1).max().unwrap_or(0);
            if usize::from(rules.categories[category].rank) >= MAX_ADAPTOR_DEPTH {
                let reason = format_args!("nests adapted nonterminals past the limit of {MAX_ADAPTOR_DEPTH} deep");
                return Err(rules.make_rule_error(&get_first_rule(rules, category), reason));
            }
        }
        for (parent, word) in (0..count).flat_map(|parent| (0..count).map(move |word| (parent, word))) {
            rules.categories[parent].contains_words |= reaches(parent, word) && rules.categories[word].is_word;
        }
        let classes = rules.categories.iter_mut().filter(|category| category.class != 0);
        classes.zip(0..).for_each(|(class, rank)| class.rank = rank);
        Ok(())
    }

    pub fn is_recursive(&self, parent: usize, item: Item) -> bool {
        matches!(item, Item::Category(child) if self.reachability.reaches(usize::from(child), parent))
    }

    /// The categories that are mutually recursive with this one, itself included; none if it is not recursive.
    pub fn iter_cycle(&self, category: usize) -> impl Iterator<Item = usize> {
        let reaches = |from, to| self.reachability.reaches(from, to);
        (0..self.is_left_recursive.len()).filter(move |&other| reaches(category, other) && reaches(other, category))
    }

    pub fn is_left_recursive(&self, category: usize) -> bool {
        self.iter_cycle(category).next().is_some_and(|representative| self.is_left_recursive[representative])
    }
}
