//! The TextGrids of recordings: one for all of them, or a file for each.

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::textgrid::{TextGrid, Tier};
use super::{Answer, Paths, Style, write_atomically};
use crate::input::Entry;
use crate::text::format_excerpt;

/// Windows reserves these names with any extension, and `COM` and `LPT` with a digit.
const DEVICE_NAMES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];

/// A timed list names neither, but CTM and file names need them.
pub(super) fn get_recording_and_channel<'c>(entry: &Entry<'c>) -> (&'c str, &'c str) {
    let (id, channel) = entry.id_and_channel();
    (if id.is_empty() { "recording" } else { id }, if channel.is_empty() { "1" } else { channel })
}

/// `id` with percent escapes for what is invalid in a file name on any system.
fn escape_file_name(id: &str) -> String {
    let stem = id.split('.').next().unwrap_or(id).to_ascii_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    let is_device = DEVICE_NAMES.contains(&&*stem)
        || port.is_some_and(|port| port.chars().count() == 1 && port.starts_with(char::is_numeric));
    let escape = |(index, character): (usize, char)| {
        let is_invalid = character.is_ascii_control() || "<>:\"|?*%".contains(character) || (is_device && index == 0);
        if is_invalid { format!("%{:02X}", u32::from(character)) } else { character.into() }
    };
    id.char_indices().map(escape).collect()
}

struct Recording {
    path: Option<PathBuf>,
    /// The tiers of words and of phones, for each channel.
    channels: BTreeMap<String, [Tier; 2]>,
}

pub(super) struct RecordingWriter {
    output_directory: Option<PathBuf>,
    protected_paths: Vec<PathBuf>,
    recordings: BTreeMap<String, Recording>,
    /// In lower case, because Windows and macOS ignore case.
    file_names: HashSet<String>,
}

impl RecordingWriter {
    pub fn new(output_directory: Option<&Path>, protected_paths: Vec<PathBuf>) -> Self {
        let output_directory = output_directory.map(Path::to_owned);
        Self { output_directory, protected_paths, recordings: BTreeMap::new(), file_names: HashSet::new() }
    }

    fn choose_path(&mut self, id: &str) -> Result<Option<PathBuf>> {
        let Some(directory) = &self.output_directory else { return Ok(None) };
        ensure!(!id.contains(['/', '\\']), "the recording {} cannot be the name of a file", format_excerpt(id));
        let (stem, mut number) = (escape_file_name(id), 1);
        let mut name = format!("{stem}.TextGrid");
        while !self.file_names.insert(name.to_lowercase()) {
            number += 1;
            name = format!("{stem}~{number}.TextGrid");
        }
        let path = directory.join(name);
        Paths::default().reads(self.protected_paths.iter().map(|path| Some(&**path))).writes([Some(&*path)]).check()?;
        Ok(Some(path))
    }

    #[inline(never)]
    pub fn add(&mut self, entry: &Entry<'_>, answer: &Answer<'_>, style: &Style) -> Result<()> {
        let ((id, channel), get_time) = (get_recording_and_channel(entry), |span| entry.time(span).unwrap_or_default());
        if answer.symbol_count == 0 {
            return Ok(());
        }
        let path = match self.recordings.contains_key(id) {
            true => None,
            false => self.choose_path(id).with_context(|| entry.format_location())?,
        };
        let recording = self.recordings.entry(id.into()).or_insert(Recording { path, channels: BTreeMap::new() });
        let [word_tier, phone_tier] = recording.channels.entry(channel.into()).or_default();
        ensure!(
            phone_tier.precedes(get_time(0..1)),
            "{}: this phone starts before earlier ones of {id}; sort the file by recording, channel and start",
            entry.format_location()
        );
        answer.words.iter().for_each(|word| word_tier.push(get_time(word.span()), &style.spell(entry, word)));
        for (index, name) in entry.names(0..answer.symbol_count).enumerate() {
            phone_tier.push(get_time(index..index + 1), name);
        }
        Ok(())
    }

    /// Writes the files of the output directory, or else appends one grid to `buffer`.
    pub fn finish(&mut self, buffer: &mut Vec<u8>, has_failed: bool) -> Result<()> {
        let (recordings, mut tiers) = (std::mem::take(&mut self.recordings), Vec::new());
        let names_recordings = self.output_directory.is_none() && recordings.len() > 1;
        for (id, Recording { path, channels }) in recordings {
            let names_channels = channels.len() > 1;
            for (channel, channel_tiers) in channels {
                let parts = [names_recordings.then_some(&*id), names_channels.then_some(&*channel)];
                let prefix: String = parts.into_iter().flatten().flat_map(|part| [part, " - "]).collect();
                tiers.extend(["words", "phones"].map(|name| format!("{prefix}{name}")).into_iter().zip(channel_tiers));
            }
            if let Some(path) = path {
                write_atomically(&path, TextGrid::new(std::mem::take(&mut tiers)).to_string().as_bytes())?;
            }
        }
        if self.output_directory.is_none() && !(has_failed && tiers.is_empty()) {
            write!(buffer, "{}", TextGrid::new(tiers))?;
        }
        Ok(())
    }
}
