//! ELAN's annotation files (EAF 2.x and 3.0): time-aligned tiers, and tiers that refer to a parent's annotations.

mod write;

pub(super) use write::append_word_tiers;

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow, ensure};
use roxmltree::{Document, Node, ParsingOptions};

use super::tiers::{Annotation, LineIndex, Tier, Tiers};
use super::{MAX_TIERS, normalize_label};
use crate::text::format_excerpt;
use crate::time::{Interval, Time};

/// The longest chain of parent tiers.
const MAX_TIER_DEPTH: usize = 64;
const MAX_XML_NODES: u32 = 20_000_000;
const MAX_XML_ATTRIBUTES: u32 = 256;
const MILLISECOND: u64 = Time::SECOND / 1000;

fn parse_xml(source: &str) -> Result<Document<'_>> {
    let options = ParsingOptions {
        nodes_limit: MAX_XML_NODES,
        attributes_limit: MAX_XML_ATTRIBUTES,
        namespaces_limit: MAX_XML_ATTRIBUTES,
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(source, options).map_err(|error| {
        use roxmltree::Error::{UnclosedRootNode, UnexpectedEndOfStream};
        let line = match error {
            UnclosedRootNode | UnexpectedEndOfStream => source.lines().count() as u32,
            _ => error.pos().row,
        };
        anyhow!("line {line}: invalid XML: {error}")
    })?;
    let root_name = document.root_element().tag_name().name();
    ensure!(
        root_name == "ANNOTATION_DOCUMENT",
        "this XML is not an ELAN file: its root is <{}>",
        format_excerpt(root_name)
    );
    Ok(document)
}

fn iter_children<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

struct Parser<'a> {
    lines: LineIndex,
    /// A slot that is not aligned has no time.
    time_slots: HashMap<&'a str, Option<Time>>,
}

/// Reads the tiers.
pub(super) fn parse(source: &str) -> Result<Tiers> {
    let document = parse_xml(source)?;
    let root = document.root_element();
    let mut parser = Parser { lines: LineIndex::new(source), time_slots: HashMap::new() };
    for slot in iter_children(root, "TIME_ORDER").flat_map(|order| iter_children(order, "TIME_SLOT")) {
        let parse_time = |value: &str| {
            let time = value.trim().parse::<u32>().map(|milliseconds| Time(u64::from(milliseconds) * MILLISECOND));
            time.map_err(|_| {
                parser.create_error(
                    slot,
                    format!("TIME_VALUE \"{}\" is not a number of milliseconds", format_excerpt(value)),
                )
            })
        };
        let time = slot.attribute("TIME_VALUE").map(parse_time).transpose()?;
        parser.time_slots.insert(parser.get_attribute(slot, "TIME_SLOT_ID")?, time);
    }
    let nodes: Vec<_> = iter_children(root, "TIER").collect();
    ensure!(nodes.len() <= MAX_TIERS, "{} tiers exceed the limit of {MAX_TIERS}", nodes.len());
    let names = nodes.iter().map(|&node| parser.get_attribute(node, "TIER_ID")).collect::<Result<Vec<_>>>()?;
    let indices: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    ensure!(indices.len() == names.len(), "two tiers have the same TIER_ID");
    let mut tiers = Tiers(Vec::new());
    for (&node, name) in nodes.iter().zip(&names) {
        let find_parent = |name| {
            indices.get(name).copied().ok_or_else(|| {
                parser.create_error(node, format!("PARENT_REF \"{}\" is not a tier", format_excerpt(name)))
            })
        };
        let parent = node.attribute("PARENT_REF").map(find_parent).transpose()?;
        tiers.0.push(Tier { name: (*name).into(), parent, annotations: Vec::new() });
    }
    let measure_depth = |tier: usize| (tiers.iter_lineage(tier).take(MAX_TIER_DEPTH + 1).count(), tier);
    let mut parents_first: Vec<_> = (0..nodes.len()).map(measure_depth).collect();
    parents_first.sort_unstable();
    if let Some(&(_, tier)) = parents_first.last().filter(|(depth, _)| *depth > MAX_TIER_DEPTH) {
        return Err(parser
            .create_error(nodes[tier], format!("the parent tiers form a cycle, or are over {MAX_TIER_DEPTH} deep")));
    }
    // Each annotation's tier and index, by its id.
    let mut locations: HashMap<String, (usize, usize)> = HashMap::new();
    for (_, tier) in parents_first {
        let parent = tiers.0[tier].parent.map(|parent| (parent, &tiers.0[parent]));
        let annotations = parser.parse_annotations(nodes[tier], parent, &locations)?;
        for (index, Annotation { key, line, .. }) in annotations.iter().enumerate() {
            let is_unique = locations.insert(key.clone(), (tier, index)).is_none();
            ensure!(is_unique, "line {line}: another annotation has the ANNOTATION_ID \"{}\"", format_excerpt(key));
        }
        tiers.0[tier].annotations = annotations;
    }
    Ok(tiers)
}

