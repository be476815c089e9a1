//! Why a report could not be made or saved.
#![expect(missing_docs, reason = "each error's message says when it occurs")]

use std::path::PathBuf;

use bench_results::{Metric, Mistake};
use optls_files::escaped;

use crate::Layout;

/// Why a report could not be made or saved. If saving fails, no file has changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Files(#[from] bench_results::Error),
    #[error(transparent)]
    Option(#[from] Mistake),
    #[error("{0:?} is not in these results, which have: {labels}", labels = escaped(.1))]
    NoSuchLabel(String, String),
    #[error("{} has no samples", escaped(.0))]
    NoSamples(String),
    #[error("no sample has {0}")]
    NotMeasured(Metric),
    #[error("these results have no {0} table, only {1}")]
    NoSuchTable(Layout, String),
    #[error("ratios need a baseline (--baseline CASE), and another case beside it")]
    NoBaseline,
    #[error(
        "nothing to compare: the two sides share no row with successful samples, and no set with speeds; \
         rows match only if their case and link are equal, options such as ca= included"
    )]
    NothingInCommon,

    #[error("will not replace {}, since the report is made from it", .0.display())]
    OwnInput(PathBuf),
    #[error("will not replace {}, since no report wrote it", .0.display())]
    UsersFile(PathBuf),
}
