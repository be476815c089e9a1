//! `capacity.jsonl`: a line of JSON for each load that was offered to a server.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Case, Error, Label, Mistake, Route, input};

const MAX_FILE_LEN: usize = 512 << 20;

/// Clients that arrived at random, at one mean rate, whether or not earlier ones had been served.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoadLevel {
    pub format_version: u64,
    pub case: Label<Case>,
    pub link: Label<Route>,
    pub machine: String,
    pub started_unix_s: f64,
    pub offered_per_s: f64,
    /// For how long clients arrived.
    pub duration_s: f64,
    /// When each client was due, ascending from the level's start.
    pub arrivals_s: Vec<f64>,
    /// From when each client was due until it had the reply. `None` if it failed.
    pub latencies_s: Vec<Option<f64>>,
    pub first_error: Option<String>,
    /// The CPU time of all of a side's threads, during the level. The server's includes replacing its used keys.
    pub client_cpu_s: f64,
    pub server_cpu_s: f64,
}

impl LoadLevel {
    /// Replies a second, in a period of the level's length that begins after the quickest latency.
    ///
    /// A backlog that is worked off after the arrivals have ended does not count.
    pub fn completed_per_s(&self) -> f64 {
        let quickest_s = self.latencies_s.iter().flatten().copied().reduce(f64::min);
        let period_end_s = self.duration_s + quickest_s.unwrap_or_default();
        let in_time = self.ends_s().filter(|&end_s| end_s <= period_end_s);
        in_time.count() as f64 / self.duration_s
    }

    /// When the clients that were served had their replies.
    pub fn ends_s(&self) -> impl Iterator<Item = f64> {
        let clients = self.arrivals_s.iter().zip(&self.latencies_s);
        clients.filter_map(|(arrival_s, latency_s)| Some(arrival_s + (*latency_s)?))
    }

    /// In the order of arrival, with infinity for each failure.
    pub fn latencies(&self) -> optls_stats::Sequence {
        let seconds = self.latencies_s.iter();
        optls_stats::Sequence::new(seconds.map(|it| it.unwrap_or(f64::INFINITY)).collect())
    }

    pub fn served(&self) -> usize {
        self.latencies_s.iter().flatten().count()
    }

    pub fn failures(&self) -> usize {
        self.latencies_s.len() - self.served()
    }

    fn parse(line: &str) -> Result<Self, Mistake> {
        let level: Self = input::json(line)?;
        let are_times = (level.arrivals_s.iter())
            .chain(level.latencies_s.iter().flatten())
            .chain([&level.client_cpu_s, &level.server_cpu_s])
            .all(|seconds| (0.0..=1e7).contains(seconds));
        let is_possible = are_times
            && level.arrivals_s.len() == level.latencies_s.len()
            && (1e-3..=1e7).contains(&level.duration_s)
            && (1e-3..=1e7).contains(&level.offered_per_s);
        (is_possible.then_some(level)).ok_or(Mistake::ImpossibleLoadLevel)
    }
}

/// No levels if there is no such file. A last line that a full disk has cut off is left out.
pub(crate) fn read(path: &Path) -> Result<Vec<LoadLevel>, Error> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let bytes = input::read(path, MAX_FILE_LEN)?;
    let text = input::text(&bytes).map_err(Error::content(path))?;
    let lines = (1..).zip(text.split_inclusive('\n'));
    lines
        .filter(|(_, line)| !line.trim().is_empty() && line.ends_with(['\n', '}']))
        .map(|(number, line)| LoadLevel::parse(line).map_err(|mistake| mistake.on_line(number)))
        .collect::<Result<_, _>>()
        .map_err(Error::content(path))
}
