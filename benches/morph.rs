//! Boundary F and CPU time of every method on four languages, beside Morfessor Baseline if its command is given.
//!
//! `cargo bench --bench morph -- [MORFESSOR] [LANGUAGE ...]`, or `-- million` for the time that long lists take.
//! It needs the corpora, and Linux for the CPU times.

#[path = "../tests/support/morph.rs"]
mod lists;
#[path = "../tests/support/mod.rs"]
mod support;

use lists::{LANGUAGES, compute_boundary_f, format_morphs, train_splitter};
use segue::eval::{Analyses, score_pairs};
use segue::morph::Method;
use std::process::Command;

/// The result of some work, and the CPU seconds that this process and its children spent on it.
fn measure_cpu_time<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let now = || {
        let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
        let ticks = stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(4);
        ticks.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / 100.0
    };
    let start = now();
    (work(), now() - start)
}

fn run_morfessor(program: &str, words: &str) -> String {
    let list = format!("{}/morph-words.txt", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&list, words).unwrap();
    let run =
        Command::new(program).args(["-e", "utf-8", "--traindata-list", "-t", &list, "-T", &list]).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap()
}

fn compare_methods(language: &str, peer: Option<&str>) {
    let (gold, text) = (lists::read_gold(language), lists::read_words(language));
    let labels =
        std::fs::read_to_string(support::get_shared_path(&format!("corpora/morphology/{language}.labels"))).ok();
    let report = |name: &str, (output, seconds): (String, f64)| {
        let pairs = labels.as_ref().and_then(|labels| {
            score_pairs(&Analyses::parse(labels).unwrap(), &Analyses::parse(&output).unwrap()).unwrap().fscore()
        });
        let pairs = pairs.map_or("-".into(), |pairs| format!("{pairs:.3}"));
        println!("{language}\t{name}\t{:.3}\t{pairs}\t{seconds:.2}", compute_boundary_f(&gold, &output));
    };
    let words: Vec<_> = text.lines().collect();
    for &method in Method::ALL {
        report(method.name(), measure_cpu_time(|| format_morphs(&train_splitter(method, &words, &[]), &words)));
    }
    peer.inspect(|program| report("morfessor", measure_cpu_time(|| run_morfessor(program, &text))));
}

/// Finnish words, each with the start of another for an ending.
fn measure_scaling() {
    let text = lists::read_words("finnish");
    let parts: Vec<_> = text.lines().collect();
    println!("words\tmethod\tCPU seconds");
    for count in [100_000, 1_000_000] {
        let inflected = |index: usize| format!("{}{:.3}", parts[index % parts.len()], parts[index / parts.len()]);
        let words: Vec<_> = (0..count).map(inflected).collect();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        for method in [Method::Auto, Method::PromodesCommittee] {
            println!(
                "{count}\t{method}\t{:.2}",
                measure_cpu_time(|| format_morphs(&train_splitter(method, &words, &[]), &words)).1
            );
        }
    }
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if arguments == ["million"] {
        return measure_scaling();
    }
    let (chosen, peer): (Vec<_>, Vec<_>) =
        arguments.iter().map(String::as_str).partition(|name| LANGUAGES.contains(name));
    println!("language\tmethod\tboundary F\tpair F\tCPU seconds");
    for language in if chosen.is_empty() { &LANGUAGES[..] } else { &chosen } {
        compare_methods(language, peer.first().copied());
    }
}
