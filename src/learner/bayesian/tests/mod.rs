//! Tests that need to see inside a segmenter.

/// Evaluates `body` with the Bayesian learner of a segmenter, its scratch and its inventory.
macro_rules! with_parts {
    ($segmenter:expr, |$learner:pat_param, $scratch:pat_param, $inventory:pat_param| $body:expr) => {{
        use crate::learner::{AnyLearner, AnyScratch};
        match $segmenter.get_parts() {
            (AnyLearner::Markov($learner), AnyScratch::Markov($scratch), $inventory) => $body,
            (AnyLearner::Grammar($learner), AnyScratch::Grammar($scratch), $inventory) => $body,
            _ => unreachable!("the learner is not Bayesian"),
        }
    }};
}

mod ceilings;
mod charts;
mod posterior;

use crate::{Config, Segmenter};

/// Parses `name=value` pairs, separated by spaces. A comma in a value stands for a space.
fn parse_config(options: &str) -> Config {
    let mut config = Config::default();
    for (name, value) in options.split(' ').filter_map(|option| option.split_once('=')) {
        config.set(name, &value.replace(',', " ")).unwrap();
    }
    config
}

/// A segmenter whose symbols are named by their indices.
fn create_segmenter(config: &Config, symbols: u32) -> Segmenter {
    let symbols = Some((0..symbols).map(|symbol| alloc::format!("{symbol} ")).collect());
    Segmenter::new(&Config { symbols, ..config.clone() }).unwrap()
}
