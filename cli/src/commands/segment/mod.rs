//! `segue segment`.

mod frozen;
mod pass;
mod trace;

use std::path::{Path, PathBuf};

use anyhow::{Error, Result, ensure};

use super::{lexicon, warn, write_output};
use crate::input::{Corpus, InputFormat, InputFormatError, InputOptions, Records};
use crate::interrupt;
use crate::learning::{self, InitialState, Settings};
use crate::output::{Answers, Format, Paths, Style, check_replaceable};
use crate::text::Reader;
use frozen::{FrozenDecoder, SymbolMismatch};
use pass::{Mode, Pass};
use trace::Trace;

/// Finds the words in utterances, and learns from each one. Each line of input gives one line of output.
#[derive(clap::Args)]
pub struct Segment {
    /// One utterance a line, with white space between its symbols [default: standard input]
    file: Option<PathBuf>,
    /// Write the words here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to write the words [default: text, or the input's format if --output ends in .eaf or .TextGrid]
    #[arg(long)]
    format: Option<Format>,
    /// Print revised answers at the end, in place of the answers on arrival
    #[arg(long = "final")]
    is_final: bool,
    /// Print words with the final symbol that --delete recovers
    #[arg(long)]
    underlying: bool,
    /// Put this before each word that was neither in --known-words nor taught
    #[arg(long, value_name = "MARK")]
    mark_new: Option<String>,
    /// Segment without learning
    #[arg(long, conflicts_with = "trace")]
    frozen: bool,
    /// Save a snapshot at the end, and also on Ctrl-C, a closed pipe or bad input
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Write the log-probability of the state as learning goes on
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Write the concentrations, deletion rates and rule probabilities at the end
    #[arg(long, value_name = "FILE")]
    parameters: Option<PathBuf>,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    start: InitialState,
    #[command(flatten)]
    settings: Settings,
}

/// Whether an error means that the whole input is the wrong file, so that its results are neither shown nor saved.
fn is_wrong_input(error: &Error) -> bool {
    error.is::<InputFormatError>() || error.is::<SymbolMismatch>()
}

/// Whether the output is the input document with a tier added.
fn writes_back(format: Format, records: &Records) -> bool {
    matches!(
        (format, records.options().input_format),
        (Format::Elan, InputFormat::Elan) | (Format::Textgrid, InputFormat::Textgrid)
    )
}

impl Segment {
    /// Segments the input.
    pub fn run(self) -> Result<()> {
        self.check_arguments()?;
        let segmenter = self.start.create_segmenter(&self.settings, &self.build_config()?)?;
        let config = segmenter.config()?;
        ensure!(!self.underlying || config.delete.is_some(), "--underlying needs a model with --delete");
        ensure!(self.mark_new.is_none() || segmenter.has_word_ids(), "--mark-new needs a model with --word-ids");
        let input = self.input.with_inventory(&config);
        let training_data = self.start.read_training_data(&input)?;
        let mut reader = Reader::open(self.file.as_deref())?;
        if self.save.is_some() {
            interrupt::catch_signals(&mut reader)?;
        }
        let mut records = Records::new(reader, &input).map_err(pass::convert_read_error)?;
        let (format, corpus) = (self.select_format(&records)?, Corpus::new(records.name(), records.options()));
        records.list_warnings().into_iter().for_each(warn);

        let is_batch = learning::is_batch(&config);
        let mode = if self.frozen {
            let checks_symbols = self.start.get_training_files() == [None, None] && !input.no_input_check;
            Mode::Frozen(FrozenDecoder::new(if checks_symbols { segmenter.inventory().len() } else { 0 }))
        } else if self.is_final || is_batch {
            Mode::Final
        } else {
            Mode::OnArrival
        };
        let style = Style {
            deleted: config.delete.unwrap_or_default(),
            shows_underlying: self.underlying,
            shows_ids: segmenter.has_word_ids(),
            shows_new: segmenter.has_word_ids() && !self.start.is_empty(),
            new_mark: self.mark_new.clone().unwrap_or_default(),
        };
        let protected_paths = self.get_input_paths().chain([self.start.load.as_deref(), self.save.as_deref()]);
        let protected_paths = protected_paths.flatten().map(Path::to_owned).collect();
        let document = records.document().filter(|_| writes_back(format, &records));
        let answers = Answers::new(format, self.output.as_deref(), style, protected_paths, document.cloned());
        let (initial, initial_sweeps) = (segmenter.statistics(), segmenter.sweeps_left());
        let mut pass = Pass::new(segmenter, training_data, corpus, answers, mode)?;
        pass.trace = self.trace.as_deref().map(|path| Trace::new(path, is_batch));
        let result = pass.run(&mut records);
        if result.as_ref().is_err_and(is_wrong_input) {
            return result;
        }
        // This frees the input first, in case memory has run out.
        let Pass { segmenter, answers, trace, has_learned, .. } = { pass };

        // What was learned is kept after any error, but a run that failed before it learned replaces nothing.
        let written = answers.finish(result.is_err());
        if result.is_ok() || has_learned || initial_sweeps != segmenter.sweeps_left() {
            self.save.iter().try_for_each(|path| learning::save(path, &segmenter, has_learned))?;
            trace.into_iter().try_for_each(|mut trace| trace.flush())?;
            let write_parameters = |path| write_output(Some(path), &lexicon::format_parameters(&segmenter)?);
            self.parameters.as_deref().into_iter().try_for_each(write_parameters)?;
        }
        let statistics = segmenter.statistics();
        learning::format_warnings(statistics.unparsed - initial.unparsed, statistics.skipped - initial.skipped)
            .for_each(warn);
        result.and(written)
    }

