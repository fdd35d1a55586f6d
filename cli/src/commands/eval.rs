//! `segue eval`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use segue::eval::{self, Analyses, Counts, Figure, Mismatch, Outcome, Reason, ReasonableScores, Summary};
use segue_formats::symbols::remove_non_symbols;

use super::{LineFormat, write_output};
use crate::input::gold::WORD_TAG;
use crate::input::leniency::LeniencyOptions;
use crate::output::Paths;
use crate::text::{Reader, split_characters, split_id, to_nfc, to_nfd};

/// Scores a segmentation against plain gold, and prints a name and a value on each line.
#[derive(clap::Args)]
pub struct Eval {
    /// Plain gold, as `segue prep --gold` writes it. Omitted with --gold
    #[arg(value_name = "GOLD", required_unless_present = "gold")]
    first_file: Option<PathBuf>,
    /// The segmentation to score, as text or as `segment --format json` writes it [default: standard input]
    #[arg(value_name = "OUTPUT")]
    second_file: Option<PathBuf>,
    /// The plain gold. Naming it prevents a swap, which would exchange precision and recall
    #[arg(short, long, value_name = "FILE")]
    gold: Option<PathBuf>,
    /// Add the identity scores against these true words: one for each gold token, line for line
    #[arg(long, value_name = "FILE")]
    words: Option<PathBuf>,
    /// An id for each word of OUTPUT, line for line [default: its JSON word_ids, or else its spellings]
    #[arg(long, value_name = "FILE", requires = "words")]
    ids: Option<PathBuf>,
    /// How the texts hold their utterances
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    input_format: LineFormat,
    /// Write the scores here [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Add the adjusted Rand index over the symbols of this input
    #[arg(short, long, value_name = "PREPARED")]
    rand_index: Option<PathBuf>,
    /// Each character of PREPARED is a symbol
    #[arg(long)]
    chars: bool,
    /// Add the number of gold tokens that are over-, under- and mis-segmented, and correct
    #[arg(long)]
    errors: bool,
    /// Write the gold words that are over-, under- and mis-segmented, and correct, as JSON
    #[arg(short, long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Add scores for each band of word frequency
    #[arg(long)]
    by_frequency: bool,
    /// Score the morphs of word lists; the output may have more words than the gold, in any order
    #[arg(long, conflicts_with_all = UTTERANCE_OPTIONS)]
    morphs: bool,
    /// Give Morpho Challenge's pair measure for word lists; the gold may have labels and alternatives
    #[arg(long, conflicts_with_all = UTTERANCE_OPTIONS)]
    pairs: bool,
    #[command(flatten)]
    leniency: LeniencyOptions,
}

/// The options that have no meaning for word lists.
const UTTERANCE_OPTIONS: [&str; 9] = [
    "input_format",
    "words",
    "rand_index",
    "errors",
    "summary",
    "by_frequency",
    "reasonable",
    "morphemes",
    "function_words",
];

/// A text to compare. It is held decomposed, because joining two symbols can compose them.
struct Text {
    name: String,
    words: String,
    /// Kaldi's ids, with their lines.
    utterance_ids: Vec<(usize, String)>,
    /// The `word_ids` of JSON lines, as lines of text.
    word_ids: Option<String>,
}

