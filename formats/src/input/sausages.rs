//! Kaldi's text confusion networks: an optional id, then `[ phone posterior … ]` for each slot.

use anyhow::{Context, Result, bail, ensure};
use segue::notation::strip_position;

use super::{Record, RecordSource};
use crate::text::{Reader, format_excerpt};

/// The alternative that is no phone.
pub const EPSILON_NAME: &str = "<eps>";

pub(super) struct SausageSource {
    reader: Reader,
    network: Network,
}

#[derive(Default)]
struct Network {
    id: String,
    text: String,
    posteriors: Vec<f32>,
    slot_ends: Vec<u32>,
    /// Whether the phones are Kaldi's integer ids, of which 0 is epsilon. `None` before the first slot.
    is_zero_epsilon: Option<bool>,
}

impl SausageSource {
    pub fn new(reader: Reader) -> Self {
        Self { reader, network: Network::default() }
    }
}

impl RecordSource for SausageSource {
    fn next_record(&mut self) -> Result<Option<Record<'_>>> {
        let Some(line) = self.reader.next_line()? else { return Ok(None) };
        let number = line.number;
        self.network.parse(line.text).with_context(|| format!("{}, line {number}", self.reader.name()))?;
        let Network { id, text, posteriors, slot_ends, .. } = &self.network;
        Ok(Some(Record { line: number, id, text, posteriors, slot_ends, ..Record::default() }))
    }

    fn reader(&self) -> Option<&Reader> {
        Some(&self.reader)
    }
}

impl Network {
    fn parse(&mut self, line: &str) -> Result<()> {
        let mut fields = line.split_whitespace().peekable();
        fields.next_if(|field| !field.starts_with('[')).unwrap_or_default().clone_into(&mut self.id);
        self.text.clear();
        self.posteriors.clear();
        self.slot_ends.clear();
        while let Some(opening) = fields.next() {
            let slot_number = self.slot_ends.len() + 1;
            ensure!(
                opening == "[",
                "slot {slot_number} starts with \"{}\"; expected `[ phone posterior … ]`, with spaces at the brackets",
                format_excerpt(opening)
            );
            // Kaldi starts each network with a slot that has only epsilon.
            self.is_zero_epsilon.get_or_insert_with(|| fields.clone().take(3).eq(["0", "1", "]"]));
            self.parse_slot(&mut fields).with_context(|| format!("slot {slot_number}"))?;
        }
        Ok(())
    }

    fn parse_slot<'l>(&mut self, fields: &mut impl Iterator<Item = &'l str>) -> Result<()> {
        let start = self.posteriors.len();
        loop {
            let name = match fields.next().context("there is no closing `]`")? {
                "]" => break,
                "0" if self.is_zero_epsilon == Some(true) => EPSILON_NAME,
                name if name.eq_ignore_ascii_case(EPSILON_NAME) || name == "*DELETE*" => EPSILON_NAME,
                name => strip_position(name),
            };
            let value = fields.next().unwrap_or_default();
            let Some(posterior) = value.parse().ok().filter(|posterior| (0.0..=f32::MAX).contains(posterior)) else {
                bail!(
                    "the posterior of \"{}\" is \"{}\"; expected a number from 0 to 1",
                    format_excerpt(name),
                    format_excerpt(value)
                )
            };
            self.text.extend([name, " "]);
            self.posteriors.push(posterior);
        }
        ensure!(
            self.posteriors[start..].iter().any(|&posterior| posterior > 0.0),
            "it is empty: no posterior is above 0"
        );
        self.slot_ends.push(self.posteriors.len() as u32);
        Ok(())
    }
}
