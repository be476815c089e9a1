//! A limit on the rate of warnings that any stranger can cause.

use std::fmt::Arguments;
use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_secs(10);
const WARNINGS_PER_PERIOD: u32 = 20;

/// Lets 20 warnings through in 10 seconds.
#[derive(Default)]
pub struct Throttle {
    period_end: Option<Instant>,
    logged: u32,
    left_out: u64,
}

impl Throttle {
    /// Logs a warning, or beyond the limit a debug event. The next warning counts those.
    pub(super) fn warn(&mut self, message: Arguments<'_>) {
        match self.admit(Instant::now()) {
            Some(0) => tracing::warn!("{message}"),
            Some(count) => tracing::warn!("{message} ({count} earlier ones were not logged)"),
            None => tracing::debug!("{message}"),
        }
    }

    /// `None` beyond the limit. Otherwise, how many were left out since the last one that was admitted.
    pub fn admit(&mut self, now: Instant) -> Option<u64> {
        if self.period_end.is_none_or(|end| now >= end) {
            self.period_end = Some(now + PERIOD);
            self.logged = 0;
        }
        if self.logged == WARNINGS_PER_PERIOD {
            self.left_out += 1;
            return None;
        }
        self.logged += 1;
        Some(std::mem::take(&mut self.left_out))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_cut_off_and_counted() {
        let mut throttle = Throttle::default();
        let start = Instant::now();
        let admitted = (0..1000).filter_map(|_| throttle.admit(start));
        assert_eq!(admitted.collect::<Vec<_>>(), [0; 20]);
        assert_eq!(throttle.admit(start + PERIOD), Some(980));
        assert_eq!(throttle.admit(start + PERIOD), Some(0));
    }
}
