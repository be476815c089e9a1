//! What else this machine is doing.

use std::collections::HashMap;
use std::fs;
use std::time::{Duration, Instant};

/// Watches for CPU time that goes to other programs, or to other guests of the host.
pub(super) struct Contention {
    since: Instant,
    ticks: Option<Ticks>,
}

impl Contention {
    /// The kernel counts in hundredths of a second, so a shorter period would be noise.
    const PERIOD: Duration = Duration::from_secs(3);

    pub fn new(workers: impl Iterator<Item = u32>) -> Self {
        Self {
            since: Instant::now(),
            ticks: Ticks::read(workers),
        }
    }

    /// The share of the machine that others took, once a period has passed.
    pub fn foreign_share(&mut self, workers: impl Iterator<Item = u32>) -> Option<f64> {
        if self.since.elapsed() < Self::PERIOD {
            return None;
        }
        self.since = Instant::now();
        let before = std::mem::replace(&mut self.ticks, Ticks::read(workers))?;
        self.ticks.as_ref()?.foreign_share_since(&before)
    }
}

struct Ticks {
    all: u64,
    busy: u64,
    ours: HashMap<u32, u64>,
}

impl Ticks {
    fn read(workers: impl Iterator<Item = u32>) -> Option<Self> {
        let numbers = |text: &str| -> Vec<u64> {
            let words = text.split_whitespace();
            words.map(|word| word.parse().unwrap_or(0)).collect()
        };
        let machine = numbers(fs::read_to_string("/proc/stat").ok()?.lines().next()?);
        let all = machine.get(1..9)?;
        let [user, nice, system, .., stolen] = all else {
            return None;
        };
        let of_process = |id: u32| {
            // After the name come 11 fields, then the user and the system time, and those of ended children.
            let status = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
            let fields = numbers(status.rsplit_once(')')?.1);
            Some((id, fields.get(11..15)?.iter().sum()))
        };
        let ours = workers.chain([std::process::id()]);
        Some(Self {
            all: all.iter().sum(),
            busy: user + nice + system + stolen,
            ours: ours.filter_map(of_process).collect(),
        })
    }

    /// `None` if a worker has ended, and taken its count along.
    fn foreign_share_since(&self, before: &Self) -> Option<f64> {
        if !before.ours.keys().all(|id| self.ours.contains_key(id)) {
            return None;
        }
        let [now, then] = [self, before].map(|ticks| ticks.ours.values().sum::<u64>());
        let ours = now.checked_sub(then)?;
        let foreign = self.busy.checked_sub(before.busy)?.saturating_sub(ours);
        Some(foreign as f64 / self.all.checked_sub(before.all)?.max(1) as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_work_of_others_is_contention() {
        let before = Ticks {
            all: 1000,
            busy: 500,
            ours: [(1, 10), (2, 90)].into(),
        };
        let after = |ours: &[(u32, u64)]| Ticks {
            all: 1600,
            busy: 950,
            ours: ours.iter().copied().collect(),
        };
        assert_eq!(
            after(&[(1, 10), (2, 290), (3, 100)]).foreign_share_since(&before),
            Some(0.25)
        );
        assert_eq!(
            after(&[(1, 10), (2, 540)]).foreign_share_since(&before),
            Some(0.0)
        );
        assert_eq!(
            after(&[(1, 10), (3, 100)]).foreign_share_since(&before),
            None
        );
    }
}
