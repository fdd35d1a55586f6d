//! Reruns the published tables, and prints our figures beside theirs as Markdown. `docs/experiments.md` has the result.

#[path = "../tests/support/published.rs"]
mod published;
#[path = "../tests/support/mod.rs"]
mod support;

use published::*;
use std::process::ExitCode;
use std::time::Instant;
use support::compute_median;

const USAGE: &str = "\
usage: cargo bench --bench published -- [TABLE]... [OPTION]...
  TABLE             toy, alice, brent, naima, deletion or syllables (default: all)
  --rows A,B        only the rows with these names
  --columns A,B     only these columns of the Alice table, such as 'Unigram SC'
  --scale-seeds X   multiply every row's seeds by X
  --scale-sweeps X  multiply every row's sweeps, and the samples of decayed MCMC, by X
  --chains N        chains for each grammar (default 4 on Brent and 2 on Naima)
  --generator NAME  the word generator of the syllable table: separate (default) or joint";

type Table = fn(&Options);

const TABLES: [(&str, Table); 6] = [
    ("toy", print_toy_table),
    ("alice", print_alice_table),
    ("brent", print_brent_table),
    ("naima", print_naima_table),
    ("deletion", print_deletion_table),
    ("syllables", print_syllable_table),
];

const BRENT_EFFORT: Effort = Effort { chains: 4, sweeps: 200 };
const NAIMA_EFFORT: Effort = Effort { chains: 2, sweeps: 30 };
const DELETION_SWEEPS: u32 = 100;
const SYLLABLE_SWEEPS: u32 = 500;
const DECAYED_SAMPLES: u32 = 2000;

struct Effort {
    chains: u32,
    sweeps: u32,
}

struct Options {
    tables: Vec<Table>,
    rows: Option<String>,
    columns: Option<String>,
    seed_scale: f64,
    sweep_scale: f64,
    chains: Option<u32>,
    generator: String,
}

impl Options {
    fn parse(mut arguments: impl Iterator<Item = String>) -> Option<Self> {
        let mut selection = Self {
            tables: Vec::new(),
            rows: None,
            columns: None,
            seed_scale: 1.0,
            sweep_scale: 1.0,
            chains: None,
            generator: "separate".into(),
        };
        while let Some(argument) = arguments.next() {
            match &*argument {
                "--rows" => selection.rows = Some(arguments.next()?),
                "--columns" => selection.columns = Some(arguments.next()?),
                "--scale-seeds" => selection.seed_scale = arguments.next()?.parse().ok()?,
                "--scale-sweeps" => selection.sweep_scale = arguments.next()?.parse().ok()?,
                "--generator" => selection.generator = arguments.next()?,
                "--chains" => selection.chains = Some(arguments.next()?.parse().ok()?),
                name => selection.tables.push(TABLES.iter().find(|table| table.0 == name)?.1),
            }
        }
        if selection.tables.is_empty() {
            selection.tables.extend(TABLES.map(|table| table.1));
        }
        Some(selection)
    }

    fn includes_row(&self, row: &str) -> bool {
        is_selected(self.rows.as_deref(), row)
    }

    fn scale_seeds(&self, seeds: u64) -> u64 {
        ((seeds as f64 * self.seed_scale).round() as u64).max(1)
    }

    fn scale_sweeps(&self, sweeps: u32) -> u32 {
        ((f64::from(sweeps) * self.sweep_scale).round() as u32).max(1)
    }
}

fn is_selected(list: Option<&str>, name: &str) -> bool {
    list.is_none_or(|list| list.split(',').any(|chosen| chosen.eq_ignore_ascii_case(name)))
}

fn main() -> ExitCode {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    let Some(selection) = Options::parse(std::env::args().skip(1).filter(|argument| argument != "--bench")) else {
        eprintln!("{USAGE}");
        return ExitCode::FAILURE;
    };
    println!("Each cell is Segue's score, and then the published figure in brackets. Bold is outside the tolerance.");
    selection.tables.iter().for_each(|table| table(&selection));
    ExitCode::SUCCESS
}

