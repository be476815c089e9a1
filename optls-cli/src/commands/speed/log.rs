//! The time and the operation counts of each run, and their medians.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use anyhow::Result;
use bench_results::speed::{Counts, OperationRecord, TimeRecord};
use csidh_nike::{Backend, lab};
use optls_stats::median;

const RUNS: RangeInclusive<usize> = 5..=51;
const TIME_PER_SET: Duration = Duration::from_secs(4);

pub struct Settings {
    pub backend: Option<Backend>,
    pub runs: Option<NonZeroUsize>,
    pub batches: bool,
}

#[derive(Default)]
pub struct Log(Vec<Series>);

/// The runs of one operation.
struct Series {
    operation: &'static str,
    keys: usize,
    seconds: Vec<f64>,
    counts: Vec<lab::Counts>,
}

impl Settings {
    /// Repeats a turn in which each operation runs once, so that drift hits all alike. Also returns how often.
    pub fn take_turns(&self, mut turn: impl FnMut(&mut Log) -> Result<()>) -> Result<(Log, usize)> {
        let mut log = Log::default();
        let mut done = 0;
        let start = Instant::now();
        loop {
            turn(&mut log)?;
            done += 1;
            let out_of_time = RUNS.contains(&done) && start.elapsed() >= TIME_PER_SET;
            let enough = out_of_time || done == *RUNS.end();
            if self.runs.map_or(enough, |runs| done == runs.get()) {
                return Ok((log, done));
            }
        }
    }
}

impl Log {
    pub fn time<T, E>(
        &mut self,
        operation: &'static str,
        keys: usize,
        run: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        lab::take_counts();
        let start = Instant::now();
        let result = run()?;
        let seconds = start.elapsed().as_secs_f64();

        let same = |series: &&mut Series| (series.operation, series.keys) == (operation, keys);
        let series = match self.0.iter_mut().find(same) {
            Some(series) => series,
            None => self.0.push_mut(Series {
                operation,
                keys,
                seconds: Vec::new(),
                counts: Vec::new(),
            }),
        };
        series.seconds.push(seconds);
        series.counts.push(lab::take_counts());
        Ok(result)
    }

    pub fn summarise(&self) -> Vec<OperationRecord> {
        self.0.iter().map(Series::summarise).collect()
    }

    /// Without the counts, which would lack a borrowed core's work.
    pub fn summarise_times(&self) -> Vec<TimeRecord> {
        let times = |record: OperationRecord| TimeRecord {
            operation: record.operation,
            median_s: record.median_s,
            runs_s: record.runs_s,
        };
        self.summarise().into_iter().map(times).collect()
    }
}

impl Series {
    fn summarise(&self) -> OperationRecord {
        let of = |field: fn(&lab::Counts) -> f64| {
            median(self.counts.iter().map(field)).unwrap_or_default()
        };
        OperationRecord {
            operation: self.operation.into(),
            keys: self.keys,
            median_s: median(self.seconds.iter().copied()).unwrap_or_default(),
            runs_s: self.seconds.clone(),
            // Only the CSIDH library counts.
            counts: (of(|run| run.multiplications as f64) > 0.0).then(|| Counts {
                multiplications: of(|run| run.multiplications as f64),
                squarings: of(|run| run.squarings as f64),
                dots: of(|run| run.dots as f64),
                dot_terms: of(|run| run.dot_terms as f64),
                additions: of(|run| run.additions as f64),
                gcds: of(|run| run.gcds as f64),
                lanes_used: of(|run| {
                    let products = run.multiplications + run.squarings + run.dot_terms;
                    products as f64 / run.lane_slots.max(1) as f64
                }),
            }),
        }
    }
}
