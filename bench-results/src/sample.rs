//! One handshake as `samples.csv` holds it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumCount, EnumString, IntoStaticStr, VariantArray};

use crate::row::columns;
use crate::{Models, RowKey};

/// What is measured of a handshake, with the name of its column. Times count from the client's call to `connect`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumCount, EnumString, IntoStaticStr, VariantArray,
)]
pub enum Metric {
    #[strum(serialize = "sfin_recv_s")]
    ServerFinished,
    #[strum(serialize = "cfin_sent_s")]
    ClientFinished,
    #[strum(serialize = "first_byte_s")]
    FirstByte,
    #[strum(serialize = "kex_bytes")]
    KexBytes,
    #[strum(serialize = "auth_bytes")]
    AuthBytes,
    #[strum(serialize = "client_sent_bytes")]
    ClientSentBytes,
    #[strum(serialize = "server_sent_bytes")]
    ServerSentBytes,
    #[strum(serialize = "client_cpu_s")]
    ClientCpu,
    #[strum(serialize = "server_cpu_s")]
    ServerCpu,
    #[strum(serialize = "tcp_connect_s")]
    TcpConnect,
    /// Until the server has verified the client's Finished.
    #[strum(serialize = "server_done_s")]
    ServerDone,
    #[strum(serialize = "last_byte_s")]
    LastByte,
    /// This and the next two count both directions, for the whole connection.
    #[strum(serialize = "wire_bytes")]
    WireBytes,
    #[strum(serialize = "packets")]
    Packets,
    #[strum(serialize = "retransmissions")]
    Retransmissions,
}

serde_as_text!(Metric);

impl Metric {
    pub fn column(self) -> &'static str {
        self.into()
    }

    /// Whether every `samples.csv` has this column.
    pub fn is_basic(self) -> bool {
        self as usize <= Self::ServerCpu as usize
    }

    pub fn is_time(self) -> bool {
        self.column().ends_with("_s")
    }
}

/// The value of each [`Metric`] that was measured, in seconds, bytes or packets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measurement([Option<f64>; Metric::COUNT]);

impl Measurement {
    pub fn get(&self, metric: Metric) -> Option<f64> {
        self.0[metric as usize]
    }

    pub fn set(&mut self, metric: Metric, value: impl Into<Option<f64>>) {
        self.0[metric as usize] = value.into();
    }
}

/// One handshake.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub started_unix_s: Option<f64>,
    /// The host name of the client's machine, or empty if it is unknown.
    pub machine: String,
    /// Its figures, or why it failed.
    pub outcome: Result<Measurement, String>,
}

pub(crate) const MODELLED: &str = "modelled";

/// The columns that a `samples.csv` needs to take more samples.
pub(crate) fn own_columns() -> impl Iterator<Item = String> {
    let leading = ["case", "link", "pairs", "ok", "started_unix_s", "machine"];
    let metrics = Metric::VARIANTS.iter().map(|metric| metric.column());
    let names = leading.into_iter().chain(metrics).chain(["error"]);
    names.map(String::from)
}

/// The columns of a new `samples.csv`. The error stays last, since that shows whether a line is whole.
pub(crate) fn columns() -> Vec<String> {
    let mut names = Vec::from_iter(own_columns());
    let last = names.len() - 1;
    names.splice(
        last..last,
        [MODELLED.into()].into_iter().chain(columns::names()),
    );
    names
}

impl Sample {
    /// The cells under some of the [`columns()`]. What was not measured is empty.
    pub(crate) fn cells(&self, key: &RowKey, models: &Models, names: &[String]) -> Vec<String> {
        let mut options: HashMap<_, _> = columns::cells(key).into_iter().collect();
        let is_modelled = key.case.parsed.as_ref().map(|case| models.bear_on(case));
        options.extend(is_modelled.map(|flag| (MODELLED.into(), flag.to_string())));
        let cell = |name: &String| options.remove(name).or_else(|| self.cell(key, name));
        names
            .iter()
            .map(cell)
            .map(Option::unwrap_or_default)
            .collect()
    }

    fn cell(&self, key: &RowKey, column: &str) -> Option<String> {
        const MAX_ERROR_CHARS: usize = 300;
        Some(match column {
            "case" => key.case.to_string(),
            "link" => key.link.to_string(),
            "pairs" => key.pairs.to_string(),
            "ok" => self.outcome.is_ok().to_string(),
            "started_unix_s" => format!("{:.6}", self.started_unix_s?),
            "machine" => self.machine.clone(),
            "error" => {
                let error = self.outcome.as_ref().err()?.replace(char::is_control, " ");
                error.chars().take(MAX_ERROR_CHARS).collect()
            }
            _ => {
                let metric: Metric = column.parse().ok()?;
                let decimals = if metric.is_time() { 6 } else { 0 };
                format!("{:.decimals$}", self.outcome.as_ref().ok()?.get(metric)?)
            }
        })
    }
}
