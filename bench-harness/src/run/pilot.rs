//! How many samples a row gets. It reads no clock.
//!
//! A count that depended on the reported samples would bias them: a row that stops once its median has crossed a
//! second reports a median just above a second. So handshakes that are not recorded decide it.

use std::time::Duration;

use bench_results::Effort;

/// A row that is short of time still gets this many samples.
const FEWEST_SAMPLES: u64 = 3;

/// The handshakes of a row that only serve to fix its count.
#[derive(Debug)]
pub(super) struct Pilot {
    effort: Effort,
    handshakes: u64,
    spent: Duration,
    /// Successful handshakes of under a second, and the other successful ones.
    quick: u64,
    slow: u64,
}

impl Pilot {
    pub fn new(effort: Effort) -> Self {
        Self {
            effort,
            handshakes: 0,
            spent: Duration::ZERO,
            quick: 0,
            slow: 0,
        }
    }

    /// Takes the seconds of each handshake in a pass, or `None` for a failure, and the pass's wall time.
    pub fn add(&mut self, pass: impl IntoIterator<Item = Option<f64>>, time: Duration) {
        self.spent += time;
        for seconds in pass {
            self.handshakes += 1;
            match seconds {
                Some(..1.0) => self.quick += 1,
                Some(_) => self.slow += 1,
                None => {}
            }
        }
    }

    /// `None` while the pilot needs more handshakes.
    pub fn count(&self) -> Option<u64> {
        const SHARE_OF_TIME: f64 = 0.05;
        const MOST_S: f64 = 5.0;
        const ENOUGH_FOR_A_MEDIAN: u64 = 5;
        let effort = self.effort;
        let spent_s = self.spent.as_secs_f64();
        let mut count = effort.samples;
        if let Some(slow_samples) = effort.slow_samples {
            if self.handshakes < ENOUGH_FOR_A_MEDIAN && spent_s < MOST_S {
                return None;
            } else if self.slow > self.quick {
                count = slow_samples;
            }
        }
        if let Some(time_s) = effort.time_s {
            if spent_s < (SHARE_OF_TIME * time_s).min(MOST_S) && self.handshakes < count {
                return None;
            }
            let affordable = time_s / spent_s * self.handshakes as f64;
            count = count.min((affordable as u64).max(FEWEST_SAMPLES));
        }
        Some(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The count and the pilot's length, if each handshake takes `seconds`.
    fn decide(slow_samples: Option<u64>, time_s: Option<f64>, seconds: f64) -> (u64, u64) {
        let mut pilot = Pilot::new(Effort {
            samples: 100,
            slow_samples,
            time_s,
            ..Effort::default()
        });
        loop {
            match pilot.count() {
                Some(count) => return (count, pilot.handshakes),
                None => pilot.add([Some(seconds)], Duration::from_secs_f64(seconds)),
            }
        }
    }

    #[test]
    fn slow_rows_and_rows_short_of_time_get_fewer() {
        assert_eq!(decide(None, None, 9.0), (100, 0));
        assert_eq!(decide(Some(6), None, 0.99), (100, 5));
        assert_eq!(decide(Some(6), None, 1.0), (6, 5));
        assert_eq!(decide(Some(6), None, 9.0), (6, 1));
        assert_eq!(decide(None, Some(2.0), 0.25), (8, 1));
        assert_eq!(decide(None, Some(2.0), 9.0), (3, 1));
        assert_eq!(decide(None, Some(20.0), 0.25), (80, 4));
        assert_eq!(decide(None, Some(900.0), 0.001), (100, 100));
    }
}
