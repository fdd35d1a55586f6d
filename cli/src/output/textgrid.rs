//! Praat's TextGrid, in its long text form.

use std::fmt;

use segue_formats::document::textgrid::{LabelledInterval, write_tier};

use crate::input::{Interval, Time};

/// Labelled intervals that do not overlap, with the gaps between them filled, as Praat requires.
#[derive(Default)]
pub(super) struct Tier {
    intervals: Vec<(Interval, String)>,
    /// Labels that had no time of their own, waiting to join the next.
    pending_label: String,
}

impl Tier {
    fn end(&self) -> Time {
        self.intervals.last().map_or(Time(0), |(time, _)| time.end)
    }

    /// Whether every interval so far starts no later than this one.
    pub fn precedes(&self, time: Interval) -> bool {
        self.intervals.last().is_none_or(|(last, _)| last.start <= time.start)
    }

    /// Adds an interval after the others. Where rounded times overlap, it starts when the last one ends.
    pub fn push(&mut self, time: Interval, label: &str) {
        let last_end = self.end();
        let time = Interval { start: time.start.max(last_end), end: time.end };
        if !self.pending_label.is_empty() {
            self.pending_label.push(' ');
        }
        self.pending_label.push_str(label);
        if time.start < time.end {
            if last_end < time.start {
                self.intervals.push((Interval { start: last_end, end: time.start }, String::new()));
            }
            self.intervals.push((time, std::mem::take(&mut self.pending_label)));
        }
    }

    /// Makes the tier end at `end`, which is not before its last interval does.
    fn extend_to(&mut self, end: Time) {
        let (start, pending_label) = (self.end(), std::mem::take(&mut self.pending_label));
        match self.intervals.last_mut() {
            Some((_, label)) if start == end => {
                label.extend([" ", &pending_label].into_iter().filter(|_| !pending_label.is_empty()))
            }
            _ => self.intervals.push((Interval { start, end }, pending_label)),
        }
    }
}

/// Named tiers over one span of time.
pub(super) struct TextGrid {
    tiers: Vec<(String, Tier)>,
    end: Time,
}

impl TextGrid {
    pub fn new(mut tiers: Vec<(String, Tier)>) -> Self {
        // Praat opens no grid that lacks a tier or a duration.
        if tiers.is_empty() {
            tiers.push(("words".into(), Tier::default()));
        }
        let end = tiers.iter().map(|(_, tier)| tier.end()).fold(Time(1), Time::max);
        tiers.iter_mut().for_each(|(_, tier)| tier.extend_to(end));
        Self { tiers, end }
    }
}

impl fmt::Display for TextGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extent = ["0".to_owned(), self.end.to_string()];
        writeln!(f, "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n")?;
        writeln!(f, "xmin = 0\nxmax = {}\ntiers? <exists>\nsize = {}\nitem []:", self.end, self.tiers.len())?;
        for (number, (name, tier)) in (1..).zip(&self.tiers) {
            let spell = |(time, label): &(Interval, String)| LabelledInterval {
                start: time.start.to_string(),
                end: time.end.to_string(),
                label: label.clone(),
            };
            write_tier(f, number, name, &extent, &tier.intervals.iter().map(spell).collect::<Vec<_>>(), true)?;
        }
        Ok(())
    }
}
