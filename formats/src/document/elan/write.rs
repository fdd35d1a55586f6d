//! Adds word tiers to an ELAN file by inserting text, so that all else in the file stays as it is.

use std::collections::HashSet;
use std::fmt::Write;
use std::ops::Range;

use anyhow::{Context, Result};
use roxmltree::Node;

use super::{MILLISECOND, iter_children, parse_xml};
use crate::document::Word;
use crate::document::tiers::{Origin, Tiers, splice};

const SUBDIVISION: &str = "Symbolic_Subdivision";
/// The schema makes a constraint's description optional, but pympi requires one.
const SUBDIVISION_DESCRIPTION: &str = "Ordered parts of a parent annotation, without times";
/// The children of the root, in the order that the schema requires, as far as the last one that is written.
const ELEMENT_ORDER: [&str; 8] =
    ["LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE", "CONSTRAINT"];

/// Escapes markup, and the white space that an XML parser would normalize.
fn escape(text: &str) -> String {
    let escapes = [
        ('&', "&amp;"),
        ('<', "&lt;"),
        ('>', "&gt;"),
        ('"', "&quot;"),
        ('\t', "&#9;"),
        ('\n', "&#10;"),
        ('\r', "&#13;"),
    ];
    escapes.into_iter().fold(text.to_owned(), |text, (character, escaped)| text.replace(character, escaped))
}

/// The empty range after the last element `name`, or after the last element that precedes it in the schema.
fn find_insertion_range(root: Node<'_, '_>, name: &str) -> Result<Range<usize>> {
    let earlier = ELEMENT_ORDER.split_inclusive(|&element| element == name).next().unwrap_or_default();
    let last = root.children().rfind(|child| child.is_element() && earlier.contains(&child.tag_name().name()));
    last.map(|node| node.range().end..node.range().end).context("the ELAN file has no tier")
}

/// Counts on from the highest id of the form `prefix` and a number.
struct IdGenerator {
    prefix: &'static str,
    last_number: u64,
}

impl IdGenerator {
    fn new(root: Node<'_, '_>, attribute: &str, prefix: &'static str) -> Self {
        let numbers =
            root.descendants().filter_map(|node| node.attribute(attribute)?.strip_prefix(prefix)?.parse::<u32>().ok());
        Self { prefix, last_number: numbers.max().unwrap_or(0).into() }
    }

    fn create_id(&mut self) -> String {
        self.last_number += 1;
        format!("{}{}", self.prefix, self.last_number)
    }
}

