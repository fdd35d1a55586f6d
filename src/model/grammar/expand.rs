//! Expands a regular grammar into a graph.
//!
//! A state represents a category and its continuation state, so a call in tail position becomes a loop. Rules with a
//! common prefix share its states, and each rule is a step of the edge on which it diverges from the others.

use super::recursion::Recursion;
use super::rules::{Item, Rule, Rules};
use super::step::{Step, YieldSource};
use crate::error::Result;
use crate::util::table::{Key, Table};
use crate::util::{Buffer, Fallible};
use core::ops::Range;

const MAX_STATES: u32 = 20_000;
const MAX_EDGES: usize = 100_000;
pub const START: u32 = 0;
pub const END: u32 = 1;
pub const NO_RULE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub step: Option<Step>,
}

/// A symbol that an arc accepts, and the rule that it selects.
#[derive(Clone, Copy, Debug)]
pub struct ListedSymbol {
    pub symbol: u32,
    pub rule: u32,
}

/// Rules that share their first `depth` children, and whose other children lead from one state to another.
struct Branch {
    rules: Range<usize>,
    depth: usize,
    from: u32,
    to: u32,
    /// In a left-recursive cycle, the exit state of its first category.
    first_exit: Option<u32>,
}

enum Task {
    /// Expands a category, with its adaptor or its word boundaries.
    Call { category: u16, from: u32, to: u32 },
    /// Expands one child of some rules.
    Branch(Branch),
}

pub struct Expander<'a> {
    rules: &'a Rules,
    recursion: &'a Recursion,
    /// The symbol lists of all the expanded categories. Arcs share equal lists.
    pub symbols: Buffer<ListedSymbol>,
    lists: Table<Option<Step>>,
    edges: Buffer<Edge>,
    state_count: u32,
    /// The state that reads an item and continues at another state, or 0.
    entries: Table<u32>,
    tasks: Buffer<Task>,
}

impl<'a> Expander<'a> {
    pub fn new(rules: &'a Rules, recursion: &'a Recursion) -> Self {
        let (symbols, lists, edges, entries, tasks) = Default::default();
        Self { rules, recursion, symbols, lists, edges, state_count: 0, entries, tasks }
    }

    /// Returns the edges from [`START`] to [`END`] and the state count for `category`, or for only its rules.
    pub fn expand_category(&mut self, category: u16, is_body: bool) -> Result<(Buffer<Edge>, u32)> {
        (self.state_count, self.entries) = (2, Table::default());
        if is_body {
            self.expand_body(category, START, END)?;
        } else {
            let entry = self.get_entry_state(Item::Category(category), END)?;
            self.add_edge(START, entry, None)?;
        }
        while let Some(task) = self.tasks.pop() {
            match task {
                Task::Call { category, from, to } => self.expand_call(category, from, to)?,
                Task::Branch(branch) => {
                    let first = self.rules.rules[branch.rules.start];
                    self.expand_branch(branch)?;
                    if self.state_count > MAX_STATES || self.edges.len() > MAX_EDGES {
                        let reason = "makes the grammar too large: it expands to over 20,000 states or 100,000 arcs";
                        return Err(self.rules.make_rule_error(&first, reason));
                    }
                }
            }
        }
        Ok((core::mem::take(&mut self.edges), self.state_count))
    }

    /// Adds an edge that reads any of `symbols`. Equal lists have the same `key`.
    fn add_listed_edge(&mut self, from: u32, to: u32, key: Key, symbols: &[ListedSymbol]) -> Fallible {
        let (index, start) = (self.lists.find_or_insert(key)?, self.symbols.len() as u32);
        if self.lists[index].is_none() {
            self.symbols.extend(symbols)?;
            self.lists[index] = Some(Step::Listed { start, end: self.symbols.len() as u32 });
        }
        self.add_edge(from, to, self.lists[index])
    }

    fn add_state(&mut self) -> u32 {
        self.state_count += 1;
        self.state_count - 1
    }

    fn add_edge(&mut self, from: u32, to: u32, step: Option<Step>) -> Fallible {
        self.edges.push(Edge { from, to, step })
    }

