#![doc = include_str!("../README.md")]
#![expect(
    missing_docs,
    clippy::missing_errors_doc,
    reason = "fields are named as in the files, and each error's message says when it occurs"
)]

mod capacity;
mod error;
mod folder;
mod header;
pub mod input;
mod merge;
mod parts;
mod presentation;
mod reader;
mod record;
mod results;
#[macro_use]
mod row;
mod sample;
mod series;
pub mod speed;
mod timeline;

pub use capacity::LoadLevel;
pub use error::{Error, Mistake};
pub use folder::Folder;
pub use merge::merge;
pub use presentation::Presentation;
pub use reader::TornLine;
pub use record::{
    Commands, Machine, MeasuredLink, MeasuredPath, Part, Placement, Record, Remote, RemoteServer,
};
pub use results::Results;
pub use row::{
    Case, CaseOption, Effort, Label, Load, Mode, Protocol, Route, Row, RowKey, Setting, Shard,
    TlsMode,
};
pub use row::{KemModel, Models, NikeModel, SignatureModel};
pub use sample::{Measurement, Metric, Sample};
pub use series::Series;
pub use timeline::{Flight, Timeline};

/// The version of every file in a run's folder, and of reports as JSON.
pub const FORMAT_VERSION: u64 = 1;
/// The most rows of a run.
pub const MAX_ROWS: usize = 2000;
/// The most samples of a run.
pub const MAX_SAMPLES: u64 = 2_000_000;
