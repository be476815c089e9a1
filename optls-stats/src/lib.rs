#![doc = include_str!("../README.md")]

mod dependence;
mod estimate;
mod sequence;

pub use estimate::Estimate;
pub use sequence::{Drift, Sequence};

/// The middle value, or the mean of the two middle ones. `None` if there are no values.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    quantile(&values, 0.5)
}

/// Interpolates between the two nearest of the ascending values, as R, NumPy and spreadsheets do.
///
/// `None` if there are no values, or if `fraction` is not between 0 and 1.
pub fn quantile(sorted: &[f64], fraction: f64) -> Option<f64> {
    if !(0.0..=1.0).contains(&fraction) {
        return None;
    }
    let position = sorted.len().checked_sub(1)? as f64 * fraction;
    let below = sorted[position as usize];
    let above = sorted[position.ceil() as usize];
    // Two infinities have no difference.
    if below == above {
        return Some(below);
    }
    Some(below + (above - below) * position.fract())
}

/// How many samples a quantile needs: so many that one is expected beyond it, which is 20 for the 95th percentile.
///
/// The median and the two extremes need one.
pub fn samples_needed(fraction: f64) -> usize {
    match fraction.min(1.0 - fraction) {
        0.5 | ..=0.0 => 1,
        // Without the margin, 0.9 would need 11.
        beyond => (1.0 / beyond - 1e-6).ceil() as usize,
    }
}

/// `None` if there are no values.
pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate() {
        assert_eq!(median([90.0, 1.0, 2.0]), Some(2.0));
        assert_eq!(median([90.0, 1.0, 2.0, 4.0]), Some(3.0));
        assert_eq!(median([]), None);
        let ranks: Vec<_> = (1..=101).map(f64::from).collect();
        assert_eq!(quantile(&ranks, 0.95), Some(96.0));
        assert_eq!(quantile(&[7.0], 0.95), Some(7.0));
        assert_eq!(quantile(&ranks, 1.5), None);
    }

    #[test]
    fn a_quantile_needs_a_sample_beyond_it() {
        let needed = [0.0, 0.05, 0.5, 0.9, 0.95, 0.999, 1.0].map(samples_needed);
        assert_eq!(needed, [1, 20, 1, 10, 20, 1000, 1]);
        let p95 = |count| Sequence::new(vec![1.0; count]).estimate(0.95);
        assert!(p95(19).is_none() && p95(20).is_some());
    }

    #[test]
    fn a_quantile_that_touches_a_failure_is_infinite() {
        let sorted = [1.0, 2.0, 3.0, f64::INFINITY, f64::INFINITY];
        assert_eq!(quantile(&sorted, 0.5), Some(3.0));
        for fraction in [0.51, 0.75, 0.9, 1.0] {
            assert_eq!(quantile(&sorted, fraction), Some(f64::INFINITY));
        }
    }
}
