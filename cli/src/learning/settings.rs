//! The library's options as arguments. Their names, help and validation are all the library's.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Arg, ArgMatches, Command, value_parser};
use segue::Config;

use crate::input::Inventory;
use crate::text::{self, to_nfc};

const GRAMMAR: &str = "grammar";
const INVENTORY: &str = "inventory";
const WEIGHTS: &str = "weights";
const HEADING: &str = "Model and learner";
const MAX_WEIGHTS_BYTES: u64 = 64 << 20;

/// Each option of [`Config`], with the grammar given as a file, `--inventory` and `--weights`.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Names and values for [`Config::set`]. A later one overrides an earlier one.
    pub options: Vec<(&'static str, String)>,
    /// A grammar file.
    pub grammar: Option<PathBuf>,
    /// An inventory file, or the name of a notation.
    pub inventory: Option<PathBuf>,
    /// A file of weights for the default learner.
    pub weights: Option<PathBuf>,
}

impl Settings {
    /// The files that [`build_config`](Self::build_config) reads.
    pub fn get_files(&self) -> [Option<&Path>; 3] {
        [self.grammar.as_deref(), self.inventory.as_deref(), self.weights.as_deref()]
    }

    /// Reads the files and sets the options. They are checked together when a segmenter is made.
    pub fn build_config(&self) -> Result<Config> {
        let mut config = Config::default();
        self.options.iter().try_for_each(|(name, value)| config.set(name, &to_nfc(value)))?;
        config.grammar = self.grammar.as_deref().map(text::read).transpose()?;
        config.weights = self.weights.as_deref().map(read_weights).transpose()?;
        let Some(path) = &self.inventory else { return Ok(config) };
        if config.set("notation", &path.to_string_lossy()).is_err() {
            Inventory::parse(&text::read(path)?)
                .with_context(|| path.display().to_string())?
                .add_to_config(&mut config);
        }
        Ok(config)
    }

    /// A new segmenter with this config. An error in the grammar names its file.
    pub fn create_segmenter(&self, config: &Config) -> Result<segue::Segmenter> {
        segue::Segmenter::new(config).map_err(|error| match &self.grammar {
            Some(path) if error.kind() == segue::ErrorKind::Grammar => {
                anyhow::Error::new(error).context(path.display().to_string())
            }
            _ => error.into(),
        })
    }
}

fn read_weights(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_WEIGHTS_BYTES + 1).read_to_end(&mut bytes));
    let length = read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(length as u64 <= MAX_WEIGHTS_BYTES, "{} is over 64 MiB, so it is not a weights file", path.display());
    Ok(bytes)
}

impl clap::Args for Settings {
    fn augment_args(command: Command) -> Command {
        let file = |arg: Arg| arg.value_name("FILE").value_parser(value_parser!(PathBuf));
        let options = Config::OPTIONS.iter().map(|option| {
            let arg = Arg::new(option.name).long(option.name).help(option.help).help_heading(HEADING);
            match option.name {
                GRAMMAR => file(arg),
                _ if option.is_switch => {
                    arg.value_name("BOOL").num_args(0..=1).require_equals(true).default_missing_value("true")
                }
                // So that the library, not the parser, says what is wrong with `--alpha -1`.
                _ => arg.value_name("VALUE").allow_negative_numbers(true),
            }
        });
        let files = [
            (INVENTORY, "The symbols, and which are vowels or pauses; or arpabet or ipa."),
            (WEIGHTS, "auto: weights from the trainer, in place of the built-in ones. A snapshot keeps them."),
        ];
        command
            .args(options)
            .args(files.map(|(name, help)| file(Arg::new(name).long(name).help(help).help_heading(HEADING))))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Settings {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let names = Config::OPTIONS.iter().map(|option| option.name).filter(|&name| name != GRAMMAR);
        Ok(Self {
            options: names.filter_map(|name| Some((name, matches.get_one::<String>(name)?.clone()))).collect(),
            grammar: matches.get_one(GRAMMAR).cloned(),
            weights: matches.get_one(WEIGHTS).cloned(),
            inventory: matches.get_one(INVENTORY).cloned(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|settings| *self = settings)
    }
}
