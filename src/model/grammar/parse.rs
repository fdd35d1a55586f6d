//! The grammar format of py-cfg (Johnson, Griffiths and Goldwater 2007): `[weight [a [b]]] Parent --> children`.

use super::rules::{Adaptor, Item, Rules};
use crate::config::CONCENTRATIONS;
use crate::error::{Error, Result, error};
use crate::inventory::Inventory;

struct Line<'a> {
    number: u32,
    /// The weight, the discount and the concentration, or a prefix of these.
    numbers: heapless::Vec<f64, 3>,
    parent: &'a str,
    children: &'a str,
}

fn parse_line(number: u32, text: &str) -> Result<Line<'_>> {
    const SYNTAX: &str = "a rule is `[weight [a [b]]] Parent --> children`";
    let make_syntax_error = |reason| error!(Grammar, "line {number}: {reason}; {SYNTAX}");
    let (left, children) = text.split_once("-->").ok_or_else(|| make_syntax_error("there is no `-->`"))?;
    let mut fields = left.split_whitespace();
    let parent = fields.next_back().ok_or_else(|| make_syntax_error("there is no parent"))?;
    if children.trim().is_empty() {
        return Err(make_syntax_error("there are no children"));
    }
    let mut numbers = heapless::Vec::new();
    for (index, field) in fields.enumerate() {
        let (name, max) =
            [("weight", 1e12), ("discount a", 1.0), ("concentration b", *CONCENTRATIONS.end())][index.min(2)];
        let value = field.parse().ok().filter(|&value| value == 0.0 || (1e-12..=max).contains(&value));
        let value = value.ok_or_else(|| error!(Grammar, "line {number}: {field:.40?} is not a valid {name}"))?;
        numbers.push(value).map_err(|_| make_syntax_error("there are more than three numbers"))?;
    }
    Ok(Line { number, numbers, parent, children })
}

fn parse_lines(text: &str) -> impl Iterator<Item = Result<Line<'_>>> {
    let is_skipped = |line: &str| line.is_empty() || (line.starts_with('#') && !line.contains("-->"));
    let lines = (1..).zip(text.trim_start_matches('\u{FEFF}').lines().map(str::trim));
    lines.filter(move |(_, line)| !is_skipped(line)).map(|(number, line)| parse_line(number, line))
}

/// Parses a grammar, and adds its terminals to `inventory`. `words` lists the categories whose yields are words.
pub fn parse_rules(text: &str, words: Option<&str>, adaptor: Adaptor, inventory: &mut Inventory) -> Result<Rules> {
    let mut rules = Rules::default();
    // The parents are interned first, as any other name is a terminal.
    parse_lines(text).try_for_each(|line| rules.set_adaptor(line?.parent, adaptor).map(drop))?;
    for line in parse_lines(text) {
        let Line { number, numbers, parent, children } = line?;
        let category = rules.get_category_mut(parent)?;
        if let Some(&discount) = numbers.get(1) {
            (category.is_adapted, category.discount) = (discount < 1.0, discount);
        }
        if let Some(&concentration) = numbers.get(2) {
            category.concentration = concentration.max(*CONCENTRATIONS.start());
        }
        let add_line_number = |error: Error| Error::new(error.kind(), format_args!("line {number}: {error}"));
        for child in children.split_whitespace() {
            rules.items.push(match rules.names.find(child) {
                Some(category) => Item::Category(category as u16),
                None => Item::Terminal(intern_terminal(inventory, child).map_err(add_line_number)?),
            })?;
        }
        // As in py-cfg, a weight of zero stands for the default.
        let weight = numbers.first().copied().filter(|&weight| weight > 0.0).unwrap_or(1.0);
        let parent = rules.intern_category(parent)?;
        rules.finish_rule(parent, weight, number)?;
    }
    if rules.rules.is_empty() {
        return Err(error!(Grammar, "the grammar has no rules"));
    }
    let is_inner = |name: &&str| rules.names.find(name).is_some_and(|index| index > 0);
    let Some(words) = words.or(["Word", "Colloc0"].into_iter().find(is_inner)) else {
        let advice = "name the nonterminals that are words with `category`";
        return Err(error!(Grammar, "the grammar has no inner Word or Colloc0: {advice}"));
    };
    for name in words.split(',').map(str::trim) {
        let index =
            rules.names.find(name).ok_or_else(|| error!(Grammar, "the grammar has no nonterminal {name:.40?}"))?;
        rules.categories[index as usize].is_word = true;
    }
    Ok(rules)
}

fn intern_terminal(inventory: &mut Inventory, name: &str) -> Result<u16> {
    let entry = inventory.add_speech(name).map(|symbol| inventory.entry(symbol))?.filter(|entry| !entry.is_pause());
    entry.map(|entry| entry.rank).ok_or_else(|| error!(Grammar, "{name:.40?} is a pause, which no rule can yield"))
}
