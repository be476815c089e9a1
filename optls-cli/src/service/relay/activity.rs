//! Telling silent connections from busy ones.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tokio::time::{Instant, sleep};

/// When a connection last moved a byte.
pub struct Activity {
    start: Instant,
    micros: AtomicU64,
}

impl Activity {
    pub fn new() -> Self {
        Self {
            start: Instant::now(),
            micros: AtomicU64::new(0),
        }
    }

    fn last(&self) -> Instant {
        self.start + Duration::from_micros(self.micros.load(Relaxed))
    }

    pub fn touch(&self) {
        (self.micros).store(self.start.elapsed().as_micros() as u64, Relaxed);
    }

    pub async fn silence(&self, length: Duration) {
        while let Some(rest) = length.checked_sub(self.last().elapsed()) {
            sleep(rest).await;
        }
    }
}
