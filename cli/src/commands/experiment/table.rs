//! The results as a table and as CSV.

use anyhow::Result;

use super::results::{Results, Scoring};
use super::summary::{ScoreSelector, SummaryStatistics};
use super::trial::Design;

/// A row of headings, and then a row for each corpus, configuration, scoring and size.
pub struct Table {
    pub rows: Vec<Vec<String>>,
    /// The number of columns before the numbers.
    pub text_column_count: usize,
}

impl Table {
    pub fn new(design: &Design, all_results: &[Results<'_>]) -> Self {
        let mut means: Vec<(&str, ScoreSelector)> = vec![
            ("token_p", |measure| measure.scores.token.precision()),
            ("token_r", |measure| measure.scores.token.recall()),
            ("type_f", |measure| measure.scores.types.fscore()),
            ("boundary_f", |measure| measure.scores.boundary_noedge.fscore()),
        ];
        if design.lenient_scorer.is_some() {
            means.push(("reasonable_f", |measure| measure.reasonable?.fscore()));
        }
        let has_corpus_column = design.corpora.len() > 1;
        let headings = ["corpus", "configuration", "scored", "utterances", "token_f", "sd", "median"].into_iter();
        let headings = headings.chain(means.iter().map(|column| column.0)).chain(["ci95"]);
        let mut rows = vec![headings.map(String::from).collect::<Vec<_>>()];
        for results in all_results {
            let Results { corpus, configuration, .. } = results;
            let mut groups: Vec<_> =
                results.iter_groups().filter(|group| corpus.table_sizes.contains(&group[0].size)).collect();
            groups.sort_by_key(|group| group[0].scoring == Scoring::HeldOut);
            for group in groups {
                let token = SummaryStatistics::from_measures(&group, |measure| measure.scores.token.fscore());
                let token = token.map_or([None; 3], |token| [Some(token.mean), token.deviation, Some(token.median)]);
                let others = means.iter().map(|column| Some(SummaryStatistics::from_measures(&group, column.1)?.mean));
                let values = token.into_iter().chain(others).chain([results.compute_half_width(&group)]);
                let key = [&corpus.name, &configuration.label, group[0].scoring.get_name(), &group[0].size.to_string()];
                let cells = values.map(|value| value.map_or("-".into(), |value| format!("{value:.3}")));
                rows.push(key.into_iter().map(String::from).chain(cells).collect());
            }
        }
        if !has_corpus_column {
            rows.iter_mut().for_each(|row| drop(row.remove(0)));
        }
        Self { rows, text_column_count: 2 + usize::from(has_corpus_column) }
    }

    pub fn format_text(&self) -> String {
        let measure_width = |column: usize| self.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = (0..self.rows[0].len()).map(measure_width).collect();
        let pad = |(column, cell): (usize, &String)| match column < self.text_column_count {
            true => format!("{cell:<0$}", widths[column]),
            false => format!("{cell:>0$}", widths[column]),
        };
        self.rows.iter().map(|row| row.iter().enumerate().map(pad).collect::<Vec<_>>().join("  ") + "\n").collect()
    }
}

/// A row for each run, size and scoring, with `segue eval`'s names. A missing value is empty.
pub fn format_csv(design: &Design, all_results: &[Results<'_>]) -> Result<String> {
    let has_taught_counts = design.configurations.iter().any(|configuration| configuration.taught_count.is_some());
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut has_header = false;
    for Results { corpus, configuration, runs } in all_results {
        // A spreadsheet would evaluate a file name such as `=a.txt`.
        let corpus_name =
            if corpus.name.starts_with(['=', '+', '-', '@']) { "./" } else { "" }.to_owned() + &corpus.name;
        for (run, measure) in runs.iter().flat_map(|run| run.measures.iter().map(move |measure| (run, measure))) {
            if !corpus.table_sizes.contains(&measure.size) {
                continue;
            }
            let mut cells = vec![
                ("configuration", configuration.label.clone()),
                ("seed", run.seed.to_string()),
                ("scored", measure.scoring.get_name().into()),
                ("utterances", measure.size.to_string()),
            ];
            let reasonable = measure.reasonable.into_iter().flat_map(|token| {
                [
                    ("reasonable_token_precision", token.precision()),
                    ("reasonable_token_recall", token.recall()),
                    ("reasonable_token_fscore", token.fscore()),
                ]
            });
            let values = measure
                .scores
                .figures()
                .into_iter()
                .chain(reasonable)
                .chain([("log_probability", measure.log_probability)]);
            cells.extend(
                values.map(|(name, value)| (name, value.map(|value| format!("{value:.6}")).unwrap_or_default())),
            );
            cells.extend((design.corpora.len() > 1).then(|| ("corpus", corpus_name.clone())));
            cells.extend((corpus.folds.len() > 1).then(|| ("fold", (run.fold_index + 1).to_string())));
            let taught_count = configuration.taught_count.map(|count| count.to_string());
            cells.extend(has_taught_counts.then(|| ("taught", taught_count.unwrap_or_default())));
            if !std::mem::replace(&mut has_header, true) {
                writer.write_record(cells.iter().map(|cell| cell.0))?;
            }
            writer.write_record(cells.iter().map(|cell| &cell.1))?;
        }
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}
