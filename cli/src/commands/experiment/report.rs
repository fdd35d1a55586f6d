//! The HTML report: one file, with no script and nothing to fetch.

use maud::{DOCTYPE, Html, html};
use segue::eval::Outcome;

use super::chart::{Axis, Chart, Series, render_interval, render_interval_scale};
use super::results::{FrequencyLists, Results, Scoring};
use super::summary::{ScoreSelector, SummaryStatistics};
use super::table::Table;
use super::trial::Design;
use crate::text::{format_excerpt, to_nfc};

/// As many as `report.css` has.
const COLOUR_COUNT: usize = 8;
const DASH_COUNT: usize = 3;

const CURVES: [(&str, ScoreSelector); 3] = [
    ("Token F", |measure| measure.scores.token.fscore()),
    ("Type F", |measure| measure.scores.types.fscore()),
    ("Boundary F", |measure| measure.scores.boundary_noedge.fscore()),
];

pub fn render_page(design: &Design, all_results: &[Results<'_>]) -> String {
    let names = design.corpora.iter().map(|corpus| &*corpus.name).collect::<Vec<_>>().join(", ");
    let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    let (by_corpus, fold_count) = (|| all_results.chunks(design.configurations.len()), design.corpora[0].folds.len());
    let first_taught_count = design.configurations[0].taught_count;
    let varies_taught =
        design.configurations.iter().any(|configuration| configuration.taught_count != first_taught_count);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Segue experiment: " (names) }
                style { (Html::from_already_escaped_const(include_str!("report.css"))) }
            }
            body {
                h1 { "Experiment on " (names) }
                @for corpus in &design.corpora { p { (corpus.name) ": " (corpus.description) } }
                p {
                    "Seeds for each configuration: " (design.seed_count) ". "
                    @if fold_count > 1 { "Folds: " (fold_count) ". " }
                    "Made by Segue " (segue::VERSION) " with:"
                }
                pre { "segue" @for argument in arguments { " " span { (shell_words::quote(&argument)) } } }
                @for warning in all_results.iter().flat_map(Results::list_warnings) { p { strong { "Warning: " } (warning) } }

                h2 { "Learners side by side" }
                p {
                    "Mean token F at the largest size, with its 95% confidence interval over "
                    @if fold_count > 1 { "the folds." } @else { "the seeds and the utterances." }
                }
                div.comparisons { @for results in by_corpus() { (render_comparison(results)) } }
                @if varies_taught {
                    h2 { "Accuracy against taught lines" }
                    p { "The same scores and intervals. Every point of a chart is scored on the same utterances." }
                    ul.legend {
                        @for (index, label) in list_learners(all_results).into_iter().enumerate() { li { (render_key(index, label)) } }
                    }
                    div.charts { @for results in by_corpus() { (render_taught_curves(results)) } }
                }

                h2 { "Scores" }
                p {
                    "Means over the runs, with the standard deviation and the median of token F, and the half-width of its "
                    "interval. Boundary F leaves out the edges of utterances."
                }
                (render_table(&Table::new(design, all_results)))
                @for results in by_corpus() {
                    @let suffix = if design.corpora.len() > 1 { format!(": {}", results[0].corpus.name) } else { String::new() };
                    (render_corpus(results, &suffix))
                }
            }
        }
    };
    page.into_string() + "\n"
}

fn render_table(table: &Table) -> Html {
    let get_class = |column| (column < table.text_column_count).then_some("text");
    html! {
        div.scroll { table {
            tr { @for (column, name) in table.rows[0].iter().enumerate() { th class=[get_class(column)] { (name) } } }
            @for row in &table.rows[1..] {
                tr { @for (column, cell) in row.iter().enumerate() { td class=[get_class(column)] { (cell) } } }
            }
        } }
    }
}

