//! Samples in the order in which they were taken.

use crate::{Estimate, dependence, mean, median, quantile, samples_needed};

/// Fewer samples say too little about their dependence, and count as independent.
const LEAST_FOR_DEPENDENCE: usize = 10;
/// The test for drift compares this many stretches. [`chi_squared_tail`] depends on it.
const STRETCHES: usize = 5;
const LEAST_FOR_DRIFT: usize = 4 * STRETCHES;

/// Samples of one quantity, of which neighbours may be alike because the machine's speed changes slowly.
#[derive(Clone, Debug)]
pub struct Sequence {
    /// Empty if the order is unknown.
    in_order: Vec<f64>,
    sorted: Vec<f64>,
    rank_inflation: f64,
}

/// How the fifths of a [`Sequence`] differ.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drift {
    /// The median of the fastest fifth.
    pub least: f64,
    /// The median of the slowest fifth.
    pub most: f64,
    /// The probability that steady, independent samples differ as much, by Kruskal and Wallis's test.
    pub p_value: f64,
}

impl Sequence {
    /// Takes samples in the order in which they were measured. A failure is infinity.
    pub fn new(in_order: Vec<f64>) -> Self {
        let mut sequence = Self::unordered(in_order.clone());
        if in_order.len() >= LEAST_FOR_DEPENDENCE {
            sequence.in_order = in_order;
            sequence.rank_inflation = dependence::inflation(&sequence.ranks());
        }
        sequence
    }

    /// Takes samples whose order is unknown. They count as independent.
    pub fn unordered(mut samples: Vec<f64>) -> Self {
        samples.sort_unstable_by(f64::total_cmp);
        Self {
            in_order: Vec::new(),
            sorted: samples,
            rank_inflation: 1.0,
        }
    }

    /// The samples, ascending.
    pub fn sorted(&self) -> &[f64] {
        &self.sorted
    }

    /// A quantile with its interval. `None` with fewer than [`samples_needed`], or if `fraction` is not between 0 and 1.
    ///
    /// The ends are two of the samples. For independent samples, the binomial distribution says which. That takes 6
    /// samples for a median, and 72 for the upper end of a 95th percentile. Dependence moves the ends outwards.
    pub fn estimate(&self, fraction: f64) -> Option<Estimate> {
        let count = self.sorted.len();
        let value =
            quantile(&self.sorted, fraction).filter(|_| count >= samples_needed(fraction))?;
        let stretch = self.inflation(fraction, value).sqrt();
        // Counted from the end beyond which a sample lies with probability `share`.
        let index = |share: f64| {
            let independent = outer_samples(count, share).checked_sub(1)?;
            // In log-odds, since equal distances in rank grow ever larger in value towards the extremes.
            let [centre, end] = [share, (independent as f64 + 0.5) / count as f64].map(log_odds);
            let moved = 1.0 / (1.0 + (stretch * (centre - end) - centre).exp());
            // At a share of 1 the arithmetic gives no number.
            Some((moved * count as f64).min(independent as f64) as usize)
        };
        Some(Estimate {
            value,
            low: index(fraction).map(|index| self.sorted[index]),
            high: index(1.0 - fraction).map(|index| self.sorted[count - 1 - index]),
        })
    }

    /// The correlation of each sample's rank with the next one's. `None` below 10 samples, or if all are equal.
    pub fn autocorrelation(&self) -> Option<f64> {
        dependence::autocorrelation(&self.ranks())
    }

    /// The number of independent samples that would give as narrow an interval for the median.
    pub fn effective_count(&self) -> f64 {
        let inflation = quantile(&self.sorted, 0.5).map(|median| self.inflation(0.5, median));
        self.sorted.len() as f64 / inflation.unwrap_or(1.0)
    }

