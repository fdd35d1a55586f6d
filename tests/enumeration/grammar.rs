//! Adaptor grammars, by leftmost derivation. Every rule is written out as `weight a [b] Parent --> children`, or as
//! `weight Parent --> children` to take the config's discount and concentration.

use super::{DrawHistory, Line, States, Words};
use segue::Config;

struct Rule<'a> {
    weight: f64,
    /// The discount and the concentration.
    adaptor: Option<(f64, f64)>,
    parent: &'a str,
    children: Vec<&'a str>,
}

#[derive(Clone, Copy)]
enum Task<'a> {
    Expand(&'a str),
    /// Ends a new table that began at a position.
    Close(&'a str, usize),
    EndWord,
}

#[derive(Clone)]
struct Table<'a> {
    category: &'a str,
    letters: &'a [u8],
    /// The ends of the words inside it.
    ends: Vec<u32>,
    size: f64,
}

#[derive(Clone, Default)]
struct State<'a> {
    joint: f64,
    draws: DrawHistory,
    tables: Vec<Table<'a>>,
    tasks: Vec<Task<'a>>,
    position: usize,
    words: Words,
}

impl State<'_> {
    fn end_word(&mut self, end: u32) {
        let words = self.words.last_mut().unwrap();
        words.extend((words.last() != Some(&(end, false))).then_some((end, false)));
    }
}

struct StateEnumerator<'a> {
    rules: Vec<Rule<'a>>,
    fixed_rules: bool,
    lines: &'a [Line],
    output: States,
}

impl<'a> StateEnumerator<'a> {
    fn begin_line(&mut self, mut state: State<'a>) {
        if state.words.len() == self.lines.len() {
            return self.output.0.push((state.words, state.joint));
        }
        state.words.push(Vec::new());
        (state.position, state.tasks) = (0, vec![Task::Expand(self.rules[0].parent)]);
        self.enumerate_from(state);
    }

    fn enumerate_from(&mut self, mut state: State<'a>) {
        let line = &self.lines[state.words.len() - 1];
        let (position, rest) = (state.position, &line.letters[state.position..]);
        // Everything yields at least a symbol, which bounds left recursion.
        if state.tasks.iter().filter(|task| matches!(task, Task::Expand(_))).count() > rest.len() {
            return;
        }
        match state.tasks.pop() {
            None if rest.is_empty() && line.is_compatible(state.words.last().unwrap()) => {
                return self.begin_line(state);
            }
            None => return,
            Some(Task::EndWord) => state.end_word(position as u32),
            Some(Task::Close(category, start)) => {
                let inside = state.words.last().unwrap().iter().filter(|word| word.0 > start as u32);
                let ends = inside.map(|word| word.0 - start as u32).collect();
                state.tables.push(Table { category, letters: &line.letters[start..position], ends, size: 1.0 });
            }
            Some(Task::Expand(name)) => match self.rules.iter().position(|rule| rule.parent == name) {
                Some(first_rule) => return self.expand(state, first_rule, rest),
                None if rest.starts_with(name.as_bytes()) => state.position += 1,
                None => return,
            },
        }
        self.enumerate_from(state);
    }

    fn expand(&mut self, mut state: State<'a>, first_rule: usize, rest: &[u8]) {
        let Rule { parent, adaptor, .. } = self.rules[first_rule];
        state.tasks.extend((parent == "Word").then_some(Task::EndWord));
        if let Some((discount, concentration)) = adaptor {
            let candidates = || state.tables.iter().enumerate().filter(|(_, table)| table.category == parent);
            let total = concentration + candidates().map(|(_, table)| table.size).sum::<f64>();
            for (index, table) in candidates().filter(|(_, table)| rest.starts_with(table.letters)) {
                let mut joined = state.clone();
                joined.joint *= (table.size - discount) / total;
                joined.tables[index].size += 1.0;
                table.ends.iter().for_each(|end| joined.end_word(state.position as u32 + end));
                joined.position += table.letters.len();
                self.enumerate_from(joined);
            }
            state.joint *= (concentration + discount * candidates().count() as f64) / total;
            state.tasks.push(Task::Close(parent, state.position));
        }
        let candidates: Vec<usize> = (0..self.rules.len()).filter(|&rule| self.rules[rule].parent == parent).collect();
        let total: f64 = candidates.iter().map(|&rule| self.rules[rule].weight).sum();
        for index in candidates {
            let (mut next, rule) = (state.clone(), &self.rules[index]);
            let learned = next.draws.draw(first_rule, index, rule.weight, total);
            next.joint *= if self.fixed_rules { rule.weight / total } else { learned };
            next.tasks.extend(rule.children.iter().rev().map(|child| Task::Expand(child)));
            self.enumerate_from(next);
        }
    }
}

pub fn enumerate_states(config: &Config, text: &str, lines: &[Line]) -> States {
    let rules = text.lines().map(|line| {
        let (left, children) = line.split_once("-->").unwrap();
        let (numbers, parent) = left.trim().rsplit_once(' ').unwrap();
        let numbers: Vec<f64> = numbers.split(' ').map(|index| index.parse().unwrap()).collect();
        let discount = numbers.get(1).copied().or(config.discount).unwrap();
        let adaptor = (discount < 1.0).then(|| (discount, numbers.get(2).copied().or(config.alpha).unwrap()));
        Rule { weight: numbers[0], adaptor, parent, children: children.split_whitespace().collect() }
    });
    let fixed_rules = config.fixed_rules == Some(true);
    let mut enumerator = StateEnumerator { rules: rules.collect(), fixed_rules, lines, output: States::default() };
    enumerator.begin_line(State { joint: 1.0, ..State::default() });
    enumerator.output
}
