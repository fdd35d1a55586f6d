use anyhow::{Context, Result};
use clap::Parser;
use rand::SeedableRng;
use rayon::prelude::*;
use segue::training as network;
use segue_trainer::recipe::{TrainingSet, sample_options};
use segue_trainer::{Random, benchmark, examples};
use std::io::Write;
use std::path::{Path, PathBuf};

/// Generates training examples for the default learner's network, and scores its weights.
#[derive(Parser)]
enum Command {
    /// Prints the sizes of the network and of its examples, as JSON.
    Layout,
    /// Runs the learner on random scenarios, and writes its windows to standard output, for fit.py.
    Sample {
        /// A directory with phones/, letters/ or characters/.
        corpora: PathBuf,
        #[arg(long)]
        weights: PathBuf,
        #[arg(long)]
        seed: u64,
        #[arg(long)]
        scenarios: u64,
        /// Languages to leave out, as their files' names start.
        #[arg(long, value_delimiter = ',')]
        exclude: Vec<String>,
    },
    /// Prints a Markdown table of token F.
    Score {
        /// The directory that the corpus names are relative to.
        corpora: PathBuf,
        /// Corpus names such as english/brent.
        #[arg(required = true)]
        names: Vec<String>,
        /// The columns.
        #[arg(long, value_delimiter = ',', default_value = "plain")]
        conditions: Vec<String>,
        /// A weights file in place of the built-in weights.
        #[arg(long)]
        weights: Option<PathBuf>,
        /// Add the calibration errors of words and of boundaries to each cell.
        #[arg(long)]
        calibration: bool,
    },
}

fn read_weights(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

fn print_layout() {
    let sizes = [
        ("window", network::WINDOW),
        ("width", network::WIDTH),
        ("word_width", network::WORD_WIDTH),
        ("weight_fraction_bits", network::WEIGHT_FRACTION_BITS as usize),
        ("position_labels", examples::POSITION_LABELS),
        ("position_width", examples::POSITION_WIDTH),
        ("candidate_width", examples::CANDIDATE_WIDTH),
        ("pack_candidates", examples::PACK_CANDIDATES),
    ];
    let fields = sizes.map(|(name, size)| format!("\"{name}\": {size}, ")).concat();
    println!("{{{fields}\"dilations\": {:?}, \"header\": {:?}}}", network::DILATIONS, network::WEIGHTS_HEADER);
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Layout => print_layout(),
        Command::Sample { corpora, weights, seed, scenarios, exclude } => {
            let (training_set, weights) = (TrainingSet::read(&corpora, &exclude)?, read_weights(&weights)?);
            let generate = |index: u64| {
                let random = &mut Random::seed_from_u64(seed << 20 | index);
                examples::generate_packs(
                    &weights,
                    &training_set.sample_scenario(random),
                    sample_options(random),
                    random,
                )
            };
            for packs in (0..scenarios).into_par_iter().map(generate).collect::<Result<Vec<_>>>()? {
                std::io::stdout().write_all(bytemuck::cast_slice(&packs))?;
            }
        }
        Command::Score { corpora, names, conditions, weights, calibration } => {
            let mut config = segue::Config::default();
            config.weights = weights.as_deref().map(read_weights).transpose()?;
            let format_cell = |name: &str, condition: &str| {
                let score = benchmark::score_corpus(&corpora, name, condition, &config)?;
                let errors = format!(" ({:.3}, {:.3})", score.words.compute_error(), score.boundaries.compute_error());
                Ok(format!(" {:.3}{} |", score.compute_token_f(), if calibration { &errors } else { "" }))
            };
            let format_row = |name: &String| {
                let cells: Result<String> =
                    conditions.par_iter().map(|condition| format_cell(name, condition)).collect();
                Ok(format!("| {name} |{}\n", cells?))
            };
            let rows = names.par_iter().map(format_row).collect::<Result<String>>()?;
            print!("| Corpus | {} |\n|---|{}\n{rows}", conditions.join(" | "), "--:|".repeat(conditions.len()));
        }
    }
    Ok(())
}
