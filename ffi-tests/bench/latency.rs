//! The Rust counterpart of `latency.c`, which describes the input and the output.

use segue::{Config, Segmenter};
use std::time::Instant;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (path, options) = arguments.split_first().ok_or("usage: latency FILE [OPTION=VALUE...]")?;
    let config = Config::from_pairs(options.iter().filter_map(|option| option.split_once('=')))?;
    let mut segmenter = Segmenter::new(&config)?;
    let mut encode_line =
        |line: &str| line.chars().filter(|&c| c != ' ').map(|c| segmenter.symbol(c.encode_utf8(&mut [0; 4]))).collect();
    let corpus = std::fs::read_to_string(path)?.lines().map(&mut encode_line).collect::<Result<Vec<Vec<_>>, _>>()?;
    let (mut words, mut times) = (0, Vec::with_capacity(corpus.len()));
    for utterance in &corpus {
        let start = Instant::now();
        words += segmenter.push(utterance)?.words.len();
        times.push(start.elapsed().as_nanos());
    }
    println!("{words}");
    times.iter().for_each(|time| println!("{time}"));
    Ok(())
}
