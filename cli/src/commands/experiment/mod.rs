//! `segue experiment`.
//!
//! [`plan`] turns the options into configurations and sizes, [`dataset`] splits each corpus and hides its boundaries
//! from the learner, [`trial`] runs one seed on one fold, [`results`] and [`summary`] aggregate the runs, and [`table`],
//! [`report`] and [`chart`] show them.

mod chart;
mod dataset;
mod plan;
mod report;
mod results;
mod summary;
mod table;
mod trial;

use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use segue_formats::gold::{Gold, GoldOptions, Tags, Unit};

use super::prep::GoldArguments;
use super::{warn, write_output};
use crate::input::leniency::LeniencyOptions;
use crate::learning::{InitialState, Settings};
use crate::output::Paths;
use crate::text::Reader;
use dataset::{SplitPlan, StudyCorpus};
use plan::{Configuration, Size};
use trial::Design;

const DEFAULT_SEED_COUNT: u64 = 5;

/// Removes the boundaries from gold, learns from it with several seeds, and scores the answers.
#[derive(clap::Args)]
pub struct Experiment {
    /// Tagged gold, or plain gold with --chars. Each file is a corpus of its own
    #[arg(required = true)]
    gold: Vec<PathBuf>,
    /// A configuration to compare, such as '--model bigram --particles 100'. It adds to the other options. Repeat it
    #[arg(long = "config", value_name = "OPTIONS", allow_hyphen_values = true)]
    configs: Vec<String>,
    /// Try each value of an option, such as model=auto,tp or taught=0,50,200. Repeat it for every combination
    #[arg(long, value_name = "NAME=A,B")]
    vary: Vec<String>,
    /// Teach the first N utterances of --teach, or else of the corpus, which are then not scored
    #[arg(long, value_name = "N")]
    taught: Option<usize>,
    /// How many seeds to run, counting up from --seed [default: 5, or 1 with --folds]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=10_000), conflicts_with = "load")]
    seeds: Option<u64>,
    /// Cross-validate: hold out each of N consecutive parts in turn, and learn from the others
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=100), conflicts_with = "test")]
    folds: Option<u16>,
    /// Score the revised answers, in place of the answers on arrival
    #[arg(long = "final")]
    is_final: bool,
    /// Also score this held-out gold, which is segmented without learning. Give one for each corpus
    #[arg(long, value_name = "FILE")]
    test: Vec<PathBuf>,
    /// Score after these numbers of utterances, such as 100,1000,all
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    sizes: Vec<Size>,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<u16>>,
    /// Write the table here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write every score of every run as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a report with the scores side by side, learning curves, and the most frequent words and errors
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    gold_arguments: GoldArguments,
    #[command(flatten)]
    leniency: LeniencyOptions,
    #[command(flatten)]
    start: InitialState,
    #[command(flatten)]
    settings: Settings,
}

impl Experiment {
    /// Runs every configuration on every corpus, and writes the results.
    pub fn run(self) -> Result<()> {
        let variants = plan::list_variants(&self.settings, self.taught, &self.configs, &self.vary)?;
        let outputs = [self.output.as_deref(), self.csv.as_deref(), self.html.as_deref()];
        Paths::default()
            .reads(self.gold.iter().chain(&self.test).chain(&self.start.load).map(|path| Some(&**path)))
            .reads(self.start.get_training_files())
            .reads(self.leniency.files())
            .reads(variants.iter().flat_map(|variant| variant.settings.get_files()))
            .writes(outputs)
            .check()?;
        let stdout_count = outputs.iter().filter(|&&path| path == Some(Path::new("-"))).count();
        ensure!(stdout_count <= 1, "only one of --output, --csv and --html can go to standard output");
        let configurations = variants.into_iter().map(|variant| Configuration::new(variant, &self.start));
        let design = self.create_design(configurations.collect::<Result<_>>()?)?;
        let threads = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, |jobs| jobs.get().into()));
        let results = threads.build().context("cannot start the threads")?.install(|| design.run())?;

        // A failure to write one output must not lose the others, since the run may have been long.
        let written = [
            self.csv.iter().try_for_each(|path| write_output(Some(path), &table::format_csv(&design, &results)?)),
            self.html.iter().try_for_each(|path| write_output(Some(path), &report::render_page(&design, &results))),
            match self.output.is_some() || stdout_count == 0 {
                true => write_output(self.output.as_deref(), &table::Table::new(&design, &results).format_text()),
                false => Ok(()),
            },
        ];
        results.iter().flat_map(results::Results::list_warnings).for_each(warn);
        written.into_iter().collect()
    }

    fn create_design(&self, configurations: Vec<Configuration>) -> Result<Design> {
        ensure!(self.test.is_empty() || self.test.len() == self.gold.len(), "give one --test for each corpus");
        let mut options = GoldOptions { detects_tags: self.gold.len() > 1, ..self.gold_arguments.create_options() };
        // All configurations learn from the same symbols.
        let mut inputs = configurations.iter().map(|configuration| options.input.with_inventory(&configuration.config));
        let input = inputs.next().unwrap_or_default();
        ensure!(
            !input.chars || inputs.all(|other| other.inventory == input.inventory),
            "with --chars, the inventory determines the symbols, so all configurations need the same one"
        );
        options.input = input;
        let read_gold = |path: &PathBuf, options: &GoldOptions| {
            let mut gold = Gold::read(Reader::open(Some(path))?, options)?;
            gold.warnings.drain(..).for_each(warn);
            gold.utterances.retain(|utterance| !utterance.is_empty());
            anyhow::Ok(gold)
        };
        let teaching_options = match options.tags.unit {
            Unit::Phone => GoldOptions { is_for_teaching: true, tags: Tags::default(), ..options.clone() },
            Unit::Syllable => options.clone(),
        };
        let split_plan = SplitPlan {
            options: &options.input,
            fold_count: self.folds.map(usize::from),
            taught_gold: self.start.teach.as_ref().map(|path| read_gold(path, &teaching_options)).transpose()?,
            max_taught_count: configurations.iter().filter_map(|configuration| configuration.taught_count).max(),
            sizes: &self.sizes,
            has_report: self.html.is_some(),
        };
        let corpora = self.gold.iter().enumerate().map(|(index, path)| {
            let test = self.test.get(index).map(|path| read_gold(path, &options)).transpose()?;
            StudyCorpus::new(&read_gold(path, &options)?, test.as_ref(), &split_plan)
        });
        // A snapshot has its own random state.
        let has_one_seed = self.start.load.is_some() || self.folds.is_some();
        let start = InitialState { teach: None, ..self.start.clone() };
        Ok(Design {
            corpora: corpora.collect::<Result<_>>()?,
            training_data: start.read_training_data(&options.input)?,
            lenient_scorer: self.leniency.read()?,
            seed_count: self.seeds.unwrap_or(if has_one_seed { 1 } else { DEFAULT_SEED_COUNT }),
            is_final: self.is_final,
            has_report: self.html.is_some(),
            start,
            configurations,
        })
    }
}