impl Eval {
    /// Prints the scores.
    pub fn run(self) -> Result<()> {
        let (gold_path, output_path) = match (&self.gold, &self.first_file, &self.second_file) {
            (Some(gold), output, None) | (None, Some(gold), output) => (gold, output.as_deref()),
            _ => bail!("with --gold, give only the segmentation to score"),
        };
        Paths::default()
            .reads_or_stdin(output_path)
            .reads([self.words.as_deref(), self.ids.as_deref()])
            .reads([Some(&**gold_path), self.rand_index.as_deref(), self.leniency.files()[0], self.leniency.files()[1]])
            .writes([self.output.as_deref(), self.summary.as_deref()])
            .check()?;
        // The output comes first: in a pipeline that starts with `prep`, the gold is there only once it has ended.
        let output = self.read_text(output_path)?;
        let gold = self.read_text(Some(gold_path))?;
        if self.morphs || self.pairs {
            return write_output(self.output.as_deref(), &self.score_word_lists(&gold, &output)?);
        }
        check_ids(&gold, &output)?;
        let scores =
            eval::score(&gold.words, &output.words).map_err(|mismatch| explain_mismatch(mismatch, &gold, &output))?;
        let (gold, word_ids, output) = (&gold.words, output.word_ids, &output.words);

        let mut report = scores.to_string();
        if let Some(path) = &self.rand_index {
            writeln!(report, "adjusted_rand_index\t{}", Figure(Some(self.compute_rand_index(gold, output, path)?)))?;
        }
        if let Some(path) = &self.words {
            let ids = self.ids.as_deref().map(|path| self.read_text(Some(path))).transpose()?;
            let ids = ids.map(|text| text.words).or(word_ids);
            let true_words = self.read_text(Some(path))?.words;
            let counts = eval::score_identities(gold, output, &true_words, ids.as_ref().unwrap_or(output))?;
            write_scores(&mut report, "identity", counts)?;
        }
        if self.errors || self.summary.is_some() {
            let summary = eval::summarise(gold, output)?;
            for outcome in Outcome::ALL.into_iter().filter(|_| self.errors) {
                writeln!(report, "{}_tokens\t{}", outcome.name(), summary.tokens(outcome))?;
            }
            if let Some(path) = &self.summary {
                write_output(Some(path), &format_summary(&summary)?)?;
            }
        }
        if self.by_frequency {
            for band in eval::by_frequency(gold, output)?.iter().filter(|band| band.token.gold > 0) {
                let name = format!("frequency_{}_{}", band.least, band.most);
                writeln!(report, "{name}_types\t{}\n{name}_tokens\t{}", band.types.gold, band.token.gold)?;
                write_scores(&mut report, &format!("{name}_token"), band.token)?;
                writeln!(report, "{name}_type_recall\t{}", Figure(band.types.recall()))?;
            }
        }
        if let Some(scorer) = self.leniency.read()? {
            self.write_reasonable(&mut report, &scorer.score(gold, output)?)?;
        }
        write_output(self.output.as_deref(), &report)
    }

    fn score_word_lists(&self, gold: &Text, output: &Text) -> Result<String> {
        let [gold, output] = [gold, output].map(|text| Analyses::parse(&text.words).context(text.name.clone()));
        let (gold, output, mut report) = (gold?, output?, String::new());
        if self.morphs {
            write!(report, "{}", eval::score_morphs(&gold, &output)?)?;
        }
        if self.pairs {
            write!(report, "{}", eval::score_pairs(&gold, &output)?)?;
        }
        Ok(report)
    }

    fn read_text(&self, path: Option<&Path>) -> Result<Text> {
        let mut reader = Reader::open(path)?;
        let (mut words, mut ids, mut word_ids) =
            (remove_non_symbols(&reader.read_all()?).into_owned(), Vec::new(), None);
        if words.starts_with("{\"") && words.contains("\"words\"") {
            (words, word_ids) = parse_json_lines(&words).context(reader.name().to_owned())?;
        } else if self.input_format == LineFormat::Kaldi {
            let lines = || words.lines().map(split_id);
            ids = (1..).zip(lines()).filter(|(_, (id, _))| !id.is_empty()).map(|(n, (id, _))| (n, id.into())).collect();
            words = lines().flat_map(|(_, words)| [words, "\n"]).collect();
        }
        Ok(Text { name: reader.name().to_owned(), words: to_nfd(words), utterance_ids: ids, word_ids })
    }