impl Parser<'_> {
    fn create_error(&self, node: Node<'_, '_>, cause: String) -> anyhow::Error {
        anyhow!("line {}: {cause}", self.lines.find_line(node.range().start))
    }

    fn get_attribute<'n>(&self, node: Node<'n, '_>, name: &str) -> Result<&'n str> {
        node.attribute(name)
            .ok_or_else(|| self.create_error(node, format!("<{}> has no {name}", node.tag_name().name())))
    }

    fn get_time(&self, node: Node<'_, '_>, attribute: &str) -> Result<Option<Time>> {
        let slot = self.get_attribute(node, attribute)?;
        let time = self.time_slots.get(slot).copied();
        time.ok_or_else(|| {
            self.create_error(node, format!("{attribute} \"{}\" is not a time slot", format_excerpt(slot)))
        })
    }

    /// A tier's annotations in temporal order, which need not be their order in the file.
    fn parse_annotations(
        &self,
        tier: Node<'_, '_>,
        parent: Option<(usize, &Tier)>,
        locations: &HashMap<String, (usize, usize)>,
    ) -> Result<Vec<Annotation>> {
        let parent_annotations = parent.map_or(&[][..], |(_, tier)| &tier.annotations);
        let timed_parents: Vec<_> =
            (0..).zip(parent_annotations).filter_map(|(index, parent)| Some((index, parent.time?))).collect();
        let (mut entries, mut last_start) = (Vec::new(), Time(0));
        for node in iter_children(tier, "ANNOTATION").filter_map(|wrapper| wrapper.first_element_child()) {
            let value = iter_children(node, "ANNOTATION_VALUE").next();
            let texts = value.iter().flat_map(Node::children).filter(Node::is_text).filter_map(|text| text.text());
            let mut annotation = Annotation {
                line: self.lines.find_line(value.unwrap_or(node).range().start),
                label: normalize_label(&texts.collect::<String>()),
                key: self.get_attribute(node, "ANNOTATION_ID")?.into(),
                ..Annotation::default()
            };
            if let Some(reference) = node.attribute("ANNOTATION_REF") {
                let location =
                    locations.get(reference).filter(|location| Some(location.0) == parent.map(|parent| parent.0));
                let cause = || {
                    format!("ANNOTATION_REF \"{}\" is not an annotation of the parent tier", format_excerpt(reference))
                };
                annotation.parent = Some(location.ok_or_else(|| self.create_error(node, cause()))?.1);
            } else {
                let (start, end) = (self.get_time(node, "TIME_SLOT_REF1")?, self.get_time(node, "TIME_SLOT_REF2")?);
                annotation.time = start.zip(end).map(|(start, end)| Interval { start, end: end.max(start) });
                // An annotation that starts at an unaligned slot continues the one before it.
                last_start = start.unwrap_or(last_start);
                let started_count = timed_parents.partition_point(|(_, time)| time.start <= last_start);
                annotation.parent = timed_parents[..started_count].last().map(|&(index, _)| index);
            }
            entries.push((last_start, node.attribute("PREVIOUS_ANNOTATION"), annotation));
        }
        let ranks = rank_chains(
            &entries.iter().map(|(_, previous, annotation)| (&*annotation.key, *previous)).collect::<Vec<_>>(),
        );
        let ranks = ranks.with_context(|| self.create_error(tier, "PREVIOUS_ANNOTATION forms a cycle".into()))?;
        let mut ranked: Vec<_> = entries.into_iter().zip(ranks).collect();
        ranked.sort_by_key(|((start, _, annotation), rank)| (annotation.parent, *start, *rank));
        let mut annotations: Vec<_> = ranked.into_iter().map(|((_, _, annotation), _)| annotation).collect();
        for siblings in annotations.chunk_by_mut(|left, right| left.parent == right.parent) {
            if let [only @ Annotation { time: None, .. }] = siblings {
                only.time = only.parent.and_then(|index| parent_annotations[index].time);
            }
        }
        Ok(annotations)
    }
}

/// For each id and its predecessor's id, the number of its predecessors. `None` if they form a cycle.
fn rank_chains(links: &[(&str, Option<&str>)]) -> Option<Vec<usize>> {
    let indices: HashMap<&str, usize> = links.iter().map(|link| link.0).zip(0..).collect();
    let mut ranks = vec![None; links.len()];
    for first in 0..links.len() {
        let (mut path, mut next) = (Vec::new(), Some(first));
        while let Some(index) = next.filter(|&index| ranks[index].is_none()) {
            if path.len() == links.len() {
                return None;
            }
            path.push(index);
            next = links[index].1.and_then(|id| indices.get(id).copied());
        }
        let first_rank = next.and_then(|index| ranks[index]).map_or(0, |rank| rank + 1);
        path.into_iter().rev().zip(first_rank..).for_each(|(index, rank)| ranks[index] = Some(rank));
    }
    ranks.into_iter().collect()
}