    /// The user's options, and the ones that the output needs or makes redundant.
    fn build_config(&self) -> Result<segue::Config> {
        let mut config = self.settings.build_config()?;
        if self.start.load.is_some() {
            return Ok(config);
        }
        if self.format.is_some_and(Format::is_json) {
            config.confidence.get_or_insert(true);
        }
        // Word ids take a share of the memory limit, so under the user's limit only the user changes them.
        if config.memory_limit.is_none() && !learning::is_batch(&config) {
            if self.format.is_some_and(Format::is_json) || self.mark_new.is_some() {
                config.word_ids.get_or_insert(true);
            } else if self.save.is_none() {
                config.word_ids.get_or_insert(false);
            }
        }
        // A window that nothing reads wastes time and memory. But in a full store it affects what is evicted, so it
        // stays under a limit that the user has set.
        if !self.is_final && self.save.is_none() && config.memory_limit.is_none() {
            config.revisable.get_or_insert(false);
        }
        Ok(config)
    }

    /// Every input but the snapshot.
    fn get_input_paths(&self) -> impl Iterator<Item = Option<&Path>> {
        let main_input = self.file.as_deref().unwrap_or(Path::new("-"));
        [Some(main_input)].into_iter().chain(self.settings.get_files()).chain(self.start.get_training_files())
    }

    /// The output format, checked against the format that the input has turned out to have.
    fn select_format(&self, records: &Records) -> Result<Format> {
        if self.start.teach.is_none() {
            ensure!(self.input.selection.word_tier.is_empty(), "--word-tier selects gold, so it needs --teach");
            self.input.selection.check_formats(&[records.options().input_format.get_document_format()])?;
        }
        let by_extension = match self.output.as_deref().map(|path| InputFormat::Auto.resolve(path)) {
            Some(InputFormat::Elan) => Some(Format::Elan),
            Some(InputFormat::Textgrid) => Some(Format::Textgrid),
            _ => None,
        };
        let format = self.format.or(by_extension.filter(|_| records.document().is_some())).unwrap_or(Format::Text);
        if writes_back(format, records) {
            ensure!(
                format.get_output_directory(self.output.as_deref()).is_none(),
                "--output must be a file, not a directory"
            );
            return Ok(format);
        }
        ensure!(format != Format::Elan, "--format elan adds a tier to its input, so it needs an ELAN file");
        ensure!(
            !matches!(format, Format::Ctm | Format::Textgrid) || records.has_times(),
            "this format has times, so it needs input with times, such as --input-format ctm"
        );
        Ok(format)
    }

    fn check_arguments(&self) -> Result<()> {
        ensure!(
            !self.frozen || !self.start.is_empty(),
            "--frozen learns nothing, so it needs --load, --teach or --known-words"
        );
        let output = self.output.as_deref();
        let results = [
            output.filter(|_| self.format.and_then(|format| format.get_output_directory(output)).is_none()),
            self.trace.as_deref(),
            self.parameters.as_deref(),
        ];
        // A snapshot may replace the one that was loaded, but nothing else may.
        if self.start.load.is_some() {
            Paths::default().reads([self.start.load.as_deref()]).writes(results).check()?;
        }
        Paths::default().reads(self.get_input_paths()).writes(results).writes([self.save.as_deref()]).check()?;
        self.save.iter().try_for_each(|path| check_replaceable(path, learning::SNAPSHOT_SIGNATURE, "Segue snapshot"))
    }
}
