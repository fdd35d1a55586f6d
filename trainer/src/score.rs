//! Scores a scenario through the library's public interface.

use crate::corpus::Token;
use crate::scenario::Scenario;
use anyhow::Result;
use segue::{Config, Segmentation, Segmenter, Utterance};

/// Stated probabilities minus outcomes, summed in ten bins of equal width.
#[derive(Clone, Copy, Debug, Default)]
pub struct Calibration {
    differences: [f64; 10],
    count: f64,
}

impl Calibration {
    fn add_forecast(&mut self, probability: f32, is_true: bool) {
        self.differences[((probability * 10.0) as usize).min(9)] += f64::from(probability) - f64::from(is_true);
        self.count += 1.0;
    }

    /// The expected calibration error.
    pub fn compute_error(&self) -> f64 {
        self.differences.iter().map(|difference| difference.abs()).sum::<f64>() / self.count
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    correct_count: f64,
    gold_count: f64,
    pub words: Calibration,
    pub boundaries: Calibration,
}

impl Score {
    fn add_line(&mut self, gold: &[Token], answer: Segmentation<'_>) {
        self.gold_count += gold.iter().filter(|token| token.is_start && !token.is_marker).count() as f64;
        for word in answer.words.iter().filter(|word| !gold[word.span()].iter().all(|token| token.is_marker)) {
            let tokens = &gold[word.span()];
            let ends_word = gold.get(word.span().end).is_none_or(|next| next.is_start);
            let is_correct =
                ends_word && tokens.iter().enumerate().all(|(index, token)| token.is_start == (index == 0));
            self.correct_count += f64::from(is_correct);
            self.words.add_forecast(word.confidence().unwrap_or(1.0), is_correct);
        }
        for (token, &probability) in gold.iter().zip(answer.boundaries).skip(1) {
            self.boundaries.add_forecast(probability, token.is_start);
        }
    }

    pub fn compute_token_f(&self) -> f64 {
        2.0 * self.correct_count / (self.words.count + self.gold_count)
    }
}

/// The score of the answers for the scenario's `lines`: on arrival, unless they are revised.
pub fn score_scenario(config: &Config, scenario: &Scenario) -> Result<Score> {
    let (symbols, mut config) = (scenario.number_symbols(), config.clone());
    if scenario.lists_vowels {
        let vowels: Vec<_> = symbols.names.iter().filter(|entry| entry.1).map(|entry| entry.0.as_str()).collect();
        config.set("vowels", &vowels.join(" "))?;
    }
    let mut segmenter = Segmenter::new(&config)?;
    for (name, _) in &symbols.names {
        segmenter.symbol(name)?;
    }
    for (word, count) in &scenario.listed_words {
        segmenter.seed_word(&symbols.encode_line(word), *count)?;
    }
    for line in &scenario.taught_lines {
        let starts: Vec<_> = (0..).zip(line).filter(|(_, token)| token.is_start).map(|(start, _)| start).collect();
        segmenter.push(Utterance::segmented(&symbols.encode_line(line), &starts))?;
    }
    for line in &scenario.preamble {
        segmenter.push(&symbols.encode_line(line))?;
    }
    let (mut score, first_number) = (Score::default(), segmenter.statistics().utterances);
    for line in &scenario.lines {
        let encoded = symbols.encode_line(line);
        score.add_line(line, if scenario.is_frozen { segmenter.segment(&encoded)? } else { segmenter.push(&encoded)? });
    }
    if scenario.is_revised {
        score = Score::default();
        for (number, line) in (first_number..).zip(&scenario.lines) {
            score.add_line(line, segmenter.revise(number, &symbols.encode_line(line))?);
        }
    }
    Ok(score)
}
