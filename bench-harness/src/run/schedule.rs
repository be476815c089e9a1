//! Which row runs next, and for how long the run goes on. It reads no clock.

use std::time::Duration;

/// Spreads each row's passes evenly over the whole run, so that drift hits all rows alike.
///
/// A pass is one handshake on each of the row's pairs.
#[derive(Debug)]
pub(super) struct Schedule(Vec<Lane>);

/// What one row has to do.
#[derive(Debug)]
pub(super) struct Lane {
    samples_left: u64,
    pairs: u64,
    passes_done: u64,
    /// The wall time of those passes, and a guess at one pass's for the time before the first.
    spent: Duration,
    guess: Duration,
}

impl Lane {
    pub fn new(samples: u64, pairs: u64, guess: Duration) -> Self {
        Self {
            samples_left: samples,
            pairs,
            passes_done: 0,
            spent: Duration::ZERO,
            guess,
        }
    }

    fn passes_left(&self) -> u64 {
        self.samples_left.div_ceil(self.pairs)
    }

    /// When the next pass is due, from 0 at the run's start to 1 at its end.
    ///
    /// The run is cut into a stretch for each pass, and `phase` is the row's place within one. Every other
    /// stretch is mirrored, so that no row is always the early one.
    fn due(&self, phase: f64) -> f64 {
        let is_mirrored = self.passes_done % 2 == 1;
        let phase = if is_mirrored { 1.0 - phase } else { phase };
        (self.passes_done as f64 + phase) / (self.passes_done + self.passes_left()) as f64
    }
}

impl Schedule {
    pub fn new(lanes: Vec<Lane>) -> Self {
        Self(lanes)
    }

    /// The index of a row, and the number of handshakes to make at once.
    pub fn next(&self) -> Option<(usize, usize)> {
        // Multiples of the golden ratio are spread evenly, among neighbouring rows too.
        let phase = |index: usize| (0.5 + index as f64 * std::f64::consts::GOLDEN_RATIO).fract();
        let lanes = self.0.iter().enumerate();
        let (index, lane) = lanes
            .filter(|(_, lane)| lane.samples_left > 0)
            .min_by(|a, b| a.1.due(phase(a.0)).total_cmp(&b.1.due(phase(b.0))))?;
        Some((index, lane.samples_left.min(lane.pairs) as usize))
    }

    pub fn count_pass(&mut self, index: usize, time: Duration) {
        let lane = &mut self.0[index];
        lane.samples_left = lane.samples_left.saturating_sub(lane.pairs);
        lane.passes_done += 1;
        lane.spent += time;
    }

    /// The row of each pass, in order.
    pub fn into_order(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let (index, _) = self.next()?;
            self.count_pass(index, Duration::ZERO);
            Some(index)
        })
    }

    pub fn time_left(&self) -> Duration {
        let of_lane = |lane: &Lane| {
            let each = lane.spent.checked_div(lane.passes_done as u32);
            each.unwrap_or(lane.guess) * lane.passes_left() as u32
        };
        self.0.iter().map(of_lane).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The times at which each row's samples begin, as shares of the run. A row has samples, pairs and seconds.
    fn starts(rows: &[(u64, u64, f64)]) -> Vec<Vec<f64>> {
        let time = |index: usize| Duration::from_secs_f64(rows[index].2);
        let lane = |index: usize| Lane::new(rows[index].0, rows[index].1, time(index));
        let mut schedule = Schedule::new((0..rows.len()).map(lane).collect());
        let whole = schedule.time_left();
        let mut now = Duration::ZERO;
        let mut starts = vec![Vec::new(); rows.len()];
        while let Some((index, size)) = schedule.next() {
            starts[index].extend(vec![now.div_duration_f64(whole); size]);
            now += time(index);
            schedule.count_pass(index, time(index));
            assert_eq!(now + schedule.time_left(), whole);
        }
        starts
    }

    #[test]
    fn every_row_is_spread_over_the_whole_run() {
        let rows = [[(6, 1, 3.0); 8], [(100, 1, 0.3); 8], [(100, 25, 0.6); 8]].concat();
        for (starts, (samples, ..)) in starts(&rows).iter().zip(rows) {
            assert_eq!(starts.len() as u64, samples);
            let mean = starts.iter().sum::<f64>() / samples as f64;
            assert!((0.47..0.53).contains(&mean), "{starts:?}");
            assert!(
                starts[0] < 0.27 && starts[starts.len() - 1] > 0.73,
                "{starts:?}"
            );
        }
    }

    #[test]
    fn pairs_make_no_more_samples_than_asked() {
        let starts = starts(&[(7, 3, 0.1), (0, 1, 0.1), (2, 5, 0.1)]);
        assert_eq!(Vec::from_iter(starts.iter().map(Vec::len)), [7, 0, 2]);
    }
}
