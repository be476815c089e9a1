//! A run at work.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use bench_results::{Folder, LoadLevel, Metric, Record, Results, Row, Shard};
use itertools::{Itertools, izip};

use super::attempt::Attempt;
use super::journal::Journal;
use super::pilot::Pilot;
use super::rig::Rig;
use super::schedule::{Lane, Schedule};
use super::{Event, Launcher, Observer, Run, capacity, opening, stream, timeline};
use crate::{Error, Plan};

pub(super) struct Session<'a> {
    journal: Journal<'a>,
    rig: Rig<'a>,
    /// For each row, the samples in the folder.
    done: Vec<u64>,
    /// For each row whose pairs take turns, how long a handshake of its last pass needed the CPU.
    turns: Vec<Option<Duration>>,
    /// The rows under load that are left to this shard, and the levels in the folder.
    loads: Vec<Row>,
    levels: Vec<LoadLevel>,
}

impl<'a> Session<'a> {
    /// Writes nothing until all is ready. `None` if the run is finished already.
    pub fn open(
        run: Run,
        worker: Launcher<'a>,
        observer: Observer<'a>,
    ) -> Result<Option<Self>, Error> {
        let (mut record, host_name) = opening::record(&run)?;
        let (folder, earlier) = run.earlier.unzip();
        let done = samples_done(&record, earlier.as_ref());
        let before = earlier.as_ref().and_then(|results| results.record.as_ref());
        if before.is_some_and(|before| is_complete(before, &done) && before.rows == record.rows) {
            return Ok(None);
        }
        record.finished = None;
        let unfinished =
            (0..done.len()).filter(|&index| most_samples(&record, index) > done[index]);
        let levels = earlier
            .as_ref()
            .map_or(&[][..], |results| &results.capacity);
        let shard = record.shard.unwrap_or(Shard::WHOLE);
        let loads = record.loads.iter().enumerate();
        let loads = loads.filter(|&(index, row)| {
            shard.share(1, 1, index) == 1 && !capacity::is_done(row, levels)
        });
        let loads = Vec::from_iter(loads.map(|(_, row)| row.clone()));
        let needed = Plan {
            report: Default::default(),
            rows: unfinished
                .map(|index| record.rows[index].clone())
                .chain(loads.clone())
                .collect(),
            outside: record.outside.clone(),
            models: record.models.clone(),
        };
        let rig = Rig::new(&needed, &mut record, run.sandbox.as_ref(), worker, observer)?;
        let folder = match folder.zip(earlier.as_ref()) {
            Some((folder, earlier)) => folder.resume(&record, earlier)?,
            None => Folder::create(&run.path, &record)?,
        };
        let (timelines, levels) = earlier
            .map(|results| (results.timelines, results.capacity))
            .unwrap_or_default();
        Ok(Some(Self {
            journal: Journal::new(folder, record, host_name, &timelines, observer),
            rig,
            turns: vec![None; done.len()],
            done,
            loads,
            levels,
        }))
    }

    pub fn run(mut self) -> Result<(), Error> {
        if cfg!(debug_assertions) {
            let warning = "this is a debug build, and slow; build with --release";
            self.journal.warn("build", warning)?;
        }
        let pass_times: Vec<_> = (0..self.done.len())
            .map(|index| self.rehearse(index))
            .try_collect()?;
        self.journal.save_record()?;
        self.run_passes(&pass_times)?;
        let streamed = self
            .journal
            .record
            .rows
            .iter()
            .filter(|row| stream::suits(row));
        for pairs in Vec::from_iter(streamed.map(|row| row.effort.pairs).unique()) {
            self.run_stream(pairs, &pass_times)?;
        }
        self.journal.save_timelines()?;
        capacity::run(&self.loads, self.levels, &mut self.rig, &mut self.journal)?;
        self.rig.stop();
        self.journal.check_queues(&self.rig)?;
        self.journal.check_path()?;
        self.journal.record.finished = Some(opening::now());
        self.journal.save_record()
    }

    /// The rows whose pairs begin each handshake together.
    fn run_passes(&mut self, pass_times: &[Duration]) -> Result<(), Error> {
        let rows = self.journal.record.rows.clone();
        let in_passes = |row: &Row| (!stream::suits(row)).then_some(row.effort.pairs);
        let mut schedule = schedule(&rows, &self.done, pass_times, in_passes);
        self.journal.restart_contention(self.rig.process_ids());
        while let Some((index, size)) = schedule.next() {
            let row = &rows[index];
            (self.journal.observer)(Event::Progress {
                step: &row.to_string(),
                samples: self.done.iter().sum(),
                time_left: schedule.time_left() + streaming_time(&rows, &self.done, pass_times),
            });
            let (attempts, time) = self.run_pass(index, row, size)?;
            schedule.count_pass(index, time);
            self.done[index] += size as u64;
            let is_crowded = !row.effort.take_turns && self.journal.is_crowded(&attempts);
            for attempt in attempts {
                if size > 1 && (is_crowded || attempt.was_held_up()) {
                    self.journal.count_disturbed(index)?;
                }
                self.journal.save(index, attempt)?;
            }
            self.journal.check_contention(self.rig.process_ids())?;
        }
        Ok(())
    }

