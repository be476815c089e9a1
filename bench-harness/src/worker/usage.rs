//! What a handshake got of the CPU, and how long it had to wait for it.

use std::fs;
use std::time::Duration;

use cpu_time::ProcessTime;

pub(super) struct Usage {
    /// The process's CPU time that is not the handshake's.
    earlier_cpu: Duration,
    earlier_wait: Duration,
}

impl Usage {
    /// The CPU time counts from `cpu_start`, and waiting from now.
    pub fn start(cpu_start: ProcessTime) -> Self {
        let reading = ProcessTime::now();
        let earlier_wait = time_in_run_queues();
        Self {
            earlier_cpu: cpu_start.as_duration() + reading.elapsed(),
            earlier_wait,
        }
    }

    /// The seconds for which the threads ran, and for which they were ready but had no core.
    pub fn finish(self) -> (f64, f64) {
        let cpu = ProcessTime::now()
            .as_duration()
            .saturating_sub(self.earlier_cpu);
        let wait = time_in_run_queues().saturating_sub(self.earlier_wait);
        (cpu.as_secs_f64(), wait.as_secs_f64())
    }
}

/// It includes the time for which a container's quota was used up. Zero if the kernel does not count it.
fn time_in_run_queues() -> Duration {
    let threads = fs::read_dir("/proc/self/task")
        .into_iter()
        .flatten()
        .flatten();
    let of_thread = |thread: fs::DirEntry| {
        let numbers = fs::read_to_string(thread.path().join("schedstat")).ok()?;
        numbers.split(' ').nth(1)?.parse::<u64>().ok()
    };
    Duration::from_nanos(threads.filter_map(of_thread).sum())
}
