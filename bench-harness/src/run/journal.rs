//! What a run writes down, and what it warns of.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use bench_results::{Folder, Record, Route, Row, Sample, Timeline};

use super::attempt::{Attempt, unix_s};
use super::contention::Contention;
use super::rig::Rig;
use super::{Event, Observer, remote};
use crate::Error;

/// A row's timeline is that of the median among this many of its first samples.
const TIMELINE_CANDIDATES: usize = 31;

pub(super) struct Journal<'a> {
    pub folder: Folder,
    pub record: Record,
    pub observer: Observer<'a>,
    /// Where the samples are made. A resumed run may be on a twin of its first machine.
    pub host_name: String,
    /// For each row.
    timelines: Vec<Vec<Timeline>>,
    contention: Contention,
    /// When the counts of disturbed samples were last saved.
    saved: Option<Instant>,
    /// What has been warned of.
    topics: HashSet<String>,
}

impl<'a> Journal<'a> {
    pub fn new(
        folder: Folder,
        record: Record,
        host_name: String,
        earlier: &[Timeline],
        observer: Observer<'a>,
    ) -> Self {
        let of_row = |row: &Row| {
            let key = row.key();
            Vec::from_iter(earlier.iter().find(|timeline| timeline.key == key).cloned())
        };
        Self {
            timelines: record.rows.iter().map(of_row).collect(),
            folder,
            record,
            observer,
            host_name,
            contention: Contention::new(std::iter::empty()),
            saved: None,
            topics: HashSet::new(),
        }
    }

    pub fn save_record(&self) -> Result<(), Error> {
        Ok(self.folder.save_record(&self.record)?)
    }

    pub fn save(&mut self, index: usize, attempt: Attempt) -> Result<(), Error> {
        let key = self.record.rows[index].key();
        let sample = Sample {
            started_unix_s: Some(unix_s(attempt.started)),
            machine: self.host_name.clone(),
            outcome: attempt.outcome,
        };
        if let (Some(trace), true) = (&attempt.trace, self.record.pcap) {
            self.folder
                .append_capture(&attempt.key_log, &|file| trace.append_pcap(file))?;
        }
        self.folder.append(&key, &sample)?;
        if let Err(cause) = sample.outcome {
            let warning = format!("a handshake of {key} failed: {cause}");
            self.warn(&format!("failure {index}"), &warning)?;
        }
        let candidates = &mut self.timelines[index];
        if let Some(timeline) = attempt.timeline
            && candidates.len() < TIMELINE_CANDIDATES
        {
            candidates.push(timeline);
            if candidates.len() == 1 {
                self.save_timelines()?;
            }
        }
        Ok(())
    }

    pub fn save_timelines(&mut self) -> Result<(), Error> {
        let medians = self.timelines.iter_mut().filter_map(|candidates| {
            candidates.sort_by(|a, b| a.sfin_recv_s.total_cmp(&b.sfin_recv_s));
            candidates.get(candidates.len() / 2).cloned()
        });
        Ok(self.folder.save_timelines(medians.collect())?)
    }

    /// Whether the handshakes of a pass kept more than half of a side's cores busy.
    ///
    /// Cores that share caches or a physical core then slow each other down, though no thread waits.
    pub fn is_crowded(&self, attempts: &[Attempt]) -> bool {
        let busy = |side: usize| attempts.iter().map(|it| it.busy_cores[side]).sum::<f64>();
        let is_crowded = |busy: f64, cores: usize| busy > cores as f64 / 2.0;
        let record = &self.record;
        let client = &record.placement.client_cores;
        let server = &record.placement.server_cores;
        // A machine's count heeds the quota of its container.
        let cores = record.machine.cores;
        match &record.server {
            Some(remote) => {
                is_crowded(busy(0), client.len().min(cores))
                    || is_crowded(busy(1), server.len().min(remote.machine.cores))
            }
            None => {
                is_crowded(busy(0) + busy(1), cores)
                    || is_crowded(busy(0), client.len())
                    || is_crowded(busy(1), server.len())
            }
        }
    }

