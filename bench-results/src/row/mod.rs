//! A case on a link, and how often to measure it.

/// Stores a type as the text of its `Display` and `FromStr`.
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                output.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                (String::deserialize(input)?.parse()).map_err(serde::de::Error::custom)
            }
        }
    };
}

mod case;
pub(crate) mod columns;
mod label;
mod load;
mod models;
mod protocol;
mod route;
mod setting;
mod shard;
mod size;

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use case::{Case, CaseOption};
pub use label::Label;
pub use load::Load;
pub use models::{KemModel, Models, NikeModel, SignatureModel};
pub use protocol::{Mode, Protocol, TlsMode};
pub use route::Route;
pub use setting::Setting;
pub use shard::Shard;

/// A row of a plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub case: Case,
    pub link: Route,
    #[serde(flatten)]
    pub effort: Effort,
    /// How many samples the folder is to hold. A run fixes it before it records any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub planned_samples: Option<u64>,
    /// How many of its samples were held up, while other pairs ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub disturbed_samples: Option<u64>,
    /// With this, the row measures capacity, and has load levels in place of samples.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub load: Option<Load>,
}

/// How long a row runs, and on how many pairs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effort {
    /// The most handshakes to record.
    pub samples: u64,
    /// Replaces `samples` if the pilot's median is a second or more.
    pub slow_samples: Option<u64>,
    /// The wall time that the row should take, at the pace of its pilot.
    pub time_s: Option<f64>,
    /// Clients and servers at work at once, each pair on a link of its own.
    pub pairs: u64,
    /// The pairs start so far apart that one computes while the others wait.
    #[serde(default)]
    pub take_turns: bool,
    /// The time after which a handshake counts as failed.
    pub timeout_s: f64,
}

/// Which row a sample belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RowKey {
    pub case: Label<Case>,
    pub link: Label<Route>,
    pub pairs: u64,
}

impl Row {
    pub fn new(case: Case, link: Route, effort: Effort) -> Self {
        Self {
            case,
            link,
            effort,
            planned_samples: None,
            disturbed_samples: None,
            load: None,
        }
    }

    pub fn key(&self) -> RowKey {
        RowKey {
            case: Label::of(self.case.clone()),
            link: Label::of(self.link),
            pairs: self.effort.pairs,
        }
    }

    /// Whether so many of its `samples` were disturbed that its figures are not those of a lone pair.
    pub fn is_disturbed(&self, samples: u64) -> bool {
        self.disturbed_samples.unwrap_or(0) > samples / 4
    }

    /// For how long clients arrive at a load. By default, long enough for a server's pool of keys to matter little.
    pub fn level_s(&self, rate_per_s: f64) -> f64 {
        const CLIENTS: f64 = 100.0;
        let default = (CLIENTS / rate_per_s).ceil().clamp(5.0, 120.0);
        self.effort.time_s.unwrap_or(default)
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.case, self.link)
    }
}

impl fmt::Display for RowKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}", self.case, self.link)
    }
}

impl Effort {
    pub fn timeout(&self) -> Duration {
        Duration::from_secs_f64(self.timeout_s)
    }
}

impl Default for Effort {
    fn default() -> Self {
        Self {
            samples: 20,
            slow_samples: None,
            time_s: None,
            pairs: 1,
            take_turns: false,
            timeout_s: 900.0,
        }
    }
}