fn print_heading(title: &str, columns: &[&str]) {
    println!("\n### {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// Prints a row, and on standard error the time that it took.
fn print_row(name: &str, cells: impl FnOnce() -> Vec<String>) {
    let start = Instant::now();
    println!("| {name} | {} |", cells().join(" | "));
    eprintln!("{name}: {:.1} s", start.elapsed().as_secs_f64());
}

fn format_figure(value: f64, decimals: usize) -> String {
    format!("{value:.decimals$}").replacen("0.", ".", 1)
}

fn format_cell(actual: f64, expected: f64, is_within_tolerance: bool) -> String {
    let mark = if is_within_tolerance { "" } else { "**" };
    format!("{mark}{}{mark} ({})", format_figure(actual, 3), format_figure(expected, 2))
}

/// The median of each figure over the seeds.
fn compute_medians<const N: usize>(runs: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|index| compute_median(runs.iter().map(|run| run[index]).collect()))
}

/// The minimum and the maximum of the first figure over the seeds.
fn format_range<const N: usize>(runs: &[[f64; N]]) -> String {
    let firsts = runs.iter().map(|run| run[0]);
    format!("{:.3} to {:.3}", firsts.clone().fold(1.0, f64::min), firsts.fold(0.0, f64::max))
}

fn print_toy_table(selection: &Options) {
    print_heading(
        "Toy corpus",
        &["Learner", "Seeds", "Options", "P(`abcd`) after one utterance", "P(`ab cd / de fg / cd de`)"],
    );
    let batch = |learner| format!("learner={learner} sweeps={} anneal=0", selection.scale_sweeps(100_000));
    let learners = [("particle", "particles=100000".into()), ("gibbs", batch("gibbs")), ("blocked", batch("blocked"))];
    for (name, options) in learners.iter().filter(|learner| selection.includes_row(learner.0)) {
        let cell = |ends: &[&[u32]], exact: f64| {
            let actual = compute_median(
                (0..selection.scale_seeds(10)).map(|seed| run_toy(&format!("{options} seed={seed}"), ends)).collect(),
            );
            format!("{} ({})", format_figure(actual, 4), exact.to_string().replacen("0.", ".", 1))
        };
        print_row(name, || {
            vec![
                selection.scale_seeds(10).to_string(),
                format!("`{options}`"),
                cell(&[&[4]], 0.53),
                cell(&[&[2, 4][..]; 3], 0.6985),
            ]
        });
    }
}

fn print_alice_table(selection: &Options) {
    print_heading("Alice", &[&["Learner", "Seeds", "Sweeps"][..], &ALICE_MODELS.map(|model| model.0)].concat());
    for learner in ALICE.iter().filter(|learner| selection.includes_row(learner.name)) {
        let (seeds, sweeps) =
            (selection.scale_seeds(learner.seeds), learner.sweeps.map(|sweeps| selection.scale_sweeps(sweeps)));
        let cell = |column: usize| {
            if !is_selected(selection.columns.as_deref(), ALICE_MODELS[column].0) {
                return "not run".into();
            }
            let runs = learner.run(column, seeds, sweeps);
            let [actual, precision, recall] = compute_medians(&runs);
            let (name, model, range) = (learner.name, ALICE_MODELS[column].0, format_range(&runs));
            eprintln!("{name}, {model}: {range}; boundary precision {precision:.3} and recall {recall:.3}");
            format_cell(
                actual,
                learner.published[column],
                (actual - learner.published[column]).abs() <= learner.tolerance(column),
            )
        };
        let effort = [seeds.to_string(), sweeps.map_or(String::new(), |sweeps| sweeps.to_string())];
        print_row(learner.name, || effort.into_iter().chain((0..4).map(cell)).collect());
    }
}

fn print_grammar_row(
    selection: &Options,
    model: &str,
    effort: Effort,
    run: fn(&str, &str) -> [f64; 2],
    published: [Option<f64>; 2],
) {
    if !selection.includes_row(model) {
        return;
    }
    let (seeds, sweeps, chains) =
        (selection.scale_seeds(1), selection.scale_sweeps(effort.sweeps), selection.chains.unwrap_or(effort.chains));
    print_row(model, || {
        let options = |seed| format!("sweeps={sweeps} chains={chains} seed={seed}");
        let actual = compute_medians(&(0..seeds).map(|seed| run(model, &options(seed))).collect::<Vec<_>>());
        let cells = actual.into_iter().zip(published).map(|(actual, expected)| match expected {
            Some(expected) => format_cell(actual, expected, (actual - expected).abs() <= GRAMMAR_TOLERANCE),
            None => format_figure(actual, 3),
        });
        [seeds.to_string(), chains.to_string(), sweeps.to_string()].into_iter().chain(cells).collect()
    });
}

const GRAMMAR_COLUMNS: [&str; 6] = ["Grammar", "Seeds", "Chains", "Sweeps", "Input", "Held out"];

fn print_brent_table(selection: &Options) {
    print_heading("Adaptor grammars on Brent", &GRAMMAR_COLUMNS);
    BRENT.iter().for_each(|(model, published)| {
        print_grammar_row(selection, model, BRENT_EFFORT, run_brent, published.map(Some))
    });
}

fn print_naima_table(selection: &Options) {
    print_heading("Adaptor grammars on Naima", &GRAMMAR_COLUMNS);
    NAIMA.iter().for_each(|&(model, published)| {
        print_grammar_row(selection, model, NAIMA_EFFORT, run_naima, [None, Some(published)])
    });
}

fn print_deletion_table(selection: &Options) {
    let contexts = segue::config::DeletionContext::LeftRight.names().iter().map(|name| format!("`{name}`"));
    let contexts: Vec<_> = contexts.collect();
    let columns = ["Model", "Rates", "Seeds", "Sweeps", "F"].into_iter().chain(contexts.iter().map(|name| &**name));
    print_heading("/t/-deletion", &columns.collect::<Vec<_>>());
    let (seeds, sweeps) = (selection.scale_seeds(1), selection.scale_sweeps(DELETION_SWEEPS));
    for &(model, rates_given, published) in DELETION.iter().filter(|row| selection.includes_row(row.0)) {
        print_row(model, || {
            let runs: Vec<_> = (0..seeds).map(|seed| run_deletion(model, rates_given, sweeps, seed)).collect();
            let actual = compute_median(runs.iter().map(|run| run.0).collect());
            let rates = DELETION_RATES.iter().enumerate().map(|(context, &rate)| {
                let actual = compute_median(runs.iter().map(|run| run.1[context]).collect());
                if rates_given { String::new() } else { format_cell(actual, rate, (actual - rate).abs() <= 0.1) }
            });
            let effort = [if rates_given { "given" } else { "learned" }.into(), seeds.to_string(), sweeps.to_string()];
            effort
                .into_iter()
                .chain([format_cell(actual, published, (actual - published).abs() <= DELETION_TOLERANCE)])
                .chain(rates)
                .collect()
        });
    }
}

fn print_syllable_table(selection: &Options) {
    print_heading(
        "Syllables as units",
        &["Learner", "Model", "Runs", "Options", "English", "Italian", "Farsi", "Reasonable errors add"],
    );
    let (runs, generator, mut gains) = (selection.scale_seeds(5), &selection.generator, Vec::new());
    for &(learner, published) in SYLLABLES.iter().filter(|row| selection.includes_row(row.0)) {
        let effort = match learner {
            "gibbs" => format!("sweeps={}", selection.scale_sweeps(SYLLABLE_SWEEPS)),
            "dmcmc" => format!("samples={}", selection.scale_sweeps(DECAYED_SAMPLES)),
            _ => String::new(),
        };
        for (column, (model, published)) in SYLLABLE_MODELS.into_iter().zip(published).enumerate() {
            print_row(learner, || {
                let actual = SYLLABLE_LANGUAGES.map(|language| {
                    let options = format!(
                        "model={model} {} learner={learner} generator={generator} {effort}",
                        language.concentrations[column]
                    );
                    let runs = run_syllables(&language, &options, runs);
                    eprintln!("{learner}, {model}, {}: {}", language.name, format_range(&runs));
                    compute_means(&runs)
                });
                let gain = actual.map(|[strict, lenient]| lenient - strict);
                gains.push(gain);
                let cells = actual.iter().zip(published).map(|(actual, expected)| {
                    format_cell(actual[0], expected, (actual[0] - expected).abs() <= SYLLABLE_TOLERANCE)
                });
                let settings = [model.into(), runs.to_string(), effort.clone()];
                settings.into_iter().chain(cells).chain([gain.map(|gain| format_figure(gain, 2)).join(", ")]).collect()
            });
        }
    }
    if !gains.is_empty() {
        let gains = compute_medians(&gains).into_iter().zip(SYLLABLE_LANGUAGES);
        let gains = gains.map(|(actual, language)| format_cell(actual, language.reasonable_gain, true));
        println!("| Median | | | | | | | {} |", gains.collect::<Vec<_>>().join(", "));
    }
}