/// The curves, traces and lists of one corpus. `suffix` ends each heading.
fn render_corpus(corpus_results: &[Results<'_>], suffix: &str) -> Html {
    let (corpus, indexed) = (corpus_results[0].corpus, || corpus_results.iter().enumerate());
    html! {
        h2 { "Learning curves" (suffix) }
        p { "A line is the mean over the runs, and its band spans the worst run to the best." }
        ul.legend {
            @for (index, results) in indexed() {
                li { (render_key(index, &results.configuration.label)) " (" (results.runs[0].measures[0].scoring.get_name()) ")" }
            }
        }
        h3 { "On all of the input so far" }
        (render_learning_curves(corpus_results, false))
        @if corpus.folds[0].held_out.is_some() {
            h3 { "On the held-out utterances" }
            (render_learning_curves(corpus_results, true))
        }
        @if corpus_results.iter().any(|results| !results.runs[0].trace.is_empty()) {
            h2 { "Log-probability" (suffix) }
            p {
                "The natural logarithm of the joint probability of the state, with a line for each run. "
                "A batch sampler may have converged once its seeds agree and stay level."
            }
            div.charts {
                @for (index, results) in indexed().filter(|(_, results)| !results.runs[0].trace.is_empty()) { (render_traces(index, results)) }
            }
        }
        h2 { "Most frequent words and errors" (suffix) }
        p { "From each configuration's first run, after " (corpus.get_max_size()) " utterances." }
        @for (index, results) in indexed() {
            @for lists in &results.runs[0].frequency_lists {
                details open[corpus_results.len() <= 2] {
                    summary { (render_key(index, &results.configuration.label)) " (" (lists.scoring.get_name()) ")" }
                    (render_lists(lists))
                }
            }
        }
    }
}

fn format_style(index: usize) -> String {
    format!("colour{} dash{}", index % COLOUR_COUNT, index / COLOUR_COUNT % DASH_COUNT)
}

/// A label, after a sample of its line.
fn render_key(index: usize, label: &str) -> Html {
    html! {
        svg.key viewBox="0 0 24 8" { g class=(format_style(index)) { polyline points="0,4 24,4" {} } }
        (label)
    }
}

/// The distinct labels without their numbers of taught utterances.
fn list_learners<'r>(all_results: &[Results<'r>]) -> Vec<&'r str> {
    let mut seen = hashbrown::HashSet::new();
    all_results
        .iter()
        .map(|results| &*results.configuration.learner_label)
        .filter(|label| seen.insert(*label))
        .collect()
}

/// The scoring, mean token F and half-width at the largest size. Held-out scores are preferred.
fn summarize_last_group(results: &Results<'_>) -> Option<(Scoring, f64, f64)> {
    let group = results.iter_groups().last()?;
    let mean = SummaryStatistics::from_measures(&group, CURVES[0].1)?.mean;
    Some((group[0].scoring, mean, results.compute_half_width(&group).unwrap_or(0.0)))
}