    /// Counts one more of a row's samples as disturbed.
    pub fn count_disturbed(&mut self, index: usize) -> Result<(), Error> {
        /// Often enough that a run which is stopped keeps its marks.
        const SAVING_PERIOD: Duration = Duration::from_secs(1);
        let row = &mut self.record.rows[index];
        *row.disturbed_samples.get_or_insert(0) += 1;
        if row.is_disturbed(row.planned_samples.unwrap_or(0)) {
            let warning = format!(
                "CPU contention: the {} pairs of {row} hold each other up, so its times are too high; use fewer",
                row.effort.pairs
            );
            self.warn(&format!("crowding {index}"), &warning)?;
        }
        if self
            .saved
            .is_none_or(|saved| saved.elapsed() > SAVING_PERIOD)
        {
            self.saved = Some(Instant::now());
            self.save_record()?;
        }
        Ok(())
    }

    /// Forgets what has run until now. `workers` are the ids of the run's processes.
    pub fn restart_contention(&mut self, workers: impl Iterator<Item = u32>) {
        self.contention = Contention::new(workers);
    }

    pub fn check_contention(&mut self, workers: impl Iterator<Item = u32>) -> Result<(), Error> {
        const TOLERATED_SHARE: f64 = 0.15;
        match self.contention.foreign_share(workers) {
            Some(share @ TOLERATED_SHARE..) => {
                let warning = format!(
                    "CPU contention: other programs or virtual machines took {:.0}% of the CPU, so times are too high",
                    share * 100.0
                );
                self.warn("contention", &warning)
            }
            _ => Ok(()),
        }
    }

    pub fn check_queues(&mut self, rig: &Rig<'_>) -> Result<(), Error> {
        for index in 0..self.record.links.len() {
            let link = self.record.links[index].link;
            let testbeds = Vec::from_iter(rig.testbeds(Route::Emulated(link)));
            if testbeds.is_empty() {
                continue;
            }
            let drops = testbeds.iter().map(|testbed| testbed.overflows());
            let drops = drops.sum::<Result<Option<u64>, _>>()?;
            let total = &mut self.record.links[index].queue_drops;
            *total = drops.map(|drops| drops.saturating_add(total.unwrap_or(0)));
            // Whoever chooses a queue's size means it to overflow.
            if let (Some(drops @ 1..), None) = (drops, link.queue()) {
                let warning = format!("the queue of {link} overflowed, and lost {drops} packets");
                self.warn(&link.to_string(), &warning)?;
            }
        }
        Ok(())
    }

    /// Measures the real path again, and warns if its round trip has moved by a tenth and by a millisecond.
    pub fn check_path(&mut self) -> Result<(), Error> {
        let Some(server) = &mut self.record.server else {
            return Ok(());
        };
        let before_s = server.path.last().map(|path| path.round_trip_s);
        let after = remote::measure_path(&server.remote)?;
        server.path.push(after);
        match before_s {
            Some(before_s)
                if (after.round_trip_s - before_s).abs() > (0.1 * before_s).max(1e-3) =>
            {
                let [before, after] = [before_s, after.round_trip_s].map(|seconds| seconds * 1e3);
                let warning = format!(
                    "the real path's round trip went from {before:.1} ms to {after:.1} ms during the run"
                );
                self.warn("path", &warning)
            }
            _ => Ok(()),
        }
    }

    /// Warns once about each topic.
    pub fn warn(&mut self, topic: &str, warning: &str) -> Result<(), Error> {
        if !self.topics.insert(topic.into()) {
            return Ok(());
        }
        let warning = optls_files::escaped(warning);
        (self.observer)(Event::Warning(&warning));
        if !self.record.warnings.contains(&warning) {
            self.record.warnings.push(warning);
        }
        self.save_record()
    }
}