    /// The rows with this many `pairs` that do not wait for each other.
    fn run_stream(&mut self, pairs: u64, pass_times: &[Duration]) -> Result<(), Error> {
        let rows = self.journal.record.rows.clone();
        let singly = |row: &Row| (stream::suits(row) && row.effort.pairs == pairs).then_some(1);
        let schedule = schedule(&rows, &self.done, pass_times, singly);
        let mut process_ids: HashSet<_> = self.rig.process_ids().collect();
        self.journal.restart_contention(process_ids.iter().copied());
        stream::run(&mut self.rig, &rows, schedule, pairs as usize, |finished| {
            let index = finished.index;
            if finished.attempt.was_held_up() {
                self.journal.count_disturbed(index)?;
            }
            self.journal.save(index, finished.attempt)?;
            self.done[index] += 1;
            (self.journal.observer)(Event::Progress {
                step: &rows[index].to_string(),
                samples: self.done.iter().sum(),
                time_left: streaming_time(&rows, &self.done, pass_times),
            });
            process_ids.extend(finished.process_ids);
            self.journal.check_contention(process_ids.iter().copied())
        })
    }

    /// Makes the handshakes of a row that are not recorded, and fixes how many will be. Returns the time of a pass.
    fn rehearse(&mut self, index: usize) -> Result<Duration, Error> {
        let row = self.journal.record.rows[index].clone();
        let most = most_samples(&self.journal.record, index);
        let pairs = row.effort.pairs;
        if most <= self.done[index] {
            self.journal.record.rows[index].planned_samples = Some(self.done[index]);
            return Ok(Duration::ZERO);
        }
        (self.journal.observer)(Event::Step(&format!("warming up {row}")));
        let size = most.min(pairs) as usize;
        let start = Instant::now();
        self.rig.warm_up(&row, size)?;
        let mut pass_time = start.elapsed();
        if row.effort.take_turns {
            // A turn is timed alone.
            self.run_pass(index, &row, 1)?;
        }
        let mut pilot = Pilot::new(row.effort);
        let planned = loop {
            let count = pilot
                .count()
                .map(|count| share(&self.journal.record, index, count));
            if let Some(planned) = row.planned_samples.or(count) {
                break planned.max(self.done[index]);
            }
            let attempts;
            (attempts, pass_time) = self.run_pass(index, &row, size)?;
            let outcomes = attempts.into_iter().map(|attempt| attempt.outcome);
            pilot.add(
                outcomes.map(|outcome| outcome.ok()?.get(Metric::ServerFinished)),
                pass_time,
            );
        };
        self.journal.record.rows[index].planned_samples = Some(planned);
        Ok(pass_time)
    }

    fn run_pass(
        &mut self,
        index: usize,
        row: &Row,
        size: usize,
    ) -> Result<(Vec<Attempt>, Duration), Error> {
        let (attempts, time) = self.rig.run_pass(row, size, self.turns[index])?;
        let timelines = attempts
            .iter()
            .filter_map(|attempt| attempt.timeline.as_ref());
        let turns = Vec::from_iter(timelines.filter_map(timeline::turn));
        if row.effort.take_turns && !turns.is_empty() {
            self.turns[index] = Some(turns.iter().sum::<Duration>() / turns.len() as u32);
        }
        Ok((attempts, time))
    }
}

/// The samples that are left of each row for which `pass_size` has one.
fn schedule(
    rows: &[Row],
    done: &[u64],
    pass_times: &[Duration],
    pass_size: impl Fn(&Row) -> Option<u64>,
) -> Schedule {
    let lanes = izip!(rows, done, pass_times).map(|(row, done, &time)| match pass_size(row) {
        Some(size) => Lane::new(row.planned_samples.unwrap_or(0) - done, size, time),
        None => Lane::new(0, 1, time),
    });
    Schedule::new(lanes.collect())
}

/// What the rows on lossy links would still take in passes. They take no longer.
fn streaming_time(rows: &[Row], done: &[u64], pass_times: &[Duration]) -> Duration {
    let streamed = |row: &Row| stream::suits(row).then_some(row.effort.pairs);
    schedule(rows, done, pass_times, streamed).time_left()
}

fn samples_done(record: &Record, earlier: Option<&Results>) -> Vec<u64> {
    // The series of the planned rows come first, in order.
    let of_row = |index: usize| {
        let series = earlier.and_then(|results| results.series.get(index));
        series.map_or(0, |series| series.attempts() as u64)
    };
    (0..record.rows.len()).map(of_row).collect()
}

/// Whether a run was finished, and has lost no sample since.
fn is_complete(record: &Record, done: &[u64]) -> bool {
    let mut rows = record.rows.iter().zip(done);
    record.finished.is_some() && rows.all(|(row, &done)| Some(done) >= row.planned_samples)
}

/// The count of a row, or before that is fixed, what it cannot exceed.
fn most_samples(record: &Record, index: usize) -> u64 {
    let row = &record.rows[index];
    let most = row.effort.samples.max(row.effort.slow_samples.unwrap_or(0));
    row.planned_samples.unwrap_or(share(record, index, most))
}

fn share(record: &Record, index: usize, count: u64) -> u64 {
    let shard = record.shard.unwrap_or(Shard::WHOLE);
    shard.share(count, record.rows[index].effort.pairs, index)
}
