//! Lending an idle core to one action.

use std::thread;
use std::time::{Duration, Instant};

use nike_runtime::executor;

use crate::ffi::{Claim, Helper};

/// The time that other threads may get out of the helper's yields before its core counts as busy. It is above a
/// stray wake-up, and about one of the scheduler's time slices.
const BUSY_AFTER: Duration = Duration::from_millis(3);
/// A yield that is shorter than this found no other thread to run.
const LONGEST_IDLE_YIELD: Duration = Duration::from_micros(200);

/// A helper for one call, if a core is idle and somebody waits for the result.
pub(super) fn borrow() -> Option<Claim> {
    if !executor::is_awaited() || executor::idle_cores() == 0 {
        return None;
    }
    let (helper, claim) = Helper::new()?;
    executor::lend_idle_core(move || {
        let mut given_away = Duration::ZERO;
        helper.run(|| {
            // The executor knows only this process. Yielding finds out about the rest of the machine.
            let before = Instant::now();
            thread::yield_now();
            given_away += Some(before.elapsed())
                .filter(|&time| time > LONGEST_IDLE_YIELD)
                .unwrap_or_default();
            given_away > BUSY_AFTER || executor::work_is_waiting()
        });
    })
    .then_some(claim)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refill_borrows_no_core() {
        assert!(executor::as_refill(borrow).is_none());
    }
}
