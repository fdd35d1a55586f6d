//! Summary statistics of a score over seeds and folds.

use super::results::{Measure, Results};

/// Extracts one score from a measure.
pub type ScoreSelector = fn(&Measure) -> Option<f64>;

pub struct SummaryStatistics {
    pub mean: f64,
    /// The sample standard deviation, which one run does not have.
    pub deviation: Option<f64>,
    pub median: f64,
    pub min: f64,
    pub max: f64,
    pub count: usize,
}

impl SummaryStatistics {
    /// `None` if there is no value.
    pub fn new(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<_> = values.collect();
        values.sort_unstable_by(f64::total_cmp);
        let (&min, &max, count) = (values.first()?, values.last()?, values.len());
        let mean = values.iter().sum::<f64>() / count as f64;
        let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
        let deviation = (count > 1).then(|| (squares / (count - 1) as f64).sqrt());
        Some(Self { mean, deviation, median: values[(count - 1) / 2].midpoint(values[count / 2]), min, max, count })
    }

    /// `None` if no measure has the score.
    pub fn from_measures(measures: &[&Measure], select: ScoreSelector) -> Option<Self> {
        Self::new(measures.iter().copied().filter_map(select))
    }

    /// The half-width of Student's 95% confidence interval for the mean.
    fn compute_half_width(&self) -> Option<f64> {
        Some(self.deviation? * compute_t_quantile(self.count - 1) / (self.count as f64).sqrt())
    }
}

/// The 97.5th percentile of Student's t, within 0.001. Above 4 degrees of freedom it is the Cornish-Fisher expansion.
fn compute_t_quantile(degrees_of_freedom: usize) -> f64 {
    let inverse = 1.0 / degrees_of_freedom as f64;
    let expansion = 1.95996 + inverse * (2.37227 + inverse * (2.8225 + inverse * (2.5558 + inverse * 1.5895)));
    [12.706, 4.303, 3.182, 2.776].get(degrees_of_freedom - 1).copied().unwrap_or(expansion)
}

impl Results<'_> {
    /// The half-width of the 95% confidence interval for a group's mean token F.
    pub fn compute_half_width(&self, group: &[&Measure]) -> Option<f64> {
        compute_token_half_width(group, self.runs.len() / self.corpus.folds.len())
    }
}

/// The half-width of the 95% confidence interval for mean token F. `measures` has `seed_count` runs of each fold in turn.
///
/// With several folds, each fold's mean is a sample. With one, the interval over the seeds is combined with that over
/// the blocks of utterances, so that a deterministic learner does not get a width of zero.
fn compute_token_half_width(measures: &[&Measure], seed_count: usize) -> Option<f64> {
    let summarize_runs = |runs| SummaryStatistics::from_measures(runs, |measure| measure.scores.token.fscore());
    if measures.len() > seed_count {
        let fold_means = measures.chunks(seed_count).filter_map(|runs| Some(summarize_runs(runs)?.mean));
        return SummaryStatistics::new(fold_means)?.compute_half_width();
    }
    let block_means = (0..measures[0].block_fscores.len()).filter_map(|block| {
        Some(SummaryStatistics::new(measures.iter().filter_map(|measure| measure.block_fscores[block]))?.mean)
    });
    let over_blocks = SummaryStatistics::new(block_means)?.compute_half_width()?;
    Some(over_blocks.hypot(summarize_runs(measures)?.compute_half_width().unwrap_or(0.0)))
}

#[test]
fn t_quantiles_match_the_table() {
    for (degrees_of_freedom, expected) in [(1, 12.706), (5, 2.571), (9, 2.262), (30, 2.042), (1000, 1.962)] {
        assert!((compute_t_quantile(degrees_of_freedom) - expected).abs() < 0.001, "{degrees_of_freedom}");
    }
}
