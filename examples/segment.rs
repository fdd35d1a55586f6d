//! Learns words from a file that has one utterance a line, with white space between its symbols.
//!
//! ```sh
//! cargo run --release --example segment examples/sample/phones.txt model=bigram particles=100
//! ```

use segue::{Config, Segmenter};
use std::io::Write;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let text = std::fs::read_to_string(arguments.next().ok_or("usage: segment FILE [OPTION=VALUE...]")?)?;
    let mut config = Config::default();
    for option in arguments {
        let (name, value) = option.split_once('=').ok_or("an option is NAME=VALUE")?;
        config.set(name, value)?;
    }
    let mut segmenter = Segmenter::new(&config)?;
    // The published models know the size of the inventory. The default has no need to.
    if config.wants_all_symbols_first() {
        text.split_whitespace().try_for_each(|name| segmenter.symbol(name).map(drop))?;
    }

    let mut out = std::io::stdout().lock();
    for line in text.lines() {
        let names: Vec<_> = line.split_whitespace().collect();
        let symbols = names.iter().map(|name| segmenter.symbol(name)).collect::<Result<Vec<_>, _>>()?;
        let words: Vec<_> = segmenter.push(&symbols)?.words.iter().map(|word| names[word.span()].concat()).collect();
        writeln!(out, "{}", words.join(" "))?;
    }
    Ok(())
}
