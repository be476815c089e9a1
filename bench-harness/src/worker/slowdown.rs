//! A client on a slower CPU.
//!
//! A read or a write sets off all work, and only the next one shows that it is done. So it is enough to hold each of
//! them back until the slow CPU would have got there. Work that overlaps a wait for the link still does.

use std::thread;
use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};

pub(super) struct Slowdown {
    factor: f64,
    /// Until when work has been accounted for.
    counted: Instant,
    counted_cpu: Duration,
    /// When the slow CPU was done with that work.
    free: Instant,
}

impl Slowdown {
    pub fn new(factor: f64) -> Self {
        let now = Instant::now();
        Self {
            factor,
            counted: now,
            counted_cpu: ProcessTime::now().as_duration(),
            free: now,
        }
    }

    /// Waits until the slow CPU has done what all threads have done so far.
    pub fn catch_up(&mut self) {
        let own = ThreadTime::now();
        let due = self.count(Instant::now(), ProcessTime::now().as_duration());
        thread::sleep(due.saturating_duration_since(Instant::now()));
        // Waiting is no work of the client's.
        self.counted_cpu += own.elapsed();
    }

    /// When the slow CPU is done, if the process has used `cpu` by `now`.
    fn count(&mut self, now: Instant, cpu: Duration) -> Instant {
        // Threads that ran side by side would do so on the slow CPU too.
        let work = cpu.saturating_sub(self.counted_cpu).min(now - self.counted);
        self.counted = now;
        self.counted_cpu = cpu;
        self.free = now.max(self.free + work.mul_f64(self.factor));
        self.free
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_stretched_and_waiting_is_not() {
        let mut slowdown = Slowdown::new(10.0);
        let start = slowdown.counted;
        let start_cpu = slowdown.counted_cpu;
        let ms = Duration::from_millis;
        for (what, now, cpu, due) in [
            ("2 ms of work", 2, 2, 20),
            ("3 ms of work within a wait of 80 ms", 100, 5, 100),
            ("a thread that is at work when data arrives", 120, 25, 300),
            ("the rest of its work, done during that stall", 300, 30, 350),
            ("a wait", 400, 30, 400),
            ("two threads side by side", 405, 40, 450),
        ] {
            let found = slowdown.count(start + ms(now), start_cpu + ms(cpu));
            assert_eq!(found - start, ms(due), "{what}");
        }
    }
}
