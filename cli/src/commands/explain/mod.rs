//! `segue explain`.

mod factor;
mod posterior;

use std::io::Cursor;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::input::{Corpus, InputOptions, Records};
use crate::learning::{self, CorpusAdapter, InitialState, Settings};
use crate::output::OutputStream;
use crate::progress::Progress;
use crate::text::Reader;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// For reading
    Text,
    /// JSON Lines
    Json,
}

/// Shows a model's posterior for an utterance, or why it prefers one segmentation of a text to another.
#[derive(clap::Args)]
pub struct Explain {
    /// Utterances to explain, each in quotes [default: the lines of standard input]
    #[arg(value_name = "UTTERANCE")]
    utterances: Vec<String>,
    /// Learn from this unsegmented input first
    #[arg(long, value_name = "FILE")]
    learn: Option<PathBuf>,
    /// How many segmentations to list
    #[arg(short = 'n', long, value_name = "N", default_value_t = 5)]
    best: usize,
    /// The thresholds at which to list certain words, from 0.5 to 1
    #[arg(long, value_name = "X,...", value_delimiter = ',', default_value = "0.99,0.9,0.5", value_parser = parse_gamma)]
    gamma: Vec<f64>,
    /// Give the Bayes factor between two gold files of the same text: tagged, or plain with --chars
    #[arg(long, num_args = 2, value_names = ["FIRST", "SECOND"], action = clap::ArgAction::Set)]
    #[arg(conflicts_with_all = ["utterances", "learn", "best", "gamma", "load", "teach", "known_words", "input_format"])]
    compare: Vec<PathBuf>,
    /// The number of symbols for --compare [default: those of the inventory, or else of the text]
    #[arg(long, value_name = "N", requires = "compare")]
    inventory_size: Option<usize>,
    /// How to write the result
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    start: InitialState,
    #[command(flatten)]
    settings: Settings,
}

fn parse_gamma(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|gamma| (0.5..=1.0).contains(gamma)).ok_or("it must be a number from 0.5 to 1")
}

impl Explain {
    /// Prints the explanation.
    pub fn run(self) -> Result<()> {
        match &self.compare[..] {
            [first, second] => super::write_output(None, &factor::format_report(&self, first, second)?),
            _ => self.explain_utterances(),
        }
    }

    fn explain_utterances(&self) -> Result<()> {
        let mut segmenter = self.start.create_segmenter(&self.settings, &self.settings.build_config()?)?;
        let input = self.input.with_inventory(&segmenter.config()?);
        let training_data = self.start.read_training_data(&input)?;
        let background =
            self.learn.as_deref().map(|path| Corpus::read(Reader::open(Some(path))?, &input)).transpose()?;
        background.iter().try_for_each(|corpus| learning::name_symbols_first(&mut segmenter, corpus))?;
        let mut training_data = Some(training_data);
        if let Some(corpus) = &background {
            training_data
                .take()
                .into_iter()
                .try_for_each(|training_data| training_data.teach(&mut segmenter, corpus.names()))?;
            let (mut adapter, mut progress) =
                (CorpusAdapter::default(), Progress::new("utterances", Some(corpus.len() as u64)));
            for entry in corpus.iter() {
                adapter.push(&mut segmenter, &entry)?;
                progress.set_position(entry.index as u64);
            }
            drop(progress);
            learning::finish_sweeps(&mut segmenter, |_, _| Ok(()))?;
        }

        let reader = match &self.utterances[..] {
            [] => Reader::open(None)?,
            [one]
                if !one.contains(char::is_whitespace)
                    && std::path::Path::new(one).is_file()
                    && one.contains(['.', '/']) =>
            {
                anyhow::bail!("{one} is a file; give its lines on standard input, or learn from it with --learn")
            }
            all => {
                let is_unquoted = !self.input.chars && all.len() > 1 && !all.concat().contains(char::is_whitespace);
                ensure!(!is_unquoted, "each argument is an utterance; put its symbols in one pair of quotes");
                Reader::new("the utterances", Cursor::new(all.join("\n")))
            }
        };
        let mut records = Records::new(reader, &input)?;
        let mut corpus = Corpus::new(records.name(), records.options());
        if !self.utterances.is_empty() {
            // All at once, so that the wrong kind of text is refused before anything is printed.
            while corpus.read_one(&mut records)? {}
        }
        let (mut adapter, mut stream, mut separator) = (CorpusAdapter::default(), OutputStream::new(None), "");
        while !corpus.is_empty() || corpus.read_one(&mut records)? {
            training_data
                .take()
                .into_iter()
                .try_for_each(|training_data| training_data.teach(&mut segmenter, corpus.names()))?;
            // Naming the symbols of a later argument would change a published model's probabilities.
            if corpus.len() == 1 {
                adapter.name_new_symbols(&mut segmenter, &mut corpus)?.into_iter().for_each(super::print_note);
            }
            for entry in corpus.iter() {
                let posterior = adapter.posterior(&mut segmenter, &entry, self.best)?;
                if self.format == Format::Json {
                    posterior::write_json(&mut stream.buffer, &entry, &posterior, &self.gamma)?;
                } else if !entry.symbols.is_empty() {
                    stream.buffer.extend(std::mem::replace(&mut separator, "\n").bytes());
                    posterior::draw_posterior(&mut stream.buffer, &entry, &posterior, &self.gamma)?;
                }
                stream.flush()?;
            }
            corpus.clear();
        }
        Ok(())
    }
}
