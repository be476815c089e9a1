//! The age of something that must expire.

use std::time::{Duration, Instant, SystemTime};

/// A moment on both of the machine's clocks.
///
/// The monotonic clock stops while the machine is suspended, and the wall clock can be set back. Either alone could
/// keep a secret in use for too long.
#[derive(Clone, Copy, Debug)]
pub struct Timestamp {
    monotonic: Instant,
    wall: SystemTime,
}

impl Timestamp {
    /// The present moment.
    pub fn now() -> Self {
        Self {
            monotonic: Instant::now(),
            wall: SystemTime::now(),
        }
    }

    /// The time since then, by the clock that has advanced more.
    pub fn age(&self) -> Duration {
        let wall = self.wall.elapsed().unwrap_or_default();
        self.monotonic.elapsed().max(wall)
    }
}
