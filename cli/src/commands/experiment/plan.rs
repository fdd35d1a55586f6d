//! From options to the configurations and the input sizes that an experiment compares.

use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use segue::{Config, Segmenter};

use crate::commands::disable_word_ids;
use crate::learning::{self, InitialState, Settings};

const MAX_CONFIGURATIONS: usize = 10_000;

/// The options that can differ between configurations. It also parses the text of a `--config`.
#[derive(Clone, Default, Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Options {
    #[arg(long)]
    taught: Option<usize>,
    #[command(flatten)]
    settings: Settings,
}

impl Options {
    fn parse_arguments(arguments: Vec<String>) -> Result<Self> {
        let get_first_line =
            |error: clap::Error| error.to_string().lines().next().unwrap_or_default().replace("error: ", "");
        Self::try_parse_from(arguments).map_err(|error| anyhow!(get_first_line(error)))
    }

    /// These options, overridden by `other`.
    fn merge(&self, other: &Self) -> Self {
        let (base, overrides) = (&self.settings, &other.settings);
        let kept = base.options.iter().filter(|(name, _)| overrides.options.iter().all(|option| option.0 != *name));
        let settings = Settings {
            options: kept.chain(&overrides.options).cloned().collect(),
            grammar: overrides.grammar.clone().or_else(|| base.grammar.clone()),
            weights: overrides.weights.clone().or_else(|| base.weights.clone()),
            inventory: overrides.inventory.clone().or_else(|| base.inventory.clone()),
        };
        Self { taught: other.taught.or(self.taught), settings }
    }
}

/// Options to try, and their name in the results.
pub struct Variant {
    learner_label: String,
    taught_count: Option<usize>,
    pub settings: Settings,
}

/// It starts with an option's name, so a spreadsheet never takes it for a formula.
fn format_label(settings: &Settings) -> String {
    let files = ["grammar", "inventory", "weights"].into_iter().zip(settings.get_files());
    let files = files.filter_map(|(name, path)| Some(format!("{name}={}", path?.display())));
    let parts: Vec<_> = files.chain(settings.options.iter().map(|(name, value)| format!("{name}={value}"))).collect();
    if parts.is_empty() { "default".into() } else { parts.join(" ") }
}

/// Each `--config` with each combination of the `--vary` values, on top of `settings` and `taught`.
pub fn list_variants(
    settings: &Settings,
    taught: Option<usize>,
    configs: &[String],
    vary: &[String],
) -> Result<Vec<Variant>> {
    let parse_config = |text: &String| {
        let options = shell_words::split(text).map_err(Into::into).and_then(Options::parse_arguments);
        options.with_context(|| format!("--config '{text}' takes model and learner options, as in '--model bigram'"))
    };
    let parse_values = |text: &String| -> Result<Vec<Options>> {
        let (name, values) = text.split_once('=').context("write it as NAME=A,B, as in model=unigram,bigram")?;
        values.split(',').map(|value| Options::parse_arguments(vec![format!("--{name}={value}")])).collect()
    };
    let mut axes = vec![configs.iter().map(parse_config).collect::<Result<Vec<_>>>()?];
    for text in vary {
        axes.push(parse_values(text).with_context(|| format!("--vary {text}"))?);
    }
    let mut combinations = vec![Options::default()];
    for axis in axes.iter().filter(|axis| !axis.is_empty()) {
        let count = combinations.len() * axis.len();
        ensure!(count <= MAX_CONFIGURATIONS, "{count} configurations exceed the limit of {MAX_CONFIGURATIONS}");
        combinations = combinations.iter().flat_map(|options| axis.iter().map(|other| options.merge(other))).collect();
    }
    let base = Options { taught, settings: settings.clone() };
    let varies_settings = combinations.iter().any(|own| format_label(&own.settings) != "default");
    let create_variant = |own: &Options| {
        let Options { taught, settings } = base.merge(own);
        let learner_label = format_label(if varies_settings { &own.settings } else { &settings });
        Variant { learner_label, taught_count: taught, settings }
    };
    Ok(combinations.iter().map(create_variant).collect())
}

/// A variant that is known to make a segmenter.
pub struct Configuration {
    pub label: String,
    /// The label without the number of taught utterances.
    pub learner_label: String,
    /// `None` teaches all of any `--teach` file.
    pub taught_count: Option<usize>,
    settings: Settings,
    pub config: Config,
}

impl Configuration {
    /// Makes one segmenter, so that a wrong option is found before any run starts.
    pub fn new(Variant { learner_label, taught_count, settings }: Variant, start: &InitialState) -> Result<Self> {
        let label = learner_label.clone() + &taught_count.map(|count| format!(" taught={count}")).unwrap_or_default();
        let config = settings
            .build_config()
            .and_then(|config| Ok(start.create_segmenter(&settings, &disable_word_ids(config, start))?.config()?));
        Ok(Self { config: config.with_context(|| label.clone())?, label, learner_label, taught_count, settings })
    }

    pub fn is_batch(&self) -> bool {
        learning::is_batch(&self.config)
    }

    pub fn get_seed(&self, seed_index: u64) -> u64 {
        self.config.seed.unwrap_or(0).wrapping_add(seed_index)
    }

    pub fn create_segmenter(&self, start: &InitialState, seed_index: u64) -> Result<Segmenter> {
        let mut config = self.config.clone();
        if seed_index > 0 {
            config.seed = Some(self.get_seed(seed_index));
        }
        start.create_segmenter(&self.settings, &config)
    }
}

/// A number of utterances, or `None` for all of them.
#[derive(Clone, Copy)]
pub struct Size(Option<usize>);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text.trim(), text.trim().parse()) {
            ("all", _) => Ok(Self(None)),
            (_, Ok(size @ 1..)) => Ok(Self(Some(size))),
            _ => Err("a size is a number of utterances, 1 or more, or all"),
        }
    }
}

/// The requested sizes in increasing order. There is at least one.
pub fn resolve_sizes(requested: &[Size], max_size: usize, corpus_name: &str) -> Result<Vec<usize>> {
    let mut sizes: Vec<_> = requested.iter().map(|size| size.0.unwrap_or(max_size)).collect();
    sizes.sort_unstable();
    sizes.dedup();
    let Some(&largest) = sizes.last() else { return Ok(vec![max_size]) };
    ensure!(
        largest <= max_size,
        "--sizes asks for {largest} utterances, but {corpus_name} has {max_size} to learn from"
    );
    Ok(sizes)
}

/// 1, 2, 5, 10, 20 and so on.
pub fn iter_round_numbers() -> impl Iterator<Item = u64> {
    (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)))
}

/// Round sizes for a learning curve that ends at `size`.
pub fn list_curve_sizes(size: usize) -> Vec<usize> {
    let smaller =
        iter_round_numbers().skip_while(|&round| round < 10).take_while(|&round| round + round / 4 < size as u64);
    smaller.map(|round| round as usize).chain([size]).collect()
}
