//! One line of a file that has a phone and its time on each line.

use anyhow::{Result, bail, ensure};

use super::InputFormat;
use crate::text::format_excerpt;
use crate::time::{Interval, Time};

const HTK_TICKS_PER_SECOND: u64 = 10_000_000;
const TIMIT_SAMPLES_PER_SECOND: u64 = 16_000;

pub(crate) struct TimedRow<'l> {
    pub id: &'l str,
    pub channel: &'l str,
    pub time: Interval,
    pub phone: &'l str,
}

impl<'l> TimedRow<'l> {
    /// Ignores the columns after the phone. `None` for a line that has no phone by the rules of `format`.
    pub fn parse(line: &'l str, format: InputFormat) -> Result<Option<Self>> {
        let is_audacity = format == InputFormat::Audacity;
        // Audacity puts a label's frequency range on a line that starts with a backslash.
        if line.trim().is_empty() || line.trim_start().starts_with(";;") || (is_audacity && line.starts_with('\\')) {
            return Ok(None);
        }
        let mut fields = line.split_whitespace();
        let [id, channel] =
            [(); 2].map(|()| if format == InputFormat::Ctm { fields.next().unwrap_or_default() } else { "" });
        let (start, second, phone) = match ([(); 3].map(|()| fields.next()), format) {
            ([Some(start), Some(second), phone], _) if phone.is_some() || is_audacity => (start, second, phone),
            (_, InputFormat::Ctm) => bail!("a CTM line needs a recording, a channel, a start, a duration and a phone"),
            (_, InputFormat::Timed) => bail!("a line of a timed list needs a start, a duration and a phone"),
            _ => bail!("a line of a label file needs a start, an end and a phone"),
        };
        let time = parse_interval(start, second, format)?;
        if is_audacity && let Some(label) = line.split('\t').nth(2).map(str::trim) {
            ensure!(
                !label.contains(char::is_whitespace),
                "the label \"{}\" has several symbols; give each its own label",
                format_excerpt(label)
            );
        }
        Ok(phone.map(|phone| Self { id, channel, time, phone }))
    }
}

/// `second` is a duration or an end, according to `format`.
fn parse_interval(start: &str, second: &str, format: InputFormat) -> Result<Interval> {
    let parse_time = |field_name, text: &str| match format {
        InputFormat::Htk => Time::parse_ticks(field_name, text, HTK_TICKS_PER_SECOND),
        InputFormat::Timit => Time::parse_ticks(field_name, text, TIMIT_SAMPLES_PER_SECOND),
        // Audacity can write the decimal separator of the locale.
        InputFormat::Audacity if text.contains(',') => Time::parse(field_name, &text.replace(',', ".")),
        _ => Time::parse(field_name, text),
    };
    let start = parse_time("start", start)?;
    if format.has_durations() {
        return Ok(Interval { start, end: Time(start.0 + parse_time("duration", second)?.0) });
    }
    let end = parse_time("end", second)?;
    ensure!(start <= end, "the end is before the start; if the second column has durations, pass --input-format timed");
    Ok(Interval { start, end })
}