    fn compute_rand_index(&self, gold: &str, output: &str, prepared: &Path) -> Result<f64> {
        let Text { name, mut words, .. } = self.read_text(Some(prepared))?;
        if self.chars {
            let spaced =
                |line| str::split_whitespace(line).flat_map(split_characters).flat_map(|c| [c, " "]).chain(["\n"]);
            words = words.lines().flat_map(spaced).collect();
        }
        eval::adjusted_rand_index(gold, output, &words).map_err(|mismatch| match mismatch {
            Mismatch::SplitUnit { .. } if !self.chars => {
                anyhow!("{name}: {mismatch}; if each character is a symbol, pass --chars")
            }
            _ => anyhow!("{name}: {mismatch}"),
        })
    }

    fn write_reasonable(&self, report: &mut String, scores: &ReasonableScores<'_>) -> Result<()> {
        write_scores(report, "reasonable_token", scores.token)?;
        for reason in Reason::ALL {
            writeln!(report, "reasonable_{}_share\t{}", reason.name(), Figure(scores.share(reason)))?;
        }
        Ok(())
    }
}

/// The words of `segment --format json` as lines of text, and likewise their ids if every line has them.
fn parse_json_lines(text: &str) -> Result<(String, Option<String>)> {
    let (mut words, mut ids, mut has_ids) = (String::new(), String::new(), true);
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let record: serde_json::Value = serde_json::from_str(line).with_context(|| format!("line {number}"))?;
        let spellings = record["words"].as_array().with_context(|| format!("line {number} has no \"words\" array"))?;
        has_ids &= record["word_ids"].is_array();
        for (index, spelling) in spellings.iter().enumerate() {
            write!(
                words,
                "{} ",
                spelling.as_str().with_context(|| format!("line {number}: {spelling} is no string"))?
            )?;
            // A word without an id is identified by its spelling, in quotes.
            write!(ids, "{} ", record["word_ids"].get(index).filter(|id| !id.is_null()).unwrap_or(spelling))?;
        }
        words.push('\n');
        ids.push('\n');
    }
    Ok((words, has_ids.then_some(ids)))
}

fn check_ids(gold: &Text, output: &Text) -> Result<()> {
    for ((gold_line, expected), (line, found)) in gold.utterance_ids.iter().zip(&output.utterance_ids) {
        let name = &output.name;
        ensure!(
            found == expected,
            "{name}, line {line}: the id is {found}, but on line {gold_line} of the gold it is {expected}"
        );
    }
    Ok(())
}

/// The error for `mismatch`, which names the wrong kind of file if that is the cause.
fn explain_mismatch(mismatch: Mismatch, gold: &Text, output: &Text) -> anyhow::Error {
    match [gold, output].into_iter().find(|text| text.words.contains(WORD_TAG)) {
        Some(Text { name, .. }) => {
            anyhow!("{name} is tagged gold; make plain gold of it with `segue prep --gold FILE`")
        }
        None if output.words.lines().count() > gold.words.lines().count() => {
            anyhow!(
                "{}: {}; to score morphs in a longer word list, pass --morphs",
                output.name,
                to_nfc(&mismatch.to_string())
            )
        }
        None => anyhow!("{}: {}", output.name, to_nfc(&mismatch.to_string())),
    }
}

fn write_scores(report: &mut String, name: &str, counts: Counts) -> std::fmt::Result {
    let figures = [("precision", counts.precision()), ("recall", counts.recall()), ("fscore", counts.fscore())];
    figures.into_iter().try_for_each(|(figure, value)| writeln!(report, "{name}_{figure}\t{}", Figure(value)))
}

/// wordseg's summary: for each outcome, an object from words to counts, most frequent first.
fn format_summary(summary: &Summary<'_>) -> Result<String> {
    let words = |outcome| summary.words(outcome).iter().map(|&(word, count)| (to_nfc(word), count)).collect();
    let outcomes: serde_json::Value =
        Outcome::ALL.into_iter().map(|o| -> (_, serde_json::Value) { (o.name(), words(o)) }).collect();
    serde_json::to_string_pretty(&outcomes).map(|json| json + "\n").context("cannot write the summary")
}