    /// Compares the fifths of the sequence. `None` below 20 samples, or if all are equal.
    pub fn drift(&self) -> Option<Drift> {
        let ranks = self.ranks();
        if ranks.len() < LEAST_FOR_DRIFT {
            return None;
        }
        let middle = mean(&ranks)?;
        let total: f64 = ranks.iter().map(|rank| (rank - middle).powi(2)).sum();
        let between: f64 = stretches(&ranks)
            .filter_map(|part| Some(part.len() as f64 * (mean(part)? - middle).powi(2)))
            .sum();
        let medians: Vec<_> = stretches(&self.in_order)
            .filter_map(|part| median(part.iter().copied()))
            .collect();
        (total > 0.0).then(|| Drift {
            least: medians.iter().copied().fold(f64::INFINITY, f64::min),
            most: medians.iter().copied().fold(f64::NEG_INFINITY, f64::max),
            p_value: chi_squared_tail((ranks.len() - 1) as f64 * between / total),
        })
    }

    /// By what factor dependence raises the variance of the number of samples below a quantile.
    fn inflation(&self, fraction: f64, quantile: f64) -> f64 {
        let is_below = |&sample: &f64| f64::from(sample <= quantile && sample.is_finite());
        let direct = dependence::inflation(&Vec::from_iter(self.in_order.iter().map(is_below)));
        // The direct figure is noisy, most of all in a tail, so the ranks' figure is a floor. A tail feels less of it.
        let felt = 1.5 * (fraction * (1.0 - fraction)).sqrt();
        direct.max(1.0 + felt * (self.rank_inflation - 1.0))
    }

    /// Twice each sample's rank, in order. Equal samples share theirs.
    fn ranks(&self) -> Vec<f64> {
        let rank = |sample: &f64| {
            self.sorted.partition_point(|other| other < sample)
                + self.sorted.partition_point(|other| other <= sample)
        };
        let ranks = self.in_order.iter().map(rank);
        ranks.map(|rank| rank as f64).collect()
    }
}

fn stretches(values: &[f64]) -> impl Iterator<Item = &[f64]> {
    let start = |part: usize| part * values.len() / STRETCHES;
    (0..STRETCHES).map(move |part| &values[start(part)..start(part + 1)])
}

fn log_odds(share: f64) -> f64 {
    (share / (1.0 - share)).ln()
}

/// For four degrees of freedom.
fn chi_squared_tail(statistic: f64) -> f64 {
    (1.0 + statistic / 2.0) * (-statistic / 2.0).exp()
}

/// The largest k for which fewer than k of `count` samples fall into a `share` of the distribution with probability
/// at most 2.5%.
fn outer_samples(count: usize, share: f64) -> usize {
    if share >= 1.0 {
        return count;
    }
    // In logarithms, since the first terms underflow.
    let mut log_term = count as f64 * (1.0 - share).ln();
    let mut tail = 0.0;
    let too_likely = |&rank: &usize| {
        tail += log_term.exp();
        log_term += ((count - rank) as f64 / (rank + 1) as f64 * share / (1.0 - share)).ln();
        tail > 0.025
    };
    (0..count).find(too_likely).unwrap_or(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(count: u32, fraction: f64) -> [Option<f64>; 2] {
        let ranks = Sequence::unordered((1..=count).map(f64::from).collect());
        let estimate = ranks.estimate(fraction).unwrap();
        [estimate.low, estimate.high]
    }

    #[test]
    fn independent_samples_get_the_intervals_of_the_sign_test() {
        assert_eq!(ends(5, 0.5), [None, None]);
        assert_eq!(ends(6, 0.5), [Some(1.0), Some(6.0)]);
        assert_eq!(ends(20, 0.5), [Some(6.0), Some(15.0)]);
        assert_eq!(ends(100, 0.5), [Some(40.0), Some(61.0)]);
        assert_eq!(ends(1_000_000, 0.5), [Some(499_020.0), Some(500_981.0)]);
        assert_eq!(ends(71, 0.95)[1], None);
        assert_eq!(ends(72, 0.95)[1], Some(72.0));
        assert_eq!(ends(100, 0.95), [Some(90.0), Some(100.0)]);
        assert_eq!(ends(9, 1.0), [Some(9.0), None]);
        assert_eq!(Sequence::new(Vec::new()).estimate(0.5), None);
    }
}
