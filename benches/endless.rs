//! An endless stream of new words under a memory limit: memory and speed should both stay flat.
//!
//! `cargo bench --bench endless -- [UTTERANCES] [option=value ...]`

#[path = "../tests/support/allocator.rs"]
mod allocator;
#[path = "../tests/support/mod.rs"]
mod support;

use segue::Segmenter;
use std::time::Instant;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let utterances: u64 = arguments.iter().find_map(|argument| argument.parse().ok()).unwrap_or(10_000_000);
    let options: Vec<&str> = arguments.iter().map(String::as_str).filter(|argument| argument.contains('=')).collect();
    let config = support::parse_config(&format!("memory-limit=16M {}", options.join(" ")));
    let limit = config.memory_limit.unwrap().0;

    let mut meter = allocator::AllocationMeter::default();
    let mut segmenter = meter.run(|| Segmenter::new(&config)).unwrap();
    let mut generator = support::UtteranceGenerator::new(&mut segmenter);
    println!("utterances\tµs each\tbytes\tpeak bytes\tallocations\twords\tskipped");
    for _ in 0..10 {
        let (start, requests) = (Instant::now(), meter.requests);
        meter
            .run(|| (0..utterances / 10).try_for_each(|_| segmenter.push(generator.generate_utterance()).map(drop)))
            .unwrap();
        let each = start.elapsed().as_secs_f64() * 1e7 / utterances as f64;
        let (statistics, words) = (segmenter.statistics(), segmenter.lexicon().unwrap().len());
        let (live, peak, requests) = (meter.live, meter.peak, meter.requests - requests);
        println!("{}\t{each:.2}\t{live}\t{peak}\t{requests}\t{words}\t{}", statistics.utterances, statistics.skipped);
    }
    assert!(meter.peak as u64 <= limit, "the limit of {limit} bytes was exceeded");
    Segmenter::load(&segmenter.save().unwrap()).expect("every count should still equal its recount");
}
