//! All the handshakes of a row.

use strum::{EnumCount, VariantArray};

use crate::{Metric, Mistake, RowKey, Sample};

/// The samples of one row, by machine and then in the order in which they started.
#[derive(Debug)]
pub struct Series {
    pub key: RowKey,
    pub failures: usize,
    pub first_error: String,
    /// In the order of their first samples. A name is empty if the file has none.
    pub machines: Vec<String>,
    /// Whether every sample has its time of start.
    pub is_dated: bool,
    attempts: Vec<Attempt>,
    /// In the file's order, and NaN where nothing was measured. Each list ends with its last measured value.
    values: [Vec<f64>; Metric::COUNT],
}

#[derive(Clone, Copy, Debug)]
struct Attempt {
    /// The time of start, or else the sample's number in the file.
    moment: f64,
    /// Into the lists of values.
    index: u32,
    machine: u16,
    has_failed: bool,
}

impl Series {
    pub(crate) fn new(key: RowKey) -> Self {
        Self {
            key,
            failures: 0,
            first_error: String::new(),
            machines: Vec::new(),
            is_dated: true,
            attempts: Vec::new(),
            values: Default::default(),
        }
    }

    /// `number` counts the samples of all rows.
    pub(crate) fn push(&mut self, sample: Sample, number: u64) -> Result<(), Mistake> {
        const MAX_MACHINES: u64 = 2000;
        let index = self.attempts.len();
        let known = self.machines.iter().rposition(|it| *it == sample.machine);
        let machine = known.unwrap_or_else(|| {
            self.machines.push(sample.machine);
            self.machines.len() - 1
        });
        if machine as u64 == MAX_MACHINES {
            return Err(Mistake::TooMany(MAX_MACHINES, "machines in one row"));
        }
        self.is_dated &= sample.started_unix_s.is_some();
        self.attempts.push(Attempt {
            moment: sample.started_unix_s.unwrap_or(number as f64),
            index: index as u32,
            machine: machine as u16,
            has_failed: sample.outcome.is_err(),
        });
        match sample.outcome {
            Ok(measurement) => {
                for (&metric, values) in Metric::VARIANTS.iter().zip(&mut self.values) {
                    if let Some(value) = measurement.get(metric) {
                        values.resize(index, f64::NAN);
                        values.push(value);
                    }
                }
            }
            Err(error) => {
                if self.failures == 0 {
                    self.first_error = error;
                }
                self.failures += 1;
            }
        }
        Ok(())
    }

    pub(crate) fn put_in_order(&mut self) {
        if self.is_dated {
            self.attempts.sort_by(|a, b| {
                a.machine
                    .cmp(&b.machine)
                    .then(a.moment.total_cmp(&b.moment))
            });
        }
    }

    pub fn attempts(&self) -> usize {
        self.attempts.len()
    }

    pub fn successes(&self) -> usize {
        self.attempts.len() - self.failures
    }

    /// The values of the successful handshakes in which it was measured.
    pub fn measured(&self, metric: Metric) -> impl Iterator<Item = f64> {
        let values = self.values[metric as usize].iter().copied();
        values.filter(|value| !value.is_nan())
    }

    /// The values in order, with infinity for each failure. There are none if the successes lack the metric.
    pub fn ranked(&self, metric: Metric) -> Vec<f64> {
        self.ranked_where(metric, |_| true)
    }

    /// As [`Self::ranked`], for one of [`Self::machines`].
    pub fn ranked_on(&self, metric: Metric, machine: usize) -> Vec<f64> {
        self.ranked_where(metric, |attempt| usize::from(attempt.machine) == machine)
    }

    /// When the first and the last sample started, or else their numbers in the file.
    pub fn span(&self) -> Option<[f64; 2]> {
        let moments = self.attempts.iter().map(|attempt| attempt.moment);
        Some([moments.clone().reduce(f64::min)?, moments.reduce(f64::max)?])
    }

    fn ranked_where(&self, metric: Metric, is_wanted: impl Fn(&&Attempt) -> bool) -> Vec<f64> {
        let values = &self.values[metric as usize];
        if values.is_empty() && self.successes() > 0 {
            return Vec::new();
        }
        let value = |attempt: &Attempt| match attempt.has_failed {
            true => Some(f64::INFINITY),
            false => values.get(attempt.index as usize).copied(),
        };
        let ranked = self.attempts.iter().filter(is_wanted).filter_map(value);
        ranked.filter(|value| !value.is_nan()).collect()
    }
}
