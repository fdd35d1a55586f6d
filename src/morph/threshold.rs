//! Calibration of the score above which a gap is cut.

/// The threshold with the best boundary F over gaps. Each is a score, and whether it is a boundary or the probability
/// of that. `None` if there is no boundary to find.
pub fn calibrate_threshold<T: Copy + Into<f64>>(gaps: &mut [(f32, T)]) -> Option<f32> {
    gaps.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let gold: f64 = gaps.iter().map(|gap| gap.1.into()).sum();
    let (mut correct, mut best) = (0.0, (0.0, None));
    for (cut_count, &(score, boundary)) in (1..).zip(&*gaps) {
        correct += boundary.into();
        let next_score = gaps.get(cut_count).map_or(0.0, |gap| gap.0);
        let fscore = 2.0 * correct / (cut_count as f64 + gold);
        if next_score < score && fscore > best.0 {
            best = (fscore, Some((score + next_score) / 2.0));
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::calibrate_threshold;

    #[test]
    fn the_best_threshold_falls_between_two_scores() {
        let mut gaps = [(0.125, false), (0.75, true), (0.5, false), (0.25, true), (0.25, true), (0.125, false)];
        assert_eq!(calibrate_threshold(&mut gaps), Some(0.1875));
        assert_eq!(calibrate_threshold(&mut [(0.5, false)]), None);
    }
}
