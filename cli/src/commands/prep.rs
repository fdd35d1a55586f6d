//! `segue prep`.

use std::path::PathBuf;

use anyhow::Result;
use segue_formats::document::Selection;
use segue_formats::gold::{Gold, GoldOptions, Tags};

use super::{warn, write_output};
use crate::input::{InputFormat, InputOptions};
use crate::output::Paths;
use crate::text::Reader;

// The arguments that say how to read gold. A doc comment here would replace the help of each command that has them.
#[derive(clap::Args)]
pub(super) struct GoldArguments {
    /// The gold is plain: spaces separate its words, and each character is a symbol
    #[arg(long, conflicts_with_all = ["phone_separator", "syllable_separator", "word_separator"])]
    chars: bool,
    /// How the gold holds its utterances
    #[arg(long, value_name = "FORMAT", default_value = "auto")]
    input_format: InputFormat,
    #[command(flatten)]
    selection: Selection,
    /// Read the gold even if it looks like the wrong kind of file
    #[arg(long)]
    no_input_check: bool,
    /// Remove blank lines, and those that wordseg-prep calls malformed, from the input and the gold
    #[arg(short, long)]
    tolerant: bool,
    /// With --tolerant, keep the lines that have punctuation. Without it they are always kept
    #[arg(short = 'P', long)]
    punctuation: bool,
    #[command(flatten)]
    tags: Tags,
}

impl GoldArguments {
    pub fn create_options(&self) -> GoldOptions {
        let &Self { chars, input_format, no_input_check, .. } = self;
        GoldOptions {
            input: InputOptions {
                chars,
                input_format,
                no_input_check,
                selection: self.selection.clone(),
                ..Default::default()
            },
            tags: self.tags.clone(),
            drops_malformed_lines: self.tolerant,
            allows_punctuation: self.punctuation,
            ..GoldOptions::default()
        }
    }
}

/// Turns gold into input that has no trace of its boundaries, and into plain gold for `segue eval`.
#[derive(clap::Args)]
pub struct Prep {
    /// Tagged gold, plain gold with --chars, or a CHAT, ELAN, TextGrid, CSV or TSV file [default: standard input]
    #[arg(value_name = "GOLD")]
    file: Option<PathBuf>,
    /// Also write plain gold, for `segue eval`
    #[arg(short, long, value_name = "FILE")]
    gold: Option<PathBuf>,
    /// Write the input here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print no warnings
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    gold_arguments: GoldArguments,
}

impl Prep {
    /// Writes the input, and the plain gold if requested.
    pub fn run(self) -> Result<()> {
        let (file, gold_path, output) = (self.file.as_deref(), self.gold.as_deref(), self.output.as_deref());
        Paths::default().reads_or_stdin(file).writes([gold_path, output]).check()?;
        let mut gold = Gold::read(Reader::open(file)?, &self.gold_arguments.create_options())?;
        gold.warnings.drain(..).filter(|_| !self.quiet).for_each(warn);
        // The gold is written first, so that it is complete when the end of a pipeline reads it.
        if gold_path.is_some() {
            write_output(gold_path, &gold.format_words())?;
        }
        write_output(output, &gold.format_input())
    }
}