    fn get_entry_state(&mut self, item: Item, to: u32) -> Fallible<u32> {
        let index = self.entries.find_or_insert(match item {
            Item::Category(category) => [category.into(), to],
            Item::Terminal(symbol) => [1 << 16 | u32::from(symbol), to],
        })?;
        if self.entries[index] == 0 {
            let from = self.add_state();
            self.entries[index] = from;
            match item {
                Item::Category(category) => self.tasks.push(Task::Call { category, from, to })?,
                Item::Terminal(symbol) => {
                    let listed = ListedSymbol { symbol: symbol.into(), rule: NO_RULE };
                    self.add_listed_edge(from, to, [NO_RULE, listed.symbol], &[listed])?;
                }
            }
        }
        Ok(self.entries[index])
    }

    fn expand_call(&mut self, category: u16, from: u32, to: u32) -> Fallible {
        let properties = self.rules.categories[usize::from(category)];
        if properties.class != 0 {
            return self.add_edge(from, to, Some(Step::Emit { category, symbol: 0 }));
        }
        let (before, after) = if properties.is_adapted {
            self.add_edge(from, to, Some(Step::Reuse { category, length: 0, source: YieldSource::UNKNOWN }))?;
            (Step::Open { category, length: 0 }, Some(Step::Close { category }))
        } else if properties.is_word {
            // A cut after a recursive word would break its tail call. The following word cuts at its own start.
            (Step::Cut, self.recursion.iter_cycle(usize::from(category)).next().is_none().then_some(Step::Cut))
        } else {
            return self.expand_body(category, from, to);
        };
        let (opened, closing) = (self.add_state(), if after.is_some() { self.add_state() } else { to });
        self.add_edge(from, opened, Some(before))?;
        if after.is_some() {
            self.add_edge(closing, to, after)?;
        }
        self.expand_body(category, opened, closing)
    }

    fn expand_body(&mut self, category: u16, from: u32, to: u32) -> Fallible {
        let recursion = self.recursion;
        if !recursion.is_left_recursive(usize::from(category)) {
            let rules = self.rules.find_rules(category);
            return self.tasks.push(Task::Branch(Branch { rules, depth: 0, from, to, first_exit: None }));
        }
        // Left recursion is read bottom-up: each category of the cycle has an exit state, reached when it is complete.
        let first_exit = Some(self.state_count);
        for member in recursion.iter_cycle(usize::from(category)) {
            let exit_state = self.add_state();
            let rules = self.rules.find_rules(member as u16);
            self.tasks.push(Task::Branch(Branch { rules, depth: 0, from, to: exit_state, first_exit }))?;
            if member == usize::from(category) {
                self.add_edge(exit_state, to, None)?;
            }
        }
        Ok(())
    }

    fn expand_branch(&mut self, Branch { rules: range, depth, from, to, first_exit }: Branch) -> Fallible {
        let (rules, parent) = (self.rules, self.rules.rules[range.start].parent as usize);
        let has_alternatives = rules.find_rules(parent as u16).len() > 1;
        let get_items = |rule: &Rule| &rules.children(rule)[depth..];
        let (mut listed, mut first) = (Buffer::default(), range.start);
        for group in rules.rules[range.clone()].chunk_by(|a, b| get_items(a).first() == get_items(b).first()) {
            let rest = Branch { rules: first..first + group.len(), depth: depth + 1, from, to, first_exit: None };
            let rule = has_alternatives.then_some(first as u32);
            match (get_items(&group[0]), first_exit) {
                (&[item @ Item::Category(child), ..], Some(first_exit))
                    if self.recursion.is_recursive(parent, item) =>
                {
                    let offset = self.recursion.iter_cycle(parent).take_while(|&other| other < child.into()).count();
                    self.tasks.push(Task::Branch(Branch { from: first_exit + offset as u32, ..rest }))?;
                }
                (&[item, ..], _) if group.len() > 1 => {
                    let middle = self.add_state();
                    let entry = self.get_entry_state(item, middle)?;
                    self.add_edge(from, entry, None)?;
                    self.tasks.push(Task::Branch(Branch { from: middle, ..rest }))?;
                }
                (&[Item::Terminal(symbol)], _) => {
                    listed.push(ListedSymbol { symbol: symbol.into(), rule: rule.unwrap_or(NO_RULE) })?
                }
                (items, _) => {
                    let entry = items.iter().try_rfold(to, |to, &item| self.get_entry_state(item, to))?;
                    self.add_edge(from, entry, rule.map(Step::Rule))?;
                }
            }
            first += group.len();
        }
        if !listed.is_empty() {
            self.add_listed_edge(from, to, [range.start as u32, depth as u32], &listed)?;
        }
        Ok(())
    }
}
