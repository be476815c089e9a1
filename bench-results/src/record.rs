//! `run.json`: where and how a run was made.

use std::collections::BTreeMap;
use std::fmt;
use std::net::IpAddr;

use itertools::Itertools;
use netsetup::{Calibration, Link};
use serde::{Deserialize, Serialize};

use crate::{Models, Presentation, Row, Shard};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub format_version: u64,
    /// Tells this run from every other, even in a copy of its folder.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// In the form of RFC 3339.
    pub started: String,
    /// `None` until every row has its samples.
    pub finished: Option<String>,
    /// When the rows were given other counts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extended: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The runs that were merged into this one. The machine and the cores below are then the first one's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
    #[serde(flatten)]
    pub machine: Machine,
    /// The client's machine.
    #[serde(rename = "machine", default, skip_serializing_if = "String::is_empty")]
    pub host_name: String,
    #[serde(flatten)]
    pub placement: Placement,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<RemoteServer>,
    pub links: Vec<MeasuredLink>,
    pub warnings: Vec<String>,
    #[serde(rename = "settings")]
    pub rows: Vec<Row>,
    /// The rows that measure capacity.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub loads: Vec<Row>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub outside: BTreeMap<String, Commands>,
    #[serde(default, skip_serializing_if = "Models::is_empty")]
    pub models: Models,
    /// Whether the folder keeps the frames and the key log of every sample.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pcap: bool,
    /// What the plan chose about the reports.
    #[serde(default)]
    pub report: Presentation,
}

/// What a merged run keeps of each run in it. The fields are as in [`Record`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    pub id: String,
    /// The same for the shards of one plan.
    pub rows_digest: String,
    pub shard: Option<Shard>,
    pub started: String,
    #[serde(rename = "machine")]
    pub host_name: String,
    #[serde(flatten)]
    pub machine: Machine,
    #[serde(flatten)]
    pub placement: Placement,
    pub server: Option<RemoteServer>,
}

/// The other machine of a run over the real path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RemoteServer {
    #[serde(flatten)]
    pub remote: Remote,
    #[serde(rename = "machine")]
    pub host_name: String,
    #[serde(flatten)]
    pub machine: Machine,
    /// Before the first sample and after the last, and again each time that the run was resumed.
    pub path: Vec<MeasuredPath>,
}

/// How to start the server's side of a run on another machine. Only the run's orders go through ssh.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remote {
    /// As ssh takes it.
    pub destination: String,
    /// The program `ssh`, and any options.
    pub ssh: Vec<String>,
    /// The shell command that starts a worker there.
    pub worker: String,
    /// Where handshakes go, while the server listens on all its addresses. The default is where ssh came in.
    pub address: Option<IpAddr>,
    /// For the first pair, and further pairs take the next ones. The default is any free port.
    pub port: Option<u16>,
}

/// A real path, as TCP found it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct MeasuredPath {
    /// The median.
    pub round_trip_s: f64,
    /// Of payload, without headers. Down is from the server.
    pub up_bit_s: f64,
    pub down_bit_s: f64,
}

/// The numbers of the cores that each side may use. A run that names none shared them all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub client_cores: Vec<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub server_cores: Vec<usize>,
}

/// What must stay the same for samples to belong together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub product_version: String,
    pub cpu: String,
    pub cores: usize,
    /// The back end by parameter set, for cases that name none.
    pub backends: BTreeMap<String, String>,
    pub kernel: String,
    /// `None` over the real path.
    pub emulator: Option<netsetup::Emulator>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MeasuredLink {
    pub link: Link,
    /// One for each pair, and again each time that the run was resumed.
    pub measured: Vec<Calibration>,
    /// Packets lost for lack of queue space. `None` if they could not be counted.
    pub queue_drops: Option<u64>,
}

/// An `[outside.NAME]` of a plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Commands {
    /// Run once, before the others.
    #[serde(default)]
    pub setup: Vec<String>,
    pub server: String,
    /// Makes one connection, and ends.
    pub client: String,
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.cores == 1 { "" } else { "s" };
        write!(f, "version {} on {}", self.product_version, self.cpu)?;
        write!(f, " ({} core{plural}", self.cores)?;
        for backend in self.backends.values().unique() {
            write!(f, ", {backend} back end")?;
        }
        write!(f, "), {}", self.kernel)?;
        (self.emulator).map_or(Ok(()), |emulator| write!(f, ", {emulator} emulator"))
    }
}

impl fmt::Display for MeasuredPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [up, down] = [self.up_bit_s, self.down_bit_s].map(|bit_s| bit_s / 1e6);
        let milliseconds = self.round_trip_s * 1e3;
        write!(
            f,
            "{milliseconds:.2} ms, {up:.3} Mbit/s up and {down:.3} Mbit/s down"
        )
    }
}