fn render_comparison(corpus_results: &[Results<'_>]) -> Html {
    let learners = list_learners(corpus_results);
    html! {
        div {
            h3 { (corpus_results[0].corpus.name) }
            div.scroll { table {
                tr { th.text { "configuration" } th.text { "scored" } th { "token F" } th.plot { (render_interval_scale()) } }
                @for results in corpus_results {
                    @if let Some((scoring, mean, half_width)) = summarize_last_group(results) {
                        @let index = learners.iter().position(|label| *label == results.configuration.learner_label);
                        tr {
                            td.text { (results.configuration.label) }
                            td.text { (scoring.get_name()) }
                            td { (format!("{mean:.3} ± {half_width:.3}")) }
                            td.plot { (render_interval(&format!("colour{}", index.unwrap_or(0) % COLOUR_COUNT), mean, half_width)) }
                        }
                    }
                }
            } }
        }
    }
}

/// A line through each `(x, mean, low, high)`, in a band.
fn create_series(index: usize, name: &str, points: &[(f64, f64, f64, f64)]) -> Series {
    let (upper, lower) = (points.iter().map(|point| (point.0, point.3)), points.iter().map(|point| (point.0, point.2)));
    Series {
        class: format_style(index),
        name: name.into(),
        line: points.iter().map(|point| (point.0, point.1)).collect(),
        band: upper.chain(lower.rev()).collect(),
    }
}

fn render_taught_curves(corpus_results: &[Results<'_>]) -> Html {
    let corpus = corpus_results[0].corpus;
    let create_curve = |(index, label): (usize, &str)| {
        let own = corpus_results.iter().filter(|results| results.configuration.learner_label == label);
        let create_point = |results: &Results<'_>| {
            let (_, mean, half_width) = summarize_last_group(results)?;
            let taught_count = corpus.count_taught(results.configuration) as f64;
            Some((taught_count, mean, (mean - half_width).max(0.0), (mean + half_width).min(1.0)))
        };
        let mut points: Vec<_> = own.filter_map(create_point).collect();
        points.sort_by(|left, right| left.0.total_cmp(&right.0));
        create_series(index, label, &points)
    };
    let series: Vec<_> = list_learners(corpus_results).into_iter().enumerate().map(create_curve).collect();
    let iter_points = || series.iter().flat_map(|series| &series.band);
    let (x, y) = (
        Axis::new_linear(iter_points().map(|point| point.0), 1.0),
        Axis::new_linear(iter_points().map(|point| point.1), 0.01),
    );
    Chart { title: format!("Token F: {}", corpus.name), x_title: "taught lines", x, y, series }.render()
}

fn render_learning_curves(corpus_results: &[Results<'_>], is_held_out: bool) -> Html {
    let create_curve = |select, (index, results): (usize, &Results<'_>)| {
        let groups = results.iter_groups().filter(|group| (group[0].scoring == Scoring::HeldOut) == is_held_out);
        let points = groups.filter_map(|group| {
            let SummaryStatistics { mean, min, max, .. } = SummaryStatistics::from_measures(&group, select)?;
            Some((group[0].size as f64, mean, min, max))
        });
        create_series(index, &results.configuration.label, &points.collect::<Vec<_>>())
    };
    let charts = CURVES.map(|(title, select)| Chart {
        title: title.into(),
        x_title: "utterances learned",
        x: Axis::for_sizes(&corpus_results[0].corpus.sizes),
        y: Axis::new_linear([0.0, 1.0].into_iter(), 0.1),
        series: corpus_results.iter().enumerate().map(|indexed| create_curve(select, indexed)).collect(),
    });
    html! { div.charts { @for chart in charts { (chart.render()) } } }
}

fn render_traces(index: usize, Results { configuration, runs, .. }: &Results<'_>) -> Html {
    let render_chart = |suffix: &str, x_title, skipped_count: usize| {
        let iter_points = || runs.iter().flat_map(|run| run.trace.iter().skip(skipped_count));
        let series = runs.iter().map(|run| Series {
            class: format_style(index) + " thin",
            name: format!("seed {}", run.seed),
            line: run.trace.iter().skip(skipped_count).copied().collect(),
            band: Vec::new(),
        });
        let x = Axis::new_linear(iter_points().map(|point| point.0), 1.0);
        let y = Axis::new_linear(iter_points().map(|point| point.1), 0.001);
        Chart { title: format!("{}{suffix}", configuration.label), x_title, x, y, series: series.collect() }.render()
    };
    html! {
        @if configuration.is_batch() {
            (render_chart("", "sweeps", 0))
            // The first sweeps rise so far that they flatten the rest.
            (render_chart(", second half", "sweeps", runs[0].trace.len() / 2))
        } @else {
            (render_chart(", per symbol", "utterances learned", 0))
        }
    }
}

fn render_lists(FrequencyLists { words, errors, outcomes, .. }: &FrequencyLists) -> Html {
    let format_percent = |part: u64, whole: u64| format!("{:.0}%", 100.0 * part as f64 / whole.max(1) as f64);
    let render_spelling = |text: &str| html! { td.text.word dir="auto" { (format_excerpt(&to_nfc(text))) } };
    let format_share = |(outcome, &count): (&Outcome, _)| {
        format!("{} {}", format_percent(count, outcomes.iter().sum()), outcome.name())
    };
    html! {
        p { "Gold tokens: " (Outcome::ALL.iter().zip(outcomes).map(format_share).collect::<Vec<_>>().join(", ")) "." }
        div.lists {
            div.scroll { table {
                tr { th.text { "word" } th { "count" } th { "correct" } }
                @for (word, count, correct_count) in words {
                    tr { (render_spelling(word)) td { (count) } td { (format_percent(*correct_count, *count)) } }
                }
            } }
            div.scroll { table {
                tr { th.text { "gold" } th.text { "output" } th.text { "error" } th { "count" } }
                @for error in errors {
                    tr {
                        (render_spelling(&error.gold)) (render_spelling(&error.output))
                        td.text { (error.outcome.name()) } td { (error.count) }
                    }
                }
            } }
        }
    }
}
