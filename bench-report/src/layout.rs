//! The names of the tables.

use std::str::FromStr;

use bench_results::Mistake;
use bench_results::input::choose;
use strum::{Display, VariantArray};

/// One of the tables of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Layout {
    /// Each row's time and bytes beside the baseline's, in few words.
    Overview,
    /// As the paper's Table 6: a line for each case, a column for each link.
    Summary,
    /// A line for each case and link, with intervals and CPU times.
    Detailed,
    /// What each case sends.
    Bytes,
    /// The sets' operations, if the folder has `primitives.json`.
    Primitives,
    /// Each case against the baseline.
    Ratios,
    /// Failures, and the 95th percentile with its interval.
    Tail,
    /// How steady each row was over the run.
    Drift,
    /// From TCP's handshake to the reply's last byte.
    Phases,
    /// The bytes, packets and retransmissions of whole connections.
    Wire,
    /// Each row by machine, in a merged run.
    Machines,
    /// The best case on each link, where links differ in rate and round trip.
    Winners,
    /// Handshakes a second and latency, against the offered load.
    Capacity,
    /// The ratios between two runs.
    Comparison,
    /// The ratios between the sets' operations of two speed files.
    Speeds,
}

impl FromStr for Layout {
    type Err = Mistake;

    fn from_str(name: &str) -> Result<Self, Mistake> {
        choose("layout", name, Self::VARIANTS).copied()
    }
}