/// The file with a word tier for each source tier.
///
/// The words subdivide the annotation of their utterance. A top-level tier of symbols has no such annotation, so its
/// words get a time-aligned tier.
pub(in crate::document) fn append_word_tiers(
    source: &str,
    tiers: &Tiers,
    answers: &[(&Origin, &[Word])],
    has_symbol_labels: bool,
) -> Result<String> {
    let document = parse_xml(source)?;
    let root = document.root_element();
    let properties = iter_children(root, "HEADER").flat_map(|header| iter_children(header, "PROPERTY"));
    let last_id_text = properties
        .filter(|node| node.attribute("NAME") == Some("lastUsedAnnotationId"))
        .find_map(|node| node.first_child())
        .filter(Node::is_text);
    let (mut annotation_ids, mut slot_ids) =
        (IdGenerator::new(root, "ANNOTATION_ID", "a"), IdGenerator::new(root, "TIME_SLOT_ID", "ts"));
    let last_used = last_id_text.and_then(|node| node.text()?.trim().parse::<u32>().ok());
    annotation_ids.last_number = annotation_ids.last_number.max(last_used.unwrap_or(0).into());

    let (mut tier_text, mut slot_text, mut type_text) = (String::new(), String::new(), String::new());
    let mut type_ids: HashSet<_> =
        iter_children(root, "LINGUISTIC_TYPE").filter_map(|node| node.attribute("LINGUISTIC_TYPE_ID")).collect();
    for answers in answers.chunk_by(|left, right| left.0.tier == right.0.tier) {
        let tier = answers[0].0.tier;
        let parent =
            if has_symbol_labels { Some(tiers.find_root_tier(tier)).filter(|&root| root != tier) } else { Some(tier) };
        let type_id = if parent.is_some() { "segue-words" } else { "segue-aligned-words" };
        if type_ids.insert(type_id) {
            let constraint = parent.map(|_| format!(" CONSTRAINTS=\"{SUBDIVISION}\"")).unwrap_or_default();
            write!(type_text, "\n    <LINGUISTIC_TYPE{constraint} GRAPHIC_REFERENCES=\"false\"")?;
            write!(type_text, " LINGUISTIC_TYPE_ID=\"{type_id}\" TIME_ALIGNABLE=\"{}\"/>", parent.is_none())?;
        }
        let participant = iter_children(root, "TIER").nth(tier).and_then(|node| node.attribute("PARTICIPANT"));
        let name = tiers.create_word_tier_name(tier)?;
        write!(tier_text, "\n    <TIER LINGUISTIC_TYPE_REF=\"{type_id}\"")?;
        for (attribute, value) in [
            ("PARENT_REF", parent.map(|parent| &*tiers.0[parent].name)),
            ("PARTICIPANT", participant),
            ("TIER_ID", Some(&name)),
        ] {
            value.iter().try_for_each(|value| write!(tier_text, " {attribute}=\"{}\"", escape(value)))?;
        }
        tier_text.push('>');
        for (origin, words) in answers {
            let (annotations, mut previous_id): (Vec<_>, _) = (tiers.iter_origin(origin).collect(), None);
            let line = annotations.first().map_or(0, |annotation| annotation.line);
            for word in *words {
                let id = annotation_ids.create_id();
                let (element, mut attributes) =
                    (if parent.is_some() { "REF" } else { "ALIGNABLE" }, format!("ANNOTATION_ID=\"{id}\""));
                if let Some(parent) = parent {
                    let index = tiers.find_ancestor(tier, origin.annotations.start, parent);
                    let index =
                        index.with_context(|| format!("line {line}: the annotation is outside its parent tier's"))?;
                    write!(attributes, " ANNOTATION_REF=\"{}\"", escape(&tiers.0[parent].annotations[index].key))?;
                    previous_id
                        .replace(id)
                        .iter()
                        .try_for_each(|id| write!(attributes, " PREVIOUS_ANNOTATION=\"{id}\""))?;
                } else {
                    let symbols = annotations.get(word.span.clone()).unwrap_or_default();
                    let time = symbols.first().and_then(|first| Some([first.time?.start, symbols.last()?.time?.end]));
                    for (number, time) in
                        (1..).zip(time.with_context(|| format!("line {line}: the annotation has no time"))?)
                    {
                        let (slot, value) = (slot_ids.create_id(), time.0 / MILLISECOND);
                        write!(slot_text, "\n        <TIME_SLOT TIME_SLOT_ID=\"{slot}\" TIME_VALUE=\"{value}\"/>")?;
                        write!(attributes, " TIME_SLOT_REF{number}=\"{slot}\"")?;
                    }
                }
                write!(tier_text, "\n        <ANNOTATION>\n            <{element}_ANNOTATION {attributes}>")?;
                write!(tier_text, "\n                <ANNOTATION_VALUE>{}</ANNOTATION_VALUE>", escape(&word.text))?;
                write!(tier_text, "\n            </{element}_ANNOTATION>\n        </ANNOTATION>")?;
            }
        }
        tier_text.push_str("\n    </TIER>");
    }

    let mut edits = vec![
        (find_insertion_range(root, "TIER")?, tier_text),
        (find_insertion_range(root, "LINGUISTIC_TYPE")?, type_text),
    ];
    if iter_children(root, "CONSTRAINT").all(|node| node.attribute("STEREOTYPE") != Some(SUBDIVISION)) {
        edits.push((
            find_insertion_range(root, "CONSTRAINT")?,
            format!("\n    <CONSTRAINT DESCRIPTION=\"{SUBDIVISION_DESCRIPTION}\" STEREOTYPE=\"{SUBDIVISION}\"/>"),
        ));
    }
    let last_slot = iter_children(root, "TIME_ORDER").filter_map(|order| order.last_element_child()).last();
    edits.extend(last_slot.map(|slot| (slot.range().end..slot.range().end, slot_text)));
    edits.extend(last_id_text.map(|node| (node.range(), annotation_ids.last_number.to_string())));
    edits.extend(find_other_encoding(source).map(|range| (range, "UTF-8".into())));
    Ok(splice(source, edits))
}

/// The range of the declared encoding, unless it is UTF-8, in which the file is written.
fn find_other_encoding(source: &str) -> Option<Range<usize>> {
    let declaration = source.split_once("?>").filter(|_| source.starts_with("<?xml "))?.0;
    let attribute = declaration.find("encoding")?;
    let start = attribute + declaration[attribute..].find(['"', '\''])? + 1;
    let range = start..start + declaration[start..].find(['"', '\''])?;
    (!declaration[range.clone()].eq_ignore_ascii_case("UTF-8")).then_some(range)
}
